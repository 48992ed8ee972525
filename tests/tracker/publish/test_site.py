"""What the site says, when it is rendered, and what it keeps."""

import csv
import datetime as dt
import email
import email.policy
import io
import json
import re
import shutil
from xml.etree import ElementTree

import pytest

from matchweek.football.records import Source
from matchweek.football.season.bands import Band
from matchweek.report.contents.fixtures import Chances
from matchweek.report.contents.stakes import key_stakes
from matchweek.report.contents.stories import Stories
from matchweek.report.site import folder
from matchweek.report.site import pages as site
from matchweek.simulation.season_odds import Stake
from matchweek.sources import invented
from matchweek.sources.providers import football_data_org
from matchweek.tracker.publish import league_sections, report_contents
from tests import world
from tests.published import CLUBS, FORMULA, FRIDAY, PATH, SCRIPT, SEASONS, WEEK, Page, Publisher, crawl
from tests.server import answer
from tests.shipped import REGULATIONS

ATOM = {"": "http://www.w3.org/2005/Atom"}
DAY = dt.timedelta(days=1)


def exported(program, name):
    return json.loads((program.site / "data" / f"{name}.json").read_bytes())


def test_every_file_can_be_reached_and_no_link_is_broken(published):
    reached = crawl(published.site)
    assert reached | published.loaded_files() == set(published.files()) - {folder.CONTENTS}
    assert sum(name.startswith("clubs/") for name in reached) == len(CLUBS)


def test_the_front_page_has_each_forecast_of_the_week_on_the_readers_clock(published):
    labels = Page((published.site / "index.html").read_text(encoding="utf-8")).values("aria-label")
    rows = published.rows("forecasts")
    assert len(rows) == 4
    for row in rows:
        home, away = (re.escape(row[side].replace("\r\n", " ")) for side in ("home", "away"))
        (shown,) = {
            m.groups() for text in labels if (m := re.fullmatch(rf"{home} (\d+)%, draw (\d+)%, {away} (\d+)%", text))
        }
        assert sum(map(int, shown)) == 100
        assert [int(share) / 100 for share in shown] == pytest.approx(
            [row["p_home"], row["p_draw"], row["p_away"]], abs=0.01
        )
    assert "Saturday 5 October 15:00" in published.text()


def test_matches_are_ranked_by_what_is_at_stake(published):
    contents = published.contents()
    nothing, relegation, title, noise = contents.week_fixtures
    nothing.stakes = []
    for fixture, band, swing in (
        (relegation, Band.RELEGATION, -0.3),
        (title, Band.TITLE, 0.3),
        (noise, Band.TITLE, 0.01),
    ):
        fixture.stakes = [Stake(fixture.match.id, fixture.home.id, band, 0.5, 0.5 + swing / 2, 0.5, 0.5 - swing / 2)]
    stories = Stories(contents)
    assert stories.big_matches[:2] == [title, relegation] and key_stakes(noise) == []
    assert stories.headline == f"{title.title} could swing the title race"
    assert stories.opening.endswith("their title chance is 65%; if they lose, 35%.")


def test_a_disagreement_names_the_side_that_the_model_rates_above_the_bookmakers(published):
    contents = published.contents()
    for fixture in contents.week_fixtures:
        fixture.without_odds = fixture.bookmakers = Chances(0.5, 0.3, 0.2)
    slight, marked = contents.week_fixtures[:2]
    slight.without_odds, marked.without_odds = Chances(0.52, 0.29, 0.19), Chances(0.4, 0.3, 0.3)
    assert Stories(contents).disagreements == [(marked, marked.away, 30, 20)]


def test_an_upset_is_a_win_for_an_outsider_by_our_forecast_or_else_by_the_odds(published):
    contents = published.contents()
    ours, theirs, expected, drawn = contents.new_results
    for fixture in contents.new_results:
        fixture.match = fixture.match._replace(home_goals=0, away_goals=int(fixture is not drawn))
        fixture.forecast = fixture.forecast._replace(p_home=0.7, p_draw=0.1, p_away=0.2)
    theirs.forecast, theirs.bookmakers = None, Chances(0.8, 0.1, 0.1)
    expected.forecast = expected.forecast._replace(p_home=0.4, p_away=0.5)
    upsets = [(upset.fixture.title, upset.percent, upset.source) for upset in Stories(contents).upsets]
    assert upsets == [(theirs.title, 10, "by the odds"), (ours.title, 20, "our chance")]


def test_last_weeks_results_stand_beside_the_forecasts_made_before_them(published):
    made_at = dict(published.sql("SELECT p_home, made_at FROM forecast WHERE best"))
    results = exported(published, "results")
    assert sorted((row["home_goals"], row["away_goals"]) for row in results) == sorted(
        (game.home_goals, game.away_goals) for game in SEASONS[2024][24:28]
    )
    assert all(made_at[row["p_home"]].startswith("2024-09-27") for row in results)
    called = 0
    for row in results:
        margin = row["home_goals"] - row["away_goals"]
        happened = "p_home" if margin > 0 else "p_draw" if margin == 0 else "p_away"
        called += row[happened] == max(row["p_home"], row["p_draw"], row["p_away"])
    assert f"came up in {called} of 4 matches" in published.text()


def test_the_biggest_move_is_measured_from_last_weeks_issue(published):
    club, before, after = re.search(
        r"Biggest move (.*?) (?:won|drew|lost) .*? from (\d+)% to (\d+)%", published.text()
    ).groups()
    weeks = [row for row in published.rows("race") if " ".join(row["club"].split()) == club][-2:]
    assert [week["week"] for week in weeks] == ["2024-09-27", "2024-10-04"]
    moves = [[round(100 * week[band]) for week in weeks] for band in ("p_title", "p_top4", "p_relegation")]
    assert [int(before), int(after)] in moves


def test_the_downloads_agree_with_the_commands_and_hold_no_prices(published):
    table, season = published.rows("table"), {row["points_mean"] for row in published.rows("season")}
    assert [row["points"] for row in exported(published, "tables")] == [row["points"] for row in table]
    assert {row["points_mean"] for row in exported(published, "tables")} == season
    for row in exported(published, "forecasts"):
        assert (row["bookmakers_home"], row["bookmakers_draw"], row["bookmakers_away"]) == (0.46, 0.28, 0.26)
        assert not {2.1, 3.4, 3.6} & set(row.values())


def test_each_column_of_the_downloaded_table_and_races_holds_what_its_heading_says(published):
    counts = ("position", "played", "won", "drawn", "lost", "goals_for", "goals_against", "points")
    for name, command, columns in (("tables", "table", counts), ("races", "race", ("week", "p_title", "p_relegation"))):
        downloaded, printed = (
            sorted([" ".join(row["club"].split()), *(row[column] for column in columns)] for row in rows)
            for rows in (exported(published, name), published.rows(command))
        )
        assert downloaded and downloaded == printed


def test_a_favourite_comes_first_and_an_unknown_one_is_only_a_warning(published, publisher):
    text = published.text()
    assert text.index(f"Your clubs {FORMULA} ★") < text.index("More matches that matter")
    publisher.configure('[report]\nfavourites = ["Aldreby"]')
    assert "Did you mean Alderby" in publisher("report").err
    assert "Your clubs" not in publisher.text() and "calendars/favourites.ics" not in publisher.files()


def test_a_clubs_name_stays_text_in_pages_and_file_names(published):
    for name, content in published.files().items():
        assert re.fullmatch(r"([a-z]+/)*[a-z0-9.-]+", name)
        if name.endswith(".html"):
            inline = [tag for tag, attributes in Page(content.decode()).tags if "src" not in attributes]
            assert inline.count("script") == name.startswith("issues/")
    assert all(name in published.text("leagues/england-1.html") for name in CLUBS)
    assert published.text("clubs/england-x.html").startswith(f"{PATH} · Matchweek")


def test_a_clubs_name_stays_text_in_the_csv(published):
    rows = csv.DictReader(io.StringIO(published.files()["data/tables.csv"].decode()))
    assert {"'" + FORMULA, SCRIPT, PATH, "Line  Break"} < {row["club"] for row in rows}


def test_the_calendar_has_fixtures_with_their_chances(published):
    icalendar = pytest.importorskip("icalendar")
    raw = published.files()["fixtures.ics"]
    assert all(len(line.decode().encode()) <= 75 and b"\n" not in line for line in raw.split(b"\r\n"))
    events = icalendar.Calendar.from_ical(raw).walk("VEVENT")
    assert len({event["UID"] for event in events}) == len(events) == 5 * 4
    kickoff = dt.datetime(2024, 10, 5, 14, tzinfo=dt.UTC)
    found = [re.fullmatch(r"(.*) \((\d+)% / (\d+)% / (\d+)%\)", e["SUMMARY"]) for e in events if e.start == kickoff]
    assert {" ".join(each[1].split()) for each in found} == {f"{g.home} v {g.away}" for g in SEASONS[2024][28:32]}
    assert {sum(map(int, each.groups()[1:])) for each in found} == {100}
    assert events[-1].start == dt.date(2024, 10, 26)  # its kick-off is not known


def test_the_feed_lists_the_issues_and_keeps_its_ids_when_the_site_moves(publisher):
    def entries():
        feed = ElementTree.parse(publisher.site / "feed.xml")
        return [(e.findtext("id", None, ATOM), e.find("link", ATOM).get("href")) for e in feed.findall("entry", ATOM)]

    before = entries()
    assert [link for _, link in before] == ["issues/2024-10-04.html", "issues/2024-09-27.html"]
    title = ElementTree.parse(publisher.site / "feed.xml").findtext("entry/title", None, ATOM)
    assert publisher.text().startswith(" ".join(title.split()) + " · Matchweek")
    publisher.configure('[report]\nurl = "https://example.org/mw"')
    publisher.run()
    assert entries() == [(urn, f"https://example.org/mw/{link}") for urn, link in before]


def test_a_pass_renders_only_when_something_shown_has_changed(publisher):
    def renders():
        return "Rendered" in publisher.run().err

    renders()
    publisher.move_to(FRIDAY, "21:00")
    assert not renders()
    (publisher.site / "record.html").unlink()
    assert renders() and "How good are the forecasts?" in publisher.text("record.html")
    publisher.move_to(FRIDAY + DAY, "09:00")
    assert renders() and "Updated Saturday 5 October 2024" in publisher.text()
    publisher.move_to(FRIDAY + DAY, "14:30")
    assert renders() and "Waiting for the result" in publisher.text()
    publisher.load(world.results_csv([SEASONS[2023][-1]._replace(home_goals=9)]))
    assert renders() and not renders()


def test_the_banner_goes_up_within_the_day_on_which_the_sources_fall_silent(publisher):
    publisher.server.fault = answer(403)
    for time, stale in (("16:00", False), ("17:30", True)):
        publisher.now = f"{FRIDAY + DAY}T{time}Z"
        publisher.run(status=1)
        assert ("the data is out of date" in publisher.text()) is stale


def test_results_dated_after_the_clock_are_not_shown(publisher):
    publisher.now = f"{FRIDAY - 2 * WEEK}T17:00Z"
    publisher("report")
    assert {row["played"] for row in exported(publisher, "tables")} == {5}
    assert "results to 14 Sep 2024" in publisher.text() and "October" not in publisher.text("archive.html")


def test_an_issue_stays_as_published_whatever_changes_or_is_lost(publisher, monkeypatch):
    def issues():
        links = re.compile(rb'(?s)\s*<nav lang="en" aria-label="Issues".*?</nav>\s*')
        return {name: links.sub(b"", page) for name, page in publisher.files().items() if name.startswith("issues/")}

    gone = re.compile(rb'<a href="../clubs/england-alderby.html">(.*?)</a>')
    assert all(gone.search(page) for page in issues().values())
    before = {name: gone.sub(rb"\1", page) for name, page in issues().items()}
    stored = publisher.sql("SELECT week, published_at, headline, summary, page, email FROM issue")
    shutil.rmtree(publisher.site)
    publisher.move_to(FRIDAY + WEEK).refresh()
    publisher.sql("UPDATE club SET name = 'Renamed' WHERE name = 'Alderby'")
    monkeypatch.setattr(site, "STYLES", ("base",))
    publisher.run()
    assert "clubs/england-alderby.html" not in publisher.files()
    assert len(before) == 2 and before.items() < issues().items()
    assert publisher.sql("SELECT week, published_at, headline, summary, page, email FROM issue")[:2] == stored
    assert {*before, "issues/2024-10-11.html"} < crawl(publisher.site)


def test_changing_the_weekday_does_not_bring_a_second_issue_in_a_week(publisher):
    publisher.configure('[report]\nweekday = "wednesday"')
    publisher.move_to(FRIDAY + DAY).run()
    publisher.move_to(FRIDAY + 5 * DAY).run()
    assert publisher.sql("SELECT week FROM issue") == [("2024-09-27",), ("2024-10-04",), ("2024-10-09",)]


def test_a_break_says_when_play_resumes(publisher):
    later = [game._replace(date=game.date + 2 * WEEK) if game.date > FRIDAY + WEEK else game for game in SEASONS[2024]]
    publisher.move_to(FRIDAY + WEEK, seasons={**SEASONS, 2024: later}).run()
    text = publisher.text()
    assert "No league football until Saturday 26 October" in text and "First up" in text
    assert "out of date" not in text


def test_the_summer_names_the_champions_and_then_the_first_day(publisher):
    publisher.move_to(dt.date(2025, 6, 6)).run()
    champions = " ".join(publisher.rows("table")[0]["club"].split())
    assert f"The 2024/25 season is over: {champions} are champions" in publisher.text()
    publisher.move_to(dt.date(2025, 7, 11), seasons={**SEASONS, 2025: world.season(2025, CLUBS)}).run()
    assert "The 2025/26 season starts on Saturday 16 August 2025" in publisher.text()
    assert "out of date" not in publisher.text() and crawl(publisher.site)


def test_a_failed_source_gets_a_banner_and_is_never_called_a_break(publisher):
    publisher.server.fault = answer(403)
    publisher.now = f"{FRIDAY + WEEK}T17:00Z"
    publisher.run(status=1)
    for page in ("index.html", "issues/2024-10-11.html", "leagues/england-1.html", "clubs/england-alderby.html"):
        text = publisher.text(page)
        assert (
            "Premier League: the data is out of date. No source has delivered its data since Friday 4 October" in text
        )
        assert "missing 4 results, overdue since Saturday 5 October 2024" in text
    publisher.now = f"{FRIDAY + 9 * WEEK}T18:00Z"
    publisher.run(status=1)
    assert "No fixtures to show, and the data is out of date" in publisher.text()


def test_one_league_failing_leaves_the_others(publisher, monkeypatch):
    publisher.load(world.results_csv(world.season(2024, world.CLUBS[:6]), "SP1", FRIDAY))
    publisher.configure(leagues=("spain-1", "england-1", "italy-1"))
    build_section = league_sections.SectionBuilder.section

    def failing(self, state):
        return build_section(self, state) if state.league.id != "spain-1" else 1 / 0

    monkeypatch.setattr(league_sections.SectionBuilder, "section", failing)
    for _ in range(2):
        assert "spain-1: division by zero" in publisher.run(status=1).err
    text = publisher.text()
    assert "La Liga: the data is out of date. It is left out" in text and "division by zero" not in text
    assert "Serie A: the data is out of date. No match of it has been fetched" in text
    assert "leagues/england-1.html" in crawl(publisher.site)


def test_only_the_sources_in_use_are_credited(publisher, tmp_path, monkeypatch):
    assert "openfootball" in publisher.text() and football_data_org.CREDIT not in publisher.text()
    monkeypatch.setenv("MATCHWEEK_SOURCES__FOOTBALL_DATA_ORG__TOKEN", "token")
    listing = world.football_data_org_json(SEASONS[2024], 2024, FRIDAY)
    publisher.server.files["football-data-org/competitions/PL/matches?season=2024"] = listing
    publisher.run(status=None)
    assert publisher.sql("SELECT 1 FROM downloaded_claims WHERE source = ?", Source.FOOTBALL_DATA_ORG)
    assert football_data_org.CREDIT in publisher.text()
    for name in ("mail.txt", "mail.html"):
        publisher("report", "--preview", tmp_path / name)
        assert football_data_org.CREDIT in (tmp_path / name).read_text(encoding="utf-8")


def test_a_home_made_by_import_alone_renders_even_with_too_little_to_train_on(tmp_path, server):
    program = Publisher(tmp_path / "imported", server)
    program.now = f"{FRIDAY}T12:00Z"
    program.load(world.results_csv(SEASONS[2024], "D1", FRIDAY))
    program("report")
    assert "no model has been trained" in program.text("leagues/germany-1.html")
    assert "issues/2024-09-27.html" in crawl(program.site) and "openfootball" not in program.text()

    for year in (2021, 2022, 2023):
        program.load(world.results_csv(SEASONS[year], "D1"))
    program.load(world.fixtures_csv(SEASONS[2024][28:32], "D1"), "--dates", "day-first")
    program("report")
    shown = sorted(row["p_home"] for row in exported(program, "forecasts"))
    assert len(shown) == 4 and shown == sorted(row["p_home"] for row in program.rows("forecasts"))
    assert server.requests == []


def test_the_track_record_keeps_live_forecasts_backtests_and_replays_apart(publisher, monkeypatch):
    assert "No forecast published here has had its result yet" in publisher.text("record.html")
    assert "No backtest has been run" in publisher.text("record.html")
    monkeypatch.setattr("matchweek.tracker.evaluate.backtest_summary.FEWEST_EARLIER_MATCHES", 3 * 56)
    (publisher.home / report_contents.SUMMARY_FILE).write_text('{"leagues": [')
    assert "cannot be read" in publisher("report").err
    for day in (FRIDAY, FRIDAY + WEEK):
        publisher.go_live(day, monkeypatch).run()
    live, backtest = publisher.text("record.html").split("Backtest: worked out afterwards")
    assert "4 matches from Saturday 5 October 2024" in live and "28 matches of 2024/25" in backtest
    terms = backtest.partition("What the names and columns mean")[2]
    rivals = {row["forecaster"] for row in exported(publisher, "record")} - {"Matchweek"}
    assert rivals and all(term in terms for term in (*rivals, "Log loss", "RPS"))
    scores = {row["forecaster"]: row["rps"] for row in exported(publisher, "record") if row["kind"] == "live"}
    assert f"Matchweek 4 {scores['Matchweek']:.4f}" in live
    assert f"{scores['Matchweek']:.5f}" in publisher("record").out


@pytest.mark.parametrize("day", [dt.date(2027, 1, 1) + number * DAY for number in range(0, 365, 45)])
def test_the_demo_finds_a_day_with_matches_behind_it_and_ahead(day):
    while not invented.in_full_swing(REGULATIONS, day):
        day -= WEEK
    sites = [invented.InventedSite(REGULATIONS, day.year - 1, each) for each in (day - WEEK, day, day + WEEK)]
    counts = [len(re.findall(rb"X[NV]1,", serve("fixtures.csv"))) for serve in sites]
    assert counts[0] > counts[1] > counts[2]


@pytest.mark.long
def test_a_demo_in_summer_is_full_says_that_it_is_invented_and_sends_nothing(tmp_path, server, monkeypatch):
    for name, value in {"HOST": "127.0.0.1", "PORT": "9", "SENDER": "a@example.org", "TO": '["b@example.org"]'}.items():
        monkeypatch.setenv(f"MATCHWEEK_EMAIL__{name}", value)
    program = Publisher(tmp_path / "real", server)
    program.now = "2025-07-15T12:00Z"
    program("demo")
    program.home, program.site = program.home / "demo", program.home / "demo" / "site"
    assert all("invented" in program.text(name) for name in crawl(program.site) if name.endswith(".html"))
    assert all(heading in program.text() for heading in ("Your clubs", "Every fixture", "Our forecasts against"))
    assert "football-data" not in program.text() and "Elo softmax" in program.text("record.html")
    assert program.sql("SELECT * FROM delivery") == [] and "demo" in program("report", "--test", status=2).err
    program("report", "--preview", tmp_path / "mail.eml")
    message = email.message_from_bytes((tmp_path / "mail.eml").read_bytes(), policy=email.policy.default)
    assert message["Subject"].strip().startswith("Matchweek demo (invented leagues)")
    for kind in ("plain", "html"):
        assert "These leagues, clubs, results and odds are invented." in message.get_body([kind]).get_content()
