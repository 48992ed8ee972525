"""The `[[own_leagues]]` and `[[own_cups]]` entries."""

import re
from typing import Annotated, Literal
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, Field, HttpUrl, SecretStr

from matchweek.decoding import without_controls
from matchweek.sections import Names, Section
from matchweek.settings.values import one_line

MAX_ID_LENGTH = 40
MAX_NAME_LENGTH = 100
# A league's id names its files. The site has a calendar of the first name, and Windows keeps the rest for devices.
RESERVED_IDS = r"favourites|con|prn|aux|nul|(com|lpt)\d"


def _league_id(text: str) -> str:
    if len(text) > MAX_ID_LENGTH or not re.fullmatch("[a-z0-9]+(-[a-z0-9]+)*", text):
        raise ValueError(f'it names files, so use up to {MAX_ID_LENGTH} small letters, digits and hyphens, as in "wsl"')
    if re.fullmatch(RESERVED_IDS, text):
        raise ValueError(f"{text!r} is reserved as a file name; choose another")
    return text


def _sheet(secret: SecretStr) -> SecretStr:
    text = secret.get_secret_value().strip()
    if not text or without_controls(text) != text:
        raise ValueError("it must be one line, with a file's path or a web address")
    if "://" in text:
        HttpUrl(text)
    return SecretStr(text)


def _encoding(text: str) -> str:
    try:
        "".encode(text)
    except LookupError:
        raise ValueError("write an encoding such as utf-8, cp1250 or iso-8859-9") from None
    return text


class OwnCompetition(Section):
    """What an own league and an own cup both have: a name, and perhaps a spreadsheet that every pass reads."""

    id: Annotated[str, AfterValidator(_league_id)]
    name: Annotated[str, Field(min_length=1, max_length=MAX_NAME_LENGTH), AfterValidator(one_line)]
    sheet: Annotated[SecretStr, AfterValidator(_sheet)] | None = None
    # How to read the sheet, as with the options of `import`.
    sheet_dates: Literal["day-first", "month-first", "year-first"] | None = None
    sheet_columns: Names = Field(default=[])
    sheet_timezone: ZoneInfo | None = None
    sheet_encoding: Annotated[str, AfterValidator(_encoding)] | None = None


class OwnLeague(OwnCompetition):
    """An `[[own_leagues]]` entry: a league that is not in the shipped catalogue."""

    timezone: ZoneInfo
    season_starts: int = Field(default=7, ge=1, le=12)
    code: Annotated[str, Field(pattern="^[A-Za-z0-9]{2,5}$"), AfterValidator(str.upper)] | None = None
    clubs: int | None = Field(default=None, ge=2, le=40)
    legs: int | None = Field(default=None, ge=1, le=6)


class OwnCup(OwnCompetition):
    """An `[[own_cups]]` entry: a cup among the clubs of one of the user's own leagues, and any guests."""

    league: str  # whose clubs, ratings, time zone and seasons it shares
