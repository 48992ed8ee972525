"""Every query through the command line, Python and HTTP, and the passes and pages, on homes from small to large.

Usage: python -m benchmarks.queries MIRROR NOW FOLDER [HOME...]

MIRROR and NOW are as for `pipeline`. The homes are demo, default, all-leagues, from-1888 and own-leagues. Each is made
in FOLDER, unless it is there already. A command's time includes starting; a request's is that of the first, uncached.
"""

import datetime as dt
import json
import re
import sqlite3
import subprocess
import sys
import time
import warnings
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np
import requests

import matchweek
from benchmarks.harness import MATCHWEEK, measure, mirrored
from matchweek.football.competitions import leagues_among
from matchweek.football.dates import parse_instant
from matchweek.football.shipped import shipped_catalogue
from matchweek.sources.invented import round_robin

OWN_LEAGUES, OWN_CLUBS, OWN_SEASONS = 50, 12, 3
PLAIN_QUERIES = (
    *("ratings", "ranking", "matches", "forecasts", "tips", "table", "season", "race", "stakes"),
    *("clinch", "targets", "run-in", "luck", "coefficients", "record", "clubs"),
)
ADDRESSES = ("health", "metrics", "clubelo/Fixtures", "index.html", "ranking.html")
PATIENCE_SECONDS = 600


def all_leagues():
    leagues = [league.id for league in leagues_among(shipped_catalogue().values()) if league.has_source]
    return f"leagues = {json.dumps(leagues)}"


def own_leagues(home, now):
    """Write made-up sheets in a home, and return the settings that follow them."""
    home.mkdir(parents=True)
    settings, chance = "leagues = []\ncups = []\n", np.random.default_rng(0)
    this_season = now.year if now.month >= 7 else now.year - 1
    for number in range(OWN_LEAGUES):
        clubs, lines = [f"Side {number}{letter}" for letter in "ABCDEFGHIJKL"[:OWN_CLUBS]], ["Date,Home,Away,Score"]
        for season in range(this_season - OWN_SEASONS + 1, this_season + 1):
            for week, pairs in enumerate(round_robin(clubs)):
                day = dt.date(season, 11, 1) + dt.timedelta(weeks=week)
                for host, visitor in pairs:
                    score = f"{chance.poisson(2.2)}-{chance.poisson(1.8)}" if day < now.date() else ""
                    lines.append(f"{day},{host},{visitor},{score}")
        (home / f"{number}.csv").write_text("\n".join(lines))
        settings += f'[[own_leagues]]\nid = "own-{number}"\nname = "League {number}"\n'
        settings += f'timezone = "Europe/London"\nsheet = "{number}.csv"\n'
    return settings


def time_pass(home, kind, now):
    cost = measure(*MATCHWEEK, "--home", home, "--now", now.isoformat(), "run", "--once", may_fail=True)
    print(f"{home.name}, {kind} pass: {cost.seconds:.1f} s and {cost.megabytes:.0f} MB", flush=True)


def files_asked_for(home):
    with closing(sqlite3.connect(home / "matchweek.db")) as connection:
        return connection.execute("SELECT count(*) FROM download").fetchone()[0]


def make_home(name, folder, mirror, now):
    """Run a home's first pass and a weekly one, and print their costs."""
    if name == "demo":
        cost = measure(*MATCHWEEK, "--home", folder, "--now", now.isoformat(), "demo")
        print(f"demo: {cost.seconds:.0f} s and {cost.megabytes:.0f} MB")
        return
    home = folder / name
    if name == "own-leagues":
        settings = own_leagues(home, now)
    else:
        settings = {"default": "", "all-leagues": all_leagues(), "from-1888": "first_season = 1888"}[name]
    with mirrored(mirror, home, settings):
        week_before, asked_for = now - dt.timedelta(weeks=1), 0
        time_pass(home, "first", week_before)
        # One source allows only so many downloads at a time, so a large home's history takes several passes.
        while files_asked_for(home) > asked_for:
            asked_for = files_asked_for(home)
            time_pass(home, "further", week_before)
        time_pass(home, "weekly", now)
        time_pass(home, "idle", now)
    files = [file for file in (home / "site").rglob("*") if file.is_file()]
    site, database = sum(file.stat().st_size for file in files), (home / "matchweek.db").stat().st_size
    print(f"{name}: a database of {database / 1e6:.0f} MB, and a site of {len(files):,} files and {site / 1e6:.0f} MB")


@contextmanager
def serving(program):
    """Yield the address of a home's server."""
    with subprocess.Popen([*program, "serve", "--port", "0"], stderr=subprocess.PIPE, text=True) as server:
        try:
            yield re.search(r"http://127\.0\.0\.1:\d+/", server.stderr.readline())[0]
        finally:
            server.terminate()


def request_seconds(url, parameters=None):
    """The time of a request as a cell, which is empty for an address that the server lacks."""
    start = time.perf_counter()
    reply = requests.get(url, parameters, timeout=PATIENCE_SECONDS)
    if reply.status_code == 500:
        sys.exit(f"failed: {url}")
    return "" if reply.status_code == 404 else f"{time.perf_counter() - start:.2f}"


def method_seconds(home, now, asked):
    """The time of each query's method as a cell, by the query's name."""
    warnings.simplefilter("ignore")
    opened, cells = matchweek.open(home, now=now), {}
    for name, arguments in asked.items():
        start = time.perf_counter()
        try:
            getattr(opened, name.replace("-", "_"))(*arguments)
            cells[name] = f"{time.perf_counter() - start:.2f}"
        except matchweek.MatchweekError:
            cells[name] = "refused"
    return cells


def time_queries(home, now):
    program = [*MATCHWEEK, "--home", str(home), "--now", now.isoformat()]
    first, second, *_ = json.loads(subprocess.check_output([*program, "table", "--format", "json"]))
    league, host, visitor = first["league"], first["club"], second["club"]
    asked = dict.fromkeys(PLAIN_QUERIES, ()) | {"history": (host,), "records": ("peaks",), "predict": (host, visitor)}
    parameters = {"history": {"club": host}, "records": {"kind": "peaks"}}
    commands = {name: measure(*program, name, *asked[name], "--format", "csv", may_fail=True) for name in asked}
    # In a process of its own, since a command's peak memory starts from that of the one which runs it.
    with ProcessPoolExecutor(1) as pool:
        methods = pool.submit(method_seconds, home, now, asked).result()
    print(f"{home.name:16} command     MB  Python    HTTP")
    with serving(program) as url:
        for name, cost in commands.items():
            by_http = request_seconds(f"{url}api/{name}", parameters.get(name))
            print(f"{name:16} {cost.seconds:7.2f} {cost.megabytes:6.0f} {methods[name]:>7} {by_http:>7}", flush=True)
        for address in (*ADDRESSES, f"clubelo/{now.date()}", f"leagues/{league}.html"):
            print(f"/{address:38} {request_seconds(url + address):>7}")


def main(mirror, now, folder, names):
    for name in names or ("demo", "default", "all-leagues", "from-1888", "own-leagues"):
        if not (folder / name).exists():
            make_home(name, folder, mirror, now)
        time_queries(folder / name, now)


if __name__ == "__main__":
    if len(sys.argv) < 4:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), parse_instant(sys.argv[2]), Path(sys.argv[3]), sys.argv[4:])
