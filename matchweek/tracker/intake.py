"""Taking a document's claims into the store, whether it was downloaded or imported."""

import datetime as dt

from sqlmodel import Session

from matchweek.football.leagues import catalogue
from matchweek.football.records import Claim, Listing
from matchweek.football.revising import revise, revise_rolling
from matchweek.sources.document import Document
from matchweek.store import claims, clubs
from matchweek.tracker.home import Home


def take_in(session: Session, home: Home, document: Document) -> list[Listing]:
    """Store what is new, and return the listings that changed."""
    if home.live:
        _set_aside_future_results(document, home.now())
    held = {listing: claims.of_listing(session, listing) for listing in document.claims}
    if rolling := next((listing for listing in held if listing.rolling), None):
        # A league may be missing from a fixture list because its whole round was called off.
        extra = catalogue()[rolling.league].extra
        others = (
            rolling._replace(league=league, season=season)
            for league, season in clubs.seasons(session)
            if season >= rolling.season - 1 and catalogue()[league].extra == extra
        )
        held |= {listing: claims.of_listing(session, listing) for listing in others if listing not in held}
        revised = revise_rolling(held, document.claims, home.today(), whole=document.whole)
    else:
        revised = {
            listing: revise(
                held[listing], fresh, home.regulations.rules(listing.league, listing.season), whole=document.whole
            )
            for listing, fresh in document.claims.items()
        }
    return [listing for listing, kept in revised.items() if claims.replace(session, listing, held[listing], kept)]


def _set_aside_future_results(document: Document, now: dt.datetime) -> None:
    """In a replay they are merely not known yet. On the real clock they are impossible."""
    for listing, listed in document.claims.items():
        today = catalogue()[listing.league].day(now)
        possible: list[Claim] = []
        for claim in listed:
            if claim.has_result and claim.date > today:
                document.reject(f"{claim.home} v {claim.away}", f"its score is dated {claim.date}, in the future")
                document.read_again = True
            else:
                possible.append(claim)
        document.claims[listing] = possible
