"""Reading the list of clubs that readers can find, and all that the site needs to compare any two of them."""

import datetime as dt
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from sqlmodel import Session

from matchweek.football.clubs.names import name_key, without_suffix
from matchweek.football.records import Match
from matchweek.ratings.arrays import Floats
from matchweek.report.contents.clubs import Club
from matchweek.report.contents.issue import ReportContents
from matchweek.report.site.directory import Comparisons, ListedClub, NextMeeting
from matchweek.report.text.wording import slug
from matchweek.store import clubs
from matchweek.tracker.derive.current_ratings import RatedClub
from matchweek.tracker.forecast.all_pairings import fixture_chances, pairing_chances
from matchweek.tracker.forecast.forecasts import coming_fixtures
from matchweek.tracker.forecast.pairings import Place
from matchweek.tracker.publish.club_ratings import RatingsReader
from matchweek.tracker.query import club_lookup, lookup
from matchweek.tracker.runtime.home import Home
from matchweek.tracker.runtime.logs import printable


class ComingFixture(NamedTuple):
    match: Match
    meeting: NextMeeting
    chances: Floats | None  # of its own, in place of its pairing's


def directory(session: Session, home: Home, ratings: RatingsReader, with_pages: Sequence[Club]) -> list[ListedClub]:
    """The clubs of the ranking and any others that have a page, in order of id."""
    pages = {club.id: club.page for club in with_pages if club.page}
    rated = {}
    for shown in with_pages:
        league = None if shown.league.is_international else shown.league
        rated[shown.id] = RatedClub(shown.id, league, None, dict(shown.ratings))
    rated |= {ranked.club: ranked for ranked in ratings.ranked}
    spellings = defaultdict(list)
    for spelt in club_lookup.spellings(session, home.catalogue):
        spellings[spelt.club].append(spelt.spelling)
    in_english = clubs.full_names(session)  # by which a club is found in any language, and its nicknames
    slugs = {club.id: club.slug for club in with_pages if club.slug}
    taken, listed = set(slugs.values()), []
    for club, rating in sorted(rated.items()):
        name, full_name, pool = ratings.details[club]
        address = slugs.get(club) or slug(f"{pool} {name}", taken)
        taken.add(address)
        names = {without_suffix(name_key(text)): printable(text) for text in (*spellings[club], name, in_english[club])}
        names.pop(without_suffix(name_key(full_name)), None)
        listed.append(
            ListedClub(
                id=club,
                slug=address,
                full_name=full_name,
                other_names=list(names.values()),
                country=ratings.country(club),
                league=rating.league,
                season=rating.season,
                page=pages.get(club),
                elo=rating.value("elo"),
                strength=rating.value("strength"),
                rank=ratings.ranks.get(club),
            )
        )
    return listed


def comparisons(session: Session, home: Home, ratings: RatingsReader, contents: ReportContents) -> Comparisons:
    """The histories of the directory's clubs, and the forecast and next match of every pairing."""
    now = contents.now.astimezone(dt.UTC)
    places = {
        club.id: Place(club.league, club.season) if club.league and club.season else None for club in contents.directory
    }
    july = dt.date(now.year if now.month >= 7 else now.year - 1, 7, 1)
    earlier = {club: ratings.histories.between(club, dt.date.min, july) for club in places}
    recent = {club: ratings.histories.between(club, july, dt.date.max) for club in places}

    chances = pairing_chances(session, home, places, now)
    row_of = {club: row for row, club in enumerate(places)}
    meetings: dict[int, dict[int, NextMeeting]] = defaultdict(dict)
    coming = [*_shown_fixtures(contents), *_priced_fixtures(session, home, contents, now)]
    for match, meeting, forecast in sorted(coming, key=lambda fixture: fixture.meeting.day):
        if match.home in places and match.away in places and match.away not in meetings[match.home]:
            meetings[match.home][match.away] = meeting
            if forecast is not None:
                chances[row_of[match.home], row_of[match.away]] = forecast
    names = {competition.id: competition.name for competition in home.catalogue.values()}
    return Comparisons(earlier, recent, chances, meetings, names, ratings.histories.cup_seasons(), row_of)


def _shown_fixtures(contents: ReportContents) -> Iterator[ComingFixture]:
    """Yield the fixtures to come in the report's leagues and cups, each with any chances that the pages give it."""
    for section in contents.sections:
        for fixture in section.fixtures:
            if not fixture.upcoming:
                continue
            meeting = NextMeeting(fixture.day, fixture.occasion, fixture.unconfirmed, fixture.chances is not None)
            yield ComingFixture(fixture.match, meeting, np.array(fixture.chances) if fixture.chances else None)


def _priced_fixtures(
    session: Session, home: Home, contents: ReportContents, now: dt.datetime
) -> Iterator[ComingFixture]:
    """Yield the coming week's fixtures that have odds in the leagues without a page, each with its chances.

    Without odds, a fixture's forecast is much the same as its pairing's.
    """
    shown = {section.league.id for section in contents.sections}
    stored = lookup.stored_leagues(session, home.catalogue)
    others = [league for league in stored if not (league.is_international or league.id in shown)]
    week = [match for match in coming_fixtures(session, others, now) if match.odds.home]
    for match, chances in fixture_chances(session, home, week, now).items():
        day = match.kickoff.astimezone(contents.zone).date() if match.kickoff else match.date
        meeting = NextMeeting(day, home.catalogue[match.league].name, unconfirmed=False, is_forecast=True)
        yield ComingFixture(match, meeting, chances)
