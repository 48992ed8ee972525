"""The one look-up of a stored club by a name that someone has typed, in a command, a setting or a table."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, cached_property
from typing import NamedTuple

from sqlmodel import Session

from matchweek.football.clubs.cup_linking import name_and_country
from matchweek.football.clubs.names import CLOSE_SPELLING, alike, name_key, same_words, stems, undotted, without_suffix
from matchweek.football.competitions import EUROPE, Catalogue, scale_of
from matchweek.football.countries import countries
from matchweek.sources.document import MAX_NAME_LENGTH, tidy_name
from matchweek.store import claims, clubs
from matchweek.store.clubs import Spelling

MAX_CANDIDATES = 4
SUGGESTION_SCORE = 70  # out of 100; loose, since a hint that misses does no harm
NOT_STORED = 0  # in place of the id of a club that is in the shipped names, but has no match in this home

# How these letters are written where only ASCII is allowed, as in ClubElo's Koeln and Malmoe.
_SPELT_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"})


class NameMatch(NamedTuple):
    """What a name from someone else's table may refer to."""

    spelt: tuple[int, ...] = ()  # the clubs that have this very spelling, or that it is short for abroad
    similar: tuple[int, ...] = ()

    @property
    def club(self) -> int | None:
        """The club, if it is sure."""
        if len(self.spelt) == 1 and self.spelt[0] != NOT_STORED:
            return self.spelt[0]
        return None

    @property
    def candidates(self) -> list[int]:
        """The likeliest stored clubs for a name that is not sure, best first."""
        if self.club:
            return []
        stored = [club for club in dict.fromkeys((*self.spelt, *self.similar)) if club != NOT_STORED]
        return stored[:MAX_CANDIDATES]


class ClubLookup:
    """Looks names up among the stored clubs' spellings, for as long as its session is open.

    Case, accents, dots and a closing FC do not matter. A name may end in its country's code, as "Inter (ITA)" does, or
    in its own league, as "Arsenal (wsl)" does. Likeness only ever makes a club a candidate.
    """

    def __init__(self, session: Session, catalogue: Catalogue, leagues: Sequence[str] = ()) -> None:
        """With `leagues`, only the clubs that could play in those leagues or cups are found."""
        self._session, self._catalogue = session, catalogue
        competitions = [catalogue.find(league) for league in leagues] or catalogue.values()
        self._pools = {competition.pool for competition in competitions}
        # A command looks up a name or two, so only the spellings with the same first letter are read.
        self._stored_by_initial = cache(self._index_stored)
        self._shipped_by_initial = cache(self._index_not_stored)
        self.match = cache(self._match)

    def spelt(self, text: str) -> list[Spelling]:
        """Return a spelling of each stored club that has this name."""
        key, pool = self._read_name(text)
        best = _best(key, pool, self._namesakes(key, pool))
        return list({spelling.club: spelling for spelling in best}.values())

    def suggestions(self, text: str) -> list[int]:
        """Return the clubs that an unknown name may have been meant for, likeliest first."""
        from rapidfuzz import fuzz, process  # slow to load, and needed only for a name that is not found

        key, _ = self._read_name(text)
        loose = process.extract(key, self._keys, scorer=fuzz.WRatio, score_cutoff=SUGGESTION_SCORE, limit=20)
        guesses = [*self._similar(key), *(self._stored[row] for _, _, row in loose)]
        return list(dict.fromkeys(guess.club for guess in guesses))[:MAX_CANDIDATES]

    def _match(self, text: str, country: str | None = None) -> NameMatch:
        """Return the clubs that a name from someone else's table may be, in a country if one is given.

        That table may well hold clubs that this home lacks, so a spelling is sure only if no other club could have it.
        """
        key, pool = self._read_name(text)
        if not key:
            return NameMatch()
        pool = pool or country
        not_stored = self._shipped_by_initial(key[0]).get(without_suffix(key), [])
        namesakes = [*self._namesakes(key, pool), *not_stored]
        spelt = _best(key, pool, namesakes)
        if spelt and not pool and scale_of(spelt[0].pool):
            spelt += self._abroad(key, spelt[0], namesakes)
        found = NameMatch(tuple(dict.fromkeys(spelling.club for spelling in spelt)))
        if found.club:
            return found
        similar = [spelling for spelling in self._similar(key) if not pool or spelling.pool in (pool, EUROPE)]
        return found._replace(similar=tuple(spelling.club for spelling in (*similar, *namesakes)))

    def _read_name(self, text: str) -> tuple[str, str | None]:
        """Return a name's key, which is empty if it cannot be a club's, and the pool that its ending names."""
        whole = tidy_name(text)
        name, _, ending = whole.removesuffix(")").rpartition(" (")
        pool: str | None
        if name and ending in self._catalogue and self._catalogue[ending].scale is None:
            pool = self._catalogue[ending].pool
        else:
            name, pool = name_and_country(whole)
            if pool and self._namesakes(undotted(name_key(whole)), None):  # the code is part of a club's name
                name, pool = whole, None
        if len(name) > MAX_NAME_LENGTH:
            return "", None
        return undotted(name_key(name)), pool

    def _namesakes(self, key: str, named_pool: str | None) -> list[Spelling]:
        """Return the stored spellings that are a key but for a closing FC. An own league that is named is searched."""
        stored = self._stored_by_initial(key[0]).get(without_suffix(key), []) if key else []
        own_league = named_pool if named_pool and not scale_of(named_pool) else None
        return [spelling for spelling in stored if self._is_searched(spelling.pool) or spelling.pool == own_league]

    def _is_searched(self, pool: str) -> bool:
        return pool in self._pools or (EUROPE in self._pools and scale_of(pool) is not None)

    def _index_stored(self, initial: str) -> dict[str, list[Spelling]]:
        return _index(sorted(clubs.spellings_starting(self._session, initial)))

    def _index_not_stored(self, initial: str) -> dict[str, list[Spelling]]:
        """Index the shipped spellings of clubs that the home lacks, so that none is taken for a stored namesake."""
        held = {(spelling.pool, spelling.key) for spelling in self._stored}
        shipped = _shipped_spellings().get(initial, [])
        return _index(name for name in shipped if self._is_searched(name.pool) and (name.pool, name.key) not in held)

    def _abroad(self, key: str, found: Spelling, namesakes: Sequence[Spelling]) -> list[Spelling]:
        """Return the spellings of other countries' clubs that a name could as well stand for.

        Another site may leave off the FC that tells two clubs apart here, or shorten Red Star Belgrade to Red Star.
        """
        rivals = list(namesakes)
        if found.club != NOT_STORED and (found.pool, key) not in self._added_by_user:
            full_name = self._details[found.club].full_name
            if not same_words(key, undotted(name_key(full_name))):
                longer = [row for row in self._sharing_a_stem(key) if self._keys[row].startswith(f"{key} ")]
                rivals += [self._stored[row] for row in sorted(longer)]
        return [rival for rival in rivals if rival.pool != found.pool and scale_of(rival.pool)]

    def _similar(self, key: str) -> list[Spelling]:
        """Return the spellings that could be a respelling, an abbreviation or a longer form of a key, nearest first."""
        from rapidfuzz import fuzz, process

        rows = {row for row in self._sharing_a_stem(key) if alike(key, self._keys[row])}
        close = process.extract(key, self._keys, scorer=fuzz.ratio, score_cutoff=CLOSE_SPELLING)
        rows.update(row for _, _, row in close)
        ranked = sorted(rows, key=lambda row: (-fuzz.ratio(key, self._keys[row]), row))
        return [self._stored[row] for row in ranked]

    def _sharing_a_stem(self, key: str) -> set[int]:
        """Return the rows of the stored spellings with a word that starts as one of the key's does."""
        rows: set[int] = set()
        for stem in stems(key):
            rows.update(self._rows_by_stem.get(stem, ()))
        return rows

    @cached_property
    def _stored(self) -> list[Spelling]:
        return [spelling for spelling in spellings(self._session, self._catalogue) if self._is_searched(spelling.pool)]

    @cached_property
    def _keys(self) -> list[str]:
        return [undotted(spelling.key) for spelling in self._stored]

    @cached_property
    def _rows_by_stem(self) -> dict[str, list[int]]:
        rows = defaultdict(list)
        for row, key in enumerate(self._keys):
            for stem in stems(key):
                rows[stem].append(row)
        return rows

    @cached_property
    def _details(self) -> Mapping[int, clubs.ClubDetails]:
        return clubs.details(self._session)

    @cached_property
    def _added_by_user(self) -> set[tuple[str, str]]:
        """The pool and key of each spelling that the user has added, which settles what it means."""
        added = set()
        for pool in claims.pools_with_decisions(self._session):
            for decision in claims.decisions(self._session, pool):
                if decision.kind == "spelling":
                    added.add((pool, undotted(name_key(decision.second))))
        return added


def spellings(session: Session, catalogue: Catalogue) -> list[Spelling]:
    """Return every club's spellings, with those of the own leagues that are in the settings."""
    found = list(clubs.spellings(session))
    for pool in dict.fromkeys(competition.pool for competition in catalogue.values() if competition.scale is None):
        found += clubs.spellings(session, pool)
    return found


def _index(known: Iterable[Spelling]) -> dict[str, list[Spelling]]:
    """Return spellings under each key that finds them, less any closing FC. Each has that key in full as its own."""
    index = defaultdict(list)
    for spelling in known:
        keys = {undotted(spelling.key)}
        if not spelling.spelling.isascii():
            keys.add(undotted(name_key(spelling.spelling.casefold().translate(_SPELT_OUT))))
        for key in keys:
            index[without_suffix(key)].append(spelling._replace(key=key))
    return index


def _best(key: str, pool: str | None, namesakes: Sequence[Spelling]) -> list[Spelling]:
    """Return the namesakes that a key means, in a pool if one is given.

    A club on the European scale goes before an own league's, and then the exact key before one with or without an FC.
    """
    in_pool = [spelling for spelling in namesakes if not pool or spelling.pool == pool]
    preferred = [spelling for spelling in in_pool if scale_of(spelling.pool)] or in_pool
    return [spelling for spelling in preferred if spelling.key == key] or preferred


@cache
def _shipped_spellings() -> dict[str, list[Spelling]]:
    """Return the shipped names of clubs, by the first letter of their keys."""
    by_initial = defaultdict(list)
    for country_id, country in countries().items():
        for names in country.clubs:
            for name in names:
                key = name_key(name)
                by_initial[key[0]].append(Spelling(country_id, key, name, NOT_STORED))
    return by_initial
