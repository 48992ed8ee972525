"""Quick attempts at results that answer a question with yes. They spare the solver all but the close cases."""

from collections import deque
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from matchweek.simulation.clinching.open_table import UNDECIDED, Direction, FinishQuestion, LevelRival, OpenTable, Signs

# These are set by judgement. They change how often the solver is called, and cannot make an answer wrong.
SWEEPS = 4
STRAIN_PER_POINT = 1.6  # how much worse it is for a rival to be one more point on the wrong side
_MOST_POINTS = 500  # of a gap; it keeps the strain finite and above 0


def guessed_results(table: OpenTable, question: FinishQuestion, is_chosen: NDArray[np.bool_] | None = None) -> Signs:
    """Return a result for every match, chosen to put the club on the wanted side of some rivals.

    They are those that `is_chosen` marks, or else the likeliest. The club's own results must all be given.
    """
    side, results = int(question.side), question.given.copy()
    is_open = results == UNDECIDED
    results[is_open] = 0
    if is_chosen is None:
        rivals, widest = table.rivals(question.club), table.widest_gaps(question)
        promise = np.where(widest >= question.least_gap, table.gaps(question, results), -np.inf)
        is_chosen = np.zeros(len(table.points), np.bool_)
        is_chosen[rivals[np.argsort(-promise[rivals], kind="stable")[: question.rivals]]] = True

    # A chosen rival gets whichever result suits the question against any other club.
    host_is_chosen, visitor_is_chosen = is_chosen[table.home], is_chosen[table.away]
    results[is_open & host_is_chosen & ~visitor_is_chosen] = -side
    results[is_open & visitor_is_chosen & ~host_is_chosen] = side
    gaps = table.gaps(question, results)
    if gaps[is_chosen].min() > table.win:
        return results
    among_chosen = np.flatnonzero(is_open & host_is_chosen & visitor_is_chosen).tolist()
    results = _evened_out(table, question.side, results, gaps.tolist(), among_chosen)
    gaps = table.gaps(question, results)
    if gaps[is_chosen].min() > 0:
        return results
    meetings, chosen = (
        _RivalMatches(table, question.side, results, gaps.tolist(), among_chosen),
        np.flatnonzero(is_chosen),
    )
    all_count = all(meetings.widen(rival, question.least_gap) for rival in chosen.tolist())
    if all_count and question.level is LevelRival.BY_TIEBREAKS:  # which may go against a rival that is only level
        for rival in chosen.tolist():
            meetings.widen(rival, 1)
    return np.array(meetings.signs, np.int8)


def _evened_out(table: OpenTable, side: Direction, results: Signs, gaps: list[int], matches: list[int]) -> Signs:
    """Return the results, with those of some matches changed one at a time to widen the narrowest gaps."""
    signs, hosts, visitors = results.tolist(), table.home.tolist(), table.away.tolist()
    strains = [STRAIN_PER_POINT ** max(-_MOST_POINTS, min(-gap, _MOST_POINTS)) for gap in gaps]
    # By the sign of a rival's margin, what the result multiplies its strain by.
    factors = {sign: STRAIN_PER_POINT ** (int(side) * int(table.points_by_sign[sign])) for sign in (1, 0, -1)}
    win, draw, loss = factors.values()
    for _ in range(SWEEPS):
        before = list(signs)
        for match in matches:
            host, visitor, sign = hosts[match], visitors[match], signs[match]
            at_home, away = strains[host] / factors[sign], strains[visitor] / factors[-sign]
            if_home_win, if_away_win = at_home * win + away * loss, at_home * loss + away * win
            sign = 1 if if_home_win < if_away_win else -1
            if (at_home + away) * draw < min(if_home_win, if_away_win):
                sign = 0
            signs[match], strains[host], strains[visitor] = sign, at_home * factors[sign], away * factors[-sign]
        if signs == before:
            break
    return np.array(signs, np.int8)


class _Change(NamedTuple):
    """A new result for a match, which widens one rival's gap and narrows its opponent's."""

    match: int
    sign: int
    rival: int
    gain: int
    opponent: int
    loss: int


class _RivalMatches:
    """The results of the matches among the chosen rivals, which can be changed in chains.

    One rival takes points from a second, which makes up for them against a third, and so on until one can spare them.
    This is the augmenting path of a flow problem. With three points for a win it can miss a solution.
    """

    def __init__(self, table: OpenTable, side: Direction, results: Signs, gaps: list[int], matches: list[int]) -> None:
        self.signs: list[int] = results.tolist()
        self._gaps = gaps
        # By rival: each of its matches, the opponent, and 1 at home or -1 away.
        self._fixtures: list[list[tuple[int, int, int]]] = [[] for _ in gaps]
        for match, host, visitor in zip(
            matches, table.home[matches].tolist(), table.away[matches].tolist(), strict=True
        ):
            self._fixtures[host].append((match, visitor, 1))
            self._fixtures[visitor].append((match, host, -1))
        # By a rival's result: each that is better for the question, with the rival's gain and its opponent's loss.
        worth = {sign: -int(side) * int(table.points_by_sign[sign]) for sign in (0, 1, -1)}
        self._improvements = {
            old: [(new, worth[new] - worth[old], worth[-old] - worth[-new]) for new in worth if worth[new] > worth[old]]
            for old in worth
        }

    def widen(self, rival: int, least: int) -> bool:
        """Try to bring a rival's gap up to `least`, without narrowing another's to less. Return whether that worked."""
        while self._gaps[rival] < least:
            chain = self._shortest_chain(rival, least)
            if not chain:
                return False
            for change in chain:
                self.signs[change.match] = change.sign
                self._gaps[change.rival] += change.gain
                self._gaps[change.opponent] -= change.loss
        return True

    def _shortest_chain(self, first: int, least: int) -> list[_Change]:
        """Return the fewest changes that widen one rival's gap, or none if the search finds no way."""
        queue: deque[tuple[int, int, list[_Change]]] = deque([(first, 1, [])])
        smallest_need: dict[int, int] = {}
        while queue:
            rival, need, chain = queue.popleft()
            passed = {change.rival for change in chain}
            for match, opponent, ground in self._fixtures[rival]:
                for result, gain, loss in self._improvements[ground * self.signs[match]]:
                    if gain < need:
                        continue
                    if opponent in passed:  # a chain may end where it began, if it takes back less than it gave
                        if opponent != first or match == chain[0].match or loss >= chain[0].gain:
                            continue
                        shortfall = 0
                    else:
                        shortfall = loss - max(0, self._gaps[opponent] - least)
                    if shortfall > 0 and shortfall >= smallest_need.get(opponent, shortfall + 1):
                        continue
                    longer = [*chain, _Change(match, ground * result, rival, gain, opponent, loss)]
                    if shortfall <= 0:
                        return longer
                    smallest_need[opponent] = shortfall
                    queue.append((opponent, shortfall, longer))
        return []
