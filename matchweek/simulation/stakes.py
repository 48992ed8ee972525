"""What each coming match is worth: both clubs' chances given a win, a draw and a loss.

A what-if plays every run again with its result. Counting only the runs that happen to have that result would differ
from it by up to three points, and playing them all again for each match would take too long. So every run is used for
every result, with only the two clubs' places worked out again. That is within about a point of the what-if.
"""

from collections.abc import Collection, Mapping, Sequence

import numpy as np

from matchweek.football.records import Match
from matchweek.football.season.bands import Band, band_of_round
from matchweek.football.season.ranking import Indices
from matchweek.football.season.tables import RemainingMatch, SeasonState
from matchweek.predictor.ties import Leg
from matchweek.simulation.assumed_results import AssumedResult
from matchweek.simulation.clinching.places import Reach, ReachablePlaces
from matchweek.simulation.finishes import Finish, lines_of, off_certainty
from matchweek.simulation.knockout import PlayedRound, PlayedTie
from matchweek.simulation.season_odds import Stake
from matchweek.simulation.table import GAP_STEP, GAP_STEPS, GOAL_IN_POINTS, Floats, SimulatedSeasons
from matchweek.simulation.tie_chances import GAPS

WIN_DRAW_LOSS = (1, 0, -1)  # the sign of a club's margin
_ROUNDING = 1e-12  # chances nearer than this differ only by floating-point error
_USUAL_MARGIN = 1.7  # in goals, of a match that is won
_TABLE_GAPS: Floats = np.arange(-GAP_STEPS, GAP_STEPS + 1, dtype=np.float64) * GAP_STEP
# A win makes these likelier for some clubs and less likely for others, and makes those less likely for all.
_BANDS_IN_BETWEEN = (Band.PROMOTION_PLAYOFF, Band.RELEGATION_PLAYOFF)
_BANDS_AT_THE_FOOT = (Band.RELEGATION, Band.RELEGATED)

ChancesNow = Mapping[int, Mapping[Band, float]]  # by club id


class TableStakes:
    """Works out the stakes of the matches of a table.

    A club's rough place is its rank on points and goal difference, which is quick to find for any result of one match.
    The runs show how rough places turn into real ones, and those into bands.
    """

    def __init__(
        self,
        state: SeasonState,
        runs: SimulatedSeasons,
        finishes: Mapping[Band, Finish],
        reachable: ReachablePlaces,
        reach: Reach,
    ) -> None:
        assert runs.rough_order is not None
        self._state, self._runs, self._finishes, self._reachable = state, runs, finishes, reachable
        self._reach, self._lines = reach, lines_of(finishes.values())
        self._order = np.ascontiguousarray(runs.rough_order.T)  # [club, run]
        self._places, self._strength = np.ascontiguousarray(runs.places.T), np.ascontiguousarray(runs.strength.T)
        self._rough_places = [self._rough_place(self._order, club) for club in range(len(state.clubs))]
        self._worth: dict[int, tuple[Floats, Floats]] = {}

    def of_match(self, column: int, fixture: RemainingMatch, now: ChancesNow, *, is_next: bool) -> list[Stake]:
        """Return both clubs' stakes in the remaining match with this index.

        What its result would settle is exact if it `is_next` for either club, and else goes by counting points.
        """
        assert fixture.match is not None
        host, visitor = self._state.clubs.index(fixture.home), self._state.clubs.index(fixture.away)
        moves, weights = self._moves(column, fixture, host, visitor)
        reaches, judged_exactly = [], (host, visitor) if is_next else ()
        for sign in WIN_DRAW_LOSS:
            result = self._reachable.signs_of([(fixture, AssumedResult(fixture.home, fixture.away, sign))])
            reaches.append(self._reachable.reach_after(result, self._lines, judged_exactly, self._reach))
        stakes = []
        for club, number, step in ((fixture.home, host, 1), (fixture.away, visitor, -1)):
            for (band, finish), by_result in zip(self._finishes.items(), moves[number].T.tolist(), strict=True):
                chance = now[club][band]
                given = [chance + move for move in by_result[::step]]
                if band not in _BANDS_IN_BETWEEN:
                    given = _in_order(given, weights[::step], falling=band not in _BANDS_AT_THE_FOOT)
                given = [chance if abs(estimate - chance) < _ROUNDING else estimate for estimate in given]
                win, draw, loss = map(finish.chance, given, reaches[::step], [number] * len(given))
                stakes.append(Stake(fixture.match, club, band, chance, win, draw, loss))
        return stakes

    def _moves(
        self, column: int, fixture: RemainingMatch, host: int, visitor: int
    ) -> tuple[dict[int, Floats], list[float]]:
        """Return how far each result of a match moves both clubs' chances, by [result, band], and its own chance."""
        runs, clubs = self._runs, len(self._state.clubs)
        assert runs.scorelines is not None
        gaps = np.clip(np.rint((self._strength[host] - self._strength[visitor]) / GAP_STEP), -GAP_STEPS, GAP_STEPS)
        by_gap = Leg.forecast(runs.scorelines[column], _TABLE_GAPS, by_margin=True).results
        likelihoods = by_gap.T.take(gaps.astype(np.intp) + GAP_STEPS, axis=1) + _ROUNDING  # [result, run]
        margins = np.ascontiguousarray(runs.margins[:, column])
        signs, order = np.sign(margins), self._order.copy()
        without_match = {
            club: order[club] - self._rough_worth(step * signs, step * margins)
            for club, step in ((host, 1), (visitor, -1))
        }
        given: dict[int, list[Floats]] = {host: [], visitor: []}
        for sign, likelihood in zip(WIN_DRAW_LOSS, likelihoods, strict=True):
            if self._reachable.is_certain(fixture):
                for club, own_sign in ((host, np.array(sign)), (visitor, np.array(-sign))):
                    order[club] = without_match[club] + self._rough_worth(own_sign, own_sign * _USUAL_MARGIN)
            had_it, total = np.flatnonzero(signs == sign), likelihood.sum()
            for club, by_result in given.items():
                of_place, of_rough_place = self._worth_of_places(club)
                rough = self._rough_place(order, club)
                chances = np.bincount(rough, likelihood, clubs) / total @ of_rough_place
                if len(had_it):  # those runs show what the rough places get wrong, such as a head-to-head tie-break
                    real, taken_for = (
                        np.bincount(places.take(had_it), minlength=clubs) for places in (self._places[club], rough)
                    )
                    chances += (real @ of_place - taken_for @ of_rough_place) / len(had_it)
                by_result.append(chances)
        weights = likelihoods.mean(axis=1)
        return {club: np.array(chances) - weights @ chances for club, chances in given.items()}, weights.tolist()

    def _rough_worth(self, signs: np.ndarray, margins: np.ndarray) -> np.ndarray:
        """Return what a match adds to a club's rough order, given the club's margin and the sign of that."""
        win, draw = np.float32(self._state.rules.win_points), np.float32(self._state.rules.draw_points)
        return np.asarray((signs > 0) * win + (signs == 0) * draw + np.float32(GOAL_IN_POINTS) * margins, np.float32)

    @staticmethod
    def _rough_place(order: np.ndarray, club: int) -> Indices:
        return np.asarray((order > order[club]).view(np.uint8).sum(axis=0, dtype=np.uint8), np.intp)

    def _worth_of_places(self, club: int) -> tuple[Floats, Floats]:
        """Return a club's chance of each band by [place, band], and the same by its rough place."""
        if club not in self._worth:
            places, clubs = self._places[club], len(self._state.clubs)
            seen = np.bincount(places, minlength=clubs)[:, None]
            finishes = self._finishes.values()
            counts = np.array([np.bincount(places[finish.happened[:, club]], minlength=clubs) for finish in finishes]).T
            usual = np.array([finish.weights for finish in finishes]).T
            of_place = np.where(seen, counts / np.maximum(seen, 1), usual)
            pairs = np.bincount(self._rough_places[club] * clubs + places, minlength=clubs**2).reshape(clubs, clubs)
            # A rough place that no run has is taken to be like the nearest that one has.
            had = np.flatnonzero(pairs.any(axis=1))
            pairs = pairs[had[np.abs(np.arange(clubs)[:, None] - had).argmin(axis=1)]]
            self._worth[club] = of_place, pairs / pairs.sum(axis=1, keepdims=True) @ of_place
        return self._worth[club]


def _in_order(given: Sequence[float], weights: Sequence[float], *, falling: bool) -> list[float]:
    """Return the chances after a win, a draw and a loss, put in order by averaging any that sampling left out of it."""
    sign = 1 if falling else -1
    if sign * given[0] >= sign * given[1] >= sign * given[2]:
        return list(given)
    weighted = [sign * chance * weight for chance, weight in zip(given, weights, strict=True)]

    def mean(first: int, last: int) -> float:
        return sum(weighted[first : last + 1]) / sum(weights[first : last + 1])

    def highest_mean(first: int, through: int) -> float:
        return max(mean(first, last) for last in range(through, 3))

    return [sign * min(highest_mean(first, result) for first in range(result + 1)) for result in range(3)]


def knockout_stakes(
    rounds: Sequence[PlayedRound], finishes: Mapping[Band, Finish], fixtures: Collection[int], now: ChancesNow
) -> list[Stake]:
    """Return the stakes of the legs of open ties whose ids are among `fixtures`."""
    stakes = []
    for number, played in enumerate(rounds):
        reached = [*(later.rules.name for later in rounds[number + 1 :]), None]
        later_finishes = {band: finishes[band] for band in map(band_of_round, reached) if band}
        for known in played.known:
            tie = known.drawn.tie
            for leg in tie.legs:
                if leg.id in fixtures and tie.winner is None and (leg.home, leg.away) in tie.matches_left:
                    stakes += _stakes_in_leg(known, leg, later_finishes, now)
    return stakes


def _stakes_in_leg(known: PlayedTie, leg: Match, finishes: Mapping[Band, Finish], now: ChancesNow) -> list[Stake]:
    """Return both clubs' chances of the round that a tie leads to and of each later one, given each result of a leg."""
    drawn, tie = known.drawn, known.drawn.tie
    which_leg = tie.matches_left.index((leg.home, leg.away)) + 1 if len(tie.matches_left) > 1 else 0
    likelihoods = [np.interp(known.gaps, GAPS, by_gap) + _ROUNDING for by_gap in drawn.leg_at(leg.home).results.T]
    host_wins = [
        drawn.assuming(AssumedResult(leg.home, leg.away, sign, leg=which_leg)).in_runs(known.gaps, likelihood)
        for sign, likelihood in zip(WIN_DRAW_LOSS, likelihoods, strict=True)
    ]
    _, host_wins_now = drawn.in_runs(known.gaps)
    prize = band_of_round(tie.next_round)
    stakes = []
    for club, step in ((leg.home, 1), (leg.away, -1)):
        number, is_host = drawn.forecasts.number(club), club == tie.host
        won = next(iter(finishes.values())).happened[:, number]
        wins_now = host_wins_now if is_host else 1 - host_wins_now
        for band, finish in finishes.items():
            went_on = finish.happened[won, number]
            given = []
            for likelihood, (chance, by_run) in zip(likelihoods, host_wins, strict=True):
                through, wins = (chance, by_run) if is_host else (1 - chance, 1 - by_run)
                if band is prize or through == 0:
                    given.append(through)
                    continue
                # The runs in which it won the tie, weighted by how well their strengths fit this way of winning it.
                weights = (likelihood * wins)[won] / wins_now[won] + _ROUNDING
                given.append(off_certainty(through * float(weights @ went_on / weights.sum()) if won.any() else 0))
            stakes.append(Stake(leg.id, club, band, now[club][band], *given[::step]))
    return stakes
