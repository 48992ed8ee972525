"""The stored ratings after league matches, and those matches' results, read as plain columns for speed."""

import datetime as dt
import json
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sqlmodel import Session

from matchweek.football.records import Stage
from matchweek.ratings.arrays import Floats, Ints
from matchweek.ratings.pool import COLUMNS
from matchweek.store.derived import prematch
from matchweek.store.rows import day_ordinal, marks, query, query_array

ELO_INPUTS = ("home_elo", "away_elo", "elo_home_advantage")
# Those of a club's COLUMNS that its Elo and its strength on the European scale come from.
_PLACED_COLUMNS = ("elo", "league_strength", "below_top_tier")
_DAY = day_ordinal("m.date")


class RatedSides(NamedTuple):
    """Some sides of matches, a row for each, with the club's ratings after the match."""

    match: Ints
    club: Ints
    ratings: Floats


class ShownResults(NamedTuple):
    """The few facts of played matches that are shown beside a rating, a row for each. Home is the first side."""

    league: NDArray[np.object_]
    season: Ints
    day: Ints  # as an ordinal
    clubs: Ints  # [match, side]
    goals: Ints  # [match, side]
    is_neutral: NDArray[np.bool_]


class RatedMatches(NamedTuple):
    """Some matches with the ratings around them, a row for each. An axis of sides has home first."""

    id: Ints
    league: NDArray[np.str_]
    season: Ints
    day: Ints  # as an ordinal
    clubs: Ints  # [match, side]
    goals: Floats  # [match, side]
    is_playoff: NDArray[np.bool_]
    is_neutral: NDArray[np.bool_]
    before: NDArray[np.float32]  # [match, ELO_INPUTS]
    after: Floats  # [match, side, COLUMNS]; only what gives Elo and strength need be filled in


def rated_matches(session: Session, league: str, first: dt.date, last: dt.date) -> RatedMatches:
    """A league's matches between two days that have stored ratings."""
    placed = [f"{side}.{name}" for side in ("home", "away") for name in _PLACED_COLUMNS]
    sql = f"""SELECT m.id, m.season, {_DAY}, m.home_id, m.away_id,
              m.home_goals, m.away_goals, m.stage = ?, coalesce(m.neutral, 0), {", ".join(placed)}
              FROM league_match m
              CROSS JOIN rating home ON home.match_id = m.id AND home.club_id = m.home_id
              CROSS JOIN rating away ON away.match_id = m.id AND away.club_id = m.away_id
              WHERE m.league = ? AND m.date BETWEEN ? AND ?"""
    cells = query_array(session, np.float64, sql, Stage.PLAYOFF.value, league, first.isoformat(), last.isoformat())
    ids, seasons, days, homes, aways = cells[:, :5].T.astype(np.int64)
    is_playoff, is_neutral = cells[:, 7:9].T > 0
    after = np.full((len(cells), 2, len(COLUMNS)), np.nan)
    after[..., [COLUMNS.index(name) for name in _PLACED_COLUMNS]] = cells[:, 9:].reshape(-1, 2, len(_PLACED_COLUMNS))
    return RatedMatches(
        id=ids,
        league=np.full(len(cells), league),
        season=seasons,
        day=days,
        clubs=np.column_stack([homes, aways]),
        goals=cells[:, 5:7],
        is_playoff=is_playoff,
        is_neutral=is_neutral,
        before=prematch.of_matches(session, ids, ELO_INPUTS),
        after=after,
    )


def rated_sides(
    session: Session, leagues: Sequence[str], clubs: Collection[int], first: dt.date, last: dt.date
) -> RatedSides:
    """The stored COLUMNS of some clubs, or with none named of all, after these leagues' matches between two days."""
    selected = ["r.match_id", "r.club_id", *(f"r.{name}" for name in COLUMNS)]
    cells = _of_sides(session, selected, leagues, clubs, first, last)
    return RatedSides(cells[:, 0].astype(np.int64), cells[:, 1].astype(np.int64), cells[:, 2:])


def side_keys(session: Session, leagues: Sequence[str], clubs: Collection[int], first: dt.date, last: dt.date) -> Ints:
    """The club, the day as an ordinal and the match of each of the `rated_sides`, without reading its ratings."""
    return _of_sides(session, ["r.club_id", _DAY, "r.match_id"], leagues, clubs, first, last).astype(np.int64)


def _of_sides(
    session: Session,
    cells: Sequence[str],
    leagues: Sequence[str],
    clubs: Collection[int],
    first: dt.date,
    last: dt.date,
) -> Floats:
    """Some cells of the rating `r` and its match `m`, for each of the `rated_sides`."""
    # CROSS JOIN fixes the order of the tables, so that a few clubs are found by their own index.
    tables = "rating r CROSS JOIN league_match m" if clubs else "league_match m CROSS JOIN rating r"
    of_clubs = f"AND r.club_id IN ({marks(clubs)})" if clubs else ""
    sql = f"""SELECT {", ".join(cells)} FROM {tables}
              ON m.id = r.match_id WHERE m.league IN ({marks(leagues)}) AND m.date BETWEEN ? AND ? {of_clubs}"""
    return query_array(session, np.float64, sql, *leagues, first.isoformat(), last.isoformat(), *clubs)


def match_ids(session: Session, leagues: Sequence[str]) -> list[int]:
    """The id of every match in some leagues or cups."""
    sql = f"SELECT id FROM league_match WHERE league IN ({marks(leagues)})"
    return [match_id for (match_id,) in query(session, sql, *leagues)]


def results(session: Session, ids: Ints) -> ShownResults:
    """The results of the matches with these ids, in the same order. One that is asked for twice is read once."""
    distinct, places = np.unique(ids, return_inverse=True)
    sql = f"""SELECT league, season, {_DAY}, home_id, away_id, home_goals, away_goals, coalesce(neutral, 0)
              FROM json_each(?) wanted CROSS JOIN league_match m ON m.id = wanted.value"""
    cells = query_array(session, object, sql, json.dumps(distinct.tolist()))
    seasons, days, *sides, is_neutral = cells[:, 1:].astype(np.int64)[places].T
    clubs, goals = np.column_stack(sides[:2]), np.column_stack(sides[2:])
    return ShownResults(cells[places, 0], seasons, days, clubs, goals, is_neutral > 0)
