"""What follows each way in which a mail server can refuse a message, limit a connection or fail to answer."""

import json
import time
from email.message import EmailMessage
from email.policy import SMTP

import pytest

from matchweek.errors import MatchweekError
from matchweek.settings.email import mailbox
from matchweek.tracker.publish.sending import mailing, smtp
from tests.mail_server import HANG_UP, SILENCE, ScriptedMailServer
from tests.published import FRIDAY
from tests.server import answer

ANN, BOB, CAT, DAN = "ann@example.org", "bob@example.org", "cat@example.net", "dan@example.com"
EVERYONE = [ANN, BOB, CAT, DAN]


@pytest.fixture
def mail():
    with ScriptedMailServer() as running:
        yield running


def fans(count):
    return [f"fan{number}@example.org" for number in range(count)]


def send(publisher):
    """Run a pass's email step. Returns the readers whose own address failed, and raises if the step fails."""
    home = publisher.opened()
    with home.write_lock():
        _, failures = mailing.send_issue(home)
    return [failure.partition(":")[0] for failure in failures]


def email_lines(publisher):
    rows = json.loads(publisher("status", "--format", "json", status=None).out)
    return [(row["state"], row["finding"], row["advice"]) for row in rows if row["subject"] == "email"]


@pytest.mark.parametrize(
    ("readers", "stage", "reply", "refused"),
    [
        (EVERYONE, "RCPT", "554 Relay access denied", None),
        (EVERYONE, "RCPT", "550 relay not permitted", EVERYONE),
        (EVERYONE, "RCPT", "550 5.1.1 No such user", None),
        (EVERYONE, "RCPT", "554 5.7.1 Relay access denied", [CAT, DAN]),  # its own domain is still served
        (EVERYONE, "RCPT", "550 relay not permitted", [CAT, "postmaster@example.net"]),
        (EVERYONE, "MAIL", "553 5.1.1 Unknown sender", None),
        (EVERYONE, "DATA", "554 No valid recipients", None),
        (EVERYONE, "END", "550 Spam", None),
        (EVERYONE, "END", "550 Quota used up", [BOB, CAT, DAN]),
        (EVERYONE, "END", "550 5.4.5 Quota used up", [DAN]),
        ([ANN], "RCPT", "554 Relay access denied", [ANN]),
        ([ANN], "RCPT", "550 5.7.1 Relaying denied", [ANN]),
        ([ANN], "RCPT", "550 relay not permitted", None),
        ([ANN], "RCPT", "553 5.1.8 Sender address rejected", [ANN]),
        ([ANN], "RCPT", "530 Log in first", [ANN]),
        ([ANN], "RCPT", "451 Try later", None),
        ([ANN], "RCPT", HANG_UP, None),
        ([ANN], "END", "550 Spam", None),
    ],
)
def test_the_servers_fault_fails_each_pass_and_all_are_sent_once_it_is_mended(
    publisher, mail, readers, stage, reply, refused
):
    publisher.configure(mail.settings(readers))
    mail.refuse(stage, reply, refused)
    for _ in range(4):
        with pytest.raises(MatchweekError, match="not sent"):
            send(publisher)
    mail.mend()
    assert send(publisher) == []
    assert sorted(mail.readers) == readers


@pytest.mark.parametrize(
    ("readers", "stage", "reply", "refused"),
    [
        (EVERYONE, "RCPT", "550 5.1.1 No such user", [BOB, CAT, DAN]),
        (EVERYONE, "RCPT", "550 No such user", [BOB, CAT, DAN]),
        (EVERYONE, "RCPT", "554 5.7.1 Access denied", [ANN]),
        (EVERYONE, "END", "550 Refused", [ANN, BOB, CAT]),
        (EVERYONE, "END", "550 Refused", [DAN]),
        (EVERYONE, "END", "552 5.2.2 Mailbox full", [BOB, CAT, DAN]),
        ([ANN], "RCPT", "550 5.1.1 No such user", [ANN]),
        ([ANN], "RCPT", "550 No such user", [ANN]),
        ([ANN], "END", "550 5.2.1 Mailbox disabled", [ANN]),
    ],
)
def test_a_readers_own_refusal_fails_no_pass_and_is_given_up(publisher, mail, readers, stage, reply, refused):
    publisher.configure(mail.settings(readers))
    mail.refuse(stage, reply, refused)
    assert [send(publisher) for _ in range(4)] == [refused, refused, refused, []]
    assert mail.readers == [reader for reader in readers if reader not in refused]


def test_a_quota_on_recipients_that_runs_out_on_the_way_counts_against_nobody(publisher, mail):
    publisher.configure(mail.settings(fans(5)))
    mail.answer = lambda stage, *_: "550 Too much mail" if stage == "RCPT" and len(mail.readers) == 4 else None
    with pytest.raises(MatchweekError, match="1 of 5 not sent"):
        send(publisher)
    assert publisher.sql("SELECT sum(rejections) FROM delivery") == [(0,)]


@pytest.mark.parametrize(("reply", "failed_passes"), [("452 4.2.2 Mailbox full", 0), ("450 Not now", 2)])
def test_a_reader_who_is_put_off_for_long_stops_failing_the_pass_and_is_still_tried(
    publisher, mail, reply, failed_passes
):
    publisher.configure(mail.settings([ANN, BOB]))
    mail.refuse("RCPT", reply, [BOB])
    for _ in range(failed_passes):
        with pytest.raises(MatchweekError):
            send(publisher)
    assert [send(publisher) for _ in range(4)] == [[BOB]] * 4
    mail.mend()
    assert send(publisher) == [] and mail.readers == [ANN, BOB]


@pytest.mark.parametrize(
    ("stage", "reply", "refused", "healthy"),
    [("RCPT", "554 Relay access denied", None, False), ("END", "550 Refused", [BOB], True)],
)
def test_only_the_servers_fault_stops_the_heartbeat(publisher, mail, monkeypatch, stage, reply, refused, healthy):
    publisher.configure(mail.settings([ANN, BOB]), top=f'heartbeat_url = "{publisher.url}/beat"')
    publisher.go_live(FRIDAY, monkeypatch)
    publisher.server.files["beat"] = answer(200)
    mail.refuse(stage, reply, refused)
    publisher.run(status=0 if healthy else 1)
    assert ("beat" in publisher.server.requests) is healthy
    (advice,) = [advice for state, _, advice in email_lines(publisher) if state == "FAULT"]
    assert ("check the address" if healthy else "check [email]") in advice


@pytest.mark.parametrize(
    ("stage", "reply"),
    [
        ("MAIL", "421 Too many messages"),
        ("MAIL", "554 Too many messages"),
        ("MAIL", HANG_UP),
        ("RCPT", "452 4.5.3 Too many recipients"),
        ("RCPT", "550 Too many messages"),
        ("DATA", HANG_UP),
        ("END", "451 Too many messages"),
    ],
)
def test_a_limit_on_each_connection_leaves_nobody_for_a_later_pass(publisher, mail, stage, reply):
    publisher.configure(mail.settings(fans(7)))
    mail.answer = lambda at, reader, number: reply if at == stage and number > 3 else None
    assert send(publisher) == []
    assert mail.readers == fans(7) and mail.connections == 3


def test_an_acknowledgement_may_take_longer_than_any_other_answer(publisher, mail, monkeypatch):
    timeouts = []
    real_getreply = smtp.smtplib.SMTP.getreply

    def getreply(connection):
        timeout, reply = connection.sock.gettimeout(), real_getreply(connection)
        timeouts.append((timeout, len(mail.readers)))
        return reply

    monkeypatch.setattr(smtp.smtplib.SMTP, "getreply", getreply)
    publisher.configure(mail.settings([ANN]))
    send(publisher)
    assert next(timeout for timeout, received in timeouts if received) == 600


@pytest.mark.parametrize("reply", [HANG_UP, SILENCE])
def test_a_lost_acknowledgement_brings_no_second_copy(publisher, mail, monkeypatch, reply):
    if reply == SILENCE:
        monkeypatch.setattr(smtp, "ACKNOWLEDGEMENT_SECONDS", 0.5)
    publisher.configure(mail.settings([ANN, BOB, CAT]))
    mail.refuse("END", reply, [BOB])
    assert [send(publisher), send(publisher)] == [[], []]
    assert "already" in publisher("report", "--send").out and mail.readers == [ANN, BOB, CAT]
    (_, sent, _), (state, doubt, _) = email_lines(publisher)
    assert sent.endswith("2 of 3") and state == "note" and doubt.startswith(f"not acknowledged for {BOB}")


def test_a_server_that_acknowledges_nothing_fails_the_pass_and_is_not_given_the_whole_list(publisher, mail):
    publisher.configure(mail.settings(fans(5)))
    mail.refuse("END", HANG_UP)
    for cause in ("2 of 5 not sent", "acknowledged no message"):
        with pytest.raises(MatchweekError, match=cause):
            send(publisher)
    assert send(publisher) == [] and mail.readers == fans(5)


def test_a_pass_that_is_killed_while_it_waits_for_the_acknowledgement_brings_no_second_copy(publisher, mail):
    publisher.configure(mail.settings([ANN, BOB]))
    mail.refuse("END", SILENCE)
    with publisher.start("run", "--once") as process:
        while not (mail.readers and publisher.sql("SELECT * FROM delivery")) and process.poll() is None:
            time.sleep(0.05)
        process.kill()
    mail.mend()
    assert send(publisher) == [] and mail.readers == [ANN, BOB]


def test_many_failures_end_the_attempt_take_one_line_and_keep_no_other_reader_waiting(publisher, mail):
    publisher.configure(mail.settings([*fans(25), CAT]))
    mail.refuse("RCPT", "451 Slow down", fans(25))
    with pytest.raises(MatchweekError, match="26 of 26 not sent"):
        send(publisher)
    assert mail.connections == smtp.MOST_FAILURES
    ((state, finding, _),) = email_lines(publisher)
    assert state == "FAULT" and finding.startswith("not sent to 26 readers") and finding.endswith("451 Slow down")
    with pytest.raises(MatchweekError, match="25 of 26 not sent"):
        send(publisher)
    assert mail.readers == [CAT]


def test_a_line_with_only_a_full_stop_does_not_end_the_message(publisher, mail):
    publisher.configure(mail.settings([ANN]))
    message = EmailMessage(SMTP)
    message.set_content("one\n.\n.two\n")
    with smtp.SmtpSender(publisher.opened().settings.email) as sender:
        assert sender.send(message, mailbox(ANN)) is None
    assert mail.messages[0].get_content().splitlines() == ["one", ".", ".two"]
