"""What a replay should end with: a new home into which the untouched real files are imported."""

import sqlite3
from contextlib import closing

from tests.unattended.archive import CUP, FIXTURES
from tests.unattended.replay import LEAGUES


def import_cleanly(replay, folder):
    """The program in such a home in `folder`, with its clock at the replay's end."""
    archive, program = replay.archive, replay.configure(folder, now=replay.passes[-1].at.isoformat())
    # Matchweek takes a past season from openfootball only if it may add something.
    paths = [
        path
        for path in archive.files.keys() - {FIXTURES}
        if archive.seasons[path] in replay.seasons or not path.endswith(".json") or path in replay.record.delivered
    ]
    program("import", *(archive.folder / path for path in sorted(paths)))
    return program


def contents(program, seasons):
    """A home's clubs, matches, ratings and tables, each as a list of rows without ids."""
    tables = [(league, season) for league in LEAGUES for season in seasons]
    tables += [(CUP, season) for season in seasons if season >= 2024]  # before that it had groups
    return {
        "clubs": _view(program, "clubs"),
        "matches": _view(program, "matches"),
        "ratings": _view(program, "ratings_history") + _view(program, "ranking"),
        "tables": [
            _without_ids(row | {"league": league, "season": season})
            for league, season in tables
            for row in program.rows("table", "--league", league, "--season", season)
        ],
    }


def _view(program, name):
    with closing(sqlite3.connect(program.home / "matchweek.db")) as connection:
        connection.row_factory = sqlite3.Row
        return [_without_ids(dict(row)) for row in connection.execute(f"SELECT * FROM {name}")]


def _without_ids(row):
    return tuple((name, value) for name, value in row.items() if not name.endswith("_id"))
