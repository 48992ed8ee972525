"""Downloading the cups and the background leagues from a loopback server, as far as stored claims."""

import datetime as dt
from itertools import product

import pytest

from matchweek.football.records import Listing, Round, Source
from matchweek.store import claims, journal
from matchweek.store.journal import DownloadRow
from matchweek.tracker.health.status import check_health
from matchweek.tracker.ingest.fetching import fetch
from tests import cup_files, world
from tests.cup_files import LEAGUES_PATH, as_of, openfootball_text, openligadb_json, openligadb_path, text_path
from tests.server import answer

CL = "champions-league"
TODAY = dt.date(2025, 11, 1)
LAST, WHOLE = cup_files.season(2024), cup_files.season(2025)
SO_FAR = as_of(WHOLE, TODAY)
UCL, DECOY = openligadb_path("ucl", 2025), openligadb_path("ucl2025", 2025)
LEAGUES = [
    ("Champions League 2025/26", "ucl2025", 2025, 1),
    ("Champions League 2025/2026", "ucl", 2025, 1),
    ("Champions League 2024/2025", "ucl", 2024, 1),
    ("UEFA Women's Champions League", "WCL", 2025, 1),
    ("Champions League", "hockey", 2025, 2),
]
ONLY_OPENLIGADB = ("football_data_uk", "openfootball")
ONLY_OPENFOOTBALL = ("football_data_uk", "openligadb")


@pytest.fixture
def matchweek(matchweek, server):
    world.publish(server, {2025: world.season(2025, world.CLUBS[:8])}, TODAY)
    server.files |= {
        LEAGUES_PATH: cup_files.openligadb_leagues(*LEAGUES),
        UCL: openligadb_json(SO_FAR, 2025),
        DECOY: "[]",
        text_path(2024): openfootball_text(LAST, 2024),
    }
    matchweek.now = f"{TODAY}T12:00Z"
    matchweek.configure(first_season=2025, cups=[CL], off=ONLY_OPENLIGADB)
    return matchweek


def download(matchweek):
    home = matchweek.opened()
    with home.write_lock():
        return fetch(home)


def stored(matchweek, source=Source.OPENLIGADB, season=2025):
    with matchweek.opened().read() as session:
        return claims.of_season(session, CL, season).get(Listing(source, CL, season), [])


def source_lines(matchweek):
    """The lines of `status` about sources and what they set aside."""
    checks = check_health(matchweek.opened())
    return "\n".join(f"{each.state} {each.finding}" for each in checks if each.subject in (*Source, "set aside"))


def test_the_leagues_are_listed_once_and_only_those_named_after_a_cup_are_tried(matchweek, server):
    matchweek.configure(first_season=2025, cups=[CL, "europa-league"], off=ONLY_OPENLIGADB)
    download(matchweek)
    assert server.requests == [LEAGUES_PATH, DECOY, UCL]
    assert stored(matchweek) == claims.in_order(SO_FAR)
    assert matchweek.sql("SELECT outcome FROM download ORDER BY league") == [("ok",), ("missing",)]


WRONG_REPLIES = {
    "placeholders": (
        openligadb_json([each._replace(home=f"Team {n}") for n, each in enumerate(SO_FAR[:32])], 2025),
        "has 0 matches among 0 clubs",
    ),
    "a part": (openligadb_json(SO_FAR[:100], 2025), "100 matches among 36 clubs, not 8 for each of 36"),
    "another season": (openligadb_json(LAST, 2024), "holds the season 2024/25"),
    "another cup": (openligadb_json(SO_FAR, 2025, "Europa League"), "holds europa-league"),
    "cut off": (openligadb_json(SO_FAR, 2025)[:5000], "not valid JSON"),
}


@pytest.mark.parametrize("kind", WRONG_REPLIES)
def test_a_wrong_reply_is_passed_over_for_a_real_one_and_alone_changes_nothing(matchweek, server, kind):
    server.files[DECOY], cause = WRONG_REPLIES[kind]
    download(matchweek)
    assert stored(matchweek) == claims.in_order(SO_FAR) and cause in source_lines(matchweek)
    server.files[UCL] = "[]"
    download(matchweek)
    assert stored(matchweek) == claims.in_order(SO_FAR)
    assert "note champions-league/2025 was not used: the league 'ucl2025': " in source_lines(matchweek)


def test_two_leagues_that_disagree_are_refused_until_one_is_chosen(matchweek, server):
    server.files[DECOY] = openligadb_json([SO_FAR[0]._replace(home_goals=9), *SO_FAR[1:]], 2025)
    download(matchweek)
    assert stored(matchweek) == [] and "'ucl2025' and 'ucl' disagree about" in source_lines(matchweek)
    shortcuts = "[sources.openligadb.shortcuts]\n{} = 'ucl'"
    matchweek.configure(first_season=2025, cups=[CL], off=ONLY_OPENLIGADB, tables=shortcuts.format("UCL"))
    server.requests.clear()
    download(matchweek)
    assert server.requests == [UCL] and stored(matchweek) == claims.in_order(SO_FAR)
    matchweek.configure(cups=[CL], tables=shortcuts.format("champs"))
    assert "'champs' in `shortcuts`" in matchweek("status", status=2).err


def test_the_fuller_of_two_leagues_that_agree_is_used(matchweek, server):
    server.files[DECOY] = openligadb_json(as_of(WHOLE, dt.date(2025, 10, 1)), 2025)
    download(matchweek)
    assert stored(matchweek) == claims.in_order(SO_FAR)


def test_last_season_is_asked_for_until_a_source_has_all_of_it(matchweek, server):
    matchweek.configure(first_season=2024, cups=[CL], off=["football_data_uk"])
    server.files[text_path(2024)] = openfootball_text(as_of(LAST, dt.date(2025, 3, 1)), 2024)
    server.files[openligadb_path("ucl", 2024)] = openligadb_json(as_of(LAST, dt.date(2025, 5, 29)), 2024)

    def asked_on(day):
        matchweek.now = f"{day}T12:00Z"
        server.requests.clear()
        download(matchweek)
        return [path in server.requests for path in (text_path(2024), openligadb_path("ucl", 2024))]

    assert [asked_on("2025-11-01"), asked_on("2025-11-02")] == [[True, True], [False, False]]
    server.files[text_path(2024)] = openfootball_text(LAST, 2024)
    assert [asked_on("2025-12-05"), asked_on("2026-02-01")] == [[True, False], [False, False]]
    assert stored(matchweek, Source.OPENFOOTBALL, 2024) == claims.in_order(LAST)


SPRING = as_of(WHOLE, dt.date(2026, 2, 20))
RESPELT = [each._replace(home=f"FC {each.home}", away=f"FC {each.away}") for each in SPRING]
PUT_OFF = [*SPRING[:-1], cup_files.match(dt.date(2026, 2, 26), SPRING[-1].home, SPRING[-1].away, Round.PLAYOFF)]
CORRECTED = [SPRING[0]._replace(home_goals=9), *SPRING[2:]]
# A later copy, and what is held after it.
COPIES = {
    "later": (WHOLE, WHOLE),
    "corrected": (CORRECTED, CORRECTED),
    "respelt": (RESPELT, RESPELT),
    "put off": (PUT_OFF, PUT_OFF),
    "older": (SO_FAR, SPRING),
    "without the last fixtures": (SPRING[:-3], SPRING),
    "a part": (SPRING[50:], SPRING),
    "other clubs": (cup_files.season(2025, [f"Real {town}" for town in cup_files.TOWNS], seed=1), SPRING),
}


@pytest.mark.parametrize("kind", COPIES)
def test_a_new_copy_revises_a_season_and_a_short_or_wrong_one_deletes_nothing(matchweek, server, kind):
    matchweek.configure(first_season=2025, cups=[CL], off=ONLY_OPENFOOTBALL)
    later, expected = COPIES[kind]
    for copy in (SPRING, later):
        server.files[text_path(2025)] = openfootball_text(copy, 2025)
        download(matchweek)
    assert stored(matchweek, Source.OPENFOOTBALL) == claims.in_order(expected)
    assert ("was not used: most of its matches" in source_lines(matchweek)) == (kind == "other clubs")


def test_a_wrong_copy_that_came_first_gives_way_after_two_days_of_the_right_one(matchweek, server):
    matchweek.configure(first_season=2025, cups=[CL], off=ONLY_OPENFOOTBALL)
    right, wrong = SPRING, COPIES["other clubs"][0]
    for day, served, expected in [
        (1, wrong, wrong),
        (2, right, wrong),
        (3, wrong, wrong),  # so the two days begin again
        (4, right, wrong),
        (5, right, wrong),
        (6, right, right),
        (7, wrong, wrong),  # either may be the right one, so neither is refused again
        (8, right, right),
    ]:
        matchweek.now = f"2026-06-{day:02}T12:00Z"
        server.files[text_path(2025)] = openfootball_text(served, 2025)
        download(matchweek)
        assert stored(matchweek, Source.OPENFOOTBALL) == claims.in_order(expected), day


def test_a_pairing_that_recurs_is_two_matches(matchweek, server):
    matchweek.configure(first_season=2025, cups=[CL], off=ONLY_OPENFOOTBALL)
    again = cup_files.match(dt.date(2026, 2, 17), SO_FAR[0].home, SO_FAR[0].away, Round.PLAYOFF)
    for copy in ([*SO_FAR, again], SO_FAR):
        server.files[text_path(2025)] = openfootball_text(copy, 2025)
        download(matchweek)
        assert stored(matchweek, Source.OPENFOOTBALL) == claims.in_order([*SO_FAR, again])


def is_of_a_followed_league(path):
    return path.endswith(("/fixtures.csv", "/E0.csv", "/E1.csv", "/en.1.json", "/en.2.json"))


def fail(server, which):
    def respond(handler):
        body = server.files.get(handler.path.lstrip("/"))
        handler.respond(503 if which(handler.path) else 200 if body else 404, body or "")

    server.fault = respond


def test_trouble_with_cups_and_background_leagues_is_only_a_note(matchweek, server):
    matchweek.configure(first_season=2024, cups=[CL, "europa-league", "conference-league"])
    fail(server, lambda path: not is_of_a_followed_league(path))
    assert not any(each.outage or each.refused for each in download(matchweek).values())
    assert {world.season_path(2024, "E1"), world.schedule_path(2024)} <= set(server.requests)
    assert sum(not is_of_a_followed_league(path) for path in server.requests) == 3 + 3 + 1
    assert source_lines(matchweek).count("HTTP 503") >= 3 and "FAULT" not in source_lines(matchweek)


def test_a_working_cup_source_does_not_hide_that_the_leagues_sources_are_down(matchweek, server):
    matchweek.configure(first_season=2024, cups=[CL])
    fail(server, is_of_a_followed_league)
    fetched = download(matchweek)
    assert not any(each.delivered for each in fetched.values())
    assert fetched[Source.FOOTBALL_DATA_UK].outage and fetched[Source.OPENFOOTBALL].outage
    assert stored(matchweek) and stored(matchweek, Source.OPENFOOTBALL, 2024)


def test_background_leagues_need_only_football_data_uks_results_from_2012(matchweek, server):
    matchweek.configure(first_season=2011, cups=[CL], off=["openligadb"])
    server.files[world.FIXTURES_PATH] = world.fixtures_csv(world.season(2025, world.CLUBS[:8])[-4:], "N1")
    download(matchweek)
    asked = set(server.requests)
    assert {world.season_path(2012, "N1"), "football-data-uk/new/AUT.csv", text_path(2011)} <= asked
    assert asked.isdisjoint({world.season_path(2011, "N1"), "football-data-uk/new_league_fixtures.csv"})
    assert all(is_of_a_followed_league(path) for path in asked if path.endswith(".json"))
    assert matchweek.sql("SELECT * FROM downloaded_claims WHERE league = 'netherlands-1'") == []


def test_without_cups_only_the_leagues_are_asked_for(matchweek, server):
    matchweek.configure(first_season=2024, cups=[])
    download(matchweek)
    assert server.requests and all(map(is_of_a_followed_league, server.requests))


def test_a_token_brings_the_champions_league(matchweek, server, monkeypatch):
    monkeypatch.setenv("MATCHWEEK_SOURCES__FOOTBALL_DATA_ORG__TOKEN", "secret")
    server.files["football-data-org/competitions/CL/matches?season=2025"] = cup_files.football_data_org_json(SO_FAR)
    server.files[LEAGUES_PATH] = answer(500)
    download(matchweek)
    assert stored(matchweek, Source.FOOTBALL_DATA_ORG) == claims.in_order(SO_FAR)
    assert {path.split("/")[2] for path in server.requests if "competitions" in path} == {"PL", "ELC", "CL"}


@pytest.mark.parametrize("today", ["2026-02-12", "2026-12-31"])
def test_a_first_pass_gets_all_the_real_cups_within_githubs_limit_and_finished_ones_once(
    matchweek, server, real_data, today
):
    top_tiers = [f"{country}-1" for country in ("england", "spain", "germany", "italy", "france")]
    cups = [CL, "europa-league", "conference-league"]
    matchweek.configure(top_tiers, 2000, cups=cups, off=["football_data_uk", "openligadb"])
    matchweek.now = f"{today}T12:00Z"
    folder = real_data / "web"
    real = {path.relative_to(folder).as_posix(): path for path in folder.glob("openfootball-cups/*/*.txt")}
    server.files = {name: path.read_bytes() for name, path in real.items()}
    home = matchweek.opened()
    with home.write_lock(), home.transaction() as session:  # as if football-data.co.uk had delivered every season
        for league, season in product(home.fetched, range(2000, 2026)):
            facts = {
                "league": league.id,
                "season": season,
                "checked_at": home.now(),
                "succeeded_at": home.now(),
                "final": not league.is_international,
            }
            path = f"{league.id} {season}"
            journal.save_download(
                session, DownloadRow(source=Source.FOOTBALL_DATA_UK, path=path, outcome="ok", **facts)
            )

    download(matchweek)
    assert len(server.requests) <= 60 and real.keys() <= set(server.requests)
    assert matchweek.sql("SELECT count(*) FROM problem") == [(0,)]
    server.requests.clear()
    download(matchweek)
    assert real.keys() & set(server.requests) <= {text_path(2025)}
