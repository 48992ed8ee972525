"""How a league season ended: what is settled, what a tie has yet to settle, and what no source tells."""

import datetime as dt
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from itertools import combinations
from typing import NamedTuple

from matchweek.football.records import Match, Status
from matchweek.football.season.bands import ROUTES, Band
from matchweek.football.season.moves import Move, MoveEvidence, moves, moves_from
from matchweek.football.season.playoffs import Playoff, decider, decider_winner, level_pairs, playoff_results
from matchweek.football.season.published import Mark
from matchweek.football.season.tables import SeasonState, appearances

# A tie that no source lists is taken to be over this long after the last known match. The Bundesliga's play-off ends
# nine days after the last round, and so, to within a day or two, do England's semi-finals.
TIE_LENGTH = dt.timedelta(days=9)
_MOVES = {Band.PROMOTED: Move.UP, Band.RELEGATED: Move.DOWN}


class TieKind(Enum):
    PROMOTION_PLAYOFF = auto()
    RELEGATION_PLAYOFF = auto()
    DECIDER = auto()


class OpenTie(NamedTuple):
    """A play-off or a deciding tie whose winner is not known."""

    kind: TieKind
    clubs: Sequence[int]  # those of this league whose fate depends on it
    is_past: bool  # it should have been played, so a chance of winning it would be no forecast
    is_listed: bool  # a source has a match of it


class ListedPlayoff(NamedTuple):
    """A play-off of a league's clubs, and what is known of the other tier that takes part."""

    kind: TieKind
    playoff: Playoff
    matches: Sequence[Match]
    other_tier: SeasonState | None = None  # if its season is finished
    other_evidence: MoveEvidence = MoveEvidence()


@dataclass(frozen=True)
class Ending:
    """What is known on one day of a season's outcome. While the season is under way it has only its `state`."""

    state: SeasonState  # in the order that any deciding tie gave
    moves: Mapping[int, Move] = field(default_factory=dict)
    places: Mapping[int, range] = field(default_factory=dict)  # from 0, in which each club may have finished
    open_ties: Sequence[OpenTie] = ()
    from_marks: Collection[int] = ()  # the clubs whose move only the published table tells

    @property
    def still_playing(self) -> set[int]:
        """The clubs that have a play-off or a deciding tie to come."""
        playing: set[int] = set()
        for tie in self.open_ties:
            if not tie.is_past:
                playing.update(tie.clubs)
        return playing

    def made_move(self, club: int, move: Move) -> bool | None:
        """Whether a club made a move, or None while that is not known."""
        return self.moves[club].answer(move) if club in self.moves else None

    def outcomes(self, club: int) -> dict[Band, bool | None]:
        """Whether a club ended in each band that the league has, or None where that is open."""
        if club not in self.places:
            return {}
        bands = self.state.bands(len(self.state.clubs))
        outcomes: dict[Band, bool | None] = {}
        for band, band_places in bands.items():
            answers = {place in band_places for place in self.places[club]}
            outcomes[band] = answers.pop() if len(answers) == 1 else None
        for band, routes in ROUTES.items():
            if any(route in bands for route in routes):
                outcomes[band] = self.made_move(club, _MOVES[band])
        return outcomes

    def unknown_bands(self, club: int) -> list[Band]:
        """The bands in which a club may or may not have ended, with nothing left to play."""
        if club in self.still_playing:
            return []
        return [band for band, outcome in self.outcomes(club).items() if outcome is None]

    def unknown_places(self, club: int) -> range:
        """The places in one of which a club has finished, if it is not known which and nothing is left to play."""
        places = self.places.get(club, range(0))
        return places if len(places) > 1 and club not in self.still_playing else range(0)


def ending_of(
    state: SeasonState,
    evidence: MoveEvidence,
    listed: Sequence[Match],
    playoffs: Sequence[ListedPlayoff],
    today: dt.date,
) -> Ending:
    """Return the ending of a finished season. `listed` has its matches outside the table, as known today."""
    state = _with_deciders(state, evidence, listed)
    places = possible_places(state)
    found = _after_playoffs(state, moves(state, places, evidence), playoffs)
    unmarked = _after_playoffs(state, moves(state, places, evidence._replace(marks={})), playoffs)
    ties = [_open_playoff(state, found, playoff, today) for playoff in playoffs]
    for position, pair in level_pairs(state).items():
        legs = dict.fromkeys(pair, decider(position).legs)
        ties.append(_open_tie(TieKind.DECIDER, state, legs, _matches_of(pair, listed), today))
    from_marks = [club for club in state.clubs if found[club] != unmarked[club]]
    return Ending(state, found, places, [tie for tie in ties if tie.clubs], from_marks)


def possible_places(state: SeasonState) -> dict[int, range]:
    """Return the places, from 0, in which each club may have finished, given any missing result or deciding tie."""
    table, groups = sorted(state.table(), key=lambda row: row.overall), state.groups()
    group_of = dict.fromkeys(state.clubs, 0) if groups is None else dict(zip(state.clubs, groups[0], strict=True))
    missing = appearances(state.missing)
    deciding = level_pairs(state).values()
    best = {row.club: row.overall for row in table}
    worst = dict(best)
    for above, below in combinations(table, 2) if missing or deciding else ():
        lacks_result = missing[above.club] or missing[below.club]
        within_reach = below.points + state.rules.win_points * missing[below.club] >= above.points
        could_pass = lacks_result and within_reach and group_of[above.club] == group_of[below.club]
        if could_pass or (above.club, below.club) in deciding:
            best[below.club] -= 1
            worst[above.club] += 1
    return {club: range(best[club], worst[club] + 1) for club in best}


def _with_deciders(state: SeasonState, evidence: MoveEvidence, listed: Sequence[Match]) -> SeasonState:
    """Return the season with the clubs of each deciding tie in order, if its score or their fate tells the winner."""
    found = moves(state, possible_places(state), evidence)
    order = list(state.order)
    for position, pair in level_pairs(state).items():
        if_won, if_lost = moves_from(state, [position - 1]), moves_from(state, [position])
        by_score = decider_winner(position, pair, listed)
        for winner, loser in (pair, pair[::-1]):
            is_champion = position == 1 and Mark.CHAMPION in evidence.marks.get(winner, ())
            by_fate = if_won != if_lost and (found[winner] == if_won or found[loser] == if_lost)
            if by_score == winner or (by_score is None and (is_champion or by_fate)):
                order += [winner, loser]
                break
    return replace(state, order=order)


def _entrants(state: SeasonState | None, band: Band, count: int) -> list[int | None]:
    """Return the `count` clubs that a tier sends to a play-off, in table order. One that is not known is None."""
    clubs: list[int | None] = []
    if state:
        ranked = state.ranked_clubs()
        clubs += [ranked[place] for place in state.bands(len(ranked)).get(band, ())[:count]]
    return clubs + [None] * (count - len(clubs))


def _seeds(state: SeasonState, listed: ListedPlayoff) -> list[int | None]:
    """Return a play-off's clubs, the best seed first."""
    is_upper = listed.kind is TieKind.RELEGATION_PLAYOFF
    upper, lower = (state, listed.other_tier) if is_upper else (listed.other_tier, state)
    return [
        *_entrants(upper, Band.RELEGATION_PLAYOFF, listed.playoff.from_upper),
        *_entrants(lower, Band.PROMOTION_PLAYOFF, listed.playoff.from_lower),
    ]


def _stakes(playoff: Playoff, seed: int) -> tuple[Move, Move]:
    """Return a seed's move if it wins a play-off, and if it does not."""
    return (Move.STAYED, Move.DOWN) if seed < playoff.from_upper else (Move.UP, Move.STAYED)


def _after_playoffs(state: SeasonState, known: dict[int, Move], playoffs: Sequence[ListedPlayoff]) -> dict[int, Move]:
    """Return the moves, with those that the play-offs settle."""
    found = dict(known)
    for listed in playoffs:
        seeds = _seeds(state, listed)
        won = _who_won(state, known, listed, seeds)
        for seed, club in enumerate(seeds):
            if club in found and club in won:
                if_won, if_lost = _stakes(listed.playoff, seed)
                if (if_won | if_lost) in found[club]:
                    found[club] = if_won if won[club] else if_lost
    return found


def _who_won(
    state: SeasonState, known: dict[int, Move], listed: ListedPlayoff, seeds: Sequence[int | None]
) -> dict[int, bool]:
    """Return whether each club won a play-off, as far as its results or the fate of any of its clubs tell."""
    playoff, other = listed.playoff, listed.other_tier
    if other:
        known = known | moves(other, possible_places(other), listed.other_evidence)
    won = {}
    for seed, club in enumerate(seeds):
        if_won, _ = _stakes(playoff, seed)
        if club is not None and known[club].answer(if_won) is not None:
            won[club] = known[club] is if_won
    points = {row.club: row.points for row in state.table()}
    first, second = seeds[:2]
    if first in points and second in points and playoff.is_cancelled_by(points[first] - points[second]):
        won[first] = True
    won |= playoff_results(playoff, seeds, listed.matches)
    winners = sum(won.values())
    if winners >= playoff.places or len(seeds) - len(won) + winners == playoff.places:
        won |= {club: winners < playoff.places for club in seeds if club is not None and club not in won}
    return won


def _open_playoff(state: SeasonState, found: Mapping[int, Move], listed: ListedPlayoff, today: dt.date) -> OpenTie:
    """Return a play-off with the league's clubs whose fate it leaves open, which may be none."""
    seeds, legs = _seeds(state, listed), {}
    for seed, club in enumerate(seeds):
        if_won, if_lost = _stakes(listed.playoff, seed)
        if club is not None and club in found and (if_won | if_lost) in found[club]:
            legs[club] = sum(playoff_round.legs for playoff_round in listed.playoff.knockout.rounds_of(seed))
    return _open_tie(listed.kind, state, legs, _matches_of(seeds, listed.matches), today)


def _open_tie(
    kind: TieKind, state: SeasonState, legs: Mapping[int, int], listed: Sequence[Match], today: dt.date
) -> OpenTie:
    """Return an open tie, of which `listed` has every round.

    `legs` has the clubs whose fate is open, each with the number of matches that it must play to win.
    """
    theirs = _matches_of(legs, listed)
    played = {(match.date, match.home, match.away) for match in theirs if match.has_result}  # two tiers may list one
    # Where the table has divided, the lowest group may end weeks before the others.
    in_table = _matches_of(legs, state.matches)
    last_result = max((match.date for match in (*in_table, *listed) if match.has_result), default=today)
    awaited = [match.date for match in theirs if match.status is Status.SCHEDULED and match.date >= last_result]
    matches_played = Counter(home for _, home, _ in played) + Counter(away for _, _, away in played)
    is_played_out = any(matches_played[club] >= needed for club, needed in legs.items())
    due = min(awaited, default=last_result + TIE_LENGTH)
    return OpenTie(kind, list(legs), is_past=today > due or (is_played_out and not awaited), is_listed=bool(theirs))


def _matches_of(clubs: Collection[int | None], matches: Sequence[Match]) -> list[Match]:
    return [match for match in matches if match.home in clubs or match.away in clubs]
