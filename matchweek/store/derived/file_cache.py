"""What took time to work out, such as past seasons' final tables or an issue's pictures, kept for the next time."""

import hashlib
import zipfile
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from sqlmodel import Session

from matchweek.jobs import Runner, in_turn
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
        return self.get_all({inputs: work_out})[0]

    def get_all(self, jobs: Mapping[str, Callable[[], bytes]], run: Runner[bytes] = in_turn) -> list[bytes]:
        """Return the file for each of several inputs, in order. `run` does the jobs of those that are not kept."""
        by_key = {hashlib.sha256(inputs.encode()).hexdigest(): job for inputs, job in jobs.items()}
        self._used |= {key: self._kept[key] for key in by_key if key in self._kept}
        missing = {key: job for key, job in by_key.items() if key not in self._used}
        self._used |= zip(missing, run(list(missing.values())), strict=True)
        return [self._used[key] for key in by_key]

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
