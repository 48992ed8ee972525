"""How many more points make a club sure to finish above a line, whatever else happens."""

from bisect import bisect_left
from dataclasses import replace

import numpy as np

from matchweek.simulation.clinching.guessing import guessed_results
from matchweek.simulation.clinching.open_table import Direction, FinishQuestion, LevelRival, OpenTable, Signs
from matchweek.simulation.clinching.places import ReachablePlaces
from matchweek.simulation.clinching.rival_sets import SETS_TO_TRY, possible_sets
from matchweek.simulation.clinching.solver import GaveUpError, Program

# A search for the points that gives up counts so many times against the solver's allowance, since the next ones would
# mostly give up too. In the Champions League's autumn it halves the time, and adds a point to a few needs.
WEIGHT_OF_UNFINISHED = 4


def points_needed(places: ReachablePlaces, club: int, line: int) -> int | None:
    """Return the fewest further points that are sure to be enough, however they are won.

    It is None if even winning every match may not be, or if the table has yet to divide and that does not settle it.
    Where the solver gives up the number is still enough, but may not be the fewest.
    """
    table, undecided = places.table, places.table.no_results()
    if not places.can_finish(club, Direction.BELOW, line, undecided):
        return 0
    all_won = table.with_club_on(Direction.ABOVE, club, undecided)
    if places.places_above(club, line) is None or places.can_finish(club, Direction.BELOW, line, all_won):
        return None
    question, so_far = places.question(club, Direction.BELOW, line, undecided), int(table.points[club])
    available = table.win * int(table.matches_left(undecided)[club])

    def seems_enough(points: int) -> bool:
        with_points = question._replace(given=_gaining(table, club, points))
        return not places.judge.says_yes(with_points, guessed_results(table, with_points))

    # Fewer than this have been shown not to be enough, which narrows the solver's search.
    at_least = bisect_left(range(available), True, lo=1, key=seems_enough)
    at_most = min(available, _beyond_reach(table, question) - so_far)
    for points in range(at_least, at_most):
        attempts = _reaching_together(table, question, so_far + points)
        if attempts is None:
            at_most = points
            break
        if any(places.judge.says_yes(question, results) for results in attempts):
            at_least = points + 1
    if at_least >= at_most:
        return at_least
    program = Program(table, question, most_points=True)
    program.require_points(so_far + at_least)
    try:
        worst_case = places.judge.solve(program, question)
    except GaveUpError:
        places.allowance.iterations -= (WEIGHT_OF_UNFINISHED - 1) * program.iterations
        return int(max(at_least, min(at_most, program.most_points_possible + 1 - so_far)))
    return at_least if worst_case is None else int(table.points_after(worst_case)[club]) + 1 - so_far


def _beyond_reach(table: OpenTable, question: FinishQuestion) -> int:
    """Return a total that too few rivals can reach, even if each wins every match."""
    most = table.points + table.win * table.matches_left(question.given)
    return int(np.sort(most[table.rivals(question.club)])[-question.rivals]) + 1


def _reaching_together(table: OpenTable, question: FinishQuestion, total: int) -> list[Signs] | None:
    """Return guesses at results that give the club and enough rivals at least a total, or None if no results do.

    That is the question of whether all of them can pass a further club, which has that total and no match left.
    """
    club, further_club = question.club, len(table.points)
    if (table.points >= total).sum() > question.rivals:  # no set of rivals would need the club in it
        return []
    larger = replace(table, points=np.append(table.points, total), groups=np.append(table.groups, table.groups[club]))
    together = FinishQuestion(further_club, Direction.BELOW, question.rivals + 1, question.given, LevelRival.COUNTS)
    sets = possible_sets(larger, together)
    if sets is None:
        return []
    with_club = sets[sets[:, club]]
    if len(with_club) == 0:
        return None
    guesses = [guessed_results(larger, together, is_chosen) for is_chosen in with_club[:SETS_TO_TRY]]
    return [results for results in guesses if table.points_after(results)[club] >= total]


def _gaining(table: OpenTable, club: int, points: int) -> Signs:
    """Return results for a club alone that give it at least so many points, taken from its weakest opponents."""
    results = table.with_club_on(Direction.BELOW, club, table.no_results())
    own = np.flatnonzero((table.home == club) | (table.away == club))
    opponents = table.home[own] + table.away[own] - club
    weakest_first = own[np.argsort(table.points[opponents], kind="stable")].tolist()
    for number, match in enumerate(weakest_first):
        if points <= 0:
            break
        can_draw = points < table.win and points <= table.draw * (len(own) - number)
        results[match] = 0 if can_draw else -results[match]
        points -= table.draw if can_draw else table.win
    return results
