"""Each scenario runs in a process of its own, since the tests' own process has no helper."""

import os
import subprocess
import sys
import textwrap

import pytest

from tests.published import FRIDAY, WEEK, Publisher

pytestmark = pytest.mark.skipif(
    sys.platform != "linux" or len(os.sched_getaffinity(0)) < 2, reason="a helper needs Linux and a second core"
)

START = """
import logging, os, signal, sys, threading, time
from functools import partial
from matchweek.tracker.runtime.process import set_up_process
set_up_process()
from matchweek.errors import MatchweekError
from matchweek.store import notes
from matchweek.tracker.runtime.home import Home
from matchweek.tracker.runtime.logs import start_logging
from matchweek.tracker.runtime.second_core import share, started
start_logging()
home, own_id = Home(sys.argv[1]), os.getpid()

def is_helper():
    return os.getpid() != own_id

def wait_for(name):
    while not (home.path / name).exists():
        time.sleep(0.01)
"""
ONE_THREAD = {"OMP_NUM_THREADS": "1"}


def start(folder, scenario, variables=ONE_THREAD):
    command = [sys.executable, "-c", START + textwrap.dedent(scenario), folder]
    return subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, env=os.environ | variables
    )


def output_of(folder, scenario, variables=ONE_THREAD):
    return start(folder, scenario, variables).communicate(timeout=120)[0].splitlines()


def test_both_cores_do_jobs_and_the_results_and_the_log_come_back_in_order(tmp_path):
    scenario = """
        def job(number):
            if number == 0:
                wait_for("last job")
            if number == 49:
                logging.getLogger("matchweek.jobs").warning("from %s", "afar")
                (home.path / "last job").touch()
            with (home.path / "done").open("a") as file:
                print(number, file=file)
            return number, is_helper()

        numbers, by_helper = zip(*share(home, [partial(job, number) for number in range(50)]))
        print(numbers == tuple(range(50)), by_helper[-1], sorted(by_helper) == list(by_helper))
    """
    assert output_of(tmp_path, scenario) == ["warning: from afar", "True True True"]
    assert sorted(map(int, (tmp_path / "done").read_text().split())) == list(range(50))


@pytest.mark.parametrize("mishap", ["os.kill(os.getpid(), signal.SIGKILL)", "raise MemoryError", "return lambda: 0"])
def test_what_the_helper_fails_to_do_is_done_here(tmp_path, mishap):
    scenario = f"""
        def last_job():
            (home.path / "last job").touch()
            if is_helper():
                {mishap}
            return "done here"

        print(share(home, [partial(wait_for, "last job"), last_job]))
    """
    assert output_of(tmp_path, scenario) == ["[None, 'done here']"]


def test_a_jobs_error_is_raised_here_and_no_helper_is_left(tmp_path):
    scenario = """
        def fail():
            raise MatchweekError("no such season")

        try:
            with started(home, partial(time.sleep, 600)), started(home, fail) as result:
                result()
        except MatchweekError as error:
            print(error, open(f"/proc/self/task/{own_id}/children").read().split())
    """
    assert output_of(tmp_path, scenario) == ["no such season []"]


def test_the_helper_ends_when_the_pass_is_killed(tmp_path):
    scenario = """
        with home.write_lock(), started(home, partial(time.sleep, 600)) as result:
            print("started", flush=True)
            result()
    """
    process = start(tmp_path, scenario)
    assert process.stdout.readline() == "started\n"
    process.kill()
    assert process.communicate(timeout=60)[0] == ""  # the output is open for as long as the helper lives


def test_a_session_goes_on_in_both_processes_and_the_write_lock_stays_held(tmp_path):
    scenario = """
        with home.write_lock():
            with home.transaction() as transaction:
                notes.set_note(transaction, "winner", "Leeds")
            with home.read() as session:
                notes.note(session, "winner")
                with started(home, lambda: (is_helper(), notes.note(session, "winner"))) as result:
                    print(notes.note(session, "winner"), *result())
            print(home.holds_write_lock, Home(home.path).is_busy)
    """
    assert output_of(tmp_path, scenario) == ["Leeds True Leeds", "True True"]


def test_there_is_no_helper_for_another_thread_on_one_core_or_beside_numerical_threads(tmp_path):
    scenario = """
        def report():
            with started(home, is_helper) as result:
                print(result())

        report()
        thread = threading.Thread(target=report)
        thread.start()
        thread.join()
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
        report()
    """
    assert output_of(tmp_path, scenario) == ["True", "False", "False"]
    assert output_of(tmp_path, scenario, {"OMP_NUM_THREADS": "2"}) == ["False", "False", "False"]


@pytest.mark.slow
def test_passes_give_the_same_site_and_record_on_two_cores_as_on_one(tmp_path, server):
    def after_two_weeks(name, cores):
        program = Publisher(tmp_path / name, server)
        program.configure()
        for day in (FRIDAY - WEEK, FRIDAY):
            process = program.move_to(day).start(
                "run", "--once", env=os.environ | ONE_THREAD, preexec_fn=lambda: os.sched_setaffinity(0, cores)
            )
            log = process.communicate()[1]
            assert process.returncode == 0, log
        site = program.home / "site"
        pages = {file.relative_to(site): file.read_bytes() for file in site.rglob("[!.]*") if file.is_file()}
        return pages, [program.sql(f"SELECT * FROM {table}") for table in ("forecast", "season_outlook", "ranking")]

    cores = sorted(os.sched_getaffinity(0))
    pages, tables = after_two_weeks("two", cores)
    assert len(pages) > 50 and all(tables)
    assert (pages, tables) == after_two_weeks("one", cores[:1])


def test_a_step_is_worked_out_beside_the_ones_before_it_and_fails_alone(tmp_path):
    scenario = """
    from matchweek.tracker.passes import PassStep, _Steps

    def work_out(home):
        (home.path / "worked out").touch()
        return is_helper()

    def fail(home):
        raise MatchweekError("no luck")

    steps = _Steps(home, None)
    steps._attempt(
        PassStep("waiting", lambda home: wait_for("worked out")),
        PassStep("failing", print, fail),
        PassStep("storing", lambda home, by_helper: print("by the helper:", by_helper, flush=True), work_out),
    )
    print(steps.failures)
    """
    assert output_of(tmp_path, scenario)[-2:] == ["by the helper: True", "['failing: no luck']"]
