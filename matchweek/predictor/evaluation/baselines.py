"""The forecasters that the network is measured against."""

import datetime as dt
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from matchweek.football.records import Match
from matchweek.predictor import newton
from matchweek.predictor.evaluation.scoring import Floats, Outcomes, outcomes
from matchweek.predictor.features import Examples
from matchweek.ratings.odds import implied_table

BASE_RATES = "Base rates"
ELO = "Elo softmax"
BET365 = "Bet365"
AVERAGE_ODDS = "Average odds"
CLOSING_ODDS = "Closing odds"

_RIDGE = 0.1  # keeps the fit finite on a few matches that Elo happens to separate
# With so many matches, the fit starts from one to a sample of them, which spares it most of its steps.
_MANY_MATCHES, _SAMPLE_STEP = 50_000, 16


def base_rates(happened: Outcomes) -> Floats:
    """How often home sides win, draw and lose, with one of each added so that none is impossible."""
    return np.asarray((np.bincount(happened, minlength=3) + 1) / (len(happened) + 3))


def elo_inputs(examples: Examples) -> Floats:
    """The Elo baseline's inputs: a constant, and the home side's lead with its advantage, in units of 400."""
    gap = examples.column("home_elo") + examples.column("elo_home_advantage") - examples.column("away_elo")
    return np.column_stack([np.ones(len(gap)), gap / 400])


def softmax(inputs: Floats, weights: Floats) -> Floats:
    """Home, draw and away probabilities from inputs and the weights of `fit_softmax`."""
    odds = np.exp(weights.T @ inputs.T)  # by [outcome, match], as NumPy is slow to add along a short last axis
    return np.asarray(odds / odds.sum(axis=0)).T


def fit_softmax(inputs: Floats, happened: Outcomes) -> Floats:
    """The weights, by [input, outcome], of a multinomial logistic regression."""
    width = inputs.shape[1]
    by_input = np.ascontiguousarray(inputs.T)
    observed = (by_input @ np.eye(3)[happened]).ravel()

    def derivatives(flat: Floats) -> tuple[Floats, Floats]:
        probabilities = softmax(by_input.T, flat.reshape(width, 3)).T
        weighted = (by_input[:, None] * probabilities).reshape(3 * width, len(inputs))
        gradient = weighted.sum(axis=1) - observed
        hessian = (weighted @ inputs).repeat(3, axis=1) * np.tile(np.eye(3), (width, width)) - weighted @ weighted.T
        return gradient + _RIDGE * flat, hessian + _RIDGE * np.eye(3 * width)

    near = (
        fit_softmax(inputs[::_SAMPLE_STEP], happened[::_SAMPLE_STEP]).ravel() if len(inputs) > _MANY_MATCHES else None
    )
    return newton.minimise(derivatives, 3 * width, near).reshape(width, 3)


def seasons_of(matches: Sequence[Match]) -> Iterator[tuple[int, NDArray[np.bool_], dt.date]]:
    """For each season in order: the season, a mask of its matches, and the day of its first."""
    seasons = np.array([match.season for match in matches])
    for season in np.unique(seasons).tolist():
        yield season, seasons == season, min(match.date for match in matches if match.season == season)


def rivals(played: Examples, wanted: Examples) -> dict[str, Floats]:
    """Other forecasters' probabilities for the wanted matches, with NaN where one has none.

    The two baselines are fitted before each season to the played matches, in date order, that came before it.
    """
    happened, inputs, gaps = outcomes(played.matches), elo_inputs(played), elo_inputs(wanted)
    rates, elo = np.empty((2, len(wanted.matches), 3))
    for _, rows, opening in seasons_of(wanted.matches):
        count = played.count_before(opening)
        rates[rows] = base_rates(happened[:count])
        elo[rows] = softmax(gaps[rows], fit_softmax(inputs[:count], happened[:count]))
    return {
        BASE_RATES: rates,
        ELO: elo,
        BET365: implied_table(match.bet365 for match in wanted.matches)[:, :3],
        AVERAGE_ODDS: implied_table(match.odds for match in wanted.matches)[:, :3],
        CLOSING_ODDS: implied_table(match.closing for match in wanted.matches)[:, :3],
    }


def rivals_of_kinds(kinds: Sequence[tuple[Examples, Examples]]) -> dict[str, Floats]:
    """`rivals` for some pairs of played and wanted matches, such as the leagues' and the cups', one after another."""
    parts = [rivals(played, wanted) for played, wanted in kinds if wanted.matches]
    joined = {}
    for name in parts[0]:
        joined[name] = np.concatenate([part[name] for part in parts])
    return joined
