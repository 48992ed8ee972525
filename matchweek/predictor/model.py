"""A trained model: one network for each input level."""

import copy
import io
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from matchweek.predictor.features import Examples, Topic, features, matrix, usable_levels
from matchweek.predictor.forecast import Forecast, Level
from matchweek.predictor.network import Network, chances
from matchweek.predictor.reasons import reasons
from matchweek.predictor.scorelines import full_forecast, scorelines

# No bookmaker prices a league match beyond this, and no forecast should claim more.
MOST_LOG_ODDS = 5.0


def evaluate(network: Network, inputs: NDArray[np.float32]) -> NDArray[np.float64]:
    """Home, draw, away and over 2.5 for each row of features."""
    # In double precision, so that rounding does not make a forecast depend on which other matches share its batch.
    with torch.no_grad():
        return chances(
            copy.deepcopy(network).double()(torch.from_numpy(inputs).double()).clamp(-MOST_LOG_ODDS, MOST_LOG_ODDS)
        ).numpy()


class Model:
    """The networks, and a summary that is stored as JSON: what they were trained on, their inputs and scores."""

    def __init__(self, networks: Mapping[Level, Network], summary: dict[str, Any]) -> None:
        self._networks = networks
        self.summary = summary

    def weights(self) -> bytes:
        """The networks' weights as the bytes of an .npz file."""
        arrays: dict[str, Any] = {
            f"{level}.{name}": tensor.numpy()
            for level, network in self._networks.items()
            for name, tensor in network.state_dict().items()
        }
        file = io.BytesIO()
        np.savez(file, **arrays)
        return file.getvalue()

    @classmethod
    def load(cls, weights: bytes, summary: dict[str, Any]) -> "Model":
        """The model with these `weights` and this summary."""
        states: dict[Level, dict[str, torch.Tensor]] = {}
        with np.load(io.BytesIO(weights), allow_pickle=False) as arrays:
            for key, array in arrays.items():
                level, name = key.split(".", 1)
                states.setdefault(Level(level), {})[name] = torch.from_numpy(array)
        networks = {level: Network(state["prior"]) for level, state in states.items()}
        for level, network in networks.items():
            network.load_state_dict(states[level])
        return cls(networks, summary)

    @staticmethod
    def _by_level(examples: Examples, best: Level) -> Iterator[tuple[Level, NDArray[np.bool_], Examples]]:
        """For each level in use: the level, a mask of its matches, and those matches."""
        usable = usable_levels(examples, best)
        for level in Level:
            if (rows := usable == level.value).any():
                yield level, rows, examples.where(rows)

    def chances(self, examples: Examples, level: Level) -> NDArray[np.float64]:
        """Home, draw, away and over 2.5 for each match, at the best level up to `level` that its data allows."""
        table = np.empty((len(examples.matches), 4))
        for usable, rows, group in self._by_level(examples, level):
            table[rows] = evaluate(self._networks[usable], matrix(features(group, usable)))
        return table

    def probabilities(self, examples: Examples, level: Level) -> NDArray[np.float64]:
        """Home, draw and away for each match."""
        return self.chances(examples, level)[:, :3]

    def scorelines(self, examples: Examples) -> NDArray[np.float64]:
        """Probabilities by [match, home goals, away goals], without the matches' own odds."""
        return scorelines(self.chances(examples, Level.HISTORY))

    def forecast(self, examples: Examples, level: Level) -> list[Forecast]:
        """Each match's full forecast, at the best level up to `level` that its data allows."""
        forecasts: dict[int, Forecast] = {}
        for usable, rows, group in self._by_level(examples, level):
            forecasts.update(zip(np.flatnonzero(rows).tolist(), self._explained(group, usable), strict=True))
        return [forecasts[row] for row in range(len(forecasts))]

    def _explained(self, examples: Examples, level: Level) -> Iterator[Forecast]:
        """Forecasts with reasons. A topic's effect is how the forecast changes when its features are zeroed."""
        network, columns = self._networks[level], features(examples, level)
        inputs = matrix(columns)
        table = evaluate(network, inputs)
        leads, effects = {}, {}
        for topic in Topic:
            about = np.array([column.topic is topic for column in columns])
            if about.any():
                without = evaluate(network, inputs * ~about)
                leads[topic] = inputs[:, about].sum(axis=1)
                effects[topic] = (table - without) @ [1, 0, -1, 0]
        for row, grid in enumerate(scorelines(table)):
            said = reasons(
                {topic: float(values[row]) for topic, values in leads.items()},
                {topic: float(values[row]) for topic, values in effects.items()},
            )
            yield full_forecast(level, table[row, :3].tolist(), grid, said)
