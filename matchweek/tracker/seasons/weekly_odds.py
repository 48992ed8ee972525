"""The pass's step for season odds: cache the latest, and store one set for each week of the season.

A week that no pass covered is reconstructed later from what was known then. `weeks.py` decides which those are.
"""

import datetime as dt
import logging
from collections.abc import Iterator, Sequence

from sqlmodel import Session

from matchweek.errors import MatchweekError, NoSeasonOddsError
from matchweek.football.competitions import Competition
from matchweek.football.season.rulings import LeagueSeason
from matchweek.football.season.tables import Band
from matchweek.simulation.season_odds import SeasonOdds
from matchweek.simulation.summary import with_european_chances
from matchweek.store import matches
from matchweek.store.derived import ratings
from matchweek.store.record import forecasts, odds_history
from matchweek.store.record.odds_history import ReconstructionBasis, Week, WeekKind
from matchweek.tracker.derive.league_ratings import ONE_DAY, pools_before
from matchweek.tracker.forecast import models
from matchweek.tracker.query import lookup
from matchweek.tracker.runtime.home import Home
from matchweek.tracker.runtime.progress import with_progress
from matchweek.tracker.seasons.europe.european_places import european_places, own_places
from matchweek.tracker.seasons.europe.uefa_outlook import UefaForecaster, season_followed
from matchweek.tracker.seasons.season_odds import current_season_odds
from matchweek.tracker.seasons.simulation_input import Preview, SimulationInput, preview_at, preview_in_pool
from matchweek.tracker.seasons.standings import load_season, outside_table
from matchweek.tracker.seasons.weeks import IssueTimes, is_outgrown, missing_weeks, week_on_time

log = logging.getLogger(__name__)

# Accurate to about a percentage point, which is enough for a chart and keeps the first pass short.
RECONSTRUCTION_RUNS = 2000


def update_season_odds(home: Home) -> None:
    """Update every followed league's and cup's season odds. One's failure is raised after the others are done."""
    failures = []
    # Every league needs the same outlooks of the UEFA cups.
    uefa = UefaForecaster(home.regulations, home.now())
    past_uefa = UefaForecaster(home.regulations, home.now(), RECONSTRUCTION_RUNS)
    season = season_followed(home)
    if season:
        try:
            uefa.keep_latest(home, season)
        except MatchweekError as error:
            failures.append(f"the extra Champions League places: {error}")
    for league in with_progress([*home.followed, *home.cups], "Simulating seasons"):
        try:
            _update(home, league, uefa, past_uefa)
            _add_european_chances(home, league, past_uefa)
        except NoSeasonOddsError:
            continue
        except MatchweekError as error:
            failures.append(f"{league.id}: {error}")
    if failures:
        raise MatchweekError("; ".join(failures))


def _update(home: Home, league: Competition, uefa: UefaForecaster, past_uefa: UefaForecaster) -> None:
    now = home.now()
    with home.read() as session:
        number = matches.season_on(session, league, league.day(now))
        if number is None or models.serving(session, now, league) is None:
            return
        if league.is_international and number != league.season_of(league.day(now)):  # the pages do not show it
            return
        season = load_season(session, home, league, number)
        season_odds, digest = current_season_odds(session, season, now, uefa)
    with home.transaction() as session:
        if digest:
            odds_history.keep_latest(session, league.id, digest, season_odds)
            _forget_if_outgrown(session, season)  # a history that changes by much brings a new model, and so new odds
        stored = odds_history.days_stored(session, league.id, number)
        missing = missing_weeks(dict(_issue_times(session, home, season)), stored)
        day = week_on_time(missing, now)
        if day:
            del missing[day]
            odds_history.add_week(
                session,
                league.id,
                number,
                Week(day, WeekKind.LIVE if home.live else WeekKind.REPLAY, season_odds.club_odds),
            )
    if missing:
        _reconstruct(home, season, missing, past_uefa)


def _add_european_chances(home: Home, league: Competition, uefa: UefaForecaster) -> None:
    """Give the stored weeks that lack them their chances of places in Europe. Their other figures stay as they are.

    A week lacks them if it was stored before they counted the cups, or before the league's places were recorded.
    """
    now, filled = home.now(), []
    with home.read() as session:
        lacking = odds_history.seasons_without(session, league.id, Band.CHAMPIONS_LEAGUE)
        for number in lacking:
            if not home.regulations.rules(league.id, number).champions_league:
                continue
            season = load_season(session, home, league, number)
            for week in odds_history.weeks(session, league.id, number) if own_places(season) else ():
                by_club = {odds.club: odds for odds in week.club_odds}
                has_chances = any(Band.CHAMPIONS_LEAGUE in odds.chances for odds in week.club_odds)
                if has_chances or week.day > home.today() or by_club.keys() != set(season.clubs):
                    continue
                europe = european_places(session, season, lookup.end_of(league, week.day - ONE_DAY, now), now, uefa)
                club_odds = with_european_chances([by_club[club] for club in season.clubs], europe)
                filled.append((number, week._replace(club_odds=club_odds)))
    if filled:
        with home.transaction() as session:
            for number, week in filled:
                odds_history.replace_week(session, league.id, number, week)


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


def _forget_if_outgrown(session: Session, season: LeagueSeason) -> None:
    """Delete the season's reconstructed weeks if `is_outgrown`, so that they are worked out again."""
    league = season.league
    before = odds_history.reconstruction_basis(session, league.id)
    basis = ReconstructionBasis(season.season, ratings.count(session, league.last_day(season.season - 1), league))
    if before and is_outgrown(before, basis):
        odds_history.forget_reconstructed(session, league.id, season.season)
    elif before and before.season == basis.season:
        return  # the old count is kept, so that small changes add up
    odds_history.set_reconstruction_basis(session, league.id, basis)


def _previews(
    session: Session, season: LeagueSeason, eves: Sequence[dt.datetime], now: dt.datetime
) -> Iterator[Preview]:
    """Yield the preview at each of some moments in order. Use each before taking the next."""
    league = season.league
    if league.is_international:
        yield from (preview_at(session, season, eve, now) for eve in eves)
        return
    days = [league.day(eve) + ONE_DAY for eve in eves]
    for pool in pools_before(session, season.regulations, league.pool, days, now):
        yield preview_in_pool(season, pool)


def _reconstruct(home: Home, season: LeagueSeason, issues: IssueTimes, uefa: UefaForecaster) -> None:
    """Store odds for these past issues, each from the results before its day, by a model that saw no later one."""
    league, now = season.league, home.now()
    eves = [lookup.end_of(league, day - dt.timedelta(days=1), now) for day in issues]
    with home.read() as session:
        if not models.can_look_back(session, league, season.season):
            return
        row = models.model_on(session, season, eves[0], now)
        network = models.load(row)
        season_odds: SeasonOdds | None = None
        weeks, last = [], None
        for day, eve, preview in zip(issues, eves, _previews(session, season, eves, now), strict=True):
            season_state = season.at(eve)
            europe = european_places(session, season, eve, now, uefa)
            known = season_state.results_so_far, season_state.deducted, europe
            # Play-offs go on after the table is final.
            if season_odds is None or season_state.finished or known != last:
                week_input = SimulationInput.at(session, season, eve, now, preview).with_europe(europe)
                season_odds = week_input.simulate(network.scorelines, RECONSTRUCTION_RUNS)
            last = known
            weeks.append(Week(day, WeekKind.RECONSTRUCTED, season_odds.club_odds))
    with home.transaction() as session:
        if row.id is None and league.scale:
            forecasts.add_model(session, row)
        for week in weeks:
            odds_history.add_week(session, league.id, season.season, week)
    log.info("Reconstructed %d weeks of season odds for %s", len(weeks), league.id)
