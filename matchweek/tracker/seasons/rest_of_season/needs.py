"""The points that settle a club's race and its earliest day, cached by the table that they are worked out from."""

import datetime as dt
import hashlib
from functools import partial

import numpy as np
from numpy.typing import NDArray
from sqlmodel import Session

from matchweek.dependencies import SEASON_ODDS
from matchweek.football.season.bands import Band
from matchweek.football.season.rulings import LeagueSeason
from matchweek.football.season.tables import SeasonState, appearances
from matchweek.report.contents.rest_of_season.figures import RaceNeeds
from matchweek.simulation.clinching.days import days_of, earliest_day, listed_days
from matchweek.simulation.clinching.places import ReachablePlaces
from matchweek.simulation.clinching.points_needed import points_needed
from matchweek.simulation.season_odds import RaceOutlook, SeasonOdds
from matchweek.store.derived.chance_cache import ChanceCache
from matchweek.tracker.seasons.season_odds import races_of

_NONE = -1  # in the cache, which holds only numbers
# The solver takes seconds for a league until its last matches, when readers also begin to count. So the pages give
# needs only with so few matches left, and sooner for those with a fair chance of first place. Set by judgement.
MATCHES_LEFT_FOR_NEEDS, MATCHES_LEFT_FOR_FIRST_PLACE, FAIR_CHANCE = 8, 16, 0.05


class NeedsFinder:
    """Finds the needs of a season's clubs. No day is given as earlier than `today`, when results are overdue."""

    def __init__(self, session: Session, state: SeasonState, today: dt.date) -> None:
        self._state, self._today, self._remaining = state, today, state.remaining()
        self._is_yet_to_divide = state.rules.phases.split is not None and state.groups() is None
        self._cache = ChanceCache(session, f"needs-{state.league}")
        scores = [(match.home, match.away, match.score) for match in state.played]
        facts = SEASON_ODDS.fingerprint(), state.rules, state.table(), scores, self._remaining, listed_days(state)
        self._digest = hashlib.sha256(repr(facts).encode()).hexdigest()
        self._places: dict[int, ReachablePlaces] = {}  # by line, so that each race has the solver's whole allowance

    def of(self, club: int, outlook: RaceOutlook) -> RaceNeeds:
        """Return what a club needs in a race."""
        key = f"{self._digest}-{club}-{outlook.line}"
        points, day, is_exact = map(int, self._cache.get(key, partial(self._work_out, club, outlook.line)))
        earliest = None
        if day != _NONE:
            # Results that are known to settle it show that their day is possible, even if the search missed it.
            days = listed_days(self._state)
            ways = [way for way in outlook.conditions if way.club == club and way.is_success]
            known = [max(days[result.match] for result in way.results) for way in ways]
            earliest = max(self._today, min([dt.date.fromordinal(day), *known]))
        if points == _NONE and self._is_yet_to_divide and not outlook.ends_at_split:
            is_exact = False  # the matches after the split are not searched, and winning them too may be enough
        return RaceNeeds(None if points == _NONE else points, earliest, bool(is_exact))

    def save(self) -> None:
        self._cache.save()

    def _work_out(self, club: int, line: int) -> NDArray[np.float64]:
        if line not in self._places:
            self._places[line] = ReachablePlaces(self._state, self._remaining)
        places, number = self._places[line], self._state.clubs.index(club)
        places.allowance.has_run_out = False
        points = points_needed(places, number, line)
        day = earliest_day(places, days_of(self._state, places.matches), number, line)
        cells = [_NONE if points is None else points, day.toordinal() if day else _NONE]
        return np.array([*cells, not places.allowance.has_run_out], np.float64)


def shown_outlooks(season: LeagueSeason, odds: SeasonOdds) -> list[RaceOutlook]:
    """Return the outlooks of a season's races. Of several that end at one line, only the first is shown."""
    by_band = {outlook.band: outlook for outlook in odds.outlooks}
    by_line: dict[int, RaceOutlook] = {}
    for band in races_of(season):
        if band in by_band:
            by_line.setdefault(by_band[band].line, by_band[band])
    return list(by_line.values())


def shown_needs(
    session: Session, season: LeagueSeason, state: SeasonState, odds: SeasonOdds, now: dt.datetime
) -> dict[tuple[int, Band], RaceNeeds]:
    """Return the needs that the pages give, by club and race, and cache them."""
    outlooks = [outlook for outlook in shown_outlooks(season, odds) if outlook.is_open]
    if not outlooks:
        return {}
    finder, needs = NeedsFinder(session, state, season.league.day(now)), {}
    certain = [match for match in state.remaining() if not match.group_leg] or state.remaining()
    left = min(appearances(certain).values())
    for outlook in outlooks:
        for club_odds in odds.club_odds:
            chance = club_odds.chances.get(outlook.band, 0)
            is_contender = outlook.line == 1 and chance >= FAIR_CHANCE
            if 0 < chance < 1 and left <= (MATCHES_LEFT_FOR_FIRST_PLACE if is_contender else MATCHES_LEFT_FOR_NEEDS):
                needs[club_odds.club, outlook.band] = finder.of(club_odds.club, outlook)
    finder.save()
    return {race: found for race, found in needs.items() if found.is_informative}
