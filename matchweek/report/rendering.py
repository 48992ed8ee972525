"""The Jinja2 environment that the site, the feed and the email share."""

import html
import re
from contextlib import suppress
from functools import cache
from importlib.resources import files
from pathlib import Path

import jinja2
from jinja2.bccache import Bucket

from matchweek.dependencies import SITE
from matchweek.football.season.bands import Band
from matchweek.language import current_language, language_tag
from matchweek.report.contents import bracket, changes, coefficients, outline, races, stakes, stories
from matchweek.report.contents.issue import by_day
from matchweek.report.contents.rest_of_season import grid, settling
from matchweek.report.site import directory
from matchweek.report.site.filters import SITE_FILTERS
from matchweek.report.text import wording


def unbroken(text: str) -> str:
    """The text as HTML in which no score is split across two lines, as a browser would do after the dash."""
    return re.sub(r"\d+[–-]\d+", r'<span class="unbroken">\g<0></span>', html.escape(text))


_FILTERS = (
    *(settling.settling_races, settling.races_in_doubt, settling.highest_settled, grid.run_in_grid),
    unbroken,
    changes.our_chance,
    *(coefficients.country_name, wording.translated_country),
    *SITE_FILTERS,
    *(wording.number, wording.decimal, wording.percentage, wording.short_month, wording.short_date),
    *(wording.percent, wording.shares, wording.signed, wording.ordinal),
    *(wording.day_month, wording.short_day, wording.long_day, wording.full_date, wording.clock, wording.tone),
    *(stakes.key_stakes, races.races, stories.why_no_fixtures, stories.club_summary, stories.verdict),
    *(stories.standing_in_words, wording.capitalised, by_day, bracket.bracket),
    *(stories.when_play_resumes, stories.postponement, wording.month_and_year, wording.listed, directory.by_place),
)


@cache
def environment() -> jinja2.Environment:
    env = jinja2.Environment(
        loader=jinja2.PackageLoader("matchweek"),
        autoescape=jinja2.select_autoescape(disabled_extensions=["txt"], default=True),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        extensions=["jinja2.ext.i18n"],
    )
    env.policies["ext.i18n.trimmed"] = True
    env.install_gettext_callables(  # type: ignore[attr-defined]
        lambda message: current_language().translations.gettext(message),
        lambda singular, plural, number: current_language().translations.ngettext(singular, plural, number),
        newstyle=True,
        pgettext=lambda context, message: current_language().translations.pgettext(context, message),
    )
    env.filters |= {function.__name__: function for function in _FILTERS}
    env.globals |= {
        "language_tag": language_tag,
        "front_page": outline.front_page,
        "Band": Band,
        "BAND_WORDS": wording.BAND_WORDS,
        "RELEGATION_BANDS": wording.RELEGATION_BANDS,
        "FORECASTERS": wording.FORECASTERS,
        "UNCONFIRMED": wording.UNCONFIRMED,
    }
    return env


class _CompiledTemplates(jinja2.FileSystemBytecodeCache):
    """Templates as Python's bytecode, which a change to any of the report's code outdates."""

    def get_source_checksum(self, source: str) -> str:
        return super().get_source_checksum(f"{SITE.fingerprint()} {jinja2.__version__} {source}")

    def load_bytecode(self, bucket: Bucket) -> None:
        with suppress(Exception):  # whatever is wrong with the file, the template is then compiled
            super().load_bytecode(bucket)

    def dump_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):
            Path(self.directory).mkdir(parents=True, exist_ok=True)
            super().dump_bytecode(bucket)


def keep_compiled_templates(cache_folder: Path) -> None:
    """Keep the templates compiled from one process to the next, which saves each about a second."""
    environment().bytecode_cache = _CompiledTemplates(str(cache_folder / "templates"), "%s")


def compile_templates(cache_folder: Path) -> None:
    """Compile every page's and message's template now, and keep it for the next process."""
    keep_compiled_templates(cache_folder)
    for name in environment().list_templates(extensions=["html", "txt", "xml"]):
        environment().get_template(name)


def asset(name: str) -> str:
    """The text of a style sheet or script in the templates folder."""
    return files("matchweek").joinpath("templates", name).read_text(encoding="utf-8")
