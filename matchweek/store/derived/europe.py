"""The stored European scale, and the look-ups of league ratings that it is learnt from.

Like the ratings' tables, these are regenerated when the code changes. The program reads the scale from one blob; the
other three tables hold the same figures for the SQL views.
"""

import datetime as dt
import io
import json
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
import zstandard
from numpy.typing import NDArray
from sqlmodel import Session

from matchweek.football.records import Status
from matchweek.ratings.arrays import Floats, Ints, as_dates, take
from matchweek.ratings.europe.learning import FilterState
from matchweek.ratings.europe.scale import LEVEL, SCALED_COLUMNS, EuropeanScale, LeagueRatings, country_number
from matchweek.ratings.pool import COLUMNS
from matchweek.store.derived import rounded_columns
from matchweek.store.remembering import remembered
from matchweek.store.rows import day_ordinal, execute, instant_cell, marks, query, query_array

_SHIFT_COLUMNS = ("elo", "strength", "variance")
_SHIFT = f"day TEXT, {rounded_columns.definitions(_SHIFT_COLUMNS)}"
TABLES = {
    "europe": "(state BLOB NOT NULL)",
    # Each holds from the end of its day. A club's variance is the share of its starting one that is left.
    "country_shift": f"(country TEXT, {_SHIFT}, PRIMARY KEY (country, day)) WITHOUT ROWID",
    "club_shift": f"(club_id INTEGER, {_SHIFT}, PRIMARY KEY (club_id, day)) WITHOUT ROWID",
    "cup_rating": f"""(match_id INTEGER, club_id INTEGER, {rounded_columns.definitions(SCALED_COLUMNS)},
                       PRIMARY KEY (match_id, club_id)) WITHOUT ROWID""",
}


class Europe(NamedTuple):
    """The scale, and the cup matches that it was learnt from."""

    scale: EuropeanScale
    state: FilterState  # from which the next results are learnt
    match_ids: Ints  # in date order
    match_days: Ints
    sides: LeagueRatings  # home and away of each match in turn

    def ratings_after(self, sides: Ints | slice = slice(None)) -> Floats:
        """The SCALED_COLUMNS of some rows of `sides`, each at the end of its match's day."""
        return self.scale.ratings(take(self.sides, sides), self.match_days.repeat(2)[sides])


class LeagueMatches(NamedTuple):
    """Rated league matches, a row for each."""

    id: Ints
    day: Ints
    clubs: Ints  # [match, side]


@remembered
def load(session: Session) -> Europe | None:
    """The stored scale, or None if there is none."""
    rows = query(session, "SELECT state FROM europe")
    if not rows:
        return None
    # The blob is a series of arrays, in the order in which `save` writes them.
    file = io.BytesIO(zstandard.decompress(rows[0][0]))
    scale = EuropeanScale(*(np.load(file) for _ in EuropeanScale._fields))
    state = FilterState(*(np.load(file) for _ in FilterState._fields))
    match_ids = np.load(file)
    match_days = np.load(file)
    sides = LeagueRatings(*(np.load(file) for _ in LeagueRatings._fields))
    return Europe(scale, state, match_ids, match_days, sides)


def save(session: Session, europe: Europe, countries: Collection[str], changed_from: dt.date) -> None:
    """Store the scale in place of the last, from which it differs only from a day on.

    The views get the shifts of `countries`, those that have leagues.
    """
    scale = europe.scale
    file = io.BytesIO()
    for array in (*scale, *europe.state, europe.match_ids, europe.match_days, *europe.sides):
        np.save(file, array, allow_pickle=False)
    first_day = 0 if changed_from == dt.date.min else changed_from.toordinal()  # the starting point is on day 0
    unchanged = json.dumps(europe.match_ids[europe.match_days < first_day].tolist())
    execute(session, "DELETE FROM cup_rating WHERE match_id NOT IN (SELECT value FROM json_each(?))", unchanged)
    for table in ("country_shift", "club_shift"):
        execute(session, f"DELETE FROM {table} WHERE day >= ?", changed_from.isoformat())
    execute(session, "DELETE FROM europe")
    execute(session, "INSERT INTO europe VALUES (?)", zstandard.compress(file.getvalue()))

    is_new = scale.days >= first_day
    days = _day_cells(scale.days[is_new])
    for country in countries:
        keys = {"country": np.full(len(days), country), "day": days}
        shifts = scale.countries[is_new, country_number(country)]
        rounded_columns.insert_rows(session, "country_shift", keys, _SHIFT_COLUMNS, shifts)
    clubs, club_days = scale.club_steps()
    is_new = club_days >= first_day
    keys = {"club_id": clubs[is_new], "day": _day_cells(club_days[is_new])}
    rounded_columns.insert_rows(session, "club_shift", keys, _SHIFT_COLUMNS, scale.clubs[is_new, :LEVEL])
    sides = np.flatnonzero(europe.match_days.repeat(2) >= first_day)
    keys = {"match_id": europe.match_ids.repeat(2)[sides], "club_id": europe.sides.club[sides]}
    rounded_columns.insert_rows(session, "cup_rating", keys, SCALED_COLUMNS, europe.ratings_after(sides))


def _day_cells(days: Ints) -> NDArray[np.str_]:
    """Day ordinals as ISO dates."""
    return np.datetime_as_string(as_dates(np.maximum(days, 1)))


def last_cup_day(session: Session, cups: Sequence[str]) -> dt.date | None:
    """The day of the latest stored result in any of these cups."""
    sql = "SELECT max(date) FROM league_match WHERE league = ? AND status = ? AND NOT withdrawn"
    days = [query(session, sql, cup, Status.PLAYED.value)[0][0] for cup in cups]
    return dt.date.fromisoformat(max(filter(None, days))) if any(days) else None


def league_matches(
    session: Session, leagues: Sequence[str], clubs: Collection[int], first: dt.date, last: dt.date, now: dt.datetime
) -> LeagueMatches:
    """Some clubs' results in these leagues between two days, as far as they are known by `now`."""
    sql = f"""WITH wanted (id) AS (SELECT value FROM json_each(?))
              SELECT id, {day_ordinal()}, home_id, away_id
              FROM league_match WHERE league IN ({marks(leagues)}) AND date BETWEEN ? AND ? AND status = ?
              AND +known_at <= ? AND NOT withdrawn AND (home_id IN wanted OR away_id IN wanted)"""
    values = json.dumps(list(clubs)), *leagues, str(first), str(last), Status.PLAYED.value, instant_cell(now)
    ids, days, *sides = list(zip(*query(session, sql, *values), strict=True)) or [()] * 4
    return LeagueMatches(np.array(ids, np.int64), np.array(days, np.int64), np.array(sides, np.int64).T)


def stored_ratings(session: Session, match_ids: Ints, clubs: Ints) -> Floats:
    """For each match and club in turn, the club's COLUMNS after the match. NaN if it is not rated."""
    sql = f"""SELECT {", ".join(f"r.{name}" for name in COLUMNS)} FROM json_each(?) wanted
              LEFT JOIN rating r ON r.match_id = json_extract(wanted.value, '$[0]')
                  AND r.club_id = json_extract(wanted.value, '$[1]')"""
    return query_array(session, np.float64, sql, json.dumps(np.column_stack([match_ids, clubs]).tolist()))
