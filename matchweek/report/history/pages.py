"""Rendering the pages about the past.

A season's page and a club's carry no date, and are rendered again only when something on them has changed.
"""

from collections.abc import Callable
from functools import partial

from matchweek.report.history import charts
from matchweek.report.history.contents import NUMBER_ONE_PAGE, SEASONS_PAGE, ClubPast, History, PastSeason, season_page
from matchweek.report.site.deferred import SiteFile, deferred, made_later

Renderer = Callable[..., str]  # takes a template's name, the page's path and the template's own values


def history_files(page: Renderer, history: History) -> dict[str, SiteFile]:
    """Return every page about the past, by path."""
    files: dict[str, SiteFile] = {}
    for records in (history.europe, *history.competitions):
        files[records.page] = made_later(partial(page, "history/records.html", records.page, records=records))
    timeline, chart = charts.timeline(history.reigns), charts.countries_chart(history.seasons)
    files[NUMBER_ONE_PAGE] = made_later(partial(page, "history/number_one.html", NUMBER_ONE_PAGE, timeline=timeline))
    files[SEASONS_PAGE] = made_later(partial(page, "history/seasons.html", SEASONS_PAGE, chart=chart))

    undated = partial(page, undated=True, season_page=season_page)
    # An empty page has all that the undated ones share, such as the navigation, the credits and the style sheet.
    frame = undated("history/frame.html", SEASONS_PAGE).encode()
    labels = [None, *((ended.season, ended.label) for ended in history.seasons), None]
    for ended, before, after in zip(history.seasons, labels, labels[2:], strict=False):
        inputs = ended._asdict() | {"ranking": None}, before, after
        files[ended.page] = deferred(partial(_season_page, undated, ended, before, after), frame, inputs)
    for past in history.clubs.values():
        files[past.page] = deferred(partial(_club_page, undated, past), frame, past)
    return files


def _season_page(
    page: Renderer, ended: PastSeason, before: tuple[int, str] | None, after: tuple[int, str] | None
) -> str:
    """Return a season's page, given the number and the label of each of its neighbours."""
    return page("history/season.html", ended.page, ended=ended, ranking=ended.ranking(), before=before, after=after)


def _club_page(page: Renderer, past: ClubPast) -> str:
    return page("history/club.html", past.page, past=past, chart=charts.club_chart(past))
