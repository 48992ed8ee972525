"""Stored season odds: one set for each weekly issue, and a cache of the latest."""

import datetime as dt
from collections.abc import Mapping
from enum import StrEnum
from functools import cache
from itertools import groupby
from typing import Any, NamedTuple

from pydantic import TypeAdapter
from pydantic_core import from_json
from sqlmodel import Session, insert

from matchweek.dependencies import SEASON_ODDS
from matchweek.football.records import Round
from matchweek.football.season.bands import Band
from matchweek.simulation.season_odds import ClubOdds, LikelyOpponents, RaceOutlook, SeasonOdds, Stake
from matchweek.store import clubs, notes
from matchweek.store.rows import execute, query
from matchweek.store.tables import SeasonOddsRow

# Odds stored within this of an issue's day belong to that issue, even if the report's weekday has since changed.
SAME_WEEK = dt.timedelta(days=3)
# The names of two notes that each league has.
BASIS_NOTE = "reconstruction basis {league}"


class WeekKind(StrEnum):
    """How a week's odds were made."""

    LIVE = "live"  # by a pass at the time
    REPLAY = "replay"  # by a pass whose clock was set with --now
    RECONSTRUCTED = "reconstructed"  # afterwards, from what was known then


class Week(NamedTuple):
    """A league's season odds as of one weekly issue."""

    day: dt.date  # of the issue
    kind: WeekKind
    club_odds: list[ClubOdds]


class ReconstructionBasis(NamedTuple):
    """How much history was stored when a season's weeks were reconstructed."""

    season: int
    earlier_matches: int  # rated matches of any league, from before that season


def _club_odds(fields: Mapping[str, Any]) -> ClubOdds:
    read = ClubOdds(**{name: fields[name] for name in ClubOdds._fields})
    return read._replace(chances={Band(band): chance for band, chance in read.chances.items()})


def weeks(
    session: Session, league: str, season: int, first: dt.date = dt.date.min, last: dt.date = dt.date.max
) -> list[Week]:
    """A season's stored weeks between two days, oldest first. A club that was since merged has its present id."""
    merged = clubs.redirects(session)
    sql = """SELECT week, kind, club_id, played, points, points_mean, points_p10, points_p90, chances, positions
             FROM season_outlook WHERE league = ? AND season = ? AND week BETWEEN ? AND ?
             ORDER BY week, points_mean DESC"""
    rows = query(session, sql, league, season, first.isoformat(), last.isoformat())
    found = []
    for (day, kind), of_week in groupby(rows, lambda row: row[:2]):
        club_odds = []
        for _, _, club, *figures, chances, positions in of_week:
            by_band = {Band(band): chance for band, chance in from_json(chances).items()}
            club_odds.append(ClubOdds._make((merged.get(club, club), *figures, by_band, from_json(positions))))
        found.append(Week(dt.date.fromisoformat(day), WeekKind(kind), club_odds))
    return found


def day_of_each_row(session: Session, league: str, season: int, last: dt.date) -> list[dt.date]:
    """The day of each club's odds in a season's `weeks` up to `last`, in the same order, without reading the odds."""
    sql = "SELECT week FROM season_outlook WHERE league = ? AND season = ? AND week <= ? ORDER BY week"
    return [dt.date.fromisoformat(day) for (day,) in query(session, sql, league, season, last.isoformat())]


def days_stored(session: Session, league: str, season: int) -> set[dt.date]:
    sql = "SELECT DISTINCT week FROM season_outlook WHERE league = ? AND season = ?"
    return {dt.date.fromisoformat(day) for (day,) in query(session, sql, league, season)}


def add_week(session: Session, league: str, season: int, week: Week) -> None:
    rows = []
    for club_odds in week.club_odds:
        values = club_odds._asdict()
        values["club_id"] = values.pop("club")
        rows.append({"league": league, "season": season, "week": week.day, "kind": week.kind, **values})
    session.exec(insert(SeasonOddsRow), params=rows)


def seasons_without(session: Session, league: str, band: Band) -> list[int]:
    """The seasons with a stored week in which no club has a chance of a band."""
    sql = """SELECT DISTINCT season FROM season_outlook WHERE league = ?
             GROUP BY season, week HAVING NOT max(instr(chances, ?))"""
    return [season for (season,) in query(session, sql, league, f'"{band}"')]


def replace_week(session: Session, league: str, season: int, week: Week) -> None:
    sql = "DELETE FROM season_outlook WHERE league = ? AND season = ? AND week = ?"
    execute(session, sql, league, season, week.day.isoformat())
    add_week(session, league, season, week)


def forget_reconstructed(session: Session, league: str, season: int) -> None:
    sql = "DELETE FROM season_outlook WHERE league = ? AND season = ? AND kind = ?"
    execute(session, sql, league, season, WeekKind.RECONSTRUCTED)


def move_to_club(session: Session, old_club: int, new_club: int, first_season: int) -> None:
    """Give one club's odds from a season on to another, which the same name has turned out to mean."""
    sql = "UPDATE OR IGNORE season_outlook SET club_id = ? WHERE club_id = ? AND season >= ?"
    execute(session, sql, new_club, old_club, first_season)


def reconstruction_basis(session: Session, league: str) -> ReconstructionBasis | None:
    fields = notes.json_note(session, BASIS_NOTE.format(league=league))
    return ReconstructionBasis(**fields) if fields else None


def set_reconstruction_basis(session: Session, league: str, basis: ReconstructionBasis) -> None:
    notes.set_json_note(session, BASIS_NOTE.format(league=league), basis._asdict())


def latest(session: Session, league: str, inputs: str | None = None) -> SeasonOdds | None:
    """The league's cached season odds, if today's code made them, and from the inputs with a hash if one is given."""
    stored = notes.json_note(session, notes.SEASON_ODDS.format(league=league))
    if stored.get("code") != SEASON_ODDS.fingerprint() or inputs not in (None, stored["inputs"]):
        return None
    stakes = [Stake(**fields | {"band": Band(fields["band"])}) for fields in stored["stakes"]]
    club_odds = [_club_odds(fields) for fields in stored["club_odds"]]
    opponents = tuple(_opponents(*fields) for fields in stored["opponents"])
    outlooks = tuple(_outlooks().validate_python(stored["outlooks"]))
    return SeasonOdds(club_odds, stakes, stored["packed_input"], opponents=opponents, outlooks=outlooks)


@cache
def _outlooks() -> TypeAdapter[list[RaceOutlook]]:
    return TypeAdapter(list[RaceOutlook])


def _opponents(club: int, name: str, chances: list[list[Any]], has_others: bool) -> LikelyOpponents:
    return LikelyOpponents(club, Round(name), [(opponent, chance) for opponent, chance in chances], has_others)


def keep_latest(session: Session, league: str, inputs: str, season_odds: SeasonOdds) -> None:
    """Cache a league's season odds with the hash of their inputs, in place of the last."""
    fields = {
        "inputs": inputs,
        "code": SEASON_ODDS.fingerprint(),
        "club_odds": [odds._asdict() for odds in season_odds.club_odds],
        "stakes": [stake._asdict() for stake in season_odds.stakes],
        "packed_input": season_odds.packed_input,
        "opponents": season_odds.opponents,
        "outlooks": _outlooks().dump_python(list(season_odds.outlooks), mode="json"),
    }
    notes.set_json_note(session, notes.SEASON_ODDS.format(league=league), fields)
