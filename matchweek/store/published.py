"""Readings of the published tables, and the deductions taken from them.

A reading is a league's table as Wikipedia had it on one day. A deduction is taken once it counts in our own tables.
"""

import datetime as dt
import json
from collections.abc import Sequence
from typing import NamedTuple

from sqlmodel import Session

from matchweek.football.records import Source
from matchweek.football.season.published import ClubRecord, Mark, PublishedRow, TableReading, TakenDeduction
from matchweek.store import notes
from matchweek.store.rows import execute, query

# A reading can be compared only once our own results have caught up with it, which may take weeks.
READINGS_KEPT = 45
_SEASON = "league = ? AND season = ?"


class ReadingAttempt(NamedTuple):
    day: dt.date
    error: str | None


def last_attempt(session: Session, league: str, season: int) -> ReadingAttempt | None:
    fields = notes.json_note(session, f"published table {league} {season}")
    return ReadingAttempt(dt.date.fromisoformat(fields["day"]), fields["error"]) if fields else None


def save_attempt(session: Session, league: str, season: int, attempt: ReadingAttempt) -> None:
    fields = {"day": attempt.day.isoformat(), "error": attempt.error}
    notes.set_json_note(session, f"published table {league} {season}", fields)


def readings(session: Session, league: str, season: int, through: dt.date) -> list[TableReading]:
    """A season's readings up to a day, newest first."""
    sql = f"SELECT day, clubs FROM table_reading WHERE {_SEASON} AND day <= ? ORDER BY day DESC"
    rows = query(session, sql, league, season, through.isoformat())
    season_readings = []
    for day, clubs in rows:
        table = [_row(*club) for club in json.loads(clubs)]
        season_readings.append(TableReading(dt.date.fromisoformat(day), table))
    return season_readings


def _row(names: Sequence[str], record: Sequence[int], deducted: int, marks: Sequence[str] = ()) -> PublishedRow:
    return PublishedRow(tuple(names), ClubRecord(*record), deducted, tuple(map(Mark, marks)))


def save_reading(session: Session, league: str, season: int, reading: TableReading) -> None:
    """Store a reading, and delete those beyond the latest READINGS_KEPT."""
    sql = "REPLACE INTO table_reading (league, season, day, clubs) VALUES (?, ?, ?, ?)"
    execute(session, sql, league, season, reading.day.isoformat(), json.dumps(reading.rows))
    kept = f"SELECT day FROM table_reading WHERE {_SEASON} ORDER BY day DESC LIMIT {READINGS_KEPT}"
    sql = f"DELETE FROM table_reading WHERE {_SEASON} AND day NOT IN ({kept})"
    execute(session, sql, league, season, league, season)


def taken(session: Session, league: str, season: int, through: dt.date) -> list[TakenDeduction]:
    """The deductions that had been taken by a day, in the order of taking."""
    sql = f"SELECT club, since, total FROM taken_deduction WHERE {_SEASON} AND taken_on <= ? ORDER BY taken_on, club"
    rows = query(session, sql, league, season, through.isoformat())
    return [TakenDeduction(club, dt.date.fromisoformat(since), total) for club, since, total in rows]


def take(session: Session, league: str, season: int, day: dt.date, deduction: TakenDeduction) -> None:
    sql = "REPLACE INTO taken_deduction (league, season, club, taken_on, since, total) VALUES (?, ?, ?, ?, ?, ?)"
    execute(session, sql, league, season, deduction.club, day.isoformat(), deduction.since.isoformat(), deduction.total)


def stamp(session: Session) -> list[tuple[object, ...]]:
    """A value that changes with each reading or deduction. It is empty while there is neither."""
    sql = "SELECT league, max(day), count(*) FROM table_reading GROUP BY league"
    return [*map(tuple, query(session, sql)), *taken_stamp(session)]


def taken_stamp(session: Session) -> list[tuple[object, ...]]:
    """A value that changes with each deduction that is taken."""
    sql = "SELECT league, max(taken_on), sum(total) FROM taken_deduction GROUP BY league"
    return [tuple(row) for row in query(session, sql)]


def last_results(session: Session, league: str, season: int) -> dict[Source, dt.date]:
    """The day of each source's latest result in a season."""
    results = """SELECT source, league, season, last_result AS date FROM downloaded_claims WHERE last_result NOT NULL
                 UNION ALL SELECT source, league, season, date FROM claim WHERE home_goals NOT NULL"""
    sql = f"SELECT source, max(date) FROM ({results}) WHERE {_SEASON} GROUP BY source"
    return {Source(source): dt.date.fromisoformat(day) for source, day in query(session, sql, league, season)}
