"""Who ends in each band in each run, and what the points or the ties so far make certain."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from matchweek.football.season.bands import ROUTES, Band, band_of_round
from matchweek.football.season.tables import SeasonState
from matchweek.simulation.clinching.places import Reach
from matchweek.simulation.european_places import EuropeanPlaces
from matchweek.simulation.knockout import PlayedRound
from matchweek.simulation.table import Floats, SimulatedSeasons

Mask = NDArray[np.bool_]
_SLIGHTEST = 1e-9  # the chance of what is possible, but happened in no run
_NO_PLACES = range(0)


def off_certainty(estimate: float) -> float:
    """Return an estimate of a chance that is not settled, kept off 0 and 1."""
    return min(max(estimate, _SLIGHTEST), 1 - _SLIGHTEST)


class Finish(NamedTuple):
    """A band as the runs and the points see it."""

    happened: Mask  # [run, club]
    sure: range  # the places that are in it
    possible: range  # those, and the places that lead to it through a play-off or a knockout
    weights: Floats  # by place, the share of the runs' clubs there that ended in it
    europe: EuropeanPlaces | None = None  # if the cups also lead to it
    exact: Mapping[int, float] | None = None  # by club, the chances that known ties give, which need no counting

    @classmethod
    def of(cls, runs: SimulatedSeasons, sure: range, playoff: range, through: Mask | None) -> "Finish":
        """Return a band of places. `through` says by [run, club] whether a play-off place would lead to it."""
        happened, weights = (runs.places >= sure.start) & (runs.places < sure.stop), np.zeros(runs.places.shape[1])
        weights[sure] = 1
        if through is None or not playoff:
            return cls(happened, sure, sure, weights)
        by_playoff = through & (runs.places >= playoff.start) & (runs.places < playoff.stop)
        weights[playoff] = by_playoff.sum() / len(runs.places) / len(playoff)
        return cls(happened | by_playoff, sure, range(min([*sure, *playoff]), max([*sure, *playoff]) + 1), weights)

    @classmethod
    def in_europe(cls, runs: SimulatedSeasons, europe: EuropeanPlaces) -> "Finish":
        happened = europe.qualified(runs.places)
        return cls(happened, range(europe.places), range(europe.places), _by_place(runs, happened), europe)

    def chance(self, estimate: float, reach: Reach, club: int) -> float:
        """Return a club's chance: exactly 0 or 1 if the results decide it, and else the estimate, kept off both."""
        if self.exact and club in self.exact:
            return self.exact[club]
        if self.europe:
            return european_chance(self.europe, estimate, reach, club)
        best, worst = reach.best[club], reach.worst[club]
        if worst < self.possible.start or best >= self.possible.stop:
            return 0.0
        return 1.0 if best in self.sure and worst in self.sure else off_certainty(estimate)


def _by_place(runs: SimulatedSeasons, happened: Mask) -> Floats:
    return np.bincount(runs.places[happened], minlength=runs.places.shape[1]) / len(runs.places)


def european_chance(europe: EuropeanPlaces, estimate: float, reach: Reach, club: int) -> float:
    """Return a club's chance of a place in Europe: 0 or 1 if the points and the cups decide it, else the estimate."""
    if club in europe.holders or reach.worst[club] in europe.sure_places(reach.is_reachable):
        return 1.0
    if club not in europe.contenders and reach.best[club] not in europe.possible_places(reach.is_reachable):
        return 0.0
    return off_certainty(estimate)


def table_finishes(state: SeasonState, runs: SimulatedSeasons, through: Mapping[Band, Mask]) -> dict[Band, Finish]:
    """Return the bands of a season's table, with those of going up or down by any route."""
    places = state.bands(len(state.clubs))
    finishes = {band: Finish.of(runs, within, _NO_PLACES, None) for band, within in places.items()}
    for band, (automatic, playoff) in ROUTES.items():
        if automatic in places or playoff in places:
            sure, by_playoff = places.get(automatic, _NO_PLACES), places.get(playoff, _NO_PLACES)
            finishes[band] = Finish.of(runs, sure, by_playoff, through.get(band))
    return finishes


def knockout_finishes(runs: SimulatedSeasons, rounds: Sequence[PlayedRound]) -> dict[Band, Finish]:
    """Return the bands of reaching each round of a knockout after its first, and of winning it."""
    finishes: dict[Band, Finish] = {}
    entrants = range(rounds[0].byes.shape[1] + 2 * rounds[0].rules.ties) if rounds else _NO_PLACES
    seeds_with_bye = len(entrants)  # in every round so far
    sure_to_be_in: set[int] = set(range(runs.places.shape[1]))  # of this round, given that they entered
    beaten: dict[int, float] = {}
    for number, played in enumerate(rounds):
        seeds_with_bye = 0 if played.rules.draw == "open" else min(seeds_with_bye, played.byes.shape[1])
        exact = dict(beaten)
        for drawn, _, chance in played.known:
            host, visitor = map(drawn.forecasts.number, drawn.tie.clubs)
            exact |= {host: chance, visitor: 1 - chance}
        if len(played.known) == played.rules.ties:  # so the rest have a bye
            exact |= dict.fromkeys(sure_to_be_in.intersection(played.byes[0].tolist()), 1.0)
        beaten = {club: chance for club, chance in exact.items() if chance == 0}
        sure_to_be_in = {club for club, chance in exact.items() if chance == 1}

        band = band_of_round(rounds[number + 1].rules.name if number + 1 < len(rounds) else None)
        happened = np.zeros(runs.places.shape, np.bool_)
        np.put_along_axis(happened, np.hstack([played.byes, played.winners]), True, axis=1)
        if band:
            finishes[band] = Finish(happened, range(seeds_with_bye), entrants, _by_place(runs, happened), exact=exact)
    return finishes


def lines_of(finishes: Iterable[Finish]) -> set[int]:
    """Return the numbers of places from the top at which some bands begin or end."""
    lines = set()
    for finish in finishes:
        lines |= {finish.sure.start, finish.sure.stop, finish.possible.start, finish.possible.stop}
        if finish.europe and finish.europe.p_extra_place:  # the extra place passes over the cups' winners
            lines.update(range(finish.europe.places, finish.europe.places + finish.europe.cups + 2))
    return lines
