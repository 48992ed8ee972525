"""The few matches whose score after 90 minutes does not tell how they ended."""

import datetime as dt
from typing import NamedTuple

from sqlmodel import Session

from matchweek.football.records import Status
from matchweek.store.rows import day_ordinal, instant_cell, query


class LateEnding(NamedTuple):
    """A match that went beyond 90 minutes, or of which only the final score is known."""

    match: int
    league: str
    season: int
    day: int  # as an ordinal
    home: int
    away: int
    home_goals: int  # at the last whistle
    away_goals: int
    extra_time: bool
    home_penalties: int | None
    away_penalties: int | None


def known_at(session: Session, now: dt.datetime) -> list[LateEnding]:
    """Return the matches of that kind that had been played by a moment."""
    # The plus keeps SQLite from reading nearly the whole table through an index.
    sql = f"""SELECT id, league, season, {day_ordinal()}, home_id, away_id,
              coalesce(home_extra_time, home_goals), coalesce(away_extra_time, away_goals),
              home_extra_time NOT NULL, home_penalties, away_penalties FROM league_match
              WHERE (status = ? OR status = ? AND coalesce(home_extra_time, home_penalties) NOT NULL)
              AND NOT withdrawn AND +known_at <= ?"""
    rows = query(session, sql, Status.FINAL_SCORE_ONLY.value, Status.PLAYED.value, instant_cell(now))
    return [LateEnding._make((*cells, bool(extra_time), home, away)) for *cells, extra_time, home, away in rows]
