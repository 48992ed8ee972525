"""With `approve = true`, an issue waits for the owner, and what they have read is all that goes out."""

import datetime as dt
import shutil

import pytest

from tests.chat_server import ChatServer
from tests.mail_server import ScriptedMailServer
from tests.published import FRIDAY, SEASONS, WEEK, Publisher, crawl
from tests.server import Server

ANN, BOB, OWNER = "ann@example.org", "bob@example.org", "me@example.org"
DAY = dt.timedelta(days=1)
DUE = FRIDAY + WEEK
PAGE = f"issues/{DUE}.html"
GAME = next(game for game in SEASONS[2024][32:36] if "Alderby" in (game.home, game.away))
MATCH = f"{GAME.home} v {GAME.away}"
WORDS = f"""Headline: Zebra crossing
Lead: {MATCH}

Walrus **weather** this week.

## Premier League
An ocelot of a season.

## {MATCH}
A narwhal of a match. <!-- privately, a dodo -->
"""
ANIMALS = ("Zebra", "Walrus", "ocelot", "narwhal")


class Newsletter(Publisher):
    """A home whose issues need approval, with its mail server and chat service."""

    def connect(self, mail, chat, readers=(ANN,), report=""):
        self.mail, self.chat = mail, chat
        self.configure(
            f'[report]\napprove = true\nurl = "https://example.org"\n{report}\n'
            f'[chat]\nin_replays = true\nurls = "{chat.target("fans")}"\nalert_urls = "{chat.target("owner")}"\n'
            f'{mail.settings(list(readers))}owner = "{OWNER}"\n'
        )
        return self

    def file(self, day=DUE):
        return self.home / "writing" / f"{day}.md"

    def preview(self):
        target = self.home.parent / "preview.txt"
        self("report", "--preview", target)
        return target.read_text(encoding="utf-8")

    def approve(self, words=WORDS):
        self.file().write_text(words, encoding="utf-8")
        previewed = self.preview()
        self("report", "--send")
        return previewed

    def refusal(self):
        return self("report", "--send", status=1).err

    def status(self):
        return " ".join(self("status", status=None).out.split())

    def public_animals(self):
        """The words of WORDS that are anywhere on the site."""
        everything = b"".join(self.files().values())
        return [animal for animal in (*ANIMALS, "dodo") if animal.encode() in everything]


def text_of(message):
    return message.get_body(["plain"]).get_content().replace("\r\n", "\n")


@pytest.fixture(scope="module")
def waiting(published, tmp_path_factory):
    """A home just after the pass at which its third issue came due."""
    home = shutil.copytree(published.home, tmp_path_factory.mktemp("waiting") / "home")
    with Server() as server, ScriptedMailServer() as mail, ChatServer() as chat:
        program = Newsletter(home, server).connect(mail, chat).move_to(DUE)
        program.run()
    return program


@pytest.fixture
def letter(waiting, tmp_path, server):
    """A copy of that home, in which the owner has been told."""
    with ScriptedMailServer() as mail, ChatServer() as chat:
        home = shutil.copytree(waiting.home, tmp_path / "home")
        yield Newsletter(home, server).connect(mail, chat).move_to(DUE)


def test_the_issue_waits_and_only_the_owner_hears_of_it(waiting):
    (message,), (post,) = waiting.mail.messages, waiting.chat.received("owner")
    assert waiting.mail.readers == [OWNER] and waiting.chat.received("fans") == []
    assert message["Subject"].startswith("[Draft] ") and "waits for your approval" in post["title"]
    for text in (text_of(message), message.get_body(["html"]).get_content(), post["message"]):
        assert "Until Sat 12 Oct 15:00" in text and f"{DUE}.md" in text
    assert f"## {MATCH}\n" in waiting.file().read_text(encoding="utf-8")
    assert PAGE not in waiting.files() and PAGE.encode() not in waiting.files()["feed.xml"]
    assert "the issue of 11 Oct waits for your approval until Sat 12 Oct 2024 15:00" in waiting.status()
    assert "Healthy" in waiting.status() and "has not been" not in waiting.status()


def test_the_draft_that_the_owner_was_sent_goes_out_whatever_has_changed_since(waiting, letter):
    letter.connect(letter.mail, letter.chat, report='title = "Changed since"').move_to(DUE, "22:00").run()
    assert letter.mail.readers == []
    letter("report", "--send")
    assert letter.mail.readers == [ANN]
    assert text_of(waiting.mail.messages[0]).endswith(f"* * *\n\n{text_of(letter.mail.messages[0])}")
    assert "Changed since" not in letter.text(PAGE) + letter.chat.received("fans")[0]["title"]
    assert "waits" not in letter.status()


def test_words_reach_nobody_until_they_are_approved_and_then_every_form(letter, tmp_path, monkeypatch):
    monkeypatch.setattr("matchweek.tracker.publish.newsletter._drawings", lambda *_: [])
    letter.connect(letter.mail, letter.chat, report='other_languages = ["de"]')
    letter.file().write_text(WORDS, encoding="utf-8")
    assert "has changed since the draft was made" in letter.refusal() and "has changed since" in letter.status()
    letter("report", "--preview", tmp_path / "issue.md")
    letter("report", "--test")
    letter.run()
    assert letter.mail.readers == [OWNER] and letter.public_animals() == []

    letter("report", "--send")
    draft, message = letter.mail.messages
    assert text_of(draft).endswith(text_of(message)) and message["Subject"].endswith(": Zebra crossing")
    html = message.get_body(["html"]).get_content()
    assert "<strong>weather</strong>" in html and f"https://example.org/{PAGE}" in html
    markdown = (tmp_path / "issue.md").read_text(encoding="utf-8")
    for text in (text_of(message), html, markdown, letter.text(), letter.text("de/index.html"), letter.text(PAGE)):
        assert all(animal in text for animal in ANIMALS) and "dodo" not in text
    (post,) = letter.chat.received("fans")
    for text in (post["title"] + post["message"], letter.text("archive.html"), letter.text("feed.xml")):
        assert "Zebra crossing" in text and "Walrus" in text
    assert letter.public_animals() == list(ANIMALS) and PAGE in crawl(letter.site)

    letter.file().write_text(WORDS.replace("Walrus", "dodo"), encoding="utf-8")
    letter("report")
    assert "dodo" not in letter.public_animals()


def test_a_draft_left_until_kick_off_is_not_sent_and_no_pass_replaces_it(letter):
    letter.move_to(DUE + 2 * DAY).run()
    assert "out of date since Sat 12 Oct 15:00" in letter.refusal()
    assert "cannot be sent as it is" in letter.status() and "out of date since" in letter.status()
    assert letter.mail.readers == letter.chat.received("fans") == [] and PAGE not in letter.files()
    letter.move_to(DUE + 4 * DAY)
    assert "the issue of 11 Oct was not approved, and did not go out" in letter.status()


def test_unsent_words_stay_in_their_file_and_out_of_the_next_issue(letter):
    letter.file().write_text(WORDS, encoding="utf-8")
    letter.preview()
    letter.move_to(DUE + WEEK).run()
    letter("report", "--send")
    assert letter.mail.readers == [OWNER, ANN] and letter.public_animals() == []
    assert not any(animal in text_of(message) for message in letter.mail.messages for animal in ANIMALS)
    assert letter.file().read_text(encoding="utf-8") == WORDS and letter.file(DUE + WEEK).exists()
    assert "must not replace" in letter("report", "--preview", letter.file(), status=2).err


def test_a_pass_finishes_sending_what_was_approved_but_never_writes_it_afresh(letter):
    letter.file().write_text(WORDS, encoding="utf-8")
    previewed = letter.preview()
    letter.mail.refuse("MAIL", "451 Later")
    letter.chat.set_answer("fans", lambda handler: handler.respond(503, ""))
    letter.refusal()
    letter.mail.mend()
    letter.chat.files.clear()
    letter.move_to(DUE + DAY, "09:00").run()
    assert [text_of(message) for message in letter.mail.messages] == [previewed]
    assert "Walrus" in letter.chat.received("fans")[0]["message"]
    assert "Written on Friday 11 October." in letter.text() and "narwhal" in letter.text()

    letter.connect(letter.mail, letter.chat, [ANN, BOB]).move_to(DUE + 2 * DAY).run()
    assert letter.mail.readers == [ANN] and "is out of date, and is not sent to 1 reader" in letter.status()
    assert [animal for animal in ANIMALS if animal in letter.text()] == ["ocelot"]
    letter.move_to(DUE + 4 * DAY)("report")
    assert "ocelot" not in letter.text() and all(animal in letter.text(PAGE) for animal in ANIMALS)


def test_a_mistake_in_words_written_ahead_is_told_to_the_owner_once_the_server_is_back(letter):
    letter.file(DUE + WEEK).write_text("## Premier Leage\nWords.", encoding="utf-8")
    letter.mail.refuse("MAIL", "451 Later")
    assert "the owner was not told by email" in letter.move_to(DUE + WEEK).run(status=1).err
    letter.mail.mend()
    letter.run()
    (message,), (post,) = letter.mail.messages, letter.chat.received("owner")
    assert all("'Premier Leage' is not" in " ".join(text.split()) for text in (text_of(message), post["message"]))
    assert "Make a new draft" in letter.refusal() and letter.mail.readers == [OWNER]


def test_a_look_back_waits_too_and_has_a_file_of_its_own(letter):
    letter.approve()
    monday = DUE + 3 * DAY
    letter.connect(letter.mail, letter.chat, report='look_back_weekday = "monday"').move_to(monday).run()
    assert letter.mail.readers == [ANN, OWNER] and "Zebra" not in text_of(letter.mail.messages[1])
    letter.file(monday).write_text(f"## {MATCH}\nA heron of a result.", encoding="utf-8")
    letter.preview()
    letter("report", "--send")
    assert "heron" in text_of(letter.mail.messages[2]) and "heron" in letter.text(f"issues/{monday}.html")


def test_a_home_with_only_a_site_approves_its_issue(letter):
    letter.configure("[report]\napprove = true\n")
    letter.approve()
    assert "Zebra crossing" in letter.text(PAGE)
