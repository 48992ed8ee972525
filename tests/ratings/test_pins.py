"""The ratings and features of some invented matches stay as they are.

After a change that is meant to move them, write them anew with `python -m tests.ratings.test_pins`, and read the
difference.
"""

import json
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

from matchweek.predictor.features import Examples, features, usable_levels
from matchweek.predictor.forecast import Level
from matchweek.ratings.pool import COLUMNS
from tests.invented import fold, history, result, scores_only

PINS = Path(__file__).with_name("pins.json")


def matches():
    """Three seasons of two tiers, with a newcomer, uneven rest, matches without shots or odds, and a play-off."""
    played = [result(13, 14, 0, 2, day=190, season=2021)]
    for match in history(3):
        if match.season == 2022:
            match = match._replace(**{side: 99 for side in ("home", "away") if getattr(match, side) == 27})
        if match.id % 5 == 0:
            match = match._replace(date=match.date.fromordinal(match.date.toordinal() + 3))
        played.append(scores_only(match) if match.id % 11 == 0 else match)
    return played


def digest(values):
    """The mean, the deviation, a mean that depends on the order, and the last value."""
    values = np.nan_to_num(np.array(values, float))
    figures = values.mean(), values.std(), (values * np.cos(np.arange(len(values)))).mean(), values[-1]
    return [float(f"{figure:.9g}") for figure in figures]


@cache
def measured():
    rated = fold(matches())
    after = zip(*(side for each in rated for side in (each.home, each.away)), strict=True)
    found = {f"rating {name}": digest(values) for name, values in zip(COLUMNS, after, strict=True)}
    examples = Examples([each.match for each in rated], np.array([each.prematch for each in rated]))
    for level in Level:
        usable = examples.where(usable_levels(examples, level) == level.value)
        found |= {f"{level} {feature.name}": digest(feature.values) for feature in features(usable, level)}
    return found


@pytest.mark.parametrize("group", ["rating", *Level])
def test_values_are_as_pinned(group):
    pinned = {name: values for name, values in json.loads(PINS.read_text()).items() if name.startswith(group)}
    assert [name for name in measured() if name.startswith(group)] == list(pinned)
    assert [name for name, values in pinned.items() if measured()[name] != approx(values, rel=1e-7, abs=1e-5)] == []


if __name__ == "__main__":
    lines = ",\n".join(f"  {json.dumps(name)}: {json.dumps(values)}" for name, values in measured().items())
    PINS.write_text(f"{{\n{lines}\n}}\n")
