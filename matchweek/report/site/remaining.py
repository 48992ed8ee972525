"""The matches that a club has left, as its page lists them."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from matchweek.football.records import Round
from matchweek.football.season.bands import Band
from matchweek.football.season.phases import RoundRobin
from matchweek.language import _
from matchweek.report.contents.clubs import Club, ClubFixture
from matchweek.report.contents.fixtures import Fixture
from matchweek.report.contents.issue import PLAYOFF_BANDS, ReportContents
from matchweek.report.text.wording import listed, shares


class RemainingGame(NamedTuple):
    """A match that has no recorded forecast yet, from one club's side."""

    fixture: Fixture | None  # None if it has no date
    opponent: Club
    is_visiting: bool
    percentages: Sequence[int]  # of a win, a draw and a defeat; empty without a model


def _from_own_side(chances: Sequence[float] | None, *, at_home: bool) -> list[int]:
    """Return a match's percentages with the club's win first. They are rounded home side first, as in its bar."""
    if chances is None:
        return []
    percentages = shares(chances)
    return percentages if at_home else percentages[::-1]


class RemainingMatches:
    """A club's matches without a result: the coming week's, the later ones, and those that have no date."""

    def __init__(self, contents: ReportContents, club: Club) -> None:
        self._contents, self._club = contents, club
        self._sections = [contents.section_of(entry) for entry in club.entries]
        upcoming = club.upcoming
        self.next: ClubFixture | None = upcoming[0] if upcoming else None
        self.this_week = [game.fixture for game in upcoming if game.fixture.forecast]
        self.dated = [self._dated(game) for game in upcoming if not game.fixture.forecast]
        self.undated = self._undated()

    @property
    def awaited(self) -> list[Fixture]:
        """The matches that have kicked off, and have no result yet."""
        awaited = {fixture for section in self._sections for fixture in section.awaited}
        return [game.fixture for game in self._club.all_fixtures if game.fixture in awaited]

    @staticmethod
    def _dated(game: ClubFixture) -> RemainingGame:
        percentages = _from_own_side(game.fixture.chances, at_home=game.at_home)
        return RemainingGame(game.fixture, game.opponent, game.is_visiting, percentages)

    def _undated(self) -> list[RemainingGame]:
        games = []
        for section in self._sections:
            members = {member.id: member for member in section.clubs}
            for match in section.undated:
                if self._club.id in (match.home, match.away):
                    at_home = match.home == self._club.id
                    opponent = members[match.away if at_home else match.home]
                    percentages = _from_own_side(self._pairing_chances(match.home, match.away), at_home=at_home)
                    games.append(RemainingGame(None, opponent, not at_home, percentages))
        return sorted(games, key=lambda game: (game.opponent.full_name, game.is_visiting))

    def _pairing_chances(self, home: int, away: int) -> list[float] | None:
        """Return the chances that the comparison gives two clubs, if it has any."""
        comparisons = self._contents.comparisons
        if comparisons is None:
            return None
        chances: list[float] = comparisons.chances[comparisons.rows[home], comparisons.rows[away]].tolist()
        return None if math.isnan(chances[0]) else chances

    @property
    def notes(self) -> list[str]:
        """Sentences on how to read the later matches, and on those that cannot be listed yet."""
        notes = []
        if any(game.percentages for game in (*self.dated, *self.undated)):
            notes.append(_("Chances beyond the coming week go by today’s ratings, and are not in the track record."))
            if any(game.fixture and game.fixture.is_knockout for game in self.dated):
                notes.append(_("They are for 90 minutes."))
        if self.undated and self._has_uneven_legs:
            notes.append(_("Until a match has a date, its ground may be the other one."))
        for section in self._sections:
            if section.phases.groups and not (section.has_divided or section.finished):
                notes.append(_("The matches that follow once the table divides are not known yet."))
        if any(self._may_have_more_ties(entry) for entry in self._club.entries):
            notes.append(_("A knockout tie or a play-off is listed only once a source has it."))
        competitions = listed([section.league.name for section in self._sections])
        notes.append(_("The competitions shown here: %(competitions)s.", competitions=competitions))
        return notes

    @property
    def _has_uneven_legs(self) -> bool:
        """Whether some of the club's pairings are played an odd number of times."""
        phases = self._sections[0].phases
        legs = [phases.regular.legs] if isinstance(phases.regular, RoundRobin) else []
        if phases.split and self._sections[0].has_divided:
            legs += phases.split.legs
        return any(count % 2 for count in legs)

    def _may_have_more_ties(self, entry: Club) -> bool:
        section = self._contents.section_of(entry)
        has_final = any(game.fixture.match.details.round is Round.FINAL for game in entry.fixtures)
        if has_final or (section.finished and not section.has_ties_to_come):
            return False
        return bool(entry.bands_in_reach([Band.TITLE] if section.phases.knockout else PLAYOFF_BANDS))
