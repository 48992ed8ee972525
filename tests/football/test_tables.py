"""Tables small enough to check by hand."""

import datetime as dt
from dataclasses import replace

import pytest

from matchweek.errors import UsageError
from matchweek.football.records import Match, Stage, Status
from matchweek.football.season.bands import TABLE_BANDS, Band, bands
from matchweek.football.season.phases import Groups, Phases, RoundRobin
from matchweek.football.season.races import races
from matchweek.football.season.rules import Rules
from matchweek.football.season.tables import SeasonState
from matchweek.settings import load_settings
from tests import world
from tests.shipped import CATALOGUE, REGULATIONS
from tests.world import CLUBS, results_csv


def season_state(league, season, results, **changes):
    """From results such as "AB 2-0 BA 1-1", among clubs named by a letter."""
    words = results.split()
    matches = [
        Match(n, league, season, dt.date(season, 9, 1), *map(ord, pair), Status.PLAYED, *map(int, score.split("-")))
        for n, (pair, score) in enumerate(zip(words[::2], words[1::2], strict=True))
    ]
    clubs = sorted({club for match in matches for club in (match.home, match.away)})
    rules = replace(REGULATIONS.rules(league, season), clubs=len(clubs))
    return SeasonState(league, season, rules, clubs, matches, **changes)


def order(*arguments, **changes):
    return "".join(chr(row.club) for row in season_state(*arguments, **changes).table())


# A and B have 9 points. B won their tie; A has much the better goal difference.
PAIR = "AB 1-0 BA 2-0 AC 6-0 CA 0-1 BC 1-0 CB 0-1"


@pytest.mark.parametrize(
    ("league", "expected"), [("england-1", "ABC"), ("germany-1", "ABC"), ("spain-1", "BAC"), ("italy-1", "BAC")]
)
def test_head_to_head_comes_before_or_after_goal_difference(league, expected):
    assert order(league, 2023, PAIR) == expected


def test_head_to_head_waits_for_both_legs_except_in_portugal():
    one_leg = "BA 1-0 AC 6-0"
    assert order("spain-1", 2023, one_leg) == "ABC"
    assert order("portugal-1", 2023, one_leg) == "BAC"


def test_three_clubs_level_make_a_mini_table():
    # All on 15 points. Among themselves: C 9, B 6, A 3; on goal difference the reverse.
    among = "CA 1-0 AC 0-1 CB 1-0 BC 1-0 BA 1-0 AB 1-0"
    others = "AD 9-0 DA 0-1 AE 1-0 EA 0-1 BD 4-0 DB 0-1 BE 1-0 EB 1-0 CD 1-0 DC 1-0 CE 1-0 EC 1-0"
    assert order("spain-1", 2023, f"{among} {others}")[:3] == "CBA"
    assert order("england-1", 2023, f"{among} {others}")[:3] == "ABC"


def test_france_puts_the_tie_before_goals_scored_only_in_later_seasons():
    # Level on points and goal difference. A scored more; B won their tie.
    results = "AB 1-0 BA 2-0 AC 7-4 CA 0-1 BC 1-0 CB 0-1"
    assert (order("france-1", 2013, results), order("france-1", 2023, results)) == ("ABC", "BAC")


def test_belgium_counts_wins_first():
    results = "AC 1-0 DA 9-0 AE 0-1 BC 0-0 BD 0-0 BE 0-0"
    assert order("belgium-1", 2026, results).index("A") < order("belgium-1", 2026, results).index("B")
    assert order("england-1", 2026, results).index("A") > order("england-1", 2026, results).index("B")


def test_a_win_was_once_worth_two_points():
    assert [season_state("spain-1", year, "AB 1-0").table()[0].points for year in (1994, 1995)] == [2, 3]


def test_a_season_that_stopped_is_ranked_by_points_per_game():
    results = "AC 1-0 AD 0-0 BC 1-0"
    assert order("france-1", 2019, results)[:2] == "AB"
    assert order("france-1", 2019, results, stopped=True)[:2] == "BA"


def test_no_club_leaves_its_half_after_the_split():
    regular = season_state("england-1", 2023, "AB 1-0 AC 1-0 AD 1-0 BC 0-0 BD 2-0 CD 1-0 AB 1-0 CD 1-0")
    rules = Rules(clubs=4, phases=Phases(RoundRobin(legs=1), Groups(sizes=(2, 2))))
    matches = [*regular.matches[:6], *(match._replace(stage=Stage.SPLIT) for match in regular.matches[6:])]
    table = replace(regular, rules=rules, matches=matches).table()
    assert [(chr(row.club), row.points) for row in table] == [("A", 12), ("B", 4), ("C", 7), ("D", 0)]


def test_the_unplayed_pairings_need_no_schedule():
    left = season_state("england-1", 2023, "AB 1-0 CA 0-0 AC 2-0").remaining()
    assert sorted(chr(fixture.home) + chr(fixture.away) for fixture in left) == ["BA", "BC", "CB"]


def test_the_catalogue_has_32_leagues_whose_bands_do_not_overlap():
    leagues = [league for league in CATALOGUE.values() if not league.invented and league.tier]
    assert (len(leagues), sum(league.extra for league in leagues)) == (32, 10)
    for league in leagues:
        for season in range(league.since, 2030):
            rules = REGULATIONS.rules(league.id, season)
            places = [p for band, each in bands(rules, rules.clubs).items() if band in TABLE_BANDS[2:] for p in each]
            assert len(places) == len(set(places)) < rules.clubs


def test_every_league_can_be_played_to_its_end_today():
    assert [league for league in CATALOGUE if not REGULATIONS.rules(league, 2026).phases.are_known] == []


@pytest.mark.parametrize(
    ("league", "expected"),
    [
        ("england-1", "title champions_league relegation top5"),
        ("england-2", "promoted relegation promotion promotion_playoff"),
        ("germany-1", "title champions_league relegated top6 relegation_playoff"),
    ],
)
def test_each_league_has_its_own_races(league, expected):
    rules = REGULATIONS.rules(league, 2025)
    assert races(rules, rules.clubs) == expected.split()


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ("promotion_rounds = [{ ties = 1 }]", "need promotion_playoff"),
        ("promotion_playoff = 6\npromotion_rounds = [{ ties = 2 }, { ties = 1 }]", "are for 4 clubs"),
        ("relegation_playoff = 1\nrelegation_rounds = [{ ties = 3 }, { ties = 1 }]", "round 1 has 3 ties"),
        (
            'phases = [{ kind = "round_robin" }, { kind = "groups", sizes = [2, 2], legs = [1, 2, 1] }]',
            "legs takes one",
        ),
        ('races = ["cup"]', "champions_league"),
    ],
)
def test_a_format_that_cannot_be_played_is_refused(tmp_path, entry, cause):
    (tmp_path / "matchweek.toml").write_text(f'[[rules]]\nleague = "E0"\n{entry}')
    with pytest.raises(UsageError, match=cause):
        load_settings(tmp_path / "matchweek.toml")


def test_a_play_off_place_is_its_own_band():
    places = bands(REGULATIONS.rules("germany-1", 2024), 18)
    assert (places[Band.RELEGATION_PLAYOFF], places[Band.RELEGATION]) == (range(15, 16), range(16, 18))


SEASON = world.season(2021, CLUBS[:6])


def by_club(matchweek, *options):
    return {row["club"]: row for row in matchweek.rows("table", *options)}


def test_a_table_on_a_day_has_that_days_matches(matchweek):
    matchweek.load(results_csv(SEASON))
    day = SEASON[6].date
    assert {row["played"] for row in matchweek.rows("table", "--on", day)} == {3}
    assert {row["played"] for row in matchweek.rows("table", "--on", day - dt.timedelta(1))} == {2}
    assert "no match of the season 2019" in matchweek("table", "--season", "2019/20", status=1).err


def test_users_add_rules_deductions_awards_and_verdicts(matchweek):
    matchweek.load(results_csv(SEASON))
    before, game = by_club(matchweek), SEASON[0]
    entry = 'league = "Premier League"\nseason = 2021\n'
    matchweek.configure(
        tables=f'[[rules]]\nleague = "E0"\nclubs = 6\nrelegation = 1\n'
        f'[[deductions]]\n{entry}club = "alderby"\npoints = 40\ndate = 2021-10-01\n'
        f'[[awards]]\n{entry}home = "{game.home}"\naway = "{game.away}"\nhome_goals = 30\naway_goals = 0\n'
        f'[[verdicts]]\n{entry}relegated = ["Birchmoor"]\n'
    )
    after = by_club(matchweek)
    assert (after["Alderby"]["position"], after["Alderby"]["deducted"], after["Alderby"]["band"]) == (
        6,
        40,
        "relegation",
    )
    assert by_club(matchweek, "--on", "2021-09-30")["Alderby"]["deducted"] == 0
    assert after[game.home]["goals_for"] == before[game.home]["goals_for"] - game.home_goals + 30
    assert {club for club, row in after.items() if row["relegated"]} == {"Alderby", "Birchmoor"}
    assert "Alderby lost 40 points" in matchweek("table").out


def test_a_deduction_for_an_unknown_club_is_an_error(matchweek):
    matchweek.load(results_csv(SEASON))
    matchweek.configure(tables='[[deductions]]\nleague = "E0"\nseason = 2021\nclub = "Zennor"\npoints = 3')
    assert "'Zennor'" in matchweek("table", status=2).err
