"""The imports that have been made. Their claims are in `claims.py`, and their player data in `players.py`."""

import datetime as dt
from collections.abc import Sequence

from sqlmodel import Session, col, select

from matchweek.store.rows import execute, instant_cell, marks, query
from matchweek.store.tables import ImportRow


def add(session: Session, row: ImportRow) -> int:
    """Store an import, and return its id. No id is used twice, even after an undo."""
    # Plain SQL, since an ORM flush for each file of a large import adds up.
    cells = row.model_dump(exclude={"id"}) | {"imported_at": instant_cell(row.imported_at)}
    sql = f"INSERT INTO import_batch ({', '.join(cells)}) VALUES ({marks(cells)}) RETURNING id"
    return int(query(session, sql, *cells.values())[0][0])


def listed(session: Session) -> Sequence[ImportRow]:
    """Every import, oldest first."""
    return session.exec(select(ImportRow).order_by(col(ImportRow.id))).all()


def remove(session: Session, row: ImportRow) -> None:
    execute(session, "DELETE FROM import_batch WHERE id = ?", row.id)


def retire_models(session: Session, since: dt.datetime) -> None:
    """Stop using the models trained since an instant. They stay, as the record's forecasts name them."""
    execute(session, "UPDATE model SET fingerprint = 'retired' WHERE created_at >= ?", instant_cell(since))
