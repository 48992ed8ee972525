"""Models, and the append-only record of forecasts."""

import datetime as dt
import json
from collections.abc import Sequence
from typing import NamedTuple

from sqlmodel import Field, Session, SQLModel, col, select

from matchweek.predictor.forecast import Forecast, Level
from matchweek.store.rows import instant_of, marks, query
from matchweek.store.tables import ForecastRow, ModelRow


class WithdrawnReasonsRow(SQLModel, table=True):
    """A forecast whose reasons may be untrue. It is never rewritten, so they are left out when it is read."""

    __tablename__ = "withdrawn_reasons"

    forecast_id: int = Field(primary_key=True, foreign_key="forecast.id")


class PublishedForecast(NamedTuple):
    """The forecasts made for one match at one moment: with its own odds if there were any, and without."""

    match_id: int
    made_at: dt.datetime
    live: bool
    model_id: int | None  # None for a model that is not stored
    inputs: str  # hash of all that the forecasts were made from
    forecasts: tuple[Forecast, ...]  # the best level last

    @property
    def best(self) -> Forecast:
        """The forecast from the most inputs, which is the one shown and scored."""
        return self.forecasts[-1]

    @property
    def without_odds(self) -> Forecast:
        """The forecast that did not see the match's own odds. It is also the best if there were none."""
        return self.forecasts[0]


def latest_model(
    session: Session, fingerprint: str, through: dt.date, before_season: int | None = None
) -> ModelRow | None:
    """The newest model for today's code that has seen no match after `through`."""
    return session.exec(
        select(ModelRow)
        .where(ModelRow.fingerprint == fingerprint, ModelRow.trained_through <= through)
        .where(ModelRow.before_season == before_season)
        .order_by(col(ModelRow.id).desc())
        .limit(1)
    ).first()


def add_model(session: Session, model: ModelRow) -> None:
    session.add(model)
    session.flush()


def append(session: Session, published: Sequence[PublishedForecast]) -> None:
    """Add forecasts to the record, a row for each level."""
    for publication in published:
        assert publication.model_id is not None
        shared = {name: getattr(publication, name) for name in ("match_id", "made_at", "live", "model_id", "inputs")}
        for forecast in publication.forecasts:
            session.add(ForecastRow(**shared, best=forecast is publication.best, **forecast._asdict()))


def record(
    session: Session,
    leagues: Sequence[str],
    first: dt.date = dt.date.min,
    last: dt.date = dt.date.max,
    *,
    with_reasons: bool = True,
) -> dict[int, list[PublishedForecast]]:
    """All forecasts of the matches between two days, oldest first, by the match's present id.

    Reading their reasons is a good part of the cost, which whatever only scores them can save.
    """
    # Plain SQL, since every rendering reads a whole season's.
    sql = f"""SELECT coalesce(m.replaced_by, m.id), made_at, live, model_id, inputs, best,
                     f.id IN (SELECT forecast_id FROM withdrawn_reasons),
                     {", ".join(f"f.{name}" for name in Forecast._fields)}
              FROM forecast f JOIN league_match m ON m.id = f.match_id
              WHERE m.league IN ({marks(leagues)}) AND m.date BETWEEN ? AND ? ORDER BY f.id"""
    rows = query(session, sql, *leagues, first.isoformat(), last.isoformat())
    found: dict[int, list[PublishedForecast]] = {}
    levels: tuple[Forecast, ...] = ()
    for match, made_at, live, model_id, inputs, best, withdrawn, level, *numbers, scores, reasons, p_through in rows:
        likeliest_scores = tuple(map(tuple, json.loads(scores)))
        shown_reasons = tuple(json.loads(reasons)) if with_reasons and not withdrawn else ()
        levels += (Forecast._make((Level(level), *numbers, likeliest_scores, shown_reasons, p_through)),)
        if best:
            found.setdefault(match, []).append(
                PublishedForecast(match, instant_of(made_at), bool(live), model_id, inputs, levels)
            )
            levels = ()
    return found
