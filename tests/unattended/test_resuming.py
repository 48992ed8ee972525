"""A replay that is killed goes on from its last save, and ends as an uninterrupted one does."""

import random
import signal
import subprocess
import sys
import time
from collections import Counter
from dataclasses import replace
from itertools import count

import pytest

from tests.unattended import running
from tests.unattended.replay import UPGRADE_WEEK, Choices
from tests.unattended.saving import FolderError, Saves
from tests.unattended.version import REPOSITORY

# Stands in for a replay. Each week changes files in place, adds some and removes some, so none can be run twice
# unnoticed. The process kills itself at a given one of its operations on files.
THREE_WEEKS = """
import os, runpy, shutil, signal, sys, types
from pathlib import Path

code, folder, fatal_step = Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3])
mirroring = types.SimpleNamespace(**runpy.run_path(code / "mirroring.py"))
sys.modules["tests.unattended.mirroring"] = mirroring  # the package `tests` would load Matchweek
saves = runpy.run_path(code / "saving.py")["Saves"](folder, "three weeks")

def count_down(event, arguments):
    global fatal_step
    if event in ("open", "os.utime", "os.remove", "os.rename", "os.mkdir") and "'r" not in str(arguments[1:2]):
        fatal_step -= 1
        if fatal_step == 0:
            os.kill(os.getpid(), signal.SIGKILL)

sys.addaudithook(count_down)
with saves.locked():
    home = folder / "home"
    weeks = saves.load(home) or []
    for week in range(len(weeks), 3):
        (home / f"week-{week}").mkdir(parents=True)
        (home / f"week-{week}" / "page").write_text(str(week))
        shutil.rmtree(home / f"week-{week - 1}", ignore_errors=True)
        with (home / "database").open("a") as database:
            database.write(str(week))
        weeks.append(week)
        saves.save(home, weeks)
"""
REAL_REPLAY = """
import sys
from pathlib import Path
from tests.unattended.running import run
from tests.unattended.replay import Choices
run(Path(sys.argv[1]), Path(sys.argv[2]), Choices(range(2019, 2020), 1, True), int(sys.argv[3]))
"""
# The claims' ids, the stored emails and the signing key are left out, as they do not come out the same each time.
COMPARED = (
    *(f"SELECT * FROM {name}" for name in ("matches", "clubs", "forecast", "model", "season_outlook", "delivery")),
    "SELECT league, season, source, date, home, away, status, home_goals, away_goals, odds_home FROM claim",
    "SELECT week, published_at, headline, page FROM issue",
)


def run_three_weeks(folder, fatal_step):
    command = [sys.executable, "-I", "-S", "-c", THREE_WEEKS, REPOSITORY / "tests/unattended", folder, str(fatal_step)]
    return subprocess.run(command).returncode


def files_in(folder):
    return {path.relative_to(folder).as_posix(): path.is_file() and path.read_text() for path in folder.rglob("*")}


def test_a_kill_at_any_step_loses_nothing_and_repeats_nothing(tmp_path):
    for fatal_step in count(1):
        folder = tmp_path / str(fatal_step)
        status = run_three_weeks(folder, fatal_step)
        if status == 0:
            break
        assert status == -signal.SIGKILL
        assert run_three_weeks(folder, 0) == 0
        assert Saves(folder, "three weeks").load(folder / "loaded") == [0, 1, 2]
        assert files_in(folder / "loaded") == {"database": "012", "week-2": False, "week-2/page": "2"}
    assert fatal_step > 30


def test_a_folder_of_another_replay_is_refused(tmp_path):
    made_with = Choices(range(2015, 2025), 1, quick=False)
    (tmp_path / "home").mkdir()
    Saves(tmp_path, str(made_with)).save(tmp_path / "home", "record")
    for change in ({"seed": 2}, {"seasons": range(2015, 2016)}, {"quick": True}):
        with pytest.raises(FolderError, match="holds a replay of seasons 2015 to 2024, seed 1, full settings, not of"):
            Saves(tmp_path, str(made_with._replace(**change))).load(tmp_path / "home")
    assert (tmp_path / "home").exists()


def test_a_folder_with_other_files_is_refused(tmp_path):
    (tmp_path / "letter.txt").touch()
    with pytest.raises(FolderError, match="no replay's"), Saves(tmp_path, "").locked():
        pass


def test_a_pass_that_outlives_its_replay_holds_the_folder_until_it_ends(tmp_path):
    saves = Saves(tmp_path, "")
    with saves.locked() as lock:
        survivor = subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE, pass_fds=[lock])
    with pytest.raises(FolderError, match="another replay is running"), saves.locked(wait_seconds=0):
        pass
    survivor.communicate(b"\n")
    with saves.locked(wait_seconds=0):
        pass


@pytest.mark.long
def test_a_real_replay_that_is_killed_ends_as_an_uninterrupted_one(tmp_path, real_data):
    choices, weeks, real_files = Choices(range(2019, 2020), 1, True), UPGRADE_WEEK + 5, real_data / "web"
    whole, killed = tmp_path / "whole", tmp_path / "killed"
    running.run(whole, real_files, choices, weeks)
    chance = random.Random(1)
    for passes_before_kill in (6, 15):  # one under each version
        process = subprocess.Popen([sys.executable, "-c", REAL_REPLAY, killed, real_files, str(weeks)], cwd=REPOSITORY)
        log = killed / "passes.log"
        while process.poll() is None and not (log.exists() and log.read_text().count("=== ") >= passes_before_kill):
            time.sleep(0.1)
        time.sleep(chance.random())
        process.kill()
        assert process.wait() == -signal.SIGKILL
    running.run(killed, real_files, choices, weeks)
    assert_alike(*(running.load(folder, folder / "loaded", real_files, choices) for folder in (whole, killed)))


def assert_alike(*replays):
    expected, found = ([replace(seen, cpu_seconds=0, output="") for seen in replay.passes] for replay in replays)
    assert found == expected
    for query in COMPARED:
        expected, found = (Counter(replay.sql(query)) for replay in replays)
        assert expected and found == expected, query
