"""The coefficient points that each club ends a simulated cup with.

The simulation decides a tie without playing its legs. Their results are drawn here, given who won the tie.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from matchweek.football.season.ranking import Indices
from matchweek.football.season.tables import SeasonState
from matchweek.football.uefa.coefficients import BONUSES, DRAW_POINTS, WIN_POINTS, match_points
from matchweek.predictor.scorelines import MARGINS
from matchweek.predictor.ties import Leg
from matchweek.simulation.knockout import PlayedRound
from matchweek.simulation.simulator import PlayedSeason
from matchweek.simulation.table import Floats
from matchweek.simulation.tie_chances import GAPS, TIE_GAP_STEP, TIE_GAP_STEPS, TieChances

# The share of level ties that extra time settles. It is that in which two sides who each expect 0.45 goals differ.
SETTLED_IN_EXTRA_TIME = 0.5
# By [first leg's margin, second leg's], a side's chance of winning the tie. None is quite 0, so that a tie whose
# winner is known only from the next round still has legs to draw.
_WINS_TIE = np.maximum((1 + np.sign(MARGINS[:, None] + MARGINS[None, :])) / 2, 1e-9).astype(np.float32)

Chances = NDArray[np.float32]  # in single precision, as there is one for every margin of every tie in every run


class CupRuns(NamedTuple):
    """How a cup ends in each run."""

    points: Floats  # [run, club], in the order of the state's clubs
    winners: Indices  # by run, a club's id


class _LegMargins(NamedTuple):
    """One leg of each of a round's ties."""

    chances: Chances  # by [run, tie, margin], that the tie's winner wins the leg by so much
    is_played: NDArray[np.bool_]  # by [run, tie]


def cup_runs(state: SeasonState, played: PlayedSeason, forecasts: TieChances, seed: int) -> CupRuns:
    """Return each run's points and winner.

    The runs are shuffled by `seed`. Every cup is played with the same random numbers, so unshuffled, a run would be
    lucky for the same-numbered club of each.
    """
    random, bonuses = np.random.default_rng(seed), BONUSES[state.league]
    places, margins = played.table.places, played.table.margins
    earned = match_points(state.results_so_far)
    points = np.array(bonuses.places)[places] + [bonuses.entry + earned.get(club, 0) for club in state.clubs]
    points += bonuses.round * (places < played.rounds[0].byes.shape[1])
    for column, match in enumerate(state.remaining()):
        points[:, state.clubs.index(match.home)] += _points_for(margins[:, column])
        points[:, state.clubs.index(match.away)] += _points_for(-margins[:, column])

    every_run = np.arange(len(points))[:, None]
    for ties in played.rounds:
        losers = np.where(ties.winners == ties.hosts, ties.visitors, ties.hosts)
        legs = _legs(ties, forecasts)
        for margin, leg in zip(_winners_margins(legs, random), legs, strict=True):
            points[every_run, ties.winners] += np.where(leg.is_played, 0, _points_for(margin))
            points[every_run, losers] += np.where(leg.is_played, 0, _points_for(-margin))
        if ties is not played.rounds[-1]:
            points[every_run, ties.winners] += bonuses.round

    winners = np.array(state.clubs)[played.rounds[-1].winners[:, 0]]
    order = random.permutation(len(points))
    return CupRuns(points[order], winners[order])


def _points_for(margins: np.ndarray) -> Indices:
    return np.select([margins > 0, margins == 0], [WIN_POINTS, DRAW_POINTS])


def _legs(ties: PlayedRound, forecasts: TieChances) -> tuple[_LegMargins, _LegMargins]:
    """Return the first and the second leg of a round's ties. Before a single match, a draw counts as played."""
    # These two are by [home club, away club], and the first then by [gap, margin] in favour of the home club.
    margins = Leg.forecast(forecasts.scorelines(ties.rules), GAPS, by_margin=True).chances
    is_played = np.zeros(margins.shape[:2], np.bool_)
    for drawn, _, _ in ties.known:
        tie = drawn.tie
        for home in tie.clubs if ties.rules.legs == 2 else [tie.host]:
            pair = forecasts.number(home), forecasts.number(tie.opponent_of(home))
            result = next((leg for leg in tie.played if leg.home == home), None)
            is_played[pair] = result is not None
            if result:
                margins[pair] = _exactly(result.score[0] - result.score[1])
            else:
                scorelines, allowed = forecasts.scorelines_in(tie, home), drawn.allowed_scores().get(home)
                margins[pair] = Leg.forecast(scorelines, GAPS, allowed, by_margin=True).chances
            if ties.rules.legs == 1:  # a run may name either side first
                margins[pair[::-1]], is_played[pair[::-1]] = margins[pair][::-1, ::-1], is_played[pair]
    hosts, visitors = ties.hosts, ties.visitors
    host_won = ties.winners == hosts
    gaps = np.clip(np.rint(ties.gaps / TIE_GAP_STEP), -TIE_GAP_STEPS, TIE_GAP_STEPS).astype(np.intp) + TIE_GAP_STEPS
    for_either_side = np.stack([margins[..., ::-1], margins], dtype=np.float32)  # the away club, then the home club

    def leg(home: Indices, away: Indices, home_gaps: Indices, home_won: NDArray[np.bool_]) -> _LegMargins:
        return _LegMargins(for_either_side[home_won.astype(np.intp), home, away, home_gaps], is_played[home, away])

    second = leg(hosts, visitors, gaps, host_won)
    if ties.rules.legs == 1:
        drawn_match = np.broadcast_to(_exactly(0).astype(np.float32), second.chances.shape)
        return _LegMargins(drawn_match, np.ones_like(second.is_played)), second
    return leg(visitors, hosts, len(GAPS) - 1 - gaps, ~host_won), second


def _exactly(margin: int) -> Floats:
    return np.asarray(np.clip(margin, MARGINS[0], MARGINS[-1]) == MARGINS, float)


def _winners_margins(legs: tuple[_LegMargins, _LegMargins], random: np.random.Generator) -> tuple[Indices, Indices]:
    """Draw the winner's margin in the first leg, and in the second after any extra time, each by [run, tie]."""
    shape = legs[0].is_played.shape
    first_chances, second_chances = (leg.chances.reshape(-1, len(MARGINS)) for leg in legs)
    first = _draw(first_chances * (second_chances @ _WINS_TIE.T), random)
    second = _draw(second_chances * _WINS_TIE[first], random)
    is_level = MARGINS[first] + MARGINS[second] == 0
    scores_in_extra_time = is_level & (random.random(is_level.shape) < SETTLED_IN_EXTRA_TIME)
    return MARGINS[first].reshape(shape), (MARGINS[second] + scores_in_extra_time).reshape(shape)


def _draw(weights: Chances, random: np.random.Generator) -> Indices:
    """Draw a column for each row, in proportion to the weights."""
    cumulative = np.tri(weights.shape[1], dtype=np.float32) @ weights.T  # several times faster than `cumsum`
    thresholds = random.random(len(weights)) * cumulative[-1]
    return np.asarray((cumulative[:-1] <= thresholds).sum(axis=0))
