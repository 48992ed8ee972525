"""Importing, rating, passes and queries, on a mirror of the sources.

Usage: python -m benchmarks.pipeline MIRROR NOW [PART...]

MIRROR holds `football-data-uk/` and `openfootball/`, laid out as the sites are, and NOW is the instant of that copy.
The parts are import, round, passes, scale and backup.
"""

import os
import shutil
import statistics
import sys
import tempfile
import time
import timeit
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd

from benchmarks.harness import MATCHWEEK, measure, mirrored, typical
from matchweek.football.dates import parse_instant
from matchweek.tracker.ingest.importing import import_paths
from matchweek.tracker.passes import run_pass
from matchweek.tracker.runtime.home import Home

DEFAULT = ("E0", "E1", "SP1", "SP2", "D1", "D2", "I1", "I2", "F1", "F2")
BACKUP_MEGABYTES = 23.6  # a tenth of the whole database that 0.2.0 copied


def season_files(mirror, divisions):
    """The mirror's files of these divisions, oldest season first."""
    files = [file for division in divisions for file in mirror.glob(f"football-data-uk/mmz4281/*/{division}.csv")]
    return sorted(files, key=lambda file: (int(file.parent.name[:2]) + 10) % 100)


def rated(home):
    """The number of played matches in a home."""
    with Home(home).read() as session:
        return session.connection().exec_driver_sql("SELECT count(*) FROM matches WHERE status = 'played'").scalar()


def beside_read_csv(files, command):
    """The cost of a command, and the mean CPU time that pandas takes to read the files while it runs.

    The two take turns on one core. A shared machine's speed changes by the second, and so they meet the same changes.
    """
    widths = [len(file.read_bytes().splitlines()[0].split(b",")) for file in files]
    cores = os.sched_getaffinity(0)
    times = []
    os.sched_setaffinity(0, [min(cores)])
    with ThreadPoolExecutor(1) as waiter:
        cost = waiter.submit(measure, *command)
        while not cost.done():
            start = time.process_time()
            for file, width in zip(files, widths, strict=True):
                pd.read_csv(file, encoding="latin-1", usecols=range(width))
            times.append(time.process_time() - start)
    os.sched_setaffinity(0, cores)
    return cost.result(), statistics.mean(times)


def importing(mirror, _, scratch):
    files = season_files(mirror, DEFAULT)
    cost, reading = beside_read_csv(files, (*MATCHWEEK, "--home", scratch, "import", *files))
    print(
        f"import and rate {rated(scratch):,} matches: {cost.cpu_seconds:.1f} s of CPU and {cost.megabytes:.0f} MB, "
        f"{cost.cpu_seconds / reading:.1f} times read_csv's {reading:.2f} s"
    )


def new_round(mirror, _, scratch):
    *history, current = season_files(mirror, ["E0"])
    lines = current.read_bytes().splitlines(keepends=True)
    growing = scratch / "season.csv"
    medians = []
    for seasons in (3, 30):
        home = Home(scratch / str(seasons))
        growing.write_bytes(b"".join(lines[:51]))
        import_paths(home, [*history[-seasons:], growing])
        times = []
        for end in range(61, len(lines), 10):
            growing.write_bytes(b"".join(lines[:end]))
            start = time.perf_counter()
            import_paths(home, [growing])
            times.append(time.perf_counter() - start)
        medians.append(statistics.median(times))
    print(
        f"one new round: {medians[0] * 1000:.0f} ms after 3 seasons, {medians[1] * 1000:.0f} ms after 30, "
        f"{medians[1] / medians[0]:.2f} times"
    )


def passes(mirror, now, scratch):
    program = (*MATCHWEEK, "--home", scratch, "--now", now)
    with mirrored(mirror, scratch):
        first = measure(*program, "run", "--once")
        print(f"first pass: {first.seconds:.0f} s and {first.megabytes:.0f} MB")
        print(f"database: {(scratch / 'matchweek.db').stat().st_size / 1e6:.0f} MB")
        home = Home(scratch, parse_instant(now))
        itself = statistics.median(timeit.repeat(lambda: run_pass(home), number=1, repeat=7))
        whole = typical(*program, "run", "--once")
        print(f"a pass with nothing new, loopback downloads included: {itself:.2f} s; as a whole process {whole:.2f} s")
    baseline = typical(sys.executable, "-c", "import pandas, sqlmodel")
    for query in (("history", "Arsenal"), ("ratings",), ("table",)):
        seconds = typical(*program, *query)
        print(f"{query[0]}: {seconds:.2f} s, {seconds / baseline:.2f} times the {baseline:.2f} s of importing pandas")


def scale(mirror, _, scratch):
    site = mirror / "football-data-uk"
    for files in (season_files(mirror, DEFAULT[:2]), season_files(mirror, DEFAULT), [site / "mmz4281", site / "new"]):
        cost = measure(*MATCHWEEK, "--home", scratch, "import", *files)
        count = rated(scratch)
        print(f"{count:,} matches: {cost.seconds / count * 1e6:.0f} µs a match, {cost.megabytes:.0f} MB")
        shutil.rmtree(scratch)


def backing_up(mirror, now, scratch):
    """A backup of the default home, and its restoring in an empty folder while no source answers."""
    home, backup = scratch / "home", scratch / "backup.db"
    with mirrored(mirror, home):
        measure(*MATCHWEEK, "--home", home, "--now", now, "run", "--once")
    made = measure(*MATCHWEEK, "--home", home, "backup", backup)
    size, whole = backup.stat().st_size / 1e6, (home / "matchweek.db").stat().st_size / 1e6
    print(f"a backup: {size:.1f} of {whole:.0f} MB, in {made.cpu_seconds:.1f} s of CPU and {made.megabytes:.0f} MB")
    restored = measure(*MATCHWEEK, "--home", scratch / "restored", "--now", now, "restore", backup)
    print(f"restoring it: {restored.cpu_seconds:.0f} s of CPU and {restored.megabytes:.0f} MB")
    if size > BACKUP_MEGABYTES:
        sys.exit(f"the backup is larger than {BACKUP_MEGABYTES} MB")


PARTS = {
    "import": importing,
    "round": new_round,
    "passes": passes,
    "scale": scale,
    "backup": backing_up,
}

if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    for part in sys.argv[3:] or PARTS:
        with tempfile.TemporaryDirectory() as folder:
            PARTS[part](Path(sys.argv[1]), sys.argv[2], Path(folder))
