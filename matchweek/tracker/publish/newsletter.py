"""Writing the issue as Markdown, with its pictures beside it."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from matchweek.football.season.bands import Band
from matchweek.language import _
from matchweek.report.contents.blocks import Picture
from matchweek.report.contents.issue import LeagueSection, ReportContents
from matchweek.report.messages.markdown import issue_markdown
from matchweek.report.pictures.byline import Byline
from matchweek.report.text.wording import BAND_WORDS
from matchweek.store.derived.file_cache import FileCache
from matchweek.tracker.publish.site_version import contents_digest
from matchweek.tracker.runtime.home import Home
from matchweek.tracker.seasons.season_odds import list_season

if TYPE_CHECKING:
    from matchweek.report.pictures.sheet import Sheet
    from matchweek.tracker.publish.plotting import SeasonPictures


class Drawing(NamedTuple):
    """A picture that has yet to be drawn."""

    name: str
    description: str
    draw: Callable[[], "Sheet"]


def write_markdown(home: Home, contents: ReportContents, target: Path) -> None:
    """Write the issue to a file, with pictures beside it whose names start with the file's.

    The pictures are drawn again only when the figures have changed, and so not for a change to the writer's words.
    """
    byline, logo = Byline.of(contents), None
    if contents.branding.logo:
        logo = f"{target.stem}-logo.png"
        target.with_name(logo).write_bytes(contents.branding.logo.png)
    with home.read() as session:
        kept = FileCache(session, "issue-pictures")
        inputs = f"{contents_digest(session, home, home.now())} {byline.day}"
    pictures: dict[str, list[Picture]] = {}
    for section in contents.sections:
        league = section.league.id
        for name, description, draw in _drawings(home, section, byline):
            file = target.with_name(f"{target.stem}-{league}-{name}.png")
            file.write_bytes(kept.get(f"{inputs} {league} {name}", partial(_drawn, draw, file)))
            pictures.setdefault(league, []).append(Picture(file.name, description))
    kept.save()
    target.write_text(issue_markdown(contents, pictures, logo), encoding="utf-8")


def _drawn(draw: Callable[[], "Sheet"], file: Path) -> bytes:
    draw().save(file)
    return file.read_bytes()


def _drawings(home: Home, section: LeagueSection, byline: Byline) -> Iterator[Drawing]:
    """Yield a league's or a cup's table of season odds, and a chart of each race that the issue names."""
    if not section.races:
        return
    league = section.league

    @cache
    def pictures() -> "SeasonPictures":
        from matchweek.tracker.publish.plotting import SeasonPictures  # Matplotlib takes most of a second to load

        return SeasonPictures(home, [league.id])

    weeks = cache(lambda: pictures().weeks())

    def table() -> "Sheet":
        odds = list_season(home, [league.id]).records()
        return pictures().odds_table(byline, odds, " ".join(section.open_questions))

    def race(band: Band) -> "Sheet":
        return pictures().race(byline, weeks(), band)

    yield Drawing("table", _("%(competition)s: season odds", competition=league.name), table)
    for band in section.leading_races:
        if len(section.weeks) > 1 and band in section.drawn_bands:
            description = _("%(competition)s: the %(race)s", competition=league.name, race=BAND_WORDS[band].race)
            yield Drawing(band.replace("_", "-"), description, partial(race, band))
