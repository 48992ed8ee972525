"""The notes that cache season odds, and the removal of their older forms."""

from alembic import command
from alembic.config import Config
from sqlalchemy import create_engine

from matchweek.football.season.bands import Band
from matchweek.simulation.season_odds import ClubOdds, SeasonOdds, Stake
from matchweek.store import overview
from matchweek.store.database import LIVE, MIGRATIONS, Database
from matchweek.store.record import odds_history

ODDS = SeasonOdds(
    [ClubOdds(7, 10, 21, 70.5, 62.0, 79.0, {Band.TITLE: 0.25}, [0.25, 0.75])],
    [Stake(3, 7, Band.TITLE, 0.25, 0.3, 0.2, 0.1)],
)


def test_cached_season_odds_come_back_for_the_same_inputs_and_change_the_reports_stamp(tmp_path):
    database = Database(tmp_path / "matchweek.db")
    database.migrate()
    with database.transaction() as session:
        odds_history.keep_latest(session, "england-1", "first", ODDS)
        read, stamp = odds_history.latest(session, "england-1", "first"), overview.stamp(session)
        assert read == ODDS and read.stakes[0].band is Band.TITLE
        assert odds_history.latest(session, "england-1", "second") is None
        odds_history.keep_latest(session, "england-1", "second", ODDS)
        assert overview.stamp(session) != stamp


def test_an_upgrade_deletes_the_packed_notes_and_no_other():
    kept = [LIVE, "player data", "ratings", "reconciled"]
    packed = ["outlook england-1", "reconstructed england-1", "model rejected"]
    with create_engine("sqlite://").begin() as connection:
        sql = connection.exec_driver_sql
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
        command.upgrade(config, "0004")
        sql("INSERT INTO note (name, value) VALUES (?, '2024 380')", [(name,) for name in (*kept, *packed)])
        command.upgrade(config, "head")
        assert sql("SELECT name FROM note ORDER BY name").scalars().all() == kept
