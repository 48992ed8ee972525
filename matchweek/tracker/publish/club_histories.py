"""Every club's results and Elo ratings over the years, from the record book."""

import datetime as dt
from collections.abc import Mapping

import numpy as np
from sqlmodel import Session

from matchweek.football.competitions import Competition
from matchweek.football.season.rules import Regulations
from matchweek.ratings.arrays import Ints, take
from matchweek.report.contents.elo_points import EloPoints
from matchweek.report.site.directory import ClubHistory, Ending, HomeResults
from matchweek.store import late_endings
from matchweek.store.derived.rating_years import Packed
from matchweek.store.late_endings import LateEnding
from matchweek.store.remembering import remembered
from matchweek.tracker.query.record_book import ClubMatches, RecordBook


class ClubHistories:
    """The matches that had been played by some moment, with their clubs' Elo on the European scale."""

    def __init__(self, session: Session, regulations: Regulations, now: dt.datetime) -> None:
        book = RecordBook(session, regulations, now)
        self._competitions = list(regulations.catalogue.values())  # by the `league` of a row
        self._ids = tuple(regulations.catalogue)
        played = book.played(list(book.first_seasons))
        self._sides = ClubMatches.club_by_club(played)
        self._clubs = self._sides.own("clubs").astype(np.int64)
        self._days, self._elos = self._sides.of_match("day").astype(np.int64), self._sides.own("elo")

        late = [ending for ending in late_endings.known_at(session, now) if ending.league in self._ids]
        self._results = self._home_results(played, late)
        self._endings: dict[int, dict[int, Ending]] = {}  # by the home club, and then by day
        for match in sorted(late, key=lambda match: (match.day, match.match)):
            if match.extra_time or match.home_penalties is not None:
                ending = match.extra_time, match.home_penalties, match.away_penalties
                self._endings.setdefault(match.home, {})[match.day] = ending

    def _home_results(self, played: Packed, late: list[LateEnding]) -> HomeResults:
        """Return every result at the last whistle, club by club and then by date."""
        usual = played[~np.isin(played["id"], [match.match for match in late])]
        cells = [usual["id"], usual["league"], usual["season"], usual["day"], usual["clubs"], usual["goals"]]
        late_cells = [
            (
                *(match.match, self._ids.index(match.league), match.season, match.day),
                *(match.home, match.away, match.home_goals, match.away_goals),
            )
            for match in late
        ]
        table = np.vstack([np.column_stack(cells), *late_cells]).astype(np.int64)
        results = HomeResults(*np.ascontiguousarray(table.T))
        return take(results, np.lexsort((results.id, results.day, results.home)))

    def points(self, club: int, names: Mapping[int, str]) -> EloPoints:
        """Return a club's Elo after each of its matches. `names` has the clubs' by id."""
        rows = slice(*np.searchsorted(self._clubs, [club, club + 1]))
        sides = self._sides.only(rows)
        numbers, league_numbers = np.unique(sides.of_match("league"), return_inverse=True)
        return EloPoints(
            days=self._days[rows],
            elos=self._elos[rows],
            gains=sides.own("gain").astype(np.float64),
            matches=sides.of_match("id").astype(np.int64),
            league_numbers=league_numbers,
            seasons=sides.of_match("season").astype(np.int64),
            venues=sides.venues,
            opponents=np.array(list(map(names.get, sides.opponents("clubs").tolist())), object),
            goals=np.column_stack([sides.own("goals"), sides.opponents("goals")]).astype(np.int64),
            competitions=[self._competitions[number] for number in numbers.tolist()],
        )

    def between(self, club: int, first: dt.date, end: dt.date) -> ClubHistory:
        """Return a club's ratings and home results from one day until the eve of another."""
        days = first.toordinal(), end.toordinal()
        rated = _rows_of(self._clubs, self._days, club, days)
        results = take(self._results, _rows_of(self._results.home, self._results.day, club, days))
        endings = {day: ending for day, ending in self._endings.get(club, {}).items() if days[0] <= day < days[1]}
        return ClubHistory(self._days[rated], self._elos[rated], results, self._ids, endings)

    def cup_seasons(self) -> dict[Competition, list[int]]:
        """Return the seasons of each cup in which it has a result, in order."""
        found = {}
        for number, competition in enumerate(self._competitions):
            if competition.is_cup:
                found[competition] = np.unique(self._results.season[self._results.league == number]).tolist()
        return {cup: seasons for cup, seasons in found.items() if seasons}


@remembered
def club_histories(session: Session, regulations: Regulations, now: dt.datetime) -> ClubHistories:
    """Return the histories that every language of a site shares."""
    return ClubHistories(session, regulations, now)


def _rows_of(clubs: Ints, days: Ints, club: int, wanted: tuple[int, int]) -> slice:
    """Return a club's rows from one day until the eve of another, among rows that are club by club and by day."""
    start, stop = clubs.searchsorted([club, club + 1])
    first, end = days[start:stop].searchsorted(wanted)
    return slice(start + first, start + end)
