"""What each race has settled and what would settle it next, in words and for tables."""

import datetime as dt
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from matchweek.football.season.bands import ROUTES, Band
from matchweek.language import N_, Nn_, _, ngettext
from matchweek.report.contents.clubs import SLIM_CHANCE, Club
from matchweek.report.contents.fixtures import Fixture
from matchweek.report.contents.issue import LeagueSection
from matchweek.report.contents.rest_of_season.figures import RaceNeeds
from matchweek.report.contents.stakes import band_weight
from matchweek.report.text.wording import BAND_WORDS, listed, long_day, number, percent, sentences
from matchweek.simulation.season_odds import BANDS_TO_AVOID, NeededResult, RaceOutlook, ResultKind, SettlingCondition

# These are set by judgement.
WORTH_A_ROW = 0.05  # a chance of success
TARGET_CHANCES = (0.5, 0.9, 0.99)
MOST_NAMED = 8  # clubs in one sentence
MOST_IN_ISSUE = 8  # sentences on what the week can settle


class Words(NamedTuple):
    """The sentences for one way in which a race ends for a club."""

    settled: tuple[str, str]  # for one club and for several
    possible: str


_SAFE = Words(
    Nn_("%(clubs)s are safe from relegation."), N_("%(club)s are safe from relegation on %(day)s if %(results)s.")
)
_DOWN = Words(Nn_("%(clubs)s are relegated."), N_("%(club)s are relegated on %(day)s if %(results)s."))
_UP = Words(Nn_("%(clubs)s are promoted."), N_("%(club)s are promoted on %(day)s if %(results)s."))
# Translators: %(places)s is as in "top four" or "last 16".
_IN_PLACES = Words(
    Nn_("%(clubs)s are sure of a place in the %(places)s."),
    N_("%(club)s are sure of a place in the %(places)s on %(day)s if %(results)s."),
)
_SUCCESSES = {
    Band.TITLE: Words(Nn_("%(clubs)s are champions."), N_("%(club)s are champions on %(day)s if %(results)s.")),
    Band.CHAMPIONS_LEAGUE: Words(
        Nn_("%(clubs)s are sure of a Champions League place."),
        N_("%(club)s are sure of a Champions League place on %(day)s if %(results)s."),
    ),
    Band.EUROPE: Words(
        Nn_("%(clubs)s are sure of a place in Europe."),
        N_("%(club)s are sure of a place in Europe on %(day)s if %(results)s."),
    ),
    Band.PROMOTED: _UP,
    Band.PROMOTION: _UP,
    Band.PROMOTION_PLAYOFF: Words(
        Nn_("%(clubs)s are sure of at least the play-offs."),
        N_("%(club)s are sure of at least the play-offs on %(day)s if %(results)s."),
    ),
    **dict.fromkeys(BANDS_TO_AVOID, _SAFE),
}
# Translators: these are listed as the %(results)s of other messages. "They" are the club of that sentence.
_RESULTS = {
    ResultKind.WIN: (N_("they beat %(opponent)s"), N_("%(club)s beat %(opponent)s")),
    ResultKind.UNBEATEN: (
        N_("they avoid defeat against %(opponent)s"),
        N_("%(club)s avoid defeat against %(opponent)s"),
    ),
    ResultKind.WINLESS: (N_("they fail to beat %(opponent)s"), N_("%(club)s fail to beat %(opponent)s")),
    ResultKind.LOSS: (N_("they lose to %(opponent)s"), N_("%(club)s lose to %(opponent)s")),
}


class Contender(NamedTuple):
    """A club for which a race is open."""

    club: Club
    chance: float  # of the race's band, which may be one to avoid
    needs: RaceNeeds | None  # None while the end is far off
    likeliest: dt.date | None


class SettlingRace:
    """One race of a table that has matches left."""

    def __init__(self, section: LeagueSection, outlook: RaceOutlook, today: dt.date) -> None:
        self._section, self._outlook, self._today = section, outlook, today
        self.band = outlook.band
        self._is_to_avoid = outlook.band in BANDS_TO_AVOID
        self._success = _SUCCESSES.get(outlook.band, _IN_PLACES)

    def _is_above_line(self, club: Club) -> bool:
        """Whether a club is sure to succeed. One that is sure of a play-off or better may have any chance of that."""
        if self.band in (Band.PROMOTION_PLAYOFF, Band.RELEGATION_PLAYOFF):
            return club.club_odds is not None and not any(club.club_odds.positions[self._outlook.line :])
        return club.chance(self.band) == (0 if self._is_to_avoid else 1)

    @cached_property
    def succeeded(self) -> list[Club]:
        return [club for club in self._section.clubs if self._is_above_line(club)]

    @cached_property
    def relegated(self) -> list[Club]:
        if self.band not in (Band.RELEGATION, Band.RELEGATED):
            return []
        return [club for club in self._section.clubs if club.chance(self.band) == 1]

    @cached_property
    def open_clubs(self) -> list[Club]:
        return [
            club for club in self._section.clubs if 0 < (club.chance(self.band) or 0) < 1 and club not in self.succeeded
        ]

    def _sentence(self, words: Words, clubs: Sequence[Club]) -> str:
        if not clubs:
            return ""
        names = listed([club.full_name for club in clubs])
        if len(clubs) > MOST_NAMED:
            names = ngettext("%(num)s club", "%(num)s clubs", len(clubs))
        return ngettext(*words.settled, len(clubs), clubs=names, places=BAND_WORDS[self.band].name)

    @property
    def summary(self) -> str:
        """Sentences on the clubs for which it is settled, and on how many are left in it."""
        settled = sentences(self._sentence(self._success, self.succeeded), self._sentence(_DOWN, self.relegated))
        count = len(self.open_clubs)
        if not count:
            return settled
        if not self._outlook.is_open and self.band in ROUTES:
            return sentences(settled, _("The rest is for the play-offs to decide."))
        if count == len(self._section.clubs):
            return _("It is open for every club.")
        return sentences(settled, ngettext("It is open for %(num)s club.", "It is open for %(num)s clubs.", count))

    def verdict(self, club: Club) -> str:
        """The sentence on a club that is sure to succeed or to go down, or else nothing."""
        if club in self.relegated:
            return self._sentence(_DOWN, [club])
        return self._sentence(self._success, [club] if club in self.succeeded else [])

    def is_news_for(self, club: Club) -> bool:
        """Whether settling it is news. Safety is none for a club in the top half with hardly a chance of the drop."""
        if not self._is_to_avoid or (club.chance(self.band) or 0) >= SLIM_CHANCE:
            return True
        return self._section.clubs.index(club) >= len(self._section.clubs) / 2

    def conditions(self, club: Club | None = None) -> list[str]:
        """Sentences on the results of the coming week that would settle it, for one club or for any."""
        fixtures = {fixture.match.id: fixture for fixture in self._section.week_fixtures}
        clubs = {member.id: member for member in self.open_clubs if club in (None, member)}
        found = []
        for condition in self._outlook.conditions:
            if condition.club in clubs and all(result.match in fixtures for result in condition.results):
                matches = [fixtures[result.match] for result in condition.results]
                found.append(self._in_words(condition, clubs[condition.club], matches))
        return found

    def _in_words(self, condition: SettlingCondition, club: Club, matches: Sequence[Fixture]) -> str:
        last = max(matches, key=lambda fixture: fixture.sort_key)
        needed = list(zip(condition.results, matches, strict=True))
        needed.sort(key=lambda pair: pair[0].club != club.id)  # "they" must follow the club that it stands for
        results = [_needed(result, fixture, club) for result, fixture in needed]
        return _(
            (self._success if condition.is_success else _DOWN).possible,
            club=club.full_name,
            places=BAND_WORDS[self.band].name,
            day=last.marked(long_day(last.day)),
            results=listed(results),
        )

    def contender(self, club: Club) -> Contender:
        likeliest = self._outlook.likeliest_days.get(club.id)
        needs = self._section.rest.needs.get((club.id, self.band))
        return Contender(
            club, club.chance(self.band) or 0.0, needs, max(self._today, likeliest.day) if likeliest else None
        )

    @cached_property
    def contenders(self) -> list[Contender]:
        """The clubs with a fair chance of success or, in a relegation fight, with more than a slim one of failure.

        There are none in the first half of the season, or without days or points to give: the table has the chances.
        """
        if not self._outlook.is_open:  # only a play-off or a cup is left to decide it
            return []
        played = sum(club.standing.played for club in self._section.clubs if club.standing)
        if played < sum(len(run_in.matches) for run_in in self._section.rest.run_ins):
            return []
        least = SLIM_CHANCE if self._is_to_avoid else WORTH_A_ROW
        found = [self.contender(club) for club in self.open_clubs if (club.chance(self.band) or 0) >= least]
        return found if any(contender.needs or contender.likeliest for contender in found) else []

    @property
    def has_needs(self) -> bool:
        return any(contender.needs for contender in self.contenders)

    @property
    def table_note(self) -> str:
        """Sentences on what the points and days are for, and on the clubs that are left out."""
        line, left_out = self._outlook.line, len(self.open_clubs) - len(self.contenders)
        aim = ngettext("Sure means sure of first place.", "Sure means sure of the top %(num)s.", line)
        if not left_out:
            return aim
        chance = percent(0.01 if self._is_to_avoid else WORTH_A_ROW)
        others = ngettext(
            "%(num)s club under %(chance)s is not listed.",
            "%(num)s clubs under %(chance)s are not listed.",
            left_out,
            chance=chance,
        )
        return sentences(aim, others)

    @property
    def targets(self) -> str:
        """A sentence on the lowest totals that are enough with some round chances. Empty once the race is settled."""
        steps = {}
        for wanted in TARGET_CHANCES if self.open_clubs else ():
            enough = [target for target in self._outlook.targets if target.chance >= wanted]
            if enough:
                steps[enough[0].points] = enough[0].chance
        if not steps:
            return ""
        # Translators: as in "36 (52%)".
        totals = listed([f"{number(points)} ({percent(chance)})" for points, chance in steps.items()])
        if self._outlook.ends_at_split:
            return _("Points by the split, and how often they are enough: %(totals)s.", totals=totals)
        if self._is_to_avoid:
            return _("Final points, and how often they are enough to stay up: %(totals)s.", totals=totals)
        return _("Final points, and how often they are enough: %(totals)s.", totals=totals)


def _needed(result: NeededResult, fixture: Fixture, subject: Club) -> str:
    """Return a result as in "they beat Leeds" or "Fulham lose to Leeds"."""
    club, opponent = (fixture.home, fixture.away) if fixture.home.id == result.club else (fixture.away, fixture.home)
    own, other = _RESULTS[result.kind]
    return _(own if club.id == subject.id else other, club=club.full_name, opponent=opponent.full_name)


def settling_races(section: LeagueSection, today: dt.date) -> list[SettlingRace]:
    """Return a competition's races from the top of its table down. It has none once the table is final."""
    outlooks = sorted(section.rest.outlooks, key=lambda outlook: outlook.line)
    return [SettlingRace(section, outlook, today) for outlook in outlooks]


def week_can_settle(sections: Sequence[LeagueSection], today: dt.date) -> list[str]:
    """Return the weightiest sentences on what the week can settle, one for a club's race, after its competition."""
    weighed, total = [], 0
    for section in sections:
        for race in settling_races(section, today):
            weight = band_weight(race.band, section.league)
            for club in race.open_clubs:
                ways = race.conditions(club)
                total += len(ways)
                if ways and race.is_news_for(club):
                    line = _("%(competition)s: %(sentence)s", competition=section.league.name, sentence=ways[0])
                    weighed.append((weight, line))
    lines = [line for _weight, line in sorted(weighed, key=lambda pair: -pair[0])][:MOST_IN_ISSUE]
    if len(lines) in (0, total):
        return lines
    more = ngettext(
        "The competitions’ pages have %(num)s more of these.",
        "The competitions’ pages have %(num)s more of these.",
        total - len(lines),
    )
    return [*lines, more]


def races_in_doubt(races: Sequence[SettlingRace], club: Club) -> list[SettlingRace]:
    """Return the races that are open for a club, without those at the top of which it has only a slim chance."""
    still_open = [race for race in races if race.contenders and club in race.open_clubs]
    return [race for race in still_open if race.band in BANDS_TO_AVOID or (club.chance(race.band) or 0) >= SLIM_CHANCE]


def highest_settled(races: Sequence[SettlingRace], club: Club) -> SettlingRace | None:
    """Return the first of some races in which a club has a verdict. One about the title makes the rest needless."""
    return next((race for race in races if race.verdict(club)), None)
