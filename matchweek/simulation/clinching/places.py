"""The places in which each club can still finish: the one judgement of what a table has settled.

A *line* is a number of places from the top, such as 1 for the title and 17 for staying in a league of twenty.
"""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from matchweek.football.season.playoffs import deciding_positions
from matchweek.football.season.ranking import Indices
from matchweek.football.season.tables import RemainingMatch, SeasonState
from matchweek.simulation.assumed_results import AssumedResult
from matchweek.simulation.clinching.judge import Allowance, RaceJudge
from matchweek.simulation.clinching.open_table import UNDECIDED, Direction, FinishQuestion, LevelRival, OpenTable, Signs
from matchweek.simulation.clinching.tiebreaks import Tiebreaks

Mask = NDArray[np.bool_]


class Reach(NamedTuple):
    """The places, from 0, in which each club may still finish."""

    is_reachable: Mask  # [club, place]
    best: list[int]  # by club
    worst: list[int]

    @classmethod
    def of(cls, is_reachable: Mask) -> "Reach":
        worst = is_reachable.shape[1] - 1 - is_reachable[:, ::-1].argmax(axis=1)
        return cls(is_reachable, is_reachable.argmax(axis=1).tolist(), worst.tolist())

    @classmethod
    def between(cls, best: Indices, worst: Indices) -> "Reach":
        places = np.arange(len(best))
        return cls((places >= best[:, None]) & (places <= worst[:, None]), best.tolist(), worst.tolist())


def places_in_groups(groups: Indices) -> Indices:
    """Return, for each place in the order across drawn groups, the place in its own group that it stands for."""
    return np.sort(np.concatenate([np.arange(size) for size in np.bincount(groups)]))


class ReachablePlaces:
    """Judges on which side of a line each club can finish. In doubt, a place counts as reachable.

    Until a table divides, the questions are about its regular phase, and what follows is bounded by points alone.
    """

    def __init__(self, state: SeasonState, remaining: Sequence[RemainingMatch]) -> None:
        rules, divided, drawn = state.rules, state.groups(), state.drawn_groups()
        self._split = rules.phases.split if divided is None else None  # if it is yet to come
        self._number = {club: number for number, club in enumerate(state.clubs)}
        self.matches = [fixture for fixture in remaining if self.is_certain(fixture)]  # those of `table`
        self.columns = [column for column, fixture in enumerate(remaining) if self.is_certain(fixture)]
        self._columns_of: dict[RemainingMatch, list[int]] = {}  # in `table`
        for column, fixture in enumerate(self.matches):
            self._columns_of.setdefault(fixture, []).append(column)

        clubs = len(state.clubs)
        groups = np.zeros(clubs, np.intp) if divided is None else divided[0].astype(np.intp)
        places = np.arange(clubs)
        # By [club, place among its own group], the best and the worst place among all clubs that this can be.
        self._first = self._last = (groups < groups[:, None]).sum(axis=1, keepdims=True) + places
        if drawn is not None:
            groups, in_group = drawn, places_in_groups(drawn)
            self._first = np.tile(np.searchsorted(in_group, places), (clubs, 1))
            self._last = np.tile(np.searchsorted(in_group, places, side="right") - 1, (clubs, 1))
        elif self._split:
            ends = np.array([0, *self._split.ends(clubs)])
            group_of_place = np.searchsorted(ends, places, side="right") - 1
            self._first = np.tile(ends[group_of_place], (clubs, 1))
            self._last = np.tile(ends[group_of_place + 1] - 1, (clubs, 1))
        self._sizes = np.bincount(groups)[groups]  # of each club's group

        points = {row.club: row.points for row in state.table()}
        pairs = [(self._number[fixture.home], self._number[fixture.away]) for fixture in self.matches]
        home, away = np.array(pairs, np.intp).reshape(-1, 2).T
        self.table = OpenTable(
            np.array([points[club] for club in state.clubs]), home, away, groups, rules.win_points, rules.draw_points
        )
        self.allowance = Allowance()
        self.judge = RaceJudge(self.table, Tiebreaks(state, self.table), self.allowance)
        self._deciders = () if self._split else deciding_positions(state)

    @property
    def is_yet_to_divide(self) -> bool:
        return self._split is not None

    def is_certain(self, fixture: RemainingMatch) -> bool:
        """Whether a match will be played however the table divides."""
        return not (fixture.group_leg and self._split)

    def signs_of(self, results: Iterable[tuple[RemainingMatch, AssumedResult]]) -> Signs:
        """Return some assumed results as the table's. Those of matches that are not certain are left out."""
        signs = self.table.no_results()
        for fixture, result in results:
            # Two unlisted meetings can be alike.
            free = [column for column in self._columns_of.get(fixture, ()) if signs[column] == UNDECIDED]
            if free:
                signs[free[-1]] = result.seen_by(fixture.home).sign
        return signs

    def places_above(self, club: int, line: int) -> int | None:
        """Return how many places of a club's group are above a line, or None if its place there does not decide."""
        size = self._sizes[club]
        surely, possibly = (int((places[club, :size] < line).sum()) for places in (self._last, self._first))
        return surely if surely == possibly else None

    def question(self, club: int, side: Direction, line: int, given: Signs) -> FinishQuestion:
        """Return the question that must have a yes if a club is to finish on one side of a line."""
        size = int(self._sizes[club])
        if side is Direction.ABOVE:
            rivals = size - int((self._first[club, :size] < line).sum())
        else:
            rivals = int((self._last[club, :size] < line).sum())
        # The judge takes a club's best case to be all wins, which the tie-breaks agree with only if wins pay most.
        are_results_in_order = 0 < self.table.draw < self.table.win
        has_tiebreaks = are_results_in_order and line not in self._deciders
        return FinishQuestion(
            club, side, rivals, given, LevelRival.BY_TIEBREAKS if has_tiebreaks else LevelRival.COUNTS
        )

    def can_finish(self, club: int, side: Direction, line: int, given: Signs) -> bool:
        """Whether a club can finish on one side of a line, given some results."""
        if self._split:  # without one, the judge's own count of points says as much
            best, worst = self._by_points_alone(given)
            if best[club] >= line if side is Direction.ABOVE else worst[club] < line:
                return False
        return self.judge.is_possible(self.question(club, side, line, given))

    def is_open(self, club: int, line: int, given: Signs) -> bool:
        """Whether a club can finish on either side of a line."""
        return all(self.can_finish(club, side, line, given) for side in Direction)

    def reach(self, given: Signs, lines: Collection[int], finishes: Indices | None = None) -> Reach:
        """Return the places that each club can reach after some results, which is exact at the `lines`.

        `finishes` has the places by [run, club] in seasons that were simulated with those results.
        """
        best, worst = self._by_points_alone(given)
        for club in range(len(best)):
            seen = () if finishes is None else (finishes[:, club].min(), finishes[:, club].max())
            best[club], worst[club] = self._narrowed(club, best[club], worst[club], given, lines, seen)
        return Reach.between(best, worst)

    def reach_after(self, given: Signs, lines: Collection[int], clubs: Iterable[int], before: Reach) -> Reach:
        """Return what is left of a reach after some results. It is exact at the `lines` for the `clubs` alone."""
        best, worst = self._by_points_alone(given)
        best, worst = np.maximum(best, before.best), np.minimum(worst, before.worst)
        for club in clubs:
            best[club], worst[club] = self._narrowed(club, best[club], worst[club], given, lines, ())
        return Reach.between(best, worst)

    def _narrowed(
        self, club: int, best: int, worst: int, given: Signs, lines: Collection[int], seen: Sequence[int]
    ) -> tuple[int, int]:
        """Return a club's best and worst place, past each line that it cannot cross. It can reach those `seen`."""
        for line in sorted(line for line in lines if best < line <= min(seen, default=worst)):
            if self.judge.is_possible(self.question(club, Direction.ABOVE, line, given)):
                break
            best = line
        for line in sorted((line for line in lines if max(seen, default=best) < line <= worst), reverse=True):
            if self.judge.is_possible(self.question(club, Direction.BELOW, line, given)):
                break
            worst = line - 1
        return best, worst

    def _by_points_alone(self, given: Signs) -> tuple[Indices, Indices]:
        """Return each club's best and worst place, from the clubs with which it cannot draw level."""
        table = self.table
        least = table.points_after(given)
        most = least + table.win * table.matches_left(given)
        is_above = (least > most[:, None]) & (table.groups == table.groups[:, None])  # [club, other]
        clubs = np.arange(len(least))
        best = self._first[clubs, is_above.sum(axis=1)]
        worst = self._last[clubs, self._sizes - 1 - is_above.sum(axis=0)]
        if not self._split:
            return best, worst
        for group, rounds in enumerate(self._split.rounds(len(least))):
            (low, _), (high, _) = self._split.carried(least, group), self._split.carried(most, group)
            is_above &= low > high[:, None] + table.win * rounds
        return np.maximum(best, is_above.sum(axis=1)), np.minimum(worst, len(least) - 1 - is_above.sum(axis=0))
