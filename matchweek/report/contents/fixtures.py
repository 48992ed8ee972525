"""Clubs and their fixtures, as the site and the email show them."""

import datetime as dt
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property
from pathlib import PurePosixPath
from typing import NamedTuple

from matchweek.football.competitions import Competition
from matchweek.football.records import Match, Remark, Round, Stage
from matchweek.football.season.bands import Band, band_of_round
from matchweek.football.season.tables import Standing
from matchweek.football.season.ties import Tie
from matchweek.language import N_, _, pgettext
from matchweek.predictor.forecast import Forecast
from matchweek.report.contents.elo_points import EloPoints, no_points
from matchweek.report.contents.ranking import Country
from matchweek.report.text.cup_wording import dashed, decider, extra_time, final_score, penalties, round_and_leg
from matchweek.report.text.wording import capitalised, listed, pairing, percent, percentage, sentences, shares
from matchweek.simulation.season_odds import ClubOdds, Stake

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

_WITHOUT_SCORE = {
    # Translators: in place of a score, for a walkover that the home side won.
    Remark.HOME_WALKOVER: N_("H–W"),
    # Translators: in place of a score, for a walkover that the away side won.
    Remark.AWAY_WALKOVER: N_("A–W"),
    # Translators: in place of a score, for a match that both sides lost by forfeit.
    Remark.DOUBLE_FORFEIT: N_("L–L"),
}


class Outcome(IntEnum):
    """How a match stood after 90 minutes. The values follow the order of `Chances`, so an outcome can index it."""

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
    unrecorded_chances: Chances | None = None  # of an upcoming match that has no `forecast` yet
    clean_sheets: tuple[float, float] | None = None  # the home and the away side's chance, if it is upcoming
    without_odds: Chances | None = None  # the forecast without bookmakers' odds, if `forecast` used them
    replayed: bool = False  # the forecast was made with the clock set back
    reasons: Sequence[str] = ()
    bookmakers: Chances | None = None
    stakes: Sequence[Stake] = ()
    tie: Tie | None = None  # of a cup's knockout match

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
        """The match as "Leeds v Fulham", "Leeds 2–0 Fulham" or "Leeds 1–1 Lyon (aet, 4–3 on penalties)"."""
        if not self.match.has_result:
            return pairing(self.home.full_name, self.away.full_name)
        endings = [_after_extra_time()] if extra_time(self.match) else []
        if kicks := penalties(self.match):
            endings.append(_("%(score)s on penalties", score=dashed(kicks)))
        result = f"{self.home.full_name} {self.score} {self.away.full_name}"
        return f"{result} ({', '.join(endings)})" if endings else result

    def marked(self, text: str) -> str:
        """Some text on the match, followed by "(unconfirmed)" if its date is."""
        return _("%(text)s (unconfirmed)", text=text) if self.unconfirmed else text

    @property
    def score(self) -> str:
        """The score at the last whistle, or the letters for a match that was awarded without one."""
        remark = self.match.details.remark
        return _(_WITHOUT_SCORE[remark]) if remark in _WITHOUT_SCORE else dashed(final_score(self.match))

    @property
    def winner(self) -> Club | None:
        """The side that was ahead at the last whistle."""
        home, away = final_score(self.match)
        if home == away:
            return None
        return self.home if home > away else self.away

    @property
    def round_and_leg(self) -> str:
        """Its round within a line, as in "last 16, second leg". Empty for an ordinary league match."""
        return round_and_leg(self.match, self.league)

    @property
    def stage(self) -> str:
        """The same as a label, with a capital letter."""
        return capitalised(self.round_and_leg)

    @property
    def occasion(self) -> str:
        """The competition and any round, as in "Europa League last 16, second leg"."""
        if self.match.details.round is Round.LEAGUE_PHASE or not self.round_and_leg:
            return self.league.name
        # Translators: as in "Europa League last 16, second leg".
        return _("%(competition)s %(round)s", competition=self.league.name, round=self.round_and_leg)

    @property
    def is_knockout(self) -> bool:
        """Whether it is in a knockout round, of a cup or of a league's play-offs."""
        return self.match.details.round is not None and self.match.details.round.is_knockout

    @property
    def decides_tie(self) -> bool:
        """Whether it is the last match of a tie: neither a first leg nor a draw that has a replay."""
        return self.tie is not None and self.match.details.leg != 1 and self.match.id == self.tie.legs[-1].id

    @property
    def home_through(self) -> float | None:
        """The home side's chance of winning an open tie: the bracket's figure, or without one the forecast's."""
        if self.tie is None or self.tie.winner or self.match.has_result:
            return None
        prize = band_of_round(self.tie.next_round)
        simulated = self.home.chance(prize) if prize else None
        return self.forecast.p_through if simulated is None and self.forecast else simulated

    @property
    def tie_note(self) -> str:
        """How a knockout tie stands before this match, or how this match ended it. Empty if there is nothing to say."""
        if self.tie is None:
            return ""
        return self._ending(self.tie) if self.match.has_result else self._prospects(self.tie)

    def _prospects(self, tie: Tie) -> str:
        """Sentences on the tie's earlier match, if it has had one, and on who is likelier to win the tie."""
        played = tie.played
        leader, score, so_far = None, "", ""
        if len(played) >= tie.rules.legs:
            so_far = _("This is a replay: the last match ended %(score)s.", score=dashed(final_score(played[-1])))
        elif played:
            lead = tie.goals(self.home.id) - tie.goals(self.away.id)
            score = dashed((max(played[0].score), min(played[0].score)))
            if lead == 0:
                so_far = _("The first leg ended %(score)s.", score=score)
            else:
                leader = self.home if lead > 0 else self.away
                so_far = _("%(club)s won the first leg %(score)s.", club=leader.full_name, score=score)
        home_through = self.home_through
        if home_through is None:
            return so_far

        favourite = self.home if home_through >= 0.5 else self.away
        values = {"club": favourite.full_name, "score": score, "chance": percent(max(home_through, 1 - home_through))}
        is_final = tie.round is Round.FINAL
        if favourite is leader and is_final:
            return _("%(club)s won the first leg %(score)s and are %(chance)s to lift the trophy.", **values)
        if favourite is leader:
            return _("%(club)s won the first leg %(score)s and are %(chance)s to go through.", **values)
        if is_final:
            return sentences(so_far, _("%(club)s are %(chance)s to lift the trophy.", **values))
        return sentences(so_far, _("%(club)s are %(chance)s to go through.", **values))

    def _ending(self, tie: Tie) -> str:
        """Sentences on any extra time, and on who won the tie if this match decided it."""
        parts = []
        if extra_time(self.match):
            parts.append(_("After extra time; %(score)s at 90 minutes.", score=dashed(self.match.score)))
        settled = decider(tie) if self.decides_tie else None
        if settled:
            winner = self.home if tie.winner == self.home.id else self.away
            parts.append(f"{settled.won_by(winner.full_name)}.")
        return sentences(*parts)

    @property
    def venue_note(self) -> str:
        """The ground, as in "Venue: Mill Lane". Empty unless the data names one."""
        venue = self.match.details.venue
        return _("Venue: %(venue)s", venue=venue) if venue else ""

    @property
    def favourite(self) -> bool:
        return self.home.favourite or self.away.favourite

    @property
    def chances(self) -> Chances | None:
        """The recorded forecast's chances or, for a match beyond the coming week, today's."""
        return Chances.of(self.forecast) if self.forecast else self.unrecorded_chances

    @property
    def chances_in_words(self) -> str:
        """The forecast as in "Leeds 45%, draw 27%, Fulham 28%"."""
        assert self.chances
        home, draw, away = map(percentage, shares(self.chances))
        return _(
            "%(home)s %(home_chance)s, draw %(draw_chance)s, %(away)s %(away_chance)s",
            home=self.home.full_name,
            away=self.away.full_name,
            home_chance=home,
            draw_chance=draw,
            away_chance=away,
        )

    @property
    def likeliest_score(self) -> tuple[int, int]:
        """The home and away goals of the forecast's likeliest score."""
        assert self.forecast
        return self.forecast.scores[0][:2]

    @property
    def likeliest_score_in_words(self) -> str:
        """That score with its chance, as in "1–1 (12%)"."""
        assert self.forecast
        return f"{dashed(self.likeliest_score)} ({percent(self.forecast.scores[0][2])})"

    @property
    def outcome(self) -> Outcome:
        home, away = self.match.score
        if home == away:
            return Outcome.DRAW
        return Outcome.HOME_WIN if home > away else Outcome.AWAY_WIN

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
    def is_visiting(self) -> bool:
        """Whether it plays at its opponent's ground."""
        return not (self.at_home or self.fixture.match.details.neutral)

    @property
    def score(self) -> str:
        """The score at the last whistle, with this club's goals first."""
        if self.fixture.match.details.remark in _WITHOUT_SCORE:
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
        parts = [_after_extra_time()] if extra_time(self.fixture.match) else []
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


def _after_extra_time() -> str:
    return pgettext("after extra time", "aet")
