"""What took time to work out, such as past seasons' final tables or an issue's pictures, kept for the next time."""

import hashlib
import zipfile
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from sqlmodel import Session

from matchweek.store.derived import model_cache


class FileCache:
    """Small files, each under a hash of all that it was worked out from."""

    def __init__(self, session: Session, name: str) -> None:
        self._path = model_cache.folder(session) / f"{name}.zip"
        self._used: dict[str, bytes] = {}

    @cached_property
    def _kept(self) -> dict[str, bytes]:
        return _read(self._path)

    def get(self, inputs: str, work_out: Callable[[], bytes]) -> bytes:
        """Return the file kept for some inputs, or else the one that `work_out` gives."""
        key = hashlib.sha256(inputs.encode()).hexdigest()
        if key not in self._used:
            self._used[key] = self._kept[key] if key in self._kept else work_out()
        return self._used[key]

    def save(self) -> None:
        """Keep the files that were asked for in place of the old ones, if any of them is new."""
        if self._used.keys() <= self._kept.keys():
            return
        with suppress(OSError):  # they can always be worked out again
            self._path.parent.mkdir(exist_ok=True)
            with zipfile.ZipFile(self._path, "w") as archive:
                for key, content in self._used.items():
                    archive.writestr(key, content)


def _read(path: Path) -> dict[str, bytes]:
    """Return an archive's files, or none if it is missing or damaged, which its checksums show."""
    try:
        with zipfile.ZipFile(path) as archive:
            return {key: archive.read(key) for key in archive.namelist()}
    except (OSError, ValueError, EOFError, RuntimeError, zipfile.BadZipFile):
        return {}
