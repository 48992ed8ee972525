"""What the last write learnt of the site's files, so that the next need neither read nor make an unchanged one."""

import hashlib
import json
import stat
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from matchweek.dependencies import SITE


class KnownFile(NamedTuple):
    hash: str  # of its content
    stamp: str  # its size and times, which change whenever it is written
    inputs: str | None  # if it was deferred


class KnownFiles:
    """The hashes of a site's files. They are kept in the file `cache`, which may be lost at any time."""

    def __init__(self, site: Path, cache: Path | None = None) -> None:
        self._site, self._cache = site, cache
        self._known = _read(cache) if cache else {}

    def hash_on_disk(self, name: str) -> str:
        """Return the hash of a plain file, or "" for a link, a folder or nothing."""
        stamp = self._stamp(name)
        if stamp is None:
            return ""
        known = self._known.get(name)
        if known is None or known.stamp != stamp:
            found = hash_of((self._site / name).read_bytes())
            known = self._known[name] = KnownFile(found, stamp, known.inputs if known and known.hash == found else None)
        return known.hash

    def hash_from(self, name: str, inputs: str | None) -> str | None:
        """Return the hash of the file that was last made from these inputs, if one was."""
        known = self._known.get(name)
        return known.hash if inputs and known and known.inputs == inputs else None

    def add(self, name: str, content_hash: str, inputs: str | None) -> None:
        """Note what a file now holds, and what it was made from."""
        self._known[name] = KnownFile(content_hash, self._stamp(name) or "", inputs)

    def remove(self, name: str) -> None:
        self._known.pop(name, None)

    def save(self) -> None:
        if self._cache:
            with suppress(OSError):  # the files can always be made and read again
                self._cache.parent.mkdir(exist_ok=True)
                self._cache.write_text(json.dumps([SITE.fingerprint(), self._known]))

    def _stamp(self, name: str) -> str | None:
        try:
            state = (self._site / name).lstat()
        except OSError:
            return None
        return f"{state.st_size} {state.st_mtime_ns} {state.st_ctime_ns}" if stat.S_ISREG(state.st_mode) else None


def hash_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _read(cache: Path) -> dict[str, KnownFile]:
    """Return the files in a cache, or none if it is missing, damaged or by other code."""
    try:
        code, files = json.loads(cache.read_bytes())
        return {name: KnownFile(*fields) for name, fields in files.items()} if code == SITE.fingerprint() else {}
    except (OSError, ValueError, TypeError, AttributeError):
        return {}
