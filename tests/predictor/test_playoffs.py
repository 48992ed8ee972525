"""Play-offs and deciding matches, against cases whose answer is known."""

import datetime as dt
from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

from matchweek.errors import UsageError
from matchweek.football.records import Match, Stage, Status
from matchweek.football.season.bands import Band
from matchweek.football.season.playoffs import playoff_between
from matchweek.football.season.tables import SeasonState
from matchweek.predictor.features import Examples
from matchweek.ratings.pool import INPUTS
from matchweek.simulation.assumed_results import AssumedResult
from matchweek.simulation.season_odds import ClubOdds
from matchweek.simulation.simulator import Boundary, Simulator, Tier, every_pairing
from matchweek.simulation.summary import completed
from tests.football.test_tables import season_state
from tests.predictor.test_simulation import LAST_DAY, certain, poisson
from tests.shipped import CATALOGUE, REGULATIONS

DAY = dt.date(2025, 5, 1)
EVEN = poisson(1.3, 1.3)


def examples(pairs):
    matches = [Match(0, "", 2024, DAY, *pair[:2]) for pair in pairs]
    return Examples(matches, np.zeros((len(matches), len(INPUTS)), np.float32))


def tier_of(state):
    remaining = state.remaining()
    return Tier(
        CATALOGUE[state.league].tier, state, remaining, examples(remaining), examples(every_pairing(state.clubs))
    )


def tier(league, season=2024, *, finished=True, **changes):
    """Club 203 is third in tier 2. In a finished season each club has beaten all below it, and so leads by 6."""
    rules = REGULATIONS.rules(league, season)
    clubs = [100 * CATALOGUE[league].tier + place for place in range(1, rules.clubs + 1)]
    matches = [
        Match(0, league, season, DAY, home, away, Status.PLAYED, int(home < away), int(home > away))
        for home, away in every_pairing(clubs)
    ]
    return tier_of(SeasonState(league, season, rules, clubs, matches * finished, **changes))


def chances(own, boundaries=(), unbeatable=None):
    def scorelines(fixtures):
        sides = ((match.home, match.away) for match in fixtures.matches)
        return np.array([{home: certain(2, 0), away: certain(0, 2)}.get(unbeatable, EVEN) for home, away in sides])

    odds = Simulator(scorelines, 4000, 0.03).season_odds(own, boundaries)
    return {each.club: each.chances for each in odds.club_odds}


def overall(upper, lower, results=(), unbeatable=None, assumed=()):
    """Each club's chance of going down from the upper tier, or up from the lower."""
    playoff = playoff_between(upper and upper.state.rules, lower and lower.state.rules)
    across = every_pairing(upper.state.clubs, lower.state.clubs) if upper and lower else ()
    played = [
        Match(0, "", 2024, DAY + dt.timedelta(day), home, away, Status.PLAYED, *score, stage=Stage.PLAYOFF)
        for day, (home, away, *score) in enumerate(results)
    ]
    boundary = Boundary(playoff, upper, lower, examples(across), played, assumed)
    return {
        club: each[band]
        for side, band in ((upper, Band.RELEGATED), (lower, Band.PROMOTED))
        if side
        for club, each in chances(side, [boundary], unbeatable).items()
    }


@pytest.mark.parametrize(
    ("season", "expected"), [(2024, [1, 1, *[1 / 4] * 4, 0, 0, 0]), (2026, [1, 1, 1 / 4, 1 / 4, *[1 / 8] * 4, 0])]
)
def test_the_championship_has_each_seasons_bracket(season, expected):
    assert list(overall(None, tier("england-2", season)).values())[:9] == approx(expected, abs=0.025)


def test_frances_ladder_ends_against_the_tier_above():
    found = overall(tier("france-1"), tier("france-2"))
    assert [found[club] for club in (116, 203, 204, 205)] == approx([1 / 2, 1 / 4, 1 / 8, 1 / 8], abs=0.025)


def test_the_model_forecasts_the_play_off():
    assert overall(None, tier("england-2"), unbeatable=206)[206] == 1


@pytest.mark.parametrize("country", ["germany", "france", "scotland"])
def test_as_many_go_up_as_come_down(country):
    found = overall(tier(f"{country}-1", finished=False), tier(f"{country}-2", finished=False))
    down, up = (sum(p for club, p in found.items() if club // 100 == level) for level in (1, 2))
    assert down == approx(up, abs=1e-6) and 0.2 < down % 1 < 0.9


def test_results_count_once_they_are_known():
    first_legs = [(206, 203, 9, 0), (205, 204, 0, 0)]
    assert overall(None, tier("england-2"), first_legs)[203] < 0.002
    # 204 and 205 finish level, and the final shows who won the shoot-out.
    found = overall(None, tier("england-2"), [*first_legs, (203, 206, 1, 0), (204, 205, 1, 1), (206, 205, 0, 1)])
    assert [found[club] for club in (203, 204, 205, 206)] == [0, 0, 1, 0]


def test_a_stand_in_plays_for_a_tier_that_is_not_stored():
    assert 0.2 < overall(tier("germany-1"), None)[116] < 0.35
    assert overall(tier("germany-1"), None, [(999, 116, 2, 0), (116, 999, 1, 0)])[116] == 1


def test_a_verdict_settles_both_tiers():
    found = overall(tier("germany-1", relegated=[116]), tier("germany-2"))
    assert (found[116], found[203]) == (1, 1)


def test_serie_bs_play_out_needs_close_clubs_and_a_draw_saves_the_higher():
    assert overall(tier("italy-2"), None)[216] == 0
    assert 0.35 < overall(tier("italy-2", deducted={216: 3}), None)[216] < 0.45


@pytest.mark.parametrize(("unbeatable", "title"), [("A", 0), ("B", 1), ("C", 0.5)])
def test_a_deciding_match_is_forecast(unbeatable, title):
    level = tier_of(season_state("italy-1", 2023, f"{LAST_DAY} BC 1-0"))
    assert chances(level, unbeatable=ord(unbeatable))[ord("B")][Band.TITLE] == approx(title, abs=0.03)


def test_odds_stored_without_a_band_get_it_from_their_positions():
    state = tier("england-2").state
    state = replace(state, rules=replace(state.rules, europe=3))
    stored = ClubOdds(201, 9, 20, 80, 70, 90, {Band.PROMOTION: 0.4}, [0.2, 0.2, 0.2, 0.2, *[0.01] * 20])
    found = completed(stored, state).chances
    assert (found[Band.EUROPE], found[Band.PROMOTED]) == approx((0.6, 0.4 + 0.42 / 4))


def test_results_of_a_play_off_can_be_supposed():
    def promoted(*assumed, results=()):
        return overall(None, tier("england-2"), results, assumed=assumed)

    assert promoted(AssumedResult(206, 203, 1, (9, 0)))[203] < 0.002
    assert 0.05 < promoted(AssumedResult(203, 206, -1))[203] < 0.15
    assert promoted(AssumedResult(203, 206, 0), results=[(206, 203, 1, 0)])[203] == 0
    semi_finals = [AssumedResult(club, 409 - club, 1, leg=leg) for club in (204, 206) for leg in (1, 2)]
    assert promoted(*semi_finals, AssumedResult(206, 204, 1))[206] == 1
    with pytest.raises(UsageError, match="no such match to come"):
        promoted(AssumedResult(203, 204, 1))  # only if both reach the final
    with pytest.raises(UsageError, match="contradicts"):
        promoted(AssumedResult(203, 206, 1), AssumedResult(203, 206, 0, leg=2), results=[(206, 203, 1, 0)])
