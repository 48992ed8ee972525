"""A fixture, with its forecast and its result, as the site and the email show it."""

import datetime as dt
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import TYPE_CHECKING, NamedTuple

from matchweek.football.competitions import Competition
from matchweek.football.records import Match, Remark, Round
from matchweek.football.season.bands import band_of_round
from matchweek.football.season.ties import Tie
from matchweek.language import N_, _, pgettext
from matchweek.predictor.forecast import Forecast
from matchweek.report.text.cup_wording import dashed, decider, extra_time, final_score, penalties, round_and_leg
from matchweek.report.text.wording import capitalised, pairing, percent, percentage, sentences, shares
from matchweek.simulation.season_odds import Stake

if TYPE_CHECKING:
    from matchweek.report.contents.clubs import Club

WITHOUT_SCORE = {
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
class Fixture:
    """A match, played or not, with the last forecast made before its kick-off."""

    match: Match
    home: "Club"
    away: "Club"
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
        endings = [after_extra_time()] if extra_time(self.match) else []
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
        return _(WITHOUT_SCORE[remark]) if remark in WITHOUT_SCORE else dashed(final_score(self.match))

    @property
    def winner(self) -> "Club | None":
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


def after_extra_time() -> str:
    return pgettext("after extra time", "aet")
