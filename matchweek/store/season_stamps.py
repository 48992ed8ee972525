"""A stamp for each season, which changes whenever its matches are worked out again from its claims.

By these a pass tells that nothing has happened to a season without reading its matches.
"""

import datetime as dt
import hashlib
import uuid
from typing import NamedTuple

from sqlmodel import Session

from matchweek.store import notes
from matchweek.store.rows import query

_NOTE = "matches of {league} {season}"
_ALL_NOTES = "SELECT name, value FROM note WHERE name GLOB 'matches of *' ORDER BY name"


class SeasonStamp(NamedTuple):
    last_day: dt.date  # of its matches, played or not
    version: str  # random, since after a restore a count could come round again


def renew(session: Session, league: str, season: int, last_day: dt.date | None) -> None:
    """Give a season a new stamp, or none if it has no match and so no last day."""
    stamp = f"{last_day} {uuid.uuid4().hex}" if last_day else None
    notes.set_note(session, _NOTE.format(league=league, season=season), stamp)


def by_season(session: Session) -> dict[tuple[str, int], SeasonStamp]:
    """Return the stamp of each season that has a match, by league and season."""
    stamps = {}
    for name, value in query(session, _ALL_NOTES):
        *_, league, season = name.split()
        last_day, version = value.split()
        stamps[league, int(season)] = SeasonStamp(dt.date.fromisoformat(last_day), version)
    return stamps


def of_all(session: Session) -> str:
    """Return a value that changes with any season's stamp."""
    return hashlib.sha256(repr(query(session, _ALL_NOTES)).encode()).hexdigest()
