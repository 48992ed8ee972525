"""The home's bookkeeping: passes, download attempts and data that was set aside.

A pass is one round of the daemon's work. A listing is what one source says about one league season.
"""

import datetime as dt
from collections.abc import Sequence
from enum import StrEnum

from sqlalchemy import JSON
from sqlmodel import Field, Session, SQLModel, col, select

from matchweek.football.records import Listing, Problem
from matchweek.store import tables  # noqa: F401  (it sets the naming convention)
from matchweek.store.rows import execute, insert, query

PASSES_KEPT = 200
PROBLEMS_KEPT = 1000  # from one file


class DownloadRow(SQLModel, table=True):
    """The latest attempt to download one file."""

    __tablename__ = "download"

    source: str = Field(primary_key=True)
    path: str = Field(primary_key=True)
    league: str | None
    season: int | None
    checked_at: dt.datetime
    outcome: str  # "ok", "missing", "refused" or "unreachable"
    error: str | None = None
    succeeded_at: dt.datetime | None = None
    digest: str | None = None  # hash of the copy last stored; NULL once something else has changed its claims
    final: bool = False  # it holds a whole finished season, and is not downloaded again
    scope: str | None = None  # hash of the settings under which that copy was read
    etag: str | None = None  # this and the next are the server's headers for that copy
    last_modified: str | None = None
    last_day: dt.date | None = None  # the latest date of any match in that copy, whatever its league


class ProblemKind(StrEnum):
    """Why some data is reported as a problem."""

    SET_ASIDE = "set aside"
    UNSURE_NAME = "unsure name"  # its matches are held back until the user or more matches settle it
    RETURNING_NAME = "returning name"  # it counts as a new club's, and may be an earlier one's


class ProblemRow(SQLModel, table=True):
    """Data set aside, until the file or season that it came from is read again."""

    __tablename__ = "problem"

    id: int | None = Field(default=None, primary_key=True)
    origin: str = Field(index=True)
    league: str | None
    season: int | None
    place: str
    cause: str
    kind: str = ProblemKind.SET_ASIDE


class PassRow(SQLModel, table=True):
    """One pass, and what failed in it."""

    __tablename__ = "pass"

    id: int | None = Field(default=None, primary_key=True)
    started_at: dt.datetime
    finished_at: dt.datetime | None = None  # NULL while it runs, or if it was killed
    failures: list[str] = Field(default_factory=list, sa_type=JSON)


class NoteRow(SQLModel, table=True):
    """The table behind `notes.py`: a named fact about the home, such as whether it has had a live pass."""

    __tablename__ = "note"

    name: str = Field(primary_key=True)
    value: str


def start_pass(session: Session, now: dt.datetime) -> PassRow:
    """Record the start of a pass, and delete all but the latest PASSES_KEPT."""
    row = PassRow(started_at=now)
    session.add(row)
    session.flush()
    execute(session, "DELETE FROM pass WHERE id <= ? - ?", row.id, PASSES_KEPT)
    return row


def finish_pass(session: Session, row: PassRow, now: dt.datetime, failures: Sequence[str]) -> None:
    row.finished_at = now
    row.failures = list(failures)
    session.merge(row)


def passes(session: Session, most: int) -> Sequence[PassRow]:
    """The `most` latest passes, newest first."""
    return session.exec(select(PassRow).order_by(col(PassRow.id).desc()).limit(most)).all()


def downloads(session: Session) -> dict[tuple[str, str], DownloadRow]:
    """The latest attempt to download each file, by source and path."""
    return {(row.source, row.path): row for row in session.exec(select(DownloadRow))}


def leagues_asked_for(session: Session) -> set[str]:
    """The ids of the leagues and cups for which a download has been attempted."""
    return {league for (league,) in query(session, "SELECT DISTINCT league FROM download WHERE league NOT NULL")}


def downloads_for(session: Session, league: str) -> Sequence[DownloadRow]:
    """The latest download attempts for one league's files, and for files that cover many leagues."""
    return session.exec(
        select(DownloadRow).where(col(DownloadRow.league).is_(None) | (DownloadRow.league == league))
    ).all()


def save_download(session: Session, row: DownloadRow) -> None:
    session.merge(row)


def forget_copy(session: Session, listing: Listing) -> None:
    """Clear the stored hash of a listing's files, so that their next download is read even if unchanged."""
    sql = """UPDATE download SET digest = NULL
             WHERE source = ? AND (league IS NULL OR league = ?) AND (season IS NULL OR season = ?)"""
    execute(session, sql, listing.source, listing.league, listing.season)


def replace_problems(
    session: Session,
    origin: str,
    league: str | None,
    season: int | None,
    new_problems: Sequence[Problem],
    kind: ProblemKind = ProblemKind.SET_ASIDE,
) -> None:
    """Replace the problems stored for one file or season, which `origin` names."""
    execute(session, "DELETE FROM problem WHERE origin = ?", origin)
    rows = [(origin, league, season, kind.value, *problem) for problem in new_problems[:PROBLEMS_KEPT]]
    insert(session, "problem", ("origin", "league", "season", "kind", *Problem._fields), rows)


def count_problems(session: Session, kind: ProblemKind, league: str, season: int) -> int:
    sql = "SELECT count(*) FROM problem WHERE kind = ? AND league = ? AND season = ?"
    return int(query(session, sql, kind.value, league, season)[0][0])


def problems(session: Session) -> Sequence[ProblemRow]:
    return session.exec(select(ProblemRow).order_by(col(ProblemRow.season).desc(), col(ProblemRow.id))).all()
