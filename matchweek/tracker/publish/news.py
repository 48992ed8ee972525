"""Whether an issue that is due has anything to say.

One that has not is neither stored nor sent. It stays due, so it still comes out if a source then lists a match,
unless the next issue is near. Then one that is late because the daemon was down is given up too.
"""

import datetime as dt

from sqlmodel import Session

from matchweek.report.contents.fixtures import Fixture
from matchweek.report.contents.issue import ReportContents
from matchweek.store import notes
from matchweek.store.record import issues
from matchweek.tracker.publish.issue_dates import DueIssue, due_issue
from matchweek.tracker.runtime.home import Home

PASSED_OVER_NOTE = "issue without news"  # the due day of the last one that had nothing to say
QUIET_WEEK = "there is no issue this week, as it has no match and no new result"
# What comes this soon before the next issue waits for it, or readers would get two in a day.
NEAR_NEXT_ISSUE = dt.timedelta(days=1)


def has_news(contents: ReportContents, next_issue_at: dt.datetime, *, repeats_headline: bool) -> bool:
    """Whether a main issue has a result, a match before the next issue, or a warning for readers.

    Stale data is always news, since it may hide matches. A suspension is, until the headline would only be repeated.
    """
    if contents.new_results or contents.missing_leagues:
        return True
    for section in contents.sections:
        if section.warning or section.postponed or (section.suspended and not repeats_headline):
            return True
    return any(_starts_by(fixture, next_issue_at.astimezone(contents.zone)) for fixture in contents.week_fixtures)


def has_results(contents: ReportContents, due_at: dt.datetime) -> bool:
    """Whether a look back has results for more than half of the matches that were played before its time."""
    due_at = due_at.astimezone(contents.zone)
    known = [fixture for fixture in contents.new_results if _starts_by(fixture, due_at)]
    awaited = []
    for section in contents.sections:
        if not section.warning:  # whose results may never come
            awaited += [fixture for fixture in section.awaited if _starts_by(fixture, due_at)]
    return len(known) > len(awaited)


def _starts_by(fixture: Fixture, instant: dt.datetime) -> bool:
    return fixture.kickoff <= instant if fixture.kickoff else fixture.day <= instant.date()


def pass_over(session: Session, issue: DueIssue) -> None:
    """Record that an issue had nothing to say, so that it is judged again only when the site's contents change."""
    notes.set_note(session, PASSED_OVER_NOTE, issue.day.isoformat())


def forget_passing_over(session: Session) -> None:
    notes.set_note(session, PASSED_OVER_NOTE, None)


def is_quiet_week(session: Session, home: Home) -> bool:
    """Whether this week has no main issue because there was nothing to say."""
    due = due_issue(home, issues.entries(session), home.now())
    return due is not None and not due.looks_back and was_passed_over(session, due)


def is_left_to_next_issue(session: Session, home: Home, issue: DueIssue, *, by_hand: bool) -> bool:
    """Whether a late issue is given up, since the next one is near. A home's very first is not kept waiting."""
    next_issue_at = home.settings.report.next_slot(home.now(), home.settings.timezone)
    if next_issue_at - home.now() >= NEAR_NEXT_ISSUE:
        return False
    if was_passed_over(session, issue):
        return True
    # Without a daemon this may be the hour of the week's only pass, and then no issue would ever come out.
    return not (by_hand or issue.looks_back) and home.has_daemon and bool(issues.entries(session))


def was_passed_over(session: Session, issue: DueIssue) -> bool:
    return notes.note(session, PASSED_OVER_NOTE) == issue.day.isoformat()
