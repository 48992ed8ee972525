"""The ranking at the end of each of many days.

`ranked_clubs` takes a tenth of a second for one day. This gives the same clubs, ratings and order for a year of days in
little more, and a test holds the two together.
"""

import datetime as dt
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sqlmodel import Session

from matchweek.football.competitions import Competition, leagues_among
from matchweek.football.season.rules import Regulations
from matchweek.ratings.arrays import Floats, Ints, take
from matchweek.ratings.europe.scale import RANKED_DAYS, SCALED_COLUMNS, EuropeanScale, LeagueRatings, country_on
from matchweek.ratings.pool import SeasonMember
from matchweek.store import clubs, matches
from matchweek.store.derived.europe import Europe
from matchweek.store.derived.rating_years import UNRANKED
from matchweek.tracker.derive.european_scale import europe_at
from matchweek.tracker.derive.league_ratings import pools_in_step
from matchweek.tracker.derive.years.league_results import NO_RATING, LeagueResults

Mask = NDArray[np.bool_]
NO_SEASON = -1  # in place of a season's number, for a club that is in no league on a day
_ELO_AND_STRENGTH = [SCALED_COLUMNS.index("elo"), SCALED_COLUMNS.index("strength")]


class RankedSeason(NamedTuple):
    """A league season, with the days on which its clubs are ranked as its members."""

    league: Competition
    season: int
    members: Sequence[int]
    on_days: Mask


class DailyRanking(NamedTuple):
    """Some days' rankings. The matrices are by [day, club]."""

    days: Ints  # in a row, as ordinals
    clubs: Ints  # in the order of their names
    league: NDArray[np.int16]  # its place in the catalogue, or NO_SEASON
    elo: Floats  # NaN where the club is not ranked
    strength: Floats

    def ranks_by(self, rating: Floats) -> Ints:
        """Return each club's place on each day by one of the two ratings, or UNRANKED."""
        order = np.argsort(-rating, axis=1, kind="stable")
        ranks = np.empty_like(order)
        np.put_along_axis(ranks, order, np.arange(1, len(self.clubs) + 1), axis=1)
        return np.where(np.isnan(rating), UNRANKED, ranks)


class Ranker:
    """Works out past rankings from the results known at one moment."""

    def __init__(self, session: Session, regulations: Regulations, now: dt.datetime) -> None:
        self._session, self._regulations, self._now = session, regulations, now
        self.details = clubs.details(session)
        self.europe = europe_at(session, regulations, now)
        self._last_result_day = matches.last_result_day(session) or dt.date.max
        leagues = [league for league in leagues_among(regulations.catalogue.values()) if league.scale]
        self._stored_seasons = {league: matches.seasons(session, league.id) for league in leagues}

    def ranking(self, days: Ints, results: LeagueResults) -> DailyRanking:
        """Return the ranking of some days in a row. `results` must cover them."""
        latest = np.minimum(days, self._last_result_day.toordinal())  # a home's data may have ended years ago
        seasons = self._seasons(days, latest)
        in_cups = _recent_cup_clubs(self.europe, latest)
        everyone = set(in_cups).union(*(season.members for season in seasons))
        ids = np.array(in_order_of_names(everyone, self.details), np.int64)
        column_of = {club: column for column, club in enumerate(ids.tolist())}

        season_numbers = np.full((len(days), len(ids)), NO_SEASON)
        for number, season in enumerate(seasons):
            columns = np.array([column_of[club] for club in season.members], np.int64)
            season_numbers[np.ix_(season.on_days, columns)] = number
        is_ranked = season_numbers != NO_SEASON
        for club, on_days in in_cups.items():
            is_ranked[:, column_of[club]] |= on_days

        rows = results.rows_on(ids[:, None], days).T
        ratings = self._with_newcomers(results, rows, days, ids, seasons, season_numbers)
        elo, strength = _on_scale(self.europe.scale, self.clubs_rated(ids, days[0]), ratings, rows, days, is_ranked)
        league_ids = list(self._regulations.catalogue)
        league_numbers = np.array([*(league_ids.index(season.league.id) for season in seasons), NO_SEASON], np.int16)
        return DailyRanking(days, ids, league_numbers[season_numbers], elo, strength)

    def clubs_rated(self, ids: Ints, day: int, ratings: Floats | None = None) -> LeagueRatings:
        """Return clubs of any countries as the scale takes them in a day's year, each with a row of league ratings."""
        distinct, rows = np.unique(ids, return_inverse=True)
        named = [self.details[club] for club in distinct.tolist()]
        countries = np.array([country_on(day, club.full_name, club.pool) for club in named], np.int64)
        unknown = np.full((len(ids), 2), np.nan)
        return LeagueRatings(ids, countries[rows], unknown if ratings is None else ratings, unknown[:, 0], unknown)

    def _seasons(self, days: Ints, latest: Ints) -> list[RankedSeason]:
        """Return the league seasons that count on any of the days. Where a club is in two, the later one counts."""
        found = []
        for league, stored in self._stored_seasons.items():
            superseded = np.zeros(len(days), np.bool_)
            for season in reversed(stored):
                if league.last_day(season - 1).toordinal() >= days[-1]:
                    continue
                has_begun = days > league.last_day(season - 1).toordinal()
                on_days = has_begun & ~superseded & (latest <= league.last_day(season + 1).toordinal())
                if on_days.any():
                    members = matches.members(self._session, league.id, season)
                    found.append(RankedSeason(league, season, members, on_days))
                if has_begun.all():
                    break
                superseded = has_begun
        return sorted(found, key=lambda ranked: ranked.season)

    def _with_newcomers(
        self,
        results: LeagueResults,
        rows: Ints,
        days: Ints,
        ids: Ints,
        seasons: Sequence[RankedSeason],
        season_numbers: Ints,
    ) -> Floats:
        """Return the ratings of `results`, and after them those with which unrated members will start their seasons.

        `rows`, by [day, club], is made to point to those. They move with each result of the club's country.
        """
        is_waiting = (rows == NO_RATING) & (season_numbers != NO_SEASON)
        pools = np.array([self.details[club].pool for club in ids.tolist()], np.str_)
        mornings = {}
        cells_by_turn: defaultdict[int, list[tuple[int, int]]] = defaultdict(list)  # each is a day and a column
        for pool_id in np.unique(pools[is_waiting.any(axis=0)]).tolist():
            columns = np.flatnonzero(pools == pool_id)
            waiting_in = np.where(is_waiting[:, columns], season_numbers[:, columns], NO_SEASON)
            in_pool = np.isin(results.matches.league, self._regulations.catalogue.in_pool(pool_id))
            has_changed = np.isin(days, results.matches.day[in_pool]) | differs_from_day_before(waiting_in).any(axis=1)
            changes = np.flatnonzero(has_changed & (waiting_in != NO_SEASON).any(axis=1)).tolist()
            mornings[pool_id] = [dt.date.fromordinal(days[day] + 1) for day in changes]
            for turn, day in enumerate(changes):
                cells_by_turn[turn] += [(day, column) for column in columns[waiting_in[day] != NO_SEASON].tolist()]
        if not mornings:
            return results.ratings

        ratings, next_row = [results.ratings], len(results.ratings)
        for turn, pool in enumerate(pools_in_step(self._session, self._regulations, mornings, self._now)):
            entries = []
            for day, column in cells_by_turn[turn]:
                season = seasons[season_numbers[day, column]]
                entries.append(SeasonMember(int(ids[column]), season.league.id, season.season))
                rows[day:, column][is_waiting[day:, column]] = next_row
                next_row += 1
            ratings.append(pool.standings(entries))
        return np.vstack(ratings)


def in_order_of_names(ids: set[int], details: Mapping[int, clubs.ClubDetails]) -> list[int]:
    """Return clubs in the order in which they are ranked if their ratings are equal."""
    return sorted(ids, key=lambda club: (details[club].name, details[club].pool))


def differs_from_day_before(values: NDArray[np.generic]) -> Mask:
    """Return whether each value of an array by day differs from the one before it. The first day's all do."""
    differs = np.ones(values.shape, np.bool_)
    differs[1:] = values[1:] != values[:-1]
    return differs


def _recent_cup_clubs(europe: Europe, days: Ints) -> dict[int, Mask]:
    """Return each club that is ranked for a cup match on any of some days, with those days."""
    played_on = europe.match_days.repeat(2)
    is_near = (played_on <= days[-1]) & (played_on >= days[0] - RANKED_DAYS)
    days_ago = days - played_on[is_near, None]
    is_recent = (days_ago >= 0) & (days_ago <= RANKED_DAYS)
    sides = europe.sides.club[is_near]
    return {club: is_recent[sides == club].any(axis=0) for club in np.unique(sides).tolist()}


def _on_scale(
    scale: EuropeanScale, unrated: LeagueRatings, ratings: Floats, rows: Ints, days: Ints, is_ranked: Mask
) -> tuple[Floats, Floats]:
    """Return Elo and strength by [day, club], from the `rows` of `ratings`. Only the days of a change are placed."""
    may_move = differs_from_day_before(rows) | differs_from_day_before(is_ranked) | np.isin(days, scale.days)[:, None]
    day, column = np.nonzero(may_move & is_ranked)
    changed = take(unrated, column)._replace(ratings=ratings[rows[day, column]])
    placed = np.vstack([np.full(2, np.nan), scale.ratings(changed, days[day])[:, _ELO_AND_STRENGTH]])
    latest = np.zeros(rows.shape, np.int64)
    latest[day, column] = np.arange(1, len(day) + 1)
    latest = np.maximum.accumulate(latest, axis=0) * is_ranked
    return placed[latest, 0], placed[latest, 1]
