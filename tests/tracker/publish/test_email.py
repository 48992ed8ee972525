"""The weekly email, sent to a real SMTP server on loopback."""

import base64
import datetime as dt
import email
import email.policy
import json
import socket
import ssl

import certifi
import pytest
import trustme
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult

from matchweek.report.letter import letter
from matchweek.store import deliveries
from matchweek.tracker.runtime.schedule import RETRY, next_pass
from tests.published import CLUBS, FRIDAY, SCRIPT, WEEK, Page, contents

pytestmark = pytest.mark.filterwarnings("ignore:.*(login_data|AUTH while not requiring TLS)")

PASSWORD = "correct horse"
ANN, BOB = "ann@example.org", "bob@example.org"
DAY = dt.timedelta(days=1)


class PostOffice:
    """Wants a login unless it is unencrypted. `replies` maps an address, or "DATA", to a refusal."""

    def __init__(self, security, certificate, **more):
        self.messages, self.logins, self.asked, self.replies = [], [], [], {}
        self.security, self.password = security, PASSWORD
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        certificate.configure_cert(context)
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        options = {
            "starttls": {"tls_context": context, "require_starttls": True, "auth_required": True},
            "tls": {"ssl_context": context, "auth_require_tls": False, "auth_required": True},
            "none": {"auth_require_tls": False},
        }[security]
        self.controller = Controller(self, "127.0.0.1", self.port, authenticator=self.check_login, **options, **more)

    def check_login(self, server, session, envelope, mechanism, login):
        self.logins.append(given := login.password.decode())
        return AuthResult(
            success=given == self.password,
            handled=False,
            message=None if given == self.password else f"535 Not {given}",
        )

    async def handle_RCPT(self, server, session, envelope, address, options):
        self.asked.append(address)
        if address not in self.replies:
            envelope.rcpt_tos.append(address)
        return self.replies.get(address, "250 OK")

    async def handle_DATA(self, server, session, envelope):
        if "DATA" not in self.replies:
            self.messages.append(envelope)
        return self.replies.get("DATA", "250 OK")

    def settings(self, to=(ANN, BOB), **changes):
        values = {"host": "127.0.0.1", "port": self.port, "security": self.security, "to": to, "username": "mw"}
        values |= {"sender": "Matchweek Café <mw@example.org>", "in_replays": True, **changes}
        return "[email]\n" + "".join(f"{name} = {json.dumps(value)}\n" for name, value in values.items())

    @property
    def readers(self):
        return [reader for envelope in self.messages for reader in envelope.rcpt_tos]

    def read(self, number):
        return email.message_from_bytes(self.messages[number].content, policy=email.policy.default)


@pytest.fixture
def open_office(publisher, tmp_path, monkeypatch):
    authority, offices = trustme.CA(), []
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))
    monkeypatch.setenv("MATCHWEEK_EMAIL__PASSWORD", PASSWORD)

    def start(security="starttls", issuer=authority, name="127.0.0.1", **options):
        offices.append(office := PostOffice(security, issuer.issue_cert(name), **options))
        office.controller.start()
        publisher.configure(office.settings())
        return office

    yield start
    for office in offices:
        office.controller.stop()


@pytest.fixture
def office(open_office):
    return open_office()


def email_status(program):
    rows = json.loads(program("status", "--format", "json", status=None).out)
    return [(row["state"], row["finding"]) for row in rows if row["subject"] == "email"]


@pytest.mark.parametrize("security", ["starttls", "tls"])
def test_each_reader_gets_a_message_of_their_own_once(publisher, open_office, security):
    office = open_office(security)
    for _ in range(2):
        publisher.run()
    assert office.readers == [ANN, BOB] and office.logins == [PASSWORD]
    assert BOB.encode() not in office.messages[0].content and ANN.encode() not in office.messages[1].content
    assert office.read(0)["Message-ID"] != office.read(1)["Message-ID"]
    assert email_status(publisher) == [("ok", "the issue of 04 Oct went to 2 of 2")]


def test_the_message_has_a_text_part_and_html_that_any_mail_program_shows(publisher, office):
    publisher.run()
    message, raw = office.read(0), office.messages[0].content
    assert raw.isascii() and max(map(len, raw.splitlines())) < 998 and not message.defects
    assert (message["From"], message["To"]) == ("Matchweek Café <mw@example.org>", ANN)
    assert message["Subject"] == f"[Replay] Matchweek, 4 Oct: {publisher.sql('SELECT headline FROM issue')[-1][0]}"
    assert message["Date"].datetime.hour == 18
    text, html = (message.get_body([kind]).get_content() for kind in ("plain", "html"))
    assert all(name in " ".join(text.split()) for name in CLUBS)
    page = Page(html)
    assert {tag for tag, _ in page.tags}.isdisjoint({"svg", "script", "img", "link"}) and SCRIPT not in html
    assert all("style" in attributes for tag, attributes in page.tags if tag in ("h1", "h2", "p"))


@pytest.mark.parametrize("ending", ["\r\nBcc: eve@example.org", " =?utf-8?q?=0D=0ABcc:_eve@example.org?="])
def test_a_line_break_in_a_name_cannot_start_a_header(publisher, office, ending):
    publisher.sql("UPDATE club SET name = name || ?", ending)
    publisher("report", "--test", "--to", ANN)
    assert "eve@example.org" in office.read(0)["Subject"] and office.read(0)["Bcc"] is None
    assert office.read(0)["Subject"].isprintable()
    assert office.readers == [ANN]


@pytest.mark.parametrize(
    ("day", "time", "instants"),
    [  # UTC times on a Sunday, and how many issues are out by each
        (dt.date(2024, 10, 27), "01:30", {"00:29": 0, "00:30": 1, "01:30": 1, "02:30": 1}),  # 01:30 comes twice
        (dt.date(2025, 3, 30), "01:30", {"00:59": 0, "01:30": 1, "02:30": 1}),  # 01:30 never comes
        (dt.date(2024, 10, 27), "18:00", {"17:00": 0, "18:00": 1}),
        (dt.date(2025, 3, 30), "18:00", {"16:59": 0, "17:00": 1, "18:00": 1}),
    ],
)
def test_it_goes_out_once_and_on_time_when_the_clocks_change(publisher, office, day, time, instants):
    publisher.configure(f'[report]\nweekday = "sunday"\ntime = "{time}"\n' + office.settings(to=[ANN]))
    publisher.move_to(day - DAY).run()
    office.messages.clear()
    for instant, sent in instants.items():
        publisher.move_to(day, instant).run()
        assert len(office.messages) == sent, instant


def test_after_weeks_down_only_the_latest_issue_goes_out_late_and_once(publisher, office):
    publisher.run()
    for time in ("09:00", "13:00"):
        publisher.move_to(FRIDAY + 3 * WEEK + 2 * DAY, time).run()
    assert office.readers == [ANN, BOB] * 2 and "27 Oct" in office.read(-1)["Subject"]


def test_a_reader_added_in_mid_week_gets_the_current_issue_and_nobody_gets_it_twice(publisher, office):
    publisher.configure(office.settings(to=[ANN, f"Ann <{ANN}>"]))
    publisher.run()
    publisher.configure(office.settings(to=[ANN.upper(), BOB]))
    publisher.move_to(FRIDAY + 3 * DAY).run()
    assert office.readers == [ANN, BOB] and office.read(0)["Subject"] == office.read(1)["Subject"]


@pytest.mark.parametrize(("refused", "reply"), [(ANN, "451 Greylisted"), (ANN, "421 Closing"), ("DATA", "554 Spam")])
def test_a_refusal_shows_in_status_and_is_soon_retried(publisher, office, refused, reply):
    office.replies[refused] = reply
    publisher.run(status=1)
    assert office.readers == [BOB] * (refused == ANN)
    assert ("FAULT", f"not sent to {ANN} (attempt 1): 127.0.0.1:{office.port}: {reply}") in email_status(publisher)
    assert next_pass(publisher.opened()) == publisher.opened().now() + RETRY
    office.replies.clear()
    publisher.run()
    assert sorted(office.readers) == [ANN, BOB] and [state for state, _ in email_status(publisher)] == ["ok"]


def test_a_bad_address_stops_nobody_else_and_is_given_up_until_the_next_issue(publisher, office):
    publisher.configure(office.settings(to=["no address", f"{BOB}, {ANN}", ANN, BOB]))
    office.replies[ANN] = "550 No such user"
    for _ in range(4):
        publisher.run()
    assert office.readers == [BOB] and office.asked.count(ANN) == 3
    assert [state for state, _ in email_status(publisher)] == ["ok", "FAULT", "FAULT", "FAULT"]
    assert "550 No such user" in publisher("report", "--send", status=1).err
    office.replies.clear()
    publisher.move_to(FRIDAY + WEEK).run()
    assert office.readers == [BOB, ANN, BOB]


def test_a_server_that_is_down_fails_the_pass_but_not_the_site(publisher, office):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        publisher.configure(office.settings(port=closed.getsockname()[1]))
        assert "2 of 2 not sent" in publisher.move_to(FRIDAY + WEEK).run(status=1).err
    assert "Friday 11 October" in publisher.text()
    publisher.configure(office.settings())
    assert "Sent this week's issue to 2" in publisher("report", "--send").out
    assert "already" in publisher("report", "--send").out and office.readers == [ANN, BOB]


def test_a_crash_just_after_a_send_repeats_it_under_the_same_message_id(publisher, office, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(deliveries, "add_attempt", lambda *_, **__: 1 / 0)
        publisher.run(status=1)
    publisher.move_to(FRIDAY, "17:15").run()
    assert office.readers == [ANN, ANN, BOB] and office.read(0)["Message-ID"] == office.read(1)["Message-ID"]


@pytest.mark.parametrize("security", ["starttls", "tls"])
@pytest.mark.parametrize("certificate", [{"issuer": trustme.CA()}, {"name": "other.example.org"}])
def test_a_server_with_a_wrong_certificate_gets_nothing(publisher, open_office, security, certificate):
    office = open_office(security, **certificate)
    assert "certificate is not trusted" in publisher("report", "--test", status=1).err
    assert office.logins == office.messages == []


def test_the_password_is_not_sent_where_starttls_is_missing(publisher, open_office):
    office = open_office("none")
    publisher.configure(office.settings(security="starttls"))
    assert "STARTTLS" in publisher("report", "--test", status=1).err
    assert office.logins == office.messages == []


def test_a_refused_password_is_written_nowhere(publisher, office):
    office.password = "another"
    said = publisher.run(status=1).err + publisher("status", status=1).out
    assert "app password" in said and "Microsoft 365 have ended logins by password" in said
    assert "the login was refused (535)" in said and set(office.logins) == {PASSWORD}
    for content in (said.encode(), *contents(publisher.home).values()):
        assert PASSWORD.encode() not in content and base64.b64encode(PASSWORD.encode()) not in content


def test_a_password_may_come_from_a_file_and_have_any_letters(publisher, office, tmp_path, monkeypatch):
    monkeypatch.delenv("MATCHWEEK_EMAIL__PASSWORD")
    assert "no password" in publisher("report", "--test", status=1).err
    office.password = "Paßwört"
    (tmp_path / "secret").write_text("Paßwört\n", encoding="utf-8")
    publisher.configure(office.settings(password_file=str(tmp_path / "secret")))
    publisher("report", "--test")
    assert office.readers == [ANN, BOB]


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"host": "smtp.example.org", "security": "none"}, "unencrypted"),
        ({"host": "smtp.example.org:587"}, "without a scheme or a port"),
        ({"sender": "mw@example.org\nBcc: eve@example.org"}, "sender is not one email address"),
    ],
)
def test_unsafe_settings_are_refused(publisher, office, changes, cause):
    publisher.configure(office.settings(**changes))
    error = publisher("status", status=2).err
    assert cause in error and PASSWORD not in error


def test_a_test_and_a_preview_are_not_recorded(publisher, office, tmp_path):
    publisher("report", "--test", "--to", "me@example.org")
    publisher("report", "--preview", tmp_path / "mail.html")
    assert office.readers == ["me@example.org"] and office.read(0)["Subject"].startswith("[Test] ")
    sent = office.read(0).get_body(["html"]).get_content()
    assert (tmp_path / "mail.html").read_text(encoding="utf-8").split() == sent.split()
    assert publisher.sql("SELECT * FROM delivery") == []
    assert ".html, .txt or .eml" in publisher("report", "--preview", publisher.home / "matchweek.db", status=2).err


def test_a_replay_mails_no_reader_unless_the_settings_ask_for_it(publisher, office):
    publisher.configure(office.settings().replace("in_replays = true", ""))
    assert "in_replays" in publisher.run().err
    for option in ("--send", "--test"):
        assert "in_replays" in publisher("report", option, status=2).err
    assert office.logins == office.messages == publisher.sql("SELECT * FROM delivery") == []
    publisher("report", "--test", "--to", "me@example.org")
    assert office.readers == ["me@example.org"] and office.read(0)["Subject"].startswith("[Test] [Replay] ")


def test_a_live_pass_mails_without_that_setting_or_a_mark_on_the_subject(publisher, office, monkeypatch):
    publisher.configure(office.settings(in_replays=False))
    publisher.go_live(FRIDAY + WEEK, monkeypatch).run()
    assert office.readers == [ANN, BOB] and office.read(0)["Subject"].startswith("Matchweek, 11 Oct")


def test_a_long_sender_leaves_the_headers_that_programs_read_as_plain_text(publisher, office):
    domain = "weekly-football-forecasts.a-supporters-club-with-a-long-name.example.org"
    publisher.configure(office.settings(sender=f"Café {'é' * 60} <match+week&co@{domain}>"))
    publisher.run()
    raw = email.message_from_bytes(office.messages[0].content)
    assert raw["List-Unsubscribe"] == f"<mailto:match%2Bweek%26co@{domain}?subject=unsubscribe>"
    assert raw["Message-ID"].startswith("<matchweek.") and raw["Message-ID"].endswith(f"@{domain}>")
    assert office.read(0)["From"].addresses[0].addr_spec == f"match+week&co@{domain}"


@pytest.mark.parametrize("security", ["starttls", "tls"])
def test_certifis_roots_serve_where_the_system_has_none(publisher, open_office, tmp_path, monkeypatch, security):
    office = open_office(security)
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "none.pem"))
    monkeypatch.setattr(certifi, "where", lambda: str(tmp_path / "authority.pem"))
    publisher("report", "--test")
    assert office.readers == [ANN, BOB]


def test_a_server_that_takes_no_passwords_gets_the_same_advice(publisher, open_office, monkeypatch):
    monkeypatch.setattr(PostOffice, "auth_XOAUTH2", lambda *_: None, raising=False)
    office = open_office(auth_exclude_mechanism=["LOGIN", "PLAIN"])
    assert "Microsoft 365" in publisher("report", "--test", status=1).err and office.logins == []


def test_sending_needs_settings(publisher):
    assert "[email]" in publisher("report", "--send", status=2).err


@pytest.mark.parametrize(
    ("leagues", "all_drawn", "all_listed"), [(5, True, True), (7, False, True), (16, False, False)]
)
def test_the_message_stays_under_90_kb(published, leagues, all_drawn, all_listed):
    contents = published.contents()
    contents.sections[0].coming *= 5  # two rounds of a 20-club league
    contents.sections *= leagues
    for club in contents.clubs:
        club.favourite = False
    message = letter(contents)
    text, html = (message.get_body([kind]).get_content() for kind in ("plain", "html"))
    assert len(message.as_bytes()) < 89_000
    assert (html.count('class="bar"') == 20 * leagues) is all_drawn
    assert (text.count("\n  15:00  ") == 20 * leagues) is all_listed is ("on the site" not in text)
