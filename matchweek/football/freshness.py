"""Judging a league's data: whether it is current and, if no match is being played, why not.

Silence alone proves nothing. A league is called suspended or over only on evidence that its sources still work.
"""

import datetime as dt
from collections.abc import Collection, Sequence
from enum import StrEnum
from itertools import pairwise
from typing import NamedTuple

from matchweek.football.leagues import League
from matchweek.football.records import Match, Stage, Status
from matchweek.football.rules import Rules

# football-data.co.uk adds results on Sunday and Wednesday nights, and renews its fixture list on Tuesday and Friday.
RESULT_DELAY = dt.timedelta(days=4)
# Six passes in a row.
FETCH_DELAY = dt.timedelta(hours=24)
# Less than a match lasts, so no forecast can be recorded as early with its result known.
CLOCK_TOLERANCE = dt.timedelta(hours=1)
COMING_WEEK = dt.timedelta(days=7)
# The next four follow from the match days of the 32 leagues, 2015 to 2026.
# A season's opening, its end and its breaks move by up to three weeks from one year to the next.
CALENDAR_DRIFT = dt.timedelta(days=21)
# An international break and a cup weekend together.
SHORT_BREAK = dt.timedelta(days=21)
# Apart from winter breaks, only the spring of 2020 had a longer pause. The next longest was 41 days.
LONGEST_BREAK = dt.timedelta(days=60)
# Russia's around the World Cup of 2022 was 110 days.
LONGEST_WINTER_BREAK = dt.timedelta(days=120)
# A season whose first stored match is later than this after the last one's end was stored only in part.
LATEST_OPENING = dt.timedelta(days=120)
YEAR = dt.timedelta(days=365)


class Condition(StrEnum):
    CURRENT = "current"
    BREAK = "in a break"
    SUSPENDED = "suspended"
    OVER = "over"
    STALE = "stale"


class Contact(NamedTuple):
    """When the sources last answered about a league. None is never."""

    delivered_at: dt.datetime | None  # any file of the stored season or a later one
    results_at: dt.datetime | None = None  # such a file from a source whose results are not provisional
    not_yet_at: dt.datetime | None = None  # "not published" for such a file that has never been there
    list_at: dt.datetime | None = None  # the fixture list of the next round
    list_ends: dt.date | None = None  # that list's last day, over all its leagues; None if it was empty


class LeagueData(NamedTuple):
    """All that the judgement of one league rests on."""

    league: League
    season: int  # the latest that is stored
    rules: Rules
    matches: Sequence[Match]  # of that season, as known now
    confirmed: Collection[int] = ()  # the ids of the fixtures that a source of firm dates lists
    earlier: Sequence[Sequence[dt.date]] = ()  # the match days of the seasons just before, the latest season first
    contact: Contact | None = None  # None if no source is asked for this league
    last_suspended: dt.date | None = None  # the last day on which a pass found it suspended
    unsure_names: int = 0  # whose matches are held back


class Freshness(NamedTuple):
    """The judgement. The fields from `silent` on are the reasons for which data is stale."""

    league: League
    season: int | None = None  # None if nothing is stored
    condition: Condition = Condition.STALE
    clubs: int = 0
    latest_result: dt.date | None = None
    next_fixture: dt.date | None = None  # None if no source lists one
    finished: bool = False  # the stored season is over
    halted: bool = False  # the sources answer, but no match is being played, so its schedule means nothing
    silent: bool = False  # no source has delivered the league for a day
    silent_since: dt.datetime | None = None
    overdue: Sequence[Match] = ()  # fixtures long past, with no result
    idle: bool = False  # no result for longer than a break lasts, and no source shows why
    missing_season: int | None = None  # one that should have begun
    old_list: dt.date | None = None  # the last day of a fixture list that the results have left behind
    unsure_names: int = 0

    @property
    def stale(self) -> bool:
        return self.condition is Condition.STALE


def judge(data: LeagueData, now: dt.datetime) -> Freshness:
    """The condition of a league's data at `now`."""
    league, contact, today = data.league, data.contact, data.league.day(now)
    regular = [match for match in data.matches if match.stage is not Stage.PLAYOFF]
    clubs = len({club for match in regular for club in (match.home, match.away)})
    half_round = max(1, clubs // 4)
    latest = max((match.date for match in regular if match.has_result), default=None)
    scheduled = [match for match in data.matches if match.status is Status.SCHEDULED]
    next_fixture = min((match.date for match in scheduled if match.date >= today), default=None)
    playing = any(
        match.id in data.confirmed and today - RESULT_DELAY <= match.date <= today + COMING_WEEK for match in scheduled
    )

    answering = contact is not None and _is_recent(contact.results_at, now)
    # A source that has stopped being updated goes on serving its last fixture list, so that list gives it away.
    working = answering and not (contact and contact.list_ends and contact.list_ends < today - RESULT_DELAY)

    missed = [match for match in regular if not match.has_result and match.date < today - RESULT_DELAY]
    since_latest = [match for match in missed if latest is None or match.date > latest]
    overdue = [match for match in missed if match.status is Status.SCHEDULED]
    if playing and data.last_suspended and data.last_suspended > (latest or dt.date.min):
        # Play is resuming, and the rounds that the suspension cost are not late.
        overdue = [match for match in overdue if match.id in data.confirmed and match.date > data.last_suspended]
    # A match or two are called off in most weeks of winter. It is a whole round that a source is late with.
    if len(overdue) < half_round and (working or not any(match in since_latest for match in overdue)):
        overdue = []

    past_break = latest is not None and today > _break_ends(latest, data.earlier)
    finished = _is_finished(data, clubs, latest, today, quiet=past_break and not (overdue or next_fixture))
    if finished:
        overdue = []
    running = not finished and not playing
    idle = running and past_break and next_fixture is None
    # A round that was confirmed days before was most likely played, so only what went unplayed after it counts.
    last_confirmed = max((match.date for match in overdue if match.id in data.confirmed), default=dt.date.min)
    unplayed = sum(match.date > last_confirmed for match in since_latest) >= half_round
    called_off = unplayed and not overdue and next_fixture is None  # a source says so of every match
    long_wait = bool(
        latest and next_fixture and _is_too_long(latest, next_fixture) and next_fixture > today + COMING_WEEK
    )
    # With no fixture to miss, only a fixture list that leaves the league out shows that it is not playing.
    left_out = idle and not overdue and contact is not None and _is_recent(contact.list_at, now)
    wintering = working and left_out and latest is not None and _is_winter(latest) and not _is_too_long(latest, today)
    unexplained = unplayed or (left_out and not wintering)
    suspended = running and (called_off or (working and unexplained) or (long_wait and not overdue))

    # A season's results file appears only after its first matches, so until then "not published" is an answer.
    between_seasons = finished or latest is None
    silent = contact is not None and not (
        _is_recent(contact.delivered_at, now) or (between_seasons and _is_recent(contact.not_yet_at, now))
    )
    found = Freshness(
        league,
        data.season,
        clubs=clubs,
        latest_result=max((match.date for match in data.matches if match.has_result), default=None),
        next_fixture=next_fixture,
        finished=finished,
        halted=suspended or (running and answering and (unplayed or (idle and not wintering))),
        silent=silent,
        silent_since=contact.delivered_at if contact and silent else None,
        overdue=() if suspended else overdue,
        idle=idle and not (suspended or wintering or overdue),
        missing_season=league.season_of(today) if not playing and today > _next_season_due(data, now) else None,
        old_list=_old_list(contact, latest) if running else None,
        unsure_names=data.unsure_names,
    )
    if silent or found.overdue or found.idle or found.missing_season or found.old_list or found.unsure_names:
        return found
    if suspended:
        return found._replace(condition=Condition.SUSPENDED)
    if playing or (next_fixture and next_fixture <= today + COMING_WEEK):
        return found._replace(condition=Condition.CURRENT)
    if finished:
        return found._replace(condition=Condition.OVER)
    # Without a schedule, the next round is not listed until a few days before it.
    resting = next_fixture or (latest and today - latest > COMING_WEEK)
    return found._replace(condition=Condition.BREAK if resting else Condition.CURRENT)


def _is_recent(instant: dt.datetime | None, now: dt.datetime) -> bool:
    """Whether it is within the last day. One in the future was stored by another clock, and proves nothing."""
    return instant is not None and -CLOCK_TOLERANCE <= now - instant <= FETCH_DELAY


def _break_ends(latest: dt.date, earlier: Sequence[Sequence[dt.date]]) -> dt.date:
    """The day by which results should follow those of `latest`, going by earlier seasons' breaks at that time."""
    ends = [
        after + years * YEAR + CALENDAR_DRIFT
        for years, days in enumerate(earlier, start=1)
        for before, after in pairwise(days)
        if after - before > SHORT_BREAK and not _is_too_long(before, after)
        if before - CALENDAR_DRIFT <= latest - years * YEAR <= after
    ]
    return max([latest + SHORT_BREAK + COMING_WEEK, *ends])


def _is_too_long(latest: dt.date, resumes: dt.date) -> bool:
    return resumes - latest > (LONGEST_WINTER_BREAK if _is_winter(latest) else LONGEST_BREAK)


def _is_winter(day: dt.date) -> bool:
    """Whether a pause that begins on this day can be a winter break."""
    return day.month >= 11


def _is_finished(data: LeagueData, clubs: int, latest: dt.date | None, today: dt.date, *, quiet: bool) -> bool:
    """Whether the stored season is over. `quiet` is true if no match is awaited and none has come for weeks."""
    regular = [match for match in data.matches if match.stage is not Stage.PLAYOFF]
    lacking = max(1, data.rules.table_matches(clubs)) - sum(match.has_result for match in regular)
    if today > data.league.last_day(data.season):
        lacking -= sum(match.status is Status.CANCELLED for match in regular)
        if data.rules.curtailed or lacking <= 0:
            return True
    elif data.rules.format == "groups" and latest:
        # How many matches the groups have is not known, so the time of year has to tell.
        last = max(match.date for match in data.matches if match.has_result)
        ends = [days[-1] + years * YEAR for years, days in enumerate(data.earlier, start=1) if days]
        early = last < min(ends, default=last) - CALENDAR_DRIFT
        return lacking <= 0 and not early and today - last > COMING_WEEK
    return lacking <= 0 or (quiet and lacking < clubs // 4)  # some seasons lack a match or two for good


def _next_season_due(data: LeagueData, now: dt.datetime) -> dt.date:
    """The last day on which it is no fault that the season after the stored one is not listed."""
    end = data.league.last_day(data.season)
    opening = min(match.date for match in data.matches) + YEAR
    # A fixture list would show the opening round. Without one, a late start cannot be told from missing results.
    unlisted = data.contact is not None and not _is_recent(data.contact.list_at, now)
    return max(end, min(opening, end + LATEST_OPENING)) + (RESULT_DELAY if unlisted else CALENDAR_DRIFT)


def _old_list(contact: Contact | None, latest: dt.date | None) -> dt.date | None:
    ends = contact.list_ends if contact else None
    return ends if ends and latest and latest - ends >= RESULT_DELAY else None
