"""The Kalman filter that learns the European scale from the cups' results. `scale.py` describes its model."""

import datetime as dt
from collections.abc import Sequence
from copy import deepcopy
from typing import NamedTuple

import numpy as np

from matchweek.football.records import Match
from matchweek.ratings.arrays import Floats, Ints, football_years, rounded
from matchweek.ratings.europe.scale import (
    COEFFICIENT_YEARS,
    COUNTRIES,
    DAYS_A_CLUB,
    LEVEL,
    LOWEST_LEVEL,
    OWN_VARIANCE,
    OWN_VARIANCE_UNRATED,
    STARTING_POINTS,
    TOP_FIVE,
    VARIANCE,
    EuropeanScale,
    LeagueRatings,
    has_home_advantage,
    levels_of,
    usual_home_advantage,
)

# Round figures, chosen with those in `scale.py`. Variances are in squared goals.
SHIFT_PER_LOG_COEFFICIENT = 0.8
COEFFICIENT_FLOOR = 3.0  # added to each, since the smallest differ by chance
LATER_COEFFICIENT_WEIGHT = 0.5  # the stored matches tell the rest of a change
COUNTRY_VARIANCE = 0.05  # at the start
COUNTRY_DRIFT = 0.003  # each year
# Before the first list of coefficients. Chosen by the error in the margins of the European Cup of 1955/56 to 2010/11.
EARLY_COUNTRY_VARIANCE, EARLY_COUNTRY_DRIFT = 0.5, 0.01
OWN_KEPT = 0.4  # the share of a club's own shift that outlasts a summer
LEVEL_LOST = 0.2  # each summer, by a club whose league is not rated
NOISE = 2.6
LARGEST_MARGIN = 5
EASING_OFF = 0.6  # how much weaker a side plays once it is sure to top its group or be in the top eight
YEARS_TO_FADE = 6  # after which a club's own shift is too small to matter, and its level is the lowest

_NEWCOMER = np.array([0.0, 0.0, 1.0, LOWEST_LEVEL])  # a club's step before its first match


class FilterState(NamedTuple):
    """All that the filter knows on a 1 July. Unlike the scale's steps, it is not rounded."""

    day: Ints  # as one ordinal
    shifts: Floats  # [country, channel]
    covariance: Floats  # [country, country]
    clubs: Ints  # in order
    own: Floats  # [club, the columns of a step]
    summers_to_fade: Ints  # by club

    @property
    def july(self) -> dt.date:
        return dt.date.fromordinal(int(self.day))


class Learnt(NamedTuple):
    """A scale, and the filter's state at the start of its last match's year."""

    scale: EuropeanScale
    state: FilterState


def learn_scale(
    matches: Sequence[Match], sides: LeagueRatings, safe: Sequence[tuple[bool, bool]], earlier: Learnt | None = None
) -> Learnt:
    """Return the scale that some cup results give.

    They are in date order, `sides` has home and away of each in turn, and `safe` is their `sure_of_the_top`.
    With `earlier` they are only those since its state's day, and the scale is the same to the last bit as from all.
    """
    days = np.array([match.date.toordinal() for match in matches], np.int64)
    margins = np.clip([match.score[0] - match.score[1] for match in matches], -LARGEST_MARGIN, LARGEST_MARGIN)
    leads = margins - usual_home_advantage(matches) * has_home_advantage(matches, sides)
    leads += EASING_OFF * np.array([home - away for home, away in safe])
    years = football_years(days)
    earlier = earlier or _beginning(min([COEFFICIENT_YEARS[0], *years[:1]]))
    kalman, last_state = _Filter(sides, levels_of(matches), earlier.state), earlier.state
    end_year = max([COEFFICIENT_YEARS[-1], *(years[-1:] + YEARS_TO_FADE)])
    for year in range(earlier.state.july.year, end_year):
        if year in years[-1:]:
            last_state = kalman.state(year)
        for day in np.unique(days[years == year]).tolist():
            rows = np.flatnonzero(days == day)
            kalman.observe(day, rows, leads[rows])
        kalman.pass_summer(year + 1)
    return Learnt(_continued(earlier, kalman.steps()), last_state)


def _beginning(year: int) -> Learnt:
    """Return what is known before any match, from a year's 1 July on."""
    leads = STARTING_POINTS["entrants_lead"]
    start = _shifts_by_coefficient(0) - _with_others([leads.get(country, leads["usual"]) for country in COUNTRIES])
    shifts = start[:, None].repeat(2, axis=1)
    covariance = (EARLY_COUNTRY_VARIANCE if year < COEFFICIENT_YEARS[0] else COUNTRY_VARIANCE) * np.eye(len(shifts))
    day_zero, no_clubs = np.zeros(1, np.int64), np.empty(0, np.int64)
    return Learnt(
        EuropeanScale(day_zero, _country_step(shifts, covariance)[None], day_zero, _NEWCOMER[None]),
        FilterState(_first_of_july(year), shifts, covariance, no_clubs, np.empty((0, len(_NEWCOMER))), no_clubs),
    )


def _first_of_july(year: int) -> Ints:
    return np.array(dt.date(year, 7, 1).toordinal())


def _continued(earlier: Learnt, later: EuropeanScale) -> EuropeanScale:
    """Return the steps of a scale before its state's day, and the later ones, all rounded."""
    old, july = earlier.scale, earlier.state.day
    is_kept, is_club_kept = old.days < july, old.club_steps()[1] < july
    countries = np.concatenate([old.countries[is_kept], later.countries])
    club_days = np.concatenate([old.club_days[is_club_kept], later.club_days])
    clubs = np.concatenate([old.clubs[is_club_kept], later.clubs])
    for steps in (countries, clubs):
        steps[..., :VARIANCE] = rounded(steps[..., :VARIANCE])
    order = club_days.argsort()
    return EuropeanScale(np.concatenate([old.days[is_kept], later.days]), countries, club_days[order], clubs[order])


def _country_step(shifts: Floats, covariance: Floats) -> Floats:
    """Return the countries' shifts against the top five's mean, with their variances."""
    with_top_five = covariance[:, TOP_FIVE].mean(axis=1)
    variance = covariance.diagonal() - 2 * with_top_five + with_top_five[TOP_FIVE].mean()
    return np.column_stack([shifts - shifts[TOP_FIVE].mean(axis=0), variance])


def _shifts_by_coefficient(number: int) -> Floats:
    """Each country's shift by one of the lists of coefficients."""
    coefficients = np.array([of_country[number] for of_country in STARTING_POINTS["coefficients"].values()])
    return _with_others(SHIFT_PER_LOG_COEFFICIENT * np.log(coefficients + COEFFICIENT_FLOOR))


def _with_others(by_country: Sequence[float] | Floats) -> Floats:
    """A figure for each of COUNTRIES, followed by the top five's mean for any other country."""
    return np.append(by_country, np.array(by_country)[TOP_FIVE].mean())


class _Filter:
    """The filter's state, and the steps that it has been through."""

    def __init__(self, sides: LeagueRatings, levels: Floats, start: FilterState) -> None:
        self._ids = np.union1d(start.clubs, sides.club)
        numbers = self._ids.searchsorted(sides.club)
        self._club, self._country = numbers.reshape(-1, 2), sides.country.reshape(-1, 2)  # [match, side]
        self._levels = levels.reshape(-1, 2)
        self._own_variance = np.where(sides.is_rated, OWN_VARIANCE, OWN_VARIANCE_UNRATED).reshape(-1, 2)
        self._in_league = sides.against_top_tier()[:, :VARIANCE].reshape(-1, 2, 2)  # [match, side, channel]
        self._is_rated = sides.is_rated.reshape(-1, 2, 1)

        self._shifts, self._covariance = start.shifts.copy(), start.covariance.copy()
        self._own = np.tile(_NEWCOMER, (len(self._ids), 1))
        self._summers_to_fade = np.zeros(len(self._ids), np.int64)
        known = self._ids.searchsorted(start.clubs)
        self._own[known], self._summers_to_fade[known] = start.own, start.summers_to_fade
        self._country_steps: dict[int, Floats] = {}
        self._club_steps: dict[int, Floats] = {}

    def state(self, year: int) -> FilterState:
        """Return a copy of the state, which must be that of a year's 1 July."""
        day = _first_of_july(year)
        return deepcopy(FilterState(day, self._shifts, self._covariance, self._ids, self._own, self._summers_to_fade))

    def observe(self, day: int, rows: Ints, leads: Floats) -> None:
        """Update the shifts from one day's matches together."""
        club = self._club[rows]
        signs = np.array([1.0, -1.0])
        countries = np.eye(len(self._shifts))
        design = countries[self._country[rows, 0]] - countries[self._country[rows, 1]]  # [match, country]
        own = self._own[club, :VARIANCE]
        own_variance = self._own[club, VARIANCE] * self._own_variance[rows]
        level = np.maximum(self._own[club, LEVEL], self._levels[rows])
        in_country = np.where(self._is_rated[rows], self._in_league[rows], level[..., None]) + own
        surprise = leads[:, None] - (design @ self._shifts + in_country[:, 0] - in_country[:, 1])
        shared = self._covariance @ design.T
        precision = np.linalg.inv(design @ shared + np.diag(NOISE + own_variance.sum(axis=1)))
        weighted = precision @ surprise  # [match, channel]
        self._shifts += shared @ weighted
        self._covariance -= shared @ precision @ shared.T
        self._own[club, :VARIANCE] = own + (own_variance * signs)[..., None] * weighted[:, None]
        self._own[club, VARIANCE] *= 1 - own_variance * precision.diagonal()[:, None]
        self._own[club, LEVEL] = level
        self._summers_to_fade[club] = YEARS_TO_FADE
        self._record(day, club.ravel())

    def pass_summer(self, year: int) -> None:
        """Let the countries drift and the clubs' own shifts and levels fade, at the end of a year's 30 June."""
        if year in COEFFICIENT_YEARS[1:]:
            number = COEFFICIENT_YEARS.index(year)
            change = _shifts_by_coefficient(number) - _shifts_by_coefficient(number - 1)
            self._shifts += LATER_COEFFICIENT_WEIGHT * change[:, None]
        drift = EARLY_COUNTRY_DRIFT if year < COEFFICIENT_YEARS[0] else COUNTRY_DRIFT
        self._covariance += drift * np.eye(len(self._shifts))
        self._own[:, :VARIANCE] *= OWN_KEPT
        self._own[:, VARIANCE] = 1 - OWN_KEPT**2 * (1 - self._own[:, VARIANCE])
        self._own[:, LEVEL] = np.maximum(self._own[:, LEVEL] - LEVEL_LOST, LOWEST_LEVEL)
        self._record(dt.date(year, 6, 30).toordinal(), np.flatnonzero(self._summers_to_fade > 0))
        self._summers_to_fade -= 1

    def _record(self, day: int, clubs: Ints) -> None:
        """Keep the countries' shifts, and those of `clubs`, as the step of `day`."""
        self._country_steps[day] = _country_step(self._shifts, self._covariance)
        self._club_steps |= zip((self._ids[clubs] * DAYS_A_CLUB + day).tolist(), self._own[clubs], strict=True)

    def steps(self) -> EuropeanScale:
        """Return the steps so far, unrounded, with the clubs' in no order."""
        return EuropeanScale(
            np.array(list(self._country_steps), np.int64),
            np.array(list(self._country_steps.values())),
            np.array(list(self._club_steps), np.int64),
            np.array(list(self._club_steps.values())).reshape(-1, len(_NEWCOMER)),
        )
