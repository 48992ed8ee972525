"""How each race of a table can be settled: the totals that are enough, the likeliest days and the next conditions."""

from collections.abc import Mapping
from itertools import chain

import numpy as np

from matchweek.football.season.bands import ROUTES, Band
from matchweek.football.season.races import races, stages
from matchweek.football.season.tables import SeasonState
from matchweek.simulation.clinching.conditions import NextMatches
from matchweek.simulation.clinching.days import days_of, likeliest_days
from matchweek.simulation.clinching.open_table import Direction
from matchweek.simulation.clinching.places import ReachablePlaces
from matchweek.simulation.clinching.targets import targets
from matchweek.simulation.finishes import Finish
from matchweek.simulation.season_odds import BANDS_TO_AVOID, RaceOutlook, Target
from matchweek.simulation.table import SimulatedSeasons


def race_outlooks(
    state: SeasonState, places: ReachablePlaces, runs: SimulatedSeasons, finishes: Mapping[Band, Finish]
) -> list[RaceOutlook]:
    """Return the outlook of each race in which a place in the table is sure to be enough. Matches must be left."""
    clubs = state.clubs
    bands = [
        band for band in dict.fromkeys([*races(state.rules, len(clubs)), *stages(state.rules)]) if band in finishes
    ]
    lines = {band: _line(band, finishes[band]) for band in bands}
    lines = {band: line for band, line in lines.items() if 0 < line < len(clubs)}
    next_matches, undecided = NextMatches(state, places), places.table.no_results()
    successes = {line: next_matches.conditions(Direction.ABOVE, line) for line in set(lines.values())}
    shortcuts = [next_matches.shortcut(condition) for condition in chain.from_iterable(successes.values())]
    likeliest = likeliest_days(places, days_of(state, places.matches), runs, successes.keys(), shortcuts)
    outlooks = []
    for band, line in lines.items():
        finish, conditions, days = finishes[band], list(successes[line]), {}
        if band in (Band.RELEGATION, Band.RELEGATED) and finish.sure:
            conditions += next_matches.conditions(Direction.BELOW, finish.sure.start)
        for number, day in likeliest[line].items():
            if places.can_finish(number, Direction.BELOW, line, undecided):
                days[clubs[number]] = day
        ends_at_split = places.is_yet_to_divide and places.places_above(0, line) is not None
        is_open = any(places.is_open(number, line, undecided) for number in range(len(clubs)))
        enough = _targets(state, places, runs, band, finish, ends_at_split=ends_at_split) if is_open else []
        outlooks.append(RaceOutlook(band, line, is_open, ends_at_split, enough, days, conditions))
    return outlooks


def _line(band: Band, finish: Finish) -> int:
    """Return how many places from the top are sure to give a band, or something better, or to avoid it."""
    if band in BANDS_TO_AVOID:
        return finish.possible.start
    if finish.europe:
        return finish.europe.places + (finish.europe.p_extra_place == 1)
    return finish.sure.stop


def _targets(
    state: SeasonState,
    places: ReachablePlaces,
    runs: SimulatedSeasons,
    band: Band,
    finish: Finish,
    *,
    ends_at_split: bool,
) -> list[Target]:
    """Return a race's targets. Where a table divides, only totals of the group with the race's line can be compared."""
    line, totals = _line(band, finish), runs.points.astype(np.int64)
    succeeded = runs.places < line
    if finish.europe or band in ROUTES:
        succeeded = finish.happened != (band in BANDS_TO_AVOID)
    is_compared = np.ones(totals.shape, np.bool_)
    split = state.rules.phases.split
    if ends_at_split:
        table, signs = places.table, np.sign(runs.margins[:, places.columns])
        club_of = np.eye(len(table.points), dtype=np.float32)
        points = table.points_by_sign.astype(np.float32)
        gained = points[signs] @ club_of[table.home] + points[-signs] @ club_of[table.away]
        totals = table.points + gained.astype(np.int64)
    elif split:
        ends = split.ends(len(state.clubs))
        is_compared = np.searchsorted(ends, runs.places, side="right") == np.searchsorted(ends, line - 1, side="right")
    return targets(totals[is_compared], succeeded[is_compared])
