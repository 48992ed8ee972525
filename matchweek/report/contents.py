"""The data that the site and the email show. `tracker/publish/report_contents.py` reads it from the database."""

import datetime as dt
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property
from itertools import groupby, pairwise
from typing import NamedTuple
from zoneinfo import ZoneInfo

from matchweek.football.competitions import Competition
from matchweek.football.freshness import Condition
from matchweek.football.records import Match
from matchweek.football.tables import Band, Standing
from matchweek.predictor.forecast import Forecast
from matchweek.predictor.scoring import Bin
from matchweek.predictor.season_odds import ClubOdds, Stake
from matchweek.report.wording import listed, shares, tone

FORM_MATCHES = 5


class Outcome(IntEnum):
    """How a match ended. The values follow the order of `Chances`, so an outcome can index it."""

    HOME_WIN = 0
    DRAW = 1
    AWAY_WIN = 2


class Chances(NamedTuple):
    """The probabilities of a home win, a draw and an away win."""

    home: float
    draw: float
    away: float

    @classmethod
    def of(cls, forecast: Forecast) -> "Chances":
        return cls(forecast.p_home, forecast.p_draw, forecast.p_away)


class EloPoint(NamedTuple):
    """A club's Elo after one match."""

    day: dt.date
    elo: float
    match: int
    league: Competition
    season: int


@dataclass(eq=False)
class Club:
    """A club with its place in the table, its ratings, its season odds and its fixtures."""

    id: int
    name: str  # on one line, and printable
    league: Competition
    favourite: bool = False
    # The fields below stay empty for an opponent from another league, as in a play-off.
    page: str | None = None
    standing: Standing | None = None
    ratings: Mapping[str, float | None] = field(default_factory=dict)
    history: Sequence[EloPoint] = ()
    club_odds: ClubOdds | None = None
    last_week_odds: ClubOdds | None = None
    fixtures: list["ClubFixture"] = field(default_factory=list)  # this season's, in order

    @property
    def elo(self) -> float:
        return self.ratings.get("elo") or 0.0

    @cached_property
    def results(self) -> list["ClubFixture"]:
        return [game for game in self.fixtures if game.fixture.match.has_result]

    @property
    def form(self) -> list["ClubFixture"]:
        return self.results[-FORM_MATCHES:]

    @property
    def new_results(self) -> list["ClubFixture"]:
        """The results that have come in since last week's issue."""
        return [game for game in self.results if game.fixture.has_new_result]

    @property
    def recap(self) -> str:
        """The new results in words, as in "won 2–0 at Leeds and drew 1–1 v Fulham"; empty if there are none."""
        return listed([game.description for game in self.new_results])

    @property
    def upcoming(self) -> list["ClubFixture"]:
        return [game for game in self.fixtures if game.fixture.upcoming]

    @property
    def next_fixtures(self) -> list["ClubFixture"]:
        """The upcoming fixtures that have a forecast or, if none has, just the first."""
        return [game for game in self.upcoming if game.fixture.forecast] or self.upcoming[:1]

    @cached_property
    def elo_gains(self) -> dict[int, float]:
        """The Elo points won or lost in each of the latest matches, by match id. It covers this season."""
        latest = self.history[-len(self.fixtures) - 1 :]
        return {after.match: after.elo - before.elo for before, after in pairwise(latest)}

    @property
    def elo_change(self) -> float:
        """The Elo points won or lost since last week's issue."""
        return sum(game.elo_gain or 0.0 for game in self.new_results)

    def chance(self, band: Band) -> float | None:
        """The chance of finishing in a band, or None if the league has no odds for it."""
        return self.club_odds.chances.get(band) if self.club_odds else None

    def chance_change(self, band: Band) -> float:
        """The change in a band's chance since last week's issue, or 0 if either figure is missing."""
        now, before = self.chance(band), self.last_week_odds and self.last_week_odds.chances.get(band)
        return now - before if isinstance(now, float) and isinstance(before, float) else 0.0


@dataclass(eq=False)
class Fixture:
    """A match, played or not, with the last forecast made before its kick-off."""

    match: Match
    home: Club
    away: Club
    kickoff: dt.datetime | None  # in the report's time zone
    uid: str  # of its event in the calendars
    unconfirmed: bool = False  # its date is a placeholder, or the fixture list of its round omits it
    upcoming: bool = False  # scheduled, and not kicked off
    has_new_result: bool = False  # its result has come since last week's issue
    forecast: Forecast | None = None
    without_odds: Chances | None = None  # the forecast without bookmakers' odds, if `forecast` used them
    replayed: bool = False  # the forecast was made with the clock set back
    reasons: Sequence[str] = ()
    bookmakers: Chances | None = None
    stakes: Sequence[Stake] = ()

    @property
    def league(self) -> Competition:
        return self.home.league

    @property
    def day(self) -> dt.date:
        return self.kickoff.date() if self.kickoff else self.match.date

    @property
    def sort_key(self) -> tuple[dt.date, dt.time, str]:
        return self.day, self.kickoff.time() if self.kickoff else dt.time.max, self.home.name

    @property
    def title(self) -> str:
        """The match as "Leeds v Fulham", or "Leeds 2–0 Fulham" once it has a result."""
        middle = "{}–{}".format(*self.match.score) if self.match.has_result else "v"
        return f"{self.home.name} {middle} {self.away.name}"

    @property
    def favourite(self) -> bool:
        return self.home.favourite or self.away.favourite

    @property
    def chances(self) -> Chances | None:
        return Chances.of(self.forecast) if self.forecast else None

    @property
    def likeliest_score(self) -> tuple[int, int]:
        """The home and away goals of the forecast's likeliest score."""
        assert self.forecast
        home_goals, away_goals, _ = self.forecast.scores[0]
        return home_goals, away_goals

    @property
    def outcome(self) -> Outcome:
        home, away = self.match.score
        return Outcome.HOME_WIN if home > away else Outcome.DRAW if home == away else Outcome.AWAY_WIN

    @property
    def called(self) -> bool:
        """Whether the match ended in the outcome that the forecast made likeliest."""
        return self.chances is not None and self.chances[self.outcome] == max(self.chances)


class ClubFixture(NamedTuple):
    """A fixture from the point of view of one of its two clubs."""

    fixture: Fixture
    at_home: bool

    @property
    def club(self) -> Club:
        return self.fixture.home if self.at_home else self.fixture.away

    @property
    def opponent(self) -> Club:
        return self.fixture.away if self.at_home else self.fixture.home

    @property
    def score(self) -> str:
        """The score with this club's goals first."""
        home, away = self.fixture.match.score
        return f"{home}–{away}" if self.at_home else f"{away}–{home}"

    @property
    def margin(self) -> int:
        home, away = self.fixture.match.score
        return home - away if self.at_home else away - home

    @property
    def result_letter(self) -> str:
        return "W" if self.margin > 0 else "D" if self.margin == 0 else "L"

    @property
    def win_percent(self) -> int | None:
        """The club's forecast chance of winning, rounded as in the match's bar."""
        if self.fixture.chances is None:
            return None
        home, _, away = shares(self.fixture.chances)
        return home if self.at_home else away

    @property
    def description(self) -> str:
        """The result in words, as in "won 2–0 at Leeds"."""
        verb = {"W": "won", "D": "drew", "L": "lost"}[self.result_letter]
        return f"{verb} {self.score} {'v' if self.at_home else 'at'} {self.opponent.name}"

    @property
    def elo_gain(self) -> float | None:
        return self.club.elo_gains.get(self.fixture.match.id)


class RaceWeek(NamedTuple):
    """The season odds of every club in a league, as they stood in one week."""

    day: dt.date
    reconstructed: bool  # worked out later, from what was known on that day
    club_odds: Mapping[int, ClubOdds]  # by club id


@dataclass(eq=False)
class LeagueSection:
    """One league's part of the report, covering its current season."""

    league: Competition
    season: int
    clubs: list[Club]  # in table order
    fixtures: list[Fixture]  # the whole season's, in order
    calendar_fixtures: list[Fixture]  # `fixtures` and the cancelled ones
    week_fixtures: list[Fixture]  # those of the next seven days
    awaited: list[Fixture]  # kicked off, with no result yet
    postponed: list[Fixture]  # those that were due between the last issue and a week from now
    resumes: dt.date | None  # the next fixture's day, even in another season
    finished: bool
    condition: Condition
    warning: str | None  # why its data is stale
    bands: Sequence[Band]  # those whose odds are shown
    no_odds_reason: str | None  # why it has no season odds
    weeks: Sequence[RaceWeek]  # oldest first, ending with today
    remarks: Sequence[str]  # notes printed under the table

    @property
    def page(self) -> str:
        return f"leagues/{self.league.id}.html"

    @property
    def suspended(self) -> bool:
        return self.condition is Condition.SUSPENDED

    @property
    def season_label(self) -> str:
        return self.league.season_label(self.season)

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
        """The latest results, about two rounds of them."""
        return self.results[-len(self.clubs) :]

    @property
    def next_round(self) -> list[Fixture]:
        """About one round of fixtures: the first that follow those of the next seven days."""
        return [each for each in self.fixtures if each.upcoming and each not in self.week_fixtures][
            : len(self.clubs) // 2
        ]

    @property
    def tones(self) -> list[str]:
        """The CSS class that colours each table position, from the top: "good", "middling" or "bad"."""
        bands = (club.standing.band if club.standing else None for club in self.clubs)
        return ["middling" if band is None else tone(band) for band in bands]

    @property
    def by_expected_finish(self) -> list[Club]:
        def finish(club: Club) -> float:
            return sum(
                place * chance for place, chance in enumerate(club.club_odds.positions if club.club_odds else ())
            )

        return sorted(self.clubs, key=finish)

    def elo_rank(self, club: Club) -> int:
        return 1 + sum(other.elo > club.elo for other in self.clubs)


def by_day(fixtures: Sequence[Fixture]) -> list[tuple[dt.date, list[Fixture]]]:
    """The fixtures grouped by day. They must already be in date order."""
    return [(day, list(group)) for day, group in groupby(fixtures, lambda fixture: fixture.day)]


class MissingLeague(NamedTuple):
    """A followed league that cannot be shown, with the reason to give readers."""

    league: Competition
    warning: str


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
    sections: list[LeagueSection]  # leagues with a favourite club come first
    missing_leagues: Sequence[MissingLeague] = ()
    credits: Sequence[Credit] = ()
    url: str | None = None  # where the site is published
    record: TrackRecord | None = None  # of forecasts published before kick-off
    backtest: TrackRecord | None = None

    @property
    def invented(self) -> bool:
        """Whether the report shows any of the demo's invented leagues."""
        return any(section.league.invented for section in self.sections)

    @property
    def clubs(self) -> list[Club]:
        return [club for section in self.sections for club in section.clubs]

    @property
    def favourites(self) -> list[Club]:
        return [club for club in self.clubs if club.favourite]

    @property
    def week_fixtures(self) -> list[Fixture]:
        return [fixture for section in self.sections for fixture in section.week_fixtures]

    @property
    def new_results(self) -> list[Fixture]:
        return [fixture for section in self.sections for fixture in section.new_results]
