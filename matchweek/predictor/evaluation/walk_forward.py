"""Forecasts of past seasons as they would have been made, by a model trained anew before each."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from matchweek.errors import MatchweekError
from matchweek.jobs import or_error
from matchweek.predictor.evaluation.baselines import seasons_of
from matchweek.predictor.evaluation.scoring import Floats
from matchweek.predictor.features import Examples, usable_levels
from matchweek.predictor.forecast import Level
from matchweek.predictor.model import Model
from matchweek.predictor.training import TrainingData, train_on


class ModelNeeded(NamedTuple):
    """A level's model from the first so many matches."""

    matches: int
    level: Level


# Gives each of some models, or the error that its training ends in.
Trainer = Callable[[TrainingData, Sequence[ModelNeeded]], Sequence[Model | MatchweekError]]


class WalkForwardResult(NamedTuple):
    chances: Floats  # home, draw, away and over 2.5; NaN where there was no model
    failures: list[str]


def train_in_turn(training_data: TrainingData, needed: Sequence[ModelNeeded]) -> list[Model | MatchweekError]:
    return [or_error(partial(train_on, training_data, count, [level])) for count, level in needed]


def walk_forward(
    training_data: TrainingData,
    wanted: Examples,
    level: Level,
    first: Model | None = None,
    train: Trainer = train_in_turn,
) -> WalkForwardResult:
    """Forecast each season of the wanted matches with a model trained on the matches before it.

    As in the daemon, a season whose training fails is served by the model before. The levels' networks are
    independent, so only those that a season's matches need are trained. `first` serves until one can be.
    """
    usable = usable_levels(wanted, level)
    parts = []  # the matches of one season at one level
    for season, of_season, opening in seasons_of(wanted.matches):
        count = training_data.examples.count_before(opening)
        for needed in map(Level, np.unique(usable[of_season])):
            parts.append((season, of_season & (usable == needed.value), ModelNeeded(count, needed)))
    trained = train(training_data, [model for *_, model in parts])

    walk = WalkForwardResult(np.full((len(wanted.matches), 4), np.nan), [])
    models: dict[Level, Model] = dict.fromkeys(Level, first) if first else {}
    for (season, rows, (_, needed)), outcome in zip(parts, trained, strict=True):
        if not isinstance(outcome, MatchweekError):
            models[needed] = outcome
        elif first is None or models[needed] is not first:
            fate = "keeps the earlier model" if needed in models else "is left out"
            walk.failures.append(f"{season} at the {needed} level {fate}: {outcome}")
        if needed in models:
            walk.chances[rows] = models[needed].chances(wanted.where(rows), needed)
    return walk
