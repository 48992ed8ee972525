"""Stored ratings always equal those of a rebuild, without being recomputed from the start."""

import datetime as dt

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from matchweek.dependencies import Derived
from matchweek.ratings.pool import Pool
from matchweek.store.derived import ratings
from tests import world
from tests.program import Program
from tests.world import CLUBS, results_csv

TOP, BELOW = CLUBS[:4], CLUBS[4:8]
# Two tiers over two seasons, with a club going each way between them.
FILES = {
    ("E0", 2022): world.season(2022, TOP),
    ("E1", 2022): world.season(2022, BELOW),
    ("E0", 2023): world.season(2023, (*TOP[:3], BELOW[0])),
    ("E1", 2023): world.season(2023, (TOP[3], *BELOW[1:])),
}


@st.composite
def arrivals(draw):
    """Parts of the files in any order, some repeated and some first wrong, such that the truth comes last."""
    wrong, right = [], []
    for (division, _), games in FILES.items():
        shuffled = draw(st.permutations(games))
        cut = draw(st.integers(1, len(games) - 1))
        slips = [
            game._replace(home_goals=draw(st.integers(0, 5)), date=game.date + dt.timedelta(draw(st.integers(-3, 3))))
            for game in draw(st.lists(st.sampled_from(games), max_size=3, unique=True))
        ]
        wrong += [results_csv(slips, division)] * bool(slips)
        right += [results_csv(shuffled[:cut], division), results_csv(shuffled[cut:], division)]
    return draw(st.permutations(wrong)) + draw(
        st.permutations(right + draw(st.lists(st.sampled_from(right), max_size=2)))
    )


@pytest.mark.parametrize("orders", [12, pytest.param(200, marks=pytest.mark.long)])
def test_any_order_of_arrival_gives_the_ratings_of_a_rebuild(tmp_path_factory, orders):
    clean = Program(tmp_path_factory.mktemp("clean") / "home")
    for (division, _), games in FILES.items():
        clean.load(results_csv(games, division))
    expected = clean.state()
    assert len(expected["history"]) == 96

    @settings(max_examples=orders)
    @given(arrivals())
    def check(texts):
        matchweek = Program(tmp_path_factory.mktemp("online") / "home")
        for text in texts:
            matchweek.load(text, "--dates", "day-first")
        online = matchweek.state()
        matchweek("rebuild")
        assert online == matchweek.state() == expected

    check()


def test_a_new_round_plays_only_itself_and_a_late_result_only_its_season(matchweek, monkeypatch):
    season = world.season(2023)
    matchweek.load(results_csv(world.season(2022)))
    matchweek.load(results_csv(season[:99]))
    played = []
    play = Pool.play
    monkeypatch.setattr(Pool, "play", lambda pool, matches: played.extend(matches.id) or play(pool, matches))

    def replayed(games):
        played.clear()
        matchweek.load(results_csv(games))
        return len(played)

    assert replayed(season[:100]) == 10
    assert replayed(season[:110]) == 10
    assert replayed(season[:110]) == 0
    assert replayed([season[0]._replace(home_goals=9), *season[1:110]]) == 110


def test_results_after_the_clock_count_as_unplayed_whichever_way_it_moves(matchweek, tmp_path):
    season = world.season(2023)
    cut = Program(tmp_path / "cut")
    cut.load(results_csv(season[:50]))
    during = f"{season[50].date}T15:00Z"

    matchweek.load(results_csv(season))
    whole, history = matchweek.state(), matchweek.rows("history", "Alderby")
    matchweek.now = during
    assert matchweek.without_ids("ratings") == cut.without_ids("ratings")
    assert matchweek.without_ids("history", "Alderby") == cut.without_ids("history", "Alderby")
    assert [row["status"] for row in matchweek.rows("matches")] == ["played"] * 50 + ["scheduled"] * 330

    matchweek.refresh()
    assert matchweek.state()["history"] == cut.state()["history"]
    matchweek.now = None
    assert matchweek.without_ids("ratings") == whole["ratings"]
    assert matchweek.rows("history", "Alderby") == history
    matchweek.refresh()
    assert matchweek.state() == whole


def test_ratings_on_a_day_are_those_after_its_matches(matchweek):
    season = world.season(2023)
    matchweek.load(results_csv(season))
    on_the_day = {row["club"]: row["elo"] for row in matchweek.rows("ratings", "--on", season[50].date)}
    assert on_the_day["Kelsall"] == matchweek.rows("history", "Kelsall")[5]["elo"]


def test_old_seasons_keep_few_checkpoints_and_can_still_be_asked_about_and_corrected(matchweek):
    seasons = {year: world.season(year, TOP) for year in range(2009, 2019)}
    for games in seasons.values():
        matchweek.load(results_csv(games))
    julys = matchweek.sql("SELECT day FROM checkpoint WHERE kept ORDER BY day")
    assert julys == [(f"{year}-07-01",) for year in (2012, 2016, 2017, 2018)]

    day = str(seasons[2015][-1].date)
    on_the_day = {row["club"]: row["elo"] for row in matchweek.rows("ratings", "--on", day)}
    assert on_the_day == {row["club"]: row["elo"] for row in matchweek.rows("history", *TOP) if row["date"] <= day}

    before = matchweek.state()
    matchweek.load(results_csv([seasons[2015][0]._replace(home_goals=9), *seasons[2015][1:]]))
    corrected = matchweek.state()
    matchweek("rebuild")
    assert before != corrected == matchweek.state()


def test_a_change_to_the_rating_code_regenerates_the_tables(matchweek, monkeypatch):
    matchweek.load(results_csv(world.season(2023, TOP)))
    before = matchweek.state()
    matchweek.sql("UPDATE rating SET elo_steps = 0")
    assert matchweek.state() != before
    monkeypatch.setattr(ratings, "RATINGS", Derived(made_by=()))
    assert matchweek.state() == before
