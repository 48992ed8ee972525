"""Training, and the checks that a model must pass before it serves."""

import hashlib
from collections.abc import Iterable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from matchweek.errors import MatchweekError
from matchweek.predictor.adam import Adam
from matchweek.predictor.evaluation import scoring
from matchweek.predictor.evaluation.baselines import elo_inputs, fit_softmax, softmax
from matchweek.predictor.families import ACROSS_POOLS, family_of
from matchweek.predictor.features import Examples, matrix, usable_levels
from matchweek.predictor.forecast import FEWEST_MATCHES, Level
from matchweek.predictor.model import Model, evaluate
from matchweek.predictor.network import Network
from matchweek.ratings.odds import implied_table

HOLDOUT_SHARE = 0.15
LARGEST_HOLDOUT = 8000  # two seasons of ten leagues
SMALLEST_HOLDOUT = 150  # to compare with Elo: fewer may be just the last rounds of one season, which are erratic
DECISIVE_HOLDOUT = 5000  # on fewer matches, a loss to Elo counts only if it is beyond chance
SANE_BIAS = 0.05  # the most that an outcome's mean probability may miss its rate by, beyond chance
WARM_UP_STEPS = 10
_MATCHES_AT_A_TIME = 5000  # whose features are worked out, so that their inputs stay in the processor's cache


class Hyperparameters(NamedTuple):
    """Training's settings, chosen by the walk-forward scores to 2018/19 that `matchweek tune --recipe` prints."""

    steps: int = 100  # without the holdout, and as many again with it
    batch: int = 1024
    learning_rate: float = 0.02
    caution: float = 5000.0  # with this many matches the rate is halved; with few, the network hardly moves
    shrinkage: float = 100.0  # the weight of the correction's size, against the summed loss of all matches
    half_life_years: float = 6.0
    market_share: float = 0.6  # of the target, where a finished match has odds; the rest is what happened


# The cups' fixed forecast is rougher than the leagues', so their networks are let further from it.
CUP_HYPERPARAMETERS = Hyperparameters(shrinkage=20.0)


class LevelData(NamedTuple):
    """The matches that one level learns from, oldest first."""

    rows: NDArray[np.int64]  # their places among all the examples
    names: list[str]  # of the features
    inputs: NDArray[np.float32]  # [match, feature]
    prior: NDArray[np.float32]  # [feature, output]
    targets: NDArray[np.float32]  # home, draw, away, over 2.5
    days: NDArray[np.int64]
    target_noise: float  # the variance of the targets, as a share of that of bare results


class TrainingData:
    """Played matches in date order, prepared once so that a backtest can train on more of them each season."""

    def __init__(self, examples: Examples, settings: Hyperparameters | None = None) -> None:
        self.examples = examples
        self.family = family_of(examples)
        self.settings = settings or (CUP_HYPERPARAMETERS if self.family is ACROSS_POOLS else Hyperparameters())
        self.happened = scoring.outcomes(examples.matches)
        self.elo = elo_inputs(examples)
        over = [sum(match.score) > 2 for match in examples.matches]
        self.actual = np.column_stack([np.eye(3)[self.happened], over])  # home, draw, away, over 2.5: 1 or 0
        self._days = np.array([match.date.toordinal() for match in examples.matches], np.int64)
        self._levels: dict[Level, LevelData] = {}
        self._elo_weights: dict[int, scoring.Floats] = {}

    def elo_weights(self, count: int) -> scoring.Floats:
        """The weights of a softmax on Elo alone, fitted to the first `count` matches."""
        if count not in self._elo_weights:
            self._elo_weights[count] = fit_softmax(self.elo[:count], self.happened[:count])
        return self._elo_weights[count]

    @cached_property
    def _implied_by_odds(self) -> scoring.Floats:
        return implied_table(match.odds for match in self.examples.matches)

    @cached_property
    def _soft_targets(self) -> scoring.Floats:
        """Targets that mix each result with the match's odds, which are a far less noisy guide to its true chances."""
        closing = implied_table(match.closing for match in self.examples.matches)[:, :4]
        market = np.where(np.isnan(closing), self._implied_by_odds[:, :4], closing)
        return np.asarray(self.actual + self.settings.market_share * np.nan_to_num(market - self.actual))

    def for_level(self, level: Level) -> LevelData:
        """The features and targets of the matches that have the data for a level."""
        if level not in self._levels:
            implied = self._implied_by_odds if level is Level.MARKET else None
            usable = usable_levels(self.examples, level, implied) == level.value
            rows = np.flatnonzero(usable)
            columns = self.family.features(self.examples.at_rows(rows[:0]), level)
            inputs = np.empty((len(rows), len(columns)), np.float32)
            for first in range(0, len(rows), _MATCHES_AT_A_TIME):
                some = slice(first, first + _MATCHES_AT_A_TIME)
                inputs[some] = matrix(self.family.features(self.examples.at_rows(rows[some]), level))
            has_odds = level is not Level.RESULTS and self.family.has_odds
            targets = (self._soft_targets if has_odds else self.actual)[usable].astype(np.float32)
            target_noise = (1 - self.settings.market_share) ** 2 if has_odds else 1.0
            prior = np.array([column.prior for column in columns], np.float32)
            names = [column.name for column in columns]
            self._levels[level] = LevelData(rows, names, inputs, prior, targets, self._days[rows], target_noise)
        return self._levels[level]

    def digest(self, count: int, level: Level) -> str:
        """A hash of all that a level's training on the first `count` matches reads."""
        data = self.for_level(level)
        rows = slice(np.searchsorted(data.rows, count))
        digest = hashlib.sha256(f"{level} {data.names} {self.settings}".encode())
        of_level = data.rows[rows], data.inputs[rows], data.targets[rows], data.days[rows]
        for array in (*of_level, self.elo[:count], self.actual[:count]):
            digest.update(array.tobytes())
        return digest.hexdigest()


def _binary_targets(targets: NDArray[np.float32]) -> tuple[Tensor, Tensor]:
    """The targets of the network's three outputs, and their weights in the loss.

    They are home or away where it was not a draw, draw or not, and over or under 2.5 goals. The log loss of the three
    outcomes is the sum of the first two's.
    """
    home, draw, away, over = torch.from_numpy(targets).unbind(dim=1)
    binary = torch.stack([home / (home + away).clamp(min=1e-6), draw, over], dim=1)
    return binary, torch.stack([home + away, torch.ones_like(home), torch.ones_like(home)], dim=1)


def _fit(network: Network, data: LevelData, count: int, settings: Hyperparameters, generator: torch.Generator) -> None:
    """Train the network further on the first `count` matches. Recent ones come up more often in the minibatches."""
    if count == 0:
        return
    years = (data.days[count - 1] - data.days[:count]) / 365.25
    recency = torch.from_numpy(0.5 ** (years / settings.half_life_years))
    inputs = torch.from_numpy(data.inputs)
    targets, weights = _binary_targets(data.targets[:count])
    penalty = settings.shrinkage * data.target_noise / float(recency.sum())
    top_rate = settings.learning_rate * count / (count + settings.caution)
    # Evenly spaced draws, shuffled: each match appears as often as its weight says, without sampling noise.
    draws = settings.steps * settings.batch
    shares = (recency.cumsum(0) / recency.sum()).numpy()
    spaced = torch.from_numpy(
        shares.searchsorted((np.arange(draws) + 0.5) / draws)
    )  # NumPy's uses that they are sorted
    batches = spaced[torch.randperm(draws, generator=generator)].view(settings.steps, -1)
    optimiser = Adam(network.parameters())
    for step, batch in enumerate(batches):
        log_odds = network(inputs.index_select(0, batch))
        loss = functional.binary_cross_entropy_with_logits(
            log_odds, targets.index_select(0, batch), weights.index_select(0, batch), reduction="sum"
        )
        optimiser.zero_grad()
        torch.autograd.backward(loss / settings.batch)
        network.penalise_correction(penalty)
        optimiser.step(learning_rate=top_rate * min((step + 1) / WARM_UP_STEPS, 1 - step / settings.steps))


def _require_enough(count: int) -> None:
    if count < FEWEST_MATCHES:
        raise MatchweekError(f"training needs {FEWEST_MATCHES} played matches, and there are {count}")


def _check_against_elo(level: Level, ours: scoring.Floats, elo: scoring.Floats) -> None:
    """Raise MatchweekError if our RPS on the holdout is worse than Elo's."""
    if len(ours) < SMALLEST_HOLDOUT:
        return
    gap = scoring.paired_interval(ours, elo)
    # On scores alone a sound model leads Elo by so little that even a large holdout can put it behind.
    decisive = len(ours) >= DECISIVE_HOLDOUT and level is not Level.RESULTS
    if gap.mean > (0 if decisive else gap.margin):
        raise MatchweekError(
            f"the new {level} model lost to Elo alone on the last {len(ours)} matches "
            f"(RPS {ours.mean():.4f} against {elo.mean():.4f})"
        )


def _check_sanity(level: Level, chances: scoring.Floats, actual: scoring.Floats) -> None:
    """Raise MatchweekError if the chances are not numbers, or are far from the outcomes' rates on average."""
    if not np.isfinite(chances).all():
        raise MatchweekError(f"the new {level} model gives probabilities that are not numbers")
    for name, given, happened in zip(("home wins", "draws", "away wins", "over 2.5"), chances.T, actual.T, strict=True):
        bias = scoring.paired_interval(given, happened)
        if abs(bias.mean) > SANE_BIAS + 2 * bias.margin:
            raise MatchweekError(f"the new {level} model misses the rate of {name} by {abs(bias.mean):.0%}")


def train_on(training_data: TrainingData, count: int, levels: Iterable[Level], seed: int = 0) -> Model:
    """A model of these levels from the first `count` matches.

    Each network learns from all but the latest matches (the holdout), is scored on those beside a softmax on Elo alone,
    and then learns from them too.
    """
    _require_enough(count)
    held_from = count - min(round(count * HOLDOUT_SHARE), LARGEST_HOLDOUT)
    elo_weights = training_data.elo_weights(held_from)
    networks: dict[str, Network] = {}
    names: dict[str, list[str]] = {}
    scores: dict[str, dict[str, Any]] = {}
    for level in levels:
        data = training_data.for_level(level)
        split, end = np.searchsorted(data.rows, [held_from, count]).tolist()
        generator = torch.Generator().manual_seed(seed)
        network = Network(torch.from_numpy(data.prior), generator)
        networks[training_data.family.network_name(level)], names[level.value] = network, data.names
        _fit(network, data, split, training_data.settings, generator)
        if split == end:
            continue
        held, happened = data.rows[split:end], training_data.happened[data.rows[split:end]]
        ours = scoring.rps(evaluate(network, data.inputs[split:end])[:, :3], happened)
        elo = scoring.rps(softmax(training_data.elo[held], elo_weights), happened)
        _check_against_elo(level, ours, elo)
        _fit(network, data, end, training_data.settings, generator)
        _check_sanity(level, evaluate(network, data.inputs[split:end]), training_data.actual[held])
        scores[level.value] = {
            "holdout_matches": len(held),
            "holdout_rps": float(ours.mean()),
            "elo_rps": float(elo.mean()),
        }
    # The summary's top-level scores are those of the best level that needs no odds for the match itself.
    headline = scores.get(Level.HISTORY) or scores.get(Level.RESULTS) or scores.get(Level.MARKET) or {}
    trained_through = training_data.examples.matches[count - 1].date.isoformat()
    summary = {"matches": count, "trained_through": trained_through, "seed": seed, **headline, "levels": scores}
    return Model(networks, summary | {"features": names})


def train(examples: Examples, cups: Examples, seed: int = 0) -> Model:
    """A model of every level from played league and cup matches, each in date order.

    Raises MatchweekError if it is not fit to serve the leagues.
    """
    _require_enough(len(examples.matches))
    leagues = train_on(TrainingData(examples), len(examples.matches), Level, seed)
    return leagues.joined(_train_for_cups(cups, seed))


def _train_for_cups(cups: Examples, seed: int) -> Model:
    """The cups' networks. With too few matches, or if training goes wrong, they give their fixed forecast alone."""
    try:
        _require_enough(len(cups.matches))
        return train_on(TrainingData(cups), len(cups.matches), ACROSS_POOLS.levels, seed)
    except MatchweekError as error:
        return untrained(cups, str(error), seed)


def untrained(like: Examples, cause: str, seed: int = 0) -> Model:
    """A model for matches of the same kind as these, whose networks give their fixed forecast alone."""
    family, no_matches = family_of(like), like.where(np.zeros(len(like.matches), np.bool_))
    networks = {}
    for level in family.levels:
        prior = torch.tensor([feature.prior for feature in family.features(no_matches, level)])
        networks[family.network_name(level)] = Network(prior, torch.Generator().manual_seed(seed))
    return Model(networks, {"untrained": cause})
