"""Rendering the site in the languages that it has besides the owner's."""

import datetime as dt
from collections.abc import Sequence

from sqlmodel import Session

from matchweek.language import writing_in
from matchweek.report.contents.issue import Issue, ReportContents
from matchweek.report.site.deferred import SiteFile
from matchweek.report.site.languages import language_of
from matchweek.store.record import issues
from matchweek.tracker.publish.history.reader import add_history
from matchweek.tracker.publish.report_contents import build_contents
from matchweek.tracker.runtime.home import Home
from matchweek.tracker.runtime.progress import with_progress


def add_issue_languages(session: Session, contents: ReportContents, shown: Sequence[Issue]) -> None:
    """Tell the contents each archived issue's language, which was the owner's on its day."""
    starts = issues.starts_of_pages(session)
    of_issues = {issue.page: language_of(starts[issue.week]) for issue in shown}
    contents.languages = contents.languages._replace(of_issues=of_issues)


def translated_files(session: Session, home: Home, main: ReportContents, shown: Sequence[Issue]) -> dict[str, SiteFile]:
    """The files in the other languages' folders, by path. `main` holds the contents in the owner's language."""
    from matchweek.report.site.pages import language_files

    files = {}
    for code in with_progress(home.language_codes[1:], "Translating the site"):
        with writing_in(home.language(code)):
            # Whatever fails here has failed in the owner's language too, and is reported there.
            contents, _failures = build_contents(session, home, main.now.astimezone(dt.UTC))
            contents.comparisons, contents.languages = main.comparisons, main.languages
            contents.writing = main.writing
            if main.history:
                add_history(session, home, contents)
            for name, file in language_files(contents, shown).items():
                files[contents.languages.path(name)] = file
    return files
