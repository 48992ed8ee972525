"""Matches, ratings and their history, as rows for the commands and the Python API."""

import datetime as dt
from collections.abc import Sequence
from functools import cache, partial

from matchweek.errors import MatchweekError
from matchweek.football.records import Match, Stage
from matchweek.ratings.pool import COLUMNS, Pool
from matchweek.report.rows import Cell, Rows
from matchweek.store import clubs, matches
from matchweek.tracker.derive.rating import ONE_DAY, history, pool_before
from matchweek.tracker.query import lookup, squads
from matchweek.tracker.runtime.home import Home

MATCH_COLUMNS = ("league", "season", "date", "kickoff", "home", "away")


def match_cells(match: Match, names: dict[int, str]) -> tuple[Cell, ...]:
    """A match's values for MATCH_COLUMNS."""
    return match.league, match.season, match.date, match.kickoff, names[match.home], names[match.away]


def members(season: Sequence[Match]) -> list[int]:
    """The ids of a season's clubs, without those that appear only in a play-off."""
    return sorted({club for match in season if match.stage is not Stage.PLAYOFF for club in (match.home, match.away)})


def list_matches(home: Home, leagues: Sequence[str] = (), season: int | None = None, club: str | None = None) -> Rows:
    now = home.now()
    with lookup.reading(home) as session:
        ids = [league.id for league in lookup.stored_leagues(session, home.catalogue, leagues)]
        names = clubs.names(session)
        if season is None:
            found = matches.between(session, ids)
        else:
            found = [match for league in ids for match in matches.of_season(session, league, season)]
        if club is not None:
            club_id = lookup.find_club(session, home.catalogue, club, leagues).id
            found = [match for match in found if club_id in (match.home, match.away)]
    found.sort(key=lambda match: (match.date, match.league, match.kickoff or now, names[match.home]))
    rows = [
        (
            *match_cells(match, names),
            match.status.value,
            match.home_goals,
            match.away_goals,
            match.stage.value,
            match.id,
        )
        for match in (home.catalogue[match.league].as_of(match, now) for match in found)
    ]
    return Rows((*MATCH_COLUMNS, "status", "home_goals", "away_goals", "stage", "match_id"), rows)


def list_ratings(home: Home, leagues: Sequence[str] = (), on: dt.date | None = None) -> Rows:
    """The ratings of each league's clubs at the end of a day, highest Elo first."""
    now = home.now()
    rows: list[tuple[Cell, ...]] = []
    pools: dict[str, Pool] = {}
    with lookup.reading(home) as session:
        names = clubs.names(session)
        chosen = lookup.stored_leagues(session, home.catalogue, leagues)
        squads_on = cache(partial(squads.strengths, session, home.catalogue))
        for league in chosen:
            day = min(on or dt.date.max, league.day(now))
            if (season := lookup.season_on(session, league, day)) is None:
                continue
            if league.country not in pools:
                pools[league.country] = pool_before(session, home.regulations, league.country, day + ONE_DAY, now)
            squad = squads_on(day + ONE_DAY)
            rated = {
                club: pools[league.country].standing(club, league.id, season)
                for club in members(matches.of_season(session, league.id, season))
            }
            ranked = sorted(rated, key=lambda club: (-(rated[club][COLUMNS.index("elo")] or 0), names[club]))
            rows += [(league.id, season, names[club], *rated[club], squad.get(club)) for club in ranked]
    if chosen and not rows:
        raise MatchweekError(f"no season had begun by {on or home.today()}")
    return Rows(("league", "season", "club", *COLUMNS, "squad"), rows)


def list_history(home: Home, club_names: Sequence[str], leagues: Sequence[str] = ()) -> Rows:
    """Each club's ratings after each of its matches."""
    now = home.now()
    wanted = {home.catalogue.find(league).id for league in leagues}
    rows = []
    with lookup.reading(home) as session:
        names = clubs.names(session)
        for club in dict.fromkeys(lookup.find_club(session, home.catalogue, name, leagues) for name in club_names):
            for match, values in history(session, home.regulations, club.country, club.id, now):
                if not wanted or match.league in wanted:
                    at_home = match.home == club.id
                    opponent = names[match.away if at_home else match.home]
                    goals = match.score if at_home else match.score[::-1]
                    venue = "home" if at_home else "away"
                    rows.append((club.name, match.league, match.season, match.date, venue, opponent, *goals, *values))
    columns = ("club", "league", "season", "date", "venue", "opponent", "goals_for", "goals_against", *COLUMNS)
    return Rows(columns, rows)
