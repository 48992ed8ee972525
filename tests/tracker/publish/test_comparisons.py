"""The data behind the club finder and the page that compares two clubs."""

import base64
import datetime as dt
from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from matchweek.ratings.europe import scale as europe
from matchweek.report.pictures.elo_charts import elo_history
from matchweek.report.site.directory import whole_percentages
from matchweek.report.text.wording import shares
from matchweek.tracker.forecast import models
from matchweek.tracker.forecast.all_pairings import pairing_chances
from matchweek.tracker.publish import club_directory, publishing
from tests.published import FRIDAY, WEEK
from tests.tracker.publish.cup_world import FAVOURITE, home_between_legs, placed
from tests.tracker.test_pass import imported_by


def shown_chances(program, host, visitor):
    """The percentages that the page gives to a pairing of two full names."""
    clubs = {club["name"]: club for club in program.lookup("clubs")}
    country = program.lookup(clubs[host]["file"])
    row = base64.b64decode(country["clubs"][str(clubs[host]["id"])]["chances"])
    home, draw = row[2 * country["visitors"].index(clubs[visitor]["id"]) :][:2]
    return [home, draw, 100 - home - draw]


def predicted(program, host, visitor):
    (row,) = program.rows("predict", host, visitor)
    return [100 * row[name] for name in ("p_home", "p_draw", "p_away")]


def test_pairings_in_a_league_abroad_and_in_a_coming_tie_differ_from_predict_only_by_rounding(tmp_path_factory):
    program = home_between_legs(tmp_path_factory.getbasetemp())
    for pair in [*permutations(["Alderby", "Динамо", FAVOURITE], 2), (FAVOURITE, placed(18)), (placed(1), placed(36))]:
        assert shown_chances(program, *pair) == pytest.approx(predicted(program, *pair), abs=0.7)


def test_a_club_that_hosts_abroad_has_no_home_advantage(tmp_path_factory, monkeypatch):
    program = home_between_legs(tmp_path_factory.getbasetemp())
    ranked = {row["full_name"]: row for row in program.rows("ranking")}
    exile = ranked[placed(1)]
    monkeypatch.setitem(europe.STARTING_POINTS["hosting_abroad"], exile["country"], dt.date.min)
    home, sides = program.opened(), [exile, ranked["Alderby"]]
    with home.read() as session:
        chances = pairing_chances(session, home, dict.fromkeys(row["club_id"] for row in sides), home.now())
    for host, visitor in permutations(range(2)):
        expected = predicted(program, sides[host]["club"], sides[visitor]["club"])
        assert 100 * chances[host, visitor] == pytest.approx(expected, abs=0.1)


def test_rendering_again_does_not_load_pytorch(publisher):
    publisher("report")
    assert "torch" not in imported_by(publisher, "report")


def test_a_day_without_a_result_renders_the_same_chances_without_the_network(publisher, monkeypatch):
    publisher("report")
    before = publisher.lookup("country-england")
    publisher.now = f"{FRIDAY + dt.timedelta(days=1)}T02:00Z"
    monkeypatch.delattr(models, "load")
    publisher.configure('[report]\ntitle = "Another"')
    home = publisher.opened()
    with home.write_lock():
        publishing.publish_site(home)
    after = publisher.lookup("country-england")
    assert after["today"] == before["today"] + 1 and after["clubs"] == before["clubs"]


def test_predict_gives_a_pairing_the_same_chances_until_the_next_result(publisher):
    coming = publisher.rows("forecasts")[0]
    on_friday = predicted(publisher, coming["away"], coming["home"])
    publisher.now = f"{FRIDAY + dt.timedelta(days=1)}T02:00Z"
    assert predicted(publisher, coming["away"], coming["home"]) == on_friday


def test_new_results_change_the_chances_that_were_kept(publisher):
    publisher("report")
    before = publisher.lookup("country-england")["clubs"]
    publisher.move_to(FRIDAY + WEEK).run()
    names = [club["name"] for club in publisher.lookup("clubs")]
    assert publisher.lookup("country-england")["clubs"] != before
    for visitor in names[1:4]:
        expected = predicted(publisher, names[0], visitor)
        assert shown_chances(publisher, names[0], visitor) == pytest.approx(expected, abs=0.7)


@pytest.mark.parametrize("length", [0, 3, 200])
def test_kept_chances_that_were_cut_short_are_worked_out_again(publisher, length):
    publisher("report")
    before = publisher.lookup("country-england")
    kept = publisher.home / "model-cache" / "pairings.zip"
    kept.write_bytes(kept.read_bytes()[:length])
    publisher("report")
    assert publisher.lookup("country-england") == before


@given(st.lists(st.floats(0.002, 1), min_size=3, max_size=3))
def test_many_matches_are_rounded_as_one_is(weights):
    chances = np.array(weights) / sum(weights)
    rounded = whole_percentages(np.array([chances, [np.nan] * 3])).tolist()
    assert sum(rounded[0]) == 100 and rounded[0] == pytest.approx(shares(chances), abs=1) and rounded[1] == [0, 0, 0]
    if all(abs(100 * a % 1 - 100 * b % 1) > 1e-6 for a, b in permutations(chances, 2)):
        assert rounded[0] == shares(chances)


def test_a_week_of_results_leaves_the_files_of_earlier_seasons_alone(publisher):
    before = publisher.files()
    publisher.move_to(FRIDAY + WEEK).run()
    changed = {name for name, content in publisher.files().items() if content != before.get(name)}
    of_today = {"lookup/checked.js", "lookup/country-england.js", "lookup/clubs.js", "lookup/summaries.js"}
    assert {name for name in changed if name.startswith("lookup/")} == of_today
    assert {name for name in before if name.startswith("lookup/")} > of_today


def test_the_files_hold_no_result_from_after_the_clock(publisher):
    publisher.now = f"{FRIDAY - 2 * WEEK}T17:00Z"
    publisher("report")
    clubs = publisher.lookup("country-england")["clubs"].values()
    assert {len(club["elos"]) // 2 for club in clubs} == {5}
    assert sum(len(club["results"]["england-1"]) // 4 for club in clubs if club["results"]) == 5 * 4


def test_a_fault_in_the_comparisons_fails_the_pass_but_leaves_the_rest_of_the_site(publisher, monkeypatch):
    monkeypatch.setattr(club_directory, "pairing_chances", lambda *_: 1 / 0)
    (publisher.site / "index.html").unlink()
    assert "comparisons of clubs: division by zero" in publisher.run(status=1).err
    assert "Every fixture" in publisher.text()


def test_a_clubs_chart_goes_on_to_today_only_if_its_rating_has_moved_since_its_last_match(published):
    club = published.contents().clubs[0]
    last = club.history[-1].elo
    assert elo_history(replace(club, ratings={"elo": last}), FRIDAY).current == ""
    assert (
        elo_history(replace(club, ratings={"elo": last + 25}), FRIDAY).current
        == f"{FRIDAY.toordinal()},{round(last + 25)}"
    )
