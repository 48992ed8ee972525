"""Fixtures as an iCalendar file."""

import datetime as dt
from collections.abc import Sequence

import icalendar

from matchweek.football.records import MATCH_LENGTH, Status
from matchweek.report.edition import Edition, Fixture
from matchweek.report.wording import UNCONFIRMED, full_date, shares

HORIZON = dt.timedelta(weeks=4)  # later kick-offs are mostly still to be moved for television
REFRESH = dt.timedelta(hours=12)


def calendar(edition: Edition, name: str, fixtures: Sequence[Fixture]) -> str:
    """The coming weeks' fixtures, with probabilities where there is a forecast, and the latest results."""
    feed = icalendar.Calendar()
    feed.add("VERSION", "2.0")
    feed.add("PRODID", "-//Matchweek//EN")
    feed.add("X-WR-CALNAME", f"Matchweek: {name}" + " (invented)" * edition.invented)
    feed.add("REFRESH-INTERVAL", icalendar.vDuration(REFRESH), {"VALUE": "DURATION"})
    # A calendar must have a component, and in summer there is no event.
    feed.add_component(icalendar.Timezone.from_tzid("UTC"))
    for fixture in fixtures:
        if edition.since <= fixture.day <= edition.now.date() + HORIZON:
            feed.add_component(_event(edition, fixture))
    return str(feed.to_ical(), "utf-8")


def _event(edition: Edition, fixture: Fixture) -> icalendar.Event:
    match, summary, status = fixture.match, fixture.title, "CONFIRMED"
    notes = [fixture.league.name + " (an invented league)" * fixture.league.invented]
    if match.status in (Status.POSTPONED, Status.CANCELLED):
        # Not every calendar program shows an event's status, so the title has it too.
        summary, status = f"{match.status.capitalize()}: {summary}", "CANCELLED"
    elif fixture.chances:
        home, draw, away = shares(fixture.chances)
        summary += f" ({home}% / {draw}% / {away}%)" * (not match.has_result)
        notes.append(f"{fixture.home.name} {home}%, draw {draw}%, {fixture.away.name} {away}%")
    if fixture.unconfirmed:
        summary, status = f"{summary} (unconfirmed)", "TENTATIVE"
        notes.append(UNCONFIRMED)
    notes += [f"As of {full_date(edition.now)}", *(credit.text for credit in edition.credits)]

    event = icalendar.Event()
    event.add("UID", fixture.uid)
    event.add("DTSTAMP", edition.now.astimezone(dt.UTC))
    event.add("DTSTART", match.kickoff or match.date)
    if match.kickoff:
        event.add("DTEND", match.kickoff + MATCH_LENGTH)
    event.add("SUMMARY", summary)
    event.add("DESCRIPTION", "\n".join(notes))
    event.add("STATUS", status)
    event.add("TRANSP", "TRANSPARENT")
    return event
