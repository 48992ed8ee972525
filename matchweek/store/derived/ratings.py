"""The ratings history, each match's pre-match inputs, and the checkpoints that rating resumes from.

These tables follow the rating code: when it changes they are dropped and regenerated, not migrated.
"""

import datetime as dt
import hashlib
import json
import sys
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import zstandard
from numpy.typing import NDArray
from sqlmodel import Session

from matchweek.dependencies import RATINGS
from matchweek.football.competitions import Competition
from matchweek.football.records import Match, Prices, Stage, Stats, Status
from matchweek.predictor.features import Examples
from matchweek.ratings.arrays import SHOTS, Floats, Ints, MatchTable, stack, take
from matchweek.ratings.pool import COLUMNS, INPUTS
from matchweek.store import clubs, notes
from matchweek.store.derived import europe, prematch, ranking, rating_years, rounded_columns, views
from matchweek.store.derived.prematch import Prematch
from matchweek.store.matches import SELECTED
from matchweek.store.remembering import forget, remembered
from matchweek.store.rows import (
    DETAIL_COLUMNS,
    day_ordinal,
    execute,
    insert,
    instant_cell,
    instant_of,
    query,
    query_array,
    query_columns,
    records_of,
)

VERSION_NOTE = "ratings"  # without it the tables are made again
# Backups leave out these tables' rows.
TABLES = {
    "rating": f"""(match_id INTEGER, club_id INTEGER, {rounded_columns.definitions(COLUMNS)},
                   PRIMARY KEY (match_id, club_id)) WITHOUT ROWID""",
    # `state` is the pool before any match of `day`, compressed.
    "checkpoint": "(country TEXT, day TEXT, kept INTEGER NOT NULL, state BLOB NOT NULL, PRIMARY KEY (country, day))",
    "pool": "(country TEXT PRIMARY KEY, dirty_from TEXT, rated_at TEXT)",
    **europe.TABLES,
    **prematch.TABLES,
    **ranking.TABLES,
    **rating_years.TABLES,
}
_INDEXES = ("rating_by_club ON rating (club_id)", "cup_rating_by_club ON cup_rating (club_id)")
# A pool keeps the checkpoint of each of its latest 1 Julys, which late results and this season's queries start from.
# Of the earlier ones it keeps every fourth, so that a query about the past rates three more years at most.
LATEST_JULYS, YEARS_BETWEEN_OLD_CHECKPOINTS = 2, 4
# A model learns from the matches since football-data.co.uk's first. One for an earlier time gets the years before it.
MODERN_SINCE, FEWEST_YEARS_TO_LEARN_FROM = dt.date(1993, 7, 1), 10

# Each numeric field of a MatchTable in order, and the SQL for its cells.
_RESULT_CELLS = {
    "id": ["id"],
    "season": ["season"],
    "day": [day_ordinal()],
    "clubs": ["home_id", "away_id"],
    "goals": ["home_goals", "away_goals"],
    "shots": list(SHOTS),
    "odds": [f"odds_{price}" for price in Prices._fields],
    "closing": [f"closing_{price}" for price in Prices._fields],
    "is_playoff": [f"stage = '{Stage.PLAYOFF.value}'"],
    "is_neutral": ["coalesce(neutral, 0)"],
}


class Progress(NamedTuple):
    """How up to date a pool's stored ratings are."""

    dirty_from: dt.date | None  # the first day with a result that changed since they were written
    rated_at: dt.datetime | None  # the clock then


class Checkpoint(NamedTuple):
    """A pool's saved rating state, from before any match of a day."""

    day: dt.date
    state: bytes
    kept: bool = False  # True for a 1 July; the others are replaced by newer ones


class NewRatings(NamedTuple):
    """What to store for some matches that have been rated, a row for each."""

    id: Ints
    league: NDArray[np.str_]
    season: Ints
    day: Ints
    clubs: Ints  # [match, side]
    prematch: NDArray[np.float32]  # [match, INPUTS]
    after: Floats  # [match, side, COLUMNS]


def _version() -> str:
    return hashlib.sha256(repr((RATINGS.fingerprint(), TABLES, _INDEXES, views.definitions())).encode()).hexdigest()


def is_current(session: Session) -> bool:
    """Whether the tables and views exist, and were made by today's rating code."""
    views_stored = {name for (name,) in query(session, "SELECT name FROM sqlite_master WHERE type = 'view'")}
    return views_stored.issuperset(views.definitions()) and notes.note(session, VERSION_NOTE) == _version()


def reset(session: Session) -> None:
    """Drop the ratings tables and views, and create them empty."""
    for table, columns in TABLES.items():
        execute(session, f"DROP TABLE IF EXISTS {table}")
        execute(session, f"CREATE TABLE {table} {columns}")
    for index in _INDEXES:
        execute(session, f"CREATE INDEX {index}")
    for view, definition in views.definitions().items():
        execute(session, f"DROP VIEW IF EXISTS {view}")
        execute(session, f"CREATE VIEW {view} AS {definition}")
    notes.set_note(session, VERSION_NOTE, _version())


def progress(session: Session, pool: str) -> Progress:
    for dirty_from, rated_at in query(session, "SELECT dirty_from, rated_at FROM pool WHERE country = ?", pool):
        return Progress(dirty_from and dt.date.fromisoformat(dirty_from), rated_at and instant_of(rated_at))
    return Progress(None, None)


def mark_dirty(session: Session, pool: str, day: dt.date) -> None:
    """Note that a pool's stored ratings are wrong from this day on."""
    earliest = (
        "ON CONFLICT DO UPDATE SET dirty_from = min(coalesce(dirty_from, excluded.dirty_from), excluded.dirty_from)"
    )
    insert(session, "pool", ("country", "dirty_from"), [(pool, day.isoformat())], earliest)
    rating_years.forget_from(session, day)


def checkpoint(session: Session, pool: str, latest: dt.date) -> Checkpoint | None:
    """A pool's last checkpoint on or before a day."""
    sql = "SELECT day, state FROM checkpoint WHERE country = ? AND day <= ? ORDER BY day DESC LIMIT 1"
    for day, state in query(session, sql, pool, latest.isoformat()):
        return Checkpoint(dt.date.fromisoformat(day), zstandard.decompress(state))
    return None


def forget_from(session: Session, pool: str, day: dt.date) -> None:
    """Delete what a pool's matches from this day on have produced."""
    forgotten = json.dumps(prematch.forget_from(session, pool, day))
    execute(session, "DELETE FROM rating WHERE match_id IN (SELECT value FROM json_each(?))", forgotten)
    execute(session, "DELETE FROM checkpoint WHERE country = ? AND day > ?", pool, day.isoformat())


def results(session: Session, leagues: Sequence[str], first: dt.date, last: dt.date, now: dt.datetime) -> MatchTable:
    """The matches to rate from `first` to `last`: those played on the pitch whose result is known by `now`."""
    sql = f"""SELECT {", ".join(cell for cells in _RESULT_CELLS.values() for cell in cells)} FROM league_match
              WHERE league = ? AND date BETWEEN ? AND ? AND status = ? AND +known_at <= ? AND NOT withdrawn"""
    widths = [len(cells) for cells in _RESULT_CELLS.values()]
    tables = [MatchTable.of([])]
    for league in leagues:
        values = league, str(first), str(last), Status.PLAYED.value, instant_cell(now)
        cells = query_array(session, np.float64, sql, *values)
        fields = dict(zip(_RESULT_CELLS, np.split(cells, np.cumsum(widths)[:-1], axis=1), strict=True))
        table = MatchTable(
            id=fields["id"][:, 0].astype(np.int64),
            league=np.full(len(cells), league),
            season=fields["season"][:, 0].astype(np.int64),
            day=fields["day"][:, 0].astype(np.int64),
            clubs=fields["clubs"].astype(np.int64),
            goals=fields["goals"],
            shots=fields["shots"],
            odds=fields["odds"],
            closing=fields["closing"],
            is_playoff=fields["is_playoff"][:, 0] > 0,
            is_neutral=fields["is_neutral"][:, 0] > 0,
            cup_load=np.zeros_like(fields["goals"]),
        )
        tables.append(table)
    return stack(tables)


def append(session: Session, pool: str, new: NewRatings) -> None:
    """Store the inputs before some of a pool's matches, and the ratings after them."""
    keys = {"match_id": new.id.repeat(2), "club_id": new.clubs.ravel()}
    rounded_columns.insert_rows(session, "rating", keys, COLUMNS, new.after.reshape(-1, len(COLUMNS)))
    rated = Prematch(new.id, new.day, new.prematch)
    for league, season in sorted(set(zip(new.league.tolist(), new.season.tolist(), strict=True))):
        prematch.add(session, pool, league, season, take(rated, (new.league == league) & (new.season == season)))


def finish(session: Session, pool: str, checkpoints: Sequence[Checkpoint], now: dt.datetime) -> None:
    """Store a pool's new checkpoints, and note that its ratings are right as of `now`."""
    if checkpoints:
        execute(session, "DELETE FROM checkpoint WHERE country = ? AND NOT kept", pool)
    rows = [(pool, saved.day.isoformat(), saved.kept, zstandard.compress(saved.state)) for saved in checkpoints]
    keep = "ON CONFLICT DO UPDATE SET kept = max(kept, excluded.kept), state = excluded.state"
    insert(session, "checkpoint", ("country", "day", "kept", "state"), rows, keep)
    execute(session, "REPLACE INTO pool (country, rated_at) VALUES (?, ?)", pool, instant_cell(now))


def thin_out_checkpoints(session: Session) -> None:
    """Delete most of the checkpoints of old seasons."""
    later_julys = "SELECT count(*) FROM checkpoint later WHERE country = old.country AND day > old.day AND kept"
    sql = f"DELETE FROM checkpoint AS old WHERE substr(day, 1, 4) % ? AND kept AND ({later_julys}) >= ?"
    execute(session, sql, YEARS_BETWEEN_OLD_CHECKPOINTS, LATEST_JULYS)


def _pools_to_learn_from(league: Competition | None) -> tuple[str, ...]:
    """An SQL condition, and then its values, for the pools on a league's scale, or its own pool if it has no scale."""
    if league and league.scale is None:
        return "country = ?", league.pool
    return (clubs.SHIPPED_COUNTRY,)


def _first_day_to_learn_from(league: Competition | None, rated_days: Ints, day: dt.date) -> int:
    """The ordinal of the first of the `rated_days` that a model for a day may learn from. The deep past is left out."""
    if league and league.scale is None:
        return dt.date.min.toordinal()
    earlier = rated_days[rated_days <= day.toordinal()]
    latest = dt.date.fromordinal(earlier.max()) if len(earlier) else day
    return min(MODERN_SINCE, dt.date(max(latest.year - FEWEST_YEARS_TO_LEARN_FROM, 1), 7, 1)).toordinal()


def count_all(session: Session) -> int:
    """The number of rated matches outside UEFA's cups."""
    return len(prematch.days(session, "TRUE"))


def count(session: Session, through: dt.date = dt.date.max, league: Competition | None = None) -> int:
    """The number of `examples` up to a day."""
    days = prematch.days(session, *_pools_to_learn_from(league))
    first_day = _first_day_to_learn_from(league, days, through)
    return int(np.count_nonzero((days >= first_day) & (days <= through.toordinal())))


def examples(
    session: Session,
    now: dt.datetime,
    league: Competition | None = None,
    *,
    with_stats: bool = False,
    first_season: int | None = None,
) -> Examples:
    """The rated league matches whose result is known by `now`, in an order that does not depend on how they arrived.

    They are the shipped leagues' or, if `league` is an own one, that league's. The deep past is left out, except as far
    as a model for `first_season` needs it.
    Their shots and cards are left out unless asked for, since no forecast reads them from the match.
    """
    first_forecast = min(now.date(), dt.date(first_season, 12, 31)) if first_season else now.date()
    pools = _pools_to_learn_from(league)
    first_day = _first_day_to_learn_from(league, prematch.days(session, *pools), first_forecast)
    rated, known_at = _examples_since(session, pools, first_day, with_stats)
    return rated.where(known_at <= instant_cell(now))


def forget_examples(session: Session) -> None:
    """Free the memory of the `examples`, which are kept since a pass may train several models on them."""
    forget(session, _examples_since)


@remembered
def _examples_since(
    session: Session, pools: tuple[str, ...], first_day: int, with_stats: bool
) -> tuple[Examples, NDArray[np.object_]]:
    """Some pools' rated matches from a day on, and when each one's result became known, as that is stored."""
    left_out = set(DETAIL_COLUMNS) - {"neutral"}
    if not with_stats:
        left_out |= set(Stats._fields)
    selected = ", ".join(column for column in SELECTED if column.removeprefix("m.") not in left_out)
    sql = f"""SELECT {selected}, m.known_at FROM json_each(?) wanted CROSS JOIN league_match m ON m.id = wanted.value
              WHERE m.known_at NOT NULL"""
    where, *values = pools
    played: list[Match] = []
    known_at: list[str] = []
    inputs = np.empty((np.count_nonzero(prematch.days(session, *pools) >= first_day), len(INPUTS)), np.float32)
    for _, _, rated in prematch.seasons(session, f"{where} AND last_day >= ?", *values, first_day):
        columns = query_columns(session, sql, json.dumps(rated.id[rated.day >= first_day].tolist()))
        rows = np.searchsorted(rated.id, columns["id"])
        inputs[len(played) : len(played) + len(rows)] = rated.inputs[rows]
        played += records_of(Match, columns)
        known_at += map(sys.intern, columns["known_at"])
    names = clubs.names(session)
    keys = [(match.date, match.league, names[match.home], match.id) for match in played]
    order = sorted(range(len(played)), key=keys.__getitem__)
    return Examples([played[row] for row in order], inputs[order]), np.array(known_at, object)[order]
