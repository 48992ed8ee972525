"""Who won each stored season, and where the others finished, by Matchweek's own tables."""

import datetime as dt
import json
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from sqlmodel import Session

from matchweek.dependencies import FINAL_TABLES
from matchweek.errors import NoSeasonOddsError
from matchweek.football.competitions import Competition
from matchweek.football.own_leagues import rulebook_of
from matchweek.football.season.endings import possible_places
from matchweek.football.season.tables import SeasonState, appearances
from matchweek.rulebook import Rulebook
from matchweek.store import published, season_stamps
from matchweek.store.derived.file_cache import FileCache
from matchweek.store.overview import latest_result_time
from matchweek.tracker.query.stored_seasons import stored_season
from matchweek.tracker.runtime import second_core
from matchweek.tracker.runtime.home import Home
from matchweek.tracker.seasons.standings import ending_at

# For this long after a season's last match, time alone can change its table: a published table shows a deduction, or
# it becomes clear that a result will never come. So it is worked out again each day.
SETTLING_TIME = dt.timedelta(days=120)


class FinalTable(NamedTuple):
    """What is settled of a season."""

    champion: int | None
    positions: dict[int, int]  # by club, of those whose place in a league is sure


def final_tables(session: Session, home: Home, now: dt.datetime) -> dict[tuple[Competition, int], FinalTable]:
    """Return what is settled of each season on Europe's scale that has no match to come, oldest first.

    A season is worked out again only when its matches, the next season's or the rules have changed.
    The caller must hold the write lock.
    """
    kept = FileCache(session, "final-tables")
    rulebook = rulebook_of(home.settings).model_dump(include=set(Rulebook.model_fields))
    shared = f"{FINAL_TABLES.fingerprint()} {rulebook}"
    readings = published.stamp(session)
    stamps = season_stamps.by_season(session)
    seasons, jobs = [], {}
    for (league_id, season), stamp in sorted(stamps.items(), key=lambda entry: entry[0][::-1]):
        league = home.catalogue.get(league_id)
        if league is None or not league.scale or league.qualifies_for or stamp.last_day > league.day(now):
            continue
        inputs = [shared, league_id, season, stamp, (league_id, season + 1) in stamps]
        inputs.append(league.last_day(season) < league.day(now))
        inputs.append(_rulings_to_come(home, league, season, league.day(now)))
        if stamp.last_day == league.day(now):
            inputs.append(latest_result_time(session, now))
        if league.day(now) - stamp.last_day < SETTLING_TIME:
            inputs += [league.day(now), readings]
        seasons.append((league, season))
        jobs[repr(inputs)] = partial(_final_table, session, home, league, season, now)
    tables = {}
    for key, packed in zip(seasons, kept.get_all(jobs, partial(second_core.share, home)), strict=True):
        champion, positions = json.loads(packed)
        tables[key] = FinalTable(champion, dict(positions))
    kept.save()
    return tables


def _rulings_to_come(home: Home, league: Competition, season: int, today: dt.date) -> int:
    """Return how many of a season's rulings have yet to take effect. Some come years after it."""
    days = []
    for rulebook in home.regulations.rulings(league.id, season):
        for rulings in (rulebook.deductions, rulebook.awards, rulebook.verdicts):
            days += [ruling.date for ruling in rulings]
    return sum(day > today for day in days if day)


def _final_table(session: Session, home: Home, league: Competition, number: int, now: dt.datetime) -> bytes:
    """Return a season's champion and its pairs of club and position, as JSON."""
    try:
        season = stored_season(session, home.regulations, league, number, now)
    except NoSeasonOddsError:
        return json.dumps([None, []]).encode()
    state, positions = season.at(now), {}
    if state.finished and not league.is_cup and state.rules.phases.are_known:
        places = possible_places(state)
        if any(len(possible) > 1 for possible in places.values()):  # a deciding match may have settled it
            ending = ending_at(session, season, now, now)
            state, places = ending.state, dict(ending.places)
        positions = {row.club: row.position for row in state.table() if len(places[row.club]) == 1}
    winners: Sequence[int | None]
    if state.knockout:
        winners = [tie.winner for tie in state.ties if tie.next_round is None]
    elif not state.finished and league.last_day(number) < league.day(now):
        winners = _out_of_reach(state)
    else:
        has_title = not state.title_revoked and "title" not in state.rules.unrecorded
        winners = [club for club, position in positions.items() if position == 1 and has_title]
    return json.dumps([winners[0] if len(winners) == 1 else None, list(positions.items())]).encode()


def _out_of_reach(state: SeasonState) -> list[int]:
    """Return the leader of a plain table that lacks results, if it leads whatever they were."""
    phases = state.rules.phases
    if not state.complete_list or not phases.are_known or phases.split or phases.drawn_groups:
        return []
    leader, *others = state.table()
    left = appearances(state.remaining())
    is_safe = all(row.points + state.rules.win_points * left[row.club] < leader.points for row in others)
    return [leader.club] if is_safe else []
