"""Turning simulated seasons into each club's chances."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np

from matchweek.football.season.bands import ROUTES, Band
from matchweek.football.season.tables import RemainingMatch, SeasonState
from matchweek.simulation.assumed_results import AssumedResult
from matchweek.simulation.clinching.conditions import NextMatches
from matchweek.simulation.clinching.outlooks import race_outlooks
from matchweek.simulation.clinching.places import Reach, ReachablePlaces, places_in_groups
from matchweek.simulation.european_places import EuropeanPlaces
from matchweek.simulation.finishes import (
    Finish,
    Mask,
    european_chance,
    knockout_finishes,
    lines_of,
    table_finishes,
)
from matchweek.simulation.knockout import PlayedRound
from matchweek.simulation.opponents import likely_opponents
from matchweek.simulation.season_odds import ClubOdds, SeasonOdds
from matchweek.simulation.stakes import TableStakes, knockout_stakes
from matchweek.simulation.table import Floats, SimulatedSeasons

BALANCING_ROUNDS = 100


def summarise(
    state: SeasonState,
    remaining: Sequence[RemainingMatch],
    runs: SimulatedSeasons,
    fixtures: Collection[int] = (),
    through: Mapping[Band, Mask] | None = None,
    assumed: Mapping[int, AssumedResult] | None = None,
    europe: Mapping[Band, EuropeanPlaces] | None = None,
    rounds: Sequence[PlayedRound] = (),
    *,
    with_outlooks: bool = False,
) -> SeasonOdds:
    """Return the odds that simulated seasons give. `fixtures` are the ids of the matches whose stakes are wanted.

    `through` says, by [run, club], whom a play-off place would leave promoted, and whom relegated. `assumed` is
    what the runs were played with. `europe` has the bands to which the cups also lead, and `rounds` the knockout.
    """
    count = len(state.clubs)
    table = {row.club: row for row in state.table()}
    reachable = ReachablePlaces(state, remaining)
    finishes = table_finishes(state, runs, through or {})
    finishes |= {band: Finish.in_europe(runs, places) for band, places in (europe or {}).items()}
    of_knockout = knockout_finishes(runs, rounds)
    finishes |= of_knockout

    seen = np.array([np.bincount(column, minlength=count) for column in runs.places.T])
    if remaining:
        given = reachable.signs_of((remaining[index], result) for index, result in (assumed or {}).items())
        reach = reachable.reach(given, lines_of(finishes.values()), runs.places)
        # One extra run, spread over all reachable places, gives a chance above 0 to a place that no run ended in.
        extra, total = _balanced(reach.is_reachable), len(runs.places) + 1
    else:
        reach, extra, total = Reach.of(seen > 0), np.zeros((count, count)), len(runs.places)
    by_place = (seen + extra) / total
    estimates = {
        band: (finish.happened.sum(axis=0) + extra @ finish.weights) / total for band, finish in finishes.items()
    }

    def chance(band: Band, number: int) -> float:
        estimate, club = float(estimates[band][number]), state.clubs[number]
        if band is Band.RELEGATED and (club in state.relegated or club in state.reprieved):
            return float(club in state.relegated)
        if remaining or finishes[band].europe or band in of_knockout:
            return finishes[band].chance(estimate, reach, number)
        return estimate

    low, high = np.quantile(runs.points, [0.1, 0.9], axis=0, method="inverted_cdf").astype(float).tolist()
    positions = _positions(state, by_place)
    club_odds = []
    for number, club in enumerate(state.clubs):
        points = float(runs.points[:, number].mean(dtype=float)), low[number], high[number]
        chances = {band: chance(band, number) for band in finishes}
        club_odds.append(ClubOdds(club, table[club].played, table[club].points, *points, chances, positions[number]))

    now = {odds.club: odds.chances for odds in club_odds}
    stakes = []
    wanted = {column: fixture for column, fixture in enumerate(remaining) if fixture.match in fixtures}
    if wanted:
        table_stakes = TableStakes(state, runs, finishes, reachable, reach)
        next_matches = set(NextMatches(state, reachable).of_club.values())
        for column, fixture in wanted.items():
            stakes += table_stakes.of_match(column, fixture, now, is_next=fixture.match in next_matches)
    stakes += knockout_stakes(rounds, finishes, fixtures, now)

    expected_place = dict(zip(state.clubs, (by_place @ np.arange(count)).tolist(), strict=True))
    club_odds.sort(
        key=lambda odds: [*(-odds.chances[band] for band in reversed(of_knockout)), expected_place[odds.club]]
    )
    known_odds = [_without_unknown(odds, europe or {}) for odds in club_odds]
    outlooks = race_outlooks(state, reachable, runs, finishes) if with_outlooks and remaining else []
    return SeasonOdds(known_odds, stakes, opponents=likely_opponents(state.clubs, rounds), outlooks=outlooks)


def _positions(state: SeasonState, by_place: Floats) -> list[list[float]]:
    """Return each club's chance of each position in its own table, given those of each place among all clubs."""
    if not state.has_table:
        return [[] for _ in state.clubs]
    groups = state.drawn_groups()
    if groups is not None:
        in_group = places_in_groups(groups)
        by_place = by_place @ (in_group[:, None] == np.arange(in_group.max() + 1))
        is_only_position = (by_place > 0).sum(axis=1, keepdims=True) == 1
        by_place = np.where(is_only_position, by_place > 0, by_place)  # which the sum may miss by rounding
    return [list(chances) for chances in by_place.tolist()]


def _balanced(is_reachable: Mask) -> Floats:
    """Return chances on the reachable places that add up to one for each club and for each place."""
    spread = is_reachable.astype(float)
    for _ in range(BALANCING_ROUNDS):
        spread /= spread.sum(axis=0)
        spread /= spread.sum(axis=1, keepdims=True)
    return spread


def _without_unknown(club_odds: ClubOdds, europe: Mapping[Band, EuropeanPlaces]) -> ClubOdds:
    """Return a club's odds without any chance that hangs on cups which are over, with an outcome that is not known."""
    unknown = [band for band, places in europe.items() if places.overdue and 0 < club_odds.chances[band] < 1]
    return club_odds._replace(chances={band: p for band, p in club_odds.chances.items() if band not in unknown})


def with_european_chances(club_odds: Sequence[ClubOdds], europe: Mapping[Band, EuropeanPlaces]) -> list[ClubOdds]:
    """Return stored odds, with the chances of places in Europe worked out from their positions.

    `club_odds` are in the order of the state's clubs.
    """
    positions = np.array([odds.positions for odds in club_odds])
    estimates = {band: places.from_positions(positions).tolist() for band, places in europe.items()}
    filled, reach = [], Reach.of(positions > 0)
    for club, odds in enumerate(club_odds):
        added = {band: european_chance(europe[band], estimates[band][club], reach, club) for band in europe}
        filled.append(_without_unknown(odds._replace(chances=odds.chances | added), europe))
    return filled


def completed(club_odds: ClubOdds, state: SeasonState, skip: Collection[Band] = ()) -> ClubOdds:
    """Return stored odds, with any band that they lack worked out from their positions, except those to `skip`.

    Play-offs that were not simulated count as even: one entrant goes up, and half of those at the foot go down.
    """
    if state.rules.phases.drawn_groups:  # its bands are of places among all clubs, and its positions within a group
        return club_odds
    places = {band: within for band, within in state.bands(len(club_odds.positions)).items() if band not in skip}
    chances = {band: min(1.0, sum(club_odds.positions[within.start : within.stop])) for band, within in places.items()}
    chances |= club_odds.chances
    for band, (automatic, playoff) in ROUTES.items():
        if automatic in chances or playoff in chances:
            entrants = max(2, len(places.get(playoff, ()))) if band is Band.PROMOTED else 2
            chances.setdefault(band, chances.get(automatic, 0.0) + chances.get(playoff, 0.0) / entrants)
    return club_odds._replace(chances=chances)
