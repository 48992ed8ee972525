"""Opening the database: transactions, migrations, and refusing a file that must not be touched."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, ClassVar
from weakref import WeakSet

from sqlalchemy import Connection, Engine, NullPool, QueuePool, event
from sqlalchemy.exc import DBAPIError
from sqlmodel import Session, create_engine

from matchweek.errors import MatchweekError
from matchweek.store.remembering import MEMORY, Memory

MIGRATIONS = Path(__file__).parent / "migrations"
BUSY_SECONDS = 30
# Room for the indexes that a large import fills. With the default of 2 MB their pages are written many times over.
CACHE_KIB = 32_000
# For a new file. With the default of 4 KB a large import makes twice the writes, and with 16 KB the compressed rows
# leave 4 MB more of the default home's pages empty.
PAGE_BYTES = 8_192
# A file is worth rewriting once this share of it is free, and at least so many bytes. A week's changes free far less.
SHRINK_SHARE, SHRINK_BYTES = 0.05, 2_000_000
LIVE = "had a live pass"  # the name of the note that tells a live database from a replay's
PACKED_TABLE = "packed_database"  # only a small backup has it
RESTORE = "It has not been changed. Put a backup in its place with `matchweek restore`"


class StorageError(MatchweekError):
    """The database cannot be read or written, so no later step will fare better."""


def revisions() -> list[str]:
    """The schema's revisions, oldest first. Read from file names, since importing Alembic would slow every query."""
    return sorted(path.name.partition("_")[0] for path in (MIGRATIONS / "versions").glob("[0-9]*.py"))


class Database:
    """One home's SQLite file."""

    _pooling: ClassVar[dict[str, Any]] = {"poolclass": QueuePool, "pool_size": 1, "max_overflow": -1}

    def __init__(self, path: Path) -> None:
        self.path = path
        self._engine = self._new_engine(foreign_keys=True, **self._pooling)
        self._users = 0
        self._counting = threading.Lock()
        self._readers: WeakSet[Session] = WeakSet()
        self._shared_memory: Memory | None = None

    @contextmanager
    def kept_open(self) -> Iterator[None]:
        """Let the sessions inside share a connection, and close it afterwards. Calls can be nested.

        No connection outlives its use, since a restore may replace the file.
        """
        with self._counting:
            self._users += 1
        try:
            yield
        finally:
            with self._counting:
                self._users -= 1
                if not self._users:
                    self._engine.dispose()

    @contextmanager
    def read(self) -> Iterator[Session]:
        """Open a session with one consistent view, which never waits for a writer."""
        own_memory: Memory = {}
        with self.explained(), self.kept_open(), Session(self._engine) as session:
            session.info[MEMORY] = own_memory if self._shared_memory is None else self._shared_memory
            self._readers.add(session)
            try:
                yield session
            finally:
                own_memory.clear()

    @contextmanager
    def sharing_memory(self) -> Iterator[None]:
        """Let the reading sessions inside share what they have `remembered`. No match or rating may change there."""
        self._shared_memory = {}
        try:
            yield
        finally:
            self._shared_memory = None

    def disconnect(self) -> None:
        """Close every connection. No transaction may be open. A reading session connects again when it is next used."""
        for session in self._readers:
            session.close()
        self._engine.dispose()

    @contextmanager
    def transaction(self) -> Iterator[Session]:
        """Open a transaction. It takes SQLite's write lock at once, as upgrading from a read would not wait."""
        engine = self._engine.execution_options(begin="BEGIN IMMEDIATE")
        with self.explained(), self.kept_open(), Session(engine, expire_on_commit=False) as session, session.begin():
            yield session

    def revision(self, named: Path | None = None) -> str | None:
        """The file's schema revision, or None if it has no tables yet. `named` is the backup that it came from."""
        if not self.path.exists():
            return None
        with self.explained(), closing(self._connect()) as connection:
            tables = {name for (name,) in connection.execute("SELECT name FROM sqlite_master")}
            if not tables:
                return None
            if PACKED_TABLE in tables:
                raise StorageError(f"{self.path} is a backup, not a database. Unpack it with `matchweek restore`")
            if "alembic_version" not in tables:
                raise StorageError(f"{self.path} is not a Matchweek database. It has not been changed")
            (revision,) = connection.execute("SELECT max(version_num) FROM alembic_version").fetchone()
        if revision not in revisions():
            raise StorageError(
                f"{named or self.path} was written by a newer Matchweek (format {revision}; this one reads up to "
                f"{revisions()[-1]}). It has not been changed. Upgrade Matchweek"
            )
        return str(revision)

    def verify(self) -> None:
        """Read every page, and refuse a damaged file."""
        with self.explained(), closing(self._connect()) as connection:
            (verdict,) = connection.execute("PRAGMA quick_check(1)").fetchone()
        if verdict != "ok":
            raise StorageError(f"{self.path} is damaged ({' '.join(verdict.split())}). {RESTORE}")

    def migrate(self) -> None:
        """Create the file, or bring its schema up to date, in one transaction."""
        from alembic import command
        from alembic.config import Config

        with self.explained():
            with closing(self._connect()) as raw:
                raw.execute(f"PRAGMA page_size = {PAGE_BYTES}")
                raw.execute("PRAGMA journal_mode = WAL")
            # Altering a table drops the original, which foreign keys would forbid.
            engine = self._new_engine(foreign_keys=False, poolclass=NullPool).execution_options(begin="BEGIN IMMEDIATE")
            with engine.begin() as connection, _views_set_aside(connection):
                config = Config(attributes={"connection": connection})
                config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
                command.upgrade(config, "head")

    def copy_to(self, target: Path) -> None:
        """Write a consistent copy, including the commits that are still in the write-ahead log."""
        with self.explained(target), closing(self._connect()) as source, closing(sqlite3.connect(target)) as copy:
            source.backup(copy)

    def wipe_deleted(self) -> bool:
        """Rewrite the file and empty its log, so that no deleted row lingers. False if a reader is holding that up."""
        with self.explained(), closing(self._connect()) as connection:
            connection.execute("VACUUM")
            is_held_up, *_ = connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        return not is_held_up

    def shrink(self) -> None:
        """Rewrite the file without its free pages, if they are many. It is one transaction, and waits for no reader."""
        with self.explained(), closing(self._connect()) as connection:
            sql = "SELECT * FROM pragma_freelist_count, pragma_page_count, pragma_page_size"
            free_pages, pages, page_bytes = connection.execute(sql).fetchone()
            if free_pages < SHRINK_SHARE * pages or free_pages * page_bytes < SHRINK_BYTES:
                return
            connection.execute("VACUUM")
            # If a reader holds this up, the file is cut short when the last connection closes.
            connection.execute("PRAGMA busy_timeout = 0")
            connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    @contextmanager
    def quick_writer(self) -> Iterator[sqlite3.Connection]:
        """A connection whose statements commit in microseconds. They outlast a kill, but perhaps not a power cut."""
        with self.explained(), closing(self._connect()) as connection:
            connection.execute("PRAGMA synchronous = NORMAL")
            connection.execute("PRAGMA wal_autocheckpoint = 0")
            yield connection

    def _connect(self) -> sqlite3.Connection:
        return sqlite3.connect(self.path, timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False)

    def _new_engine(self, *, foreign_keys: bool, **pooling: Any) -> Engine:
        engine = create_engine("sqlite://", creator=self._connect, **pooling)

        @event.listens_for(engine, "connect")
        def configure(connection: sqlite3.Connection, _: Any) -> None:
            connection.execute(f"PRAGMA foreign_keys = {int(foreign_keys)}")
            connection.execute(f"PRAGMA cache_size = -{CACHE_KIB}")
            connection.execute("PRAGMA temp_store = MEMORY")  # else each insert of many rows journals to a file

        # Left to itself the driver opens no transaction for SELECT or CREATE.
        @event.listens_for(engine, "begin")
        def begin(connection: Connection) -> None:
            connection.exec_driver_sql(connection.get_execution_options().get("begin", "BEGIN"))

        return engine

    @contextmanager
    def explained(self, path: Path | None = None) -> Iterator[None]:
        """Turn SQLite's errors into ones that a user can act on. `path` is the file being written, if another."""
        path = path or self.path
        try:
            yield
        except (DBAPIError, sqlite3.DatabaseError) as error:
            cause = error.orig if isinstance(error, DBAPIError) else error
            code = getattr(cause, "sqlite_errorcode", 0) & 0xFF
            if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                raise StorageError(f"{self.path} is damaged ({cause}). {RESTORE}") from None
            if code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
                raise StorageError(f"cannot write {path}: {cause}. Is the disk full? Nothing stored is lost") from None
            if code in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_PERM):
                raise StorageError(f"cannot use {path}: {cause}") from None
            raise


@contextmanager
def _views_set_aside(connection: Connection) -> Iterator[None]:
    """Drop every view, a user's own too, and make it again afterwards. A view would block altering its tables."""
    views = connection.exec_driver_sql("SELECT name, sql FROM sqlite_master WHERE type = 'view'").all()
    for name, _ in views:
        connection.exec_driver_sql(f"DROP VIEW {connection.dialect.identifier_preparer.quote_identifier(name)}")
    yield
    for _, definition in views:
        connection.exec_driver_sql(definition)
