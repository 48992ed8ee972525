"""Working out one year's rows: its matches with their ratings, its clubs' periods, and who was No. 1."""

import datetime as dt
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from sqlmodel import Session

from matchweek.football.season.rules import Regulations
from matchweek.ratings.arrays import Floats, Ints, MatchTable, rounded, take
from matchweek.ratings.elo import ELO_PER_GOAL
from matchweek.ratings.europe.cup_inputs import CUP_INPUTS, cup_inputs
from matchweek.ratings.europe.scale import ELO, SCALED_COLUMNS, LeagueRatings
from matchweek.ratings.pool import COLUMNS
from matchweek.ratings.win_chance import win_chance
from matchweek.store import matches
from matchweek.store.derived.history import ELO_INPUTS, RatedMatches
from matchweek.store.derived.rating_years import LAYOUTS, NO_LEAGUE, UNRANKED, Packed, Part, YearRows
from matchweek.tracker.derive.league_ratings import stored_pools
from matchweek.tracker.derive.years.daily_ranking import NO_SEASON, DailyRanking, Ranker, differs_from_day_before
from matchweek.tracker.derive.years.league_results import NO_RATING, LeagueResults

NOBODY = -1  # in place of a club's column, on a day without a No. 1


class YearMaker:
    """Works out years from the results known at one moment."""

    def __init__(self, session: Session, regulations: Regulations, now: dt.datetime) -> None:
        self._session, self._regulations, self._now = session, regulations, now
        self._ranker = Ranker(session, regulations, now)
        self._pools = stored_pools(session, regulations.catalogue)
        self._league_ids = [*regulations.catalogue, NO_LEAGUE]  # so that NO_SEASON is the last
        self._results: LeagueResults | None = None  # of the year that was worked out last

    def rows(self, first: dt.date, last: dt.date) -> tuple[YearRows, list[int]]:
        """Return the rows of the days from `first` to `last`, and their ranked clubs in the order of their names."""
        results = LeagueResults(self._session, self._regulations, self._pools, (first, last), self._now, self._results)
        self._results = results
        ranking = self._ranker.ranking(np.arange(first.toordinal(), last.toordinal() + 1), results)
        played = np.concatenate([self._league_matches(results, ranking), self._cup_matches(ranking)])
        played["rank"] = _ranks_after(played, ranking)
        parts = {
            Part.MATCHES: played[np.lexsort((played["id"], played["day"]))],
            Part.PERIODS: _periods(ranking),
            Part.LEADERS: _leaders(ranking),
        }
        by_league = {}
        for part, packed in parts.items():
            for number in np.unique(packed["league"]).tolist():
                by_league[part, self._league_ids[number]] = packed[packed["league"] == number]
        return by_league, ranking.clubs.tolist()

    def _league_matches(self, results: LeagueResults, ranking: DailyRanking) -> Packed:
        played = take(results.matches, results.matches.day >= ranking.days[0])
        clubs, days = played.clubs.ravel(), played.day.repeat(2)
        rows = results.rows_on(clubs, days - 1)
        on_the_eve = results.ratings[rows]
        is_newcomer = rows == NO_RATING
        on_the_eve[is_newcomer, COLUMNS.index("elo")] = played.before[:, :2].ravel()[is_newcomer]
        after = self._ranker.clubs_rated(clubs, ranking.days[0], played.after.reshape(-1, len(COLUMNS)))
        packed = self._packed(played, after._replace(ratings=on_the_eve), after)
        packed["p_win"] = _win_chances(np.column_stack([packed["elo_before"], played.before[:, 2]]))
        packed["gain"] = played.after[..., COLUMNS.index("elo")] - played.before[:, :2]
        return packed

    def _cup_matches(self, ranking: DailyRanking) -> Packed:
        europe = self._ranker.europe
        is_in_year = (europe.match_days >= ranking.days[0]) & (europe.match_days <= ranking.days[-1])
        played = matches.with_ids(self._session, europe.match_ids[is_in_year].tolist())
        if not played:
            return np.zeros(0, LAYOUTS[Part.MATCHES])
        sides = take(europe.sides, is_in_year.repeat(2))
        packed = self._packed(MatchTable.of(played), sides, sides)
        # As in a forecast, a club whose league is not rated has at least the level of the cup that it has reached.
        inputs = cup_inputs(self._regulations.catalogue, europe.scale, played, sides, [])
        packed["p_win"] = _win_chances(inputs[:, [CUP_INPUTS.index(name) for name in ELO_INPUTS]].astype(np.float64))
        days = packed["day"].repeat(2).astype(np.int64)
        own_shifts = europe.scale.place(sides, days).own - europe.scale.place(sides, days - 1).own
        packed["gain"] = ELO_PER_GOAL * own_shifts[:, ELO].reshape(-1, 2)
        return packed

    def _packed(self, played: RatedMatches | MatchTable, before: LeagueRatings, after: LeagueRatings) -> Packed:
        """Return matches with their Elo, given their sides' league ratings on the eve and at the end of the day."""
        packed = np.zeros(len(played.id), LAYOUTS[Part.MATCHES])
        for name in ("id", "season", "day", "is_playoff", "is_neutral", "clubs", "goals"):
            packed[name] = getattr(played, name)
        for league in np.unique(played.league).tolist():
            packed["league"][played.league == league] = self._league_ids.index(league)
        scale, days, elo = self._ranker.europe.scale, played.day.repeat(2), SCALED_COLUMNS.index("elo")
        packed["elo_before"] = scale.ratings(before, days - 1)[:, elo].reshape(-1, 2)
        packed["elo"] = scale.ratings(after, days)[:, elo].reshape(-1, 2)
        return packed


def _win_chances(elo_inputs: Floats) -> Floats:
    """Return each side's chance of winning by [match, side], from the matches' ELO_INPUTS."""
    home, away, advantage = elo_inputs.T
    lead = home + advantage - away
    return rounded(win_chance(np.column_stack([lead, -lead])))


def _ranks_after(played: Packed, ranking: DailyRanking) -> Ints:
    """Return each side's rank at the end of its match's day, by [match, side]."""
    ranks = np.column_stack([ranking.ranks_by(ranking.strength), np.full(len(ranking.days), UNRANKED)])
    column_of = np.full(max(played["clubs"].max(initial=0), ranking.clubs.max(initial=0)) + 1, len(ranking.clubs))
    column_of[ranking.clubs] = np.arange(len(ranking.clubs))
    return np.asarray(ranks[played["day"][:, None] - ranking.days[0], column_of[played["clubs"]]])


def _stretches(starts: NDArray[np.bool_]) -> tuple[Ints, Ints, Ints]:
    """Return the column, the first day and the last day of each stretch, given where they start by [day, column]."""
    column, first = np.nonzero(starts.T)
    last = (np.roll(first, -1) - 1) % len(starts)  # every column has one that starts on the first day
    return column, first, last


def _periods(ranking: DailyRanking) -> Packed:
    values: Sequence[NDArray[np.generic]] = (ranking.league, ranking.elo, ranking.strength)
    starts = np.logical_or.reduce([differs_from_day_before(np.nan_to_num(matrix)) for matrix in values])
    column, first, last = _stretches(starts)
    packed = np.zeros(len(column), LAYOUTS[Part.PERIODS])
    packed["club"] = ranking.clubs[column]
    packed["first_day"], packed["last_day"] = ranking.days[first], ranking.days[last]
    for name, matrix in zip(("league", "elo", "strength"), values, strict=True):
        packed[name] = matrix[first, column]
    packed["first_elo_rank"] = ranking.ranks_by(ranking.elo)[first, column]
    return np.asarray(packed[packed["first_elo_rank"] != UNRANKED])


def _leaders(ranking: DailyRanking) -> Packed:
    """Return who led each league and Europe. While the best are level, as before a first match, nobody does."""
    leagues = [*np.unique(ranking.league[ranking.league != NO_SEASON]).tolist(), NO_SEASON]
    strength = np.nan_to_num(ranking.strength, nan=-np.inf)
    leaders = np.full((len(ranking.days), len(leagues)), NOBODY)
    for number, league in enumerate(leagues):
        is_member = ranking.league == league if league != NO_SEASON else np.ones(strength.shape, np.bool_)
        columns = np.flatnonzero(is_member.any(axis=0))
        contenders = np.where(is_member[:, columns], strength[:, columns], -np.inf)
        is_best = np.isfinite(contenders) & (contenders == contenders.max(axis=1, keepdims=True, initial=-np.inf))
        day, column = np.nonzero(is_best & (is_best.sum(axis=1, keepdims=True) == 1))
        leaders[day, number] = columns[column]
    column, first, last = _stretches(differs_from_day_before(leaders))
    is_led = leaders[first, column] != NOBODY
    column, first, last = column[is_led], first[is_led], last[is_led]
    packed = np.zeros(len(column), LAYOUTS[Part.LEADERS])
    packed["league"] = np.array(leagues)[column]
    packed["club"] = ranking.clubs[leaders[first, column]]
    packed["first_day"], packed["last_day"] = ranking.days[first], ranking.days[last]
    return packed
