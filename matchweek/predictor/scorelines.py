"""A distribution over scores that agrees with a forecast's probabilities."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from matchweek.predictor.forecast import Forecast, Level
from matchweek.ratings.strengths.evidence import GOALS_AT_EVEN_OVER, GOALS_PER_OVER_LOGIT

GOALS = np.arange(11)  # a side scores more than ten about once in 100,000 matches
MANY_GOALS = np.arange(16)  # in a league of high pace; the simulation keeps a side's goals in four bits
MARGINS = np.arange(-GOALS[-1], GOALS[-1] + 1)

# By the likelihood of the scores of ten leagues, 2010/11 to 2018/19.
_LOG_ODDS_PER_LOG_RATIO = 1.25  # log(p_home / p_away) over log(home rate / away rate) * sqrt(total)
_BOTH_SCORE_BOOST = 1.05  # a side fails to score less often than a Poisson distribution says
_TOTAL_SHARE = 0.97  # of the expected goals; the boost adds the rest
_FITTING_ROUNDS = 12
_PACE_RANGE = 0.5, 8.0  # wider than that of any forecast
_PACE_HALVINGS = 18  # then no score's chance is out by as much as 0.0001


@cache
def _regions(size: int) -> tuple[NDArray[np.bool_], NDArray[np.bool_], NDArray[np.bool_]]:
    """Masks of a grid of scores: of the three outcomes, of over 2.5 goals, and of both sides scoring."""
    home, away = np.indices((size, size))
    return np.array([home > away, home == away, home < away]), home + away > 2, (home > 0) & (away > 0)


def is_margin(size: int) -> NDArray[np.float64]:
    """By [score, margin], 1 where a score of a grid has one of the MARGINS. Wider ones count as the widest."""
    home, away = np.indices((size, size)).reshape(2, -1, 1)
    return np.asarray(np.clip(home - away, MARGINS[0], MARGINS[-1]) == MARGINS, float)


OUTCOMES, OVER, _ = _regions(len(GOALS))
IS_MARGIN = is_margin(len(GOALS))


def scorelines(chances: NDArray[np.float64]) -> NDArray[np.float64]:
    """For rows of home, draw, away and over 2.5: probabilities by [match, home goals, away goals].

    Two Poisson distributions of about the right means are rescaled, by iterative proportional fitting, until the
    outcomes have exactly their probabilities and over 2.5 all but exactly.
    """
    return _fitted(_poisson(chances, 1.0, GOALS), chances)


def at_pace(chances: NDArray[np.float64], pace: NDArray[np.float64]) -> NDArray[np.float64]:
    """`scorelines` up to MANY_GOALS, for matches with `pace` times the goals that their chances imply.

    The odds of a home win against an away win stay. Draws and low scores become about as rare as Poisson says.
    """
    grids = _poisson(chances, pace, MANY_GOALS)
    fast, slow = chances_of(grids), chances_of(_poisson(chances, 1.0, MANY_GOALS))
    home, draw, away, over = chances.T
    # Professional sides draw more often than Poisson says. With many goals nobody can play for a draw, so that fades.
    draw = fast[:, 1] * (draw / slow[:, 1]) ** (1 / pace**2)
    under = (1 - over) * (1 - fast[:, 3]) / (1 - slow[:, 3])
    decided = (1 - draw) / (home + away)
    return _fitted(grids, np.column_stack([home * decided, draw, away * decided, 1 - under]))


def with_goals(chances: NDArray[np.float64], goals: NDArray[np.float64]) -> NDArray[np.float64]:
    """The scorelines, up to MANY_GOALS, that a stored forecast was made from.

    A forecast keeps its chances and its expected goals but not its pace, so that is found by bisection.
    """
    totals = MANY_GOALS[:, None] + MANY_GOALS
    low, high = (np.full(len(chances), bound) for bound in _PACE_RANGE)
    for _ in range(_PACE_HALVINGS):
        pace = np.sqrt(low * high)
        grids = _fitted(_poisson(chances, pace, MANY_GOALS), chances)
        has_too_few = (grids * totals).sum(axis=(1, 2)) < goals
        low, high = np.where(has_too_few, pace, low), np.where(has_too_few, high, pace)
    return grids


def chances_of(grids: NDArray[np.float64]) -> NDArray[np.float64]:
    """Home, draw, away and over 2.5 for each grid of scores."""
    outcomes, over, _ = _regions(grids.shape[-1])
    sums = np.column_stack([grids[:, region].sum(axis=1) for region in (*outcomes, over)])
    return np.asarray(sums / grids.sum(axis=(1, 2))[:, None])


def _poisson(
    chances: NDArray[np.float64], pace: NDArray[np.float64] | float, goals: NDArray[np.int64]
) -> NDArray[np.float64]:
    """Weights by [match, home goals, away goals], from two Poisson distributions of about the right means."""
    home, _, away, over = chances.T
    over_logit = np.log(over / (1 - over))
    total = pace * _TOTAL_SHARE * GOALS_AT_EVEN_OVER * np.exp(over_logit * GOALS_PER_OVER_LOGIT / GOALS_AT_EVEN_OVER)
    ratio = (home / away) ** (1 / (_LOG_ODDS_PER_LOG_RATIO * np.sqrt(total)))  # of the home side's rate to the other's
    rates = total * np.array([ratio, np.ones_like(ratio)]) / (1 + ratio)  # [side, match]
    factorials = np.cumprod(np.maximum(goals, 1))
    home_goals, away_goals = rates[..., None] ** goals / factorials
    _, _, both_score = _regions(len(goals))
    return np.asarray(home_goals[:, :, None] * away_goals[:, None, :] * _BOTH_SCORE_BOOST**both_score)


def _fitted(weights: NDArray[np.float64], chances: NDArray[np.float64]) -> NDArray[np.float64]:
    """The weights of each match's scores, rescaled to its chances."""
    outcomes, is_over, _ = _regions(weights.shape[-1])
    grid, over = weights.reshape(-1, is_over.size), chances[:, 3]
    # Scores with the same outcome on the same side of 2.5 goals are rescaled alike, so only their totals are fitted.
    is_in_part = (np.array([is_over, ~is_over])[:, None] & outcomes).reshape(6, -1).astype(float)
    totals = (is_in_part @ grid.T).reshape(2, 3, -1)  # [over or under, outcome, match]
    fitted, over_or_under = totals.copy(), np.array([over, 1 - over])
    for _ in range(_FITTING_ROUNDS):
        fitted *= (over_or_under / fitted.sum(axis=1))[:, None]
        fitted *= chances[:, :3].T / fitted.sum(axis=0)
    return np.asarray(grid * ((fitted / totals).reshape(6, -1).T @ is_in_part)).reshape(weights.shape)


def even_scorelines(count: int) -> NDArray[np.float64]:
    """`scorelines` for matches of which nothing is known: a quarter are drawn, and half have over 2.5 goals."""
    return scorelines(np.tile([0.375, 0.25, 0.375, 0.5], (count, 1)))


def likeliest(grid: NDArray[np.float64], count: int = 3) -> tuple[tuple[int, int, float], ...]:
    """The most probable scores of one match, as home goals, away goals and probability."""
    scores = [divmod(cell, len(grid)) for cell in np.argsort(-grid, axis=None, kind="stable")[:count].tolist()]
    return tuple((home, away, float(grid[home, away])) for home, away in scores)


def full_forecast(level: Level, outcomes: Sequence[float], grid: NDArray[np.float64]) -> Forecast:
    """A forecast from its home, draw and away probabilities and its grid of `scorelines`."""
    p_home, p_draw, p_away = outcomes
    goals, (_, over, both_score) = np.arange(len(grid)), _regions(len(grid))
    return Forecast(
        level,
        p_home,
        p_draw,
        p_away,
        home_xg=float(grid.sum(axis=1) @ goals),
        away_xg=float(grid.sum(axis=0) @ goals),
        p_over=float(grid[over].sum()),
        p_both_score=float(grid[both_score].sum()),
        scores=likeliest(grid),
    )
