"""The model's inputs before each rated match, as they stood at the start of its day.

Each season's are compressed together, which halves them. Its matches are in the order of their ids.
"""

import datetime as dt
import json
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sqlmodel import Session

from matchweek.ratings.arrays import Ints, stack, take
from matchweek.ratings.pool import INPUTS
from matchweek.store.derived.compression import compress, decompress
from matchweek.store.remembering import remembered
from matchweek.store.rows import each_row, execute, query

TABLES = {
    # The days are ordinals.
    "prematch": """(league TEXT, season INTEGER, country TEXT NOT NULL, last_day INTEGER NOT NULL,
                    ids BLOB NOT NULL, days BLOB NOT NULL, inputs BLOB NOT NULL, PRIMARY KEY (league, season))"""
}

Inputs = NDArray[np.float32]


class Prematch(NamedTuple):
    """Some rated matches, a row for each."""

    id: Ints
    day: Ints  # as an ordinal
    inputs: Inputs  # [match, INPUTS]


def seasons(session: Session, where: str, *values: object) -> Iterator[tuple[str, int, Prematch]]:
    """Yield the league, the year and the matches of each season that meets a condition on the table's columns."""
    sql = f"SELECT league, season, ids, days, inputs FROM prematch WHERE {where} ORDER BY league, season"
    for league, season, ids, days, inputs in each_row(session, sql, *values):
        keys = decompress(ids, np.int64), decompress(days, np.int64)
        yield league, season, Prematch(*keys, decompress(inputs, np.float32, (len(INPUTS),)))


@remembered
def days(session: Session, where: str, *values: object) -> Ints:
    """Return the day of every match in the same `seasons`, without reading its inputs."""
    blobs = query(session, f"SELECT days FROM prematch WHERE {where}", *values)
    return np.concatenate([np.empty(0, np.int64), *(decompress(blob, np.int64) for (blob,) in blobs)])


def _stored(session: Session, league: str, season: int) -> Prematch:
    """Return a season's matches, which may be none."""
    empty = Prematch(np.empty(0, np.int64), np.empty(0, np.int64), np.empty((0, len(INPUTS)), np.float32))
    found = [rated for _, _, rated in seasons(session, "league = ? AND season = ?", league, season)]
    return found[0] if found else empty


def of_season(session: Session, league: str, season: int) -> dict[int, Inputs]:
    """Return each rated match's inputs, by its id."""
    rated = _stored(session, league, season)
    return dict(zip(rated.id.tolist(), rated.inputs, strict=True))


def of_matches(session: Session, ids: Ints, names: Sequence[str]) -> Inputs:
    """Return the named inputs of some matches by [match, name], with NaN for a match that is not rated."""
    sql = """SELECT league, season, json_group_array(wanted.key) FROM json_each(?) wanted
             CROSS JOIN league_match m ON m.id = wanted.value GROUP BY league, season"""
    found = np.full((len(ids), len(names)), np.nan, np.float32)
    columns = [INPUTS.index(name) for name in names]
    for league, season, places in query(session, sql, json.dumps(ids.tolist())):
        rated = _stored(session, league, season)
        wanted = np.array(json.loads(places))
        wanted = wanted[np.isin(ids[wanted], rated.id)]
        found[wanted] = rated.inputs[np.ix_(np.searchsorted(rated.id, ids[wanted]), columns)]
    return found


def add(session: Session, pool: str, league: str, season: int, new: Prematch) -> None:
    """Store more of a season's matches."""
    rated = stack([_stored(session, league, season), new])
    _replace(session, pool, league, season, take(rated, rated.id.argsort()))


def forget_from(session: Session, pool: str, day: dt.date) -> Sequence[int]:
    """Delete a pool's matches from a day on, and return their ids."""
    forgotten: list[int] = []
    where = "country = ? AND last_day >= ?"
    for league, season in query(session, f"SELECT league, season FROM prematch WHERE {where}", pool, day.toordinal()):
        rated = _stored(session, league, season)
        is_earlier = rated.day < day.toordinal()
        forgotten += rated.id[~is_earlier].tolist()
        _replace(session, pool, league, season, take(rated, is_earlier))
    return forgotten


def _replace(session: Session, pool: str, league: str, season: int, rated: Prematch) -> None:
    execute(session, "DELETE FROM prematch WHERE league = ? AND season = ?", league, season)
    if len(rated.id):
        cells = (league, season, pool, int(rated.day.max()), compress(rated.id), compress(rated.day))
        execute(session, "INSERT INTO prematch VALUES (?, ?, ?, ?, ?, ?, ?)", *cells, compress(rated.inputs))
