"""One scale for every club in Europe, learnt from the UEFA cups.

**The model.** In goals a match, a club's strength is

    its rating against its country's top tier + its country's shift + a shift of its own

A club whose league is not rated has, for the first term, the level of the best competition that it has reached lately.
A cup match observes the home side's strength less the away side's, plus home advantage and noise. One Kalman filter
tracks the countries' shifts with their full covariance, and each club's shift with a variance of its own. It runs on
two channels with the same gains: one from the leagues' Elo, and one from their ratings of odds, goals and shots.

Every 1 July the countries grow less certain and the clubs' own shifts and levels fade. So the scale changes only on
that day and on match days, and is kept as a list of those steps. Shifts are against the mean of the top five countries.
"""

import datetime as dt
import tomllib
from collections.abc import Sequence
from importlib.resources import files
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from matchweek.football.competitions import scale_of
from matchweek.football.records import Match
from matchweek.ratings.arrays import Floats, Ints, football_years, rounded
from matchweek.ratings.elo import ELO_PER_GOAL, START
from matchweek.ratings.pool import COLUMNS, ClubRatings

_STARTING_POINTS = tomllib.loads(files("matchweek.ratings.europe").joinpath("europe.toml").read_text(encoding="utf-8"))
LEVELS: dict[str, float] = _STARTING_POINTS["levels"]
LOWEST_LEVEL = min(LEVELS.values())
_COEFFICIENT_YEARS: list[int] = _STARTING_POINTS["coefficients"].pop("years")
COUNTRIES: tuple[str, ...] = tuple(_STARTING_POINTS["coefficients"])
TOP_FIVE = [COUNTRIES.index(country) for country in ("england", "spain", "germany", "italy", "france")]
_SHOWN_COLUMNS = tuple(name for name in COLUMNS if name != "below_top_tier")
SCALED_COLUMNS = (*_SHOWN_COLUMNS, "strength", "strength_sd")  # what users see of a club

# Round figures, chosen by the RPS of the cups of 2012/13 to 2018/19 and from 2024/25. Variances are in squared goals.
SHIFT_PER_LOG_COEFFICIENT = 0.8
COEFFICIENT_FLOOR = 3.0  # added to each, since the smallest differ by chance
LATER_COEFFICIENT_WEIGHT = 0.5  # the stored matches tell the rest of a change
COUNTRY_VARIANCE = 0.05  # at the start
COUNTRY_DRIFT = 0.003  # each year
# Before the first list of coefficients. Chosen by the error in the margins of the European Cup of 1955/56 to 2010/11.
EARLY_COUNTRY_VARIANCE, EARLY_COUNTRY_DRIFT = 0.5, 0.01
OWN_VARIANCE, OWN_VARIANCE_UNRATED = 0.02, 0.05
OWN_KEPT = 0.4  # the share of a club's own shift that outlasts a summer
LEVEL_LOST = 0.2  # each summer, by a club whose league is not rated
NOISE = 2.6
LARGEST_MARGIN = 5
HOME_ADVANTAGE = 0.4
EASING_OFF = 0.6  # how much weaker a side plays once it is sure to top its group or be in the top eight
RATING_LASTS = 300  # days after a club's last league match: from one November to the next August
RANKED_DAYS = 400  # a club without a league stays in the ranking this long after its last match
YEARS_TO_FADE = 6  # after which a club's own shift is too small to matter, and its level is the lowest

OFF_THE_SCALE = -1  # the country number of an own league, which has no shift
ELO, STRENGTH, VARIANCE, LEVEL = range(4)  # the columns of a step
_DAYS_A_CLUB = 2**20  # more than any day's ordinal, so that a club and a day make one number


class LeagueRatings(NamedTuple):
    """Some clubs as their leagues rate them, each at the start of some day. NaN where a club's league is not rated."""

    club: Ints
    country: Ints  # its place in COUNTRIES, or one past the end for any other
    ratings: Floats  # [club, COLUMNS] after its last league match
    idle_days: Floats  # since that match
    home_advantage: Floats  # [club, channel]: in its league, by goals alone and by all the evidence

    @classmethod
    def of(cls, clubs: Sequence[int], country: str, ratings: Sequence[ClubRatings] | Floats) -> "LeagueRatings":
        """Rows for one country's clubs, with only what placing them on the scale needs."""
        count = len(clubs)
        return cls(
            np.array(clubs, np.int64),
            np.full(count, country_number(country)),
            np.array(ratings, np.float64).reshape(count, len(COLUMNS)),
            np.full(count, np.nan),
            np.full((count, 2), np.nan),
        )

    def column(self, name: str) -> Floats:
        return self.ratings[:, COLUMNS.index(name)]

    @property
    def is_rated(self) -> NDArray[np.bool_]:
        return np.asarray(np.isfinite(self.column("elo")))

    def against_top_tier(self) -> Floats:
        """By [club, ELO, STRENGTH and VARIANCE], in goals against the average side of the country's top tier."""
        elo = (self.column("elo") - START) / ELO_PER_GOAL
        strength = self.column("league_strength") - self.column("below_top_tier")
        return np.column_stack([elo, strength, self.column("league_strength_sd") ** 2])


def country_number(country: str) -> int:
    if scale_of(country) is None:
        return OFF_THE_SCALE
    return COUNTRIES.index(country) if country in COUNTRIES else len(COUNTRIES)


def country_on(day: int, full_name: str, pool: str) -> int:
    """The number of the country for which a club played on a day, given as its ordinal."""
    for country, former in _STARTING_POINTS["former_countries"].items():
        if full_name in former["clubs"] and day <= former["until"].toordinal():
            return country_number(country)
    return country_number(pool)


class RatingParts(NamedTuple):
    """The three parts that add up to clubs' ratings on the scale, each by [club, ELO, STRENGTH and VARIANCE]."""

    in_league: Floats
    country: Floats
    own: Floats

    @property
    def total(self) -> Floats:
        return self.in_league + self.country + self.own


class EuropeanScale(NamedTuple):
    """The countries' and the clubs' shifts, from the end of each day on which they changed."""

    days: Ints  # in order, beginning with 0 for the starting point
    countries: Floats  # [day, country, ELO, STRENGTH and VARIANCE]
    club_days: Ints  # each club's days in order, as club * _DAYS_A_CLUB + day, beginning with 0
    clubs: Floats  # [club day, all four columns]; VARIANCE is the share of the starting variance that is left

    def place(self, clubs: LeagueRatings, days: Ints, levels: Floats | None = None) -> RatingParts:
        """Some clubs at the end of their days. An unrated one has its latest level, or that of `levels` if higher."""
        country = self.countries[np.searchsorted(self.days, days, "right") - 1, clubs.country]
        country[clubs.country == OFF_THE_SCALE] = 0
        row = np.searchsorted(self.club_days, clubs.club * _DAYS_A_CLUB + days, "right") - 1
        own = self.clubs[np.where(self.club_days[row] // _DAYS_A_CLUB == clubs.club, row, 0)]
        level = own[:, LEVEL] if levels is None else np.maximum(own[:, LEVEL], levels)
        unrated = np.column_stack([level, level, np.zeros(len(level))])
        in_league = np.where(clubs.is_rated[:, None], clubs.against_top_tier(), unrated)
        own[:, VARIANCE] *= np.where(clubs.is_rated, OWN_VARIANCE, OWN_VARIANCE_UNRATED)
        return RatingParts(in_league, country, own[:, :LEVEL])

    def ratings(self, clubs: LeagueRatings, days: Ints) -> Floats:
        """The SCALED_COLUMNS of some clubs at the end of their days."""
        total = self.place(clubs, days).total
        ratings = clubs.ratings[:, [COLUMNS.index(name) for name in _SHOWN_COLUMNS]]
        ratings[:, _SHOWN_COLUMNS.index("elo")] = rounded(START + ELO_PER_GOAL * total[:, ELO])
        return np.column_stack([ratings, rounded(total[:, STRENGTH]), np.sqrt(total[:, VARIANCE])])

    def club_steps(self) -> tuple[Ints, Ints]:
        """The club and the day of each row of `clubs`."""
        return self.club_days // _DAYS_A_CLUB, self.club_days % _DAYS_A_CLUB


def levels_of(matches: Sequence[Match]) -> Floats:
    """The least level of an unrated club on each side of these cup matches, home and away in turn.

    A match without a round is one that a user asks about, and shows nothing of its clubs.
    """
    return np.array([LEVELS[match.league] if match.details.round else LOWEST_LEVEL for match in matches]).repeat(2)


def has_home_advantage(matches: Sequence[Match], sides: LeagueRatings) -> NDArray[np.bool_]:
    """Whether each match is played in its home side's country. `sides` has home and away of each in turn."""
    abroad_since = {country_number(country): day for country, day in _STARTING_POINTS["hosting_abroad"].items()}
    hosts = zip(matches, sides.country[0::2].tolist(), strict=True)
    return np.array(
        [not match.details.neutral and match.date < abroad_since.get(country, dt.date.max) for match, country in hosts],
        bool,
    )


def usual_home_advantage(matches: Sequence[Match]) -> Floats:
    """The cups' home advantage in goals at the time of each match."""
    earlier = _STARTING_POINTS["earlier_home_advantage"]
    eras = np.searchsorted([int(year) for year in earlier], [match.season for match in matches], "right")
    return np.array([*earlier.values(), HOME_ADVANTAGE])[eras]


def learn_scale(matches: Sequence[Match], sides: LeagueRatings, safe: Sequence[tuple[bool, bool]]) -> EuropeanScale:
    """The scale that some cup results give.

    They are in date order, `sides` has home and away of each in turn, and `safe` is their `sure_of_the_top`.
    """
    days = np.array([match.date.toordinal() for match in matches], np.int64)
    margins = np.clip([match.score[0] - match.score[1] for match in matches], -LARGEST_MARGIN, LARGEST_MARGIN)
    leads = margins - usual_home_advantage(matches) * has_home_advantage(matches, sides)
    leads += EASING_OFF * np.array([home - away for home, away in safe])
    years = football_years(days)
    first_year = min([_COEFFICIENT_YEARS[0], *years[:1]])
    state = _Filter(sides, levels_of(matches), is_early=first_year < _COEFFICIENT_YEARS[0])
    end_year = max([_COEFFICIENT_YEARS[-1], *(years[-1:] + YEARS_TO_FADE)])
    for year in range(first_year, end_year):
        for day in np.unique(days[years == year]).tolist():
            rows = np.flatnonzero(days == day)
            state.observe(day, rows, leads[rows])
        state.pass_summer(year + 1)
    return state.scale()


def _shifts_by_coefficient(number: int) -> Floats:
    """Each country's shift by one of the lists of coefficients."""
    coefficients = np.array([of_country[number] for of_country in _STARTING_POINTS["coefficients"].values()])
    return _with_others(SHIFT_PER_LOG_COEFFICIENT * np.log(coefficients + COEFFICIENT_FLOOR))


def _with_others(by_country: Sequence[float] | Floats) -> Floats:
    """A figure for each of COUNTRIES, followed by the top five's mean for any other country."""
    return np.append(by_country, np.array(by_country)[TOP_FIVE].mean())


class _Filter:
    """The filter's state, and the steps that it has been through."""

    def __init__(self, sides: LeagueRatings, levels: Floats, *, is_early: bool) -> None:
        self._ids, numbers = np.unique(sides.club, return_inverse=True)
        self._club, self._country = numbers.reshape(-1, 2), sides.country.reshape(-1, 2)  # [match, side]
        self._levels = levels.reshape(-1, 2)
        self._own_variance = np.where(sides.is_rated, OWN_VARIANCE, OWN_VARIANCE_UNRATED).reshape(-1, 2)
        self._in_league = sides.against_top_tier()[:, :VARIANCE].reshape(-1, 2, 2)  # [match, side, channel]
        self._is_rated = sides.is_rated.reshape(-1, 2, 1)

        leads = _STARTING_POINTS["entrants_lead"]
        start = _shifts_by_coefficient(0) - _with_others([leads.get(country, leads["usual"]) for country in COUNTRIES])
        self._shifts = start[:, None].repeat(2, axis=1)  # [country, channel]
        self._covariance = (EARLY_COUNTRY_VARIANCE if is_early else COUNTRY_VARIANCE) * np.eye(len(self._shifts))
        newcomer = np.array([0.0, 0.0, 1.0, LOWEST_LEVEL])
        self._own = np.tile(newcomer, (len(self._ids), 1))
        self._summers_to_fade = np.zeros(len(self._ids), np.int64)
        self._country_steps: dict[int, Floats] = {}
        self._club_steps = {0: newcomer}
        self._record(0, np.empty(0, np.int64))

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
        if year in _COEFFICIENT_YEARS[1:]:
            number = _COEFFICIENT_YEARS.index(year)
            change = _shifts_by_coefficient(number) - _shifts_by_coefficient(number - 1)
            self._shifts += LATER_COEFFICIENT_WEIGHT * change[:, None]
        drift = EARLY_COUNTRY_DRIFT if year < _COEFFICIENT_YEARS[0] else COUNTRY_DRIFT
        self._covariance += drift * np.eye(len(self._shifts))
        self._own[:, :VARIANCE] *= OWN_KEPT
        self._own[:, VARIANCE] = 1 - OWN_KEPT**2 * (1 - self._own[:, VARIANCE])
        self._own[:, LEVEL] = np.maximum(self._own[:, LEVEL] - LEVEL_LOST, LOWEST_LEVEL)
        self._record(dt.date(year, 6, 30).toordinal(), np.flatnonzero(self._summers_to_fade > 0))
        self._summers_to_fade -= 1

    def _record(self, day: int, clubs: Ints) -> None:
        """Keep the countries' shifts against the top five's mean, and the shifts of `clubs`, as the step of `day`."""
        with_top_five = self._covariance[:, TOP_FIVE].mean(axis=1)
        variance = self._covariance.diagonal() - 2 * with_top_five + with_top_five[TOP_FIVE].mean()
        self._country_steps[day] = np.column_stack([self._shifts - self._shifts[TOP_FIVE].mean(axis=0), variance])
        self._club_steps |= zip((self._ids[clubs] * _DAYS_A_CLUB + day).tolist(), self._own[clubs], strict=True)

    def scale(self) -> EuropeanScale:
        club_days = sorted(self._club_steps)
        countries = np.array(list(self._country_steps.values()))
        clubs = np.array([self._club_steps[club_day] for club_day in club_days])
        for steps in (countries, clubs):
            steps[..., :VARIANCE] = rounded(steps[..., :VARIANCE])
        days = np.array(list(self._country_steps), np.int64)
        return EuropeanScale(days, countries, np.array(club_days, np.int64), clubs)
