"""A replay's plan, and the record of what was seen from outside while it ran."""

import datetime as dt
import json
import re
import sqlite3
import sys
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from tests.program import Program
from tests.unattended.archive import CUP, DAY, FRIDAY, UK, Archive
from tests.unattended.faults import CALM_WEEKS, WEEK, draw
from tests.unattended.source import HEARTBEAT

LEAGUES = {"england-1": "E0", "england-2": "E1"}
READERS = ("first@example.org", "second@example.org")  # in the settings, from first to last
EARLIER_SEASONS = 3  # that the home starts with, enough to train on
# In September, so that the old version leaves forecasts that still await their results.
UPGRADE_WEEK = 11
FORECASTS = "SELECT id, match_id, made_at, live, p_home, p_draw, p_away FROM forecast"
# Both are beside the home, which is where a `[deploy]` command runs.
DEPLOYED, DEPLOY_FAULT = "deployed", "deploy-fault"
DEPLOY_COMMAND = (
    *(sys.executable, "-I", "-S", str(Path(__file__).with_name("deploying.py"))),
    *("{site}", f"../{DEPLOYED}", f"../{DEPLOY_FAULT}"),
)


class Choices(NamedTuple):
    """All that decides how a replay goes."""

    seasons: range
    seed: int
    quick: bool

    def __str__(self):
        settings = "quick" if self.quick else "full"
        return f"seasons {self.seasons[0]} to {self.seasons[-1]}, seed {self.seed}, {settings} settings"


@dataclass
class Pass:
    """What was seen of one pass."""

    at: dt.datetime  # the true time
    upgraded: bool
    commit: str
    faults: list  # those in force
    status: int
    cpu_seconds: float
    output: str
    heartbeat: bool
    emails: list
    forecasts: list  # the rows that it added
    listed: set  # the coming fixtures that the sources offered
    results: dict  # the number stored afterwards, by league
    cup_fixtures: list  # the days of the cup's stored matches that have no result
    delivered_at: dt.datetime  # when a source last sent any file
    cut_off: str | None  # the write that a SIGKILL is shown to have interrupted
    undeployed: int  # the number of files in which the site and its deployed copy differ

    def __str__(self):
        outcome = f"=== {self.at:%a %Y-%m-%d %H:%M} exit {self.status}, {self.cpu_seconds:.1f} s"
        details = [*self.faults, self.cut_off] if self.cut_off else self.faults
        return "; ".join([outcome, *map(str, details)]) + f"\n{self.output}"


class Command(NamedTuple):
    """A command that the owner ran."""

    at: dt.datetime
    arguments: tuple
    status: int
    cpu_seconds: float
    output: str


class Restore(NamedTuple):
    """What was seen of a restore into an empty home."""

    at: dt.datetime
    backup_bytes: int
    database_bytes: int
    before: dict  # the number and a hash of the rows of each table that cannot be made again, and of the settings
    after: dict


@dataclass
class Record:
    """All that is saved of a replay, apart from its files."""

    faults: list
    weeks_run: int = 0
    passes: list = field(default_factory=list)
    commands: list = field(default_factory=list)
    restores: list = field(default_factory=list)
    added_readers: dict = field(default_factory=dict)  # whether each is still on the list, by address
    delivered: dict = field(default_factory=dict)  # when each path was last sent
    disk: dict = field(default_factory=dict)  # the bytes of each part of the home, by the number of weeks run
    ports: tuple = (0, 0)  # of the sources and the mail server, which the home's settings name
    own_cpu_seconds: float = 0.0  # of the servers, the observations and the saves
    saving_seconds: float = 0.0


@dataclass
class Replay:
    """A replay's plan and its record so far."""

    files: Path  # the folder of the home and the deployed site
    choices: Choices
    archive: Archive
    weeks: list  # when each issue is due
    record: Record

    @property
    def home(self):
        return self.files / "home"

    @property
    def seasons(self):
        return self.choices.seasons

    @property
    def first_season(self):
        return self.seasons[0] - EARLIER_SEASONS

    @property
    def faults(self):
        return self.record.faults

    @property
    def passes(self):
        return self.record.passes

    @property
    def weeks_run(self):
        return self.weeks[: self.record.weeks_run]

    @property
    def is_finished(self):
        return self.record.weeks_run == len(self.weeks)

    def sql(self, statement, *values):
        """The rows of a query. Being read-only, it repairs nothing that a killed pass has left."""
        with closing(sqlite3.connect(f"{(self.home / 'matchweek.db').as_uri()}?mode=ro", uri=True)) as connection:
            return connection.execute(statement, values).fetchall()

    def configure(self, home, url="http://127.0.0.1:9", **others):
        """The program in a home with this replay's leagues, cup and seasons."""
        return Program(home, url, leagues=[*LEAGUES], cups=[CUP], first_season=self.first_season, **others)

    def write_settings(self, source, mail, *, upgraded, deploy_command=DEPLOY_COMMAND):
        """Point the home at these servers. The released version gets only the sections that it knows."""
        tables = f'[email]\nhost = "127.0.0.1"\nport = {mail.port}\nsecurity = "none"\n'
        tables += f'sender = "matchweek@example.org"\nto = {json.dumps(READERS)}\n'
        if upgraded:
            tables += f"[deploy]\ncommand = {json.dumps(deploy_command)}\n"
        top = f'heartbeat_url = "{source.url}/{HEARTBEAT}"'
        self.configure(self.home, source.url, top=top, tables=tables, off=["football_data_org"])
        if not upgraded:
            file = self.home / "matchweek.toml"
            file.write_text(re.sub(r"\[sources\.engsoccerdata\][^\[]*", "", file.read_text()))


def plan(files, real_files, choices):
    """A replay that has yet to be run."""
    seasons = choices.seasons
    archive = Archive(real_files, range(seasons[0] - EARLIER_SEASONS, seasons.stop))
    july = dt.date(seasons[0], 7, 1)
    first = july + (FRIDAY - july.weekday()) % 7 * DAY
    days = [first + number * WEEK for number in range((archive.last_day - first) // WEEK + CALM_WEEKS)]
    weeks = [dt.datetime.combine(day, dt.time(18), UK).astimezone(dt.UTC) for day in days]
    faults = draw(choices.seed, archive, seasons, weeks, weeks[UPGRADE_WEEK])
    return Replay(files, choices, archive, weeks, Record(faults))
