"""What is settled, against every way in which small leagues can finish."""

import datetime as dt
from collections import Counter
from dataclasses import replace
from itertools import permutations, product

import numpy as np
import pytest

from matchweek.football.season.phases import Groups, Phases, RoundRobin
from matchweek.simulation.clinching import judge
from matchweek.simulation.clinching.conditions import NextMatches
from matchweek.simulation.clinching.days import days_of, earliest_day
from matchweek.simulation.clinching.guessing import guessed_results
from matchweek.simulation.clinching.open_table import UNDECIDED, Direction, FinishQuestion, LevelRival, OpenTable
from matchweek.simulation.clinching.places import ReachablePlaces
from matchweek.simulation.clinching.points_needed import points_needed
from matchweek.simulation.clinching.rival_sets import SETS_TO_TRY, possible_sets
from matchweek.simulation.clinching.solver import Program
from matchweek.simulation.clinching.targets import targets
from matchweek.simulation.season_odds import NeededResult, ResultKind
from matchweek.simulation.summary import summarise
from matchweek.simulation.table import simulate
from tests.football.test_tables import season_state
from tests.predictor.test_simulation import certain, play_out, poisson
from tests.simulation.small_leagues import FIRST_DAY, RULES, divided_league, every_ending, league

MISSES = {"two points for a win": 2}  # in 72 clubs or more; level finishes are commonest there


def judged(state, given=None):
    """Each club's best and worst place."""
    places = ReachablePlaces(state, state.remaining())
    reach = places.reach(places.table.no_results() if given is None else given, range(len(state.clubs)))
    return reach.best, reach.worst


def extremes(places):
    return places.min(axis=0).tolist(), places.max(axis=0).tolist()


def misses(state, endings, given=None):
    """Count the best and worst places that are left open though no ending has them. None is wrongly ruled out.

    That can happen only where three clubs end level, and a score that helps against one harms against another.
    """
    (best, worst), (first, last) = np.array(judged(state, given)), np.array(extremes(endings.places))
    assert (best <= first).all() and (worst >= last).all()
    missed = np.flatnonzero((best < first) | (worst > last))
    assert all((endings.points == endings.points[:, [club]]).sum(axis=1).max() >= 3 for club in missed)
    return len(missed)


def _leave_all_to_the_solver(monkeypatch):
    monkeypatch.setattr(judge, "guessed_results", lambda _, asked: np.where(asked.given == UNDECIDED, 0, asked.given))
    monkeypatch.setattr(judge, "possible_sets", lambda *_: None)


@pytest.fixture(params=["guesses", "solver alone"])
def _either_way(request, monkeypatch):
    if request.param == "solver alone":
        _leave_all_to_the_solver(monkeypatch)


@pytest.mark.usefixtures("_either_way")
@pytest.mark.parametrize("make", [league, divided_league])
@pytest.mark.parametrize("rules", RULES)
def test_best_and_worst_places_are_those_of_brute_force(rules, make):
    states = [make(seed, RULES[rules], left=2 + seed % 4) for seed in range(12)]
    assert sum(misses(state, every_ending(state)) for state in states) <= MISSES.get(rules, 0)


@pytest.mark.parametrize("rules", RULES)
def test_so_are_they_after_an_assumed_result(rules):
    missed = 0
    for seed in range(100, 108):
        state = league(seed, RULES[rules], left=4)
        endings = every_ending(state)
        for sign in (1, 0, -1):
            given = np.array([sign, UNDECIDED, UNDECIDED, UNDECIDED], np.int8)
            missed += misses(state, endings.where(endings.signs[:, 0] == sign), given)
    assert missed <= MISSES.get(rules, 0)


def test_before_a_split_no_simulated_finish_is_ruled_out_and_a_place_in_the_top_group_is_exact():
    split = Phases(RoundRobin(), Groups(sizes=(3, 3), legs=(1,), points=("half_rounded_up",)))
    for seed in range(12):
        regular = league(seed, RULES["head to head"], left=4)
        state = replace(regular, rules=replace(regular.rules, phases=split))
        best, worst = np.array(judged(state))
        places = play_out(state, poisson(1.4, 1.4), runs=500)[1].places
        assert (best <= places).all() and (places <= worst).all()
        first, last = np.array(extremes(every_ending(regular).places))
        assert ((best < 3) == (first < 3)).all() and ((worst < 3) == (last < 3)).all()


def _rivals_who_meet():
    state = season_state("england-1", 2023, "AB 1-0 AC 1-0 AD 1-0")
    rules = replace(state.rules, phases=Phases(RoundRobin(legs=1)))
    return replace(state, rules=rules, deducted={ord("A"): 5})


def test_rivals_who_must_take_points_from_each_other_cannot_all_pass():
    """A end on 4 points. Each of the others can reach 6, but their three matches have only 9 of the 12 needed."""
    assert judged(_rivals_who_meet())[1][0] == 2


def test_where_the_solver_may_do_no_work_the_race_is_open(monkeypatch):
    _leave_all_to_the_solver(monkeypatch)
    monkeypatch.setattr(judge, "ITERATIONS_IN_ALL", 0)
    state = _rivals_who_meet()
    places = ReachablePlaces(state, state.remaining())
    assert places.can_finish(0, Direction.BELOW, 3, places.table.no_results()) and places.allowance.has_run_out


@pytest.mark.parametrize(
    ("competition", "season", "worst"),
    [("spain-1", 2023, 0), ("england-1", 2023, 1), ("italy-1", 2021, 0), ("italy-1", 2023, 1)],
)
def test_a_finished_head_to_head_settles_a_level_finish_unless_goals_or_a_deciding_tie_come_first(
    competition, season, worst
):
    """B can at best draw level with A, who have won both their meetings."""
    state = season_state(competition, season, "AB 1-0 BA 0-1 AC 0-1 CA 1-0 CB 0-1", deducted={ord("C"): 9})
    assert judged(state)[1][0] == worst


def outlooks_of(state):
    rules = replace(state.rules, relegation=2)
    state = replace(state, rules=rules)
    return state, summarise(state, *play_out(state, poisson(1.4, 1.1), runs=2000), with_outlooks=True)


@pytest.mark.parametrize("rules", ["goal difference", "head to head", "wins first"])
def test_the_points_needed_are_one_more_than_the_most_with_which_a_club_can_fail(rules):
    found, missed = set(), 0
    for seed in range(8):
        state = league(seed, RULES[rules], clubs=4 + 2 * (seed % 2), left=6 - seed % 2)
        endings, places = every_ending(state), ReachablePlaces(state, state.remaining())
        for club, line in product(state.clubs, range(1, len(state.clubs))):
            gained = endings.points[:, club] - places.table.points[club]
            expected = gained[endings.places[:, club] >= line].max(initial=-1) + 1
            needed = points_needed(places, club, line)
            if needed != (expected if expected <= gained.max() else None):  # as in `misses`
                assert needed is None or needed > expected
                missed += 1
            found.add(expected)
    assert len(found) > 6 and missed <= 1


def test_where_the_solver_gives_up_the_points_needed_are_still_enough(monkeypatch):
    states = [league(seed, RULES["goal difference"], clubs=8, left=24) for seed in range(3)]

    def needs():
        tables = [ReachablePlaces(state, state.remaining()) for state in states]
        return [points_needed(places, club, 6) or 99 for places in tables for club in range(8)]

    exact = needs()
    monkeypatch.setattr("matchweek.simulation.clinching.points_needed.possible_sets", lambda *_: None)
    monkeypatch.setattr(judge, "ITERATIONS_IN_ALL", 0)
    hurried = needs()
    assert hurried != exact and all(safe >= fewest for safe, fewest in zip(hurried, exact, strict=True) if fewest < 99)


def test_where_too_many_level_finishes_are_left_to_try_the_points_needed_are_still_enough(monkeypatch):
    monkeypatch.setattr(judge, "LEVEL_FINISHES_TIMES_MATCHES", 0)
    gave_up = 0
    for seed in range(12):
        state = league(seed, RULES["head to head"], clubs=4, left=5)
        endings, places = every_ending(state), ReachablePlaces(state, state.remaining())
        for club, line in product(state.clubs, (1, 2, 3)):
            places.allowance.has_run_out = False
            needed = points_needed(places, club, line)
            if needed is not None:
                has_them = endings.points[:, club] >= places.table.points[club] + needed
                assert (endings.places[has_them, club] < line).all(), (seed, club, line)
                gave_up += places.allowance.has_run_out
    assert gave_up > 3


@pytest.mark.parametrize(("win", "draw"), [(3, 1), (2, 1), (4, 1), (3, 2), (3, 0)])
def test_counting_and_guessing_agree_with_the_solver_on_tables_too_large_for_brute_force(win, draw):
    random, answers = np.random.default_rng(0), Counter()
    for _ in range(60):
        home, away = random.permutation(list(permutations(range(10), 2)))[:30].T
        table = OpenTable(random.integers(0, 6 * win, 10), home, away, np.zeros(10, np.intp), win, draw)
        side = Direction(random.choice([1, -1]))
        club = int((-side * table.points).argmax())
        given = table.with_club_on(side, club, table.no_results())
        for rivals in range(1, 10):
            question = FinishQuestion(club, side, rivals, given, LevelRival.COUNTS)
            sets = possible_sets(table, question)
            guesses = [guessed_results(table, question, is_chosen) for is_chosen in sets[:SETS_TO_TRY]]
            assert all((guess == given)[given != UNDECIDED].all() for guess in guesses)
            if not any((table.gaps(question, guess) >= 0).sum() > rivals for guess in guesses):
                is_possible = Program(table, question).solve(most_nodes=10_000) is not None
                assert len(sets) or not is_possible
                answers["left to the solver" if len(sets) else "counted"] += 1
                break
    assert answers["counted"] > max(10, 3 * answers["left to the solver"])


def first_day_settled(state, endings, club, line):
    """The first day after which, for some results, a club is above the line in every ending."""
    days = days_of(state, state.remaining())
    for day in sorted(set(days.tolist())):
        so_far = np.unique(endings.signs[:, days <= day], axis=0, return_inverse=True)[1].ravel()
        if day == days.max() or (np.bincount(so_far, endings.places[:, club] >= line) == 0).any():
            return dt.date.fromordinal(day)
    return None


@pytest.mark.slow
def test_the_earliest_day_is_that_of_brute_force():
    found = set()
    for seed in range(10):
        state = league(seed, RULES["goal difference"], clubs=4, left=5)
        endings, places = every_ending(state), ReachablePlaces(state, state.remaining())
        for club, line in product(state.clubs, (1, 2, 3)):
            is_above = endings.places[:, club] < line
            expected = first_day_settled(state, endings, club, line) if is_above.any() != is_above.all() else None
            assert earliest_day(places, days_of(state, places.matches), club, line) == expected, (seed, club, line)
            found.add(expected)
    assert len(found) == 4


@pytest.mark.parametrize("rules", ["goal difference", "head to head"])
def test_every_condition_settles_its_race_and_no_result_that_does_so_alone_is_missed(rules):
    shapes = set()
    for seed in range(12):
        state, odds = outlooks_of(league(seed, RULES[rules], left=5))
        endings, remaining = every_ending(state), state.remaining()

        def after(result, endings=endings, remaining=remaining):
            (column,) = [column for column, match in enumerate(remaining) if match.match == result.match]
            own_signs = endings.signs[:, column] * (1 if remaining[column].home == result.club else -1)
            return np.isin(own_signs, result.kind.signs)

        next_matches = NextMatches(state, ReachablePlaces(state, remaining)).of_club
        for outlook in odds.outlooks:
            is_above = endings.places < outlook.line
            for condition in outlook.conditions:
                is_met = np.all([after(result) for result in condition.results], axis=0)
                assert (is_above[is_met, condition.club] == condition.is_success).all()
                assert (is_above[:, condition.club] != condition.is_success).any()
                shapes.add((condition.is_success, len(condition.results)))
            named = {condition.club for condition in outlook.conditions if condition.is_success}
            for club, match in next_matches.items():
                if is_above[after(NeededResult(match, club, ResultKind.WIN)), club].all():
                    assert club in named or is_above[:, club].all()
    assert len(shapes) == 4


def test_the_likeliest_day_is_when_a_runaway_leader_gets_out_of_reach():
    """Every match is drawn, so a lead of 7 is out of reach with two rounds left, and not with three."""
    state = league(0, RULES["goal difference"], clubs=4, left=10)
    points = {row.club: row.points + row.deducted for row in state.table()}
    state = replace(state, deducted={club: points[club] - (7 if club == 0 else 0) for club in state.clubs})
    odds = summarise(state, *play_out(state, certain(0, 0), runs=100), with_outlooks=True)
    assert odds.outlooks[0].likeliest_days == {0: (FIRST_DAY + dt.timedelta(weeks=3), 1.0)}


def test_the_likeliest_day_counts_a_result_that_settles_it_by_a_tie_break():
    """The leaders have won both meetings with second place, so one more draw is enough, a week before the end."""
    state = league(0, RULES["head to head"], clubs=4, left=4)
    rival = next(club for club in (1, 2, 3) if all({0, club} != set(match[:2]) for match in state.remaining()))
    matches = []
    for match in state.matches:
        is_theirs = {match.home, match.away} == {0, rival}
        matches.append(
            match._replace(home_goals=int(match.home == 0), away_goals=int(match.away == 0)) if is_theirs else match
        )
    state = replace(state, matches=matches, deducted={})
    wanted = dict.fromkeys(state.clubs, 0) | {0: 25, rival: 20}
    state = replace(state, deducted={row.club: row.points - wanted[row.club] for row in state.table()})
    remaining = state.remaining()
    grids = []
    for match in remaining:
        grids.append(certain(int(match.home == rival), int(match.away == rival)))
    odds = summarise(
        state, remaining, simulate(state, remaining, np.array(grids), np.zeros(4), 100), with_outlooks=True
    )
    assert odds.outlooks[0].likeliest_days == {0: (FIRST_DAY + dt.timedelta(weeks=4), 1.0)}


def test_targets_are_the_share_that_succeeded_on_each_total_and_never_fall():
    totals = np.array([28, 30, 30, 31, 31, 32, 32, 32, 32, 34, 35])
    succeeded = np.array([0, 0, 0, 1, 0, 1, 0, 0, 0, 1, 1], bool)
    found = targets(totals, succeeded)
    assert [target.points for target in found] == [30, 31, 32, 33, 34]
    assert [target.chance for target in found] == pytest.approx([0, 1 / 3, 1 / 3, 1 / 3, 1], abs=1e-6)
    assert found[0].chance > 0 and found[-1].chance < 1, "no simulation proves a total"
