"""`table`: a league's standings on any day, with its deductions, awarded scores and other rulings."""

import datetime as dt
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from sqlmodel import Session

from matchweek.errors import MatchweekError, NoSeasonOddsError, UsageError, WrongSettingError
from matchweek.football.competitions import Competition
from matchweek.football.records import Match, Stage
from matchweek.football.season.endings import Ending, ListedPlayoff, TieKind, ending_of, possible_places
from matchweek.football.season.moves import Move, moves
from matchweek.football.season.playoffs import Playoff, promotion_playoff, relegation_playoff
from matchweek.football.season.rulings import LeagueSeason
from matchweek.football.season.tables import SeasonState, Standing
from matchweek.football.season.ties import clubs_of
from matchweek.language import _, ngettext
from matchweek.report.text.ending_wording import ending_notes
from matchweek.report.text.results_wording import format_note, results_notes
from matchweek.report.text.table_wording import deduction_note
from matchweek.report.text.wording import listed, not_published
from matchweek.rows import Cell, Rows
from matchweek.store import clubs, matches
from matchweek.tracker.query import lookup
from matchweek.tracker.query.stored_seasons import stored_season
from matchweek.tracker.query.table_checks import source_notes
from matchweek.tracker.runtime.home import Home
from matchweek.tracker.seasons.evidence import evidence_at

PHASES = ("regular", "final")
COLUMNS = (
    *("league", "season", "position", "club", "played", "won", "drawn", "lost", "goals_for", "goals_against"),
    *("goal_difference", "points", "deducted", "band", "relegated", "promoted", "club_id", "stayed", "group"),
)


class StoredPlayoff(NamedTuple):
    """The play-off at one end of a league's table."""

    playoff: Playoff
    other_tier: LeagueSeason | None  # if it takes part, and is stored
    matches: list[Match]  # as either tier lists them


def load_season(session: Session, home: Home, league: Competition, season: int) -> LeagueSeason:
    """A stored season with its rulings. Raises if a ruling in the settings names a club that is not in it."""
    found = stored_season(session, home.regulations, league, season, home.now())
    unknown = found.unknown_names()
    if unknown and found.at(home.now()).complete_list:
        raise WrongSettingError(f"the settings name {unknown[0]!r} for {league.id} {season}, which has no such club")
    return found


def chosen_seasons(
    session: Session, home: Home, asked: Sequence[str], season: int | None, on: dt.date | None
) -> tuple[list[LeagueSeason], list[str]]:
    """Each league's season with this number, or else the one under way on that day, and notes on the choice.

    The leagues are those asked for, or else the followed ones. One without that season is left out.
    """
    found, notes, leagues = [], [], lookup.followed_leagues(session, home, asked)
    for league in leagues:
        day = min(on or dt.date.max, league.day(home.now()))
        number = season or matches.season_on(session, league, day)
        if number in matches.seasons(session, league.id):
            assert number is not None
            found.append(load_season(session, home, league, number))
            if league.is_cup and not season and number < league.season_of(day):
                shown = _("This is %(season)s.", season=league.season_label(number))
                notes.append(f"{not_published(league, day)} {shown}")
    if not found:
        which = f"the season {season}" if season else f"a season begun by {on or home.today()}"
        raise MatchweekError(f"no match of {which} is stored" + (f" for {leagues[0].id}" if len(leagues) == 1 else ""))
    return found, notes


def list_table(
    home: Home, leagues: Sequence[str] = (), season: int | None = None, on: dt.date | None = None, phase: str = "final"
) -> Rows:
    """The standings at the end of a day. In a league with groups, the `regular` phase is the one before them."""
    if phase not in PHASES:
        raise UsageError(f"unknown phase {phase!r}. The phases are {' and '.join(PHASES)}.")
    rows: list[tuple[Cell, ...]] = []
    with lookup.reading(home) as session:
        names, full_names = clubs.names(session), clubs.full_names(session)
        seasons, notes = chosen_seasons(session, home, leagues, season, on)
        for chosen in seasons:
            moment = lookup.end_of(chosen.league, on, home.now())
            ending = ending_at(session, chosen, moment, home.now())
            shown = ending.state.regular_phase if phase == "regular" else ending.state
            if shown.rules.phases.is_unknown:
                notes.append(f"{chosen.league.name}: {format_note(shown)}")
                continue
            earlier_halves = chosen.halves_at(moment)[:-1] if shown.half else []
            footnotes = []
            for state in (*earlier_halves, shown):
                rows += [_cells(ending, row, names[row.club], state.half) for row in state.table()]
                footnotes += remarks(state, full_names)
            footnotes += [
                *ending_notes(ending, full_names),
                *source_notes(session, chosen, moment, full_names),
            ]
            notes += [f"{chosen.league.name}: {note}" for note in dict.fromkeys(footnotes)]
            if chosen.rules.phases.groups and not chosen.rules.phases.split:
                notes.append(f"{chosen.league.name}: The format of that season's groups is not verified.")
    return Rows(COLUMNS, rows, notes)


def _cells(ending: Ending, row: Standing, name: str, half: str | None) -> tuple[Cell, ...]:
    """Return a club's values for COLUMNS. A knockout alone gives no points."""
    state = ending.state
    points = (row.points, row.deducted) if state.has_table else (None, None)
    relegated, promoted, stayed = (ending.made_move(row.club, move) for move in (Move.DOWN, Move.UP, Move.STAYED))
    return (
        *(state.league, state.season, row.position, name, row.played, row.won, row.drawn, row.lost),
        *(row.goals_for, row.goals_against, row.goals_for - row.goals_against, *points),
        *(row.band and row.band.value, relegated, promoted, row.club, stayed, half or row.group),
    )


def remarks(season_state: SeasonState, names: Mapping[int, str]) -> list[str]:
    """Return the footnotes of a table: deductions, removed clubs and anything else that changes its usual order."""
    if season_state.rules.phases.is_unknown:
        return [format_note(season_state)]
    penalised = [club for club, points in season_state.deducted.items() if points]
    notes = [deduction_note(season_state, club, names[club]) for club in penalised]
    for club in season_state.removed:
        notes.append(
            _(
                "%(club)s are no longer in the source's results for this season, so none of their matches counts.",
                club=names[club],
            )
        )
    notes += [_("%(club)s were placed last by a ruling.", club=names[club]) for club in season_state.placed_last]
    if season_state.order:
        notes.append(
            _("A deciding match ordered %(clubs)s.", clubs=listed([names[club] for club in season_state.order]))
        )
    if season_state.stopped:
        notes.append(_("The season stopped early, and is ranked by points per game."))
    notes += results_notes(season_state, names)
    if not season_state.rules.phases.are_known:
        notes.append(format_note(season_state))
    if season_state.rules.phases.split:
        notes.append(_split_note(season_state))
    with_tie = clubs_of(season_state.knockouts)
    waiting = [names[club] for club in season_state.clubs if club not in with_tie]
    if waiting and season_state.rules.phases.regular is None:
        notes.append(
            ngettext(
                "%(clubs)s have no tie yet, and count as having a bye.",
                "%(clubs)s have no tie yet, and count as having a bye.",
                len(waiting),
                clubs=listed(waiting),
            )
        )
    return notes


def _split_note(season_state: SeasonState) -> str:
    """Return the sentence on when and how a table divides."""
    split, clubs_in_table = season_state.rules.phases.split, len(season_state.clubs)
    assert split
    rounds = season_state.rules.regular_rounds(clubs_in_table)
    facts = {
        "rounds": ngettext("%(num)s round", "%(num)s rounds", rounds),
        "sizes": listed([str(size) for size in split.group_sizes(clubs_in_table)]),
    }
    is_to_come = season_state.groups() is None
    if not split.halves_points:
        if is_to_come:
            return _("After %(rounds)s the table divides into groups of %(sizes)s.", **facts)
        return _("After %(rounds)s the table divided into groups of %(sizes)s.", **facts)
    if "all" in split.points:
        if is_to_come:
            return _(
                "After %(rounds)s the table divides into groups of %(sizes)s, with points halved in some.", **facts
            )
        return _("After %(rounds)s the table divided into groups of %(sizes)s, with points halved in some.", **facts)
    if is_to_come:
        return _("After %(rounds)s the table divides into groups of %(sizes)s, with points halved.", **facts)
    return _("After %(rounds)s the table divided into groups of %(sizes)s, with points halved.", **facts)


def ending_at(session: Session, season: LeagueSeason, moment: dt.datetime, now: dt.datetime) -> Ending:
    """A season's state at a moment and, if it was over by then, what was known of how it ended."""
    league, state = season.league, season.at(moment)
    if league.is_cup:  # no club goes up or down
        return Ending(state)
    evidence = evidence_at(session, season, state, moment)
    if not state.finished:
        # However many results it lacks, the next season's clubs show where its own went.
        is_over = Move.STAYED in evidence.complete_tiers
        return Ending(state, moves(state, possible_places(state), evidence) if is_over else {})
    playoffs = []
    for kind, step in ((TieKind.PROMOTION_PLAYOFF, -1), (TieKind.RELEGATION_PLAYOFF, 1)):
        stored = stored_playoff(session, season, step, moment, now)
        if stored is None:
            continue
        listed = ListedPlayoff(kind, stored.playoff, stored.matches)
        other_state = stored.other_tier.at(moment) if stored.other_tier else None
        if stored.other_tier and other_state and other_state.finished:
            other_evidence = evidence_at(session, stored.other_tier, other_state, moment)
            listed = listed._replace(other_tier=other_state, other_evidence=other_evidence)
        playoffs.append(listed)
    return ending_of(state, evidence, outside_table(session, season, moment), playoffs, league.day(moment))


def stored_playoff(
    session: Session, season: LeagueSeason, step: int, moment: dt.datetime, now: dt.datetime
) -> StoredPlayoff | None:
    """The play-off that a league's clubs have for the tier above (`step` -1) or against the one below (1), if any."""
    regulations, league = season.regulations, season.league
    playoff = (relegation_playoff if step > 0 else promotion_playoff)(regulations, league.id, season.season)
    if playoff is None:
        return None
    beside = regulations.catalogue.league_at(league.pool, league.tier + step)
    their_rules = regulations.rules(beside.id, season.season) if beside else None
    listed = outside_table(session, season, moment)
    if beside and their_rules and (their_rules.promotion_playoff if step > 0 else their_rules.relegation_playoff):
        with suppress(NoSeasonOddsError):  # that tier is not stored
            theirs = stored_season(session, regulations, beside, season.season, now)
            if set(theirs.clubs).isdisjoint(season.clubs):
                return StoredPlayoff(playoff, theirs, [*listed, *outside_table(session, theirs, moment)])
    return StoredPlayoff(playoff, None, listed)


def outside_table(session: Session, season: LeagueSeason, moment: dt.datetime) -> list[Match]:
    """A season's play-offs and deciding matches, as known at a moment."""
    stored = matches.of_season(session, season.league.id, season.season)
    playoffs = [match for match in stored if match.stage is Stage.PLAYOFF]
    for_the_title = {match.id for match in season.knockouts}
    return [season.league.as_of(match, moment) for match in playoffs if match.id not in for_the_title]
