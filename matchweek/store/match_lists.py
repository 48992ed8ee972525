"""Counting and ordering matches inside SQLite, so that a page of a long list is read without the rest."""

import datetime as dt
import json
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic_core import from_json
from sqlmodel import Session

from matchweek.football.records import Prices, Stats
from matchweek.store import matches
from matchweek.store.rows import DETAIL_COLUMNS, FACTS, columns_of, instant_cell, marks, query, query_array, read_back

_KEYS = ("id", "season", "home_id", "away_id")
_COUNTS = ("home_goals", "away_goals", *(name for name in Stats._fields if not name.endswith("_xg")))
_NO_COUNT = -1  # in place of NULL
_TEXTS = ("league", "date", "kickoff", "status", "stage")
# The other columns, in groups that are each read only for the matches that have any of it.
_GROUPS: tuple[tuple[Sequence[str], type], ...] = (
    ([f"odds_{price}" for price in Prices._fields] + ["bet365_home", "bet365_draw", "bet365_away"], np.float64),
    (["closing_home", "closing_draw", "closing_away"], np.float64),
    (["home_xg", "away_xg", "bet365_over", "bet365_under", "closing_over", "closing_under"], np.float64),
    (DETAIL_COLUMNS, object),
)
_WANTED = "FROM json_each(?) wanted CROSS JOIN league_match m ON m.id = wanted.value"
# The fields that come as what they mean, and not as they are stored.
_READ_BACK = ("date", "kickoff", "neutral")


class MatchList:
    """The matches of some leagues or cups: all of them, or only those of some seasons or of one club."""

    def __init__(self, session: Session, leagues: Sequence[str], seasons: Sequence[int], club: int | None) -> None:
        self._session = session
        self._where = f"NOT withdrawn AND league IN ({marks(leagues)})"
        self._values: list[object] = [*leagues]
        if seasons:
            self._where += f" AND season IN ({marks(seasons)})"
            self._values += seasons
        if club is not None:
            self._where += " AND ? IN (home_id, away_id)"
            self._values.append(club)
        sql = f"SELECT season, count(*) FROM league_match WHERE {self._where} GROUP BY league, season"
        counts = query(session, sql, *self._values)
        self.seasons: set[int] = {season for season, _ in counts}  # those that have a match
        self.total: int = sum(count for _, count in counts)

    def ids(self, page: slice, now: dt.datetime) -> list[int]:
        """The ids on a page, in order of day, league, kick-off and home side. An unknown kick-off counts as `now`."""
        places = range(self.total)[page]
        if not places:
            return []
        # Any limit makes SQLite sort in a way that takes twice as long for the whole list.
        limit = f"LIMIT {len(places)} OFFSET {places.start}" if len(places) < self.total else ""
        sql = f"""SELECT m.id FROM league_match m CROSS JOIN club host ON host.id = m.home_id WHERE {self._where}
                  ORDER BY +date, league, coalesce(kickoff, ?), host.name, m.id {limit}"""
        sql = f"SELECT json_group_array(id) FROM ({sql})"
        listed = query(self._session, sql, *self._values, instant_cell(now))[0][0]
        return list(from_json(listed))


def columns_known_at(session: Session, ids: Sequence[int], now: dt.datetime) -> dict[str, NDArray[Any]]:
    """The stored columns of the matches with these ids, in the same order, without what is known only after `now`.

    Ids and seasons are integers, goals, statistics and odds are floats with NaN for NULL, and the rest are objects.
    """
    # A column is read several times as fast in one text as cell by cell, but a decimal could lose digits there.
    flags = ["coalesce(known_at > ?, 0)", *(f"coalesce({', '.join(names)}) NOT NULL" for names, _ in _GROUPS)]
    whole = [*flags, *(f"m.{name}" for name in _KEYS), *(f"coalesce({name}, {_NO_COUNT})" for name in _COUNTS)]
    cells = [*(f"group_concat({cell})" for cell in whole), *(f"json_group_array({name})" for name in _TEXTS)]
    (texts,) = query(session, f"SELECT {', '.join(cells)} {_WANTED}", instant_cell(now), json.dumps(ids))
    numbers = [np.fromstring(text or "", np.int64, sep=",") for text in texts[: len(whole)]]
    is_later, *has_groups = numbers[: len(flags)]
    columns: dict[str, NDArray[Any]] = dict(zip((*_KEYS, *_COUNTS), numbers[len(flags) :], strict=True))
    for name in _COUNTS:
        columns[name] = np.where(columns[name] == _NO_COUNT, np.nan, columns[name])
    for name, text in zip(_TEXTS, texts[len(whole) :], strict=True):
        columns[name] = np.fromiter(from_json(text), object, len(ids))
    by_id = columns["id"].argsort()  # the table is read faster in its own order
    for (names, dtype), has_group in zip(_GROUPS, has_groups, strict=True):
        rows = by_id[has_group[by_id] > 0]
        group: NDArray[Any] = np.full((len(names), len(ids)), np.array(None, dtype))
        sql = f"SELECT {', '.join(names)} {_WANTED}"
        group[:, rows] = query_array(session, dtype, sql, json.dumps(columns["id"][rows].tolist())).T
        columns.update(zip(names, group, strict=True))

    later = np.flatnonzero(is_later)
    if len(later):
        fixtures = columns_of([match.unplayed() for match in matches.with_ids(session, columns["id"][later].tolist())])
        for name in FACTS:
            columns[name][later] = fixtures[name]
    for name in _READ_BACK:
        stored = columns[name].tolist()
        distinct = list(set(stored))
        meanings = dict(zip(distinct, read_back(name, distinct), strict=True))
        columns[name] = np.fromiter(map(meanings.__getitem__, stored), object, len(ids))
    return columns
