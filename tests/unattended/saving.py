"""Saving a replay's files and record together, so that it can go on after being killed at any instant.

There are two copies of the files. A save updates the one that is not in use, and then replaces the record, which names
the copy that belongs to it.
"""

import fcntl
import pickle
import shutil
import time
from contextlib import contextmanager

from tests.unattended.mirroring import mirror

# A pass that has outlived its replay ends within this time.
LOCK_WAIT_SECONDS = 120


class FolderError(Exception):
    """The folder cannot be used for this replay."""


class Saves:
    """The saves in a folder. `choices` describes the replay, and a folder that was made with others is refused."""

    def __init__(self, folder, choices):
        self._folder, self._choices = folder, choices
        self._record_file = folder / "saved" / "record.pickle"
        self._lock_file = folder / "replay.lock"

    @contextmanager
    def locked(self, wait_seconds=LOCK_WAIT_SECONDS):
        """Hold the folder, and yield the lock's descriptor. A process that inherits it holds the folder too."""
        self._folder.mkdir(parents=True, exist_ok=True)
        if any(self._folder.iterdir()) and not self._lock_file.exists():
            raise FolderError(f"{self._folder} has files that are no replay's. Name an empty folder")
        deadline = time.monotonic() + wait_seconds
        with self._lock_file.open("a") as lock:
            while not _try_to_lock(lock):
                if time.monotonic() > deadline:
                    raise FolderError(f"another replay is running in {self._folder}")
                time.sleep(0.05)
            yield lock.fileno()

    def save(self, files, record):
        """Save the folder `files` and a record, in place of the last save."""
        last = self._last()
        number = last["number"] + 1 if last else 0
        mirror(files, self._copy(number))
        draft = self._record_file.with_suffix(".draft")
        draft.write_bytes(pickle.dumps({"choices": self._choices, "number": number, "record": pickle.dumps(record)}))
        draft.replace(self._record_file)

    def load(self, files):
        """Make the folder `files` as it was last saved, and return the record. With no save, remove it and return None.

        It needs no lock: if the replay saves meanwhile, that save is loaded.
        """
        while last := self._last():
            try:
                mirror(self._copy(last["number"]), files)
            except FileNotFoundError:
                if self._last() == last:
                    raise
            if self._last() == last:
                return pickle.loads(last["record"])
            shutil.rmtree(files)
        shutil.rmtree(files, ignore_errors=True)
        return None

    def _copy(self, number):
        return self._record_file.with_name(str(number % 2))

    def _last(self):
        if not self._record_file.exists():
            return None
        last = pickle.loads(self._record_file.read_bytes())
        if last["choices"] != self._choices:
            raise FolderError(
                f"{self._folder} holds a replay of {last['choices']}, not of {self._choices}. "
                "Choose the same, or name another folder"
            )
        return last


def _try_to_lock(file):
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
