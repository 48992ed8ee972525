"""The Champions League chance and the race for the extra places, as a user meets them."""

import csv
import datetime as dt
import json
import shutil

import pytest
from alembic import command
from alembic.config import Config
from pytest import approx
from sqlalchemy import create_engine

import matchweek as api
from matchweek.store.database import MIGRATIONS
from matchweek.tracker.seasons.europe.uefa_outlook import UefaForecaster, season_followed
from tests import cup_files, world
from tests.cup_files import TOWNS
from tests.program import Program
from tests.server import Server
from tests.tracker.test_pass import imported_by
from tests.world import CLUBS

SEASON = 2030  # for which no outcome is shipped
LEAGUE = {year: world.season(year) for year in (SEASON - 1, SEASON)}
CUP = cup_files.season(SEASON, [*(f"{club} FC (ENG)" for club in CLUBS[4:8]), *(f"{t} (CYP)" for t in TOWNS[4:])])
FRIDAY = dt.date(SEASON, 10, 11)
JUNE = f"{SEASON + 1}-06-20"
SETTINGS = {"cups": ["champions-league"], "first_season": SEASON - 1}


@pytest.fixture(scope="module")
def autumn(tmp_path_factory):
    """A home after a pass in October, with the Champions League and without the other cups."""
    with Server() as server:
        world.publish(server, LEAGUE, FRIDAY)
        server.files[cup_files.text_path(SEASON)] = cup_files.openfootball_text(cup_files.as_of(CUP, FRIDAY), SEASON)
        program = Program(tmp_path_factory.mktemp("autumn") / "home", server.url, f"{FRIDAY}T19:00:00Z", **SETTINGS)
        program("run", "--once")
        yield program


@pytest.fixture
def summer(tmp_path):
    """A home without cups, whose league has ended."""
    program = Program(tmp_path / "home", now=f"{JUNE}T12:00:00Z")
    program.load(world.results_csv(LEAGUE[SEASON]))
    return program


def chances(program, *options):
    return {row["club"]: row["p_champions_league"] for row in program.rows("season", *options)}


def download(program, name):
    return list(csv.DictReader((program.home / "site/data" / name).open(encoding="utf-8")))


def test_a_past_days_outlook_does_not_depend_on_a_later_one_having_been_asked_for(autumn):
    home = autumn.opened()
    season = season_followed(home)
    days = [home.today() - dt.timedelta(days=back) for back in range(1, 9)]

    def forecaster():
        return UefaForecaster(home.regulations, home.now(), runs=200)

    with home.read() as session:
        latest_first = forecaster()
        for day in days:
            assert repr(latest_first.outlook(session, season, day)) == repr(forecaster().outlook(session, season, day))


def test_the_command_the_method_and_the_site_give_one_race_and_say_what_is_estimated(autumn):
    rows = autumn.rows("coefficients")
    assert [*rows[0]][:5] == ["country", "clubs", "points", "coefficient", "p_extra_place"]
    assert sum(row["p_extra_place"] for row in rows) == approx(2)
    (cyprus,) = (row for row in rows if row["country"] == "cyprus")
    abroad = [(m.home, m.goals) for m in CUP if m.date < FRIDAY] + [
        (m.away, m.goals[::-1]) for m in CUP if m.date < FRIDAY
    ]
    earned = sum((ours > theirs) + (ours >= theirs) for club, (ours, theirs) in abroad if "CYP" in club)
    assert cyprus["clubs"] == 32 and cyprus["points"] - cyprus["points_estimated"] == approx(32 * 6 + earned)
    frame = api.open(autumn.home, now=autumn.now).coefficients()
    assert frame.to_dict("records") == rows == json.loads((autumn.home / "site/data/coefficients.json").read_text())
    assert [row["country"] for row in autumn.rows("coefficients", "--league", "E0")] == ["england"]
    for text in (autumn("coefficients").out, (autumn.home / "site/coefficients.html").read_text(encoding="utf-8")):
        assert "Results are missing for the Champions League qualifying, Europa League" in text


def test_the_champions_league_chance_adds_the_extra_place_and_the_holders_and_has_one_value(autumn):
    odds = autumn.rows("season")
    (england,) = autumn.rows("coefficients", "--league", "E0")
    through_the_table = 4 + england["p_extra_place"]
    assert through_the_table < sum(row["p_champions_league"] for row in odds) < through_the_table + 2
    in_cup = {row["club"]: row["p_title"] for row in autumn.rows("season", "--league", "UCL")}
    assert all(row["p_champions_league"] >= max(row["p_top4"], in_cup.get(row["club"], 0)) - 1e-3 for row in odds)
    now = chances(autumn)
    stored = {row["club"]: row["p_champions_league"] for row in autumn.rows("race") if row["week"] == str(FRIDAY)}
    assert now == stored == {row["club"]: float(row["p_champions_league"]) for row in download(autumn, "tables.csv")}
    stakes = [row for row in autumn.rows("stakes", "--races") if row["band"] == "champions_league"]
    assert stakes and all(row["p_now"] == now[row["club"]] for row in stakes)


def test_supposed_results_in_the_cup_move_the_leagues_chances(autumn):
    club = CLUBS[7]
    in_league = next(game for game in LEAGUE[SEASON] if game.date > FRIDAY and game.home == club)
    supposed = ["--if", f"{club} draw {in_league.away}"]
    before = chances(autumn, "--league", "E0", *supposed)[club]
    for match in (match for match in CUP[:144] if match.date > FRIDAY):
        for ours, theirs in ((match.home, match.away), (match.away, match.home)):
            if "ENG" in ours:
                supposed += ["--if", f"{ours.removesuffix(' FC (ENG)')} 0-5 {theirs.removesuffix(' (CYP)')}"]
    rows = autumn.rows("season", *supposed)
    after = {row["club"]: row["p_champions_league"] for row in rows if row["league"] == "england-1"}
    assert after[club] < before and sum(after.values()) < sum(chances(autumn).values()) - 0.1


def test_on_a_day_without_results_the_cups_are_not_played_again_and_the_race_is_as_if_they_were(autumn, tmp_path):
    shutil.copytree(autumn.home, tmp_path / "home")
    program = Program(tmp_path / "home", autumn.url, f"{FRIDAY + dt.timedelta(days=1)}T06:00:00Z", **SETTINGS)
    assert "torch" not in imported_by(program, "coefficients")
    from_kept_runs = program.rows("coefficients")
    shutil.rmtree(program.home / "model-cache")
    assert program.rows("coefficients") == from_kept_runs


def test_weeks_stored_by_a_release_get_todays_figure_and_keep_the_rest(autumn, tmp_path):
    shutil.copytree(autumn.home, tmp_path / "home")
    program, before = Program(tmp_path / "home", autumn.url, autumn.now, **SETTINGS), autumn.rows("race")
    program.sql("UPDATE season_outlook SET chances = json_remove(chances, '$.champions_league', '$.europe')")
    assert {row["p_champions_league"] for row in program.rows("race")} == {None}
    program("run", "--once")
    after = {(row["week"], row["club"]): row for row in program.rows("race")}
    for row in before:
        again = after[row["week"], row["club"]]
        assert (again["kind"], again["p_top4"]) == (row["kind"], row["p_top4"])
        assert again["p_champions_league"] == approx(row["p_champions_league"], abs=0.05)


def test_the_upgrade_drops_only_the_figures_whose_meaning_has_changed():
    with create_engine("sqlite://").begin() as connection:
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
        command.upgrade(config, "0009")
        connection.exec_driver_sql(
            """INSERT INTO season_outlook (league, season, week, club_id, kind, played, points, points_mean, points_p10,
               points_p90, chances, positions)
               VALUES ('england-1', 2024, '2025-05-23', 1, 'live', 0, 0, 0, 0, 0, ?, '[]')""",
            (json.dumps({"top4": 0.69, "champions_league": 0.69, "europe": 0.85}),),
        )
        command.upgrade(config, "head")
        assert json.loads(connection.exec_driver_sql("SELECT chances FROM season_outlook").scalar()) == {"top4": 0.69}


def test_without_cups_a_place_is_estimated_then_unknown_and_never_ruled_out(summer):
    table = [row["club"] for row in summer.rows("table")]
    in_may = chances(summer, "--on", f"{SEASON + 1}-05-30")
    assert 0.3 < in_may[table[4]] < 0.9 and 0 < in_may[table[16]] < 0.01
    assert "is estimated" in summer("season", "--on", f"{SEASON + 1}-05-30").out
    assert chances(summer) == dict.fromkeys(table) | dict.fromkeys(table[:4], 1)
    assert summer.rows("coefficients", "--league", "E0")[0]["p_extra_place"] is None
    summer("report")
    assert "It is not known for 16 other clubs." in (summer.home / "site/index.html").read_text(encoding="utf-8")
    assert (summer.home / "site/leagues/england-1.html").read_text(encoding="utf-8").count(">Not known<") == 16


def test_the_users_outcomes_count_from_their_day(summer):
    table = [row["club"] for row in summer.rows("table")]
    summer.configure(
        tables=f'[[extra_places]]\nseason = {SEASON}\ncountry = "England"\ndate = {SEASON + 1}-05-28\n'
        f'[[cup_winners]]\nleague = "UEL"\nseason = {SEASON}\nclub = "{table[16]}"\ndate = {SEASON + 1}-05-29\n'
        f'[[cup_winners]]\nleague = "UCL"\nseason = {SEASON}\nclub = "Real Madrid"\n'
    )
    by_day = [chances(summer, "--on", f"{SEASON + 1}-05-{day}") for day in (27, 28, 29)]
    assert [(day[table[4]] == 1, day[table[16]] == 1) for day in by_day] == [
        (False, False),
        (True, False),
        (True, True),
    ]
    assert chances(summer) == dict.fromkeys(table, 0) | dict.fromkeys([*table[:5], table[16]], 1)


@pytest.mark.parametrize(
    ("entries", "cause"),
    [
        ('extra_places = [{ season = 2030, country = "Narnia" }]', "'Narnia', which is not one of UEFA's countries"),
        ('extra_places = [{ season = 2020, country = "italy" }]', "they began in 2023"),
        (
            "extra_places = ["
            + ", ".join(f'{{ season = 2030, country = "{c}" }}' for c in ("malta", "wales", "italy"))
            + "]",
            "names 3 countries for 2030",
        ),
        ('cup_winners = [{ league = "E0", season = 2030, club = "Arsenal" }]', "not one of UEFA's three cups"),
        ('cup_winners = [{ league = "UEL", season = 2030, club = "Nowhere" }]', "[[cup_winners]]: unknown club"),
    ],
)
def test_an_outcome_that_cannot_be_right_is_refused(summer, entries, cause):
    summer.configure(top=entries)
    assert cause in summer("coefficients", status=2).err


def test_places_that_are_not_recorded_have_no_chance_and_the_race_is_named_for_its_positions(summer):
    summer.configure(tables='[[rules]]\nleague = "E0"\nchampions_league = 0\neurope = 0')
    assert {(row["p_champions_league"], row["p_europe"]) for row in summer.rows("season")} == {(None, None)}
    summer.configure(tables='[[rules]]\nleague = "E0"\neurope = 6')
    shown = summer("season").out
    assert "p_top6" in shown and "p_europe" not in shown
    rows = summer.rows("season")
    assert [*rows[0]][-2:] == ["club_id", "p_top6"] and [row["p_top6"] for row in rows] == [1] * 6 + [0] * 14
