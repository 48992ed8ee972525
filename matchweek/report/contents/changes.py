"""What has changed since the last issue: moves in the season odds, and upsets."""

from collections.abc import Sequence
from typing import NamedTuple

from matchweek.football.season.bands import Band
from matchweek.football.season.races import EUROPEAN_BANDS
from matchweek.language import N_, _
from matchweek.report.contents.clubs import Club, ClubFixture
from matchweek.report.contents.fixtures import Fixture, Outcome
from matchweek.report.contents.stakes import NOTABLE_MOVE, band_weight
from matchweek.report.text.wording import RELEGATION_BANDS, BandWords, band_words, listed, percent, percentage, shares

_WE_GAVE = {
    Outcome.HOME_WIN: N_("We gave a home win %(chance)s."),
    Outcome.DRAW: N_("We gave a draw %(chance)s."),
    Outcome.AWAY_WIN: N_("We gave an away win %(chance)s."),
}


class OddsMove(NamedTuple):
    """The change in a club's chance of a band since last week's issue."""

    club: Club
    band: Band
    before: float
    after: float

    @property
    def size(self) -> float:
        """How far the chance has moved, as readers see it."""
        return abs(self.club.chance_change(self.band))

    @property
    def weight(self) -> float:
        return band_weight(self.band, self.club.league) * abs(self.after - self.before)

    @property
    def words(self) -> BandWords:
        """The words for the band, which name the competition if the club is in more than one."""
        return band_words(self.band, self.club.league, named=len(self.club.entries) > 1 or self.band in EUROPEAN_BANDS)

    @property
    def games(self) -> list[ClubFixture]:
        """The club's new results that bear on the chance. A cup can be the way to a place in Europe."""
        if self.band in EUROPEAN_BANDS:
            return [game for game in self.club.all_results if game.fixture.has_new_result]
        return self.club.new_results

    @property
    def results(self) -> str:
        """Those results in words, each with its competition if that is another, or else that there were none."""
        parts = []
        for game in self.games:
            if game.fixture.league is self.club.league:
                parts.append(game.description)
            else:
                # Translators: as in "won 1–0 v Lyon in the Europa League".
                parts.append(_("%(result)s in the %(cup)s", result=game.description, cup=game.fixture.league.name))
        return listed(parts) or self.club.recap_or_rest

    @property
    def follows_results(self) -> bool:
        """Whether the club played, and not all its results pointed the other way."""
        return any(game.margin >= 0 if self.is_good else game.margin <= 0 for game in self.games)

    @property
    def is_good(self) -> bool:
        """Whether the club would welcome the change."""
        return (self.after > self.before) != (self.band in RELEGATION_BANDS)


class Upset(NamedTuple):
    fixture: Fixture
    percent: int  # the winners' chance before the match

    @property
    def source(self) -> str:
        """A label that says whose figure that is: ours or, without a forecast, the bookmakers'."""
        return _("our chance") if self.fixture.chances else _("by the odds")

    @property
    def chance_in_words(self) -> str:
        return _("The winners’ chance was %(chance)s.", chance=percentage(self.percent))


def our_chance(fixture: Fixture) -> str:
    """A sentence on the chance that a played match's outcome was given. Empty if it had no forecast."""
    if fixture.chances is None:
        return ""
    return _(_WE_GAVE[fixture.outcome], chance=percentage(shares(fixture.chances)[fixture.outcome]))


def notable_moves(club: Club, bands: Sequence[Band]) -> list[OddsMove]:
    """The changes in a club's chances of some bands that are too large to be noise."""
    if not (club.club_odds and club.last_week_odds):
        return []
    before, after = club.last_week_odds.chances, club.club_odds.chances
    moved = [band for band in bands if abs(club.chance_change(band)) >= NOTABLE_MOVE]
    return [OddsMove(club, band, before[band], after[band]) for band in moved]


def move_in_words(move: OddsMove) -> str:
    """A sentence on a change in a club's odds, and on its results or its lack of them."""
    club, rose = move.club, move.after > move.before
    values = {
        "club": club.full_name,
        "results": move.results,
        "chance": move.words.chance,
        "before": percent(move.before),
        "after": percent(move.after),
    }
    if move.follows_results and rose:
        # Translators: as in "Leeds won 2–0 at Fulham, and their title chance rose from 5% to 9%."
        return _("%(club)s %(results)s, and their %(chance)s rose from %(before)s to %(after)s.", **values)
    if move.follows_results:
        return _("%(club)s %(results)s, and their %(chance)s fell from %(before)s to %(after)s.", **values)
    if rose:
        # Translators: here the results may also be "did not play" or "had no %(competition)s match".
        return _("%(club)s %(results)s, but their %(chance)s rose from %(before)s to %(after)s.", **values)
    return _("%(club)s %(results)s, but their %(chance)s fell from %(before)s to %(after)s.", **values)
