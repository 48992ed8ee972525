"""A season as it stands on one day: its table, and the ties of its knockout."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

import numpy as np

from matchweek.football.records import Match, Round, Stage, Status
from matchweek.football.season.bands import TABLE_BANDS, Band, band_of_round, bands, qualifying_bands
from matchweek.football.season.knockouts import Knockout
from matchweek.football.season.phases import Groups
from matchweek.football.season.ranking import ByClub, Indices, Results, positions, rank, rank_across_groups
from matchweek.football.season.rules import Rules
from matchweek.football.season.ties import Tie, ties_of
from matchweek.rulebook import Deduction


class Standing(NamedTuple):
    position: int
    club: int
    played: int
    won: int
    drawn: int
    lost: int
    goals_for: int
    goals_against: int
    points: int  # after deductions, and any halving
    deducted: int
    band: Band | None
    group: str | None = None  # the name of its drawn group or conference, within which `position` then counts
    overall: int = 0  # its place, from 0, among all groups' clubs, which is its seed in a knockout


class RemainingMatch(NamedTuple):
    """A match still to be played."""

    home: int
    away: int
    group_leg: int = 0  # from 1 for a meeting that takes place only if both end up in a group with so many legs
    match: int | None = None  # its id, where a source lists it


def appearances(matches: Sequence[Match] | Sequence[RemainingMatch]) -> Counter[int]:
    """Return how many of some matches each club plays."""
    return Counter(match.home for match in matches) + Counter(match.away for match in matches)


@dataclass(frozen=True)
class SeasonState:
    """Everything that affects one season's table and knockout, as known on one day."""

    league: str
    season: int
    rules: Rules
    clubs: Sequence[int]  # by name, which is the order of clubs that nothing separates
    matches: Sequence[Match]  # those of the table; awarded scores are in place
    deducted: Mapping[int, int] = field(default_factory=dict)
    stopped: bool = False  # curtailed, and its last match has been played
    removed: Sequence[int] = ()  # clubs that a source has taken out of the season, with all their matches
    undated: Collection[int] = ()  # clubs with a deduction that has no date, and so counts from the first day
    deducted_in_groups: Mapping[int, int] = field(default_factory=dict)  # the part ruled once the groups had begun
    missing: Sequence[RemainingMatch] = ()  # the few matches without a result, once it is clear that none will come
    # Rulings made once the season was over, which override the order on points.
    order: Sequence[int] = ()
    placed_last: Sequence[int] = ()
    relegated: Collection[int] = ()
    reprieved: Collection[int] = ()
    title_revoked: bool = False
    left: Collection[int] = ()  # by folding, merging, withdrawing or being excluded
    group_names: Mapping[int, str] = field(default_factory=dict)  # by club, in drawn groups or conferences
    knockouts: Sequence[Match] = ()  # of the knockout for the title, as far as it is drawn; each has its round
    is_list_open: bool = False  # clubs or matches may be missing from the fixture list, and no rule tells which
    withdrawn: Sequence[int] = ()  # clubs that play no more. One that has no result is not among `clubs`
    half: str | None = None  # which of a season's two tournaments this is
    deductions: Mapping[int, Sequence[Deduction]] = field(default_factory=dict)  # the rulings behind `deducted`

    @property
    def knockout(self) -> Knockout | None:
        """The knockout for the title, if the season has one."""
        return self.rules.phases.knockout

    @property
    def has_table(self) -> bool:
        return self.rules.phases.has_table

    @cached_property
    def ties(self) -> list[Tie]:
        """The knockout's ties that have been drawn, round by round and then by date."""
        if not (self.knockout and self.knockouts):
            return []
        needs_seeds = not all(knockout_round.penalties for knockout_round in self.knockout.rounds)
        return ties_of(self.knockout, self.knockouts, self.ranked_clubs() if needs_seeds else ())

    def ties_in(self, name: Round) -> list[Tie]:
        return [tie for tie in self.ties if tie.round is name]

    def contenders(self) -> list[int]:
        """Return the clubs that have not gone out of the knockout. Until the table is final, that is all of them."""
        going_on = list(self.clubs)
        if self.knockout and self.has_table and not self.remaining():
            going_on = self.ranked_clubs()[: self.knockout.entrants - self.knockout.guests]
        beaten = {tie.loser for tie in self.ties}
        return [club for club in going_on if club not in beaten]

    @property
    def played(self) -> list[Match]:
        return [match for match in self.matches if match.has_result]

    @property
    def results_so_far(self) -> list[Match]:
        """Every result that bears on the season's odds."""
        return [*self.played, *(match for match in self.knockouts if match.has_result)]

    @property
    def complete_list(self) -> bool:
        """Whether every club is known and, where no rule says who meets whom, every match of the table.

        On the opening weekend, without a schedule, some clubs are not.
        """
        if self.is_list_open:
            return False
        phases = self.rules.phases
        listed = appearances(self.matches)
        groups = phases.drawn_groups
        if groups and not groups.members:
            has_every_match = len(self.matches) == sum(groups.legs * size * (size - 1) // 2 for size in groups.sizes)
            return has_every_match and sorted(Counter(self.group_names.values()).values()) == sorted(groups.sizes)
        if phases.matches_per_club:
            return list(listed.values()) == [phases.matches_per_club] * self.rules.clubs
        return not self.has_table or len(self.clubs) >= self.rules.clubs or min(listed.values(), default=0) > 1

    @property
    def full_size(self) -> int:
        """How many clubs the season has, with any that have yet to appear in its matches."""
        return max(len(self.clubs), 0 if self.complete_list else self.rules.clubs)

    @property
    def table_is_final(self) -> bool:
        """Whether every club is known and no match of the table is left to play."""
        return self.complete_list and not self._remaining

    @property
    def finished(self) -> bool:
        """Whether the title is settled: by the knockout's final if there is one, or else by the table."""
        if self.knockout:
            return any(tie.next_round is None and tie.winner is not None for tie in self.ties)
        return self.table_is_final

    @property
    def awaits_knockout(self) -> bool:
        """Whether the season has a knockout whose final is yet to be played."""
        has_played_final = any(tie.next_round is None and tie.is_played for tie in self.ties)
        return self.knockout is not None and not has_played_final

    def bands(self, clubs: int) -> Mapping[Band, range]:
        """Return the places, from 0, in each band of a table of so many clubs."""
        return self._own_bands if clubs == len(self.clubs) else bands(self.rules, clubs)

    @cached_property
    def _own_bands(self) -> Mapping[Band, range]:
        return bands(self.rules, len(self.clubs))

    def band_at(self, place: int, places: Mapping[Band, range]) -> Band | None:
        """Return the band that the table shows beside a place, from 0."""
        if not self.rules.phases.are_known:  # the second phase decides
            return None
        for band, qualifying in qualifying_bands(self.rules).items():
            if place in qualifying:
                return band
        within = [band for band in TABLE_BANDS if place in places.get(band, ())]
        has_top_four = self.rules.top_four or "top4" in self.rules.races
        if Band.TOP4 in within and (self.rules.promotion or self.knockout or not has_top_four):
            within.remove(Band.TOP4)
        if not within or (within[0] is Band.TITLE and self.title_revoked):
            return None
        return within[0] if place == 0 else within[-1]

    def results(self, matches: Sequence[Match]) -> Results:
        """Return these matches' scores as arrays, for ranking."""
        place = {club: number for number, club in enumerate(self.clubs)}
        home, away = np.array([(place[match.home], place[match.away]) for match in matches], np.intp).reshape(-1, 2).T
        home_goals, away_goals = np.array([match.score for match in matches], np.int8).reshape(-1, 2).T[:, None]
        forfeited = np.array([match.forfeited for match in matches], np.bool_).reshape(-1, 2).T
        return Results(len(self.clubs), home, away, home_goals, away_goals, forfeited=forfeited)

    def points(self, results: Results) -> ByClub:
        deducted = np.array([self.deducted.get(club, 0) for club in self.clubs], np.float32)
        return np.asarray(results.points(self.rules) - deducted)

    def _regular_points(self, regular: Results) -> ByClub:
        """Return the points with which clubs end the regular phase, before any deduction made in the groups."""
        later = np.array([self.deducted_in_groups.get(club, 0) for club in self.clubs], np.float32)
        return np.asarray(self.points(regular) + later)

    @property
    def regular_phase(self) -> "SeasonState":
        """The season without its groups, and so without bands. One that has no groups is returned whole."""
        if not self.rules.phases.groups:
            return self
        rules = replace(self.rules, phases=self.rules.phases._replace(groups=Groups()))
        regular = [match for match in self.matches if match.stage is Stage.REGULAR]
        deducted = {club: points - self.deducted_in_groups.get(club, 0) for club, points in self.deducted.items()}
        return replace(
            self, rules=rules, matches=regular, deducted=deducted, deducted_in_groups={}, order=(), placed_last=()
        )

    def groups(self) -> ByClub | None:
        """Return each club's group, from 0 for the top one, or None until the table has divided."""
        split = self.rules.phases.split
        if not split:
            return None
        regular, count = self.regular_phase.played, len(self.clubs)
        later = [match for match in self.played if match.stage is Stage.SPLIT]
        if not later and len(regular) < self.rules.regular_rounds(count) * count // 2:
            return None
        results = self.results(regular)
        points = dict(zip(self.clubs, self._regular_points(results)[0].tolist(), strict=True))
        shown = split.as_played(later, points)
        if shown:
            return np.array([[shown[club] for club in self.clubs]])
        return self.divided(results, self._alphabetical_order)

    def drawn_groups(self) -> Indices | None:
        """Return the number of each club's drawn group or conference, or None if the season has none."""
        if not self.group_names:
            return None
        names = sorted(
            set(self.group_names.values()), key=lambda name: (len(name), name) if name.isdigit() else (0, name)
        )
        return np.array([names.index(self.group_names[club]) for club in self.clubs], np.intp)

    def ranked(self, results: Results, regular: Results, groups: ByClub | None, lots: ByClub) -> tuple[ByClub, Indices]:
        """Return each club's points, and the clubs in finishing order, for each run of some results.

        `regular` is the part of `results` from before the table divided into `groups`. Between clubs level after a
        halving, the half point that rounding gave or took decides. `lots` settles what no tie-break does.
        """
        points, split, drawn = self.points(results), self.rules.phases.split, self.drawn_groups()
        if groups is not None and split is not None:
            before = self._regular_points(regular)
            rounded, exact = (points - before + carried for carried in split.carried(before, groups))
            leading = (
                [-groups, rounded, exact, before] if split.regular_points_break_ties else [-groups, rounded, exact]
            )
            return rounded, rank(results, self.rules, leading, lots)
        points_or_average = points / np.maximum(results.played, 1) if self.stopped else points
        if drawn is None:
            return points, rank(results, self.rules, [points_or_average], lots)
        return points, rank_across_groups(results, self.rules, points_or_average, drawn, lots)

    def divided(self, regular: Results, lots: ByClub) -> ByClub:
        """Return each club's group after these results of the regular phase. `lots` settles what no tie-break does."""
        assert self.rules.phases.split
        places = positions(rank(regular, self.rules, [self._regular_points(regular)], lots))
        return np.asarray(np.searchsorted(self.rules.phases.split.ends(len(self.clubs)), places, side="right"))

    @property
    def _alphabetical_order(self) -> ByClub:
        return -np.arange(len(self.clubs))[None]

    def remaining(self) -> list[RemainingMatch]:
        """Return the matches left in the table."""
        return list(self._remaining)

    @cached_property
    def _remaining(self) -> Sequence[RemainingMatch]:
        if self.stopped or self.missing:
            return []
        if self.rules.phases.is_round_robin:
            return list(self._left_in_round_robin())
        unplayed = [match for match in self.matches if not match.has_result and match.status is not Status.CANCELLED]
        return [RemainingMatch(match.home, match.away, match=match.id) for match in unplayed]

    def _left_in_round_robin(self) -> Iterator[RemainingMatch]:
        """Yield the matches left to play. No schedule is needed: every pair meets `legs` times, hosting in turn."""
        meetings: dict[frozenset[int], list[Match]] = {}
        for match in self.matches:
            meetings.setdefault(frozenset((match.home, match.away)), []).append(match)
        groups, split = self.groups(), self.rules.phases.split
        for first, second in combinations(range(len(self.clubs)), 2):
            pair = self.clubs[first], self.clubs[second]
            listed = meetings.get(frozenset(pair), [])
            for match in listed:
                # A cancellation is listed with hindsight where the whole season was stopped later.
                if not match.has_result and (match.status is not Status.CANCELLED or self.rules.curtailed):
                    in_groups = [meeting for meeting in listed if meeting.stage is Stage.SPLIT]
                    group_leg = in_groups.index(match) + 1 if match in in_groups else 0
                    yield RemainingMatch(match.home, match.away, group_leg, match.id)
            hosts = [match.home for match in listed]
            group_legs = max(split.legs) if split else 0
            if split and groups is not None:
                group_legs = split.legs_by_group[groups[0, first]] if groups[0, first] == groups[0, second] else 0
            if pair[0] in self.withdrawn or pair[1] in self.withdrawn:
                continue
            for leg in range(len(listed), self.rules.legs + group_legs):
                host, visitor = sorted(pair[:: 1 if (first + second) % 2 else -1], key=hosts.count)
                hosts.append(host)
                yield RemainingMatch(host, visitor, max(0, leg + 1 - self.rules.legs))

    def ranked_clubs(self) -> list[int]:
        """Return the clubs from first to last. With drawn groups the winners come first, then the runners-up."""
        return self._standings(self.results(self.played))[1]

    def _standings(self, results: Results) -> tuple[ByClub, list[int]]:
        """Return the clubs' points, and the clubs in order after any rulings."""
        own_record = tuple(name for name in self.rules.tiebreaks if not name.startswith("opponents"))
        if own_record != self.rules.tiebreaks and self.remaining():  # the opponents' records count only at the end
            return replace(self, rules=replace(self.rules, tiebreaks=own_record))._standings(results)
        groups = self.groups()
        regular = results if groups is None else self.results(self.regular_phase.played)
        points, by_results = self.ranked(results, regular, groups, self._alphabetical_order)
        order = [self.clubs[number] for number in by_results[0].tolist()]
        ruled = iter(self.order)
        order = [next(ruled) if club in self.order else club for club in order]
        order.sort(key=lambda club: club in self.placed_last)
        return points, order

    def table(self) -> list[Standing]:
        """Return the table, or those of the drawn groups in turn. A stopped season is ranked on points per match."""
        return list(self._table)

    @cached_property
    def _table(self) -> Sequence[Standing]:
        if self.rules.phases.regular is None:
            return self._knockout_standings()
        results = self.results(self.played)
        points, order = self._standings(results)
        places = self.bands(self.full_size)
        listed_above: Counter[str | None] = Counter()
        table = []
        for place, club in enumerate(order):
            group, column = self.group_names.get(club), self.clubs.index(club)
            listed_above[group] += 1
            record = (*_record(results, column), int(points[0, column]), self.deducted.get(club, 0))
            table.append(Standing(listed_above[group], club, *record, self.band_at(place, places), group, place))
        drawn = self.drawn_groups()
        return table if drawn is None else sorted(table, key=lambda row: drawn[self.clubs.index(row.club)])

    def _knockout_standings(self) -> list[Standing]:
        """Return the clubs of a knockout alone, by how far they have come. Those that went out together are level."""
        assert self.knockout
        names = [knockout_round.name for knockout_round in self.knockout.rounds]
        went_out_in, is_finished = {}, self.finished
        for tie in self.ties:
            went_out_in[tie.loser] = names.index(tie.round)
            if is_finished:  # a winner with no later tie withdrew, or its matches are missing
                went_out_in[tie.winner] = names.index(tie.next_round) if tie.next_round else len(names)
        lasted = {club: went_out_in.get(club, len(names)) for club in self.clubs}
        reached: dict[int, Band | None] = {}
        for tie in self.ties:
            reached |= dict.fromkeys(tie.clubs, band_of_round(tie.round))
            if tie.winner is not None:
                reached[tie.winner] = band_of_round(tie.next_round)
        results, table = self.results(self.results_so_far), []
        for club in sorted(self.clubs, key=lambda club: -lasted[club]):
            position = 1 + sum(rounds > lasted[club] for rounds in lasted.values())
            table.append(Standing(position, club, *_record(results, self.clubs.index(club)), 0, 0, reached.get(club)))
        return table


def _record(results: Results, column: int) -> tuple[int, int, int, int, int, int]:
    """Return a club's matches played, won, drawn and lost, and its goals for and against."""
    played = int(results.played[0, column])
    won, lost, scored, conceded = (
        int(results.total(name)[0, column]) for name in ("wins", "losses", "goals_for", "goals_against")
    )
    return played, won, played - won - lost, lost, scored, conceded
