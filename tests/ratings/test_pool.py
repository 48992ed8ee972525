"""What the stored ratings rely on: a fold that depends on nothing but the matches, and resumes exactly."""

import datetime as dt
import random
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from matchweek.ratings.membership import Membership
from matchweek.ratings.pool import COLUMNS, INPUTS, Pool
from tests.invented import days, fold, history, play, result, standing_of
from tests.shipped import REGULATIONS

# Anything a bad source might say: clubs twice in a day, in two tiers at once, and seasons that overlap or are missing.
muddles = st.lists(
    st.builds(
        lambda clubs, *rest: result(*clubs[:2], *rest),
        st.permutations(range(7)),
        st.integers(0, 3),
        st.integers(0, 3),
        st.sampled_from([0, 1, 2, 150, 365, 366]),
        st.sampled_from(["england-1", "england-2"]),
        st.sampled_from([2020, 2021, 2022, 2025]),
    ),
    min_size=1,
    max_size=40,
).map(lambda matches: [match._replace(id=number) for number, match in enumerate(matches)])


def by_match(rated):
    return {each.match.id: (each.prematch.tobytes(), each.home, each.away) for each in rated}


def disguised(matches, shuffler):
    clubs = dict(enumerate(shuffler.sample(range(100, 200), 40)))
    renamed = [match._replace(home=clubs[match.home], away=clubs[match.away]) for match in matches]
    return shuffler.sample(renamed, len(renamed))


def test_neither_order_nor_ids_change_a_bit():
    assert by_match(fold(disguised(history(3), random.Random(0)))) == by_match(fold(history(3)))


@pytest.mark.filterwarnings("error")
@given(muddles, st.randoms())
def test_muddled_data_still_folds_one_way_to_finite_ratings(matches, shuffler):
    rated = fold(matches)
    always = [place for place, name in enumerate(COLUMNS) if not name.startswith("market")]
    assert all(
        np.isfinite([*each.prematch, *np.array([each.home, each.away], float)[:, always].flat]).all() for each in rated
    )
    assert by_match(fold(disguised(matches, shuffler))) == by_match(rated)


@pytest.mark.parametrize("resume_every", [1, 17])
def test_a_loaded_pool_goes_on_exactly_as_the_dumped_one_would(resume_every):
    pool, rated = Pool(REGULATIONS), []
    for number, day in enumerate(days(history(3))):
        if number % resume_every == 0:
            pool = Pool.load(REGULATIONS, pool.dump("england"))
        rated += play(pool, day)
    assert by_match(rated) == by_match(fold(history(3)))


def test_a_preview_is_the_row_that_playing_gives_and_changes_nothing():
    pool = Pool(REGULATIONS)
    for day in days(history(2)):
        state = pool.dump("england")
        previews = pool.preview([match.unplayed() for match in day])
        pool.preview([result(0, 99, 0, 0, league="england-3", season=2022).unplayed()])
        standing_of(pool, 98, "england-1", 2023)
        assert pool.dump("england") == state
        rated = play(pool, day)
        assert np.array_equal(previews, [each.prematch for each in rated])
        assert rated[0].home == standing_of(pool, day[0].home, day[0].league, day[0].season)
    assert previews.shape == (len(day), len(INPUTS)) and len(rated[0].home) == len(COLUMNS)


@given(muddles | st.just(history(3)), st.integers(0, 400))
@pytest.mark.slow
def test_many_days_at_once_give_the_same_bits_as_one_at_a_time(matches, cut):
    at_once, daily = Pool(REGULATIONS), Pool(REGULATIONS)
    parts = days(matches)[:cut], days(matches)[cut:]
    rated = [each for part in parts for each in play(at_once, [match for day in part[::-1] for match in day])]
    assert by_match(rated) == by_match(each for day in days(matches) for each in play(daily, day))
    assert at_once.dump("england") == daily.dump("england")


def test_leagues_on_different_days_share_steps_and_keep_their_bits(monkeypatch):
    midweek = [
        match._replace(date=match.date + dt.timedelta(3)) if match.league == "england-2" else match
        for match in history(2)
    ]
    midweek.append(result(13, 14, 0, 2, day=100)._replace(id=0))  # across the tiers, in mid-season
    daily = Pool(REGULATIONS)
    expected = by_match(each for day in days(midweek) for each in play(daily, day))
    steps, record = [], Membership.record
    monkeypatch.setattr(Membership, "record", lambda *arguments: steps.append(record(*arguments)))
    assert by_match(fold(midweek)) == expected
    assert len(steps) < 0.6 * len(days(midweek))


def abroad(matches, country, shift):
    """The same matches between other clubs of another country, some days later."""
    return [
        match._replace(
            id=match.id + 10_000 * shift,
            league=match.league.replace("england", country),
            date=match.date + dt.timedelta(shift),
            home=match.home + 100 * shift,
            away=match.away + 100 * shift,
        )
        for match in matches
    ]


@settings(max_examples=40)
@given(muddles | st.just(history(2)), muddles, muddles, st.integers(0, 40))
def test_other_countries_in_the_pool_change_no_bit(english, spanish, italian, cut):
    countries = {"england": english, "spain": abroad(spanish, "spain", 1), "italy": abroad(italian, "italy", 2)}
    alone = {country: Pool(REGULATIONS) for country in countries}
    expected = [each for country, matches in countries.items() for each in fold(matches, alone[country])]

    together, rated = Pool(REGULATIONS), []
    for part in (slice(cut), slice(cut, None)):
        rated += play(together, [match for each in countries.values() for day in days(each)[part] for match in day])
        together = Pool.load(REGULATIONS, *(together.dump(country) for country in reversed(countries)))
    assert by_match(rated) == by_match(expected)
    assert all(together.dump(country) == pool.dump(country) for country, pool in alone.items())


def test_a_day_already_played_is_refused():
    pool = Pool(REGULATIONS)
    play(pool, [result(1, 2, 0, 0, day=5)])
    with pytest.raises(ValueError, match="not after"):
        play(pool, [result(3, 4, 0, 0, day=6), result(3, 4, 0, 0, day=5)])


def test_the_state_does_not_grow_with_history():
    pool, sizes = Pool(REGULATIONS), []
    for season in range(2020, 2030):
        clubs = range(4 * season, 4 * season + 8, 2)  # half of them new each season
        fold([result(club, club + 1, 1, 0, day, season=season) for club in clubs for day in (0, 200)], pool)
        sizes.append(len(pool.dump("england")))
    assert sizes[-1] < sizes[2] * 1.05


def test_ratings_features_and_scoring_load_neither_torch_nor_pandas():
    modules = ", ".join(
        f"matchweek.{name}" for name in ("ratings.pool", "predictor.features", "tracker.evaluate.record")
    )
    code = f"import sys, {modules}; print(sorted({{'torch', 'pandas'}} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "[]\n"
