"""What the pages about the past show.

The contents of a page that is deferred are plain values, so that their `repr` tells when it has changed.
"""

import datetime as dt
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from matchweek.football.competitions import Competition

RECORDS_PAGE = "history.html"
NUMBER_ONE_PAGE = "history/number-one.html"
SEASONS_PAGE = "history/seasons.html"


def club_page(slug: str) -> str:
    """Return the path of a club's history. A slug begins with a country, so it is no other page's name."""
    return f"history/{slug}.html"


class PastClub(NamedTuple):
    """A club as a list names it. It has a page only while it is ranked."""

    full_name: str
    country: str  # its name; empty if it is not known
    page: str | None


class PastMatch(NamedTuple):
    """A match as one of its clubs had it."""

    day: dt.date
    club: PastClub
    opponent: PastClub
    competition: str  # its name
    venue: str  # home, away or neutral
    goals_for: int
    goals_against: int
    elo: float  # after it
    rank: int  # likewise
    winners_chance: float  # by the ratings before it


class ShownRun(NamedTuple):
    club: PastClub
    matches: int
    first_day: dt.date
    last_day: dt.date
    ongoing: bool


class Titles(NamedTuple):
    """The seasons in which a club won a competition."""

    club: PastClub
    competition: str  # its name
    seasons: Sequence[str]


class Records(NamedTuple):
    """The best of Europe, or of one league or cup."""

    competition: Competition | None
    peaks: Sequence[PastMatch]
    upsets: Sequence[PastMatch]
    runs: Mapping[str, Sequence[ShownRun]]  # by kind
    notes: Sequence[str]  # on what is stored
    champions: Sequence[Titles] = ()  # the most successful first
    unsettled: Sequence[str] = ()  # past seasons that have no champion by the stored tables

    @property
    def page(self) -> str:
        return f"history/records-{self.competition.id}.html" if self.competition else RECORDS_PAGE


class Reign(NamedTuple):
    """A spell as Europe's No. 1."""

    club: PastClub
    first_day: dt.date
    last_day: dt.date

    @property
    def days(self) -> int:
        return (self.last_day - self.first_day).days + 1


class RankedThen(NamedTuple):
    """A row of a past ranking."""

    club: PastClub
    league: str  # its name; empty for a club that is known only from the cups
    strength: float
    elo: float


class PastRanking(NamedTuple):
    rows: Sequence[RankedThen]  # strongest first
    notes: Sequence[str]  # on what it rests on


class CountryThen(NamedTuple):
    name: str
    strength: float  # of an average side of its top tier
    elo: float
    best_club: PastClub
    best_rank: int


class PastSeason(NamedTuple):
    """The end of a season."""

    season: int
    label: str
    day: dt.date  # of its last match
    champions: Sequence[tuple[str, PastClub]]  # of the cups and the top tiers, by name
    countries: Sequence[CountryThen]  # strongest first
    ranking_stamp: str  # changes whenever the ranking does
    ranking: Callable[[], PastRanking]  # read only for a page that has changed
    number_one: PastClub

    @property
    def page(self) -> str:
        return season_page(self.season)


def season_page(season: int) -> str:
    return f"history/{season}.html"


class SeasonFinish(NamedTuple):
    """How a club ended a season."""

    season: int
    label: str
    day: dt.date
    league: str  # its name; empty if it was known only from the cups
    position: int | None  # in that league's final table
    rank: int  # in Europe
    elo: float


class ClubPast(NamedTuple):
    """A ranked club's history."""

    id: int
    slug: str
    club: PastClub
    main_page: str | None  # with its fixtures and chances, if the site follows it
    ranking_row: str  # the address of its row in today's ranking
    country_file: str  # which has its ratings today
    first_day: dt.date | None  # of its stored matches
    titles: Sequence[Titles]
    days: Mapping[str, PastMatch]  # its best and worst, by what they are
    runs: Mapping[str, ShownRun]  # its longest in the leagues, by kind
    days_as_number_one: int
    seasons: Sequence[SeasonFinish]

    @property
    def page(self) -> str:
        return club_page(self.slug)


class History(NamedTuple):
    """All that the pages about the past show."""

    europe: Records
    competitions: Sequence[Records]
    reigns: Sequence[Reign]  # oldest first
    seasons: Sequence[PastSeason]  # oldest first
    clubs: Mapping[int, ClubPast]  # by id
    today: dt.date
