"""A club, and each of its fixtures from its own side, as the site and the email show them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePosixPath
from typing import NamedTuple

from matchweek.football.competitions import Competition
from matchweek.football.records import Stage
from matchweek.football.season.bands import Band
from matchweek.football.season.tables import Standing
from matchweek.language import N_, _, pgettext
from matchweek.report.contents.elo_points import EloPoints, no_points
from matchweek.report.contents.fixtures import WITHOUT_SCORE, Fixture, Outcome, after_extra_time
from matchweek.report.contents.ranking import Country
from matchweek.report.text.cup_wording import dashed, decider, extra_time, final_score
from matchweek.report.text.wording import listed, shares
from matchweek.simulation.season_odds import ClubOdds

FORM_MATCHES = 5
FORM_POINTS = {"W": 3, "D": 1, "L": 0}
# A result by its letter: at home or on neutral ground, and away.
# Translators: these stand alone, and are also listed as the %(results)s of other messages.
_RESULTS = {
    "W": (N_("won %(score)s v %(opponent)s"), N_("won %(score)s at %(opponent)s")),
    "D": (N_("drew %(score)s v %(opponent)s"), N_("drew %(score)s at %(opponent)s")),
    "L": (N_("lost %(score)s v %(opponent)s"), N_("lost %(score)s at %(opponent)s")),
}
SLIM_CHANCE = 0.005  # a chance nearer than this to 0 or 1 reads "<1%" or ">99%"


@dataclass(eq=False)
class Club:
    """A club in one league or cup, with its place in the table, its ratings, its season odds and its fixtures."""

    id: int
    name: str  # as in the data's columns and in its page's address; on one line, and printable
    full_name: str  # for readers
    league: Competition
    favourite: bool = False
    # The fields below stay empty for an opponent from another league, as in a play-off.
    page: str | None = None
    country: Country | None = None
    rank: int | None = None  # in Europe
    standing: Standing | None = None
    progress: str | None = None  # in a cup whose league phase is over, as in "out in the last 16"
    ratings: Mapping[str, float | None] = field(default_factory=dict)
    history: EloPoints = field(default_factory=no_points)
    club_odds: ClubOdds | None = None
    last_week_odds: ClubOdds | None = None
    unknown_bands: Sequence[Band] = ()  # settled by a match whose result no source gives
    is_place_unknown: bool = False  # likewise
    deduction_note: str = ""  # on the points that rulings have taken or given
    fixtures: list["ClubFixture"] = field(default_factory=list, repr=False)  # this season's, in order
    # The same club in each competition that its page shows, with its league first.
    entries: list["Club"] = field(default_factory=list, repr=False)

    @property
    def slug(self) -> str | None:
        """Its name in addresses, if it has a page."""
        return self.page and PurePosixPath(self.page).stem

    @property
    def calendar(self) -> str | None:
        """The path of its calendar, if it has a page."""
        return self.page and f"calendars/clubs/{self.slug}.ics"

    @property
    def elo(self) -> float:
        return self.ratings.get("elo") or 0.0

    @cached_property
    def results(self) -> list["ClubFixture"]:
        return [game for game in self.fixtures if game.fixture.match.has_result]

    @property
    def form(self) -> list["ClubFixture"]:
        """The latest results. A league's play-offs are left out, as they are of its table and of the reasons."""
        counted = [game for game in self.results if self.league.is_cup or game.fixture.match.stage is not Stage.PLAYOFF]
        return counted[-FORM_MATCHES:]

    @property
    def form_points(self) -> int:
        return sum(FORM_POINTS[game.result_letter] for game in self.form)

    @property
    def form_order(self) -> str:
        """A number to sort by form: its points, and as decimals those of each match, the latest first."""
        return f"{self.form_points}." + "".join(str(FORM_POINTS[game.result_letter]) for game in self.form[::-1]) + "0"

    @cached_property
    def all_fixtures(self) -> list["ClubFixture"]:
        """This season's fixtures in its league and in the cups, in order."""
        games = (game for entry in self.entries for game in entry.fixtures)
        return sorted(games, key=lambda game: game.fixture.sort_key)

    @cached_property
    def all_results(self) -> list["ClubFixture"]:
        return [game for game in self.all_fixtures if game.fixture.match.has_result]

    @property
    def new_results(self) -> list["ClubFixture"]:
        """The results in this competition that have come in since last week's issue."""
        return [game for game in self.results if game.fixture.has_new_result]

    @property
    def recap(self) -> str:
        """The new results in words, as in "won 2–0 at Leeds and drew 1–1 v Fulham"; empty if there are none."""
        return listed([game.description for game in self.new_results])

    @property
    def full_recap(self) -> str:
        """The new results of all its competitions in words."""
        return listed([game.description for game in self.all_results if game.fixture.has_new_result])

    @property
    def recap_or_rest(self) -> str:
        """The new results in words, or else that it had none in this competition."""
        if self.new_results:
            return self.recap
        if self.full_recap:
            return _("had no %(competition)s match", competition=self.league.name)
        return _("did not play")

    @property
    def upcoming(self) -> list["ClubFixture"]:
        """The fixtures still to come, in all its competitions."""
        return [game for game in self.all_fixtures if game.fixture.upcoming]

    @property
    def next_fixtures(self) -> list["ClubFixture"]:
        """The upcoming fixtures that have a forecast or, if none has, just the first."""
        return [game for game in self.upcoming if game.fixture.forecast] or self.upcoming[:1]

    @cached_property
    def elo_gains(self) -> dict[int, float]:
        """The Elo points won or lost in each of its `results`, by match id."""
        points = self.history.of_matches([game.fixture.match.id for game in self.results])
        return {point.match: point.gain for point in points}

    @property
    def elo_change(self) -> float:
        """The Elo points won or lost since last week's issue, in all its competitions."""
        return sum(game.elo_gain or 0.0 for game in self.all_results if game.fixture.has_new_result)

    def chance(self, band: Band) -> float | None:
        """The chance of finishing in a band, or None if the league has no odds for it or the outcome is not known."""
        if band in self.unknown_bands:
            return None
        return self.club_odds.chances.get(band) if self.club_odds else None

    def bands_in_reach(self, bands: Sequence[Band]) -> list[Band]:
        """Those of `possible_bands` that it has more than a slim chance of."""
        return [band for band in self.possible_bands(bands) if (self.chance(band) or 0) >= SLIM_CHANCE]

    def possible_bands(self, bands: Sequence[Band]) -> list[Band]:
        """Those of some bands for which a table shows it a chance. In a cup, not those that it has reached."""
        possible = [band for band in bands if self.chance(band)]
        return [band for band in possible if self.chance(band) != 1] if self.league.is_cup else possible

    def chance_change(self, band: Band) -> float:
        """The change in a band's chance since last week's issue, or 0 if either figure is missing.

        It is the difference of the two whole percentages, so that it agrees with the figures that readers see.
        """
        now = self.chance(band)
        before = self.last_week_odds.chances.get(band) if self.last_week_odds else None
        if now is None or before is None:
            return 0.0
        return (round(100 * now) - round(100 * before)) / 100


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
    def is_visiting(self) -> bool:
        """Whether it plays at its opponent's ground."""
        return not (self.at_home or self.fixture.match.details.neutral)

    @property
    def score(self) -> str:
        """The score at the last whistle, with this club's goals first."""
        if self.fixture.match.details.remark in WITHOUT_SCORE:
            return self.fixture.score
        home, away = final_score(self.fixture.match)
        return dashed((home, away) if self.at_home else (away, home))

    @property
    def margin(self) -> int:
        home, away = final_score(self.fixture.match)
        return home - away if self.at_home else away - home

    @property
    def _outcome(self) -> int:
        """Above 0 for a win and below it for a defeat. A forfeit may have no goals."""
        return self.margin or self.fixture.match.outcomes[not self.at_home]

    @property
    def result_letter(self) -> str:
        """The result as "W", "D" or "L" in every language, for style sheets and data."""
        if self._outcome == 0:
            return "D"
        return "W" if self._outcome > 0 else "L"

    @property
    def result_label(self) -> str:
        """That letter as readers see it."""
        if self._outcome == 0:
            return pgettext("letter for a draw", "D")
        return pgettext("letter for a win", "W") if self._outcome > 0 else pgettext("letter for a defeat", "L")

    @property
    def win_percent(self) -> int | None:
        """The club's forecast chance of winning, rounded as in the match's bar."""
        if self.fixture.chances is None:
            return None
        return shares(self.fixture.chances)[Outcome.HOME_WIN if self.at_home else Outcome.AWAY_WIN]

    @property
    def chances(self) -> tuple[float, float, float] | None:
        """The club's chances of a win, a draw and a defeat."""
        if self.fixture.chances is None:
            return None
        home, draw, away = self.fixture.chances
        return (home, draw, away) if self.at_home else (away, draw, home)

    @property
    def clean_sheet(self) -> float | None:
        """The club's chance of conceding no goal, if the match is upcoming."""
        if self.fixture.clean_sheets is None:
            return None
        home, away = self.fixture.clean_sheets
        return home if self.at_home else away

    @property
    def ending(self) -> str:
        """Extra time and the fate of a tie, as in "aet, lost 3–4 on penalties". Empty for most matches."""
        parts = [after_extra_time()] if extra_time(self.fixture.match) else []
        tie = self.fixture.tie
        settled = decider(tie) if tie and self.fixture.decides_tie else None
        if tie and settled:
            parts.append(settled.for_winners() if tie.winner == self.club.id else settled.for_losers())
        return ", ".join(parts)

    @property
    def description(self) -> str:
        """The result in words, as in "won 2–0 at Leeds"."""
        at_home, away = _RESULTS[self.result_letter]
        result = _(away if self.is_visiting else at_home, score=self.score, opponent=self.opponent.full_name)
        ending = self.ending
        return f"{result} ({ending})" if ending else result

    @property
    def elo_gain(self) -> float | None:
        return self.club.elo_gains.get(self.fixture.match.id)
