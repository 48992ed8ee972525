"""Which races a summary leads with, whom it names, and what it says of the rest."""

import datetime as dt
from dataclasses import fields
from string import ascii_uppercase

from matchweek.football.season.bands import Band
from matchweek.report.contents.clubs import Club
from matchweek.report.contents.issue import LeagueSection, RaceWeek
from matchweek.report.contents.races import leaders, race, races
from matchweek.report.contents.time_of_year.story import KeyPoint
from matchweek.report.pictures import race_charts
from matchweek.simulation.season_odds import ClubOdds
from tests.shipped import CATALOGUE


def section(league="england-1", **chances):
    """A section whose clubs A, B and so on have these chances, the most important race first. None is not known."""
    count = len(next(iter(chances.values())))
    clubs = [Club(number, name, name, CATALOGUE[league]) for number, name in enumerate(ascii_uppercase[:count])]
    for club in clubs:
        known = {Band(band): p[club.id] for band, p in chances.items() if p[club.id] is not None}
        club.club_odds = ClubOdds(club.id, 0, 0, 0, 0, 0, known, [])
    given = {"league": CATALOGUE[league], "clubs": clubs, "races": list(map(Band, chances))}
    return LeagueSection(**dict.fromkeys(field.name for field in fields(LeagueSection)) | given)


def summary(**chances):
    return {race.band: race.in_words for race in races(section(**chances))}


def with_history(band, *weeks):
    """A section that had these chances of a band in successive weeks."""
    today = section(**{band: weeks[-1]})
    today.weeks = []
    for number, chances in enumerate(weeks):
        odds = {club.id: club.club_odds for club in section(**{band: chances}).clubs}
        today.weeks.append(RaceWeek(dt.date(2025, 9, 5) + dt.timedelta(weeks=number), False, odds))
    return today


def test_a_summary_starts_from_the_likeliest_club_and_skips_none():
    assert summary(promoted=[0.95, 0.84, 0.5, 0.4, 0.22, 0.06, 0.03]) == {
        "promoted": "A 95%, B 84%, C 50%, D 40%, E 22%. No other club is above 6%."
    }
    assert summary(title=[0.003, 0.9, 0.097, 0]) == {"title": "B 90%, C 10%. No other club is above 1%."}


def test_a_place_in_a_cup_is_not_headed_like_the_cup_itself():
    summaries = races(section(title=[0.6, 0.4], champions_league=[0.9, 0.8]))
    assert [summary.heading for summary in summaries] == ["Title", "Champions League place"]


def test_a_label_that_is_a_question_gets_no_full_stop():
    assert [KeyPoint(label, "").lead_in for label in ("In form", "Luck?")] == ["In form.", "Luck?"]


def test_last_seasons_champions_have_their_season_beside_the_next_ones_favourites():
    over, begun = section("europa-league", title=[1, 0]), section(title=[0.6, 0.4])
    over.finished, over.season, begun.season = True, 2024, 2025
    assert leaders([begun, over]).startswith("Champions: A (Europa League 2024/25).")
    assert leaders([over]) == "Champions: A (Europa League)."


def test_a_wide_open_race_is_cut_short_and_says_so():
    assert summary(title=[0.2, 0.19, 0.18, 0.17, 0.14, 0.12]) == {
        "title": "A 20%, B 19%, C 18%, D 17%. No other club is above 14%."
    }


def test_a_card_without_room_for_every_place_counts_the_rest():
    crowded = race(section(top5=[1, 1, 1, 1, 0.8, 0.2, 0]), Band.TOP5, most=4)
    assert crowded.in_words == "A 100%, B 100%, C 100%, D 100%. And 2 more clubs, from 80% down."


def test_a_race_that_is_won_gives_way_until_all_are():
    assert summary(title=[1, 0, 0], relegation=[0, 0.4, 0.6]) == {"relegation": "C 60%, B 40%."}
    assert summary(title=[1, 0, 0], relegation=[0, 0, 1]) == {"title": "A 100%.", "relegation": "C 100%."}


def test_a_chance_that_is_not_known_is_said_to_be_so():
    assert summary(relegated=[0, None, 1]) == {"relegated": "C 100%. It is not known for B."}


def test_the_leaders_are_every_promoted_club_and_a_favourite_for_each_place_left():
    sections = [
        section("england-1", title=[1, 0]),
        section("england-2", promoted=[1, 1, 0.3, 0.45, 0.25, 0]),
        section("spain-2", promoted=[1, 1, 0, 1]),
        section("germany-2", promoted=[1, 1, None, 0]),
        section("italy-2", promoted=[0.9, 0.8, 0.2, 0.1]),
    ]
    spain, germany = CATALOGUE["spain-2"].name, CATALOGUE["germany-2"].name
    assert leaders(sections) == (
        "Champions: A (Premier League). "
        f"Promoted: A and B (Championship); A, B and D ({spain}); A and B ({germany}, where it is not known for C). "
        "Promotion favourites: D 45% (Championship); A 90% and B 80% (Serie B)."
    )


def test_a_chart_draws_todays_contenders_before_a_faded_one_and_names_those_without_a_line():
    august = [0.9, 0.8, 0.7, 0.5, 0.3, 0.01, 0.01, 0.75, 0.03]
    february = [0.9, 0.8, 0.7, 0.7, 0.52, 0.2, 0.15, 0.03, 0]
    chart = race_charts.league_race(with_history("top4", august, february), Band.TOP4)
    assert sorted(line.label for line in chart.lines) == [*"ABCDEF"]
    assert chart.left_out == "Not drawn: G (15%) and 2 other clubs on 3% or less."


def test_a_chart_with_room_keeps_a_faded_contender():
    chart = race_charts.league_race(with_history("title", [0.3, 0.69, 0.01], [1, 0, 0]), Band.TITLE)
    assert sorted(line.label for line in chart.lines) == ["A", "B"]
    assert chart.left_out == "Not drawn: 1 club with no chance left."


def test_a_clubs_chart_names_the_races_that_it_leaves_out():
    league = section(title=[0.001, 0.999], relegation=[0.6, 0.4])
    odds = {club.id: club.club_odds for club in league.clubs}
    league.weeks = [RaceWeek(dt.date(2025, 9, day), False, odds) for day in (5, 12)]
    chart = race_charts.club_race(league, league.clubs[0])
    assert [line.label for line in chart.lines] == ["Relegation"]
    assert chart.left_out == "Not drawn, as the chance has stayed under 1%: Premier League title."


def test_a_week_without_the_chance_is_not_drawn_as_zero():
    chart = race_charts.league_race(with_history("title", [None, None], [0.6, 0.4], [0.7, 0.3]), Band.TITLE)
    assert [hover.text for hover in chart.hovers] == ["Fri 12 Sep\nA 60%\nB 40%", "Fri 19 Sep\nA 70%\nB 30%"]
