"""The rules of a league season: the shipped rulebook, overridden by the user's own entries."""

import sys
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import Any

from matchweek.football.competitions import Catalogue
from matchweek.football.records import WALKOVER_GOALS, Match
from matchweek.football.season.phases import DrawnGroups, Groups, LeaguePhase, Phases, RoundRobin, phases_of
from matchweek.football.shipped import shipped
from matchweek.football.uefa.outcomes import UefaOutcomes
from matchweek.phase_settings import RoundSettings
from matchweek.rulebook import (
    USUAL_WIN_POINTS,
    ExtraMeetings,
    RaceName,
    Rulebook,
    RuleChange,
    Tiebreak,
    WithdrawnResults,
)

# The second phase that a value of the `format` setting stands for.
_SECOND_PHASES = {"split": Groups(sizes=(1, 1)), "groups": Groups()}


@dataclass(frozen=True)
class Rules:
    """One league season's format, tie-breaks, and places for promotion and relegation."""

    clubs: int = 20
    phases: Phases = field(default_factory=Phases)
    win_points: int = USUAL_WIN_POINTS
    draw_points: int = 1
    forfeit_points: int = 0  # for a club against which a match is awarded; never above the 0 of any other defeat
    walkover_goals: int = WALKOVER_GOALS  # the winner's, where a list gives no score
    withdrawn: tuple[str, ...] = ()  # the names of clubs that have left, besides any that the matches show
    withdrawn_results: WithdrawnResults = "stand"
    extra_meetings: ExtraMeetings = "set_aside"
    tiebreaks: tuple[Tiebreak, ...] = ("goal_difference", "goals_for")
    pair_tiebreaks: tuple[Tiebreak, ...] = ()  # where exactly two clubs are level, if that differs
    early_tiebreaks: tuple[Tiebreak, ...] = ()  # until the level clubs have played all their legs, if that differs
    deciders: tuple[int, ...] = ()  # positions at which a club level on points with the next plays it instead
    promotion: int = 0
    promotion_playoff: int = 0
    relegation_playoff: int = 0
    relegation: int = 0
    # The rounds and cancelling lead of each `Playoff`. Without rounds it is a seeded knockout.
    promotion_rounds: tuple[RoundSettings, ...] = ()
    promotion_lead: int = 0
    relegation_rounds: tuple[RoundSettings, ...] = ()  # the clubs of the tier below play in these too
    relegation_lead: int = 0
    champions_league: int = 0  # the league's own places, qualifying rounds included; 0 if they are not recorded
    europe: int = 0  # places in any of the cups, before cup winners pass theirs down
    top_four: bool = True  # the first four places are a race, in a league where no places lead anywhere else
    races: tuple[RaceName, ...] = ()  # the most important first; if empty, they follow from the places
    unrecorded: tuple[RaceName, ...] = ()  # races that it did not have, or whose places are not known
    curtailed: bool = False  # stopped early, and ranked by points per game
    legs_inferred: bool = False  # from the matches so far, so a pair's further meeting may begin another leg

    @property
    def legs(self) -> int:
        """How often each pair meets in the regular phase. It is 1 where no rule says so."""
        regular = self.phases.regular
        return regular.legs if isinstance(regular, RoundRobin | DrawnGroups) else 1

    @property
    def keeps_every_result(self) -> bool:
        """Whether the list of results is the league's own record, so that the format gives way to it."""
        return self.extra_meetings != "set_aside"

    @property
    def has_playoffs(self) -> bool:
        """Whether any match can follow the regular phase."""
        has_places = self.promotion_playoff or self.relegation_playoff or self.deciders
        return bool(has_places or self.phases.groups or self.phases.knockout or self.phases.halves)

    def points_for(self, outcome: int) -> int:
        """Return the points for a win (1), a draw (0) or a defeat (-1) on the pitch."""
        return {1: self.win_points, 0: self.draw_points, -1: 0}[outcome]

    def points_from(self, match: Match) -> list[int]:
        """Return the points that a result gives the home club and the away club."""
        sides = zip(match.outcomes, match.forfeited, strict=True)
        return [self.forfeit_points if forfeited else self.points_for(outcome) for outcome, forfeited in sides]

    @property
    def most_home_meetings(self) -> int:
        """How often one club can host another in a season."""
        if not self.phases.is_round_robin and not self.phases.matches_per_club:
            return sys.maxsize  # no rule limits an uneven schedule, or a cup's replays
        if self.phases.halves:
            return sys.maxsize  # nor the play-offs of each half
        in_groups = max(self.phases.groups.legs) if self.phases.groups else 0
        return (self.legs + 1) // 2 + (in_groups + 1) // 2

    def regular_rounds(self, clubs: int) -> int:
        """Return how many matches a club plays in the regular phase. 0 if only the fixture list tells."""
        if isinstance(self.phases.regular, RoundRobin):
            return (clubs - 1) * self.legs
        return self.phases.matches_per_club

    def split_rounds(self, clubs: int) -> int:
        """The most matches that a club plays after the table divides, of those that count in it."""
        return max(self.phases.split.rounds(clubs)) if self.phases.split else 0

    def table_matches(self, clubs: int) -> int:
        """How many matches count in the final table, or in those of both halves."""
        if self.phases.halves:
            return self.regular_rounds(clubs) * clubs
        return self.regular_rounds(clubs) * clubs // 2 + (self.phases.split.matches(clubs) if self.phases.split else 0)

    def matches_before_playoffs(self, clubs: int) -> int:
        """How many matches are sure to come before any play-off. A group with fewer rounds starts its own early."""
        uneven = self.phases.split and len(set(self.phases.split.rounds(clubs))) > 1
        return self.regular_rounds(clubs) * clubs // 2 if uneven else self.table_matches(clubs)

    def is_played_out(self, clubs: int, settled: int, *, closed: bool) -> bool:
        """Whether a season with so many settled matches is finished.

        `closed` says that no more will come. Some seasons then lack a match or two for good, but not half a round.
        """
        lacking = max(1, self.table_matches(clubs)) - settled
        return lacking <= 0 or (closed and lacking < clubs // 4)

    def changed_by(self, change: RuleChange) -> "Rules":
        """These rules, with whatever an entry of a rulebook sets."""
        phases = phases_of(change.phases) if change.phases else self.phases
        if change.legs:
            phases = phases._replace(regular=RoundRobin(change.legs), is_unknown=False)
        if change.format == "unknown":
            phases = Phases(LeaguePhase(), is_unknown=True)
        elif change.format:
            groups = _SECOND_PHASES.get(change.format)
            phases = phases._replace(groups=groups, halves=change.format == "halves", is_unknown=False)
        unset = {"league", "since", "until", "phases", "legs", "format"}
        for end in ("promotion", "relegation"):
            if getattr(change, f"{end}_playoff") is None:
                unset |= {f"{end}_rounds", f"{end}_lead"}
        values = {name: value for name, value in change if value is not None and name not in unset}
        return replace(self, phases=phases, **values)


@cache
def shipped_rules(league: str, season: int) -> Rules:
    """Return a season's rules without the user's changes. `Regulations.rules` has those too."""
    return _in_force(Rules(), _shipped_changes(league), season)


def _in_force(rules: Rules, changes: Iterable[RuleChange], season: int) -> Rules:
    for change in changes:
        if change.since <= season <= change.until:
            rules = rules.changed_by(change)
    return rules


@cache
def _shipped_changes(league: str) -> list[RuleChange]:
    entries = _shipped_entries().get(league, [])
    return [RuleChange.model_validate({"league": league, **entry}) for entry in entries]


@cache
def _shipped_entries() -> dict[str, list[dict[str, Any]]]:
    return dict(shipped("rules.toml"))


@cache
def _shipped_rulebook() -> Rulebook:
    return Rulebook.model_validate({kind: _with_league(books) for kind, books in shipped("rulings.toml").items()})


def _with_league(by_league: dict[str, list[dict[str, Any]]]) -> list[dict[str, Any]]:
    """A shipped file's entries, which it groups by league, as a user would write them."""
    return [{"league": league, **entry} for league, entries in by_league.items() for entry in entries]


class Regulations:
    """Looks up the rules and rulings of a catalogue's competitions. The user's entries come after the shipped ones."""

    def __init__(self, catalogue: Catalogue, own: Rulebook | None = None) -> None:
        self.catalogue = catalogue
        self._own = own or Rulebook()
        self.uefa_outcomes = UefaOutcomes(catalogue, self._own)
        for entries in (self._own.rules, self._own.deductions, self._own.awards, self._own.verdicts):
            for entry in entries:
                catalogue.find(entry.league)
        self._rules: dict[tuple[str, int], Rules] = {}

    @cached_property
    def _changes(self) -> dict[str, list[RuleChange]]:
        """The user's entries that change each league's rules."""
        changes = defaultdict(list)
        for change in self._own.rules:
            league = self.catalogue.named(change.league)
            if league:
                changes[league.id].append(change)
        return changes

    def rules(self, league: str, season: int) -> Rules:
        if (league, season) not in self._rules:
            self._rules[league, season] = _in_force(shipped_rules(league, season), self._changes[league], season)
        return self._rules[league, season]

    def rulings(self, league: str, season: int) -> tuple[Rulebook, Rulebook]:
        """The shipped and the user's deductions, awards and verdicts for one season."""
        return self._shipped_rulings[league, season], self._own_rulings[league, season]

    @cached_property
    def _shipped_rulings(self) -> Mapping[tuple[str, int], Rulebook]:
        return self._by_season(_shipped_rulebook())

    @cached_property
    def _own_rulings(self) -> Mapping[tuple[str, int], Rulebook]:
        return self._by_season(self._own)

    def _by_season(self, book: Rulebook) -> defaultdict[tuple[str, int], Rulebook]:
        """Return a rulebook's deductions, awards and verdicts by league and season."""
        books: defaultdict[tuple[str, int], Rulebook] = defaultdict(Rulebook)
        for kind in ("deductions", "awards", "verdicts"):
            for ruling in getattr(book, kind):
                league = self.catalogue.named(ruling.league)
                if league:
                    getattr(books[league.id, ruling.season], kind).append(ruling)
        return books
