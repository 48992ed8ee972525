"""The step of a pass that emails each reader their edition of the current issue, once.

A reader's key is their address in lower case, under which deliveries are stored.
"""

import email.policy
import hashlib
import logging
import sqlite3
from collections.abc import Collection, Mapping, Sequence
from email.headerregistry import Address
from email.message import EmailMessage
from email.utils import format_datetime, make_msgid
from functools import cache, partial
from typing import TYPE_CHECKING

from sqlmodel import Session

from matchweek.errors import MatchweekError, UsageError
from matchweek.report.contents.issue import Issue
from matchweek.settings.email import EmailSettings, mailbox
from matchweek.store.record import deliveries, issues
from matchweek.store.record.issues import IssueEntry
from matchweek.store.tables import DeliveryRow
from matchweek.tracker.publish import report_contents
from matchweek.tracker.publish.approval.approved import approval_of, needs_new_draft
from matchweek.tracker.publish.issue_dates import is_up_to_date, issue_to_send
from matchweek.tracker.publish.sending.editions import stored_editions, write_editions
from matchweek.tracker.publish.sending.readership import Reader, current_readers, find_clubs, reader_written_as
from matchweek.tracker.publish.sending.refusals import Refusal, SmtpStage, readers_at_fault
from matchweek.tracker.publish.sending.unsubscribe_links import UnsubscribeLinks
from matchweek.tracker.query import lookup
from matchweek.tracker.runtime import departures
from matchweek.tracker.runtime.home import Home
from matchweek.tracker.runtime.progress import with_progress

if TYPE_CHECKING:
    from matchweek.report.messages.editions import Editions
    from matchweek.tracker.publish.sending.smtp import SmtpSender

log = logging.getLogger(__name__)

NOT_IN_REPLAYS = "a replay with --now sends no email, unless in_replays = true is set under [email]"
# Headers that are set as text go out as they are. Folding would turn a long List-Unsubscribe into encoded words.
POLICY = email.policy.SMTP.clone(refold_source="none")
INTERRUPTED = "sending was interrupted before the server answered"
# A failed pass is retried within minutes, which is what greylisting asks for. So a reader's first few temporary
# refusals fail the pass, unless they name the mailbox.
QUICK_RETRIES = 2


def is_held_back(home: Home) -> bool:
    """Whether email is withheld because this is a replay (`--now`) and the settings do not allow email in replays."""
    return not home.live and not (home.settings.email and home.settings.email.in_replays)


def send_issue(home: Home, *, by_hand: bool = False, content: "Editions | None" = None) -> tuple[int, list[str]]:
    """Email this week's issue to the readers who have not had it.

    They get `content` if it is given. Otherwise they get the email as it was published, or as it would be now if that
    is out of date or, unless the owner approved it, is sent `by_hand`. By hand, addresses
    that were given up on are tried too.

    Returns the number sent, and an "address: cause" line for each reader whose own address failed. A failure of the
    server, the sender or the message raises MatchweekError, and counts against no reader.
    """
    departures.erase_marked(home)
    settings = home.settings.email
    if settings is None:
        return 0, []
    with home.read() as session:
        issue, earlier = delivery_state(session, home)
        if issue and content is None and needs_new_draft(session, home, issue):
            return 0, []
        readers = current_readers(session, home).values()
    waiting = [reader for reader in readers if deliveries.is_waiting(earlier.get(reader.key), insist=by_hand)]
    if issue is None or not waiting or home.is_demo:
        return 0, []
    if is_held_back(home):
        log.info("The issue of %s is not emailed: %s", issue.week, NOT_IN_REPLAYS)
        return 0, []

    from matchweek.tracker.publish.sending.smtp import SmtpSender

    # Sending stops after many failures in a row, which must not keep the same readers waiting at every pass.
    waiting.sort(key=lambda reader: earlier[reader.key].attempts if reader.key in earlier else 0)
    messages = _Messages(home, content or _email_to_send(home, issue, waiting, afresh=by_hand), waiting)
    with home.database.kept_open(), home.database.quick_writer() as writer, SmtpSender(settings) as sender:
        mailing = _Mailing(home, settings, sender, writer, issue, earlier)
        mailing.send(messages, waiting)
        mailing.judge_refusals()

    sent = len(mailing.acknowledged) + len(mailing.unacknowledged)
    if sent:
        log.info("Emailed the issue of %s to %d of %d", issue.week, sent, len(waiting))
    unsent = len(waiting) - sent - len(mailing.bad_addresses) - mailing.left_meanwhile
    if unsent:
        raise MatchweekError(f"{unsent} of {len(waiting)} not sent: {mailing.server_fault()}")
    if mailing.unacknowledged and not mailing.acknowledged:
        raise MatchweekError(f"the server acknowledged no message, and none is sent again: {mailing.server_fault()}")
    return sent, [f"{key}: {cause}" for key, cause in mailing.bad_addresses.items()]


def _email_to_send(home: Home, issue: IssueEntry, readers: Collection[Reader], *, afresh: bool) -> "Editions":
    with home.read() as session:
        up_to_date = is_up_to_date(session, home, issue)
        stored = stored_editions(session, issue) if up_to_date else None
        if stored and approval_of(session, issue):
            return stored
    # A reader who has joined since may be the first with their language.
    if stored and not afresh and all(reader.language in (None, *stored.languages) for reader in readers):
        return stored
    return email_now(home, Issue(**issue._asdict()) if up_to_date else None, looks_back=issue.looks_back)


class _Messages:
    """Makes each reader's message from an issue's editions."""

    def __init__(self, home: Home, editions: "Editions", readers: Collection[Reader]) -> None:
        self._home = home
        self._editions = editions
        with home.read() as session:
            self._club_ids, _ = find_clubs(session, home, (club for reader in readers for club in reader.clubs))
            self.links = UnsubscribeLinks(session, home)

    def of(self, reader: Reader, link: str | None, message_id: str, *, test: bool = False) -> EmailMessage:
        """A reader's edition with its Date and Message-ID, and "[Test]" or "[Replay]" in the subject if they apply."""
        clubs = [self._club_ids[name] for name in reader.clubs if name in self._club_ids]
        message = self._editions.edition(reader.language, clubs if reader.clubs else None).message(link)
        # The subject is folded here. Left to the generator, all of it can move to a second line, behind a space.
        subject = message.policy.fold("Subject", message["Subject"]).removeprefix("Subject:").strip()
        del message["Subject"]
        message.policy = POLICY
        if not self._home.live:
            subject = f"[Replay] {subject}"
        if test:
            subject = f"[Test] {subject}"
        message.set_raw("Subject", subject)
        message.set_raw("Date", format_datetime(self._home.now().astimezone(self._home.settings.timezone)))
        message.set_raw("Message-ID", message_id)
        message.set_raw("Auto-Submitted", "auto-generated")  # so that nobody's out-of-office answers it
        return message


class _Mailing:
    """One pass's sending of an issue. It records each delivery as it goes, and sorts the readers by how they fared."""

    def __init__(
        self,
        home: Home,
        settings: EmailSettings,
        sender: "SmtpSender",
        writer: sqlite3.Connection,
        issue: IssueEntry,
        earlier: Mapping[str, DeliveryRow],
    ) -> None:
        self._home = home
        self._settings = settings
        self._sender = sender
        self._issue = issue
        self._earlier = earlier
        self._writer = writer
        self._refusals: dict[str, Refusal] = {}
        self._refused_last: set[str] = set()
        self.acknowledged: list[str] = []
        self.unacknowledged: dict[str, str] = {}  # the cause, by reader
        self.bad_addresses: dict[str, str] = {}  # likewise
        self.left_meanwhile = 0

    def send(self, messages: _Messages, waiting: Sequence[Reader]) -> None:
        """Send their editions to these readers, for as long as the server is worth trying."""
        for place, reader in enumerate(with_progress(waiting, "Sending the email")):
            key, failure = reader.key, self._sender.failure
            if failure:
                if failure.stage is SmtpStage.SENDER:  # it would have been the same for each of the rest
                    self._record_attempts([rest.key for rest in waiting[place:]], failure.cause)
                return
            if departures.is_marked(self._home, reader.digest):
                self.left_meanwhile += 1
                continue
            try:
                recipient = _address(reader)
            except ValueError as error:
                self._record_attempts([key], str(error))
                self._reject(key, str(error))
                continue
            link = messages.links.of(reader)
            message = messages.of(reader, link, _message_id(self._settings, self._issue, key))
            # Recorded just before the server has it all, so that a pass that is killed brings no second copy.
            on_sent = partial(self._record_unacknowledged, key, INTERRUPTED)
            refusal = self._sender.send(message, recipient, link, on_sent)
            if refusal is None:
                self._record_attempts([key], None)
                self.acknowledged.append(key)
                self._refused_last.clear()
            elif refusal.stage is SmtpStage.ACKNOWLEDGEMENT:
                log.warning("The email to %s was not acknowledged, and is not sent again: %s", key, refusal.cause)
                self._record_unacknowledged(key, refusal.cause)
                self.unacknowledged[key] = refusal.cause
            else:
                self._record_attempts([key], refusal.cause)
                self._refusals[key] = refusal
                was_rejected = key in self._earlier and self._earlier[key].rejections
                if not was_rejected and not refusal.blames_mailbox:
                    self._refused_last.add(key)

    def judge_refusals(self) -> None:
        """Add to `bad_addresses` the readers whose refusal was their own."""
        accepted_earlier = [key for key, row in self._earlier.items() if deliveries.is_acknowledged(row)]
        at_fault = readers_at_fault(
            self._refusals,
            accepted=[key for key in (*accepted_earlier, *self.acknowledged) if "@" in key],  # not chat targets
            refused_last=self._refused_last,
            accepts_recipient=cache(self._sender.accepts_recipient),
        )
        for key in at_fault:
            refusal = self._refusals[key]
            earlier_attempts = self._earlier[key].attempts if key in self._earlier else 0
            if refusal.is_permanent:
                self._reject(key, refusal.cause)
            elif refusal.blames_mailbox or earlier_attempts >= QUICK_RETRIES:
                log.warning("The email to %s was put off: %s", key, refusal.cause)
                self.bad_addresses[key] = refusal.cause

    def server_fault(self) -> str:
        """The cause of a failure that was no reader's own."""
        if self._sender.failure:
            return self._sender.failure.cause
        causes = [refusal.cause for key, refusal in self._refusals.items() if key not in self.bad_addresses]
        return [*causes, *self.unacknowledged.values()][0]

    def _record_attempts(self, keys: Sequence[str], error: str | None) -> None:
        with self._home.transaction() as session:
            for key in keys:
                deliveries.add_attempt(session, self._issue.week, key, self._home.now(), error)

    def _record_unacknowledged(self, key: str, cause: str) -> None:
        deliveries.mark_unacknowledged(self._writer, self._issue.week, key, self._home.now(), cause)

    def _reject(self, key: str, cause: str) -> None:
        log.warning("The email to %s was rejected: %s", key, cause)
        self.bad_addresses[key] = cause
        with self._home.transaction() as session:
            deliveries.add_rejection(session, self._issue.week, key)


def _message_id(settings: EmailSettings, issue: IssueEntry, reader: str) -> str:
    """A Message-ID that is the same at every attempt, so that mail programs can drop a repeat."""
    digest = hashlib.sha256(f"{issue.published_at.isoformat()} {reader}".encode()).hexdigest()[:20]
    return f"<matchweek.{issue.week}.{digest}@{mailbox(settings.sender).domain}>"


def _address(reader: Reader) -> Address:
    """A reader's name and address for the To line. Raises ValueError if the settings have either malformed."""
    address = mailbox(reader.email)
    # A name that looks like an RFC 2047 encoded word would be decoded, and could add a line to the header.
    return Address(reader.name.replace("=?", "= ?"), address.username, address.domain)


def email_now(home: Home, issue: Issue | None = None, *, looks_back: bool = False) -> "Editions":
    """The email as it would be written now. It links to the page of `issue`, or else to the front page."""
    with lookup.reading(home) as session:
        contents, _ = report_contents.build_contents(session, home, home.now(), looks_back=looks_back)
    return write_editions(home, contents, issue)


def sending_settings(home: Home, *, to_readers: bool = True) -> EmailSettings:
    """The email settings, for a command that sends. Raises UsageError if this home may not send."""
    if home.settings.email is None:
        raise UsageError(f"{home.settings_file} has no [email] section; `matchweek init` writes an example")
    if home.is_demo:
        raise UsageError("the demo sends no email; `matchweek report --preview FILE` shows it")
    if to_readers and is_held_back(home):
        raise UsageError(NOT_IN_REPLAYS)
    return home.settings.email


def send_test(home: Home, addresses: Sequence[str] = ()) -> dict[str, str | None]:
    """Send the email as it would be now to these addresses, or else to those under `[email] to`.

    A reader gets their own edition, and anyone else the owner's. No delivery is recorded. Returns the error for each
    address, or None where the message was accepted.
    """
    from matchweek.tracker.publish.sending.smtp import SmtpSender

    settings = sending_settings(home, to_readers=not addresses)
    with home.read() as session:
        known = current_readers(session, home)
    asked = {address: reader_written_as(address) for address in addresses or settings.to}
    if not addresses:  # without repeats, and without anyone who has left
        once_each = {reader.key: address for address, reader in asked.items() if reader.key in known}
        asked = {address: asked[address] for address in once_each.values()}
    if not asked:
        raise UsageError("say with --to who gets the test; it never goes to all the stored readers")
    readers = {address: known.get(reader.key, reader) for address, reader in asked.items()}
    messages = _Messages(home, email_now(home), readers.values())
    errors: dict[str, str | None] = {}
    with SmtpSender(settings) as sender:
        for address, reader in readers.items():
            try:
                recipient = _address(reader)
            except ValueError as error:
                errors[address] = str(error)
                continue
            link = messages.links.of(reader) if reader.key in known else None
            message = messages.of(reader, link, make_msgid("test", mailbox(settings.sender).domain), test=True)
            refusal = sender.send(message, recipient, link)
            errors[address] = refusal.cause if refusal else None
    return errors


def delivery_state(session: Session, home: Home) -> tuple[IssueEntry | None, dict[str, DeliveryRow]]:
    """The current issue, and the record of attempts to send it, by reader's address."""
    issue = issue_to_send(home, issues.entries(session), home.now())
    return issue, deliveries.of_week(session, issue.week) if issue else {}
