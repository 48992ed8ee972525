"""Seasons, days and instants as users type them."""

import datetime as dt
import re

from matchweek.errors import UsageError

# Wide enough for any football, and narrow enough that no date arithmetic overflows.
YEARS = range(1888, 2200)


def parse_season(text: str) -> int:
    """The starting year of a season written as 2025, 2025-26, 2025/26 or 2025/2026."""
    found = re.fullmatch(r"((?:18|19|20|21)\d\d)(?:\s*[-/–]\s*(\d\d|\d{4}))?", text.strip())
    if not found or (found[2] and not str(int(found[1]) + 1).endswith(found[2])):
        raise UsageError(f"{text!r} is not a season; write it as 2025, 2025-26 or 2025/26")
    return int(found[1])


def parse_day(text: str) -> dt.date:
    try:
        if (day := dt.date.fromisoformat(text.strip())).year in YEARS:
            return day
    except ValueError:
        pass
    raise UsageError(f"{text!r} is not a date; write it as 2026-02-12")


def parse_instant(text: str) -> dt.datetime:
    try:
        if (instant := dt.datetime.fromisoformat(text.strip())).year in YEARS:
            return instant.replace(tzinfo=instant.tzinfo or dt.UTC)
    except ValueError:
        pass
    raise UsageError(f"{text!r} is not an instant; write it as 2026-02-12T19:30:00Z")
