"""Models that queries have trained, kept so that the next query need not train them again.

They are held in memory, and in files beside the database. They stay out of the database, so keeping one needs no write
lock, and none can come to serve. Each is found only by a hash of all that it was trained on.
"""

import base64
import json
import os
import tempfile
import zlib
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from sqlmodel import Session

from matchweek.errors import MatchweekError
from matchweek.football.records import Prices
from matchweek.store.clubs import SHIPPED_COUNTRY
from matchweek.store.derived import prematch
from matchweek.store.remembering import remembered
from matchweek.store.rows import instant_cell, marks, query
from matchweek.store.tables import ModelRow

FOLDER = "model-cache"
MOST_KEPT = 64  # of about 100 KB each: one for every season that the sources have, by either calendar

Fields = dict[str, Any]

_in_memory: dict[Path, Fields] = {}


@remembered
def training_stamp(session: Session, until: datetime, cups: tuple[str, ...]) -> tuple[object, ...]:
    """A value that changes with any result, odds or rating of the matches known by `until`, and with no later one."""
    moment, checksum = instant_cell(until), 0
    rated_ids: list[int] = []
    known_ids = "SELECT json_group_array(id) FROM league_match WHERE league = ? AND season = ? AND +known_at <= ?"
    for league, season, rated in prematch.seasons(session, SHIPPED_COUNTRY):
        is_known = np.isin(rated.id, json.loads(query(session, known_ids, league, season, moment)[0][0]))
        checksum = zlib.crc32(rated.inputs[is_known].tobytes(), checksum)
        rated_ids += rated.id[is_known].tolist()
    in_leagues = "FROM json_each(?) wanted CROSS JOIN league_match m ON m.id = wanted.value"
    in_cups = f"FROM league_match m WHERE known_at <= ? AND NOT withdrawn AND league IN ({marks(cups)})"
    prices = [f"{kind}_{price}" for kind, price in product(("odds", "closing"), Prices._fields)]
    facts = [
        "home_id",
        "away_id",
        "julianday(m.date)",
        "m.status = 'played'",
        "neutral",
        "leg",
        "home_extra_time",
        "away_extra_time",
    ]

    def totals(columns: Sequence[str]) -> str:
        """Weighted by id, so that two changes do not cancel out."""
        return ", ".join(f"total(m.id * ({column}))" for column in ("1", "home_goals", "away_goals", *columns))

    return (
        checksum,
        *query(session, f"SELECT {totals(prices)} {in_leagues}", json.dumps(rated_ids))[0],
        *query(session, f"SELECT {totals(facts)} {in_cups}", moment, *cups)[0],
    )


def find(session: Session, key: str, now: datetime) -> ModelRow | None:
    """A new row, with no id, for the model that is kept under a key. If its training failed, that error is raised."""
    path = folder(session) / f"{key}.json"
    try:
        fields = _in_memory.get(path) or json.loads(path.read_bytes())
    except (OSError, ValueError):  # it is not there, or a power cut has left it short
        return None
    if "failure" in fields:
        raise MatchweekError(fields["failure"])
    decoded = {
        "weights": base64.b64decode(fields["weights"]),
        "trained_through": date.fromisoformat(fields["trained_through"]),
    }
    return ModelRow(**fields | decoded, created_at=now)


def keep(session: Session, key: str, outcome: ModelRow | MatchweekError) -> None:
    """Keep a model, or the error that its training ended in. The oldest make room."""
    fields: Fields = {"failure": str(outcome)}
    if isinstance(outcome, ModelRow):
        encoded = {
            "weights": base64.b64encode(outcome.weights).decode(),
            "trained_through": str(outcome.trained_through),
        }
        fields = outcome.model_dump(exclude={"id", "created_at"}) | encoded
    path = folder(session) / f"{key}.json"
    _in_memory[path] = fields
    for old in list(_in_memory)[:-MOST_KEPT]:
        _in_memory.pop(old, None)
    with suppress(OSError):  # a reader may have no right to write in the home, and still has its answer
        _write(path, json.dumps(fields))


def folder(session: Session) -> Path:
    """Return the cache's folder, which is beside the database."""
    ((database,),) = query(session, "SELECT file FROM pragma_database_list WHERE name = 'main'")
    return Path(database).parent / FOLDER


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(exist_ok=True)
    handle, draft = tempfile.mkstemp(".json", "draft-", path.parent)
    with os.fdopen(handle, "w") as file:
        file.write(text)
    Path(draft).replace(path)
    for old in sorted(path.parent.glob("*.json"), key=lambda file: file.stat().st_mtime_ns)[:-MOST_KEPT]:
        old.unlink(missing_ok=True)
