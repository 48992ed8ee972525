"""Choosing the model that makes forecasts, and deciding when to train another.

PyTorch is loaded only when a model is trained or run.
"""

import datetime as dt
import hashlib
import logging
from collections.abc import Callable, Hashable
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from sqlmodel import Session

from matchweek.dependencies import MODEL
from matchweek.errors import MatchweekError
from matchweek.football.competitions import Catalogue, Competition
from matchweek.football.season.rules import Regulations
from matchweek.football.season.rulings import LeagueSeason
from matchweek.predictor.features import Examples
from matchweek.predictor.forecast import FEWEST_MATCHES
from matchweek.ratings.europe.cup_inputs import CUP_INPUTS
from matchweek.ratings.pool import INPUTS
from matchweek.store import notes
from matchweek.store.derived import model_cache, ratings
from matchweek.store.record import forecasts
from matchweek.store.tables import ModelRow
from matchweek.tracker.derive.european_scale import played_examples
from matchweek.tracker.forecast import squad_models
from matchweek.tracker.runtime.home import Home

if TYPE_CHECKING:
    from matchweek.predictor.model import Model

log = logging.getLogger(__name__)

RETRAIN_AFTER = dt.timedelta(days=28)
RETRY_AFTER = dt.timedelta(days=7)
# If the number of matches changes by this share, a download has resumed or history was imported: train at once.
RETRAIN_ON_CHANGE = 0.2
# When a day ends in the easternmost time zone. Cutting off there lets leagues of every zone share one earlier model.
EARLIEST_MIDNIGHT = dt.time(10, tzinfo=dt.UTC)
REJECTION = "rejected training"  # the name of its note
# Follows the fingerprint of a model that has learnt nothing, so that no shipped league gets it.
UNTRAINED = " untrained, for own leagues and cups"
FIXED_FORECAST = "matches get the fixed forecast from their ratings, as a model needs shipped leagues to learn from"


class Rejection(NamedTuple):
    """A training run whose model was not good enough to use."""

    day: dt.date
    matches: int
    cause: str


def has_changed_much(matches_then: int, matches_now: int) -> bool:
    return abs(matches_now - matches_then) >= RETRAIN_ON_CHANGE * matches_then


def is_training_due(
    today: dt.date, matches: int, model: ModelRow | None, rejected: Rejection | None, *, new_squads: bool
) -> bool:
    """Whether to train, given the number of rated matches, the serving model and the last attempt if it failed."""

    def is_outdated(day: dt.date, matches_then: int, wait: dt.timedelta) -> bool:
        return matches != matches_then and (abs(today - day) >= wait or has_changed_much(matches_then, matches))

    wanted = model is None or new_squads or is_outdated(model.created_at.date(), model.matches, RETRAIN_AFTER)
    retry_after = RETRY_AFTER if model else dt.timedelta()
    return matches > 0 and wanted and (rejected is None or is_outdated(rejected.day, rejected.matches, retry_after))


def may_go_untrained(competition: Competition) -> bool:
    """Whether a competition can be followed with no league to train on, and so may get the untrained model."""
    return competition.scale is None or competition.is_international


def serving(session: Session, now: dt.datetime, league: Competition | None = None) -> ModelRow | None:
    """The model in use: the newest that was trained by today's code, on no match later than `now`.

    Without one, a `league` that `may_go_untrained` has the untrained model, if that has been stored.
    """
    # A league east of Greenwich may already be on its next day.
    day = (now + dt.timedelta(hours=3)).date()
    trained = forecasts.latest_model(session, MODEL.fingerprint(), day)
    if trained is None and league and may_go_untrained(league):
        return forecasts.latest_model(session, MODEL.fingerprint() + UNTRAINED, day)
    return trained


def untrained(now: dt.datetime) -> ModelRow:
    """A model, not stored, that gives the fixed forecast from the ratings."""
    from matchweek.predictor import training

    for_leagues, for_cups = (
        training.untrained(Examples([], np.empty((0, len(inputs)), np.float32), inputs), FIXED_FORECAST)
        for inputs in (INPUTS, CUP_INPUTS)
    )
    model = for_leagues.joined(for_cups)
    return ModelRow(
        created_at=now,
        fingerprint=MODEL.fingerprint() + UNTRAINED,
        matches=0,
        trained_through=dt.date.min,
        before_season=None,
        summary=model.summary,
        weights=model.weights(),
    )


def load(row: ModelRow) -> "Model":
    from matchweek.predictor.model import Model

    return Model.load(row.weights, row.summary)


def _fit(examples: Examples, cups: Examples, now: dt.datetime, before_season: int | None = None) -> ModelRow:
    from matchweek.predictor.training import train

    log.info("Training on %s matches", f"{len(examples.matches) + len(cups.matches):,}")
    model = train(examples, cups)
    return ModelRow(
        created_at=now,
        fingerprint=MODEL.fingerprint(),
        matches=len(examples.matches),
        trained_through=max(played.matches[-1].date for played in (examples, cups) if played.matches),
        before_season=before_season,
        summary=model.summary,
        weights=model.weights(),
    )


def _with_squads(session: Session, catalogue: Catalogue, row: ModelRow, examples: Examples) -> ModelRow:
    """The model's row, with the corrections for player ratings added to its summary."""
    row.summary = row.summary | squad_models.summary(session, catalogue, load(row), examples)
    return row


def retrain(home: Home) -> ModelRow:
    """Train on all known results and store the model. If it is rejected, record why and raise; the old one stays."""
    now = home.now()
    with home.read() as session:
        examples, cups = ratings.examples(session, now), played_examples(session, home.regulations, now, now)
    if not examples.matches and (home.settings.own_leagues or not home.settings.leagues):
        raise MatchweekError(f"there is nothing to train on: {FIXED_FORECAST}")
    try:
        row = _fit(examples, cups, now)
    except MatchweekError as error:
        note = {
            "code": MODEL.fingerprint(),
            "day": str(now.date()),
            "matches": len(examples.matches),
            "cause": str(error),
        }
        with home.transaction() as session:
            notes.set_json_note(session, REJECTION, note)
        raise
    with home.read() as session:
        row = _with_squads(session, home.catalogue, row, examples)
    with home.transaction() as session:
        forecasts.add_model(session, row)
        notes.set_note(session, REJECTION, None)
    return row


def rejection(session: Session) -> Rejection | None:
    """The last training run, if it failed and was made by today's code."""
    note = notes.json_note(session, REJECTION)
    if note.get("code") != MODEL.fingerprint():
        return None
    return Rejection(dt.date.fromisoformat(note["day"]), note["matches"], note["cause"])


def retrain_if_due(home: Home) -> None:
    """Train if `is_training_due`. A rejected model is logged as a warning, and does not fail the pass."""
    now = home.now()
    with home.read() as session:
        model, rejected, count = serving(session, now), rejection(session), ratings.count(session)
        new_squads = model is not None and squad_models.is_behind(session, model)
    if is_training_due(now.date(), count, model, rejected, new_squads=new_squads):
        try:
            retrain(home)
        except MatchweekError as error:
            log.warning("No new model: %s%s", error, f". Model {model.id} goes on serving" if model else "")
    without_training = [competition for competition in home.followed or home.cups if may_go_untrained(competition)]
    if without_training:
        with home.transaction() as session:
            if serving(session, now, without_training[0]) is None:
                forecasts.add_model(session, untrained(now))


def model_now(
    session: Session, regulations: Regulations, now: dt.datetime, league: Competition | None = None
) -> ModelRow:
    """The model in use or, if none is stored, one that is trained on every result so far, cached and not stored."""
    row = serving(session, now, league)
    if row:
        return row
    if league and league.scale is None:
        if not ratings.count(session):
            return untrained(now)
        return or_untrained(lambda: model_now(session, regulations, now), now)

    def train() -> ModelRow:
        log.info("No model is stored; `matchweek train` would keep one")
        examples, cups = ratings.examples(session, now), played_examples(session, regulations, now, now)
        return _with_squads(session, regulations.catalogue, _fit(examples, cups, now), examples)

    return _cached(session, regulations, now, now, ("squads", notes.note(session, notes.PLAYER_DATA)), train)


def _cached(
    session: Session,
    regulations: Regulations,
    until: dt.datetime,
    now: dt.datetime,
    kind: Hashable,
    train: Callable[[], ModelRow],
) -> ModelRow:
    """What `train` gives, which is called only if no model of this `kind` is cached for the same code and matches.

    `train` must learn from the results known by `until`. Its failure is cached too, as it would only fail again.
    """
    stamp = model_cache.training_stamp(session, until, tuple(regulations.catalogue.international()))
    key = hashlib.sha256(repr((MODEL.fingerprint(), kind, stamp)).encode()).hexdigest()[:32]
    row = model_cache.find(session, key, now)
    if row:
        return row
    try:
        row = train()
    except MatchweekError as error:
        model_cache.keep(session, key, error)
        raise
    model_cache.keep(session, key, row)
    return row


def or_untrained(train: Callable[[], ModelRow], now: dt.datetime) -> ModelRow:
    """The model that `train` gives or, if it cannot give one, the untrained model."""
    try:
        return train()
    except MatchweekError:
        return untrained(now)


def trained_through(
    session: Session, regulations: Regulations, until: dt.datetime, now: dt.datetime, before_season: int | None = None
) -> ModelRow:
    """A model trained on the results known by `until`, which is cached and not stored."""

    def train() -> ModelRow:
        cups = played_examples(session, regulations, until, now)
        return _fit(ratings.examples(session, until), cups, now, before_season)

    return _cached(session, regulations, until, now, before_season, train)


def can_look_back(session: Session, league: Competition, season: int) -> bool:
    """Whether enough matches are stored from before a season to train a model on. An own league needs none."""
    last_whole_day = league.last_day(season - 1) - dt.timedelta(days=1)  # the next is cut off at EARLIEST_MIDNIGHT
    return league.scale is None or ratings.count(session, last_whole_day) >= FEWEST_MATCHES


def model_on(session: Session, of: LeagueSeason, then: dt.datetime, now: dt.datetime) -> ModelRow:
    """A model that has seen nothing after `then`: one that served at the time, or else one from before the season.

    A new one has no id until it is stored.
    """
    league, season = of.league, of.season
    day, eve = league.day(then), league.last_day(season - 1)
    served = forecasts.latest_model(session, MODEL.fingerprint(), day)
    if served and served.trained_through > league.last_day(season - 2):
        return served
    if league.scale is None:  # a model that was trained and stored for its sake could come to serve other leagues
        return untrained(now)
    if not can_look_back(session, league, season):
        train = partial(trained_through, session, of.regulations, league.end_of(day), now)
        return or_untrained(train, now) if may_go_untrained(league) else train()
    earlier = forecasts.latest_model(session, MODEL.fingerprint(), eve, season)
    if earlier and not has_changed_much(earlier.matches, ratings.count(session, eve)):
        return earlier
    # With a short history a model can be rejected by chance, and no later match would ever change that.
    until = dt.datetime.combine(eve, EARLIEST_MIDNIGHT)
    return or_untrained(lambda: trained_through(session, of.regulations, until, now, season), now)
