"""Models, and the append-only record of forecasts."""

import datetime as dt
from collections.abc import Sequence
from typing import NamedTuple

from sqlmodel import Session, col, func, select

from matchweek.predictor.forecast import Forecast, Level
from matchweek.store.tables import ForecastRow, MatchRow, ModelRow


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
    for each in published:
        assert each.model_id is not None
        shared = {name: getattr(each, name) for name in ("match_id", "made_at", "live", "model_id", "inputs")}
        for forecast in each.forecasts:
            session.add(ForecastRow(**shared, best=forecast is each.best, **forecast._asdict()))


def record(
    session: Session, leagues: Sequence[str], first: dt.date = dt.date.min, last: dt.date = dt.date.max
) -> dict[int, list[PublishedForecast]]:
    """All forecasts of the matches between two days, oldest first, by the match's present id."""
    match_id = func.coalesce(MatchRow.replaced_by, MatchRow.id)
    rows = session.exec(
        select(ForecastRow, match_id)
        .join(MatchRow)
        .where(col(MatchRow.league).in_(leagues), col(MatchRow.date).between(first, last))
        .order_by(col(ForecastRow.id))
    )
    found: dict[int, list[PublishedForecast]] = {}
    levels: tuple[Forecast, ...] = ()
    for row, match in rows:
        assert match is not None
        values = {name: getattr(row, name) for name in Forecast._fields}
        values |= {"level": Level(row.level), "scores": tuple(map(tuple, row.scores)), "reasons": tuple(row.reasons)}
        levels += (Forecast(**values),)
        if row.best:
            found.setdefault(match, []).append(
                PublishedForecast(match, row.made_at, row.live, row.model_id, row.inputs, levels)
            )
            levels = ()
    return found
