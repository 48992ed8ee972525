"""`table`: a league season on any day, with its deductions, awarded scores and verdicts."""

import datetime as dt
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

from sqlmodel import Session

from matchweek.errors import MatchweekError, UsageError
from matchweek.football.competitions import Competition, as_of
from matchweek.football.names import alike, name_key
from matchweek.football.records import Match, Stage, Status
from matchweek.football.register import Role
from matchweek.football.tables import Band, SeasonState, Standing
from matchweek.report.rows import Cell, Rows
from matchweek.report.wording import counted
from matchweek.settings import Rulebook
from matchweek.store import clubs, matches
from matchweek.tracker.query import lookup
from matchweek.tracker.query.queries import members
from matchweek.tracker.runtime.home import Home

COLUMNS = (
    *("league", "season", "position", "club", "played", "won", "drawn", "lost", "goals_for", "goals_against"),
    *("goal_difference", "points", "deducted", "band", "relegated"),
)


class StoredSeason:
    """One league season as stored, from which its state on any day can be had."""

    def __init__(self, session: Session, home: Home, league: Competition, season: int) -> None:
        self.league, self.season = league, season
        self.rules = home.regulations.rules(league.id, season)
        self.matches = [m for m in matches.of_season(session, league.id, season) if m.stage is not Stage.PLAYOFF]
        if not self.matches:
            raise MatchweekError(f"no match of {league.id} {league.season_label(season)} is stored")
        names = clubs.names(session)
        self.clubs = sorted(members(self.matches), key=lambda club: name_key(names[club]))
        ids = {each.key: each.club for each in clubs.spellings(session, league.country)}
        roster = clubs.roster(session, league.id, season)
        self._removed = [ids[name_key(entry.spellings[0])] for entry in roster.having(Role.REMOVED)]
        self._spellings = {key: club for key, club in ids.items() if club in self.clubs or club in self._removed}
        self._shipped, self._own = home.regulations.rulings(league.id, season)
        for name in _names_in(self._own):
            if self._find(name) is None and self.at(home.now()).complete_list:
                raise UsageError(f"the settings name {name!r} for {league.id} {season}, which has no such club")

    def at(self, moment: dt.datetime) -> SeasonState:
        day = self.league.day(moment)
        listed = self._awarded([as_of(match, moment) for match in self.matches], day)
        last_result = max((match.date for match in self.matches if match.has_result), default=dt.date.max)
        # The user's entries for a club replace the shipped ones, so that none counts twice after an upgrade.
        overridden = {self._club(each.club) for each in self._own.deductions}
        deducted: Counter[int] = Counter()
        for each in (
            *(d for d in self._shipped.deductions if self._club(d.club) not in overridden),
            *self._own.deductions,
        ):
            if (club := self._club(each.club)) and (each.date is None or each.date <= day):
                deducted[club] += each.points
        stopped = self.rules.curtailed and day > last_result
        season_state = SeasonState(
            self.league.id, self.season, self.rules, self.clubs, listed, deducted, stopped, self._removed
        )
        verdicts = self._own.verdicts or self._shipped.verdicts
        if not verdicts or not season_state.finished:
            return season_state

        def named(field: str) -> list[int]:
            names = chain.from_iterable(getattr(verdict, field) for verdict in verdicts)
            return list(dict.fromkeys(filter(None, map(self._club, names))))

        return replace(
            season_state,
            order=named("order"),
            placed_last=named("placed_last"),
            relegated=named("relegated"),
            reprieved=named("reprieved"),
        )

    def _awarded(self, listed: list[Match], day: dt.date) -> list[Match]:
        for award in (*self._shipped.awards, *self._own.awards):
            host, visitor, ruled = self._club(award.home), self._club(award.away), award.date or day
            if ruled > day or host is None or visitor is None:
                continue
            meetings = [match for match in listed if (match.home, match.away) == (host, visitor)]
            if not meetings:  # it was never played, so no source lists it
                listed.append(Match(0, self.league.id, self.season, ruled, host, visitor))
                meetings = listed[-1:]
            if past := [match for match in meetings if match.date <= ruled]:
                listed[listed.index(past[-1])] = past[-1]._replace(
                    status=Status.AWARDED, home_goals=award.home_goals, away_goals=award.away_goals
                )
        return listed

    def _club(self, name: str) -> int | None:
        """The member that a ruling names. One about a removed club no longer applies."""
        club = self._find(name)
        return club if club in self.clubs else None

    def _find(self, name: str) -> int | None:
        """By a known spelling or, since rulings cannot list every source's, by the only one alike."""
        if name_key(name) in self._spellings:
            return self._spellings[name_key(name)]
        similar = {club for key, club in self._spellings.items() if alike(name_key(name), key)}
        return similar.pop() if len(similar) == 1 else None


def _names_in(book: Rulebook) -> list[str]:
    return [
        *(deduction.club for deduction in book.deductions),
        *(name for award in book.awards for name in (award.home, award.away)),
        *(name for v in book.verdicts for name in (*v.order, *v.placed_last, *v.relegated, *v.reprieved)),
    ]


def chosen_seasons(
    session: Session, home: Home, leagues: Sequence[Competition], season: int | None, on: dt.date | None
) -> list[StoredSeason]:
    """Each league's season with this number, or else the one under way on that day. Leagues without it are left out."""
    found = []
    for league in leagues:
        number = season or lookup.season_on(session, league, min(on or dt.date.max, league.day(home.now())))
        if number in matches.seasons(session, league.id):
            assert number is not None
            found.append(StoredSeason(session, home, league, number))
    if not found:
        which = f"the season {season}" if season else f"a season begun by {on or home.today()}"
        raise MatchweekError(f"no match of {which} is stored" + (f" for {leagues[0].id}" if len(leagues) == 1 else ""))
    return found


def list_table(home: Home, leagues: Sequence[str] = (), season: int | None = None, on: dt.date | None = None) -> Rows:
    rows: list[tuple[Cell, ...]] = []
    notes = []
    with lookup.reading(home) as session:
        names = clubs.names(session)
        for each in chosen_seasons(session, home, lookup.followed_leagues(session, home, leagues), season, on):
            moment = lookup.end_of(each.league, on, home.now())
            season_state = each.at(moment)
            begun = each.league.season_of(each.league.day(moment)) > each.season
            following = members(matches.of_season(session, each.league.id, each.season + 1)) if begun else []
            finished = season_state.finished
            for row in season_state.table():
                rows.append(
                    (
                        *(each.league.id, each.season, row.position, names[row.club], *row[2:8]),
                        *(row.goals_for - row.goals_against, row.points, row.deducted, row.band and row.band.value),
                        _relegated(season_state, row, following) if finished else None,
                    )
                )
            notes += [f"{each.league.name}: {note}" for note in remarks(season_state, names)]
    return Rows(COLUMNS, rows, notes)


def remarks(season_state: SeasonState, names: dict[int, str]) -> list[str]:
    """What a reader of the table would otherwise wonder at."""
    notes = [
        f"{names[club]} {'lost' if points > 0 else 'gained'} {counted(abs(points), 'point')} by a ruling."
        for club, points in season_state.deducted.items()
        if points
    ]
    notes += [
        f"{names[club]} are no longer in the source's results for this season, so none of their matches counts."
        for club in season_state.removed
    ]
    notes += [f"{names[club]} were placed last by a ruling." for club in season_state.placed_last]
    if season_state.order:
        notes.append(f"A deciding match ordered {' and '.join(names[club] for club in season_state.order)}.")
    if season_state.stopped:
        notes.append("The season stopped early, and is ranked by points per game.")
    if season_state.rules.format == "groups":
        notes.append("This is the regular phase only; the groups that follow decide the title and relegation.")
    return notes


def _relegated(season_state: SeasonState, row: Standing, next_season: Sequence[int]) -> bool | None:
    """None where a play-off or a second phase decided it, and neither a verdict nor the next season tells how."""
    if row.club in season_state.relegated or row.club in season_state.reprieved:
        return row.club in season_state.relegated
    if row.band is Band.RELEGATION_PLAYOFF or season_state.rules.format == "groups":
        return row.club not in next_season if len(next_season) >= len(season_state.clubs) - 2 else None
    return row.band is Band.RELEGATION
