"""Making backups, weekly or on request, and restoring one."""

import datetime as dt
import logging
import os
from pathlib import Path

from matchweek.errors import UsageError
from matchweek.report.text.wording import counted, listed
from matchweek.store.backup import files as backups
from matchweek.store.backup import restoring
from matchweek.tracker.runtime import departures
from matchweek.tracker.runtime.home import BEFORE_CLOCK_REPAIR, Home

log = logging.getLogger(__name__)

BACKUP_INTERVAL = dt.timedelta(days=7)
WEEKLY_KEPT = 4


def weekly_backups(home: Home) -> dict[dt.date, Path]:
    """The weekly backups by their day, oldest first."""
    files = sorted(home.backups.glob("weekly-[12][0-9][0-9][0-9]-[01][0-9]-[0-3][0-9].db"))
    return {dt.date.fromisoformat(file.stem.removeprefix("weekly-")): file for file in files}


def back_up_if_due(home: Home) -> None:
    """Make the week's backup and delete the surplus ones, except any with a live forecast that the new one lacks."""
    # Only the holder of the write lock makes these, so none is being written now.
    for prefix in ("weekly-", "before-upgrade-", BEFORE_CLOCK_REPAIR):
        backups.remove_unfinished(home.backups, prefix)
    today = home.today()
    earlier = weekly_backups(home)
    if not home.live or any(abs(today - day) < BACKUP_INTERVAL for day in earlier):
        return
    made = backups.back_up(home.database, home.settings_file, home.backups / f"weekly-{today}.db")
    log.info("Backed up to %s", made)
    # A backup that a wrong clock dated in the future is deleted first, or it would pass for the latest.
    for day in sorted(earlier, key=lambda day: (day < today, day))[: 1 - WEEKLY_KEPT]:
        if backups.is_covered(earlier[day], by=home.database):
            backups.remove(earlier[day])
        else:
            kept = earlier[day].replace(_unused(home.backups / f"kept-{day}.db"))
            log.warning("%s is damaged or has forecasts that the database lacks, so it is kept for good", kept)
    _remove_old_upgrade_copies(home)


def _remove_old_upgrade_copies(home: Home) -> None:
    """Delete the copies made before upgrades once all the weekly backups are later, unless one alone has a forecast."""
    weekly = weekly_backups(home).values()
    if len(weekly) < WEEKLY_KEPT:
        return
    oldest_weekly = min(file.stat().st_mtime for file in weekly)
    for copy in home.backups.glob("before-upgrade-from-*.db"):
        if copy.stat().st_mtime < oldest_weekly and backups.is_covered(copy, by=home.database):
            backups.remove(copy)
            log.info("Removed %s, which %d weekly backups have followed", copy, WEEKLY_KEPT)


def back_up(home: Home, target: Path | None = None) -> Path:
    """Back up the database and the settings to a new file. Like any reader, this does not wait for a pass."""
    name = f"matchweek-{home.now():%Y-%m-%d-%H%M%S}.db"
    if target is None or target.is_dir():
        target = _unused((target or home.backups) / name)
    elif target.exists():
        raise UsageError(f"{target} exists already; a backup replaces nothing")
    with home.read():
        return backups.back_up(home.database, home.settings_file, target)


def restore(home: Home, given: Path) -> list[str]:
    """Put a backup in the database's place, and return what was done as lines for the user.

    A relative path is looked for from the working folder, then the home, then its backups.
    """
    backup = next((path for path in (given, home.path / given, home.backups / given) if path.is_file()), None)
    if backup is None:
        known = ", ".join(file.name for file in home.backup_files())
        raise UsageError(f"{given} is not a file" + (f". {home.backups} has {known}" if known else ""))
    with home.exclusive():
        replaced = _unused(home.backups / f"replaced-{home.now():%Y-%m-%d-%H%M%S}.db")
        # What a wrong clock published was removed on purpose, and must not come back.
        others = [file for file in home.backup_files() if not file.name.startswith(BEFORE_CLOCK_REPAIR)]
        restored = restoring.restore(home.database, backup, others, replaced)
        departures.erase_again(home)
        home.record_file_state()
        lines = [f"Restored {backup}." + (f" The database it replaced is now {replaced}" if replaced.exists() else "")]
        for file, kept in restored.salvaged.items():
            salvaged = [counted(count, noun) for noun, count in kept.counts.items()]
            if salvaged:
                lines.append(f"Kept {listed(salvaged)} from {file.name}.")
            undone = [counted(count, str(kind)) for kind, count in kept.undone.items()]
            if undone:
                lines.append(f"Left out {listed(undone)} that you have undone or replaced, as {file.name} records.")
            if kept.unreadable:
                lines.append(f"The {listed(kept.unreadable)} in {file.name} could not be read.")
        return lines + _restore_settings(home, restored.settings)


def _restore_settings(home: Home, content: bytes | None) -> list[str]:
    """Restore the settings file if it is missing, and return lines for the user.

    Present settings are never replaced, since older ones could send email to a reader who has left.
    """
    present = home.settings_file.read_bytes() if home.settings_file.exists() else b""
    if not content or content == present:
        return []
    target = _unused(home.backups / "settings-from-backup.toml") if present else home.settings_file
    with open(target, "wb", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
        file.write(content)
    if present:
        return [f"Your settings are unchanged. The backup's differ, and are now in {target}"]
    return [f"Restored the settings to {target}"]


def _unused(path: Path) -> Path:
    """The path, with "+" added to its name until no such file exists."""
    while path.exists():
        path = path.with_stem(path.stem + "+")
    return path
