"""Bookmakers' prices as probabilities."""

from collections.abc import Iterable
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from matchweek.football.odds import is_sound_book
from matchweek.football.records import Prices

Floats = NDArray[np.float64]


def _book_totals(cells: Floats) -> Floats:
    """In each cell, the sum over its book. A matrix product would round differently with the number of rows."""
    home, draw, away, over, under = cells.T
    return np.array([home + draw + away] * 3 + [over + under] * 2).T


def implied_table(prices: Iterable[Prices]) -> Floats:
    """A row of home, draw, away, over and under for each set of prices, with NaN where there is no sound book.

    Margins are removed by the power method: (1 / odds) ** k, with k such that a book sums to 1. Bookmakers put more
    of their margin on long shots, which dividing by the sum would leave in.
    """
    odds = np.array(list(chain.from_iterable(prices)), float).reshape(-1, len(Prices._fields))
    shares = 1 / np.where(odds > 1, odds, np.nan)
    shares = np.where(is_sound_book(_book_totals(shares)), shares, np.nan)
    for _ in range(3):  # Newton's method on the log of the sum, which is nearly linear in k
        books, logs = _book_totals(shares), np.log(shares)
        shares *= np.exp(-logs * books * np.log(books) / _book_totals(shares * logs))
    return shares / _book_totals(shares)


def implied(prices: Prices) -> tuple[float, float, float] | None:
    """The chances of a home win, a draw and an away win."""
    home, draw, away, _, _ = implied_table([prices])[0].tolist()
    return None if np.isnan(home) else (home, draw, away)
