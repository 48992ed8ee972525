"""The step of a pass that stores each week's issue, and renders the site when what it shows has changed."""

import datetime as dt
import logging
from collections.abc import Sequence
from contextlib import closing
from functools import partial

from sqlmodel import Session

from matchweek.errors import MatchweekError
from matchweek.report.contents.issue import Issue, ReportContents
from matchweek.report.site import folder
from matchweek.report.site.deferred import SiteFile
from matchweek.report.site.directory import lookup_file
from matchweek.store import clubs
from matchweek.store.database import StorageError
from matchweek.store.derived import model_cache, ratings
from matchweek.store.record import issues
from matchweek.store.record.issues import IssueEntry
from matchweek.tracker.derive import rating
from matchweek.tracker.forecast import forecasts, models
from matchweek.tracker.publish import news, report_contents
from matchweek.tracker.publish.approval.approved import front_page_writing
from matchweek.tracker.publish.approval.held import held_issue, hold
from matchweek.tracker.publish.history.honours import final_tables
from matchweek.tracker.publish.issue_dates import DueIssue, due_issue
from matchweek.tracker.publish.owner import in_owners_language
from matchweek.tracker.publish.sending.editions import store_issue, write_editions
from matchweek.tracker.publish.site_version import (
    SiteVersion,
    current_version,
    issues_stamp,
    save_version,
    saved_version,
)
from matchweek.tracker.runtime import clock, second_core
from matchweek.tracker.runtime.home import Home
from matchweek.tracker.seasons import weekly_odds

log = logging.getLogger(__name__)

KNOWN_FILES = "site-files.txt"  # in the cache's folder, where a name ending in .json is a model's


@in_owners_language
def publish_site(home: Home, *, always: bool = False, with_issue: bool = True) -> None:
    """Render the site if what it shows has changed, or `always`. Publish this week's issue first, if it is due."""
    now = home.now()
    with home.read() as session:
        ratings.forget_examples(session)  # before the contents, which need as much memory again
        entries = issues.entries(session)
        due = due_issue(home, entries, now) if with_issue and not held_issue(session, home) else None
        if due and news.is_left_to_next_issue(session, home, due, by_hand=always):
            due = None
        version = current_version(session, home, entries, now)
        if due and version == saved_version(session) and news.was_passed_over(session, due):
            due = None  # it still has nothing to say
        if due:
            version = version._replace(as_of=now)
        elif not always and folder.is_current(home.site, version.name):
            folder.update(home.site, _checked_file(home, version))
            return
        contents, failures = report_contents.build_contents(session, home, version.as_of, with_comparisons=True)
        cache_folder = model_cache.folder(session)

    # Imported late, so that a pass with nothing to render does not load the template and email libraries.
    from matchweek.report.rendering import keep_compiled_templates

    keep_compiled_templates(cache_folder)
    if due:
        _publish_issue(home, due, contents, entries)
    with home.transaction() as transaction:
        version = version._replace(issues=issues_stamp(issues.entries(transaction), now))
        save_version(transaction, version)

    # The pages about the past read through the first session as they are rendered, which opens it again.
    with closing(session), home.read() as session:
        files = _files(session, home, contents) | _checked_file(home, version)
        # Without a digest the next pass renders again, so the failure is reported until it is fixed.
        digest = None if failures else version.name
        folder.write(home.site, files, digest, cache_folder / KNOWN_FILES, partial(second_core.share, home))
    log.info("Rendered %s", home.site / "index.html")
    if failures:
        raise MatchweekError("; ".join(failures))


def fill_caches(home: Home, now: dt.datetime) -> None:
    """Work out the final tables and compile the templates, which need no rating. Rendering does both otherwise."""
    from matchweek.report.rendering import compile_templates

    with home.read() as session:
        final_tables(session, home, now)
        compile_templates(model_cache.folder(session))


def _files(session: Session, home: Home, contents: ReportContents) -> dict[str, SiteFile]:
    """Return every file of the site in all its languages, by path. The session must stay open until they are made."""
    from matchweek.report.site.archive import archived_pages
    from matchweek.report.site.pages import FEED_ENTRIES, site_files
    from matchweek.tracker.publish.other_languages import add_issue_languages, translated_files

    contents.writing = front_page_writing(session, contents)
    archive = [Issue(**entry._asdict()) for entry in issues.entries(session)]
    shown = [issue for issue in archive if issue.published_at <= contents.now]
    add_issue_languages(session, contents, shown)
    in_feed = {issue: issues.email(session, issue.week) for issue in shown[:FEED_ENTRIES]}
    files = site_files(contents, shown, in_feed) | translated_files(session, home, contents, shown)
    pages = archived_pages(archive, shown, lambda issue: issues.page(session, issue.week), files, contents.languages)
    return files | pages


def _checked_file(home: Home, version: SiteVersion) -> dict[str, str]:
    """Return the file that tells a page which has not changed for days that it is still right, by path."""
    midnight = dt.datetime.combine(home.today(), dt.time(), home.settings.timezone)
    checked_at = max(version.as_of, midnight).astimezone(dt.UTC).isoformat(timespec="seconds")
    return lookup_file("checked", {"version": str(int(version.as_of.timestamp())), "at": checked_at})


def _publish_issue(home: Home, due: DueIssue, contents: ReportContents, earlier: Sequence[IssueEntry]) -> None:
    """Store an issue that is due or hold it for approval, if it has something to say. `contents` are the site's."""
    from matchweek.report.contents.stories import Stories
    from matchweek.report.site.pages import issue_page

    now = contents.now.astimezone(dt.UTC)
    if due.looks_back:
        with home.read() as session:
            contents, _ = report_contents.build_contents(session, home, now, looks_back=True)
    stories = Stories(contents)
    if due.looks_back:
        has_something_to_say = news.has_results(contents, due.due_at)
    else:
        next_issue_at = home.settings.report.next_slot(now, home.settings.timezone)
        repeats_headline = bool(earlier) and earlier[0].headline == stories.headline
        has_something_to_say = news.has_news(contents, next_issue_at, repeats_headline=repeats_headline)
    if not has_something_to_say:
        with home.transaction() as session:
            news.pass_over(session, due)
        log.info("The issue of %s has nothing to say, so it is not published", due.day)
    elif contents.sections and home.settings.report.approve:
        with home.transaction() as session:
            news.forget_passing_over(session)
            hold(session, home, due)
        log.info("The issue of %s waits for approval", due.day)
    elif contents.sections:  # an issue is never changed, so it waits until there is at least one league to show
        issue = Issue(due.day, now, stories.headline, stories.summary, due.looks_back)
        page = issue_page(contents, issue)
        editions = write_editions(home, contents, issue)
        with home.transaction() as session:
            store_issue(session, issue, page, editions)
        log.info("Published the issue of %s", issue.week)


def publish_now(home: Home) -> None:
    """Update the ratings, model, forecasts and season odds, then render the site. Nothing is fetched or emailed.

    This gives forecasts even to a home that was filled by `import` alone.
    """
    with home.read() as session:
        if not clubs.seasons(session, home.catalogue):
            raise MatchweekError("no match is stored, so there is nothing to report")
    with home.write_lock():
        clock.refuse_if_behind(home)
        rating.catch_up(home)
        for step in (models.retrain_if_due, forecasts.publish, weekly_odds.update_season_odds):
            try:
                step(home)
            except StorageError:
                raise
            except MatchweekError as error:
                log.warning("The report will lack something: %s", error)
        publish_site(home, always=True)
