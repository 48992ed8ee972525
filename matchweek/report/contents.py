"""A report: all that the site and the email tell at one moment. The tracker fills it in."""

import datetime as dt
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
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
from matchweek.report.wording import listed, tone

FORM_MATCHES = 5


class Chances(NamedTuple):
    home: float
    draw: float
    away: float


class EloPoint(NamedTuple):
    """A club's Elo after one match."""

    day: dt.date
    elo: float
    match: int
    league: Competition
    season: int


@dataclass(eq=False)
class Club:
    id: int
    name: str  # on one line, and printable
    league: Competition
    favourite: bool = False
    # The rest stays empty for a guest from another division, as in a play-off.
    page: str | None = None
    standing: Standing | None = None
    ratings: Mapping[str, float | None] = field(default_factory=dict)
    history: Sequence[EloPoint] = ()
    club_odds: ClubOdds | None = None
    last_week: ClubOdds | None = None
    games: list["Game"] = field(default_factory=list)  # this season's, in order

    @property
    def elo(self) -> float:
        return self.ratings.get("elo") or 0.0

    @cached_property
    def results(self) -> list["Game"]:
        return [game for game in self.games if game.fixture.match.has_result]

    @property
    def form(self) -> list["Game"]:
        return self.results[-FORM_MATCHES:]

    @property
    def news(self) -> list["Game"]:
        return [game for game in self.results if game.fixture.news]

    @property
    def story(self) -> str:
        """What it has done since last week; empty if it has not played."""
        return listed([game.story for game in self.news])

    @property
    def ahead(self) -> list["Game"]:
        return [game for game in self.games if game.fixture.ahead]

    @property
    def up_next(self) -> list["Game"]:
        """Those with a forecast, or else the first to come."""
        return [game for game in self.ahead if game.fixture.forecast] or self.ahead[:1]

    @cached_property
    def elo_gains(self) -> dict[int, float]:
        """By match id, for the latest matches."""
        latest = self.history[-len(self.games) - 1 :]
        return {after.match: after.elo - before.elo for before, after in pairwise(latest)}

    @property
    def elo_change(self) -> float:
        return sum(game.elo_gain or 0.0 for game in self.news)

    def chance(self, band: Band) -> float | None:
        return self.club_odds.chances.get(band) if self.club_odds else None

    def chance_change(self, band: Band) -> float:
        now, before = self.chance(band), self.last_week and self.last_week.chances.get(band)
        return now - before if isinstance(now, float) and isinstance(before, float) else 0.0


@dataclass(eq=False)
class Fixture:
    """A match, played or not, with what was last said about it before kick-off."""

    match: Match
    home: Club
    away: Club
    kickoff: dt.datetime | None  # on the reader's clock
    uid: str  # of its event in the calendars
    unconfirmed: bool = False  # its date is a placeholder, or the fixture list of its round omits it
    ahead: bool = False  # scheduled, and not kicked off
    news: bool = False  # its result has come since last week's issue
    forecast: Forecast | None = None
    alone: Chances | None = None  # without this match's odds, where `forecast` has them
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
    def order(self) -> tuple[dt.date, dt.time, str]:
        return self.day, self.kickoff.time() if self.kickoff else dt.time.max, self.home.name

    @property
    def title(self) -> str:
        middle = "{}–{}".format(*self.match.score) if self.match.has_result else "v"
        return f"{self.home.name} {middle} {self.away.name}"

    @property
    def favourite(self) -> bool:
        return self.home.favourite or self.away.favourite

    @property
    def chances(self) -> Chances | None:
        said = self.forecast
        return Chances(said.p_home, said.p_draw, said.p_away) if said else None

    @property
    def outcome(self) -> int:
        """Its place in `Chances`."""
        home, away = self.match.score
        return 0 if home > away else 1 if home == away else 2

    @property
    def called(self) -> bool:
        """Whether the outcome forecast as likeliest was the one that came."""
        return self.chances is not None and self.chances[self.outcome] == max(self.chances)


class Game(NamedTuple):
    """A fixture from one club's side."""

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
        return "{}–{}".format(*self.fixture.match.score[:: 1 if self.at_home else -1])

    @property
    def margin(self) -> int:
        home, away = self.fixture.match.score
        return home - away if self.at_home else away - home

    @property
    def letter(self) -> str:
        return ("WDL" if self.at_home else "LDW")[self.fixture.outcome]

    @property
    def story(self) -> str:
        verb = {"W": "won", "D": "drew", "L": "lost"}[self.letter]
        return f"{verb} {self.score} {'v' if self.at_home else 'at'} {self.opponent.name}"

    @property
    def elo_gain(self) -> float | None:
        return self.club.elo_gains.get(self.fixture.match.id)


class RaceWeek(NamedTuple):
    day: dt.date
    reconstructed: bool
    club_odds: Mapping[int, ClubOdds]  # by club


@dataclass(eq=False)
class LeagueSection:
    """One league's current season."""

    league: Competition
    season: int
    clubs: list[Club]  # as in the table
    fixtures: list[Fixture]  # the whole season's, in order
    events: list[Fixture]  # the same with the cancelled ones, for the calendars
    coming: list[Fixture]  # those of the next seven days
    awaited: list[Fixture]  # kicked off, with no result yet
    postponed: list[Fixture]  # from the coming week
    resumes: dt.date | None  # the next fixture's day, even in another season
    finished: bool
    condition: Condition
    warning: str | None  # why its data is stale
    bands: Sequence[Band]
    no_odds: str | None  # why it has no season odds
    weeks: Sequence[RaceWeek]  # oldest first, ending with today
    remarks: Sequence[str]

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
    def news(self) -> list[Fixture]:
        return [fixture for fixture in self.fixtures if fixture.news]

    @property
    def latest_result(self) -> dt.date | None:
        return max((fixture.day for fixture in self.results), default=None)

    @property
    def last_rounds(self) -> list[Fixture]:
        """About two."""
        return self.results[-len(self.clubs) :]

    @property
    def next_round(self) -> list[Fixture]:
        """The first after the coming week."""
        return [each for each in self.fixtures if each.ahead and each not in self.coming][: len(self.clubs) // 2]

    @property
    def tones(self) -> list[str]:
        """For each position, whether it is one to want, to dread or neither."""
        held = (club.standing.band if club.standing else None for club in self.clubs)
        return ["middling" if band is None else tone(band) for band in held]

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
    return [(day, list(listed)) for day, listed in groupby(fixtures, lambda fixture: fixture.day)]


class Absence(NamedTuple):
    """A followed league that cannot be shown."""

    league: Competition
    warning: str


class Score(NamedTuple):
    forecaster: str
    matches: int
    rps: float
    log_loss: float
    accuracy: float
    rps_gap: float | None  # ours minus this one's, on the same matches
    rps_gap_margin: float | None


class TrackRecord(NamedTuple):
    scope: str  # which matches, in a sentence
    scores: Sequence[Score]  # ours first
    calibration: Sequence[Bin]
    bookmakers_calibration: Sequence[Bin]


class Credit(NamedTuple):
    text: str
    url: str


class Issue(NamedTuple):
    """One week's entry in the archive."""

    week: dt.date  # the day on which it was due
    published_at: dt.datetime
    headline: str
    summary: str

    @property
    def page(self) -> str:
        return f"issues/{self.week}.html"


@dataclass(eq=False)
class ReportContents:
    now: dt.datetime  # on the reader's clock
    zone: ZoneInfo
    live: bool  # False if the clock was set
    since: dt.date  # the issue that changes are measured from
    sections: list[LeagueSection]  # those of favourite clubs first
    absences: Sequence[Absence] = ()
    credits: Sequence[Credit] = ()
    url: str | None = None  # where the site is published
    record: TrackRecord | None = None
    backtest: TrackRecord | None = None

    @property
    def invented(self) -> bool:
        return any(section.league.invented for section in self.sections)

    @property
    def clubs(self) -> list[Club]:
        return [club for section in self.sections for club in section.clubs]

    @property
    def favourites(self) -> list[Club]:
        return [club for club in self.clubs if club.favourite]

    @property
    def coming(self) -> list[Fixture]:
        return [fixture for section in self.sections for fixture in section.coming]

    @property
    def news(self) -> list[Fixture]:
        return [fixture for section in self.sections for fixture in section.news]
