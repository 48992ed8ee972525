"""The waiting daemon's memory over many passes, each in a real child process. Linux only.

Usage: python -m benchmarks.daemon MIRROR NOW [PASSES]
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.harness import mirrored

# The daemon as it is, but with a pass due at every tick.
HURRIED = """
import datetime
from matchweek.daemon import loop
from matchweek.tracker.runtime import schedule
loop.TICK_SECONDS, schedule.PASS_INTERVAL = 0.05, datetime.timedelta()
import matchweek.__main__
"""


def main(mirror, now, passes="500"):
    settings = f'leagues = ["england-1"]\nfirst_season = {int(now[:4]) - 2}'
    with tempfile.TemporaryDirectory() as home, mirrored(mirror, Path(home), settings):
        command = [sys.executable, "-c", HURRIED, "--home", home, "--now", now, "run"]
        daemon = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
        try:
            fetches = (line for line in daemon.stderr if re.search(r"openfootball: \d+ files fetched", line))
            for count, _ in zip(range(1, int(passes) + 1), fetches, strict=False):
                if count in (1, 10) or count % 100 == 0:
                    resident = re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{daemon.pid}/status").read_text())[1]
                    print(f"pass {count}: {int(resident) / 1024:.1f} MB", flush=True)
        finally:
            daemon.terminate()
            daemon.wait()


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
