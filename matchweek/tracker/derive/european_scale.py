"""Keeping the stored European scale in line with the cups' results, and reading it as it was at any moment."""

import datetime as dt
from collections.abc import Sequence

import numpy as np
from sqlmodel import Session

from matchweek.football.competitions import EUROPE, Catalogue, leagues_among
from matchweek.football.records import Match, Status
from matchweek.football.season.cup_stakes import sure_of_the_top
from matchweek.football.season.rules import Regulations
from matchweek.predictor.features import Examples
from matchweek.ratings.arrays import Ints, stack, take
from matchweek.ratings.europe.cup_inputs import CUP_INPUTS, cup_inputs
from matchweek.ratings.europe.learning import Learnt, learn_scale
from matchweek.ratings.europe.scale import RATING_LASTS, LeagueRatings, country_on
from matchweek.ratings.pool import COLUMNS, INPUTS, as_inputs
from matchweek.store import clubs, matches
from matchweek.store.derived import europe, prematch, ratings
from matchweek.store.derived.europe import Europe
from matchweek.store.remembering import remembered
from matchweek.tracker.derive.league_ratings import Replay, replay, stale_from, stored_pools

# The cups' networks learn from the seasons since openfootball's first. Before them few clubs' leagues are rated.
MODERN_CUPS_SINCE = dt.date(2011, 6, 15)
_HOME_ADVANTAGES = ("goal_margin_base", "blend_margin_base")


def rate_europe(session: Session, regulations: Regulations, now: dt.datetime) -> None:
    """Learn the scale again and store it, if it is out of date. The leagues must be rated first."""
    first_stale_day = stale_from(session, regulations.catalogue, EUROPE, now)
    if first_stale_day is None:
        return
    played = played_cup_matches(session, regulations, now)
    stored = europe.load(session)
    unchanged = stored and _unchanged_sides(session, stored, played, first_stale_day)
    with_leagues = {league.pool for league in leagues_among(regulations.catalogue.values()) if league.scale}
    earlier = None
    if stored and unchanged and stored.state.july <= min(first_stale_day, played[-1].date):
        earlier = Learnt(stored.scale, stored.state)
    learnt = _learn(session, regulations, played, now, unchanged, earlier)
    europe.save(session, learnt, sorted(with_leagues), first_stale_day if unchanged else dt.date.min)
    ratings.finish(session, EUROPE, [], now)


def _unchanged_sides(
    session: Session, stored: Europe, played: Sequence[Match], first_stale_day: dt.date
) -> LeagueRatings | None:
    """The stored sides of the matches before a day. None if there are none, or a renaming has changed their order."""
    earlier = [match for match in played if match.date < first_stale_day]
    sides = take(stored.sides, stored.match_days.repeat(2) < first_stale_day.toordinal())
    club_ids, days = _clubs_and_days(earlier).T
    is_same = np.array_equal(sides.club, club_ids) and np.array_equal(
        sides.country, _countries(session, club_ids, days)
    )
    return sides if earlier and is_same else None


@remembered
def europe_at(session: Session, regulations: Regulations, now: dt.datetime) -> Europe:
    """The scale from the results known at `now`. If the stored one is out of date, it is learnt here and not stored."""
    stored = None if _is_scale_stale(session, regulations.catalogue, now) else europe.load(session)
    return stored or _learn(session, regulations, played_cup_matches(session, regulations, now), now)


def _is_scale_stale(session: Session, catalogue: Catalogue, now: dt.datetime) -> bool:
    """Whether a cup result has changed, or a league's ratings have from before the last cup match."""
    if stale_from(session, catalogue, EUROPE, now):
        return True
    last_cup_day = europe.last_cup_day(session, catalogue.international())
    if last_cup_day is None:
        return False
    for pool_id in stored_pools(session, catalogue):
        first_stale_day = stale_from(session, catalogue, pool_id, now)
        if first_stale_day and first_stale_day < last_cup_day:
            return True
    return False


def played_cup_matches(
    session: Session, regulations: Regulations, now: dt.datetime, first_day: dt.date = dt.date.min
) -> list[Match]:
    """The cup matches played from a day to `now`, in an order that does not depend on how they arrived."""
    catalogue, names = regulations.catalogue, clubs.details(session)
    played = [
        match
        for match in matches.between(session, catalogue.international(), first_day)
        if match.status is Status.PLAYED and catalogue[match.league].result_known_at(match) <= now
    ]
    return sorted(played, key=lambda match: (match.date, match.league, names[match.home], names[match.away]))


def played_examples(
    session: Session, regulations: Regulations, until: dt.datetime, now: dt.datetime, first_season: int | None = None
) -> Examples:
    """The cup matches played by `until`, with their inputs. `now` is the clock, which may be later.

    The deep past is left out, unless `first_season` is in it.
    """
    is_modern = first_season is None or first_season >= MODERN_CUPS_SINCE.year
    rated = europe_at(session, regulations, now)
    played = played_cup_matches(session, regulations, min(until, now), MODERN_CUPS_SINCE if is_modern else dt.date.min)
    place = {match_id: row for row, match_id in enumerate(rated.match_ids.tolist())}
    rows = np.array([2 * place[match.id] + side for match in played for side in (0, 1)], np.int64)
    inputs = cup_inputs(regulations.catalogue, rated.scale, played, take(rated.sides, rows), played)
    return Examples(played, inputs, CUP_INPUTS)


def coming_examples(
    session: Session, regulations: Regulations, fixtures: Sequence[Match], earlier: Sequence[Match], now: dt.datetime
) -> Examples:
    """Some cup fixtures with their inputs at the start of their days. `earlier` has their seasons' results."""
    scale, sides = europe_at(session, regulations, now).scale, _sides(session, regulations, fixtures, now)
    return Examples(fixtures, cup_inputs(regulations.catalogue, scale, fixtures, sides, earlier), CUP_INPUTS)


def _learn(
    session: Session,
    regulations: Regulations,
    played: Sequence[Match],
    now: dt.datetime,
    first_sides: LeagueRatings | None = None,
    earlier: Learnt | None = None,
) -> Europe:
    """The scale from some matches. `first_sides` are those of the first of them, which then need not be looked up.

    The matches before the day of `earlier`'s state are not learnt again.
    """
    known = [first_sides] if first_sides else []
    others = played[len(first_sides.club) // 2 :] if first_sides else played
    sides = stack([*known, _sides(session, regulations, others, now)])
    ids, days = np.array([(match.id, match.date.toordinal()) for match in played], np.int64).reshape(-1, 2).T
    first = int(days.searchsorted(earlier.state.day)) if earlier else 0
    new, new_sides = played[first:], take(sides, slice(2 * first, None))
    scale, state = learn_scale(new, new_sides, sure_of_the_top(new, played), earlier)
    return Europe(scale, state, ids, days, sides)


def _sides(session: Session, regulations: Regulations, listed: Sequence[Match], now: dt.datetime) -> LeagueRatings:
    """The league ratings of each match's home and away side in turn, at the start of its day."""
    distinct, rows = np.unique(_clubs_and_days(listed), axis=0, return_inverse=True)
    return take(ratings_in_leagues(session, regulations, distinct[:, 0], distinct[:, 1], now), rows.ravel())


def _clubs_and_days(listed: Sequence[Match]) -> Ints:
    """A row for each match's home and away side in turn, with its club and its day's ordinal."""
    pairs = [(club, match.date.toordinal()) for match in listed for club in (match.home, match.away)]
    return np.array(pairs, np.int64).reshape(-1, 2)


def _countries(session: Session, club_ids: Ints, days: Ints) -> Ints:
    """The number of the country for which each club played on the eve of its day."""
    details = clubs.details(session)
    countries = [
        country_on(day - 1, details[club].full_name, details[club].pool)
        for club, day in zip(club_ids.tolist(), days.tolist(), strict=True)
    ]
    return np.array(countries, np.int64)


def ratings_in_leagues(
    session: Session, regulations: Regulations, club_ids: Ints, days: Ints, now: dt.datetime
) -> LeagueRatings:
    """Each club as its league rated it after its last match before a day."""
    details, count = clubs.details(session), len(club_ids)
    pool_ids = np.array([details[club].pool for club in club_ids.tolist()], np.str_)
    league_ratings = LeagueRatings(
        club_ids,
        _countries(session, club_ids, days),
        np.full((count, len(COLUMNS)), np.nan),
        np.full(count, np.nan),
        np.full((count, 2), np.nan),
    )
    for pool_id in set(stored_pools(session, regulations.catalogue)).intersection(pool_ids.tolist()):
        _fill_in(league_ratings, np.flatnonzero(pool_ids == pool_id), days, session, regulations, pool_id, now)
    return league_ratings


def _fill_in(
    league_ratings: LeagueRatings,
    rows: Ints,
    days: Ints,
    session: Session,
    regulations: Regulations,
    pool_id: str,
    now: dt.datetime,
) -> None:
    """Fill in the `rows` of one country's clubs with their ratings after their last league match before `days`."""
    catalogue = regulations.catalogue
    first, last = (dt.date.fromordinal(day) for day in (days[rows].min() - RATING_LASTS, days[rows].max() - 1))
    wanted = set(league_ratings.club[rows].tolist())
    played = europe.league_matches(session, catalogue.leagues_of(pool_id), wanted, first, last, now)
    if not len(played.id):
        return
    # One sorted number for each club and day lets one search find every club's last match.
    span = dt.date.max.toordinal()
    keys = played.clubs.ravel() * span + played.day.repeat(2)
    order = keys.argsort(kind="stable")
    asked = league_ratings.club[rows] * span + days[rows]
    side = order[np.searchsorted(keys[order], asked) - 1]
    idle = asked - keys[side]
    is_recent = (idle > 0) & (idle <= RATING_LASTS)
    rows, match = rows[is_recent], side[is_recent] // 2

    match_ids, club_ids = played.id[match], league_ratings.club[rows]
    league_ratings.ratings[rows] = europe.stored_ratings(session, match_ids, club_ids)
    league_ratings.home_advantage[rows] = prematch.of_matches(session, match_ids, _HOME_ADVANTAGES)
    league_ratings.idle_days[rows] = idle[is_recent]
    stale = stale_from(session, catalogue, pool_id, now)
    if stale and stale <= last:
        _replace_stale(league_ratings, rows, match_ids, replay(session, regulations, {pool_id: (stale, last)}, now))


def _replace_stale(league_ratings: LeagueRatings, rows: Ints, match_ids: Ints, unrated: Replay) -> None:
    """Overwrite any of the `rows` whose match no pass has rated yet with figures worked out here."""
    pool, _, results = unrated
    rated = pool.play(results)
    home_advantages = as_inputs(rated.prematch[:, [INPUTS.index(name) for name in _HOME_ADVANTAGES]])
    place_of_match = {match_id: place for place, match_id in enumerate(results.id.tolist())}
    for row, match_id in zip(rows.tolist(), match_ids.tolist(), strict=True):
        place = place_of_match.get(match_id)
        if place is not None:
            side = results.clubs[place].tolist().index(league_ratings.club[row])
            league_ratings.ratings[row] = rated.after[place, side]
            league_ratings.home_advantage[row] = home_advantages[place]
