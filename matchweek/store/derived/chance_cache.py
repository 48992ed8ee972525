"""Chances that the network has worked out, kept in a file so that the next rendering need not load PyTorch."""

import io
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from sqlmodel import Session

from matchweek.store.derived.file_cache import FileCache

Chances = NDArray[np.float32]


class ChanceCache:
    """A `FileCache` of arrays."""

    def __init__(self, session: Session, name: str) -> None:
        self._files = FileCache(session, name)

    def get(self, inputs: str, work_out: Callable[[], NDArray[np.float64]]) -> Chances:
        """Return the chances kept for some inputs, or else those that `work_out` gives."""

        def as_file() -> bytes:
            file = io.BytesIO()
            np.save(file, work_out().astype(np.float32))
            return file.getvalue()

        chances: Chances = np.load(io.BytesIO(self._files.get(inputs, as_file)))
        return chances

    def save(self) -> None:
        self._files.save()
