"""A competition's format in words, its live races, and the reasons for deductions."""

import datetime as dt

import pytest

from matchweek.football.season.bands import Band
from matchweek.football.season.races import races
from matchweek.football.season.rules import Rules, shipped_rules
from matchweek.football.season.tables import SeasonState
from matchweek.report.text.table_wording import deduction_note, format_in_words
from matchweek.rulebook import Deduction


def described(league, season):
    rules = shipped_rules(league, season)
    return format_in_words(rules, rules.clubs)


def test_a_league_says_how_often_its_clubs_meet_and_which_places_go_up_and_down():
    assert described("england-2", 2024) == [
        "The 24 clubs play each other twice, which makes 46 matches each.",
        "The clubs in 1st and 2nd go up. The clubs in 3rd to 6th enter the play-offs for promotion. "
        "The clubs in 22nd to 24th go down.",
    ]
    assert "The club in 16th enters a play-off to stay up." in described("germany-1", 2024)[1]


def test_a_split_says_what_each_group_plays_and_keeps():
    assert described("belgium-1", 2024)[1] == (
        "The table then divides into groups, and no club can finish outside its own. "
        "The clubs in 1st to 6th play each other twice more. Their points are first halved, and rounded up. "
        "The clubs in 7th to 12th play each other twice more. Their points are first halved, and rounded up. "
        "The clubs in 13th to 16th play each other twice more. They keep all their points."
    )
    regular, split, _places = described("scotland-1", 2024)
    assert "3 times, which makes 33 matches" in regular and split.endswith("once more. All keep their points.")


def test_groups_whose_format_is_not_known_promise_no_places():
    assert described("belgium-1", 2015)[1:] == [
        "The table then divides into groups, whose format is not recorded here."
    ]


def test_a_cup_says_who_goes_on_and_how_its_ties_are_played():
    assert described("champions-league", 2024) == [
        "The 36 clubs share one table, and play 8 matches each.",
        "24 clubs go on to a knockout. The 8 best placed have a bye in the play-offs. "
        "In the play-offs, last 16, quarter-finals and semi-finals, a tie has two legs. "
        "In the final, a tie is one match on neutral ground.",
    ]
    groups, knockout = described("europa-league", 2018)
    assert groups == "The clubs are drawn into 12 groups, in which they play each other twice."
    assert "24 clubs go on to a knockout. 8 more join from another competition." in knockout
    assert "away goals count" in knockout and "There is a draw for the last 32, " in knockout


def test_a_table_that_divides_has_a_race_for_its_top_group_and_none_for_the_top_four():
    belgium = races(shipped_rules("belgium-1", 2024), 16)
    assert belgium[:2] == [Band.TITLE, Band.TOP6] and Band.TOP4 not in belgium
    assert Band.TOP6 not in races(shipped_rules("belgium-1", 2026), 18)


@pytest.mark.parametrize(
    ("total", "rulings", "note"),
    [
        (0, [(3, "late payments"), (-3, "appeal")], ""),
        (3, [(3, "")], "Aby lost 3 points by a ruling."),
        (3, [(3, "100% unpaid.")], "Aby lost 3 points by a ruling. The reason: 100% unpaid."),
        (4, [(1, "debts"), (3, "debts")], "Aby lost 4 points by a ruling. The reason: debts."),
        (
            6,
            [(10, "debts"), (-4, "appeal")],
            "Aby lost 6 points by a ruling. The reasons: debts (−10) and appeal (+4).",
        ),
        (5, [(3, "debts")], "Aby lost 5 points by a ruling."),  # a published table has another total
    ],
)
def test_a_deduction_gives_its_reasons_if_they_add_up_to_it(total, rulings, note):
    day = dt.date(2024, 9, 1)
    made = [Deduction(league="x", season=2024, club="Aby", points=lost, date=day, reason=why) for lost, why in rulings]
    state = SeasonState("x", 2024, Rules(), [1, 2], [], {1: total}, deductions={1: made})
    assert deduction_note(state, 1, "Aby") == note
