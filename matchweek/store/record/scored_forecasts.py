"""Reading just the forecasts that are scored, out of a record that has several for each match and grows for ever."""

import datetime as dt
import json
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from sqlmodel import Session

from matchweek.predictor.forecast import Level
from matchweek.store.rows import instant_cell, instant_of, query


class ScoredForecast(NamedTuple):
    """The figures of a published forecast that the track record needs."""

    made_at: dt.datetime
    model_id: int
    level: Level
    chances: Sequence[float]  # home, draw, away and over 2.5
    without_odds: Sequence[float]  # home, draw and away


def first_live_time(session: Session) -> dt.datetime | None:
    """When the earliest live forecast was made."""
    ((made_at,),) = query(session, "SELECT min(made_at) FROM forecast WHERE live")
    return instant_of(made_at) if made_at else None


def counts_by_season(session: Session) -> dict[tuple[str, int], int]:
    """The number of forecasts, live or not, of each season that has any, by league and season."""
    sql = """SELECT league, season, sum(forecasts)
             FROM (SELECT match_id, count(*) AS forecasts FROM forecast GROUP BY match_id)
             CROSS JOIN league_match ON id = match_id GROUP BY league, season"""
    return {(league, season): count for league, season, count in query(session, sql)}


def last_in_time(session: Session, deadlines: Mapping[int, dt.datetime]) -> dict[int, ScoredForecast]:
    """The last live forecast that each match had before its deadline, both by the match's present id."""
    cells = {deadline: instant_cell(deadline) for deadline in set(deadlines.values())}
    wanted = json.dumps({match: cells[deadline] for match, deadline in deadlines.items()})
    # A forecast with odds directly follows the same one without them. Of merged matches, the latest row wins.
    sql = """WITH wanted AS MATERIALIZED (SELECT CAST(key AS INTEGER) AS id, value AS deadline FROM json_each(?)),
             known_as AS (
                 SELECT id, id AS match_id, deadline FROM wanted
                 UNION ALL
                 SELECT w.id, m.id, deadline
                 FROM (SELECT DISTINCT league FROM wanted CROSS JOIN league_match USING (id))
                 CROSS JOIN league_match m USING (league) CROSS JOIN wanted w ON w.id = m.replaced_by
                 WHERE m.replaced_by IS NOT NULL
             )
             SELECT k.id, f.made_at, f.model_id, f.level, f.p_home, f.p_draw, f.p_away, f.p_over,
                    coalesce(lower.p_home, f.p_home), coalesce(lower.p_draw, f.p_draw), coalesce(lower.p_away, f.p_away)
             FROM known_as k
             CROSS JOIN forecast f ON f.id = (
                 SELECT id FROM forecast WHERE match_id = k.match_id AND live AND best AND made_at < k.deadline
                 ORDER BY made_at DESC, id DESC LIMIT 1
             )
             LEFT JOIN forecast lower ON lower.id = f.id - 1 AND NOT lower.best
             ORDER BY f.made_at, f.id"""
    levels = {level.value: level for level in Level}
    return {
        row[0]: ScoredForecast(instant_of(row[1]), row[2], levels[row[3]], row[4:8], row[8:])
        for row in query(session, sql, wanted)
    }
