"""The Jinja2 environment that the site, the feed and the email share."""

from functools import cache
from importlib.resources import files

import jinja2

from matchweek.report import charts, stories, wording
from matchweek.report.contents import by_day

_FILTERS = (
    *(wording.percent, wording.shares, wording.signed, wording.ordinal, wording.counted),
    *(wording.day_month, wording.short_day, wording.long_day, wording.full_date, wording.clock, wording.tone),
    *(by_day, charts.shade, stories.worth, stories.races, stories.pause, stories.situation, stories.verdict),
)


@cache
def environment() -> jinja2.Environment:
    made = jinja2.Environment(
        loader=jinja2.PackageLoader("matchweek"),
        autoescape=jinja2.select_autoescape(disabled_extensions=["txt"], default=True),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    made.filters |= {function.__name__: function for function in _FILTERS}
    made.globals |= {
        "charts": charts,
        "BAND_WORDS": wording.BAND_WORDS,
        "UNWANTED": wording.UNWANTED,
        "UNCONFIRMED": wording.UNCONFIRMED,
    }
    return made


def asset(name: str) -> str:
    return files("matchweek").joinpath("templates", name).read_text(encoding="utf-8")
