"""What the migration to format 0005 makes of a released home's rows."""

from alembic import command
from alembic.config import Config
from sqlalchemy import create_engine

from matchweek.store.database import MIGRATIONS

MATCH = """INSERT INTO league_match (id, league, season, date, status, home_id, away_id, stage, withdrawn)
           VALUES (?, 'england-1', 2025, ?, 'scheduled', 1, 2, 'regular', 0)"""


def test_published_events_keep_their_ids_and_held_names_get_their_kind():
    with create_engine("sqlite://").begin() as connection:
        sql = connection.exec_driver_sql
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
        command.upgrade(config, "0004")
        sql("INSERT INTO issue VALUES ('2026-02-06', '2026-02-06 18:00:00.000000', '', '', x'', x'')")
        sql(MATCH, list(enumerate(["2026-01-10", "2026-01-31", "2026-03-12", "2026-03-21"], start=1)))
        origins = [("held england-1 2025",), ("repeats england-1 2025",)]
        sql("INSERT INTO problem (origin, place, cause) VALUES (?, '', '')", origins)
        command.upgrade(config, "0005")
        assert sql("SELECT match_id FROM numbered_event").scalars().all() == [2, 3]
        assert sql("SELECT kind FROM problem ORDER BY id").scalars().all() == ["unsure name", "set aside"]
