"""A page has the same rows as the whole query, and the long queries read no others."""

import gc
import json
import shutil
from functools import partial

import pandas as pd
import pytest

from matchweek.rows import Rows
from matchweek.server import replies
from matchweek.server.queries import QUERIES
from matchweek.store import match_lists, matches
from matchweek.store.derived import history
from matchweek.store.record import odds_history
from matchweek.tracker import api
from matchweek.tracker.query import queries, rating_queries
from matchweek.tracker.query.array_rows import ArrayRows
from tests.server import Server
from tests.tracker.publish.cup_world import BETWEEN_LEGS, CUP, CupPublisher, home_between_legs

BOTH = ["england-1", CUP]


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    home = tmp_path_factory.mktemp("paged") / "home"
    shutil.copytree(home_between_legs(tmp_path_factory.getbasetemp()).home, home)
    with Server() as server:
        return CupPublisher(home, server).move_to(BETWEEN_LEGS)


def ask(home, name, **parameters):
    """A query's rows, their total and its notes."""
    reply = replies.page_reply(QUERIES[name](**parameters), home)
    return json.loads(reply.body), int(reply.headers[replies.TOTAL]), reply.headers.get(replies.NOTES)


@pytest.mark.parametrize(
    ("name", "parameters"),
    [
        *((name, {"league": BOTH}) for name in QUERIES if name not in ("history", "records")),
        ("records", {"kind": "peaks", "league": ["england-1"]}),
        ("matches", {"season": ["2024", "1999"], "club": "Alderby"}),
        ("history", {"league": ["england-1"]}),
        ("history", {"league": [CUP], "from": "2024-10-01"}),
        ("history", {"club": ["Зенит", "Alderby"], "to": "2024-12-01"}),
    ],
)
def test_the_pages_make_up_the_whole(program, name, parameters):
    home = program.opened()
    whole, total, notes = ask(home, name, **parameters)
    assert total == len(whole) > 3
    limit = total // 3 + 1
    for offset in (0, limit, 2 * limit, total, 10**30):
        page = ask(home, name, **parameters, limit=limit, offset=offset)
        assert page == (whole[offset : offset + limit], total, notes)


def test_a_history_has_the_matches_known_by_a_clock_that_is_behind_the_stored_ratings(program):
    earlier = CupPublisher(program.home, program.server)
    earlier.now = "2024-10-04T12:00Z"
    sql = "SELECT club_id, match_id FROM ratings_history WHERE league = 'england-1' AND date < '2024-10-04'"
    expected = earlier.sql(f"{sql} ORDER BY club, date")
    rows, total, _ = ask(earlier.opened(), "history", league=["england-1"], limit=60, offset=20)
    assert [(row["club_id"], row["match_id"]) for row in rows] == expected[20:80] and total == len(expected)


@pytest.mark.parametrize(
    ("name", "module", "reader"),
    [("matches", match_lists, "columns_known_at"), ("history", history, "results"), ("race", odds_history, "weeks")],
)
def test_for_one_row_one_match_or_week_is_read(program, monkeypatch, name, module, reader):
    read, original = [], getattr(module, reader)

    def counting(*arguments):
        records = original(*arguments)
        if isinstance(records, dict):
            read.extend(records["id"])
        else:
            read.extend(records.season if isinstance(records, history.ShownResults) else records)
        return records

    monkeypatch.setattr(module, reader, counting)
    rows, total, _ = ask(program.opened(), name, league=["england-1"], limit=1, offset=30)
    assert len(rows) == len(read) == 1 and total > 50


def test_reading_matches_leaves_nothing_for_the_garbage_collector(program):
    """The server collects seldom, so whatever a cycle holds would pile up from page to page."""
    with program.opened().read() as session:
        matches.of_season(session, "england-1", 2023)
        gc.collect()
        gc.disable()
        try:
            assert matches.of_season(session, "england-1", 2024) and gc.collect() == 0
        finally:
            gc.enable()


@pytest.mark.parametrize("ask_for", [queries.list_matches, partial(rating_queries.list_history, leagues=BOTH)])
def test_a_frame_from_arrays_is_that_from_its_rows(program, ask_for):
    rows = ask_for(program.opened())
    assert isinstance(rows.rows, ArrayRows) and len(rows.rows) > 100
    as_tuples = Rows(rows.columns, list(rows.rows))
    pd.testing.assert_frame_equal(api._frame(rows), api._frame(as_tuples), check_exact=True)
