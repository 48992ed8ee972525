"""The tables that Alembic migrates. The ratings tables are regenerated instead: see `ratings.py`."""

import datetime as dt
from typing import Any

from sqlalchemy import JSON, Index
from sqlmodel import Field, SQLModel

# SQLite alters a table by copying it, which only works for constraints that have names.
SQLModel.metadata.naming_convention = {
    "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    "uq": "uq_%(table_name)s_%(column_0_N_name)s",
    "fk": "fk_%(table_name)s_%(column_0_name)s",
    "pk": "pk_%(table_name)s",
}


class MatchFacts(SQLModel):
    """The columns that claims and matches share. NULL is always "not known"."""

    league: str
    season: int
    date: dt.date
    kickoff: dt.datetime | None
    status: str
    home_goals: int | None
    away_goals: int | None
    home_shots: int | None
    away_shots: int | None
    home_on_target: int | None
    away_on_target: int | None
    home_corners: int | None
    away_corners: int | None
    home_reds: int | None
    away_reds: int | None
    home_xg: float | None
    away_xg: float | None
    odds_home: float | None
    odds_draw: float | None
    odds_away: float | None
    odds_over: float | None
    odds_under: float | None
    bet365_home: float | None
    bet365_draw: float | None
    bet365_away: float | None
    bet365_over: float | None
    bet365_under: float | None
    closing_home: float | None
    closing_draw: float | None
    closing_away: float | None
    closing_over: float | None
    closing_under: float | None
    round: str | None
    leg: int | None
    neutral: bool | None  # NULL unless the ground is neutral
    home_extra_time: int | None
    away_extra_time: int | None
    home_penalties: int | None
    away_penalties: int | None
    group_name: str | None
    remark: str | None
    venue: str | None


class ClaimRow(MatchFacts, table=True):
    """What one import or correction says about one match."""

    __tablename__ = "claim"
    __table_args__ = (Index(None, "league", "season", "source", "rolling"),)

    id: int | None = Field(default=None, primary_key=True)
    source: str
    rolling: bool
    home: str
    away: str
    playoff: bool
    bookmakers: int | None
    imported: bool  # by the imports that list it in `imported_listing`; otherwise a correction


class ImportRow(SQLModel, table=True):
    """One imported file, or one file of an archive or sheet of a workbook."""

    __tablename__ = "import_batch"
    __table_args__ = {"sqlite_autoincrement": True}

    id: int | None = Field(default=None, primary_key=True)
    file: str
    imported_at: dt.datetime
    results: int
    fixtures: int
    player_ratings: int


class ListingKey(SQLModel):
    league: str = Field(primary_key=True)
    season: int = Field(primary_key=True)
    source: str = Field(primary_key=True)
    rolling: bool = Field(primary_key=True)


class ImportedListingRow(ListingKey, table=True):
    """What one import says of one league season."""

    __tablename__ = "imported_listing"

    import_id: int = Field(primary_key=True, foreign_key="import_batch.id")
    claim_ids: str  # JSON


class DownloadedListingRow(ListingKey, table=True):
    """What is known of a listing's downloads besides their claims."""

    __tablename__ = "downloaded_listing"

    after_import: int  # the latest import of this listing when it was last downloaded, or 0
    # The name keys in its latest complete copy and in its last two, as JSON; NULL until there have been so many.
    latest_names: str | None
    last_two_names: str | None


class DownloadedClaimsRow(ListingKey, table=True):
    """The claims that a listing's downloads have left. They are only ever read and replaced together."""

    __tablename__ = "downloaded_claims"

    last_result: dt.date | None  # the day of the latest claim with a score
    claims: bytes  # Zstandard of JSON: a list of cells for each column, named as in `claim`. A missing one is all NULL


class DecisionRow(SQLModel, table=True):
    __tablename__ = "decision"

    id: int | None = Field(default=None, primary_key=True)
    country: str
    kind: str
    first: str
    second: str


class SeasonRow(SQLModel, table=True):
    """A league or cup season that has claims."""

    __tablename__ = "league_season"

    league: str = Field(primary_key=True)
    season: int = Field(primary_key=True)
    dirty: bool  # its claims have changed since its matches were derived
    roster: str | None = None  # JSON; NULL until its names are first linked, and for a cup
    entrants: str | None = None  # the same for a cup, whose clubs are of many countries


class ClubRow(SQLModel, table=True):
    __tablename__ = "club"

    id: int | None = Field(default=None, primary_key=True)
    country: str
    name: str
    full_name: str | None = None  # NULL until its names are next linked
    merged_into: int | None = Field(default=None, foreign_key="club.id")


class SpellingRow(SQLModel, table=True):
    __tablename__ = "spelling"

    country: str = Field(primary_key=True)
    key: str = Field(primary_key=True)
    spelling: str
    club_id: int = Field(foreign_key="club.id")


class MatchRow(MatchFacts, table=True):
    """A match. It is never deleted, so that a forecast always has its match."""

    __tablename__ = "league_match"
    __table_args__ = (Index(None, "league", "season"), Index(None, "league", "date"), Index(None, "known_at"))

    id: int | None = Field(default=None, primary_key=True)
    home_id: int = Field(foreign_key="club.id")
    away_id: int = Field(foreign_key="club.id")
    stage: str
    known_at: dt.datetime | None  # the earliest moment its result could be known; NULL without one
    withdrawn: bool  # no source claims it any more
    replaced_by: int | None  # the match it turned out to be, after a merge of clubs


class ModelRow(SQLModel, table=True):
    """A trained model."""

    __tablename__ = "model"

    id: int | None = Field(default=None, primary_key=True)
    created_at: dt.datetime
    fingerprint: str
    matches: int
    trained_through: dt.date
    before_season: int | None  # set on a model made to look back at that season; NULL on a published one
    summary: dict[str, Any] = Field(sa_type=JSON)
    weights: bytes


class ForecastRow(SQLModel, table=True):
    """A published forecast. Triggers refuse every update and delete."""

    __tablename__ = "forecast"

    id: int | None = Field(default=None, primary_key=True)
    match_id: int = Field(foreign_key="league_match.id", index=True)
    model_id: int = Field(foreign_key="model.id")
    made_at: dt.datetime
    live: bool  # False if the clock was set, as in a replay
    inputs: str  # a digest of all that went in
    level: str
    best: bool  # False for the one without this match's odds, where there is also one with them
    p_home: float
    p_draw: float
    p_away: float
    home_xg: float
    away_xg: float
    p_over: float
    p_both_score: float
    scores: list[Any] = Field(sa_type=JSON)
    reasons: list[Any] = Field(sa_type=JSON)
    p_through: float | None = None  # the home side's chance of winning the tie, in a match that decides one


class SeasonOddsRow(SQLModel, table=True):
    """A club's simulated end of season, as of one week's issue."""

    __tablename__ = "season_outlook"

    league: str = Field(primary_key=True)
    season: int = Field(primary_key=True)
    week: dt.date = Field(primary_key=True)
    club_id: int = Field(primary_key=True, foreign_key="club.id")
    kind: str  # "live", "replay", or "reconstructed" afterwards from what was known then
    played: int
    points: int
    points_mean: float
    points_p10: float
    points_p90: float
    chances: dict[str, float] = Field(sa_type=JSON)
    positions: list[float] = Field(sa_type=JSON)


class DeliveryRow(SQLModel, table=True):
    """One week's email to one reader."""

    __tablename__ = "delivery"

    week: dt.date = Field(primary_key=True)
    reader: str = Field(primary_key=True)
    attempts: int
    attempted_at: dt.datetime
    sent_at: dt.datetime | None  # NULL until the server has it; set beside an error, if it did not acknowledge it
    error: str | None
    rejections: int = 0  # the attempts at which the server refused this address for good


class TableReadingRow(SQLModel, table=True):
    """A league season's published table, as it was read on one day."""

    __tablename__ = "table_reading"

    league: str = Field(primary_key=True)
    season: int = Field(primary_key=True)
    day: dt.date = Field(primary_key=True)
    clubs: str  # JSON


class TakenDeductionRow(SQLModel, table=True):
    """A club's total deduction, as taken from a published table. It is kept for good; a later row supersedes it."""

    __tablename__ = "taken_deduction"

    league: str = Field(primary_key=True)
    season: int = Field(primary_key=True)
    club: str = Field(primary_key=True)  # the name key of one of its spellings
    taken_on: dt.date = Field(primary_key=True)
    since: dt.date  # the day from which it counts
    total: int
