"""Season odds: working them out, and the `season` and `stakes` queries."""

import datetime as dt
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple, TypeVar

from sqlmodel import Session

from matchweek.errors import NoSeasonOddsError
from matchweek.football.season.bands import CUP_BANDS, LEAGUE_BANDS, TABLE_BANDS, Band
from matchweek.football.season.endings import Ending
from matchweek.football.season.races import EUROPEAN_BANDS, LATER_BANDS, races, stages
from matchweek.football.season.rulings import LeagueSeason
from matchweek.language import _
from matchweek.report.contents.coefficients import champions_league_note, estimate_note
from matchweek.report.text.ending_wording import ending_notes
from matchweek.report.text.wording import translated_club
from matchweek.rows import ALL_ROWS, Cell, Rows, places_on
from matchweek.simulation.season_odds import ClubOdds, SeasonOdds
from matchweek.simulation.summary import completed
from matchweek.store import clubs
from matchweek.store.record import odds_history
from matchweek.store.remembering import remembered
from matchweek.tracker.forecast import models
from matchweek.tracker.forecast.forecasts import previewed_fixtures
from matchweek.tracker.query import lookup
from matchweek.tracker.query.freshness import freshness
from matchweek.tracker.query.queries import MATCH_COLUMNS, match_cells
from matchweek.tracker.runtime.home import Home
from matchweek.tracker.seasons.europe.european_places import european_places, outlook_for, own_places
from matchweek.tracker.seasons.europe.uefa_outlook import UefaForecaster, forecaster_of
from matchweek.tracker.seasons.final_odds import without_unknown
from matchweek.tracker.seasons.scorelines import scorelines_at
from matchweek.tracker.seasons.simulation_input import SimulationInput, preview_at
from matchweek.tracker.seasons.standings import chosen_seasons, ending_at
from matchweek.tracker.seasons.stored_odds import stored_odds
from matchweek.tracker.seasons.what_ifs.what_if import WhatIf

# `stakes` leaves out a band (title, relegation and so on) if a win and a loss differ in its chance by less than this.
SMALLEST_SWING = 0.005

CLUB_COLUMNS = ("league", "season", "club", "played", "points", "points_mean", "points_p10", "points_p90")
WITHOUT_WHAT_IF = "_now"  # ends the name of a column that holds another's value with no result assumed

TOP_BANDS = (Band.TOP4, Band.TOP5, Band.TOP6)

_T = TypeVar("_T")


def simulation_input_at(
    session: Session, season: LeagueSeason, moment: dt.datetime, now: dt.datetime, uefa: UefaForecaster | None = None
) -> SimulationInput:
    """What the simulation of a league or a cup needs, as it was known at a moment.

    `uefa` gives a league the outlook of the cups. By default it is the session's forecaster.
    """
    europe = european_places(session, season, moment, now, uefa or forecaster_of(session, season.regulations, now))
    return SimulationInput.at(session, season, moment, now, preview_at(session, season, moment, now)).with_europe(
        europe
    )


def cached_season_odds(session: Session, season: LeagueSeason, now: dt.datetime) -> tuple[SeasonOdds | None, str]:
    """The season odds now if they are cached, and the hash to cache them under."""
    _input, digest = _input_now(session, season, now)
    return odds_history.latest(session, season.league.id, digest), digest


def current_season_odds(session: Session, season: LeagueSeason, now: dt.datetime) -> SeasonOdds:
    """The season odds now, from the cache if it has them."""
    simulation_input, digest = _input_now(session, season, now)
    cached = odds_history.latest(session, season.league.id, digest)
    return cached or simulation_input.simulate(scorelines_at(session, season, now, now), stakes=True)


@remembered
def _input_now(session: Session, season: LeagueSeason, now: dt.datetime) -> tuple[SimulationInput, str]:
    """A season's simulation input now, and its hash. A pass must have finished training."""
    simulation_input = simulation_input_at(session, season, now, now)
    return simulation_input, simulation_input.digest(models.serving(session, now, season.league))


def season_odds_on(
    session: Session, season: LeagueSeason, moment: dt.datetime, now: dt.datetime, *, with_outlooks: bool = False
) -> SeasonOdds:
    """Return the season odds at a moment. Today's always have their races' outlooks."""
    if moment == now:
        return current_season_odds(session, season, now)
    scorelines = scorelines_at(session, season, moment, now)
    return simulation_input_at(session, season, moment, now).simulate(scorelines, stakes=with_outlooks)


def races_of(season: LeagueSeason) -> Sequence[Band]:
    """The bands that readers are shown for a season, a division's by importance, and a cup's round by round."""
    if not season.league.is_cup or not season.rules.phases.knockout:
        return races(season.rules, len(season.clubs))
    return stages(season.rules)


def stored_weeks(
    session: Session, season: LeagueSeason, now: dt.datetime, first: dt.date = dt.date.min, last: dt.date = dt.date.max
) -> list[odds_history.Week]:
    """A season's stored weeks, oldest first, each with every band that the league has today."""
    weeks, state = odds_history.weeks(session, season.league.id, season.season, first, last), season.at(now)
    with_cups = own_places(season)  # these take more than the positions, and a pass adds them
    filled = []
    for week in weeks:
        filled.append(week._replace(club_odds=[completed(odds, state, with_cups) for odds in week.club_odds]))
    return filled


def european_notes(session: Session, season: LeagueSeason, moment: dt.datetime, now: dt.datetime) -> list[str]:
    """Sentences on what a league's Champions League chance counts, and on what is estimated in it."""
    outlook = outlook_for(session, season, moment, now, forecaster_of(session, season.regulations, now))
    if outlook is None or not season.rules.champions_league:
        return []
    country = season.league.pool
    notes = champions_league_note(outlook, country), estimate_note(outlook, season.regulations.catalogue, [country])
    return [note for note in notes if note]


def _bands_of(seasons: Sequence[LeagueSeason], *, only_races: bool) -> list[Band]:
    """The bands that have a column when these seasons are listed together."""
    are_divisions = [not season.league.is_cup for season in seasons]
    if only_races and any(are_divisions):
        return [band for band in Band if any(band in races_of(season) for season in seasons)]
    in_knockouts = [band for season in seasons for band in stages(season.rules)]
    if only_races and seasons:
        return [band for band in (Band.LAST_32, *CUP_BANDS) if band in in_knockouts or band is Band.TITLE]
    columns: list[Band] = []
    if any(are_divisions):
        columns += [*LEAGUE_BANDS, Band.TOP6]
    if not all(are_divisions):
        columns += CUP_BANDS
    return list(dict.fromkeys([*columns, *in_knockouts]))


def _chance(season: LeagueSeason, club_odds: ClubOdds, band: Band) -> float | None:
    """A club's chance of a band: 0 if its competition has no such place, and None if not known or meaningless."""
    if band in club_odds.chances:
        return club_odds.chances[band]
    if band in EUROPEAN_BANDS:
        return None if season.league.tier <= 1 else 0.0
    if band in TOP_BANDS:
        return 0.0 if season.league.is_cup else None
    return None if season.rules.phases.knockout and band in (*CUP_BANDS, Band.LAST_32) else 0.0


def _cells(season: LeagueSeason, names: dict[int, str], odds: ClubOdds, bands: Sequence[Band]) -> tuple[Cell, ...]:
    """A club's values for CLUB_COLUMNS, and its chance of each band. A knockout alone gives no points."""
    points = odds.points, odds.points_mean, odds.points_p10, odds.points_p90
    return (
        *(season.league.id, season.season, names[odds.club], odds.played),
        *(points if season.rules.phases.regular else [None] * len(points)),
        *(_chance(season, odds, band) for band in bands),
    )


def list_season(
    home: Home,
    leagues: Sequence[str] = (),
    on: dt.date | None = None,
    *,
    only_races: bool = False,
    what_if: Sequence[str] = (),
    only_stored: bool = False,
) -> Rows:
    """Each club's season odds at the end of a day, by default now. `only_races` leaves out the other bands.

    With `what_if` they are the odds given those results, and each is followed by the same without them.
    With `only_stored` no model is run: they are those that the last pass stored.
    """
    now = home.now()
    listed: list[_ListedClub] = []
    endings = {}
    with lookup.reading(home) as session:
        names = clubs.names(session)
        seasons, notes = chosen_seasons(session, home, leagues, None, on) if leagues or not what_if else ([], [])
        assumed, uefa = None, None
        if what_if:
            assumed = WhatIf(session, home, what_if, seasons, on)
            seasons, notes = assumed.seasons, [*notes, *assumed.notes]
            if any(season.league.is_international for season in seasons):
                uefa = UefaForecaster(home.regulations, now, what_if=assumed)
        for season in seasons:
            moment = lookup.end_of(season.league, on, now)
            try:
                usual = (
                    stored_odds(session, season, now) if only_stored else season_odds_on(session, season, moment, now)
                )
                odds = usual
                if assumed:
                    simulation_input = assumed.applied_to(simulation_input_at(session, season, moment, now, uefa))
                    odds = simulation_input.simulate(scorelines_at(session, season, moment, now))
            except NoSeasonOddsError as reason:
                notes.append(str(reason))
                continue
            by_club = {club_odds.club: club_odds for club_odds in usual.club_odds}
            listed += [_ListedClub(season, club_odds, by_club[club_odds.club]) for club_odds in odds.club_odds]
            endings[season.league.id] = ending_at(session, season, moment, now)
            footnotes = _footnotes(session, season, endings[season.league.id])
            if not only_stored:
                footnotes += european_notes(session, season, moment, now)
            notes += [f"{season.league.name}: {note}" for note in footnotes]
    places = max((len(club.odds.positions) for club in listed), default=0)
    bands = _bands_of(seasons, only_races=only_races)
    columns = (*CLUB_COLUMNS, *(f"p_{name}" for name in (*bands, *range(1, places + 1))))

    def row(season: LeagueSeason, odds: ClubOdds) -> tuple[Cell, ...]:
        return (*_cells(season, names, odds, bands), *odds.positions, *[None] * (places - len(odds.positions)))

    shown = Rows(columns, [row(club.season, club.odds) for club in listed], notes)
    if what_if:
        shown = _side_by_side(shown, [row(club.season, club.usual) for club in listed])
    rows = [(*cells, club.odds.club) for cells, club in zip(shown.rows, listed, strict=True)]
    result = without_unknown(Rows((*shown.columns, "club_id"), rows, notes), endings, WITHOUT_WHAT_IF)
    if not only_races:
        result = _later_bands_last(result)
    groups = [club.season.group_names.get(club.odds.club) for club in listed]
    if not any(groups):
        return result
    with_groups = [(*cells, group) for cells, group in zip(result.rows, groups, strict=True)]
    return Rows((*result.columns, "group"), with_groups, result.notes)


class _ListedClub(NamedTuple):
    season: LeagueSeason
    odds: ClubOdds  # given the what-if
    usual: ClubOdds  # without it


def _footnotes(session: Session, season: LeagueSeason, ending: Ending) -> list[str]:
    """The sentences that go with a season's odds."""
    names = {club: translated_club(name) for club, name in clubs.full_names(session).items()}
    notes = list(ending_notes(ending, names))
    split = season.rules.phases.split
    if split and split.halves_points:
        notes.append(_("Final points are after the halving at the split."))
    return notes


def _later_bands_last(rows: Rows) -> Rows:
    """The rows, with the columns of LATER_BANDS moved to the end."""
    later = [f"p_{band}" for band in LATER_BANDS]
    order = sorted(range(len(rows.columns)), key=lambda n: rows.columns[n].removesuffix(WITHOUT_WHAT_IF) in later)
    reordered = [[row[n] for n in order] for row in rows.rows]
    return Rows([rows.columns[n] for n in order], reordered, rows.notes, rows.total)


def _side_by_side(assumed: Rows, usual: Sequence[Sequence[Cell]]) -> Rows:
    """The rows of a what-if, with each simulated column followed by its `usual` value."""
    first = CLUB_COLUMNS.index("points_mean")

    def paired(row: Sequence[_T], beside: Sequence[_T]) -> list[_T]:
        return [*row[:first], *chain.from_iterable(zip(row[first:], beside[first:], strict=True))]

    columns = paired(assumed.columns, [name + WITHOUT_WHAT_IF for name in assumed.columns])
    return Rows(columns, [paired(*pair) for pair in zip(assumed.rows, usual, strict=True)], assumed.notes)


def list_race(
    home: Home,
    leagues: Sequence[str] = (),
    season: int | None = None,
    *,
    only_races: bool = False,
    page: slice = ALL_ROWS,
) -> Rows:
    """The stored season odds of each week. Only the weeks on `page` are read."""
    with lookup.reading(home) as session:
        names = clubs.names(session)
        seasons, notes = chosen_seasons(session, home, leagues, season, None)
        bands = _bands_of(seasons, only_races=only_races)
        days = [
            odds_history.day_of_each_row(session, chosen.league.id, chosen.season, home.today()) for chosen in seasons
        ]
        rows: list[tuple[Cell, ...]] = []
        for chosen, row_days, places in zip(seasons, days, places_on(page, [*map(len, days)]), strict=True):
            if not places:
                continue
            first, last = row_days[places[0]], row_days[places[-1]]
            of_weeks = [
                (week.day, week.kind.value, *_cells(chosen, names, club_odds, bands), club_odds.club)
                for week in stored_weeks(session, chosen, home.now(), first, last)
                for club_odds in week.club_odds
            ]
            skipped = places[0] - row_days.index(first)
            rows += of_weeks[skipped : skipped + len(places)]
    total = sum(map(len, days))
    columns = ("week", "kind", *CLUB_COLUMNS, *(f"p_{band}" for band in bands), "club_id")
    listed = Rows(columns, rows, notes if total else [*notes, "No week is stored yet; a pass adds them."], total)
    return listed if only_races else _later_bands_last(listed)


def list_stakes(home: Home, leagues: Sequence[str] = (), *, only_races: bool = False) -> Rows:
    """Each club's chances after a win, a draw and a loss, for each fixture of the coming week.

    The chances are those of the table's bands or, with `only_races`, of the league's races.
    """
    now = home.now()
    rows: list[tuple[Cell, ...]] = []
    with lookup.reading(home) as session:
        names = clubs.names(session)
        seasons, notes = chosen_seasons(session, home, leagues, None, None)
        for season in seasons:
            try:
                season_odds = current_season_odds(session, season, now)
            except NoSeasonOddsError as reason:
                notes.append(str(reason))
                continue
            bands = races_of(season) if only_races or season.rules.phases.knockout else TABLE_BANDS
            rows += [
                (
                    *match_cells(match, names),
                    names[stake.club],
                    stake.band.value,
                    stake.chance,
                    stake.if_win,
                    stake.if_draw,
                    stake.if_loss,
                    match.id,
                    stake.club,
                )
                for match in previewed_fixtures(session, [freshness(session, home, season.league)], now)
                for stake in season_odds.stakes
                if stake.match == match.id and stake.band in bands and abs(stake.swing) >= SMALLEST_SWING
            ]
    columns = (*MATCH_COLUMNS, "club", "band", "p_now", "if_win", "if_draw", "if_loss", "match_id", "club_id")
    if rows:
        notes.append(f"Not listed: chances that differ by less than {SMALLEST_SWING:.1%} between a win and a loss.")
    return Rows(columns, rows, notes)
