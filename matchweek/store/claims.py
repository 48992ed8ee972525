"""Claims: what the sources and the user say about matches. Clubs and matches are derived from them.

An import's claims and the user's corrections are rows of `claim`, since each can be undone or salvaged on its own. A
listing's downloaded claims are compressed together, in an eighth of the space.
"""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from operator import attrgetter
from typing import Any

import zstandard
from pydantic_core import from_json, to_json
from sqlmodel import Session

from matchweek.football.clubs.register import Decision
from matchweek.football.clubs.removals import CopyNames, ListedClubs
from matchweek.football.records import Claim, Listing, Source
from matchweek.store.database import RESTORE, StorageError
from matchweek.store.rows import (
    FACTS,
    columns_of,
    execute,
    insert,
    insert_columns,
    marks,
    query,
    query_columns,
    records_of,
)

_KEY = ("source", "league", "season", "rolling")
_CLAIMED = (*FACTS, "home", "away", "playoff", "bookmakers")
_COLUMNS = (*_CLAIMED, "id", "imported", *_KEY)
_LISTING = "source = ? AND league = ? AND season = ? AND rolling = ?"
_SEASON = "league = ? AND season = ?"
# A query for the source, league and season of the stored claims. It can repeat itself.
LISTED = "SELECT source, league, season FROM downloaded_claims UNION ALL SELECT source, league, season FROM claim"


def _key(listing: Listing) -> tuple[str, str, int, int]:
    return listing.source.value, listing.league, listing.season, int(listing.rolling)


def _listing(source: str, league: str, season: int, rolling: int) -> Listing:
    return Listing(Source(source), league, season, bool(rolling))


def _select(session: Session, where: str, *values: object) -> tuple[dict[Listing, list[Claim]], dict[int, Claim]]:
    """The corrections by listing, and the imported claims by id."""
    listed: dict[tuple[Any, ...], list[Claim]] = defaultdict(list)
    imported = {}
    columns = query_columns(session, f"SELECT {', '.join(_COLUMNS)} FROM claim WHERE {where} ORDER BY id", *values)
    keys = zip(*(columns[name] for name in _KEY), strict=True)
    for claim, claim_id, is_imported, key in zip(
        records_of(Claim, columns), columns["id"], columns["imported"], keys, strict=True
    ):
        if is_imported:
            imported[claim_id] = claim
        else:
            listed[key].append(claim)
    return {_listing(*key): claims for key, claims in listed.items()}, imported


def _downloaded(session: Session, where: str, *values: object) -> dict[Listing, list[Claim]]:
    """The downloaded claims by listing."""
    found = {}
    for blob, *key in query(session, f"SELECT claims, {', '.join(_KEY)} FROM downloaded_claims WHERE {where}", *values):
        listing = _listing(*key)
        try:
            filled = from_json(zstandard.decompress(blob))
        except zstandard.ZstdError:
            place = f"{listing.source}'s {listing.league} {listing.season}"
            raise StorageError(f"the database is damaged (its copy of {place}). {RESTORE}") from None
        empty = dict.fromkeys(_CLAIMED, [None] * len(filled["date"]))
        found[listing] = records_of(Claim, empty | filled)
    return found


def _replace_downloaded(session: Session, listing: Listing, claims: Sequence[Claim]) -> None:
    execute(session, f"DELETE FROM downloaded_claims WHERE {_LISTING}", *_key(listing))
    if not claims:
        return
    filled = {name: cells for name, cells in columns_of(claims).items() if cells.count(None) < len(cells)}
    last_result = max((claim.date for claim in claims if claim.has_result), default=None)
    blob = zstandard.ZstdCompressor(write_checksum=True).compress(to_json(filled))
    row = (*_key(listing), last_result and last_result.isoformat(), blob)
    insert(session, "downloaded_claims", (*_KEY, "last_result", "claims"), [row])


def of_season(session: Session, league: str, season: int) -> dict[Listing, list[Claim]]:
    """A season's claims, from the listing stored first to the latest, less any import that a later one repeats."""
    found, imported = _select(session, _SEASON, league, season)
    found |= _downloaded(session, _SEASON, league, season)
    if not imported:
        return dict(sorted(found.items()))
    later: dict[Listing, list[set[int]]] = defaultdict(list)
    sql = (
        f"SELECT import_id, claim_ids, {', '.join(_KEY)} FROM imported_listing WHERE {_SEASON} ORDER BY import_id DESC"
    )
    for import_id, text, *key in query(session, sql, league, season):
        listing, ids = _listing(*key), json.loads(text)
        if not any(later_ids.issuperset(ids) for later_ids in later[listing]):
            later[listing].append(set(ids))
            found[listing._replace(batch=import_id)] = [imported[claim_id] for claim_id in ids]
    sql = f"SELECT after_import, {', '.join(_KEY)} FROM downloaded_listing WHERE {_SEASON}"
    after_import = {_listing(*key): number for number, *key in query(session, sql, league, season)}
    order = sorted(
        found, key=lambda listing: (listing.batch or after_import.get(listing, 0), not listing.batch, listing)
    )
    return {listing: found[listing] for listing in order}


def of_listing(session: Session, listing: Listing) -> list[Claim]:
    """The claims that a source's downloads have left in a listing, or the user's corrections."""
    if listing.source is Source.USER:
        return _select(session, f"{_LISTING} AND NOT imported", *_key(listing))[0].get(listing, [])
    return _downloaded(session, _LISTING, *_key(listing)).get(listing, [])


def in_order(claims: Iterable[Claim]) -> list[Claim]:
    """The claims in the order in which they are stored. It does not depend on how they came, so
    that ties between claims always fall the same way."""
    return sorted(claims, key=attrgetter("date", "home", "away"))


def _insert(session: Session, listing: Listing, claims: Sequence[Claim]) -> range:
    """Store claims, and return their ids."""
    first = query(session, "SELECT coalesce(max(id), 0) + 1 FROM claim")[0][0]
    ids = range(first, first + len(claims))
    if claims:
        shared = dict(zip(_KEY, _key(listing), strict=True), imported=int(bool(listing.batch)))
        columns = columns_of(claims) | {name: [value] * len(claims) for name, value in shared.items()}
        insert_columns(session, "claim", columns | {"id": list(ids)})
    return ids


def _mark_dirty(session: Session, listing: Listing) -> None:
    season = (listing.league, listing.season, True)
    insert(session, "league_season", ("league", "season", "dirty"), [season], "ON CONFLICT DO UPDATE SET dirty = 1")


def replace(session: Session, listing: Listing, held: Sequence[Claim], claims: Sequence[Claim]) -> bool:
    """Store `claims` in place of a listing's `held` downloads or corrections. Returns whether they differed."""
    if len(held) == len(claims) and set(held) == set(claims):
        return False
    if listing.source is Source.USER:
        execute(session, f"DELETE FROM claim WHERE {_LISTING} AND NOT imported", *_key(listing))
        _insert(session, listing, in_order(claims))
    else:
        _replace_downloaded(session, listing, in_order(claims))
    _mark_dirty(session, listing)
    return True


def add_imported(session: Session, listing: Listing, claims: Sequence[Claim]) -> None:
    """Store an import's claims. One that an earlier import also made is shared with it, to keep the file small."""
    held = _select(session, f"{_LISTING} AND imported", *_key(listing))[1]
    ordered = in_order(claims)
    ids = {claim: claim_id for claim_id, claim in held.items()}
    new = [claim for claim in ordered if claim not in ids] if ids else ordered
    stored = _insert(session, listing, new)
    if ids:
        ids.update(zip(new, stored, strict=True))
    claim_ids = json.dumps([ids[claim] for claim in ordered] if ids else list(stored), separators=(",", ":"))
    insert(session, "imported_listing", (*_KEY, "import_id", "claim_ids"), [(*_key(listing), listing.batch, claim_ids)])
    _mark_dirty(session, listing)


def imported_listings(session: Session) -> list[Listing]:
    sql = f"SELECT import_id, {', '.join(_KEY)} FROM imported_listing ORDER BY import_id, league, season"
    return [_listing(*key)._replace(batch=import_id) for import_id, *key in query(session, sql)]


def remove_imported(session: Session, listing: Listing) -> set[str]:
    """Take back an import's listing, with the claims that no other import made. Returns the names in those."""
    execute(session, f"DELETE FROM imported_listing WHERE {_LISTING} AND import_id = ?", *_key(listing), listing.batch)
    sql = f"""DELETE FROM claim WHERE {_LISTING} AND imported AND id NOT IN
              (SELECT value FROM imported_listing, json_each(claim_ids) WHERE {_LISTING}) RETURNING home, away"""
    removed = query(session, sql, *_key(listing), *_key(listing))
    _mark_dirty(session, listing)
    return {name for names in removed for name in names}


def _names(text: str | None) -> frozenset[str] | None:
    return None if text is None else frozenset(json.loads(text))


def _names_cell(names: frozenset[str] | None) -> str | None:
    return None if names is None else json.dumps(sorted(names))


def copy_names(session: Session, listing: Listing) -> CopyNames:
    sql = f"SELECT latest_names, last_two_names FROM downloaded_listing WHERE {_LISTING}"
    return next((CopyNames(*map(_names, row)) for row in query(session, sql, *_key(listing))), CopyNames())


def listed_clubs(session: Session, league: str, season: int) -> ListedClubs:
    sql = (
        f"SELECT last_two_names, {', '.join(_KEY)} FROM downloaded_listing WHERE {_SEASON} AND last_two_names NOT NULL"
    )
    return {_listing(*key): frozenset(json.loads(text)) for text, *key in query(session, sql, league, season)}


def note_download(session: Session, listing: Listing, names: CopyNames) -> None:
    """Record that a listing has been downloaded: it is now later than every import of it, and has had these names."""
    sql = f"SELECT coalesce(max(import_id), 0) FROM imported_listing WHERE {_LISTING}"
    after_import = query(session, sql, *_key(listing))[0][0]
    latest, last_two = _names_cell(names.latest), _names_cell(names.last_two)
    sql = f"SELECT after_import, last_two_names FROM downloaded_listing WHERE {_LISTING}"
    if (after_import, last_two) != tuple(next(iter(query(session, sql, *_key(listing))), (0, None))):
        _mark_dirty(session, listing)
    columns = (*_KEY, "after_import", "latest_names", "last_two_names")
    sql = f"REPLACE INTO downloaded_listing ({', '.join(columns)}) VALUES ({marks(columns)})"
    execute(session, sql, *_key(listing), after_import, latest, last_two)


def decisions(session: Session, pool: str) -> list[Decision]:
    sql = "SELECT kind, first, second FROM decision WHERE country = ? ORDER BY id"
    return [Decision(*row) for row in query(session, sql, pool)]


def pools_with_decisions(session: Session) -> set[str]:
    return {pool for (pool,) in query(session, "SELECT DISTINCT country FROM decision")}


def replace_decisions(session: Session, pool: str, decided: Sequence[Decision]) -> None:
    execute(session, "DELETE FROM decision WHERE country = ?", pool)
    insert(session, "decision", ("country", *Decision._fields), [(pool, *decision) for decision in decided])
