"""The site's pages about the past."""

import datetime as dt

import pytest

from matchweek.report.history import pages
from matchweek.report.text.wording import signed
from matchweek.store import clubs
from matchweek.tracker.publish.history.honours import final_tables
from tests import world
from tests.program import Program
from tests.published import SCRIPT, Page, crawl
from tests.tracker.publish.cup_world import BETWEEN_LEGS, LEAGUE, placed


def champions(program, season):
    return program.rows("table", "--season", season)[0]["club"]


def page_of(program, name):
    (listed,) = [club for club in program.lookup("clubs") if club["name"] == name]
    return f"history/{listed['slug']}.html"


def test_every_ranked_club_has_a_page_that_the_ranking_leads_to(program):
    links = Page((program.site / "ranking.html").read_text(encoding="utf-8")).values("href")
    ranked = [club for club in program.lookup("clubs") if club["rank"]]
    assert len(ranked) == len(program.rows("ranking")) and {club["page"] for club in ranked} <= set(links)
    assert {f"history/{club['slug']}.html" for club in ranked} <= crawl(program.site)
    assert not [page for page in (program.site / "history").iterdir() if SCRIPT in page.read_text(encoding="utf-8")]


def test_a_seasons_page_has_the_ranking_after_its_last_match(program):
    text = program.text("history/2022.html")
    rows = program.rows("ranking", "--on", LEAGUE[2022][-1].date)
    lines = [
        f"{row['rank']} {row['full_name']} England Premier League {signed(row['strength'], 2)} {row['elo']:.0f}"
        for row in rows
    ]
    assert " ".join(lines) in text and f"Champions {champions(program, 2022)} Premier League" in text
    assert not (program.site / "history" / "2024.html").exists()


def test_a_clubs_page_has_its_titles_and_the_records_of_the_command(program):
    winner = champions(program, 2023)
    won = [f"{season}/{season - 1999}" for season in (2021, 2022, 2023) if champions(program, season) == winner]
    text = program.text(page_of(program, winner))
    assert f"{len(won)} Premier League {', '.join(won)}" in text
    (peak,) = program.rows("records", "peaks", "--club", winner)
    assert f" {peak['elo']:.0f} Best rank" in text
    unbeaten = program.rows("records", "runs", "--club", winner, "--run", "unbeaten")[0]
    assert f" {unbeaten['matches']} Worst days" in text
    assert "It won none of the seasons" in program.text(page_of(program, placed(36)))


def test_the_timeline_has_the_spells_of_the_command(program):
    text, spells = program.text("history/number-one.html"), program.rows("records", "number-one")
    assert f"{spells[-1]['club']} have been No. 1 since" in text
    assert all(f"{spell['club']} {spell['total_days']:,} day" in text for spell in spells)


@pytest.mark.slow
def test_a_week_renders_no_past_season_again_but_a_correction_does(copy, monkeypatch):
    rendered, season_page = [], pages._season_page

    def noting(page, ended, *neighbours):
        rendered.append(ended.season)
        return season_page(page, ended, *neighbours)

    monkeypatch.setattr(pages, "_season_page", noting)
    idle = copy.site / page_of(copy, placed(36))
    before = idle.read_bytes()
    copy.move_to(BETWEEN_LEGS + dt.timedelta(weeks=1)).run()
    assert rendered == [] and idle.read_bytes() == before

    last = copy.rows("table", "--season", 2023)[-1]["club"]
    wins = [
        game._replace(home_goals=5 * (game.home == last), away_goals=5 * (game.away == last)) for game in LEAGUE[2023]
    ]
    copy.download(world.season_path(2023), world.results_csv(wins))
    copy("report")
    assert rendered == [2023] and f"Champions {last} Premier League" in copy.text("history/2023.html")

    kept = copy.files()
    for cache in (copy.home / "model-cache").glob("*.zip"):
        cache.write_bytes(cache.read_bytes()[:100])
    copy("report")
    assert copy.files() == kept


@pytest.mark.parametrize(("rounds", "champion"), [(10, "Alderby"), (8, "Alderby"), (4, None)])
def test_a_past_season_that_lacks_results_has_a_champion_only_if_none_could_catch_it(tmp_path, rounds, champion):
    program = Program(tmp_path / "home", now="2024-03-01T12:00Z", tables='[[rules]]\nleague = "england-1"\nclubs = 6\n')
    games = world.season(2022, world.CLUBS[:6])[: 3 * rounds]
    won = [
        game._replace(home_goals=int(game.home == "Alderby"), away_goals=int(game.away == "Alderby")) for game in games
    ]
    program.load(world.results_csv(won))
    home = program.opened()
    with home.read() as session:
        (table,) = final_tables(session, home, home.now()).values()
        assert clubs.names(session).get(table.champion) == champion


def test_a_ruling_long_after_a_season_changes_its_champion_on_its_day(copy):
    champion, runner_up = (row["club"] for row in copy.rows("table", "--season", 2023)[:2])
    day = BETWEEN_LEGS + dt.timedelta(days=1)
    copy.configure(
        f'[[deductions]]\nleague = "england-1"\nseason = 2023\nclub = "{champion}"\npoints = 60\ndate = {day}'
    )

    def champion_on(today):
        home = copy.move_to(today).opened()
        with home.read() as session:
            table = final_tables(session, home, home.now())[home.catalogue["england-1"], 2023]
            return clubs.names(session)[table.champion]

    assert [champion_on(BETWEEN_LEGS), champion_on(day)] == [champion, runner_up]
