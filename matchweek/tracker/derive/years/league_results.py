"""The rated league matches of some days, and each club's ratings after the last of them."""

import datetime as dt
from collections.abc import Sequence

import numpy as np
from sqlmodel import Session

from matchweek.football.season.rules import Regulations
from matchweek.ratings.arrays import Floats, Ints, stack, take
from matchweek.ratings.europe.scale import RATING_LASTS
from matchweek.ratings.pool import COLUMNS, INPUTS, as_inputs
from matchweek.store.derived import history
from matchweek.store.derived.history import ELO_INPUTS, RatedMatches
from matchweek.tracker.derive.league_ratings import ONE_DAY, replay, stale_from

NO_RATING = 0  # the row of `LeagueResults.ratings` that is all NaN
_DAYS_A_CLUB = dt.date.max.toordinal()  # so that a club and a day make one number


class LeagueResults:
    """The rated matches of some pools from one day to another, with those before that can still give a rating."""

    def __init__(
        self,
        session: Session,
        regulations: Regulations,
        pools: Sequence[str],
        days: tuple[dt.date, dt.date],
        now: dt.datetime,
        earlier: "LeagueResults | None" = None,
    ) -> None:
        """If `earlier` ends on the eve of the days, its matches are not read again."""
        first, last = days
        oldest = first - dt.timedelta(RATING_LASTS)
        self.last_day: dt.date = last
        if earlier and earlier.last_day == first - ONE_DAY:
            parts = [take(earlier.matches, earlier.matches.day >= oldest.toordinal())]
        else:
            first = oldest
            parts = [history.rated_matches(session, "", first, last)]  # no match, for a home that has only cups
        for pool_id in pools:
            parts += _of_pool(session, regulations, pool_id, first, last, now)
        self.matches: RatedMatches = stack(parts)
        keys = self.matches.clubs.ravel() * _DAYS_A_CLUB + self.matches.day.repeat(2)
        order = keys.argsort()
        self._keys = np.concatenate([[-_DAYS_A_CLUB], keys[order]])
        after = self.matches.after.reshape(-1, len(COLUMNS))[order]
        self.ratings: Floats = np.vstack([np.full(len(COLUMNS), np.nan), after])  # by [row, COLUMNS]

    def rows_on(self, clubs: Ints, days: Ints) -> Ints:
        """Return each club's row of `ratings` at the end of its day, or NO_RATING if it has not played lately."""
        asked = clubs * _DAYS_A_CLUB + days
        rows = np.searchsorted(self._keys, asked, "right") - 1
        return np.where(asked - self._keys[rows] < RATING_LASTS, rows, NO_RATING)


def _of_pool(
    session: Session, regulations: Regulations, pool_id: str, first: dt.date, last: dt.date, now: dt.datetime
) -> list[RatedMatches]:
    """Return a pool's rated matches between two days. Those that no pass has rated yet are rated here."""
    leagues = regulations.catalogue.with_rosters(pool_id)
    stale = stale_from(session, regulations.catalogue, pool_id, now)
    if stale is None or stale > last:
        return [history.rated_matches(session, league, first, last) for league in leagues]
    pool, _, results = replay(session, regulations, {pool_id: (stale, last)}, now)
    rated = pool.play(results)
    replayed = RatedMatches(
        id=results.id,
        league=results.league,
        season=results.season,
        day=results.day,
        clubs=results.clubs,
        goals=results.goals,
        is_playoff=results.is_playoff,
        is_neutral=results.is_neutral,
        before=as_inputs(rated.prematch[:, [INPUTS.index(name) for name in ELO_INPUTS]]),
        after=rated.after,
    )
    parts = [take(replayed, replayed.day >= max(first, stale).toordinal())]
    if stale > first:
        parts += [history.rated_matches(session, league, first, stale - ONE_DAY) for league in leagues]
    return parts
