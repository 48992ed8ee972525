"""Seasons from before the current sources: fetched once, ranked by their own rules, and kept out of the model."""

import datetime as dt
from dataclasses import replace

import pytest

from matchweek.football.season.phases import Phases, RoundRobin
from matchweek.store.derived import ratings
from matchweek.tracker.derive.european_scale import played_examples
from tests import world
from tests.football.test_tables import season_state
from tests.history_files import CUP_PATH, ENGLAND_PATH, cup_csv, cup_row, league_csv
from tests.program import Program
from tests.simulation.test_clinching import judged
from tests.world import Game

TODAY = dt.date(1994, 3, 1)
CLUBS = world.CLUBS[:6]
EARLY = {year: world.season(year, CLUBS) for year in (1888, 1889, 1958, 1959)}
ALDERBY, VALMORA, DRESDEN, KIEL = "Alderby ENG", "Valmora ESP", "Dynamo Dresden GER", "Holstein Kiel GER"
CUP = [
    cup_row("1960-04-06", 1959, "SF", ALDERBY, KIEL, (2, 0)),
    cup_row("1960-04-13", 1959, "SF", KIEL, ALDERBY, (2, 0), leg="2"),
    cup_row("1960-04-20", 1959, "SF", KIEL, ALDERBY, (0, 1), leg="replay"),
    cup_row("1960-04-06", 1959, "SF", VALMORA, DRESDEN, (5, 0)),
    cup_row("1960-04-13", 1959, "SF", DRESDEN, VALMORA, (0, 5), leg="2"),
    cup_row("1960-05-18", 1959, "final", VALMORA, ALDERBY, (7, 3), leg="NA"),
]
SETTINGS = {"history": True, "cups": ["champions-league"], "off": ["openfootball", "openligadb"]}


@pytest.fixture
def matchweek(matchweek, server):
    world.publish(server, {1993: world.season(1993, CLUBS)}, TODAY)
    server.files[ENGLAND_PATH] = league_csv(EARLY | {1993: world.season(1993, CLUBS, seed=1)})
    server.files[CUP_PATH] = cup_csv(CUP)
    matchweek.now = f"{TODAY}T12:00Z"
    matchweek.configure(first_season=1888, **SETTINGS)
    return matchweek


def asked(server):
    return sorted(path for path in server.requests if path.startswith("engsoccerdata"))


def test_each_file_is_fetched_once_and_again_only_for_more_seasons(matchweek, server):
    matchweek.configure(first_season=1993, **SETTINGS)
    matchweek.refresh()
    assert asked(server) == [CUP_PATH]
    assert len(matchweek.rows("matches", "--season", 1959)) == len(CUP)

    for first_season, seasons in ((1958, [1958, 1959]), (1888, [1888, 1889, 1958, 1959])):
        server.requests.clear()
        matchweek.configure(first_season=first_season, **SETTINGS)
        matchweek.refresh()
        matchweek.refresh()
        assert asked(server) == [ENGLAND_PATH]
        stored = """SELECT season FROM downloaded_claims WHERE source = 'engsoccerdata' AND league = 'england-1'
                    ORDER BY 1"""
        assert [season for (season,) in matchweek.sql(stored)] == seasons


def test_history_that_arrives_last_gives_the_same_as_history_that_arrives_first(matchweek, server, tmp_path):
    matchweek.refresh()
    later = Program(tmp_path / "later", server.url, matchweek.now, first_season=1993, **SETTINGS | {"history": False})
    later.refresh()
    later.configure(first_season=1888, **SETTINGS)
    later.refresh()
    assert later.state() == matchweek.state()
    later("rebuild")
    assert later.state() == matchweek.state()


def test_an_old_table_has_two_points_for_a_win_goal_average_and_no_band_but_the_title(matchweek, server):
    scores = [("Alderby", "Calverton", 9, 4), ("Birchmoor", "Calverton", 3, 1), ("Alderby", "Birchmoor", 0, 0)]
    games = [Game(dt.date(1888, 9, 1 + day), *score) for day, score in enumerate(scores)]
    server.files[ENGLAND_PATH] = league_csv({1888: games})
    matchweek.refresh()
    table = matchweek.rows("table", "--league", "england-1", "--season", 1888)
    places = [(row["club"], row["points"], row["band"]) for row in table]
    assert places == [("Birchmoor", 3, "title"), ("Alderby", 3, None), ("Calverton", 0, None)]


@pytest.mark.parametrize(("results", "worst"), [("AB 1-1 AC 9-1 BC 2-1", [0, 1]), ("AB 1-1 AC 9-1", [1, 2])])
def test_goal_average_settles_a_place_only_when_the_level_clubs_have_finished(results, worst):
    state = season_state("england-1", 1950, results)
    state = replace(state, rules=replace(state.rules, phases=Phases(RoundRobin(legs=1))))
    assert judged(state)[1][:2] == worst


def test_a_title_stands_until_it_is_taken_away(matchweek):
    verdict = "[[verdicts]]\nleague = 'england-1'\nseason = 1993\ntitle_revoked = true\ndate = 1994-02-01"
    matchweek.configure(first_season=1993, tables=f"{verdict}\n[[rules]]\nleague = 'england-1'\nclubs = 6", **SETTINGS)
    matchweek.refresh()
    tables = [matchweek.rows("table", "--league", "england-1", "--on", day) for day in ("1994-01-31", "1994-02-01")]
    assert [table[0]["band"] for table in tables] == ["title", None]


def test_the_european_cup_has_its_winner_and_a_replay_decides_its_tie(matchweek):
    matchweek.refresh()
    table = matchweek.rows("table", "--league", "UCL", "--season", 1959)
    assert [(row["club"], row["band"]) for row in table[:2]] == [("Valmora", "title"), ("Alderby", "final")]
    assert table[1]["played"] == 4


def test_a_club_whose_next_tie_is_missing_does_not_share_the_title(matchweek, server):
    tie = cup_row("1960-03-02", 1959, "QF", "Eskdale ENG", "Rocafort ESP", (1, 0))
    return_leg = cup_row("1960-03-09", 1959, "QF", "Rocafort ESP", "Eskdale ENG", (0, 0), leg="2")
    server.files[CUP_PATH] = cup_csv([tie, return_leg, *CUP])
    matchweek.refresh()
    positions = {row["club"]: row["position"] for row in matchweek.rows("table", "--league", "UCL", "--season", 1959)}
    assert (positions["Valmora"], positions["Alderby"], positions["Eskdale"]) == (1, 2, 3)


def test_a_club_of_east_germany_is_not_rated_with_the_west(matchweek):
    matchweek.refresh()
    strength = {row["club"]: row["strength"] for row in matchweek.rows("ranking", "--on", "1960-05-31")}
    assert strength["Holstein Kiel"] - strength["Dynamo Dresden"] > 1


def test_a_ranking_says_what_it_rests_on(matchweek):
    matchweek.refresh()
    first, later = (
        " ".join("".join(matchweek("ranking", "--on", day)[1:]).split()) for day in ("1888-12-01", "1960-05-31")
    )
    assert "only in England, so other countries are left out" in first
    assert "England rest on one season at most" in first
    assert "only the clubs of recent cup matches are ranked" in later
    assert "only 6 cup matches" in later
    assert "one season at most" not in later


def test_a_model_learns_from_the_deep_past_only_to_forecast_it(matchweek):
    matchweek.configure(first_season=1888, **SETTINGS)
    matchweek.refresh()
    home = matchweek.opened()
    with home.read() as session:
        for first_season, seasons in ((None, {1993}), (1959, {1958, 1959, 1993})):
            examples = ratings.examples(session, home.now(), first_season=first_season)
            assert {match.season for match in examples.matches} == seasons
        assert ratings.count(session) == len(ratings.examples(session, home.now()).matches)
        assert not played_examples(session, home.regulations, home.now(), home.now()).matches


def test_the_cups_file_can_be_imported(matchweek):
    matchweek.load(cup_csv([*CUP, cup_row("1992-09-02", 1992, "PrelimF")]), name="champs.csv")
    leagues = [row["league"] for row in matchweek.rows("matches", "--season", 1959, "--season", 1992)]
    assert sorted(leagues) == ["champions-league"] * len(CUP) + ["champions-league-qualifying"]
