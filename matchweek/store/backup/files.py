"""Writing backups of the database and the settings, and comparing them."""

import os
import shutil
import sqlite3
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from matchweek.store.backup.copying import opened
from matchweek.store.backup.packing import FORECAST_KEY, has_same_start, is_packed, pack, unpack
from matchweek.store.database import Database, StorageError, revisions

SIDE_FILES = ("-wal", "-shm", "-journal")
STAGING_PREFIX = ".restoring-"
SETTINGS_TABLE = "settings_file"  # only backups have it


def back_up(database: Database, settings_file: Path, target: Path) -> Path:
    """Write a backup with the settings in it, unless the database is damaged. It appears complete or not at all.

    A database of an earlier format is copied whole, so that the version that wrote it can restore it too.
    """
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f".{target.name}.partial")
    scratch = target.with_name(f"{partial.name}-rows")
    try:
        database.verify()
        for file in (partial, scratch):
            remove(file)
            file.touch(mode=0o600)  # they hold readers' addresses, and the settings may hold a password
        with database.explained(partial):
            if database.revision() == revisions()[-1]:
                pack(database.path, partial, scratch)
            else:
                database.copy_to(partial)
            _add_settings(partial, settings_file)
        put_in_place(partial, target)
    finally:
        remove(partial)
        remove(scratch)
    return target


def _add_settings(backup: Path, settings_file: Path) -> None:
    with opened(backup) as connection:
        connection.execute(f"DROP TABLE IF EXISTS {SETTINGS_TABLE}")
        if settings_file.exists():
            connection.execute(f"CREATE TABLE {SETTINGS_TABLE} AS SELECT ? AS content", [settings_file.read_bytes()])
        connection.execute("PRAGMA wal_checkpoint")  # closing would do it too, but says nothing if the disk is full


def remove_unfinished(folder: Path, prefix: str) -> None:
    """Delete what a killed `back_up` has left of the backups whose names start with `prefix`."""
    for file in folder.glob(f".{prefix}*.partial*"):
        file.unlink()


@contextmanager
def staging_folder(database: Database) -> Iterator[Path]:
    """A private folder beside the database, in which backups are unpacked. The caller must hold the write lock."""
    for abandoned in database.path.parent.glob(f"{STAGING_PREFIX}*"):  # by a process that was killed
        shutil.rmtree(abandoned)
    with tempfile.TemporaryDirectory(prefix=STAGING_PREFIX, dir=database.path.parent) as folder:
        yield Path(folder)


@contextmanager
def as_database(file: Path, folder: Path) -> Iterator[Path]:
    """A path at which a file's tables can be read. A small backup is unpacked in `folder`, and is empty if damaged."""
    if not is_packed(file):
        yield file
        return
    unpacked = folder / "unpacked"
    try:
        unpack(file, unpacked)
    except StorageError:
        unpacked.write_bytes(b"")
    try:
        yield unpacked
    finally:
        remove(unpacked)


def fullest_first(files: Iterable[Path]) -> list[Path]:
    """The files that are readable Matchweek databases, those with the most forecasts and then passes first.

    Their dates only break ties, since a clock can be wrong.
    """
    sql = "SELECT (SELECT coalesce(max(id), 0) FROM forecast), (SELECT coalesce(max(id), 0) FROM pass)"
    sizes = {}
    for file in files:
        rows = try_query(file, sql)
        if rows:
            last_forecast, last_pass = rows[0]
            sizes[file] = (last_forecast, last_pass, file.stat().st_mtime)
    return sorted(sizes, key=sizes.__getitem__, reverse=True)


def last_live_forecast(file: Path) -> str | None:
    """The time stamp of a file's last live forecast. It has microseconds, so it identifies that forecast."""
    rows = try_query(file, "SELECT made_at FROM forecast WHERE live ORDER BY id DESC LIMIT 1")
    return str(rows[0][0]) if rows else None


def has_forecast(file: Path, made_at: str) -> bool:
    return bool(try_query(file, "SELECT 1 FROM forecast WHERE live AND made_at = ? ORDER BY id DESC LIMIT 1", made_at))


def is_ahead(file: Path, of: Path) -> bool:
    """Whether the last live forecast in a database or backup is missing from a database. It takes milliseconds."""
    last = last_live_forecast(file)
    return last is not None and not has_forecast(of, last)


def is_covered(backup: Path, by: Database) -> bool:
    """Whether every live forecast in a backup is known to be in the database."""
    if has_same_start(backup, by.path):  # as is usual, and then years of rows need not be unpacked
        return True
    sql = f"SELECT {FORECAST_KEY} FROM forecast WHERE live"
    with staging_folder(by) as folder, by.explained(folder), as_database(backup, folder) as source:
        forecasts = try_query(source, sql)
    return forecasts is not None and set(forecasts) <= set(try_query(by.path, sql) or ())


def remove(path: Path) -> None:
    """Delete a database file and SQLite's side files."""
    for suffix in ("", *SIDE_FILES):
        Path(f"{path}{suffix}").unlink(missing_ok=True)


def try_query(file: Path, sql: str, *values: object) -> list[Any] | None:
    """The rows of a query, or None if the file cannot answer it."""
    try:
        with opened(file) as connection:
            return connection.execute(sql, values).fetchall()
    except sqlite3.DatabaseError:
        return None


def put_in_place(draft: Path, target: Path) -> None:
    """Flush a file to disk, and rename it over the target."""
    with draft.open("rb+") as file:
        os.fsync(file.fileno())
    draft.replace(target)
