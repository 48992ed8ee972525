"""What the benchmarks of whole commands share."""

import functools
import os
import re
import statistics
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import NamedTuple

MATCHWEEK = (sys.executable, "-m", "matchweek")
SAMPLE_SECONDS = 0.5


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    cpu_seconds: float


def measure(*command, may_fail=False):
    """The wall time, peak memory and CPU time of a process with its helpers. A failure exits, unless it `may_fail`."""
    start = time.perf_counter()
    process = subprocess.Popen([*map(str, command)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    ended, samples = threading.Event(), [0]
    threading.Thread(target=_sample_memory, args=[process.pid, ended, samples], daemon=True).start()
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    ended.set()
    if status:
        print(f"failed: {' '.join(map(str, command[:10]))}", file=sys.stderr)
        if not may_fail:
            sys.exit(1)
    return Cost(seconds, max(usage.ru_maxrss, *samples) / 1024, usage.ru_utime + usage.ru_stime)


def _sample_memory(process_id, ended, samples):
    """Add to `samples` the kilobytes of a process and its helpers, whenever it has any. Shared pages count once."""
    while not ended.wait(SAMPLE_SECONDS):
        with suppress(OSError):  # one has ended, or this is not Linux
            helpers = Path(f"/proc/{process_id}/task/{process_id}/children").read_text().split()
            if helpers:
                summaries = [Path(f"/proc/{each}/smaps_rollup").read_text() for each in (process_id, *helpers)]
                samples.append(sum(map(int, re.findall(r"^Pss: +(\d+)", "".join(summaries), re.MULTILINE))))


def typical(*command, runs=7):
    return statistics.median(measure(*command).seconds for _ in range(runs))


class _Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@contextmanager
def mirrored(folder, home, settings="", *, with_history=True):
    """Serve `folder` on loopback, and point a home's sources at it. Version 0.2.0 has no source of history."""
    with ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(_Quiet, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        history = f'[sources.engsoccerdata]\nurl = "{url}/engsoccerdata"\npause_seconds = 0\n'
        home.mkdir(parents=True, exist_ok=True)
        (home / "matchweek.toml").write_text(
            f'{settings}\n[sources.football_data_uk]\nurl = "{url}/football-data-uk"\npause_seconds = 0\n'
            f'[sources.openfootball]\nurl = "{url}/openfootball"\npause_seconds = 0\n'
            f'cups_url = "{url}/openfootball-cups"\n'
            f'[sources.openligadb]\nurl = "{url}/openligadb"\npause_seconds = 0\n'
            f"{history if with_history else ''}"
            f'[sources.wikipedia]\nurl = "{url}/wikipedia"\npause_seconds = 0\n'
            "[sources.football_data_org]\nenabled = false\n"
        )
        yield
        server.shutdown()
