"""Turning a file's bytes into text."""

import charset_normalizer

from matchweek.errors import UnreadableError

WESTERN_CODE_PAGE = "cp1252"


def decode(raw: bytes, code_page: str = WESTERN_CODE_PAGE) -> str:
    """The text of a file in UTF-8, UTF-16 or the Windows code page of its language."""
    best = charset_normalizer.from_bytes(raw, cp_isolation=["utf_8", code_page, "utf_16"]).best()
    if best is None:
        raise UnreadableError(f"it is not text in UTF-8, UTF-16 or {code_page.replace('cp', 'Windows-')}")
    return str(best)
