"""What the pages and the email tell a reader: names, numbers with their units, dates and links."""

import datetime as dt
import json
import re
from dataclasses import replace

import numpy as np
import pytest

from matchweek.football.season.bands import Band
from matchweek.report.contents.issue import Issue
from matchweek.report.contents.stories import Stories, when_play_resumes
from matchweek.report.messages.email import build_email
from matchweek.report.pictures import race_charts
from matchweek.report.site import pages as site
from matchweek.report.site.archive import with_neighbours
from matchweek.report.site.languages import SiteLanguages
from matchweek.tracker.evaluate.backtest_summary import SUMMARY_FILE
from tests import world
from tests.published import CLUBS, FRIDAY, SEASONS, WEEK, Page, crawl, site_texts, visible_text

LEAGUE, CLUB = "leagues/england-1.html", "clubs/england-alderby.html"


def email_texts(contents):
    message = build_email(contents)
    plain, html = (message.get_body([kind]).get_content() for kind in ("plain", "html"))
    return " ".join(plain.split()), visible_text(html)


def set_chance(club, band, before, now):
    club.last_week_odds = club.last_week_odds._replace(chances={**club.last_week_odds.chances, band: before})
    club.club_odds = club.club_odds._replace(chances={**club.club_odds.chances, band: now})


def test_readers_get_the_full_name_while_addresses_and_data_keep_the_short_one(publisher):
    publisher.sql("UPDATE club SET full_name = 'Aldersby Rovers' WHERE name = 'Alderby'")
    publisher("report")
    files = publisher.files()
    pages = [name for name in files if name.endswith(".html") and not name.startswith(("issues/", "archive"))]
    assert [name for name in pages if "Alderby" in files[name].decode()] == ["clubs.html"]  # as another of its names
    calendar = files["fixtures.ics"].decode().replace("\r\n ", "")
    for text in (publisher.text(), publisher.text(CLUB), calendar, *email_texts(publisher.contents())):
        assert "Aldersby Rovers" in text and "Alderby" not in text
    assert b"Alderby" in files["data/tables.csv"] and b"Alderby" in files["data/forecasts.csv"]
    assert ["Alderby"] in [club["names"] for club in publisher.lookup("clubs") if club["page"] == CLUB]


def test_the_biggest_move_is_the_most_points_and_agrees_with_its_two_figures(published):
    contents = published.contents()
    for club in contents.clubs:
        club.last_week_odds = club.club_odds
    leaders, strugglers = contents.clubs[0], contents.clubs[-1]
    set_chance(leaders, Band.TITLE, 0.30, 0.48)
    set_chance(strugglers, Band.RELEGATION, 0.586, 0.404)  # 18.2 points, but they read 59% and 40%
    assert [move.club for move in Stories(contents).moves] == [strugglers, leaders]
    text = visible_text(site_texts(contents)["index.html"])
    assert "relegation chance fell from 59% to 40%" in text and "−19 40%" in text


def test_a_likeliest_score_has_its_chance_and_a_change_in_elo_its_unit(published):
    contents = published.contents()
    home, away, chance = Stories(contents).lead.forecast.scores[0]
    for text in (published.text(), email_texts(contents)[1]):
        assert f"Likeliest score {home}–{away} ({chance:.0%})" in text
    assert re.search(r"highest in the league [+−]\d+ Elo since 27 Sep", published.text(CLUB))


def test_the_emails_top_match_may_be_a_favourites(published):
    contents = published.contents()
    top = Stories(contents).big_matches[0]
    top.home.favourite = True
    for text in email_texts(contents):
        listed = re.split("(?i)matches that matter most", text)[1]
        assert min(contents.clubs, key=lambda club: (listed + club.full_name).index(club.full_name)) is top.home


def test_a_postponed_match_has_its_date_on_every_page_that_it_concerns_and_in_the_email(publisher):
    game = next(game for game in SEASONS[2024][28:32] if "Alderby" in (game.home, game.away))
    publisher("correct", "--", game.home, game.away, "postponed")
    publisher("report")
    for text in (*map(publisher.text, ("index.html", LEAGUE, CLUB)), *email_texts(publisher.contents())):
        assert f"{game.home} v {game.away}, which was due on Saturday 5 October" in text


def test_a_week_with_one_stray_match_says_when_the_league_resumes(published):
    contents = published.contents()
    (section,) = contents.sections
    assert when_play_resumes(section) == ""
    for fixture in section.week_fixtures[1:]:
        fixture.upcoming = False
    del section.week_fixtures[1:]
    files = site_texts(contents)
    for text in (files["index.html"], files[LEAGUE], *email_texts(contents)):
        assert "Play resumes on Saturday 12 October." in text


def test_last_weeks_results_are_dated_and_marked_right_or_wrong(published):
    contents = published.contents()
    for fixture, goals in zip(contents.new_results, (1, 1, 1, 0), strict=True):
        fixture.match = fixture.match._replace(home_goals=goals, away_goals=0)
        fixture.forecast = fixture.forecast._replace(p_home=0.7, p_draw=0.1, p_away=0.2)
    results = site_texts(contents)["index.html"].partition('<section id="results">')[2]
    marks = [label for label in Page(results).values("aria-label") if label in ("Right", "Wrong")]
    assert marks == ["Right", "Right", "Right", "Wrong"] and "Saturday 28 September" in results


def test_a_clubs_page_has_every_chance_that_the_table_shows(published):
    contents = published.contents()
    club = contents.clubs[3]
    for week in contents.sections[0].weeks:
        odds = week.club_odds[club.id]
        week.club_odds[club.id] = odds._replace(chances={**odds.chances, Band.TITLE: 0.02})
    set_chance(club, Band.RELEGATION, 0.001, 0.001)
    assert "Premier League title" in [line.label for line in race_charts.club_race(contents.sections[0], club).lines]
    assert "Relegation <1%" in visible_text(site_texts(contents)[club.page].partition("Next matches")[0])


def test_a_rating_history_explains_its_gaps_and_its_lowest_is_not_its_start(published):
    contents = published.contents()
    club = contents.clubs[0]
    days = [dt.date(year, 8, 1) + number * WEEK for year in (2015, 2020) for number in range(40)]
    history, rows = club.history, np.zeros(len(days), int)
    columns = {name: column[rows] for name, column in vars(history).items() if name != "competitions"}
    columns |= {"days": np.array([day.toordinal() for day in days]), "elos": 1400.0 + np.arange(len(days)) % 40}
    club.history = replace(history, **columns)
    text = visible_text(site_texts(contents)[club.page])
    assert "not rated here: April 2016 to August 2020." in text
    assert "highest at 1439, in April 2016, and lowest at 1430, in February 2016." in text


def test_the_record_says_when_its_backtest_lacks_the_odds(publisher, monkeypatch):
    monkeypatch.setattr("matchweek.tracker.evaluate.backtest_summary.FEWEST_EARLIER_MATCHES", 3 * 56)
    (path := publisher.home / SUMMARY_FILE).write_text("{}")  # a pass replaces a summary that it did not write
    publisher.run()
    summary = json.loads(path.read_bytes())
    for level in ("history", "market"):
        path.write_text(json.dumps(summary | {"level": level}))
        page = site_texts(publisher.contents())["record.html"]
        assert ("did without each match’s own odds" in page) is (level == "history")


def test_a_forecast_without_reasons_has_no_heading_for_them(published):
    contents = published.contents()
    for fixture in contents.week_fixtures:
        fixture.reasons = ()
    assert ">Why<" not in site_texts(contents)["index.html"]


def test_leagues_past_the_front_pages_limit_are_listed_in_brief(published, monkeypatch):
    contents, issue = published.contents(), Issue(FRIDAY, None, "", "")
    contents.sections += [*published.contents().sections, *published.contents().sections]
    monkeypatch.setattr(site, "MOST_BYTES", len(site.issue_page(contents, issue).encode()) - 1)
    *in_full, page = site.issue_page(contents, issue).partition('id="changes"')[0].split('<div class="division"')[1:]
    assert ['<details class="fixture' in each for each in (*in_full, page)] == [True, True, False]
    assert all(each.title in visible_text(page.replace("★", "")) for each in contents.sections[-1].week_fixtures)


def test_an_issue_that_an_older_release_stored_gets_its_neighbours_and_a_way_to_find_a_club():
    issues = [Issue(FRIDAY + number * WEEK, None, "", "") for number in (2, 1, 0, -1, -2)]
    start, end = '<html><body><main id="main" class="wrap">', "<h1>&lt;main id=&#34;main&#34;&gt;</h1></main></html>"
    page = with_neighbours(start + end, issues[2], issues, SiteLanguages())
    assert Page(page).values("href") == ["../issues/2024-09-27.html", "../clubs.html", "../issues/2024-10-11.html"]
    assert page.startswith(start) and page.endswith(end)


def test_with_an_address_the_email_links_to_the_favourites_calendar_and_the_pages_stay_relative(publisher):
    publisher.configure('[report]\nfavourites = ["Alderby"]\nurl = "https://example.org/mw/"')
    publisher("report")
    message = build_email(publisher.contents())
    for kind in ("plain", "html"):
        assert "https://example.org/mw/calendars/clubs/england-alderby.ics" in message.get_body([kind]).get_content()
    for name in ("index.html", LEAGUE, CLUB):
        assert "calendars/favourites.ics" in publisher.files()[name].decode().partition("<footer>")[0]
    assert {LEAGUE, CLUB, "compare.html", "clubs.html"} < crawl(publisher.site)


@pytest.mark.parametrize(
    ("day", "sentence", "has_form"),
    [(dt.date(2025, 6, 6), "season is over", True), (dt.date(2025, 7, 11), "season starts on", False)],
    ids=["finished", "pre-season"],
)
def test_the_summers_league_and_club_pages_are_whole(publisher, day, sentence, has_form):
    listed = {} if has_form else {2025: world.season(2025, CLUBS)}
    publisher.move_to(day, seasons=SEASONS | listed).run()
    assert sentence in publisher.text(LEAGUE) and "Postponed" not in publisher.text(LEAGUE)
    assert ("latest on the right" in publisher.text(CLUB)) is has_form
    assert ("Where each club will finish" in publisher.text(LEAGUE)) is not has_form
    assert len(publisher.lookup("country-england")["clubs"]) == len(CLUBS) and crawl(publisher.site)
