"""Matches, as derived from claims."""

import datetime as dt
import json
from collections.abc import Sequence

from sqlmodel import Session

from matchweek.football.claims.resolving import carry_ids
from matchweek.football.competitions import Competition
from matchweek.football.records import Match, Remark, Stage, Status
from matchweek.store import clubs, season_stamps
from matchweek.store.remembering import remembered
from matchweek.store.rows import (
    FACTS,
    columns_of,
    execute,
    insert_columns,
    instant_cell,
    marks,
    query,
    query_columns,
    records_of,
)

# A match's columns in a table called `m`, named as `records_of` expects.
SELECTED = (
    *(f"m.{name}" for name in (*FACTS, "id", "league", "season", "stage")),
    "m.home_id AS home",
    "m.away_id AS away",
)


def _select(session: Session, where: str, *values: object) -> list[Match]:
    # Without the plus, SQLite finds one season by walking the league's whole history in date order.
    sql = f"SELECT {', '.join(SELECTED)} FROM league_match m WHERE {where} ORDER BY +date, kickoff, league, id"
    return records_of(Match, query_columns(session, sql, *values))


@remembered
def of_season(session: Session, league: str, season: int) -> Sequence[Match]:
    return _select(session, "NOT withdrawn AND league = ? AND season = ?", league, season)


def between(
    session: Session, leagues: Sequence[str], first: dt.date = dt.date.min, last: dt.date = dt.date.max
) -> list[Match]:
    where = f"NOT withdrawn AND league IN ({marks(leagues)}) AND date BETWEEN ? AND ?"
    return _select(session, where, *leagues, first.isoformat(), last.isoformat())


def with_ids(session: Session, ids: Sequence[int]) -> list[Match]:
    """The matches with these ids, in the same order."""
    found = {match.id: match for match in _select(session, "id IN (SELECT value FROM json_each(?))", json.dumps(ids))}
    return [found[match_id] for match_id in ids]


@remembered
def members(session: Session, league: str, season: int) -> Sequence[int]:
    """The ids of a season's clubs, without those that appear only in a play-off, or left without a result."""
    sql = """SELECT home_id, away_id FROM league_match WHERE league = ? AND season = ? AND stage != ?
             AND coalesce(remark, '') NOT IN (?, ?) AND NOT withdrawn"""
    left_out = Stage.PLAYOFF.value, Remark.HOME_WITHDREW.value, Remark.AWAY_WITHDREW.value
    return sorted({club for pair in query(session, sql, league, season, *left_out) for club in pair})


def last_result_day(session: Session) -> dt.date | None:
    """The day of the latest stored result, outside the user's own leagues."""
    sql = f"""SELECT date FROM league_match WHERE known_at NOT NULL AND NOT withdrawn AND {clubs.SHIPPED_MATCH}
              ORDER BY known_at DESC LIMIT 1"""
    return next((dt.date.fromisoformat(day) for (day,) in query(session, sql)), None)


def last_day(session: Session, league: str, season: int) -> dt.date | None:
    """The day of a season's last listed match."""
    sql = "SELECT max(date) FROM league_match WHERE league = ? AND season = ? AND NOT withdrawn"
    day = query(session, sql, league, season)[0][0]
    return dt.date.fromisoformat(day) if day else None


@remembered
def seasons(session: Session, league: str) -> Sequence[int]:
    sql = """SELECT season FROM league_season s WHERE league = ? AND EXISTS
             (SELECT 1 FROM league_match m WHERE m.league = s.league AND m.season = s.season AND NOT withdrawn)
             ORDER BY season"""
    return [season for (season,) in query(session, sql, league)]


def season_on(session: Session, league: Competition, day: dt.date) -> int | None:
    """The latest stored season that had begun by `day`, counting the summer towards the new one."""
    latest = max((season for season in seasons(session, league.id) if season <= league.season_of(day)), default=None)
    # The catalogue does not know which of the user's leagues' seasons overran.
    if latest and league.scale is None and day <= (last_day(session, league.id, latest - 1) or dt.date.min):
        return latest - 1
    return latest


def latest_league(session: Session, club: int, leagues: Sequence[str], last_season: int) -> tuple[str, int] | None:
    """The league and season in which a club last had a regular match, up to `last_season`."""
    sql = f"""SELECT league, season FROM league_match WHERE NOT withdrawn AND ? IN (home_id, away_id)
              AND league IN ({marks(leagues)}) AND season <= ? ORDER BY stage = 'playoff', season DESC LIMIT 1"""
    return next(((league, season) for league, season in query(session, sql, club, *leagues, last_season)), None)


def first_result_known(
    session: Session, leagues: Sequence[str], start: dt.datetime, end: dt.datetime
) -> dt.date | None:
    """The earliest day with a result that becomes known after `start` and by `end`."""
    sql = f"""SELECT min(date) FROM league_match INDEXED BY ix_league_match_known_at
              WHERE known_at > ? AND known_at <= ? AND NOT withdrawn AND league IN ({marks(leagues)})"""
    day = query(session, sql, instant_cell(start), instant_cell(end), *leagues)[0][0]
    return dt.date.fromisoformat(day) if day else None


def save_season(session: Session, competition: Competition, season: int, matches: Sequence[Match]) -> dt.date | None:
    """Store a season's matches under the ids they had. Returns the first day whose ratings this changes."""
    league = competition.id
    listed = {match.id: match for match in of_season(session, league, season)}
    withdrawn = _select(session, "withdrawn AND league = ? AND season = ?", league, season)
    merged = clubs.redirects(session)

    def redirected(match: Match) -> Match:
        if match.home not in merged and match.away not in merged:
            return match
        return match._replace(home=merged.get(match.home, match.home), away=merged.get(match.away, match.away))

    matches = carry_ids([*map(redirected, [*listed.values(), *withdrawn])], matches)
    changed = [match for match in matches if listed.get(match.id) != match]
    if changed:
        _store(session, competition, changed)

    kept = {match.id for match in matches}
    gone = [match for match in listed.values() if match.id not in kept]
    for match in map(redirected, gone):
        same = [other for other in matches if other.id and (other.home, other.away) == (match.home, match.away)]
        nearest = min(same, key=lambda other: abs(other.date - match.date), default=None)
        sql = "UPDATE league_match SET withdrawn = 1, replaced_by = ? WHERE league = ? AND ? IN (id, replaced_by)"
        execute(session, sql, nearest and nearest.id, league, match.id)

    season_stamps.renew(session, league, season, max((match.date for match in matches), default=None))
    touched = [*changed, *gone, *(listed[match.id] for match in changed if match.id in listed)]
    return min((match.date for match in touched if match.status is Status.PLAYED), default=None)


def _store(session: Session, competition: Competition, matches: Sequence[Match]) -> None:
    """Insert the matches that have no id yet, and overwrite the others."""
    columns = columns_of(matches)
    columns["home_id"], columns["away_id"] = columns.pop("home"), columns.pop("away")
    columns["id"] = [match_id or None for match_id in columns["id"]]
    results = {(match.date, match.kickoff): match for match in matches if match.has_result}
    known_at = {when: instant_cell(competition.result_known_at(match)) for when, match in results.items()}
    columns["known_at"] = [known_at[match.date, match.kickoff] if match.has_result else None for match in matches]
    columns["withdrawn"], columns["replaced_by"] = [0] * len(matches), [None] * len(matches)
    updates = ", ".join(f"{name} = excluded.{name}" for name in columns if name != "id")
    insert_columns(session, "league_match", columns, f"ON CONFLICT DO UPDATE SET {updates}")
