"""A club's Elo after each of its matches."""

import datetime as dt
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from matchweek.football.competitions import Competition
from matchweek.ratings.arrays import Floats, Ints


class EloPoint(NamedTuple):
    """A club's Elo after one match."""

    day: dt.date
    elo: float
    gain: float  # from this match alone
    match: int
    league: Competition
    season: int


@dataclass(frozen=True, eq=False)
class EloPoints:
    """A club's league and cup matches, oldest first. They are held as columns, since a site shows over 100,000."""

    days: Ints  # as ordinals
    elos: Floats
    gains: Floats
    matches: Ints  # their ids
    league_numbers: Ints  # places in `competitions`
    seasons: Ints
    venues: NDArray[np.str_]  # home, away or neutral
    opponents: NDArray[np.object_]  # their names, as in the data's columns
    goals: Ints  # [match, for and against], after 90 minutes
    competitions: Sequence[Competition]

    def __len__(self) -> int:
        return len(self.days)

    def __getitem__(self, row: int) -> EloPoint:
        day, league = dt.date.fromordinal(self.days.item(row)), self.competitions[self.league_numbers.item(row)]
        ratings = self.elos.item(row), self.gains.item(row)
        return EloPoint(day, *ratings, self.matches.item(row), league, self.seasons.item(row))

    def __iter__(self) -> Iterator[EloPoint]:
        return (self[row] for row in range(len(self)))

    @property
    def are_in_leagues(self) -> NDArray[np.bool_]:
        """Whether each match was in a league, and not a cup."""
        return np.array([not competition.is_cup for competition in self.competitions], np.bool_)[self.league_numbers]

    def of_matches(self, ids: Sequence[int]) -> list[EloPoint]:
        """Return the points of those of some matches that are rated."""
        return [self[row] for row in np.flatnonzero(np.isin(self.matches, ids)).tolist()]

    def has_season(self, league: Competition, season: int) -> bool:
        """Whether the club played in a competition's season."""
        numbers = set(self.league_numbers[self.seasons == season].tolist())
        return any(self.competitions[number] is league for number in numbers)

    @property
    def stamp(self) -> bytes:
        """A value that changes with any of them."""
        figures = self.days, self.elos, self.gains, self.league_numbers, self.seasons, self.venues, self.goals
        names = "\n".join([*self.opponents.tolist(), *(competition.id for competition in self.competitions)])
        return b"".join([*(column.tobytes() for column in figures), names.encode()])


def no_points() -> EloPoints:
    """Return the points of a club whose matches are not read."""
    whole, real = np.empty(0, np.int64), np.empty(0)
    return EloPoints(
        whole, real, real, whole, whole, whole, np.empty(0, np.str_), np.empty(0, object), whole.reshape(0, 2), ()
    )
