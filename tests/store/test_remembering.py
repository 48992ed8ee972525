import pytest

from matchweek.store import notes
from matchweek.store.database import Database
from matchweek.store.remembering import MOST_RESULTS, forget, remembered


@pytest.fixture
def database(tmp_path):
    database = Database(tmp_path / "matchweek.db")
    database.migrate()
    return database


@remembered
def read(session, name):
    """A new list each time that it is really called."""
    return [notes.note(session, name)]


def write(database, value):
    with database.transaction() as session:
        notes.set_note(session, "winner", value)


def test_a_reading_session_reads_a_thing_once_and_the_next_reads_it_anew(database):
    write(database, "Leeds")
    with database.read() as session:
        assert read(session, "winner") is read(session, "winner")
        assert (read(session, "winner"), read(session, "loser")) == (["Leeds"], [None])
    write(database, "Fulham")
    with database.read() as session:
        assert read(session, "winner") == ["Fulham"]


def test_a_transaction_sees_its_own_changes_even_while_memory_is_shared(database):
    with database.sharing_memory(), database.transaction() as session:
        assert read(session, "winner") == [None]
        notes.set_note(session, "winner", "Leeds")
        assert read(session, "winner") == ["Leeds"]


def test_sessions_share_their_memory_only_inside_the_block(database):
    def in_new_session():
        with database.read() as session:
            return read(session, "winner")

    with database.sharing_memory():
        first = in_new_session()
        assert in_new_session() is first
    assert in_new_session() is not first


def test_the_oldest_result_makes_room_and_any_can_be_forgotten(database):
    with database.read() as session:
        results = [read(session, str(number)) for number in range(MOST_RESULTS + 1)]
        assert read(session, "1") is results[1] and read(session, "0") is not results[0]
        forget(session, read)
        assert read(session, "2") is not results[2]
