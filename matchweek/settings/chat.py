"""The `[chat]` table."""

import json
import re
from pathlib import Path
from typing import Annotated

from pydantic import BeforeValidator, SecretStr

from matchweek.sections import Section
from matchweek.settings.values import secret_in


def _lines(value: object) -> object:
    """A list of URLs as one text, with a URL on each line. The environment gives a list as JSON."""
    if isinstance(value, str) and value.lstrip().startswith("["):
        try:
            value = json.loads(value)
        except ValueError:
            raise ValueError('write a list as JSON, as in ["first://...", "second://..."]') from None
    return "\n".join(map(str, value)) if isinstance(value, list) else value


def _not_a_url(value: object) -> object:
    if "://" in str(value):  # an error about the missing file would show the secret
        raise ValueError("it takes the path of a file that holds the URLs, not a URL")
    return value


def _urls(text: str | None) -> list[str]:
    """The different URLs in a text, separated by line breaks, or by spaces or commas. `#` starts a comment."""
    lines = (re.sub(r"(^|\s)#.*", "", line) for line in (text or "").splitlines())
    pieces = (piece for line in lines for piece in re.split(r"""[\s,;]+(?=["']?[\w+-]+://)""", line))
    return list(dict.fromkeys(filter(None, (piece.strip().strip("\"',;") for piece in pieces))))


SecretUrls = Annotated[SecretStr, BeforeValidator(_lines)]
UrlsFile = Annotated[Path, BeforeValidator(_not_a_url)]


class ChatSettings(Section):
    """Apprise URLs: the readers', which get each issue, and the owner's, which get alerts."""

    urls: SecretUrls | None = None
    urls_file: UrlsFile | None = None
    alert_urls: SecretUrls | None = None
    alert_urls_file: UrlsFile | None = None
    in_replays: bool = False

    def for_issues(self) -> list[str]:
        return _urls(secret_in(self.urls, self.urls_file))

    def for_alerts(self) -> list[str]:
        return _urls(secret_in(self.alert_urls, self.alert_urls_file))
