"""The figures that the queries and the pages share. Clubs are given by their ids."""

import datetime as dt
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

from matchweek.football.season.bands import Band
from matchweek.simulation.season_odds import RaceOutlook


class RaceNeeds(NamedTuple):
    """What it takes for a club to be sure of finishing above a race's line."""

    points: int | None  # None if no number is known to be enough
    earliest: dt.date | None
    is_exact: bool  # or else not every case was searched, and fewer points or only a later day may do

    @property
    def needs_help(self) -> bool:
        """Whether it is known that the club's own results cannot make it sure."""
        return self.points is None and self.is_exact

    @property
    def is_informative(self) -> bool:
        return self.points is not None or self.earliest is not None or self.is_exact


class MatchLeft(NamedTuple):
    """A match that a club has left in its table, from that club's side."""

    round: int | None  # counted from 1 for the next; None without a date
    day: dt.date | None
    opponent: int
    at_home: bool
    chances: tuple[float, float, float]  # of a win, a draw and a defeat
    clean_sheet: float
    difficulty: float  # the share of the match that the competition's average club would lose, a draw counting half
    expected_points: float
    match: int | None  # its id, where a source lists it


class RunIn(NamedTuple):
    """A club's matches left, in order. It has at least one."""

    club: int
    matches: Sequence[MatchLeft]

    @property
    def expected_points(self) -> float:
        return sum(match.expected_points for match in self.matches)

    @property
    def difficulty(self) -> float:
        return fmean(match.difficulty for match in self.matches)

    @property
    def clean_sheets(self) -> float:
        """How many it can expect."""
        return sum(match.clean_sheet for match in self.matches)


class Luck(NamedTuple):
    """The points that a club has won on the pitch, and those that the forecasts of the same matches expected."""

    club: int
    played: int
    points: int
    expected_points: float
    published: int  # how many of those forecasts are in the record

    @property
    def surplus(self) -> float:
        return self.points - self.expected_points


class RestOfSeason(NamedTuple):
    """All that a competition's section has of these."""

    outlooks: Sequence[RaceOutlook] = ()  # of the races shown, one for each line, the most important first
    needs: Mapping[tuple[int, Band], RaceNeeds] = {}  # by club and race, only where the end is near
    run_ins: Sequence[RunIn] = ()  # easiest first
    luck: Sequence[Luck] = ()  # greatest surplus first
