"""A program that loads Matchweek once and forks for each request, which saves every pass seconds of imports.

`version.py` starts it and sends the requests. For passes that are timed it loads nothing, and each loads what it needs.
"""

import datetime as dt
import functools
import gc
import importlib
import json
import os
import pkgutil
import runpy
import signal
import socket
import sys
import traceback
from contextlib import suppress
from pathlib import Path

# Importing the package `tests` would import modules that the released version lacks.
kill_at = runpy.run_path(Path(__file__).with_name("killing.py"))["kill_at"]
refuse_other_hosts = runpy.run_path(Path(__file__).parents[1] / "loopback.py")["refuse_other_hosts"]
# Only so that a hang fails the test.
PATIENCE_SECONDS = 1800
QUICK_RUNS = 500
# How long a pass waits for a slow mail server, in place of five or ten minutes.
MAIL_PATIENCE_SECONDS = 1


def _load(folder):
    """Import all that a pass may need, and compile the templates."""
    import matchweek
    from matchweek.report.rendering import environment

    assert Path(matchweek.__file__).is_relative_to(folder), f"{matchweek.__file__} is another copy"
    for layer in ("cli", "daemon", "tracker", "report", "predictor"):
        package = importlib.import_module(f"matchweek.{layer}")
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            importlib.import_module(module.name)
    for name in environment().list_templates(extensions=["html", "txt", "xml"]):
        environment().get_template(name)


def _prepare_hashes():
    """Do once the slow part of hashing the package's code, which every pass needs."""
    from matchweek import fingerprints

    fingerprints.without_prose = functools.cache(fingerprints.without_prose)
    for file in fingerprints.PACKAGE.rglob("*"):
        if file.suffix in (".py", ".toml"):
            fingerprints.without_prose(file.read_text(encoding="utf-8"))


def _make_quick():
    """Cut the two costs on which no condition depends: the seasons' simulations and the site's backtest."""
    from matchweek.simulation import table as simulation

    simulation.RUNS = QUICK_RUNS  # before any module imports it
    from matchweek.tracker import passes

    passes.REPORTING_STEPS = tuple(step for step in passes.REPORTING_STEPS if step.name != "the backtest")


def _run_pass(home, kill, is_mail_slow):
    from matchweek.daemon import child

    if is_mail_slow:
        from matchweek.tracker.publish.sending import smtp

        for limit in ("COMMAND_SECONDS", "ACKNOWLEDGEMENT_SECONDS"):
            assert getattr(smtp, limit) > MAIL_PATIENCE_SECONDS
            setattr(smtp, limit, MAIL_PATIENCE_SECONDS)
    if kill:
        kill_at(*kill)
    return child.main(home)


def _run_command(home, *arguments):
    from matchweek.cli.main import main

    try:
        main(["--home", home, *arguments])
    except SystemExit as stop:
        return stop.code or 0
    return 0


def _print_next_pass(home):
    from matchweek.daemon.loop import Home, next_pass

    print(next_pass(Home(home)).isoformat())
    return 0


def _work(job, home, clock, *arguments):
    # The released version has this in another module, but its loop takes it under the same name.
    from matchweek.daemon.loop import Home

    Home.now = lambda _: dt.datetime.fromisoformat(clock)
    jobs = {"pass": _run_pass, "command": _run_command, "schedule": _print_next_pass}
    status = jobs[job](home, *arguments)
    sys.stdout.flush()
    return status


def _serve(folder, settings, loading):
    sys.addaudithook(refuse_other_hosts)
    socket.getfqdn = lambda name="": "matchweek.example"  # smtplib would look up this machine's name
    is_todays = Path(folder) == Path(__file__).parents[2]  # and so not the released version
    if is_todays:
        from matchweek.tracker.runtime.process import set_up_process

        set_up_process()  # before NumPy is loaded, or no pass would use a second core
    if settings == "quick":
        _make_quick()
    if loading == "once":
        if is_todays:
            _prepare_hashes()
        _load(folder)
    gc.freeze()  # or each child's first collection would copy every page of memory
    for request in sys.stdin:
        reading, writing = os.pipe()
        if (child := os.fork()) == 0:
            try:
                os.dup2(writing, 1)
                os.dup2(writing, 2)
                signal.alarm(PATIENCE_SECONDS)
                os._exit(_work(*json.loads(request)))
            finally:
                traceback.print_exc()
                os._exit(2)
        os.close(writing)
        print(child, flush=True)
        with os.fdopen(reading) as pipe:
            output = pipe.read()
        _, status, usage = os.wait4(child, 0)
        print(json.dumps([os.waitstatus_to_exitcode(status), usage.ru_utime + usage.ru_stime, output]), flush=True)


if __name__ == "__main__":
    with suppress(BrokenPipeError):  # the replay was killed
        _serve(*sys.argv[1:])
