"""Tables held as named tuples of NumPy arrays, one array a column, and the table of matches that ratings read."""

import datetime as dt
from collections.abc import Sequence
from itertools import chain
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from matchweek.football.records import Match, Prices, Stage

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Table = TypeVar("Table", bound=tuple[Any, ...])

# The fields of `Stats` that ratings read.
SHOTS = ("home_shots", "away_shots", "home_on_target", "away_on_target", "home_corners", "away_corners")
# Ratings leave a pool rounded to about a millionth, so that they can be stored in a few bytes. As the step is a power
# of two, sums of them are exact, in NumPy and in SQL alike.
STEPS_PER_UNIT = 2.0**20


def take(table: Table, rows: NDArray[Any] | slice) -> Table:
    """Some rows of a table, chosen by their numbers, a mask or a slice."""
    return type(table)(*[column[rows] for column in table])


def stack(tables: Sequence[Table]) -> Table:
    """One table with the rows of all, in order."""
    return type(tables[0])(*map(np.concatenate, zip(*tables, strict=True)))


class MatchTable(NamedTuple):
    """What ratings read of some matches, a row for each. An axis of sides has home first. NaN is "not known"."""

    id: Ints
    league: NDArray[np.str_]
    season: Ints
    day: Ints  # the date's ordinal
    clubs: Ints  # [match, side]
    goals: Floats  # [match, side]
    shots: Floats  # [match, SHOTS]
    odds: Floats  # [match, field of Prices]
    closing: Floats  # likewise
    is_playoff: NDArray[np.bool_]
    is_neutral: NDArray[np.bool_]  # its ground
    cup_load: Floats  # [match, side], as `cup_ties.with_cup_loads` gives it; 0 until then

    @classmethod
    def of(cls, matches: Sequence[Match]) -> "MatchTable":
        return cls.unplayed(matches)._replace(
            goals=_floats([(match.home_goals, match.away_goals) for match in matches], 2),
            shots=_floats([[getattr(match.stats, name) for name in SHOTS] for match in matches], len(SHOTS)),
            odds=price_table([match.odds for match in matches]),
            closing=price_table([match.closing for match in matches]),
        )

    @classmethod
    def unplayed(cls, matches: Sequence[Match]) -> "MatchTable":
        """Return a table of some matches without their goals, shots and odds."""
        count = len(matches)
        return cls(
            id=np.array([match.id for match in matches], np.int64),
            league=np.array([match.league for match in matches], np.str_),
            season=np.array([match.season for match in matches], np.int64),
            day=np.array([match.date.toordinal() for match in matches], np.int64),
            clubs=np.array([club for match in matches for club in (match.home, match.away)], np.int64).reshape(-1, 2),
            goals=np.full((count, 2), np.nan),
            shots=np.full((count, len(SHOTS)), np.nan),
            odds=np.full((count, len(Prices._fields)), np.nan),
            closing=np.full((count, len(Prices._fields)), np.nan),
            is_playoff=np.array([match.stage is Stage.PLAYOFF for match in matches], np.bool_),
            is_neutral=np.array([match.details.neutral for match in matches], np.bool_),
            cup_load=np.zeros((count, 2)),
        )


def _floats(rows: Sequence[Sequence[float | None]], width: int) -> Floats:
    return np.fromiter(chain.from_iterable(rows), np.float64, len(rows) * width).reshape(-1, width)


def price_table(prices: Sequence[Prices]) -> Floats:
    """The prices as an array by [match, field of Prices], with NaN for None."""
    return _floats(prices, len(Prices._fields))


def as_dates(days: Ints) -> NDArray[np.datetime64]:
    """The dates that have these ordinals."""
    return np.asarray(np.datetime64(dt.date.min) + (days - 1))


def football_years(days: Ints) -> Ints:
    """For each day's ordinal, the year of the latest 1 July."""
    return np.asarray((as_dates(days).astype("datetime64[M]") - 6).astype("datetime64[Y]").astype(np.int64) + 1970)


def rounded(ratings: Floats) -> Floats:
    """The ratings as users and the predictor get them. A system's own state is never rounded."""
    return np.rint(ratings * STEPS_PER_UNIT) / STEPS_PER_UNIT + 0.0  # the sum makes -0 into 0, as storing it does


def sorted_sum(rows: Floats) -> Floats:
    """The sum over the first axis, with a rounding that does not depend on the order of the rows."""
    return np.asarray(np.sort(rows, axis=0).sum(axis=0))
