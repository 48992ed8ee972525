"""Each rating system on cases that can be checked by hand, and the papers' invariants."""

import datetime as dt
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from matchweek.football.records import Prices, Stage
from matchweek.ratings import elo
from matchweek.ratings.arrays import STEPS_PER_UNIT, MatchTable
from matchweek.ratings.membership import Arrival
from matchweek.ratings.odds import implied, implied_table
from matchweek.ratings.pool import COLUMNS, INPUTS, Pool
from matchweek.ratings.strengths import kalman
from matchweek.ratings.strengths.channels import CHANNELS, from_toml, to_toml
from matchweek.ratings.strengths.tuning import tune
from tests.invented import days, fold, history, play, result, scores_only, standing_of
from tests.shipped import REGULATIONS


def standing(pool, club, league="england-1", season=2020):
    return dict(zip(COLUMNS, standing_of(pool, club, league, season), strict=True))


def preview(pool, match):
    return dict(zip(INPUTS, pool.preview([match.unplayed()])[0].tolist(), strict=True))


def after(*matches):
    pool = Pool(REGULATIONS)
    fold(matches, pool)
    return pool


# Six clubs on few days, so that a club often has two matches in one.
schedules = st.lists(
    st.builds(
        lambda clubs, *rest: result(*clubs[:2], *rest),
        st.permutations(range(6)),
        st.integers(0, 12),
        st.integers(0, 12),
        st.integers(0, 8),
    ),
    min_size=1,
    max_size=30,
)


def test_elo_follows_its_formula():
    expected = 1 / (1 + 10 ** (-60 / 400))
    pool = after(result(1, 2, 4, 0), result(3, 4, 1, 1), result(5, 6, 0, 1))
    assert standing(pool, 1)["elo"] == approx(1500 + 16 * 2 * 2200 / 2260 * (1 - expected))
    assert standing(pool, 3)["elo"] == approx(1500 + 16 * (0.5 - expected))
    assert standing(pool, 6)["elo"] == approx(1500 + 16 * 2200 / 2140 * expected)


@given(schedules)
def test_elo_only_moves_points_between_clubs(matches):
    pool = after(*matches)
    assert sum(standing(pool, club)["elo"] for club in range(6)) == approx(6 * elo.START)


def test_home_advantage_follows_each_leagues_results():
    pool = after(
        *(result(1 + day % 2, 2 - day % 2, 1, 0, day) for day in range(60)),
        *(result(3 + day % 2, 4 - day % 2, 0, 1, day, "england-2") for day in range(60)),
    )
    assert preview(pool, result(1, 2, 0, 0, 70))["elo_home_advantage"] > 70
    assert preview(pool, result(3, 4, 0, 0, 70, "england-2"))["elo_home_advantage"] < 45


def test_a_promoted_club_keeps_its_elo_and_a_newcomer_starts_below_its_league():
    pool = after(*history(1))
    promoted, newcomer = standing(pool, 14, season=2021), standing(pool, 99, season=2021)
    assert promoted["elo"] == standing(pool, 14, "england-2")["elo"] < elo.START
    assert promoted["market_strength"] < 0 < standing(pool, 14, "england-2")["market_strength"]
    assert newcomer["elo"] == approx(elo.START - elo.NEWCOMER_GAP)
    assert newcomer["attack"] < 0 and newcomer["defence"] < 0 and newcomer["market_strength"] is None


def test_the_winner_takes_a_share_of_the_losers_form_and_a_draw_closes_the_gap():
    won = after(result(1, 2, 2, 0))
    assert list(standing(won, 1).values())[1:5] == approx([8 / 7, 4 / 3, 2 - (6 / 7) ** 2, 8 / 7])
    assert list(standing(won, 2).values())[1:5] == approx([6 / 7, 2 / 3, 6 / 7, (6 / 7) ** 2])
    drawn = after(result(1, 2, 2, 0), result(2, 1, 1, 1, day=7))
    assert [standing(drawn, club)["form_short"] for club in (1, 2)] == approx([10 / 9, 8 / 9])


@given(schedules)
def test_form_is_never_negative_and_keeps_its_sum(matches):
    pool = Pool(REGULATIONS)
    for day in days(matches):
        play(pool, day)
        form = np.array([standing_of(pool, club, "england-1", 2020)[1:5] for club in range(6)])
        assert (form >= 0).all()
        assert [*form[:, :2].sum(axis=0), form[:, 2:].sum()] == approx([6, 6, 12])


def test_form_starts_afresh_each_season_while_the_last_five_run_on():
    pool = after(result(1, 2, 3, 0))
    summer = standing(pool, 1, season=2021)
    assert list(summer.values())[1:5] == [1, 1, 1, 1] and summer["home_scored_5"] == 3
    play(pool, [result(1, 2, 1, 0, season=2021)])
    assert standing(pool, 1, season=2021)["form_long"] == approx(8 / 7)


def test_a_play_off_between_tiers_moves_elo_but_no_rating_that_belongs_to_a_league():
    pool = after(result(1, 2, 1, 0), result(3, 4, 1, 0, league="england-2"))
    before = standing(pool, 3, "england-2")
    play(pool, [result(3, 2, 5, 0, day=1, stage=Stage.PLAYOFF)])
    now = standing(pool, 3, "england-2")
    assert now["elo"] > before["elo"] + 10
    assert (now["form_long"], now["attack"]) == approx((before["form_long"], before["attack"]), abs=0.005)
    assert preview(pool, result(3, 1, 0, 0, season=2021))["home_arrival"] == Arrival.PROMOTED


@pytest.mark.parametrize("channel", ["goal_margin", "play_margin", "blend_margin"])
def test_a_side_is_weaker_the_further_below_its_opponents_tier_it_plays(channel):
    pool = after(*(result(tier, tier + 10, 1, 0, league=f"england-{tier}") for tier in (1, 2, 3)))

    def lead(home, away):
        match = result(home, away, 0, 0, day=7)
        row = preview(pool, match)
        assert list(row.values()) == play(Pool.load(REGULATIONS, pool.dump("england")), [match])[0].prematch.tolist()
        return row[channel] - row[f"{channel}_base"]

    assert 0.5 < lead(1, 2) < lead(1, 3) - 0.3
    assert lead(2, 1) == approx(-lead(1, 2), abs=2 / STEPS_PER_UNIT)  # each is of two rounded inputs


def test_the_last_five_sum_each_venue_apart():
    scores = [(9, 9), (1, 0), (2, 1), (3, 0), (0, 2), (4, 1)]
    pool = after(*(result(1, 2, *score, day) for day, score in enumerate(scores)), result(2, 1, 2, 2, day=9))
    assert list(standing(pool, 1).values())[5:11] == [3, 10, 4, 0, 2, 2]
    assert list(standing(pool, 2).values())[5:11] == [0, 2, 2, -3, 4, 10]


def test_two_matches_of_a_club_in_one_day_both_count_and_start_from_the_same_ratings():
    twice, once = after(result(1, 2, 1, 0), result(1, 3, 3, 0)), [after(result(1, 2, goals, 0)) for goals in (1, 3)]
    both, apart = standing(twice, 1), [standing(pool, 1) for pool in once]
    assert both["elo"] - elo.START == approx(sum(each["elo"] - elo.START for each in apart))
    assert both["attack"] == approx(np.mean([each["attack"] for each in apart]), abs=1 / STEPS_PER_UNIT)
    assert (both["form_long"], both["home_results_5"], both["home_scored_5"]) == (approx(8 / 7), 2, 4)
    row = preview(twice, result(1, 2, 0, 0, day=7))
    assert (row["home_played"], row["home_title_cushion"]) == (2, 6)


def test_a_league_keeps_its_home_advantage_over_a_gap_of_years():
    pool = after(*(result(1 + day % 2, 2 - day % 2, 1, 0, day) for day in range(60)))
    learnt = preview(pool, result(1, 2, 0, 0, 70))["elo_home_advantage"]
    fold([result(3, 4, 0, 0, league="england-2", season=season) for season in range(2021, 2026)], pool)
    row = preview(pool, result(1, 2, 0, 0, season=2026))
    assert row["elo_home_advantage"] == learnt > 70 and row["home_arrival"] == Arrival.FOUNDER


def test_cushions_are_points_over_or_short_of_a_line():
    pool = after(*(result(1, 2, 1, 0, day) for day in range(3)), result(3, 4, 0, 0))
    row = preview(pool, result(1, 3, 0, 0, day=5))
    assert (row["home_title_cushion"], row["away_title_cushion"]) == (8, -8)
    assert (row["home_rest"], row["away_rest"], row["home_played"]) == (3, 5, 3)


def test_a_league_that_meets_four_times_is_expected_to_again():
    matches = [result(home, home + 1, 0, 0, day) for day in range(36) for home in range(0, 10, 2)]
    assert preview(after(*matches), result(0, 1, 0, 0, season=2021))["home_remaining"] == 36


def test_the_filter_agrees_with_the_textbook_equations():
    """A dense Kalman filter on the base and two levels, swings and efforts, cut back to blocks after each match."""
    plain = dict.fromkeys(["outlier", "early_drift", "base_drift", "idle", "idle_share", "in_danger", "idle_effort"], 0)
    channel = CHANNELS["goal_total"]._replace(**plain, base_variance=1e-9, late_effort=0.3, effort_rounds=1e12)
    state = np.array([channel.base, *[0] * 6])
    spread = np.diag([0, *[channel.unknown * kalman.FOUNDER_SPREAD, channel.swing, channel.late_effort] * 2])
    blocks = np.equal.outer(*[[0, 1, 1, 1, 2, 2, 2]] * 2)
    fade = math.exp(-10 / channel.swing_days)
    transition = np.diag([1, *[1, fade, kalman.EFFORT_KEPT] * 2])
    drift = np.diag([0, *[10 * channel.drift, channel.swing * (1 - fade**2), channel.late_effort] * 2])
    ours = Pool(REGULATIONS, [kalman.KalmanFilter([channel])])
    for number, goals in enumerate([5, 0, 3, 7, 1]):
        expected = ours.play(MatchTable.of([result(1, 2, goals, 0, 10 * number)])).prematch
        assert expected[0, 0] == approx(state.sum())
        gain = spread.sum(axis=1) / (spread.sum() + channel.noise + kalman.LUCK[0])
        state = transition @ (state + gain * (goals - state.sum()))
        spread = transition @ ((spread - np.outer(gain, spread.sum(axis=0))) * blocks) @ transition + drift


def test_attack_and_defence_tell_a_scoring_side_from_a_tight_one():
    rounds = [((1, 3, 4, 2), (2, 4, 1, 0)), ((4, 1, 2, 4), (3, 2, 0, 1)), ((1, 2, 1, 1), (3, 4, 1, 1))] * 8
    pool = after(*(result(*match, 7 * week) for week, matches in enumerate(rounds) for match in matches))
    scoring, tight = standing(pool, 1), standing(pool, 2)
    assert scoring["attack"] > tight["attack"] + 0.5 and tight["defence"] > scoring["defence"] + 0.5


def test_strengths_find_the_true_order_and_grow_surer():
    first_day, season = after(*days(history(1))[0]), after(*history(1))
    for column, least in (("market_strength", 0.97), ("attack", 0.8), ("defence", 0.8)):
        assert np.corrcoef([standing(season, club)[column] for club in range(14)], -np.arange(14))[0, 1] > least
        assert standing(season, 0)[f"{column}_sd"] < standing(first_day, 0)[f"{column}_sd"] * 0.75


def test_an_extreme_opening_price_moves_both_clubs_less_than_a_plausible_one():
    last_season = [match for match in history() if match.season == 2020]

    def move(*odds):
        pool = after(*last_season)
        before = standing(pool, 5, season=2021)["market_strength"]
        fold([result(5, 6, 2, 1, season=2021, odds=Prices(*odds))], pool)
        return standing(pool, 5, season=2021)["market_strength"] - before

    assert 0 < move(1.08, 11, 26) < move(1.55, 4.2, 6) < 0.3


def test_there_is_no_market_strength_without_odds():
    ratings = standing(after(*map(scores_only, history(1))), 0)
    assert [name for name, value in ratings.items() if value is None] == ["market_strength", "market_strength_sd"]


def test_margins_come_off_by_a_common_power():
    chances = np.array([0.7, 0.2, 0.1, 0.55, 0.45])
    assert implied_table([Prices(*chances ** -np.array([0.9] * 3 + [0.95] * 2))])[0] == approx(chances)


@pytest.mark.parametrize(
    "odds", [(None, None, None), (2.0, None, 2.0), (0.0, 3.0, 3.0), (21.0, 3.4, 3.6), (1.1, 1.1, 9)]
)
def test_a_broken_book_is_no_price_and_spares_the_other(odds):
    assert implied(Prices(*odds)) is None
    assert implied_table([Prices(*odds, 1.9, 1.9)])[0, 3] == approx(0.5)


def test_tuning_repairs_a_bad_constant_and_skips_channels_without_evidence():
    jumpy = CHANNELS["goal_margin"]._replace(drift=0.05)
    steps = tune(
        REGULATIONS,
        MatchTable.of([scores_only(match) for match in history(5)]),
        {"goals": jumpy, "odds": CHANNELS["market_margin"]},
    )
    first, _, third = next(steps), next(steps), next(steps)
    assert list(first) == ["goals"] and first["goals"][0] == jumpy
    assert third["goals"][0].drift < 0.02 and third["goals"][1] < first["goals"][1] - 0.1


def test_the_constants_survive_being_printed():
    assert from_toml(to_toml(CHANNELS)) == CHANNELS


def test_a_swing_fades_by_the_date_of_the_match():
    pool, match = after(*history(1)[:100]), result(0, 1, 0, 0, day=60)
    soon, later = (preview(pool, match._replace(date=match.date + dt.timedelta(wait))) for wait in (0, 200))
    assert abs(later["home_blend_margin_swing"]) < abs(soon["home_blend_margin_swing"]) / 5
    assert later["home_blend_margin_variance"] > soon["home_blend_margin_variance"]
