"""Forecasts of past seasons as they would have been made, by a model trained anew before each."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from matchweek.errors import MatchweekError
from matchweek.predictor.evaluation.baselines import seasons_of
from matchweek.predictor.evaluation.scoring import Floats
from matchweek.predictor.features import Examples, usable_levels
from matchweek.predictor.forecast import Level
from matchweek.predictor.model import Model
from matchweek.predictor.training import TrainingData, train_on

# Gives the weights that are kept under a hash, or else those of the training that it is handed.
KeptWeights = Callable[[str, Callable[[], bytes]], bytes]


class WalkForwardResult(NamedTuple):
    chances: Floats  # home, draw, away and over 2.5; NaN where there was no model
    failures: list[str]


def walk_forward(
    training_data: TrainingData,
    wanted: Examples,
    level: Level,
    first: Model | None = None,
    kept: KeptWeights | None = None,
) -> WalkForwardResult:
    """Forecast each season of the wanted matches with a model trained on the matches before it.

    As in the daemon, a season whose training fails is served by the model before. The levels' networks are
    independent, so only those that a season's matches need are trained. `first` serves until one can be.
    """
    usable = usable_levels(wanted, level)
    walk = WalkForwardResult(np.full((len(wanted.matches), 4), np.nan), [])
    models: dict[Level, Model] = dict.fromkeys(Level, first) if first else {}
    for season, of_season, opening in seasons_of(wanted.matches):
        count = training_data.examples.count_before(opening)
        for needed in map(Level, np.unique(usable[of_season])):
            try:
                models[needed] = _model(training_data, count, needed, kept)
            except MatchweekError as error:
                fate = "keeps the earlier model" if needed in models else "is left out"
                if first is None or models[needed] is not first:
                    walk.failures.append(f"{season} at the {needed} level {fate}: {error}")
            if needed in models:
                rows = of_season & (usable == needed.value)
                walk.chances[rows] = models[needed].chances(wanted.where(rows), needed)
    return walk


def _model(training_data: TrainingData, count: int, level: Level, kept: KeptWeights | None) -> Model:
    """Return a level's model from the first `count` matches. It is trained unless it is `kept`."""
    if kept is None:
        return train_on(training_data, count, [level])
    weights = kept(training_data.digest(count, level), lambda: train_on(training_data, count, [level]).weights())
    return Model.load(weights, {})
