"""Judging a league's data: whether it is current and, if no match is being played, why not.

Silence alone proves nothing. A league is called suspended or over only on evidence that its sources still work.
"""

import datetime as dt
from collections.abc import Collection, Sequence
from enum import StrEnum
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from matchweek.football.competitions import Competition
from matchweek.football.records import Match, Round, Stage, Status
from matchweek.football.season.rules import Rules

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
    NOT_PUBLISHED = "not published"  # a cup whose current season no source has, or a league yet to be imported


class Contact(NamedTuple):
    """When the sources last answered about a league. None is never."""

    delivered_at: dt.datetime | None  # any file of the stored season or a later one
    results_at: dt.datetime | None = None  # such a file from a source whose results are not provisional
    not_yet_at: dt.datetime | None = None  # "not published" for such a file that has never been there
    list_at: dt.datetime | None = None  # the fixture list of the next round
    list_ends: dt.date | None = None  # that list's last day, over all its leagues; None if it was empty


class LeagueData(NamedTuple):
    """Everything from which one league's freshness is judged."""

    league: Competition
    season: int  # the latest that is stored
    rules: Rules
    matches: Sequence[Match]  # of that season, as known now
    confirmed: Collection[int] = ()  # the ids of the fixtures that a source of firm dates lists
    earlier: Sequence[Sequence[dt.date]] = ()  # the match days of the seasons just before, the latest season first
    contact: Contact | None = None  # None if no source is asked for this league
    last_suspended: dt.date | None = None  # the last day on which a pass found it suspended
    unsure_names: int = 0  # whose matches are held back
    previous: "LeagueData | None" = None  # the season before, while this one has no result
    called_off: Collection[int] = ()  # the ids of the matches that a source itself calls postponed or abandoned
    # From the season's state, where counting its matches cannot tell how far it has come.
    table_is_final: bool = False  # nothing is left to play in it, though a club that withdrew left it short
    is_list_open: bool = False  # its fixture list has run out, and no rule says whether more will come
    awaits_knockout: bool = False  # the final of its play-offs for the title is yet to be played


class Gap(NamedTuple):
    """A place at which a cup's results are missing. It stays the same for as long as the sources add nothing."""

    season: int
    day: dt.date
    open_ended: bool  # all after that day are missing, and not just some of the day's own


class Freshness(NamedTuple):
    """A league's or cup's condition. The fields from `silent` on are the reasons for which its data is stale."""

    league: Competition
    season: int | None = None  # None if nothing is stored
    condition: Condition = Condition.STALE
    clubs: int = 0
    latest_result: dt.date | None = None
    next_fixture: dt.date | None = None  # None if no source lists one
    finished: bool = False  # the stored season is over
    halted: bool = False  # the sources answer, but no match is being played, so its schedule means nothing
    gaps: Sequence[Gap] = ()  # of a stale cup
    acknowledged: bool = False  # the owner knows of every one of the gaps
    silent: bool = False  # no source has delivered the league for a day
    silent_since: dt.datetime | None = None
    overdue: Sequence[Match] = ()  # fixtures long past, with no result
    unlisted_round: Round | None = None  # a cup's first round that has been played, with matches that no source lists
    idle: bool = False  # no result for longer than a break lasts, and no source shows why
    missing_season: int | None = None  # one that should have begun
    incomplete_season: int | None = None  # the one before, if it stopped short of its end
    old_list: dt.date | None = None  # the last day of a fixture list that the results have left behind
    unsure_names: int = 0

    @property
    def stale(self) -> bool:
        return self.condition is Condition.STALE

    @property
    def is_fault(self) -> bool:
        """Whether it makes the home unhealthy. Readers are warned of stale data even when it does not."""
        return self.stale and not self.acknowledged


def judge(data: LeagueData, now: dt.datetime) -> Freshness:
    """The condition of a league's data at `now`."""
    play, today = _SeasonActivity(data, now), data.league.day(now)
    before = _SeasonActivity(data.previous, now) if data.previous else None
    found = Freshness(
        data.league,
        data.season,
        clubs=play.clubs,
        latest_result=max((match.date for match in data.matches if match.has_result), default=None),
        next_fixture=play.next_fixture,
        finished=play.finished,
        halted=play.halted,
        silent=play.silent,
        silent_since=data.contact.delivered_at if data.contact and play.silent else None,
        overdue=play.late,
        idle=play.unexplained,
        missing_season=data.league.season_of(today) if play.next_season_late else None,
        incomplete_season=data.season - 1 if before and (before.late or before.unexplained) else None,
        old_list=play.old_list,
        unsure_names=data.unsure_names,
    )
    seasons = found.missing_season or found.incomplete_season
    if found.silent or found.overdue or found.idle or seasons or found.old_list or found.unsure_names:
        return found
    if play.suspended:
        return found._replace(condition=Condition.SUSPENDED)
    if play.playing or (play.next_fixture and play.next_fixture <= today + COMING_WEEK):
        return found._replace(condition=Condition.CURRENT)
    if play.finished:
        return found._replace(condition=Condition.OVER)
    # Without a schedule, the next round is not listed until a few days before it. After the table's last match,
    # silence may as well be the season's end as a break.
    resting = play.next_fixture or (play.days_idle > COMING_WEEK and not play.table_is_over)
    return found._replace(condition=Condition.BREAK if resting else Condition.CURRENT)


class _SeasonActivity:
    """Works out whether a season is being played, suspended or finished."""

    def __init__(self, data: LeagueData, now: dt.datetime) -> None:
        self._data, self._now, self._today = data, now, data.league.day(now)
        self._contact = data.contact or Contact(None)
        self._regular = [match for match in data.matches if match.stage is not Stage.PLAYOFF]
        self._scheduled = [match for match in data.matches if match.status is Status.SCHEDULED]
        self._cancelled = [match for match in self._regular if match.status is Status.CANCELLED]
        self._results = sum(match.has_result for match in self._regular)
        deciding = data.matches if data.awaits_knockout else self._regular
        self._latest = max((match.date for match in deciding if match.has_result), default=None)
        self.clubs = len({club for match in self._regular for club in (match.home, match.away)})
        self._half_round = max(1, self.clubs // 4)
        self.next_fixture = min((match.date for match in self._scheduled if match.date >= self._today), default=None)
        self.days_idle = self._today - (self._latest or self._today)

    def _is_played_out(self, without_result: int, *, closed: bool = False) -> bool:
        """Whether the results, with so many other matches, make up the whole season."""
        settled, phases = self._results + without_result, self._data.rules.phases
        if self._data.table_is_final:
            return True
        if phases.follow_fixture_list and not phases.matches_per_club:
            return settled >= len(self._regular)
        return self._data.rules.is_played_out(self.clubs, settled, closed=closed)

    @cached_property
    def _missed(self) -> list[Match]:
        """The matches whose day is long past, with no result. A cancelled one counts only if all the rest are too."""
        missed = [match for match in self._regular if not match.has_result and match.date < self._today - RESULT_DELAY]
        if self._data.rules.curtailed or self._is_played_out(len(self._cancelled)):
            return missed
        return [match for match in missed if match.status is not Status.CANCELLED]

    @cached_property
    def _awaits_new_dates(self) -> bool:
        """Whether the sources say of every match that is left that it was called off, which explains a long pause."""
        called_off = [match for match in self._regular if match.id in self._data.called_off]
        return self._data.rules.phases.are_known and self._is_played_out(len(self._cancelled) + len(called_off))

    @cached_property
    def playing(self) -> bool:
        """Whether a confirmed fixture is coming, or its result is not due yet."""
        first, last = self._today - RESULT_DELAY, self._today + COMING_WEEK
        return any(match.id in self._data.confirmed and first <= match.date <= last for match in self._scheduled)

    @cached_property
    def _answering(self) -> bool:
        """Whether a source of firm results delivers this season's file."""
        return _is_recent(self._contact.results_at, self._now)

    @cached_property
    def _working(self) -> bool:
        """Whether that source is also being updated. One that has stopped goes on serving its last fixture list."""
        ends = self._contact.list_ends
        return self._answering and not (ends and ends < self._today - RESULT_DELAY)

    @cached_property
    def _overdue(self) -> list[Match]:
        """The fixtures whose result should have come, whatever the reason why it has not."""
        overdue = [match for match in self._missed if match.status is Status.SCHEDULED]
        latest, suspended = self._latest or dt.date.min, self._data.last_suspended
        # Once play resumes the lost rounds are not late. They may get their new dates only a few at a time.
        if suspended and (self.playing or latest >= suspended):
            overdue = [match for match in overdue if match.date > suspended]
            if suspended > latest:  # until the first result, the old schedule may only have run on
                overdue = [match for match in overdue if match.id in self._data.confirmed]
        # A match or two are called off in most weeks of winter. It is a whole round that a source is late with.
        called_off = self._working or all(match.date <= latest for match in overdue)
        return [] if called_off and len(overdue) < self._half_round else overdue

    @cached_property
    def _rounds_unplayed(self) -> bool:
        """Whether the schedule has gone on without a result. A confirmed round was likely played, so is not counted."""
        confirmed = [match.date for match in self._overdue if match.id in self._data.confirmed]
        since = max([self._latest or dt.date.min, *confirmed])
        unplayed = [match for match in self._missed if match.date > since]
        if all(match.id in self._data.called_off for match in unplayed):  # as a few are in any spell of bad weather
            return len(unplayed) >= max(1, self.clubs // 2)
        return len(unplayed) >= self._half_round

    @cached_property
    def _idle(self) -> bool:
        """Whether the league has no match listed or awaited, and no result for longer than a break lasts."""
        if self._latest is None or self.next_fixture or self._overdue or self.playing:
            return False
        cancelled_days = [match.date for match in self._cancelled if match.date < self._today]
        last_reported = max([self._latest, *cancelled_days])
        return self._today > _break_ends(last_reported, self._data.earlier)

    @cached_property
    def _left_out(self) -> bool:
        """Whether the league is idle, and a working source's fixture list has no match of it."""
        return self._idle and self._working and _is_recent(self._contact.list_at, self._now)

    @cached_property
    def finished(self) -> bool:
        """Whether the season is over."""
        return self.table_is_over and not (self._data.is_list_open or self._data.awaits_knockout)

    @cached_property
    def table_is_over(self) -> bool:
        """Whether no match of the table is listed or known to be left."""
        data = self._data
        # Where a season was stopped early, its matches were cancelled long after their days had passed.
        cancelled = 0
        if not data.rules.curtailed:
            cancelled = sum(match.date <= self._today + COMING_WEEK for match in self._cancelled)
        if self._today > data.league.last_day(data.season):
            if data.rules.curtailed or self._is_played_out(len(self._cancelled)):
                return True
        elif not data.rules.phases.are_known and self._latest:
            # How many matches the groups have is not known, so the time of year has to tell.
            last = max(match.date for match in data.matches if match.has_result)
            ends = [days[-1] + years * YEAR for years, days in enumerate(data.earlier, start=1) if days]
            early = last < min(ends, default=last) - CALENDAR_DRIFT
            return self._is_played_out(cancelled) and not early and self._today - last > COMING_WEEK
        return self._is_played_out(cancelled, closed=self._idle)

    @cached_property
    def suspended(self) -> bool:
        """Whether play has stopped in mid-season, as shown by a source that still works."""
        if self.table_is_over or self.playing:
            return False
        latest, resumes = self._latest, self.next_fixture
        if self._rounds_unplayed:
            all_called_off = not self._overdue and resumes is None
            if self._working or all_called_off or self._data.rules.curtailed:
                return True
        if latest is None or self._overdue:
            return False
        if resumes:
            return _is_too_long(latest, resumes) and resumes > self._today + COMING_WEEK
        if self._data.rules.curtailed:
            return self.days_idle > SHORT_BREAK
        if self._awaits_new_dates:
            return False
        return self._left_out and (not _is_winter(latest) or _is_too_long(latest, self._today))

    @property
    def halted(self) -> bool:
        """Whether the league is suspended, or would be called so if its sources were known to be working."""
        stopped = self.unexplained or (self._rounds_unplayed and not self.table_is_over and not self.playing)
        return self.suspended or (self._answering and stopped)

    @property
    def late(self) -> list[Match]:
        return [] if self.table_is_over or self.suspended else self._overdue

    @property
    def unexplained(self) -> bool:
        if self.table_is_over:
            return self._idle and self._data.awaits_knockout
        return self._idle and not (self.suspended or self._left_out or self._awaits_new_dates)

    @property
    def silent(self) -> bool:
        if self._data.contact is None or _is_recent(self._contact.delivered_at, self._now):
            return False
        # A season's file appears only after its first matches, so until then "not published" is an answer.
        openings = [days[0] + years * YEAR for years, days in enumerate(self._data.earlier, start=1) if days]
        opening = self._latest is None and self._today <= max(openings, default=self._today) + RESULT_DELAY
        return not ((self.table_is_over or opening) and _is_recent(self._contact.not_yet_at, self._now))

    @property
    def next_season_late(self) -> bool:
        # Only its user knows whether such a league has another season.
        if self._data.league.scale is None and self._data.contact is None:
            return False
        end = self._data.league.last_day(self._data.season)
        opening = min(match.date for match in self._data.matches) + YEAR
        # A fixture list would show the opening round. Without one, a late start cannot be told from missing results.
        unlisted = self._data.contact is not None and not _is_recent(self._contact.list_at, self._now)
        due = max(end, min(opening, end + LATEST_OPENING)) + (RESULT_DELAY if unlisted else CALENDAR_DRIFT)
        return self._today > due and not self.playing

    @property
    def old_list(self) -> dt.date | None:
        ends = self._contact.list_ends
        behind = ends and self._latest and self._latest - ends >= RESULT_DELAY
        return ends if behind and not (self.table_is_over or self.playing) else None


def _is_recent(instant: dt.datetime | None, now: dt.datetime) -> bool:
    """Whether an instant is within the last day. One in the future was stored by a wrong clock, and is not."""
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
