"""Simulated seasons, against cases whose answer is known."""

import datetime as dt
import math
from dataclasses import replace

import numpy as np
import pytest

from matchweek.football.records import Match, Status
from matchweek.football.season.bands import Band
from matchweek.football.season.phases import Groups, Phases, RoundRobin
from matchweek.football.season.tables import SeasonState
from matchweek.simulation.assumed_results import AssumedResult
from matchweek.simulation.summary import summarise
from matchweek.simulation.table import simulate
from tests.football.test_tables import season_state
from tests.shipped import REGULATIONS


def poisson(home, away):
    return np.outer(*([math.exp(-rate) * rate**n / math.factorial(n) for n in range(11)] for rate in (home, away)))


def certain(home, away):
    grid = np.zeros((11, 11))
    grid[home, away] = 1
    return grid


def unplayed(league, clubs):
    return SeasonState(league, 2024, REGULATIONS.rules(league, 2024), list(range(clubs)), [])


def play_out(season, grid, spread=0.0, runs=4000, seed=0, assumed=None):
    remaining = season.remaining()
    return remaining, simulate(
        season, remaining, np.array([grid] * len(remaining)), np.full(len(season.clubs), spread), runs, seed, assumed
    )


def season_odds(season, grid, fixtures=()):
    summary = summarise(season, *play_out(season, grid), fixtures)
    return {chr(each.club): each for each in summary.club_odds}, summary.stakes


def test_points_have_the_mean_that_the_scorelines_imply_and_runs_are_seeded():
    grid, season = poisson(1.6, 1.1), unplayed("england-1", 20)
    runs = play_out(season, grid)[1]
    assert runs.points.mean() == pytest.approx(19 * (3 - np.trace(grid)), abs=0.1)
    assert (runs.margins > 0).mean() == pytest.approx(np.tril(grid, -1).sum(), abs=0.003)
    assert np.array_equal(runs.places, play_out(season, grid)[1].places)
    assert not np.array_equal(runs.places, play_out(season, grid, seed=1)[1].places)


def test_doubt_about_strength_is_drawn_once_a_season():
    season, grid = unplayed("england-1", 20), poisson(1.4, 1.4)
    remaining, runs = play_out(season, grid, spread=0.3)
    sign = np.array([(fixture.home == 0) - (fixture.away == 0) for fixture in remaining])
    # 38 matches of variance 2.8, the club's own doubt 38 times over, and each opponent's twice.
    expected = math.sqrt(38 * 2.8 + (38 * 0.3) ** 2 + 19 * (2 * 0.3) ** 2)
    assert (runs.margins @ sign).std() == pytest.approx(expected, rel=0.05)


@pytest.mark.parametrize("league", ["england-1", "spain-1", "germany-1", "italy-1", "france-1", "portugal-1"])
def test_each_run_is_ranked_as_its_own_table_would_be(league):
    season = unplayed(league, 5)
    grid = (certain(1, 0) + certain(0, 0) + certain(0, 2) + certain(3, 0)) / 4  # each margin has one score
    remaining, runs = play_out(season, grid, runs=150)
    for margins, places in zip(runs.margins.tolist(), runs.places.tolist(), strict=True):
        matches = [
            Match(
                0, league, 2024, dt.date.min, fixture.home, fixture.away, Status.PLAYED, max(margin, 0), max(-margin, 0)
            )
            for fixture, margin in zip(remaining, margins, strict=True)
        ]
        # Listed in the run's order, so that only clubs that nothing separates may follow its lots.
        in_order = sorted(season.clubs, key=places.__getitem__)
        assert [row.club for row in replace(season, clubs=in_order, matches=matches).table()] == in_order


# With B hosting C still to come, a win puts B level with A on points: ahead on their tie, behind on goal difference.
LAST_DAY = "AB 1-0 BA 2-0 AC 6-0 CA 0-1 CB 0-1"


@pytest.mark.parametrize(
    ("league", "season", "title"),
    [("england-1", 2023, 0), ("spain-1", 2023, 1), ("italy-1", 2021, 1)],
)
def test_the_leagues_tie_break_settles_the_title(league, season, title):
    club_odds, _ = season_odds(season_state(league, season, LAST_DAY), certain(1, 0))
    assert club_odds["B"].chances[Band.TITLE] == pytest.approx(title, abs=0.03)


def test_only_what_the_points_make_certain_is_0_or_1():
    club_odds, _ = season_odds(season_state("england-1", 2023, LAST_DAY), certain(0, 1))
    assert 0 < club_odds["B"].chances[Band.TITLE] < 0.001
    assert 0.999 < club_odds["A"].chances[Band.TITLE] < 1
    assert club_odds["C"].chances[Band.TITLE] == 0 and club_odds["C"].positions == [0, 0, 1]


def test_positions_add_up_for_each_club_and_each_place():
    season = unplayed("germany-1", 18)
    chances = np.array([each.positions for each in summarise(season, *play_out(season, poisson(1.5, 1.2))).club_odds])
    assert np.allclose(chances.sum(axis=0), 1) and np.allclose(chances.sum(axis=1), 1) and (chances > 0).all()


def test_stakes_are_the_chances_given_each_result():
    season = season_state("spain-1", 2023, LAST_DAY)
    last = Match(99, "spain-1", 2023, dt.date(2024, 5, 1), ord("B"), ord("C"))
    grid = poisson(1.6, 1.1)
    _, stakes = season_odds(replace(season, matches=[*season.matches, last]), grid, [99])
    (title,) = [stake for stake in stakes if (stake.club, stake.band) == (ord("B"), Band.TITLE)]
    assert title.chance == pytest.approx(np.tril(grid, -1).sum(), abs=0.03)
    assert (title.if_win, title.if_draw, title.if_loss) == (1, 0, 0), "their finished head-to-head decides"


@pytest.mark.parametrize(
    ("league", "clubs", "points"),
    [
        ("austria-1", 12, [21] * 12),  # 22 draws, halved, and 10 more
        ("romania-1", 16, [25] * 6 + [24] * 10),  # the lower group meets once
        ("belgium-1", 16, [25] * 12 + [36] * 4),  # the lowest group keeps its points
    ],
)
def test_each_group_has_its_own_legs_and_points(league, clubs, points):
    runs = play_out(unplayed(league, clubs), certain(0, 0), runs=20)[1]
    assert (np.take_along_axis(runs.points, np.argsort(runs.places), axis=1) == points).all()


def test_a_lead_that_halving_would_cut_is_not_yet_safe():
    def title(points):
        season = season_state("england-1", 2023, "AB 1-0 AC 1-0 AD 1-0 BC 0-0 BD 0-0")
        phases = Phases(RoundRobin(legs=1), Groups(sizes=(2, 2), points=(points,)))
        return season_odds(replace(season, rules=replace(season.rules, phases=phases)), certain(0, 0))[0]["A"]

    assert title("all").chances[Band.TITLE] == 1 > title("half_rounded_up").chances[Band.TITLE]


def test_scotlands_split_is_simulated():
    season = unplayed("scotland-1", 12)
    assert set(play_out(season, certain(0, 0))[1].points.ravel()) == {38}
    runs = play_out(season, poisson(1.4, 1.2))[1]
    by_place = np.take_along_axis(runs.points, np.argsort(runs.places), axis=1)
    steps = np.diff(by_place, axis=1)
    assert (steps[:, 5] > 0).any(), "seventh sometimes has more points than sixth"
    assert (np.delete(steps, 5, axis=1) <= 0).all()


def is_among_its_conditionals(stake):
    return (
        min(stake.if_win, stake.if_draw, stake.if_loss)
        <= stake.chance
        <= max(stake.if_win, stake.if_draw, stake.if_loss)
    )


def test_todays_chance_lies_among_those_after_each_result_even_if_no_run_has_it():
    season = unplayed("germany-1", 18)
    listed = [Match(club + 1, "germany-1", 2024, dt.date.min, club, 17 - club) for club in range(9)]
    season = replace(season, matches=listed, deducted={club: 4 * club for club in season.clubs})
    _, stakes = season_odds(season, poisson(1.5, 1.2), range(1, 10))
    assert any(0 < stake.chance < 1 / 4000 for stake in stakes) and any(0.2 < stake.chance < 0.8 for stake in stakes)
    assert [stake for stake in stakes if not is_among_its_conditionals(stake)] == []


@pytest.mark.parametrize("signs", [(1,), (0,), (-1,), (1, 1, -1)])
def test_a_what_if_gives_the_seasons_in_which_its_results_happen(signs):
    season, grid = unplayed("england-1", 6), poisson(1.6, 1.1)
    remaining, free = play_out(season, grid, spread=0.5, runs=100_000)
    at_home = [index for index, match in enumerate(remaining) if match.home == 0]
    assumed = {
        index: AssumedResult(0, remaining[index].away, sign) for index, sign in zip(at_home, signs, strict=False)
    }
    happened = (np.sign(free.margins[:, list(assumed)]) == signs).all(axis=1)
    runs = play_out(season, grid, spread=0.5, runs=20_000, assumed=assumed)[1]
    assert (np.sign(runs.margins[:, list(assumed)]) == signs).all()
    assert abs(free.strength[happened, 0].mean()) > 0.03, "or the strengths need not have moved"
    assert runs.strength.mean(axis=0) == pytest.approx(free.strength[happened].mean(axis=0), abs=0.02)
    assert runs.strength.std(axis=0) == pytest.approx(free.strength[happened].std(axis=0), abs=0.02)
    assert (runs.places == 0).mean(axis=0) == pytest.approx((free.places[happened] == 0).mean(axis=0), abs=0.015)


def test_a_what_if_leaves_the_luck_of_other_matches_as_it_was():
    season, grid = unplayed("england-1", 6), poisson(1.6, 1.1)
    remaining, free = play_out(season, grid, spread=0.3)
    host, visitor = remaining[0][:2]
    runs = play_out(season, grid, spread=0.3, assumed={0: AssumedResult(visitor, host, 1, (3, 1))})[1]
    others = [index for index, match in enumerate(remaining) if {host, visitor}.isdisjoint(match[:2])]
    assert (runs.margins[:, 0] == -2).all() and np.array_equal(runs.margins[:, others], free.margins[:, others])


def test_a_what_if_can_make_a_chance_certain():
    season, assumed = season_state("england-1", 2023, LAST_DAY), {0: AssumedResult(ord("B"), ord("C"), 0)}
    odds = summarise(season, *play_out(season, poisson(1.6, 1.1), assumed=assumed), assumed=assumed)
    assert [each.chances[Band.TITLE] for each in odds.club_odds] == [1, 0, 0]


@pytest.mark.parametrize("league", ["england-1", "spain-1"])
def test_a_stake_agrees_with_the_what_if_of_the_same_result(league):
    season, grid = unplayed(league, 8), poisson(1.6, 1.1)
    listed = [Match(club + 1, league, 2024, dt.date.min, club, 7 - club) for club in range(4)]
    season = replace(season, matches=listed)
    remaining, runs = play_out(season, grid, spread=0.3, runs=10_000)
    stakes = summarise(season, remaining, runs, range(1, 5)).stakes
    of_stakes, of_counting = [], []
    for column, match in enumerate(remaining):
        for sign, given in ((1, "if_win"), (0, "if_draw"), (-1, "if_loss")) if match.match else ():
            assumed = {column: AssumedResult(match.home, match.away, sign)}
            places = play_out(season, grid, spread=0.3, runs=10_000, assumed=assumed)[1].places[:, match.home]
            counted = runs.places[np.sign(runs.margins[:, column]) == sign, match.home]
            by_band = {stake.band: getattr(stake, given) for stake in stakes if stake.club == match.home}
            for band, top in ((Band.TITLE, 1), (Band.TOP4, 4), (Band.TOP6, 6)):
                of_stakes.append(by_band[band] - (places < top).mean())
                of_counting.append((counted < top).mean() - (places < top).mean())
    assert np.abs(of_stakes).max() < 0.01 and np.linalg.norm(of_stakes) < 0.7 * np.linalg.norm(of_counting)
