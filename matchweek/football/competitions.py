"""The league catalogue: which leagues exist, what the sources call them, and their calendars."""

import datetime as dt
import difflib
import re
import tomllib
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from typing import Any
from zoneinfo import ZoneInfo

from matchweek.decoding import WESTERN_CODE_PAGE
from matchweek.errors import UsageError
from matchweek.football.names import name_key
from matchweek.football.records import MATCH_LENGTH, Match

# Wide enough for any football, and narrow enough that no date arithmetic overflows.
YEARS = range(1888, 2200)


@dataclass(frozen=True, eq=False)  # the catalogue makes each one once
class Competition:
    id: str
    name: str
    country_name: str
    timezone: str
    football_data_uk: str  # the division's code, or the country's for an extra league
    since: int  # the first season that football-data.co.uk has
    extra: bool = False  # one of football-data.co.uk's leagues with all seasons in one file
    code_page: str = WESTERN_CODE_PAGE  # in which Windows saves its clubs' names
    calendar_year: bool = False
    invented: bool = False  # exists only in the demo
    late_finish: dict[str, dt.date] = field(default_factory=dict)  # seasons that ran past June
    openfootball: str | None = None
    football_data_org: str | None = None
    also: list[str] = field(default_factory=list)

    @property
    def country(self) -> str:
        return country_of(self.id)

    @property
    def tier(self) -> int:
        return tier_of(self.id)

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)

    @property
    def neighbours(self) -> list["Competition"]:
        """The tiers that its new clubs come from."""
        return [
            each for each in catalogue().values() if each.country == self.country and abs(each.tier - self.tier) == 1
        ]

    def day(self, instant: dt.datetime) -> dt.date:
        return instant.astimezone(self.zone).date()

    def start_of(self, day: dt.date) -> dt.datetime:
        return dt.datetime.combine(day, dt.time(), self.zone).astimezone(dt.UTC)

    def end_of(self, day: dt.date) -> dt.datetime:
        return self.start_of(day + dt.timedelta(days=1)) - dt.timedelta(microseconds=1)

    def last_day(self, season: int) -> dt.date:
        usual = dt.date(season, 12, 31) if self.calendar_year else dt.date(season + 1, 6, 30)
        return self.late_finish.get(str(season), usual)

    def season_of(self, day: dt.date) -> int:
        season = day.year if self.calendar_year else day.year - 1
        return season if day <= self.last_day(season) else season + 1

    def could_hold(self, season: int, day: dt.date) -> bool:
        """Whether a match of `season` could be on `day`, allowing for an early start or an overrun."""
        if season not in YEARS:
            return False
        if self.calendar_year:
            return dt.date(season, 1, 1) <= day <= dt.date(season + 1, 1, 31)
        return dt.date(season, 6, 15) <= day <= dt.date(season + 1, 8, 31)

    def season_label(self, season: int) -> str:
        return str(season) if self.calendar_year else f"{season}/{(season + 1) % 100:02}"


def country_of(league: str) -> str:
    return league.rpartition("-")[0]


def tier_of(league: str) -> int:
    return int(league.rpartition("-")[2])


def shipped(name: str) -> dict[str, Any]:
    """One of the TOML files that come with the package."""
    return tomllib.loads(files("matchweek.football").joinpath("data", name).read_text(encoding="utf-8"))


@cache
def catalogue() -> dict[str, Competition]:
    """Every league by its id, in the order in which they are shown."""
    leagues = {}
    for country, entry in shipped("leagues.toml").items():
        for tier, division in enumerate(entry.pop("tiers"), start=1):
            leagues[f"{country}-{tier}"] = Competition(id=f"{country}-{tier}", **entry, **division)
    return leagues


@cache
def _by_spelling() -> dict[str, Competition]:
    spellings: dict[str, Competition] = {}
    for league in catalogue().values():
        codes = (league.football_data_uk, league.openfootball, league.football_data_org)
        for spelling in (league.id, league.name, f"{league.country_name} {league.name}", *codes, *league.also):
            if spelling:
                spellings.setdefault(name_key(spelling), league)
    return spellings


def known_league(text: str) -> Competition | None:
    return _by_spelling().get(name_key(text))


def find_league(text: str) -> Competition:
    """The league with this id, name or source code."""
    if league := known_league(text):
        return league
    close = difflib.get_close_matches(name_key(text), _by_spelling(), n=3)
    hint = " or ".join(dict.fromkeys(_by_spelling()[spelling].id for spelling in close))
    real = ", ".join(league.id for league in catalogue().values() if not league.invented)
    advice = f"Did you mean {hint}?" if hint else f"The leagues are {real}."
    raise UsageError(f"unknown league {text!r}. {advice}")


def parse_season(text: str) -> int:
    """The starting year of a season written as 2025, 2025-26, 2025/26 or 2025/2026."""
    found = re.fullmatch(r"((?:18|19|20|21)\d\d)(?:\s*[-/–]\s*(\d\d|\d{4}))?", text.strip())
    if not found or (found[2] and not str(int(found[1]) + 1).endswith(found[2])):
        raise UsageError(f"{text!r} is not a season; write it as 2025, 2025-26 or 2025/26")
    return int(found[1])


def parse_day(text: str) -> dt.date:
    try:
        if (day := dt.date.fromisoformat(text.strip())).year in YEARS:
            return day
    except ValueError:
        pass
    raise UsageError(f"{text!r} is not a date; write it as 2026-02-12")


def parse_instant(text: str) -> dt.datetime:
    try:
        if (instant := dt.datetime.fromisoformat(text.strip())).year in YEARS:
            return instant.replace(tzinfo=instant.tzinfo or dt.UTC)
    except ValueError:
        pass
    raise UsageError(f"{text!r} is not an instant; write it as 2026-02-12T19:30:00Z")


def result_known_at(match: Match) -> dt.datetime:
    """The earliest moment at which a match's result can be known. One that ends after midnight counts on its day."""
    league = catalogue()[match.league]
    if match.kickoff is None:
        return league.start_of(match.date)
    return min(match.kickoff + MATCH_LENGTH, league.end_of(match.date))


def forecast_deadline(match: Match) -> dt.datetime:
    """Kick-off, or the start of the day where kick-off is unknown: a forecast counts only if made before it."""
    return match.kickoff or catalogue()[match.league].start_of(match.date)


def as_of(match: Match, now: dt.datetime) -> Match:
    """A match with its result hidden if the clock has not reached it."""
    return match.unplayed() if match.has_result and result_known_at(match) > now else match
