"""A cup whose file stops: what the owner and the readers are told, and `acknowledge`. And cups with no league."""

import datetime as dt

import pytest
from pytest import approx

from matchweek.tracker.runtime.home import Home
from tests import cup_files, world
from tests.published import Publisher, crawl
from tests.server import answer
from tests.tracker.publish.cup_world import CUP, SEASON

PLAYOFFS_END, LAST_16_END = dt.date(2025, 2, 18), dt.date(2025, 3, 11)
PAGE = f"cups/{CUP}.html"
NO_ODDS = "The Champions League has no odds while its results are out of date."


class CupHome:
    """A live home that follows one cup and no league."""

    def __init__(self, folder, server, monkeypatch):
        self.server, self.program = server, Publisher(folder, server)
        self.program.now = None
        self.program.configure(leagues=[], cups=[CUP], top=f'heartbeat_url = "{server.url}/ping"')
        server.files["ping"] = "ok"
        server.clock = lambda: self._time
        monkeypatch.setattr(Home, "now", lambda _: self._time)

    def serve(self, claims):
        self.server.files[cup_files.text_path(2024)] = cup_files.openfootball_text(claims, 2024)

    def serve_results_through(self, day):
        self.serve([claim for claim in SEASON if claim.date <= day])

    def is_healthy_on(self, day):
        """Run a pass, and return the verdict on which its exit status, the heartbeat and `status` must agree."""
        self._time = dt.datetime.combine(day, dt.time(19), dt.UTC)
        self.server.requests.clear()
        has_passed = self.program.run(status=None).status == 0
        self.status = self.program("status", status=0 if has_passed else 1).out
        assert ("ping" in self.server.requests) is has_passed
        return has_passed


@pytest.fixture
def home(tmp_path, server, monkeypatch):
    monkeypatch.setattr("matchweek.tracker.seasons.past_weeks.RECONSTRUCTION_RUNS", 10)
    return CupHome(tmp_path / "home", server, monkeypatch)


def test_a_file_that_stops_is_a_fault_until_acknowledged_and_readers_are_told_throughout(home):
    program = home.program
    home.serve_results_through(PLAYOFFS_END)
    assert home.is_healthy_on(dt.date(2025, 2, 28)) and "The chance of each round" in program.text(PAGE)
    assert "nothing to acknowledge" in program("acknowledge", "UCL", status=1).err

    assert not home.is_healthy_on(dt.date(2025, 3, 14))
    assert f"`matchweek acknowledge {CUP}`" in home.status
    program("acknowledge", "UCL")
    for day in (dt.date(2025, 3, 21), dt.date(2025, 7, 4)):
        assert home.is_healthy_on(day)
        program("report", "--preview", program.home / "email.txt")
        email = " ".join((program.home / "email.txt").read_text(encoding="utf-8").split())
        for text in (home.status, email, program.text(), program.text(PAGE)):
            assert "Results of the last 16 of 2024/25 are overdue" in text
        assert NO_ODDS in program.text(PAGE) and "The chance of each round" not in program.text(PAGE)
        assert program.rows("season") == [] and NO_ODDS in program("season").out
    assert max(row["week"] for row in program.rows("race")) == "2025-02-28"

    program("acknowledge", "UCL", "--undo")
    program("status", status=1)
    program("acknowledge", "UCL")
    home.serve_results_through(LAST_16_END)
    assert not home.is_healthy_on(dt.date(2025, 7, 5)) and "Results of the quarter-finals" in home.status
    home.serve(SEASON)
    assert home.is_healthy_on(dt.date(2025, 7, 6)) and "over: 2024/25" in home.status


def test_an_acknowledged_cup_hides_no_other_fault(home):
    home.serve_results_through(PLAYOFFS_END)
    assert not home.is_healthy_on(dt.date(2025, 3, 14))
    home.program("acknowledge", "UCL")
    home.server.files[cup_files.text_path(2024)] = answer(503)
    assert not home.is_healthy_on(dt.date(2025, 3, 15)) and "HTTP 503" in home.status


def test_only_a_followed_cup_can_be_acknowledged(matchweek):
    matchweek.configure(cups=[CUP])
    for name in ("england-1", "europa-league"):
        assert f"{name} is not a followed cup" in matchweek("acknowledge", name, status=2).err


@pytest.mark.parametrize("has_league_results", [True, False])
def test_a_cup_with_no_league_is_fetched_rated_forecast_and_published(home, has_league_results):
    program, friday = home.program, dt.date(2025, 2, 14)
    home.serve(cup_files.as_of(SEASON, friday))
    if has_league_results:
        world.publish(home.server, {year: world.season(year) for year in (2023, 2024)}, friday)
    assert home.is_healthy_on(friday)
    assert ("fixed forecast" in home.status) is not has_league_results
    assert program.sql("SELECT league, count(*) FROM forecasts WHERE best GROUP BY 1") == [(CUP, 8)]
    assert len(program.rows("forecasts")) == 8 and len(program.rows("table")) == 36
    assert sum(row["p_title"] for row in program.rows("season")) == approx(1)
    pages = crawl(program.site)
    assert {PAGE, f"issues/{friday}.html"} <= pages and not [page for page in pages if page.startswith("leagues/")]


def test_with_no_league_the_headline_gives_the_cups_next_day(home):
    home.serve(cup_files.as_of(SEASON, friday := dt.date(2024, 9, 6)))
    assert home.is_healthy_on(friday)
    assert home.program.text().startswith("No matches until Monday 16 September")


def test_with_no_league_a_cup_that_no_source_has_is_not_called_out_of_date(home):
    world.publish(home.server, {2023: world.season(2023)}, friday := dt.date(2024, 10, 4))
    assert home.is_healthy_on(friday)
    assert home.program.text().startswith("No fixtures are listed yet")
