"""What is at stake in a match, weighed so that leagues and cups can be ranked together."""

from typing import NamedTuple

from matchweek.football.competitions import Competition
from matchweek.football.records import Round
from matchweek.football.season.bands import Band
from matchweek.report.contents.clubs import Club
from matchweek.report.contents.fixtures import Fixture
from matchweek.simulation.season_odds import Stake

# How much a neutral cares about a change in each band's chance, set by judgement. A play-off place counts a third as
# much as the promotion or relegation that it may lead to.
WEIGHTS = {
    Band.TITLE: 1.5,
    Band.PROMOTED: 1.2,
    Band.CHAMPIONS_LEAGUE: 0.9,
    Band.TOP4: 0.9,
    Band.PROMOTION: 0.6,
    Band.RELEGATED: 0.6,
    Band.RELEGATION: 0.6,
    Band.TOP5: 0.5,
    Band.TOP6: 0.4,
    Band.EUROPE: 0.4,
    Band.PROMOTION_PLAYOFF: 0.4,
    Band.RELEGATION_PLAYOFF: 0.2,
}
# The same for the Champions League. A club's rounds add up, so that a tie of two contenders weighs about as much as a
# meeting of two rivals for a league title, and a tie of outsiders half as much.
CUP_WEIGHTS = {
    Band.TOP24: 0.1,
    Band.TOP8: 0.15,
    Band.LAST_32: 0.1,
    Band.LAST_16: 0.15,
    Band.QUARTER_FINAL: 0.2,
    Band.SEMI_FINAL: 0.25,
    Band.FINAL: 0.35,
    Band.TITLE: 1.0,
}
# The other cups' share of those weights, by judgement.
CUP_STATURE = {"europa-league": 0.4, "conference-league": 0.25}
# Two sets of simulations differ by about one percentage point, so a smaller change than this may be noise.
NOTABLE_MOVE = 0.02


class KeyStake(NamedTuple):
    """The season chance (title, relegation and so on) that a match matters most to, for one of its clubs."""

    club: Club
    stake: Stake
    weight: float  # the expected change in that chance times its `band_weight`; in a cup, summed over the rounds


def band_weight(band: Band, league: Competition) -> float:
    """How much a neutral cares about a change in the chance of a band of a league or a cup."""
    return CUP_WEIGHTS[band] * CUP_STATURE.get(league.id, 1.0) if league.is_cup else (CUP_WEIGHTS | WEIGHTS)[band]


def season_weight(league: Competition) -> float:
    """How much a neutral cares about a competition's season as a whole: as about its title, and less in lower tiers."""
    return band_weight(Band.TITLE, league) / max(league.tier, 1)


def is_final(fixture: Fixture) -> bool:
    """Whether a match is the final of a cup or of a play-off, or the second leg of one."""
    return fixture.match.details.round is Round.FINAL and fixture.match.details.leg != 1


def match_weight(fixture: Fixture) -> float:
    """How much a neutral cares about a coming match. A final counts for its whole prize, whoever is expected to win."""
    at_stake = sum(side.weight for side in key_stakes(fixture))
    if not is_final(fixture):
        return at_stake
    prizes = [Band.TITLE] if fixture.tie else []
    for band in (Band.PROMOTED, Band.RELEGATED):
        if any(0 < (club.chance(band) or 0) < 1 for club in (fixture.home, fixture.away)):
            prizes.append(band)
    return max([at_stake, *(band_weight(prize, fixture.league) for prize in prizes)])


def key_stakes(fixture: Fixture) -> list[KeyStake]:
    """The biggest stake of each club in a match, home side first. A club with little at stake is left out."""
    chances = fixture.chances
    if chances is None:
        return []
    found = []
    for club, win, loss in ((fixture.home, chances.home, chances.away), (fixture.away, chances.away, chances.home)):
        changes = {
            stake: _expected_change(stake, win, chances.draw, loss)
            for stake in fixture.stakes
            if stake.club == club.id and abs(stake.swing) >= NOTABLE_MOVE
        }
        weights = {stake: band_weight(stake.band, fixture.league) * change for stake, change in changes.items()}
        if weights and fixture.league.is_cup:
            found.append(KeyStake(club, max(changes, key=changes.__getitem__), sum(weights.values())))
        elif weights:
            weightiest = max(weights, key=weights.__getitem__)
            found.append(KeyStake(club, weightiest, weights[weightiest]))
    return found


def _expected_change(stake: Stake, p_win: float, p_draw: float, p_loss: float) -> float:
    """How far the match is expected to move the stake's chance, up or down."""
    outcomes = ((p_win, stake.if_win), (p_draw, stake.if_draw), (p_loss, stake.if_loss))
    return sum(p * abs(chance_after - stake.chance) for p, chance_after in outcomes)
