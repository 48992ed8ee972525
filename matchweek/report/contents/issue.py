"""The data that the site and the email show. `tracker/publish/report_contents.py` reads it from the database."""

import datetime as dt
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby
from typing import ClassVar, NamedTuple
from zoneinfo import ZoneInfo

from matchweek.football.competitions import Competition, CompetitionKind
from matchweek.football.freshness.leagues import Condition
from matchweek.football.records import Round
from matchweek.football.season.bands import Band, round_bands
from matchweek.football.season.phases import Phases
from matchweek.football.season.tables import RemainingMatch
from matchweek.football.season.ties import Tie
from matchweek.language import _
from matchweek.predictor.evaluation.scoring import Bin
from matchweek.report.contents.branding import Branding
from matchweek.report.contents.clubs import SLIM_CHANCE, Club
from matchweek.report.contents.fixtures import Fixture
from matchweek.report.contents.ranking import RankedClub
from matchweek.report.contents.rest_of_season.figures import RestOfSeason
from matchweek.report.contents.writing import Writing
from matchweek.report.history.contents import History
from matchweek.report.site.directory import Comparisons, ListedClub
from matchweek.report.site.languages import SiteLanguages
from matchweek.report.text.wording import long_day
from matchweek.rows import Rows
from matchweek.simulation.season_odds import ClubOdds, LikelyOpponents, Stake

PLAYOFF_BANDS = (Band.PROMOTION_PLAYOFF, Band.RELEGATION_PLAYOFF)
LEADING_RACES = 3  # how many the front page and the email give for each league


def page_of(league: Competition) -> str:
    """The path of a league's or a cup's page."""
    return f"{league.kind}s/{league.id}.html"


class RaceWeek(NamedTuple):
    """The season odds of every club in a league, as they stood in one week."""

    day: dt.date
    reconstructed: bool  # worked out later, from what was known on that day
    club_odds: Mapping[int, ClubOdds]  # by club id


@dataclass(eq=False)
class LeagueSection:
    """One competition's part of the report, covering its current season. It leads with the table."""

    ROUNDS_RECALLED: ClassVar[int] = 2  # how many rounds' results a page lists

    league: Competition
    season: int
    clubs: list[Club]  # in table order
    fixtures: list[Fixture]  # the whole season's, in order
    calendar_fixtures: list[Fixture]  # `fixtures` and the cancelled ones
    week_fixtures: list[Fixture]  # those of the next seven days
    awaited: list[Fixture]  # kicked off, with no result yet
    postponed: list[Fixture]  # those that were due between the last issue and a week from now
    to_rearrange: list[Fixture]  # every postponed match that has no new date
    resumes: dt.date | None  # the next fixture's day, even in another season
    finished: bool
    condition: Condition
    warning: str | None  # why its data is stale
    races: Sequence[Band]  # those whose odds are shown, the most important first
    no_odds_reason: str | None  # why it has no season odds
    weeks: Sequence[RaceWeek]  # oldest first, ending with today
    remarks: Sequence[str]  # notes printed under the table
    table_is_final: bool  # in a cup, once the league phase is over
    phases: Phases = field(default_factory=Phases)
    groups: Mapping[str, Sequence[Club]] = field(default_factory=dict)  # by name; empty if there is one table
    ties: Sequence[Tie] = ()  # of a cup, as far as they are drawn
    european_notes: Sequence[str] = ()  # on what a league's Champions League chance counts
    stakes: Sequence[Stake] = ()  # in every band, whether or not it is a race
    packed_input: str = ""  # of a league's simulation, for the what-ifs on its page
    has_ties_to_come: bool = False  # a league's table is final, but not its play-offs or a deciding tie
    open_questions: Sequence[str] = ()  # sentences on those, and on whatever is not known of how it ended
    format_in_words: Sequence[str] = ()  # paragraphs
    has_divided: bool = False  # its table, into groups
    undated: Sequence[RemainingMatch] = ()  # the table's matches that must be played, and are not scheduled
    opponents: Sequence[LikelyOpponents] = ()  # in its knockout
    rest: RestOfSeason = field(default_factory=RestOfSeason)

    @property
    def page(self) -> str:
        return page_of(self.league)

    @property
    def suspended(self) -> bool:
        return self.condition is Condition.SUSPENDED

    @property
    def season_label(self) -> str:
        return self.league.season_label(self.season)

    @property
    def bands(self) -> list[Band]:
        """The races from the top of the table down."""
        return [band for band in Band if band in self.races]

    def in_doubt(self, band: Band) -> list[Club]:
        """The clubs for which a race is still open."""
        return [club for club in self.clubs if SLIM_CHANCE < (club.chance(band) or 0) < 1 - SLIM_CHANCE]

    @cached_property
    def leading_races(self) -> list[Band]:
        """The few most important races that are still open or, if none is, the most important. A cup has its title."""
        main = [band for band in self.charted_bands if self.in_doubt(band)] or self.charted_bands
        chosen = [band for band in self.races if band in main][:LEADING_RACES]
        return [band for band in self.bands if band in chosen]

    @property
    def table_bands(self) -> list[Band]:
        """The bands whose odds stand in the table."""
        return self.bands

    @property
    def round_bands(self) -> list[Band]:
        """The bands for reaching each round, whose odds have a table of their own."""
        return []

    @property
    def open_rounds(self) -> list[Band]:
        """Those of `round_bands` that some club has yet to reach or miss."""
        return [band for band in self.round_bands if any(club.chance(band) not in (0, 1) for club in self.clubs)]

    @property
    def charted_bands(self) -> list[Band]:
        """The bands that have a chart of their race, the open ones first."""
        main = [band for band in self.races if band not in PLAYOFF_BANDS]
        return sorted(main, key=lambda band: not self.in_doubt(band))

    @property
    def drawn_bands(self) -> list[Band]:
        """Those of `charted_bands` whose outcome is open or known. Any other's chart would end on an old chance."""
        return [band for band in self.charted_bands if not any(band in club.unknown_bands for club in self.clubs)]

    @property
    def still_in(self) -> list[Club]:
        """The clubs that can still win the title, likeliest first."""
        clubs = (club for club in self.clubs if club.chance(Band.TITLE))
        return sorted(clubs, key=lambda club: [-(club.chance(band) or 0) for band in reversed(self.round_bands)])

    @property
    def results(self) -> list[Fixture]:
        return [fixture for fixture in self.fixtures if fixture.match.has_result]

    @property
    def new_results(self) -> list[Fixture]:
        return [fixture for fixture in self.fixtures if fixture.has_new_result]

    @property
    def latest_result(self) -> dt.date | None:
        return max((fixture.day for fixture in self.results), default=None)

    @property
    def last_rounds(self) -> list[Fixture]:
        """The latest results, in whole days: about ROUNDS_RECALLED rounds."""
        latest = self.results[-len(self.clubs) * self.ROUNDS_RECALLED // 2 :]
        return [fixture for fixture in self.results if fixture.day >= latest[0].day]

    @property
    def next_round(self) -> list[Fixture]:
        """About one round of fixtures: the first that follow those of the next seven days."""
        later = [fixture for fixture in self.fixtures if fixture.upcoming and fixture not in self.week_fixtures]
        return later[: len(self.clubs) // 2]

    @property
    def has_only_stray_matches(self) -> bool:
        """Whether the coming week has just a match or two, before the next full round."""
        return 0 < len(self.week_fixtures) < len(self.clubs) / 4 <= len(self.next_round)

    @property
    def shows_positions(self) -> bool:
        """Whether to show the chance of every final position."""
        return bool(self.bands) and not self.table_is_final

    @property
    def table_heading(self) -> str:
        return _("The table")

    def break_note(self, resumes: str) -> str:
        """The words on a pause that lasts until a day."""
        return _("The league is on a break. Play resumes on %(day)s.", day=resumes)

    def headline_bands(self, club: Club) -> list[Band]:
        """The bands whose chances go with a club's summary."""
        return club.bands_in_reach(self.bands)

    @property
    def halving_note(self) -> str:
        """A sentence on what halving does to the final points. Empty unless the table has yet to divide so."""
        split = self.phases.split
        if self.has_divided or not (split and split.halves_points):
            return ""
        return _("Final points count the halving when the table divides, so they can be fewer than today’s.")

    def halved_points_note(self, club: Club) -> str:
        """A sentence on a club whose points were halved when the table divided. Empty for any other."""
        split = self.phases.split
        if not (split and club.standing and self.has_divided):
            return ""
        group = bisect_left(split.ends(len(self.clubs)), club.standing.position)
        if split.points_by_group[group] == "all":
            return ""
        return _("The points that they won before the table divided count half.")

    def elo_rank(self, club: Club) -> int:
        return 1 + sum(other.elo > club.elo for other in self.clubs)


class CupSection(LeagueSection):
    """A competition's part of the report that leads with its knockout. Any table only says who reaches that."""

    ROUNDS_RECALLED = 1

    @property
    def bands(self) -> list[Band]:
        """The races round by round."""
        return list(self.races)

    @property
    def table_bands(self) -> list[Band]:
        """The bands of the league phase, while that lasts."""
        return [] if self.table_is_final else [band for band in self.bands if band not in self.round_bands]

    @property
    def round_bands(self) -> list[Band]:
        """The bands for reaching each round, and for winning the cup."""
        return [band for band in self.bands if band in round_bands(self.phases.knockout)]

    @property
    def charted_bands(self) -> list[Band]:
        """The title alone."""
        return self.round_bands[-1:]

    @property
    def has_only_stray_matches(self) -> bool:
        """Never, since a whole round can be a match or two."""
        return False

    @property
    def shows_positions(self) -> bool:
        """Never, since the exact position decides little."""
        return False

    @property
    def table_heading(self) -> str:
        return _("Group stage") if self.phases.drawn_groups else _("League phase")

    def break_note(self, resumes: str) -> str:
        if [fixture.match.details.round for fixture in self.next_round] == [Round.FINAL]:
            return _("The final is on %(day)s.", day=resumes)
        return _("The next matches are on %(day)s.", day=resumes)

    def headline_bands(self, club: Club) -> list[Band]:
        """A club's next step and the title."""
        bands = club.bands_in_reach(self.bands)
        return [band for band in bands if band in (bands[0], Band.TITLE)]


SECTION_KINDS = {CompetitionKind.LEAGUE: LeagueSection, CompetitionKind.CUP: CupSection}


def by_day(fixtures: Sequence[Fixture]) -> list[tuple[dt.date, list[Fixture]]]:
    """The fixtures grouped by day. They must already be in date order."""
    return [(day, list(group)) for day, group in groupby(fixtures, lambda fixture: fixture.day)]


class MissingLeague(NamedTuple):
    """A followed league that cannot be shown, with the reason to give readers."""

    league: Competition
    warning: str


class AbsentCup(NamedTuple):
    """A followed cup with no season to show, usually because no source has it yet. That is no fault."""

    league: Competition
    note: str

    @property
    def page(self) -> str:
        return page_of(self.league)


class ExtraPlaces(NamedTuple):
    """The race for UEFA's two extra Champions League places."""

    season_label: str
    rows: Rows  # those of `coefficients`
    estimate_note: str  # on what is estimated in the Champions League chances that the issue gives


class ForecasterScore(NamedTuple):
    """How well one forecaster (Matchweek, the bookmakers or a baseline) predicted a set of matches."""

    forecaster: str
    matches: int
    rps: float
    log_loss: float
    accuracy: float
    rps_gap: float | None  # ours minus this one's, on the same matches
    rps_gap_margin: float | None


class TrackRecord(NamedTuple):
    """The scores and calibration of either the live forecasts or a backtest."""

    scope: str  # which matches, in a sentence
    scores: Sequence[ForecasterScore]  # ours first
    calibration: Sequence[Bin]
    bookmakers_calibration: Sequence[Bin]
    without_odds: bool = False  # its forecasts did not see their matches' odds, as published ones do


class Credit(NamedTuple):
    """The acknowledgement of a data source."""

    text: str
    url: str


class Issue(NamedTuple):
    """The archive's entry for an issue, which is the report as it was published in one week."""

    week: dt.date  # the day on which it was due
    published_at: dt.datetime
    headline: str
    summary: str
    looks_back: bool = False  # it is the week's second, on the matches since the first

    @property
    def page(self) -> str:
        return f"issues/{self.week}.html"


@dataclass(eq=False)
class ReportContents:
    """Everything that the site and the email show at one moment."""

    now: dt.datetime  # in the report's time zone
    zone: ZoneInfo
    live: bool  # False if the clock was set
    since: dt.date  # the day of the issue that changes are measured from
    sections: list[LeagueSection]  # those with a favourite club come first, and leagues before cups
    missing_leagues: Sequence[MissingLeague] = ()
    absent_cups: Sequence[AbsentCup] = ()
    ranking: Sequence[RankedClub] = ()
    directory: Sequence[ListedClub] = ()
    comparisons: Comparisons | None = None  # read only for the site
    history: History | None = None  # likewise
    has_cup_data: bool = False  # any cup match is stored, so that countries can be compared
    extra_places: ExtraPlaces | None = None
    credits: Sequence[Credit] = ()
    url: str | None = None  # where the site is published
    languages: SiteLanguages = field(default_factory=SiteLanguages)
    branding: Branding = field(default_factory=Branding)
    record: TrackRecord | None = None  # of forecasts published before kick-off
    backtest: TrackRecord | None = None
    looks_back: bool = False  # these are the contents of a week's second issue
    writing: Writing = field(default_factory=Writing)

    @property
    def invented(self) -> bool:
        """Whether the report shows any of the demo's invented leagues."""
        return any(section.league.invented for section in self.sections)

    @property
    def name(self) -> str:
        """The report's title, which says so if it is the demo's."""
        title = self.branding.title
        return _("%(title)s demo (invented leagues)", title=title) if self.invented else title

    @property
    def zone_note(self) -> str:
        """The sentence that names the time zone of the kick-offs."""
        return _("Times are for %(zone)s.", zone=self.zone.key.replace("_", " "))

    @property
    def writing_note(self) -> str:
        """A sentence on when the writer's words were written. Empty if that was today."""
        day = self.writing.written_on
        return _("Written on %(day)s.", day=long_day(day)) if day and day != self.now.date() else ""

    @property
    def estimate_note(self) -> str:
        """A sentence on what is estimated in the Champions League chances. Empty if nothing is."""
        return self.extra_places.estimate_note if self.extra_places else ""

    @property
    def leagues(self) -> list[LeagueSection]:
        return [section for section in self.sections if section not in self.cups]

    @property
    def cups(self) -> list[LeagueSection]:
        return [section for section in self.sections if section.league.is_cup]

    @property
    def competitions(self) -> list[LeagueSection | AbsentCup]:
        """Every league and then every cup that has a page."""
        return [*self.leagues, *self.cups, *self.absent_cups]

    @property
    def clubs(self) -> list[Club]:
        """Every club that has a page, once: as a member of its league or, if that is not shown, of its cup."""
        return [club for section in self.sections for club in section.clubs if club.entries[0] is club]

    def address(self, name: str) -> str | None:
        """The web address of one of the site's files, in the language being written. None without the site's URL."""
        return self.url and f"{self.url}/{self.languages.path(name)}"

    def section_of(self, club: Club) -> LeagueSection:
        return next(section for section in self.sections if section.league is club.league)

    def fixture_with_id(self, match_id: int | None) -> Fixture | None:
        fixtures = (fixture for section in self.sections for fixture in section.fixtures)
        return next((fixture for fixture in fixtures if fixture.match.id == match_id), None)

    def postponed_of(self, club: Club) -> list[Fixture]:
        """A club's postponed matches that have no new date, in all its competitions."""
        waiting = (fixture for entry in club.entries for fixture in self.section_of(entry).to_rearrange)
        return [fixture for fixture in waiting if club.id in (fixture.home.id, fixture.away.id)]

    @property
    def favourites(self) -> list[Club]:
        return [club for club in self.clubs if club.favourite]

    @property
    def week_fixtures(self) -> list[Fixture]:
        return [fixture for section in self.sections for fixture in section.week_fixtures]

    @property
    def new_results(self) -> list[Fixture]:
        return [fixture for section in self.sections for fixture in section.new_results]
