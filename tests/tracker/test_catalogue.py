"""Competitions and their formats are data: nothing is read out of an id, and the rules come from the settings."""

import datetime as dt
from dataclasses import replace

from matchweek.football.competitions import Catalogue
from matchweek.football.shipped import shipped
from matchweek.store.derived import prematch
from tests import world
from tests.program import Program
from tests.shipped import CATALOGUE
from tests.world import CLUBS, Game, results_csv


def test_a_cup_is_no_tier_of_any_country():
    cup = CATALOGUE["champions-league"]
    assert CATALOGUE.leagues_of(cup.pool) == [] and CATALOGUE.neighbours(cup) == []
    assert [league.id for league in CATALOGUE.neighbours(CATALOGUE["england-2"])] == ["england-1", "england-3"]


def test_a_pass_gives_the_same_results_with_any_id_for_the_league(tmp_path, server, monkeypatch):
    today = dt.date(2023, 10, 6)
    world.publish(server, {year: world.season(year) for year in (2022, 2023)}, today)

    def results(league):
        matchweek = Program(tmp_path / league, server.url, f"{today}T19:00:00Z", leagues=[league])
        matchweek("run", "--once")
        rows = [row for query in ("ratings", "table", "forecasts", "season") for row in matchweek.rows(query)]
        assert {row.pop("league") for row in rows} == {league}
        return rows

    expected = results("england-1")
    assert len(expected) >= 70
    renamed = replace(CATALOGUE["england-1"], id="top-flight", also=["england-1"])
    others = [league for league in CATALOGUE.values() if league.id != "england-1"]
    monkeypatch.setattr("matchweek.tracker.runtime.home.shipped_catalogue", lambda: Catalogue([renamed, *others]))
    rules = shipped("rules.toml")
    monkeypatch.setattr(
        "matchweek.football.season.rules._shipped_entries", lambda: rules | {"top-flight": rules["england-1"]}
    )
    assert results("top-flight") == expected


def test_phases_in_the_settings_divide_a_league_into_unequal_groups(matchweek):
    phases = '[{ kind = "round_robin", legs = 1 }, { kind = "groups", sizes = [2, 3] }]'
    matchweek.configure(tables=f'[[rules]]\nleague = "england-1"\nclubs = 5\nrelegation = 1\nphases = {phases}')
    # The club listed first wins every regular match. Then the second loses again, and the third wins twice.
    regular = [(home, away) for home in range(5) for away in range(home + 1, 5)]
    games = [
        Game(dt.date(2023, 8, 19) + dt.timedelta(weeks=week), CLUBS[home], CLUBS[away], 1, 0)
        for week, (home, away) in enumerate([*regular, (0, 1), (2, 3), (2, 4), (3, 4)])
    ]
    matchweek.load(results_csv(games))
    table = [(row["club"], row["played"], row["points"]) for row in matchweek.rows("table", "--season", "2023")]
    assert table == list(zip(CLUBS[:5], (5, 5, 6, 6, 6), (15, 9, 12, 6, 0), strict=True))


def test_the_points_for_a_win_reach_the_stored_inputs_of_forecasts(matchweek):
    def inputs():
        matchweek.refresh()
        with matchweek.opened().read() as session:
            return [row.tobytes() for row in prematch.of_season(session, "england-1", 2022).values()]

    sources = ("football_data_uk", "openfootball")
    matchweek.configure(off=sources)
    matchweek.load(results_csv(world.season(2022)))
    with_three = inputs()
    matchweek.configure(off=sources, tables='[[rules]]\nleague = "england-1"\nwin_points = 2')
    with_two = inputs()
    assert with_two[:10] == with_three[:10]  # nobody has a point in the first round
    assert all(two != three for two, three in zip(with_two[-50:], with_three[-50:], strict=True))
    matchweek.configure(off=sources)
    assert inputs() == with_three
