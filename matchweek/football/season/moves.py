"""Who went up, who went down and who left after a finished season."""

from collections.abc import Collection, Iterable, Mapping
from enum import Flag, auto
from typing import NamedTuple

from matchweek.football.season.bands import Band
from matchweek.football.season.published import Mark
from matchweek.football.season.tables import SeasonState


class Move(Flag):
    """Where a club went. Several together say that it is not known which."""

    UP = auto()
    STAYED = auto()
    DOWN = auto()
    LEFT = auto()  # it folded, merged, withdrew or was excluded

    def answer(self, move: "Move") -> bool | None:
        """Whether a club with these possible moves made a certain one. None if that is not known."""
        if move not in self:
            return False
        return True if self is move else None


class MoveEvidence(NamedTuple):
    """What is known of a season's clubs from outside its results."""

    marks: Mapping[int, Collection[Mark]] = {}  # in its published table
    next_season: Mapping[int, Move] = {}  # for the clubs that this tier or one beside it lists in the next season
    complete_tiers: Collection[Move] = ()  # the moves that lead to a tier whose next clubs are all known


def moves(state: SeasonState, places: Mapping[int, range], evidence: MoveEvidence) -> dict[int, Move]:
    """Return each club's move, given the places, from 0, in which it may have finished.

    A verdict comes first, then the next season's clubs, then the published table's marks, and then the places.
    """
    found, unplayed = {}, state.remaining()
    for club in state.clubs:
        if club in state.left:
            found[club] = Move.LEFT
        elif club in state.relegated:
            found[club] = Move.DOWN
        elif club in state.reprieved:
            found[club] = Move.STAYED
        elif club in evidence.next_season:
            found[club] = evidence.next_season[club]
        elif unplayed and all(club in (match.home, match.away) for match in unplayed):
            found[club] = Move.LEFT  # it withdrew during the season, so its place means nothing
        else:
            expected = _marked(moves_from(state, places[club]), evidence.marks.get(club, ()))
            found[club] = _when_unlisted(state, expected, evidence.complete_tiers)
    return found


def moves_from(state: SeasonState, places: Iterable[int]) -> Move:
    """Return the moves to which some places, from 0, can lead."""
    bands = state.bands(len(state.clubs))
    possible = Move(0)
    for place in places:
        if place in bands.get(Band.PROMOTION, ()):
            possible |= Move.UP
        elif place in bands.get(Band.PROMOTION_PLAYOFF, ()):
            possible |= Move.UP | Move.STAYED
        elif place in bands.get(Band.RELEGATION_PLAYOFF, ()) or not state.rules.phases.are_known:
            possible |= Move.STAYED | Move.DOWN
        elif place in bands.get(Band.RELEGATION, ()):
            possible |= Move.DOWN
        else:
            possible |= Move.STAYED
    return possible


def _marked(by_place: Move, marks: Collection[Mark]) -> Move:
    """Return a club's move by its marks or, where they do not tell, by its place."""
    if Mark.LEFT in marks and by_place is not Move.DOWN:
        return Move.LEFT
    if Mark.REPRIEVED in marks:
        return Move.STAYED
    if Mark.RELEGATED in marks:
        return Move.DOWN
    if Mark.PROMOTED in marks:
        return Move.UP
    if Mark.PLAYOFF_WINNER in marks and by_place == Move.STAYED | Move.DOWN:
        return Move.STAYED
    return by_place


def _when_unlisted(state: SeasonState, expected: Move, complete_tiers: Collection[Move]) -> Move:
    """Return the move of a club that no tier lists in the next season."""
    if expected in (Move.UP, Move.DOWN):  # it was promoted or relegated, whatever became of it afterwards
        return expected
    possible: Move = expected
    for move in complete_tiers:
        possible &= ~move
    if possible:
        return possible
    has_relegation = state.rules.relegation or state.rules.relegation_playoff or "relegation" in state.rules.unrecorded
    # Without the tier below, a demotion by decree cannot be told from any other departure.
    return Move.DOWN | Move.LEFT if has_relegation and Move.DOWN not in complete_tiers else Move.LEFT
