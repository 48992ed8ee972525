"""Made-up matches as records, with shots and odds, for the ratings and the predictor."""

import datetime as dt
from functools import cache
from itertools import groupby
from typing import NamedTuple

import numpy as np

from matchweek.football.records import NO_PRICES, NO_STATS, Match, Prices, Stats, Status
from matchweek.predictor.features import Examples
from matchweek.ratings.arrays import MatchTable
from matchweek.ratings.pool import Pool, SeasonMember, as_inputs, club_ratings
from matchweek.sources.invented import round_robin
from tests.shipped import REGULATIONS

OPENING = dt.date(2020, 9, 5)
GOALS = np.arange(13)


def result(home, away, home_goals, away_goals, day=0, league="england-1", season=2020, **facts):
    """A match `day` days into its season."""
    date = OPENING.replace(year=season) + dt.timedelta(day)
    return Match(0, league, season, date, home, away, Status.PLAYED, home_goals, away_goals, **facts)


def prices(rates):
    poisson = np.exp(-rates[:, None]) * rates[:, None] ** GOALS / np.cumprod(np.maximum(GOALS, 1))
    grid = np.outer(*poisson)
    over = grid[np.add.outer(GOALS, GOALS) > 2].sum()
    chances = np.array([np.tril(grid, -1).sum(), np.trace(grid), np.triu(grid, 1).sum(), over, 1 - over])
    return Prices(*(1 / chances**0.95).round(2).tolist())


@cache
def history(seasons=4, clubs=14):
    """Two tiers from 2020, in date order. Lower ids are stronger, and two clubs change places each summer."""
    random = np.random.default_rng(1)
    strength = np.linspace(0.6, -0.6, 2 * clubs)
    order = list(range(2 * clubs))
    matches = []
    for season in range(2020, 2020 + seasons):
        for tier in (1, 2):
            for week, pairs in enumerate(round_robin(random.permutation(order[(tier - 1) * clubs :][:clubs]).tolist())):
                for home, away in pairs:
                    gap = strength[home] - strength[away]
                    rates = np.exp([0.35 + gap, 0.1 - gap])
                    goals = random.poisson(rates)
                    on_target = goals + random.poisson(2 * rates)
                    stats = Stats(*(on_target + random.poisson(6 * rates)).tolist(), *on_target.tolist())
                    early, late = (prices(rates * np.exp(random.normal(0, noise, 2))) for noise in (0.06, 0.03))
                    facts = {"stats": stats, "odds": early, "bet365": early, "closing": late}
                    matches.append(result(home, away, *goals.tolist(), 7 * week, f"england-{tier}", season, **facts))
        order[clubs - 1], order[clubs] = order[clubs], order[clubs - 1]
    return tuple(match._replace(id=n) for n, match in enumerate(sorted(matches, key=lambda match: match.date), 1))


def scores_only(match):
    return match._replace(stats=NO_STATS, odds=NO_PRICES, bet365=NO_PRICES, closing=NO_PRICES)


def days(matches):
    return [list(day) for _, day in groupby(sorted(matches, key=lambda match: match.date), lambda match: match.date)]


class RatedMatch(NamedTuple):
    match: Match
    prematch: np.ndarray
    home: tuple
    away: tuple


def standing_of(pool, club, league, season):
    return club_ratings(pool.standings([SeasonMember(club, league, season)])[0])


def play(pool, matches):
    rated = pool.play(MatchTable.of(matches))
    return [
        RatedMatch(match, as_inputs(prematch), *map(club_ratings, after))
        for match, prematch, after in zip(matches, *rated, strict=True)
    ]


def fold(matches, pool=None):
    """The matches rated, in date order."""
    return play(pool or Pool(REGULATIONS), sorted(matches, key=lambda match: match.date))


def examples(matches):
    rated = fold(matches)
    return Examples([each.match for each in rated], np.array([each.prematch for each in rated]))


def as_csv(matches):
    """The text of a football-data.co.uk file for each league season, by file name."""
    header = "Div,Date,Time,HomeTeam,AwayTeam,FTHG,FTAG,HS,AS,HST,AST,AvgH,AvgD,AvgA,Avg>2.5,Avg<2.5,"
    header += "B365H,B365D,B365A,AvgCH,AvgCD,AvgCA\n"
    files = {}
    for match in matches:
        division = f"E{int(match.league[-1]) - 1}"
        cells = [division, f"{match.date:%d/%m/%Y}", "15:00", f"Club {match.home:02}", f"Club {match.away:02}"]
        cells += [match.home_goals, match.away_goals, *match.stats[:4], *match.odds, *match.bet365[:3]]
        line = ",".join("" if cell is None else str(cell) for cell in (*cells, *match.closing[:3]))
        name = f"{division}-{match.season}.csv"
        files[name] = f"{files.get(name, header)}{line}\n"
    return files
