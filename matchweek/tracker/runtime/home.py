"""A home folder: its settings, its clock, its database and the lock on writing to it."""

import datetime as dt
import logging
import os
import shlex
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import cached_property
from pathlib import Path

import platformdirs
from filelock import FileLock, Timeout
from sqlmodel import Session

from matchweek import language
from matchweek.errors import MatchweekError, UsageError
from matchweek.football.competitions import Catalogue, Competition
from matchweek.football.freshness.leagues import Freshness
from matchweek.football.own_leagues import rulebook_of, with_own_competitions
from matchweek.football.season.rules import Regulations
from matchweek.football.shipped import shipped_catalogue
from matchweek.language import Language
from matchweek.settings import Settings, load_settings
from matchweek.store import notes
from matchweek.store.backup import files as backups
from matchweek.store.database import LIVE, Database, StorageError, revisions

log = logging.getLogger(__name__)

BEFORE_CLOCK_REPAIR = "before-clock-repair-"  # the prefix of backups made by `clock.forget_future`
# A writer upgrades the database as its first step, which takes a few seconds for all 32 leagues.
UPGRADE_SECONDS = 20
PROBE_SECONDS = 0.05  # longer than a reader holds the write lock to see whether it is free
BACKGROUND_SINCE = 2012  # where football-data.co.uk's extra leagues begin


class HomeBusyError(MatchweekError):
    """Another process is writing to the home, and this one was not to wait."""


class Home:
    """The folder that holds one installation's settings, database, site and backups."""

    def __init__(self, path: str | os.PathLike[str] | None = None, now: dt.datetime | None = None) -> None:
        """`now` fixes the clock at that instant, to replay the past."""
        path = path or os.environ.get("MATCHWEEK_HOME") or platformdirs.user_data_dir("matchweek", appauthor=False)
        self.path = Path(path).expanduser().absolute()
        if self.path.is_file():
            raise UsageError(f"the home {self.path} is a file, not a folder")
        self.settings_file = self.path / "matchweek.toml"
        self.site = self.path / "site"
        self.backups = self.path / "backups"
        self.unsubscribed = self.path / "unsubscribed"  # see `departures.py`
        self.translations = self.path / "locale"  # the owner's own catalogues
        self.database = Database(self.path / "matchweek.db")
        self.set_clock = now
        self._held_clock: dt.datetime | None = None
        # An empty file, which can be made on a full disk, dated when a pass failed that could not record its failure.
        self.failure_mark = self.path / "last-pass-failed"
        self.daemon_lock = self.path / "daemon.lock"
        self.write_lock_file = self.path / "write.lock"
        self._lock = FileLock(self.write_lock_file)
        # The database file's inode, size and time as the last writer left it, and when its last live forecast was made.
        self._recorded_stamp = self.path / "matchweek.db.checked"
        self._recorded_forecast = self.path / "matchweek.db.last-forecast"
        self._opened = False
        # Each followed league's freshness, by id, from when a pass has judged it until that pass ends.
        self.judged: dict[str, Freshness] = {}

    @cached_property
    def settings(self) -> Settings:
        return load_settings(self.settings_file)

    def language(self, code: str | None = None) -> Language:
        """The language with a code, or else the owner's, with the corrections in this home's `locale` folder."""
        return language.named(code or self.language_codes[0], self.translations)

    @cached_property
    def language_codes(self) -> list[str]:
        """The codes of the site's languages, the owner's first."""
        names = [self.settings.report.language, *self.settings.report.other_languages]
        return list(dict.fromkeys(map(self._language_in_settings, names)))

    @cached_property
    def introductions(self) -> dict[str, str]:
        """The owner's translations of the introduction, by their languages' codes."""
        return {self._language_in_settings(name): text for name, text in self.settings.report.introductions.items()}

    def _language_in_settings(self, name: str) -> str:
        try:
            return language.code_of(name, self.translations)
        except UsageError as error:
            raise UsageError(f"{self.settings_file}: {error}") from None

    @cached_property
    def catalogue(self) -> Catalogue:
        """The competitions that this home can follow."""
        try:
            return with_own_competitions(shipped_catalogue(), self.settings)
        except UsageError as error:
            raise UsageError(f"{self.settings_file}: {error}") from None

    @cached_property
    def regulations(self) -> Regulations:
        return Regulations(self.catalogue, rulebook_of(self.settings))

    @cached_property
    def followed(self) -> list[Competition]:
        """The leagues in the settings, which are forecast and reported."""
        names = [*self.settings.leagues, *(league.id for league in self.settings.own_leagues)]
        leagues = list(dict.fromkeys(map(self.catalogue.find, names)))
        for league in leagues:
            if league.is_cup:
                advice = "list it under `cups`, not `leagues`" if league.has_source else "take it out of `leagues`"
                raise UsageError(f"{self.settings_file}: {league.id} is a cup; {advice}")
        return leagues

    @cached_property
    def uefa_cups(self) -> list[Competition]:
        """The UEFA cups in the settings. The demo has none."""
        international = [self.catalogue[cup] for cup in self.catalogue.international()]
        known = [cup for cup in international if not cup.qualifies_for]
        listed = list(dict.fromkeys(map(self.catalogue.find, self.settings.cups)))
        for cup in listed:
            if cup not in known and not cup.league:
                ids = ", ".join(known_cup.id for known_cup in known)
                raise UsageError(f"{self.settings_file}: `cups` cannot hold {cup.id}; the cups are {ids}")
        return [] if self.is_demo else [cup for cup in listed if cup in known]

    @cached_property
    def cups(self) -> list[Competition]:
        """The cups that are forecast and reported: UEFA's, and then the user's own."""
        return [*self.uefa_cups, *(self.catalogue[cup.id] for cup in self.settings.own_cups)]

    @property
    def is_demo(self) -> bool:
        """Whether it follows invented leagues and no others."""
        return bool(self.followed) and all(league.invented for league in self.followed)

    @cached_property
    def _with_neighbours(self) -> list[Competition]:
        """The followed leagues and the tiers next to them, so that promoted and relegated clubs have a rating."""
        neighbours = (tier for league in self.followed for tier in self.catalogue.neighbours(league))
        return list(dict.fromkeys([*self.followed, *neighbours]))

    @cached_property
    def background(self) -> list[Competition]:
        """What is fetched only to rate the UEFA cups' clubs: their qualifying rounds, and the other top tiers."""
        followed = {cup.id for cup in self.uefa_cups}
        if not followed:
            return []
        needed = []
        for competition in self.catalogue.values():
            is_top_tier = competition.tier == 1 and not competition.invented
            if (is_top_tier or competition.qualifies_for in followed) and competition not in self._with_neighbours:
                needed.append(competition)
        return needed

    @property
    def fetched(self) -> list[Competition]:
        """Every league and cup to download."""
        return [*self._with_neighbours, *self.uefa_cups, *self.background]

    def first_season(self, competition: Competition) -> int:
        """The first season of a league or cup to download."""
        return max(self.settings.first_season, BACKGROUND_SINCE if competition in self.background else 0)

    @property
    def live(self) -> bool:
        """Whether the real clock is in use, and not one set by `--now`."""
        return self.set_clock is None

    @property
    def holds_write_lock(self) -> bool:
        return self._lock.is_locked

    @property
    def is_busy(self) -> bool:
        """Whether a pass or a command other than this one is writing."""
        return not self.holds_write_lock and _is_locked(self.write_lock_file)

    @property
    def has_daemon(self) -> bool:
        return _is_locked(self.daemon_lock)

    def now(self) -> dt.datetime:
        return (self._held_clock or self.set_clock or dt.datetime.now(dt.UTC)).astimezone(dt.UTC)

    @contextmanager
    def holding_clock(self) -> Iterator[None]:
        """Keep `now` the same until the block ends, so that all that is worked out there is of one moment."""
        self._held_clock = self.now()
        try:
            yield
        finally:
            self._held_clock = None

    def today(self) -> dt.date:
        return self.now().astimezone(self.settings.timezone).date()

    def backup_files(self) -> list[Path]:
        """The readable backups, the best one to restore first. Databases that were set aside as faulty come last."""
        files = backups.fullest_first(self.backups.glob("*.db"))
        return sorted(files, key=lambda file: file.name.startswith(("replaced-", BEFORE_CLOCK_REPAIR)))

    def read(self) -> AbstractContextManager[Session]:
        """A consistent view of the database. The first one after an upgrade of Matchweek migrates it."""
        if not self._opened and not self.holds_write_lock:
            revision = self.database.revision()
            self._refuse_if_lost(revision)
            if revision is None:
                raise MatchweekError(
                    f"{self.path} has no data yet. Fetch some with `matchweek run`, read your own files with "
                    "`matchweek import`, or try `matchweek demo`"
                )
            self.upgrade_for_query(lambda: self.database.revision() == revisions()[-1], self._migrate_if_free)
            self._opened = True
        return self.database.read()

    def upgrade_for_query(self, is_done: Callable[[], bool], upgrade: Callable[[], None]) -> None:
        """Call `upgrade` until `is_done`. `upgrade` must raise HomeBusyError if the write lock is taken.

        A query never waits for a whole pass. It waits UPGRADE_SECONDS at most, for the writer to do the upgrade itself.
        """
        deadline = time.monotonic() + UPGRADE_SECONDS
        while not is_done():
            try:
                upgrade()
            except HomeBusyError:
                if time.monotonic() > deadline:
                    raise HomeBusyError(
                        f"{self.database.path} must be upgraded for this version of Matchweek, but a pass or command "
                        "is writing to it. Try again when that has ended, and restart a daemon of an older version"
                    ) from None
                time.sleep(0.1)

    def transaction(self) -> AbstractContextManager[Session]:
        assert self.holds_write_lock, "transactions belong inside write_lock()"
        return self.database.transaction()

    @contextmanager
    def write_lock(self, *, wait: bool = True) -> Iterator[None]:
        """Hold the write lock, with the database checked and migrated. Calls can be nested."""
        if self.holds_write_lock:
            yield
            return
        # A wrong setting is refused before anything is created.
        _ = self.followed, self.cups, self.regulations, self.language_codes, self.introductions
        with self.exclusive(wait=wait):
            self._prepare()
            if not self.live:
                with self.database.read() as session:
                    if notes.note(session, LIVE):
                        raise UsageError(
                            f"--now would rewrite the history of {self.path}, which has had a live pass. "
                            "Replay in a home of its own"
                        )
            yield
            self.record_file_state()

    @contextmanager
    def exclusive(self, *, wait: bool = True) -> Iterator[None]:
        """Hold the write lock without checking or opening the database, as a restore must."""
        self.path.mkdir(parents=True, exist_ok=True)
        try:
            self._lock.acquire(timeout=PROBE_SECONDS)
        except Timeout:
            if not wait:
                raise HomeBusyError(f"a pass or command is writing to {self.path}") from None
            log.info("Waiting for the pass or command that is writing to %s", self.path)
            self._lock.acquire()
        try:
            yield
        finally:
            self._lock.release()

    def record_file_state(self) -> None:
        """Record the database file's state, so that a later change or replacement by anything else is noticed."""
        with suppress(OSError):
            self._recorded_forecast.write_text(backups.last_live_forecast(self.database.path) or "")
            self._recorded_stamp.write_text(self._stamp())

    def _stamp(self) -> str:
        status = self.database.path.stat()
        return f"{status.st_ino} {status.st_size} {status.st_mtime_ns}"

    def _is_as_recorded(self) -> bool:
        """Whether the database file is exactly as the last writer left it."""
        return self._recorded_stamp.exists() and self._recorded_stamp.read_text() == self._stamp()

    def _has_recorded_forecast(self) -> bool:
        """Whether the database still has the last live forecast that `record_file_state` recorded."""
        if not self._recorded_forecast.exists():
            return False
        last = self._recorded_forecast.read_text()
        return not last or backups.has_forecast(self.database.path, last)

    def _refuse_if_lost(self, revision: str | None) -> None:
        """Refuse a database that is missing or empty beside backups, or was swapped for one that lacks forecasts."""
        if revision is None:
            files, fault = self.backup_files(), "is empty" if self.database.path.exists() else "is missing"
        elif self._is_as_recorded() or self._has_recorded_forecast():
            return
        else:
            files = [file for file in self.backup_files() if backups.is_ahead(file, of=self.database.path)]
            fault = "has been replaced or damaged: it lacks published forecasts"
        if files:
            raise StorageError(
                f"{self.database.path} {fault}, and the home has backups. Nothing has been changed. Put the latest "
                f"back with `matchweek --home {shlex.quote(str(self.path))} restore backups/{files[0].name}`, or move "
                f"{self.backups} elsewhere to go on without them"
            )

    def _migrate_if_free(self) -> None:
        with self.exclusive(wait=False):
            self._prepare()
            self.record_file_state()

    def _prepare(self) -> None:
        """Refuse a damaged or lost database, and migrate an older one after backing it up."""
        revision = self.database.revision()
        # Reading every page takes seconds, so it is done only if the file is not as the last writer left it.
        if revision is not None and not self._is_as_recorded():
            self.database.verify()
        self._refuse_if_lost(revision)
        if revision != revisions()[-1]:
            if revision is not None:
                copy = self.backups / f"before-upgrade-from-{revision}.db"
                backups.back_up(self.database, self.settings_file, copy)
                log.info("Upgrading the database; the old one is kept as %s", copy)
            self.database.migrate()
        if not self._recorded_forecast.exists():
            self.record_file_state()


def _is_locked(path: str | Path) -> bool:
    """Whether a lock file is held. On POSIX this writes nothing, so a reader without that right can tell too."""
    try:
        with Path(path).open("rb") as file:
            if sys.platform == "win32":
                FileLock(path).acquire(timeout=0).lock.release()
            else:
                import fcntl

                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, Timeout | BlockingIOError)
    return False
