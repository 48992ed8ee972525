"""Reading a season from the store, with its clubs, its rules and the rulings on it."""

import datetime as dt

from sqlmodel import Session

from matchweek.errors import NoSeasonOddsError
from matchweek.football.clubs.names import name_key
from matchweek.football.clubs.register import Role
from matchweek.football.competitions import Competition
from matchweek.football.records import Stage
from matchweek.football.season.published import TakenDeduction
from matchweek.football.season.rules import Regulations
from matchweek.football.season.rulings import LeagueSeason
from matchweek.football.season.ties import clubs_of
from matchweek.store import clubs, matches, published
from matchweek.store.remembering import remembered
from matchweek.tracker.query import lookup


def stored_season(
    session: Session, regulations: Regulations, league: Competition, season: int, now: dt.datetime
) -> LeagueSeason:
    """A stored season with its rulings, whose names are not checked."""
    today = league.day(now)
    taken = published.taken(session, league.id, season, today)  # read each time, since a pass may take another
    return _season_with(session, regulations, league, season, today, tuple(taken))


@remembered
def _season_with(
    session: Session,
    regulations: Regulations,
    league: Competition,
    season: int,
    today: dt.date,
    taken: tuple[TakenDeduction, ...],
) -> LeagueSeason:
    label, stored = f"{league.id} {league.season_label(season)}", matches.of_season(session, league.id, season)
    if league.qualifies_for:
        raise NoSeasonOddsError(f"{label} has no table or odds, since clubs join it in every round; see `matches`")
    rules = lookup.season_rules(session, regulations, league, season, league.start_of(today))
    first_phase = [match for match in stored if match.stage is not Stage.PLAYOFF or not rules.phases.regular]
    if not first_phase:
        raise NoSeasonOddsError(f"no match of the table of {label} is stored")
    members, with_bye = clubs_of(first_phase), set()
    if not rules.phases.regular:
        with_bye = set(clubs.entered(session, league, season)) - members
        # Unless the user's files give the byes, any club of the cup's league that has no tie may have one.
        members |= with_bye or set(matches.members(session, league.league, season) if league.league else ())
    names = clubs.names(session, sorted(members))
    by_name = sorted(members, key=lambda club: (name_key(names[club]), club))
    if league.is_international:  # its clubs go by the names that they have in their own countries
        ids = {spelling.key: spelling.club for spelling in clubs.spellings(session)}
    else:
        ids = clubs.ids_in(session, league, season)
    taken_out = clubs.roster(session, league.id, season).having(Role.REMOVED)
    removed = [ids[name_key(entry.spellings[0])] for entry in taken_out]
    return LeagueSeason(regulations, stored, by_name, removed, ids, rules, with_bye, taken)
