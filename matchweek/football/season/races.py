"""The races of a league season: which it has, and the bands whose chances tell how they stand."""

from matchweek.football.season.bands import Band, bands, qualifying_bands, round_bands
from matchweek.football.season.phases import Groups
from matchweek.football.season.rules import Rules
from matchweek.rulebook import RaceName

_BANDS: dict[RaceName, Band] = {
    "title": Band.TITLE,
    "champions_league": Band.CHAMPIONS_LEAGUE,
    "top4": Band.TOP4,
    "top5": Band.TOP5,
    "top6": Band.TOP6,
    "europe": Band.EUROPE,
    "promotion": Band.PROMOTED,
    "automatic_promotion": Band.PROMOTION,
    "promotion_playoff": Band.PROMOTION_PLAYOFF,
    "relegation_playoff": Band.RELEGATION_PLAYOFF,
    "relegation": Band.RELEGATED,
}
# Who else plays in Europe hangs on domestic cups, which are not followed. So that race is named for its places.
_TOP_PLACES = {4: Band.TOP4, 5: Band.TOP5, 6: Band.TOP6}
# The bands to which the UEFA cups lead as well as the table, and which not every league has recorded.
EUROPEAN_BANDS = (Band.CHAMPIONS_LEAGUE, Band.EUROPE)
# The bands whose columns come after all the others, where users' scripts do not find them in the way.
LATER_BANDS = (Band.TOP6, Band.LAST_32)


def races(rules: Rules, clubs: int) -> list[Band]:
    """Return a band for each race, the most important first. A race for which the league has no place is left out."""
    has = {*bands(rules, clubs), *round_bands(rules.phases.knockout)}
    if rules.promotion or rules.promotion_playoff:
        has.add(Band.PROMOTED)
    if rules.relegation_playoff:
        has.add(Band.RELEGATED)
    stands_for = {Band.EUROPE: _TOP_PLACES.get(rules.europe, Band.EUROPE)}
    if Band.RELEGATED not in has:  # without a play-off, going down is finishing in the relegation places
        stands_for[Band.RELEGATED] = Band.RELEGATION
    named = [_BANDS[name] for name in rules.races or _usual_races(rules)]
    if rules.phases.knockout and not rules.races:  # the race for its places stands in for the one for the top four
        named = [Band.TITLE, *qualifying_bands(rules), *(band for band in named if band is not Band.TOP4)]
    top_group = top_group_band(rules.phases.split, clubs) if rules.phases.split else None
    if top_group and not rules.races:  # which comes first in the season, and also stands in for the top four
        named = [named[0], top_group, *(band for band in named[1:] if band is not Band.TOP4)]
    meant = (stands_for.get(band, band) for band in named)
    return [band for band in dict.fromkeys(meant) if band in has]


def top_group_band(split: Groups, clubs: int) -> Band | None:
    """Return the band of the places that form a table's top group, if they have one."""
    return _TOP_PLACES.get(split.ends(clubs)[0])


def stages(rules: Rules) -> list[Band]:
    """Return the bands on the way to the title of a knockout, in order: the table's places, and then each round."""
    return [*qualifying_bands(rules), *round_bands(rules.phases.knockout)]


def _usual_races(rules: Rules) -> list[RaceName]:
    if rules.promotion_playoff:
        return ["promotion", "relegation", "automatic_promotion", "promotion_playoff", "relegation_playoff"]
    if rules.promotion:
        return ["promotion", "relegation", "title", "relegation_playoff"]
    if rules.champions_league:
        return ["title", "champions_league", "relegation", "europe", "relegation_playoff"]
    if rules.top_four and not rules.europe:
        return ["title", "top4", "relegation", "relegation_playoff"]
    return ["title", "europe", "relegation", "relegation_playoff"]
