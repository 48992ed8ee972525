"""Every club that a reader can find and compare, and the files in `lookup/` that the site's script loads for that.

The files are scripts, since a page that is opened from the disk may not fetch JSON. A club's earlier seasons have a
file of their own, which stays the same from week to week; all that changes is in one file for each country.
"""

import base64
import datetime as dt
import json
import tomllib
from collections.abc import Mapping, Sequence
from functools import cache, partial
from importlib import resources
from itertools import groupby
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from matchweek.football.clubs.names import name_key
from matchweek.football.competitions import Competition, RatingScale
from matchweek.language import _
from matchweek.ratings.arrays import Floats, Ints
from matchweek.report.contents.ranking import Country
from matchweek.report.site.deferred import Deferred, SiteFile, deferred, made_later
from matchweek.report.text.wording import listed, seasons_spanned, slug


class ListedClub(NamedTuple):
    """A club of the ranking, or one that has a page."""

    id: int
    slug: str  # its name in addresses
    full_name: str
    other_names: Sequence[str]
    country: Country | None
    league: Competition | None  # None for a club that is known only from the cups
    season: int | None
    page: str | None
    elo: float
    strength: float
    rank: int | None  # in Europe

    @property
    def where(self) -> str:
        """Its country or, if it is not on Europe's scale, its league."""
        if self.league and not self.league.scale:
            return self.league.name
        return self.country.name if self.country else _("Europe")

    @property
    def scale(self) -> str:
        """A name that it shares with exactly the clubs whose ratings can be compared with its own."""
        if self.league is None:
            return RatingScale.EUROPE
        return self.league.scale or self.league.pool

    @property
    def nearest_page(self) -> str:
        """The path of its own page or, if it has none, of its row in a ranking."""
        if self.page:
            return self.page
        ranking = self.country.page if self.country else "ranking.html"
        return f"{ranking}#{self.slug}"

    @property
    def searched_names(self) -> list[str]:
        """Its other names, and what fans call it."""
        nicknames = _nicknames() if self.scale == RatingScale.EUROPE else {}
        called = [nickname for name in (self.full_name, *self.other_names) for nickname in nicknames.get(name, ())]
        return list(dict.fromkeys([*self.other_names, *called]))

    @property
    def country_file(self) -> str:
        """The name of the file that has this season's data on it."""
        return f"country-{slug(self.country.id if self.country else 'europe', ())}"


# Of a match that went beyond 90 minutes: whether there was extra time, and the two sides' penalties.
Ending = tuple[bool, int | None, int | None]


class HomeResults(NamedTuple):
    """Matches that were decided on the pitch, a row for each."""

    id: Ints
    league: Ints  # its place in `ClubHistory.competitions`
    season: Ints
    day: Ints  # as an ordinal
    home: Ints
    away: Ints
    home_goals: Ints  # at the last whistle
    away_goals: Ints


class ClubHistory(NamedTuple):
    """A club's Elo and its home results over some time."""

    days: Ints  # of its matches, as ordinals
    elos: Floats  # after each
    results: HomeResults
    competitions: Sequence[str]  # the ids of all
    endings: Mapping[int, Ending]  # of its home matches, by day

    @property
    def stamp(self) -> bytes:
        """A value that changes with any of its figures."""
        figures = b"".join(column.tobytes() for column in (self.days, self.elos, *self.results))
        return figures + f"{' '.join(self.competitions)} {self.endings}".encode()


class NextMeeting(NamedTuple):
    """The next match of two clubs at the ground of one of them."""

    day: dt.date
    competition: str  # its name
    unconfirmed: bool
    is_forecast: bool  # the pairing's chances are this match's


class Comparisons(NamedTuple):
    """What the page that compares two clubs needs, for the clubs of the directory."""

    earlier: Mapping[int, ClubHistory]  # up to last 1 July, by club id
    recent: Mapping[int, ClubHistory]
    chances: Floats  # by [host, visitor, outcome] in the directory's order; NaN where there is no forecast
    next_meetings: Mapping[int, Mapping[int, NextMeeting]]  # by the ids of the host and the visitor
    competitions: Mapping[str, str]  # the names of all, by id
    cup_seasons: Mapping[Competition, Sequence[int]]  # of each cup with a result, in order
    rows: Mapping[int, int]  # each club's place in `chances`, by id

    @property
    def cups_in_words(self) -> list[str]:
        """Each cup with its seasons, as in "Europa League (2011/12 and 2020/21 to 2025/26)"."""
        return [f"{cup.name} ({_seasons_in_words(cup, seasons)})" for cup, seasons in self.cup_seasons.items()]


def _seasons_in_words(cup: Competition, seasons: Sequence[int]) -> str:
    firsts = [season for season in seasons if season - 1 not in seasons]
    lasts = [season for season in seasons if season + 1 not in seasons]
    spans = []
    for first, last in zip(map(cup.season_label, firsts), map(cup.season_label, lasts), strict=True):
        spans.append(seasons_spanned(first, last))
    return listed(spans)


@cache
def _nicknames() -> dict[str, list[str]]:
    """The shipped nicknames, by a club's full name."""
    return tomllib.loads(resources.files(__package__).joinpath("nicknames.toml").read_text(encoding="utf-8"))


def by_place(directory: Sequence[ListedClub]) -> list[tuple[str, list[ListedClub]]]:
    """The clubs of each country or own league, with both in alphabetical order."""
    ordered = sorted(directory, key=lambda club: (name_key(club.where), club.where, name_key(club.full_name)))
    return [(place, list(clubs)) for place, clubs in groupby(ordered, lambda club: club.where)]


def elo_steps(days: Sequence[int] | Ints, elos: Sequence[float] | Floats) -> list[int]:
    """A rating history in few bytes: for each match in turn, the change in the day's ordinal and in the whole Elo."""
    points = np.column_stack([days, np.rint(elos)]).astype(np.int64)
    steps: list[int] = np.diff(points, axis=0, prepend=0).ravel().tolist()
    return steps


def whole_percentages(chances: Floats) -> NDArray[np.uint8]:
    """`wording.shares` for many matches at once, along the last axis. A match with NaN gets zeros."""
    exact = 100 * np.nan_to_num(chances.T, nan=1 / 3).copy()  # with the outcomes first, which is far quicker
    whole = np.maximum(exact.astype(np.int8), 1)
    spare = 100 - whole.sum(axis=0)
    remainders = exact - whole
    # The spare points go to the outcomes with the largest remainders, and of equal ones to the first.
    for outcome, remainder in enumerate(remainders):
        ahead = (remainders[:outcome] >= remainder).sum(axis=0) + (remainders[outcome + 1 :] > remainder).sum(axis=0)
        whole[outcome] += ahead < spare
    # Raising an outcome to 1% can pass 100, and the likeliest gives that back.
    whole += np.minimum(spare, 0) * (whole == whole.max(axis=0))
    return np.where(np.isnan(chances), 0, whole.T).astype(np.uint8)


def lookup_file(name: str, data: object) -> dict[str, str]:
    """The file that hands some data to the site's script under a name, by its path."""
    return {_lookup_path(name): _lookup_script(name, data)}


def _lookup_path(name: str) -> str:
    return f"lookup/{name}.js"


def _lookup_script(name: str, data: object) -> str:
    packed = json.dumps(data, separators=(",", ":"))
    return f"matchweek.receive({json.dumps(name)},{packed});\n"


def _history(history: ClubHistory) -> dict[str, object]:
    """Return a history for the script. Its results are by competition, with four numbers for each match in turn."""
    played = history.results
    cells = np.column_stack([played.day, played.away, played.home_goals, played.away_goals])
    results = {
        history.competitions[number]: cells[played.league == number].ravel().tolist()
        for number in set(played.league.tolist())
    }
    elos = elo_steps(history.days, history.elos)
    return {"elos": elos, "results": dict(sorted(results.items())), "endings": history.endings}


def _earlier_seasons_file(name: str, history: ClubHistory) -> dict[str, Deferred]:
    return {_lookup_path(name): deferred(lambda: _lookup_script(name, _history(history)), history.stamp)}


def finder_file(directory: Sequence[ListedClub]) -> dict[str, str]:
    """The list of clubs, by path. Archived issues go on loading it, so its path and its keys must stay."""
    clubs = [
        {
            "id": club.id,
            "slug": club.slug,
            "name": club.full_name,
            "names": club.searched_names,
            "where": club.where,
            "page": club.page,
            "file": club.country_file,
            "rank": club.rank,
        }
        for club in directory
    ]
    return lookup_file("clubs", clubs)


def comparison_files(directory: Sequence[ListedClub], comparisons: Comparisons, today: dt.date) -> dict[str, SiteFile]:
    """The file of each club's earlier seasons and that of each country, by path."""
    files: dict[str, SiteFile] = {}
    countries: dict[str, list[ListedClub]] = {}
    for club in directory:
        files |= _earlier_seasons_file(f"club-{club.slug}", comparisons.earlier[club.id])
        countries.setdefault(club.country_file, []).append(club)

    def country_script(name: str) -> str:
        clubs = {club.id: _this_season(club, comparisons) for club in countries[name]}
        visitors = [club.id for club in directory]
        return _lookup_script(name, {"today": today.toordinal(), "visitors": visitors, "clubs": clubs})

    files |= {_lookup_path(name): made_later(partial(country_script, name)) for name in countries}
    return files | lookup_file("competitions", comparisons.competitions)


def _this_season(club: ListedClub, comparisons: Comparisons) -> dict[str, object]:
    """Return what a country's file has of one of its clubs."""
    shares = whole_percentages(comparisons.chances[comparisons.rows[club.id]])
    return {
        "league": club.league and club.league.name,
        "scale": club.scale,
        "elo": round(club.elo),
        "strength": round(club.strength, 2),
        "rank": club.rank,
        # Two bytes for each of the `visitors`: the percentages of a home win and of a draw.
        "chances": base64.b64encode(shares[:, :2].tobytes()).decode(),
        "next": {
            visitor: meeting._asdict() | {"day": meeting.day.toordinal()}
            for visitor, meeting in comparisons.next_meetings.get(club.id, {}).items()
        },
        **_history(comparisons.recent[club.id]),
    }
