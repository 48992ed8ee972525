"""The cups and the ranking of Europe, on the site, in the email and in the calendars."""

import datetime as dt
import json
import re
import shutil
from dataclasses import replace

import icalendar
import pytest

from matchweek.football.records import Round
from matchweek.football.season.bands import Band
from matchweek.report.contents.bracket import bracket
from matchweek.report.contents.stories import Stories
from matchweek.report.messages.email import build_email
from matchweek.report.site import folder
from matchweek.report.text.wording import percent, signed
from matchweek.simulation.season_odds import Stake
from matchweek.sources.providers import openligadb
from matchweek.tracker.publish.league_sections import join_entries
from matchweek.tracker.publish.site_version import contents_digest
from tests import cup_files
from tests.published import CLUBS, SCRIPT, WEEK, Page, crawl
from tests.server import Server
from tests.tracker.publish.cup_world import (
    ABROAD,
    BETWEEN_LEGS,
    CUP,
    FAVOURITE,
    SEASON,
    TIES,
    CupPublisher,
    home_between_legs,
    placed,
)

PAGE, CALENDAR = f"cups/{CUP}.html", f"calendars/{CUP}.ics"


@pytest.fixture(scope="module")
def between_legs(tmp_path_factory):
    return home_between_legs(tmp_path_factory.getbasetemp())


@pytest.fixture
def copy(between_legs, tmp_path, server):
    shutil.copytree(between_legs.home, tmp_path / "home")
    return CupPublisher(tmp_path / "home", server).move_to(BETWEEN_LEGS)


@pytest.fixture(scope="module")
def finished(between_legs, tmp_path_factory):
    home = shutil.copytree(between_legs.home, tmp_path_factory.mktemp("finished") / "home")
    with Server() as server:
        program = CupPublisher(home, server).move_to(dt.date(2025, 6, 6))
        program.run()
    return program


def events(program, name=CALENDAR):
    return icalendar.Calendar.from_ical(program.files()[name]).walk("VEVENT")


def digest(program):
    home = program.opened()
    with home.read() as session:
        return contents_digest(session, home, home.now())


def sides(tie):
    return [" or ".join(club.name for club in side.named) or side.description for side in tie.sides]


def test_every_page_is_reached_and_a_clubs_name_stays_text(between_legs):
    files = between_legs.files()
    assert crawl(between_legs.site) | between_legs.loaded_files() == set(files) - {folder.CONTENTS}
    assert sum(name.startswith("clubs/") for name in files) == len(CLUBS) + len(ABROAD)
    for name in (PAGE, "index.html", "ranking.html", "ranking/england.html"):
        assert [tag for tag, _ in Page(files[name].decode()).tags].count("script") == 1
        assert SCRIPT in between_legs.text(name)
    assert f"{SCRIPT} won the first leg" in between_legs.text(PAGE)


def test_between_legs_a_tie_has_its_first_leg_and_the_same_chance_everywhere(between_legs):
    odds = {row["club"]: row["p_last16"] for row in between_legs.rows("season", "--league", CUP)}
    host, visitor = FAVOURITE, placed(18)
    assert f"{host} ★ 0 {percent(odds[host])} {visitor} 1 {percent(odds[visitor])}" in between_legs.text(PAGE)
    message = build_email(between_legs.contents())
    (event,) = (each for each in events(between_legs) if each["SUMMARY"].startswith(f"{host} v"))
    texts = [message.get_body([kind]).get_content() for kind in ("plain", "html")]
    for text in (" ".join(each.split()) for each in (between_legs.text(), *texts, event["DESCRIPTION"])):
        assert "Champions League play-off, second leg" in text and f"{visitor} won the first leg 1–0" in text
        assert f"are {percent(max(odds[host], odds[visitor]))} to go through" in text


def test_an_undrawn_tie_names_who_can_fill_it(between_legs):
    _, last_16, quarter_finals, *_ = bracket(between_legs.contents().cups[0])
    top_seeds = f"{placed(1)} or {placed(2)}"
    assert sorted(sides(tie) for tie in last_16.ties if tie.path == "A") == sorted(
        [top_seeds, f"{placed(host)} or {placed(visitor)}"] for host, visitor in ((15, 18), (16, 17))
    )
    assert sides(quarter_finals.ties[1]) == ["From path C", "From path D"]


def test_ties_that_do_not_fit_the_table_are_listed_without_a_bracket(between_legs):
    (cup,) = between_legs.contents().cups
    upside_down = [replace(club, standing=club.standing._replace(overall=-club.standing.overall)) for club in cup.clubs]
    (only,) = bracket(replace(cup, clubs=upside_down))
    assert (only.name, len(only.ties)) == ("play-offs", 8)


def test_a_favourite_that_plays_only_in_a_cup_has_a_page_and_a_calendar(between_legs):
    assert FAVOURITE in ABROAD
    assert f"Your clubs {FAVOURITE} ★ Champions League: in the play-offs. They lost 0–1 at" in between_legs.text()
    assert [FAVOURITE in each["SUMMARY"] for each in events(between_legs, "calendars/favourites.ics")] == [True, True]
    assert "Cyprus · Champions League" in between_legs.text(f"clubs/cyprus-{FAVOURITE.lower()}.html")


def test_a_cup_that_no_source_has_says_so_without_a_banner(between_legs):
    note = "No source has the Europa League of 2024/25 yet."
    email = build_email(between_legs.contents()).get_body(["plain"]).get_content()
    for text in (between_legs.text(), between_legs.text("cups/europa-league.html"), email):
        assert note in text and "out of date" not in text
    assert events(between_legs, "calendars/europa-league.ics") == []


def test_a_cup_whose_results_have_stopped_gets_the_banner(copy):
    copy.now = f"{BETWEEN_LEGS + 2 * WEEK}T17:00Z"
    copy("report")
    for page in ("index.html", PAGE, "clubs/england-alderby.html"):
        assert "Champions League: the data is out of date. The table and forecasts are missing 8" in copy.text(page)


def test_the_ranking_agrees_with_the_command_and_has_a_page_for_each_country(between_legs):
    columns = ("rank", "club", "full_name", "country", "league", "elo", "strength", "strength_sd")
    printed = between_legs.rows("ranking")
    assert json.loads(between_legs.files()["data/ranking.json"]) == [{c: row[c] for c in columns} for row in printed]
    cyprus = between_legs.text("ranking/cyprus.html")
    for row in printed:
        name = f"{row['rank']} {row['full_name']} {'★ ' * (row['club'] == FAVOURITE)}"
        figures = f"{signed(row['strength'], 2)} ±{row['strength_sd']:.2f} {row['elo']:.0f}"
        assert (f"{name}Cyprus – {figures}" in cyprus) is (row["country"] == "cyprus")


def test_a_clubs_page_joins_its_cup_to_its_league_but_form_stays_the_leagues(between_legs):
    club = next(each for each in between_legs.contents().clubs if each.name == "Alderby")
    history = between_legs.rows("history", "Alderby")
    assert [point.elo for point in club.history] == pytest.approx([row["elo"] for row in history])
    assert {game.fixture.league.id for game in club.form} == {"england-1"}
    (ranked,) = (row for row in between_legs.rows("ranking") if row["club"] == "Alderby")
    text = between_legs.text("clubs/england-alderby.html")
    assert f"Elo {ranked['elo']:.0f} " in text and f"Strength {signed(ranked['strength'], 2)} {ranked['rank']}" in text
    in_cup = sum(row["league"] == CUP for row in history)
    results = (between_legs.site / club.page).read_text(encoding="utf-8").partition("<h2>Results</h2>")[2]
    assert results.partition("</table>")[0].count("Champions League") == in_cup >= 8


def test_a_league_matchs_elo_gain_leaves_out_what_the_cups_moved_in_between(between_legs):
    sql = """SELECT r.elo FROM rating r JOIN league_match m ON m.id = r.match_id JOIN club c ON c.id = r.club_id
             WHERE c.name = '=1+1' AND m.season = 2024 ORDER BY m.date"""
    stored = [elo for (elo,) in between_legs.sql(sql)]
    club = next(each for each in between_legs.contents().clubs if each.name == "=1+1")
    gains = [game.elo_gain for game in club.results[1:]]
    assert sum(gains) == pytest.approx(stored[-1] - stored[0], abs=0.01)
    assert club.history[-1].elo - club.history[-len(stored)].elo != pytest.approx(sum(gains), abs=0.1)


def test_a_tie_of_contenders_ranks_with_a_title_race_and_a_dead_rubber_does_not(between_legs):
    contents = between_legs.contents()
    contenders, outsiders, dead_rubber = contents.cups[0].week_fixtures[:3]
    title_race = contents.leagues[0].week_fixtures[0]
    for fixture in contents.week_fixtures:
        fixture.stakes = []
    for fixture, swings in (
        (contenders, {Band.LAST_16: 0.5, Band.QUARTER_FINAL: 0.4, Band.SEMI_FINAL: 0.3, Band.TITLE: 0.1}),
        (outsiders, {Band.LAST_16: 0.5, Band.QUARTER_FINAL: 0.1}),
        (dead_rubber, {Band.LAST_16: 0.01}),
        (title_race, {Band.TITLE: 0.15}),
    ):
        fixture.forecast = fixture.forecast._replace(p_home=0.4, p_draw=0.2, p_away=0.4)
        fixture.stakes = [
            Stake(fixture.match.id, fixture.home.id, band, 0.5, 0.5 + swing / 2, 0.5, 0.5 - swing / 2)
            for band, swing in swings.items()
        ]
    stories = Stories(contents)
    assert stories.big_matches[:3] == [contenders, title_race, outsiders]
    assert stories.headline == f"{contenders.title} for a place in the Champions League last 16"


def test_the_email_lists_three_cups_rounds_and_five_leagues_within_its_limit(between_legs):
    contents = between_legs.contents()
    league, cup = contents.leagues[0], contents.cups[0]
    league.week_fixtures, cup.week_fixtures = (league.week_fixtures * 3)[:10], (cup.week_fixtures * 3)[:18]
    contents.sections = [league] * 5 + [cup] * 3
    message = build_email(contents)
    assert len(message.as_bytes()) < 90_000
    assert len(re.findall(r"(?m)^  \d\d:\d\d  ", message.get_body(["plain"]).get_content())) == 50 + 54


def test_before_the_first_matchday_and_in_mid_phase_the_table_leads(copy):
    for day, played in ((dt.date(2024, 9, 13), 0), (dt.date(2024, 10, 11), 2)):
        copy.now = f"{day}T17:00Z"
        copy("report")
        text, rows = copy.text(PAGE), json.loads(copy.files()["data/cup-tables.json"])
        assert text.index("Top eight Top 24") < text.index("The bracket") < text.index("15th or 16th 17th or 18th")
        assert {row["played"] for row in rows} == {played} and "11 Feb" not in text
        totals = [sum(row[column] for row in rows) for column in ("p_top8", "p_top24", "p_final", "p_title")]
        assert totals == pytest.approx([8, 24, 2, 1], abs=0.01)


def test_after_the_final_each_tie_stands_beside_those_that_led_to_it(finished):
    *rounds, _ = bracket(finished.contents().cups[0])
    expected = [[[*map(placed, places)] for places in ties] for ties in TIES.values()]
    drawn = [[*map(sides, each.ties)] for each in rounds]
    assert expected in (drawn, [ties[len(ties) // 2 :] + ties[: len(ties) // 2] for ties in drawn])
    text = finished.text(PAGE)
    assert f"season is over: {placed(1)} are champions" in text and "The chance of each round" not in text
    assert f"{placed(10)} 0 3 3 {placed(23)} (out) 1 0 1 After extra time" in text
    assert f"{placed(15)} 0 1 1 {placed(18)} (out) 1 0 1 {placed(15)} won 4–3 on penalties" in text


def test_scores_after_extra_time_and_penalties_read_from_each_side(finished):
    (cup,) = finished.contents().cups
    said = {(club.name, game.fixture.stage): game.description for club in cup.clubs for game in club.results}
    assert said[placed(23), "Play-off, second leg"] == f"lost 0–3 at {placed(10)} (aet, lost 1–3 on aggregate)"
    assert said[placed(1), "Final, neutral ground"] == f"drew 1–1 v {placed(2)} (aet, won 4–2 on penalties)"
    assert events(finished)[-1]["SUMMARY"] == f"{placed(2)} 1–1 {placed(1)} (aet, 2–4 on penalties)"
    rows = json.loads(finished.files()["data/cup-matches.json"])
    (row,) = (each for each in rows if (each["home"], each["round"]) == (placed(10), "playoff"))
    assert (row["home_goals"], row["home_extra_time"], row["leg"]) == (1, 3, 2)


def test_a_finished_cup_leaves_a_clubs_page_once_its_league_has_a_new_season(finished):
    contents = finished.contents()
    club = next(each for each in contents.clubs if each.name == "Alderby")
    assert [entry.league.id for entry in club.entries] == ["england-1", CUP]
    club.fixtures[0].fixture.kickoff = dt.datetime(2025, 8, 16, 15, tzinfo=dt.UTC)
    join_entries([*contents.leagues, *contents.cups])
    assert club.entries == [club] and [each.name for each in contents.clubs].count("Alderby") == 1


def test_a_corrected_shoot_out_is_a_change_to_render(finished, tmp_path, server):
    program = CupPublisher(shutil.copytree(finished.home, tmp_path / "home"), server)
    program.now = finished.now
    before = digest(program)
    assert digest(program) == before
    program.sql("UPDATE league_match SET home_penalties = 3 WHERE round = ?", Round.FINAL)
    assert digest(program) != before


def test_a_cups_uids_are_the_same_from_another_source_which_is_credited(between_legs, tmp_path, server):
    other = CupPublisher(tmp_path / "other", server)
    other.now = between_legs.now
    plain = [each._replace(home=each.home[:-6], away=each.away[:-6]) for each in cup_files.as_of(SEASON, BETWEEN_LEGS)]
    other.load(cup_files.openligadb_json(plain, 2024), name="cup.json")
    other("clubs", "rename", FAVOURITE, "Renamed")
    other("report")
    uids = [{event["UID"] for event in events(program)} for program in (other, between_legs)]
    assert uids[0] == uids[1] and len(uids[0]) == 16
    for program, credits in ((other, (True, False)), (between_legs, (False, True))):
        assert (openligadb.CREDIT in program.text(), "cup results from openfootball" in program.text()) == credits


def test_the_live_record_scores_cup_forecasts(copy, monkeypatch):
    for day in (BETWEEN_LEGS, BETWEEN_LEGS + WEEK):
        copy.go_live(day, monkeypatch).run()
    assert "12 matches from Saturday 15 February 2025 to Tuesday 18 February 2025" in copy.text("record.html")
