"""Small, fast queries for the report, and for telling whether it needs rendering again.

A stamp is a cheap value that changes whenever some stored data does. Callers only compare it with an earlier one.
"""

import datetime as dt
import hashlib
from collections.abc import Sequence

from sqlmodel import Session

from matchweek.football.records import Source
from matchweek.store import claims, notes
from matchweek.store.rows import instant_cell, marks, query


def sources_used(session: Session, competitions: Sequence[str]) -> list[Source]:
    """The sources from which any claim about these leagues or cups is stored."""
    sql = f"SELECT 1 FROM ({claims.LISTED}) WHERE league IN ({marks(competitions)}) AND source = ? LIMIT 1"
    return [source for source in Source if query(session, sql, *competitions, source)]


def ratings_stamp(session: Session) -> str:
    """Hash of every country's latest ratings and of the European scale. A change to any old result reaches it."""
    sql = """SELECT state FROM checkpoint WHERE (country, day) IN
             (SELECT country, max(day) FROM checkpoint GROUP BY country) ORDER BY country"""
    states = (*query(session, sql), *query(session, "SELECT state FROM europe"))
    return hashlib.sha256(b"".join(state for (state,) in states)).hexdigest()


def ranking_stamp(session: Session) -> str:
    """Hash of the stored ranking, which a new day can change without any result."""
    return hashlib.sha256(repr(query(session, "SELECT * FROM club_rank ORDER BY rank")).encode()).hexdigest()


def latest_result_time(session: Session, now: dt.datetime) -> str | None:
    """When the latest result of any competition up to `now` became known, as it is stored."""
    sql = "SELECT max(known_at) FROM league_match WHERE known_at <= ?"
    latest_time: str | None = query(session, sql, instant_cell(now))[0][0]
    return latest_time


def stamp(session: Session) -> tuple[object, ...]:
    """A value that changes whenever a forecast, a model or season odds are stored, or the rating code changes."""
    sql = """SELECT (SELECT max(id) FROM forecast), (SELECT max(id) FROM model),
             (SELECT count(*) FROM season_outlook), (SELECT total(points_mean) FROM season_outlook),
             (SELECT value FROM note WHERE name = 'ratings')"""
    odds_inputs = "SELECT json_extract(value, '$.inputs') FROM note WHERE name GLOB ? ORDER BY name"
    return (*query(session, sql), *query(session, odds_inputs, notes.SEASON_ODDS.format(league="*")))


def matches_stamp(session: Session, league: str, first_season: int, now: dt.datetime, horizon: dt.datetime) -> str:
    """A value that changes when one of a league's matches is edited, comes within `horizon`, kicks off or ends."""
    sql = """SELECT group_concat(json_array(id, home_id, away_id, date, kickoff, status, home_goals, away_goals,
                    odds_home, odds_draw, odds_away, round, leg, neutral, home_extra_time, away_extra_time,
                    home_penalties, away_penalties, known_at <= ?, kickoff <= ?, kickoff <= ?))
             FROM league_match WHERE league = ? AND season >= ? AND NOT withdrawn"""
    return str(query(session, sql, *map(instant_cell, (now, now, horizon)), league, first_season)[0][0])


def match_days(session: Session, league: str, season: int) -> list[dt.date]:
    """The days on which a season had results, in order and without its play-offs."""
    sql = """SELECT DISTINCT date FROM league_match
             WHERE league = ? AND season = ? AND status = 'played' AND stage != 'playoff' AND NOT withdrawn"""
    return sorted(dt.date.fromisoformat(day) for (day,) in query(session, sql, league, season))
