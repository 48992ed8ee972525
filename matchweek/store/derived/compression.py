"""Arrays as compressed blobs, from which they come back to the last bit."""

import math
from typing import Any

import numpy as np
import zstandard
from numpy.typing import DTypeLike, NDArray


def compress(array: NDArray[Any]) -> bytes:
    """Return a blob of an array whose first axis is its rows. It must have a row.

    The bytes are put in order of their place in a number, then of its column, and then of its row. So the exponents
    and high digits, which are much alike, are compressed apart from the low digits, which are noise.
    """
    by_row = np.ascontiguousarray(array).view(np.uint8).reshape(len(array), -1, array.itemsize)
    compressor = zstandard.ZstdCompressor().compressobj(size=array.nbytes)
    parts = []
    for same_place in np.ascontiguousarray(by_row.T):
        parts.append(compressor.compress(same_place.data))
        parts.append(compressor.flush(zstandard.COMPRESSOBJ_FLUSH_BLOCK))
    return b"".join([*parts, compressor.flush()])


def decompress(blob: bytes, dtype: DTypeLike, row_shape: tuple[int, ...] = ()) -> NDArray[Any]:
    """Return the array in a blob, given its type and the shape of one of its rows."""
    by_place = np.frombuffer(zstandard.decompress(blob), np.uint8)
    by_place = by_place.reshape(np.dtype(dtype).itemsize, math.prod(row_shape), -1)
    # Two steps are four times as fast as turning all three axes round at once.
    by_column = by_place.swapaxes(0, 1).reshape(-1, by_place.shape[2])
    by_row = by_column.T.copy()
    return by_row.view(dtype).reshape(-1, *row_shape)
