"""The result of a query, and its forms as CSV and JSON."""

import csv
import datetime as dt
import io
import json
import re
from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple, Protocol, runtime_checkable

Cell = str | int | float | bool | dt.date | dt.datetime | None
# Text that a spreadsheet would not keep as text: a formula, or a score that it would read as a time or a date.
MISREAD = re.compile(r"[=+\-@\t\r]|\d+ ?[-–:/] ?\d+$")
WRITTEN_AS_THEY_ARE = {int, float, dt.date, type(None)}
ALL_ROWS = slice(None)  # as the `page` of a query


@runtime_checkable
class HeldByColumn(Protocol):
    """Rows that are quicker to read a column at a time."""

    def by_column(self) -> Iterable[Sequence[Cell]]: ...


class Rows(NamedTuple):
    """A query's result: the names of its columns, and a value for each of them in every row."""

    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    notes: Sequence[str] = ()  # shown beside the table, and left out of CSV and JSON
    total: int | None = None  # how many rows the query has, if `rows` is only a page of them

    def page(self, page: slice) -> "Rows":
        """One page of a query's rows."""
        return self._replace(rows=self.rows[page], total=len(self.rows))

    def records(self) -> list[dict[str, Cell]]:
        """Each row as a dictionary keyed by column name."""
        return [dict(zip(self.columns, row, strict=True)) for row in self.rows]

    def to_json(self) -> str:
        encoder = json.JSONEncoder(default=_iso, ensure_ascii=False, allow_nan=False)
        return "[" + ",\n ".join(map(encoder.encode, self.records())) + "]\n"

    def to_csv(self) -> str:
        by_column = self.rows.by_column() if isinstance(self.rows, HeldByColumn) else zip(*self.rows, strict=True)
        return csv_text(self.columns, by_column)


def csv_text(names: Sequence[str], columns: Iterable[Sequence[Cell]]) -> str:
    """Return a table as CSV, given its cells column by column."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(names)
    writer.writerows(zip(*map(_csv_column, columns), strict=True))
    return text.getvalue()


def places_on(page: slice, lengths: Sequence[int]) -> list[range]:
    """For lists of these lengths that follow one another, the places in each that lie on a page of them all."""
    start, stop, _ = page.indices(sum(lengths))
    places = []
    for length in lengths:
        places.append(range(max(start, 0), min(stop, length)))
        start -= length
        stop -= length
    return places


def _iso(value: dt.date) -> str:
    return value.isoformat().replace("+00:00", "Z")


def _csv_column(cells: Sequence[Cell]) -> Iterable[Cell]:
    """A column's cells for the CSV writer. The site has over a million, so each text is looked at only once."""
    kinds = set(map(type, cells))
    if kinds <= WRITTEN_AS_THEY_ARE:
        return cells
    if len(kinds - {type(None)}) > 1:  # cells of two types can be equal, as 1 and True are
        return map(_csv_cell, cells)
    return map(cache(_csv_cell), cells)


def _csv_cell(value: Cell) -> Cell:
    if isinstance(value, dt.date):
        return _iso(value)
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, str) and MISREAD.match(value):
        return "'" + value
    return value
