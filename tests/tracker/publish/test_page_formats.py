"""A competition's and a club's pages show what the season has: one table, several, or only a knockout."""

import csv
import io
import re

import pytest

from matchweek.football.clubs.label import ClubLabel
from matchweek.football.season.phases import DrawnGroups
from matchweek.tracker.publish.odds_tables import positions_table
from tests.published import site_texts, visible_text
from tests.tracker.publish.cup_world import home_between_legs


@pytest.fixture
def contents(tmp_path_factory):
    return home_between_legs(tmp_path_factory.getbasetemp()).contents()


def section_ids(page):
    return re.findall('<section id="([^"]+)"', page)


def test_a_knockout_alone_has_its_bracket_first_and_no_table(contents):
    (cup,) = contents.cups
    cup.phases = cup.phases._replace(regular=None)
    visitor = next(club for club in cup.clubs if club.entries[0] is club)
    files = site_texts(contents)
    assert section_ids(files[cup.page])[:2] == ["bracket", "rounds"]
    assert "#table" not in files[cup.page] and "Goal difference" not in files[cup.page]
    assert "In the league" not in visible_text(files[visitor.page])
    assert {row["position"] for row in csv.DictReader(io.StringIO(files["data/cup-tables.csv"]))} == {""}


def test_each_group_has_a_table_and_a_chart_of_positions_of_its_own(contents):
    league = contents.leagues[0]
    league.phases = league.phases._replace(regular=DrawnGroups((4, 4)))
    league.groups = {"East": league.clubs[:4], "West": league.clubs[4:]}
    for club in league.clubs:
        club.club_odds = club.club_odds._replace(positions=[0.4, 0.3, 0.2, 0.1])
    files = site_texts(contents)
    page = files[league.page]
    tables = re.findall('aria-label="(East|West)" tabindex="0">(.*?)</table>', page, re.DOTALL)
    shown = {name: re.findall('href="../(clubs/[^"]+)"', table) for name, table in tables}
    assert shown == {name: [club.page for club in clubs] for name, clubs in league.groups.items()}
    assert page.count('class="heat" style="--places:4"') == 2
    assert re.findall(r'title="(\d\w\w: \d+%)"', files[league.clubs[-1].page]) == [
        *("1st: 40%", "2nd: 30%", "3rd: 20%", "4th: 10%")
    ]
    assert "Position in West" in files[league.clubs[-1].page]
    groups = [row["group"] for row in csv.DictReader(io.StringIO(files[f"data/{league.league.id}.tables.csv"]))]
    assert groups == ["East"] * 4 + ["West"] * 4


def test_a_clubs_ratings_give_a_play_off_finals_ground_and_its_score_after_ninety_minutes(publisher):
    club = publisher.contents().clubs[0]
    match, goals = club.history[-1].match, club.history.goals[-1].tolist()
    publisher.sql(f"UPDATE league_match SET neutral = 1, home_extra_time = 8, away_extra_time = 9 WHERE id = {match}")
    publisher.sql("DELETE FROM rating_year")  # as any change to a result does
    changed = next(other for other in publisher.contents().clubs if other.id == club.id)
    assert (changed.history.venues[-1], changed.history.goals[-1].tolist()) == ("neutral", goals)


def label(name):
    club = ClubLabel(name)
    club.full_name = name
    return club


def test_the_picture_of_final_positions_ranks_each_group_apart():
    clubs = [("Deal", "West", 1, None), ("Aby", "East", 0.2, 0.8), ("Bude", "East", 0.8, 0.2)]
    odds = [{"club": label(name), "group": group, "p_1": p_1, "p_2": p_2} for name, group, p_1, p_2 in clubs]
    table = positions_table(odds)
    assert table.headings == ["Club", "Group", "1", "2"]
    texts = [" ".join(cell.text for cell in row) for row in table.rows]
    assert texts == ["Bude East 80 20", "Aby East 20 80", "Deal West 100 "]
