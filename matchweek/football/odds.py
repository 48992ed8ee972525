"""Which bookmakers' odds are sound."""

from typing import TYPE_CHECKING, overload

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

# A book is the odds of every outcome of one bet, and its total is the sum of their inverses: 1 plus the bookmaker's
# margin. The oldest real books run to about 1.2, so a total outside this range means a mistyped price.
LOWEST_BOOK_TOTAL, HIGHEST_BOOK_TOTAL = 0.9, 1.35


@overload
def is_sound_book(total: float) -> bool: ...
@overload
def is_sound_book(total: "NDArray[np.float64]") -> "NDArray[np.bool_]": ...
def is_sound_book(total: "float | NDArray[np.float64]") -> "bool | NDArray[np.bool_]":
    """Whether a book with this sum of inverse odds is a real market. Takes a number or an array; NaN is unsound."""
    return (total > LOWEST_BOOK_TOTAL) & (total < HIGHEST_BOOK_TOTAL)
