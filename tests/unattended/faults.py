"""The faults of a replay, drawn from a seed. Every season gets nearly every kind, in weeks chosen at random."""

import datetime as dt
import random
from dataclasses import dataclass
from enum import StrEnum

from tests.unattended import postponements
from tests.unattended.archive import DAY, UK, cup_path
from tests.unattended.mail import DELAYS

MINUTE, HOUR, WEEK = dt.timedelta(minutes=1), dt.timedelta(hours=1), 7 * DAY
EVERYTHING = ""  # a part of every path
SOURCES = ("football-data-uk", "openfootball")
FILES = ("E0.csv", "E1.csv", "fixtures.csv", "en.1.json", "en.2.json", "cl.txt")
# The last weeks have no fault, so that the sources have put right all that they got wrong.
CALM_WEEKS = 4
LONG_OUTAGE_SEASON = 2021
# The pass after a restore takes nearly as long as a first one.
SEASONS_PER_RESTORE = 4


class Kind(StrEnum):
    OUTAGE = "outage"
    STANDSTILL = "source not updated"
    TRUNCATED = "truncated file"
    WRONG_FILE = "wrong file"
    REVISED_SCORE = "revised score"
    KILL = "SIGKILL"
    FAST_CLOCK = "clock ahead"
    SLOW_CLOCK = "clock behind"
    MAIL_DOWN = "mail server down"
    SLOW_MAIL = "slow mail server"
    POSTPONEMENTS = "postponements of spring 2020"
    CUP_STALL = "cup's file not updated"
    DEPLOYMENT = "failing deployment"
    READER = "reader for a while"
    RESTORE = "restore into an empty home"


@dataclass
class Fault:
    kind: Kind
    start: dt.datetime
    length: dt.timedelta
    how: str = ""  # its form, or the address of a reader
    where: str = EVERYTHING  # a part of the paths that it affects
    share: float = 0.0  # from 0 to 1: where a file is cut, which score is wrong, or how far a write gets
    error: dt.timedelta = dt.timedelta()  # of the machine's clock
    hits: int = 0  # how often a pass met it

    @property
    def end(self):
        return self.start + self.length

    def __str__(self):
        details = " ".join(str(each) for each in (self.how, self.where, self.error) if each)
        return f"{self.kind} ({details}) from {self.start:%Y-%m-%d %H:%M} for {self.length}"


def active(faults, now, *kinds):
    return [fault for fault in faults if fault.start <= now < fault.end and (not kinds or fault.kind in kinds)]


def draw(seed, archive, seasons, weeks, upgrade):
    """The faults for these seasons. `weeks` has the time of each weekly pass, and `upgrade` is one of them."""
    faults = [Fault(Kind.KILL, upgrade, WEEK, "migration", share=random.Random(seed).random())]
    for season in seasons:
        chance = random.Random(f"{seed} {season}")
        # In summer there is little for a fault to harm.
        opening = min(archive.match_days(season, "E1"))
        in_season = [week for week in weeks[1:-CALM_WEEKS] if opening - WEEK < week.date() < opening + 42 * WEEK]
        # While play is stopped no file changes, so a fault in one would harm nothing.
        in_season = [week for week in in_season if not postponements.STOP <= week.date() < postponements.NEW_CUP_DATES]
        faults += _of_season(chance, in_season, with_long_outage=season == LONG_OUTAGE_SEASON)
        if (archive.folder / cup_path(season, "el")).exists() and season % 2 == 0:
            # The first copy that has results is another cup's.
            start = _midnight(archive.files[cup_path(season)].appears)
            faults.append(Fault(Kind.WRONG_FILE, start, 6 * WEEK, "another competition", cup_path(season)))
        faults.append(_cup_stall(chance, archive, season, in_season))
        after_upgrade = [week for week in in_season if week > upgrade]
        faults += _of_mail_and_deployment(chance, after_upgrade)
        faults += _of_readers(chance, season, after_upgrade)
        if season in seasons[::SEASONS_PER_RESTORE]:
            # On a Sunday, so that the next pass finds an issue that has been sent already.
            faults.append(Fault(Kind.RESTORE, chance.choice(after_upgrade) + 2 * DAY, MINUTE))
    if postponements.SEASON in seasons:
        stop = _midnight(postponements.STOP)
        faults.append(Fault(Kind.POSTPONEMENTS, stop, _midnight(postponements.NEW_CUP_DATES) - stop))
    return sorted(faults, key=lambda fault: fault.start)


def _midnight(day):
    return dt.datetime.combine(day, dt.time(), UK).astimezone(dt.UTC)


def _cup_stall(chance, archive, season, weeks):
    """A stall in the cup's first phase, after the weeks in which its file may be another cup's."""
    earliest = archive.files[cup_path(season)].appears + 7 * WEEK
    starts = [week for week in weeks if week.date() >= earliest]
    return Fault(Kind.CUP_STALL, chance.choice(starts[:2]), 25 * DAY, where=cup_path(season))


def _of_mail_and_deployment(chance, weeks):
    for how in DELAYS:
        yield Fault(Kind.SLOW_MAIL, chance.choice(weeks), chance.choice((10 * MINUTE, 3 * HOUR)), how)
    for how in ("refused", "front page lost"):
        yield Fault(Kind.DEPLOYMENT, chance.choice(weeks), chance.choice((10 * MINUTE, 20 * HOUR)), how)


def _of_readers(chance, season, weeks):
    """Yield the spells of two readers. One stays into the next season, and the other leaves and comes back."""
    joins, leaves, returns, leaves_again = sorted(chance.sample(weeks, 4))
    yield Fault(Kind.READER, joins, leaves - joins, f"returning-{season}@example.org")
    yield Fault(Kind.READER, returns, leaves_again - returns, f"returning-{season}@example.org")
    # Two hours short, so that it ends before that Friday's pass whether or not the clocks have changed.
    yield Fault(Kind.READER, chance.choice(weeks), 52 * WEEK - 2 * HOUR, f"staying-{season}@example.org")


def _of_season(chance, weeks, *, with_long_outage):
    def fault(kind, length, how="", where=EVERYTHING, **others):
        return Fault(kind, chance.choice(weeks), length, how, where, chance.random(), **others)

    def hours(most):
        return round(chance.uniform(10, 60 * most)) * MINUTE

    ways_down = ("HTTP 503", "HTTP 404", "no answer", "cut off")
    yield fault(Kind.OUTAGE, hours(4), chance.choice(ways_down), chance.choice(SOURCES))
    yield fault(Kind.OUTAGE, hours(chance.choice((4, 30))), chance.choice(ways_down))
    if with_long_outage:
        yield fault(Kind.OUTAGE, 8 * DAY, "HTTP 503")
    yield fault(Kind.STANDSTILL, 15 * DAY, where=chance.choice((EVERYTHING, EVERYTHING, *SOURCES)))
    for file in chance.sample(FILES, 4):
        yield fault(Kind.TRUNCATED, chance.choice((HOUR, 8 * DAY)), where=file)
    for how in ("another competition", "last season", "an old copy", "an error page", "empty"):
        yield fault(Kind.WRONG_FILE, chance.choice((HOUR, 8 * DAY)), how, chance.choice(FILES))
    for file in ("E0.csv", "E1.csv", "cl.txt"):
        yield fault(Kind.REVISED_SCORE, chance.randint(1, 3) * WEEK, where=file)
    for how in ("commit", "commit", "backup", "page", "site", "email"):
        yield fault(Kind.KILL, WEEK, how)
    for kind, sign in ((Kind.FAST_CLOCK, 1), (Kind.SLOW_CLOCK, -1)):
        jump = fault(kind, hours(2), error=sign * chance.choice((40 * MINUTE, 5 * HOUR, 3 * DAY, 40 * DAY, 400 * DAY)))
        jump.start += chance.choice((0, 1)) * HOUR  # before the week's pass, or after it
        yield jump
        if chance.random() < 0.5:  # then no source can show that the clock is wrong
            yield Fault(Kind.OUTAGE, jump.start, jump.length, "no answer")
    yield fault(Kind.MAIL_DOWN, hours(chance.choice((2, 20))))
