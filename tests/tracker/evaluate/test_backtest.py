"""`backtest`, `record` and `tune`, as a user runs them."""

import csv
import datetime as dt
import json
import shutil
import subprocess
import sys

import numpy as np
import pytest
from pytest import approx

from matchweek.football.records import Prices, Stats
from matchweek.predictor.forecast import Level
from matchweek.ratings.strengths.channels import CHANNELS, from_toml
from matchweek.store import matches
from matchweek.store.record import forecasts
from matchweek.tracker.evaluate.backtest_summary import SUMMARY_FILE, store, work_out
from matchweek.tracker.evaluate.record import WITHOUT_ODDS, scored_forecasts
from matchweek.tracker.forecast.forecasts import publish
from tests.invented import as_csv, history, scores_only
from tests.program import Program

CHANCES = ("p_home", "p_draw", "p_away", "p_over_2_5")


def home_with(folder, played, **options):
    (folder / "files").mkdir(parents=True)
    for name, text in as_csv(played).items():
        (folder / "files" / name).write_text(text)
    program = Program(folder / "home", **options)
    program("import", folder / "files")
    return program


def backtest(program, *options):
    path = program.home.parent / "forecasts.csv"
    program("backtest", "--output", path, *options)
    with path.open() as file:
        return list(csv.DictReader(file))


def chances(rows):
    return np.array([[float(row[column]) for column in CHANCES] for row in rows])


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return home_with(tmp_path_factory.mktemp("original"), history())


@pytest.fixture
def program(original, tmp_path):
    return Program(shutil.copytree(original.home, tmp_path / "home"))


@pytest.fixture(scope="module")
def rewritten(tmp_path_factory):
    """From one day on nothing is the same, but for the pre-match odds of that day."""
    day = history()[900].date
    other = {"stats": Stats(1, 30, 0, 15), "closing": Prices(15.0, 8.0, 1.15)}
    played = [
        match
        if match.date < day
        else match._replace(
            home_goals=match.away_goals,
            away_goals=match.home_goals + 1,
            **other,
            odds=match.odds if match.date == day else Prices(3.0, 3.0, 2.6),
        )
        for match in history()[:1300]
    ]
    return str(day), home_with(tmp_path_factory.mktemp("rewritten"), played)


@pytest.mark.parametrize("level", Level)
def test_no_forecast_depends_on_its_own_match_or_anything_later(original, rewritten, level):
    day, changed = rewritten
    before, after = (backtest(each, "--from", 2021, "--to", 2023, "--inputs", level) for each in (original, changed))
    known = sum(row["date"] <= day for row in before)
    assert 200 < known < len(after) and before[known - 1]["date"] == day
    assert {row["level"] for row in before} == {level}
    assert chances(after[:known]) == approx(chances(before[:known]), abs=1e-12)
    assert np.abs(chances(after[known:][:7]) - chances(before[known:][:7])).max() > 0.01


def test_the_backtest_gives_what_the_daemon_would_have_published(tmp_path, original):
    opening = next(match.date for match in history() if match.season == 2023)
    replay = home_with(tmp_path, history(), now=f"{opening - dt.timedelta(1)}T12:00:00Z")
    replay("train")
    replay.now = f"{opening + dt.timedelta(69)}T12:00:00Z"
    published = replay.rows("forecasts")
    tested = {(row["date"], row["home"]): row for row in backtest(original, "--from", 2023, "--inputs", "history")}
    assert len(published) == 7
    assert chances(published) == approx(chances(tested[row["date"], row["home"]] for row in published))


def test_the_printed_scores_are_those_of_the_written_forecasts(program):
    rows = backtest(program, "--from", "2022/23", "--to", 2023)
    margins = np.array([int(row["home_goals"]) - int(row["away_goals"]) for row in rows])
    rps = np.mean((chances(rows)[:, [0, 2]] - np.column_stack([margins > 0, margins < 0])) ** 2)
    scores = program.rows("backtest", "--from", 2022, "--to", 2023)
    overall = {row["forecaster"]: row for row in scores if row["league"] is None and row["season"] is None}
    assert (overall["Matchweek"]["matches"], overall["Matchweek"]["rps"]) == (364, approx(rps))
    assert overall["Bet365"]["rps_gap"] == approx(rps - overall["Bet365"]["rps"])
    assert overall["Base rates"]["rps"] > overall["Elo softmax"]["rps"] > rps
    assert {(row["league"], row["season"]) for row in scores} == {
        (league, season) for league in (None, "england-1") for season in (None, 2022, 2023)
    }
    text = program("backtest", "--from", 2022, "--to", 2023, "--bets").out
    for words in (f"{rps:.5f}", "By league", "By season", "Confusion", "Calibration", "Over 2.5", "closing_line_value"):
        assert words in text


def test_a_backtest_leaves_the_database_as_it_was(program):
    program("train")
    before = (program.home / "matchweek.db").read_bytes()
    assert len(backtest(program, "--from", 2023, "--league", "E1", "--league", "E0")) == 364
    assert (program.home / "matchweek.db").read_bytes() == before


def published_summary(program):
    home = program.opened()
    with home.write_lock():
        store(home, work_out(home))
    file = program.home / SUMMARY_FILE
    return json.loads(file.read_text()) if file.exists() else None


def test_the_published_backtest_replaces_any_other_and_the_command_leaves_it_alone(program):
    file = program.home / SUMMARY_FILE
    file.write_text('{"level": "results", "leagues": ["england-2"], "seasons": [2022]}')
    program("train")
    summary, written = published_summary(program), file.read_bytes()
    assert (summary["level"], summary["leagues"], summary["seasons"][0]) == ("market", ["england-1"], 2023)
    scores = program.rows("backtest", "--from", 2023)
    with_odds = [row for row in summary["scores"] if row["forecaster"] != WITHOUT_ODDS]
    assert len(with_odds) == len(summary["scores"]) - 1
    assert with_odds == [row for row in scores if row["league"] is None and row["season"] is None]
    assert sum(each["forecasts"] for each in summary["calibration"]) == 3 * scores[0]["matches"]
    program("backtest", "--from", 2022, "--to", 2022, "--inputs", "results", "--league", "E1")
    assert file.read_bytes() == written
    file.unlink()
    assert published_summary(program)["scores"] == summary["scores"]


def test_the_published_backtest_is_made_again_only_for_a_new_model_or_other_leagues(program):
    program("train")
    first = published_summary(program)
    code = "import sys; from matchweek.tracker.evaluate import backtest_summary; "
    code += "from matchweek.tracker.runtime import home; backtest_summary.work_out(home.Home(sys.argv[1])); "
    assert subprocess.check_output(
        [sys.executable, "-c", code + "print('torch' in sys.modules)", program.home]
    ).split() == [b"False"]
    assert published_summary(program) == first
    program("train")
    assert published_summary(program)["made_at"] > first["made_at"]
    program.configure(leagues=["england-2"])
    assert published_summary(program)["leagues"] == ["england-2"]


def test_a_home_with_too_few_seasons_publishes_no_backtest(tmp_path):
    program = home_with(tmp_path, history(2))
    assert published_summary(program) is None
    program("train")
    (program.home / SUMMARY_FILE).write_text("{}")
    assert published_summary(program) is None


def test_an_awarded_match_is_forecast_but_not_scored(program):
    match = next(match for match in history() if (match.season, match.league) == (2023, "england-1"))
    program("correct", f"Club {match.home:02}", f"Club {match.away:02}", "3-0", "--season", 2023, "--awarded")
    rows = backtest(program, "--from", 2023)
    assert len(rows) == 182 and [row["home_goals"] for row in rows if row["status"] == "awarded"] == ["3"]
    assert program.rows("backtest", "--from", 2023)[0]["matches"] == 181


def test_scores_alone_in_a_league_that_is_not_followed_are_enough(tmp_path):
    program = home_with(tmp_path, [scores_only(match) for match in history(2)], leagues=["spain-1"])
    text = program("backtest", "--bets").out
    assert "364 at results" in text and "2020 at the results level is left out: training needs 100" in text
    assert "Elo softmax" in text and "Closing odds" not in text and "No Bet365 price" in text


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [
        (("--from", 2023, "--to", 2022), 2, "is after"),
        (("--from", 1990, "--to", 1991), 1, "no result is stored"),
        (("--from", 2020, "--to", 2020), 1, "no season could be forecast"),
        (("--output", "no/such/folder.csv"), 2, "there is no folder"),
    ],
)
def test_an_impossible_backtest_says_why(original, options, status, message):
    assert message in original("backtest", *options, status=status).err


def test_the_record_scores_only_the_last_live_forecast_before_kick_off(program):
    assert "No published forecast" in program("record").out and program.rows("record") == []
    program.now = "2023-10-23T12:00:00Z"
    home = program.opened()
    program("train")
    with home.write_lock():
        publish(home)
    program.now = None
    program("rebuild")
    assert program.rows("record") == []  # those were replays

    with home.write_lock(), home.transaction() as session:
        (replayed,), *_ = forecasts.record(session, ["england-1"]).values()
        match = next(each for each in matches.of_season(session, "england-1", 2023) if each.id == replayed.match_id)
        for hours, p_home in ((-30, 0.2), (-1, 0.5), (0, 0.7), (3, 0.75)):
            said = replayed.best._replace(p_home=p_home, p_draw=0.2, p_away=0.8 - p_home)
            made_at = match.kickoff + dt.timedelta(hours=hours)
            forecasts.append(session, [replayed._replace(live=True, made_at=made_at, forecasts=(said,))])
    (listed,) = program.rows("record", "--matches")
    assert (listed["p_home"], listed["home_goals"], listed["away_goals"]) == (0.5, *match.score)
    ours, *others = program.rows("record")
    margin = match.home_goals - match.away_goals
    assert (ours["matches"], ours["rps"]) == (1, approx(((0.5 - (margin > 0)) ** 2 + (0.3 - (margin < 0)) ** 2) / 2))
    assert {"Elo softmax", "Bet365"} < {row["forecaster"] for row in others}
    assert f"{ours['rps']:.5f}" in program("record").out
    assert program.rows("record", "--league", "england-2") == []

    # A later forecast, at two levels, that was published under the id of a match since merged into this one.
    other = next(row["match_id"] for row in program.rows("matches") if row["match_id"] != match.id)
    program.sql("UPDATE league_match SET withdrawn = 1, replaced_by = ? WHERE id = ?", match.id, other)
    with home.write_lock(), home.transaction() as session:
        levels = tuple(said._replace(p_home=p_home, p_away=0.8 - p_home) for p_home in (0.3, 0.6))
        made_at = match.kickoff - dt.timedelta(minutes=5)
        forecasts.append(session, [replayed._replace(match_id=other, live=True, made_at=made_at, forecasts=levels)])
    next_day = match.kickoff + dt.timedelta(days=1)
    with home.read() as session:
        ((scored_match, scored),) = scored_forecasts(session, [home.catalogue["england-1"]], next_day)
    assert (scored_match.id, scored.chances[0], scored.without_odds[0]) == (match.id, 0.6, 0.3)


def test_tuning_prints_constants_and_sees_no_later_season(tmp_path, original):
    printed = original("tune", "--to", 2023, "--steps", 1).out
    assert from_toml(printed).keys() == CHANNELS.keys() and from_toml(printed) != CHANNELS
    assert home_with(tmp_path, history(5))("tune", "--to", 2023, "--steps", 1).out == printed
    assert "tuning needs 4 seasons" in original("tune", "--to", 2022, status=1).err


def test_tuning_compares_each_training_setting(original):
    lines = original("tune", "--to", 2023, "--recipe", "--inputs", "results").out.splitlines()
    assert [line.split()[1] for line in lines if line.startswith("shrinkage")] == ["50", "150"]
    assert len({line.split()[-2] for line in lines[2:]}) > 1
