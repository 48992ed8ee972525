"""Clubs' ratings as the report shows them, all on the European scale: now, match by match, and as a ranking."""

import datetime as dt
from collections.abc import Collection, Mapping

from sqlmodel import Session

from matchweek.football.competitions import Competition, leagues_among
from matchweek.football.countries import countries
from matchweek.football.season.rules import Regulations
from matchweek.report.contents.elo_points import EloPoints
from matchweek.report.contents.ranking import Country, RankedClub
from matchweek.report.text.wording import translated_club, translated_country
from matchweek.store import clubs
from matchweek.tracker.derive.current_ratings import ranked_clubs, rated_members
from matchweek.tracker.publish.club_histories import club_histories
from matchweek.tracker.runtime.logs import printable


class RatingsReader:
    """Reads every club's ratings at one moment, in one database session."""

    def __init__(self, session: Session, regulations: Regulations, now: dt.datetime) -> None:
        self._session, self._regulations, self._now = session, regulations, now
        self.details = {
            club: details._replace(
                name=printable(details.name), full_name=printable(translated_club(details.full_name))
            )
            for club, details in clubs.details(session).items()
        }
        self.ranked = ranked_clubs(session, regulations, None, now)
        self.histories = club_histories(session, regulations, now)
        self._names = {club: details.name for club, details in self.details.items()}
        leagues = leagues_among(regulations.catalogue.values())
        self._country_names = {league.pool: league.country_name for league in leagues}
        self._country_names |= {pool: country.name for pool, country in countries().items()}
        self.ranks = {rated.club: rank for rank, rated in enumerate(self.ranked, start=1)}

    def country(self, club: int) -> Country | None:
        """A club's country, or None if no source gives it."""
        country = self.details[club].pool
        return (
            Country(country, translated_country(self._country_names[country]))
            if country in self._country_names
            else None
        )

    def of_members(self, league: Competition) -> dict[int, dict[str, float | None]]:
        """The ratings of a league's or a cup's clubs, by id."""
        members = rated_members(self._session, self._regulations, [league], None, self._now)
        ratings = {rated.club: rated.ratings for rated in members}
        if league.is_international:
            # A club that has yet to play in its league is ranked as it will start there, and this page should agree.
            ratings |= {rated.club: rated.ratings for rated in self.ranked}
        return ratings

    def history(self, club: int) -> EloPoints:
        """A club's Elo after each of its league and cup matches."""
        return self.histories.points(club, self._names)

    def ranking(self, pages: Mapping[int, str | None], favourites: Collection[int]) -> list[RankedClub]:
        """Every rated club, strongest first. `pages` has the paths of those that have one."""
        return [
            RankedClub(
                rank=self.ranks[rated.club],
                name=self.details[rated.club].name,
                full_name=self.details[rated.club].full_name,
                country=self.country(rated.club),
                league=rated.league,
                strength=rated.value("strength"),
                strength_sd=rated.value("strength_sd"),
                elo=rated.value("elo"),
                favourite=rated.club in favourites,
                page=pages.get(rated.club),
            )
            for rated in self.ranked
        ]
