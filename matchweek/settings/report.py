"""The `[report]` table, and the weekly times that it gives."""

import datetime as dt
import re
from pathlib import Path
from typing import Annotated, Literal, Self, get_args
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from matchweek.sections import Names, Section
from matchweek.settings.values import Url, in_lower_case, one_line

Weekday = Literal["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]


def _clock_time(value: object) -> object:
    if isinstance(value, int | float):
        raise ValueError('write a time of day such as "18:00"')
    return value.strip().zfill(5) if isinstance(value, str) else value


def _colour(text: str) -> str:
    found = re.fullmatch("#?([0-9a-f]{3}|[0-9a-f]{6})", text.lower())
    if not found:
        raise ValueError('write a colour such as "#1f62b0"')
    return "#" + (found[1] if len(found[1]) == 6 else "".join(2 * digit for digit in found[1]))


class ReportSettings(Section):
    weekday: Annotated[Weekday, BeforeValidator(in_lower_case)] = "friday"
    time: Annotated[dt.time, BeforeValidator(_clock_time)] = dt.time(18)
    look_back_weekday: Annotated[Weekday, BeforeValidator(in_lower_case)] | None = None
    look_back_time: Annotated[dt.time, BeforeValidator(_clock_time)] = dt.time(12)
    language: str = "en"
    other_languages: Names = Field(default=[])
    favourites: Names = Field(default=[])
    url: Url | None = None
    title: Annotated[str, Field(min_length=1, max_length=80), AfterValidator(one_line)] = "Matchweek"
    introduction: str = Field(default="", max_length=4000)
    introductions: dict[str, Annotated[str, Field(max_length=4000)]] = Field(default={})  # by language
    logo: Path | None = None
    colour: Annotated[str, AfterValidator(_colour)] | None = None
    approve: bool = False

    @model_validator(mode="after")
    def _looks_back_on_another_day(self) -> Self:
        if self.look_back_weekday == self.weekday:
            raise ValueError("look_back_weekday must be another day than weekday")
        return self

    @property
    def look_back(self) -> Self | None:
        """These settings with the day and time of the week's second issue, if there is to be one."""
        if self.look_back_weekday is None:
            return None
        return self.model_copy(update={"weekday": self.look_back_weekday, "time": self.look_back_time})

    def latest_slot(self, now: dt.datetime, zone: ZoneInfo) -> dt.datetime:
        """When the current week's issue came out: the last configured weekday and time at or before `now`, in UTC."""
        today = now.astimezone(zone).date()
        day = today - dt.timedelta((today.weekday() - get_args(Weekday).index(self.weekday)) % 7)
        slots = (dt.datetime.combine(day - dt.timedelta(back), self.time, zone).astimezone(dt.UTC) for back in (0, 7))
        return next(slot for slot in slots if slot <= now)

    def next_slot(self, now: dt.datetime, zone: ZoneInfo) -> dt.datetime:
        day = self.latest_slot(now, zone).astimezone(zone).date() + dt.timedelta(7)
        return dt.datetime.combine(day, self.time, zone).astimezone(dt.UTC)
