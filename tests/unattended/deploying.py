"""The replay's `[deploy]` command, `deploying.py SITE TARGET FAULT_FILE`. It fails if that file names a fault."""

import runpy
import sys
from pathlib import Path

# Importing the package `tests` would load Matchweek, which takes longer than the copy.
mirror = runpy.run_path(Path(__file__).with_name("mirroring.py"))["mirror"]


def deploy(site, target, fault_file):
    fault = fault_file.read_text()
    if fault == "front page lost":
        (target / "index.html").unlink(missing_ok=True)
    if fault:
        sys.exit(f"the web host failed: {fault}")
    mirror(site, target)


if __name__ == "__main__":
    deploy(*map(Path, sys.argv[1:]))
