"""A knockout's bracket: the ties that have been drawn, and who can meet in those that have not."""

from collections.abc import Iterable, Sequence
from itertools import product
from string import ascii_uppercase
from typing import NamedTuple

from matchweek.football.season.bands import band_of_round
from matchweek.football.season.knockouts import Knockout, KnockoutRound
from matchweek.football.season.ties import Tie, goals_in
from matchweek.language import _
from matchweek.report.contents.clubs import Club
from matchweek.report.contents.issue import LeagueSection
from matchweek.report.text.cup_wording import decider, extra_time, round_name, winners_of
from matchweek.report.text.wording import day_month, ordinal

MOST_NAMED = 2  # a side that more clubs could fill is described instead

Position = tuple[KnockoutRound, int]  # a tie's round, and the better of its two slots


class TieSide(NamedTuple):
    """One side of a tie: a club, or those who could still be it."""

    clubs: Sequence[Club]  # empty while it is wide open
    description: str = ""  # as in "9th or 10th"
    goals: Sequence[int] = ()  # in each match that has been played
    aggregate: int | None = None  # once two legs have been played
    chance: float | None = None  # of winning a tie that is open
    is_out: bool = False

    @property
    def named(self) -> Sequence[Club]:
        """The clubs to show, or none if the description stands for them."""
        return self.clubs if len(self.clubs) <= MOST_NAMED else ()


class BracketTie(NamedTuple):
    """A tie of the bracket. The side that hosts the deciding match is first."""

    sides: tuple[TieSide, TieSide]
    path: str = ""  # its letter, until paths join
    dates: str = ""  # empty unless it has been drawn
    note: str = ""  # on extra time, replays and penalties
    comes_from: Sequence[int] = ()  # the ties of the round before whose winners it has, by their places in that round
    awaits_lots: bool = False  # either of those may turn out to be the like tie of the other half

    @property
    def possible_winners(self) -> list[Club]:
        return [club for side in self.sides if not side.is_out for club in side.clubs]


class BracketRound(NamedTuple):
    name: str
    ties: Sequence[BracketTie]  # from the top of the first half
    byes: Sequence[Club] = ()  # in a round that is drawn by lot


def bracket(section: LeagueSection) -> list[BracketRound]:
    """Return a knockout's rounds. If its ties do not fit its table, as when results are missing, only those ties."""
    knockout = section.phases.knockout
    assert knockout
    if all(rules.draw == "bracket" for rules in knockout.rounds):
        seeded = _SeededBracket(section, knockout).rounds()
        if seeded is not None:
            return seeded
    elif not section.no_odds_reason:
        return _drawn_by_lot(section, knockout)
    listed = [BracketRound(round_name(rules.name), _drawn_ties(section, rules)) for rules in knockout.rounds]
    return [listed_round for listed_round in listed if listed_round.ties]


def _drawn_ties(section: LeagueSection, rules: KnockoutRound) -> list[BracketTie]:
    return [_drawn(section, tie) for tie in section.ties if tie.round is rules.name]


def _drawn(section: LeagueSection, tie: Tie) -> BracketTie:
    clubs = {club.id: club for fixture in section.calendar_fixtures for club in (fixture.home, fixture.away)}
    prize = band_of_round(tie.next_round)
    host, visitor = (
        TieSide(
            [clubs[club]],
            goals=[goals_in(leg, club) for leg in tie.played],
            aggregate=tie.goals(club) if len(tie.played) > 1 and tie.rules.legs == 2 else None,
            chance=clubs[club].chance(prize) if prize and tie.winner is None else None,
            is_out=club == tie.loser,
        )
        for club in tie.clubs
    )
    dates = ", ".join(day_month(leg.date) for leg in tie.legs)
    winner = None if tie.winner is None else clubs[tie.winner].full_name
    return BracketTie((host, visitor), dates=dates, note=_note(tie, winner))


def _note(tie: Tie, winner: str | None) -> str:
    """Return what a tie's goals do not show of how it was settled."""
    if winner and tie.is_played and tie.goals(tie.host) == tie.goals(tie.visitor):
        settled = decider(tie)
        if settled:
            return settled.won_by(winner)
        if tie.lead:
            return _("%(club)s won on away goals", club=winner)
        if not tie.rules.penalties:
            return _("%(club)s went through as the better seed", club=winner)
    if tie.rules.replays and tie.played and tie.winner is None and tie.matches_left:
        return _("To be replayed")
    if tie.rules.replays and len(tie.played) > 1:
        return _("After a replay")
    return _("After extra time") if any(map(extra_time, tie.played)) else ""


def _won_before(tie: BracketTie, before: BracketRound) -> list[int]:
    """Return the places, in the round before, of the ties that a drawn tie's clubs have come through."""
    clubs = {club for side in tie.sides for club in side.clubs}
    return [place for place, earlier in enumerate(before.ties) if clubs.intersection(earlier.possible_winners)]


def _drawn_by_lot(section: LeagueSection, knockout: Knockout) -> list[BracketRound]:
    """Return the rounds of a knockout in which nothing tells who meets whom until the draw is made."""
    rounds: list[BracketRound] = []
    left = section.clubs if section.phases.regular is None else []
    for rules in knockout.rounds:
        ties = _drawn_ties(section, rules)
        if rounds:
            ties = [tie._replace(comes_from=_won_before(tie, rounds[-1])) for tie in ties]
        playing = [club for tie in ties for side in tie.sides for club in side.clubs]
        byes = [club for club in left if club not in playing] if len(ties) == rules.ties else []
        open_side = TieSide([], _("To be drawn"))
        undrawn = BracketTie((open_side, open_side))
        if rules is knockout.rounds[-1] and rounds and len(rounds[-1].ties) == 2:
            winners = winners_of(knockout.rounds[-2].name)
            sides = (
                TieSide(rounds[-1].ties[0].possible_winners, winners),
                TieSide(rounds[-1].ties[1].possible_winners, winners),
            )
            undrawn = BracketTie(sides, comes_from=(0, 1))
        rounds.append(BracketRound(round_name(rules.name), ties + [undrawn] * (rules.ties - len(ties)), byes))
        beaten = [club for tie in ties for side in tie.sides if side.is_out for club in side.clubs]
        left = [club for club in left if club not in beaten]
    return rounds


class _SeededBracket:
    """A bracket in which the table's places set who can meet whom.

    With paired seeds each half has one of every path, and lots send a club to either. Which half it is in shows only
    from the ties that the sources list, so a tie that is not drawn names everyone who could still fill it.
    """

    def __init__(self, section: LeagueSection, knockout: Knockout) -> None:
        self._section, self._knockout = section, knockout
        ranked = sorted(section.clubs, key=lambda club: club.standing.overall if club.standing else 0)
        self._seeds = ranked[: knockout.entrants] if section.table_is_final else []
        self._ties: dict[Position, BracketTie] = {}

    def rounds(self) -> list[BracketRound] | None:
        """Return every round, or None if a drawn tie has no place."""
        drawn = self._positions_of_drawn_ties()
        if drawn is None:
            return None
        rounds = []
        slots_before: list[int] = []
        for rules in self._knockout.rounds:
            positions = [(rules, slot) for slot in self._slots_from_the_top(rules)]
            for position in positions:
                tie = _drawn(self._section, drawn[position]) if position in drawn else self._undrawn(position)
                paths = self._paths(position)
                slots = position[1], self._knockout.opposite(*position)
                comes_from = [place for place, slot in enumerate(slots_before) if slot in slots]
                self._ties[position] = tie._replace(path=paths[0] if len(paths) == 1 else "", comes_from=comes_from)
            slots_before = [slot for _rules, slot in positions]
            rounds.append(BracketRound(round_name(rules.name), [self._ties[position] for position in positions]))
        return rounds

    def _slots_from_the_top(self, rules: KnockoutRound) -> list[int]:
        """Return the better slot of each of a round's ties, in the order in which they lead to the final."""
        knockout, slots = self._knockout, [0]
        for later in reversed(knockout.rounds[knockout.rounds.index(rules) + 1 :]):
            slots = [side for slot in slots for side in sorted({slot, knockout.opposite(later, slot)})]
        return [slot for slot in slots if knockout.opposite(rules, slot) != slot]

    def _either_slot(self, slot: int) -> list[int]:
        """Return a slot, and with paired seeds the one like it in the other half."""
        return sorted([slot, slot ^ 1]) if self._knockout.paired_seeds else [slot]

    def _positions_of_drawn_ties(self) -> dict[Position, Tie] | None:
        """Return where each drawn tie is, or None if one has no place. Later rounds go first, and settle the halves."""
        knockout = self._knockout
        first_slots = {club.id: self._either_slot(seed) for seed, club in enumerate(self._seeds)}
        found: dict[Position, Tie] = {}
        for rules in reversed(knockout.rounds):
            ties = [tie for tie in self._section.ties if tie.round is rules.name]
            for tie in sorted(ties, key=lambda tie: min(len(first_slots.get(club, ())) for club in tie.clubs)):
                free: dict[tuple[int, int], Position] = {}
                for host, visitor in product(*(first_slots.get(club, ()) for club in tie.clubs)):
                    slot, other = knockout.slot_in(rules, host), knockout.slot_in(rules, visitor)
                    if slot != other == knockout.opposite(rules, slot) and (rules, min(slot, other)) not in found:
                        free[host, visitor] = rules, min(slot, other)
                if not free:
                    return None
                host, visitor = min(free, key=lambda slots: knockout.half_of(slots[0]))
                found[free[host, visitor]] = tie
                first_slots |= {tie.host: [host], tie.visitor: [visitor]}
        return found

    def _paths(self, position: Position) -> list[str]:
        """Return the letters of the paths that lead into a tie. They begin where the last seeds join the bracket."""
        knockout = self._knockout
        rules, slot = position
        if not knockout.paired_seeds or len(knockout.rounds) < 3:
            return []
        full_round = knockout.rounds[1 if knockout.byes else 0]
        from_the_top = self._slots_from_the_top(full_round)
        letters = set()
        for first_slot in range(knockout.entrants):
            if knockout.slot_in(rules, first_slot) in (slot, knockout.opposite(rules, slot)):
                path_slot = knockout.slot_after(full_round, knockout.slot_in(full_round, first_slot))
                letters.add(ascii_uppercase[from_the_top.index(path_slot) % (len(from_the_top) // 2)])
        return sorted(letters)

    def _undrawn(self, position: Position) -> BracketTie:
        rules, slot = position
        other = self._knockout.opposite(rules, slot)
        # Once one side comes from a tie of this half, the other may come from the like tie of either half.
        is_either_half = self._tie_before(rules, slot) is not None and rules is not self._knockout.rounds[-1]
        others = self._either_slot(other) if is_either_half else [other]
        return BracketTie((self._side(rules, [slot]), self._side(rules, others)), awaits_lots=len(others) > 1)

    def _tie_before(self, rules: KnockoutRound, slot: int) -> Position | None:
        """Return the tie whose winner has a slot in a round, or None if its club comes straight from the table."""
        earlier = self._knockout.rounds[: self._knockout.rounds.index(rules)]
        return next(((before, slot) for before in reversed(earlier) if (before, slot) in self._ties), None)

    def _side(self, rules: KnockoutRound, slots: Sequence[int]) -> TieSide:
        """Return whoever can come to have one of some slots, which are alike but for their half."""
        before = self._tie_before(rules, slots[0])
        if before is None:
            seeds = self._either_slot(slots[0])
            clubs = [self._seeds[seed] for seed in seeds if seed < len(self._seeds)]
            return self._without_drawn(rules, clubs, self._seed_names(seeds))
        clubs = [club for slot in slots for club in self._ties[before[0], slot].possible_winners]
        paths = self._paths(before)
        if paths and len(paths) < len(self._paths((rules, slots[0]))):
            return self._without_drawn(rules, clubs, _("From path %(letters)s", letters=_either(paths)))
        return self._without_drawn(rules, clubs, winners_of(before[0].name))

    def _seed_names(self, seeds: Sequence[int]) -> str:
        if self._section.groups:
            return _("Seed %(numbers)s", numbers=_either([str(seed + 1) for seed in seeds]))
        return _either([ordinal(seed + 1) for seed in seeds])

    def _without_drawn(self, rules: KnockoutRound, clubs: Iterable[Club], description: str) -> TieSide:
        placed = {club for tie in self._section.ties if tie.round is rules.name for club in tie.clubs}
        return TieSide([club for club in dict.fromkeys(clubs) if club.id not in placed], description)


def _either(words: Sequence[str]) -> str:
    if len(words) == 1:
        return words[0]
    return _("%(one)s or %(other)s", one=", ".join(words[:-1]), other=words[-1])
