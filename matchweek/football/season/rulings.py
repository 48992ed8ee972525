"""A season's state on any day, with the deductions, awarded scores and verdicts that apply by then."""

import datetime as dt
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

from matchweek.errors import WrongSettingError
from matchweek.football.clubs.members import member_named
from matchweek.football.competitions import Competition
from matchweek.football.freshness.leagues import COMING_WEEK, SHORT_BREAK
from matchweek.football.records import Match, Stage, Status
from matchweek.football.season.drawn_groups import groups_as_drawn
from matchweek.football.season.halves import by_half
from matchweek.football.season.placing_ties import fitted_cup, with_rounds
from matchweek.football.season.published import TableComparison, TakenDeduction
from matchweek.football.season.rules import Regulations, Rules
from matchweek.football.season.tables import RemainingMatch, SeasonState
from matchweek.football.season.ties import clubs_of, legs_by_tie
from matchweek.football.season.withdrawals import marked_as_withdrawn, named_as_withdrawn, without_results
from matchweek.rulebook import Deduction, Verdict


class PublishedChange(NamedTuple):
    """A club's total deduction in the published table, where that is not the one in force."""

    club: int
    deduction: TakenDeduction
    has_stood: bool  # long enough to be taken


class LeagueSeason:
    """A season of a league or a cup: the matches of its table and of its knockout, and the rulings on it."""

    def __init__(
        self,
        regulations: Regulations,
        matches: Sequence[Match],
        clubs: Sequence[int],
        removed: Sequence[int],
        spellings: Mapping[str, int],
        rules: Rules | None = None,
        with_bye: Collection[int] = (),
        taken: Sequence[TakenDeduction] = (),
    ) -> None:
        """`clubs` are its members in the order of their names. `spellings` gives the id for each name key.

        `rules` replace those of the regulations. A knockout alone keeps those of `clubs` that have a tie or are known
        to be `with_bye`, and the others only if its ties leave room for them. `taken` are the deductions from the
        published table, in the order of taking.
        """
        self.regulations, self.clubs = regulations, clubs
        self.league: Competition = regulations.catalogue[matches[0].league]
        self.season = matches[0].season
        self.rules = rules or regulations.rules(self.league.id, self.season)
        self._removed = removed
        self.spellings = {key: club for key, club in spellings.items() if club in clubs or club in removed}
        self._shipped, self._own = regulations.rulings(self.league.id, self.season)
        self.taken = taken
        self._states: dict[dt.datetime, SeasonState] = {}
        self.matches = [match for match in matches if match.stage is not Stage.PLAYOFF]  # those of the table
        self.withdrawn: list[int] = []
        if self.rules.phases.regular:
            withdrawn = marked_as_withdrawn(self.matches) | named_as_withdrawn(self.spellings, self.rules)
            self.withdrawn = [club for club in clubs if club in withdrawn]
            struck_out = without_results(withdrawn, self.matches)
            self.clubs = [club for club in clubs if club not in struck_out]
        self.knockouts: Sequence[Match] = ()  # those of the knockout for the title, each with its round
        self.group_names = self._groups()
        self._is_field_known = True
        self._place_ties([match for match in matches if match.stage is Stage.PLAYOFF], with_bye)

    def _groups(self) -> dict[int, str]:
        """Return the name of each club's drawn group or conference. Raises if the settings leave a club out."""
        groups = self.rules.phases.drawn_groups
        if groups is None:
            return {}
        if not groups.members:
            return groups_as_drawn(self.matches)
        found: dict[int, str] = {}
        for conference, names in groups.members:
            found |= dict.fromkeys(self._members([names]), conference)
        for club in self.clubs:
            if club not in found:
                name = min(self._keys(club), default="a club")
                raise WrongSettingError(
                    f"[[rules]] for {self.league.id} {self.season}: no group has {name!r} in members"
                )
        return found

    def _place_ties(self, outside_table: Sequence[Match], with_bye: Collection[int]) -> None:
        """Find the knockout's matches among those outside the table, and fit a knockout alone to its clubs."""
        phases = self.rules.phases
        if phases.knockout is None or not outside_table:
            return
        if phases.regular is None:
            cup = fitted_cup(phases.knockout, outside_table, with_bye, self.clubs)
            self.clubs = [club for club in self.clubs if club in cup.clubs]
            self.rules = replace(self.rules, clubs=len(self.clubs), phases=phases._replace(knockout=cup.knockout))
            self.knockouts, self._is_field_known = cup.matches, cup.is_field_known
            return
        if phases.has_calendar:  # a round that the knockout lacks came before the groups, or was played in groups
            outside_table = [match for match in outside_table if phases.knockout.round_named(match.details.round)]
        if self.rules.relegation_playoff or self.rules.promotion_playoff:  # those are outside the table too
            final_table = self.halves_at(self.league.end_of(outside_table[-1].date))[-1]
            seeds = set(final_table.ranked_clubs()[: phases.knockout.entrants])
            outside_table = [match for match in outside_table if {match.home, match.away} <= seeds]
        self.knockouts = with_rounds(phases.knockout, outside_table)

    @property
    def every_match(self) -> list[Match]:
        """The matches of the table, and then those of the knockout."""
        return [*self.matches, *self.knockouts]

    def unknown_names(self) -> list[str]:
        """The names in the user's rulings that are no club of this season."""
        names = [*self.rules.withdrawn, *(deduction.club for deduction in self._own.deductions)]
        for award in self._own.awards:
            names += [award.home, award.away]
        for verdict in self._own.verdicts:
            names += [*verdict.order, *verdict.placed_last, *verdict.relegated, *verdict.reprieved, *verdict.left]
        return [name for name in names if member_named(self.spellings, [name]) is None]

    def at(self, moment: dt.datetime) -> SeasonState:
        """The season as it was known at a moment. Of one in two halves, that is the latest half to have begun."""
        if moment not in self._states:
            self._states[moment] = self.halves_at(moment)[-1]
        return self._states[moment]

    def halves_at(self, moment: dt.datetime) -> list[SeasonState]:
        """Return the halves that had begun at a moment or were about to. Any other season is its only item."""
        if not self.rules.phases.halves:
            return [self._state(self.matches, moment)]
        first, *later = by_half(self.matches)
        begun = [half for half in later if half[0].date <= self.league.day(moment) + COMING_WEEK]
        states = []
        for half in (first, *begun):
            members = clubs_of(half)
            clubs = [club for club in self.clubs if club in members]
            states.append(replace(self._state(half, moment), clubs=clubs, half=half[0].details.group))
        return states

    def _state(self, matches: Sequence[Match], moment: dt.datetime) -> SeasonState:
        """Return the state at a moment of the table that has these matches."""
        day = self.league.day(moment)
        listed, knockouts = [self.league.as_of(match, moment) for match in matches], self._drawn_by(moment)
        if self.rules.phases.regular:
            listed = self._with_awards(listed, day)
        else:
            knockouts = self._with_awards(knockouts, day)
        last_result = max((match.date for match in self.matches if match.has_result), default=dt.date.max)
        stopped = self.rules.curtailed and day > last_result
        ruled = [(club, ruling) for club, ruling in self._deductions() if ruling.date is None or ruling.date <= day]
        if self.rules.phases.halves:
            ruled = [(club, ruling) for club, ruling in ruled if self._half_on(ruling.date)[0] is matches[0]]
        groups_begin = min((match.date for match in listed if match.stage is Stage.SPLIT), default=dt.date.max)
        in_groups = _totals((club, ruling) for club, ruling in ruled if ruling.date and ruling.date >= groups_begin)
        deducted = _totals(ruled)
        # A published total comes from the regular phase's table, however late it was read.
        for club, taken in self.taken_in_force(day).items():
            deducted[club] = taken.total
        undated = {club for club, ruling in ruled if ruling.date is None}
        deductions: dict[int, list[Deduction]] = {}
        for club, ruling in ruled:
            deductions.setdefault(club, []).append(ruling)
        state = SeasonState(
            self.league.id,
            self.season,
            self.rules,
            self.clubs,
            listed,
            deducted,
            stopped,
            self._removed,
            undated,
            in_groups,
            group_names=self.group_names,
            knockouts=knockouts,
            is_list_open=not self._is_field_known or self._awaits_fixtures(day),
            withdrawn=self.withdrawn,
            deductions=deductions,
        )
        missing = _missing_for_good(state, day)
        if missing:
            state = replace(state, missing=missing)
        verdicts = self._verdicts(day)
        if not verdicts or not state.table_is_final:
            return state
        return replace(
            state,
            order=self._members(verdict.order for verdict in verdicts),
            placed_last=self._members(verdict.placed_last for verdict in verdicts),
            relegated=self._members(verdict.relegated for verdict in verdicts),
            reprieved=self._members(verdict.reprieved for verdict in verdicts),
            title_revoked=any(verdict.title_revoked for verdict in verdicts),
            left=self._members(verdict.left for verdict in verdicts),
        )

    def _half_on(self, day: dt.date | None) -> Sequence[Match]:
        """Return the matches of the half to which a ruling of some day belongs. An undated one is the first half's."""
        first, *later = by_half(self.matches)
        return later[0] if later and day and day >= later[0][0].date else first

    def _drawn_by(self, moment: dt.datetime) -> list[Match]:
        """Return the knockout's matches as known at a moment. A round is hidden until the one before it is over."""
        knockout = self.rules.phases.knockout
        drawn: list[Match] = []
        before = self.matches
        for knockout_round in knockout.rounds if knockout else ():
            if any(match.has_result and self.league.result_known_at(match) > moment for match in before):
                break
            before = [match for match in self.knockouts if match.details.round is knockout_round.name]
            known = [self.league.as_of(match, moment) for match in before]
            drawn += _without_unearned_replays(known) if knockout_round.replays else known
        return drawn

    def _awaits_fixtures(self, day: dt.date) -> bool:
        """Whether an uneven schedule has run out of fixtures, with nothing to show that its table is final."""
        phases = self.rules.phases
        if not phases.follow_fixture_list or phases.matches_per_club or self.knockouts:
            return False
        has_fixtures = any(not match.has_result and match.status is not Status.CANCELLED for match in self.matches)
        is_last_result_known = all(match.date <= day for match in self.matches)
        return not has_fixtures and is_last_result_known and day <= self.league.last_day(self.season)

    def _verdicts(self, day: dt.date) -> list[Verdict]:
        """The verdicts in force on a day: the user's, or else the shipped ones."""
        if self._own.verdicts:
            return [verdict for verdict in self._own.verdicts if verdict.date is None or verdict.date <= day]
        # Decrees come in the close season, so a look back at the last round must not know of them.
        next_season = self.league.last_day(self.season) + dt.timedelta(days=1)
        return [verdict for verdict in self._shipped.verdicts if (verdict.date or next_season) <= day]

    def _deductions(self) -> list[tuple[int, Deduction]]:
        """The shipped deductions and the user's, each with its club."""
        # The user's entries for a club replace the shipped ones, so that none counts twice after an upgrade.
        overridden = {self._member(ruling.club) for ruling in self._own.deductions}
        shipped = [ruling for ruling in self._shipped.deductions if self._member(ruling.club) not in overridden]
        with_clubs = [(self._member(ruling.club), ruling) for ruling in (*shipped, *self._own.deductions)]
        return [(club, ruling) for club, ruling in with_clubs if club is not None]

    def taken_in_force(self, day: dt.date) -> dict[int, TakenDeduction]:
        """The published deductions that make a club's total on a day differ from the shipped one, by club."""
        latest = {club: self._taken_on(club, day) for club in self._clubs_with_taken()}
        return {
            club: ruling for club, ruling in latest.items() if ruling and ruling.total != self._shipped_total(club, day)
        }

    def published_changes(self, compared: TableComparison, today: dt.date) -> list[PublishedChange]:
        """The totals that stand in the published table and differ from the shipped or taken ones in force."""
        changes = []
        for club in self.clubs:
            days = [day for day in self._shipped_days(club) if day <= today]
            rulings = [(day, self._shipped_total(club, day - dt.timedelta(days=1))) for day in days]
            standing, taken = compared.standing_total(club, rulings), self._taken_on(club, today)
            in_force = taken.total if taken else self._shipped_total(club, today)
            if standing and standing.total != in_force and self._keys(club):
                deduction = TakenDeduction(min(self._keys(club)), max([standing.first_read, *days]), standing.total)
                changes.append(PublishedChange(club, deduction, standing.can_replace(in_force)))
        return changes

    def _keys(self, club: int) -> list[str]:
        return [key for key, member in self.spellings.items() if member == club]

    def _clubs_with_taken(self) -> list[int]:
        """The clubs with a published deduction, and no entry of the user's to replace it."""
        overridden = {self._member(ruling.club) for ruling in self._own.deductions}
        names = [ruling.club for ruling in self.taken]
        return [club for club in self._members([names]) if club not in overridden]

    def _shipped_for(self, club: int) -> list[Deduction]:
        return [ruling for ruling in self._shipped.deductions if self._member(ruling.club) == club]

    def _shipped_days(self, club: int) -> list[dt.date]:
        return [ruling.date for ruling in self._shipped_for(club) if ruling.date]

    def _shipped_total(self, club: int, day: dt.date) -> int:
        return sum(ruling.points for ruling in self._shipped_for(club) if ruling.date is None or ruling.date <= day)

    def _taken_on(self, club: int, day: dt.date) -> TakenDeduction | None:
        """A club's latest published total by a day, unless a shipped ruling has come after it."""
        taken = [ruling for ruling in self.taken if ruling.since <= day and self._member(ruling.club) == club]
        is_latest = taken and not any(taken[-1].since < ruled <= day for ruled in self._shipped_days(club))
        return taken[-1] if is_latest else None

    def _with_awards(self, listed: list[Match], day: dt.date) -> list[Match]:
        """The matches, with the scores that tribunals have set by a day."""
        for award in (*self._shipped.awards, *self._own.awards):
            host, visitor, ruled = self._member(award.home), self._member(award.away), award.date or day
            if ruled > day or host is None or visitor is None:
                continue
            if self.rules.phases.halves and not any((match.home, match.away) == (host, visitor) for match in listed):
                continue  # it is the other half's
            meetings = [match for match in listed if (match.home, match.away) == (host, visitor)]
            if not meetings:  # it was never played, so no source lists it
                listed.append(Match(0, self.league.id, self.season, ruled, host, visitor))
                meetings = listed[-1:]
            past = [match for match in meetings if match.date <= ruled]
            if past:
                listed[listed.index(past[-1])] = past[-1]._replace(
                    status=Status.AWARDED,
                    home_goals=award.home_goals,
                    away_goals=award.away_goals,
                    details=past[-1].details._replace(remark=None),
                )
        return listed

    def _members(self, lists: Iterable[Sequence[str]]) -> list[int]:
        found = [self._member(name) for name in chain.from_iterable(lists)]
        return [club for club in dict.fromkeys(found) if club is not None]

    def _member(self, name: str) -> int | None:
        """The member that a ruling names. One about a removed club no longer applies."""
        club = member_named(self.spellings, [name])
        return club if club in self.clubs else None


def _missing_for_good(state: SeasonState, day: dt.date) -> list[RemainingMatch]:
    """Return the few matches that a season lacks, once nothing is scheduled and play has stopped for too long."""
    last_result = max((match.date for match in state.played), default=day)
    is_scheduled = any(match.status is Status.SCHEDULED and match.date >= day for match in state.matches)
    if is_scheduled or day <= last_result + SHORT_BREAK + COMING_WEEK or not state.complete_list:
        return []
    if state.knockout or state.half:  # a missing result could change who goes on
        return []
    remaining, clubs = state.remaining(), len(state.clubs)
    settled = max(1, state.rules.table_matches(clubs)) - len(remaining)
    return remaining if state.rules.is_played_out(clubs, settled, closed=True) else []


def _without_unearned_replays(matches: Sequence[Match]) -> list[Match]:
    """Return a round's matches, without a replay that is known only with hindsight of the first match's result."""
    replays = [legs[-1] for legs in legs_by_tie(matches) if len(legs) > 1 and not legs[0].has_result]
    return [match for match in matches if match not in replays]


def _totals(deductions: Iterable[tuple[int, Deduction]]) -> Counter[int]:
    """Return the points that these deductions take from each club."""
    totals: Counter[int] = Counter()
    for club, deduction in deductions:
        totals[club] += deduction.points
    return totals
