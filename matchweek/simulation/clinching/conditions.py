"""The results in the next matches that would settle a race: a club's own, one other, or both."""

from collections.abc import Iterable, Sequence
from itertools import product

from matchweek.football.season.tables import SeasonState
from matchweek.simulation.clinching.days import Shortcut, listed_days
from matchweek.simulation.clinching.open_table import Direction, LevelRival
from matchweek.simulation.clinching.places import ReachablePlaces
from matchweek.simulation.season_odds import NeededResult, ResultKind, SettlingCondition

SAME_ROUND = 3  # days by which another match may follow a club's own and still be named with it
# Two results move the gap between two clubs by at most three wins: the club's own, and two defeats of its rival.
_WINS_IN_TWO_RESULTS = 3
# What takes a club to each side of a line, the likelier first.
_TOWARDS = {
    Direction.ABOVE: (ResultKind.UNBEATEN, ResultKind.WIN),
    Direction.BELOW: (ResultKind.WINLESS, ResultKind.LOSS),
}


class NextMatches:
    """Finds conditions among the matches that are each club's next."""

    def __init__(self, state: SeasonState, places: ReachablePlaces) -> None:
        self._clubs, self._places = state.clubs, places
        listed = listed_days(state)
        self._column = {fixture.match: column for column, fixture in enumerate(places.matches)}
        self._day = {match: day.toordinal() for match, day in listed.items() if match in self._column}
        self.of_club: dict[int, int] = {}  # each club's next match, both by id
        for match in sorted(self._day, key=self._day.__getitem__):
            fixture = places.matches[self._column[match]]
            self.of_club.setdefault(fixture.home, match)
            self.of_club.setdefault(fixture.away, match)

    def conditions(self, side: Direction, line: int) -> list[SettlingCondition]:
        """Return the ways in which any club can become sure of one side of a line."""
        conditions = []
        for number in range(len(self._clubs)):
            conditions += self._of_club(number, side, line)
        return conditions

    def _of_club(self, number: int, side: Direction, line: int) -> list[SettlingCondition]:
        """Return the simplest ways for a club to become sure of one side of a line.

        Those are another club's result alone, and its own alone. Failing both, it is the two together.
        """
        if not self._is_near(number, side, line):
            return []
        club = self._clubs[number]
        match = self.of_club.get(club)
        own = [] if match is None else [NeededResult(match, club, kind) for kind in _TOWARDS[side]]
        # Few other clubs matter. If one's most helpful result is not enough beside the club's own best, none is.
        likelier, most_helpful = _TOWARDS[Direction(-side)]
        others = [
            (other, its_match)
            for other, its_match in self._others(club, match)
            if self._settles([*own[-1:], NeededResult(its_match, other, most_helpful)], number, side, line)
        ]
        helps = [
            NeededResult(its_match, other, kind) for kind in (likelier, most_helpful) for other, its_match in others
        ]

        def first_that_settles(options: Iterable[list[NeededResult]]) -> list[NeededResult] | None:
            return next((results for results in options if self._settles(results, number, side, line)), None)

        ways = [first_that_settles([result] for result in alone) for alone in (own, helps)]
        if own and not any(ways):
            with_best = first_that_settles([own[-1], result] for result in helps)
            if with_best:
                ways = [first_that_settles([result, with_best[1]] for result in own)]
        return [SettlingCondition(club, side is Direction.ABOVE, line, results) for results in ways if results]

    def shortcut(self, condition: SettlingCondition) -> Shortcut:
        """Return a condition in terms of the table's clubs and matches."""
        return Shortcut(self._clubs.index(condition.club), condition.line, self._signs(condition.results))

    def _signs(self, results: Sequence[NeededResult]) -> dict[int, list[int]]:
        """Return, by match of the table, the signs of the home side's margin that some needed results allow."""
        allowed = {}
        for result in results:
            column = self._column[result.match]
            is_host = self._places.matches[column].home == result.club
            allowed[column] = [sign if is_host else -sign for sign in result.kind.signs]
        return allowed

    def _others(self, club: int, own: int | None) -> list[tuple[int, int]]:
        """Return the other clubs whose next match can be named with a club's own, each with that match."""
        last_day = max(self._day.values(), default=0) if own is None else self._day[own] + SAME_ROUND
        others = [
            (other, match) for other, match in self.of_club.items() if match != own and self._day[match] <= last_day
        ]
        # The nearest in points come first, so that of a match's two clubs the rival is the one that is named.
        points = dict(zip(self._clubs, self._places.table.points.tolist(), strict=True))
        others.sort(key=lambda pair: abs(points[pair[0]] - points[club]))
        return others

    def _is_near(self, club: int, side: Direction, line: int) -> bool:
        """Whether the club's race is open, and so close to settled that two results might do it."""
        places, table = self._places, self._places.table
        if not places.is_open(club, line, table.no_results()):
            return False
        points = table.points.copy()
        points[club] += int(side) * _WINS_IN_TWO_RESULTS * table.win
        question = places.question(club, Direction(-side), line, table.no_results())._replace(
            level=LevelRival.DOES_NOT_COUNT
        )
        return not places.judge.with_points(points).is_possible(question)

    def _settles(self, results: Sequence[NeededResult], club: int, side: Direction, line: int) -> bool:
        """Whether a club is sure of one side of a line, however some needed results come about."""
        places, given = self._places, self._places.table.no_results()
        allowed = self._signs(results)
        for signs in product(*allowed.values()):
            given[list(allowed)] = signs
            if places.can_finish(club, Direction(-side), line, given):
                return False
        return True
