"""The catalogue of readers' text, and what the site and the messages look like in another language."""

import datetime as dt
import html
import io
import re
import shutil
from html.parser import HTMLParser
from pathlib import PurePosixPath

import icalendar
import pytest
from babel.messages import pofile

from matchweek.language import writing_in
from matchweek.report.contents.issue import Issue
from matchweek.report.contents.rest_of_season import grid
from matchweek.report.contents.stories import Stories
from matchweek.report.messages.email import build_email
from matchweek.report.messages.markdown import issue_markdown
from matchweek.report.site import pages
from matchweek.report.text import wording
from matchweek.tracker.publish.sending.chat import chat_message
from tests.made_up_language import ROOT, gathered, made_up_language
from tests.published import site_texts
from tests.tracker.publish.cup_world import CupPublisher, home_between_legs

SAME_IN_EVERY_LANGUAGE = "GMT BST UTC CSV JSON Kicktipp Superbru A B C D"  # the letters are those of a bracket's paths
ATTRIBUTES_WITH_WORDS = {"title", "alt", "aria-label", "placeholder", "data-picture", "data-picture-note"}


def messages(catalogue):
    return {(message.context, message.id) for message in pofile.read_po(io.BytesIO(catalogue)) if message.id}


def test_the_catalogue_is_current():
    committed = (ROOT / "matchweek/locale/messages.pot").read_bytes()
    assert messages(committed) == messages(gathered()), "run `make messages`"


def test_every_message_can_be_filled_in():
    """A percent sign that is not doubled would fail only on the day that its sentence is first needed."""
    for _, forms in messages(gathered()):
        for text in forms if isinstance(forms, tuple) else [forms]:
            assert "%" not in re.sub(r"%\(\w+\)s|%%", "", text), text


def test_numbers_dates_and_lists_follow_the_language_being_written():
    def examples():
        day = dt.date(2025, 9, 6)
        return wording.number(12345), wording.signed(-0.25, 2), wording.long_day(day), wording.listed(["1", "2", "3"])

    english = ("12,345", "−0.25", "Saturday 6 September", "1, 2 and 3")
    assert examples() == english
    with writing_in(made_up_language()):
        assert examples() == ("12\xa0345", "−0,25", "събота 6 септември", "1, 2 и 3")
    assert examples() == english and wording.day_month(dt.date(2025, 9, 6)) == "6 Sep"


class VisibleText(HTMLParser):
    """What a page shows or reads aloud. Names of files and columns, which stand in <code>, are not words."""

    def __init__(self, page):
        super().__init__()
        self.pieces, self.hidden_in = [], None
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        if tag in ("script", "style", "code", "pre", "id", "updated"):
            self.hidden_in = self.hidden_in or tag
        self.pieces += [value for name, value in attributes if name in ATTRIBUTES_WITH_WORDS and value]
        if tag == "meta" and re.search("description|title", str(attributes[0])):
            self.pieces.append(dict(attributes)["content"])

    def handle_endtag(self, tag):
        if tag == self.hidden_in:
            self.hidden_in = None

    def handle_data(self, data):
        if not self.hidden_in:
            self.pieces.append(data)


def calendar_text(file):
    calendar = icalendar.Calendar.from_ical(file)
    events = [f"{event['SUMMARY']}\n{event['DESCRIPTION']}" for event in calendar.walk("VEVENT")]
    return [str(calendar["X-WR-CALNAME"]), *events]


def readers_text(contents):
    """Every piece of text on the site and in the messages, by where it is."""
    stories = Stories(contents)
    issue = Issue(contents.now.date(), contents.now, stories.headline, stories.summary)
    archived = {issue.page: pages.issue_page(contents, issue)}
    files = site_texts(contents, [issue], {issue: build_email(contents).as_bytes()}) | archived
    texts = {}
    for path, file in files.items():
        if path.endswith(".html"):
            texts[path] = VisibleText(file).pieces
        elif path.endswith(".xml"):  # whose entries hold escaped HTML
            texts[path] = VisibleText(html.unescape(file)).pieces
        elif path.endswith(".ics"):
            texts[path] = calendar_text(file)
    table_names = {PurePosixPath(path).stem.rpartition(".")[2] for path in files if path.endswith(".csv")}
    texts["data.html"] = [piece for piece in texts["data.html"] if piece not in table_names]
    email, chat = build_email(contents), chat_message(contents)
    texts["email"] = [str(email["Subject"]), *VisibleText(email.get_body(["html"]).get_content()).pieces]
    texts["plain email"] = [email.get_body(["plain"]).get_content()]
    texts["Markdown"] = [html.unescape(issue_markdown(contents, {}, None).replace("\\", ""))]
    texts["chat"] = [chat.title, *chat.lines]
    return texts


def latin_words(text):
    without_addresses = re.sub(r"https?://\S+|\S+\.(csv|json)\b", "", text.lower())
    return re.findall("[a-z]+", without_addresses)


def english_left(program):
    """The words in Latin letters that are in no name, each with one place where it stands."""
    with writing_in(made_up_language()):
        contents = program.contents()
        texts = readers_text(contents)
    names = [name for row in program.sql("SELECT name, full_name FROM club") for name in row if name]
    names += [competition.name for competition in program.opened().catalogue.values()]
    names += [contents.branding.title, contents.zone.key, SAME_IN_EVERY_LANGUAGE]
    names += [code for section in contents.sections for code in grid._codes(section.clubs).values()]
    allowed = set(latin_words(" ".join(names)))
    left = {}
    for place, pieces in texts.items():
        for piece in pieces:
            for word in set(latin_words(piece)) - allowed:
                left.setdefault(word, f"“{word}” in {place}: {piece.strip()[:80]}")
    return "\n".join(left.values())


def test_a_leagues_week_leaves_no_english_behind(published):
    left = english_left(published)
    assert not left, left


def test_stale_data_leaves_no_english_behind(publisher):
    publisher.now = f"{publisher.contents().now.date() + dt.timedelta(weeks=4)}T12:00Z"
    assert publisher.contents().sections[0].warning
    left = english_left(publisher)
    assert not left, left


def test_a_cups_knockouts_leave_no_english_behind(tmp_path_factory):
    left = english_left(home_between_legs(tmp_path_factory.getbasetemp()))
    assert not left, left


@pytest.mark.slow
def test_finished_seasons_leave_no_english_behind(tmp_path_factory, tmp_path, server):
    shutil.copytree(home_between_legs(tmp_path_factory.getbasetemp()).home, tmp_path / "home")
    program = CupPublisher(tmp_path / "home", server).move_to(dt.date(2025, 6, 6))
    program.run()
    left = english_left(program)
    assert not left, left
