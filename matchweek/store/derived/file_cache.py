"""Texts that took time to work out, such as past seasons' final tables, kept in a file for the next rendering."""

import hashlib
import zipfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from sqlmodel import Session

from matchweek.store.derived import model_cache


class TextCache:
    """Texts, each under a hash of all that it was worked out from."""

    def __init__(self, session: Session, name: str) -> None:
        self._path = model_cache.folder(session) / f"{name}.zip"
        self._kept = _read(self._path)
        self._used: dict[str, bytes] = {}

    def get(self, inputs: str, work_out: Callable[[], str]) -> str:
        """Return the text kept for some inputs, or else the one that `work_out` gives."""
        key = hashlib.sha256(inputs.encode()).hexdigest()
        self._used[key] = self._kept[key] if key in self._kept else work_out().encode()
        return self._used[key].decode()

    def save(self) -> None:
        """Keep the texts that were asked for in place of the old ones, if any of them is new."""
        if self._used.keys() <= self._kept.keys():
            return
        with suppress(OSError):  # they can always be worked out again
            self._path.parent.mkdir(exist_ok=True)
            with zipfile.ZipFile(self._path, "w") as file:
                for key, text in self._used.items():
                    file.writestr(key, text)


def _read(path: Path) -> dict[str, bytes]:
    """Return a file's texts, or none if it is missing or damaged, which its checksums show."""
    try:
        with zipfile.ZipFile(path) as file:
            return {key: file.read(key) for key in file.namelist()}
    except (OSError, ValueError, EOFError, RuntimeError, zipfile.BadZipFile):
        return {}
