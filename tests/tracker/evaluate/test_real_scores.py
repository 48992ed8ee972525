"""Forecasts on real seasons, against outside yardsticks."""

import csv
import gzip

import numpy as np
import pytest

from tests.program import Program
from tests.shipped import CATALOGUE

COUNTRIES = ("england", "spain", "germany", "italy", "france")


def imported(real_data, home, seasons):
    codes = [CATALOGUE[f"{country}-{tier}"].football_data_uk for country in COUNTRIES for tier in (1, 2)]
    folders = [real_data / f"web/football-data-uk/mmz4281/{year % 100:02}{(year + 1) % 100:02}" for year in seasons]
    program = Program(home, leagues=[f"{country}-1" for country in COUNTRIES])
    program("import", *(folder / f"{code}.csv" for folder in folders for code in codes))
    return program


@pytest.fixture(scope="module")
def recent(real_data, tmp_path_factory):
    return imported(real_data, tmp_path_factory.mktemp("recent"), range(2013, 2019))


@pytest.fixture(scope="module")
def complete(real_data, tmp_path_factory):
    return imported(real_data, tmp_path_factory.mktemp("complete"), range(2000, 2025))


def backtest(program, level, first, last):
    """Our RPS minus each rival's, and how far the mean draw probability is from the rate of draws."""
    path = program.home / "forecasts.csv"
    scores = program.rows("backtest", "--from", first, "--to", last, "--inputs", level, "--output", path)
    with path.open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    draw_bias = np.mean([float(row["p_draw"]) - (row["home_goals"] == row["away_goals"]) for row in rows])
    return (
        {row["forecaster"]: row["rps_gap"] for row in scores if not (row["league"] or row["season"])},
        draw_bias,
        rows,
    )


@pytest.mark.parametrize(("level", "most"), [("results", 0.005), ("history", 0.0013), ("market", 0.0002)])
def test_a_few_seasons_are_enough_to_come_close_to_the_bookmakers(recent, level, most):
    gaps, draw_bias, _ = backtest(recent, level, 2016, 2018)
    assert gaps["Bet365"] < most and gaps["Elo softmax"] < 0 < gaps["Closing odds"]
    assert abs(draw_bias) < 0.015


@pytest.mark.long
@pytest.mark.parametrize(("level", "most"), [("results", 0.0046), ("history", 0.0013), ("market", 0)])
def test_the_published_scores_hold(complete, real_data, level, most):
    gaps, draw_bias, rows = backtest(complete, level, 2019, 2024)
    with gzip.open(real_data / "yardstick.csv.gz", "rt", encoding="utf-8") as file:
        assert len(rows) == sum(2019 <= int(row["season"]) <= 2024 for row in csv.DictReader(file))
    assert gaps["Bet365"] < most and gaps["Closing odds"] > 0 and abs(draw_bias) < 0.015
