"""What the front page shows of the clubs that a reader follows. `following.js` loads it, and lays it out."""

from matchweek.language import _
from matchweek.report.contents.clubs import Club
from matchweek.report.contents.fixtures import Fixture
from matchweek.report.contents.issue import ReportContents
from matchweek.report.contents.stories import club_summary
from matchweek.report.site.directory import lookup_file
from matchweek.report.text.table_wording import race_name
from matchweek.report.text.wording import clock, percent, shares, short_day


def summaries_file(contents: ReportContents) -> dict[str, str]:
    """Return the file with a summary of every club in the report's competitions, by its path."""
    return lookup_file("summaries", {club.slug: _summary(contents, club) for club in contents.clubs})


def _summary(contents: ReportContents, club: Club) -> dict[str, object]:
    upcoming = club.upcoming
    return {
        "name": club.full_name,
        "page": club.page,
        "calendar": club.calendar,
        "standings": [_standing(contents, entry) for entry in club.entries],
        "next": _next_match(upcoming[0].fixture) if upcoming else None,
    }


def _standing(contents: ReportContents, entry: Club) -> dict[str, object]:
    bands = contents.section_of(entry).headline_bands(entry)
    chances = [(race_name(band, entry.league), percent(entry.chance(band) or 0)) for band in bands]
    return {"words": club_summary(entry), "chances": chances}


def _next_match(fixture: Fixture) -> dict[str, object]:
    when = short_day(fixture.day)
    if fixture.kickoff:
        when = _("%(day)s, %(time)s", day=when, time=clock(fixture.kickoff))
    return {
        "when": fixture.marked(when),
        "occasion": fixture.occasion,
        "sides": [fixture.home.full_name, fixture.away.full_name],
        "shares": shares(fixture.chances) if fixture.chances else None,
        "words": fixture.chances_in_words if fixture.chances else None,
    }
