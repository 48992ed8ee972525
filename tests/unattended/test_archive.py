"""The replay's source gives away nothing that came later."""

import datetime as dt
import json

import pytest

from tests.unattended import postponements
from tests.unattended.archive import UK, CupFile, FixtureList, Results, Schedule

RESULTS = Results(
    b"Div,Date,HomeTeam,AwayTeam,FTHG,FTAG,HS,B365H,B365CH,PSCH,AvgC>2.5\n"
    b"E1,17/08/24,Alderby,Birchmoor,2,1,14,1.9,1.8,1.7,1.6\n"
    b"E1,20/08/24,Birchmoor,Alderby,0,3,9,2.9,2.8,2.7,2.6\n"
)
CUP = """= UEFA Champions League 2024/25
» Semifinals
  Tue Apr/29 2025
    21.00  Alderby (ENG)  v Birchmoor (FRA)  0-1 (0-1)
» Final
  Sat May/31
    21.00  Birchmoor (FRA)  v Calverton (ITA)  5-0 (2-0)
"""


def at(time):
    return dt.datetime.fromisoformat(time).replace(tzinfo=UK)


def test_results_appear_on_sunday_and_wednesday_nights():
    assert RESULTS.at(at("2024-08-18 22:00")) is None
    assert [RESULTS.at(at(time)).count(b"E1,") for time in ("2024-08-21 22:00", "2024-08-21 23:00")] == [1, 2]


def test_the_fixture_list_has_no_score_shots_or_closing_odds():
    listed = FixtureList([RESULTS])
    assert b"Alderby" not in listed.at(at("2024-08-16 15:00"))
    assert listed.at(at("2024-08-16 18:00")).split() == [
        b"Div,Date,HomeTeam,AwayTeam,B365H",
        b"E1,17/08/24,Alderby,Birchmoor,1.9",
    ]


@pytest.mark.parametrize(
    ("day", "scores"),
    [("08-17", [False, False]), ("08-20", [True, False]), ("08-21", [True, True, False]), ("08-31", [True] * 3)],
)
def test_a_schedule_hides_later_scores_even_if_misdated_and_undecided_play_offs(day, scores):
    matches = [
        {"round": "Matchday 1", "date": "2024-08-17", "team1": "A", "team2": "B", "score": {"ft": [2, 1]}},
        {"round": "Matchday 2", "date": "2023-08-20", "team1": "B", "team2": "A", "score": {"ft": [0, 3]}},
        {"round": "Final", "date": "2024-08-30", "team1": "A", "team2": "B", "score": {"ft": [1, 0]}},
    ]
    schedule = Schedule(json.dumps({"name": "", "matches": matches}), "england-2", RESULTS)
    assert ["score" in match for match in json.loads(schedule.at(at(f"2024-{day} 23:00")))["matches"]] == scores


def test_a_cup_names_a_rounds_clubs_only_after_the_round_before():
    cup = CupFile(CUP.encode(), 2024)
    before, between, after = (cup.at(at(f"2025-{day} 23:00")).decode() for day in ("04-29", "05-31", "06-01"))
    assert "0-1" not in before and "Calverton" not in before and "N.N. v N.N." in before
    assert "0-1" in between and "Calverton" in between and "5-0" not in between
    assert after == CUP


@pytest.mark.parametrize(
    ("code", "day", "date", "status"),
    [
        ("en.1", "03-12", "2020-05-17", None),
        ("en.1", "06-07", "2020-05-17", None),
        ("en.2", "03-12", "2020-03-14", None),
        ("en.2", "03-13", "2020-03-14", "postponed"),
        ("en.2", "06-08", "2020-06-20", None),
    ],
)
def test_a_schedule_of_spring_2020_has_the_original_dates_until_june(code, day, date, status):
    results = Results(b"Div,Date,HomeTeam,AwayTeam,FTHG,FTAG\nE1,07/03/20,A,B,2,1\nE1,20/06/20,B,A,0,3\n")
    matches = [
        {"round": "Matchday 37", "date": "2020-03-07", "team1": "A", "team2": "B", "score": {"ft": [2, 1]}},
        {"round": "Matchday 38", "date": "2019-06-20", "team1": "B", "team2": "A", "score": {"ft": [0, 3]}},
    ]
    content = json.dumps({"name": "", "matches": matches})
    schedule = Schedule(content, "england-2", results, postponement=postponements.LEAGUES[code])
    played, left = json.loads(schedule.at(at(f"2020-{day} 18:00")))["matches"]
    assert played == matches[0]
    assert (left["date"], left.get("status"), left.get("score")) == (date, status, None)


def test_the_cup_of_spring_2020_has_the_original_dates_until_june():
    content = CUP.replace("Tue Apr/29 2025", "Tue Feb/18 2020").replace("Sat May/31", "Fri Aug/7")
    cup = CupFile(content.encode(), 2019)
    before, after = (cup.at(at(f"2020-06-{day} 18:00")).decode() for day in (16, 17))
    assert "Tue Mar/17\n" in before and "Aug" not in before and "5-0" not in before
    assert "Fri Aug/7\n" in after and "5-0" not in after
