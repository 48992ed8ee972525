"""One match stays one match when sources disagree on its ground, and a club that a source removes leaves the table."""

import datetime as dt

import pytest

from tests import world
from tests.world import CLUBS, Game, fixtures_csv, openfootball_json, results_csv

SEASON = world.season(2023)
GAME = next(game for game in SEASON[40:50] if game.home_goals != game.away_goals)
RETURN = next(game for game in SEASON if (game.away, game.home) == GAME[1:3])
WEEK = dt.timedelta(weeks=1)
RESULTS, SCHEDULE = world.season_path(2023), world.schedule_path(2023)


def switched(game):
    return Game(game.date, game.away, game.home, game.away_goals, game.home_goals)


def with_switched(games, *which):
    return [switched(game) if game in which else game for game in games]


def meetings(matchweek):
    rows = [row for row in matchweek.rows("matches") if {row["home"], row["away"]} == set(GAME[1:3])]
    return [
        Game(dt.date.fromisoformat(row["date"]), row["home"], row["away"], row["home_goals"], row["away_goals"])
        for row in rows
    ]


def unplayed(game):
    return Game(*game[:3])


def played(matchweek):
    return {row["club"]: row["played"] for row in matchweek.rows("table")}


@pytest.mark.parametrize("route", ["import", "download"])
def test_the_better_source_gives_the_ground_and_the_return_keeps_its_day(matchweek, route):
    take = matchweek.download if route == "download" else lambda _, text: matchweek.load(text, "--dates", "day-first")
    schedule = with_switched(SEASON, GAME, RETURN)
    matchweek.now = f"{GAME.date - dt.timedelta(1)}T12:00Z"
    take(RESULTS, results_csv(SEASON[:40]))
    take(SCHEDULE, openfootball_json(schedule, 2023, today=GAME.date))
    take(world.FIXTURES_PATH, fixtures_csv(SEASON[40:50]))
    assert meetings(matchweek) == [unplayed(GAME), unplayed(RETURN)]

    matchweek.now = f"{GAME.date + dt.timedelta(2)}T12:00Z"
    take(RESULTS, results_csv(SEASON[:50]))
    take(SCHEDULE, openfootball_json(schedule, 2023, today=GAME.date + WEEK))
    assert meetings(matchweek) == [GAME, unplayed(RETURN)]
    assert set(played(matchweek).values()) == {5} and len(matchweek.rows("matches")) == 380

    matchweek.now = None
    take(RESULTS, results_csv(SEASON))
    assert meetings(matchweek) == [GAME, RETURN]


@pytest.mark.parametrize("first", [True, False])
def test_two_rows_that_disagree_on_the_ground_are_one_match(matchweek, first):
    said = matchweek.load(results_csv([switched(GAME), *SEASON] if first else [*SEASON, switched(GAME)]))
    assert meetings(matchweek) == [GAME, RETURN]
    assert f"{GAME.away} v {GAME.home} on {GAME.date}: repeats a fixture" in said.err


@pytest.mark.parametrize("schedule", [True, False])
def test_both_results_count_when_a_source_puts_them_at_one_ground(matchweek, schedule):
    if schedule:
        matchweek.download(SCHEDULE, openfootball_json(SEASON, 2023))
    matchweek.download(RESULTS, results_csv(with_switched(SEASON, GAME)))
    assert meetings(matchweek) == [switched(GAME), RETURN]
    assert set(played(matchweek).values()) == {38}


def test_a_short_copy_or_an_import_that_mends_the_ground_doubles_nothing(matchweek):
    matchweek.download(RESULTS, results_csv(with_switched(SEASON, GAME)))
    matchweek.download(RESULTS, results_csv(SEASON[:60]))
    assert meetings(matchweek) == [GAME, RETURN]
    said = matchweek.load(results_csv([switched(GAME)]), "--dates", "day-first").out
    assert meetings(matchweek) == [switched(GAME), RETURN] and "at the other ground" in said


def test_the_two_legs_of_a_play_off_stay_two_matches(matchweek):
    first = Game(SEASON[-1].date + WEEK, CLUBS[0], CLUBS[1], 1, 0)
    matchweek.now = f"{first.date + dt.timedelta(1)}T12:00Z"
    matchweek.download(RESULTS, results_csv([*SEASON, first]))
    matchweek.download(world.FIXTURES_PATH, fixtures_csv([switched(first)._replace(date=first.date + dt.timedelta(3))]))
    assert [(row["stage"], row["status"]) for row in matchweek.rows("matches")[-2:]] == [
        ("playoff", "played"),
        ("playoff", "scheduled"),
    ]


EXPELLED = CLUBS[2]


def without_expelled(games):
    return [game for game in games if EXPELLED not in game]


@pytest.mark.parametrize(("before", "after"), [(200, 200), (200, 220), (30, 40)])
def test_a_club_that_two_downloads_lack_leaves_the_table_with_a_note(matchweek, server, before, after):
    matchweek.configure(
        first_season=2023, tables=f'[[deductions]]\nleague="E0"\nseason=2023\nclub="{EXPELLED}"\npoints=3'
    )
    matchweek.now = f"{SEASON[after].date}T08:00Z"
    server.files[SCHEDULE] = openfootball_json(SEASON, 2023, today=SEASON[before].date)
    server.files[RESULTS] = results_csv(SEASON[:before])
    matchweek.refresh()
    whole = matchweek.state()
    server.files[RESULTS] = results_csv(without_expelled(SEASON[:after]))
    matchweek.refresh()
    assert played(matchweek)[EXPELLED] == before // 10

    matchweek.refresh()
    counts = {
        club: sum(club in game for game in without_expelled(SEASON[:after])) for club in CLUBS if club != EXPELLED
    }
    assert played(matchweek) == counts
    assert len(matchweek.rows("matches")) == 342
    assert f"{EXPELLED} are no longer in the source's results" in matchweek("table").out
    matchweek("rebuild")
    assert played(matchweek) == counts

    server.files[RESULTS] = results_csv(SEASON[:before])
    matchweek.refresh()
    assert played(matchweek)[EXPELLED] == before // 10
    assert before != after or matchweek.state() == whole


def test_a_club_is_removed_although_only_an_import_ever_had_it(matchweek, server):
    matchweek.configure(first_season=2023, off=["openfootball"])
    matchweek.now = f"{SEASON[200].date}T08:00Z"
    matchweek.load(results_csv(SEASON[:100]))
    server.files[RESULTS] = results_csv(without_expelled(SEASON[:200]))
    sizes = [matchweek.refresh() and len(played(matchweek)) for _ in range(2)]
    assert sizes == [20, 19]


def test_one_download_that_lacks_a_club_or_a_lesser_source_that_does_removes_nothing(matchweek):
    full, short = results_csv(SEASON[:200]), results_csv(without_expelled(SEASON[:200]))
    for text in (full, short, full, short):
        matchweek.download(RESULTS, text)
        assert played(matchweek)[EXPELLED] == 20
    matchweek.download(RESULTS, full)
    for games in (SEASON, without_expelled(SEASON), without_expelled(SEASON)):
        matchweek.download(SCHEDULE, openfootball_json(games, 2023, today=SEASON[200].date))
    assert played(matchweek)[EXPELLED] == 20
