"""The ratings of every system for the clubs of one or more countries, updated a day at a time.

Many leagues are rated in each step (see `steps.py`). A country's ratings are the same to the last bit whichever other
countries share the pool.
"""

import datetime as dt
import io
import json
import math
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from matchweek.football.competitions import Catalogue
from matchweek.football.records import Match
from matchweek.football.season.rules import Regulations
from matchweek.ratings import races
from matchweek.ratings.arrays import Floats, Ints, MatchTable, football_years, rounded, stack, take
from matchweek.ratings.cup_ties import CupFixture, with_cup_loads
from matchweek.ratings.elo import Elo
from matchweek.ratings.form import Form
from matchweek.ratings.last_five import LastFive
from matchweek.ratings.membership import Fixtures, Membership
from matchweek.ratings.stakes import Stakes
from matchweek.ratings.steps import step_numbers
from matchweek.ratings.strengths.system import Strengths
from matchweek.ratings.system import RatingState, RatingSystem, Step

SYSTEMS: tuple[RatingSystem, ...] = (Elo(), Form(), LastFive(), Strengths(), Stakes())
COLUMNS: tuple[str, ...] = tuple(name for system in SYSTEMS for name in system.columns)
INPUTS: tuple[str, ...] = tuple(name for system in SYSTEMS for name in system.inputs)

_DUMPED = "<f8"  # the same on any machine that a home is moved to

ClubRatings = tuple[float | None, ...]  # one club's COLUMNS


class Rated(NamedTuple):
    """The ratings around some matches, a row for each."""

    prematch: Floats  # [match, INPUTS], at the start of the day
    after: Floats  # [match, side, COLUMNS], at its end


class SeasonMember(NamedTuple):
    """A club in a league season, in which it need not have played yet."""

    club: int
    league: str
    season: int


def as_inputs(prematch: Floats) -> NDArray[np.float32]:
    """Some INPUTS as they are stored, and as the predictor gets them."""
    return rounded(prematch).astype(np.float32)


def club_ratings(row: Floats) -> ClubRatings:
    """A row of COLUMNS with None in place of NaN."""
    return tuple(None if math.isnan(value) else value for value in row.tolist())


def rows_by_pool(matches: MatchTable, catalogue: Catalogue) -> dict[str, Ints]:
    """The row numbers of each pool's matches, in order."""
    leagues, league_of_row = np.unique(matches.league, return_inverse=True)
    pools = np.array([catalogue[league].pool for league in leagues.tolist()])
    return {pool: np.flatnonzero((pools == pool)[league_of_row]) for pool in np.unique(pools).tolist()}


class Pool:
    """The state of every rating system. A country's tiers share it, so a promoted club arrives with its ratings."""

    def __init__(self, regulations: Regulations, systems: Sequence[RatingSystem] = SYSTEMS) -> None:
        self._regulations, self._systems = regulations, systems
        self._membership = Membership.from_lists({}, {})
        self._states = [_blank(system, 0, 0) for system in systems]

    @property
    def last_day(self) -> dt.date | None:
        """The day of the latest match played."""
        days = self._membership.leagues.last_day
        return dt.date.fromordinal(days.max()) if len(days) else None

    def play(self, matches: MatchTable) -> Rated:
        """Update the ratings from every result of some days, and return them in the order of the matches.

        Each country's days must be later than its last. Many days at once give the same bits as one at a time.
        """
        if not len(matches.id):
            return Rated(np.empty((0, len(INPUTS))), np.empty((0, 2, len(COLUMNS))))
        # Ordered by what happened, since ids and the order of arrival differ between two homes with the same data.
        order = np.lexsort((*matches.goals.T[::-1], matches.league, matches.season, matches.day))
        years = football_years(matches.day[order])
        rated = stack([self._play_year(take(matches, order[years == year])) for year in np.unique(years)])
        return take(rated, order.argsort())

    def preview(self, matches: Sequence[Match], ties: Iterable[CupFixture] = ()) -> NDArray[np.float32]:
        """The INPUTS that each match would have if it were the next one played, with these cup ties around it."""
        if not matches:
            return np.empty((0, len(INPUTS)), np.float32)
        unplayed = with_cup_loads(MatchTable.unplayed(matches), ties)
        trial = self._trial()
        fixtures = trial._fixtures(unplayed, *trial._enrol(unplayed, in_turn=False))
        blocks = [system.preview(state, trial._membership, fixtures) for system, state in trial._parts()]
        return as_inputs(np.hstack(blocks))

    def standings(self, entries: Sequence[SeasonMember]) -> Floats:
        """Some clubs' COLUMNS now or, for one that has not yet played in its season, as it would start it."""
        if not entries:
            return np.empty((0, len(COLUMNS)))
        openers = [Match(0, league, season, dt.date.max, club, club) for club, league, season in entries]
        trial = self._trial()
        league, member = trial._enrol(MatchTable.unplayed(openers), in_turn=False)
        trial._start(league, member[:, 0])
        return trial._ratings(member[:, 0])

    def latest_ratings(self, clubs: Iterable[int], since: dt.date) -> dict[int, Floats]:
        """The COLUMNS of some clubs after their last match, for those that have had one on or after a day."""
        latest, last_day = self._membership.latest(), self._membership.members.last_day
        rows = {club: latest[club] for club in clubs if club in latest and last_day[latest[club]] >= since.toordinal()}
        return dict(zip(rows, self._ratings(np.array(list(rows.values()), np.int64)), strict=True))

    def dump(self, pool_id: str) -> bytes:
        """One pool's state: its membership as a line of JSON, then each system's arrays as their bytes."""
        part = self._only(self._membership.leagues.pool == pool_id)
        file = io.BytesIO()
        file.write(json.dumps(part._membership.to_lists(), separators=(",", ":")).encode() + b"\n")
        for array in (array for state in part._states for array in state):
            file.write(array.astype(_DUMPED).tobytes())
        return file.getvalue()

    @classmethod
    def load(cls, regulations: Regulations, *dumps: bytes) -> "Pool":
        """A pool of the countries that were dumped."""
        pool = cls(regulations)
        by_system = [[state] for state in pool._states]
        for file in map(io.BytesIO, dumps):
            membership = Membership.from_lists(*json.loads(file.readline()))
            pool._membership = pool._membership.joined(membership)
            for system, states in zip(pool._systems, by_system, strict=True):
                state = _blank(system, len(membership.leagues.id), len(membership.members.club))
                for array in state:
                    array[...] = np.frombuffer(file.read(array.nbytes), _DUMPED).reshape(array.shape)
                states.append(state)
        pool._states = list(map(stack, by_system))
        return pool

    def _parts(self) -> list[tuple[RatingSystem, RatingState]]:
        return list(zip(self._systems, self._states, strict=True))

    def _ratings(self, rows: Ints) -> Floats:
        """The COLUMNS of some members."""
        league = self._membership.members.league[rows]
        columns = [system.ratings(state.members[rows], state.leagues[league]) for system, state in self._parts()]
        return rounded(np.hstack(columns))

    def _only(self, leagues: NDArray[np.bool_]) -> "Pool":
        """A copy with the league seasons of a mask."""
        part, members = Pool(self._regulations, self._systems), leagues[self._membership.members.league]
        part._membership = self._membership.only(leagues)
        part._states = [RatingState(state.leagues[leagues], state.members[members]) for state in self._states]
        return part

    def _trial(self) -> "Pool":
        """A pool that shares this one's state until matches are enrolled in it, which makes a copy."""
        trial = Pool(self._regulations, self._systems)
        trial._membership, trial._states = self._membership, self._states
        return trial

    def _enrol(self, matches: MatchTable, *, in_turn: bool) -> tuple[Ints, Ints]:
        """Replace the state by a copy with room for what is new. Returns each match's league season and members."""
        old = self._membership
        new, league, member = old.enrolled(matches, self._regulations, in_turn=in_turn)
        added = len(new.leagues.id) - len(old.leagues.id), len(new.members.club) - len(old.members.club)
        self._membership = new
        self._states = [stack([state, _blank(system, *added)]) for system, state in self._parts()]
        return league, member

    def _start(self, league: Ints, member: Ints) -> None:
        """Set the state of any of these league seasons and members that has not played."""
        membership = self._membership
        started = membership.leagues.started[league]
        if not started.all():
            for row in np.unique(league[started == 0]).tolist():
                membership.start_league(row)
                for system, state in self._parts():
                    system.start_league(state, membership, row)
        played = membership.members.played[member]
        if not played.all():
            entrants = membership.start_members(np.unique(member[played == 0]))
            for system, state in self._parts():
                system.start_members(state, membership, entrants)

    def _fixtures(self, matches: MatchTable, league: Ints, member: Ints) -> Fixtures:
        """The matches as systems see them, after starting any league season or member that has not played."""
        self._start(league, member)
        membership = self._membership
        sides = take(membership.members, member)
        remaining = np.maximum(sides.rounds - sides.league_played, 0) * ~matches.is_playoff[:, None]
        return Fixtures(
            day=matches.day,
            league=league,
            member=member,
            sides=sides,
            remaining=remaining,
            cushions=races.cushions(membership, member),
            cup_load=matches.cup_load,
            is_neutral=matches.is_neutral,
            in_league=membership.leagues.id[league] == matches.league,
        )

    def _play_year(self, matches: MatchTable) -> Rated:
        """`play` for matches in date order, with no 1 July between them."""
        for pool_id, rows in rows_by_pool(matches, self._regulations.catalogue).items():
            self._move_on(pool_id, int(matches.day[rows[0]]), int(matches.season[rows[0]]))
        league, member = self._enrol(matches, in_turn=True)
        steps = step_numbers(self._membership, matches.day, league, member)
        order = steps.argsort(kind="stable")
        matches, league, member = take(matches, order), league[order], member[order]

        parts, membership = self._parts(), self._membership
        observed = [system.observations(matches) for system in self._systems]
        before: list[list[Floats]] = [[] for _ in parts]
        after: list[list[Floats]] = [[] for _ in parts]
        for start, stop in pairwise([0, *np.bincount(steps).cumsum().tolist()]):
            todays = take(matches, slice(start, stop))
            step = Step(self._fixtures(todays, league[start:stop], member[start:stop]))
            for number, (system, state) in enumerate(parts):
                before[number].append(system.play(state, membership, step, observed[number][start:stop]))
                after[number].append(state.members.take(step.fixtures.member.ravel(), axis=0))
            membership.record(step.fixtures, todays.goals)

        own_league = membership.members.league[member.ravel()]
        ratings = [
            system.ratings(np.concatenate(rows), state.leagues[own_league])
            for (system, state), rows in zip(parts, after, strict=True)
        ]
        shown = rounded(np.hstack(ratings)).reshape(len(order), 2, -1)
        rated = Rated(np.hstack([*map(np.concatenate, before)]), shown)
        return take(rated, order.argsort())

    def _move_on(self, pool_id: str, day: int, season: int) -> None:
        """Get ready for a pool's next match. The first after a 1 July drops the seasons before last.

        So the state stays the same size however long the history. A league's latest season always stays, since its
        home advantage carries on after any gap.
        """
        leagues = self._membership.leagues
        own = leagues.pool == pool_id
        if not own.any():
            return
        last_day = int(leagues.last_day[own].max())
        if day <= last_day:
            date, last_date = dt.date.fromordinal(day), dt.date.fromordinal(last_day)
            raise ValueError(f"{date} is not after {last_date}, the last day played")
        if np.ptp(football_years(np.array([last_day, day]))):
            kept = ~own | (leagues.season >= season - 1)
            kept[list({league: row for row, league in enumerate(leagues.id)}.values())] = True
            recent = self._only(kept)
            self._membership, self._states = recent._membership, recent._states


def _blank(system: RatingSystem, leagues: int, members: int) -> RatingState:
    return RatingState(np.zeros((leagues, *system.league_shape)), np.zeros((members, *system.member_shape)))
