"""Claims and matches going in and out of SQLite a column at a time, which is many times faster than ORM objects."""

import datetime as dt
import sqlite3
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Sized
from contextlib import closing
from functools import lru_cache
from itertools import chain, groupby, islice
from math import nan
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray
from sqlmodel import Session

from matchweek.football.records import Claim, Match, MatchDetails, Prices, Remark, Round, Stage, Stats, Status, tuples

Cells = Sequence[Any]
Columns = dict[str, Cells]  # by name, all of one length
Record = TypeVar("Record", Claim, Match)

# Enough to spread the cost of a statement, and few enough that most reuse one that SQLite has already compiled.
ROWS_A_STATEMENT = 50

# SQL keeps the word "group" for itself.
DETAIL_COLUMNS = tuple("group_name" if field == "group" else field for field in MatchDetails._fields)
# The fields of a record that are records themselves, each with its type and the columns that hold its own fields.
_NESTED: dict[str, tuple[type, tuple[str, ...]]] = {
    "stats": (Stats, Stats._fields),
    **{name: (Prices, tuple(f"{name}_{price}" for price in Prices._fields)) for name in ("odds", "bet365", "closing")},
    "details": (MatchDetails, DETAIL_COLUMNS),
}
# The columns that claims and matches share.
FACTS = (
    "date",
    "kickoff",
    "status",
    "home_goals",
    "away_goals",
    *(name for _, own in _NESTED.values() for name in own),
)


def connection_of(session: Session) -> sqlite3.Connection:
    """The driver's own connection, in a session's transaction."""
    return cast(sqlite3.Connection, session.connection().connection.driver_connection)


def _cursor(session: Session) -> "closing[sqlite3.Cursor]":
    """The driver's own cursor in a session's transaction. SQLAlchemy would take longer than most statements do."""
    return closing(cast(sqlite3.Cursor, session.connection().connection.cursor()))


def query(session: Session, sql: str, *values: object) -> Sequence[Cells]:
    """Run a statement and return its rows."""
    with _cursor(session) as cursor:
        return cursor.execute(sql, values).fetchall()


def each_row(session: Session, sql: str, *values: object) -> Iterator[Cells]:
    """Run a statement and yield its rows, without holding them all in memory."""
    with _cursor(session) as cursor:
        yield from cursor.execute(sql, values)


def day_ordinal(column: str = "date") -> str:
    """The SQL for a column of dates as Python's ordinals."""
    return f"CAST(julianday({column}) - julianday('0001-01-01') + 1 AS INTEGER)"


def query_array(session: Session, dtype: type, sql: str, *values: object) -> NDArray[Any]:
    """Run a statement and return its cells by row and column. No row is kept as a tuple. As a float, NULL is NaN."""
    with _cursor(session) as cursor:
        cells: NDArray[Any] = np.fromiter(chain.from_iterable(cursor.execute(sql, values)), dtype)
        return cells.reshape(-1, len(cursor.description))


def query_columns(session: Session, sql: str, *values: object) -> Columns:
    """Run a statement and return its columns by name."""
    with _cursor(session) as cursor:
        return _by_name(cursor.execute(sql, values), cursor.fetchall())


def _by_name(cursor: sqlite3.Cursor, rows: Sequence[Cells]) -> Columns:
    names = [name for name, *_ in cursor.description]
    return dict(zip(names, zip(*rows, strict=True), strict=True)) if rows else dict.fromkeys(names, ())


def execute(session: Session, sql: str, *values: object) -> None:
    query(session, sql, *values)


def insert(session: Session, table: str, names: Sequence[str], rows: Iterable[Cells], tail: str = "") -> None:
    """Insert rows that have the named columns. `tail` may say what to do on a conflict."""
    insert_cells(session, table, names, chain.from_iterable(rows), tail)


def insert_cells(session: Session, table: str, names: Sequence[str], cells: Iterable[Any], tail: str = "") -> None:
    """Insert rows whose cells come one after another."""
    remaining, row = iter(cells), f"({marks(names)})"
    # The driver is given each statement's cells as soon as they are gathered, while they are in the processor's cache.
    parts = iter(lambda: tuple(islice(remaining, ROWS_A_STATEMENT * len(names))), ())
    with _cursor(session) as cursor:
        for length, alike in groupby(parts, len):
            values = ", ".join([row] * (length // len(names)))
            # An error undoes the whole transaction, so SQLite need not keep what it takes to undo one statement.
            cursor.executemany(f"INSERT OR FAIL INTO {table} ({', '.join(names)}) VALUES {values} {tail}", alike)


def insert_columns(session: Session, table: str, columns: Mapping[str, Cells], tail: str = "") -> None:
    """Insert rows that are given as columns.

    The driver is slow to bind None, so an empty column is left out, and elsewhere NaN is bound and stored as NULL.
    """
    filled = {}
    for name, cells in columns.items():
        empty = cells.count(None)
        if empty < len(cells):
            filled[name] = [nan if cell is None else cell for cell in cells] if empty else cells
    insert(session, table, list(filled), zip(*filled.values(), strict=True), tail)


def marks(values: Sized) -> str:
    """A question mark for each value, to put in a statement."""
    return ", ".join("?" * len(values))


@lru_cache(maxsize=32768)  # thirty seasons of ten leagues have about so many kick-offs and ends of matches
def instant_cell(instant: dt.datetime | None) -> str | None:
    """An instant as SQLModel writes it, so that both can read and compare it."""
    return instant.astimezone(dt.UTC).isoformat(" ", "microseconds").removesuffix("+00:00") if instant else None


@lru_cache(maxsize=1024)
def instant_of(cell: str) -> dt.datetime:
    return dt.datetime.fromisoformat(cell + "+00:00")


# For each field that SQLite does not store as it is: how to make its cell, and how to read that back.
_CONVERTED: dict[str, tuple[Callable[[Any], Any], Callable[[Any], Any]]] = {
    "date": (lru_cache(maxsize=1024)(dt.date.isoformat), lru_cache(maxsize=1024)(dt.date.fromisoformat)),
    "kickoff": (instant_cell, lambda cell: cell and instant_of(cell)),
    "status": (
        {status: status.value for status in Status}.__getitem__,
        {status.value: status for status in Status}.__getitem__,
    ),
    "stage": ({stage: stage.value for stage in Stage}.__getitem__, {stage.value: stage for stage in Stage}.__getitem__),
    "league": (str, sys.intern),
    "playoff": (int, bool),
    "round": (
        lambda cup_round: cup_round and cup_round.value,
        lambda cell: cell and Round(cell),
    ),
    "remark": (lambda remark: remark and remark.value, lambda cell: cell and Remark(cell)),
    "neutral": (lambda neutral: 1 if neutral else None, bool),
}


def columns_of(records: Sequence[Record]) -> Columns:
    """The columns that store some claims or matches, named as their fields are."""

    def converted(name: str, values: Cells) -> Cells:
        return list(map(_CONVERTED[name][0], values)) if name in _CONVERTED else values

    columns: Columns = {}
    for name, values in zip(records[0]._fields, zip(*records, strict=True), strict=True):
        if name not in _NESTED:
            columns[name] = converted(name, values)
            continue
        # A whole season often lacks the same thing, such as closing odds, and then one record stands for all.
        distinct = values[:1] if values.count(values[0]) == len(values) else values
        for own, cells in zip(_NESTED[name][1], zip(*distinct, strict=True), strict=True):
            columns[own] = list(converted(own, cells)) * len(values) if len(distinct) == 1 else converted(own, cells)
    return columns


def records_of(kind: type[Record], columns: Columns) -> list[Record]:
    """The claims or matches in columns that are named as their fields are. Other columns are ignored.

    A field that is a record itself is left empty if its columns are empty or missing.
    """
    return tuples(kind, (_field_values(columns, name) for name in kind._fields))


def read_back(name: str, cells: Iterable[Any]) -> Iterator[Any]:
    """The values of a field that SQLite does not store as it is, such as a date."""
    return map(_CONVERTED[name][1], cells)


# Not inside `records_of`, where calling itself would make a cycle that keeps the columns until garbage is collected.
def _field_values(columns: Columns, name: str) -> Iterable[Any]:
    """Each record's value of one field."""
    if name not in _NESTED:
        return read_back(name, columns[name]) if name in _CONVERTED else columns[name]
    nested, own = _NESTED[name]
    if all(column not in columns or columns[column].count(None) == len(columns[column]) for column in own):
        return [nested()] * len(columns["date"])
    blank = [None] * len(columns["date"])
    return tuples(nested, (_field_values(columns, column) if column in columns else blank for column in own))
