"""The rules of a league season: the shipped rulebook under the user's own entries."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, TypeVar

from matchweek.football.competitions import find_league, shipped
from matchweek.settings import Award, Deduction, Format, Rulebook, Tiebreak, Verdict

Ruling = TypeVar("Ruling", Deduction, Award, Verdict)


@dataclass(frozen=True)
class Rules:
    clubs: int = 20
    legs: int = 2  # how often each pair meets before any split
    # "split": the halves then meet once more, as in Scotland. "groups": any other second phase, which is not modelled.
    format: Format = "round_robin"
    win_points: int = 3
    tiebreaks: tuple[Tiebreak, ...] = ("goal_difference", "goals_for")
    pair_tiebreaks: tuple[Tiebreak, ...] = ()  # where exactly two clubs are level, if that differs
    early_tiebreaks: tuple[Tiebreak, ...] = ()  # until the level clubs have played all their legs, if that differs
    deciders: tuple[int, ...] = ()  # positions at which a club level on points with the next plays it instead
    promotion: int = 0
    promotion_playoff: int = 0
    relegation_playoff: int = 0
    relegation: int = 0
    curtailed: bool = False  # stopped early, and ranked by points per game

    def regular_rounds(self, clubs: int) -> int:
        return (clubs - 1) * self.legs

    def split_rounds(self, clubs: int) -> int:
        return clubs // 2 - 1 if self.format == "split" else 0

    def table_matches(self, clubs: int) -> int:
        return (self.regular_rounds(clubs) + self.split_rounds(clubs)) * clubs // 2

    @property
    def most_home_meetings(self) -> int:
        """How often one club can host another in a season."""
        return (self.legs + 1) // 2 + (self.format != "round_robin")


@cache
def _shipped() -> Rulebook:
    def flat(by_league: dict[str, list[dict[str, Any]]]) -> list[dict[str, Any]]:
        return [{"league": league, **entry} for league, entries in by_league.items() for entry in entries]

    rulings = {kind: flat(by_league) for kind, by_league in shipped("rulings.toml").items()}
    return Rulebook.model_validate({"rules": flat(shipped("rules.toml")), **rulings})


class Regulations:
    """Looks up rules and rulings. The user's entries come after the shipped ones."""

    def __init__(self, own: Rulebook | None = None) -> None:
        self.own = own or Rulebook()
        for entries in (self.own.rules, self.own.deductions, self.own.awards, self.own.verdicts):
            for entry in entries:
                find_league(entry.league)

    def rules(self, league: str, season: int) -> Rules:
        rules = Rules()
        for change in (*_shipped().rules, *self.own.rules):
            if change.since <= season <= change.until and find_league(change.league).id == league:
                rules = replace(rules, **change.model_dump(exclude_none=True, exclude={"league", "since", "until"}))
        return rules

    @staticmethod
    def _of(rulings: Iterable[Ruling], league: str, season: int) -> list[Ruling]:
        return [each for each in rulings if each.season == season and find_league(each.league).id == league]

    def rulings(self, league: str, season: int) -> tuple[Rulebook, Rulebook]:
        """The shipped and the user's deductions, awards and verdicts for one season."""
        first, second = (
            Rulebook(
                deductions=self._of(book.deductions, league, season),
                awards=self._of(book.awards, league, season),
                verdicts=self._of(book.verdicts, league, season),
            )
            for book in (_shipped(), self.own)
        )
        return first, second
