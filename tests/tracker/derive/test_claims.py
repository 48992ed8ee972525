"""How the sources' claims become matches."""

import datetime as dt
import json

import pytest

from matchweek.store import claims
from tests import world
from tests.world import CLUBS, fixtures_csv, football_data_org_json, openfootball_json, results_csv

SEASON = world.season(2023)
GAME = SEASON[42]
WEEK = dt.timedelta(weeks=1)
RESULTS, SCHEDULE = world.season_path(2023), world.schedule_path(2023)


def match(matchweek, game=GAME):
    (found,) = [row for row in matchweek.rows("matches") if (row["home"], row["away"]) == game[1:3]]
    return found


def score(matchweek, game=GAME):
    return tuple(match(matchweek, game)[column] for column in ("status", "home_goals", "away_goals"))


def changed(games=SEASON, **values):
    return [game._replace(**values) if game == GAME else game for game in games]


def without(games=SEASON):
    return [game for game in games if game != GAME]


def test_each_source_outranks_the_next_whichever_comes_first(matchweek):
    matchweek.load(results_csv(changed(home_goals=6, away_goals=0)))
    matchweek.load(openfootball_json(changed(home_goals=5, away_goals=0, date=GAME.date + 9 * WEEK), 2023))
    assert score(matchweek) == ("played", 6, 0) and match(matchweek)["date"] == str(GAME.date)
    matchweek.load(football_data_org_json(changed(home_goals=7, away_goals=0), 2023))
    assert score(matchweek) == ("played", 7, 0)
    assert len(matchweek.rows("matches")) == 380


def test_a_result_beats_a_better_sources_fixture(matchweek):
    matchweek.load(football_data_org_json(SEASON, 2023, today=GAME.date))
    matchweek.load(results_csv(SEASON[:50]))
    assert score(matchweek) == ("played", *GAME[3:])


def test_a_provisional_result_is_dropped_once_a_better_source_has_passed_it_by(matchweek):
    matchweek.load(openfootball_json(SEASON, 2023, today=GAME.date + WEEK))
    matchweek.load(results_csv(without(SEASON[:50])))
    assert score(matchweek) == ("played", *GAME[3:])
    matchweek.load(results_csv(without(SEASON[:60])))
    assert score(matchweek) == ("postponed", None, None)


def test_a_postponed_match_keeps_its_id(matchweek):
    matchweek.load(openfootball_json(SEASON, 2023, today=GAME.date, suffix=""))
    before = match(matchweek)
    assert before["kickoff"] is None
    replayed = GAME._replace(date=dt.date(2023, 10, 24))
    matchweek.load(results_csv(without(SEASON[:100])))
    matchweek.load(fixtures_csv([replayed]))
    odds = {"odds_home": 2.1, "odds_draw": 3.4, "odds_away": 3.6}
    assert match(matchweek) == before | odds | {"date": "2023-10-24", "kickoff": "2023-10-24T14:00:00Z"}
    matchweek.load(results_csv([*without(SEASON[:100]), replayed]))
    matchweek("rebuild")
    assert (match(matchweek)["match_id"], match(matchweek)["status"]) == (before["match_id"], "played")


def test_football_data_org_calls_off_a_fixture_that_the_others_still_list(matchweek):
    matchweek.load(fixtures_csv(SEASON[40:50]))
    matchweek.load(football_data_org_json(SEASON, 2023, today=GAME.date, statuses={GAME[1:3]: "POSTPONED"}))
    assert score(matchweek) == ("postponed", None, None)


def test_an_awarded_match_counts_in_the_table_but_not_in_ratings(matchweek):
    matchweek.load(results_csv(SEASON[:50]))
    matchweek.load(football_data_org_json(SEASON[:50], 2023, statuses={GAME[1:3]: "AWARDED"}))
    assert score(matchweek)[0] == "awarded"
    assert {row["played"] for row in matchweek.rows("table")} == {5}
    assert len(matchweek.rows("history", GAME.home)) == 4


def test_a_complete_copy_withdraws_a_vanished_match_which_returns_under_its_id(matchweek):
    matchweek.download(RESULTS, results_csv(SEASON))
    before = matchweek.rows("matches")
    matchweek.download(RESULTS, results_csv(without()))
    assert len(matchweek.rows("matches")) == 379
    matchweek.download(RESULTS, results_csv(SEASON))
    assert matchweek.rows("matches") == before


@pytest.mark.parametrize("season", [results_csv(without()), results_csv(changed(home_goals=None, away_goals=None))])
@pytest.mark.parametrize("added_first", [True, False])
def test_a_result_added_to_fill_a_gap_outlasts_the_copies_that_lack_it(matchweek, server, season, added_first):
    for text in [results_csv([GAME]), season][:: 1 if added_first else -1]:
        matchweek.load(text, "--dates", "day-first")
    assert "Nothing in them was new" in matchweek.load(season).out
    server.files[world.season_path(2023)] = season.encode()
    matchweek.refresh()
    assert score(matchweek) == ("played", *GAME[3:]) and len(matchweek.rows("matches")) == 380
    matchweek.load(results_csv(changed(home_goals=7, away_goals=7)))
    assert score(matchweek) == ("played", 7, 7)


@pytest.mark.parametrize(
    "copy",
    [
        results_csv(SEASON[:-3]),
        results_csv(SEASON[::2]),
        results_csv(SEASON[100:]),
        results_csv(changed(home_goals="x")),
        results_csv(SEASON)[:-25],
        results_csv([game for game in SEASON if not set(CLUBS[:3]) & set(game[1:3])]),
    ],
    ids=["last rows cut", "every other row", "first rows cut", "a bad row", "cut within a row", "three clubs gone"],
)
def test_a_short_or_damaged_copy_deletes_nothing(matchweek, copy):
    matchweek.download(RESULTS, results_csv(SEASON))
    before = matchweek.state()
    matchweek.download(RESULTS, copy)
    matchweek.download(RESULTS, copy)
    assert matchweek.state() == before


def test_an_old_schedule_does_not_undo_results(matchweek):
    matchweek.load(openfootball_json(SEASON, 2023))
    before = matchweek.state()
    matchweek.load(openfootball_json(SEASON, 2023, today=GAME.date))
    assert matchweek.state() == before


def test_a_source_that_respells_every_club_doubles_nothing(matchweek):
    matchweek.download(SCHEDULE, openfootball_json(SEASON, 2023, today=GAME.date, suffix=""))
    matchweek.download(SCHEDULE, openfootball_json(SEASON, 2023, today=GAME.date + WEEK, suffix=" Town"))
    with matchweek.opened().read() as session:
        assert list(map(len, claims.of_season(session, "england-1", 2023).values())) == [380]
    assert len(matchweek.rows("matches")) == 380


def test_a_fixture_list_keeps_past_fixtures_and_withdraws_a_called_off_one(matchweek):
    matchweek.now = f"{GAME.date - dt.timedelta(2)}T12:00Z"
    matchweek.download(world.FIXTURES_PATH, fixtures_csv(SEASON[30:40]))
    matchweek.download(world.FIXTURES_PATH, fixtures_csv(SEASON[40:50]))
    matchweek.download(world.FIXTURES_PATH, fixtures_csv(SEASON[40:42]))
    assert len(matchweek.rows("matches")) == 20
    matchweek.download(world.FIXTURES_PATH, fixtures_csv(without(SEASON[40:50])))
    assert len(matchweek.rows("matches")) == 19


@pytest.mark.parametrize("days", [0, 3])
def test_a_repeated_fixture_is_set_aside_until_the_source_mends_it(matchweek, days):
    matchweek.now = "2024-01-01T00:00Z"
    games = [game for game in SEASON if game.date.year == 2023]
    result = matchweek.load(results_csv([*games, GAME._replace(date=GAME.date + dt.timedelta(days))]))
    assert "repeats a fixture" in result.err and "repeats a fixture" in matchweek("status").out
    assert len(matchweek.rows("matches")) == len(games)
    matchweek.load(results_csv(games))
    assert "repeats" not in matchweek("status").out
    assert match(matchweek)["date"] == str(GAME.date)


def test_a_score_dated_in_the_future_is_set_aside_until_the_source_mends_it(matchweek):
    today = dt.datetime.now(dt.UTC).date()
    past, future = (game._replace(date=today + dt.timedelta(days)) for game, days in zip(SEASON, (-1, 2), strict=False))
    options = ("--dates", "day-first")
    assert "in the future" in matchweek.load(results_csv([past, future]), *options).err
    assert len(matchweek.rows("matches")) == 1
    assert "in the future" in matchweek("status", "--all").out
    matchweek.load(results_csv([past, future._replace(date=past.date)]), *options)
    assert len(matchweek.rows("matches")) == 2
    assert "in the future" not in matchweek("status", "--all").out


def test_play_offs_stay_out_of_the_table(matchweek):
    content = json.loads(openfootball_json(SEASON, 2023))
    content["matches"].append(content["matches"][0] | {"date": "2024-05-26", "round": "Finals, Final"})
    matchweek.load(json.dumps(content))
    guest = world.Game(dt.date(2024, 5, 30), CLUBS[0], "Uffcott", 1, 0)
    matchweek.load(results_csv([*SEASON, guest]))
    assert [row["stage"] for row in matchweek.rows("matches")[-3:]] == ["regular", "playoff", "playoff"]
    assert [row["played"] for row in matchweek.rows("table")] == [38] * 20


def test_repeated_pairings_are_told_apart_by_date(matchweek):
    half = world.season(2023, CLUBS[:10])
    games = half + [game._replace(date=game.date + 18 * WEEK) for game in half]
    late = games[3]._replace(date=games[3].date + dt.timedelta(74))
    matchweek.load(openfootball_json(games, 2023, today=games[0].date, title="Scottish Championship"))
    matchweek.load(results_csv([late if game == games[3] else game for game in games[:90]], "SC1"))
    meetings = [row for row in matchweek.rows("matches") if (row["home"], row["away"]) == late[1:3]]
    assert [(row["date"], row["status"]) for row in meetings] == [
        (str(late.date), "played"),
        (str(games[93].date), "scheduled"),
    ]


def test_a_correction_outlasts_fetches_and_rebuilds_until_undone(matchweek):
    matchweek.load(results_csv(SEASON[:100]))
    original = matchweek.state()
    assert "is now 9-0, played" in matchweek("correct", GAME.home.lower(), GAME.away, "9-0").out
    matchweek.load(results_csv(changed(SEASON[:100], home_goals=8)))
    matchweek("rebuild")
    assert score(matchweek) == ("played", 9, 0)
    assert matchweek.without_ids("ratings") != original["ratings"]

    matchweek("correct", GAME.home, GAME.away, "cancelled")
    assert score(matchweek) == ("cancelled", None, None)
    matchweek("correct", GAME.home, GAME.away, "0-3", "--awarded")
    assert score(matchweek) == ("awarded", 0, 3)
    matchweek.load(results_csv(SEASON[:100]))
    matchweek("correct", GAME.home, GAME.away, "undo")
    assert matchweek.state() == original


def test_a_correction_needs_a_match_and_a_score(matchweek):
    matchweek.now = f"{GAME.date - WEEK}T12:00Z"
    matchweek.load(fixtures_csv([GAME]))
    assert "still to come" in matchweek("correct", GAME.home, GAME.away, "1-0", status=2).err
    assert "no match" in matchweek("correct", GAME.away, GAME.home, "1-0", status=2).err
    assert "not a score" in matchweek("correct", GAME.home, GAME.away, "lots", status=2).err


def test_a_match_that_ends_after_midnight_counts_on_the_day_it_began(matchweek):
    matchweek.load(results_csv(SEASON[:30], "SP1").replace("15:00", "21:30"))
    assert {row["played"] for row in matchweek.rows("table", "--on", SEASON[10].date)} == {2}
    matchweek.now = f"{SEASON[10].date}T21:30Z"
    assert {row["played"] for row in matchweek.rows("table")} == {1}


def test_an_accent_saved_as_a_separate_character_is_the_same_name(matchweek):
    matchweek.load(results_csv(SEASON).replace("Alderby", "Alde\u0301rby"))
    assert "Ald\u00e9rby" in {row["club"] for row in matchweek.rows("table")}
