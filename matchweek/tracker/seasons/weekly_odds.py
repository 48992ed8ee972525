"""The pass's step for season odds: cache the latest, and store one set for each week of the season.

A week that no pass covered is reconstructed later, in `past_weeks.py`.
"""

import datetime as dt
import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from enum import IntEnum, auto
from functools import partial
from typing import Any, NamedTuple

from sqlmodel import Session

from matchweek.errors import MatchweekError, NoSeasonOddsError
from matchweek.football.competitions import Competition
from matchweek.football.season.rulings import LeagueSeason
from matchweek.jobs import or_error, unless_error
from matchweek.simulation.season_odds import SeasonOdds
from matchweek.store import matches
from matchweek.store.derived import ratings
from matchweek.store.record import forecasts, odds_history
from matchweek.store.record.odds_history import ReconstructionBasis, Week, WeekKind
from matchweek.store.tables import ModelRow
from matchweek.tracker.forecast import models
from matchweek.tracker.runtime import second_core
from matchweek.tracker.runtime.home import Home
from matchweek.tracker.seasons.europe.uefa_outlook import UefaForecaster, keep_latest_outlook, season_followed
from matchweek.tracker.seasons.past_weeks import add_european_chances, eve_of, past_forecaster, reconstruct
from matchweek.tracker.seasons.rest_of_season.needs import shown_needs
from matchweek.tracker.seasons.season_odds import cached_season_odds, current_season_odds
from matchweek.tracker.seasons.standings import ending_at, load_season, outside_table
from matchweek.tracker.seasons.weeks import IssueTimes, is_outgrown, missing_weeks, week_on_time

log = logging.getLogger(__name__)


class _OddsPart(IntEnum):
    """The parts of a competition's odds, in the order of their jobs.

    Each core starts at one end, so a past week's outlook of the cups, which every league needs, is worked out once.
    """

    EARLIER_WEEKS = auto()
    TODAY = auto()
    LATER_WEEKS = auto()


class _Plan(NamedTuple):
    """What a competition's season odds need in this pass."""

    season: LeagueSeason
    cached: SeasonOdds | None  # today's odds, if their inputs have not changed
    digest: str  # of those inputs
    week_on_time: dt.date | None  # the day of an issue whose odds are today's
    past_weeks: IssueTimes  # the issues whose odds must be reconstructed
    past_model: ModelRow | None  # for those, if there are any


class _NewOdds(NamedTuple):
    """A competition's new odds. In place of each part may be the error that kept it from being worked out."""

    today: SeasonOdds | MatchweekError
    past_weeks: list[list[Week] | MatchweekError]  # in two halves


def update_season_odds(home: Home) -> None:
    """Update every followed league's and cup's season odds. One's failure is raised after the others are done."""
    now = home.now()
    failures: list[str] = []
    season = season_followed(home)
    if season:
        with _noting_failure("the extra Champions League places", failures):
            keep_latest_outlook(home, season, now)
    plans = []
    for league in (*home.followed, *home.cups):
        with _noting_failure(league.id, failures):
            plan = _plan(home, league, now)
            if plan:
                plans.append(plan)

    past_uefa = past_forecaster(home, now)
    for plan, (today, past_weeks) in zip(plans, _simulate(home, plans, now, past_uefa), strict=True):
        with _noting_failure(plan.season.league.id, failures):
            _store_today(home, plan, unless_error(today))
            _store_past_weeks(home, plan.season, [week for half in past_weeks for week in unless_error(half)])
            add_european_chances(home, plan.season.league, past_uefa)
    if failures:
        raise MatchweekError("; ".join(failures))


@contextmanager
def _noting_failure(subject: str, failures: list[str]) -> Iterator[None]:
    """Add an error to `failures`. That a season cannot be simulated is no failure, and its page says why."""
    try:
        yield
    except NoSeasonOddsError:
        pass
    except MatchweekError as error:
        failures.append(f"{subject}: {error}")


def _plan(home: Home, league: Competition, now: dt.datetime) -> _Plan | None:
    """Return what a competition needs, or None if it has no season to simulate. Any model for past weeks is stored."""
    with home.read() as session:
        number = matches.season_on(session, league, league.day(now))
        if number is None or models.serving(session, now, league) is None:
            return None
        if league.is_international and number != league.season_of(league.day(now)):  # the pages do not show it
            return None
        season = load_season(session, home, league, number)
        cached, digest = cached_season_odds(session, season, now)
    if cached is None:  # a history that changes by much brings a new model, and so new odds
        _forget_if_outgrown(home, season)
    with home.read() as session:
        stored = odds_history.days_stored(session, league.id, number)
        missing = missing_weeks(dict(_issue_times(session, home, season)), stored)
        on_time = week_on_time(missing, now)
        past_weeks = {day: due for day, due in missing.items() if day != on_time}
        if not past_weeks or not models.can_look_back(session, league, number):
            return _Plan(season, cached, digest, on_time, {}, None)
        model = models.model_on(session, season, eve_of(league, min(past_weeks), now), now)
    if model.id is None and league.scale:
        with home.transaction() as session:
            forecasts.add_model(session, model)
    return _Plan(season, cached, digest, on_time, past_weeks, model)


def _simulate(home: Home, plans: Sequence[_Plan], now: dt.datetime, past_uefa: UefaForecaster) -> list[_NewOdds]:
    """Return what each plan has given."""
    jobs: dict[tuple[_OddsPart, LeagueSeason], Callable[[], Any]] = {}
    for plan in plans:
        if plan.cached is None:
            jobs[_OddsPart.TODAY, plan.season] = partial(_odds_today, home, plan.season, now)
        days, middle = list(plan.past_weeks), len(plan.past_weeks) // 2
        for part, half in ((_OddsPart.EARLIER_WEEKS, days[:middle]), (_OddsPart.LATER_WEEKS, days[middle:])):
            if half and plan.past_model:
                jobs[part, plan.season] = partial(reconstruct, home, plan.season, half, plan.past_model, now, past_uefa)
    keys = sorted(jobs, key=lambda key: key[0])
    results = second_core.share(home, [partial(or_error, jobs[key]) for key in keys], "Simulating seasons")
    done = dict(zip(keys, results, strict=True))
    return [
        _NewOdds(
            plan.cached or done[_OddsPart.TODAY, plan.season],
            [done.get((part, plan.season), []) for part in (_OddsPart.EARLIER_WEEKS, _OddsPart.LATER_WEEKS)],
        )
        for plan in plans
    ]


def _odds_today(home: Home, season: LeagueSeason, now: dt.datetime) -> SeasonOdds:
    """Return a season's odds, and cache its clubs' needs. In spring those take longer, and rendering has one core."""
    with home.read() as session:
        odds = current_season_odds(session, season, now)
        shown_needs(session, season, ending_at(session, season, now, now).state, odds, now)
    return odds


def _store_today(home: Home, plan: _Plan, season_odds: SeasonOdds) -> None:
    league_id = plan.season.league.id
    with home.transaction() as session:
        if plan.cached is None:
            odds_history.keep_latest(session, league_id, plan.digest, season_odds)
        if plan.week_on_time:
            week = Week(plan.week_on_time, WeekKind.LIVE if home.live else WeekKind.REPLAY, season_odds.club_odds)
            odds_history.add_week(session, league_id, plan.season.season, week)


def _store_past_weeks(home: Home, season: LeagueSeason, weeks: Sequence[Week]) -> None:
    if weeks:
        with home.transaction() as session:
            for week in weeks:
                odds_history.add_week(session, season.league.id, season.season, week)
        log.info("Reconstructed %d weeks of season odds for %s", len(weeks), season.league.id)


def _issue_times(session: Session, home: Home, season: LeagueSeason) -> Iterator[tuple[dt.date, dt.datetime]]:
    """The day and time of each issue so far, from the last before the season to the first after its last match."""
    now, report, zone = home.now(), home.settings.report, home.settings.timezone
    end = now
    if season.at(now).finished:
        played = [match for match in (*season.every_match, *outside_table(session, season, now)) if match.has_result]
        end = min(now, report.next_slot(max(map(season.league.result_known_at, played)), zone))
    slot = report.latest_slot(season.league.forecast_deadline(season.every_match[0]), zone)
    while slot <= min(end, season.league.start_of(season.league.last_day(season.season))):
        yield slot.astimezone(zone).date(), slot
        slot = report.next_slot(slot, zone)


def _forget_if_outgrown(home: Home, season: LeagueSeason) -> None:
    """Delete the season's reconstructed weeks if `is_outgrown`, so that they are worked out again."""
    league = season.league
    with home.read() as session:
        before = odds_history.reconstruction_basis(session, league.id)
        basis = ReconstructionBasis(season.season, ratings.count(session, league.last_day(season.season - 1), league))
    has_outgrown = before is not None and is_outgrown(before, basis)
    if before and before.season == basis.season and not has_outgrown:
        return  # the old count is kept, so that small changes add up
    with home.transaction() as session:
        if has_outgrown:
            odds_history.forget_reconstructed(session, league.id, season.season)
        odds_history.set_reconstruction_basis(session, league.id, basis)
