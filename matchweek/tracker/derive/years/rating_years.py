"""Keeping the stored years in line with the ratings, and reading them as they were at any moment."""

import datetime as dt
import hashlib
from collections.abc import Collection, Iterable
from functools import cached_property
from typing import NamedTuple

import numpy as np
from sqlmodel import Session

from matchweek.football.competitions import Catalogue
from matchweek.football.season.rules import Regulations
from matchweek.store import clubs, matches
from matchweek.store.derived import rating_years
from matchweek.store.derived.rating_years import (
    LAYOUTS,
    NO_LEAGUE,
    Packed,
    Part,
    StoredYear,
    YearBlobs,
    YearRows,
    year_of,
)
from matchweek.tracker.derive.league_ratings import ONE_DAY
from matchweek.tracker.derive.years.daily_ranking import in_order_of_names
from matchweek.tracker.derive.years.year_rows import YearMaker
from matchweek.tracker.runtime.progress import with_progress

ALL_DAYS = (dt.date.min, dt.date.max)


class YearChanges(NamedTuple):
    """The stored years that are right, and those that have been worked out anew."""

    right: list[int]
    new: dict[int, tuple[StoredYear, YearBlobs]]


def _days_by_year(session: Session, catalogue: Catalogue, now: dt.datetime) -> dict[int, tuple[dt.date, dt.date]]:
    """Return the first and the last day of each year since the first stored season began.

    This year's days to come are ranked as if they brought no result, so a day without one leaves nothing to work out.
    """
    seasons = clubs.seasons(session, catalogue)
    if not seasons:
        return {}
    _, first_season = seasons[0]
    tomorrow = now.date() + ONE_DAY  # which has already begun in some leagues
    years = range(first_season - 1, year_of(tomorrow) + 1)
    return {year: (dt.date(year, 7, 1), dt.date(year + 1, 6, 30)) for year in years}


def _first_crossed(session: Session, catalogue: Catalogue, now: dt.datetime) -> dt.date:
    """Return the first day with a result that the clock has moved past since the years were stored."""
    stored_at = rating_years.stored_at(session) or now
    return matches.first_result_known(session, list(catalogue), *sorted((stored_at, now))) or dt.date.max


def changed_years(session: Session, regulations: Regulations, now: dt.datetime) -> YearChanges:
    """Work out the years that are out of date. The leagues and Europe must be rated first."""
    catalogue = regulations.catalogue
    first_wrong = year_of(_first_crossed(session, catalogue, now))
    days = _days_by_year(session, catalogue, now)
    inputs = _inputs(session, catalogue, days.items())
    details = clubs.details(session)
    changes = YearChanges([], {})
    for year, stored in rating_years.stored(session).items():
        has_same_inputs = year < first_wrong and stored.inputs == inputs.get(year)
        if has_same_inputs and stored.clubs == in_order_of_names(set(stored.clubs), details):
            changes.right.append(year)
    missing = [year for year in days if year not in changes.right]
    if missing:
        maker = YearMaker(session, regulations, now)
        for year in with_progress(missing, "Ranking past days"):
            rows, ranked = maker.rows(*days[year])
            changes.new[year] = StoredYear(inputs[year], ranked), rating_years.compressed(rows)
    return changes


def _inputs(
    session: Session, catalogue: Catalogue, days: Iterable[tuple[int, tuple[dt.date, dt.date]]]
) -> dict[int, str]:
    """Return a hash for each year of what can change its rankings while no result of its own changes."""
    last_result_day = matches.last_result_day(session) or dt.date.max
    rosters = []
    for league, season, roster in rating_years.rosters(session):
        if league in catalogue:
            rosters.append((season, catalogue[league].last_day(season - 1), f"{league} {season} {roster}"))
    hashes = {}
    for year, (first, last) in days:
        # Once the results have ended, the last seasons stay in the ranking.
        oldest_season = year_of(min(first, last_result_day)) - 2
        begun = [text for season, eve, text in rosters if season >= oldest_season and eve < last]
        hashes[year] = hashlib.sha256(f"{min(last, last_result_day)} {' '.join(begun)}".encode()).hexdigest()
    return hashes


class RatingYears:
    """Reads the years as of one moment. One that no pass has brought up to date is worked out here, and not stored."""

    def __init__(self, session: Session, regulations: Regulations, now: dt.datetime) -> None:
        self._session, self._regulations, self._now = session, regulations, now
        self.league_ids = [*regulations.catalogue, NO_LEAGUE]  # by the `league` of a row
        self._days = _days_by_year(session, regulations.catalogue, now)
        first_wrong = year_of(_first_crossed(session, regulations.catalogue, now))
        self._stored = {year for year in rating_years.years(session) if year < first_wrong}
        self._worked_out: dict[int, YearRows] = {}

    def rows(self, part: Part, leagues: Collection[str], days: tuple[dt.date, dt.date] = ALL_DAYS) -> Packed:
        """Return some leagues' rows of the years that hold some days, a league at a time and then by year."""
        years = [year for year, (first, last) in self._days.items() if first <= days[1] and last >= days[0]]
        stored = [year for year in years if year in self._stored]
        fresh = [self._work_out(year) for year in years if year not in stored]
        found, counts = [], []
        for league in leagues:
            of_league = rating_years.rows(self._session, part, league, stored)
            of_league += [rows[part, league] for rows in fresh if (part, league) in rows]
            found += of_league
            counts.append(sum(map(len, of_league)))
        # NumPy would join records a field at a time, which is many times slower.
        packed = np.frombuffer(bytearray().join(rows.view(np.uint8).data for rows in found), LAYOUTS[part])
        packed["league"] = np.repeat([self.league_ids.index(league) for league in leagues], counts)
        return packed

    def _work_out(self, year: int) -> YearRows:
        if year not in self._worked_out:
            self._worked_out[year], _ = self._maker.rows(*self._days[year])
        return self._worked_out[year]

    @cached_property
    def _maker(self) -> YearMaker:
        return YearMaker(self._session, self._regulations, self._now)
