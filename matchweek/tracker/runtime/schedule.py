"""When the next pass is due. It follows from stored state, so a restart, a sleep or a clock change loses nothing."""

import datetime as dt

from matchweek.store import journal
from matchweek.tracker.runtime.home import Home

# The sources change a few times a week; this keeps results and odds within hours of them, at some twenty requests.
EVERY = dt.timedelta(hours=4)
# After a failure, and doubling with each further one up to the usual interval.
RETRY = dt.timedelta(minutes=15)


def next_pass(home: Home) -> dt.datetime:
    now = home.now()
    if home.database.revision() is None:
        return now
    with home.read() as session:
        recent = journal.passes(session, 6)
    if not recent or recent[0].started_at > now:  # the second: the clock has been put back
        return now
    last = recent[0].started_at
    if (
        home.live
        and home.settings_file.exists()
        and last.timestamp() < home.settings_file.stat().st_mtime <= now.timestamp()
    ):
        return now
    failed = next((n for n, each in enumerate(recent) if each.finished_at and not each.failures), len(recent))
    wait = min(EVERY, RETRY * 2 ** (failed - 1)) if failed else EVERY
    return min(last + wait, home.settings.report.next_slot(last, home.settings.timezone))
