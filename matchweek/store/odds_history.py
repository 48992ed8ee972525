"""Season odds: one set for each week's issue, and the latest."""

import datetime as dt
import json
from collections.abc import Sequence
from enum import StrEnum
from itertools import groupby
from typing import Any, NamedTuple

from sqlmodel import Session, col, select

from matchweek.football.tables import Band
from matchweek.predictor.season_odds import ClubOdds, SeasonOdds, Stake
from matchweek.store import clubs, journal
from matchweek.store.rows import execute, query
from matchweek.store.tables import SeasonOddsRow

# Stored weeks are this close to their issue's day even after the report's weekday has been changed.
SAME_WEEK = dt.timedelta(days=3)


class Kind(StrEnum):
    LIVE = "live"
    REPLAY = "replay"
    RECONSTRUCTED = "reconstructed"  # afterwards, from what was known then


class Week(NamedTuple):
    day: dt.date  # of the issue
    kind: Kind
    club_odds: list[ClubOdds]


def _club_odds(values: Sequence[Any]) -> ClubOdds:
    read = ClubOdds(*values)
    return read._replace(chances={Band(band): chance for band, chance in read.chances.items()})


def weeks(session: Session, league: str, season: int) -> list[Week]:
    """Oldest first, under the clubs' present ids."""
    merged = clubs.redirects(session)
    rows = session.exec(
        select(SeasonOddsRow)
        .where(SeasonOddsRow.league == league, SeasonOddsRow.season == season)
        .order_by(col(SeasonOddsRow.week), col(SeasonOddsRow.points_mean).desc())
    )

    def read(row: SeasonOddsRow) -> ClubOdds:
        return _club_odds(
            [merged.get(row.club_id, row.club_id), *(getattr(row, name) for name in ClubOdds._fields[1:])]
        )

    return [
        Week(day, Kind(kind), [*map(read, week)]) for (day, kind), week in groupby(rows, lambda r: (r.week, r.kind))
    ]


def days_stored(session: Session, league: str, season: int) -> set[dt.date]:
    sql = "SELECT DISTINCT week FROM season_outlook WHERE league = ? AND season = ?"
    return {dt.date.fromisoformat(day) for (day,) in query(session, sql, league, season)}


def add_week(session: Session, league: str, season: int, week: Week) -> None:
    for each in week.club_odds:
        values: dict[str, Any] = dict(zip(("club_id", *ClubOdds._fields[1:]), each, strict=True))
        session.add(SeasonOddsRow(league=league, season=season, week=week.day, kind=week.kind, **values))


def forget_reconstructed(session: Session, league: str, season: int) -> None:
    sql = "DELETE FROM season_outlook WHERE league = ? AND season = ? AND kind = ?"
    execute(session, sql, league, season, Kind.RECONSTRUCTED)


def latest(session: Session, league: str, inputs: str) -> SeasonOdds | None:
    """The outlook last worked out for a league, if it was from these inputs."""
    stored_inputs, _, text = (journal.note(session, f"outlook {league}") or "").partition(" ")
    if stored_inputs != inputs:
        return None
    club_odds, stakes = json.loads(text)
    return SeasonOdds([*map(_club_odds, club_odds)], [Stake(*each)._replace(band=Band(each[2])) for each in stakes])


def keep_latest(session: Session, league: str, inputs: str, season_odds: SeasonOdds) -> None:
    journal.set_note(session, f"outlook {league}", f"{inputs} {json.dumps(season_odds)}")
