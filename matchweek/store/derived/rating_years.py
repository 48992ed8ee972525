"""What the rankings of the past come to, stored a year at a time so that no query or pass works them out again.

A year runs from 1 July. Its rows are NumPy records in a compressed blob for each league, since a record book reads
every match ever played. A year that is missing here has yet to be worked out.
"""

import datetime as dt
import json
from collections.abc import Collection, Mapping, Sequence
from enum import StrEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sqlmodel import Session

from matchweek.ratings.arrays import football_years
from matchweek.store.derived.compression import compress, decompress
from matchweek.store.rows import execute, insert, instant_cell, instant_of, marks, query

TABLES = {
    "rating_year": "(year INTEGER PRIMARY KEY, inputs TEXT, clubs TEXT)",
    "rating_year_part": "(part TEXT, league TEXT, year INTEGER, packed BLOB, PRIMARY KEY (part, league, year))",
    "rating_year_clock": "(stored_at TEXT NOT NULL)",
}
NO_LEAGUE = ""  # in place of a league's id: for Europe's No. 1, and for clubs that are known only from the cups
UNRANKED = 0  # in place of a rank

Packed = NDArray[np.void]


class Part(StrEnum):
    """A kind of row that a year has."""

    MATCHES = "matches"  # every rated match, with its sides' ratings
    PERIODS = "periods"  # each stretch of days for which a ranked club's ratings stood still
    LEADERS = "leaders"  # each stretch of days for which a club was the highest ranked of a league, or of Europe


# Days are ordinals, and a pair is home and away. `league` is filled in on reading, and is not to be relied on here.
_STRETCH = [("league", "<i2"), ("club", "<i4"), ("first_day", "<i4"), ("last_day", "<i4")]
LAYOUTS: Mapping[Part, np.dtype[np.void]] = {
    Part.MATCHES: np.dtype(
        [
            *(("league", "<i2"), ("id", "<i4"), ("season", "<i2"), ("day", "<i4")),
            *(("is_playoff", "?"), ("is_neutral", "?"), ("clubs", "<i4", 2), ("goals", "<i2", 2)),
            *(("elo", "<f8", 2), ("elo_before", "<f8", 2), ("p_win", "<f8", 2), ("rank", "<i2", 2)),
            ("gain", "<f4", 2),  # the Elo from the match alone, without the summer's change or the country's
        ]
    ),
    Part.PERIODS: np.dtype([*_STRETCH, ("elo", "<f8"), ("strength", "<f8"), ("first_elo_rank", "<i2")]),
    Part.LEADERS: np.dtype(_STRETCH),
}

YearRows = dict[tuple[Part, str], Packed]  # by part and league
YearBlobs = dict[tuple[Part, str], bytes]  # the same, as they are stored


class StoredYear(NamedTuple):
    """What a stored year was worked out from."""

    inputs: str  # a hash of what can change it without a result changing
    clubs: Sequence[int]  # in the order of their names, which decides between equal ratings


def year_of(day: dt.date) -> int:
    """Return the year of the last 1 July up to a day."""
    return int(football_years(np.array([day.toordinal()]))[0])


def years(session: Session) -> list[int]:
    """Return the years that are stored."""
    return [year for (year,) in query(session, "SELECT year FROM rating_year")]


def stored(session: Session) -> dict[int, StoredYear]:
    rows = query(session, "SELECT year, inputs, clubs FROM rating_year")
    return {year: StoredYear(inputs, json.loads(clubs)) for year, inputs, clubs in rows}


def stored_at(session: Session) -> dt.datetime | None:
    """Return the clock at which the stored years were last found to be right."""
    rows = query(session, "SELECT stored_at FROM rating_year_clock")
    return instant_of(rows[0][0]) if rows else None


def set_stored_at(session: Session, now: dt.datetime) -> None:
    execute(session, "DELETE FROM rating_year_clock")
    execute(session, "INSERT INTO rating_year_clock VALUES (?)", instant_cell(now))


def forget_from(session: Session, day: dt.date) -> None:
    """Note that the year of a day, and every later one, has to be worked out again."""
    execute(session, "DELETE FROM rating_year WHERE year >= ?", year_of(day))


def keep_only(session: Session, years: Collection[int]) -> None:
    """Delete every year but these."""
    for table in ("rating_year", "rating_year_part"):
        execute(session, f"DELETE FROM {table} WHERE year NOT IN ({marks(years)})", *years)


def compressed(rows: YearRows) -> YearBlobs:
    return {key: compress(packed) for key, packed in rows.items()}


def add(session: Session, year: int, basis: StoredYear, blobs: YearBlobs) -> None:
    """Store a year that is not stored."""
    cells = (year, basis.inputs, json.dumps(basis.clubs))
    insert(session, "rating_year", ("year", "inputs", "clubs"), [cells])
    parts = [(part.value, league, year, blob) for (part, league), blob in blobs.items()]
    insert(session, "rating_year_part", ("part", "league", "year", "packed"), parts)


def rows(session: Session, part: Part, league: str, years: Collection[int]) -> list[Packed]:
    """Return a league's rows in each of some years, oldest first."""
    sql = f"SELECT packed FROM rating_year_part WHERE part = ? AND league = ? AND year IN ({marks(years)})"
    blobs = query(session, f"{sql} ORDER BY year", part.value, league, *years)
    return [decompress(blob, LAYOUTS[part]) for (blob,) in blobs]


def rosters(session: Session) -> Sequence[tuple[str, int, str]]:
    """Return each stored season with the text of its roster, which changes whenever its clubs do."""
    sql = "SELECT league, season, coalesce(roster, '') FROM league_season ORDER BY season, league"
    return [(league, season, roster) for league, season, roster in query(session, sql)]
