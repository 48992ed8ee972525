"""`clinch`, `targets`, `run-in` and `luck`, and the same figures on the pages."""

import datetime as dt
import shutil
from dataclasses import replace
from itertools import pairwise

import pytest

import matchweek
from matchweek.football.records import Match
from matchweek.football.season.bands import Band
from matchweek.football.season.phases import Groups, Phases, RoundRobin
from matchweek.report.contents.clubs import Club
from matchweek.report.contents.rest_of_season.grid import _codes
from matchweek.report.contents.rest_of_season.settling import SettlingRace, week_can_settle
from matchweek.report.contents.time_of_year.so_far import so_far
from matchweek.server.queries import QUERIES
from matchweek.simulation.season_odds import RaceOutlook
from matchweek.tracker import passes
from matchweek.tracker.forecast import models
from matchweek.tracker.seasons.rest_of_season.needs import NeedsFinder
from matchweek.tracker.seasons.rest_of_season.run_in import _rounds
from tests.program import Program
from tests.published import FRIDAY, SEASONS, WEEK, Publisher
from tests.server import Server
from tests.shipped import CATALOGUE
from tests.simulation import small_leagues

LATE = FRIDAY + 4 * WEEK  # three of the fourteen rounds are left


@pytest.fixture(scope="module")
def late(published, tmp_path_factory):
    home = tmp_path_factory.mktemp("late") / "home"
    shutil.copytree(published.home, home)
    with Server() as server:
        program = Publisher(home, server).move_to(LATE)
        program.run()
        yield program


def test_a_race_is_settled_exactly_where_its_chance_is_0_or_1(late):
    odds = {row["club"]: row for row in late.rows("season")}
    rows = late.rows("clinch")
    assert {row["state"] for row in rows} == {"certain", "impossible", "open"}
    for row in rows:
        chance = odds[row["club"]][f"p_{row['race']}"]
        assert row["state"] == {0: "impossible", 1: "certain"}.get(chance, "open")
        if row["likeliest_date"]:
            assert str(LATE) <= row["earliest_date"] <= row["likeliest_date"]
        if row["points_needed"]:
            assert row["state"] == "open" and row["points_needed"] <= 9


def test_what_the_issue_says_would_settle_a_race_does_so_in_a_what_if(late):
    contents = late.contents()
    (section,) = contents.sections
    sentences = week_can_settle([section], LATE)
    assert sentences and all(sentence in late.text() for sentence in sentences)
    fixtures = {fixture.match.id: fixture for fixture in section.week_fixtures}
    outlook = next(outlook for outlook in section.rest.outlooks if outlook.band == "relegation")
    assert outlook.conditions
    for condition in outlook.conditions:
        options = []
        for result in condition.results:
            fixture = fixtures[result.match]
            club, other = (fixture.home, fixture.away)[:: 1 if fixture.home.id == result.club else -1]
            verb = {1: "beat", 0: "draw", -1: "lose to"}[result.kind.signs[0]]
            options += ["--if", f"{club.name} {verb} {other.name}"]
        (row,) = [row for row in late.rows("season", *options) if row["club_id"] == condition.club]
        assert row["p_relegation"] == (0 if condition.is_success else 1) != row["p_relegation_now"]


def test_the_issue_does_not_tell_of_the_leaders_safety_from_relegation(late):
    (section,) = late.contents().sections
    outlook = next(outlook for outlook in section.rest.outlooks if outlook.band == "relegation")
    race, leaders, last = SettlingRace(section, outlook, LATE), section.clubs[0], section.clubs[-1]
    for club in (leaders, last):
        club.club_odds = club.club_odds._replace(chances={outlook.band: 0.0001})
    assert race.is_news_for(last) and not race.is_news_for(leaders)
    leaders.club_odds = leaders.club_odds._replace(chances={outlook.band: 0.05})
    assert race.is_news_for(leaders)


def test_before_a_split_no_club_is_said_to_need_help_in_a_race_that_goes_on_after_it(late):
    regular = small_leagues.league(0, small_leagues.RULES["goal difference"], left=12)
    split = Phases(RoundRobin(), Groups(sizes=(3, 3), legs=(2,), points=("half_rounded_up",)))
    dividing = replace(regular, rules=replace(regular.rules, phases=split))
    title = RaceOutlook(Band.TITLE, 1, True, False, [], {}, [])
    first, *_, last = regular.ranked_clubs()
    with late.opened().read() as session:
        assert NeedsFinder(session, regular, LATE).of(last, title).needs_help
        needs = NeedsFinder(session, dividing, LATE).of(first, title)
    assert needs.points is None and not needs.needs_help


def test_simulating_works_out_the_needs_so_that_rendering_on_one_core_does_not(
    published, tmp_path, server, monkeypatch
):
    shutil.copytree(published.home, tmp_path / "home")
    monkeypatch.setattr(passes, "REPORTING_STEPS", passes.REPORTING_STEPS[:1])
    monkeypatch.setattr(passes, "SENDING_STEPS", ())
    program = Publisher(tmp_path / "home", server).move_to(LATE)
    program.run()
    monkeypatch.setattr(NeedsFinder, "_work_out", lambda *_: pytest.fail("a need was not cached"))
    (section,) = program.contents().sections
    assert section.rest.needs


def test_a_break_says_that_a_lucky_clubs_points_were_halved(late):
    (section,) = late.contents().sections
    section.phases = section.phases._replace(groups=Groups((4, 4), points=("half_rounded_up",)))
    section.has_divided, section.week_fixtures = True, []
    points = {point.label: point.text for point in so_far(section).points}
    assert points["Luck, or misjudged?"].endswith("before the table divided count half.")
    assert "The run-in" not in points


def test_targets_rise_from_hardly_ever_enough_to_all_but_always(late):
    rows = [row for row in late.rows("targets") if row["race"] == "relegation"]
    assert all(
        low["points"] + 1 == high["points"] and low["p_enough"] <= high["p_enough"] for low, high in pairwise(rows)
    )
    assert rows[0]["p_enough"] < 0.01 and rows[-1]["p_enough"] > 0.99


def test_the_run_in_adds_up_each_clubs_forecasts_and_is_harder_against_better_clubs(late):
    forecasts, totals = late.rows("forecasts", "--days", 400), late.rows("run-in")
    for total in totals:
        expected = 0
        for row in forecasts:
            for side in ("home", "away"):
                expected += 3 * row[f"p_{side}"] + row["p_draw"] if row[side] == total["club"] else 0
        assert total["matches_left"] == 3 and total["expected_points"] == pytest.approx(expected, abs=1e-5)
    assert [row["difficulty"] for row in totals] == sorted(row["difficulty"] for row in totals)
    elo = {row["club"]: row["elo"] for row in late.rows("ratings")}
    matches = late.rows("run-in", "--matches")
    assert [row["round"] for row in matches] == [1, 2, 3] * 8
    by_difficulty = sorted(matches, key=lambda row: row["difficulty"])
    gaps = [elo[row["opponent"]] + (60 if row["venue"] == "away" else -60) for row in by_difficulty]
    assert gaps == sorted(gaps)
    assert f"{totals[0]['expected_points']:.1f}" in late.text("leagues/england-1.html").partition("The matches left")[2]


@pytest.mark.parametrize("page", ["leagues/england-1.html", "clubs/england-alderby.html"])
def test_a_page_says_why_the_run_ins_points_need_not_add_up_to_the_final_points(late, page):
    assert "so the two may not quite add up." in late.text(page)


def test_a_round_is_a_weekend_or_a_midweek_and_ends_when_a_club_plays_again():
    """A weekend, a rearranged Wednesday, Boxing Day and its Monday, and a round from Thursday to Saturday."""
    games = [(13, 1, 2), (15, 3, 4), (17, 1, 3), (26, 1, 4), (26, 2, 3), (29, 2, 1), (29, 4, 3), (32, 3, 1), (34, 2, 4)]
    november_30 = dt.date(2025, 11, 30)
    matches = [
        Match(day * 10 + home, "x", 2025, november_30 + dt.timedelta(day), home, away) for day, home, away in games
    ]
    assert list(_rounds(matches).values()) == [1, 1, 2, 3, 3, 4, 4, 5, 5]


def test_the_grid_shortens_the_name_that_readers_know_and_not_a_sources():
    names = {
        "USG": ("St. Gilloise", "Union Saint-Gilloise"),
        "IST": ("Buyuksehyr", "Istanbul Başakşehir"),
        "TNS": ("The New Saints", "The New Saints"),
        "STG": ("St. Gallen", "St. Gallen"),
        "MCI": ("Man City", "Manchester City"),
        "MUN": ("Man United", "Manchester United"),
        "SUN": ("Sunderland", "Sunderland"),
        "SHU": ("Sheffield United", "Sheffield United"),
        "SWE": ("Sheffield Weds", "Sheffield Wednesday"),
        "GENK": ("Genk", "Genk"),
        "GENT": ("Gent", "Gent"),
    }
    clubs = [Club(number, *pair, CATALOGUE["belgium-1"]) for number, pair in enumerate(names.values())]
    assert list(_codes(clubs).values()) == list(names)


def test_a_match_without_a_date_is_in_the_run_in_too(publisher):
    without_last_round = {**SEASONS, 2024: SEASONS[2024][:-4]}
    shutil.rmtree(publisher.home)
    program = Publisher(publisher.home, publisher.server).move_to(LATE, seasons=without_last_round)
    program.refresh()
    assert [row["round"] for row in program.rows("run-in", "--matches")] == [1, 2, None] * 8


def test_luck_counts_the_tables_points_and_nothing_later_changes_what_was_expected(late, published):
    points = {row["club"]: row["points"] for row in late.rows("table")}
    rows = late.rows("luck")
    assert {row["club"]: row["points"] for row in rows} == points
    assert all(0 < row["published"] < row["played"] for row in rows)
    assert 2 * 44 < sum(row["expected_points"] for row in rows) < 3 * 44
    looking_back = Program(late.home.parent / "copy", now=published.now)
    shutil.copytree(late.home, looking_back.home, dirs_exist_ok=True)
    then = {row["club_id"]: row["expected_points"] for row in published.rows("luck")}
    assert {row["club_id"]: row["expected_points"] for row in looking_back.rows("luck")} == pytest.approx(then)


@pytest.mark.parametrize("command", ["clinch", "targets", "run-in", "luck"])
def test_python_and_the_server_give_the_commands_rows_and_the_server_runs_no_model(late, command, monkeypatch):
    rows = late.rows(command)
    frame = getattr(matchweek.open(late.home, now=late.now), command.replace("-", "_"))()
    assert len(frame) == len(rows) > 0 and list(frame.columns) == list(rows[0])
    monkeypatch.setattr(models, "load", None)
    assert QUERIES[command]().rows(late.opened(), slice(None)).to_json() == late(command, "--format", "json").out


def test_a_finished_season_has_nothing_open_and_nothing_left(late):
    end = dt.date(2024, 6, 1)
    assert {row["state"] for row in late.rows("clinch", "--on", end) if row["race"] == "title"} == {
        "certain",
        "impossible",
    }
    assert "No race is left" in late("targets", "--on", end).out


def race_of(program, club, race, *options):
    return next(row for row in program.rows("clinch", *options) if (row["club"], row["race"]) == (club, race))


def test_liverpools_title_is_open_on_26_april_2025_and_certain_on_the_27th(top_five):
    before = race_of(top_five, "Liverpool", "title", "--league", "england-1", "--on", "2025-04-26")
    assert (before["state"], before["points_needed"], before["earliest_date"]) == ("open", 1, "2025-04-27")
    assert race_of(top_five, "Liverpool", "title", "--league", "england-1", "--on", "2025-04-27")["state"] == "certain"


def test_inter_are_safe_because_their_rivals_cannot_all_win_enough(top_five):
    (inter,) = [row for row in top_five.rows("season", "--league", "italy-1") if row["club"] == "Inter"]
    assert inter["p_relegation"] == 0
