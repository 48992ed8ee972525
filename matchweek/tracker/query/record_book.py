"""Finding records in the stored years: peaks, runs, upsets, spells as No. 1, and the ranking at each season's end."""

import datetime as dt
from collections.abc import Mapping, Sequence
from enum import StrEnum
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sqlmodel import Session

from matchweek.football.competitions import EUROPE, Catalogue, Competition
from matchweek.football.season.rules import Regulations
from matchweek.ratings.arrays import Floats, Ints, take
from matchweek.ratings.elo import ELO_PER_GOAL, START
from matchweek.ratings.europe.scale import ELO, RATING_LASTS, STRENGTH, LeagueRatings, country_number
from matchweek.ratings.pool import COLUMNS
from matchweek.store import clubs
from matchweek.store.derived.rating_years import NO_LEAGUE, Packed, Part
from matchweek.tracker.derive.european_scale import europe_at
from matchweek.tracker.derive.years.daily_ranking import in_order_of_names
from matchweek.tracker.derive.years.rating_years import ALL_DAYS, RatingYears

Days = tuple[dt.date, dt.date]  # the first and the last
_DAYS_A_CLUB = dt.date.max.toordinal()  # so that a club and a day make one number


class RunKind(StrEnum):
    WINNING = "winning"
    UNBEATEN = "unbeaten"
    LOSING = "losing"
    WINLESS = "winless"


GOOD_RUNS = (RunKind.WINNING, RunKind.UNBEATEN)
# The results that keep a run going: 1 for a win, 0 for a draw and -1 for a defeat.
_RESULTS = {RunKind.WINNING: (1,), RunKind.UNBEATEN: (1, 0), RunKind.LOSING: (-1,), RunKind.WINLESS: (0, -1)}


class ClubMatches(NamedTuple):
    """Some sides of matches. It reads their fields only when asked, since there can be a million."""

    played: Packed
    match: Ints  # each side's row of `played`
    side: Ints  # 0 at home and 1 away

    @classmethod
    def club_by_club(cls, played: Packed) -> "ClubMatches":
        """Return both sides of every match, a club at a time and each club's by date."""
        keys = played["clubs"].astype(np.int64) * _DAYS_A_CLUB + played["day"][:, None]
        return cls(played, *np.divmod(keys.ravel().argsort(kind="stable"), 2))

    @classmethod
    def winners(cls, played: Packed) -> "ClubMatches":
        """Return the side that led after 90 minutes, of each match that had one."""
        return cls(played, *np.nonzero(played["goals"] > played["goals"][:, ::-1]))

    def only(self, rows: NDArray[Any] | slice | list[int]) -> "ClubMatches":
        return ClubMatches(self.played, self.match[rows], self.side[rows])

    def own(self, field: str) -> NDArray[Any]:
        return np.asarray(self.played[field][self.match, self.side])

    def opponents(self, field: str) -> NDArray[Any]:
        return np.asarray(self.played[field][self.match, 1 - self.side])

    def of_match(self, field: str) -> NDArray[Any]:
        return np.asarray(self.played[field][self.match])

    @property
    def venues(self) -> NDArray[np.str_]:
        return np.where(self.of_match("is_neutral"), "neutral", np.where(self.side == 0, "home", "away"))


class ClubMatch(NamedTuple):
    """A match as one of its clubs had it."""

    match: int
    club: int
    opponent: int
    league: Competition
    season: int
    day: dt.date
    venue: str
    goals_for: int
    goals_against: int
    elo: float
    elo_before: float
    opponent_elo_before: float
    p_win: float
    opponent_p_win: float
    rank: int


class Runs(NamedTuple):
    """Runs of results, a row for each."""

    club: Ints
    matches: Ints
    drawn: Ints
    first_day: Ints  # as an ordinal
    last_day: Ints
    is_latest: NDArray[np.bool_]  # no later match of the club is among those searched


class Run(NamedTuple):
    club: int
    matches: int
    drawn: int
    first_day: dt.date
    last_day: dt.date
    ongoing: bool  # as far as the matches searched tell


class Spell(NamedTuple):
    """The days in a row on which a club was No. 1."""

    club: int
    first_day: dt.date
    last_day: dt.date

    @property
    def days(self) -> int:
        return (self.last_day - self.first_day).days + 1


class SeasonEnd(NamedTuple):
    season: int
    label: str
    day: dt.date  # of its last match, or today while it lasts
    is_over: bool


class CountryRating(NamedTuple):
    """A country on some day. Its ratings are those of an average side of its top tier."""

    country: str
    elo: float
    strength: float
    clubs: int  # in the ranking
    best_club: int
    best_rank: int


def best_of_each(groups: Ints, values: NDArray[Any]) -> Ints:
    """Return the first row with the highest value in each group. A group's rows must lie together."""
    if not len(groups):
        return np.empty(0, np.int64)
    starts = np.flatnonzero(np.diff(groups, prepend=-1))
    highest = np.maximum.reduceat(values, starts).repeat(np.diff(starts, append=len(groups)))
    best = np.flatnonzero(values == highest)
    return np.asarray(best[np.diff(groups[best], prepend=-1) != 0])


def highest(values: NDArray[Any], count: int) -> Ints:
    """Return the rows of the `count` highest values, and of any that are level with the last of those."""
    if len(values) <= count:
        return np.arange(len(values))
    return np.flatnonzero(values >= np.partition(values, -count)[-count])


def runs_of(sides: ClubMatches, kinds: Sequence[RunKind]) -> dict[RunKind, Runs]:
    """Return every run of some kinds, from sides that are club by club.

    A run ends where its club misses a whole season, since it may have played matches that are not stored.
    """
    club, day = sides.own("clubs").astype(np.int64), sides.of_match("day").astype(np.int64)
    result = np.sign(sides.own("goals") - sides.opponents("goals"))
    draws = np.concatenate([[0], np.cumsum(result == 0)])
    is_same_club = club[1:] == club[:-1]
    follows = is_same_club & (np.diff(sides.of_match("season")) <= 1)
    is_latest = np.append(~is_same_club, True)
    runs = {}
    for kind in kinds:
        counts = (result >= min(_RESULTS[kind])) & (result <= max(_RESULTS[kind]))
        goes_on = follows & counts[1:] & counts[:-1]
        first = np.flatnonzero(counts & ~np.append(False, goes_on))
        last = np.flatnonzero(counts & ~np.append(goes_on, False))
        drawn = draws[last + 1] - draws[first]
        runs[kind] = Runs(club[first], last - first + 1, drawn, day[first], day[last], is_latest[last])
    return runs


def total_days(spells: Sequence[Spell]) -> dict[int, int]:
    """Return each club's days as No. 1, the most first."""
    days: dict[int, int] = {}
    for spell in spells:
        days[spell.club] = days.get(spell.club, 0) + spell.days
    return dict(sorted(days.items(), key=lambda entry: -entry[1]))


class RecordBook:
    """Reads the past as it was known at one moment, in one database session."""

    def __init__(self, session: Session, regulations: Regulations, now: dt.datetime) -> None:
        self._session, self._regulations, self._now = session, regulations, now
        self._years = RatingYears(session, regulations, now)
        self.catalogue: Catalogue = regulations.catalogue
        self.details: Mapping[int, clubs.ClubDetails] = clubs.details(session)
        self.today = now.date()
        self.first_seasons: dict[Competition, int] = {}  # of each stored competition
        for league, season in clubs.seasons(session, self.catalogue):
            self.first_seasons.setdefault(self.catalogue[league], season)
        self.on_the_scale = [league for league in self.first_seasons if league.scale]

    def league_of(self, number: int) -> Competition | None:
        """Return the competition that the `league` of a row stands for."""
        return self.catalogue.get(self._years.league_ids[number])

    def played(self, leagues: Sequence[Competition], days: Days = ALL_DAYS) -> Packed:
        """Return the rated matches of some leagues and cups between two days."""
        played = self._years.rows(Part.MATCHES, [league.id for league in leagues], days)
        if days == ALL_DAYS:
            return played
        return np.asarray(played[(played["day"] >= days[0].toordinal()) & (played["day"] <= days[1].toordinal())])

    def are_in(self, sides: ClubMatches, leagues: Sequence[Competition]) -> NDArray[np.bool_]:
        """Return whether each side's match was in one of some competitions. A league's play-offs were not."""
        ids = [league.id for league in leagues]
        is_wanted = np.array([league in ids for league in self._years.league_ids])
        is_cup = np.array([*(league.is_cup for league in self.catalogue.values()), False])
        league = sides.of_match("league")
        return np.asarray(is_wanted[league] & (is_cup[league] | ~sides.of_match("is_playoff")))

    def described(self, sides: ClubMatches) -> list[ClubMatch]:
        """Return some sides as plain values."""
        cells = zip(
            sides.of_match("id").tolist(),
            sides.own("clubs").tolist(),
            sides.opponents("clubs").tolist(),
            map(self.league_of, sides.of_match("league").tolist()),
            sides.of_match("season").tolist(),
            map(dt.date.fromordinal, sides.of_match("day").tolist()),
            sides.venues.tolist(),
            sides.own("goals").tolist(),
            sides.opponents("goals").tolist(),
            sides.own("elo").tolist(),
            sides.own("elo_before").tolist(),
            sides.opponents("elo_before").tolist(),
            sides.own("p_win").tolist(),
            sides.opponents("p_win").tolist(),
            sides.own("rank").tolist(),
            strict=True,
        )
        return list(map(ClubMatch._make, cells))

    def peaks(self, sides: ClubMatches) -> list[ClubMatch]:
        """Return the match after which each club's Elo was highest, highest first. The sides are club by club."""
        best = self.described(sides.only(best_of_each(sides.own("clubs"), sides.own("elo"))))
        return sorted(best, key=lambda side: (-side.elo, self.details[side.club]))

    def upsets(self, winners: ClubMatches, count: int) -> list[ClubMatch]:
        """Return the wins that had the least chance, least first."""
        unlikely = self.described(winners.only(highest(-winners.own("p_win"), count)))
        return sorted(unlikely, key=lambda side: (side.p_win, side.day, self.details[side.club]))[:count]

    def described_runs(self, runs: Runs) -> list[Run]:
        """Return some runs as plain values. One whose club has long had no match is not going on."""
        ongoing = runs.is_latest & (self.today.toordinal() - runs.last_day < RATING_LASTS)
        days = map(dt.date.fromordinal, runs.first_day.tolist()), map(dt.date.fromordinal, runs.last_day.tolist())
        cells = zip(
            runs.club.tolist(), runs.matches.tolist(), runs.drawn.tolist(), *days, ongoing.tolist(), strict=True
        )
        return list(map(Run._make, cells))

    def longest(self, runs: Runs, count: int) -> list[Run]:
        """Return the longest runs, and of equal ones the earliest first."""
        long = self.described_runs(take(runs, highest(runs.matches, count)))
        return sorted(long, key=lambda run: (-run.matches, run.first_day, self.details[run.club]))[:count]

    @cached_property
    def first_day_of_europe(self) -> int:
        """The ordinal of the first day on which a rank in Europe is a record.

        Summer leagues start half a year before the others, and until then the best of them would pass for Europe's.
        """
        leagues = [league for league in self.on_the_scale if not league.calendar_year]
        eves = [league.last_day(self.first_seasons[league] - 1).toordinal() for league in leagues]
        return min(eves, default=0) + 1

    def spells(self, league: Competition | None, days: Days = ALL_DAYS) -> list[Spell]:
        """Return the spells as the highest ranked club of a league, or of Europe, in order and cut to some days."""
        first, last = days[0].toordinal(), min(days[1], self.today).toordinal()
        if league is None:
            first = max(first, self.first_day_of_europe)
        spells: list[Spell] = []
        for _, club, start, end in self._years.rows(Part.LEADERS, [league.id if league else NO_LEAGUE], days).tolist():
            if max(start, first) > min(end, last):
                continue
            spell = Spell(club, dt.date.fromordinal(max(start, first)), dt.date.fromordinal(min(end, last)))
            if spells and spells[-1].club == club and spells[-1].last_day.toordinal() == start - 1:
                spell = spells.pop()._replace(last_day=spell.last_day)
            spells.append(spell)
        return spells

    def periods(self, leagues: Sequence[Competition], days: Days = ALL_DAYS) -> Packed:
        """Return the periods of some leagues' clubs and of those without one, in the years that hold some days."""
        return self._years.rows(Part.PERIODS, [*(league.id for league in leagues), NO_LEAGUE], days)

    def season_ends(self, played: Packed) -> list[SeasonEnd]:
        """Return the end of each season of some matches. Summer leagues count only if there is no other."""
        leagues = [league for league in self.on_the_scale if not league.calendar_year] or self.on_the_scale
        counts = np.isin(played["league"], [self._years.league_ids.index(league.id) for league in leagues])
        seasons, days = played["season"][counts], played["day"][counts]
        last_days = np.zeros(seasons.max(initial=0) + 1, days.dtype)
        np.maximum.at(last_days, seasons, days)
        ends = []
        for season in np.flatnonzero(last_days).tolist():
            is_over = all(league.last_day(season) < self.today for league in leagues)
            day = dt.date.fromordinal(last_days[season]) if is_over else self.today
            ends.append(SeasonEnd(season, leagues[0].season_label(season), day, is_over))
        return ends

    def rankings_on(self, days: Sequence[dt.date]) -> list[Packed]:
        """Return the ranking at the end of each of some days, as its clubs' periods with the strongest first."""
        if not days:
            return []
        periods = self.periods(self.on_the_scale, (min(days), max(days)))
        ordinals = np.sort([day.toordinal() for day in days])
        begun = np.searchsorted(ordinals, periods["first_day"])
        periods = periods[np.searchsorted(ordinals, periods["last_day"], "right") > begun]
        rankings = []
        for day in days:
            ranked = periods[(periods["first_day"] <= day.toordinal()) & (periods["last_day"] >= day.toordinal())]
            rankings.append(ranked[self.order_by(ranked, "strength")])
        return rankings

    def order_by(self, periods: Packed, rating: str) -> Ints:
        """Return the rows of some clubs' periods from the highest of a rating down, and equal ones by name."""
        return np.lexsort((self._places_by_name[periods["club"]], -periods[rating]))

    @cached_property
    def _places_by_name(self) -> Ints:
        """By club id, the club's place in the order of names."""
        places = np.zeros(max(self.details, default=0) + 1, np.int64)
        places[in_order_of_names(set(self.details), self.details)] = range(len(self.details))
        return places

    def countries_on(self, day: dt.date, ranking: Packed) -> list[CountryRating]:
        """Return the countries that have a club in a day's ranking, strongest first."""
        ranks: dict[str, list[int]] = {}
        for rank, club in enumerate(ranking["club"].tolist(), start=1):
            ranks.setdefault(self.details[club].pool, []).append(rank)
        ranks.pop(EUROPE, None)
        found = []
        for (country, places), shift in zip(ranks.items(), self._shifts(list(ranks), day).tolist(), strict=True):
            best = int(ranking["club"][places[0] - 1])
            elo = START + ELO_PER_GOAL * shift[ELO]
            found.append(CountryRating(country, elo, shift[STRENGTH], len(places), best, places[0]))
        return sorted(found, key=lambda rated: (-rated.strength, rated.country))

    def _shifts(self, countries: Sequence[str], day: dt.date) -> Floats:
        """Return each country's place on the European scale at the end of a day."""
        anyone = LeagueRatings.of([0] * len(countries), EUROPE, np.full((len(countries), len(COLUMNS)), np.nan))
        of_each = anyone._replace(country=np.array(list(map(country_number, countries)), np.int64))
        scale = europe_at(self._session, self._regulations, self._now).scale
        return scale.place(of_each, np.full(len(countries), day.toordinal())).country
