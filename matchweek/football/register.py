"""Who is who across a country's seasons.

Each league season is linked on its own (`linking.py`) into a roster. A register joins the rosters, the shipped
aliases and the user's decisions. Both depend only on the claims held, never on the order in which they came.
"""

from collections.abc import Hashable, Iterable, Sequence
from enum import StrEnum
from functools import cache
from typing import Literal, NamedTuple

from matchweek.football.names import name_key, without_suffix
from matchweek.football.shipped import shipped


class Role(StrEnum):
    MEMBER = "member"
    GUEST = "guest"  # from another tier, here for a play-off
    HELD = "held"  # may be a member under another name; its matches wait
    REMOVED = "removed"  # taken out of the season by a source, as an expelled club is; its matches do not count


class RosterEntry(NamedTuple):
    """One club in one league season."""

    role: Role
    spellings: tuple[str, ...]  # the most trusted source's usual one first
    trust: int  # that source's rank, 0 the best
    formerly: str | None = None  # its name a season earlier, where only the likeness links them
    might_be: tuple[str, ...] = ()  # for a held name


class Roster(NamedTuple):
    league: str
    season: int
    entries: tuple[RosterEntry, ...]  # members first, by points

    def having(self, role: Role) -> list[RosterEntry]:
        return [entry for entry in self.entries if entry.role is role]


class Decision(NamedTuple):
    """The user's word on two spellings, or on a spelling and the name to show for it."""

    kind: Literal["merge", "split", "rename"]
    first: str
    second: str


class LinkedClub(NamedTuple):
    name: str
    spellings: dict[str, str]  # by name key


@cache
def _aliases() -> dict[str, dict[str, list[list[str]]]]:
    return shipped("aliases.toml")


class Register:
    def __init__(self, country: str, rosters: Iterable[Roster], decisions: Sequence[Decision] = ()) -> None:
        self._rosters = sorted(rosters, key=lambda roster: (roster.season, roster.league))
        self._decisions = decisions
        self._parent: dict[str, str] = {}
        # Two clubs with different seats in one place (a season, a list of lookalikes, a split) are never joined.
        self._seats: dict[str, dict[Hashable, Hashable]] = {}
        self._spelling: dict[str, str] = {}

        aliases = _aliases().get(country, {})
        for number, decision in enumerate(decisions):
            if decision.kind == "split":
                self._seat_apart(("split", number), (decision.first, decision.second))
        for decision in decisions:
            if decision.kind != "split":
                self._join((decision.first, decision.second))
        for number, lookalikes in enumerate(aliases.get("apart", [])):
            self._seat_apart(("lookalikes", number), lookalikes)
        for roster in self._rosters:
            for number, entry in enumerate(roster.having(Role.MEMBER)):
                for name in entry.spellings:
                    self._seat(name, roster.season, (roster.league, number))

        entries = [entry for roster in self._rosters for entry in roster.entries if entry.role is not Role.HELD]
        for entry in entries:
            self._join(entry.spellings)
        for names in aliases.get("same", []):
            self._join(names)
        for key in list(self._spelling):
            self._unite(key, without_suffix(key))
        for entry in entries:
            if entry.formerly:
                self._join((entry.spellings[0], entry.formerly))
        self._seen = {self.club(name_key(name)) for entry in entries for name in entry.spellings}

    def club(self, key: str) -> str:
        """A token that all of one club's name keys share."""
        return self._root(key if key in self._spelling else without_suffix(key))

    def seen(self, key: str) -> bool:
        return self.club(key) in self._seen

    def apart(self, first: str, second: str) -> bool:
        """Whether two name keys are known to be different clubs."""
        return self._clash(self.club(first), self.club(second))

    def clubs(self) -> list[LinkedClub]:
        """Every club on a roster, under the name that its most trusted source used last."""
        names: dict[str, tuple[tuple[bool, int], str]] = {}
        for roster in self._rosters:
            for entry in roster.entries:
                if entry.role is Role.HELD:
                    continue
                for place, name in enumerate(entry.spellings):
                    club = self.club(name_key(name))
                    # After a split, the lesser spellings of an entry may be another club's only ones.
                    if place == 0 or club != self.club(name_key(entry.spellings[0])):
                        flaws = (name.islower() or (name.isupper() and len(name) > 4), entry.trust)
                        if club not in names or flaws <= names[club][0]:
                            names[club] = flaws, name
        chosen = {club: name for club, (_, name) in names.items()}
        chosen |= {self.club(name_key(each.first)): each.second for each in self._decisions if each.kind == "rename"}
        spellings: dict[str, dict[str, str]] = {club: {} for club in names}
        for key, spelling in self._spelling.items():
            if (club := self._root(key)) in spellings:
                spellings[club][key] = spelling
        return [LinkedClub(chosen[club], known) for club, known in spellings.items()]

    def _root(self, key: str) -> str:
        while key in self._parent:
            key = self._parent[key]
        return key

    def _note(self, name: str) -> str:
        key = name_key(name)
        self._spelling.setdefault(key, name)
        return key

    def _seat(self, name: str, place: Hashable, seat: Hashable) -> None:
        self._seats.setdefault(self._root(self._note(name)), {}).setdefault(place, seat)

    def _seat_apart(self, place: Hashable, names: Sequence[str]) -> None:
        for seat, name in enumerate(names):
            self._seat(name, place, seat)

    def _clash(self, first: str, second: str) -> bool:
        theirs = self._seats.get(second, {})
        return any(theirs.get(place, seat) != seat for place, seat in self._seats.get(first, {}).items())

    def _join(self, names: Sequence[str]) -> None:
        first, *others = (self._note(name) for name in names)
        for other in others:
            self._unite(first, other)

    def _unite(self, first: str, second: str) -> None:
        first, second = self._root(first), self._root(second)
        if first != second and not self._clash(first, second):
            self._parent[second] = first
            self._seats.setdefault(first, {}).update(self._seats.pop(second, {}))
