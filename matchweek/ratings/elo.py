"""Elo, with a bonus for the winning margin and a home advantage that each league learns.

expected = 1 / (1 + 10 ** (-(home + advantage - away) / 400))
gain     = K * weight * (result - expected)
weight   = sqrt(margin) * 2200 / (2200 + the winner's lead), or 1 for a draw

On neutral ground the advantage is 0, and the league learns nothing about it.

These ratings compare the clubs of one country: each season starts from a top tier whose mean was 1500. `europe/` puts
them on one scale.
"""

import math
from typing import ClassVar

import numpy as np

from matchweek.ratings.arrays import Floats, Ints, MatchTable, take
from matchweek.ratings.membership import ALL_SEEN_AFTER, NO_ROW, Arrival, Entrants, Fixtures, Membership
from matchweek.ratings.system import RatingState, RatingSystem, Step, for_both

# Round figures, not fitted.
START = 1500.0
K = 16.0  # with the mean of sqrt(margin), close to the 20 that ClubElo exchanges in a match
HOME_ADVANTAGE = 60.0  # home sides take about 58% of the points on offer, counting a draw as half
HOME_ADVANTAGE_RATE = 0.04  # of the home sides' net gain: a memory of about two seasons
TIER_GAP = 170.0  # between the means of neighbouring tiers when the second comes on record
NEWCOMER_GAP = 70.0  # below the league's mean: about where promoted clubs finish
ELO_PER_GOAL = 200.0  # the gap that goes with a margin of one goal
# Favourites win by more, so a bare margin bonus would inflate them. This takes 8% off at a lead of 200.
MARGIN_DAMPING = 2200.0


def expected_result(gap: Floats) -> Floats:
    """The share of the match that a side `gap` points ahead should take, a draw counting half."""
    return np.asarray(1 / (1 + np.exp(gap * (-math.log(10) / 400))))


class Elo(RatingSystem):
    """A member's state is its rating, and a league season's is its home advantage."""

    columns: ClassVar[tuple[str, ...]] = ("elo",)
    inputs: ClassVar[tuple[str, ...]] = (*for_both("elo"), "elo_home_advantage")
    league_shape = ()

    def start_league(self, state: RatingState, membership: Membership, league: int) -> None:
        leagues = membership.leagues
        earlier = np.flatnonzero((leagues.id == leagues.id[league]) & (leagues.clubs > 0))
        state.leagues[league] = state.leagues[earlier[-1]] if len(earlier) else HOME_ADVANTAGE

    def start_members(self, state: RatingState, membership: Membership, entrants: Entrants) -> None:
        rated = entrants.origin != NO_ROW
        state.members[entrants.member[rated]] = _carried_over(state, membership, entrants.origin[rated])
        unrated = entrants.member[~rated]
        leagues = membership.members.league[unrated]
        for league in set(leagues.tolist()):
            alike = unrated[leagues == league]  # a league season's unrated clubs have all arrived in the same way
            state.members[alike] = _first_rating(state, membership, alike[0])

    def preview(self, state: RatingState, membership: Membership, fixtures: Fixtures) -> Floats:
        advantage = np.where(fixtures.is_neutral, 0.0, state.leagues[fixtures.league])
        return np.concatenate([state.members[fixtures.member], advantage[:, None]], axis=1)

    def observations(self, matches: MatchTable) -> Floats:
        """The winner (1 for home, 0 for a draw, -1 for away), the home side's result, and the margin's bonus."""
        margin = matches.goals[:, 0] - matches.goals[:, 1]
        return np.column_stack([np.sign(margin), (np.sign(margin) + 1) / 2, np.sqrt(np.maximum(np.abs(margin), 1))])

    def play(self, state: RatingState, membership: Membership, step: Step, observed: Floats) -> Floats:
        before = self.preview(state, membership, step.fixtures)
        home, away, advantage = before.T
        winner, result, bonus = observed.T
        gap = home + advantage - away
        winners_lead = np.maximum(winner * gap, -MARGIN_DAMPING / 2)
        gain = K * MARGIN_DAMPING * bonus / (MARGIN_DAMPING + winners_lead) * (result - expected_result(gap))
        state.members[step.fixtures.member] += step.club_totals(np.array([gain, -gain]).T)
        hosts_gain = np.where(step.fixtures.is_neutral, 0.0, gain)
        state.leagues[step.fixtures.league] += HOME_ADVANTAGE_RATE * step.league_totals(hosts_gain)
        return before


def _carried_over(state: RatingState, membership: Membership, members: Ints) -> Floats:
    """The ratings with which some members start their next season."""
    leagues = membership.members.league[members].tolist()
    inflation = {league: _inflation(state, membership, league) for league in set(leagues)}
    return np.asarray(state.members[members] - [inflation[league] for league in leagues])


def _inflation(state: RatingState, membership: Membership, league: int) -> float:
    """How far a country's highest tier has risen from its starting mean, in the season of one of its leagues.

    Relegated clubs take their losses with them, so without a correction a top tier's mean would rise for ever.
    """
    leagues = membership.leagues
    same_season = (leagues.pool == leagues.pool[league]) & (leagues.season == leagues.season[league])
    under_way = np.flatnonzero(same_season & (leagues.most_played >= ALL_SEEN_AFTER))
    if not len(under_way):
        return 0.0
    top = under_way[leagues.tier[under_way].argmin()]
    ratings = state.members[membership.members_of(top)]
    if not len(ratings):
        return 0.0
    return float(math.fsum(ratings) / len(ratings) - START + TIER_GAP * (leagues.tier[top] - 1))


def _first_rating(state: RatingState, membership: Membership, member: int) -> float:
    """Where an unrated club starts: at the mean of its country's nearest tier with ratings, less the gaps."""
    own = take(membership.leagues, membership.members.league[member])
    rated = np.array(list(membership.latest().values()), np.int64)
    theirs = take(membership.leagues, membership.members.league[rated])
    recent = (theirs.pool == own.pool) & (theirs.season >= own.season - 1)
    if not recent.any():
        return float(START - TIER_GAP * (own.tier - 1))
    nearest = min(np.unique(theirs.tier[recent]), key=lambda tier: abs(tier - own.tier))
    peers = recent & (theirs.tier == nearest)
    ratings = [
        *state.members[rated[peers & (theirs.season >= own.season)]],
        *_carried_over(state, membership, rated[peers & (theirs.season < own.season)]),
    ]
    handicap = NEWCOMER_GAP if membership.members.arrival[member] == Arrival.NEWCOMER else 0.0
    return float(math.fsum(ratings) / len(ratings) - TIER_GAP * (own.tier - nearest) - handicap)
