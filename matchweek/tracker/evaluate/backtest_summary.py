"""The step of a pass that keeps the summary of a backtest, which the site shows, up to date."""

import hashlib
import json
import logging
from pathlib import Path
from typing import Any, NamedTuple

from matchweek.dependencies import BACKTEST
from matchweek.errors import MatchweekError
from matchweek.predictor.evaluation.baselines import AVERAGE_ODDS
from matchweek.store import notes
from matchweek.store.database import StorageError
from matchweek.store.derived import ratings
from matchweek.store.derived.file_cache import FileCache
from matchweek.tracker.evaluate.backtest import KEPT_MODELS, Backtest, backtest, seasons_to_forecast
from matchweek.tracker.forecast import models
from matchweek.tracker.query import lookup
from matchweek.tracker.runtime.home import Home

log = logging.getLogger(__name__)

SUMMARY_FILE = "backtest.json"
PUBLISHED_NOTE = "published backtest"
# A season is published only with this many earlier matches to train on: about one season of two tiers. A model from
# fewer says little about the one that serves.
FEWEST_EARLIER_MATCHES = 800


class NewSummary(NamedTuple):
    """What replaces the site's backtest."""

    inputs: object  # all that it was worked out from
    text: str | None  # as JSON, or None if the home has no backtest


def work_out(home: Home) -> NewSummary | None:
    """Return the site's backtest anew if the serving model or the followed leagues have changed, or the file has.

    It covers the last five seasons, of own leagues only if there is no other. A home with too few earlier matches has
    none. The caller must hold the write lock.
    """
    now = home.now()
    with home.read() as session:
        followed = lookup.followed_leagues(session, home)
        leagues = [league for league in followed if league.scale] or followed
        ids = [league.id for league in leagues]
        model = models.serving(session, now, next(iter(leagues), None))
        model_used = model and (model.fingerprint, model.created_at, model.matches)
        inputs = (ids, model_used, BACKTEST.fingerprint())
        if notes.note(session, PUBLISHED_NOTE) == _digest(inputs, home.path / SUMMARY_FILE):
            return None
        kept, seasons = FileCache(session, KEPT_MODELS), []
        if model and leagues:
            for season in seasons_to_forecast(session, leagues, now, None, None):
                if ratings.count(session, leagues[0].last_day(season - 1), leagues[0]) >= FEWEST_EARLIER_MATCHES:
                    seasons.append(season)
    try:
        result = backtest(home, ids, seasons[0], kept=kept, also_without_odds=True) if seasons else None
    except StorageError:
        raise
    except MatchweekError as error:
        log.warning("The site has no backtest: %s", error)
        result = None
    kept.save()
    return NewSummary(inputs, _summary_text(home, result) if result else None)


def store(home: Home, summary: NewSummary | None) -> None:
    """Store what `work_out` gave."""
    if summary is None:
        return
    file = home.path / SUMMARY_FILE
    if summary.text:
        draft = home.path / f".{SUMMARY_FILE}.partial"
        draft.write_text(summary.text, encoding="utf-8")
        draft.replace(file)
    else:
        file.unlink(missing_ok=True)
    with home.transaction() as session:
        notes.set_note(session, PUBLISHED_NOTE, _digest(summary.inputs, file))


def _digest(inputs: object, file: Path) -> str:
    """Hash of a backtest's inputs and its file, so that a file that was written by anything else is replaced."""
    return hashlib.sha256(repr((inputs, file.exists() and file.read_bytes())).encode()).hexdigest()


def _summary_text(home: Home, result: Backtest) -> str:
    """Return a backtest's headline scores and calibration as JSON."""
    scores = result.scorecard.scores().records()
    summary: dict[str, Any] = {
        "made_at": home.now().isoformat(),
        "level": result.level.value,
        "leagues": list(dict.fromkeys(row["league"] for row in scores if row["league"])),
        "seasons": list(dict.fromkeys(row["season"] for row in scores if row["season"])),
        "scores": result.scorecard.overall_scores().records(),
        "calibration": result.scorecard.calibration().records(),
        "bookmakers_calibration": result.scorecard.calibration(AVERAGE_ODDS).records(),
    }
    return json.dumps(summary, indent=1)
