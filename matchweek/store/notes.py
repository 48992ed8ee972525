"""Notes: small named values that passes and commands keep between runs.

They are read with plain SQL, since every query needs some and defining the journal's tables would slow its start.
"""

import json
from collections.abc import Mapping
from typing import Any

from sqlmodel import Session

from matchweek.store.rows import execute, insert, query

PLAYER_DATA = "player data"  # the note whose value changes whenever that data does
SEASON_ODDS = "season odds {league}"  # the latest


def note(session: Session, name: str) -> str | None:
    """A note's value, or None if there is no such note."""
    rows = query(session, "SELECT value FROM note WHERE name = ?", name)
    return str(rows[0][0]) if rows else None


def set_note(session: Session, name: str, value: str | None) -> None:
    """Store a note, or delete it if the value is None."""
    execute(session, "DELETE FROM note WHERE name = ?", name)
    if value is not None:
        insert(session, "note", ("name", "value"), [(name, value)])


def json_note(session: Session, name: str) -> dict[str, Any]:
    """The fields of a note that holds a JSON object. Empty if there is no such note."""
    return dict(json.loads(note(session, name) or "{}"))


def set_json_note(session: Session, name: str, fields: Mapping[str, object]) -> None:
    set_note(session, name, json.dumps(fields))
