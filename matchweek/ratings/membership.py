"""Which league each club is in, how it got there and when it last played.

A member is one club in one league season. Members and league seasons are rows of two tables, and every rating
system keeps its state in arrays with the same rows.
"""

from collections.abc import Sequence
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from matchweek.football.rules import Regulations
from matchweek.ratings.arrays import Ints, MatchTable, Table, stack, take

FEWEST_ROUNDS = 26  # fourteen clubs meeting twice; smaller leagues meet three or four times
ALL_SEEN_AFTER = 5  # once a club has played this many matches, every other club of its league has played too
NO_ROW = -1


class Arrival(IntEnum):
    """How a club came to be in its league this season."""

    FOUNDER = 0  # the league's first season on record
    STAYED = 1
    PROMOTED = 2
    RELEGATED = 3
    NEWCOMER = 4  # from a tier that is not on record, so most likely from below


class LeagueSeasons(NamedTuple):
    """A row for each league season."""

    id: NDArray[np.object_]  # the league's
    country: NDArray[np.object_]
    tier: Ints
    season: Ints
    win_points: Ints
    started: Ints  # 1 once its state has been set up
    last_day: Ints  # the ordinal of the day of the league's last match, in this season or the one before; else 0
    clubs: Ints  # how many have played
    most_played: Ints  # by any of them
    clubs_last_season: Ints
    rounds_last_season: Ints  # the median number of matches that a club played


class Members(NamedTuple):
    """A row for each club in each league season. A club's later seasons have later rows."""

    club: Ints
    league: Ints  # its row of LeagueSeasons
    tier: Ints
    arrival: Ints
    played: Ints  # matches this season
    last_day: Ints  # the ordinal of the day of the club's last match; 0 for a club without ratings
    rounds: Ints  # how many matches it will probably have played by the end of the season


class Fixtures(NamedTuple):
    """Some matches with their sides as they stand at the start of the day."""

    day: Ints  # [match]
    league: Ints  # [match], rows of LeagueSeasons
    member: Ints  # [match, side], rows of Members
    sides: Members  # those rows: each column is by [match, side]


class Entrants(NamedTuple):
    """Members that are about to play their first match."""

    member: Ints
    origin: Ints  # the same club's row of last season, or NO_ROW


def _table(kind: type[Table], count: int, **known: Sequence[Any]) -> Table:
    """A table with these columns, and zeros in the others."""
    names: tuple[str, ...] = kind._fields  # type: ignore[attr-defined]
    types = {"id": object, "country": object}
    return kind(*(np.array(known.get(name, [0] * count), types.get(name, np.int64)) for name in names))


class Membership(NamedTuple):
    """The league seasons and members of one or more countries."""

    leagues: LeagueSeasons
    members: Members

    @classmethod
    def from_lists(cls, leagues: dict[str, list[Any]], members: dict[str, list[Any]]) -> "Membership":
        return cls(_table(LeagueSeasons, 0, **leagues), _table(Members, 0, **members))

    def to_lists(self) -> list[dict[str, list[Any]]]:
        return [{name: column.tolist() for name, column in table._asdict().items()} for table in self]

    def joined(self, other: "Membership") -> "Membership":
        """This one's rows followed by the other's."""
        renumbered = other.members._replace(league=other.members.league + len(self.leagues.id))
        return Membership(stack([self.leagues, other.leagues]), stack([self.members, renumbered]))

    def only(self, kept: NDArray[np.bool_]) -> "Membership":
        """A copy with the league seasons of a mask, and their members."""
        members = take(self.members, kept[self.members.league])
        return Membership(take(self.leagues, kept), members._replace(league=(kept.cumsum() - 1)[members.league]))

    def latest(self) -> dict[int, int]:
        """For each club, the row of the latest season in which it has played."""
        rows = np.flatnonzero(self.members.played)
        return dict(zip(self.members.club[rows].tolist(), rows.tolist(), strict=True))

    def members_of(self, league: int) -> Ints:
        """The rows of a league season's members that have played."""
        return np.flatnonzero((self.members.league == league) & (self.members.played > 0))

    def season_before(self, league: int) -> int | None:
        """The row of the same league's previous season, if any of it was played."""
        leagues = self.leagues
        is_before = (leagues.id == leagues.id[league]) & (leagues.season == leagues.season[league] - 1)
        return next(iter(np.flatnonzero(is_before & (leagues.clubs > 0)).tolist()), None)

    def enrolled(
        self, matches: MatchTable, regulations: Regulations, *, in_turn: bool
    ) -> tuple["Membership", Ints, Ints]:
        """A copy with blank rows for whatever is new in these matches, then each match's league season and members.

        A club's first match of a season decides its league, so a play-off against another tier or a match left over
        from last season moves nobody. Unless they are played `in_turn`, each match is treated as the next one.
        """
        known = zip(self.leagues.id.tolist(), self.leagues.season.tolist(), strict=True)
        league_rows = {key: row for row, key in enumerate(known)}
        keys = zip(matches.league.tolist(), matches.season.tolist(), strict=True)
        league = np.array([league_rows.setdefault(key, len(league_rows)) for key in keys], np.int64)

        latest, season_of = self.latest(), self.leagues.season[self.members.league].tolist()
        member, first_sides = [], []
        sides = zip(matches.clubs.ravel().tolist(), matches.season.repeat(2).tolist(), strict=True)
        for side, (club, season) in enumerate(sides):
            row = latest.get(club)
            if row is None or season > season_of[row]:
                row = len(season_of)
                season_of.append(season)
                first_sides.append(side)
                if in_turn:
                    latest[club] = row
            member.append(row)

        new = list(league_rows)[len(self.leagues.id) :]
        new_leagues = _table(
            LeagueSeasons,
            len(new),
            id=[league_id for league_id, _ in new],
            season=[season for _, season in new],
            country=[regulations.catalogue[league_id].country for league_id, _ in new],
            tier=[regulations.catalogue[league_id].tier for league_id, _ in new],
            win_points=[regulations.rules(*key).win_points for key in new],
        )
        leagues = stack([self.leagues, new_leagues])
        clubs, joined = matches.clubs.ravel()[first_sides], league.repeat(2)[first_sides]
        members = _table(Members, len(clubs), club=[*clubs], league=[*joined], tier=[*leagues.tier[joined]])
        return Membership(leagues, stack([self.members, members])), league, np.array(member, np.int64).reshape(-1, 2)

    def start_league(self, league: int) -> None:
        """Fill in a league season's blank row."""
        self.leagues.started[league] = 1
        if (before := self.season_before(league)) is not None:
            played = np.sort(self.members.played[self.members_of(before)])
            self.leagues.last_day[league] = self.leagues.last_day[before]
            self.leagues.clubs_last_season[league] = len(played)
            self.leagues.rounds_last_season[league] = played[len(played) // 2]

    def start_members(self, rows: Ints) -> Entrants:
        """Fill in members' blank rows. A club that missed a whole season has another squad, and starts unrated."""
        leagues, members, latest = self.leagues, self.members, self.latest()
        league = members.league[rows]
        origin = np.array([latest.get(club, NO_ROW) for club in members.club[rows].tolist()], np.int64)
        is_rated = (origin != NO_ROW) & (leagues.season[members.league[origin]] == leagues.season[league] - 1)
        climb = members.tier[origin] - members.tier[rows]
        members.arrival[rows] = np.where(
            is_rated,
            np.where(climb > 0, Arrival.PROMOTED, np.where(climb < 0, Arrival.RELEGATED, Arrival.STAYED)),
            np.where(leagues.clubs_last_season[league] > 0, Arrival.NEWCOMER, Arrival.FOUNDER),
        )
        members.last_day[rows] = np.where(is_rated, members.last_day[origin], 0)
        members.rounds[rows] = self._expected_rounds()[league]
        return Entrants(rows, np.where(is_rated, origin, NO_ROW))

    def record(self, fixtures: Fixtures) -> None:
        """Count one day's matches as played."""
        leagues, members = self.leagues, self.members
        rows, league = fixtures.member.ravel(), fixtures.sides.league.ravel()
        np.add.at(members.played, rows, 1)
        np.maximum.at(leagues.most_played, league, members.played[rows])
        leagues.clubs[:] = np.bincount(members.league[members.played > 0], minlength=len(leagues.clubs))
        leagues.last_day[fixtures.league] = fixtures.day
        members.last_day[fixtures.member] = fixtures.day[:, None]
        members.rounds[rows] = self._expected_rounds()[league]

    def _expected_rounds(self) -> Ints:
        """Each league season's length, judged from results alone: a fixture list may not exist, and changes daily."""
        leagues = self.leagues
        clubs = np.maximum(leagues.clubs, leagues.clubs_last_season * (leagues.most_played < ALL_SEEN_AFTER))
        as_last_season = leagues.rounds_last_season * (clubs == leagues.clubs_last_season)
        return np.asarray(np.maximum(np.maximum(2 * (clubs - 1), as_last_season), FEWEST_ROUNDS))
