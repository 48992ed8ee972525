"""Matches, as derived from claims."""

import datetime as dt
from collections.abc import Sequence

from sqlmodel import Session

from matchweek.football.competitions import result_known_at
from matchweek.football.records import Match, Stage, Status
from matchweek.football.resolving import carry_ids
from matchweek.store import clubs
from matchweek.store.rows import FACTS, Cells, execute, fact_cells, facts_of, insert, instant_cell, marks, query

_COLUMNS = (*FACTS, "id", "league", "season", "home_id", "away_id", "stage")
_STAGES = {stage.value: stage for stage in Stage}
SELECTED = ", ".join(f"m.{column}" for column in _COLUMNS)


def match_of(row: Cells) -> Match:
    """From a row that starts with `SELECTED`."""
    match_id, league, season, home, away, stage = row[len(FACTS) : len(_COLUMNS)]
    date, outcome, figures = facts_of(row)
    return Match._make((match_id, league, season, date, home, away, *outcome, _STAGES[stage], *figures))


def _select(session: Session, where: str, *values: object) -> list[Match]:
    # Without the plus, SQLite finds one season by walking the league's whole history in date order.
    sql = f"SELECT {SELECTED} FROM league_match m WHERE {where} ORDER BY +date, kickoff, league, id"
    return [match_of(row) for row in query(session, sql, *values)]


def of_season(session: Session, league: str, season: int) -> list[Match]:
    return _select(session, "NOT withdrawn AND league = ? AND season = ?", league, season)


def between(
    session: Session, leagues: Sequence[str], first: dt.date = dt.date.min, last: dt.date = dt.date.max
) -> list[Match]:
    where = f"NOT withdrawn AND league IN ({marks(leagues)}) AND date BETWEEN ? AND ?"
    return _select(session, where, *leagues, first.isoformat(), last.isoformat())


def seasons(session: Session, league: str) -> list[int]:
    sql = """SELECT season FROM league_season s WHERE league = ? AND EXISTS
             (SELECT 1 FROM league_match m WHERE m.league = s.league AND m.season = s.season AND NOT withdrawn)
             ORDER BY season"""
    return [season for (season,) in query(session, sql, league)]


def latest_league(session: Session, club: int, leagues: Sequence[str], last_season: int) -> tuple[str, int] | None:
    """The league and season in which a club last had a regular match, up to `last_season`."""
    sql = f"""SELECT league, season FROM league_match WHERE NOT withdrawn AND ? IN (home_id, away_id)
              AND league IN ({marks(leagues)}) AND season <= ? ORDER BY stage = 'playoff', season DESC LIMIT 1"""
    return next(((league, season) for league, season in query(session, sql, club, *leagues, last_season)), None)


def first_result_known(
    session: Session, leagues: Sequence[str], start: dt.datetime, end: dt.datetime
) -> dt.date | None:
    """The earliest day with a result that becomes known after `start` and by `end`."""
    sql = f"""SELECT min(date) FROM league_match INDEXED BY ix_league_match_known_at
              WHERE known_at > ? AND known_at <= ? AND NOT withdrawn AND league IN ({marks(leagues)})"""
    day = query(session, sql, instant_cell(start), instant_cell(end), *leagues)[0][0]
    return dt.date.fromisoformat(day) if day else None


def save_season(session: Session, league: str, season: int, matches: Sequence[Match]) -> dt.date | None:
    """Store a season's matches under the ids they had. Returns the first day whose ratings this changes."""
    listed = {match.id: match for match in of_season(session, league, season)}
    withdrawn = _select(session, "withdrawn AND league = ? AND season = ?", league, season)
    merged = clubs.redirects(session)

    def redirected(match: Match) -> Match:
        if match.home not in merged and match.away not in merged:
            return match
        return match._replace(home=merged.get(match.home, match.home), away=merged.get(match.away, match.away))

    matches = carry_ids([*map(redirected, [*listed.values(), *withdrawn])], matches)
    changed = [match for match in matches if listed.get(match.id) != match]
    rows = [
        (
            *fact_cells(match),
            *(match.id or None, league, season, match.home, match.away, match.stage.value),
            *(instant_cell(result_known_at(match)) if match.has_result else None, 0, None),
        )
        for match in changed
    ]
    columns = (*_COLUMNS, "known_at", "withdrawn", "replaced_by")
    updates = ", ".join(f"{column} = excluded.{column}" for column in columns if column != "id")
    insert(session, "league_match", columns, rows, f"ON CONFLICT DO UPDATE SET {updates}")

    kept = {match.id for match in matches}
    gone = [match for match in listed.values() if match.id not in kept]
    for match in map(redirected, gone):
        same = [other for other in matches if other.id and (other.home, other.away) == (match.home, match.away)]
        nearest = min(same, key=lambda other: abs(other.date - match.date), default=None)
        sql = "UPDATE league_match SET withdrawn = 1, replaced_by = ? WHERE league = ? AND ? IN (id, replaced_by)"
        execute(session, sql, nearest and nearest.id, league, match.id)

    touched = [*changed, *gone, *(listed[match.id] for match in changed if match.id in listed)]
    return min((match.date for match in touched if match.status is Status.PLAYED), default=None)
