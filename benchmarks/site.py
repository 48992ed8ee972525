"""Rendering the site, and the size of what it writes.

Usage: python -m benchmarks.site HOME [NOW]

HOME has had a pass, and is copied first. NOW is its clock, if it is a replay.
"""

import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.harness import MATCHWEEK, measure
from matchweek.football.dates import parse_instant
from matchweek.tracker.publish import mailing, publishing
from matchweek.tracker.runtime.home import Home

REPEATS = 5


def main(source, now=None):
    with tempfile.TemporaryDirectory() as scratch:
        home = Home(shutil.copytree(source, Path(scratch) / "home"), now and parse_instant(now))
        command = (*MATCHWEEK, "--home", home.path, *(("--now", now) if now else ()), "report")
        measure(*command)  # brings the ratings and the model up to date with the code
        rendering, checking = [], []
        for _ in range(REPEATS):
            shutil.rmtree(home.site)
            rendering.append(measure(*command).seconds)
            with home.write_lock():
                start = time.perf_counter()
                publishing.publish_site(home)
                checking.append(time.perf_counter() - start)
        sizes = [path.stat().st_size for path in home.site.rglob("*") if path.is_file()]
        club = max(path.stat().st_size for path in home.site.glob("clubs/*"))
        print(f"`report` into an empty folder: {statistics.median(rendering):.1f} s")
        print(f"finding that nothing has changed: {statistics.median(checking):.2f} s")
        print(f"site: {len(sizes)} files, {sum(sizes) / 1e6:.1f} MB")
        print(
            f"front page: {(home.site / 'index.html').stat().st_size / 1e3:.0f} KB; largest club: {club / 1e3:.0f} KB"
        )
        print(f"email: {len(mailing.draft(home).as_bytes()) / 1e3:.0f} KB")


if __name__ == "__main__":
    main(*sys.argv[1:])
