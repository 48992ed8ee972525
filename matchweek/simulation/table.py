"""Playing out the rest of a season many times.

Each run draws every club's true strength once, then a score for every remaining match, and is ranked by the league's
own tie-breaks.

The random numbers do not depend on what is assumed, so a what-if differs from today's odds by its results alone. They
come from NumPy's `RandomState`, whose stream is frozen and simple enough for `what_if_seasons.js` to
draw the same seasons in a browser. A change to how a season is played belongs in both.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from matchweek.football.records import Stage
from matchweek.football.season.ranking import ByClub, Goals, Indices, Results, positions
from matchweek.football.season.tables import RemainingMatch, SeasonState
from matchweek.predictor.features import Examples
from matchweek.predictor.pace import paces
from matchweek.simulation.assumed_results import AssumedMatch, AssumedResult, strengths_given

RUNS = 10_000

Floats = NDArray[np.float64]


# The variance, in goals a match squared, of what no rating foresees: injuries, transfers, a new coach. It is added to
# that of each club's rating. Chosen for 80% intervals that hold 80% of the top five's clubs, on 2010/11 to 2018/19.
UNFORESEEN = 0.03

# A score is one look-up in a table of quantiles, made for each match at each of these gaps in strength.
GAP_STEP, GAP_STEPS = 0.1, 15
QUANTILES = 1024
_MATCHES_AT_A_TIME = 16  # so that their tables stay in the processor's cache

# In a rough order a goal counts for this much of a point, and a group for more than any number of points.
GOAL_IN_POINTS, _GROUP_IN_POINTS = 1 / 256, 1024


class SimulatedSeasons(NamedTuple):
    """How each run ended."""

    points: ByClub
    places: Indices  # [run, club], from 0
    margins: Goals  # [run, match]: home goals less away goals
    strength: NDArray[np.float32]  # [run, club]: how much stronger than its rating the run made it, in goals
    # If matches were left: their forecasts, and by [run, club] a number that is higher for more points or, on the same
    # points, a better goal difference. It is of the table in which the next matches count.
    scorelines: Floats | None = None
    rough_order: NDArray[np.float32] | None = None


def strength_spread(season_state: SeasonState, inputs: Sequence[Examples], unforeseen: float) -> Floats:
    """Return the standard deviation of each club's strength, from the inputs of the matches that it can still play."""
    variance = dict.fromkeys(season_state.clubs, 0.0)
    for examples in inputs:
        # A rating on the European scale also has the doubt about its country's level.
        column = "strength_variance" if examples.are_international else "blend_margin_variance"
        for side in ("home", "away") if examples.matches else ():
            total = (examples.column(f"{side}_{column}") + unforeseen) * paces(examples)
            variance |= zip((getattr(match, side) for match in examples.matches), total.tolist(), strict=True)
    return np.sqrt([variance[club] for club in season_state.clubs])


def _strengths(spread: Floats, runs: int, assumed: Sequence[AssumedMatch], random: np.random.RandomState) -> Floats:
    """Draw how much stronger than its rating each club is, by [club, run], given some results."""
    # In opposite pairs, so that the runs favour no club by chance.
    luck = random.standard_normal((len(spread), (runs + 1) // 2))
    return strengths_given(np.hstack([luck, -luck])[:, :runs] * spread[:, None], spread, assumed)


def simulate(
    season_state: SeasonState,
    remaining: Sequence[RemainingMatch],
    scorelines: Floats,
    spread: Floats,
    runs: int = RUNS,
    seed: int = 0,
    assumed: Mapping[int, AssumedResult] | None = None,
) -> SimulatedSeasons:
    """Play the remaining matches of a table `runs` times.

    `scorelines` is by [match, home goals, away goals], and `spread` is `strength_spread`. `assumed` has results by
    their match's index in `remaining`.
    """
    random = np.random.RandomState(seed)
    count = len(season_state.clubs)
    place = {club: number for number, club in enumerate(season_state.clubs)}
    hosts, visitors = (
        np.array([(place[fixture.home], place[fixture.away]) for fixture in remaining], np.intp).reshape(-1, 2).T
    )
    allowed, assumed_matches = np.ones(scorelines.shape, np.bool_), []
    for index, result in sorted((assumed or {}).items()):
        allowed[index] = result.seen_by(remaining[index].home).scores(scorelines.shape[1])
        assumed_matches.append(AssumedMatch(hosts[index], visitors[index], scorelines[index], allowed[index]))
    strength = (_strengths(spread, runs, assumed_matches, random) / GAP_STEP).astype(np.float32)
    drawn = _draw(scorelines, allowed, strength[hosts] - strength[visitors], random)

    known = season_state.results(season_state.played)
    home, away = np.concatenate([known.home, hosts]), np.concatenate([known.away, visitors])
    home_goals, away_goals = (
        np.vstack([before.T.repeat(runs, axis=1), after.T]).T  # a match's runs lie together, which is faster to rank
        for before, after in zip((known.home_goals, known.away_goals), drawn, strict=True)
    )
    lots = random.random((runs, count))
    groups, counted, regular = season_state.groups(), None, None
    split = season_state.rules.phases.split
    if split:
        in_groups = [match.stage is Stage.SPLIT for match in season_state.played]
        leg = np.array(in_groups + [fixture.group_leg for fixture in remaining])
        early = leg == 0
        scores, forfeited = (home_goals[:, early], away_goals[:, early]), known.forfeited[:, early[: len(in_groups)]]
        regular = Results(count, home[early], away[early], *scores, forfeited=forfeited)
        if groups is None:
            groups = season_state.divided(regular, lots).astype(np.int8)
            legs = np.array(split.legs_by_group, np.int8)[groups]
            counted = early | ((groups[:, home] == groups[:, away]) & (leg.astype(np.int8) <= legs[:, home]))

    settled = len(known.home) if counted is None else 0
    results = Results(count, home, away, home_goals, away_goals, counted, settled, known.forfeited)
    points, order = season_state.ranked(results, regular or results, groups, lots)
    if regular and counted is not None:  # the table is yet to divide
        rough_order = _rough_order(season_state.points(regular), regular, None)
    else:
        rough_order = _rough_order(points, results, season_state.drawn_groups() if groups is None else groups)
    in_goals = strength.T * np.float32(GAP_STEP)
    return SimulatedSeasons(points, positions(order), drawn[0] - drawn[1], in_goals, scorelines, rough_order)


def _rough_order(points: ByClub, results: Results, groups: ByClub | None) -> NDArray[np.float32]:
    order = points + np.float32(GOAL_IN_POINTS) * results.total("goal_difference")
    return np.asarray(order if groups is None else order - _GROUP_IN_POINTS * groups.astype(np.float32), np.float32)


def as_it_ended(
    season_state: SeasonState, runs: int = RUNS, spread: Floats | None = None, assumed: Sequence[AssumedMatch] = ()
) -> SimulatedSeasons:
    """Return the final table of a season, as every one of `runs` runs.

    For a knockout that follows, the strengths are drawn with a `spread`, given the `assumed` results of its matches.
    """
    clubs, ranked = season_state.clubs, season_state.ranked_clubs()
    points = {row.club: row.points for row in season_state.table()}
    strength = np.zeros((runs, len(clubs)), np.float32)
    if spread is not None and spread.any():
        strength = _strengths(spread, runs, assumed, np.random.RandomState(0)).T.astype(np.float32)
    return SimulatedSeasons(
        np.tile([points[club] for club in clubs], (runs, 1)),
        np.tile([ranked.index(club) for club in clubs], (runs, 1)),
        np.empty((runs, 0), np.int8),
        strength,
    )


def _draw(
    scorelines: Floats, allowed: NDArray[np.bool_], gaps: NDArray[np.float32], random: np.random.RandomState
) -> tuple[Goals, Goals]:
    """Home and away goals by [run, match], given each match's gap in strength by [match, run], in steps.

    Only the `allowed` of the `scorelines` are drawn.
    """
    quantiles = random.randint(QUANTILES, size=gaps.shape, dtype=np.uint16)
    drawn = np.empty(gaps.shape, np.uint8)
    for first in range(0, len(scorelines), _MATCHES_AT_A_TIME):
        some = slice(first, first + _MATCHES_AT_A_TIME)
        scores = _quantiles(scorelines[some], allowed[some])
        cells = np.rint(np.clip(gaps[some], -GAP_STEPS, GAP_STEPS)).astype(np.intp)
        cells += (np.arange(len(scores)) * scores.shape[1] + GAP_STEPS)[:, None]
        cells *= QUANTILES
        cells += quantiles[some]
        drawn[some] = scores.take(cells)
    return (drawn >> 4).view(np.int8).T, (drawn & 15).view(np.int8).T


def _quantiles(scorelines: Floats, allowed: NDArray[np.bool_]) -> NDArray[np.uint8]:
    """Return, by [match, gap, quantile], a score with the home goals in its upper four bits."""
    count, size = len(scorelines), scorelines.shape[1]
    home_goals, away_goals = np.divmod(np.arange(size * size, dtype=np.int16), size)
    margin = (home_goals - away_goals).astype(np.float32)
    chances = scorelines.reshape(count, size * size).astype(np.float32)
    # Weighting each score by exp(t * margin) moves the mean margin by t times its variance.
    variance = chances @ margin**2 - (chances @ margin) ** 2
    tilt = np.arange(-GAP_STEPS, GAP_STEPS + 1, dtype=np.float32) * GAP_STEP / np.maximum(variance, 1)[:, None]
    chances *= allowed.reshape(chances.shape)
    cumulative = np.cumsum(chances[:, None] * np.exp(tilt[:, :, None] * margin), axis=2)
    cumulative *= QUANTILES / cumulative[:, :, -1:]
    # The last edge of each table is the first of the next, so that one difference gives every score's width.
    edges = np.rint(cumulative).astype(np.int32)
    edges += QUANTILES * np.arange(tilt.size, dtype=np.int32).reshape(count, -1, 1)
    widths = np.diff(edges.ravel(), prepend=np.int32(0))
    used = np.flatnonzero(widths > 0)  # most scores are too rare to have a quantile
    scores = np.tile((home_goals << 4 | away_goals).astype(np.uint8), tilt.size)
    return np.repeat(scores[used], widths[used]).reshape(count, -1, QUANTILES)
