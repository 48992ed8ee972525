"""A report as an email: plain text, and HTML of tables and inline styles, which every mail program shows."""

import email.policy
import re
from email.message import EmailMessage

import css_inline

from matchweek.report.contents import Issue, ReportContents
from matchweek.report.rendering import asset, environment
from matchweek.report.stories import Stories
from matchweek.report.wording import day_month

# Gmail clips a message at about 102 KB. This is for both parts as sent, and leaves room for the headers.
MOST_BYTES = 88_000
POLICY = email.policy.SMTP.clone(cte_type="7bit")


def letter(contents: ReportContents, issue: Issue | None = None) -> EmailMessage:
    """With a subject, but no sender or reader.

    Where it would be too long, the last leagues lose their bars first, and then their fixtures.
    """
    count = len(contents.sections)
    cuts = [(drawn, count) for drawn in range(count, -1, -1)] + [(0, listed) for listed in range(count - 1, -1, -1)]
    stories = Stories(contents)
    for drawn, listed in cuts:
        message = _message(contents, stories, issue, drawn, listed)
        if len(message.as_bytes()) <= MOST_BYTES:
            break
    return message


def _message(contents: ReportContents, stories: Stories, issue: Issue | None, drawn: int, listed: int) -> EmailMessage:
    name = "Matchweek demo (invented leagues)" if contents.invented else "Matchweek"
    subject = f"{name}, {day_month(contents.now)}: {stories.headline}"
    online = contents.url and f"{contents.url}/{issue.page if issue else 'index.html'}"
    text, html = (
        environment()
        .get_template(f"email/letter.{kind}")
        .render(contents=contents, stories=stories, subject=subject, online=online, drawn=drawn, listed=listed)
        for kind in ("txt", "html")
    )
    html = css_inline.inline(
        re.sub(r"\n\s*", "\n", html),
        extra_css=asset("email/letter.css"),
        load_remote_stylesheets=False,
        inline_style_tags=False,
        keep_style_tags=True,
        minify_css=True,
    )
    message = EmailMessage(POLICY)
    # A header's parser would decode a name that looks like an encoded word, line breaks and all.
    message["Subject"] = subject.replace("=?", "= ?")
    message.set_content(text, cte="quoted-printable")
    message.add_alternative(html, subtype="html", cte="quoted-printable")
    return message
