"""An issue that knows the time of year: previews, breaks, reviews, finals, quiet weeks and the look back."""

import datetime as dt
import shutil
from contextlib import nullcontext
from itertools import pairwise

import pytest
from filelock import FileLock

from matchweek.football.records import Round
from matchweek.report.contents.stories import Stories
from matchweek.report.text.wording import ordinal, percent
from matchweek.store.record.issues import IssueEntry
from matchweek.tracker.publish import report_contents
from matchweek.tracker.publish.issue_dates import due_issue
from tests import world
from tests.chat_server import ChatServer
from tests.mail_server import ScriptedMailServer
from tests.published import CLUBS, FRIDAY, SEASONS, WEEK, Publisher, crawl
from tests.server import Server
from tests.tracker.publish.test_sending_dates import ANN, BOB, DAY, HOUR, START, preview, schedule, text_of

MONDAY = FRIDAY + 3 * DAY
LAST_FRIDAY = dt.date(2024, 11, 22)  # the first after the season
WITH_NEXT = {**SEASONS, 2025: world.season(2025, CLUBS)}
LOOK_BACK = '[report]\nlook_back_weekday = "monday"\nfavourites = ["Alderby"]\n'


@pytest.fixture
def mail():
    with ScriptedMailServer() as running:
        yield running


@pytest.fixture
def chat(monkeypatch):
    with ChatServer() as running:
        monkeypatch.setenv("MATCHWEEK_CHAT__URLS", running.target("fans"))
        yield running


@pytest.fixture(scope="module")
def finished(tmp_path_factory, published):
    """The home just after its season's last round."""
    with Server() as server:
        home = tmp_path_factory.mktemp("finished") / "home"
        shutil.copytree(published.home, home)
        program = Publisher(home, server).move_to(LAST_FRIDAY, "18:00")
        program.run()
    return program


@pytest.fixture
def after_season(tmp_path, server, finished, mail, chat):
    shutil.copytree(finished.home, tmp_path / "later")
    program = Publisher(tmp_path / "later", server)
    program.configure(f"[chat]\nin_replays = true\n{mail.settings([ANN])}")
    return program


def issue_days(program):
    return [dt.date.fromisoformat(day) for (day,) in program.sql("SELECT week FROM issue ORDER BY week")]


def in_one_line(message):
    return " ".join(text_of(message).split())


def test_a_review_sets_the_final_table_against_the_forecast_from_before_the_season(finished):
    first, second, *_ = table = finished.rows("table")
    sql = "SELECT club_id, points_mean, chances ->> 'title' FROM season_outlook WHERE week = '2024-08-16'"
    before = {club: (points, title) for club, points, title in finished.sql(sql)}
    contents = finished.contents()
    names = {club.id: club.full_name for club in contents.clubs}
    stories = Stories(contents)
    assert stories.headline == f"Premier League 2024/25 in review: {names[first['club_id']]} are champions"
    assert f"with {first['points']} points, " in stories.opening and names[second["club_id"]] in stories.opening
    assert f"a title chance of {percent(before[first['club_id']][1])}" in stories.opening
    assert "worked out afterwards, from what was known on Friday 16 August 2024" in stories.opening

    (review,) = stories.season_stories
    assert [row.cells[:2] for row in review.table.rows] == [
        [str(row["points"]), f"{before[row['club_id']][0]:.0f}"] for row in table
    ]
    assert {row.cells[2] for row in review.table.rows} == {ordinal(place) for place in range(1, 9)}
    assert all(names[row["club_id"]] in dict(review.points)["Relegation"] for row in table[-2:])
    text = finished.text(f"issues/{LAST_FRIDAY}.html")
    assert stories.headline in text and "Forecast points" in text and "Title Alderby" not in text


def test_a_review_without_the_earlier_forecast_claims_none(finished):
    contents = finished.contents()
    contents.sections[0].weeks = contents.sections[0].weeks[2:]
    (review,) = Stories(contents).season_stories
    assert "finished top" in review.summary and review.table is None
    assert "efore the season" not in f"{review.summary} {review.points}"


def test_a_week_with_nothing_to_say_has_no_issue_and_is_healthy(after_season, mail, chat, monkeypatch):
    after_season.move_to(LAST_FRIDAY + WEEK, "18:00").run()
    assert issue_days(after_season)[-1] == LAST_FRIDAY and mail.messages == chat.posts == []
    assert (
        after_season.text().startswith("The season is over")
        and "Premier League 2024/25 in review" in after_season.text()
    )
    assert after_season("status").out.count("there is no issue this week") == 2
    assert "Nothing was sent: there is no issue this week" in after_season("report", "--send").out

    with monkeypatch.context() as patch:  # a later pass of that day does not build the report again
        patch.delattr(report_contents, "build_contents")
        after_season.move_to(LAST_FRIDAY + WEEK, "21:00").run()

    preview(after_season)
    after_season("report", "--send", "--previewed")
    assert issue_days(after_season)[-1] == LAST_FRIDAY + WEEK and mail.readers == [ANN]


def test_one_issue_previews_a_season_in_the_week_of_its_first_match(after_season, mail, chat):
    friday = dt.date(2025, 8, 15)
    # On the Sunday before, the first round is within seven days, but belongs to the next issue.
    for day in (friday - WEEK, friday - 5 * DAY):
        after_season.move_to(day, seasons=WITH_NEXT).run()
        assert issue_days(after_season)[-1] == LAST_FRIDAY and "Premier League preview" in after_season.text()
    after_season.move_to(friday, seasons=WITH_NEXT).run()
    favourites = max(after_season.rows("season"), key=lambda row: row["p_title"])
    (name,) = [club.full_name for club in after_season.contents().clubs if club.id == favourites["club_id"]]
    (message,), (post,) = mail.messages, chat.received("fans")
    assert message["Subject"].endswith(f"Premier League preview: {name} start as favourites")
    assert f"starts on Saturday 16 August. In the title race we make it {name} " in in_one_line(message)
    assert f"{name}: {favourites['points_mean']:.0f} / {percent(favourites['p_title'])}" in text_of(message)
    assert "Premier League preview" in post["title"]


@pytest.mark.parametrize(
    "time, has_daemon, command, comes_out",
    [
        ("17:30", True, ("run", "--once"), False),
        ("16:30", True, ("run", "--once"), True),
        ("17:30", False, ("run", "--once"), True),
        ("17:30", True, ("report",), True),
    ],
)
def test_a_daemon_that_was_down_leaves_a_late_issue_to_one_within_a_day(
    publisher, time, has_daemon, command, comes_out
):
    with FileLock(publisher.opened().daemon_lock) if has_daemon else nullcontext():
        publisher.move_to(FRIDAY + 2 * WEEK - DAY, time)(*command)
        assert (FRIDAY + WEEK in issue_days(publisher)) == comes_out
        publisher.move_to(FRIDAY + 2 * WEEK).run()
    assert issue_days(publisher)[-1] == FRIDAY + 2 * WEEK


def test_a_break_gets_one_issue_on_the_season_so_far(publisher, mail):
    paused = [game._replace(date=game.date + 3 * WEEK) if game.date > FRIDAY + WEEK else game for game in SEASONS[2024]]
    publisher.configure(mail.settings([ANN]))
    for weeks in (1, 2):
        publisher.move_to(FRIDAY + weeks * WEEK, seasons={**SEASONS, 2024: paused}).run()
    (message,) = mail.messages
    assert "11 Oct: Premier League at the break: " in message["Subject"]
    assert "No league football until Saturday 2 November." in in_one_line(message)
    now = {row["club_id"]: row for row in publisher.rows("season")}
    (story,) = Stories(publisher.contents()).season_stories
    for row in story.table.rows:
        points, final, before, change = (int(cell.replace("−", "-")) for cell in row.cells)
        assert (points, final) == (now[row.club.id]["points"], round(now[row.club.id]["points_mean"]))
        assert change == final - before
    assert "Premier League so far" in publisher.text() and not story.is_news


@pytest.mark.parametrize("lack", [{}, {"unconfirmed": True}, {"forecast": None, "unrecorded_chances": None}])
def test_a_final_leads_even_if_it_is_unconfirmed_or_has_no_forecast(published, lack):
    contents = published.contents()
    final = Stories(contents).big_matches[-1]
    final.match = final.match._replace(details=final.match.details._replace(round=Round.FINAL))
    contents.sections[0].week_fixtures = [final]
    vars(final).update(lack)
    stories = Stories(contents)
    assert stories.headline == f"{final.title} in the Premier League play-off final"
    assert ("(unconfirmed)" in stories.opening) == final.unconfirmed
    assert ("over 90 minutes" in stories.opening) == (stories.lead is final) == bool(final.forecast)


def test_the_look_back_is_a_second_issue_that_leaves_the_first_alone(publisher, mail, chat):
    def configure(readers):
        publisher.configure(f"{LOOK_BACK}[chat]\nin_replays = true\n{mail.settings(readers)}")

    configure([ANN])
    publisher.run()
    assert "next issue Fri 11 Oct 18:00; next look back Mon 07 Oct 12:00" in publisher("status").out.replace(
        " 2024", ""
    )
    publisher.move_to(MONDAY, "11:00").run()
    assert issue_days(publisher)[-2:] == [FRIDAY, MONDAY] and mail.readers == [ANN, ANN] and len(chat.posts) == 2
    page, email = publisher.text(f"issues/{MONDAY}.html"), in_one_line(mail.messages[1])
    assert "Looking back on the matches since Friday 4 October" in page and "Every fixture" not in page
    assert email.count("Sat 5 Oct") == 4 and "Sat 28 Sep" not in email
    assert "Sat 5 Oct, Premier League: " in chat.received("fans")[1]["message"]
    assert f"issues/{MONDAY}.html" in crawl(publisher.site)
    assert "since Friday 27 September" in publisher.text()  # the front page still measures from the main issue

    configure([ANN, BOB])
    publisher.move_to(MONDAY + DAY, "12:00").run()
    assert mail.readers == [ANN, ANN, BOB] and in_one_line(mail.messages[2]).count("Sat 5 Oct") == 4
    publisher.move_to(FRIDAY + WEEK).run()
    assert mail.readers[3:] == [ANN, BOB] and "WHAT CHANGED SINCE 4 OCT" in text_of(mail.messages[3])


def test_the_look_back_waits_for_the_weekends_results(publisher):
    publisher.configure(LOOK_BACK)
    publisher.now = f"{MONDAY}T11:00Z"
    publisher.run()
    assert issue_days(publisher)[-1] == FRIDAY
    publisher.move_to(MONDAY, "15:00").run()
    assert issue_days(publisher)[-1] == MONDAY


def issues_of(homes, passes):
    """The issues, oldest first, of passes at some hours after START. `homes` gives the settings at each."""
    entries = []
    for hours in passes:
        due = due_issue(homes(hours), entries, START + hours * HOUR)
        if due:
            entries.insert(0, IssueEntry(due.day, START + hours * HOUR, "", "", due.looks_back))
    return entries[::-1]


def with_look_back(weekday="friday", look_back="monday"):
    home = schedule(weekday)
    home.settings.report = home.settings.report.model_copy(update={"look_back_weekday": look_back})
    return home


@pytest.mark.parametrize("look_back", ["saturday", "sunday", "monday", "tuesday", "wednesday", "thursday"])
def test_a_look_back_on_any_day_changes_no_main_issue(look_back):
    passes = range(0, 5 * 7 * 24, 3)
    entries = issues_of(lambda _: with_look_back(look_back=look_back), passes)
    assert [entry for entry in entries if not entry.looks_back] == issues_of(lambda _: schedule(), passes)
    assert all(earlier.looks_back != later.looks_back for earlier, later in pairwise(entries[1:]))


def test_after_downtime_only_one_issue_comes_out_and_a_look_back_is_never_days_late():
    friday_evening, tuesday, thursday = 4 * 24 + 20, 8 * 24, 10 * 24
    for passes in ([tuesday, tuesday + 4], [friday_evening, thursday]):
        assert [entry.looks_back for entry in issues_of(lambda _: with_look_back(), passes)] == [False]


def test_swapping_the_two_days_never_gives_two_issues_one_day():
    for changed_at in range(7 * 24, 14 * 24, 6):
        before, after = with_look_back("friday", "tuesday"), with_look_back("tuesday", "friday")
        settings = {hours: before if hours < changed_at else after for hours in range(0, 4 * 7 * 24, 3)}
        days = [entry.week for entry in issues_of(settings.get, settings)]
        assert days == sorted(set(days)), changed_at


def test_the_look_back_cannot_share_the_main_issues_day(matchweek):
    matchweek.configure(tables='[report]\nlook_back_weekday = "Friday"')
    assert "look_back_weekday must be another day" in matchweek("run", "--once", status=2).err
