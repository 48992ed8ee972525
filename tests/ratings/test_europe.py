"""The European scale, on a few matches that can be followed by hand."""

import datetime as dt

import numpy as np
import pytest
from pytest import approx

from matchweek.football.records import Match, MatchDetails, Round, Status
from matchweek.ratings.arrays import stack
from matchweek.ratings.europe.learning import LEVEL_LOST, learn_scale
from matchweek.ratings.europe.scale import COUNTRIES, LEVELS, STRENGTH, LeagueRatings
from matchweek.ratings.pool import COLUMNS


def unrated(clubs, country):
    return LeagueRatings.of(clubs, country, [[np.nan] * len(COLUMNS)] * len(clubs))


def scale_after(country, *draws):
    """The scale after club 1 has drawn at home with club 2, in each of some cups on each of some days."""
    matches = [
        Match(number, cup, day.year, day, 1, 2, Status.PLAYED, 1, 1, details=MatchDetails(Round.GROUP))
        for number, (cup, day) in enumerate(draws)
    ]
    return learn_scale(matches, unrated([1, 2] * len(matches), country), [(False, False)] * len(matches)).scale


def placed(scale, country, day):
    return scale.place(unrated([1], country), np.array([day.toordinal()]))


def test_an_unrated_club_keeps_its_level_on_dropping_to_a_lesser_cup_and_loses_some_each_summer():
    scale = scale_after("serbia", ("champions-league", dt.date(2022, 11, 1)), ("europa-league", dt.date(2023, 2, 16)))
    days = dt.date(2023, 3, 1), dt.date(2023, 9, 1), dt.date(2040, 1, 1)
    assert [placed(scale, "serbia", day).in_league[0, STRENGTH] for day in days] == approx(
        [LEVELS["champions-league"], LEVELS["champions-league"] - LEVEL_LOST, min(LEVELS.values())]
    )


@pytest.mark.parametrize(
    ("country", "year", "at_home"), [("ukraine", 2021, True), ("ukraine", 2022, False), ("serbia", 2022, True)]
)
def test_a_draw_counts_against_the_host_unless_it_had_to_play_abroad(country, year, at_home):
    day = dt.date(year, 10, 1)
    shift = placed(scale_after(country, ("europa-league", day)), country, day).own[0, STRENGTH]
    assert shift < -0.001 if at_home else shift == approx(0)


def random_results(first_day, count):
    """Cup matches a few weeks apart, in which new clubs go on appearing."""
    random, day, matches = np.random.default_rng(0), first_day, []
    for number in range(count):
        day += dt.timedelta(days=int(random.integers(1, 90)))
        home, away = (1 + random.choice(4 + number // 3, 2, replace=False)).tolist()
        goals = random.poisson(1.4, 2).tolist()
        details = MatchDetails(Round.GROUP)
        matches.append(
            Match(number, "europa-league", day.year, day, home, away, Status.PLAYED, *goals, details=details)
        )
    return matches


def learnt_from(matches, earlier=None):
    sides = stack([unrated([club], COUNTRIES[club % 7]) for match in matches for club in (match.home, match.away)])
    return learn_scale(matches, sides, [(False, False)] * len(matches), earlier)


@pytest.mark.parametrize("first_day", [dt.date(1990, 9, 1), dt.date(2018, 9, 1)])
def test_going_on_from_the_last_july_gives_the_same_bits_as_learning_every_match(first_day):
    matches = random_results(first_day, 60)
    learnt = learnt_from(matches[:1])
    for count in range(2, len(matches) + 1, 2):
        since_july = [match for match in matches[:count] if match.date >= learnt.state.july]
        learnt = learnt_from(since_july, learnt)
        for steps, expected in zip(learnt.scale, learnt_from(matches[:count]).scale, strict=True):
            assert np.array_equal(steps, expected)
    assert len(since_july) < 15
