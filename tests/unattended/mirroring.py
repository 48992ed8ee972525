"""Making one folder a copy of another, at the cost of what differs."""

import os
import shutil
from pathlib import Path


def mirror(source, target):
    """Make `target` hold what `source` does. A file whose size and time agree is taken to be the same.

    A copy gets its time last, so one that was interrupted is made again.
    """
    Path(target).mkdir(parents=True, exist_ok=True)
    wanted, present = _entries(source), _entries(target)
    for name, entry in list(present.items()):
        if name not in wanted or wanted[name].is_dir() != entry.is_dir():
            remove = shutil.rmtree if entry.is_dir() else os.unlink
            remove(present.pop(name))
    for name, entry in wanted.items():
        if entry.is_dir():
            mirror(entry, Path(target, name))
        elif name not in present or _stamp(present[name]) != _stamp(entry):
            shutil.copy2(entry, Path(target, name))


def _entries(folder):
    with os.scandir(folder) as entries:
        return {entry.name: entry for entry in entries}


def _stamp(entry):
    status = entry.stat()
    return status.st_size, status.st_mtime_ns
