"""How hard a side tries moves its matches' forecasts and not its strength, and each country learns its tiers' gap."""

import numpy as np
import pytest
from pytest import approx

from matchweek.football.records import Round, Stage
from matchweek.football.season.rules import Regulations
from matchweek.ratings.arrays import MatchTable
from matchweek.ratings.cup_ties import CupFixture, with_cup_loads
from matchweek.ratings.pool import COLUMNS, INPUTS, Pool
from matchweek.ratings.strengths.channels import CHANNELS
from matchweek.rulebook import Rulebook
from matchweek.sources.invented import round_robin
from tests.invented import prices, result, standing_of
from tests.shipped import CATALOGUE, REGULATIONS

CLUBS = 12
ROUNDS = 2 * (CLUBS - 1)
BEST = 0


def season(strengths, league="england-1", year=2020, resting=(), weaker_by=0.4):
    """A season priced by the clubs' strengths, which the stronger side always wins. BEST rests in some rounds."""
    matches = []
    for week, pairs in enumerate(round_robin(list(strengths))):
        today = strengths | ({BEST: strengths[BEST] - weaker_by} if week in resting else {})
        for home, away in pairs:
            gap = today[home] - today[away]
            odds = prices(np.exp([0.35 + gap, 0.1 - gap]))
            goals = (2, 1) if strengths[home] > strengths[away] else (1, 2)
            matches.append(result(home, away, *goals, 7 * week, league, year, odds=odds, closing=odds))
    return matches


def spread_out(clubs, mean=0.0):
    return dict(zip(clubs, mean + np.linspace(0.3, -0.3, len(clubs)), strict=True))


def rated(matches, ties=(), regulations=REGULATIONS):
    pool = Pool(regulations)
    pool.play(with_cup_loads(MatchTable.of(matches), ties))
    return pool


def strength(pool, club=BEST):
    return standing_of(pool, club, "england-1", 2020)[COLUMNS.index("league_strength")]


def preview(pool, match, ties=()):
    return dict(zip(INPUTS, pool.preview([match], ties)[0].tolist(), strict=True))


STRENGTHS = spread_out(range(CLUBS))


def test_easing_off_in_the_last_rounds_costs_far_less_strength_than_a_slump_in_midseason():
    def loss(rounds):
        played = CLUBS // 2 * rounds.stop
        return strength(rated(season(STRENGTHS)[:played])) - strength(rated(season(STRENGTHS, resting=rounds)[:played]))

    slump, easing_off = loss(range(8, 11)), loss(range(ROUNDS - 3, ROUNDS))
    assert slump > 0.25 and easing_off < slump / 3


def test_a_side_that_has_eased_off_is_expected_to_again_but_not_in_a_playoff():
    before_last = CLUBS // 2 * (ROUNDS - 1)
    trying, resting = (rated(season(STRENGTHS, resting=weeks)[:before_last]) for weeks in ((), range(18, ROUNDS)))
    last = result(BEST, 5, 0, 0, 7 * ROUNDS)
    assert preview(resting, last)["blend_margin_motivation"] < preview(trying, last)["blend_margin_motivation"] - 0.15
    assert preview(resting, last._replace(stage=Stage.PLAYOFF))["blend_margin_motivation"] == 0


def test_the_summer_wipes_out_a_sides_effort():
    pool = rated(season(STRENGTHS, resting=range(18, ROUNDS)))
    assert preview(pool, result(BEST, 5, 0, 0, season=2021))["blend_margin_motivation"] == approx(0, abs=0.001)


def test_resting_players_before_a_semi_final_moves_the_forecast_and_hardly_the_strength():
    played, week = CLUBS // 2 * 11, 10
    usual, resting = season(STRENGTHS)[:played], season(STRENGTHS, resting=[week], weaker_by=0.1)[:played]
    match = next(match for match in usual[-CLUBS // 2 :] if BEST in (match.home, match.away))
    ties = [CupFixture(BEST, match.date.toordinal() + 3, Round.SEMI_FINAL)]
    full = strength(rated(usual))
    assert abs(full - strength(rated(resting, ties))) < (full - strength(rated(resting))) / 3

    before, fixture = rated(usual[: -CLUBS // 2]), match._replace(home=BEST, away=5)
    lower = preview(before, fixture)["blend_margin"] - preview(before, fixture, ties)["blend_margin"]
    assert lower == approx(-CHANNELS["blend_margin"].cup_load, abs=1e-5) and lower > 0.1


@pytest.mark.parametrize(
    ("days_to_tie", "cup_round", "load"),
    [
        (3, Round.SEMI_FINAL, 1),
        (5, Round.GROUP, 0.12),
        (6, Round.FINAL, 0),
        (-3, Round.GROUP, 0.36),
        (-5, Round.FINAL, 0),
    ],
)
def test_a_tie_loads_only_its_own_club_in_the_days_around_it(days_to_tie, cup_round, load):
    match = result(1, 2, 0, 0)
    ties = [CupFixture(2, match.date.toordinal() + days_to_tie, cup_round)]
    assert with_cup_loads(MatchTable.of([match]), ties).cup_load.tolist() == [[0, load]]


def test_the_races_are_those_of_the_leagues_rules():
    rules = {"league": "england-1", "champions_league": 2, "europe": 3, "relegation": 1, "relegation_playoff": 2}
    regulations = Regulations(CATALOGUE, Rulebook.model_validate({"rules": [rules]}))
    first_half = season(STRENGTHS)[: CLUBS // 2 * (CLUBS - 1)]  # each club has 3 points more than the next
    row = preview(rated(first_half, regulations=regulations), result(5, 6, 0, 0, 100))
    cushions = [row[f"home_{race}_cushion"] for race in ("title", "top", "europe", "safety", "drop")]
    assert cushions == [-15, -12, -9, 12, 18] and row["home_remaining"] == CLUBS - 1


def two_tiers(country, first_club, gap):
    """Six seasons in which the second tier's average side is `gap` below the first's, and two clubs change places."""
    order, matches = list(range(first_club, first_club + 2 * CLUBS)), []
    for year in range(2020, 2026):
        for tier, clubs in ((1, order[:CLUBS]), (2, order[CLUBS:])):
            matches += season(spread_out(clubs, (1 - tier) * gap), f"{country}-{tier}", year)
        order[CLUBS - 2 : CLUBS + 2] = [*order[CLUBS : CLUBS + 2], *order[CLUBS - 2 : CLUBS]]
    return matches


def test_a_country_learns_the_gap_between_its_tiers_from_the_clubs_that_change_tier():
    matches = two_tiers("england", 0, 0.6)
    below = Pool(REGULATIONS).play(MatchTable.of(matches)).after[:, 0, COLUMNS.index("below_top_tier")]
    by_season = {(match.league, match.season): gap for match, gap in zip(matches, below, strict=True)}
    gaps = [by_season["england-2", year] for year in range(2020, 2026)]
    assert gaps[:2] == approx([CHANNELS["blend_margin"].tier_gap] * 2)
    assert (np.diff(gaps[1:]) > 0.01).all()  # its movers change by about 1.3 goals
    assert {gap for (league, _), gap in by_season.items() if league == "england-1"} == {0}


def test_two_tiers_meet_across_the_gap_that_the_ranking_uses():
    pool, match = rated(two_tiers("england", 0, 0.6)), result(0, 2 * CLUBS - 1, 0, 0, 7 * (ROUNDS - 1), season=2025)
    upper, lower = (
        dict(zip(COLUMNS, standing_of(pool, club, league, 2025), strict=True))
        for club, league in ((match.home, "england-1"), (match.away, "england-2"))
    )
    row = preview(pool, match._replace(stage=Stage.PLAYOFF))
    in_ranking = upper["league_strength"] - (lower["league_strength"] - lower["below_top_tier"])
    assert row["blend_margin"] - row["blend_margin_base"] == approx(in_ranking, abs=1e-4)
