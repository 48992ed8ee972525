"""Coefficient points, the race for the extra places, and who gets a league's places, on cases that can be counted."""

from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

from matchweek.football.records import Round
from matchweek.football.season.bands import Band
from matchweek.football.uefa import coefficients
from matchweek.simulation.assumed_results import AssumedResult
from matchweek.simulation.cup_points import CupRuns, cup_runs
from matchweek.simulation.european_places import EuropeanPlaces, Scenario
from matchweek.simulation.extra_places import CupEvidence, uefa_outlook
from matchweek.simulation.season_odds import ClubOdds
from matchweek.simulation.summary import summarise, with_european_chances
from matchweek.simulation.table import as_it_ended
from tests.predictor.test_playoffs import tier
from tests.predictor.test_tournament import cup_tier, league_phase, leg, simulator_for
from tests.shipped import CATALOGUE

RUNS = 400
CUP, EUROPA_LEAGUE = CATALOGUE["champions-league"], CATALOGUE["europa-league"]
# Club 9 loses the first leg, wins the second 1-0 in 90 minutes, draws it after extra time, and so goes out.
PLAYOFF = [
    leg(Round.PLAYOFF, 24, 9, 1, (1, 0)),
    leg(Round.PLAYOFF, 9, 24, 2, (1, 0), home_extra_time=1, away_extra_time=1),
]


def played_out(state, unbeatable=None, **assumed):
    simulator, cup = simulator_for(unbeatable=[unbeatable], runs=RUNS), cup_tier(state, **assumed)
    return cup_runs(state, simulator.play(cup), simulator.ties_within(cup), seed=0)


def test_points_are_for_results_after_extra_time_for_the_place_and_for_each_round():
    points = coefficients.points_so_far(replace(league_phase(), knockouts=PLAYOFF))
    entry_and_draws = 6 + 8
    assert points[1] == entry_and_draws + 6 + 1.5 and points[25] == entry_and_draws
    assert points[9] == entry_and_draws + 4 + 1 and points[24] == entry_and_draws + 0.25 + 3 + 1.5
    assert set(coefficients.points_so_far(league_phase(played=False)).values()) == {6}
    assert coefficients.qualifying_points(PLAYOFF) == {24: 1.5, 9: 0.5}


def test_the_conference_leagues_bonus_falls_by_halves_of_a_step_below_ninth():
    places = coefficients.BONUSES["conference-league"].places
    assert [places[place - 1] for place in (1, 8, 9, 10, 24, 25)] == [4, 2.25, 2, 1.875, 0.125, 0]


@pytest.mark.parametrize(
    "state",
    [league_phase(played=False), *(replace(league_phase(), knockouts=PLAYOFF[:legs]) for legs in range(3))],
)
def test_every_run_gives_out_all_the_points_and_no_club_more_than_it_can_earn(state):
    points, most = played_out(state).points, coefficients.most_points_left(state)
    assert set(points.sum(axis=1)) == {189 * 2 + 36 * 6 + 75 + 30 * 1.5}
    gains = points - list(coefficients.points_so_far(state).values())
    assert gains.min() >= 0 and (gains <= [most.get(club, 0) for club in state.clubs]).all()


def test_a_club_that_wins_every_match_earns_the_most_that_it_can():
    state = league_phase()
    runs = played_out(state, unbeatable=1)
    assert set(runs.winners) == {1} and set(runs.points[:, 0]) == {21.5 + 7 * 2 + 3 * 1.5}
    assert coefficients.most_points_left(state)[1] == 7 * 2 + 3 * 1.5


def test_a_supposed_leg_earns_its_points():
    state = replace(league_phase(), knockouts=PLAYOFF[:1])
    points = played_out(state, assumed_in_ties=[AssumedResult(9, 24, 0)]).points
    assert set(points[:, 8]) == {coefficients.points_so_far(state)[9] + 1}


COUNTRY_OF = {1: "england", 2: "england", 3: "spain", 4: "italy", 5: "malta"}
POINTS = {1: 30, 2: 30, 3: 20, 4: 18, 5: 2}


def race(*evidence, confirmed=()):
    outlook = uefa_outlook(2030, evidence, COUNTRY_OF, {"england": 1}, confirmed, RUNS)
    return {row.country: row for row in outlook.countries}


def italy_still_in():
    """A cup in which Italy's club gains four points, and so passes Spain's, in a quarter of the runs."""
    points = np.tile(np.array([*POINTS.values()], float), (RUNS, 1))
    points[: RUNS // 4, 3] += 4
    return CupEvidence(CUP, POINTS, runs=CupRuns(points, np.full(RUNS, 4)), most_left={4: 4}, contenders=[4])


def test_the_two_best_averages_get_the_places_and_only_what_is_settled_is_certain():
    rows = race(italy_still_in())
    assert rows["england"][1:4] == (2, 60, 30) and rows["italy"].coefficient_mean == 19
    chances = {country: row.p_extra_place for country, row in rows.items()}
    assert chances == {"england": 1, "spain": 0.75, "italy": 0.25, "malta": 0}


def test_a_confirmed_place_wins_over_the_results():
    rows = race(italy_still_in(), confirmed=["malta"])
    assert [country for country, row in rows.items() if row.p_extra_place] == ["england", "malta"]
    assert rows["malta"].p_extra_place == rows["england"].p_extra_place == 1


def test_a_missing_cup_is_estimated_and_its_clubs_count_among_those_entered():
    rows = race(italy_still_in(), CupEvidence(EUROPA_LEAGUE, {}, estimated_past=0.5, estimated=1))
    usual = coefficients.usual_seasons()["england"]
    assert rows["england"].clubs == usual.clubs + 1  # it has one more in the Champions League than its places
    assert rows["england"].points == 60 + usual.cups[1] / 2 == 60 + rows["england"].points_estimated
    assert rows["england"].coefficient_mean == approx((60 + usual.cups[1]) / (usual.clubs + 1), rel=0.05)
    assert 0 < rows["portugal"].p_extra_place < rows["england"].p_extra_place < 1
    assert sum(row.p_extra_place for row in rows.values()) == approx(2)


def by_final_position(p_extra_place, holders=(), overdue=False):
    """The chances of a finished league's clubs from the top. `holders` are the positions of cup winners."""
    state = tier("england-1").state
    order = [row.club for row in state.table()]
    winners = [state.clubs.index(order[position - 1]) for position in holders]
    scenarios = [Scenario(1 - p_extra_place, False, winners), Scenario(p_extra_place, True, winners)]
    europe = {Band.CHAMPIONS_LEAGUE: EuropeanPlaces(4, scenarios, p_extra_place, winners, winners, 2, overdue)}
    simulated = {odds.club: odds for odds in summarise(state, [], as_it_ended(state, RUNS), europe=europe).club_odds}
    stored = [simulated[club]._replace(chances={}) for club in state.clubs]
    from_positions = {odds.club: odds for odds in with_european_chances(stored, europe)}
    first, second = (
        [odds[club].chances.get(Band.CHAMPIONS_LEAGUE) for club in order] for odds in (simulated, from_positions)
    )
    assert first == second
    return {position: chance for position, chance in enumerate(first, start=1) if chance != 0}


@pytest.mark.parametrize(
    ("extra_place", "holders", "qualified"),
    [
        (0, [], [1, 2, 3, 4]),
        (0, [2], [1, 2, 3, 4]),
        (0, [5], [1, 2, 3, 4, 5]),
        (1, [2], [1, 2, 3, 4, 5]),
        (1, [17], [1, 2, 3, 4, 5, 17]),
        (1, [5], [1, 2, 3, 4, 5, 6]),
        (1, [5, 6], [1, 2, 3, 4, 5, 6, 7]),
    ],
)
def test_holders_qualify_and_the_extra_place_goes_to_the_best_club_without_one(extra_place, holders, qualified):
    assert by_final_position(extra_place, holders) == dict.fromkeys(qualified, 1)


def test_an_open_extra_place_is_a_chance_until_the_cups_are_over_and_then_is_not_known():
    top_four = dict.fromkeys([1, 2, 3, 4], 1)
    assert by_final_position(0.25) == top_four | {5: 0.25}
    assert by_final_position(0.25, overdue=True) == top_four | {5: None}


def test_stored_positions_give_the_extra_place_to_whoever_is_next():
    positions = [[0.6, 0.3, 0.1], [0.4, 0.5, 0.1], [0, 0.2, 0.8]]
    stored = [ClubOdds(club, 0, 0, 0, 0, 0, {}, row) for club, row in enumerate(positions)]
    europe = EuropeanPlaces(1, [Scenario(0.5, False, []), Scenario(0.5, True, [])], 0.5)
    filled = with_european_chances(stored, {Band.CHAMPIONS_LEAGUE: europe})
    assert [odds.chances[Band.CHAMPIONS_LEAGUE] for odds in filled] == approx([0.75, 0.65, 0.1])
