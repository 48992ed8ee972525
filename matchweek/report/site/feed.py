"""What the feed carries of each issue: the HTML of its email, which a service can send on to its own subscribers."""

import email
import email.policy
from email.message import Message
from html import escape
from typing import NamedTuple


class FeedEntry(NamedTuple):
    html: str
    images: dict[str, bytes]  # the files that it shows, by their paths in the site


def feed_entry(stored_email: bytes, site_url: str | None) -> FeedEntry:
    """The body of an issue's email, with its pictures taken from the site."""
    # The default policy would parse every header, and take three times as long.
    parts = list(email.message_from_bytes(stored_email, policy=email.policy.compat32).walk())
    html_part = next(part for part in parts if part.get_content_type() == "text/html")
    document = _content(html_part).decode().replace("\r\n", "\n")
    body = document.partition("<body")[2].partition(">")[2].rpartition("</body>")[0]
    # The last paragraph says how to leave, which is the business of whoever sends the feed on.
    before, _, from_last_paragraph = body.rpartition("<p")
    html = before + from_last_paragraph.partition("</p>")[2]
    images = {}
    for image in (part for part in parts if part.get_content_maintype() == "image"):
        content_id = image["Content-ID"].strip().strip("<>")
        path = f"assets/{content_id.partition('@')[0]}"
        images[path] = _content(image)
        address = f"{site_url}/{path}" if site_url else path
        html = html.replace(f'"cid:{content_id}"', f'"{escape(address)}"')
    return FeedEntry(html.strip(), images)


def _content(part: Message) -> bytes:
    content = part.get_payload(decode=True)
    assert isinstance(content, bytes)
    return content
