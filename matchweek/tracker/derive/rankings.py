"""Today's ranking and those of the past, worked out apart from their storing so that a second core can do it."""

import datetime as dt
import logging
from collections.abc import Sequence
from typing import NamedTuple

from matchweek.store import overview, season_stamps
from matchweek.store.database import StorageError
from matchweek.store.derived import ranking, rating_years, ratings
from matchweek.tracker.derive.current_ratings import ranked_clubs
from matchweek.tracker.derive.years.rating_years import YearChanges, changed_years
from matchweek.tracker.runtime.home import Home

log = logging.getLogger(__name__)


class Rankings(NamedTuple):
    """What brings the stored rankings up to date as of a moment."""

    now: dt.datetime
    inputs: str  # of today's
    today: Sequence[tuple[object, ...]] | None  # the rows of the SQL view, or None if the stored ones are right
    years: YearChanges


def work_out(home: Home, now: dt.datetime) -> Rankings:
    """Return the rankings that are out of date. The leagues and Europe must have been rated as of `now`."""
    with home.read() as session:
        inputs, today = f"{now.date()} {overview.ratings_stamp(session)} {season_stamps.of_all(session)}", None
        if ranking.stored_inputs(session) != inputs:
            today = [
                (rated.club, rated.league and rated.league.id, *map(rated.value, ranking.RATINGS))
                for rated in ranked_clubs(session, home.regulations, None, now)
            ]
        return Rankings(now, inputs, today, changed_years(session, home.regulations, now))


def store(home: Home, rankings: Rankings) -> None:
    """Store what `work_out` gave, and give up the space that only it needed."""
    with home.transaction() as session:
        if rankings.today is not None:
            ranking.save(session, rankings.today, rankings.inputs)
        rating_years.keep_only(session, rankings.years.right)
        for year, (basis, blobs) in rankings.years.new.items():
            rating_years.add(session, year, basis, blobs)
        rating_years.set_stored_at(session, rankings.now)
        ratings.thin_out_checkpoints(session)  # only now, as the years are worked out from them
    try:
        home.database.shrink()
    except StorageError as error:
        log.warning("The database keeps its free space until a later pass: %s", error)
