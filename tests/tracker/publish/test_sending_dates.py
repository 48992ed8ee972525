"""One issue a week whatever is changed, never one that is out of date, and a preview that is sent as it is."""

import datetime as dt
from itertools import pairwise, product
from types import SimpleNamespace
from typing import get_args
from zoneinfo import ZoneInfo

import pytest

from matchweek.settings.report import ReportSettings, Weekday
from matchweek.store.record.issues import IssueEntry
from matchweek.tracker.publish.issue_dates import current_issue, due_day, next_issue_time
from matchweek.tracker.runtime.chat_targets import inert
from tests.chat_server import ChatServer
from tests.mail_server import ScriptedMailServer
from tests.published import FRIDAY, WEEK, crawl

ANN, BOB = "ann@example.org", "bob@example.org"
HOUR, DAY = dt.timedelta(hours=1), dt.timedelta(days=1)
THURSDAY = FRIDAY + 6 * DAY
START = dt.datetime(2024, 10, 14, tzinfo=dt.UTC)  # a Monday, two weeks before Europe's clocks change


def schedule(weekday="friday", time="18:00", zone="Europe/London"):
    report = ReportSettings(weekday=weekday, time=time)
    return SimpleNamespace(settings=SimpleNamespace(report=report, timezone=ZoneInfo(zone)))


def issues_around_a_change(before, after, changed_at):
    """The issues, oldest first, of passes every three hours for five weeks, with the settings changed on the way."""
    entries = []
    for hours in range(0, 5 * 7 * 24, 3):
        now = START + hours * HOUR
        home = before if now < changed_at else after
        if current_issue(home, entries, now) is None:
            entries.insert(0, IssueEntry(due_day(home, now), now, "", ""))
    return entries[-2::-1]  # without the one that a new home publishes at once


@pytest.mark.parametrize("before", get_args(Weekday))
def test_a_change_of_weekday_neither_doubles_a_week_nor_leaves_a_fortnight_out(before):
    for after, day in product(get_args(Weekday), range(7, 14)):
        entries = issues_around_a_change(schedule(before), schedule(after), START + day * DAY + 12 * HOUR)
        for earlier, later in pairwise(entries):
            assert 4 <= (later.week - earlier.week).days <= 13, (after, day)
            assert earlier.week.isocalendar().week != later.week.isocalendar().week, (after, day)


@pytest.mark.parametrize(
    ("weekday", "days"),
    [("saturday", [18, 26]), ("monday", [18, 28]), ("tuesday", [18, 22]), ("thursday", [18, 24])],
)
def test_the_first_issue_on_the_new_weekday_is_the_one_that_status_promises(weekday, days):
    changed_at = START + 4 * DAY + 22 * HOUR  # on Friday the 18th, after its issue
    entries = issues_around_a_change(schedule(), schedule(weekday), changed_at)
    assert [entry.week.day for entry in entries[:2]] == days
    assert next_issue_time(schedule(weekday), entries[:1], changed_at).date() == entries[1].week


@pytest.mark.parametrize(
    "change", [{"time": "23:30"}, {"time": "00:30"}, {"zone": "Pacific/Kiritimati"}, {"zone": "Pacific/Pago_Pago"}]
)
def test_a_change_of_time_or_zone_leaves_each_friday_its_one_issue(change):
    for hours in range(7 * 24, 14 * 24, 6):
        entries = issues_around_a_change(schedule(), schedule(**change), START + hours * HOUR)
        assert [entry.week for entry in entries] == [FRIDAY + weeks * WEEK for weeks in range(2, 7)], hours


@pytest.fixture
def mail():
    with ScriptedMailServer() as running:
        yield running


@pytest.fixture
def service():
    with ChatServer() as running:
        yield running


@pytest.fixture
def configure(publisher, mail, service, monkeypatch):
    """A function that makes the home send to some readers and to one chat target."""

    def configure(readers, report=""):
        monkeypatch.setenv("MATCHWEEK_CHAT__URLS", service.target("fans"))
        report = f'[report]\nurl = "https://example.org"\n{report}\n'
        publisher.configure(f"{report}[chat]\nin_replays = true\n{mail.settings(readers)}")

    return configure


def text_of(message):
    return message.get_body(["plain"]).get_content().replace("\r\n", "\n")


def preview(publisher):
    """The previewed email's text, and what the command printed."""
    file = publisher.home.parent / "preview.txt"
    said = publisher("report", "--preview", file).out
    return file.read_text(encoding="utf-8"), said


def test_moving_the_issue_to_saturday_sends_no_second_one(publisher, mail, service, configure):
    configure([ANN])
    publisher.run()
    configure([ANN], 'weekday = "saturday"')
    assert "next issue Sat 12 Oct" in publisher("status").out
    publisher.move_to(FRIDAY + DAY).run()
    assert mail.readers == [ANN] and len(service.posts) == 1


@pytest.mark.parametrize("command", [("run", "--once"), ("report", "--send")])
def test_whoever_is_sent_the_issue_late_gets_it_as_it_is_that_day(publisher, mail, service, configure, command):
    configure([ANN], 'title = "New title"')
    publisher.move_to(THURSDAY).refresh()
    publisher(*command)
    (message,), (post,) = mail.messages, service.received("fans")
    assert text_of(message) == preview(publisher)[0].replace(f"issues/{FRIDAY + WEEK}.html", "index.html")
    assert "Saturday 12 October" in text_of(message) and "Saturday 5 October" not in text_of(message)
    assert message["Subject"].startswith("[Replay] New title, 10 Oct: ")
    assert post["title"] == inert(message["Subject"].replace("[Replay]", "Replay:"))
    assert "Saturday 12 October" in post["message"] and post["message"].endswith("/index.html")
    publisher.move_to(FRIDAY + WEEK).run()
    assert mail.readers == [ANN, ANN]


@pytest.mark.parametrize(("time", "day"), [("13:59", "4 Oct"), ("14:00", "5 Oct")])
def test_the_published_issue_is_sent_only_until_the_first_kick_off(publisher, mail, service, configure, time, day):
    configure([ANN])
    publisher.move_to(FRIDAY + DAY, time).run()
    assert f", {day}: " in mail.messages[0]["Subject"] and f", {day}: " in service.received("fans")[0]["title"]


def test_a_preview_is_sent_as_it_was_in_place_of_the_coming_issue(publisher, mail, service, configure):
    configure([ANN, BOB])
    publisher.run()
    publisher.move_to(THURSDAY, "09:00").refresh()
    configure([ANN, BOB], 'title = "Previewed"')
    text, said = preview(publisher)
    assert "Until Fri 11 Oct 10:00" in said and "everyone, in place of the issue that is due on Fri 11 Oct" in said

    configure([ANN, BOB], 'title = "Changed since"')
    publisher.move_to(THURSDAY, "15:00")
    assert "to 2 readers" in publisher("report", "--send", "--previewed").out
    assert [text_of(message) for message in mail.messages[2:]] == [text, text]
    assert service.received("fans")[1]["title"].startswith("Replay: Previewed, 10 Oct")
    page = f"issues/{FRIDAY + WEEK}.html"
    assert "Previewed" in publisher.text(page) and page in crawl(publisher.site)

    assert "already" in publisher("report", "--send", "--previewed").out
    assert "next issue Fri 18 Oct" in publisher("status", status=None).out
    publisher.move_to(FRIDAY + WEEK).run()
    assert len(mail.readers) == 4 and len(service.posts) == 2


def test_a_preview_soon_after_an_issue_goes_only_to_those_who_lack_it(publisher, mail, configure):
    configure([ANN])
    publisher.run()
    configure([ANN, BOB])
    publisher.move_to(FRIDAY + 3 * DAY).refresh()
    text, said = preview(publisher)
    assert "those who have not had the issue of Fri 04 Oct" in said
    publisher.move_to(FRIDAY + 3 * DAY, "20:00")("report", "--send", "--previewed")
    assert mail.readers == [ANN, BOB] and text_of(mail.messages[1]) == text
    assert len(publisher.sql("SELECT week FROM issue")) == 2


def test_a_preview_that_is_missing_damaged_or_out_of_date_is_not_sent(publisher, mail, service, configure):
    def refusal():
        return publisher("report", "--send", "--previewed", status=1).err

    configure([ANN])
    assert "goes with --send" in publisher("report", "--previewed", status=2).err
    assert "no preview is kept" in refusal()
    preview(publisher)
    publisher.move_to(FRIDAY + DAY, "14:00")
    assert "out of date since Sat 05 Oct 15:00" in refusal()
    publisher.move_to(FRIDAY, "16:00")
    assert "the clock set differently" in refusal()
    (publisher.home / "draft.json").write_text('{"issue": ')
    assert "draft.json is damaged" in refusal()
    assert mail.readers == service.posts == []
