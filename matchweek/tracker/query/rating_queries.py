"""Ratings on the European scale: each league's, a club's history, and the ranking of all."""

import datetime as dt
from collections.abc import Sequence
from functools import cache, partial

import numpy as np
from sqlmodel import Session

from matchweek.errors import MatchweekError, UsageError
from matchweek.football.clubs.names import name_key
from matchweek.football.competitions import EUROPE, Competition, leagues_among
from matchweek.football.season.rules import Regulations
from matchweek.ratings.arrays import Ints, stack, take
from matchweek.ratings.europe.scale import SCALED_COLUMNS, LeagueRatings
from matchweek.rows import ALL_ROWS, Cell, Rows
from matchweek.store import clubs
from matchweek.store.derived import history
from matchweek.store.derived.history import RatedSides, ShownResults
from matchweek.store.derived.rating_years import UNRANKED, Packed, Part
from matchweek.tracker.derive.current_ratings import ranked_clubs, rated_members
from matchweek.tracker.derive.european_scale import europe_at
from matchweek.tracker.derive.league_ratings import ONE_DAY, replay, stale_from
from matchweek.tracker.derive.years.rating_years import RatingYears
from matchweek.tracker.query import lookup
from matchweek.tracker.query.array_rows import ArrayRows, Column, counts_or_missing, floats_or_missing, looked_up
from matchweek.tracker.query.history_order import HistoryOrder
from matchweek.tracker.query.ranking_notes import ranking_notes
from matchweek.tracker.runtime.home import Home

RANKING_COLUMNS = ("rank", "club", "full_name", "country", "league", "elo", "strength", "strength_sd", "club_id")
_MATCH_FACTS = ("club", "league", "season", "date", "venue", "opponent", "goals_for", "goals_against")
_VENUES = ("home", "away", "neutral")
_AROUND_A_MATCH = ("rank", "elo_before", "p_win")
HISTORY_COLUMNS = (*_MATCH_FACTS, *SCALED_COLUMNS, "match_id", "club_id", "opponent_id", *_AROUND_A_MATCH)

Days = tuple[dt.date, dt.date]  # the first and the last


def list_ratings(home: Home, leagues: Sequence[str] = (), on: dt.date | None = None) -> Rows:
    """The ratings of each league's clubs at the end of a day, highest Elo first."""
    from matchweek.tracker.query import squads  # its tables would slow the start of the other queries

    now = home.now()
    rows: list[tuple[Cell, ...]] = []
    with lookup.reading(home) as session:
        details, names = clubs.details(session), clubs.names(session)
        chosen = lookup.stored_leagues(session, home.catalogue, leagues)
        if not leagues:  # a cup's clubs are listed under their leagues
            chosen = leagues_among(chosen)
        squads_on = cache(partial(squads.strengths, session, home.catalogue))
        rated = rated_members(session, home.regulations, chosen, on, now)
        for league in chosen:
            squad = squads_on(min(on or dt.date.max, league.day(now)) + ONE_DAY)
            members = [member for member in rated if member.league is league]
            members.sort(key=lambda member: (-member.value("elo"), details[member.club].name))
            for member in members:
                club = member.club
                cells = (league.id, member.season, names[club], *member.ratings.values(), squad.get(club))
                rows.append((*cells, details[club].full_name, club))
    if chosen and not rows:
        raise MatchweekError(f"no season had begun by {on or home.today()}")
    return Rows(("league", "season", "club", *SCALED_COLUMNS, "squad", "full_name", "club_id"), rows)


def list_ranking(
    home: Home, leagues: Sequence[str] = (), on: dt.date | None = None, countries: Sequence[str] = ()
) -> Rows:
    """Europe's clubs at the end of a day, strongest first. Those of some leagues or countries keep their ranks."""
    now = home.now()
    with lookup.reading(home) as session:
        details, ranked = clubs.details(session), ranked_clubs(session, home.regulations, on, now)
        notes = ranking_notes(session, home.regulations, ranked, on, now)
        chosen = lookup.stored_leagues(session, home.catalogue, leagues) if leagues else []
        in_cups = rated_members(session, home.regulations, [cup for cup in chosen if cup.is_international], on, now)
    if not all(league.scale for league in chosen) or (not ranked and home.settings.own_leagues):
        raise MatchweekError("your own leagues are not in Europe's ranking; `matchweek ratings` lists their clubs")
    if not ranked:
        raise MatchweekError(f"no season had begun by {on or home.today()}")
    known = {name_key(details[rated.club].pool): details[rated.club].pool for rated in ranked}
    for country in countries:
        if name_key(country) not in known:
            raise UsageError(
                f"no ranked club is from {country!r}. The countries are {', '.join(sorted(known.values()))}"
            )
    wanted_countries = {known[name_key(country)] for country in countries}
    cup_entrants = {rated.club for rated in in_cups}
    rows = []
    for rank, rated in enumerate(ranked, start=1):
        club = details[rated.club]
        if chosen and rated.league not in chosen and rated.club not in cup_entrants:
            continue
        if countries and club.pool not in wanted_countries:
            continue
        club_country = None if club.pool == EUROPE else club.pool
        league = rated.league.id if rated.league else None
        ratings = map(rated.value, ("elo", "strength", "strength_sd"))
        rows.append((rank, club.name, club.full_name, club_country, league, *ratings, rated.club))
    return Rows(RANKING_COLUMNS, rows, notes if rows else ["No ranked club is of those leagues and countries."])


def list_history(
    home: Home,
    club_names: Sequence[str] = (),
    leagues: Sequence[str] = (),
    first: dt.date | None = None,
    last: dt.date | None = None,
    page: slice = ALL_ROWS,
) -> Rows:
    """Clubs' ratings after each of their league and cup matches from day `first` to `last`, a club at a time.

    Without names it is every club's. With `leagues`, only their matches are listed. Only `page` is worked out.
    """
    if first and last and first > last:
        raise UsageError(f"the first day, {first}, is after the last, {last}")
    now, days = home.now(), (first or dt.date.min, last or dt.date.max)
    with lookup.reading(home) as session:
        named = list(dict.fromkeys(lookup.find_club(session, home.catalogue, name, leagues) for name in club_names))
        chosen = lookup.stored_leagues(session, home.catalogue, leagues)
        order = HistoryOrder(session, home.regulations, named, chosen, days, now)
        rows: Sequence[Sequence[Cell]] = []
        count = len(range(order.total)[page])
        if count:
            # Every club's ratings are read several times as fast if they are not asked for club by club.
            on_page = named if count == order.total else order.clubs(page)
            sides, results = _rated_sides(session, home.regulations, on_page, chosen, order.days(page), now)
            places = order.places_of(page, sides.match, sides.club)
            rows = _history_rows(session, home.regulations, take(sides, places), take(results, places), now)
    scope = f" in {', '.join(league.id for league in chosen)}" if leagues else ""
    if first:
        scope += f" from {first}"
    if last:
        scope += f" up to {last}"
    notes = [f"{club.name} has no rated match{scope}." for club in named if club.id not in order.club_ids]
    if not order.total and not notes:
        notes = [f"There is no rated match{scope}."]
    return Rows(HISTORY_COLUMNS, rows, notes, order.total)


def _rated_sides(
    session: Session,
    regulations: Regulations,
    named: Sequence[lookup.FoundClub],
    chosen: Sequence[Competition],
    days: Days,
    now: dt.datetime,
) -> tuple[RatedSides, ShownResults]:
    """The SCALED_COLUMNS of some clubs, or of all, in the chosen leagues and the cups, and their matches."""
    ids, parts = [club.id for club in named], []
    if any(league.is_international for league in chosen):
        parts.append(_after_cup_matches(session, regulations, named, days, now))
    pools = {club.pool for club in named} or {league.pool for league in chosen}
    for pool in pools - {EUROPE}:
        in_pool = [league.id for league in chosen if league.pool == pool]
        if in_pool:
            parts.append(_after_league_matches(session, regulations, in_pool, ids, days, now))
    return stack([sides for sides, _ in parts]), stack([results for _, results in parts])


def _history_rows(
    session: Session, regulations: Regulations, sides: RatedSides, results: ShownResults, now: dt.datetime
) -> ArrayRows:
    """The rows of HISTORY_COLUMNS of some sides, each of which has its match in `results`."""
    rows = np.arange(len(sides.club))
    side = (results.clubs[:, 1] == sides.club).astype(np.int64)
    opponents = results.clubs[rows, 1 - side]
    names = clubs.names(session, np.unique(results.clubs).tolist())
    facts = (
        looked_up(sides.club, names.__getitem__),
        results.league,
        results.season,
        looked_up(results.day, dt.date.fromordinal),
        looked_up(np.where(results.is_neutral, _VENUES.index("neutral"), side), _VENUES.__getitem__),
        looked_up(opponents, names.__getitem__),
        results.goals[rows, side],
        results.goals[rows, 1 - side],
    )
    days = dt.date.fromordinal(results.day.min()), dt.date.fromordinal(results.day.max())
    played = RatingYears(session, regulations, now).rows(Part.MATCHES, set(results.league), days)
    ratings = map(floats_or_missing, sides.ratings.T)
    return ArrayRows([*facts, *ratings, sides.match, sides.club, opponents, *_around_matches(played, sides, side)])


def _around_matches(played: Packed, sides: RatedSides, side: Ints) -> list[Column]:
    """The columns of _AROUND_A_MATCH of some sides of the `played` matches. `side` is 0 at home and 1 away."""
    row_of_match = np.zeros(max(played["id"].max(initial=0), sides.match.max(initial=0)) + 1, np.int64)
    row_of_match[played["id"]] = np.arange(len(played))
    rows = row_of_match[sides.match]
    ranks, elos, chances = (played[name][rows, side].astype(np.float64) for name in _AROUND_A_MATCH)
    return [counts_or_missing(np.where(ranks == UNRANKED, np.nan, ranks)), elos, chances]


def _after_league_matches(
    session: Session, regulations: Regulations, leagues: Sequence[str], ids: Sequence[int], days: Days, now: dt.datetime
) -> tuple[RatedSides, ShownResults]:
    """The SCALED_COLUMNS of some clubs, or of all, after their matches in one pool's leagues, and those matches.

    Matches that no pass has rated yet are rated here, and not stored.
    """
    catalogue, (first, last) = regulations.catalogue, days
    pool_id = catalogue[leagues[0]].pool
    stale = stale_from(session, catalogue, pool_id, now)
    parts = []
    if stale is None or stale > first:
        parts.append(history.rated_sides(session, leagues, ids, first, min(last, stale - ONE_DAY) if stale else last))
    if stale is not None:
        pool, _, results = replay(session, regulations, {pool_id: (stale, last)}, now)
        is_new = (results.day >= max(first, stale).toordinal()) & np.isin(results.league, leagues)
        row, side = np.nonzero(is_new[:, None] & np.isin(results.clubs, ids or results.clubs))
        parts.append(RatedSides(results.id[row], results.clubs[row, side], pool.play(results).after[row, side]))
    sides = stack(parts)
    played = history.results(session, sides.match)
    in_league = LeagueRatings.of(sides.club.tolist(), pool_id, sides.ratings)
    return sides._replace(ratings=europe_at(session, regulations, now).scale.ratings(in_league, played.day)), played


def _after_cup_matches(
    session: Session, regulations: Regulations, named: Sequence[lookup.FoundClub], days: Days, now: dt.datetime
) -> tuple[RatedSides, ShownResults]:
    """The SCALED_COLUMNS of some clubs, or of all, after their cup matches, and those matches."""
    europe, (first, last) = europe_at(session, regulations, now), days
    ordinals = europe.match_days.repeat(2)
    is_named = np.isin(europe.sides.club, [club.id for club in named]) if named else True
    rows = np.flatnonzero(is_named & (ordinals >= first.toordinal()) & (ordinals <= last.toordinal()))
    sides = RatedSides(europe.match_ids[rows // 2], europe.sides.club[rows], europe.ratings_after(rows))
    return sides, history.results(session, sides.match)
