"""Which names in one league season are the same club, from the strongest evidence to the weakest."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import combinations
from types import MappingProxyType
from typing import NamedTuple

from matchweek.football.names import alike, name_key, same_words
from matchweek.football.records import Claim, Listing, SeasonClaims, Source
from matchweek.football.register import Register, Role, Roster, RosterEntry
from matchweek.football.removals import ListedClubs, with_removals
from matchweek.football.revising import names_in, revise
from matchweek.football.rules import Regulations, Rules
from matchweek.football.sides import Side, Sides, weight

# After this many rounds two different clubs have nearly always played on one day or shared a host.
SETTLED_ROUNDS = 4
# The tier below can begin its play-offs before this one's last rounds, as Ireland's does with 90% of the table played.
NEARLY_OVER = 0.75

Pairs = Iterable[tuple[Side, Side]]


def link_season(
    league: str,
    season: int,
    claims: SeasonClaims,
    register: Register,
    last_season: Sequence[Roster],
    regulations: Regulations,
    listed_clubs: ListedClubs = MappingProxyType({}),
) -> Roster:
    """The clubs of a league season. `register` knows the earlier seasons, and `last_season` has each tier's roster."""
    linker = _Linker(
        league, season, _joined_by_spelling(claims, regulations.rules(league, season)), register, regulations
    )
    linker.link()
    return with_removals(linker.roster(last_season), claims, listed_clubs)


def _joined_by_spelling(claims: SeasonClaims, rules: Rules) -> dict[Listing, Sequence[Claim]]:
    """One listing for each way in which a source's downloads and imports spell the clubs.

    Linking takes a listing for one consistent list, which a season imported round by round is only as a whole. A
    source's listings are numbered from 0: the one with its downloads first, and then by size and by recency.
    """
    groups: dict[Listing, list[_Spelt]] = defaultdict(list)
    for recency, (listing, listed) in enumerate(claims.items()):
        if listing.source is Source.USER:
            continue
        names, downloaded = names_in(listed), not listing.batch
        of_source = groups[listing._replace(batch=0)]
        narrower = [each for each in of_source if each.names <= names]
        for older in narrower or [each for each in of_source if names <= each.names][:1]:
            of_source.remove(older)
            listed = revise(older.claims, listed, rules, whole=False).claims
            downloaded |= older.downloaded
        of_source.append(_Spelt(downloaded, len(listed), recency, names_in(listed), listed))
    return {
        listing._replace(batch=number): each.claims
        for listing, of_source in groups.items()
        for number, each in enumerate(sorted(of_source, reverse=True))
    }


class _Spelt(NamedTuple):
    """Claims that spell the clubs in one way. The greatest counts most."""

    downloaded: bool
    size: int
    recency: int
    names: set[str]
    claims: Sequence[Claim]


class _Linker:
    def __init__(
        self,
        league: str,
        season: int,
        claims: SeasonClaims,
        register: Register,
        regulations: Regulations,
    ) -> None:
        self.league, self.season, self.register, self.regulations = league, season, register, regulations
        self.rules = regulations.rules(league, season)
        self.sides = Sides(claims, register, self.rules)
        self.visitors: set[str] = set()
        self.last_table_day: dict[Listing, int] = {}
        full = self.rules.table_matches(self.rules.clubs)
        for listing, listed in claims.items():
            by_date = sorted(listed, key=lambda claim: claim.date)
            between_visitors = _between_late_names(by_date, int(NEARLY_OVER * full))
            self.visitors |= names_in(between_visitors)
            if len(days := [claim.date for claim in by_date if claim not in between_visitors]) > full:
                self.last_table_day[listing] = days[full - 1].toordinal()

    def link(self) -> None:
        sides = self.sides
        self._join(self._known(), lambda first, second: not sides.distinct(first, second))
        while (
            self._join(sides.by_shared_results(), sides.complement)
            or self._join(sides.by_shared_fixtures(), sides.complement)
            or self._join(self._by_name(same_words), sides.fit)
            # These two are weaker, so each link is first given the chance to lead to better evidence.
            or self._join(self._by_name(alike), sides.fit, most=1)
            or self._join(self._by_elimination(), sides.fit, most=1)
        ):
            pass

    def roster(self, last_season: Sequence[Roster]) -> Roster:
        held = self._unsure()
        members = [side for side in self._contenders() if side not in held]
        missing = self._expected(last_season, members)
        before = [len(roster.having(Role.MEMBER)) for roster in last_season if roster.league == self.league]
        complete = self._settled() or len(members) >= min([self.rules.clubs, *before])
        likely = {
            side: [old for old in missing if self._could_be(side, old)] for side in members if not self._seen(side)
        }
        formerly = {}
        for side, olds in likely.items():
            if complete and len(olds) == 1 and sum(olds[0] in others for others in likely.values()) == 1:
                formerly[side] = olds[0].spellings[0]
            elif olds and not complete:
                held[side] = [old.spellings[0] for old in olds]

        def entry(side: Side) -> RosterEntry:
            role = Role.HELD if side in held else Role.GUEST if self._guest(side) else Role.MEMBER
            trust = min(map(_naming_rank, side.appearances))[0]
            return RosterEntry(role, _spellings(side), trust, formerly.get(side), (*held.get(side, ()),))

        entries = [entry(side) for side in sorted(self.sides.all(), key=_points, reverse=True)]
        return Roster(self.league, self.season, tuple(sorted(entries, key=lambda each: each.role is not Role.MEMBER)))

    def _join(self, pairs: Pairs, allowed: Callable[[Side, Side], bool], most: int | None = None) -> bool:
        absorbed: dict[Side, Side] = {}
        for first, second in list(pairs):
            while first in absorbed:
                first = absorbed[first]
            while second in absorbed:
                second = absorbed[second]
            if first is not second and len(absorbed) != most and allowed(first, second):
                self.sides.join(first, second)
                absorbed[second] = first
        return bool(absorbed)

    def _known(self) -> Iterator[tuple[Side, Side]]:
        first: dict[str, Side] = {}
        for side in self.sides.all():
            yield first.setdefault(self.register.club(side.keys[0]), side), side

    def _by_name(self, similar: Callable[[str, str], bool]) -> Pairs:
        """Pairs with similar names and no third side that would do as well."""
        # Early on, one listing's Reggiana and Reggina have not yet shown that they are two.
        trust_one_listing = self._surplus() > 0 or self._settled()
        pairs = [
            (first, second)
            for first, second in combinations(self.sides.all(), 2)
            if not self.sides.have_met(first, second)
            and (trust_one_listing or not first.appearances.keys() & second.appearances.keys())
            and not self.register.apart(first.keys[0], second.keys[0])
            and any(similar(ours, theirs) for ours in first.keys for theirs in second.keys)
            and self.sides.fit(first, second)
        ]
        return [pair for pair in pairs if any(sum(side in other for other in pairs) == 1 for side in pair)]

    def _by_elimination(self) -> Iterator[tuple[Side, Side]]:
        """With more sides than the league has clubs, one that can be only one other is that other."""
        doubts = self._doubts() if self._surplus() > 0 else {}
        for side, rivals in doubts.items():
            if len(rivals) == 1 and not any(rivals[0] in doubts[other] for other in doubts if other is not side):
                yield rivals[0], side

    def _doubts(self) -> dict[Side, list[Side]]:
        """Each side that could be a better attested one, least attested first."""
        contenders = sorted(self._contenders(), key=self._attestation)
        doubts = {
            side: [rival for rival in contenders[place + 1 :] if self.sides.fit(side, rival)]
            for place, side in enumerate(contenders)
        }
        return {side: rivals for side, rivals in doubts.items() if rivals}

    def _unsure(self) -> dict[Side, list[str]]:
        """The sides that would double a club, each with the clubs it might be."""
        surplus = self._surplus()
        if surplus <= 0:
            return {}
        doubts = self._doubts()
        held = list(doubts)[:surplus]
        best = self.sides.listings[0]
        if self._settled() and sum(best in side.appearances for side in self._contenders()) >= self.rules.clubs:
            held += [side for side in self._contenders() if best not in side.appearances]
        return {side: [_spellings(rival)[0] for rival in doubts.get(side, ())] for side in held}

    def _attestation(self, side: Side) -> tuple[int, bool, int, bool, int]:
        trust, rolling, number = weight(side.best_listing)
        return -trust, not rolling, -number, self._seen(side), len(side.appearances[side.best_listing])

    def _expected(self, last_season: Sequence[Roster], members: Sequence[Side]) -> list[RosterEntry]:
        """Clubs that last season's tables could have sent to this league, and that are not in it."""
        present = {self.register.club(key) for side in members for key in side.keys}
        expected, catalogue = [], self.regulations.catalogue
        for roster in last_season:
            rules, table = self.regulations.rules(roster.league, roster.season), roster.having(Role.MEMBER)
            step = catalogue[self.league].tier - catalogue[roster.league].tier
            if step == 0:
                expected += table[rules.promotion : rules.clubs - rules.relegation]
            elif step == 1:
                expected += table[rules.clubs - rules.relegation - rules.relegation_playoff :]
            elif step == -1:
                expected += table[: rules.promotion + rules.promotion_playoff]
        return [old for old in expected if self.register.club(name_key(old.spellings[0])) not in present]

    def _could_be(self, side: Side, old: RosterEntry) -> bool:
        pairs = [(key, name_key(name)) for key in side.keys for name in old.spellings]
        return any(alike(*pair) for pair in pairs) and not any(self.register.apart(*pair) for pair in pairs)

    def _seen(self, side: Side) -> bool:
        return any(map(self.register.seen, side.keys))

    def _guest(self, side: Side) -> bool:
        """Whether a side is from another tier, here only for play-offs."""
        end = max(self.last_table_day.values(), default=math.inf)
        return self.visitors.issuperset(side.keys) or all(
            each.playoff or each.day > end for each in side.all_appearances()
        )

    def _contenders(self) -> list[Side]:
        return [side for side in self.sides.all() if not self._guest(side)]

    def _surplus(self) -> int:
        return len(self._contenders()) - self.rules.clubs

    def _settled(self) -> bool:
        return any(len(side.appearances.get(self.sides.listings[0], ())) >= SETTLED_ROUNDS for side in self.sides.all())


def _between_late_names(by_date: Sequence[Claim], early: int) -> list[Claim]:
    """The matches between two names of which neither appears in the season's first `early` matches."""
    regulars = names_in(by_date[:early])
    return [
        claim
        for claim in by_date[early:]
        if name_key(claim.home) not in regulars and name_key(claim.away) not in regulars
    ]


def _naming_rank(listing: Listing) -> tuple[int, bool, int]:
    """football-data.co.uk names the clubs, so that adding a token for a more trusted source renames none."""
    return (0, listing.rolling, listing.batch) if listing.source is Source.FOOTBALL_DATA_UK else weight(listing)


def _spellings(side: Side) -> tuple[str, ...]:
    ranked = sorted(side.spellings.items(), key=lambda item: (_naming_rank(item[0][0]), -item[1], item[0][1]))
    return tuple(dict.fromkeys(name for (_, name), _ in ranked))


def _points(side: Side) -> tuple[int, int]:
    """Points and goal difference: near enough to the table to tell who may have changed tier."""
    margins = [
        home - away if appearance.at_home else away - home
        for appearance in side.appearances[side.best_listing]
        for home, away in [appearance.score]
        if home is not None and away is not None and not appearance.playoff
    ]
    return sum(3 if margin > 0 else margin == 0 for margin in margins), sum(margins)
