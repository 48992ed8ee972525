"""Season odds for weeks that no pass covered, from what was known then. `weeks.py` decides which those are."""

import datetime as dt
from collections.abc import Collection, Iterator, Sequence

from sqlmodel import Session

from matchweek.football.competitions import Competition
from matchweek.football.season.bands import Band
from matchweek.football.season.rulings import LeagueSeason
from matchweek.simulation.season_odds import SeasonOdds
from matchweek.simulation.summary import with_european_chances
from matchweek.store.record import odds_history
from matchweek.store.record.odds_history import Week, WeekKind
from matchweek.store.tables import ModelRow
from matchweek.tracker.derive.league_ratings import ONE_DAY, pools_before
from matchweek.tracker.forecast import models
from matchweek.tracker.query import lookup
from matchweek.tracker.runtime.home import Home
from matchweek.tracker.seasons.europe.european_places import european_places, own_places
from matchweek.tracker.seasons.europe.uefa_outlook import UefaForecaster
from matchweek.tracker.seasons.simulation_input import Preview, SimulationInput, preview_at, preview_in_pool
from matchweek.tracker.seasons.standings import load_season

# Accurate to about a percentage point, which is enough for a chart and keeps the first pass short.
RECONSTRUCTION_RUNS = 2000


def past_forecaster(home: Home, now: dt.datetime) -> UefaForecaster:
    """Return a forecaster of the UEFA cups for past weeks. Every league needs the same outlooks from it."""
    return UefaForecaster(home.regulations, now, RECONSTRUCTION_RUNS)


def eve_of(league: Competition, day: dt.date, now: dt.datetime) -> dt.datetime:
    """Return the moment as of which an issue's odds are reconstructed."""
    return lookup.end_of(league, day - ONE_DAY, now)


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


def reconstruct(
    home: Home, season: LeagueSeason, days: Collection[dt.date], model: ModelRow, now: dt.datetime, uefa: UefaForecaster
) -> list[Week]:
    """Return the odds of some issues' days, each from the results before it. The model must have seen no later one."""
    network, eves = models.load(model), [eve_of(season.league, day, now) for day in days]
    with home.read() as session:
        season_odds: SeasonOdds | None = None
        weeks, last = [], None
        for day, eve, preview in zip(days, eves, _previews(session, season, eves, now), strict=True):
            season_state = season.at(eve)
            europe = european_places(session, season, eve, now, uefa)
            known = season_state.results_so_far, season_state.deducted, europe
            # Play-offs go on after the table is final.
            if season_odds is None or season_state.finished or known != last:
                week_input = SimulationInput.at(session, season, eve, now, preview).with_europe(europe)
                season_odds = week_input.simulate(network.scorelines, RECONSTRUCTION_RUNS)
            last = known
            weeks.append(Week(day, WeekKind.RECONSTRUCTED, season_odds.club_odds))
    return weeks


def add_european_chances(home: Home, league: Competition, uefa: UefaForecaster) -> None:
    """Give the stored weeks that lack them their chances of places in Europe. Their other figures stay as they are.

    A week lacks them if it was stored before they counted the cups, or before the league's places were recorded.
    """
    if league.tier != 1:
        return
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
                europe = european_places(session, season, eve_of(league, week.day, now), now, uefa)
                club_odds = with_european_chances([by_club[club] for club in season.clubs], europe)
                filled.append((number, week._replace(club_odds=club_odds)))
    if filled:
        with home.transaction() as session:
            for number, week in filled:
                odds_history.replace_week(session, league.id, number, week)
