"""Numbers as a reader sees them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from matchweek.football.season.bands import Band
from matchweek.predictor.evaluation.baselines import AVERAGE_ODDS, CLOSING_ODDS
from matchweek.report.contents.issue import ForecasterScore, TrackRecord
from matchweek.report.contents.stories import verdict
from matchweek.report.text.wording import band_words, ordinal, percent, shares, signed
from tests.shipped import REGULATIONS


@given(st.lists(st.floats(1e-6, 1), min_size=3, max_size=3))
def test_a_matchs_percentages_add_up_to_100_and_call_nothing_certain(weights):
    whole, exact = shares(weights), [100 * weight / sum(weights) for weight in weights]
    assert sum(whole) == 100 and min(whole) >= 1
    assert whole == pytest.approx(exact, abs=1 if min(exact) >= 1 else 2)


def test_the_spare_point_goes_to_the_largest_remainder():
    assert shares((0.334, 0.333, 0.333)) == [34, 33, 33]
    assert shares((0.456, 0.277, 0.267)) == [45, 28, 27]


def test_only_certainty_reads_0_or_100():
    chances = (0, 1e-9, 0.005, 0.006, 0.994, 0.996, 1)
    assert [*map(percent, chances)] == ["0%", "<1%", "<1%", "1%", "99%", ">99%", "100%"]


def test_signs_and_ordinals():
    assert (signed(3), signed(-0.26, 1), signed(-0.04, 1)) == ("+3", "−0.3", "0.0")
    assert [*map(ordinal, (1, 2, 3, 11, 13, 21))] == ["1st", "2nd", "3rd", "11th", "13th", "21st"]


@pytest.mark.parametrize(
    ("matches", "gap", "words"),
    [(50, -0.01, "too few"), (900, -0.001, "level"), (900, 0.003, "worse"), (900, -0.003, "better")],
)
def test_the_verdict_claims_no_more_than_the_sample_shows(matches, gap, words):
    assert words in verdict(TrackRecord("", [ForecasterScore(AVERAGE_ODDS, matches, 0.2, 1, 0.5, gap, 0.002)], [], []))


@pytest.mark.parametrize(
    ("gap", "ending"),
    [
        (0.003, "The closing odds, taken at kick-off, beat Matchweek."),
        (0.0004, "beat Matchweek, though by less than the margin of error."),
        (-0.003, "Matchweek beat the closing odds, taken at kick-off."),
    ],
)
def test_the_verdict_says_how_the_closing_odds_did(gap, ending):
    gaps = {AVERAGE_ODDS: 0, CLOSING_ODDS: gap}
    scores = [ForecasterScore(odds, 900, 0.2, 1, 0.5, gaps[odds], 0.002) for odds in gaps]
    said = verdict(TrackRecord("", scores, [], []))
    assert "average odds are level" in said and said.endswith(ending)


def test_a_place_in_europe_is_not_run_together_with_the_leagues_name():
    league = REGULATIONS.catalogue["england-1"]
    chances = [band_words(band, league, named=True).chance for band in (Band.TITLE, Band.CHAMPIONS_LEAGUE)]
    assert chances == ["Premier League title chance", "Champions League qualification chance"]
