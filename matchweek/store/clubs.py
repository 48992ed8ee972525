"""Clubs, their spellings, and each season's roster or entrants."""

import json
from collections.abc import Collection, Container, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from sqlmodel import Session

from matchweek.football.clubs.cup_linking import ClubName, Entrant
from matchweek.football.clubs.label import ClubLabel
from matchweek.football.clubs.names import name_key
from matchweek.football.clubs.register import LinkedClub, Namesake, Role, Roster, RosterEntry, ids_by_spelling
from matchweek.football.competitions import OWN_PREFIX, Competition
from matchweek.store import notes
from matchweek.store.remembering import remembered
from matchweek.store.rows import execute, insert, marks, query

# SQL for a row with a `country`, and for one of `league_match`, that is not of one of the user's own leagues.
SHIPPED_COUNTRY = f"country NOT GLOB '{OWN_PREFIX}*'"
SHIPPED_MATCH = f"home_id NOT IN (SELECT id FROM club WHERE NOT {SHIPPED_COUNTRY})"

DOUBTED_SPELLINGS = "doubted spellings"  # the name of a note


class Spelling(NamedTuple):
    pool: str
    key: str
    spelling: str
    club: int


class ClubDetails(NamedTuple):
    name: str
    full_name: str
    pool: str


def seasons(session: Session, leagues: Container[str], *, dirty_only: bool = False) -> list[tuple[str, int]]:
    """The stored seasons of these leagues. Others may be stored: those of an own league taken out of the settings."""
    sql = "SELECT league, season FROM league_season WHERE dirty OR NOT ? ORDER BY season, league"
    return [(league, season) for league, season in query(session, sql, dirty_only) if league in leagues]


def mark_dirty(session: Session, leagues: Collection[str]) -> None:
    """Have every season of these leagues linked and resolved again."""
    execute(session, f"UPDATE league_season SET dirty = 1 WHERE league IN ({marks(leagues)})", *leagues)


@lru_cache(maxsize=512)  # judging an import and then storing it read the same rosters
def _roster(league: str, season: int, text: str) -> Roster:
    return Roster(league, season, tuple(_entry(*cells) for cells in json.loads(text)))


def _entry(
    role: str,
    spellings: list[str],
    trust: int,
    formerly: str | None,
    might_be: list[str],
    namesake: list[Any] | None = None,
) -> RosterEntry:
    earlier_club = _namesake(*namesake) if namesake else None
    return RosterEntry(Role(role), tuple(spellings), trust, formerly, tuple(might_be), earlier_club)


def _namesake(season: int, spellings: list[str], name: str) -> Namesake:
    return Namesake(season, tuple(spellings), name)


def rosters(session: Session, leagues: Collection[str]) -> dict[tuple[str, int], Roster]:
    """The rosters of these leagues, by league and season."""
    sql = f"SELECT league, season, roster FROM league_season WHERE league IN ({marks(leagues)}) AND roster IS NOT NULL"
    return {(league, season): _roster(league, season, text) for league, season, text in query(session, sql, *leagues)}


def roster(session: Session, league: str, season: int) -> Roster:
    """One season's roster, which is empty until its names have been linked."""
    sql = "SELECT roster FROM league_season WHERE league = ? AND season = ? AND roster IS NOT NULL"
    return _roster(league, season, next((text for (text,) in query(session, sql, league, season)), "[]"))


def save_roster(session: Session, roster: Roster) -> None:
    sql = "UPDATE league_season SET roster = ?, dirty = 0 WHERE league = ? AND season = ?"
    execute(session, sql, json.dumps(roster.entries), roster.league, roster.season)


@lru_cache(maxsize=128)
def _entrants(text: str) -> tuple[Entrant, ...]:
    return tuple(Entrant(ClubName(*club), tuple(spellings)) for club, spellings in json.loads(text))


def entrants(session: Session) -> dict[tuple[str, int], tuple[Entrant, ...]]:
    """The entrants of every cup season, by cup and season."""
    sql = "SELECT league, season, entrants FROM league_season WHERE entrants IS NOT NULL"
    return {(cup, season): _entrants(text) for cup, season, text in query(session, sql)}


def save_entrants(session: Session, cup: str, season: int, linked: Sequence[Entrant]) -> None:
    sql = "UPDATE league_season SET entrants = ?, dirty = 0 WHERE league = ? AND season = ?"
    execute(session, sql, json.dumps(linked), cup, season)


def ids_in(session: Session, competition: Competition, season: int) -> dict[str, int]:
    """The club for each name key that a season's claims can have."""
    if not competition.is_international:
        ids = {spelling.key: spelling.club for spelling in spellings(session, competition.pool)}
        return ids_by_spelling(roster(session, competition.id, season), namesakes(session, competition.pool), ids)
    sql = "SELECT club_id FROM spelling WHERE country = ? AND key = ?"
    return {
        name_key(spelling): query(session, sql, club.pool, name_key(club.name))[0][0]
        for club, spelt in entrants(session).get((competition.id, season), ())
        for spelling in spelt
    }


def entered(session: Session, cup: Competition, season: int) -> list[int]:
    """The ids of all the clubs that a cup's season names, with those that have only had a bye."""
    ids = ids_in(session, cup, season)
    if cup.is_international:
        return sorted(set(ids.values()))
    return sorted({ids[name_key(entry.spellings[0])] for entry in roster(session, cup.id, season).entries})


def namesakes(session: Session, pool: str) -> list[Namesake]:
    """A pool's clubs whose names have passed to others, earliest first."""
    return [_namesake(*cells) for cells in json.loads(notes.note(session, f"namesakes {pool}") or "[]")]


def save_namesakes(session: Session, pool: str, found: Sequence[Namesake]) -> None:
    notes.set_note(session, f"namesakes {pool}", json.dumps(found) if found else None)


def release_name(session: Session, pool: str, namesake: Namesake) -> int | None:
    """Take a name that passes to another club from the stored one that has it, and return that one's id.

    It is given its new name instead, so that it keeps its id.
    """
    passed = [spelling for spelling in spellings(session, pool) if namesake.has(spelling.key)]
    if not passed:
        return None
    forget_spellings(session, pool, [spelling.key for spelling in passed])
    row = (pool, name_key(namesake.name), namesake.name, passed[0].club)
    insert(session, "spelling", ("country", "key", "spelling", "club_id"), [row], "ON CONFLICT DO NOTHING")
    return passed[0].club


def remove_season(session: Session, league: str, season: int) -> None:
    execute(session, "DELETE FROM league_season WHERE league = ? AND season = ?", league, season)


@lru_cache(maxsize=8192)  # a pass asks for the same names many times
def _label(name: str, full_name: str) -> str:
    label = ClubLabel(name)
    label.full_name = full_name
    return label


def names(session: Session, ids: Collection[int] | None = None) -> dict[int, str]:
    """The name of each of these club ids, or of every one, as a `ClubLabel`. A merged club has its successor's."""
    sql = """SELECT club.id, now.name, coalesce(now.full_name, now.name)
             FROM club JOIN club now ON now.id = coalesce(club.merged_into, club.id)"""
    if ids is None:
        rows = query(session, sql)
    else:
        rows = query(session, f"{sql} WHERE club.id IN (SELECT value FROM json_each(?))", json.dumps(list(ids)))
    return {club: _label(name, full_name) for club, name, full_name in rows}


@remembered
def details(session: Session) -> Mapping[int, ClubDetails]:
    """Every club id's names and pool, those of a merged club being its successor's."""
    sql = """SELECT club.id, now.name, coalesce(now.full_name, now.name), now.country
             FROM club JOIN club now ON now.id = coalesce(club.merged_into, club.id)"""
    return {club: ClubDetails(*cells) for club, *cells in query(session, sql)}


@remembered
def full_names(session: Session) -> Mapping[int, str]:
    """Every club id's full name, for sentences that a person reads."""
    return {club: known.full_name for club, known in details(session).items()}


def redirects(session: Session) -> dict[int, int]:
    return {row[0]: row[1] for row in query(session, "SELECT id, merged_into FROM club WHERE merged_into IS NOT NULL")}


@remembered
def spellings(session: Session, pool: str | None = None) -> Sequence[Spelling]:
    """The spellings of a pool's clubs, or by default of all the clubs on the European scale."""
    where, values = ("country = ?", [pool]) if pool else (SHIPPED_COUNTRY, [])
    sql = f"SELECT country, key, spelling, club_id FROM spelling WHERE {where} ORDER BY country, key"
    return [Spelling(*row) for row in query(session, sql, *values)]


def spellings_starting(session: Session, prefix: str) -> list[Spelling]:
    """The spellings, in any pool, whose name key starts with a text."""
    sql = "SELECT country, key, spelling, club_id FROM spelling WHERE instr(key, ?) = 1"
    return [Spelling(*row) for row in query(session, sql, prefix)]


def save_clubs(session: Session, pool: str, clubs: Sequence[LinkedClub]) -> tuple[dict[str, int], set[str]]:
    """Give each club the id that its spellings had. Returns ids by name key, and the names whose id changed.

    A spelling that no source uses any more stays, so that users can still ask for it, unless they removed it.
    """
    held = {spelling.key: spelling for spelling in spellings(session, pool)}
    sql = "SELECT id, name, full_name, merged_into FROM club WHERE country = ?"
    stored = {club_id: cells for club_id, *cells in query(session, sql, pool)}
    ids: dict[str, int] = {}
    taken: set[int] = set()
    absorbed: dict[int, int] = {}
    # When a club is split, a part that was merged into it gets its old id back, and the part with its name its id.
    stored_names = {name for name, *_ in stored.values()}
    merged = {name_key(name): club_id for club_id, (name, _, merged_into) in stored.items() if merged_into}

    def old_ids(club: LinkedClub) -> set[int]:
        return {merged[key] for key in club.spellings if key in merged}

    for club in sorted(clubs, key=lambda club: (bool(old_ids(club)), club.name not in stored_names, club.name)):
        former = {held[key].club for key in club.spellings if key in held}
        club_id = min(former - taken or old_ids(club) - taken, default=None)
        if club_id is None:
            sql = "INSERT INTO club (country, name, full_name) VALUES (?, ?, ?) RETURNING id"
            club_id = query(session, sql, pool, club.name, club.full_name)[0][0]
        elif stored[club_id] != [club.name, club.full_name, None]:
            sql = "UPDATE club SET name = ?, full_name = ?, merged_into = NULL WHERE id = ?"
            execute(session, sql, club.name, club.full_name, club_id)
        taken.add(club_id)
        absorbed |= dict.fromkeys(former, club_id)
        ids |= dict.fromkeys(club.spellings, club_id)

    moved = {key for key, club_id in ids.items() if key not in held or held[key].club != club_id}
    spelt = [Spelling(pool, key, name, ids[key]) for club in clubs for key, name in club.spellings.items()]
    rows = [spelling for spelling in spelt if spelling != held.get(spelling.key)]
    update = "ON CONFLICT DO UPDATE SET spelling = excluded.spelling, club_id = excluded.club_id"
    insert(session, "spelling", ("country", "key", "spelling", "club_id"), rows, update)
    for old in absorbed.keys() - taken:
        execute(session, "UPDATE club SET merged_into = ? WHERE ? IN (id, merged_into)", absorbed[old], old)
        execute(session, "UPDATE spelling SET club_id = ? WHERE club_id = ?", absorbed[old], old)
    removed = query(session, "SELECT second FROM decision WHERE country = ? AND kind = 'removed spelling'", pool)
    unused = {name_key(name) for (name,) in removed} - ids.keys()
    if unused:
        forget_spellings(session, pool, unused)
    return ids, moved


def doubt_spellings(session: Session, doubted: Collection[tuple[str, str]]) -> None:
    """Note spellings, by pool and name key, to be forgotten if no club has them once clubs are derived again."""
    noted = notes.json_note(session, DOUBTED_SPELLINGS)
    for pool, key in doubted:
        noted.setdefault(pool, []).append(key)
    notes.set_json_note(session, DOUBTED_SPELLINGS, noted)


def take_doubted_spellings(session: Session) -> dict[str, list[str]]:
    """Return the name keys that `doubt_spellings` has noted, by pool, and clear the note."""
    noted = notes.json_note(session, DOUBTED_SPELLINGS)
    notes.set_note(session, DOUBTED_SPELLINGS, None)
    return noted


def forget_spellings(session: Session, pool: str, keys: Collection[str]) -> None:
    sql = "DELETE FROM spelling WHERE country = ? AND key IN (SELECT value FROM json_each(?))"
    execute(session, sql, pool, json.dumps(list(keys)))
