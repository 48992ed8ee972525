"""The stored years say what `ranking --on` says, however they came about."""

import datetime as dt

import numpy as np
import pytest
from pytest import approx

from matchweek.store.derived.rating_years import Part
from matchweek.tracker.derive.current_ratings import ranked_clubs
from matchweek.tracker.derive.rating import catch_up
from matchweek.tracker.derive.years.rating_years import RatingYears
from matchweek.tracker.derive.years.year_rows import YearMaker
from matchweek.tracker.query.record_book import RecordBook
from tests import world
from tests.program import Program
from tests.tracker.publish.cup_world import BETWEEN_LEGS, LEAGUE


def assert_rankings_agree(program, days):
    home = program.opened()
    with home.read() as session:
        book = RecordBook(session, home.regulations, home.now())
        for day, periods in zip(days, book.rankings_on(days), strict=True):
            expected = ranked_clubs(session, home.regulations, day, home.now())
            found = [(row["club"], book.league_of(row["league"]), row["elo"], row["strength"]) for row in periods]
            assert found == [
                (club.club, club.league, club.value("elo"), club.value("strength")) for club in expected
            ], day


def stored(program):
    return program.sql("SELECT part, league, year, packed FROM rating_year_part ORDER BY 1, 2, 3")


@pytest.fixture
def worked_out(monkeypatch):
    """The years that are worked out from now on."""
    years, rows = [], YearMaker.rows

    def noting(maker, first, last):
        years.append(first.year)
        return rows(maker, first, last)

    monkeypatch.setattr(YearMaker, "rows", noting)
    return years


def test_past_rankings_are_those_of_the_ranking_query(program):
    days = [dt.date(2021, 6, 30) + dt.timedelta(days) for days in range(0, 1320, 23)]
    assert_rankings_agree(program, [*days, dt.date(2024, 6, 30), dt.date(2024, 7, 1), dt.date(2024, 9, 16)])


def test_they_are_with_newcomers_two_tiers_a_gap_of_years_and_results_that_end(tmp_path):
    program = Program(tmp_path / "home", now="2024-03-01T12:00Z", leagues=["england-1", "england-2"], first_season=2015)
    for year, first in ((2015, 0), (2016, 1), (2020, 2)):
        top, second = world.CLUBS[first : first + 6], world.CLUBS[first + 6 : first + 12]
        early = [game._replace(date=game.date - dt.timedelta(10)) for game in world.season(year, second)]
        program.load(world.results_csv(world.season(year, top)))
        program.load(world.results_csv(early, "E1"))
    first_weeks = [dt.date(year, 8, day) for year in (2015, 2016, 2020) for day in range(1, 25, 3)]
    assert_rankings_agree(
        program, [*first_weeks, *(dt.date(2015, 7, 1) + dt.timedelta(days) for days in range(0, 3100, 97))]
    )
    spells = program.rows("records", "number-one")
    assert spells[0]["first_day"] > "2015-08", "nobody is No. 1 while the founders are level"
    assert not [spell for spell in spells if spell["first_day"] <= "2019-01-01" <= spell["last_day"]]


def test_history_has_the_rank_of_its_day_and_the_elo_of_the_eve(program):
    rows = program.rows("history", "Alderby")
    assert list(rows[0])[-3:] == ["rank", "elo_before", "p_win"]
    assert {row["league"] for row in rows[-12:]} == {"england-1", "champions-league"}
    for row in [rows[0], rows[14], *rows[-6:]]:
        eve = dt.date.fromisoformat(row["date"]) - dt.timedelta(1)
        then, before = (
            {each["club"]: each for each in program.rows("ranking", "--on", day)} for day in (row["date"], eve)
        )
        assert row["rank"] == then["Alderby"]["rank"]
        assert row["elo_before"] == approx(before["Alderby"]["elo"], abs=0.001)


def test_the_chances_of_a_match_leave_room_for_a_draw_and_follow_the_ratings(program):
    rows = program.rows("history", "--league", "england-1")
    sides = {(row["match_id"], row["venue"]): row for row in rows}
    pairs = [(row, sides[row["match_id"], "away"]) for row in rows if row["venue"] == "home"]
    assert all(0.1 < 1 - host["p_win"] - visitor["p_win"] < 0.31 for host, visitor in pairs)
    leads, chances = zip(
        *((host["elo_before"] - visitor["elo_before"], host["p_win"]) for host, visitor in pairs), strict=True
    )
    assert np.corrcoef(leads, chances)[0, 1] > 0.95
    first = min(pairs, key=lambda pair: pair[0]["date"])[0]
    assert first["p_win"] == approx(0.425, abs=0.001)  # between equals, with 60 points of home advantage


def test_a_pass_works_out_only_the_years_that_changed_and_equals_a_rebuild(copy, worked_out):
    copy.refresh()
    assert worked_out == []
    copy.move_to(BETWEEN_LEGS + dt.timedelta(weeks=3)).refresh()
    assert worked_out == [2024]

    corrected = [LEAGUE[2023][0]._replace(home_goals=9), *LEAGUE[2023][1:]]
    copy.download(world.season_path(2023), world.results_csv(corrected))
    assert worked_out == [2024, 2023, 2024]
    incremental = stored(copy)
    copy("rebuild")
    assert stored(copy) == incremental


def test_a_clock_that_is_set_back_hides_later_records_and_stores_nothing(copy):
    everything, before = copy.rows("history", "Alderby"), stored(copy)
    copy.now = "2024-10-20T12:00Z"
    assert copy.rows("history", "Alderby") == [row for row in everything if row["date"] < "2024-10-20"]
    assert copy.rows("records", "number-one")[-1]["last_day"] == "2024-10-20"
    assert max(row["date"] for row in copy.rows("records", "peaks")) < "2024-10-20"
    assert_rankings_agree(copy, [dt.date(2024, 10, 19)])
    assert stored(copy) == before


def test_days_that_pass_without_a_pass_are_ranked_too(tmp_path, worked_out):
    program = Program(tmp_path / "home", now="2023-01-01T12:00Z")
    program.load(world.results_csv(world.season(2022, world.CLUBS[:4])))
    program.now, worked_out[:] = "2023-08-01T12:00Z", []
    home = program.opened()
    with home.read() as session:
        assert len(RatingYears(session, home.regulations, home.now()).rows(Part.MATCHES, ["england-1"])) == 12
    assert worked_out == [2023]
    assert program.rows("records", "number-one")[-1]["last_day"] == "2023-08-01"


def test_a_pass_on_a_day_without_a_result_works_out_no_year(tmp_path, worked_out):
    program = Program(tmp_path / "home", now="2023-01-01T12:00Z")
    program.load(world.results_csv(world.season(2022, world.CLUBS[:4])))
    program.now, worked_out[:] = "2023-02-01T12:00Z", []
    program.refresh()
    assert_rankings_agree(program, [dt.date(2023, 2, 1)])
    assert worked_out == []


def test_a_new_name_reorders_clubs_that_were_level(tmp_path):
    program = Program(tmp_path / "home", now="2023-01-01T12:00Z")
    program.load(world.results_csv(world.season(2022, world.CLUBS[:4])))
    periods = "SELECT packed FROM rating_year_part WHERE part = 'periods'"
    before = program.sql(periods)
    program.sql("UPDATE club SET name = 'Zeta' WHERE name = 'Alderby'")
    home = program.opened()
    with home.write_lock():
        catch_up(home)
    assert program.sql(periods) != before
