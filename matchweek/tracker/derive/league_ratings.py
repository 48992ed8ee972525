"""Keeping each pool's stored ratings in line with its leagues' matches, and reading them as they were on any day."""

import datetime as dt
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sqlmodel import Session

from matchweek.football.competitions import EUROPE, Catalogue
from matchweek.football.season.rules import Regulations
from matchweek.ratings.arrays import MatchTable, football_years, stack, take
from matchweek.ratings.cup_ties import DAYS_AFTER, DAYS_BEFORE, CupFixture, cup_ties, with_cup_loads
from matchweek.ratings.pool import Pool, as_inputs, rows_by_pool
from matchweek.store import clubs, matches
from matchweek.store.derived import europe, ratings
from matchweek.store.derived.ratings import Checkpoint, NewRatings
from matchweek.store.remembering import remembered
from matchweek.tracker.runtime.home import Home
from matchweek.tracker.runtime.progress import with_progress

ONE_DAY = dt.timedelta(days=1)


class Replay(NamedTuple):
    """Some pools' ratings at their checkpoints, and the results since."""

    pool: Pool
    starts: dict[str, dt.date]  # the day of each pool's checkpoint
    results: MatchTable


def stored_pools(session: Session, catalogue: Catalogue) -> list[str]:
    """The pools of which any league is stored."""
    stored = {catalogue[league] for league, _ in clubs.seasons(session, catalogue)}
    return sorted({league.pool for league in stored} - {EUROPE})


def rate_leagues(home: Home, now: dt.datetime) -> int:
    """Rate whatever is out of date. Returns the number of matches rated."""
    with home.transaction() as session:
        first_days = {}
        for pool_id in stored_pools(session, home.catalogue):
            first_stale_day = stale_from(session, home.catalogue, pool_id, now)
            if first_stale_day:
                first_days[pool_id] = first_stale_day
        if not first_days:
            return 0
        last_cup_day = europe.last_cup_day(session, home.catalogue.international())
        if last_cup_day and min(first_days.values()) < last_cup_day:
            ratings.mark_dirty(session, EUROPE, min(first_days.values()))
        return _rate(session, home.regulations, first_days, now)


@remembered
def pool_before(session: Session, regulations: Regulations, pool_id: str, day: dt.date, now: dt.datetime) -> Pool:
    """A pool's ratings at the start of `day`, from the results known at `now`. It must play no further match."""
    return next(pools_before(session, regulations, pool_id, [day], now))


def pools_before(
    session: Session, regulations: Regulations, pool_id: str, days: list[dt.date], now: dt.datetime
) -> Iterator[Pool]:
    """Yield a pool's ratings at the start of each of several days, which are in order.

    It is one pool that is advanced each time, so use it before asking for the next.
    """
    return pools_in_step(session, regulations, {pool_id: days}, now)


def pools_in_step(
    session: Session, regulations: Regulations, days: Mapping[str, Sequence[dt.date]], now: dt.datetime
) -> Iterator[Pool]:
    """`pools_before` for several pools as one, which costs little more than the longest of them alone.

    Each is at the start of its own first day, then of its second, and so on. One that has no more days stands still.
    """
    spans = {}
    for pool_id, own_days in days.items():
        stale = stale_from(session, regulations.catalogue, pool_id, now) or dt.date.max
        spans[pool_id] = min(own_days[0], stale), own_days[-1] - ONE_DAY
    pool, _, results = replay(session, regulations, spans, now)
    turns = np.zeros(len(results.id), np.int64)
    for pool_id, rows in rows_by_pool(results, regulations.catalogue).items():
        turns[rows] = np.searchsorted([day.toordinal() for day in days[pool_id]], results.day[rows], "right")
    for turn in range(max(map(len, days.values()))):
        pool.play(take(results, turns == turn))
        yield pool


def stale_from(session: Session, catalogue: Catalogue, pool_id: str, now: dt.datetime) -> dt.date | None:
    """The first day whose stored ratings are wrong, because a result changed or the clock moved past one."""
    dirty_from, rated_at = ratings.progress(session, pool_id)
    if rated_at is None:
        return dt.date.min
    crossed = matches.first_result_known(session, catalogue.in_pool(pool_id), *sorted((rated_at, now)))
    return min(filter(None, (dirty_from, crossed)), default=None)


def replay(
    session: Session, regulations: Regulations, spans: Mapping[str, tuple[dt.date, dt.date]], now: dt.datetime
) -> Replay:
    """Load each pool's last checkpoint before the first day of its span, and its results from there to the last."""
    checkpoints = {pool_id: ratings.checkpoint(session, pool_id, first) for pool_id, (first, _) in spans.items()}
    starts = {pool_id: checkpoint.day if checkpoint else dt.date.min for pool_id, checkpoint in checkpoints.items()}
    results = [
        ratings.results(session, regulations.catalogue.with_rosters(pool_id), starts[pool_id], last, now)
        for pool_id, (_, last) in spans.items()
    ]
    pool = Pool.load(regulations, *(checkpoint.state for checkpoint in checkpoints.values() if checkpoint))
    played = stack(results)
    ties = ties_around(session, regulations.catalogue, played.day.tolist())
    return Replay(pool, starts, with_cup_loads(played, ties))


def ties_around(session: Session, catalogue: Catalogue, days: Sequence[int]) -> set[CupFixture]:
    """The stored cup ties that can bear on league matches from the first of these days, as ordinals, to the last."""
    if not days:
        return set()
    first, last = dt.date.fromordinal(min(days) - DAYS_AFTER), dt.date.fromordinal(max(days) + DAYS_BEFORE)
    return cup_ties(matches.between(session, catalogue.international(), first, last))


def mark_changed_ties(session: Session, changed: set[CupFixture]) -> None:
    """Note that the league ratings are wrong from the days before these ties, which were added, moved or removed."""
    details = clubs.details(session)
    first_days: dict[str, int] = {}
    for tie in sorted(changed, key=lambda tie: tie.day):
        if tie.club in details:
            first_days.setdefault(details[tie.club].pool, tie.day - DAYS_BEFORE)
    for pool_id, day in first_days.items():
        ratings.mark_dirty(session, pool_id, dt.date.fromordinal(day))


def _batches(results: MatchTable, catalogue: Catalogue) -> list[tuple[NDArray[np.bool_], bool]]:
    """A mask of the results for each batch between two checkpoints, with whether it is the last batch.

    There is a batch for each year from 1 July. The last holds each pool's latest day, since more of that day's
    results may come.
    """
    is_latest = np.zeros(len(results.id), np.bool_)
    for rows in rows_by_pool(results, catalogue).values():
        is_latest[rows] = results.day[rows] == results.day[rows].max()
    years = football_years(results.day)
    earlier = [((years == year) & ~is_latest, False) for year in np.unique(years[~is_latest])]
    return [*earlier, (is_latest, True)]


def _rate(session: Session, regulations: Regulations, first_days: Mapping[str, dt.date], now: dt.datetime) -> int:
    """Rate each pool anew from its first stale day, all together. Returns the number of matches rated."""
    spans = {pool_id: (day, dt.date.max) for pool_id, day in first_days.items()}
    pool, next_day, results = replay(session, regulations, spans, now)
    for pool_id, day in first_days.items():
        ratings.forget_from(session, pool_id, day)
    checkpoints: defaultdict[str, list[Checkpoint]] = defaultdict(list)
    count = 0
    for in_batch, is_last in with_progress(_batches(results, regulations.catalogue), "Rating"):
        batch = take(results, in_batch)
        by_pool = rows_by_pool(batch, regulations.catalogue)
        for pool_id, rows in by_pool.items():
            july = dt.date(football_years(batch.day[rows])[0], 7, 1)
            last_day = dt.date.fromordinal(batch.day[rows].max())
            if next_day[pool_id] <= july:
                checkpoints[pool_id].append(Checkpoint(july, pool.dump(pool_id), kept=True))
            if is_last:
                checkpoints[pool_id].append(Checkpoint(last_day, pool.dump(pool_id)))
            next_day[pool_id] = last_day + ONE_DAY
        prematch, after = pool.play(batch)
        inputs = as_inputs(prematch)
        rated = NewRatings(batch.id, batch.league, batch.season, batch.day, batch.clubs, inputs, after)
        for pool_id, rows in by_pool.items():
            new = take(rated, rows[batch.day[rows] >= first_days[pool_id].toordinal()])
            ratings.append(session, pool_id, new)
            count += len(new.id)
            if is_last:
                checkpoints[pool_id].append(Checkpoint(next_day[pool_id], pool.dump(pool_id)))
    for pool_id in first_days:
        ratings.finish(session, pool_id, checkpoints[pool_id], now)
    return count
