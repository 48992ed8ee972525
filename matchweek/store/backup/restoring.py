"""Putting a backup in the database's place."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from matchweek.errors import MatchweekError
from matchweek.store.backup.copying import opened
from matchweek.store.backup.files import (
    SETTINGS_TABLE,
    SIDE_FILES,
    as_database,
    is_ahead,
    put_in_place,
    staging_folder,
    try_query,
)
from matchweek.store.backup.packing import is_packed, unpack
from matchweek.store.backup.salvage import Entries, Salvaged, salvage
from matchweek.store.database import Database, revisions


class Restored(NamedTuple):
    settings: bytes | None  # the settings file as it was, if the backup holds one
    salvaged: dict[Path, Salvaged]  # by the file that it came from


def restore(database: Database, backup: Path, others: Sequence[Path], keep_as: Path) -> Restored:
    """Put `backup` in the database's place. Whatever was there, even if damaged, is moved to `keep_as`.

    What was published or entered after the backup is copied in from the database and, in case that is lost, from
    `others`, which have the fullest first. What any of them records as undone stays undone.
    """
    with staging_folder(database) as folder:
        staged = Database(folder / database.path.name)
        with staged.explained():
            _stage(backup, staged)
            restored = Restored(_settings_in(backup), {})
            if database.path.exists() and database.path.stat().st_size:
                with as_database(database.path, folder) as replaced:
                    entries = Entries.MISSING if is_ahead(backup, of=replaced) else Entries.ALL
                    restored.salvaged[keep_as] = salvage(replaced, staged.path, entries)
            for other in others:
                with as_database(other, folder) as source:
                    restored.salvaged[other] = salvage(source, staged.path, _entries_to_take(source, staged.path))
            with opened(staged.path) as connection:
                connection.execute("PRAGMA wal_checkpoint")
        keep_as.parent.mkdir(parents=True, exist_ok=True)
        for suffix in (*SIDE_FILES, ""):
            old = Path(f"{database.path}{suffix}")
            if old.exists():
                old.replace(f"{keep_as}{suffix}")
        put_in_place(staged.path, database.path)
    return restored


def _stage(backup: Path, staged: Database) -> None:
    """Make a database of today's format from a backup of any form, without the settings."""
    if is_packed(backup):
        unpack(backup, staged.path)
    else:
        source = Database(backup)
        if source.revision() is None:
            raise MatchweekError(f"{backup} is not a Matchweek backup")
        source.verify()
        source.copy_to(staged.path)
        with opened(staged.path) as connection:
            connection.execute("PRAGMA secure_delete = ON")
            connection.execute(f"DROP TABLE IF EXISTS {SETTINGS_TABLE}")
    if staged.revision(named=backup) != revisions()[-1]:
        staged.migrate()


def _entries_to_take(backup: Path, restored: Path) -> Entries:
    """Which of the user's entries in another backup belong in the restored database."""
    if is_ahead(backup, of=restored):
        return Entries.ALL
    # The entries of a format that has no record of undoings may have been undone without a trace.
    return Entries.NONE if try_query(backup, "SELECT 1 FROM undoing LIMIT 1") is None else Entries.MISSING


def _settings_in(backup: Path) -> bytes | None:
    rows = try_query(backup, f"SELECT content FROM {SETTINGS_TABLE}")
    return bytes(rows[0][0]) if rows else None
