"""The pass's step for the email: each reader gets the current issue once, in a message of their own."""

import email
import email.policy
import hashlib
import logging
from collections.abc import Mapping, Sequence
from email.message import EmailMessage
from email.utils import format_datetime, make_msgid
from pathlib import Path

from sqlmodel import Session

from matchweek.errors import MatchweekError, UsageError
from matchweek.settings import EmailSettings, mailbox
from matchweek.store import deliveries, issues
from matchweek.store.issues import IssueEntry
from matchweek.store.tables import DeliveryRow
from matchweek.tracker.publish import report_contents
from matchweek.tracker.publish.publishing import current_issue
from matchweek.tracker.query import lookup
from matchweek.tracker.runtime.home import Home

log = logging.getLogger(__name__)

# A server's "never" is sometimes a passing fault of its own, but asking on and on harms the sender's standing.
MOST_REJECTIONS = 3
NOT_IN_REPLAYS = "a replay with --now sends no email, unless in_replays = true is set under [email]"
# Headers that are set as text go out as they are. Folding would turn a long List-Unsubscribe into encoded words.
POLICY = email.policy.SMTP.clone(refold_source="none")


def readers(settings: EmailSettings) -> dict[str, str]:
    """Each reader as the settings give them, by the key under which deliveries are recorded."""
    return {reader.rpartition("<")[2].removesuffix(">").lower(): reader for reader in settings.to}


def is_demo(session: Session, home: Home) -> bool:
    return any(league.invented for league in lookup.followed_leagues(session, home))


def is_held_back(home: Home) -> bool:
    """Whether this is a replay whose settings do not ask for email."""
    return not home.live and not (home.settings.email and home.settings.email.in_replays)


def _owed(settings: EmailSettings, done: Mapping[str, DeliveryRow], *, insist: bool) -> list[str]:
    return [
        key
        for key in readers(settings)
        if key not in done or (done[key].sent_at is None and (insist or done[key].rejections < MOST_REJECTIONS))
    ]


def send_issue(home: Home, *, insist: bool = False) -> tuple[int, list[str]]:
    """Returns how many were sent, and the addresses that were rejected for good. Any other failure is raised.

    `insist` also tries those that have been given up on.
    """
    if (settings := home.settings.email) is None:
        return 0, []
    with home.read() as session:
        issue, done = delivery_state(session, home)
        waiting = _owed(settings, done, insist=insist)
        if issue is None or not waiting or is_demo(session, home):
            return 0, []
        content = issues.email(session, issue.week)
    if is_held_back(home):
        log.info("The issue of %s is not emailed: %s", issue.week, NOT_IN_REPLAYS)
        return 0, []

    from matchweek.tracker.publish.smtp import SmtpSender

    sent, rejected, delayed = 0, [], {}
    with SmtpSender(settings) as smtp_sender:
        for key in waiting:
            message = _stamped(content, home, _message_id(settings, issue, key))
            refusal = smtp_sender.send(message, readers(settings)[key])
            final = bool(refusal and refusal.final)
            with home.transaction() as session:
                cause = refusal.cause if refusal else None
                deliveries.add_attempt(session, issue.week, key, home.now(), cause, rejected=final)
            if refusal is None:
                sent += 1
            elif final:
                log.warning("The email to %s was rejected: %s", key, refusal.cause)
                rejected.append(f"{key}: {refusal.cause}")
            else:
                delayed[key] = refusal.cause
    if sent:
        log.info("Emailed the issue of %s to %d of %d", issue.week, sent, len(waiting))
    if delayed:
        raise MatchweekError(f"{len(delayed)} of {len(waiting)} not sent: {next(iter(delayed.values()))}")
    return sent, rejected


def _message_id(settings: EmailSettings, issue: IssueEntry, reader: str) -> str:
    """The same at every attempt, so that a mail program can drop the repeat that a crash may cause."""
    digest = hashlib.sha256(f"{issue.published_at.isoformat()} {reader}".encode()).hexdigest()[:20]
    return f"<matchweek.{issue.week}.{digest}@{mailbox(settings.sender).domain}>"


def _stamped(content: bytes, home: Home, message_id: str, *, test: bool = False) -> EmailMessage:
    """A message to send now, whose subject says so if it is a test or comes from a replay."""
    message = email.message_from_bytes(content, policy=POLICY)
    # As it was encoded, since folding it anew can move all of it to a second line, where it starts with a space.
    subject = dict(message.raw_items())["Subject"].lstrip()
    del message["Subject"]
    message.set_raw("Subject", "[Test] " * test + "[Replay] " * (not home.live) + subject)
    message["Date"] = format_datetime(home.now().astimezone(home.settings.timezone))
    message.set_raw("Message-ID", message_id)
    message["Auto-Submitted"] = "auto-generated"  # so that nobody's out-of-office answers it
    return message


def draft(home: Home) -> EmailMessage:
    """The email as it would be if an issue came out now. Nothing is stored."""
    from matchweek.report.letter import letter

    with lookup.reading(home) as session:
        return letter(report_contents.gather(session, home, home.now())[0])


def write_preview(home: Home, target: Path) -> None:
    """The draft's HTML part, its text part or the whole message, as the file's name asks."""
    if (suffix := target.suffix.lower()) not in (".html", ".htm", ".txt", ".eml"):
        raise UsageError(f"{target} must end in .html, .txt or .eml")
    message = draft(home)
    part = None if suffix == ".eml" else message.get_body(["plain" if suffix == ".txt" else "html"])
    target.write_bytes(part.get_content().encode() if part else message.as_bytes())


def sending_settings(home: Home, *, to_readers: bool = True) -> EmailSettings:
    """The settings for a command that was asked to send. Raises UsageError if it may not."""
    if home.settings.email is None:
        raise UsageError(f"{home.settings_file} has no [email] section; `matchweek init` writes an example")
    with home.read() as session:
        if is_demo(session, home):
            raise UsageError("the demo sends no email; `matchweek report --preview FILE` shows it")
    if to_readers and is_held_back(home):
        raise UsageError(NOT_IN_REPLAYS)
    return home.settings.email


def send_test(home: Home, addresses: Sequence[str] = ()) -> dict[str, str | None]:
    """Send the draft, to these addresses or else to the readers, and record nothing. Returns each one's error."""
    from matchweek.tracker.publish.smtp import SmtpSender

    settings = sending_settings(home, to_readers=not addresses)
    content = draft(home).as_bytes()
    errors = {}
    with SmtpSender(settings) as smtp_sender:
        for address in addresses or readers(settings).values():
            message = _stamped(content, home, make_msgid("test", mailbox(settings.sender).domain), test=True)
            refusal = smtp_sender.send(message, address)
            errors[address] = refusal.cause if refusal else None
    return errors


def delivery_state(session: Session, home: Home) -> tuple[IssueEntry | None, dict[str, DeliveryRow]]:
    """The current issue, and the attempts to send it."""
    issue = current_issue(home, issues.entries(session), home.now())
    return issue, deliveries.of_week(session, issue.week) if issue else {}
