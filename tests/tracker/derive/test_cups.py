"""Cup claims become clubs, matches and one scale, whatever the order in which they come."""

import datetime as dt
from itertools import permutations

import pytest
from pytest import approx

from matchweek.football.records import Match
from matchweek.tracker.derive.rating import catch_up
from matchweek.tracker.forecast.forecasts import examples_for
from tests import cup_files, world
from tests.cup_files import TOWNS, as_of, openfootball_text, openligadb_json
from tests.program import Program
from tests.world import CLUBS, results_csv

ENGLISH, FRENCH = ["Arsenal", "Man City", *CLUBS[:8]], ["Paris SG", "Paris FC", *CLUBS[8:16]]
KNOWN = ["Arsenal FC (ENG)", "Manchester City FC (ENG)", "Paris Saint-Germain FC (FRA)", "SC Alderby (ENG)"]
KNOWN += ["Sporting CP (POR)", "FC Internazionale Milano (ITA)", "FC Bayern München (GER)"]
ENTRANTS = [*KNOWN, *(f"{town} (CYP)" for town in TOWNS[len(KNOWN) :])]
GERMAN = ["FC Arsenal", "Manchester City", "Paris St. Germain", "Unheard Of", "Sporting Lissabon", "Inter Mailand"]
GERMAN += ["Excelsior Rotterdam", *TOWNS[len(KNOWN) :]]
CUP = cup_files.season(2024, ENTRANTS)
FILES = {
    "E0.csv": results_csv([*world.season(2023, ENGLISH), *world.season(2024, ENGLISH)]),
    "F1.csv": results_csv(world.season(2024, FRENCH), "F1"),
    "cl.txt": openfootball_text(CUP, 2024),
}


def loaded(folder, names=FILES, now=None):
    program = Program(folder / "home", now=now, cups=["champions-league"])
    for name in names:
        program.load(FILES[name], name=name)
    return program


@pytest.fixture(scope="module")
def europe(tmp_path_factory):
    return loaded(tmp_path_factory.mktemp("europe"))


def cup_clubs(program):
    return {row["home"] for row in program.rows("matches", "--league", "UCL")}


def test_a_cup_name_is_its_domestic_club_or_a_club_of_its_own_with_a_country(europe):
    named = {row["club"]: row for row in europe.rows("ranking")}
    assert cup_clubs(europe) > {"Arsenal", "Man City", "Paris SG", "Alderby", "Sporting CP", "Inter Milan"}
    assert "Paris FC" not in cup_clubs(europe) and len(named) == 36 + 20 - 4
    assert [named["Man City"][key] for key in ("full_name", "country", "league")] == [
        "Manchester City",
        "england",
        "england-1",
    ]
    assert [named[TOWNS[-1]][key] for key in ("full_name", "country", "league")] == [TOWNS[-1], "cyprus", None]
    assert [row["rank"] for row in named.values()] == list(range(1, len(named) + 1))
    assert {row["country"] for row in europe.rows("ranking", "--country", "France")} == {"france"}
    assert "no ranked club is from 'Narnia'" in europe("ranking", "--country", "Narnia", status=2).err


def test_rounds_legs_grounds_and_extra_time_are_stored(europe):
    rows = europe.rows("matches", "--league", "champions-league")
    assert [(row["round"], row["leg"], row["neutral"]) for row in rows[-4:]] == [
        *(("semi_final", 1, False), ("semi_final", 2, False), ("semi_final", 2, False), ("final", None, True))
    ]
    stored = [
        (row["home_goals"], row["home_extra_time"], row["away_penalties"]) for row in rows if row["home_extra_time"]
    ]
    claimed = [
        (c.home_goals, c.details.home_extra_time, c.details.away_penalties) for c in CUP if c.details.home_extra_time
    ]
    assert stored and sorted(stored, key=str) == sorted(claimed, key=str)


@pytest.mark.parametrize("order", list(permutations(FILES))[2:], ids="-".join)
def test_any_order_of_arrival_equals_a_rebuild(europe, tmp_path, order):
    program = loaded(tmp_path, order)
    assert program.state() == europe.state()
    program("rebuild")
    assert program.state() == europe.state()


def test_a_late_league_result_moves_the_scale_as_if_it_had_come_in_time(europe, tmp_path):
    program = loaded(tmp_path, ["cl.txt", "F1.csv"])
    header, _, *others = FILES["E0.csv"].splitlines(keepends=True)
    program.load("".join([header, *others]), name="E0.csv")
    assert program.state() != europe.state()
    program.load(FILES["E0.csv"], name="E0.csv")
    assert program.state() == europe.state()


def test_a_scale_that_is_stored_bit_by_bit_is_stored_as_after_a_rebuild(tmp_path):
    def stored():
        return [program.sql(f"SELECT * FROM {table}") for table in ("cup_rating", "country_shift", "club_shift")]

    program = loaded(tmp_path, now="2024-10-05T12:00Z")
    for now in ("2024-11-08T12:00Z", "2025-03-14T12:00Z", "2024-12-01T12:00Z"):  # the last sets the clock back
        before, program.now = stored(), now
        home = program.opened()
        with home.write_lock():
            catch_up(home)
        bit_by_bit = stored()
        program("rebuild")
        assert bit_by_bit == stored() != before


def test_undoing_a_cups_import_leaves_nothing_of_it(tmp_path):
    program = loaded(tmp_path, ["E0.csv"])
    before = program.state(), program.rows("ranking"), program.rows("clubs")
    program.load(FILES["cl.txt"], name="cl.txt")
    program("imports", "undo", "2")
    assert (program.state(), program.rows("ranking"), program.rows("clubs")) == before
    assert "unknown club" in program("history", TOWNS[-1], status=2).err


def test_shared_matches_place_an_unknown_name_and_overrule_a_wrong_one(europe, tmp_path):
    program = loaded(tmp_path)
    program.load(openligadb_json(cup_files.season(2024, GERMAN), 2024), name="ucl.json")
    assert program.state() == europe.state()
    assert "unknown club" in program("history", "Excelsior Rotterdam", status=2).err


def test_a_name_that_fits_no_club_is_shown_until_it_is_merged(tmp_path):
    program = loaded(tmp_path, ["E0.csv"])
    program.load(openligadb_json(cup_files.season(2024, GERMAN), 2024), name="ucl.json")
    assert "Unheard Of: fits no known club" in program("status", "--all", status=None).out
    program("clubs", "merge", "Unheard Of", "Alderby")
    assert "Unheard Of" not in program("status", "--all", status=None).out
    assert {row["league"] for row in program.rows("history", "Unheard Of")} == {"england-1", "champions-league"}


def test_the_view_the_history_and_the_ratings_agree(europe):
    history = europe.rows("history", "Arsenal")
    viewed = europe.sql("SELECT elo, strength, strength_sd FROM ratings_history WHERE club = 'Arsenal' ORDER BY date")
    assert viewed == [approx((row["elo"], row["strength"], row["strength_sd"])) for row in history]
    for row in [each for each in history if each["league"] == "champions-league"][1:4]:
        ranked = next(each for each in europe.rows("ranking", "--on", row["date"]) if each["club"] == "Arsenal")
        assert (ranked["elo"], ranked["strength"]) == approx((row["elo"], row["strength"]))


def current_ratings(rows):
    return {row["club"]: approx((row["elo"], row["strength"], row["strength_sd"])) for row in rows}


@pytest.mark.parametrize("now", ["2025-02-14T12:00Z", "2025-07-20T12:00Z"])
def test_a_club_has_one_current_rating_in_every_query_and_in_the_view(tmp_path, now):
    program = loaded(tmp_path, now=now)
    program.load(world.fixtures_csv(world.season(2025, ENGLISH)), name="fixtures.csv")
    ranking = program.rows("ranking")
    columns = ["rank", "club", "league", "elo", "strength", "strength_sd"]
    assert program.sql(f"SELECT {', '.join(columns)} FROM ranking") == [
        tuple(row[name] for name in columns) for row in ranking
    ]
    ranked = {row["club"]: (row["elo"], row["strength"], row["strength_sd"]) for row in ranking}
    for league in ("england-1", "champions-league"):
        listed = current_ratings(program.rows("ratings", "--league", league))
        assert listed == {club: ranked[club] for club in listed}

    opened, ids = program.opened(), {row["club"]: row["club_id"] for row in ranking}
    pairing = Match(0, "champions-league", 2025, opened.today() + dt.timedelta(1), ids["Arsenal"], ids[TOWNS[-1]])
    with opened.read() as session:
        inputs = examples_for(session, opened.regulations, [pairing], opened.now())
    assert inputs.column("home_strength")[0] == approx(ranked["Arsenal"][1], abs=1e-6)
    assert inputs.column("away_elo")[0] == approx(ranked[TOWNS[-1]][0])


def test_a_cup_tie_that_is_added_or_taken_back_rates_the_league_matches_around_it_again(tmp_path):
    def loads(program):
        rows = program.rows("features", "--league", "england-1")
        return {row[side] for row in rows for side in ("home", "away") if row[f"{side}_cup_load"]}

    program = loaded(tmp_path, ["E0.csv"])
    without_cup = program.state()
    assert loads(program) == set()
    program.load(FILES["cl.txt"], name="cl.txt")
    assert loads(program) == {"Arsenal", "Man City", "Alderby"}
    program("imports", "undo", 2)
    assert loads(program) == set() and program.state() == without_cup


def test_a_change_to_a_leagues_races_rates_that_country_again_and_no_other(tmp_path):
    program = loaded(tmp_path, ["E0.csv", "F1.csv"])
    before = program.rows("features", "--league", "france-1")
    program.configure(cups=["champions-league"], tables='[[rules]]\nleague = "france-1"\nrelegation = 5')
    assert "Rated 90 matches" in program.load(FILES["F1.csv"], name="F1.csv").err
    assert program.rows("features", "--league", "france-1") != before


def test_a_cup_result_moves_the_winners_whole_league(tmp_path):
    program = loaded(tmp_path)
    match = next(claim for claim in CUP if claim.home.startswith("Paris"))
    strengths = []
    for score in ("0-5", "5-0"):
        program("correct", "PSG", match.away.removesuffix(" (CYP)"), score, "--date", match.date)
        strengths.append({row["club"]: row["strength"] for row in program.rows("ranking", "--on", match.date)})
    gain = {club: strengths[1][club] - strengths[0][club] for club in strengths[0]}
    assert gain["Paris SG"] > gain["Paris FC"] > 0.02 and gain[TOWNS[-1]] < 0


def test_later_results_do_not_reach_an_earlier_day(europe, tmp_path):
    day = dt.date(2024, 11, 1)
    early = Program(tmp_path / "home", now=f"{day}T22:00:00Z")
    for name, text in (FILES | {"cl.txt": openfootball_text(as_of(CUP, day), 2024)}).items():
        early.load(text, name=name)
    replayed = Program(europe.home, now=early.now, cups=["champions-league"])
    expected = [(row["club"], row["elo"], row["strength_sd"]) for row in early.rows("ranking")]
    for rows in (replayed.rows("ranking"), europe.rows("ranking", "--on", day)):
        assert [(row["club"], row["elo"], row["strength_sd"]) for row in rows] == expected
    assert replayed.without_ids("season", "--league", "UCL") == early.without_ids("season", "--league", "UCL")


def test_a_league_file_is_not_taken_for_a_cup(europe):
    rows = "".join(f"{game.date},{game.home},{game.away},1-0\n" for game in world.season(2025))
    refusal = europe.load(f"date,home,away,score\n{rows}", "--league", "UCL", "--dry-run", status=1).err
    assert "matches before the knockouts of champions-league 2025/26, not 8" in refusal
