"""The archived issues' pages. Their links depend on today's site, and change in the files but never in store."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Collection, Container, Sequence
from functools import partial

from matchweek.report.contents.issue import Issue
from matchweek.report.rendering import environment
from matchweek.report.site.deferred import Deferred, deferred
from matchweek.report.site.languages import SiteLanguages

# Every release's issues have this tag. No text of theirs can imitate it, since text is escaped.
_START_OF_CONTENT = re.compile(r'<main id="main"[^>]*>')
# A site has a club's or a competition's page only while it shows them.
_PASSING_FOLDERS = ("clubs/", "leagues/", "cups/")
_PASSING_LINK = re.compile(rf'<a href="\.\./((?:{"|".join(_PASSING_FOLDERS)})[^"#]+)[^"]*">(.*?)</a>')


def archived_pages(
    archive: Sequence[Issue],
    shown: Sequence[Issue],
    stored_page: Callable[[Issue], str],
    paths: Collection[str],
    languages: SiteLanguages,
) -> dict[str, Deferred]:
    """Return the page of each issue in `archive`, by path. It links to those `shown`, and to the site's `paths`.

    Both lists have the latest first.
    """
    passing_pages = {path for path in paths if path.startswith(_PASSING_FOLDERS)}
    links = repr((sorted(passing_pages), languages.codes)).encode()
    oldest_first = shown[::-1]
    weeks = [issue.week for issue in oldest_first]

    def page(issue: Issue, neighbours: Sequence[Issue]) -> str:
        return with_neighbours(without_dead_links(stored_page(issue), passing_pages), issue, neighbours, languages)

    files = {}
    for issue in archive:
        neighbours = oldest_first[max(bisect_left(weeks, issue.week) - 1, 0) : bisect_right(weeks, issue.week) + 1]
        files[issue.page] = deferred(partial(page, issue, neighbours), issue, neighbours, links)
    return files


def without_dead_links(page: str, paths: Container[str]) -> str:
    """An issue's page, with plain text for each link to a club or a competition whose page is not among `paths`."""
    return _PASSING_LINK.sub(lambda link: link[0] if link[1] in paths else link[2], page)


def with_neighbours(page: str, issue: Issue, issues: Sequence[Issue], languages: SiteLanguages) -> str:
    """An issue's stored page, with links to its neighbours among `issues`, and to each language's archive."""
    earlier = [other for other in issues if other.week < issue.week]
    later = [other for other in issues if other.week > issue.week]
    template = environment().get_template("site/parts/issue_links.html")
    links = template.render(
        previous=max(earlier, default=None),
        following=min(later, default=None),
        languages=languages.choices,
        has_finder='<div class="finder"' in page,
    )
    return _START_OF_CONTENT.sub(lambda tag: f"{tag[0]}\n{links}", page, count=1)
