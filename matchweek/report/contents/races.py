"""Choosing the clubs that a summary or a chart of a race shows, and saying which it leaves out."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeVar

from matchweek.football.season.bands import Band
from matchweek.football.season.races import EUROPEAN_BANDS
from matchweek.language import N_, _, ngettext
from matchweek.report.contents.clubs import SLIM_CHANCE, Club
from matchweek.report.contents.issue import LeagueSection
from matchweek.report.text.table_wording import race_name
from matchweek.report.text.wording import BAND_WORDS, listed, percent, percentage

# These are set by judgement.
CHASERS = 3  # a summary names at most this many more clubs than the race has places
FEWEST_NAMED = 3  # if so many have more than a slim chance
WORTH_NAMING, LIKELY = 0.1, 0.5  # chances
CHART_LINES = 6  # as many clubs as one chart can tell apart
CONTENDER_CHANCE = 0.03  # a club is in a race if its chance is or was this high

# The sentences for the clubs that lead a league's main race: once they have won it, and before.
LEADERS = {
    Band.TITLE: (N_("Champions: %(clubs)s."), N_("Title favourites: %(clubs)s.")),
    Band.PROMOTED: (N_("Promoted: %(clubs)s."), N_("Promotion favourites: %(clubs)s.")),
}

_Key = TypeVar("_Key")


class Race(NamedTuple):
    """A summary of a race: its likeliest clubs, in order and with none skipped, and the rest."""

    band: Band
    clubs: list[Club]
    others: list[Club]  # likeliest first, without those whose chance is not known
    unknown: list[Club]

    @property
    def heading(self) -> str:
        """Its name under its competition's. A place in a cup is called so, as that cup may be listed next."""
        if self.band in EUROPEAN_BANDS:
            return race_name(self.band, self.clubs[0].league)
        return BAND_WORDS[self.band].heading

    @property
    def left_out(self) -> str:
        """A sentence or two on the clubs that are not named. Empty if none of them has a chance."""
        sentences = []
        hopeful = [self._chance(club) for club in self.others if self._chance(club) > 0]
        if hopeful and hopeful[0] >= LIKELY:
            sentences.append(
                ngettext(
                    "And %(num)s more club, from %(chance)s down.",
                    "And %(num)s more clubs, from %(chance)s down.",
                    len(hopeful),
                    chance=percent(hopeful[0]),
                )
            )
        elif hopeful:
            sentences.append(_("No other club is above %(chance)s.", chance=_ceiling(hopeful[0])))
        if self.unknown:
            sentences.append(_("It is not known for %(clubs)s.", clubs=_names_or_number(self.unknown)))
        return " ".join(sentences)

    @property
    def in_words(self) -> str:
        """The whole summary, as in "Arsenal 90%, Liverpool 9%. No other club is above 1%."."""
        named = ", ".join(f"{club.full_name} {percent(self._chance(club))}" for club in self.clubs)
        return f"{named}. {self.left_out}".strip()

    def _chance(self, club: Club) -> float:
        return club.chance(self.band) or 0.0


def _ceiling(chance: float) -> str:
    """The percentage that "no other club is above", given the highest of their chances."""
    return percentage(1) if chance < SLIM_CHANCE else percent(chance).removeprefix(">")


def _names_or_number(clubs: Sequence[Club]) -> str:
    if len(clubs) > FEWEST_NAMED:
        return ngettext("%(num)s other club", "%(num)s other clubs", len(clubs))
    return listed([club.full_name for club in clubs])


def _places(chances: Sequence[float]) -> int:
    """How many clubs will succeed, given each one's chance. A place that may not be given counts from a slim chance."""
    return math.ceil(sum(chances) - SLIM_CHANCE)


def race(section: LeagueSection, band: Band, most: int | None = None) -> Race:
    """The summary of one race. It names a club for every place and then the chasers, but no more than `most`."""
    chances = {club: club.chance(band) or 0.0 for club in section.clubs if club.chance(band) is not None}
    ranked = sorted(chances, key=lambda club: -chances[club])
    places = _places(list(chances.values()))
    worth_naming = sum(chance >= WORTH_NAMING for chance in chances.values())
    hopeful = sum(chance > SLIM_CHANCE for chance in chances.values())
    wanted = max(places, worth_naming, FEWEST_NAMED)
    count = min(wanted, hopeful, most or places + CHASERS)
    unknown = [club for club in section.clubs if club not in chances]
    return Race(band, ranked[:count], ranked[count:], unknown)


def races(section: LeagueSection) -> list[Race]:
    """The summaries of a league's or a cup's leading races."""
    summaries = [race(section, band) for band in section.leading_races]
    return [summary for summary in summaries if summary.clubs]


def main_race(section: LeagueSection) -> Band | None:
    """The race for the title or, where that matters more, for promotion. None without season odds."""
    return next((band for band in section.races if band in LEADERS), None)


def leaders(sections: Sequence[LeagueSection]) -> str:
    """Sentences that name the winners of each competition's main race, and a favourite for every place left."""
    sentences = []
    for band, (won_sentence, open_sentence) in LEADERS.items():
        winners, favourites = [], []
        for section in sections:
            if main_race(section) is band:
                summary = race(section, band, most=len(section.clubs))
                winners.append(_winners(summary, _name_among(section, sections)))
                favourites.append(_favourites(summary, section.league.name))
        for sentence, parts in ((won_sentence, winners), (open_sentence, favourites)):
            if any(parts):
                sentences.append(_(sentence, clubs="; ".join(filter(None, parts))))
    return " ".join(sentences)


def _name_among(section: LeagueSection, sections: Sequence[LeagueSection]) -> str:
    """A competition's name, with its season if that is over and another has gone on to the next."""
    if section.finished and any(other.season > section.season for other in sections):
        return f"{section.league.name} {section.season_label}"
    return section.league.name


def _winners(summary: Race, competition: str) -> str:
    """The clubs that have won a race, as in "Leeds and Burnley (Championship)". Empty if none has."""
    names = [club.full_name for club in summary.clubs if club.chance(summary.band) == 1]
    if not names:
        return ""
    if summary.unknown:
        return _(
            "%(clubs)s (%(competition)s, where it is not known for %(others)s)",
            clubs=listed(names),
            competition=competition,
            others=_names_or_number(summary.unknown),
        )
    return f"{listed(names)} ({competition})"


def _favourites(summary: Race, competition: str) -> str:
    """The likeliest club for each place that is still open, as in "Leeds 61% (Championship)". Empty if none is."""
    chances = {club: club.chance(summary.band) or 0.0 for club in (*summary.clubs, *summary.others)}
    hopeful = {club: chance for club, chance in chances.items() if 0 < chance < 1}
    places = _places(list(hopeful.values()))
    names = [f"{club.full_name} {percent(chance)}" for club, chance in hopeful.items()][:places]
    return f"{listed(names)} ({competition})" if names else ""


def charted(histories: Mapping[_Key, Sequence[float]]) -> list[_Key]:
    """The clubs to draw, given each one's chances week by week: today's contenders and, if there is room, past ones."""

    def priority(club: _Key) -> tuple[float, float]:
        today = histories[club][-1]
        return (today if today >= CONTENDER_CHANCE else 0.0), max(histories[club])

    contenders = [club for club, chances in histories.items() if max(chances) >= CONTENDER_CHANCE]
    return sorted(contenders, key=priority, reverse=True)[:CHART_LINES]


def clubs_not_drawn(left_out: Sequence[tuple[str, float]]) -> str:
    """A sentence on the clubs that a chart leaves out, given each one's name and latest chance."""
    if not left_out:
        return ""
    ranked = sorted(left_out, key=lambda club: -club[1])
    parts = [f"{name} ({percent(chance)})" for name, chance in ranked[:CHART_LINES] if chance >= WORTH_NAMING]
    rest = ranked[len(parts) :]
    if rest:
        parts.append(_unnamed_clubs(len(rest), best_chance=rest[0][1], follow_others=bool(parts)))
    return _("Not drawn: %(clubs)s.", clubs=listed(parts))


def _unnamed_clubs(count: int, *, best_chance: float, follow_others: bool) -> str:
    """The end of a list of clubs, as in "5 other clubs on 3% or less"."""
    chance = _ceiling(best_chance)
    if best_chance and follow_others:
        return ngettext(
            "%(num)s other club on %(chance)s or less",
            "%(num)s other clubs on %(chance)s or less",
            count,
            chance=chance,
        )
    if best_chance:
        return ngettext(
            "%(num)s club on %(chance)s or less", "%(num)s clubs on %(chance)s or less", count, chance=chance
        )
    if follow_others:
        return ngettext("%(num)s other club with no chance left", "%(num)s other clubs with no chance left", count)
    return ngettext("%(num)s club with no chance left", "%(num)s clubs with no chance left", count)


def races_not_drawn(headings: Sequence[str]) -> str:
    """A sentence on the races that a club's chart leaves out, because it never had more than a slim chance."""
    if not headings:
        return ""
    return _("Not drawn, as the chance has stayed under 1%%: %(races)s.", races=", ".join(headings))
