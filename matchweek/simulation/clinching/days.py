"""The days on which a table's matches are left, and the earliest and likeliest on which a race is settled."""

import datetime as dt
from bisect import bisect_left
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from matchweek.football.records import Status
from matchweek.football.season.tables import RemainingMatch, SeasonState
from matchweek.simulation.clinching.guessing import guessed_results
from matchweek.simulation.clinching.judge import RaceJudge
from matchweek.simulation.clinching.open_table import UNDECIDED, Direction, FinishQuestion, LevelRival, OpenTable, Signs
from matchweek.simulation.clinching.places import ReachablePlaces
from matchweek.simulation.season_odds import LikeliestDay
from matchweek.simulation.table import SimulatedSeasons

Days = NDArray[np.int64]  # as ordinals, by match
NO_DAY = dt.date.max.toordinal()
# In seeking an earlier day. These are set by judgement.
MOST_MATCHES_TO_TRY, MORE_RIVALS = 5, 2
MOST_RUNS = 2500  # of those simulated; a day's chance is then right to a point or two
FEWEST_RUNS = 20  # in which a club succeeds, for their commonest day to mean anything


class Shortcut(NamedTuple):
    """Results that are known to make a club sure to finish above a line."""

    club: int
    line: int
    results: Mapping[int, Sequence[int]]  # by match, the signs that will do


def listed_days(state: SeasonState) -> dict[int, dt.date]:
    """Return the day of each match of the table that is scheduled and not overdue, by its id."""
    latest = max((match.date for match in state.results_so_far), default=dt.date.min)
    return {
        match.id: match.date for match in state.matches if match.status is Status.SCHEDULED and match.date >= latest
    }


def days_of(state: SeasonState, matches: Sequence[RemainingMatch]) -> Days:
    """Return each match's day. A few that have none count as on the last; a round or more has NO_DAY."""
    listed = listed_days(state)
    days = np.array([listed.get(fixture.match or 0, dt.date.max).toordinal() for fixture in matches], np.int64)
    is_undated = days == NO_DAY
    if not is_undated.all() and is_undated.sum() < len(state.clubs) // 2:
        days[is_undated] = days[~is_undated].max()
    return days


def as_date(day: int) -> dt.date | None:
    return None if day == NO_DAY else dt.date.fromordinal(day)


def earliest_day(places: ReachablePlaces, days: Days, club: int, line: int) -> dt.date | None:
    """Return the first day on which a club can be sure to finish above a line. None if it is already, or never can be.

    That is the first on which enough rivals can be out of its reach, or an earlier one if the results that suit it
    best would then settle it in another way: by a tie-break, or because its rivals have yet to meet.
    """
    table, undecided = places.table, places.table.no_results()
    if places.places_above(club, line) is None or not places.is_open(club, line, undecided):
        return None
    rivals = places.question(club, Direction.ABOVE, line, undecided).rivals

    def until(day: int) -> tuple[OpenTable, FinishQuestion]:
        """Return the table up to a day, in which the rivals have won every later match, and the question for it."""
        is_due = days <= day
        credit = table.win * table.matches_left(np.where(is_due, 0, undecided))
        credit[club] = 0
        shorter = replace(table, points=table.points + credit, home=table.home[is_due], away=table.away[is_due])
        given = shorter.with_club_on(Direction.ABOVE, club, shorter.no_results())
        return shorter, FinishQuestion(club, Direction.ABOVE, rivals, given, LevelRival.DOES_NOT_COUNT)

    def can_be_out_of_reach(day: int) -> bool:
        shorter, question = until(day)
        return RaceJudge(shorter, None, places.allowance).is_possible(question)

    def is_settled_at_best(day: int) -> bool:
        given = undecided.copy()
        for results in _promising_results(*until(day)):
            given[days <= day] = results
            if not places.can_finish(club, Direction.BELOW, line, given):
                return True
        return False

    match_days = np.unique(days).tolist()
    first = bisect_left(match_days[:-1], True, key=can_be_out_of_reach)
    while first > 0 and is_settled_at_best(match_days[first - 1]):
        first -= 1
    return as_date(match_days[first])


def _promising_results(table: OpenTable, question: FinishQuestion) -> Iterator[Signs]:
    """Yield all results of a few matches. Of more, yield those that hold back the rivals needed, and a few others."""
    is_open = question.given == UNDECIDED
    if is_open.sum() <= MOST_MATCHES_TO_TRY:
        for signs in product((1, 0, -1), repeat=int(is_open.sum())):
            results = question.given.copy()
            results[is_open] = signs
            yield results
        return
    for others in range(MORE_RIVALS + 1):
        yield guessed_results(table, question._replace(rivals=question.rivals + others))


def likeliest_days(
    places: ReachablePlaces, days: Days, runs: SimulatedSeasons, lines: Collection[int], shortcuts: Sequence[Shortcut]
) -> dict[int, dict[int, LikeliestDay]]:
    """Return, by line and club, the day on which the club most often became sure to finish above the line.

    A run counts as settled once enough rivals are out of reach or it has a shortcut's results, or else on its last day.
    """
    table, sample = places.table, slice(None, None, max(1, len(runs.places) // MOST_RUNS))
    signs, finishes = np.sign(runs.margins[sample].T[places.columns]), runs.places[sample].T  # [match or club, run]
    match_days = np.unique(days)
    groups = [np.flatnonzero(table.groups == group) for group in np.unique(table.groups)]
    above = {line: [places.places_above(members[0], line) for members in groups] for line in lines}
    points = table.points.astype(np.int32)[:, None].repeat(signs.shape[1], axis=1)
    left = table.matches_left(table.no_results()).astype(np.int32)
    home_points, away_points = (table.points_by_sign.astype(np.int32).take(side * signs) for side in (1, -1))
    days_open = {line: np.zeros(points.shape, np.int16) for line in lines}  # by [club, run]
    for day in match_days[:-1]:
        for match in np.flatnonzero(days == day):
            for club, gained in ((table.home[match], home_points[match]), (table.away[match], away_points[match])):
                points[club] += gained
                left[club] -= 1
        for group, members in enumerate(groups):
            so_far = points[members]
            lowest_first = np.sort(so_far + table.win * left[members, None], axis=0)
            for line in lines:
                count = above[line][group]
                if count is not None and count < len(members):
                    days_open[line][members] += so_far <= lowest_first[-1 - count]

    for club, line, results in shortcuts:
        has_results = np.all([np.isin(signs[match], allowed) for match, allowed in results.items()], axis=0)
        last_day = np.searchsorted(match_days, days[list(results)].max())
        days_open[line][club, has_results] = np.minimum(days_open[line][club, has_results], last_day)

    found: dict[int, dict[int, LikeliestDay]] = {line: {} for line in lines}
    for line in lines:
        for club in range(len(table.points)):
            settled_on = days_open[line][club, finishes[club] < line]
            if len(settled_on) < FEWEST_RUNS or places.places_above(club, line) is None:
                continue
            counts = np.bincount(settled_on)
            date = as_date(int(match_days[counts.argmax()]))
            if date:
                found[line][club] = LikeliestDay(date, float(counts.max() / signs.shape[1]))
    return found
