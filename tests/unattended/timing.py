"""Comparing the last year's weekly pass with the first year's, on today's code and at one speed of the machine.

The replay keeps a copy of the home from February of each of the two years. Both go on from there without faults, a week
of one and then a week of the other. A shared machine only ever adds to a time, so that is repeated, and each week's
quickest pass counts.
"""

import compileall
import datetime as dt
from dataclasses import replace
from operator import attrgetter
from statistics import median
from typing import NamedTuple

from tests.unattended.daemon import Daemon
from tests.unattended.mail import MailServer
from tests.unattended.mirroring import mirror
from tests.unattended.replay import Record
from tests.unattended.source import Source
from tests.unattended.version import REPOSITORY, todays_version

# From then on the cup is a knockout in every season, so that its change of format is not taken for the home's age.
FIRST_MONTH, FIRST_DAY = 2, 19
TIMED_WEEKS = 7
REPEATS = 2


class Timings(NamedTuple):
    """The timed passes of the two years."""

    first_year: list
    last_year: list

    @property
    def medians(self):
        return [median(seen.cpu_seconds for seen in passes) for passes in self]

    @property
    def ratio(self):
        first, last = self.medians
        return last / first


def starting_weeks(replay):
    """The numbers of the two weeks before which the home is kept."""
    days = [dt.date(season + 1, FIRST_MONTH, FIRST_DAY) for season in (replay.seasons[0], replay.seasons[-1])]
    return [sum(week.date() < day for week in replay.weeks) for day in days]


def kept_home(folder, week_number):
    return folder / "kept" / f"before-week-{week_number}"


def time_in_turn(folder, replay, scratch):
    """Time the weekly passes of copies, in `scratch`, of the two homes that the replay in `folder` has kept."""
    # As an install does, or each pass might spend seconds on it.
    compileall.compile_dir(REPOSITORY / "matchweek", quiet=1)
    repeats = [_time_once(folder, replay, scratch / str(number)) for number in range(REPEATS)]
    return Timings(*map(_quickest, zip(*repeats, strict=True)))


def _quickest(repeats):
    """Each week's quickest pass, given one year's passes in each repeat."""
    return [min(of_week, key=attrgetter("cpu_seconds")) for of_week in zip(*repeats, strict=True)]


def _time_once(folder, replay, scratch):
    scratch.mkdir()
    years = []
    with (
        Source(replay.archive, [], {}) as source,
        MailServer() as mail,
        todays_version(replay.choices.quick, loading="each") as version,
    ):
        for name, start in zip(Timings._fields, starting_weeks(replay), strict=True):
            year = replace(replay, files=scratch / name, weeks=replay.weeks[start:], record=Record([]))
            mirror(kept_home(folder, start), year.home)
            # Copying the site is the test's work, not Matchweek's.
            year.write_settings(source, mail, upgraded=True, deploy_command=["true"])
            years.append((year, Daemon(year, version, source, mail, scratch / f"{name}.log")))
        for number in range(1 + TIMED_WEEKS):
            for year, daemon in years:
                daemon.run_pass(year.weeks[number])
    # The first pass makes up for the faults before it, and for any change of the code.
    return Timings(*(year.passes[1:] for year, _ in years))
