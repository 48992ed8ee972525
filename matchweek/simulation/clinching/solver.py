"""A question as a mixed-integer program for HiGHS, which is loaded only when one is set up.

Each undecided match has a 0 or 1 for a home win and another for an away win, and each rival one for whether it counts.
A rival that is level counts at first. Where the tie-breaks then rule that out, so does a further constraint.
"""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from matchweek.simulation.clinching.open_table import UNDECIDED, Direction, FinishQuestion, OpenTable, Signs

Row = NDArray[np.float64]  # a coefficient for each variable
_TOLERANCE = 1e-4  # above the solver's own, and far below a point
# All these were chosen by the time and the number of unfinished searches on the top five leagues of 2024/25.
_OPTIONS = {
    "output_flag": False,
    "threads": 1,
    "mip_rel_gap": 0.0,
    "mip_pool_soft_limit": 1,  # few cuts, which halves the time
    "mip_allow_restart": False,
    "mip_heuristic_run_feasibility_jump": False,
}
# With up to so many matches left, HiGHS's searches within a search take over half of the time and finish no more.
FEW_MATCHES = 80
_WITHOUT_INNER_SEARCHES = {f"mip_heuristic_run_{name}": False for name in ("rins", "rens", "root_reduced_cost")}


class GaveUpError(Exception):
    """The search for an answer reached its limit of work."""


class Program:
    """One question's program. With `most_points` it seeks the results that give the club most points."""

    def __init__(self, table: OpenTable, question: FinishQuestion, *, most_points: bool = False) -> None:
        import highspy

        self._table, self._question, self._rivals = table, question, table.rivals(question.club)
        self._matches = np.flatnonzero(question.given == UNDECIDED)
        matches, clubs = len(self._matches), len(table.points)
        self._home_wins, self._away_wins = np.arange(matches), matches + np.arange(matches)
        # By rival: whether it counts, and whether it ends behind the club on points, level with it or ahead.
        self._counts, self._is_behind, self._is_level, self._is_ahead = 2 * matches + np.arange(4 * clubs).reshape(
            4, -1
        )
        self._size = 2 * matches + 4 * clubs
        self._has_level_rows = False
        self.iterations = 0  # of the simplex method, in all its searches
        # With `most_points`, the total that its searches, finished or not, have proved that the club cannot exceed.
        self.most_points_possible = math.inf

        self._highs = highspy.Highs()  # type: ignore[no-untyped-call]
        options = _OPTIONS | _WITHOUT_INNER_SEARCHES if matches <= FEW_MATCHES else _OPTIONS
        for name, value in options.items():
            self._highs.setOptionValue(name, value)
        every = np.arange(self._size, dtype=np.int32)
        self._highs.addVars(self._size, np.zeros(self._size), np.ones(self._size))
        self._highs.changeColsIntegrality(self._size, every, np.full(self._size, highspy.HighsVarType.kInteger))

        # A club's points are those that it has if all is drawn, and `_gains` times the variables.
        self._if_all_drawn = table.points_after(np.where(question.given == UNDECIDED, 0, question.given))
        self._gains = np.zeros((clubs, self._size))
        hosts, visitors = table.home[self._matches], table.away[self._matches]
        self._gains[hosts, self._home_wins] = self._gains[visitors, self._away_wins] = table.win - table.draw
        self._gains[hosts, self._away_wins] = self._gains[visitors, self._home_wins] = -table.draw
        for wins in np.column_stack([self._home_wins, self._away_wins]):
            self._require(-self._sum_of(wins), -1)
        for rival in self._rivals:
            self._require_gap(rival, question.side, question.least_gap, if_set=self._counts[rival])
        self._require(self._sum_of(self._counts[self._rivals]), question.rivals)
        if question.side is Direction.BELOW and not table.matches_left(question.given)[question.club]:
            self._require_whole_wins()
        if most_points:
            self._highs.changeColsCost(self._size, every, -self._gains[question.club])

    def require_points(self, total: int) -> None:
        """Allow only results that give the club at least this total."""
        club = self._question.club
        self._require(self._gains[club], total - self._if_all_drawn[club])

    def solve(self, most_nodes: int) -> Signs | None:
        """Return results that fit, or None if it is proved that there are none. Raises GaveUpError."""
        from highspy import HighsModelStatus

        self._highs.setOptionValue("mip_max_nodes", most_nodes)
        self._highs.run()
        # The next change to the program clears these.
        status, info = self._highs.getModelStatus(), self._highs.getInfo()
        self.iterations += max(0, info.simplex_iteration_count)
        if info.valid and math.isfinite(info.mip_dual_bound):
            gain = math.floor(_TOLERANCE - info.mip_dual_bound)
            self.most_points_possible = self._if_all_drawn[self._question.club] + gain
        if status == HighsModelStatus.kInfeasible:
            return None
        if status != HighsModelStatus.kOptimal:
            raise GaveUpError
        values, results = np.rint(self._highs.getSolution().col_value), self._question.given.copy()
        results[self._matches] = values[self._home_wins] - values[self._away_wins]
        return results

    def rule_out(self, lost_to: Sequence[int], level: Sequence[int], results: Signs, *, by_meetings: bool) -> None:
        """Keep some `level` rivals from counting, as long as the level clubs and their results stay the same.

        If they are ruled out `by_meetings` of the level clubs alone, their other results may change.
        """
        if not self._has_level_rows:
            self._has_level_rows = True
            for rival in self._rivals:
                self._require_gap(rival, 1, 1, if_set=self._is_behind[rival])
                self._require_gap(rival, -1, 1, if_set=self._is_ahead[rival])
                self._require_gap(rival, 1, 0, if_set=self._is_level[rival])
                self._require_gap(rival, -1, 0, if_set=self._is_level[rival])
        tied, table, signs = [self._question.club, *level], self._table, results[self._matches]
        as_host, as_visitor = np.isin(table.home[self._matches], tied), np.isin(table.away[self._matches], tied)
        is_theirs = as_host & as_visitor if by_meetings else as_host | as_visitor
        is_draw = is_theirs & (signs == 0)
        wins = [*self._home_wins[is_theirs & (signs > 0)], *self._away_wins[is_theirs & (signs < 0)]]
        # With the number of `wins` added, this counts what has changed.
        changes = self._sum_of([*self._home_wins[is_draw], *self._away_wins[is_draw]]) - self._sum_of(wins)
        changes += self._sum_of(self._is_level[np.setdiff1d(self._rivals, level)])
        changes += self._sum_of([*self._is_behind[list(level)], *self._is_ahead[list(level)]])
        for rival in lost_to:
            self._require(changes - self._sum_of([self._counts[rival]]), -len(wins))

    def _require_whole_wins(self) -> None:
        """Require that a rival that counts has the wins that it needs to pass the club, or draws for the last one.

        The other rows imply this, but not for fractions of wins, with which the solver works out its bounds. Without
        it, whether a leader can still be relegated is far slower to answer. The club's own results must be given.
        """
        table, question = self._table, self._question
        points = table.points_after(question.given)
        hosts, visitors = table.home[self._matches], table.away[self._matches]
        for rival in self._rivals:
            needed = points[question.club] + question.least_gap - points[rival]
            if needed <= 0 or needed % table.win == 0:
                continue
            wins = self._sum_of([*self._home_wins[hosts == rival], *self._away_wins[visitors == rival]])
            losses = self._sum_of([*self._away_wins[hosts == rival], *self._home_wins[visitors == rival]])
            whole_wins, remainder = divmod(needed, table.win)
            row = remainder * wins - table.draw * (wins + losses)
            row[self._counts[rival]] = -remainder * (whole_wins + 1)
            self._require(row, -table.draw * wins.sum())

    def _require_gap(self, rival: int, sign: int, least: int, *, if_set: int) -> None:
        """Require that `sign` times the club's lead over a rival is at least so much, if some variable is 1."""
        club = self._question.club
        row = sign * (self._gains[club] - self._gains[rival])
        wanted = least - sign * (self._if_all_drawn[club] - self._if_all_drawn[rival])
        lowest = np.minimum(0, np.minimum(row[self._home_wins], row[self._away_wins])).sum()
        row[if_set] = lowest - wanted
        if wanted > lowest:
            self._require(row, lowest)

    def _sum_of(self, variables: Sequence[int] | NDArray[np.intp]) -> Row:
        row = np.zeros(self._size)
        row[list(variables)] = 1
        return row

    def _require(self, row: Row, least: float) -> None:
        used = np.flatnonzero(row).astype(np.int32)
        self._highs.addRow(float(least), math.inf, len(used), used, row[used])
