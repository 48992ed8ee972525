"""Playing the owner's part: keeping the list of readers, and moving to an empty home."""

import hashlib
import shutil

from tests.unattended.faults import Kind, active
from tests.unattended.replay import Command, Restore

LASTING_TABLES = (
    *("claim", "decision", "club", "forecast", "model", "season_outlook"),
    *("issue", "delivery", "reader", "signing_key"),
)


class Owner:
    def __init__(self, replay, version):
        self._replay, self._version = replay, version

    def act(self, now):
        """Run the commands that are due before a pass at this time."""
        self._change_readers(now)
        for fault in active(self._replay.faults, now, Kind.RESTORE):
            if not fault.hits:
                self._restore(now)
                fault.hits += 1

    def _change_readers(self, now):
        added = self._replay.record.added_readers
        wanted = {fault.how: fault for fault in active(self._replay.faults, now, Kind.READER)}
        for address, is_listed in added.items():
            if is_listed and address not in wanted:
                self._run(now, "readers", "remove", address)
                added[address] = False
        for address, fault in wanted.items():
            if not added.get(address):
                again = ["--again"] if address in added else []
                self._run(now, "readers", "add", address, "--club", "Arsenal", *again)
                added[address] = True
                fault.hits += 1

    def _restore(self, now):
        """Make a backup, lose the whole home, and restore the backup in its place."""
        home, backup = self._replay.home, self._replay.files / "backup.db"
        self._run(now, "backup", str(backup))
        sizes = backup.stat().st_size, (home / "matchweek.db").stat().st_size
        before = self._lasting_contents()
        shutil.rmtree(home)
        self._run(now, "restore", str(backup))
        self._replay.record.restores.append(Restore(now, *sizes, before, self._lasting_contents()))
        backup.unlink()

    def _lasting_contents(self):
        rows = {table: self._replay.sql(f"SELECT * FROM {table}") for table in LASTING_TABLES}
        rows["settings"] = (self._replay.home / "matchweek.toml").read_text().splitlines()
        return {name: (len(found), _digest(found)) for name, found in rows.items()}

    def _run(self, now, *arguments):
        ended = self._version.run_command(self._replay.home, now, arguments)
        self._replay.record.commands.append(Command(now, arguments, *ended))


def _digest(rows):
    """A hash of rows that does not depend on their order."""
    digests = sorted(hashlib.sha256(repr(row).encode()).digest() for row in rows)
    return hashlib.sha256(b"".join(digests)).hexdigest()
