"""Tables that hold rounded ratings as integers, in three bytes for each in place of eight.

Queries read each rating from a generated column of its own name, which takes no space.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlmodel import Session

from matchweek.ratings.arrays import STEPS_PER_UNIT, Floats
from matchweek.ratings.europe.scale import SCALED_COLUMNS
from matchweek.ratings.last_five import LastFive
from matchweek.ratings.pool import COLUMNS
from matchweek.store.rows import insert_cells

# The sums of the last five matches are whole numbers already, and the scale's deviation is not rounded.
_IN_STEPS = {*COLUMNS, *SCALED_COLUMNS} - {*LastFive.columns, "strength_sd"}
_ROWS_AT_A_TIME = 500  # as a Python list they take 400 KB, and so stay in the processor's cache


def _stored_as(name: str) -> str:
    return f"{name}_steps" if name in _IN_STEPS else name


def definitions(names: Sequence[str]) -> str:
    """Return the SQL that defines the columns of some ratings."""
    stored = [f"{_stored_as(name)} {'INTEGER' if name in _IN_STEPS else 'REAL'}" for name in names]
    generated = [f"{name} REAL AS ({_stored_as(name)} / {STEPS_PER_UNIT})" for name in names if name in _IN_STEPS]
    return ", ".join([*stored, *generated])


def insert_rows(
    session: Session, table: str, keys: Mapping[str, NDArray[Any]], names: Sequence[str], ratings: Floats
) -> None:
    """Insert rows from the columns of their key, and the named ratings by [row, name]. NaN is stored as NULL."""
    columns = [*keys, *map(_stored_as, names)]
    factors = np.array([STEPS_PER_UNIT if name in _IN_STEPS else 1 for name in names])
    # SQLite adds rows a quarter faster in the order of their keys.
    in_order = np.lexsort(list(keys.values())[::-1])
    for start in range(0, len(ratings), _ROWS_AT_A_TIME):
        rows = in_order[start : start + _ROWS_AT_A_TIME]
        cells = np.column_stack([*(key[rows].astype(object) for key in keys.values()), ratings[rows] * factors])
        insert_cells(session, table, columns, cells.ravel().tolist())
