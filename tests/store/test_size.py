"""What keeps the database small: compressed arrays and downloads, and giving free pages back."""

import logging
import sqlite3
from contextlib import closing

import numpy as np
import pytest

from matchweek.store import claims, database, published
from matchweek.store.derived.compression import compress, decompress
from matchweek.store.derived.rating_years import LAYOUTS, Part
from matchweek.store.rows import columns_of, insert_columns
from tests import world

SEASON = world.season(2023, world.CLUBS[:6])
FILLER_BYTES = 2 * database.SHRINK_BYTES


@pytest.mark.parametrize(
    ("dtype", "row_shape"), [(np.dtype(np.int64), ()), (np.dtype(np.float32), (7,)), (LAYOUTS[Part.MATCHES], ())]
)
@pytest.mark.parametrize("rows", [1, 300])
def test_an_array_comes_back_to_the_last_bit(dtype, row_shape, rows):
    noise = np.random.default_rng(1).bytes(rows * dtype.itemsize * int(np.prod(row_shape)))
    array = np.frombuffer(noise, dtype).reshape(rows, *row_shape)[::-1]
    restored = decompress(compress(array), dtype, row_shape)
    assert (restored.shape, restored.dtype, restored.tobytes()) == (array.shape, dtype, array.tobytes())


@pytest.fixture
def downloaded(matchweek):
    """A home with a season from two sources, an import that repeats a part of it, and a correction."""
    matchweek.download(world.season_path(2023), world.results_csv(SEASON[:20]))
    matchweek.download("openfootball/2023-24/en.1.json", world.openfootball_json(SEASON, 2023, today=SEASON[10].date))
    matchweek.load(world.results_csv(SEASON[:3]))
    matchweek("correct", SEASON[0].home, SEASON[0].away, "9-0", "--season", "2023")
    return matchweek


def held(program):
    with program.opened().read() as session:
        return list(claims.of_season(session, "england-1", 2023).items()), published.last_results(
            session, "england-1", 2023
        )


def test_the_upgrade_from_a_row_for_each_downloaded_claim_keeps_them_all(downloaded):
    listings, last_results = held(downloaded)
    assert len(listings) == 4
    state, other_claims = downloaded.state(), downloaded.sql("SELECT * FROM claim")
    with downloaded.opened().database.transaction() as session:
        for listing, listed in listings:
            if not listing.batch and listing.source != "user":
                key = {"source": listing.source.value, "league": "england-1", "season": 2023, "rolling": 0}
                shared = {name: [cell] * len(listed) for name, cell in key.items()}
                insert_columns(session, "claim", columns_of(listed) | shared)
    downloaded.sql("DROP TABLE downloaded_claims")
    downloaded.sql("UPDATE alembic_version SET version_num = '0016'")

    assert held(downloaded) == (listings, last_results)
    assert downloaded.sql("SELECT * FROM claim") == other_claims
    downloaded("restore", "before-upgrade-from-0016.db")
    downloaded("rebuild")
    assert held(downloaded) == (listings, last_results) and downloaded.state() == state


def test_a_damaged_download_is_reported_and_not_read(downloaded):
    ((blob,),) = downloaded.sql("SELECT claims FROM downloaded_claims WHERE source = 'openfootball'")
    damaged = blob[:-20] + bytes([blob[-20] ^ 1]) + blob[-19:]
    downloaded.sql("UPDATE downloaded_claims SET claims = ? WHERE source = 'openfootball'", damaged)
    with pytest.raises(database.StorageError, match=r"damaged \(its copy of openfootball's england-1 2023\)"):
        held(downloaded)


@pytest.fixture
def half_empty(matchweek):
    """A home whose database has many free pages, as after an upgrade."""
    matchweek.load(world.results_csv(SEASON[:20]))
    matchweek.sql(f"CREATE TABLE filler AS SELECT zeroblob({FILLER_BYTES})")
    matchweek.sql("DROP TABLE filler")
    return matchweek


def test_rating_gives_free_pages_back_without_waiting_for_a_reader(half_empty, monkeypatch):
    monkeypatch.setattr(database, "BUSY_SECONDS", 10**6)
    file = half_empty.home / "matchweek.db"
    assert file.stat().st_size > FILLER_BYTES
    with closing(sqlite3.connect(file)) as reader:
        reader.execute("BEGIN")
        assert reader.execute("SELECT count(*) FROM matches").fetchall() == [(20,)]
        half_empty.load(world.results_csv(SEASON))
        assert reader.execute("SELECT count(*) FROM matches").fetchall() == [(20,)]
    assert file.stat().st_size < FILLER_BYTES / 4
    assert len(half_empty.rows("matches")) == len(SEASON)


def test_a_disk_too_full_to_rewrite_the_file_only_puts_that_off(half_empty, monkeypatch, caplog):
    def refuse(_):
        raise database.StorageError("cannot write matchweek.db: database or disk is full")

    with monkeypatch.context() as patch, caplog.at_level(logging.WARNING):
        patch.setattr(database.Database, "shrink", refuse)
        half_empty.load(world.results_csv(SEASON))
    assert "keeps its free space" in caplog.text
    half_empty("rebuild")
    assert half_empty.sql("PRAGMA freelist_count") == [(0,)]
