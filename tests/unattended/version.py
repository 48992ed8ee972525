"""Running one version of Matchweek's passes and commands, each in a process whose clock is set from outside."""

import datetime as dt
import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

REPOSITORY = Path(__file__).parents[2]
RELEASED = "f5446fc"


class Ended(NamedTuple):
    status: int  # negative for a signal
    cpu_seconds: float
    output: str


def _git(*arguments):
    return subprocess.check_output(["git", "-C", REPOSITORY, *arguments])


def todays_version(quick, lock=None, loading="once"):
    commit = _git("rev-parse", "--short", "HEAD").decode().strip()
    is_edited = _git("status", "--porcelain", "--", "matchweek")
    return Version(REPOSITORY, f"{commit} with changes" if is_edited else commit, quick, lock, loading)


def released_version(folder, lock):
    """The released version, which is taken from the repository's history into a folder inside this one."""
    released = folder / "released"
    shutil.rmtree(released, ignore_errors=True)
    released.mkdir()
    subprocess.run(["tar", "-x", "-C", released], input=_git("archive", RELEASED, "matchweek"), check=True)
    locked = _git("show", f"{RELEASED}:requirements.lock").decode().split()
    (inliner,) = (line for line in locked if line.startswith("css-inline=="))  # it does not run on today's
    install = [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--target", released, inliner]
    subprocess.run(install, check=True, pass_fds=[lock])
    return Version(released, RELEASED, False, lock)


class Version:
    """The Matchweek whose package is in `folder`. Its processes inherit the descriptor `lock`.

    Its code is loaded "once", or by "each" process as under the daemon.
    """

    def __init__(self, folder, commit, quick, lock, loading="once"):
        self.commit, self.is_todays = commit, folder == REPOSITORY
        environment = os.environ | {"PYTHONPATH": str(folder), "OMP_NUM_THREADS": "1"}
        program = Path(__file__).with_name("forking.py")
        self._process = subprocess.Popen(
            [sys.executable, "-P", program, folder, "quick" if quick else "full", loading],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environment,
            text=True,
            pass_fds=[] if lock is None else [lock],
        )
        self._child = None

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._process.communicate()

    def run_pass(self, home, clock, kill, is_mail_slow):
        """Run a live pass as the daemon's child does. `kill` has the arguments of `kill_at`, or is None."""
        return self._ask("pass", home, clock, kill, is_mail_slow)

    def run_command(self, home, clock, arguments):
        return self._ask("command", home, clock, *arguments)

    def next_pass(self, home, clock):
        """When the daemon would run the next pass, by the machine's clock."""
        ended = self._ask("schedule", home, clock)
        assert ended.status == 0, ended.output
        return dt.datetime.fromisoformat(ended.output.strip())

    def kill_pass(self):
        os.kill(self._child, signal.SIGKILL)

    def _ask(self, job, home, clock, *arguments):
        print(json.dumps([job, str(home), clock.isoformat(), *arguments]), file=self._process.stdin, flush=True)
        self._child = int(self._process.stdout.readline())
        return Ended(*json.loads(self._process.stdout.readline()))
