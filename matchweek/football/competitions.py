"""A competition as a record, and the catalogue of those that a home knows."""

import datetime as dt
import difflib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property, lru_cache
from zoneinfo import ZoneInfo

from matchweek.decoding import WESTERN_CODE_PAGE
from matchweek.errors import UsageError
from matchweek.football.clubs.names import name_key
from matchweek.football.dates import YEARS
from matchweek.football.records import MATCH_LENGTH, Match
from matchweek.language import translated_name

# A pool is a set of clubs that share one register of names and one set of ratings. It is stored in the columns called
# `country`, since most pools are a country's and have its id. The two other forms are these.
EUROPE = "europe"  # the pool of the UEFA cups, and of any club in them whose country is not known
OWN_PREFIX = "own-"  # followed by the id of one of the user's own leagues
NO_TIER = 0  # a cup is no part of a league pyramid
LAST_SPRING_MONTH = 4  # a season that starts by then is named after one year
# How far a season's matches can lie outside its twelve months: from 15 June to 31 August, for one that starts in July.
EARLY_START, OVERRUN = dt.timedelta(days=16), dt.timedelta(days=62)
NORDIC_OVERRUN = dt.timedelta(days=31)  # the shipped calendar-year leagues stop for the winter


class RatingScale(StrEnum):
    """A scale on which the ratings of different pools can be compared."""

    EUROPE = "europe"


def scale_of(pool: str) -> RatingScale | None:
    """Return the scale that a pool's ratings are on, or None if they mean something only within the pool.

    It is read from the pool's id, so it is also known for a league that has been taken out of the settings.
    """
    return None if pool.startswith(OWN_PREFIX) else RatingScale.EUROPE


class CompetitionKind(StrEnum):
    LEAGUE = "league"
    CUP = "cup"


@dataclass(frozen=True, eq=False)  # a catalogue has each one once
class Competition:
    """A league or a cup. Its id is only a label: nothing is read out of it."""

    id: str
    given_name: str  # by the shipped data or the settings
    pool: str  # holds its clubs and its ratings, which the tiers of a country share, as do a league and its cup
    country_name: str
    timezone: str
    tier: int = 1  # from the top, or NO_TIER
    code_page: str = WESTERN_CODE_PAGE  # in which Windows saves its clubs' names
    season_starts: int = 7  # the month
    late_finish: dict[str, dt.date] = field(default_factory=dict)  # the last day of seasons that ran past June
    invented: bool = False  # exists only in the demo
    also: list[str] = field(default_factory=list)  # other names
    # What each source calls it; None where the source lacks it.
    football_data_uk: str | None = None  # the division's code, or the country's for an extra league
    openfootball: str | None = None
    football_data_org: str | None = None
    since: int = YEARS.start  # the first season that football-data.co.uk has, or of a cup that openfootball has
    final_by: Sequence[int] = (6, 10)  # the month and day by which a cup's final has been played
    qualifies_for: str | None = None  # the id of the cup whose qualifying rounds these are
    league: str | None = None  # the id of the league whose clubs and ratings a cup shares
    extra: bool = False  # one of football-data.co.uk's leagues with all seasons in one file

    @property
    def name(self) -> str:
        """Its name in the language being written."""
        return translated_name("competition", self.given_name)

    @property
    def is_cup(self) -> bool:
        """Whether it stands outside the leagues' pyramid, so that its clubs belong to other competitions."""
        return self.tier == NO_TIER

    @property
    def kind(self) -> CompetitionKind:
        """The word for it in sentences and in the names of pages."""
        return CompetitionKind.CUP if self.is_cup else CompetitionKind.LEAGUE

    @property
    def scale(self) -> RatingScale | None:
        """The scale that its ratings are on. Without one, its clubs are not ranked and no model learns from it."""
        return scale_of(self.pool)

    @property
    def is_international(self) -> bool:
        """Whether its clubs come from many pools, so that it is rated and forecast on the European scale."""
        return self.pool == EUROPE

    @property
    def rated_in(self) -> str:
        """The id of the competition whose home advantage and goal rate its matches are rated with."""
        return self.league or self.id

    @property
    def has_source(self) -> bool:
        """Whether any source publishes it. If not, its matches come from imports alone."""
        return any(self.source_codes)

    @property
    def source_codes(self) -> tuple[str | None, ...]:
        return self.football_data_uk, self.openfootball, self.football_data_org

    @property
    def calendar_year(self) -> bool:
        """Whether its seasons run from spring to autumn."""
        return self.season_starts <= LAST_SPRING_MONTH

    @cached_property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)

    def day(self, instant: dt.datetime) -> dt.date:
        """The date on the competition's own clock."""
        return instant.astimezone(self.zone).date()

    def start_of(self, day: dt.date) -> dt.datetime:
        return _midnight(day, self.zone)

    def end_of(self, day: dt.date) -> dt.datetime:
        return _last_instant(day, self.zone)

    def last_day(self, season: int) -> dt.date:
        usual = _last_day(season, self.season_starts)
        return self.late_finish.get(str(season), usual)

    def season_of(self, day: dt.date) -> int:
        """The starting year of the season that a day belongs to. The summer counts towards the new one."""
        season = day.year if self.season_starts == 1 else day.year - 1
        return season if day <= self.last_day(season) else season + 1

    def could_hold(self, season: int, day: dt.date) -> bool:
        """Whether a match of `season` could be on `day`, allowing for an early start or an overrun."""
        if season not in YEARS:
            return False
        first, last = _widest_span(self, season)
        return first <= day <= last

    def season_label(self, season: int) -> str:
        return str(season) if self.calendar_year else f"{season}/{(season + 1) % 100:02}"

    def result_known_at(self, match: Match) -> dt.datetime:
        """The earliest moment at which a match's result can be known. One ending after midnight counts on its day."""
        if match.kickoff is None:
            return self.start_of(match.date)
        return min(match.kickoff + MATCH_LENGTH, self.end_of(match.date))

    def forecast_deadline(self, match: Match) -> dt.datetime:
        """Kick-off, or the start of the day where kick-off is unknown. A forecast counts only if made before it."""
        return match.kickoff or self.start_of(match.date)

    def as_of(self, match: Match, now: dt.datetime) -> Match:
        """The match, with its result hidden if the clock has not reached it."""
        return match.unplayed() if match.has_result and self.result_known_at(match) > now else match


def leagues_among(competitions: Iterable[Competition]) -> list[Competition]:
    """Return the leagues among some competitions, in the same order."""
    return [competition for competition in competitions if not competition.is_cup]


@lru_cache(maxsize=1024)
def _last_day(season: int, first_month: int) -> dt.date:
    if first_month == 1:
        return dt.date(season, 12, 31)
    return dt.date(season + 1, first_month, 1) - dt.timedelta(days=1)


@lru_cache(maxsize=256)  # asked for every row of a file
def _widest_span(league: Competition, season: int) -> tuple[dt.date, dt.date]:
    """The first and last days on which a match of a season can be."""
    first, last = dt.date(season, league.season_starts, 1), _last_day(season, league.season_starts)
    if league.calendar_year and league.scale:
        return first, last + NORDIC_OVERRUN
    return first - EARLY_START, last + OVERRUN


@lru_cache(maxsize=1024)  # a season's matches share a hundred days
def _midnight(day: dt.date, zone: ZoneInfo) -> dt.datetime:
    return dt.datetime.combine(day, dt.time(), zone).astimezone(dt.UTC)


class Catalogue(Mapping[str, Competition]):
    """Competitions by id, in the order in which they are shown."""

    def __init__(self, competitions: Iterable[Competition]) -> None:
        self._by_id = {competition.id: competition for competition in competitions}
        self._by_name: dict[str, Competition] = {}
        self._by_pool: dict[str, list[Competition]] = {}
        for competition in self._by_id.values():
            self._by_pool.setdefault(competition.pool, []).append(competition)
            codes = competition.source_codes
            with_country = f"{competition.country_name} {competition.given_name}"
            for name in (competition.id, competition.given_name, with_country, *codes, *competition.also):
                if name:
                    self._by_name.setdefault(name_key(name), competition)

    def __getitem__(self, competition: str) -> Competition:
        return self._by_id[competition]

    def __iter__(self) -> Iterator[str]:
        return iter(self._by_id)

    def __len__(self) -> int:
        return len(self._by_id)

    def named(self, text: str) -> Competition | None:
        """The competition with this id, name or source code, if there is one."""
        return self._by_name.get(name_key(text))

    def find(self, text: str) -> Competition:
        """The competition that a user means. An unknown one is an error with suggestions."""
        found = self.named(text)
        if found:
            return found
        close = difflib.get_close_matches(name_key(text), self._by_name, n=3)
        hint = " or ".join(dict.fromkeys(self._by_name[name].id for name in close))
        real = ", ".join(competition.id for competition in self.values() if not competition.invented)
        advice = f"Did you mean {hint}?" if hint else f"The leagues are {real}."
        raise UsageError(f"unknown league {text!r}. {advice}")

    def in_pool(self, pool: str) -> list[str]:
        """The ids of the competitions whose matches are rated in a pool: its leagues, and any cup among their clubs."""
        return [competition.id for competition in self._by_pool.get(pool, ())]

    def leagues_of(self, pool: str) -> list[str]:
        """The ids of a pool's tiers."""
        return [league.id for league in leagues_among(self._by_pool.get(pool, ()))]

    def with_rosters(self, pool: str) -> list[str]:
        """The ids of the competitions whose names are linked within a pool. UEFA's are linked across countries."""
        return [] if pool == EUROPE else self.in_pool(pool)

    def international(self) -> list[str]:
        """The ids of the UEFA cups and of their qualifying rounds."""
        return self.in_pool(EUROPE)

    def league_at(self, pool: str, tier: int) -> Competition | None:
        return next((self[league] for league in self.leagues_of(pool) if self[league].tier == tier), None)

    def neighbours(self, league: Competition) -> list[Competition]:
        """The tiers just above and below a league, from which its new clubs come. A cup has none."""
        if league.is_cup:
            return []
        above, below = self.league_at(league.pool, league.tier - 1), self.league_at(league.pool, league.tier + 1)
        return [tier for tier in (above, below) if tier]


@lru_cache(maxsize=4096)
def _last_instant(day: dt.date, zone: ZoneInfo) -> dt.datetime:
    return _midnight(day + dt.timedelta(days=1), zone) - dt.timedelta(microseconds=1)
