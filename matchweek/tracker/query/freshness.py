"""Whether each league's and cup's data is up to date, as `status`, the pass, the site and the email all report it.

`football/freshness/leagues.py` decides. This module gathers its inputs from the store and puts the result into words.
"""

import datetime as dt
from collections.abc import Collection, Iterable, Mapping, Sequence

from sqlmodel import Session

from matchweek.errors import NoSeasonOddsError, WrongSettingError
from matchweek.football.competitions import Competition
from matchweek.football.freshness.cups import judge_cup
from matchweek.football.freshness.fixtures import DateStatus, called_off, date_statuses
from matchweek.football.freshness.leagues import Condition, Contact, Freshness, LeagueData, judge
from matchweek.football.records import PROVISIONAL, Status
from matchweek.football.season.withdrawals import marked_as_withdrawn
from matchweek.store import acknowledgements, claims, clubs, journal, matches, notes, overview
from matchweek.store.journal import DownloadRow, ProblemKind
from matchweek.store.remembering import remembered
from matchweek.tracker.query import lookup
from matchweek.tracker.query.stored_seasons import stored_season
from matchweek.tracker.runtime.home import Home
from matchweek.tracker.runtime.providers import switched_on

# The earlier seasons that show a league's usual breaks. One alone may have been odd, as 2020/21 and 2022/23 were.
SEASONS_COMPARED = 2


def freshness(session: Session, home: Home, league: Competition) -> Freshness:
    """The condition of a league's data now or, in the later steps of a pass, as that pass judged it."""
    if league.id in home.judged:
        return home.judged[league.id]
    season = matches.season_on(session, league, league.day(home.now()))
    if league.is_cup:
        return _cup_freshness(session, league, season, home.now())
    if season is None:
        is_awaited = league.scale is None and not _downloads(session, home, league)
        return Freshness(league, condition=Condition.NOT_PUBLISHED if is_awaited else Condition.STALE)
    data = _league_data(session, home, league, season)
    if not any(match.has_result for match in data.matches) and data.earlier[0]:
        data = data._replace(previous=_league_data(session, home, league, season - 1))
    return judge(_with_progress(session, home, data), home.now())


def _with_progress(session: Session, home: Home, data: LeagueData) -> LeagueData:
    """Return a league's data with what only the season's state can tell of how far it has come."""
    phases = data.rules.phases
    has_withdrawal = data.rules.withdrawn or marked_as_withdrawn(data.matches)
    if not (phases.knockout or phases.follow_fixture_list or has_withdrawal):  # counting tells, and costs less
        return data
    try:
        state = stored_season(session, home.regulations, data.league, data.season, home.now()).at(home.now())
    except (NoSeasonOddsError, WrongSettingError):  # whatever shows the season reports these
        return data
    struck_out = set(state.withdrawn).difference(state.clubs)
    return data._replace(
        matches=[match for match in data.matches if struck_out.isdisjoint((match.home, match.away))] or data.matches,
        table_is_final=state.table_is_final and phases.are_known,
        is_list_open=state.is_list_open,
        awaits_knockout=state.awaits_knockout,
    )


def _cup_freshness(session: Session, cup: Competition, season: int | None, now: dt.datetime) -> Freshness:
    if season is None:
        return Freshness(cup, condition=Condition.NOT_PUBLISHED)
    listed = lookup.season_matches(session, cup, season, now)
    has_begun = any(match.has_result for match in listed)
    previous = [] if has_begun else lookup.season_matches(session, cup, season - 1, now)
    state = judge_cup(cup, season, listed, now, previous)
    return state._replace(acknowledged=state.stale and set(state.gaps) <= acknowledgements.gaps(session, cup.id))


def _league_data(session: Session, home: Home, league: Competition, season: int) -> LeagueData:
    now = home.now()
    listed = lookup.season_matches(session, league, season, now)
    rows = _downloads(session, home, league)
    statuses, called_off_ids = _said_of_fixtures(session, home, league, season)
    suspended = notes.note(session, _suspension_note(league))
    current = league.season_of(league.day(now))
    return LeagueData(
        league,
        season,
        lookup.season_rules(session, home.regulations, league, season, now),
        listed,
        confirmed={match for match, status in statuses.items() if status is DateStatus.CONFIRMED},
        earlier=[overview.match_days(session, league.id, season - back) for back in range(1, SEASONS_COMPARED + 1)],
        contact=_contact(rows, season, home.set_clock),
        last_suspended=dt.date.fromisoformat(suspended) if suspended else None,
        unsure_names=journal.count_problems(session, ProblemKind.UNSURE_NAME, league.id, current),
        called_off=called_off_ids,
    )


def note_suspensions(session: Session, states: Iterable[Freshness], now: dt.datetime) -> None:
    """Record today's date for each suspended league, so that its lost rounds are not overdue when play resumes."""
    for state in states:
        if state.condition is Condition.SUSPENDED:
            notes.set_note(session, _suspension_note(state.league), state.league.day(now).isoformat())


def unconfirmed(session: Session, home: Home, league: Competition, seasons: Iterable[int]) -> set[int]:
    """The ids of these seasons' fixtures whose date is a placeholder, or which the fixture list omits."""
    return {match for season in set(seasons) for match in _unconfirmed_in(session, home, league, season)}


def _unconfirmed_in(session: Session, home: Home, league: Competition, season: int) -> Sequence[int]:
    if league.is_international:  # no fixture list has it, but its sources give a time once the day is set
        listed = lookup.season_matches(session, league, season, home.now())
        return [match.id for match in listed if match.status is Status.SCHEDULED and match.kickoff is None]
    statuses, _ = _said_of_fixtures(session, home, league, season)
    return [match for match, status in statuses.items() if status is DateStatus.UNCONFIRMED]


@remembered
def _said_of_fixtures(
    session: Session, home: Home, league: Competition, season: int
) -> tuple[Mapping[int, DateStatus], Collection[int]]:
    """Return how firm each fixture's date is, by its id, and the ids of the matches that a source has called off."""
    listed = lookup.season_matches(session, league, season, home.now())
    season_claims, club_ids = claims.of_season(session, league.id, season), _club_ids(session, league)
    list_ends = _list_ends(_downloads(session, home, league))
    return date_statuses(listed, season_claims, club_ids, list_ends), called_off(listed, season_claims, club_ids)


def _suspension_note(league: Competition) -> str:
    return f"suspended {league.id}"


def _downloads(session: Session, home: Home, league: Competition) -> list[DownloadRow]:
    """The latest download attempts for a league's files and fixture list, from the sources that are switched on."""
    if not league.has_source:
        return []
    sources: set[str] = {provider.source for provider in switched_on(home)}
    fixture_list = "new_league_fixtures.csv" if league.extra else "fixtures.csv"
    return [
        row
        for row in journal.downloads_for(session, league.id)
        if row.source in sources and (row.league or row.path == fixture_list)
    ]


def _fixture_list(rows: Sequence[DownloadRow]) -> DownloadRow | None:
    return next((row for row in rows if row.league is None), None)


def _list_ends(rows: Sequence[DownloadRow]) -> dt.date | None:
    """The last day in the fixture list among these downloads, or None if there is no list or it is empty."""
    fixture_list = _fixture_list(rows)
    return fixture_list.last_day if fixture_list else None


def _club_ids(session: Session, league: Competition) -> dict[str, int]:
    """The id of each club of a league's pool, by the key of each of its spellings."""
    return {spelling.key: spelling.club for spelling in clubs.spellings(session, league.pool)}


def _contact(rows: Sequence[DownloadRow], season: int, replay: dt.datetime | None) -> Contact | None:
    """When the sources last answered about a season. In a replay, later answers count as made at its clock."""
    if not any(row.league for row in rows):
        return None
    files = [row for row in rows if row.league and (row.season is None or row.season >= season)]
    fixture_list = _fixture_list(rows)

    def latest(instants: Iterable[dt.datetime | None]) -> dt.datetime | None:
        return max((min(instant, replay or instant) for instant in instants if instant), default=None)

    return Contact(
        delivered_at=latest(row.succeeded_at for row in files),
        results_at=latest(row.succeeded_at for row in files if row.source not in PROVISIONAL),
        not_yet_at=latest(row.checked_at for row in files if row.outcome == "missing" and not row.succeeded_at),
        list_at=latest([fixture_list.succeeded_at]) if fixture_list else None,
        list_ends=_list_ends(rows),
    )
