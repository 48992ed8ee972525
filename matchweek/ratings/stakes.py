"""Where a club stands in its season: how far in, how rested, and what it still has to play for."""

from typing import ClassVar

import numpy as np

from matchweek.ratings.arrays import Floats, MatchTable
from matchweek.ratings.membership import Fixtures, Membership
from matchweek.ratings.system import RatingState, RatingSystem, Step, for_both

LONGEST_REST = 21  # days; a summer tells no more than a winter break

# The lines in a table that clubs fight over, as the share of it that lies above each. The same ones serve every
# league, so that the forecasts depend on no league's rules. Among twenty clubs they fall under 2nd, 4th, 7th and 17th.
LINES = {"promotion": 0.1, "top": 0.19, "europe": 0.33, "drop": 0.85}
RACES = ("title", *LINES)

_SHARE_ABOVE = np.array([0, *LINES.values()])
_MORE_THAN_ANY_POINTS = 2.0**20


def _points_at_lines(points: Floats, membership: Membership) -> Floats:
    """By [above or below, league season, race], the points of the two clubs at the line; 0 if either is missing."""
    members, clubs = membership.members, membership.leagues.clubs[:, None]
    # One sort ranks every table: by league season, then by falling points, with members yet to play at the very end.
    keys = np.where(members.played, members.league, len(clubs)) * _MORE_THAN_ANY_POINTS - points
    keys.sort()
    places = np.rint(_SHARE_ABOVE * clubs).astype(np.int64)
    places[:, 0] = 1
    first_below = clubs.cumsum(axis=0) - clubs + places
    found = np.arange(len(clubs))[:, None] * _MORE_THAN_ANY_POINTS - keys.take(
        [first_below - 1, first_below], mode="clip"
    )
    return np.asarray(found * ((places > 0) & (places < clubs)))


class Stakes(RatingSystem):
    """A member's state is its points, without deductions or awarded matches.

    A cushion is the points in hand over the first club below a line, or minus the points needed to reach the line.
    """

    inputs: ClassVar[tuple[str, ...]] = for_both(
        "arrival", "played", "remaining", "rest", *(f"{race}_cushion" for race in RACES)
    )

    def preview(self, state: RatingState, membership: Membership, fixtures: Fixtures) -> Floats:
        sides, points = fixtures.sides, state.members[fixtures.member][..., None]
        above, below = _points_at_lines(state.members, membership).take(sides.league, axis=1)
        cushions = points - np.where(points >= above, below, above)
        remaining = np.maximum(sides.rounds - sides.played, 1)
        rest = np.maximum(np.minimum(fixtures.day[:, None] - sides.last_day, LONGEST_REST), 0)
        calendar = np.array([sides.arrival, sides.played, remaining, rest]).transpose(1, 2, 0)
        return np.concatenate([calendar, cushions], axis=2).reshape(-1, len(self.inputs))

    def observations(self, matches: MatchTable) -> Floats:
        """By [match, side], 1 for a win, 0 for a draw and -1 for a loss."""
        return np.asarray(np.sign(matches.goals - matches.goals[:, ::-1]))

    def play(self, state: RatingState, membership: Membership, step: Step, observed: Floats) -> Floats:
        before = self.preview(state, membership, step.fixtures)
        win_points = membership.leagues.win_points[step.fixtures.league][:, None]
        state.members[step.fixtures.member] += step.club_totals(np.where(observed > 0, win_points, observed + 1))
        return before
