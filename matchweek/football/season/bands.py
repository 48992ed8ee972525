"""What a season's places and rounds lead to, such as the title, a European cup or relegation."""

from enum import StrEnum

from matchweek.football.records import Round
from matchweek.football.season.knockouts import Knockout
from matchweek.football.season.rules import Rules


class Band(StrEnum):
    """A range of final positions, going up or down by any route, or a round of a cup."""

    TITLE = "title"
    CHAMPIONS_LEAGUE = "champions_league"
    TOP4 = "top4"
    TOP5 = "top5"
    TOP6 = "top6"
    EUROPE = "europe"
    PROMOTED = "promoted"  # automatically or through a play-off
    PROMOTION = "promotion"
    PROMOTION_PLAYOFF = "promotion_playoff"
    RELEGATION_PLAYOFF = "relegation_playoff"
    RELEGATION = "relegation"
    RELEGATED = "relegated"  # likewise
    TOP8 = "top8"  # of a cup's league phase, which go straight to the last 16
    TOP24 = "top24"  # which reach the play-offs at least
    LAST_32 = "last32"
    LAST_16 = "last16"
    QUARTER_FINAL = "quarter_final"
    SEMI_FINAL = "semi_final"
    FINAL = "final"


# Those that a table names beside its places.
TABLE_BANDS = (Band.TITLE, Band.TOP4, Band.PROMOTION, Band.PROMOTION_PLAYOFF, Band.RELEGATION_PLAYOFF, Band.RELEGATION)
LEAGUE_BANDS = (*TABLE_BANDS, Band.PROMOTED, Band.RELEGATED, Band.CHAMPIONS_LEAGUE, Band.TOP5, Band.EUROPE)
# The automatic and the play-off places that lead up or down.
ROUTES = {
    Band.PROMOTED: (Band.PROMOTION, Band.PROMOTION_PLAYOFF),
    Band.RELEGATED: (Band.RELEGATION, Band.RELEGATION_PLAYOFF),
}
CUP_BANDS = (Band.TOP8, Band.TOP24, Band.LAST_16, Band.QUARTER_FINAL, Band.SEMI_FINAL, Band.FINAL, Band.TITLE)

_TOP_PLACES = {4: Band.TOP4, 5: Band.TOP5, 6: Band.TOP6}
_KNOCKOUT_PLACES = {8: Band.TOP8, 24: Band.TOP24}


def band_of_round(reached: Round | None) -> Band | None:
    """Return the band of reaching a round, if it has one. What the winner of a final reaches, None, is the title."""
    if reached is None:
        return Band.TITLE
    return next((band for band in Band if band.value == reached.value), None)


def round_bands(knockout: Knockout | None) -> list[Band]:
    """Return the bands of reaching each round of a knockout after its first, and of winning it."""
    if knockout is None:
        return []
    reached = [band_of_round(later.name) for later in knockout.rounds[1:]]
    return [*filter(None, reached), Band.TITLE]


def qualifying_bands(rules: Rules) -> dict[Band, range]:
    """Return the places, from 0, that lead from a table to its knockout: first any with a bye, if they have a band."""
    knockout = rules.phases.knockout
    if knockout is None or rules.phases.regular is None:
        return {}
    places = knockout.entrants - knockout.guests
    first_round = band_of_round(knockout.rounds[0].name)
    if first_round:
        return {first_round: range(places)}
    return {_KNOCKOUT_PLACES[count]: range(count) for count in (knockout.byes, places) if count in _KNOCKOUT_PLACES}


def bands(rules: Rules, clubs: int) -> dict[Band, range]:
    """Return the places, from 0, in each band that this season's table has."""
    phases = rules.phases
    if phases.regular is None:
        return {}
    leads_only_to_knockout = phases.knockout is not None and not phases.is_round_robin
    top_places = {} if phases.drawn_groups or leads_only_to_knockout else _TOP_PLACES
    drop = max(0, clubs - rules.relegation)
    places = {
        Band.TITLE: range(0 if phases.knockout else 1),
        Band.CHAMPIONS_LEAGUE: range(rules.champions_league),
        **{band: range(count) for count, band in top_places.items()},
        Band.EUROPE: range(rules.europe),
        Band.PROMOTION: range(rules.promotion),
        Band.PROMOTION_PLAYOFF: range(rules.promotion, rules.promotion + rules.promotion_playoff),
        Band.RELEGATION_PLAYOFF: range(max(0, drop - rules.relegation_playoff), drop),
        Band.RELEGATION: range(drop, clubs),
        **qualifying_bands(rules),
    }
    recorded = {band: within for band, within in places.items() if within and band not in rules.unrecorded}
    return {band: range(within.start, min(within.stop, clubs)) for band, within in recorded.items()}
