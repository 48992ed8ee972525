"""A table with matches left to play, and the one kind of question that clinching asks of it.

Clubs are numbered as in the season's state. A match's result is the sign of its home side's margin, or UNDECIDED.
"""

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from matchweek.football.season.ranking import Indices

Points = NDArray[np.int64]  # by club
Signs = NDArray[np.int8]  # by match

UNDECIDED = 2


class Direction(IntEnum):
    """Where a club is to finish, seen from its rivals. The value is the sign of the results that take it there."""

    ABOVE = 1
    BELOW = -1


class LevelRival(IntEnum):
    """How a rival counts that finishes level on points."""

    COUNTS = 0
    BY_TIEBREAKS = 1  # it counts unless the tie-breaks rule that out, whatever the scores
    DOES_NOT_COUNT = 2


class FinishQuestion(NamedTuple):
    """Can a club finish on one side of at least so many `rivals`, given some results?"""

    club: int
    side: Direction
    rivals: int
    given: Signs
    level: LevelRival = LevelRival.BY_TIEBREAKS

    @property
    def least_gap(self) -> int:
        """The smallest gap in points at which a rival may count."""
        return int(self.level is LevelRival.DOES_NOT_COUNT)


@dataclass(frozen=True, eq=False)
class OpenTable:
    """The points so far, and the matches left. A club's rivals are the others of its group."""

    points: Points
    home: Indices  # by match
    away: Indices
    groups: Indices  # by club
    win: int  # points
    draw: int

    @cached_property
    def points_by_sign(self) -> Points:
        """A club's points, indexed by the sign of its margin. An UNDECIDED match gives none."""
        return np.array([self.draw, self.win, 0, 0])

    @cached_property
    def _sides(self) -> Indices:
        """Every match's home side, and then every match's away side."""
        return np.concatenate([self.home, self.away])

    def no_results(self) -> Signs:
        return np.full(len(self.home), UNDECIDED, np.int8)

    def rivals(self, club: int) -> Indices:
        is_rival = self.groups == self.groups[club]
        is_rival[club] = False
        return np.flatnonzero(is_rival)

    def points_after(self, results: Signs) -> Points:
        """Return each club's points with those of some results."""
        gained = self.points_by_sign.take(np.concatenate([results, -results]))
        return self.points + np.bincount(self._sides, gained, len(self.points)).astype(np.int64)

    def matches_left(self, results: Signs) -> Points:
        """Return how many of each club's matches are undecided."""
        is_open = results == UNDECIDED
        return np.bincount(self._sides[np.concatenate([is_open, is_open])], minlength=len(self.points))

    def with_club_on(self, side: Direction, club: int, results: Signs) -> Signs:
        """Return the results, with a club winning all its undecided matches or, for BELOW, losing them all."""
        is_open, decided = results == UNDECIDED, results.copy()
        decided[is_open & (self.home == club)] = side
        decided[is_open & (self.away == club)] = -side
        return decided

    def gaps(self, question: FinishQuestion, results: Signs) -> Points:
        """Return by how many points the club is on the wanted side of each club after some results."""
        points = self.points_after(results)
        return np.asarray(int(question.side) * (points[question.club] - points))

    def widest_gaps(self, question: FinishQuestion) -> Points:
        """Return the widest gap that the club can open to each club alone. Its own results must all be given."""
        gaps = self.gaps(question, question.given)
        if question.side is Direction.BELOW:
            return gaps + self.win * self.matches_left(question.given)
        return gaps
