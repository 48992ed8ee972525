"""A league's tie-breaks, applied to many seasons at once: one for a real table, thousands for a simulation."""

from collections.abc import Sequence
from functools import cached_property
from itertools import takewhile, zip_longest
from typing import Any

import numpy as np
from numpy.typing import NDArray

from matchweek.football.season.rules import Rules
from matchweek.rulebook import Tiebreak

Indices = NDArray[np.intp]
Goals = NDArray[np.int8]  # [run, match]
ByClub = NDArray[Any]  # [run, club]

_NEXT_TO_NOTHING = 0.001


class Results:
    """A season's results in each run of a simulation. A real table is a single run.

    Every run has the same matches and its own scores. `counted` is false for a match that a run leaves out. The
    first `settled` matches are the same in every run, and so are added up only once. `forfeited` says by
    [side, match] whether a match was awarded against its home and its away club, and may stop short of the last match.
    """

    def __init__(
        self,
        clubs: int,
        home: Indices,
        away: Indices,
        home_goals: Goals,
        away_goals: Goals,
        counted: NDArray[np.bool_] | None = None,
        settled: int = 0,
        forfeited: NDArray[np.bool_] | None = None,
    ) -> None:
        self.forfeited = np.zeros((2, len(home)), np.bool_)
        if forfeited is not None:
            self.forfeited[:, : forfeited.shape[1]] = forfeited
        self.clubs, self.home, self.away, self.counted = clubs, home, away, counted
        self.home_goals, self.away_goals, self._settled = home_goals, away_goals, settled
        self._hosts, self._visitors = (np.eye(clubs, dtype=np.float32)[side] for side in (home, away))

    def _sum(self, values: NDArray[Any], *sides: NDArray[np.float32]) -> list[ByClub]:
        """Return the totals by club of a figure per match, once for each matrix of [match, club] in `sides`."""
        counted = values if self.counted is None else values * self.counted
        by_club, first = np.hstack(sides), self._settled
        totals = counted[:, first:].astype(np.float32) @ by_club[first:]
        totals += counted[:1, :first].astype(np.float32) @ by_club[:first]
        return np.hsplit(totals, len(sides))

    @cached_property
    def played(self) -> ByClub:
        shape = self.home_goals.shape if self.counted is not None else (1, len(self.home))
        return self._sum(np.ones(shape, bool), self._hosts + self._visitors)[0]

    @cached_property
    def _wins(self) -> dict[str, ByClub]:
        home_wins, away_wins = self.home_goals > self.away_goals, self.home_goals < self.away_goals
        awarded = np.flatnonzero(self.forfeited.any(axis=0))
        home_wins[:, awarded], away_wins[:, awarded] = ~self.forfeited[:, awarded]
        home_won, away_lost = self._sum(home_wins, self._hosts, self._visitors)
        home_lost, away_won = self._sum(away_wins, self._hosts, self._visitors)
        lost_by_both = self.forfeited.all(axis=0)
        home_lost = home_lost + lost_by_both @ self._hosts
        away_lost = away_lost + lost_by_both @ self._visitors
        return {"wins": home_won + away_won, "losses": home_lost + away_lost, "away_wins": away_won}

    @cached_property
    def _goals(self) -> dict[str, ByClub]:
        home_for, away_against = self._sum(self.home_goals, self._hosts, self._visitors)
        home_against, away_for = self._sum(self.away_goals, self._hosts, self._visitors)
        return {
            "goals_for": home_for + away_for,
            "goals_against": home_against + away_against,
            "goal_difference": home_for + away_for - home_against - away_against,
            "away_goals": away_for,
            "away_goal_difference": away_for - away_against,
        }

    def total(self, name: str) -> ByClub:
        """Return each club's figure for a tie-break that is not head-to-head, or its losses."""
        if name.startswith("opponents_"):
            own = name.removeprefix("opponents_")
            meetings = self._hosts.T @ self._visitors
            return np.asarray((self.points(Rules()) if own == "points" else self.total(own)) @ (meetings + meetings.T))
        if name == "goal_average":  # a club that has conceded nothing is ahead of any that has
            return np.asarray(self._goals["goals_for"] / np.maximum(self._goals["goals_against"], _NEXT_TO_NOTHING))
        return self._wins[name] if name in self._wins else self._goals[name]

    def points(self, rules: Rules) -> ByClub:
        wins = self.total("wins")
        draws = self.played - wins - self.total("losses")
        forfeits = self.forfeited[0] @ self._hosts + self.forfeited[1] @ self._visitors
        return np.asarray(rules.win_points * wins + rules.draw_points * draws + rules.forfeit_points * forfeits)

    def head_to_head(self, group: ByClub, rules: Rules) -> dict[str, ByClub]:
        """Return the totals over just the matches between clubs of one group."""
        by_club = np.ascontiguousarray(group.T)
        among = by_club[self.home] == by_club[self.away]  # [match, run]
        match, run = np.divmod(np.flatnonzero(among if self.counted is None else among & self.counted.T), len(group))
        scored, conceded = self.home_goals[run, match].astype(int), self.away_goals[run, match].astype(int)
        cells = np.concatenate([run * self.clubs + self.home[match], run * self.clubs + self.away[match]])
        ours, theirs = np.concatenate([scored, conceded]), np.concatenate([conceded, scored])
        we_forfeited, they_forfeited = self.forfeited[:, match].ravel(), self.forfeited[::-1, match].ravel()
        points = np.select(
            [we_forfeited, they_forfeited | (ours > theirs), ours == theirs],
            [rules.forfeit_points, rules.win_points, rules.draw_points],
        )
        figures = {
            "h2h_played": np.ones(len(cells)),
            "h2h_points": points,
            "h2h_goal_difference": ours - theirs,
            "h2h_goals_for": ours,
            "h2h_away_goals": np.concatenate([np.zeros_like(scored), conceded]),
        }
        return {name: np.bincount(cells, values, group.size).reshape(group.shape) for name, values in figures.items()}


def rank(results: Results, rules: Rules, leading: Sequence[ByClub], lots: ByClub) -> Indices:
    """Return the clubs in finishing order, for each run.

    `leading` is what decides before any tie-break, such as points, and `lots` what decides after them all. Higher is
    better in both. A mini-table is drawn up once, among the clubs level on everything before it.
    """
    overall = list(takewhile(lambda name: not name.startswith("h2h"), rules.tiebreaks))
    keys = [*leading, *map(results.total, overall)]
    if len(overall) < len(rules.tiebreaks):
        # By [club, club, run], as NumPy is fastest along a long last axis.
        level = np.ones((results.clubs, results.clubs, len(lots)), bool)
        for key in keys:
            by_club = np.ascontiguousarray(key.T)
            level &= by_club[:, None] == by_club
        last_level_club = (level * np.arange(results.clubs, dtype=np.uint8)[:, None]).max(axis=1)
        among = results.head_to_head(last_level_club.T, rules)
        size = level.sum(axis=1, dtype=np.int16).T
        meetings_left = among["h2h_played"] < (size - 1) * rules.legs
        early = (level & meetings_left.T).any(axis=1).T if meetings_left.any() else meetings_left

        def figure(name: Tiebreak | None) -> ByClub | int:
            if name is None:
                return 0
            return among[name] if name in among else results.total(name)

        usual = rules.tiebreaks[len(overall) :]
        for names in zip_longest(rules.early_tiebreaks or usual, rules.pair_tiebreaks or usual, usual):
            if_early, if_pair, otherwise = map(figure, names)
            keys.append(np.where(early, if_early, np.where(size == 2, if_pair, otherwise)))
    return _sorted_by(keys, lots)


def _sorted_by(keys: Sequence[ByClub], lots: ByClub) -> Indices:
    """Return the clubs in order for each run, highest first: by the first of the keys, then the next, and last by lots.

    Sorting takes a pass for each key, so keys of whole numbers are first joined, like the digits of one number.
    """
    joined: list[ByClub] = []
    room = 0  # how many values a key can have and still be joined to the last
    for key in keys:
        whole = key.astype(np.int64)
        if (whole != key).any():
            joined.append(key)
            room = 0
            continue
        whole -= whole.min()
        values = int(whole.max()) + 1
        if values <= room:
            joined[-1] = joined[-1] * values + whole
            room //= values
        else:
            joined.append(whole)
            room = np.iinfo(np.int64).max // values
    return np.lexsort([-np.broadcast_to(key, lots.shape) for key in (lots, *reversed(joined))])


def rank_across_groups(results: Results, rules: Rules, points: ByClub, groups: Indices, lots: ByClub) -> Indices:
    """Return the clubs of several groups in one order, for each run: the winners, then the runners-up, and so on.

    `groups` has each club's, from 0. Clubs with the same place in their groups go by points and goals.
    """
    group_by_group = positions(rank(results, rules, [-groups[None], points], lots))
    clubs_in_earlier_groups = (groups[None] < groups[:, None]).sum(axis=1)
    place_in_group = group_by_group - clubs_in_earlier_groups
    return _sorted_by([-place_in_group, points, results.total("goal_difference"), results.total("goals_for")], lots)


def positions(order: Indices) -> Indices:
    """Return each club's place, from 0, given the clubs in order."""
    places = np.empty_like(order)
    np.put_along_axis(places, order, np.arange(order.shape[1]), axis=1)
    return places
