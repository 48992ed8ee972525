"""Which sets of rivals could all count in a question, given that they must share the points of their own meetings.

Results are counted in half matches. A rival uses up two with a result that goes against the question, and one with a
draw. So a meeting of two rivals uses up two between them, however it ends, and no set of rivals can have more meetings
than its members can afford. A set that passes this test nearly always has results that fit.
"""

import numpy as np
from numpy.typing import NDArray

from matchweek.football.season.ranking import Indices
from matchweek.simulation.clinching.open_table import UNDECIDED, Direction, FinishQuestion, OpenTable, Points

# These are set by judgement. They change how often the solver is called, and cannot make an answer wrong.
MOST_SETS = 20_000  # to hold while listing them
SETS_TO_TRY = 4  # with a guess at results


def possible_sets(table: OpenTable, question: FinishQuestion) -> NDArray[np.bool_] | None:
    """Return, by [set, club], the sets of just enough rivals that pass the test, those with most to spare first.

    If there is no set, the answer to the question is no. None means that there are too many to list. The club's own
    results must all be given.
    """
    clubs, left = len(table.points), table.matches_left(question.given)
    affordable = _affordable_halves(table, question, left)
    rivals = table.rivals(question.club)
    is_sure = affordable[rivals] == 2 * left[rivals]  # it counts even if every match goes against the question
    sure, in_doubt = rivals[is_sure][: question.rivals], rivals[~is_sure & (affordable[rivals] >= 0)]
    # The test is applied each time that a rival joins a set, and fails soonest if the neediest come first.
    candidates: Indices = in_doubt[np.argsort(affordable[in_doubt], kind="stable")]
    is_open = question.given == UNDECIDED
    hosted = np.bincount(table.home[is_open] * clubs + table.away[is_open], minlength=clubs**2).reshape(clubs, clubs)
    meetings = (hosted + hosted.T).astype(np.float32)

    sets = np.zeros((1, clubs), np.bool_)
    spare, lacking = np.zeros(1), np.array([question.rivals - len(sure)])
    for number, rival in enumerate(candidates.tolist()):
        spare_with_rival = spare + affordable[rival] - 2 * (sets @ meetings[rival])
        can_join = (lacking > 0) & (spare_with_rival >= 0)
        can_do_without = lacking < len(candidates) - number
        joined = sets[can_join]
        joined[:, rival] = True
        sets = np.concatenate([sets[can_do_without], joined])
        spare = np.concatenate([spare[can_do_without], spare_with_rival[can_join]])
        lacking = np.concatenate([lacking[can_do_without], lacking[can_join] - 1])
        if len(sets) > MOST_SETS:
            return None
    sets[:, sure] = True
    is_complete = lacking == 0
    return np.asarray(sets[is_complete][np.argsort(-spare[is_complete], kind="stable")])


def _affordable_halves(table: OpenTable, question: FinishQuestion, left: Points) -> Points:
    """Return the most half matches that each club can use up and still count, or -1 if it can never count."""
    room = table.widest_gaps(question) - question.least_gap
    cost_of_draw = table.draw if question.side is Direction.ABOVE else table.win - table.draw
    counts = np.arange(left.max() + 1)
    setbacks, draws = counts[:, None, None], counts[None, :, None]
    fits = (setbacks + draws <= left) & (setbacks * table.win + draws * cost_of_draw <= room)
    return np.asarray(np.where(fits, 2 * setbacks + draws, -1).max(axis=(0, 1)))
