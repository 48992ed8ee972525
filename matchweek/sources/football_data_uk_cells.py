"""The optional columns of football-data.co.uk: match statistics and odds."""

import statistics
from collections.abc import Collection, Sequence
from functools import lru_cache
from typing import NamedTuple

from matchweek.football.odds import is_sound_book
from matchweek.football.records import NO_PRICES, NO_STATS, Prices, Stats
from matchweek.sources.spreadsheet import Block, Header, number

STATS = {
    **{"home_shots": "hs", "away_shots": "as", "home_on_target": "hst", "away_on_target": "ast"},
    **{"home_corners": "hc", "away_corners": "ac", "home_reds": "hr", "away_reds": "ar"},
    **{"home_xg": "hxg", "away_xg": "axg"},
}
MAX_STAT, MAX_ODDS = 99, 1000

Columns = tuple[str, ...]
Book = tuple[float, ...]  # the odds on each outcome of one bet; empty if there are none


def _outcomes(*bookmakers: str) -> list[Columns]:
    return [(f"{each}h", f"{each}d", f"{each}a") for each in bookmakers]


def _totals(*bookmakers: str) -> list[Columns]:
    return [(f"{each}>2.5", f"{each}<2.5") for each in bookmakers]


class Market(NamedTuple):
    """Where to find one set of prices: the first of these columns that hold a sound book."""

    outcomes: Sequence[Columns]
    totals: Sequence[Columns]


AVERAGE = Market(_outcomes("avg", "bbav"), _totals("avg", "bbav", "b365", "gb"))
BET365 = Market(_outcomes("b365"), _totals("b365"))
# Pinnacle's are the only closing prices before 2019, but went stale in 2025.
CLOSING = Market(_outcomes("avgc", "psc", "b365c"), _totals("avgc", "b365c"))
# Their mean stands in for the market's average in the seasons before the site gave one.
BOOKMAKERS = _outcomes("b365", "bw", "bv", "gb", "iw", "lb", "sb", "sj", "so", "sy", "vc", "wh", "p")


class Figures(NamedTuple):
    stats: Stats
    odds: Prices
    bet365: Prices
    closing: Prices
    bookmakers: int | None  # as in a claim


def has_odds(header: Header) -> bool:
    return any(header.keys() >= set(book) for book in (*AVERAGE.outcomes, *CLOSING.outcomes, *BOOKMAKERS))


class OptionalCells:
    """Reads them from a block of rows. A bad cell counts as empty, and is kept in `bad`."""

    def __init__(self, block: Block, taken: Collection[int]) -> None:
        """`taken` are the places of the columns that mean something else in this file."""
        self._block = block
        self._places = {name: place for name, place in block.header.items() if place not in taken}
        self.bad: dict[int, dict[str, str]] = {}  # by line and column

    def read(self) -> list[Figures]:
        """Each row's figures."""
        averages = self._first(AVERAGE.outcomes)
        bookmakers: list[int | None] = [None] * len(averages)
        if lacking := [row for row, book in enumerate(averages) if not book]:
            singles = [self._books(columns, lacking) for columns in self._present(BOOKMAKERS)]
            for row, *offered in zip(lacking, *singles, strict=True):
                books = [book for book in offered if book]
                averages[row] = tuple(round(statistics.fmean(odds), 3) for odds in zip(*books, strict=True))
                bookmakers[row] = len(books)
        odds = map(_prices, averages, self._first(AVERAGE.totals))
        bet365, closing = (
            map(_prices, self._first(each.outcomes), self._first(each.totals)) for each in (BET365, CLOSING)
        )
        return list(map(Figures, self._stats(), odds, bet365, closing, bookmakers))

    def _stats(self) -> list[Stats]:
        every_row = range(len(self._block.rows))
        if self._places.keys().isdisjoint(STATS.values()):
            return [NO_STATS] * len(every_row)
        columns = (self._numbers(STATS[name], every_row, MAX_STAT, whole="xg" not in name) for name in Stats._fields)
        return list(map(Stats._make, zip(*columns, strict=True)))

    def _present(self, choices: Sequence[Columns]) -> list[Columns]:
        return [columns for columns in choices if all(name in self._places for name in columns)]

    def _first(self, choices: Sequence[Columns]) -> list[Book]:
        """For each row, the first sound book among the choices."""
        found: list[Book] = [()] * len(self._block.rows)
        for columns in self._present(choices):
            lacking = [row for row, book in enumerate(found) if not book]
            for row, book in zip(lacking, self._books(columns, lacking), strict=True):
                found[row] = book
        return found

    def _books(self, columns: Columns, rows: Sequence[int]) -> list[Book]:
        # The source also writes 0 for a price not offered.
        odds = [[price or 0.0 for price in self._numbers(name, rows, MAX_ODDS)] for name in columns]
        chances = [[1 / price if price > 1 else _NO_PRICE for price in column] for column in odds]
        totals = map(sum, zip(*chances, strict=True))
        return [
            book if is_sound_book(total) else () for book, total in zip(zip(*odds, strict=True), totals, strict=True)
        ]

    def _numbers(self, name: str, rows: Sequence[int], highest: int, *, whole: bool = False) -> list[float | None]:
        column = self._block.column(self._places.get(name))
        cells = column if len(rows) == len(column) else [column[row] for row in rows]
        values: dict[str, float | None] = {}
        bad = set()
        for cell in set(cells):
            try:
                values[cell] = _figure(cell, highest, whole)
            except ValueError:
                values[cell] = None
                bad.add(cell)
        for row in rows if bad else ():
            if column[row] in bad:
                self.bad.setdefault(self._block.lines[row], {})[name] = column[row].strip()
        return list(map(values.__getitem__, cells))


_NO_PRICE = float("nan")  # it makes a book's total unsound


@lru_cache(maxsize=16384)
def _figure(cell: str, highest: int, whole: bool) -> float | None:
    value = number(cell)
    if value is not None and not 0 <= value <= highest:
        raise ValueError(cell)
    return round(value) if whole and value is not None else value


def _prices(outcomes: Book, totals: Book) -> Prices:
    if not outcomes and not totals:
        return NO_PRICES
    return Prices._make((outcomes or (None, None, None)) + (totals or (None, None)))
