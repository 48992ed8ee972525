"""Rendering of the site's files. Every link is relative, so the site works from a disk or any web host."""

import uuid
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial

from matchweek.language import _
from matchweek.report.contents import coefficients
from matchweek.report.contents.clubs import Club
from matchweek.report.contents.fixtures import Fixture
from matchweek.report.contents.issue import Issue, ReportContents
from matchweek.report.contents.ranking import by_country
from matchweek.report.contents.stories import Stories
from matchweek.report.contents.what_if import asset_path, what_if_section
from matchweek.report.history.pages import history_files
from matchweek.report.pictures import cards
from matchweek.report.pictures.byline import Byline
from matchweek.report.rendering import asset, environment
from matchweek.report.site import feed
from matchweek.report.site.calendar import Calendars
from matchweek.report.site.club_page import ClubPage
from matchweek.report.site.competition_page import CompetitionPage
from matchweek.report.site.deferred import SiteFile, made_later
from matchweek.report.site.directory import comparison_files, finder_file
from matchweek.report.site.downloads import Downloads
from matchweek.report.site.followed import summaries_file
from matchweek.report.site.languages import is_shared
from matchweek.report.site.scripts import site_script
from matchweek.report.site.tips_page import tips_pages
from matchweek.simulation.table import RUNS

FEED_ENTRIES = 26  # half a year
STYLES = (
    "base",
    "matches",
    "figures",
    "cups",
    "finder",
    "compare",
    "sharing",
    "tips",
    "clubs",
    "history",
    "rest_of_season",
    "languages",
)
MOST_BYTES = 490_000  # that the front page loads, with its style sheet and script

Renderer = Callable[..., str]  # takes a template's name, the page's path and the template's own values


def _assets(contents: ReportContents) -> dict[str, str]:
    """The text of the site's one style sheet and one script, by file extension."""
    styles = "\n".join(asset(f"site/styles/{name}.css") for name in STYLES)
    styles += environment().get_template("site/styles/branding.css").render(branding=contents.branding)
    return {"css": styles, "js": site_script()}


def _page(template: str, path: str, *, contents: ReportContents, **values: object) -> str:
    root, top = "../" * path.count("/"), "../" * contents.languages.path(path).count("/")
    values |= {"path": path, "root": root, "top": top, "contents": contents, "byline": Byline.of(contents)}
    return environment().get_template(f"site/pages/{template}").render(values)


def _front_page(render: Callable[..., str], contents: ReportContents, other_bytes: int) -> str:
    """The front page or an issue. To stay within MOST_BYTES, the last leagues' matches are listed in brief.

    `render` takes the leagues to list `in_full`, and `other_bytes` is the size of the files that the page loads.
    """
    count = len(contents.sections)

    @cache
    def page(in_brief: int) -> str:
        return render(in_full=contents.sections[: count - in_brief])

    def fits(in_brief: int) -> bool:
        return len(page(in_brief).encode()) + other_bytes <= MOST_BYTES

    if fits(0):
        return page(0)
    fewest_that_fit = bisect_left(range(count), True, key=fits)
    return page(fewest_that_fit)


def issue_page(contents: ReportContents, issue: Issue) -> str:
    """The HTML of an issue: the front page with its CSS and script inlined.

    Its links to pages that a later site lacks are taken out as its file is written.
    """
    page = partial(
        _page,
        contents=contents,
        stories=Stories(contents),
        assets=_assets(contents),
        archived=True,
        cards={issue.page: cards.issue_card(issue)},
        data_links={},
    )
    return _front_page(partial(page, "week.html", issue.page), contents, 0)


def site_files(contents: ReportContents, issues: Sequence[Issue], emails: Mapping[Issue, bytes]) -> dict[str, SiteFile]:
    """Every file of the site except the issues' pages, by path.

    `issues` is in order, latest first, and `emails` has those of the first FEED_ENTRIES of them.
    """
    downloads = Downloads(contents)
    files = _pages(contents, issues, downloads) | downloads.files()
    files |= {cards.issue_card(issue): files[cards.GENERAL] for issue in issues}
    files |= cards.latest_issues_cards(contents, issues)
    if contents.branding.logo:
        files[contents.branding.logo.path] = contents.branding.logo.png
    if contents.comparisons:
        files |= comparison_files(contents.directory, contents.comparisons, contents.now.date())
    page = partial(_page, contents=contents)
    entries = {issue: feed.feed_entry(email, contents.url) for issue, email in emails.items()}
    for entry in entries.values():
        files |= entry.images
    files["feed.xml"] = page("feed.xml", "feed.xml", entries=entries, issues=issues, first=issues[-1:], urn=_urn)
    return files


def language_files(contents: ReportContents, issues: Sequence[Issue]) -> dict[str, SiteFile]:
    """The files of a further language's folder, by their paths within it."""
    return {name: file for name, file in _pages(contents, issues, Downloads(contents)).items() if not is_shared(name)}


def _pages(contents: ReportContents, issues: Sequence[Issue], downloads: Downloads) -> dict[str, SiteFile]:
    """The pages, cards and calendars in the language being written, with the styles and scripts that they load."""
    stories, texts = Stories(contents), _assets(contents)
    assets = {kind: asset_path("site", kind, text) for kind, text in texts.items()}
    page = partial(
        _page,
        contents=contents,
        assets=assets,
        archived=False,
        cards=cards.page_cards(contents),
        data_links=downloads.links,
    )
    files: dict[str, SiteFile] = {**cards.card_files(contents, stories)}
    files |= {assets[kind]: text for kind, text in texts.items()}
    files |= _competition_files(page, contents)
    files |= _club_files(page, contents)
    files |= _ranking_pages(page, contents)
    files |= _calendar_files(contents)
    if contents.history:
        files |= history_files(page, contents.history)
    games = tips_pages(contents)
    files |= {game.path: made_later(partial(page, "tips.html", game.path, page=game, pages=games)) for game in games}
    for name, values in (
        ("record.html", {}),
        ("method.html", {"tables": downloads.tables, "simulations": RUNS}),
        ("data.html", {"guide": downloads.guide}),
        ("archive.html", {"issues": issues}),
    ):
        files[name] = made_later(partial(page, name, name, **values))
    front = partial(page, "week.html", "index.html", stories=stories)
    asset_bytes = sum(len(text.encode()) for text in texts.values())
    files["index.html"] = made_later(partial(_front_page, front, contents, asset_bytes))
    return files


def _competition_files(page: Renderer, contents: ReportContents) -> dict[str, SiteFile]:
    """Each league's and cup's page, with what its what-ifs load, and the page of the extra places."""
    files: dict[str, SiteFile] = {}
    for section in contents.sections:
        what_if = what_if_section(section)
        if what_if:
            files |= what_if.files
        values = {"section": section, "page": CompetitionPage(section), "what_if": what_if}
        files[section.page] = made_later(partial(page, "competition.html", section.page, **values))
    for cup in contents.absent_cups:
        files[cup.page] = page("absent_cup.html", cup.page, cup=cup)
    if contents.extra_places:
        files[coefficients.PAGE] = page("coefficients.html", coefficients.PAGE)
    return files


def _club_files(page: Renderer, contents: ReportContents) -> dict[str, SiteFile]:
    """Each club's page, and the pages and data for finding and comparing clubs."""

    def club_page(club: Club) -> str:
        return page("club.html", club.page, club=club, page=ClubPage(contents, club))

    files: dict[str, SiteFile] = {**finder_file(contents.directory), **summaries_file(contents)}
    for club in contents.clubs:
        assert club.page
        files[club.page] = made_later(partial(club_page, club))
    for name in ("clubs.html", "compare.html"):
        files[name] = made_later(partial(page, name, name))
    return files


def _ranking_pages(page: Renderer, contents: ReportContents) -> dict[str, SiteFile]:
    countries = by_country(contents.ranking)
    slugs = {club.rank: club.slug for club in contents.directory}  # which name the rows
    ranking = partial(page, "ranking.html", countries=countries, slugs=slugs)
    files: dict[str, SiteFile] = {}
    files["ranking.html"] = made_later(partial(ranking, "ranking.html", country=None, clubs=contents.ranking))
    for country, clubs in countries.items():
        files[country.page] = made_later(partial(ranking, country.page, country=country, clubs=clubs))
    return files


def _calendar_files(contents: ReportContents) -> dict[str, SiteFile]:
    calendars = Calendars(contents)

    def calendar(name: str, fixtures: Sequence[Fixture]) -> SiteFile:
        return made_later(partial(calendars.file, name, fixtures))

    files, all_fixtures = {}, []
    for section in contents.sections:
        files[f"calendars/{section.league.id}.ics"] = calendar(section.league.name, section.calendar_fixtures)
        all_fixtures += section.calendar_fixtures
    fixtures_of = defaultdict(list)  # by the club's page, which it has in all its competitions
    for fixture in all_fixtures:
        for side in (fixture.home, fixture.away):
            fixtures_of[side.page].append(fixture)
    for cup in contents.absent_cups:
        files[f"calendars/{cup.league.id}.ics"] = calendar(cup.league.name, [])
    for club in contents.clubs:
        assert club.calendar
        files[club.calendar] = calendar(club.full_name, fixtures_of[club.page])
    files["fixtures.ics"] = calendar(_("all matches"), all_fixtures)
    if contents.favourites:
        favourites = [fixture for fixture in all_fixtures if fixture.favourite]
        files["calendars/favourites.ics"] = calendar(_("your clubs"), favourites)
    return files


def _urn(*facts: object) -> str:
    """An id for the feed or one of its entries, which stays the same when the site's URL changes."""
    return uuid.uuid5(uuid.NAMESPACE_URL, " ".join(map(str, ("matchweek", *facts)))).urn
