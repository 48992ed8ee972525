"""A trained model: one network for each input level, for the leagues and for the cups."""

import copy
import io
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from matchweek.football.records import Stage
from matchweek.football.season.rules import shipped_rules
from matchweek.predictor.cup_features import mirrored
from matchweek.predictor.families import family_of
from matchweek.predictor.features import Examples, Topic, matrix, sides_of, usable_levels
from matchweek.predictor.forecast import Forecast, Level
from matchweek.predictor.network import Network, chances
from matchweek.predictor.pace import paces, slowed
from matchweek.predictor.scorelines import at_pace, chances_of, full_forecast, scorelines
from matchweek.predictor.ties import goes_through

# No bookmaker prices a league match beyond this, and no forecast should claim more.
MOST_LOG_ODDS = 5.0
_SIDES_SWAPPED = [2, 1, 0, 3]  # the columns home, draw, away and over 2.5, with home and away exchanged


def evaluate(network: Network, inputs: NDArray[np.float32]) -> NDArray[np.float64]:
    """Home, draw, away and over 2.5 for each row of features."""
    # In double precision, so that rounding does not make a forecast depend on which other matches share its batch.
    with torch.no_grad():
        log_odds = copy.deepcopy(network).double()(torch.from_numpy(inputs).double())
        return chances(log_odds.clamp(-MOST_LOG_ODDS, MOST_LOG_ODDS)).numpy()


@lru_cache(maxsize=4)  # a pass asks for the same ones dozens of times, and nothing trains a stored network further
def _networks_of(weights: bytes) -> Mapping[str, Network]:
    states: dict[str, dict[str, torch.Tensor]] = {}
    with np.load(io.BytesIO(weights), allow_pickle=False) as arrays:
        for key, array in arrays.items():
            level, name = key.split(".", 1)
            states.setdefault(level, {})[name] = torch.from_numpy(array)
    networks = {level: Network(state["prior"]) for level, state in states.items()}
    for level, network in networks.items():
        network.load_state_dict(states[level])
    return networks


class Model:
    """The networks, and a summary that is stored as JSON: what they were trained on, their inputs and scores."""

    def __init__(self, networks: Mapping[str, Network], summary: dict[str, Any]) -> None:
        self._networks = networks
        self.summary = summary

    def joined(self, cups: "Model") -> "Model":
        """This model with the networks of one for the cups, whose summary goes under "cups"."""
        return Model({**self._networks, **cups._networks}, self.summary | {"cups": cups.summary})

    def weights(self) -> bytes:
        """The networks' weights as the bytes of an .npz file."""
        arrays: dict[str, Any] = {}
        for network_name, network in self._networks.items():
            for name, tensor in network.state_dict().items():
                arrays[f"{network_name}.{name}"] = tensor.numpy()
        file = io.BytesIO()
        np.savez(file, **arrays)
        return file.getvalue()

    @classmethod
    def load(cls, weights: bytes, summary: dict[str, Any]) -> "Model":
        """The model with these `weights` and this summary."""
        return cls(_networks_of(weights), summary)

    @staticmethod
    def _by_level(examples: Examples, best: Level) -> Iterator[tuple[Level, NDArray[np.bool_], Examples]]:
        """For each level in use: the level, a mask of its matches, and those matches."""
        usable = usable_levels(examples, best)
        for level in Level:
            rows = usable == level.value
            if rows.any():
                yield level, rows, examples.where(rows)

    def chances(self, examples: Examples, level: Level) -> NDArray[np.float64]:
        """Home, draw, away and over 2.5 for each match, at the best level up to `level` that its data allows."""
        table, pace = self._slow_chances(examples, level), paces(examples)
        fast = pace > 1
        if fast.any():
            table[fast] = chances_of(at_pace(table[fast], pace[fast]))
        return table

    def _slow_chances(self, examples: Examples, level: Level) -> NDArray[np.float64]:
        """`chances` as they would be at a pace of 1."""
        table = np.empty((len(examples.matches), 4))
        for usable, rows, group in self._by_level(slowed(examples), level):
            table[rows] = self._evaluate(group, usable)
        return table

    def _evaluate(self, examples: Examples, level: Level, without: Topic | None = None) -> NDArray[np.float64]:
        """`evaluate` for matches of one level, perhaps with a topic's features zeroed."""

        family = family_of(examples)

        def run(some: Examples) -> NDArray[np.float64]:
            columns = family.features(some, level)
            kept = np.array([without is None or column.topic is not without for column in columns])
            return evaluate(self._networks[family.network_name(level)], matrix(columns) * kept)

        table = run(examples)
        # On neutral ground it must not matter which club is named first.
        neutral = np.array([match.details.neutral for match in examples.matches])
        if neutral.any():
            other_way_round = run(mirrored(examples.where(neutral)))[:, _SIDES_SWAPPED]
            table[neutral] = (table[neutral] + other_way_round) / 2
        return table

    def probabilities(self, examples: Examples, level: Level) -> NDArray[np.float64]:
        """Home, draw and away for each match."""
        return self.chances(examples, level)[:, :3]

    def scorelines(self, examples: Examples) -> NDArray[np.float64]:
        """Probabilities by [match, home goals, away goals], without the matches' own odds."""
        table, pace = self._slow_chances(examples, Level.HISTORY), paces(examples)
        return at_pace(table, pace) if (pace > 1).any() else scorelines(table)

    def forecast(self, examples: Examples, level: Level) -> list[Forecast]:
        """Each match's full forecast, at the best level up to `level` that its data allows. It has no reasons."""
        forecasts: dict[int, Forecast] = {}
        for usable, rows, group in self._by_level(examples, level):
            forecasts.update(zip(np.flatnonzero(rows).tolist(), self._forecasts(group, usable), strict=True))
        return [forecasts[row] for row in range(len(forecasts))]

    def _forecasts(self, examples: Examples, level: Level) -> Iterator[Forecast]:
        """`forecast` for matches of one level."""
        pace, examples = paces(examples), slowed(examples)
        table = self._evaluate(examples, level)
        grids = list(scorelines(table))
        for row in np.flatnonzero(pace > 1).tolist():
            faster = at_pace(table[[row]], pace[[row]])
            grids[row], table[row] = faster[0], chances_of(faster)[0]
        for row, grid in enumerate(grids):
            forecast = full_forecast(level, table[row, :3].tolist(), grid)
            yield forecast._replace(p_through=_through(examples, row, grid)) if examples.are_international else forecast

    def effects(self, examples: Examples) -> list[dict[Topic, float]]:
        """For each match's forecast without its odds, how far p_home - p_away falls as each topic is zeroed."""
        found: list[dict[Topic, float]] = [{} for _ in examples.matches]
        for level, rows, group in self._by_level(slowed(examples), Level.HISTORY):
            table = self._evaluate(group, level)
            topics = {feature.topic for feature in family_of(group).features(group, level)}
            for topic in Topic:
                if topic not in topics:
                    continue
                falls = (table - self._evaluate(group, level, topic)) @ [1, 0, -1, 0]
                for row, fall in zip(np.flatnonzero(rows).tolist(), falls.tolist(), strict=True):
                    found[row][topic] = fall
        return found


def _through(examples: Examples, row: int, grid: NDArray[np.float64]) -> float | None:
    """The home side's chance of winning the tie that a cup match decides, or None if it decides none yet."""
    match, (home, away) = examples.matches[row], sides_of(examples, "first_leg_goals")[:, row].tolist()
    if match.stage is Stage.PLAYOFF and match.details.leg is None:
        return goes_through(grid, (0, 0), away_goals=False)
    if np.isnan(home):
        return None
    knockout = shipped_rules(match.league, match.season).phases.knockout
    rules = knockout.round_named(match.details.round) if knockout else None
    return goes_through(grid, (int(home), int(away)), away_goals=rules is not None and rules.has_away_goals)
