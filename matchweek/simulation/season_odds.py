"""What simulated seasons say: each club's chances, and what each coming match is worth."""

import datetime as dt
from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from matchweek.football.records import Round
from matchweek.football.season.bands import Band

BANDS_TO_AVOID = (Band.RELEGATION_PLAYOFF, Band.RELEGATION, Band.RELEGATED)


class ClubOdds(NamedTuple):
    """One club's end of season. A chance is exactly 0 or 1 only once the points make it certain."""

    club: int
    played: int
    points: int
    points_mean: float
    points_p10: float
    points_p90: float
    chances: dict[Band, float]  # of the bands that the league has
    positions: list[float]  # of finishing first, second and so on, in its group if it has one; none without a table


class Stake(NamedTuple):
    """A club's chance of a band, now and given its result in one match."""

    match: int
    club: int
    band: Band
    chance: float
    if_win: float
    if_draw: float
    if_loss: float

    @property
    def swing(self) -> float:
        return self.if_win - self.if_loss


class LikelyOpponents(NamedTuple):
    """Whom a club meets in one round of a knockout, given that it plays in that round."""

    club: int
    round: Round
    chances: list[tuple[int, float]]  # each opponent's id and chance, likeliest first
    has_others: bool  # less likely ones


class Target(NamedTuple):
    """The chance that a final total is enough in a race."""

    points: int
    chance: float


class LikeliestDay(NamedTuple):
    """The day on which a race is likeliest to be settled in a club's favour, and the chance that it is on that day."""

    day: dt.date
    chance: float


class ResultKind(StrEnum):
    """One or two of a club's three results in a match."""

    WIN = "win"
    UNBEATEN = "unbeaten"
    WINLESS = "winless"
    LOSS = "loss"

    @property
    def signs(self) -> tuple[int, ...]:
        """The signs that the club's margin can have."""
        return {"win": (1,), "unbeaten": (0, 1), "winless": (0, -1), "loss": (-1,)}[self.value]


class NeededResult(NamedTuple):
    match: int
    club: int
    kind: ResultKind


class SettlingCondition(NamedTuple):
    """Results that together settle a club's race, whatever else happens."""

    club: int
    is_success: bool  # or else they send it down
    line: int  # it is then sure to finish in so many places from the top or, failing, outside them
    results: list[NeededResult]


class RaceOutlook(NamedTuple):
    """How a race of a table that has matches left can be settled."""

    band: Band
    line: int  # so many places from the top are sure to give the band or better or, at the foot, to avoid it
    is_open: bool  # some club can still finish on either side of that line
    ends_at_split: bool  # the table has yet to divide, and that settles it; its targets are totals by then
    targets: list[Target]
    likeliest_days: dict[int, LikeliestDay]  # by club
    conditions: list[SettlingCondition]


class SeasonOdds(NamedTuple):
    """A league's or a cup's season odds."""

    club_odds: list[ClubOdds]  # by expected finish
    stakes: list[Stake]
    packed_input: str = ""  # from `packing.pack`, for the what-ifs on a league's page
    opponents: Sequence[LikelyOpponents] = ()  # in its knockout, round by round
    outlooks: Sequence[RaceOutlook] = ()
