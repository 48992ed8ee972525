"""The weekly issues as they were published. They are kept here so that a backup holds them."""

import datetime as dt
import zlib
from typing import NamedTuple

from sqlmodel import Field, Session, SQLModel, col, false, func, select, update

PACKED_START_BYTES = 1000  # zlib's tables take a few hundred, and the rest gives over a thousand letters


class IssueRow(SQLModel, table=True):
    """One issue's page and email. What readers were shown is never changed."""

    __tablename__ = "issue"

    week: dt.date = Field(primary_key=True)  # the day on which it was due, on the reader's clock
    published_at: dt.datetime
    headline: str
    summary: str
    # The page, the email and the editions are compressed with zlib.
    page: bytes
    email: bytes  # the owner's edition, but for the headers that name a sender or a reader
    looks_back: bool = Field(default=False, sa_column_kwargs={"server_default": false()})  # a week's second issue
    editions: bytes | None = None  # JSON; large, and so kept for the latest two issues only


class IssueEntry(NamedTuple):
    """An issue without its page and email."""

    week: dt.date
    published_at: dt.datetime
    headline: str
    summary: str
    looks_back: bool = False


def entries(session: Session) -> list[IssueEntry]:
    """The published issues without their contents, newest first."""
    columns = select(*(getattr(IssueRow, name) for name in IssueEntry._fields))
    return [IssueEntry(*row) for row in session.exec(columns.order_by(col(IssueRow.week).desc()))]


def add(session: Session, entry: IssueEntry, page: str, email: bytes, editions: str | None = None) -> None:
    """Store an issue. The editions of those before the last one are dropped, since they will not be sent again."""
    no_longer_sent = [earlier.week for earlier in entries(session)[1:]]
    has_editions = col(IssueRow.editions).is_not(None)
    session.exec(update(IssueRow).where(has_editions, col(IssueRow.week).in_(no_longer_sent)).values(editions=None))
    row = IssueRow(**entry._asdict(), page=zlib.compress(page.encode()), email=zlib.compress(email))
    row.editions = zlib.compress(editions.encode()) if editions else None
    session.add(row)


def page(session: Session, week: dt.date) -> str:
    return zlib.decompress(session.get_one(IssueRow, week).page).decode()


def starts_of_pages(session: Session) -> dict[dt.date, str]:
    """Return the first lines of every issue's page, by week. Unpacking years of whole pages would take a second."""
    rows = session.exec(select(col(IssueRow.week), func.substr(IssueRow.page, 1, PACKED_START_BYTES)))
    return {week: zlib.decompressobj().decompress(start).decode(errors="ignore") for week, start in rows}


def email(session: Session, week: dt.date) -> bytes:
    return zlib.decompress(session.get_one(IssueRow, week).email)


def editions(session: Session, week: dt.date) -> str | None:
    stored = session.get_one(IssueRow, week).editions
    return zlib.decompress(stored).decode() if stored else None
