"""Deriving clubs and matches from the claims that have changed.

A season's names are first linked to clubs: within its pool or, in a UEFA cup, across all countries. From there every
season takes the same path to its stored matches, through `_store_matches`.
"""

import datetime as dt
from collections.abc import Collection, Iterable, Mapping
from itertools import groupby

from sqlmodel import Session

from matchweek.dependencies import CLUBS_AND_MATCHES
from matchweek.football.claims.knockout_rounds import Playoffs
from matchweek.football.claims.resolving import resolve_and_infer
from matchweek.football.clubs.cup_linking import ClubName, Entrant, link_cup_season
from matchweek.football.clubs.linking import link_season
from matchweek.football.clubs.names import name_key
from matchweek.football.clubs.register import Role, Roster, ids_by_spelling, namesakes_in, register_before
from matchweek.football.competitions import EUROPE
from matchweek.football.records import Problem, SeasonClaims, Source
from matchweek.ratings.cup_ties import CupFixture, cup_ties
from matchweek.store import claims, clubs, imports, journal, matches, notes
from matchweek.store.derived import ratings
from matchweek.store.journal import ProblemKind
from matchweek.tracker.derive.league_ratings import mark_changed_ties
from matchweek.tracker.derive.registers import club_finder, forget_unused_spellings, names_in_use, save_clubs
from matchweek.tracker.runtime.home import Home
from matchweek.tracker.runtime.progress import with_progress

Key = tuple[str, int]  # league and season
ClaimsBySeason = dict[Key, SeasonClaims]


def reconcile(home: Home, in_memory: ClaimsBySeason | None = None) -> list[Problem]:
    """Bring matches in line with claims, a pool to a transaction. Returns what was set aside or held.

    `in_memory` has all the claims of some seasons, which then need not be read back. Each is removed once used.
    """
    version = _version(home)
    with home.transaction() as session:
        if notes.note(session, "reconciled") != version:
            clubs.mark_dirty(session, home.catalogue)
            notes.set_note(session, "reconciled", version)
        dirty = clubs.seasons(session, home.catalogue, dirty_only=True)
    problems = []
    pools = {home.catalogue[league].pool for league, _ in dirty}
    for pool in with_progress(sorted(pools - {EUROPE}), "Linking clubs"):
        with home.transaction() as session:
            problems += _reconcile_pool(session, home, pool, in_memory or {})
    with home.transaction() as session:
        problems += _reconcile_across_countries(session, home)
        forget_unused_spellings(session, home.catalogue)
    return problems


def _version(home: Home) -> str:
    """A text that changes with the code, the shipped data or the user's rules that matches derive through."""
    settings = home.settings
    return f"{CLUBS_AND_MATCHES.fingerprint()} {settings.rules!r} {settings.own_leagues!r} {settings.own_cups!r}"


def _reconcile_pool(session: Session, home: Home, pool: str, in_memory: ClaimsBySeason) -> list[Problem]:
    """Link and resolve a pool's changed seasons, and any that they bear on. Returns what was set aside or held."""
    competitions = home.catalogue.with_rosters(pool)
    dirty = set(clubs.seasons(session, competitions, dirty_only=True))
    rosters = clubs.rosters(session, competitions)
    decisions = claims.decisions(session, pool)
    loaded: ClaimsBySeason = {}

    # A season is linked in the light of the earlier ones, so a change to its clubs is carried forward.
    carried = False
    for season, keys in groupby(sorted({*rosters, *dirty}, key=lambda key: key[::-1]), lambda key: key[1]):
        due = [key for key in keys if carried or key in dirty]
        if not due:
            continue
        register = register_before(season, pool, rosters.values(), decisions)
        last_season = [roster for roster in rosters.values() if roster.season == season - 1]
        for key in due:
            loaded[key] = in_memory.pop(key) if key in in_memory else claims.of_season(session, *key)
            listed_clubs = claims.listed_clubs(session, *key)
            roster = link_season(*key, loaded[key], register, last_season, home.regulations, listed_clubs)
            if roster != rosters.get(key):
                carried, rosters[key] = True, roster
                dirty.add(key)
            clubs.save_roster(session, roster)

    ids, moved = save_clubs(session, pool, rosters.values())
    namesakes = namesakes_in(rosters.values())
    if moved and dirty:  # a name in a cup may now be one of these clubs'
        clubs.mark_dirty(session, home.catalogue.international())
    problems = []
    # A cup comes after its league, whose clubs tell how many rounds it has.
    for key in sorted(rosters, key=lambda key: (home.catalogue[key[0]].rated_in != key[0], key)):
        roster = rosters[key]
        has_changed = key in dirty or (home.catalogue[roster.league].rated_in, roster.season) in dirty
        if has_changed or (moved and _names_any(roster, moved)):
            listed = loaded.get(key) or claims.of_season(session, *key)
            problems += _resolve_roster(session, home, roster, listed, ids_by_spelling(roster, namesakes, ids))
            if _is_taken_back(listed):
                clubs.remove_season(session, *key)
                del rosters[key]
    if dirty and not rosters:
        ratings.forget_from(session, pool, dt.date.min)
        ratings.mark_dirty(session, EUROPE, dt.date.min)
    return problems


def _names_any(roster: Roster, keys: Collection[str]) -> bool:
    return any(name_key(name) in keys for entry in roster.entries for name in entry.spellings)


def _is_taken_back(listed: SeasonClaims) -> bool:
    """Whether a season has nothing but corrections, as when its only import has been undone."""
    return all(listing.source is Source.USER for listing in listed)


def _resolve_roster(
    session: Session, home: Home, roster: Roster, listed: SeasonClaims, ids: Mapping[str, int]
) -> list[Problem]:
    """Store the matches of a roster's clubs. Returns what was set aside or held."""
    league, season = roster.league, roster.season

    def clubs_with(*roles: Role) -> set[int]:
        return {ids[name_key(name)] for entry in roster.entries if entry.role in roles for name in entry.spellings}

    members, guests = clubs_with(Role.MEMBER, Role.ENTRANT), clubs_with(Role.GUEST)
    present = {key: club for key, club in ids.items() if club in members or club in guests}
    held, returning = [], []
    for entry in roster.entries:
        place, candidates = f"{league} {season}, {entry.spellings[0]}", " or ".join(entry.might_be[:3])
        if entry.role is Role.HELD and name_key(entry.spellings[0]) not in present:
            held.append(Problem(place, f"may be {candidates or 'a club too many'}, so its matches are held back"))
        if entry.namesake and candidates:
            cause = f"is back after years away, and may be {candidates}; it counts as a new club"
            returning.append(Problem(place, cause))
    kind = ProblemKind.RETURNING_NAME
    journal.replace_problems(session, f"returning {league} {season}", league, season, returning, kind)
    journal.replace_problems(session, f"held {league} {season}", league, season, held, ProblemKind.UNSURE_NAME)
    return held + returning + _store_matches(session, home, (league, season), listed, present, guests - members)


def _reconcile_across_countries(session: Session, home: Home) -> list[Problem]:
    """Link and resolve the UEFA cups' changed seasons, after the leagues. Returns what is doubtful."""
    catalogue = home.catalogue
    dirty = clubs.seasons(session, catalogue.international(), dirty_only=True)
    if not dirty:
        return []
    finder, stored = club_finder(session, catalogue), clubs.entrants(session)
    listed = {key: claims.of_season(session, *key) for key in dirty}
    linked = {key: link_cup_season(listed[key], finder) for key in dirty}

    before, after = _clubs_of(stored.values()), _clubs_of((stored | linked).values())
    names_before = {club.pool: names_in_use(session, catalogue, club.pool) for club in before - after}
    for key, entrants in linked.items():
        clubs.save_entrants(session, *key, entrants)
    problems = []
    for pool in sorted({club.pool for club in before ^ after} | claims.pools_with_decisions(session)):
        problems += _reconcile_pool(session, home, pool, {})
    for pool, names in names_before.items():
        clubs.forget_spellings(session, pool, names - names_in_use(session, catalogue, pool))

    changed_ties: set[CupFixture] = set()
    for (cup, season), entrants in linked.items():
        cause = "fits no known club, so it is rated as a club of no country"
        unknown = [Problem(f"{cup} {season}, {club.name}", cause) for club, _ in entrants if club.pool == EUROPE]
        journal.replace_problems(session, f"held {cup} {season}", cup, season, unknown, ProblemKind.UNSURE_NAME)
        ties_before = cup_ties(matches.of_season(session, cup, season))
        ids = clubs.ids_in(session, catalogue[cup], season)
        problems += unknown + _store_matches(session, home, (cup, season), listed[cup, season], ids)
        changed_ties |= ties_before ^ cup_ties(matches.of_season(session, cup, season))
        if _is_taken_back(listed[cup, season]):
            clubs.remove_season(session, cup, season)
    mark_changed_ties(session, changed_ties)
    return problems


def _clubs_of(seasons: Iterable[Iterable[Entrant]]) -> set[ClubName]:
    return {entrant.club for entrants in seasons for entrant in entrants}


def _store_matches(
    session: Session, home: Home, key: Key, listed: SeasonClaims, ids: Mapping[str, int], guests: Collection[int] = ()
) -> list[Problem]:
    """Work out a season's matches and store them. Returns what was set aside or is doubtful."""
    league, season = key
    rules, playoffs = home.regulations.rules(league, season), Playoffs.of(home.regulations, league, season)
    its_league = home.catalogue[league].league
    eligible = matches.members(session, its_league, season) if its_league else ()
    resolved = resolve_and_infer(league, season, listed, ids, guests, rules, playoffs, eligible)
    problems = resolved.problems(imports.file_names(session, listed))
    changed_from = matches.save_season(session, home.catalogue[league], season, resolved.matches)
    if changed_from:
        ratings.mark_dirty(session, home.catalogue[league].pool, changed_from)
    journal.replace_problems(session, f"repeats {league} {season}", league, season, problems)
    return problems
