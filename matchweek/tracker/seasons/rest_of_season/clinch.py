"""`clinch` and `targets`: what is settled, and what it takes to settle the rest."""

import datetime as dt
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from sqlmodel import Session

from matchweek.errors import NoSeasonOddsError
from matchweek.football.season.bands import Band
from matchweek.football.season.endings import Ending
from matchweek.football.season.rulings import LeagueSeason
from matchweek.report.contents.issue import PLAYOFF_BANDS
from matchweek.report.contents.rest_of_season.figures import RaceNeeds
from matchweek.report.text.ending_wording import ending_notes
from matchweek.rows import Cell, Rows
from matchweek.simulation.season_odds import BANDS_TO_AVOID, RaceOutlook, SeasonOdds
from matchweek.store import clubs
from matchweek.tracker.query import lookup
from matchweek.tracker.runtime import second_core
from matchweek.tracker.runtime.home import Home
from matchweek.tracker.seasons.final_odds import known_chances
from matchweek.tracker.seasons.rest_of_season.needs import NeedsFinder
from matchweek.tracker.seasons.season_odds import races_of, season_odds_on
from matchweek.tracker.seasons.standings import chosen_seasons, ending_at
from matchweek.tracker.seasons.stored_odds import stored_odds

CLINCH_COLUMNS = (
    *("league", "season", "club", "race", "state", "points_needed", "earliest_date", "likeliest_date"),
    *("p_likeliest_date", "p_now", "points", "top_places", "exact", "club_id"),
)
TARGET_COLUMNS = ("league", "season", "race", "points", "p_enough", "before_split")


class _Simulated(NamedTuple):
    season: LeagueSeason
    moment: dt.datetime
    odds: SeasonOdds


def _simulated(
    session: Session, home: Home, leagues: Sequence[str], on: dt.date | None, *, only_stored: bool
) -> tuple[list[_Simulated], list[str]]:
    """Return the seasons asked for that have odds, and notes on the others."""
    now, found = home.now(), []
    seasons, notes = chosen_seasons(session, home, leagues, None, on)
    for season in seasons:
        moment = lookup.end_of(season.league, on, now)
        try:
            if only_stored:
                odds = stored_odds(session, season, now)
            else:
                odds = season_odds_on(session, season, moment, now, with_outlooks=True)
        except NoSeasonOddsError as reason:
            notes.append(str(reason))
        else:
            found.append(_Simulated(season, moment, odds))
    return found, notes


def list_clinch(
    home: Home, leagues: Sequence[str] = (), on: dt.date | None = None, *, only_stored: bool = False
) -> Rows:
    """Each club's state in each race at the end of a day, and what would settle it in the club's favour.

    With `only_stored` no model is run: the odds are those that the last pass stored.
    """
    now, jobs = home.now(), []
    with lookup.reading(home) as session:
        names = clubs.names(session)
        seasons, notes = _simulated(session, home, leagues, on, only_stored=only_stored)
        for simulated in seasons:
            season, moment, _odds = simulated
            ending = ending_at(session, season, moment, now)
            finder = NeedsFinder(session, ending.state, season.league.day(moment))
            jobs.append(partial(_rows_of, simulated, ending, finder, names, keep=moment == now and not only_stored))
            notes += [f"{season.league.name}: {note}" for note in ending_notes(ending, clubs.full_names(session))]
    rows = [row for of_season in second_core.share(home, jobs) for row in of_season]
    listed = Rows(CLINCH_COLUMNS, rows)
    return listed._replace(notes=[*notes, *_clinch_notes(listed)])


def _rows_of(
    simulated: _Simulated, ending: Ending, finder: NeedsFinder, names: Mapping[int, str], *, keep: bool
) -> list[tuple[Cell, ...]]:
    """Return a season's rows of CLINCH_COLUMNS. With `keep`, what the solver has found is cached."""
    season, moment, odds = simulated
    today, table = season.league.day(moment), ending.state.table()
    by_club = {club_odds.club: known_chances(club_odds, ending) for club_odds in odds.club_odds}
    outlooks = {outlook.band: outlook for outlook in odds.outlooks}
    rows: list[tuple[Cell, ...]] = []
    for band in races_of(season):
        outlook = outlooks.get(band)
        for row in table:
            chance = by_club[row.club].chances.get(band)
            needs = _needs(finder, row.club, band, chance, outlook)
            likeliest = outlook.likeliest_days.get(row.club) if outlook and needs.points != 0 else None
            rows.append(
                (
                    *(season.league.id, season.season, names[row.club], band.value, _state(chance)),
                    *(needs.points, needs.earliest),
                    *((max(today, likeliest.day), likeliest.chance) if likeliest else (None, None)),
                    *(chance, row.points if ending.state.has_table else None),
                    *(outlook.line if outlook else None, needs.is_exact, row.club),
                )
            )
    if keep:
        finder.save()
    return rows


def _state(chance: float | None) -> str:
    if chance == 1:
        return "certain"
    return "impossible" if chance == 0 else "open"


def _needs(finder: NeedsFinder, club: int, band: Band, chance: float | None, outlook: RaceOutlook | None) -> RaceNeeds:
    """Return a club's needs. A play-off place can be missed at either end, so its chance does not tell them."""
    if chance in (0, 1) and (band not in PLAYOFF_BANDS or outlook is None):
        has_succeeded = (chance == 1) != (band in BANDS_TO_AVOID)
        return RaceNeeds(0 if has_succeeded and band not in PLAYOFF_BANDS else None, None, is_exact=True)
    return finder.of(club, outlook) if outlook else RaceNeeds(None, None, is_exact=True)


def _clinch_notes(rows: Rows) -> Iterator[str]:
    records = rows.records()
    if any(record["top_places"] for record in records):
        yield (
            "The points and days are for being sure of the top_places, which in a relegation fight means safety. "
            "Where points_needed is empty and exact, a club's own results cannot make it sure."
        )
    if not all(record["exact"] for record in records):
        yield (
            "Where `exact` is no, the solver gave up or the table has yet to divide: fewer points may be enough, "
            "and the day may be later."
        )


def list_targets(
    home: Home, leagues: Sequence[str] = (), on: dt.date | None = None, *, only_stored: bool = False
) -> Rows:
    """The chance that each final total is enough in each open race. `only_stored` is as for `list_clinch`."""
    rows: list[tuple[Cell, ...]] = []
    with lookup.reading(home) as session:
        seasons, notes = _simulated(session, home, leagues, on, only_stored=only_stored)
    for season, _moment, odds in seasons:
        league, split = season.league, season.rules.phases.split
        outlooks = [outlook for outlook in odds.outlooks if outlook.band in races_of(season) and outlook.is_open]
        for outlook in outlooks:
            race = league.id, season.season, outlook.band.value
            rows += [(*race, target.points, target.chance, outlook.ends_at_split) for target in outlook.targets]
        if not outlooks:
            notes.append(f"{league.name}: No race is left for points to decide.")
        elif split and split.halves_points:
            notes.append(f"{league.name}: Totals are after any halving, unless they are from before the split.")
    if rows:
        notes.append("p_enough is how often a simulated club on that total succeeded. For relegation, it stayed up.")
    return Rows(TARGET_COLUMNS, rows, notes)
