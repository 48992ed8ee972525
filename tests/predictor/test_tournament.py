"""Ties and whole tournaments, on cases whose answer is known."""

import datetime as dt
from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

from matchweek.errors import NoSeasonOddsError
from matchweek.football.records import Match, MatchDetails, Round, Stage, Status
from matchweek.football.season.bands import CUP_BANDS, Band
from matchweek.football.season.tables import SeasonState
from matchweek.predictor.features import Examples
from matchweek.predictor.scorelines import GOALS, scorelines
from matchweek.predictor.ties import goes_through
from matchweek.ratings.pool import INPUTS
from matchweek.simulation.assumed_results import AssumedResult
from matchweek.simulation.simulator import Simulator, Tier, every_pairing
from tests.shipped import REGULATIONS

CLUBS = list(range(1, 37))
DAY = dt.date(2025, 9, 16)
(EVEN,) = scorelines(np.array([[0.37, 0.26, 0.37, 0.5]]))


def only(home, away):
    grid = np.zeros((len(GOALS), len(GOALS)))
    grid[home, away] = 1
    return grid


def league_phase(played=True, season=2025):
    """Each club hosts the next four. The results leave every club in the place of its number."""
    pairs = [(home, (home + step - 1) % 36 + 1) for step in range(1, 5) for home in CLUBS]
    matches = [Match(n, "champions-league", season, DAY, *pair) for n, pair in enumerate(pairs, start=1)]
    if played:
        matches = [match._replace(status=Status.PLAYED, home_goals=0, away_goals=0) for match in matches]
    rules = REGULATIONS.rules("champions-league", season)
    return SeasonState("champions-league", season, rules, CLUBS, matches, {c: c - 40 for c in CLUBS if played})


def leg(cup_round, home, away, number, goals=None, **facts):
    match = Match(1000 + 100 * home + away, "champions-league", 2025, DAY, home, away, stage=Stage.PLAYOFF)
    match = match._replace(details=MatchDetails(cup_round, number, **facts))
    return match._replace(status=Status.PLAYED, home_goals=goals[0], away_goals=goals[1]) if goals else match


def cup_tier(state, **assumed):
    def examples(pairs, *grounds):
        matches = [
            Match(0, state.league, state.season, DAY, *pair[:2], details=facts) for facts in grounds for pair in pairs
        ]
        return Examples(matches, np.zeros((len(matches), len(INPUTS)), np.float32))

    remaining, pairs = state.remaining(), every_pairing(state.clubs)
    pairings = examples(pairs, MatchDetails(), MatchDetails(neutral=True))
    return Tier(0, state, remaining, examples(remaining, MatchDetails()), pairings, **assumed)


def simulator_for(at_home=EVEN, unbeatable=(), spread=0.0, runs=10_000):
    """Every match is even but for `at_home`, and those of the `unbeatable` clubs, of which the first is the best."""

    def forecast(match):
        winner = next((club for club in unbeatable if club in (match.home, match.away)), None)
        if winner:
            return only(5, 0) if winner == match.home else only(0, 5)
        return EVEN if match.details.neutral else at_home

    return Simulator(lambda examples: np.array([*map(forecast, examples.matches)]), runs, spread**2)


def simulated(state, at_home=EVEN, fixtures=(), unbeatable=(), spread=0.0, **assumed):
    odds = simulator_for(at_home, unbeatable, spread).season_odds(cup_tier(state, **assumed), stakes=fixtures)
    return {club_odds.club: club_odds.chances for club_odds in odds.club_odds}, odds.stakes


def test_a_tie_goes_by_aggregate_then_extra_time_then_penalties():
    assert goes_through(only(2, 0), (0, 1), away_goals=False) == 1
    assert goes_through(only(2, 0), (0, 3), away_goals=False) == 0
    assert goes_through(only(1, 1), (0, 0), away_goals=False) == approx(0.5)
    # Level at 3-3, with only the home side expected to score in extra time: once in a third of the time.
    assert goes_through(only(3, 0), (0, 3), away_goals=False) == approx(1 - np.exp(-1) / 2, abs=0.002)


def test_away_goals_decided_a_level_tie():
    assert goes_through(only(1, 1), (0, 0), away_goals=True) == 0
    assert goes_through(only(1, 0), (1, 2), away_goals=True) == 1
    assert goes_through(only(1, 1), (1, 1), away_goals=True) < 0.5


def test_before_the_first_match_equal_clubs_have_equal_chances_that_fill_each_round():
    chances, _ = simulated(league_phase(played=False))
    for band, places in zip(CUP_BANDS, (8, 24, 16, 8, 4, 2, 1), strict=True):
        assert sum(each[band] for each in chances.values()) == approx(places)
        assert [each[band] for each in chances.values()] == approx([places / 36] * 36, abs=0.02)


def test_the_table_sends_eight_through_and_twelve_out():
    chances, _ = simulated(league_phase())
    assert [chances[club][Band.LAST_16] for club in CLUBS] == approx([1] * 8 + [0.5] * 16 + [0] * 12, abs=0.02)
    assert [club for club in CLUBS if chances[club][Band.TITLE] == 0] == CLUBS[24:]


@pytest.mark.parametrize(
    ("weaker", "goes_out_before", "chance"),
    [(2, Band.TITLE, 1), (3, Band.FINAL, 0.5), (7, Band.SEMI_FINAL, 0.5), (17, Band.QUARTER_FINAL, 0.5)],
)
def test_the_bracket_decides_when_two_places_can_meet(weaker, goes_out_before, chance):
    chances, _ = simulated(league_phase(), unbeatable=(1, weaker))
    before = CUP_BANDS[CUP_BANDS.index(goes_out_before) - 1]
    assert chances[weaker][before] == approx(1, abs=0.001)
    assert 1 - chances[weaker][goes_out_before] == approx(chance, abs=0.02)


def test_a_known_draw_is_followed():
    playoffs = [leg(Round.PLAYOFF, 17, 15, 1, (1, 0)), leg(Round.PLAYOFF, 15, 17, 2, (0, 0))]
    for seed, chance in ((1, 0), (2, 1)):
        state = replace(league_phase(), knockouts=[*playoffs, leg(Round.LAST_16, 17, seed, 1)])
        chances, _ = simulated(state, unbeatable=(1, 17))
        assert chances[17][Band.FINAL] == approx(chance, abs=0.001)
        assert (chances[17][Band.LAST_16], chances[15][Band.LAST_16]) == (1, 0)


def test_a_tie_that_the_bracket_cannot_have_is_refused():
    with pytest.raises(NoSeasonOddsError, match="does not fit the bracket"):
        simulated(replace(league_phase(), knockouts=[leg(Round.PLAYOFF, 17, 9, 1)]))


def test_the_second_leg_starts_from_the_first_and_its_stakes_average_to_the_chance():
    first, second = leg(Round.PLAYOFF, 24, 9, 1, (2, 0)), leg(Round.PLAYOFF, 9, 24, 2)
    chances, stakes = simulated(replace(league_phase(), knockouts=[first, second]), fixtures=[second.id], spread=0.5)
    assert chances[9][Band.LAST_16] == approx(goes_through(EVEN, (0, 2), away_goals=False))
    stake = next(each for each in stakes if (each.club, each.band) == (9, Band.LAST_16))
    assert (stake.if_draw, stake.if_loss) == (0, 0) and 0.37 * stake.if_win == approx(stake.chance, abs=0.01)


def test_a_shoot_out_settles_a_tie():
    shoot_out = {"home_extra_time": 2, "away_extra_time": 1, "home_penalties": 3, "away_penalties": 4}
    legs = [leg(Round.PLAYOFF, 24, 9, 1, (1, 0)), leg(Round.PLAYOFF, 9, 24, 2, (1, 0), **shoot_out)]
    (tie,) = replace(league_phase(), knockouts=legs).ties
    assert (tie.host, tie.goals(9), tie.goals(24), tie.winner) == (9, 2, 2, 24)


def test_since_2025_the_top_seeds_host_the_later_second_legs():
    # Each side wins 3-0 at home, so every tie goes to extra time, where only the host is expected to score.
    finals = [simulated(league_phase(season=season), only(3, 0))[0][1][Band.FINAL] for season in (2024, 2025)]
    host = goes_through(only(3, 0), (0, 3), away_goals=False)
    assert finals == approx([host / 4, host**3], abs=0.03)


def test_clubs_level_on_their_own_records_are_ordered_by_their_opponents():
    state = replace(league_phase(), deducted={})
    won = state.matches[9]._replace(home_goals=1)  # 10 beats 11; 6 has met only the winner, and 15 only the loser
    order = [row.club for row in replace(state, matches=[*state.matches[:9], won, *state.matches[10:]]).table()]
    assert (order[0], order[1], order[-2], order[-1]) == (10, 6, 15, 11)


def test_a_supposed_leg_agrees_with_its_stakes():
    first = leg(Round.PLAYOFF, 24, 9, 1)
    state = replace(league_phase(), knockouts=[first])
    _, stakes = simulated(state, fixtures=[first.id], spread=0.5)
    assert all(stake.if_loss <= stake.chance <= stake.if_win for stake in stakes)
    for sign, given in ((1, "if_win"), (-1, "if_loss")):
        chances, _ = simulated(state, spread=0.5, assumed_in_ties=[AssumedResult(24, 9, sign)])
        expected = {stake.band: getattr(stake, given) for stake in stakes if stake.club == 24}
        assert {band: chances[24][band] for band in expected} == approx(expected, abs=0.02)


def test_two_assumed_legs_settle_a_tie_unless_they_leave_it_level():
    state = replace(league_phase(), knockouts=[leg(Round.PLAYOFF, 24, 9, 1)])
    for goals, chance in ((1, 1), (2, approx(0.5, abs=0.02)), (3, 0)):
        legs = [AssumedResult(24, 9, 1, (2, 0)), AssumedResult(9, 24, 1, (goals, 0), leg=2)]
        assert simulated(state, assumed_in_ties=legs)[0][24][Band.LAST_16] == chance


def test_a_club_that_is_supposed_to_win_its_whole_league_phase_goes_through():
    state = league_phase(played=False)
    wins = {i: AssumedResult(1, m.home + m.away - 1, 1) for i, m in enumerate(state.remaining()) if 1 in m[:2]}
    assert simulated(state, assumed=wins)[0][1][Band.TOP8] > 0.999


def group_stage(season=2018):
    """Eight groups of four in the order of the clubs' numbers, in each of which the lower number has always won."""
    groups = {club: "ABCDEFGH"[(club - 1) // 4] for club in CLUBS[:32]}
    pairs = [(home, away) for home, away in every_pairing(CLUBS[:32]) if groups[home] == groups[away]]
    matches = [
        Match(number, "champions-league", season, DAY, home, away, Status.PLAYED, int(home < away), int(home > away))
        for number, (home, away) in enumerate(pairs, start=1)
    ]
    rules = REGULATIONS.rules("champions-league", season)
    return SeasonState("champions-league", season, rules, CLUBS[:32], matches, group_names=groups)


def test_a_groups_level_clubs_go_by_their_own_meetings_and_then_by_goals():
    def second_and_third(*scores):
        state = group_stage()
        changed = dict(zip([(2, 3), (3, 2), (2, 4), (3, 4)], scores, strict=True))
        matches = []
        for match in state.matches:
            home_goals, away_goals = changed.get((match.home, match.away), match.score)
            matches.append(match._replace(home_goals=home_goals, away_goals=away_goals))
        return [(row.group, row.position, row.club) for row in replace(state, matches=matches).table()[1:3]]

    assert second_and_third((2, 1), (1, 0), (5, 0), (1, 0)) == [("A", 2, 3), ("A", 3, 2)]  # on away goals
    assert second_and_third((1, 0), (1, 0), (1, 0), (3, 2)) == [("A", 2, 3), ("A", 3, 2)]  # on goals scored
    assert second_and_third((1, 0), (1, 0), (3, 2), (1, 0)) == [("A", 2, 2), ("A", 3, 3)]


def test_a_groups_winner_is_drawn_against_the_runner_up_of_another():
    def quarter_final(weaker):
        return simulated(group_stage(), unbeatable=(1, weaker))[0][weaker][Band.QUARTER_FINAL]

    # Club 2 is second in club 1's group, 5 has won another, and 6 is second in that.
    assert [quarter_final(club) for club in (2, 3, 5, 6)] == approx([1, 0, 1, 6 / 7], abs=0.012)


def test_away_goals_count_in_a_simulated_tie_only_in_their_seasons():
    chances = []
    for season in (2020, 2021):
        state = replace(group_stage(season), knockouts=[leg(Round.LAST_16, 6, 1, 1, (2, 1))])
        chances.append(simulated(state, only(1, 0))[0][1][Band.QUARTER_FINAL])
    assert chances == approx([1, goes_through(only(1, 0), (1, 2), away_goals=False)]) and chances[1] < 0.7
