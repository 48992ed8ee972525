"""Running `matchweek` as a user would."""

import datetime as dt
import io
import json
import sqlite3
import subprocess
import sys
from contextlib import closing, redirect_stderr, redirect_stdout
from typing import NamedTuple

from matchweek.cli.main import main
from matchweek.football.records import Source
from matchweek.sources.providers.registry import PROVIDERS
from matchweek.tracker import passes
from matchweek.tracker.derive.rating import catch_up, prepare
from matchweek.tracker.ingest.fetching import fetch
from matchweek.tracker.ingest.intake import take_in
from matchweek.tracker.runtime.home import Home
from matchweek.tracker.runtime.providers import needs_of


def skip_steps_after_rating(monkeypatch):
    for stage in ("FORECASTING_STEPS", "REPORTING_STEPS", "SENDING_STEPS"):
        monkeypatch.setattr(passes, stage, ())


class Result(NamedTuple):
    status: int
    out: str
    err: str


class Program:
    def __init__(self, home, url="http://127.0.0.1:9", now=None, **settings):
        self.home, self.url, self.now = home, url, now
        home.mkdir(parents=True, exist_ok=True)
        self.configure(**settings)

    def configure(
        self,
        leagues=("england-1",),
        first_season=2022,
        off=(),
        top="",
        tables="",
        cups=(),
        wikipedia=False,
        history=False,
    ):
        """Write the settings. `top` and `tables` are further TOML, and `off` names sources to switch off."""
        sources = f'[sources.wikipedia]\nurl = "{self.url}/wikipedia"\npause_seconds = 0\n'
        sources += f"enabled = {json.dumps(wikipedia)}\n"
        sources += f'[sources.engsoccerdata]\nurl = "{self.url}/engsoccerdata"\npause_seconds = 0\n'
        sources += f"enabled = {json.dumps(history)}\n"
        sources += "".join(
            f'[sources.{name}]\nurl = "{self.url}/{name.replace("_", "-")}"\npause_seconds = 0\n'
            f"enabled = {json.dumps(name not in off)}\n"
            + (f'cups_url = "{self.url}/openfootball-cups"\n' if name == "openfootball" else "")
            for name in ("football_data_uk", "openfootball", "openligadb", "football_data_org")
        )
        head = f'leagues = {json.dumps(leagues)}\nfirst_season = {first_season}\ntimezone = "Europe/London"\n'
        head += f"cups = {json.dumps(cups)}\n"
        (self.home / "matchweek.toml").write_text(f"{head}{top}\n{sources}{tables}\n", encoding="utf-8")

    def arguments(self, arguments):
        return ["--home", str(self.home), *(["--now", str(self.now)] if self.now else []), *map(str, arguments)]

    def __call__(self, *arguments, status=0):
        """Run in this process, and check the exit status unless it is None."""
        out, err, code = io.StringIO(), io.StringIO(), 0
        with redirect_stdout(out), redirect_stderr(err):
            try:
                main(self.arguments(arguments))
            except SystemExit as stop:
                code = stop.code or 0
        assert status in (None, code), f"exit {code}\n{out.getvalue()}\n{err.getvalue()}"
        return Result(code, out.getvalue(), err.getvalue())

    def start(self, *arguments, **options):
        """Run as a process of its own."""
        command = [sys.executable, "-m", "matchweek", *self.arguments(arguments)]
        return subprocess.Popen(command, **{"stderr": subprocess.PIPE, "text": True, **options})

    def rows(self, *arguments):
        return json.loads(self(*arguments, "--format", "json").out)

    def without_ids(self, *arguments):
        """A query's rows without their ids, which differ between two homes with the same data."""
        return [{name: cell for name, cell in row.items() if not name.endswith("_id")} for row in self.rows(*arguments)]

    def sql(self, statement, *values):
        with closing(sqlite3.connect(self.home / "matchweek.db")) as connection, connection:
            return connection.execute(statement, values).fetchall()

    def opened(self):
        return Home(self.home, dt.datetime.fromisoformat(str(self.now)) if self.now else None)

    def refresh(self):
        """The fetching and rating of a pass, without the seconds that its training and report take."""
        home = self.opened()
        with home.write_lock():
            fetched = fetch(home)
            catch_up(home)
        return fetched

    def load(self, text, *options, name="upload.csv", status=0):
        """Import a file with this text."""
        path = self.home.parent / name
        path.write_bytes(text.encode() if isinstance(text, str) else text)
        return self("import", path, *options, status=status)

    def download(self, path, text):
        """Take in one file as a pass does after downloading it from this path, without asking for the others."""
        source = Source.OPENFOOTBALL if path.startswith("openfootball") else Source.FOOTBALL_DATA_UK
        home = self.opened()
        provider = next(each for each in PROVIDERS if each.source is source)
        seasons = {league.id: range(home.settings.first_season, 2030) for league in home.fetched}
        wanted = provider.wanted(needs_of(home, {})._replace(competitions=home.fetched, background=[], seasons=seasons))
        file = next(each for each in wanted if each.path == path.partition("/")[2])
        with home.write_lock():
            prepare(home)
            with home.transaction() as session:
                take_in(session, home, file.read(text.encode() if isinstance(text, str) else text))
            catch_up(home)

    def state(self):
        """The matches and ratings, in a form that does not depend on ids."""
        matches = self.without_ids("matches")
        columns = [name for _, name, *_ in self.sql("PRAGMA table_info(ratings_history)") if not name.endswith("_id")]
        history = self.sql(f"SELECT {', '.join(columns)} FROM ratings_history ORDER BY date, league, club, opponent")
        return {"matches": matches, "history": history, "ratings": self.without_ids("ratings")}
