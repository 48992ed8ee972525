"""One scale for every club in Europe, learnt from the UEFA cups.

**The model.** In goals a match, a club's strength is

    its rating against its country's top tier + its country's shift + a shift of its own

A club whose league is not rated has, for the first term, the level of the best competition that it has reached lately.
A cup match observes the home side's strength less the away side's, plus home advantage and noise. One Kalman filter
tracks the countries' shifts with their full covariance, and each club's shift with a variance of its own. It runs on
two channels with the same gains: one from the leagues' Elo, and one from their ratings of odds, goals and shots.

Every 1 July the countries grow less certain and the clubs' own shifts and levels fade. So the scale changes only on
that day and on match days, and is kept as a list of those steps. Shifts are against the mean of the top five countries.
`learning.py` has the filter.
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
from matchweek.ratings.arrays import Floats, Ints, rounded
from matchweek.ratings.elo import ELO_PER_GOAL, START
from matchweek.ratings.pool import COLUMNS, ClubRatings

STARTING_POINTS = tomllib.loads(files("matchweek.ratings.europe").joinpath("europe.toml").read_text(encoding="utf-8"))
LEVELS: dict[str, float] = STARTING_POINTS["levels"]
LOWEST_LEVEL = min(LEVELS.values())
COEFFICIENT_YEARS: list[int] = STARTING_POINTS["coefficients"].pop("years")
COUNTRIES: tuple[str, ...] = tuple(STARTING_POINTS["coefficients"])
TOP_FIVE = [COUNTRIES.index(country) for country in ("england", "spain", "germany", "italy", "france")]
_SHOWN_COLUMNS = tuple(name for name in COLUMNS if name != "below_top_tier")
SCALED_COLUMNS = (*_SHOWN_COLUMNS, "strength", "strength_sd")  # what users see of a club

# Round figures, chosen by the RPS of the cups of 2012/13 to 2018/19 and from 2024/25. Variances are in squared goals.
OWN_VARIANCE, OWN_VARIANCE_UNRATED = 0.02, 0.05
HOME_ADVANTAGE = 0.4
RATING_LASTS = 300  # days after a club's last league match: from one November to the next August
RANKED_DAYS = 400  # a club without a league stays in the ranking this long after its last match

OFF_THE_SCALE = -1  # the country number of an own league, which has no shift
ELO, STRENGTH, VARIANCE, LEVEL = range(4)  # the columns of a step
DAYS_A_CLUB = 2**20  # more than any day's ordinal, so that a club and a day make one number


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
    for country, former in STARTING_POINTS["former_countries"].items():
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
    club_days: Ints  # each club's days in order, as club * DAYS_A_CLUB + day, beginning with 0
    clubs: Floats  # [club day, all four columns]; VARIANCE is the share of the starting variance that is left

    def place(self, clubs: LeagueRatings, days: Ints, levels: Floats | None = None) -> RatingParts:
        """Some clubs at the end of their days. An unrated one has its latest level, or that of `levels` if higher."""
        country = self.countries[np.searchsorted(self.days, days, "right") - 1, clubs.country]
        country[clubs.country == OFF_THE_SCALE] = 0
        row = np.searchsorted(self.club_days, clubs.club * DAYS_A_CLUB + days, "right") - 1
        own = self.clubs[np.where(self.club_days[row] // DAYS_A_CLUB == clubs.club, row, 0)]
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
        return self.club_days // DAYS_A_CLUB, self.club_days % DAYS_A_CLUB


def levels_of(matches: Sequence[Match]) -> Floats:
    """The least level of an unrated club on each side of these cup matches, home and away in turn.

    A match without a round is one that a user asks about, and shows nothing of its clubs.
    """
    return np.array([LEVELS[match.league] if match.details.round else LOWEST_LEVEL for match in matches]).repeat(2)


def has_home_advantage(matches: Sequence[Match], sides: LeagueRatings) -> NDArray[np.bool_]:
    """Whether each match is played in its home side's country. `sides` has home and away of each in turn."""
    abroad_since = {country_number(country): day for country, day in STARTING_POINTS["hosting_abroad"].items()}
    hosts = zip(matches, sides.country[0::2].tolist(), strict=True)
    return np.array(
        [not match.details.neutral and match.date < abroad_since.get(country, dt.date.max) for match, country in hosts],
        bool,
    )


def usual_home_advantage(matches: Sequence[Match]) -> Floats:
    """The cups' home advantage in goals at the time of each match."""
    earlier = STARTING_POINTS["earlier_home_advantage"]
    eras = np.searchsorted([int(year) for year in earlier], [match.season for match in matches], "right")
    return np.array([*earlier.values(), HOME_ADVANTAGE])[eras]
