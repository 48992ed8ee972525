"""The latest issue that the owner has approved: what is kept of it, and how long it may be sent and shown."""

import datetime as dt

from pydantic import BaseModel
from sqlmodel import Session

from matchweek.report.contents.issue import Issue, ReportContents
from matchweek.report.contents.writing import Writing
from matchweek.store import notes
from matchweek.store.record import issues
from matchweek.store.record.issues import IssueEntry
from matchweek.tracker.publish.issue_dates import is_up_to_date
from matchweek.tracker.runtime.chat_targets import ChatMessage
from matchweek.tracker.runtime.home import Home

NOTE = "approved issue"
LONGEST_ON_FRONT_PAGE = dt.timedelta(days=3)  # from a Friday, until the weekend's round is over


class FrontPageWords(BaseModel):
    """The writer's words for the front page, which goes on changing after they were written."""

    writing: Writing = Writing()
    coming_matches: list[int] = []  # the ids of those that were still to be played

    @classmethod
    def of(cls, contents: ReportContents) -> "FrontPageWords":
        from matchweek.report.contents.stories import Stories

        writing = contents.writing._replace(written_on=contents.now.date())
        lead = Stories(contents).lead
        if lead and (writing.headline or writing.opening):  # they must not end up beside another match
            writing = writing._replace(lead_match_id=lead.match.id)
        return cls(writing=writing, coming_matches=_coming_matches(contents))

    def have_expired(self, today: dt.date) -> bool:
        return self.writing.written_on is None or today - self.writing.written_on > LONGEST_ON_FRONT_PAGE

    def still_current(self, contents: ReportContents) -> Writing:
        """The words without those on a match that has since kicked off or been moved, and none after a few days."""
        writing = self.writing
        if self.have_expired(contents.now.date()):
            return Writing()
        gone = set(self.coming_matches) - set(_coming_matches(contents))
        comments = tuple(comment for comment in writing.comments if comment.match_id not in gone)
        if writing.lead_match_id in gone:
            return Writing(comments=comments, written_on=writing.written_on)
        return writing._replace(comments=comments)


class Approved(BaseModel):
    """What the stored issue lacks of an approved draft."""

    issue: Issue
    chat: ChatMessage
    words: FrontPageWords

    def save(self, session: Session) -> None:
        notes.set_note(session, NOTE, self.model_dump_json())


def _coming_matches(contents: ReportContents) -> list[int]:
    return [fixture.match.id for fixture in contents.week_fixtures if fixture.upcoming]


def _last_approved(session: Session) -> Approved | None:
    stored = notes.note(session, NOTE)
    return Approved.model_validate_json(stored) if stored else None


def approval_of(session: Session, entry: IssueEntry) -> Approved | None:
    """What was approved with an issue. None if it was published without a draft, or is not the latest that had one."""
    approved = _last_approved(session)
    return approved if approved and approved.issue.published_at == entry.published_at else None


def front_page_writing(session: Session, contents: ReportContents) -> Writing:
    """The words of the latest issue that the front page should show now."""
    published = [entry for entry in issues.entries(session) if entry.published_at <= contents.now]
    approved = approval_of(session, published[0]) if published else None
    return approved.words.still_current(contents) if approved else Writing()


def have_words_expired(session: Session, home: Home) -> bool:
    """Whether the last words that were approved are too old for the front page. True if there are none."""
    approved = _last_approved(session)
    return approved is None or approved.words.have_expired(home.today())


def needs_new_draft(session: Session, home: Home, entry: IssueEntry) -> bool:
    """Whether an issue is out of date, in a home where nothing that the owner has not read may be sent in its place."""
    return home.settings.report.approve and not is_up_to_date(session, home, entry)
