"""The form that a preview, a break's reading and a review share, and the forecast that the last two look back on."""

from collections.abc import Mapping, Sequence
from enum import Enum, auto
from typing import NamedTuple

from matchweek.football.season.bands import Band
from matchweek.language import _
from matchweek.report.contents.clubs import Club
from matchweek.report.contents.issue import LeagueSection
from matchweek.report.text.wording import RELEGATION_BANDS, decimal, full_date
from matchweek.simulation.season_odds import ClubOdds

CUP_CONTENDERS = 8  # that a table lists of a competition that a knockout decides; set by judgement


class TimeOfYear(Enum):
    BEFORE_SEASON = auto()
    BREAK = auto()
    AFTER_SEASON = auto()


class KeyPoint(NamedTuple):
    """One labelled line of a summary."""

    label: str
    text: str

    @property
    def lead_in(self) -> str:
        """The label as it stands before the text on one line: with a full stop, unless it is a question."""
        return self.label if self.label.endswith("?") else f"{self.label}."


class StoryTableRow(NamedTuple):
    place: int
    club: Club
    cells: Sequence[str]


class StoryTable(NamedTuple):
    """Some figures for a competition's clubs."""

    columns: Sequence[str]  # the headings of the cells
    rows: Sequence[StoryTableRow]
    note: str  # on their order, and on what the figures mean

    def in_words(self, row: StoryTableRow) -> str:
        """A row's figures for a list, as in "Points: 84; Forecast: 3rd"."""
        return "; ".join(f"{column}: {cell}" for column, cell in zip(self.columns, row.cells, strict=True))


class SeasonStory(NamedTuple):
    """A piece on one competition's season as a whole."""

    section: LeagueSection
    time_of_year: TimeOfYear
    title: str
    headline: str  # for an issue that it leads
    summary: str
    points: Sequence[KeyPoint]
    table: StoryTable | None
    is_news: bool  # the season starts, pauses or ends in this issue's week
    weight: float  # on the scale of `stakes.match_weight`


class OpeningForecast(NamedTuple):
    """The season odds as they stood before a season's first match."""

    odds: Mapping[Club, ClubOdds]
    source: str  # a sentence on when they were made
    reconstructed: bool

    def chance(self, club: Club, band: Band) -> float:
        return self.odds[club].chances.get(band, 0.0)

    def has(self, band: Band) -> bool:
        return any(band in odds.chances for odds in self.odds.values())

    def likeliest(self, band: Band) -> list[Club]:
        """The clubs from the likeliest to end in a band to the least likely."""
        return sorted(self.odds, key=lambda club: -self.chance(club, band))

    @property
    def caveat(self) -> str:
        """The sentence that must go with any mention of the forecast. Empty if it was really made at the time."""
        return self.source if self.reconstructed else ""

    @property
    def note(self) -> str:
        """The sentence for a table of the forecast. Empty if the caveat has given its date already."""
        return "" if self.reconstructed else self.source


def opening_forecast(section: LeagueSection) -> OpeningForecast | None:
    """The odds of the last issue before a competition's season began, or None if they are not stored."""
    if not section.weeks or not section.results:
        return None
    week = section.weeks[0]
    if week.day > section.results[0].day or any(odds.played for odds in week.club_odds.values()):
        return None
    day = full_date(week.day)
    source = _("The forecast from before the season is that of %(day)s.", day=day)
    if week.reconstructed:
        source = _(
            "The forecast from before the season was worked out afterwards, from what was known on %(day)s.", day=day
        )
    return OpeningForecast({club: week.club_odds[club.id] for club in section.clubs}, source, week.reconstructed)


def is_one_table(section: LeagueSection) -> bool:
    """Whether a competition's season is told by one table of all its clubs, and not by groups or a knockout."""
    return not (section.groups or section.round_bands) and all(club.standing for club in section.clubs)


def told_races(section: LeagueSection) -> list[Band]:
    """A league's leading races and, however many those are, relegation, from the top of the table down."""
    relegation = [band for band in section.charted_bands if band in RELEGATION_BANDS]
    return [band for band in section.bands if band in (*section.leading_races, *relegation)]


def expected_order(odds: Mapping[Club, ClubOdds]) -> list[Club]:
    """The clubs in the order of their average finish in the simulated seasons."""

    def average_place(club: Club) -> float:
        return sum(place * chance for place, chance in enumerate(odds[club].positions))

    return sorted(odds, key=average_place)


def expected_points(odds: ClubOdds) -> str:
    return decimal(odds.points_mean, 0)
