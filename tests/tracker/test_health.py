"""`status`, the exit code, the heartbeat, the site and the email agree, and a wrong clock leaves nothing behind."""

import datetime as dt
import email
import email.policy
import random
import zlib

import pytest

from matchweek.tracker import passes
from matchweek.tracker.query import freshness
from matchweek.tracker.runtime.home import Home
from tests import world
from tests.program import skip_steps_after_rating
from tests.published import CLUBS, FRIDAY, SEASONS, WEEK, Publisher
from tests.server import answer
from tests.world import FIXTURES_PATH, schedule_path, season_path

DAY, YEAR = dt.timedelta(days=1), dt.timedelta(days=365)
RECORDS = (
    "issue",
    "delivery",
    "season_outlook",
    "forecast",
    "model",
    "claim",
    "downloaded_claims",
    "league_match",
    "problem",
)


class Live:
    """Runs a program on the real clock, as far as it can tell. The server knows the true time."""

    def __init__(self, program, monkeypatch):
        self.program, self.server = program, program.server
        self.time, self.error = dt.datetime.combine(FRIDAY, dt.time(19), dt.UTC), dt.timedelta()
        monkeypatch.setattr(Home, "now", lambda _: self.time + self.error)
        self.server.clock = lambda: self.time
        program.now = None
        self.configure()

    def configure(self, **settings):
        self.program.configure(top=f'heartbeat_url = "{self.server.url}/ping"', **settings)
        self.server.files["ping"] = "ok"

    def wait(self, span, seasons=SEASONS):
        self.time += span
        world.publish(self.server, seasons, self.time.date())

    def run(self):
        """Whether a pass sent the heartbeat, which it must do exactly when it exits 0."""
        self.server.requests.clear()
        self.result = self.program("run", "--once", status=None)
        assert ("ping" in self.server.requests) == (self.result.status == 0)
        return self.result.status == 0

    def records(self):
        columns = {
            "issue": "week, published_at, headline, summary, page, email, looks_back"
        }  # old editions are dropped
        return {table: self.program.sql(f"SELECT {columns.get(table, '*')} FROM {table}") for table in RECORDS}

    def mail(self):
        """The subject and text of the latest issue's email."""
        ((content,),) = self.program.sql("SELECT email FROM issue ORDER BY week DESC LIMIT 1")
        message = email.message_from_bytes(zlib.decompress(content), policy=email.policy.default)
        return " ".join(f"{message['Subject']} {message.get_body(['plain']).get_content()}".split())

    def everywhere(self, phrase):
        said = (self.program("status", status=1).out, self.result.err, self.program.text(), self.mail())
        return all(phrase in text for text in (*said, self.program("forecasts").out))


@pytest.fixture
def live(publisher, monkeypatch):
    # These tests need no new model and no past weeks' odds, which would take most of their time.
    monkeypatch.setattr("matchweek.tracker.forecast.models.RETRAIN_AFTER", dt.timedelta.max)
    monkeypatch.setattr("matchweek.tracker.seasons.past_weeks.RECONSTRUCTION_RUNS", 10)
    return Live(publisher, monkeypatch)


def hang_up(handler):
    """No answer, and so no Date header."""


def test_each_pass_judges_a_league_once_and_afresh(live, monkeypatch):
    judge, judged = freshness.judge, []
    monkeypatch.setattr(freshness, "judge", lambda data, now: judged.append(data.league.id) or judge(data, now))
    home = live.program.opened()
    assert passes.run_pass(home).failures == [] and judged == ["england-1"]
    assert passes.run_pass(home).failures == [] and judged == ["england-1"] * 2


def test_files_that_vanish_are_a_fault_from_the_first_pass(live):
    assert live.run()
    live.server.fault = answer(404)
    assert not live.run()
    assert "FAULT football-data.co.uk" in live.program("status", status=1).out
    live.wait(7 * WEEK)
    assert not live.run()
    assert live.everywhere("No source has delivered its data since Friday 4 October")
    assert live.mail().startswith("Matchweek, 22 Nov: No fixtures to show, and the data is out of date")


def test_a_season_that_never_appears_is_not_a_long_summer(live):
    live.wait(43 * WEEK)
    assert live.run() and "over: 2024/25" in live.program("status").out
    assert live.program.text().startswith("The season is over")
    live.wait(15 * WEEK)
    assert not live.run()
    assert live.everywhere("No source has delivered 2025/26")
    assert "is over" not in live.mail() + live.program.text()


def test_a_fixture_list_older_than_the_results_is_named(live):
    old = live.server.files[FIXTURES_PATH]
    live.wait(2 * WEEK)
    live.server.files[FIXTURES_PATH] = old
    assert not live.run()
    assert live.everywhere("The fixture list is older than the stored results")


def test_a_suspended_league_is_healthy_is_not_previewed_and_resumes(live):
    def halt(span, listed):
        live.time += span
        live.server.files[FIXTURES_PATH] = world.fixtures_csv(listed)

    assert live.run()
    halt(3 * WEEK, [])
    forecasts = live.records()["forecast"]
    assert live.run() and "suspended: 2024/25" in live.program("status").out
    assert live.records()["forecast"] == forecasts and live.program.rows("forecasts") == []
    assert "is suspended" in live.program("forecasts").out and live.program.rows("stakes") == []
    for text in (live.mail(), live.program.text()):
        assert "Play is suspended in Premier League" in text and "since Saturday 28 September" in text
        assert "26 October" not in text and "out of date" not in text

    halt(WEEK, [game._replace(date=FRIDAY + 4 * WEEK + DAY) for game in SEASONS[2024][28:32]])
    assert live.run() and "current: 2024/25" in live.program("status").out
    assert sum(not row["unconfirmed"] for row in live.program.rows("forecasts")) == 4


def test_an_unconfirmed_fixture_is_marked_everywhere_and_never_leads(publisher, tmp_path):
    lead = publisher.text().split(" · Matchweek")[0]
    coming = SEASONS[2024][28:32]
    (omitted,) = [game for game in coming if lead.startswith(f"{game.home} v {game.away}")]
    publisher.server.files[FIXTURES_PATH] = world.fixtures_csv([game for game in coming if game != omitted])
    publisher.run()
    title = f"{omitted.home} v {omitted.away}"
    assert not publisher.text().startswith(title) and "TBC unconfirmed" in publisher.text()
    assert "TBC unconfirmed" in publisher.text("leagues/england-1.html")
    assert [row["unconfirmed"] for row in publisher.rows("forecasts")] == [False, False, False, True]
    for name in ("mail.txt", "mail.html"):
        publisher("report", "--preview", tmp_path / name)
        assert "(unconfirmed)" in (tmp_path / name).read_text(encoding="utf-8")

    publisher.move_to(FRIDAY + 3 * DAY).run()  # no list has the next round yet
    assert publisher.text().startswith("4 matches in the week ahead, still to be confirmed")


def test_status_names_a_favourite_that_matches_no_club(publisher):
    publisher.configure('[report]\nfavourites = ["Aldreby", "Alderby"]')
    (line,) = [line for line in publisher("status", status=1).out.splitlines() if line.startswith("FAULT")]
    assert "favourite" in line and "'Aldreby'. Did you mean Alderby" in line


@pytest.mark.parametrize("fault", [None, hang_up])
def test_a_pass_on_a_wrong_clock_leaves_nothing_behind(live, fault):
    assert live.run()
    before, backups = live.records(), live.program.opened().backup_files()
    for error in (YEAR, -10 * DAY, dt.timedelta(hours=-3)):
        live.error, live.server.fault = error, fault
        assert not live.run()
        assert fault or "this machine's clock says" in live.program("status", status=1).out
        assert live.records() == before and live.program.opened().backup_files() == backups
    live.error, live.server.fault = dt.timedelta(), None
    assert live.run() and "Healthy" in live.program("status").out
    assert live.records() == before and "Updated Friday 4 October 2024" in live.program.text()


def test_what_an_unnoticed_clock_dated_in_the_future_is_removed(live):
    assert live.run()
    before = live.records()
    live.time += YEAR  # the sources' clock is wrong too, as that of a mirror on the same machine would be
    live.run()
    assert len(live.records()["issue"]) == len(before["issue"]) + 1
    live.time -= YEAR
    assert live.run() and live.records() == before
    assert not [name for name in live.program.files() if name.startswith("issues/2025")]
    assert list(live.program.home.glob("backups/before-clock-repair-*.db"))


def test_a_clock_behind_the_stored_results_removes_nothing_even_if_the_sources_agree_with_it(live):
    assert live.run()
    before = live.records()
    live.time -= 3 * WEEK
    assert not live.run() and "stored results are later" in live.result.err
    assert live.records() == before


def test_results_set_aside_as_in_the_future_are_read_again(live):
    live.wait(WEEK)
    live.time -= WEEK
    live.run()
    assert "in the future" in live.program("status", status=None).out
    live.time += WEEK
    assert live.run() and {row["played"] for row in live.program.rows("table")} == {8}


def test_one_source_with_a_wrong_clock_stops_nothing(live):
    live.wait(WEEK)
    body = live.server.files[FIXTURES_PATH]

    def misdated(handler):
        handler.date_time_string = lambda: "Thu, 01 Jan 2015 00:00:00 GMT"
        handler.respond(200, body)

    live.server.files[FIXTURES_PATH] = misdated
    assert live.run() and {row["level"] for row in live.program.rows("forecasts")} == {"market"}


RUNS = [
    *((seed, dt.date(2024, 11, 20)) for seed in range(3)),
    *(pytest.param(seed, dt.date(2025, 10, 20), marks=pytest.mark.long) for seed in range(3, 33)),
]


@pytest.mark.parametrize(("seed", "end"), RUNS)
def test_no_heartbeat_is_sent_while_the_data_is_stale(tmp_path, server, monkeypatch, seed, end):
    """Faults come and go at random. What is stale is known from the true season."""
    chance = random.Random(seed)
    seasons = {year: world.season(year, CLUBS) for year in (2023, 2024, 2025)}
    games = [game for listed in seasons.values() for game in listed]
    skip_steps_after_rating(monkeypatch)  # a step that fails can only withhold the heartbeat
    live = Live(Publisher(tmp_path / "home", server), monkeypatch)
    live.configure(first_season=2023, off=["openfootball"] * (seed % 2))
    live.time -= 6 * WEEK
    beats, broken, outage = 0, {}, None
    while live.time.date() < end:
        summer = dt.date(2024, 11, 25) < live.time.date() < dt.date(2025, 8, 1)
        live.wait(dt.timedelta(hours=chance.randint(4, 2500 if summer else 200)), seasons)
        today, year = live.time.date(), live.time.year - (live.time.month < 7)
        if chance.random() < 0.4:
            paths = chance.sample(
                [FIXTURES_PATH, season_path(year), schedule_path(year)], chance.choice([0, 0, 1, 2, 3])
            )
            broken = {path: chance.choice([answer(404), answer(503), "<html>", ""]) for path in paths}
            outage = chance.choice([*[None] * 9, answer(404), answer(503), hang_up])
        # The real list keeps its round once it is played.
        server.files[FIXTURES_PATH] = world.fixtures_csv([game for game in games if abs((game.date - today).days) <= 3])
        server.files.update(broken)
        server.fault = outage
        live.error = chance.choice([*[0] * 12, -400, -10, -1, 1, 10, 400]) * DAY

        beat = live.run()
        played = live.program.sql("SELECT count(*) FROM league_match WHERE status = 'played'")[0][0]
        stale = played < sum(game.date < today - 5 * DAY for game in games)
        assert not (beat and (stale or live.error or outage)), f"{today}: {broken}"
        assert beat or live.error or outage or broken, f"{today}: {live.result.err}"
        beats += beat
    assert beats
