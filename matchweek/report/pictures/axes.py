"""The axes of every chart: the range that each covers, and its ticks.

The page that compares two clubs draws its chart in the browser. Its script is given `SCRIPT_RULES`, and a test holds
its ticks to these.
"""

import datetime as dt
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from matchweek.report.text.wording import day_month, percent, short_month, short_month_and_year

MOST_TICKS = 6  # what fits across a phone
FEWEST_YEARS = 3  # an axis with fewer New Year's Days names months
YEAR_STEPS = (1, 2, 5, 10, 20, 50)
ELO_STEPS = (10, 20, 50, 100, 200)
MOST_ELO_STEPS = 5  # between the lowest rating and the highest
OPEN_RACE = 0.4  # the top of the axis while no chance has passed it, as for most of a cup
CHANCE_STEPS = 4
# Longer than any summer break, even 2020's. A longer gap means that the club was in a league that is not stored.
LONGEST_BREAK = dt.timedelta(days=250)
SCRIPT_RULES = {
    "mostTicks": MOST_TICKS,
    "fewestYears": FEWEST_YEARS,
    "yearSteps": YEAR_STEPS,
    "eloSteps": ELO_STEPS,
    "mostEloSteps": MOST_ELO_STEPS,
    "longestBreak": LONGEST_BREAK.days,
}


class Tick(NamedTuple):
    value: float
    label: str


class Axis(NamedTuple):
    """A range of values with its ticks. `first` is at the left of the plot, or at its top."""

    first: float
    last: float
    ticks: Sequence[Tick]

    def at(self, value: float) -> float:
        """The coordinate of a value, from 0 at `first` to 100 at `last`."""
        return round(100 * (value - self.first) / (self.last - self.first), 2)

    def at_many(self, values: ArrayLike) -> list[float]:
        """The coordinate of each value, which is far quicker than a call for each."""
        shares = (np.array(values) - self.first) / (self.last - self.first)
        coordinates: list[float] = (100 * shares).round(2).tolist()
        return coordinates

    @property
    def placed_ticks(self) -> list[tuple[float, str]]:
        """The coordinate and the label of each tick."""
        return [(self.at(tick.value), tick.label) for tick in self.ticks]

    def reversed(self) -> "Axis":
        return Axis(self.last, self.first, self.ticks)


def chance_axis(highest: float = 1) -> Axis:
    """An upright axis for chances, the highest of which is given."""
    top = OPEN_RACE if highest <= OPEN_RACE else 1
    chances = [top * step / CHANCE_STEPS for step in range(CHANCE_STEPS + 1)]
    return Axis(top, 0, [Tick(chance, percent(chance)) for chance in chances])


def elo_axis(lowest: float, highest: float) -> Axis:
    """An upright axis for ratings, from a round number to a round number."""
    step = next((step for step in ELO_STEPS if highest - lowest <= MOST_ELO_STEPS * step), ELO_STEPS[-1])
    bottom = math.floor(lowest / step) * step
    top = (math.floor(highest / step) + 1) * step
    return Axis(top, bottom, [Tick(elo, str(elo)) for elo in range(bottom, top + 1, step)])


def date_axis(first: dt.date, last: dt.date) -> Axis:
    """An axis whose values are days as ordinals. Its ticks are years, months or the two ends, as the range allows."""
    if first == last:
        day = first.toordinal()
        return Axis(day - 1, day + 1, [Tick(day, day_month(first))])
    return Axis(first.toordinal(), last.toordinal(), _date_ticks(first, last))


def _date_ticks(first: dt.date, last: dt.date) -> list[Tick]:
    months = _starts_of_months(first, last)
    years = [day for day in months if day.month == 1]
    if len(years) >= FEWEST_YEARS:
        step = next(step for step in YEAR_STEPS if len(years) <= step * MOST_TICKS)
        return [Tick(day.toordinal(), str(day.year)) for day in years if day.year % step == 0]
    if len(months) < 2:
        return [Tick(day.toordinal(), day_month(day)) for day in (first, last)]
    step = math.ceil(len(months) / MOST_TICKS)
    return [Tick(day.toordinal(), _month_label(day, with_year=len(months) > 12)) for day in months[::step]]


def _starts_of_months(first: dt.date, last: dt.date) -> list[dt.date]:
    starts = []
    for year in range(first.year, last.year + 1):
        starts += [dt.date(year, month, 1) for month in range(1, 13)]
    return [day for day in starts if first <= day <= last]


def _month_label(day: dt.date, *, with_year: bool) -> str:
    return short_month_and_year(day) if with_year else short_month(day)
