"""The result of a query, and its forms as CSV and JSON."""

import csv
import datetime as dt
import io
import json
from collections.abc import Sequence
from typing import NamedTuple

Cell = str | int | float | bool | dt.date | dt.datetime | None


class Rows(NamedTuple):
    columns: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    notes: Sequence[str] = ()  # shown beside the table, and left out of CSV and JSON

    def records(self) -> list[dict[str, Cell]]:
        """Each row as a dictionary keyed by column name."""
        return [dict(zip(self.columns, row, strict=True)) for row in self.rows]

    def to_json(self) -> str:
        lines = (json.dumps(record, default=_iso, ensure_ascii=False, allow_nan=False) for record in self.records())
        return "[" + ",\n ".join(lines) + "]\n"

    def to_csv(self) -> str:
        text = io.StringIO()
        writer = csv.writer(text, lineterminator="\n")
        writer.writerow(self.columns)
        writer.writerows(map(_csv_cell, row) for row in self.rows)
        return text.getvalue()


def _iso(value: dt.date) -> str:
    return value.isoformat().replace("+00:00", "Z")


def _csv_cell(value: Cell) -> Cell:
    if isinstance(value, dt.date):
        return _iso(value)
    if isinstance(value, bool):
        return str(value).lower()
    # A spreadsheet would run a club's name as a formula.
    if isinstance(value, str) and value.startswith(("=", "+", "-", "@", "\t", "\r")):
        return "'" + value
    return value
