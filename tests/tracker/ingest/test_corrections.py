"""What users may say about a match or a table, and when."""

import datetime as dt

import pytest

from tests import world
from tests.world import CLUBS, fixtures_csv, results_csv

SEASON = world.season(2023, CLUBS[:12])
GAME = SEASON[-1]  # at 15:00, in winter


@pytest.mark.parametrize("options", [(), ("--awarded",), ("--date", GAME.date)])
def test_a_score_is_taken_only_once_the_match_can_have_ended(matchweek, options):
    matchweek.now = f"{GAME.date}T14:59Z"
    matchweek.load(fixtures_csv([GAME]))
    command = ("correct", GAME.home, GAME.away, "1-0", *options)
    assert "still to come" in matchweek(*command, status=2).err
    matchweek.now = f"{GAME.date}T15:30Z"
    assert "under way" in matchweek(*command, status=2).err
    assert matchweek.sql("SELECT home_goals FROM matches") == [(None,)]
    matchweek.now = f"{GAME.date}T17:00Z"
    matchweek(*command)
    assert [row["home_goals"] for row in matchweek.rows("matches")] == [1]


def test_a_match_that_was_brought_forward_takes_a_score_with_its_day(matchweek):
    matchweek.now, day = f"{GAME.date}T09:00Z", GAME.date - dt.timedelta(1)
    matchweek.load(fixtures_csv([GAME]))
    matchweek("correct", GAME.home, GAME.away, "1-0", "--date", day)
    assert [(row["date"], row["status"]) for row in matchweek.rows("matches")] == [(str(day), "played")]


def test_a_deduction_may_be_larger_than_any_seasons_points(matchweek):
    matchweek.now = f"{GAME.date}T09:00Z"
    rules = '[[rules]]\nleague = "england-1"\nclubs = 12\n'
    matchweek.configure(tables=f'{rules}[[deductions]]\nleague = "E0"\nseason = 2023\nclub = "Alderby"\npoints = 300')
    matchweek.load(results_csv(SEASON))
    last = matchweek.rows("table")[-1]
    assert (last["club"], last["points"]) == ("Alderby", 3 * last["won"] + last["drawn"] - 300)
    odds = next(row for row in matchweek.rows("season") if row["club"] == "Alderby")
    assert odds["p_relegation"] == 1 and last["points"] <= odds["points_mean"] <= last["points"] + 3


@pytest.mark.parametrize(
    ("old", "new"), [("La Coruna", "Dep. A Coruna"), ("Ath Madrid", "Atl. Madrid"), ("Vallecano", "Rayo Vallecano")]
)
def test_a_club_that_the_source_respells_keeps_its_history(matchweek, old, new):
    matchweek.load(results_csv(world.season(2017, [old, *CLUBS[:3]]), "SP1"))
    matchweek.load(results_csv(world.season(2024, [new, *CLUBS[3:6]]), "SP1"))
    assert len(matchweek.rows("history", new)) == 12
