"""Running a replay in its folder, from its last saved week."""

import time

from tests.unattended import disk, timing
from tests.unattended.daemon import Daemon
from tests.unattended.mail import MailServer
from tests.unattended.mirroring import mirror
from tests.unattended.replay import UPGRADE_WEEK, plan
from tests.unattended.saving import Saves
from tests.unattended.source import Source
from tests.unattended.version import released_version, todays_version

# A save copies the whole database. This divides 52, so that there is one at the end of each year.
WEEKS_PER_SAVE = 4


def load(folder, files, real_files, choices):
    """The replay as it was last saved in `folder`, with a copy of its files in `files`. Without a save, a new one."""
    record = Saves(folder, str(choices)).load(files)
    replay = plan(files, real_files, choices)
    replay.record = record or replay.record
    return replay


def run(folder, real_files, choices, most_weeks=None):
    """Run the weeks that are left, or until `most_weeks` have been run in all. Their output goes to passes.log."""
    saves = Saves(folder, str(choices))
    with saves.locked() as lock:
        replay = load(folder, folder / "running", real_files, choices)
        record, log = replay.record, folder / "passes.log"
        last_week = len(replay.weeks[:most_weeks])
        log.write_text("".join(map(str, record.passes)), encoding="utf-8")
        source_port, mail_port = record.ports
        with (
            Source(replay.archive, record.faults, record.delivered, source_port) as source,
            MailServer(mail_port) as mail,
        ):
            record.ports = source.server_port, mail.port
            while record.weeks_run < last_week:
                upgraded = record.weeks_run >= UPGRADE_WEEK
                replay.write_settings(source, mail, upgraded=upgraded)
                version = todays_version(choices.quick, lock) if upgraded else released_version(folder, lock)
                with version:
                    daemon = Daemon(replay, version, source, mail, log)
                    _run_weeks(folder, replay, daemon, saves, last_week if upgraded else min(last_week, UPGRADE_WEEK))


def _run_weeks(folder, replay, daemon, saves, last_week):
    record = replay.record
    counted_until = time.process_time()
    while record.weeks_run < last_week:
        if record.weeks_run in timing.starting_weeks(replay):
            mirror(replay.home, timing.kept_home(folder, record.weeks_run))
        daemon.run_week(replay.weeks[record.weeks_run])
        record.weeks_run += 1
        if record.weeks_run % WEEKS_PER_SAVE == 0 or record.weeks_run == last_week:
            record.disk[record.weeks_run] = disk.bytes_by_part(replay.home)
            now = time.process_time()
            record.own_cpu_seconds += now - counted_until
            counted_until = now
            started = time.monotonic()
            saves.save(replay.files, record)
            record.saving_seconds += time.monotonic() - started
