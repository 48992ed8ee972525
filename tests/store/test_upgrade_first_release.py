"""What an upgrade makes of the reasons and the site that version 0.1.0 left."""

import json
import sqlite3
from contextlib import closing

import pytest
from alembic import command
from alembic.config import Config
from sqlalchemy import NullPool, create_engine

from matchweek.report.site import folder
from matchweek.store.database import MIGRATIONS, Database
from matchweek.store.record import forecasts

MATCH = """INSERT INTO league_match (id, league, season, date, status, home_id, away_id, stage, withdrawn)
           VALUES (1, 'england-1', 2025, '2026-02-07', 'scheduled', 1, 2, 'regular', 0)"""
FORECAST = """INSERT INTO forecast (match_id, model_id, made_at, live, inputs, level, best, p_home, p_draw, p_away,
                                    home_xg, away_xg, p_over, p_both_score, scores, reasons)
              VALUES (1, 1, '2026-02-06 18:00:00', 1, '', 'history', 1, 0.5, 0.3, 0.2, 2, 1, 0.5, 0.5, '[]', ?)"""
WITHOUT_FIGURES, WITH_FIGURES = ["Late money has been backing {home}"], ["{home} have won 7 of their 9 matches"]


@pytest.fixture(params=["0004", "0009"])
def database(tmp_path, request):
    """A database in a released format, with a forecast that has each kind of reasons."""
    file = tmp_path / "matchweek.db"
    with create_engine(f"sqlite:///{file}", poolclass=NullPool).begin() as connection:
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
        command.upgrade(config, request.param)
        connection.exec_driver_sql(MATCH)
        connection.exec_driver_sql(FORECAST, [(json.dumps(WITHOUT_FIGURES),), (json.dumps(WITH_FIGURES),)])
    return Database(file)


def put(site, files):
    for name, text in files.items():
        (site / name).parent.mkdir(parents=True, exist_ok=True)
        (site / name).write_text(text)


def files_in(site):
    return {file.relative_to(site).as_posix(): file.read_text() for file in site.rglob("*") if file.is_file()}


def test_reasons_without_figures_stay_stored_and_are_not_shown(database):
    database.migrate()
    with database.read() as session:
        shown = [published.best.reasons for published in forecasts.record(session, ["england-1"])[1]]
        stored = session.connection().exec_driver_sql("SELECT reasons FROM forecast ORDER BY id").scalars().all()
    assert shown == [(), tuple(WITH_FIGURES)]
    assert [json.loads(text) for text in stored] == [WITHOUT_FIGURES, WITH_FIGURES]


def test_the_sites_files_are_replaced_or_removed_and_the_owners_stay(database, tmp_path):
    site, written = tmp_path / "site", {"index.html": "old", "clubs/relegated.html": "old"}
    put(site, written | {"assets/logo.png": "mine", "../outside.txt": "mine"})
    put(site, {".contents": json.dumps(["digest", [*written, "removed.html", "../outside.txt"]])})
    database.migrate()
    folder.write(site, {"index.html": "new"}, "digest")
    (site / folder.CONTENTS).unlink()
    assert files_in(site) == {"index.html": "new", "assets/logo.png": "mine"}
    assert (tmp_path / "outside.txt").read_text() == "mine"


@pytest.mark.parametrize("text", ['["digest", ["notes.csv"]]', "notes.csv", "7"])
def test_another_programs_file_with_the_old_lists_name_is_left_alone(database, tmp_path, text):
    own = {".contents": text, "notes.csv": "mine"}
    put(tmp_path / "site", own)
    database.migrate()
    assert files_in(tmp_path / "site") == own


def test_an_upgrade_alone_leaves_the_views_working_and_an_analysts_own_too(database):
    with closing(sqlite3.connect(database.path)) as connection:
        connection.execute("CREATE VIEW matches AS SELECT id AS match_id, league FROM league_match")
        connection.execute('CREATE VIEW "my ""top"" tier" AS SELECT match_id FROM matches WHERE league LIKE \'%-1\'')
    database.migrate()
    with closing(sqlite3.connect(database.path)) as connection:
        assert connection.execute("SELECT * FROM matches").fetchall() == [(1, "england-1")]
        assert connection.execute('SELECT * FROM "my ""top"" tier"').fetchall() == [(1,)]
