"""Emailing a draft to the owner, under a notice that no reader gets."""

import html
import re
import textwrap
from collections.abc import Sequence
from email.message import EmailMessage
from email.utils import format_datetime, make_msgid

from matchweek.report.messages.editions import POLICY, Edition, Editions, Text
from matchweek.settings.email import mailbox
from matchweek.tracker.publish.sending import mailing
from matchweek.tracker.runtime.home import Home

NOTICE_STYLE = "padding:8px 16px;background:#fff0e3;color:#17191c;font:14px/1.4 Helvetica,Arial,sans-serif"


def email_draft(
    home: Home, editions: Editions | None, notice: Sequence[str], addresses: Sequence[str] = ()
) -> dict[str, str | None]:
    """Send the owner's edition under a notice, to these addresses or else to the owner. No delivery is recorded.

    Without `editions` the notice goes alone. Returns the error for each address, or None where it was accepted.
    """
    from matchweek.tracker.publish.sending.smtp import SmtpSender

    settings = mailing.sending_settings(home, to_readers=False)
    errors: dict[str, str | None] = {}
    with SmtpSender(settings) as sender:
        for address in addresses or [settings.owner or settings.sender]:
            try:
                recipient = mailbox(address)
            except ValueError as error:
                errors[address] = str(error)
                continue
            message = _message(editions, notice, "[Draft]" if home.live else "[Draft] [Replay]")
            message["Date"] = format_datetime(home.now().astimezone(home.settings.timezone))
            message["Message-ID"] = make_msgid("draft", mailbox(settings.sender).domain)
            message["Auto-Submitted"] = "auto-generated"
            refusal = sender.send(message, recipient)
            errors[address] = refusal.cause if refusal else None
    return errors


def _message(editions: Editions | None, notice: Sequence[str], label: str) -> EmailMessage:
    plain = "\n\n".join(textwrap.fill(line, break_long_words=False, break_on_hyphens=False) for line in notice)
    if editions is None:
        message = EmailMessage(POLICY)
        message["Subject"] = f"{label} {notice[0]}"
        message.set_content(plain, cte="quoted-printable")
        return message
    paragraphs = "".join(f"<p>{html.escape(line)}</p>" for line in notice)
    box = f'<div lang="en" style="{NOTICE_STYLE}">{re.sub("`(.*?)`", _as_code, paragraphs)}</div>'
    pieces, text = editions.edition()
    page = re.sub("<body[^>]*>", lambda body: body[0] + box, text.html, count=1)
    labelled = pieces.model_copy(update={"subject": f"{label} {pieces.subject}"})
    return Edition(labelled, Text(page, f"{plain}\n\n* * *\n\n{text.plain}")).message()


def _as_code(quoted: re.Match[str]) -> str:
    return f"<code>{quoted[1]}</code>"
