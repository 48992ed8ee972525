"""The UIDs of calendar events. They do not depend on database ids, so rebuilding a home does not duplicate events."""

import uuid
from collections import Counter
from collections.abc import Sequence

from sqlmodel import Session

from matchweek.football.competitions import Catalogue, Competition
from matchweek.football.names import name_key
from matchweek.football.records import Match
from matchweek.store import clubs, issues


def event_uids(session: Session, catalogue: Catalogue, league: Competition, matches: Sequence[Match]) -> list[str]:
    """A UID for each match, made from its league, its season, its clubs and which of their meetings it is.

    `matches` must hold whole seasons, with each pairing's meetings in order.
    """
    # Subscribers already hold these events under a UID made from the match id, so those keep it.
    numbered = issues.numbered_events(session)
    keys = {season: _club_keys(session, catalogue, league, season) for season in {match.season for match in matches}}
    meetings: Counter[tuple[int, int, int]] = Counter()
    uids = []
    for match in matches:
        meetings[pairing := (match.season, match.home, match.away)] += 1
        facts = (league.id, match.season, *map(keys[match.season].get, (match.home, match.away)), meetings[pairing])
        name = match.id if match.id in numbered else uuid.uuid5(uuid.NAMESPACE_URL, "/".join(map(str, facts))).hex
        uids.append(f"{league.id}-{match.season}-{name}@matchweek")
    return uids


def _club_keys(session: Session, catalogue: Catalogue, league: Competition, season: int) -> dict[int | None, str]:
    """The name key that stands for each club in a UID, by club id.

    It comes from a source's spelling in the previous season if there is one, and otherwise in this one. So it changes
    neither when a source respells a club in mid-season nor when the user renames it.
    """
    ids = {each.key: each.club for each in clubs.spellings(session, league.country)}
    rosters = clubs.rosters(session, catalogue.leagues_of(league.country)).values()
    return {
        ids.get(key := name_key(entry.spellings[0])): key
        for year in (season, season - 1)
        for roster in rosters
        if roster.season == year
        for entry in roster.entries
    }
