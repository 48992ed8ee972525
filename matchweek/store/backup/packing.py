"""The small form of a backup: every row that cannot be made again, compressed.

It is an SQLite file. Its table PACKED_TABLE holds, in parts, a Zstandard copy of the database in which the ratings'
tables are empty and the indexes are not built. Any other table is kept whole, so a new one needs no change here. Beside
that, `forecast` and `pass` have their last rows and LIVE_TABLE a hash of the live forecasts, so that backups can be
compared without unpacking them.
"""

import hashlib
import sqlite3
from functools import partial
from pathlib import Path

from matchweek.store.backup.copying import opened
from matchweek.store.database import PACKED_TABLE, PAGE_BYTES, StorageError

FORECAST_KEY = "made_at, inputs, level"  # the columns that identify a forecast in any file
LIVE_TABLE = "live_forecasts"
INDEXES_TABLE = "unbuilt_index"
PART_BYTES = 1 << 20
LEVEL = 1  # a backup is part of a weekly pass. On ten years of issues, level 3 takes twice as long to save 4%
LAST_ROWS = {
    "forecast": """SELECT id, made_at, live FROM home.forecast
                   WHERE id IN (SELECT max(id) FROM home.forecast GROUP BY live)""",
    "pass": "SELECT max(id) AS id FROM home.pass",
}


def is_packed(file: Path) -> bool:
    """Whether a file is a small backup, and not a whole database or something unreadable."""
    try:
        with opened(file) as connection:
            return bool(connection.execute("SELECT 1 FROM sqlite_master WHERE name = ?", [PACKED_TABLE]).fetchall())
    except sqlite3.DatabaseError:
        return False


def pack(database: Path, target: Path, scratch: Path) -> None:
    """Write a small backup of a database to `target`, by way of `scratch`. Both must be empty files."""
    import zstandard

    _copy_lasting_rows(database, scratch)
    compressor = zstandard.ZstdCompressor(LEVEL, write_checksum=True)
    with opened(target) as backup, scratch.open("rb") as rows:
        backup.execute("ATTACH ? AS home", [str(scratch)])
        backup.execute("BEGIN")
        for table, query in LAST_ROWS.items():
            backup.execute(f"CREATE TABLE {table} AS {query}")
        ((last_id,),) = backup.execute("SELECT coalesce(max(id), 0) FROM home.forecast")
        live = last_id, _live_forecasts_hash(scratch, last_id)
        backup.execute(f"CREATE TABLE {LIVE_TABLE} AS SELECT ? AS last_id, ? AS hash", live)
        backup.execute(f"CREATE TABLE {PACKED_TABLE} (id INTEGER PRIMARY KEY, part BLOB NOT NULL)")
        compressed = compressor.stream_reader(rows, size=scratch.stat().st_size)
        for part in iter(partial(compressed.read, PART_BYTES), b""):
            backup.execute(f"INSERT INTO {PACKED_TABLE} (part) VALUES (?)", [part])
        backup.execute("COMMIT")


def has_same_start(backup: Path, database: Path) -> bool:
    """Whether a database begins with the very live forecasts of a small backup. False if either cannot tell."""
    try:
        with opened(backup) as connection:
            hashes = connection.execute(f"SELECT last_id, hash FROM {LIVE_TABLE}").fetchall()
        return any(_live_forecasts_hash(database, last_id) == expected for last_id, expected in hashes)
    except sqlite3.DatabaseError:
        return False


def _live_forecasts_hash(database: Path, last_id: int) -> str:
    with opened(database) as connection:
        keys = connection.execute(f"SELECT {FORECAST_KEY} FROM forecast WHERE live AND id <= ? ORDER BY id", [last_id])
        return hashlib.sha256("\n".join(map(" ".join, keys)).encode()).hexdigest()


def _copy_lasting_rows(database: Path, target: Path) -> None:
    """Copy a database as it is at one moment, without its ratings and with its indexes only as their SQL."""
    from matchweek.store.derived import ratings  # it loads NumPy, which the waiting daemon does without

    with opened(target) as copy:
        copy.execute(f"PRAGMA page_size = {PAGE_BYTES}")
        copy.execute("PRAGMA main.journal_mode = OFF")
        copy.execute("PRAGMA main.synchronous = OFF")
        copy.execute("ATTACH ? AS home", [str(database)])
        copy.execute("BEGIN")
        schema = copy.execute(
            "SELECT type, name, sql FROM home.sqlite_master WHERE name NOT GLOB 'sqlite_*'"
        ).fetchall()
        for kind, name, sql in schema:
            if kind == "table":
                copy.execute(sql)
                if name not in ratings.TABLES:
                    copy.execute(f'INSERT INTO main."{name}" SELECT * FROM home."{name}"')
        # It has the highest id that was ever given out, so that an undone import's is not used again.
        copy.execute("DELETE FROM main.sqlite_sequence")
        copy.execute("INSERT INTO main.sqlite_sequence SELECT * FROM home.sqlite_sequence")
        copy.execute("DELETE FROM main.note WHERE name = ?", [ratings.VERSION_NOTE])
        copy.execute(f"CREATE TABLE {INDEXES_TABLE} (sql TEXT NOT NULL)")
        for kind, _, sql in schema:
            if kind == "index":
                copy.execute(f"INSERT INTO {INDEXES_TABLE} VALUES (?)", [sql])
            elif kind != "table":
                copy.execute(sql)
        copy.execute("COMMIT")


def unpack(backup: Path, target: Path) -> None:
    """Write the database that a small backup holds to a new file. Raises StorageError if the backup is damaged."""
    import zstandard

    decompressor = zstandard.ZstdDecompressor().decompressobj()
    try:
        with opened(backup) as source, target.open("wb") as file:
            for (part,) in source.execute(f"SELECT part FROM {PACKED_TABLE} ORDER BY id"):
                file.write(decompressor.decompress(part))
    except (sqlite3.DatabaseError, zstandard.ZstdError) as error:
        raise StorageError(f"{backup} is damaged ({error}). Restore another backup") from None
    if not decompressor.eof:
        raise StorageError(f"{backup} is damaged (its end is missing). Restore another backup")
    with opened(target) as database:
        database.execute("BEGIN")
        for (sql,) in database.execute(f"SELECT sql FROM {INDEXES_TABLE}").fetchall():
            database.execute(sql)
        database.execute(f"DROP TABLE {INDEXES_TABLE}")
        database.execute("COMMIT")
        database.execute("PRAGMA journal_mode = WAL")
