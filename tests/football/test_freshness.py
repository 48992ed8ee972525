"""The judgement of a league's data and of its fixtures' dates, on cases that can be checked by hand."""

import datetime as dt

import pytest

from matchweek.football.freshness.fixtures import DateStatus, date_statuses
from matchweek.football.freshness.leagues import Condition, Contact, LeagueData, judge
from matchweek.football.records import Claim, Listing, Match, Source, Status
from matchweek.football.season.phases import Groups, Phases
from matchweek.football.season.rules import Rules
from tests import world
from tests.shipped import CATALOGUE

LEAGUE = CATALOGUE.find("england-1")
GAMES = world.season(2024)  # 38 Saturdays from 17 August to 3 May
DAY, WEEK = dt.timedelta(days=1), dt.timedelta(weeks=1)
SATURDAY = dt.date(2024, 10, 5)
CURRENT, BREAK, SUSPENDED, OVER, STALE, _ = Condition


def season(played_through, *, schedule=True, delay=dt.timedelta(), unplayed=Status.SCHEDULED):
    """The season's results up to a day and, with `schedule`, its later matches put back by `delay`."""
    found = []
    for number, game in enumerate(GAMES, start=1):
        match = Match(number, LEAGUE.id, 2024, game.date, *map(world.CLUBS.index, game[1:3]))
        if game.date <= played_through:
            found.append(match._replace(status=Status.PLAYED, home_goals=game[3], away_goals=game[4]))
        elif schedule:
            found.append(match._replace(date=game.date + delay, status=unplayed))
    return found


def judged(matches, today, *, listed=(), rules=None, earlier=(), last_suspended=None, **contact):
    """With sources that answer now, unless `contact` says otherwise. The fixture list had the days in `listed`."""
    now = dt.datetime.combine(today, dt.time(12), dt.UTC)
    confirmed = {match.id for match in matches if match.date in listed}
    heard = Contact(now, now, None, now, today)._replace(**contact)
    return judge(LeagueData(LEAGUE, 2024, rules or Rules(), matches, confirmed, earlier, heard, last_suspended), now)


def noon(day):
    return dt.datetime.combine(day, dt.time(12), dt.UTC)


def test_results_are_overdue_after_four_days():
    matches, listed = season(SATURDAY - WEEK), [SATURDAY]
    assert judged(matches, SATURDAY + 4 * DAY, listed=listed).condition is CURRENT
    late = judged(matches, SATURDAY + 5 * DAY, listed=listed)
    assert (late.condition, len(late.overdue), late.halted) == (STALE, 10, False)


def test_a_match_or_two_without_a_result_were_called_off_unless_the_source_has_stopped():
    matches = season(SATURDAY)
    matches[79] = matches[79].unplayed()._replace(date=SATURDAY + 2 * DAY)
    assert judged(matches, SATURDAY + WEEK).condition is CURRENT
    assert judged(matches, SATURDAY + WEEK, list_ends=SATURDAY + 2 * DAY).overdue == [matches[79]]


@pytest.mark.parametrize("played_through", [SATURDAY, GAMES[-1].date])
@pytest.mark.parametrize("days", [-2, 300])
def test_silence_is_never_a_break_or_the_end_and_nor_is_a_delivery_in_the_future(played_through, days):
    today = played_through + DAY
    state = judged(season(played_through, delay=3 * WEEK), today, delivered_at=noon(today + days * DAY))
    assert state.condition is STALE and state.silent


def test_a_scheduled_pause_is_a_break_unless_it_is_longer_than_any_break():
    assert judged(season(SATURDAY, delay=5 * WEEK), SATURDAY + 2 * WEEK).condition is BREAK
    assert judged(season(SATURDAY, delay=12 * WEEK), SATURDAY + 2 * WEEK).condition is SUSPENDED
    december = dt.date(2024, 12, 7)
    assert judged(season(december, delay=12 * WEEK), december + 2 * WEEK).condition is BREAK


def test_rounds_that_go_unplayed_are_a_suspension_only_while_the_sources_work():
    matches, today = season(SATURDAY), SATURDAY + 4 * WEEK
    suspended = judged(matches, today, listed=[SATURDAY + WEEK])
    assert (suspended.condition, suspended.halted, suspended.overdue) == (SUSPENDED, True, [])
    frozen = judged(matches, today, list_ends=SATURDAY + WEEK)
    assert (frozen.condition, frozen.halted) == (STALE, True)
    assert judged(matches, today, results_at=None).condition is STALE
    still_listed = judged(matches, today, listed=[today])
    assert (still_listed.condition, still_listed.halted) == (STALE, False)


def test_a_source_that_calls_every_match_off_is_believed():
    matches = season(SATURDAY, unplayed=Status.CANCELLED)
    assert judged(matches, SATURDAY + 2 * WEEK, results_at=None).condition is SUSPENDED
    assert judged(matches, dt.date(2025, 7, 5)).condition is OVER


def test_when_play_resumes_the_lost_rounds_are_not_late():
    today = SATURDAY + 9 * WEEK
    assert judged(season(SATURDAY), today, listed=[today], last_suspended=today - DAY).condition is CURRENT


def test_after_a_restart_the_rounds_that_still_lack_new_dates_are_not_late_but_a_new_one_is():
    restart = SATURDAY + 40 * WEEK
    matches, suspended = season(SATURDAY), {"last_suspended": restart - 2 * DAY}
    matches[80:90] = [match._replace(date=restart) for match in season(SATURDAY + WEEK)[80:90]]
    matches[90:100] = [match._replace(date=restart + WEEK) for match in matches[90:100]]
    assert judged(matches, restart + DAY, **suspended).condition is CURRENT
    assert len(judged(matches, restart + DAY).overdue) == 280
    late = judged(matches, restart + 2 * WEEK, listed=[restart + WEEK], **suspended)
    assert (late.condition, late.overdue) == (STALE, matches[90:100])


def test_without_a_schedule_a_pause_lasts_as_long_as_it_did_in_earlier_seasons():
    december = dt.date(2024, 12, 7)
    matches, frozen = season(december, schedule=False), {"list_ends": december}
    winter = [[dt.date(2023, 12, 10), dt.date(2024, 2, 18)]]
    assert judged(matches, december + 4 * WEEK, **frozen).condition is BREAK
    assert judged(matches, december + 5 * WEEK, **frozen).idle
    assert judged(matches, december + 10 * WEEK, earlier=winter, **frozen).condition is BREAK
    assert judged(matches, december + 15 * WEEK, earlier=winter, **frozen).condition is STALE
    assert judged(matches, december + 10 * WEEK).condition is BREAK
    assert judged(season(SATURDAY, schedule=False), SATURDAY + 5 * WEEK).condition is SUSPENDED


def test_a_season_is_over_until_the_next_is_three_weeks_late():
    matches = season(GAMES[-1].date)
    assert judged(matches, dt.date(2025, 9, 7)).condition is OVER
    late = judged(matches, dt.date(2025, 9, 8))
    assert (late.condition, late.missing_season) == (STALE, 2025)
    assert judged(matches, dt.date(2025, 8, 21), list_at=None).condition is OVER
    assert judged(matches, dt.date(2025, 8, 22), list_at=None).condition is STALE


def test_july_does_not_end_a_season_that_lacks_rounds_but_one_that_lacks_a_match_ends():
    july, frozen = dt.date(2025, 7, 5), {"list_ends": dt.date(2025, 3, 1)}
    cut_short = season(dt.date(2025, 3, 1), schedule=False)
    assert judged(cut_short, july, **frozen).condition is STALE
    assert judged(cut_short, dt.date(2025, 3, 25), rules=Rules(curtailed=True), **frozen).condition is SUSPENDED
    assert judged(cut_short, july, rules=Rules(curtailed=True), **frozen).condition is OVER
    assert judged(season(GAMES[-1].date)[1:], july, **frozen).condition is OVER


def test_a_new_schedule_does_not_hide_that_the_last_season_stopped_short():
    now, fixtures = noon(dt.date(2025, 7, 5)), season(dt.date.min, delay=52 * WEEK)
    for played_through, missing in ((GAMES[-1].date, None), (dt.date(2025, 3, 1), 2024)):
        previous = LeagueData(LEAGUE, 2024, Rules(), season(played_through))
        state = judge(LeagueData(LEAGUE, 2025, Rules(), fixtures, previous=previous), now)
        assert (state.condition, state.incomplete_season) == (STALE if missing else BREAK, missing)


def test_a_results_file_that_is_not_published_is_an_answer_only_until_the_season_usually_opens():
    for today, condition in ((GAMES[0].date, CURRENT), (GAMES[0].date + 2 * WEEK, STALE)):
        matches = [match for match in season(dt.date.min) if match.date == today]
        unpublished = {"delivered_at": None, "results_at": None, "not_yet_at": noon(today)}
        state = judged(matches, today, listed=[today], earlier=[[dt.date(2023, 8, 19)]], **unpublished)
        assert state.condition is condition


def test_a_league_with_groups_is_not_over_when_its_first_phase_is():
    matches, today, rules = season(GAMES[-1].date), GAMES[-1].date + 2 * WEEK, Rules(phases=Phases(groups=Groups()))
    assert judged(matches, today, rules=rules, earlier=[[dt.date(2024, 6, 20)]]).condition is BREAK
    assert judged(matches, today, rules=rules, earlier=[[dt.date(2024, 5, 10)]]).condition is OVER


def test_a_fixture_list_that_the_results_have_left_behind_is_stale():
    assert judged(season(SATURDAY), SATURDAY + DAY, list_ends=SATURDAY - DAY).condition is CURRENT
    assert judged(season(SATURDAY), SATURDAY + DAY, list_ends=SATURDAY - WEEK).old_list == SATURDAY - WEEK


def firmness_of(kickoffs, *, listed=0, list_ends=None):
    """Of a round of two matches in openfootball's schedule, the first `listed` of which the fixture list has."""
    pairs = [(0, 1), (2, 3)]
    times = [hour and dt.datetime.combine(SATURDAY, dt.time(hour), dt.UTC) for hour in kickoffs]
    matches = [Match(n, LEAGUE.id, 2024, SATURDAY, *pairs[n], kickoff=times[n]) for n in range(2)]
    said = [Claim(SATURDAY, str(match.home), str(match.away), kickoff=match.kickoff) for match in matches]
    claims = {
        Listing(Source.OPENFOOTBALL, LEAGUE.id, 2024): said,
        Listing(Source.FOOTBALL_DATA_UK, LEAGUE.id, 2024, rolling=True): said[:listed],
    }
    return list(date_statuses(matches, claims, {str(club): club for club in range(4)}, list_ends).values())


def test_a_fixture_is_unconfirmed_if_its_date_is_a_placeholder_or_its_rounds_list_omits_it():
    confirmed, expected, unconfirmed = DateStatus
    assert firmness_of((12, 15)) == firmness_of((12, 15), list_ends=SATURDAY - 2 * DAY) == [expected, expected]
    assert firmness_of((15, 15)) == firmness_of((None, None)) == [unconfirmed, unconfirmed]
    assert firmness_of((12, 15), listed=1) == [confirmed, unconfirmed]
    assert firmness_of((12, 15), list_ends=SATURDAY + 2 * DAY) == [unconfirmed, unconfirmed]
    assert firmness_of((15, 15), listed=2) == [confirmed, confirmed]
