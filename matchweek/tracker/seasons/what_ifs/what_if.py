"""What-ifs: finding the coming match that each assumed result is of."""

import datetime as dt
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from sqlmodel import Session

from matchweek.errors import NoSeasonOddsError, UsageError
from matchweek.football.season.bands import Band
from matchweek.football.season.rulings import LeagueSeason
from matchweek.football.season.tables import SeasonState
from matchweek.language import ENGLISH, _
from matchweek.report.text.wording import listed, short_date, translated_club
from matchweek.simulation.assumed_results import AssumedResult
from matchweek.simulation.clinching.days import listed_days
from matchweek.store import clubs, matches
from matchweek.tracker.query import lookup
from matchweek.tracker.runtime.home import Home
from matchweek.tracker.seasons.simulation_input import SimulationInput
from matchweek.tracker.seasons.standings import load_season
from matchweek.tracker.seasons.what_ifs.what_if_text import read_what_if


class ComingMatch(NamedTuple):
    """A match that is sure to be played, whether or not a source lists it."""

    league: str
    home: int
    away: int
    day: dt.date | None  # None if it is not listed, or is postponed or overdue
    remaining_index: int | None = None  # among its table's remaining matches; None for the leg of a cup tie


class WhatIf:
    """Assumed results, each tied to its match.

    `seasons` are those to look in. Without any, each result is looked for wherever its club plays, and `seasons` then
    holds the ones in which some result was found. Raises UsageError for a result that cannot be read or has no match,
    and for two that contradict each other.
    """

    def __init__(
        self, session: Session, home: Home, texts: Sequence[str], seasons: Sequence[LeagueSeason], on: dt.date | None
    ) -> None:
        self._session, self._home, self._on = session, home, on
        self._names = {club: translated_club(name) for club, name in clubs.full_names(session).items()}
        self._asked = [season.league.id for season in seasons]
        self._seasons = {season.league.id: season for season in seasons}
        self._coming: dict[str, list[ComingMatch]] = {}
        self._results: dict[ComingMatch, AssumedResult] = {}  # each from the home side
        self._in_playoffs: dict[tuple[int, int, int], AssumedResult] = {}  # of leagues, by the two clubs and the leg
        self._touched = list(self._asked)
        self._club = cache(self._find_club)  # a whole season's results name each club dozens of times
        for text in texts:
            self._add(text)

    @property
    def seasons(self) -> list[LeagueSeason]:
        return [self._seasons[league] for league in dict.fromkeys(self._touched)]

    @property
    def notes(self) -> list[str]:
        """A sentence for each result, which shows how it was read and which match it is of."""
        notes = []
        for match, result in self._results.items():
            values = {"competition": self._seasons[match.league].league.name, "host": self._names[match.home]}
            if match.day:
                where = _("%(competition)s, at %(host)s, on %(day)s", day=short_date(match.day), **values)
            else:
                where = _("%(competition)s, at %(host)s, date unknown", **values)
            notes.append(self._in_words(result, where))
        legs = (_("play-off, their next match"), _("play-off, the first leg"), _("play-off, the second leg"))
        return notes + [self._in_words(result, legs[result.leg]) for result in self._in_playoffs.values()]

    def applied_to(self, before: SimulationInput) -> SimulationInput:
        """A simulation's input, with those of the results that bear on it."""
        in_tables: dict[str, dict[int, AssumedResult]] = {}
        for match, result in self._results.items():
            if match.remaining_index is not None:
                in_tables.setdefault(match.league, {})[match.remaining_index] = result
        league = before.tier.state.league
        in_knockout = [
            result
            for match, result in self._results.items()
            if match.league == league and match.remaining_index is None
        ]
        return before.assuming(in_tables, list(self._in_playoffs.values()), in_knockout)

    def _add(self, text: str) -> None:
        typed = read_what_if(text)
        club, opponent = self._club(typed.club), self._club(typed.opponent) if typed.opponent else None
        if club == opponent:
            raise UsageError(f"{text!r} names {self._names[club]} twice")
        seasons = self._seasons_of(club)
        found = []
        for season in seasons:
            found += [match for match in self._coming_in(season) if club in (match.home, match.away)]
        # A match with no date comes last. Of two such, the one at the first-named club's ground is taken first.
        found.sort(key=lambda match: (match.day or dt.date.max, match.home != club))
        if opponent is None:
            if not (found and found[0].day):
                raise UsageError(f"{text!r}: no next match of {self._names[club]} is listed. Name the opponent")
            opponent = found[0].away if found[0].home == club else found[0].home
        result = AssumedResult(club, opponent, typed.sign, typed.score, typed.leg, text)
        meetings = [match for match in found if opponent in (match.home, match.away)]
        if result.leg:  # legs are those of a cup tie, where they have one
            meetings = [match for match in meetings if match.remaining_index is None] or meetings
        meeting = result.meeting_among(len(meetings))
        if meeting is not None:
            match = meetings[meeting]
            self._results[match] = _agreed(self._results.get(match), result.seen_by(match.home))
            self._touched.append(match.league)
            return
        playoffs = [season for season in (*seasons, *self._seasons_of(opponent)) if self._in_playoff(season, result)]
        if not playoffs:
            what = "first leg" if meetings else "match"
            competitions = listed([season.league.name for season in self.seasons], ENGLISH)
            where = f"in {competitions}" if self._asked else "this season"
            raise UsageError(
                f"{text!r}: {self._names[club]} and {self._names[opponent]} have no {what} to come {where}. "
                "A meeting that depends on a draw or on how a table divides counts once it is certain"
            )
        key = (min(club, opponent), max(club, opponent), result.leg)
        self._in_playoffs[key] = _agreed(self._in_playoffs.get(key), result.seen_by(key[0]))
        self._touched += [season.league.id for season in playoffs]

    def _find_club(self, name: str) -> int:
        """The club with a name. One of the leagues that were asked for goes before a namesake elsewhere."""
        return lookup.find_club(self._session, self._home.catalogue, name, self._asked, or_elsewhere=True).id

    def _seasons_of(self, club: int) -> list[LeagueSeason]:
        """The seasons in which to look for a club's matches."""
        session, home = self._session, self._home
        for league in () if self._asked else lookup.stored_leagues(session, home.catalogue):
            if league.id not in self._seasons:
                number = matches.season_on(session, league, min(self._on or dt.date.max, league.day(home.now())))
                if number and club in matches.members(session, league.id, number):
                    with suppress(NoSeasonOddsError):  # no match of its table is stored
                        self._seasons[league.id] = load_season(session, home, league, number)
        return [season for season in self._seasons.values() if club in season.clubs]

    def _state(self, season: LeagueSeason) -> SeasonState:
        return season.at(lookup.end_of(season.league, self._on, self._home.now()))

    def _coming_in(self, season: LeagueSeason) -> list[ComingMatch]:
        if season.league.id not in self._coming:
            self._coming[season.league.id] = list(coming_matches(self._state(season)))
        return self._coming[season.league.id]

    def _in_playoff(self, season: LeagueSeason, result: AssumedResult) -> bool:
        """Whether a final table has either club in a play-off place. The simulation checks that they meet."""
        state = self._state(season)
        places = state.bands(len(state.clubs))
        entrants = [*places.get(Band.PROMOTION_PLAYOFF, ()), *places.get(Band.RELEGATION_PLAYOFF, ())]
        return state.table_is_final and any(
            state.ranked_clubs()[place] in (result.club, result.opponent) for place in entrants
        )

    def _in_words(self, result: AssumedResult, match: str) -> str:
        """A result as a sentence, with some words on which `match` it is of."""
        result = result.seen_by(result.opponent) if result.sign < 0 else result
        values = {"club": self._names[result.club], "opponent": self._names[result.opponent], "match": match}
        if not result.score:
            if result.sign:
                return _("If %(club)s beat %(opponent)s (%(match)s).", **values)
            return _("If %(club)s draw with %(opponent)s (%(match)s).", **values)
        values["score"] = f"{result.score[0]}-{result.score[1]}"
        if result.sign:
            return _("If %(club)s beat %(opponent)s %(score)s (%(match)s).", **values)
        return _("If %(club)s draw with %(opponent)s %(score)s (%(match)s).", **values)


def coming_matches(state: SeasonState) -> Iterator[ComingMatch]:
    """A season's matches that are sure to be played: those of its table, and the legs of a cup's drawn ties."""
    days = listed_days(state)
    divided = state.groups() is not None
    for index, match in enumerate(state.remaining()):
        if divided or not match.group_leg or match.match:
            yield ComingMatch(state.league, match.home, match.away, days.get(match.match or 0), index)
    for tie in state.ties:
        for home, away in tie.matches_left if tie.winner is None else ():
            days_listed = (leg.date for leg in tie.legs if leg.home == home and not leg.has_result)
            yield ComingMatch(state.league, home, away, next(days_listed, None))


def _agreed(earlier: AssumedResult | None, later: AssumedResult) -> AssumedResult:
    """The more exact of two results of one match, which are from the same side. Raises if they cannot both happen."""
    if earlier and (earlier.sign != later.sign or (earlier.score and later.score and earlier.score != later.score)):
        raise UsageError(
            f"{earlier.text!r} and {later.text!r} contradict each other: they are of the same match. "
            'For the meeting after the next, add "in the return" or "in the second leg"'
        )
    return earlier if earlier and earlier.score else later
