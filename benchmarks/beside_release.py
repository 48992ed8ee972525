"""Passes and the home's size beside those of version 0.2.0, with default settings on a mirror of the sources.

Usage: python -m benchmarks.beside_release MIRROR NOW

MIRROR and NOW are as for `pipeline`. The two versions take turns, since a shared machine's speed drifts. The release
comes from this repository's history, and one of its libraries from pip's index.
"""

import compileall
import datetime as dt
import os
import statistics
import subprocess
import sys
import tempfile
from calendar import TUESDAY
from contextlib import ExitStack
from pathlib import Path

from benchmarks.harness import MATCHWEEK, measure, mirrored
from matchweek.football.dates import parse_instant

REPOSITORY = Path(__file__).parents[1]
RELEASE = "f5446fc"
RELEASED_INLINER = "css-inline==0.28.0"  # from its lock; it does not run on today's
WEEKS_TIMED = 3  # within the four weeks after which a pass would also train
# The most that today's version may take, as a share of what the release does.
TARGETS = {"first pass": 0.7, "database": 0.6, "weekly pass": 0.5, "new day without news": 0.25, "backup": 0.1}


class Version:
    """One version's program, with a home of its own."""

    def __init__(self, home, code=None):
        self.home = home
        compileall.compile_dir((code or REPOSITORY) / "matchweek", quiet=1)  # as an install does
        self._program = ("env", "-C", code, *MATCHWEEK) if code else MATCHWEEK

    def run(self, now, *arguments):
        return measure(*self._program, "--home", self.home, "--now", now.isoformat(), *arguments)

    def run_pass(self, now):
        return self.run(now, "run", "--once")


def unpack_release(folder):
    folder.mkdir()
    package = subprocess.check_output(["git", "-C", REPOSITORY, "archive", RELEASE, "matchweek"])
    subprocess.run(["tar", "-x", "-C", folder], input=package, check=True)
    subprocess.run([sys.executable, "-m", "pip", "install", "-q", "--target", folder, RELEASED_INLINER], check=True)
    return folder


def report(name, unit, released, today):
    line = f"{name}: {released:.1f} and {today:.1f} {unit}, {today / released:.2f} times"
    if name in TARGETS:
        line += f", which {'meets' if today / released <= TARGETS[name] else 'MISSES'} the target of {TARGETS[name]}"
    print(line, flush=True)


def report_passes(name, runs):
    """Report the mean times and the peak memory of some passes, given each run's cost by version."""
    by_version = list(zip(*runs, strict=True))
    report(name, "s", *(statistics.mean(cost.seconds for cost in costs) for costs in by_version))
    report("its CPU time", "s", *(statistics.mean(cost.cpu_seconds for cost in costs) for costs in by_version))
    report("its memory", "MB", *(max(cost.megabytes for cost in costs) for costs in by_version))


def compare_quiet_night(versions, now):
    """Time the passes around the midnight that ends the next Monday. In February no match is played then."""
    midnight = now.replace(hour=0, minute=0) + dt.timedelta(days=(TUESDAY - now.weekday() - 1) % 7 + 1)
    before, after = midnight - dt.timedelta(minutes=70), midnight + dt.timedelta(minutes=10)
    for version in versions:  # takes in the weekend's matches
        version.run_pass(before)
    report_passes("nothing new", [[version.run_pass(before) for version in versions]])
    report_passes("new day without news", [[version.run_pass(after) for version in versions]])


def compare(versions, now):
    first_day = now - dt.timedelta(weeks=WEEKS_TIMED)
    report_passes("first pass", [[version.run_pass(first_day) for version in versions]])
    report("database", "MB", *((version.home / "matchweek.db").stat().st_size / 1e6 for version in versions))

    weeks = [first_day + dt.timedelta(weeks=week) for week in range(1, WEEKS_TIMED + 1)]
    report_passes("weekly pass", [[version.run_pass(then) for version in versions] for then in weeks])
    compare_quiet_night(versions, now)

    for version in versions:
        version.run(now + dt.timedelta(weeks=1), "backup", version.home / "copy.db")
    report("backup", "MB", *((version.home / "copy.db").stat().st_size / 1e6 for version in versions))


def main(mirror, now, scratch):
    os.environ["TZ"] = "Europe/London"  # the homes' time zone, whose midnight the passes must straddle
    released = Version(scratch / "released-home", unpack_release(scratch / "released"))
    today = Version(scratch / "home")
    with ExitStack() as stack:
        stack.enter_context(mirrored(mirror, released.home, with_history=False))
        stack.enter_context(mirrored(mirror, today.home))
        compare([released, today], now)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        main(Path(sys.argv[1]), parse_instant(sys.argv[2]), Path(folder))
