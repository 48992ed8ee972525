"""A long query's rows held as one array a column, from which a frame is made without a Python object for each cell."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any, overload

import numpy as np
from numpy.typing import NDArray

from matchweek.ratings.arrays import Floats, Ints
from matchweek.rows import Cell

Column = NDArray[Any]  # numbers, masked where one is missing, or else objects
Row = tuple[Cell, ...]


class ArrayRows(Sequence[Row]):
    """The `rows` of a `Rows`. Their tuples are made only when one is asked for."""

    def __init__(self, arrays: Sequence[Column]) -> None:
        self.arrays = arrays

    def __len__(self) -> int:
        return len(self.arrays[0])

    def __iter__(self) -> Iterator[Row]:
        return iter(self._tuples)

    @overload
    def __getitem__(self, place: int) -> Row: ...
    @overload
    def __getitem__(self, place: slice) -> Sequence[Row]: ...
    def __getitem__(self, place: int | slice) -> Row | Sequence[Row]:
        return self._tuples[place]

    def by_column(self) -> list[list[Cell]]:
        return [array.tolist() for array in self.arrays]

    @cached_property
    def _tuples(self) -> list[Row]:
        return list(zip(*self.by_column(), strict=True))


def floats_or_missing(values: Floats) -> Column:
    """The column of some numbers, in which NaN is missing."""
    is_missing = np.isnan(values)
    if is_missing.all():  # a frame then gets the type that it would from tuples
        return np.full(len(values), None)
    return np.ma.array(values, mask=is_missing)


def counts_or_missing(values: Floats) -> Column:
    """The column of some whole numbers, in which NaN is missing."""
    is_missing = np.isnan(values)
    return np.ma.array(np.where(is_missing, 0, values).astype(np.int64), mask=is_missing)


def looked_up(keys: Ints, cell_of: Callable[[int], Cell]) -> Column:
    """The column with the cell of each key, such as a club's name by its id. Each is worked out once."""
    lowest = int(keys.min()) if len(keys) else 0
    is_used = np.bincount(keys - lowest) > 0
    cells = np.empty(len(is_used), object)
    for place in np.flatnonzero(is_used).tolist():
        cells[place] = cell_of(lowest + place)
    return cells[keys - lowest]
