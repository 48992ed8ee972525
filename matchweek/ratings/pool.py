"""All the ratings of one country, folded over its matches a day at a time."""

import datetime as dt
import io
import json
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from matchweek.fingerprints import fingerprint_of
from matchweek.football.records import Match
from matchweek.ratings.elo import Elo
from matchweek.ratings.form import Form
from matchweek.ratings.last_five import LastFive
from matchweek.ratings.roster import Roster
from matchweek.ratings.stakes import Stakes
from matchweek.ratings.strengths import Strengths
from matchweek.ratings.system import Day, RatingSystem, Standing

SYSTEMS: tuple[type[RatingSystem], ...] = (Elo, Form, LastFive, Strengths, Stakes)
COLUMNS: tuple[str, ...] = tuple(name for system in SYSTEMS for name in system.columns)
INPUTS: tuple[str, ...] = tuple(name for system in SYSTEMS for name in system.inputs)


class Rated(NamedTuple):
    match: Match
    prematch: NDArray[np.float32]  # INPUTS at the start of the day
    home: Standing  # COLUMNS at its end
    away: Standing


def source_digest(package: str) -> str:
    """The fingerprint of a subpackage, named as it is imported."""
    return fingerprint_of(package.removeprefix("matchweek."))


def fingerprint() -> str:
    """A hash of the rating code and its constants. Ratings stored under another are out of date."""
    return fingerprint_of("ratings", "football/odds.py")


class Pool:
    """One country's clubs, of all tiers, so that a promoted club arrives with its ratings."""

    def __init__(self) -> None:
        self.last_day: dt.date | None = None
        self._roster = Roster()
        self._systems = [system() for system in SYSTEMS]

    def play(self, matches: Sequence[Match]) -> list[Rated]:
        """Take in all the results of some days, later than the last. They come back rated in the order given.

        Many days at once are quicker, and give the same ratings to the last bit.
        """
        # Ordered by what happened, since ids and the order of arrival differ between two homes with the same data.
        keys = [(match.date, match.season, match.league, match.score) for match in matches]
        order = sorted(range(len(matches)), key=keys.__getitem__)
        rated: list[Rated] = []
        days: list[Day] = []
        for date, numbers in groupby(order, lambda number: keys[number][0]):
            if self.last_day and date <= self.last_day:
                raise ValueError(f"{date} is not after {self.last_day}, the last day played")
            fixtures = [self._roster.fixture(matches[number]) for number in numbers]
            days.append(Day(fixtures, self._roster.play(fixtures)))
            if self.last_day and date.year > self.last_day.year:
                rated += self._rate(days)
                days = []
                self._forget_before(fixtures[0].match.season - 1)
            self.last_day = date
        by_number = dict(zip(order, rated + self._rate(days), strict=True))
        return [by_number[number] for number in range(len(matches))]

    def _rate(self, days: Sequence[Day]) -> list[Rated]:
        if not days:
            return []
        previews, standings = zip(*(system.play(days) for system in self._systems), strict=True)
        played = [fixture.match for day in days for fixture in day.fixtures]
        after = _side_by_side(standings)
        return [*map(Rated, played, _joined(previews), after[::2], after[1::2])]

    def _forget_before(self, season: int) -> None:
        """Only last season bears on this one, so the state stays the same size however long the history."""
        departed = self._roster.forget_before(season)
        for system in self._systems:
            system.forget(departed, season)

    def preview(self, matches: Sequence[Match]) -> NDArray[np.float32]:
        """The row of INPUTS that each match would have if it were the next one played."""
        if not matches:
            return np.empty((0, len(INPUTS)), np.float32)
        fixtures = [self._roster.fixture(match) for match in matches]
        return _joined([system.preview(fixtures) for system in self._systems])

    def standing(self, club: int, league: str, season: int) -> Standing:
        """A club's COLUMNS now, as a member of that league season."""
        side = self._roster.side(club, league, season)
        return _side_by_side([system.standings([side]) for system in self._systems])[0]

    def _parts(self) -> dict[str, Roster | RatingSystem]:
        parts: list[Roster | RatingSystem] = [self._roster, *self._systems]
        return {type(part).__name__: part for part in parts}

    def dump(self) -> bytes:
        """The whole state: a line of JSON, then its arrays in NumPy's format."""
        arrays = io.BytesIO()

        def set_aside(array: NDArray[np.float64]) -> dict[str, int]:
            place = {"array_at": arrays.tell()}
            np.save(arrays, array, allow_pickle=False)
            return place

        states = {name: part.state() for name, part in self._parts().items()}
        header = {"last_day": self.last_day and self.last_day.isoformat(), **states}
        return json.dumps(header, default=set_aside, separators=(",", ":")).encode() + b"\n" + arrays.getvalue()

    @classmethod
    def load(cls, data: bytes) -> "Pool":
        line, _, arrays = data.partition(b"\n")

        def fetch(entry: dict[str, int]) -> object:
            return np.load(io.BytesIO(arrays[entry["array_at"] :])) if "array_at" in entry else entry

        header = json.loads(line, object_hook=fetch)
        pool = cls()
        pool.last_day = header["last_day"] and dt.date.fromisoformat(header["last_day"])
        for name, part in pool._parts().items():
            part.restore(header[name])
        return pool


def _joined(blocks: Sequence[ArrayLike]) -> NDArray[np.float32]:
    return np.concatenate([np.asarray(block, np.float32) for block in blocks], axis=1)


def _side_by_side(blocks: Sequence[Sequence[Standing]]) -> list[Standing]:
    return [sum(rows, ()) for rows in zip(*blocks, strict=True)]
