"""What a club's page says of its remaining matches, its races and its opponents, and its calendar."""

import datetime as dt
import re

import icalendar
import pytest

from matchweek.football.records import Match, Round, Stage, Status
from matchweek.football.season.bands import Band
from matchweek.football.season.phases import Groups
from matchweek.football.season.playoffs import without_unearned_ties
from matchweek.football.season.tables import RemainingMatch
from matchweek.report.site.club_page import ClubPage
from matchweek.report.site.filters import change_tone, is_unwanted
from matchweek.report.text.wording import shares
from matchweek.tracker.publish.report_contents import build_contents
from tests import world
from tests.published import CLUBS, FRIDAY, SEASONS, site_texts, visible_text
from tests.tracker.publish.cup_world import home_between_legs, placed

ALDERBY, LEAGUE = "clubs/england-alderby.html", "leagues/england-1.html"


@pytest.fixture(scope="module")
def between_legs(tmp_path_factory):
    return home_between_legs(tmp_path_factory.getbasetemp())


def named(contents, name):
    return next(club for club in contents.clubs if club.full_name == name)


def later_chances(page):
    """The three percentages in each row of a club's later matches."""
    tables = "".join(re.findall(r'(?s)<table class="standings games remaining">.*?</table>', page))
    figures = [int(figure) for figure in re.findall(r">(\d+)%</td>", tables)]
    return [figures[start : start + 3] for start in range(0, len(figures), 3)]


def test_every_remaining_match_has_the_commands_chances_from_the_clubs_side(published):
    page = published.files()[ALDERBY].decode()
    left = [game for game in SEASONS[2024] if game.date > FRIDAY and "Alderby" in (game.home, game.away)]
    rows = [row for row in published.rows("forecasts", "--days", "200") if "Alderby" in (row["home"], row["away"])]
    assert len(rows) == len(left) == 7
    expected = []
    for row in rows[1:]:
        percentages = shares([row["p_home"], row["p_draw"], row["p_away"]])
        expected.append(percentages if row["home"] == "Alderby" else percentages[::-1])
    assert later_chances(page) == expected
    assert page.count('<details class="fixture') == 1 and "are not in the track record" in page


def test_matches_without_a_date_have_the_comparisons_chances_and_those_after_a_split_are_said_to_be_missing(published):
    home = published.opened()
    with home.read() as session:
        contents, _failures = build_contents(session, home, home.now(), with_comparisons=True)
    (section,), club = contents.sections, named(contents, "Alderby")
    host = named(contents, "Зенит")
    section.undated = [RemainingMatch(host.id, club.id)]
    section.phases = section.phases._replace(groups=Groups((4, 4)))
    page = site_texts(contents)[ALDERBY]
    rows = contents.comparisons.rows
    assert later_chances(page)[-1] == shares(contents.comparisons.chances[rows[host.id], rows[club.id]])[::-1]
    assert "With no date yet Opponent Win Draw Lose at Зенит" in visible_text(page)
    assert "once the table divides are not known yet" in page


def test_a_postponed_match_stays_among_those_that_are_left(publisher):
    game = [game for game in SEASONS[2024] if game.home == "Alderby"][-1]
    publisher("correct", "--", game.home, game.away, "postponed")
    contents = publisher.contents()
    left = ClubPage(contents, named(contents, "Alderby")).remaining
    assert [(undated.opponent.full_name, undated.is_visiting) for undated in left.undated] == [(game.away, False)]
    assert len(left.this_week) + len(left.dated) == 6


def test_a_clubs_calendar_has_its_own_matches_in_the_league_and_the_cup(between_legs):
    def uids(name):
        return {event["UID"] for event in icalendar.Calendar.from_ical(files[name]).walk("VEVENT")}

    files, contents = between_legs.files(), between_legs.contents()
    last_day = contents.now.date() + dt.timedelta(weeks=4)
    for club in contents.clubs:
        own = {game.fixture.uid for game in club.all_fixtures if contents.since <= game.fixture.day <= last_day}
        assert uids(club.calendar) == own <= uids("fixtures.ics")
        assert f'href="../{club.calendar}"' in files[club.page].decode()
    assert uids(named(contents, "Alderby").calendar) and uids(named(contents, placed(15)).calendar)


def test_no_race_on_a_clubs_page_can_be_taken_for_another_competitions(between_legs):
    pages = [page.decode() for name, page in between_legs.files().items() if name.startswith("clubs/")]
    labels = {label for page in pages for label in re.findall('<dt class="label">(.*?)</dt>', page)}
    assert {"Premier League title", "Champions League title", "Champions League place"} <= labels
    assert not {"Title", "Champions League"} & labels
    assert not any(">Title<" in page for page in pages)


def test_likely_opponents_are_those_that_the_bracket_allows(between_legs):
    contents = between_legs.contents()
    (cup,) = contents.cups
    seed = ClubPage(contents, named(contents, placed(1))).cups[0]
    last_16, quarter_finals = seed.opponents[:2]
    chances = {opponent.full_name: chance for opponent, chance in last_16.chances}
    assert set(chances) == set(map(placed, (15, 16, 17, 18))) and not last_16.has_others
    for opponent, chance in last_16.chances:  # lots send the top seed to either of two ties
        assert chance == pytest.approx(opponent.chance(Band.LAST_16) / 2, abs=0.02)
    assert {club.full_name for club, _chance in quarter_finals.chances} <= set(map(placed, (7, 8, 9, 10, 23, 24)))

    challenger = ClubPage(contents, named(contents, placed(17))).cups[0]
    assert challenger.opponents[0].name == "last 16"  # its play-off is drawn
    assert {club.full_name for club, _chance in challenger.opponents[0].chances} == {placed(1), placed(2)}
    assert ClubPage(contents, named(contents, placed(30))).cups[0].opponents == []
    assert {likely.round for likely in cup.opponents} >= {Round.LAST_16, Round.FINAL}
    assert "Likeliest opponents Last 16 " in between_legs.text(seed.club.page)


def test_a_deduction_has_a_mark_a_column_and_its_reason_on_both_pages(publisher):
    assert ">Adj<" not in publisher.files()[LEAGUE].decode()
    ruling = 'league = "england-1"\nseason = 2024\nclub = "Alderby"\npoints = 4\nreason = "<b>late</b> wages"'
    publisher.configure(f"[[deductions]]\n{ruling}")
    publisher("report")
    for name in (LEAGUE, ALDERBY):
        assert "* Alderby lost 4 points by a ruling" in publisher.text(name)
        assert "The reason: <b>late</b> wages." in publisher.text(name)
        assert publisher.files()[name].count(b'<abbr class="deduction"') == 1
    points = next(row["points"] for row in publisher.rows("table") if row["club"] == "Alderby")
    assert "GD Adj Pts" in publisher.text(LEAGUE) and f"−4 {points} *" in publisher.text(LEAGUE)


def test_a_table_that_divides_has_lines_and_explains_its_final_points(published):
    contents = published.contents()
    (section,) = contents.sections
    section.phases = section.phases._replace(groups=Groups((3, 3, 2), points=("half_rounded_up",)))
    files = site_texts(contents)
    assert re.findall(r"data-ends-group>\s*<td[^>]*>(\d)", files[LEAGUE]) == ["3", "6"]
    assert all("so they can be fewer than today’s" in files[name] for name in (LEAGUE, ALDERBY))
    section.has_divided = True
    assert "before the table divided count half" in site_texts(contents)[ALDERBY]


def test_a_clubs_league_form_leaves_out_its_play_offs(published):
    club = named(published.contents(), "Alderby")
    last = club.results[-1].fixture
    last.match = last.match._replace(stage=Stage.PLAYOFF)
    assert club.form == club.results[-6:-1]


def test_a_club_that_has_finished_before_the_others_is_not_said_to_wait_for_a_match(published):
    contents = published.contents()
    (section,), club = contents.sections, named(contents, "Alderby")
    assert "Final points" in site_texts(contents)[ALDERBY]
    section.rest = section.rest._replace(run_ins=[run_in for run_in in section.rest.run_ins if run_in.club != club.id])
    assert ">Final points<" not in site_texts(contents)[ALDERBY]
    assert ClubPage(contents, club).why_no_match == "No source lists its next match yet."  # a play-off may follow
    club.club_odds = club.club_odds._replace(chances=dict.fromkeys(section.bands, 0))
    assert ClubPage(contents, club).why_no_match == "They have played all their league matches."


def test_a_cup_with_only_its_final_left_says_so(between_legs):
    (cup,) = between_legs.contents().cups
    assert cup.break_note("Saturday") == "The next matches are on Saturday."
    final = cup.week_fixtures[0]
    final.match = final.match._replace(details=final.match.details._replace(round=Round.FINAL))
    cup.fixtures, cup.week_fixtures = [final], []
    assert cup.break_note("Saturday") == "The final is on Saturday."


def test_the_comparison_names_the_cups_and_seasons_that_it_has(between_legs, published):
    assert "matches: Champions League (2024/25)." in between_legs.text("compare.html")
    assert "It has no cup match." in published.text("compare.html")


def test_before_any_match_no_club_has_a_place_and_the_favourites_come_first(published):
    contents = published.contents()
    (section,) = contents.sections
    section.clubs.reverse()
    for club in section.clubs:
        club.standing = club.standing._replace(played=0)
    table = site_texts(contents)[LEAGUE].partition("</table>")[0]
    assert set(re.findall('<td class="place">(.*?)</td>', table)) == {"–"}
    expected = [float(points) for points in re.findall('class="medium range" data-value="(.*?)"', table)]
    assert len(expected) == 8 and expected == sorted(expected, reverse=True)


def test_a_seasons_first_match_moves_elo_by_its_result_alone(publisher):
    with_newcomer = world.season(2024, [name.replace("Зенит", "Newby") for name in CLUBS])
    publisher.move_to(FRIDAY, seasons=SEASONS | {2024: with_newcomer}).refresh()
    gains = {}
    for club in publisher.contents().clubs:
        for point in club.history:
            if point.season == 2024:
                gains.setdefault(point.match, []).append(point.gain)
    assert len(gains) == 28
    assert all(home == pytest.approx(-away, abs=0.001) and home for home, away in gains.values())


def test_a_play_off_is_labelled_and_its_second_leg_recalls_the_first(published):
    contents = published.contents()
    second = contents.week_fixtures[0]
    first = next(game.fixture for game in second.home.results if game.opponent is second.away)
    for leg, fixture in enumerate((first, second), start=1):
        details = fixture.match.details._replace(round=Round.SEMI_FINAL, leg=leg)
        fixture.match = fixture.match._replace(stage=Stage.PLAYOFF, details=details)
    files = site_texts(contents)
    for name in (LEAGUE, second.home.page):
        text = visible_text(files[name].replace('<span class="unbroken">', ""))
        assert "lay-off semi-final, second leg" in text and f"First leg: {first.title}." in text


def test_a_replay_does_not_list_a_play_off_final_until_its_semi_finals_are_over():
    def match(day, home, away, name, status=Status.SCHEDULED):
        listed = Match(day, "england-2", 2024, dt.date(2025, 5, day), home, away, status, stage=Stage.PLAYOFF)
        return listed._replace(details=listed.details._replace(round=name))

    final = match(24, 1, 2, Round.FINAL)
    over, to_come = match(12, 1, 4, Round.SEMI_FINAL, Status.PLAYED), match(13, 2, 3, Round.SEMI_FINAL)
    assert without_unearned_ties([over, to_come, final]) == [over, to_come]
    assert final in without_unearned_ties([over, to_come._replace(status=Status.PLAYED), final])


def test_leaving_the_play_offs_for_a_better_place_is_good_news(published):
    club = published.contents().clubs[0]
    before = {Band.PROMOTED: 0.5, Band.PROMOTION_PLAYOFF: 0.5}
    club.last_week_odds = club.club_odds._replace(chances=before)
    for promoted, is_good in ((0.7, True), (0.2, False)):
        club.club_odds = club.club_odds._replace(chances={Band.PROMOTED: promoted, Band.PROMOTION_PLAYOFF: 0.3})
        assert (change_tone(-20, is_unwanted(club, Band.PROMOTION_PLAYOFF)) == "good") is is_good
