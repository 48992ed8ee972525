"""Numbers, dates and names as a reader sees them."""

import datetime as dt
import re
from collections.abc import Collection, Sequence

from matchweek.football.names import name_key
from matchweek.football.tables import Band

# A column's heading, the noun before "chance", and what the clubs are in.
BAND_WORDS = {
    Band.TITLE: ("Title", "title", "title race"),
    Band.TOP4: ("Top four", "top-four", "race for the top four"),
    Band.PROMOTION: ("Promotion", "promotion", "promotion race"),
    Band.PROMOTION_PLAYOFF: ("Play-offs", "play-off", "race for the play-offs"),
    Band.RELEGATION_PLAYOFF: ("Rel. play-off", "relegation play-off", "relegation fight"),
    Band.RELEGATION: ("Relegation", "relegation", "relegation fight"),
}
UNWANTED = (Band.RELEGATION_PLAYOFF, Band.RELEGATION)
UNCONFIRMED = "An unconfirmed match has its date only from a provisional schedule, and may be played on another day."
SLUG_LENGTH = 60


def tone(band: Band) -> str:
    return "bad" if band in UNWANTED else "good"


def percent(chance: float) -> str:
    """Only what is certain reads 0% or 100%."""
    whole = round(chance * 100)
    if whole == 0 and chance > 0:
        return "<1%"
    return ">99%" if whole == 100 and chance < 1 else f"{whole}%"


def shares(chances: Sequence[float]) -> list[int]:
    """One match's outcomes in whole percentages that add up to 100, by largest remainder. None is 0."""
    exact = [100 * chance / sum(chances) for chance in chances]
    whole = [max(1, int(each)) for each in exact]
    while spare := 100 - sum(whole):
        if spare > 0:
            whole[max(range(len(whole)), key=lambda place: exact[place] - whole[place])] += 1
        else:
            whole[whole.index(max(whole))] -= 1
    return whole


def signed(value: float, digits: int = 0) -> str:
    text = f"{abs(value):.{digits}f}"
    return text if float(text) == 0 else ("+" if value > 0 else "−") + text


def ordinal(number: int) -> str:
    suffix = "th" if number % 100 in (11, 12, 13) else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number}{suffix}"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + ("" if number == 1 else "es" if noun.endswith("ch") else "s")


def listed(words: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(words[:-1]), *words[-1:])))


def day_month(day: dt.date) -> str:
    return f"{day.day} {day:%b}"


def short_day(day: dt.date) -> str:
    return f"{day:%a} {day_month(day)}"


def long_day(day: dt.date) -> str:
    return f"{day:%A} {day.day} {day:%B}"


def full_date(day: dt.date) -> str:
    return f"{long_day(day)} {day.year}"


def clock(instant: dt.datetime | None) -> str:
    return f"{instant:%H:%M}" if instant else "TBC"


def slug(name: str, taken: Collection[str]) -> str:
    """A file name that is safe on any system and in any address, and is not taken."""
    stem = "-".join(re.findall("[a-z0-9]+", name_key(name)))[:SLUG_LENGTH]
    candidates = (stem, *(f"{stem}-{number}" for number in range(2, len(taken) + 2)))
    return next(candidate for candidate in candidates if candidate not in taken)
