"""What the tie-breaks decide between clubs that finish level, when the results to come are known but not the scores.

It follows `football/season/ranking.py`, with a range in place of each figure that the scores can still change.
"""

from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import takewhile
from math import inf
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from matchweek.football.season.ranking import Results
from matchweek.football.season.tables import SeasonState
from matchweek.simulation.clinching.open_table import UNDECIDED, Direction, FinishQuestion, OpenTable, Signs


class FigureRange(NamedTuple):
    """The least and the most that a figure can be."""

    least: float
    most: float


class MiniTable(NamedTuple):
    """The meetings of some level clubs."""

    is_meeting: NDArray[np.bool_]  # by match left
    so_far: Mapping[str, NDArray[Any]]  # each head-to-head figure of those played
    fewest_meetings: int  # that any of the clubs will have had in the end


_MARGINS = {1: FigureRange(1, inf), 0: FigureRange(0, 0), -1: FigureRange(-inf, -1)}  # by the sign of a result


class Tiebreaks:
    """A season's tie-breaks, for the table that its matches left will complete."""

    def __init__(self, state: SeasonState, table: OpenTable, *, meetings_alone: bool = False) -> None:
        self._state, self._table, self._meetings_alone = state, table, meetings_alone
        self._mini_tables: dict[frozenset[int], MiniTable] = {}

    @cached_property
    def by_meetings(self) -> "Tiebreaks":
        """The same tie-breaks, for one who knows only the results between the level clubs."""
        return Tiebreaks(self._state, self._table, meetings_alone=True)

    @cached_property
    def _played(self) -> Results:
        return self._state.results(self._state.played)

    @cached_property
    def _from_split(self) -> list[tuple[float, ...]]:
        """Each club's figures from before the table divided that come ahead of all tie-breaks."""
        state, groups, split = self._state, self._state.groups(), self._state.rules.phases.split
        if split is None or groups is None:
            return [()] * len(state.clubs)
        regular_points = {row.club: row.points for row in state.regular_phase.table()}
        before = np.array([regular_points[club] for club in state.clubs], np.float32)
        rounded, exact = split.carried(before, groups[0])
        figures = [exact - rounded, before] if split.regular_points_break_ties else [exact - rounded]
        return list(zip(*(figure.tolist() for figure in figures), strict=True))

    def ruled_out(self, question: FinishQuestion, level: Sequence[int], results: Signs) -> list[int]:
        """Return those of the `level` rivals on whose wanted side the club cannot finish, whatever the scores."""
        club, tied = question.club, [question.club, *level]
        if question.side is Direction.ABOVE:
            return [rival for rival in level if self._is_above(rival, club, tied, results)]
        return [rival for rival in level if self._is_above(club, rival, tied, results)]

    def _is_above(self, upper: int, lower: int, tied: Sequence[int], results: Signs) -> bool:
        """Whether one club is sure to be placed above another. `tied` are all that are level with them on points."""
        if self._from_split[upper] != self._from_split[lower]:
            return self._from_split[upper] > self._from_split[lower]
        tied = [club for club in tied if self._from_split[club] == self._from_split[upper]]
        tiebreaks, may_be_tied = self._state.rules.tiebreaks, set()
        overall: list[str] = list(takewhile(lambda name: not name.startswith("h2h"), tiebreaks))
        for name in overall:
            spans = {club: self._span(name, club, tied, results) for club in tied}
            shared = spans[upper].least  # the only figure on which the two can still be level
            if shared != spans[lower].most:
                return shared > spans[lower].most
            tied = [club for club in tied if spans[club].least <= shared <= spans[club].most]
            may_be_tied |= {club for club in tied if spans[club].least < spans[club].most}
        if len(overall) == len(tiebreaks) or may_be_tied.intersection(tied) - {upper, lower}:
            return False
        for name in self._for_mini_table(tiebreaks[len(overall) :], tied):
            least, most = self._span(name, upper, tied, results).least, self._span(name, lower, tied, results).most
            if least != most:
                return least > most
        return False

    def _for_mini_table(self, usual: Sequence[str], tied: Sequence[int]) -> Sequence[str]:
        """Return the tie-breaks that apply among some level clubs, from the first head-to-head one on."""
        rules = self._state.rules
        if self._mini_table(tied).fewest_meetings < (len(tied) - 1) * rules.legs:
            return rules.early_tiebreaks or usual
        if len(tied) == 2:
            return rules.pair_tiebreaks or usual
        return usual

    def _span(self, name: str, club: int, tied: Sequence[int], results: Signs) -> FigureRange:
        """Return what a club's figure for a tie-break can be at the end."""
        table = self._table
        if name.startswith("opponents_") or (self._meetings_alone and not name.startswith("h2h_")):
            return FigureRange(-inf, inf)
        at_home, away = table.home == club, table.away == club
        if name == "goal_average" and (at_home | away).any():  # a ratio, which any match left can move far either way
            return FigureRange(0, inf)
        if name.startswith("h2h_"):
            is_meeting, figures, _ = self._mini_table(tied)
            so_far = figures[name]
            at_home, away = at_home & is_meeting, away & is_meeting
        else:
            so_far = self._played.total(name)
        figure = name.removeprefix("h2h_")
        signs = (-results[away]).tolist()
        if not figure.startswith("away_"):
            signs += results[at_home].tolist()
        spans = [self._in_one_match(figure.removeprefix("away_"), sign) for sign in signs]
        start = float(so_far[0, club])
        return FigureRange(start + sum(span.least for span in spans), start + sum(span.most for span in spans))

    def _mini_table(self, tied: Sequence[int]) -> MiniTable:
        """Return some level clubs' meetings. Each set's are worked out once, as every pair among them asks."""
        key = frozenset(tied)
        if key not in self._mini_tables:
            table, label = self._table, tied[0]
            group = np.arange(len(table.points))
            group[list(tied)] = label
            is_meeting = (group[table.home] == label) & (group[table.away] == label)
            so_far = self._played.head_to_head(group[None], self._state.rules)
            meetings = so_far["h2h_played"][0] + table.matches_left(np.where(is_meeting, UNDECIDED, 0))
            self._mini_tables[key] = MiniTable(is_meeting, so_far, int(meetings[list(tied)].min()))
        return self._mini_tables[key]

    def _in_one_match(self, figure: str, sign: int) -> FigureRange:
        """Return what a match with some result can add to a club's figure."""
        if figure == "goal_difference":
            return _MARGINS[sign]
        if figure in ("goals", "goals_for"):
            return FigureRange(int(sign > 0), inf)
        exact = {"wins": int(sign > 0), "points": int(self._table.points_by_sign[sign])}[figure]
        return FigureRange(exact, exact)
