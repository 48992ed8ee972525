"""Each club's one rating on a day, which every command, page and view shows, and the ranking that follows from it."""

import datetime as dt
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from sqlmodel import Session

from matchweek.football.competitions import Competition, leagues_among
from matchweek.football.season.rules import Regulations
from matchweek.ratings.arrays import Floats
from matchweek.ratings.europe.scale import RANKED_DAYS, RATING_LASTS, SCALED_COLUMNS, EuropeanScale, LeagueRatings
from matchweek.ratings.pool import Pool, SeasonMember, club_ratings
from matchweek.store import clubs, matches
from matchweek.store.derived import ranking
from matchweek.store.remembering import remembered
from matchweek.tracker.derive.european_scale import europe_at, ratings_in_leagues
from matchweek.tracker.derive.league_ratings import ONE_DAY, pools_in_step

_ACROSS_EUROPE = [SCALED_COLUMNS.index(name) for name in ranking.RATINGS]


class RatedClub(NamedTuple):
    """A club's ratings on some day, and the league or cup season that it is listed under."""

    club: int
    league: Competition | None  # None for a club that is known only from the cups
    season: int | None
    ratings: dict[str, float | None]  # by the names in SCALED_COLUMNS

    def value(self, name: str) -> float:
        return self.ratings[name] or 0.0


def _by_name(values: Floats) -> dict[str, float | None]:
    return dict(zip(SCALED_COLUMNS, club_ratings(values), strict=True))


def rated_members(
    session: Session, regulations: Regulations, leagues: Sequence[Competition], on: dt.date | None, now: dt.datetime
) -> list[RatedClub]:
    """The clubs of each league's or cup's season at the end of a day, by default now."""
    scale, members = europe_at(session, regulations, now).scale, []
    begun = []
    mornings_after = {}
    for league in leagues:
        day = min(on or dt.date.max, league.day(now))
        season = matches.season_on(session, league, day)
        if season is not None:
            begun.append((league, season, day))
            if not league.is_international:
                mornings_after[league.pool] = [day + ONE_DAY]
    pool = next(pools_in_step(session, regulations, mornings_after, now)) if mornings_after else Pool(regulations)
    for league, season, day in begun:
        if league.is_international:
            ids = clubs.entered(session, league, season)
            rated = [
                rated_club._replace(league=league, season=season)
                for rated_club in _from_cups(session, regulations, ids, day, now)
            ]
        else:
            if league.is_cup:
                ids = clubs.entered(session, league, season)
            else:
                ids = list(matches.members(session, league.id, season))
            values = _in_league(scale, pool, ids, league, season, day)
            rated = [RatedClub(club, league, season, _by_name(row)) for club, row in zip(ids, values, strict=True)]
        members += rated
    return members


def _in_league(
    scale: EuropeanScale, pool: Pool, ids: Sequence[int], league: Competition, season: int, day: dt.date
) -> Floats:
    """The SCALED_COLUMNS of a league season's clubs at the end of a day.

    A club that has not yet played in the season has the league's own ratings as it will start it. Those that compare
    it with the rest of Europe stay as its last match left them, as they do in its history and in a cup's forecasts.
    """
    days = np.full(len(ids), day.toordinal())
    in_season = pool.standings([SeasonMember(club, league.id, season) for club in ids])
    latest = pool.latest_ratings(ids, since=day + ONE_DAY - dt.timedelta(RATING_LASTS))
    last_rated = np.array([latest.get(club, ratings) for club, ratings in zip(ids, in_season, strict=True)])
    values = scale.ratings(LeagueRatings.of(ids, league.pool, in_season), days)
    in_europe = scale.ratings(LeagueRatings.of(ids, league.pool, last_rated), days)
    values[:, _ACROSS_EUROPE] = in_europe[:, _ACROSS_EUROPE]
    return values


def _from_cups(
    session: Session, regulations: Regulations, ids: Sequence[int], day: dt.date, now: dt.datetime
) -> list[RatedClub]:
    """Some clubs at the end of a day, from their last league match if they have had one lately."""
    days = np.full(len(ids), day.toordinal())
    in_leagues = ratings_in_leagues(session, regulations, np.array(ids, np.int64), days + 1, now)
    values = europe_at(session, regulations, now).scale.ratings(in_leagues, days)
    return [RatedClub(club, None, None, _by_name(row)) for club, row in zip(ids, values, strict=True)]


@remembered
def ranked_clubs(
    session: Session, regulations: Regulations, on: dt.date | None, now: dt.datetime
) -> Sequence[RatedClub]:
    """Every club with a league season or a cup match in the year or so before a day, strongest first."""
    catalogue, today = regulations.catalogue, min(on or dt.date.max, now.date())
    stored = {league for league, _ in clubs.seasons(session, catalogue)}
    leagues = [league for league in leagues_among(catalogue.values()) if league.id in stored and league.scale]
    # A club that has changed tier can be in two leagues' latest seasons, and the later one counts.
    in_leagues = sorted(rated_members(session, regulations, leagues, on, now), key=lambda rated: rated.season or 0)
    latest = min(today, matches.last_result_day(session) or today)  # a home's data may have ended years ago
    by_club = {
        rated.club: rated
        for rated in in_leagues
        if rated.league and (rated.season or 0) >= rated.league.season_of(latest) - 1
    }
    europe = europe_at(session, regulations, now)
    days_ago = latest.toordinal() - europe.match_days.repeat(2)
    others = sorted(set(europe.sides.club[(days_ago >= 0) & (days_ago <= RANKED_DAYS)].tolist()) - by_club.keys())
    names = clubs.names(session)
    everyone = [*by_club.values(), *_from_cups(session, regulations, others, today, now)]
    return sorted(everyone, key=lambda rated: (-rated.value("strength"), names[rated.club]))
