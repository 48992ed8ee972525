"""Deductions from Wikipedia's tables, and the doubts shown beside our own."""

import datetime as dt
import shutil
import time

import pytest

from matchweek.football.clubs.names import name_key
from matchweek.football.season import rules
from matchweek.rulebook import Deduction
from matchweek.sources.wikipedia import articles as wikipedia
from matchweek.store.backup.salvage import Entries, salvage
from matchweek.tracker.seasons.published_tables import read_published_tables
from tests import articles, world
from tests.program import Program
from tests.server import answer
from tests.shipped import CATALOGUE

TITLE = "2024–25 Premier League"
FIRST_DAY = dt.date(2024, 10, 21)
GAMES = world.season(2024)
PLAYED = [game for game in GAMES if game.date < FIRST_DAY]
DOCKED = articles.table(PLAYED, {"Alderby": "−6"})
WRONG = [PLAYED[0]._replace(home_goals=9), *PLAYED[1:]]


def day(number):
    return FIRST_DAY + dt.timedelta(number)


class Reader(Program):
    """A replay that reads one article a day."""

    def read(self, number, text, **page):
        self.now = f"{day(number)}T12:00:00+00:00"
        home = self.opened()
        path = f"wikipedia/{wikipedia.page_path(TITLE, home.now())}"
        self.server.files[path] = text if callable(text) else articles.page(TITLE, text, **page)
        with home.write_lock():
            read_published_tables(home)

    def deducted(self, *options):
        return {row["club"]: row["deducted"] for row in self.rows("table", *options) if row["deducted"]}

    def says(self, *command):
        result = self(*command, status=None)
        return " ".join((result.out + result.err).split())


@pytest.fixture(scope="module")
def loaded(tmp_path_factory):
    program = Program(tmp_path_factory.mktemp("tables") / "home", now=f"{FIRST_DAY}T09:00:00+00:00")
    program.load(world.results_csv(PLAYED))
    return program.home


@pytest.fixture
def reader(tmp_path, server, loaded):
    shutil.copytree(loaded, tmp_path / "home")
    program = Reader(tmp_path / "home", server.url, wikipedia=True)
    program.server = server
    return program


def ship(monkeypatch, *entries):
    deductions = [Deduction(league="england-1", season=2024, club="Alderby", points=p, date=d) for p, d in entries]
    book = rules._shipped_rulebook().model_copy(update={"deductions": deductions})
    monkeypatch.setattr(rules, "_shipped_rulebook", lambda: book)


def test_a_deduction_and_its_withdrawal_each_need_two_days(reader, server):
    reader.read(0, DOCKED)
    reader.read(0, DOCKED)
    assert reader.deducted() == {} and len(server.requests) == 1
    assert server.headers[0]["User-Agent"].startswith("Matchweek/")
    reader.read(1, DOCKED)
    assert reader.deducted("--on", day(0)) == {"Alderby": 6} and reader.deducted("--on", day(-1)) == {}
    assert "Wikipedia is the source of Alderby’s deduction of 6 points" in reader.says("table")
    reader.read(2, articles.table(PLAYED))
    assert reader.deducted() == {"Alderby": 6}
    reader.read(3, articles.table(PLAYED))
    assert reader.deducted() == {} and reader.deducted("--on", day(1)) == {"Alderby": 6}


def test_a_very_large_deduction_needs_a_week(reader):
    docked = articles.table(PLAYED, {"Alderby": "−60"})
    for number in (0, 1, 6):
        reader.read(number, docked)
    assert reader.deducted() == {} and "deduction" not in reader.says("table")
    assert "gives Alderby a deduction of 60 points" in reader.says("status")
    reader.read(7, docked)
    assert reader.deducted("--on", day(0)) == {"Alderby": 60}
    for number in (8, 9):
        reader.read(number, articles.table(PLAYED))
    assert reader.deducted() == {"Alderby": 60}


def test_the_contact_is_sent_and_sets_the_pace(reader, server, monkeypatch):
    pauses = []
    monkeypatch.setattr(time, "sleep", pauses.append)
    settings = reader.home / "matchweek.toml"
    text = settings.read_text(encoding="utf-8")
    for number, line in enumerate(("", 'contact = "me@example.org"')):
        settings.write_text(text.replace("pause_seconds = 0", line, 1), encoding="utf-8")
        reader.read(number, "{{2024–25 Premier League table}}")
    assert ["me@example.org" in headers["User-Agent"] for headers in server.headers] == [False, False, True, True]
    assert pauses[1] > wikipedia.PAUSE_WITH_CONTACT >= pauses[3]
    settings.write_text(text.replace("pause_seconds = 0", 'contact = "me@a.org\\nX: y"', 1), encoding="utf-8")
    assert "must be an email or web address" in reader("table", status=2).err


@pytest.mark.parametrize(
    ("refusal", "refused", "asked_at_first"),
    [
        (answer(403), 1, 4),
        (answer(503), 3, 3),
        (lambda handler: handler.respond(429, "", {"Retry-After": "3600"}), 1, 1),
    ],
    ids=["one article", "an outage", "a request to wait"],
)
def test_refused_articles_do_not_cost_other_leagues_their_reading(reader, server, refusal, refused, asked_at_first):
    divisions = {"germany-1": "D1", "spain-1": "SP1", "italy-1": "I1", "england-1": "E0"}
    reader.configure(leagues=list(divisions), wikipedia=True)
    for number, (league, division) in enumerate(divisions.items()):
        if league != "england-1":
            reader.load(world.results_csv(world.season(2024, world.CLUBS[:4])[:4], division), "--force")
        path = wikipedia.page_path(
            wikipedia.title_of(CATALOGUE[league], 2024), dt.datetime(2024, 10, 21, 12, tzinfo=dt.UTC)
        )
        if number < refused:
            server.files[f"wikipedia/{path}"] = refusal
    reader.read(0, DOCKED)
    assert len(server.requests) == asked_at_first
    reader.read(0, DOCKED)
    assert len(server.requests) == 4 and reader.sql("SELECT league FROM table_reading") == [("england-1",)]


def test_what_was_taken_is_kept_and_restored_but_the_users_entry_wins(reader, tmp_path):
    reader.read(0, DOCKED)
    backup = tmp_path / "backup.db"
    reader.opened().database.copy_to(backup)
    reader.read(1, DOCKED)
    assert salvage(reader.home / "matchweek.db", backup, Entries.NONE).counts == {"deduction": 1}
    reader.now = "2026-01-01T00:00:00+00:00"
    reader.configure()
    assert reader.deducted() == {"Alderby": 6}
    reader.configure(tables='[[deductions]]\nleague = "E0"\nseason = 2024\nclub = "Alderby"\npoints = 2')
    assert reader.deducted() == {"Alderby": 2} and "Wikipedia" not in reader.says("table")


@pytest.mark.parametrize(
    ("before", "after", "totals"),
    [
        ([(6, day(-20))], [], [6, 6, 6]),
        ([(4, day(-20))], [], [4, 6, 6]),  # a second ruling
        ([(10, day(-20))], [], [10, 6, 6]),  # an appeal
        ([], [(6, day(-5))], [6, 6, 6]),  # shipped by an upgrade, with its true date
        ([], [(6, day(2))], [0, 6, 6]),
        ([], [(6, day(-5)), (3, day(2))], [6, 6, 9]),
        ([(6, day(-20)), (3, day(-1))], [], [9, 9, 9]),  # the article is from before the second ruling
    ],
)
def test_a_shipped_deduction_counts_once_and_the_later_total_holds(reader, monkeypatch, before, after, totals):
    ship(monkeypatch, *before)
    reader.read(0, DOCKED)
    reader.read(1, DOCKED)
    ship(monkeypatch, *before, *after)
    reader.now = f"{day(3)}T12:00:00+00:00"
    assert [reader.deducted("--on", day(number)).get("Alderby", 0) for number in (-1, 1, 3)] == totals


@pytest.mark.parametrize(
    ("text", "edited", "note"),
    [
        (articles.table(WRONG, {WRONG[0].home: "−6"}), 2020, "1 table read"),
        (articles.table(PLAYED, {"Alderby": "−6"}, clubs=world.CLUBS[:6]), 2020, "no readable table"),
        (articles.table(PLAYED, dict.fromkeys(world.CLUBS, "−6")), 2020, "no readable table"),
        (DOCKED, 2025, "later than the replay's clock"),
        (answer(503), 2020, "HTTP 503"),
    ],
    ids=["another record", "a group", "halved points", "a later revision", "an outage"],
)
def test_a_table_that_cannot_be_trusted_changes_nothing(reader, text, edited, note):
    for number in (0, 1):
        reader.read(number, text, edited=f"{edited}-01-01T00:00:00Z")
    assert reader.deducted() == {} and note in reader.says("status")


def test_a_late_table_with_an_unknown_name_still_gives_its_deduction(reader):
    late = articles.table(PLAYED[:-20], {"Alderby": "−6"}).replace("Alderby F.C.|Alderby", "The Millers")
    for number in (0, 4):
        reader.read(number, late)
    assert reader.deducted() == {"Alderby": 6} and "disagreed" not in reader.says("table")


def test_only_a_lasting_difference_in_results_is_shown(reader):
    for number in (0, 4):
        reader.read(number, articles.table(GAMES[: len(PLAYED) + 10]))
    assert "disagreed" not in reader.says("table")
    for number in (5, 8):
        reader.read(number, articles.table(WRONG))
    assert "disagreed" not in reader.says("table")
    reader.read(9, articles.table(WRONG))
    for command in ("table", "status"):
        assert "the results of 2 clubs" in (said := reader.says(command)) and f"{WRONG[0].home} have W" in said
    reader.read(10, articles.table(PLAYED))
    assert "disagreed" not in reader.says("table")


def test_provisional_results_are_marked_until_wikipedia_confirms_them(tmp_path, server):
    reader = Reader(tmp_path / "home", server.url, f"{FIRST_DAY}T09:00:00+00:00", wikipedia=True)
    reader.server = server
    reader.download(world.schedule_path(2024), world.openfootball_json(GAMES, 2024, FIRST_DAY))
    for command in ("table", "status"):
        assert "rests on openfootball’s provisional results alone" in reader.says(command)
    reader.read(0, articles.table(PLAYED))
    assert "provisional" not in reader.says("table")


def test_the_page_names_the_source_and_credits_it(publisher):
    club = publisher.rows("table")[0]["club"]
    row = ("england-1", 2024, name_key(club), "2024-09-01", "2024-09-01", 6)
    publisher.sql("INSERT INTO taken_deduction VALUES (?, ?, ?, ?, ?, ?)", *row)
    publisher("report")
    pages = "".join(path.read_text(encoding="utf-8") for path in (publisher.home / "site").rglob("*.html"))
    assert "’s deduction of 6 points, counted from" in pages and "Wikipedia (CC BY-SA 4.0)" in pages
