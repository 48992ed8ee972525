"""Playing the daemon's part: a pass each week and its retries, and a note of what was seen of each."""

import datetime as dt
import json
import signal

from matchweek.tracker.ingest.intake import DISPUTE_PERIOD
from matchweek.tracker.runtime.schedule import PASS_INTERVAL, RETRY_INTERVAL
from tests.unattended import disk
from tests.unattended.archive import CUP, DAY, UK
from tests.unattended.faults import HOUR, WEEK, Kind, active
from tests.unattended.owner import Owner
from tests.unattended.replay import DEPLOY_FAULT, DEPLOYED, FORECASTS, LEAGUES, Pass

CLOCK_FAULTS = (Kind.FAST_CLOCK, Kind.SLOW_CLOCK)
# Just over the day after which silence makes the data stale.
LONGEST_WAIT_TO_RETRY = DAY + HOUR
# Not the view, which a pass that is killed during an upgrade has yet to make again.
_MATCHES = "FROM league_match WHERE league = ? AND NOT withdrawn"
RESULTS = f"SELECT count(*) {_MATCHES} AND home_goals IS NOT NULL AND stage != 'playoff'"
UNPLAYED = f"SELECT date {_MATCHES} AND status = 'scheduled'"
# What a pass logs when it meets a fault that no server of the test can count.
LOGGED = {Kind.MAIL_DOWN: "not sent", Kind.DEPLOYMENT: "the web host failed"}


class Daemon:
    """Runs one version's passes. It leaves out those that would only repeat the one before."""

    def __init__(self, replay, version, source, mail, log):
        self._replay, self._version, self._source, self._mail, self._log = replay, version, source, mail, log
        self._owner = Owner(replay, version)
        self._last_forecast = max((row[0] for seen in replay.passes for row in seen.forecasts), default=0)

    def run_week(self, week):
        now, end = week, week.astimezone(UK) + WEEK
        while now < end:
            self._owner.act(now)
            last = self.run_pass(now)
            planned = [time for time in self._planned_passes() if time > now]
            now = min([self._next_pass(last, end), *planned])

    def _planned_passes(self):
        """Yield the times of the passes between two Fridays that some faults need, however healthy the home is."""
        for fault in self._replay.faults:
            if fault.kind is Kind.RESTORE:
                yield fault.start
            elif fault.kind is Kind.OUTAGE and fault.length > WEEK:
                # Without this pass the home would enter the outage with a week of silence behind it.
                yield fault.start - PASS_INTERVAL

    def _clock_error(self, now):
        return sum((fault.error for fault in active(self._replay.faults, now, *CLOCK_FAULTS)), dt.timedelta())

    def _next_pass(self, last, end):
        """The true time of the next pass, if the last one failed or the clock jumps before `end`, and else `end`."""
        clock_faults = [fault for fault in self._replay.faults if fault.kind in CLOCK_FAULTS]
        jumps = sorted(time for fault in clock_faults for time in (fault.start, fault.end) if last.at < time < end)
        (finished, failures), *_ = self._replay.sql("SELECT finished_at, failures FROM pass ORDER BY id DESC LIMIT 1")
        if not jumps and finished and not json.loads(failures) and last.status >= 0:
            # A cup's file that contradicts the stored one is taken only after some days, so one pass more is kept.
            disputed = "are not among the" in last.output and last.at + 2 * DISPUTE_PERIOD < end
            return last.at + DISPUTE_PERIOD if disputed else end
        now, earliest = last.at, self._earliest_retry(last)
        while True:
            error = self._clock_error(now)
            due = max(now, self._version.next_pass(self._replay.home, now + error) - error, earliest)
            if not jumps or due < jumps[0]:
                return due
            now = jumps.pop(0)

    def _earliest_retry(self, last):
        """The time before which no pass follows. Once a retry has fared the same, the next waits for a change."""
        earliest = last.at + RETRY_INTERVAL if last.status else last.at
        outcomes = [(seen.faults, seen.status) for seen in self._replay.passes[-2:] if last.at - seen.at < 2 * DAY]
        if outcomes != [(last.faults, last.status)] * 2 or last.status < 0:
            return earliest
        changes = [time for fault in self._replay.faults for time in (fault.start, fault.end) if time > last.at]
        return max(earliest, min([last.at + LONGEST_WAIT_TO_RETRY, *changes]))

    def run_pass(self, now):
        """Run a pass at this true time, under the faults that are then in force, and return what was seen of it."""
        replay, source, mail = self._replay, self._source, self._mail
        faults = [fault for fault in active(replay.faults, now) if fault.kind is not Kind.READER]
        source.now, source.heartbeats, mail.received = now, 0, []
        mail.set_running(not active(faults, now, Kind.MAIL_DOWN))
        mail.slowness = next(iter(active(faults, now, Kind.SLOW_MAIL)), None)
        (replay.files / DEPLOY_FAULT).write_text(
            next((fault.how for fault in active(faults, now, Kind.DEPLOYMENT)), "")
        )
        kill = next((fault for fault in active(faults, now, Kind.KILL) if not fault.hits), None)
        mail.on_message = self._version.kill_pass if kill and kill.how == "email" else lambda: None
        moment = kill and self._moment_of(kill)

        ended = self._version.run_pass(replay.home, now + self._clock_error(now), moment, bool(mail.slowness))

        killed = kill and ended.status == -signal.SIGKILL
        for fault in faults:
            is_logged = fault.kind in LOGGED and LOGGED[fault.kind] in ended.output
            fault.hits += bool(is_logged or fault.kind in CLOCK_FAULTS or (killed and fault is kill))
        cut_off = self._cut_off(kill, moment) if killed else None
        forecasts = replay.sql(f"{FORECASTS} WHERE id > ? ORDER BY id", self._last_forecast)
        self._last_forecast = forecasts[-1][0] if forecasts else self._last_forecast
        seen = Pass(
            *(now, self._version.is_todays, self._version.commit, faults, *ended),
            heartbeat=source.heartbeats > 0,
            emails=mail.received,
            forecasts=forecasts,
            # With a wrong clock, a pass is right to publish nothing.
            listed=set() if self._clock_error(now) else source.coming_fixtures(),
            results={league: replay.sql(RESULTS, league)[0][0] for league in LEAGUES},
            cup_fixtures=[dt.date.fromisoformat(day) for (day,) in replay.sql(UNPLAYED, CUP)],
            delivered_at=max(source.delivered.values()),
            cut_off=cut_off,
            undeployed=len(disk.differing_files(replay.home / "site", replay.files / DEPLOYED, shallow=True)),
        )
        replay.passes.append(seen)
        with self._log.open("a", encoding="utf-8") as log:
            log.write(str(seen))
        return seen

    def _moment_of(self, kill):
        """The arguments of `kill_at` for a fault, or None if it is the mail server that kills."""
        # Each size is odd, so that no file of whole pages has it by chance.
        in_log = int(40_000 * 30**kill.share) | 1
        # A backup first copies the rows that it keeps, which are over an eighth of the database.
        in_database = int((0.02 + 0.1 * kill.share) * (self._replay.home / "matchweek.db").stat().st_size) | 1
        nth_file = 2 + int(20 * kill.share)
        return {
            "commit": ("sqlite3.connect", "matchweek.db", 1, in_log),
            "migration": ("os.rename", "before-upgrade", 1, in_log),
            "backup": ("sqlite3.connect", ".partial", 1, in_database),
            "page": ("open", "drafts/", nth_file, 101),
            "site": ("os.rename", "drafts/", nth_file, None),
        }.get(kill.how)

    def _cut_off(self, kill, moment):
        """What a killed pass was writing, going by what it has left on disk. None if nothing shows it."""
        home = self._replay.home
        if kill.how == "email":
            (message,) = self._mail.received
            week = message.message_id.split(".")[1]
            sql = "SELECT 1 FROM delivery WHERE week = ? AND reader = ? AND error IS NULL"
            return None if self._replay.sql(sql, week, message.reader) else "an email, sent but not recorded"
        if kill.how == "site":
            return "the site, partly replaced" if any(home.glob("site/.*drafts/*")) else None
        torn = {
            "*.db-wal": "the migration" if kill.how == "migration" else "a commit",
            "backups/.*.partial*": "a backup",
            "site/.*drafts/*": "a page",
        }
        for files, write in torn.items():
            if any(file.stat().st_size == moment[-1] for file in home.glob(files)):
                return f"{write}, cut at the chosen byte"
        return None
