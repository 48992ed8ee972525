"""Turning a file's bytes into text."""

import charset_normalizer

from matchweek.errors import UnreadableError


def decode(raw: bytes) -> str:
    """The text of a file, however an editor, a spreadsheet or a source encoded it."""
    best = charset_normalizer.from_bytes(raw, cp_isolation=["utf_8", "cp1252", "utf_16"]).best()
    if best is None:
        raise UnreadableError("it is not text in UTF-8, UTF-16 or Windows-1252")
    return str(best)
