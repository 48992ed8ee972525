"""Answering whether a club can still finish above or below so many rivals.

A yes needs results that show it, and a no needs a proof. Counting points and matches gives most noes, and results that
are guessed or were found before give most yeses. The solver gets the rest. Where it gives up, the answer is yes.
"""

from collections import defaultdict
from collections.abc import Hashable
from dataclasses import replace

import numpy as np

from matchweek.simulation.clinching.guessing import guessed_results
from matchweek.simulation.clinching.open_table import (
    UNDECIDED,
    Direction,
    FinishQuestion,
    LevelRival,
    OpenTable,
    Points,
    Signs,
)
from matchweek.simulation.clinching.rival_sets import SETS_TO_TRY, possible_sets
from matchweek.simulation.clinching.solver import GaveUpError, Program
from matchweek.simulation.clinching.tiebreaks import Tiebreaks

# The solver's limits count work and not time, so that every machine gives the same answers. They are set by judgement.
NODES_EACH = 100  # of one search's tree
ITERATIONS_IN_ALL = 50_000  # of the simplex method, for all questions about one season: about four seconds
# How many level finishes one question may try is this, divided by the matches left. With many left, almost any third
# club can join a mini-table, and each try takes longer.
LEVEL_FINISHES_TIMES_MATCHES = 200


class Allowance:
    """The solver's work that is left for a season, and whether any question has gone unanswered."""

    def __init__(self) -> None:
        self.iterations = ITERATIONS_IN_ALL
        self.has_run_out = False


class RaceJudge:
    """Answers questions about one table. Without `tiebreaks`, none may ask for them."""

    def __init__(self, table: OpenTable, tiebreaks: Tiebreaks | None, allowance: Allowance) -> None:
        self._table, self._tiebreaks, self._allowance = table, tiebreaks, allowance
        self._found: dict[tuple[int, Direction], list[Signs]] = defaultdict(list)
        self._given_up: set[Hashable] = set()  # questions, which are often asked again
        self._most_level_finishes = 1 + LEVEL_FINISHES_TIMES_MATCHES // max(1, len(table.home))

    def with_points(self, points: Points) -> "RaceJudge":
        """Return a judge, without tie-breaks, of the same matches after other points. The two share their examples."""
        judge = RaceJudge(replace(self._table, points=points), None, self._allowance)
        judge._found = self._found
        return judge

    def is_possible(self, question: FinishQuestion) -> bool:
        """Whether some results would answer a question with yes. In doubt they would."""
        try:
            return self.example(question) is not None
        except GaveUpError:
            return True

    def example(self, question: FinishQuestion) -> Signs | None:
        """Return results that answer a question with yes, or None if there are none. Raises GaveUpError."""
        table, club = self._table, question.club
        question = question._replace(given=table.with_club_on(question.side, club, question.given))
        if question.rivals <= 0:
            return np.where(question.given == UNDECIDED, np.int8(0), question.given)
        if (table.widest_gaps(question)[table.rivals(club)] >= question.least_gap).sum() < question.rivals:
            return None
        found = self._found[club, question.side]
        for earlier in reversed(found):
            results = np.where(question.given == UNDECIDED, earlier, question.given)
            if self.says_yes(question, results):
                return results
        asked = club, question.side, question.rivals, question.level, question.given.tobytes()
        if asked in self._given_up:
            self._allowance.has_run_out = True
            raise GaveUpError
        try:
            example = self._search(question)
        except GaveUpError:
            self._given_up.add(asked)
            raise
        if example is not None:
            found.append(example)
        return example

    def _search(self, question: FinishQuestion) -> Signs | None:
        """Return a new example, which is guessed if possible and else the solver's. Raises GaveUpError."""
        table = self._table
        guesses = [guessed_results(table, question)]
        if self.says_yes(question, guesses[0]):
            return guesses[0]
        sets = possible_sets(table, question)
        if sets is not None and len(sets) == 0:
            return None
        for is_chosen in () if sets is None else sets[:SETS_TO_TRY]:
            guesses.append(guessed_results(table, question, is_chosen))
            if self.says_yes(question, guesses[-1]):
                return guesses[-1]
        if question.level is LevelRival.BY_TIEBREAKS:  # level finishes are slow, so an example without one comes first
            example = self._search(question._replace(level=LevelRival.DOES_NOT_COUNT))
            if example is not None:
                return example
            if any(self._has_too_many_mini_tables(question, guess) for guess in guesses):
                self._allowance.has_run_out = True
                raise GaveUpError
        return self.solve(Program(table, question), question)

    def _has_too_many_mini_tables(self, question: FinishQuestion, results: Signs) -> bool:
        """Whether some results fail on tie-breaks alone, and more clubs could join the level ones than can be tried."""
        table, rivals = self._table, self._table.rivals(question.club)
        gaps = table.gaps(question, results)[rivals]
        widest = table.widest_gaps(question)[rivals]
        narrowest = widest - table.win * table.matches_left(question.given)[rivals]
        could_join = (gaps != 0) & (narrowest <= 0) & (widest >= 0)
        return bool((gaps >= 0).sum() >= question.rivals and could_join.sum() >= self._most_level_finishes)

    def says_yes(self, question: FinishQuestion, results: Signs) -> bool:
        """Whether a result for every match answers a question with yes."""
        rivals = self._table.rivals(question.club)
        gaps = self._table.gaps(question, results)[rivals]
        if (gaps > 0).sum() >= question.rivals:
            return True
        spare = int((gaps >= question.least_gap).sum()) - question.rivals
        return spare >= 0 and len(self._level_rivals(question, results)[1]) <= spare

    def solve(self, program: Program, question: FinishQuestion) -> Signs | None:
        """Return the solution of a question's program that the tie-breaks allow, if any. Raises GaveUpError."""
        try:
            for _ in range(self._most_level_finishes):
                if program.iterations >= self._allowance.iterations:
                    break
                results = program.solve(NODES_EACH)
                if results is None or self.says_yes(question, results):
                    return results
                level, ruled_out = self._level_rivals(question, results)
                assert self._tiebreaks
                by_meetings = self._tiebreaks.by_meetings.ruled_out(question, level, results)
                program.rule_out(by_meetings, level, results, by_meetings=True)
                program.rule_out(sorted(set(ruled_out) - set(by_meetings)), level, results, by_meetings=False)
            raise GaveUpError
        except GaveUpError:
            self._allowance.has_run_out = True
            raise
        finally:
            self._allowance.iterations -= program.iterations

    def _level_rivals(self, question: FinishQuestion, results: Signs) -> tuple[list[int], list[int]]:
        """Return the rivals that end level with the club, and those of them that the tie-breaks keep from counting."""
        rivals = self._table.rivals(question.club)
        level = rivals[self._table.gaps(question, results)[rivals] == 0].tolist()
        if question.level is not LevelRival.BY_TIEBREAKS:
            return level, []
        assert self._tiebreaks
        return level, self._tiebreaks.ruled_out(question, level, results)
