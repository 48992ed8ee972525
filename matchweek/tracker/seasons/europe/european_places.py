"""A league's ways into Europe, from its own places and the outlook of the UEFA cups."""

import datetime as dt
import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import product

from sqlmodel import Session

from matchweek.errors import NoSeasonOddsError
from matchweek.football.season.bands import Band
from matchweek.football.season.rulings import LeagueSeason
from matchweek.football.uefa.coefficients import (
    CHAMPIONS_LEAGUE,
    CONFERENCE_LEAGUE,
    CUPS,
    EUROPA_LEAGUE,
    HOLDERS_PLACE_SINCE,
)
from matchweek.simulation.european_places import EuropeanPlaces, Scenario
from matchweek.simulation.extra_places import FOREIGN_CLUB, UNKNOWN_CLUB, CountryOutcome, UefaOutlook
from matchweek.tracker.query.stored_seasons import stored_season
from matchweek.tracker.seasons.europe.uefa_outlook import UefaForecaster

# The cups whose winners get a place in each band.
HOLDERS = {Band.CHAMPIONS_LEAGUE: (CHAMPIONS_LEAGUE, EUROPA_LEAGUE), Band.EUROPE: CUPS}
# Where a cup is not stored, a winner from this league is one of the clubs that last season's table lines up for it,
# with these chances. They are set by judgement: domestic cups fill some places, so the order is only a guide.
LIKELY_WINNERS = (0.55, 0.3, 0.1, 0.05)
USUAL_ENTRANTS = {EUROPA_LEAGUE: 2, CONFERENCE_LEAGUE: 1}


def own_places(season: LeagueSeason) -> dict[Band, int]:
    """Return the league's own places in each band to which the cups also lead. Only UEFA's top tiers have any."""
    league, rules = season.league, season.rules
    if league.tier != 1 or league.scale is None or league.invented:
        return {}
    if season.season < HOLDERS_PLACE_SINCE[CHAMPIONS_LEAGUE]:
        return {}
    places = {Band.CHAMPIONS_LEAGUE: rules.champions_league, Band.EUROPE: rules.europe}
    return {band: count for band, count in places.items() if count}


def outlook_for(
    session: Session, season: LeagueSeason, moment: dt.datetime, now: dt.datetime, forecaster: UefaForecaster
) -> UefaOutlook | None:
    """Return the outlook of the cups that bear on a league's season at a moment, or None if none do."""
    if not own_places(season):
        return None
    return forecaster.outlook(session, season.season, None if moment == now else season.league.day(moment))


def european_places(
    session: Session, season: LeagueSeason, moment: dt.datetime, now: dt.datetime, forecaster: UefaForecaster
) -> dict[Band, EuropeanPlaces]:
    """Return the ways into each band to which the cups also lead, as they were at a moment."""
    outlook = outlook_for(session, season, moment, now, forecaster)
    if outlook is None:
        return {}
    country, number = season.league.pool, {club: number for number, club in enumerate(season.clubs)}
    outcomes = outlook.outcomes.get(country, [CountryOutcome(1.0, False, [FOREIGN_CLUB] * len(CUPS))])
    p_extra_place = next((row.p_extra_place for row in outlook.countries if row.country == country), 0.0)
    likely_winners = _likely_winners(session, season, outlook, now)

    found = {}
    for band, places in own_places(season).items():
        holders, contenders = set(), set()
        for cup in HOLDERS[band]:
            can_win = outlook.contenders[cup]
            contenders.update(_possible_entrants(season, outlook, cup) if can_win is None else can_win)
            if can_win and len(can_win) == 1:
                holders.update(can_win)
        found[band] = EuropeanPlaces(
            places,
            _scenarios(outcomes, HOLDERS[band], likely_winners, number),
            p_extra_place,
            holders=sorted(number[club] for club in holders if club in number),
            contenders=sorted(number[club] for club in contenders if club in number),
            cups=len(HOLDERS[band]),
            overdue=outlook.overdue and season.at(moment).finished,
        )
    return found


def _scenarios(
    outcomes: Sequence[CountryOutcome],
    cups: Sequence[str],
    likely_winners: Mapping[str, Sequence[int]],
    number: Mapping[int, int],
) -> list[Scenario]:
    """Return a country's outcomes in terms of its league's clubs and of the cups that count."""
    shares: dict[tuple[bool, tuple[int, ...]], float] = defaultdict(float)
    for outcome in outcomes:
        choices = []
        for cup in cups:
            winner = outcome.winners[CUPS.index(cup)]
            if winner == UNKNOWN_CLUB:  # a small league may have too few clubs to line up
                lined_up = [*likely_winners[cup], *[FOREIGN_CLUB] * len(LIKELY_WINNERS)]
                choices.append(list(zip(lined_up, LIKELY_WINNERS, strict=False)))
            else:
                choices.append([(winner, 1.0)])
        for winners in product(*choices):
            holders = tuple(sorted({number[club] for club, _ in winners if club in number}))
            shares[outcome.extra_place, holders] += outcome.share * math.prod(chance for _, chance in winners)
    return [Scenario(share, extra_place, holders) for (extra_place, holders), share in sorted(shares.items())]


def _possible_entrants(season: LeagueSeason, outlook: UefaOutlook, cup: str) -> list[int]:
    """Return the league's clubs that may be in a cup which is not stored. Beaten qualifiers drop down, and never up."""
    lesser_cups = CUPS[CUPS.index(cup) + 1 :]
    elsewhere = set()
    for competition, entrants in outlook.entrants.items():
        if competition in CUPS or season.regulations.catalogue[competition].qualifies_for in lesser_cups:
            elsewhere.update(entrants)
    return [club for club in season.clubs if club not in elsewhere]


def _likely_winners(
    session: Session, season: LeagueSeason, outlook: UefaOutlook, now: dt.datetime
) -> dict[str, list[int]]:
    """Return, for each cup that is not stored, the league's clubs in the order in which they may have entered it.

    Without last season's table no club is lined up.
    """
    missing = [cup for cup in CUPS if not outlook.entrants[cup]]
    is_needed = any(outlook.contenders[cup] is None for cup in missing)
    queue = _last_seasons_order(session, season, now) if is_needed else []
    entrants = {CHAMPIONS_LEAGUE: season.rules.champions_league, **USUAL_ENTRANTS}
    lined_up = {}
    for cup in missing:
        possible = _possible_entrants(season, outlook, cup)
        lined_up[cup] = [club for club in queue if club in possible]
        queue = [club for club in queue if club not in lined_up[cup][: entrants[cup]]]
    return lined_up


def _last_seasons_order(session: Session, season: LeagueSeason, now: dt.datetime) -> list[int]:
    """Return the clubs of the league's last season from the top, or none if it is not stored."""
    try:
        last_season = stored_season(session, season.regulations, season.league, season.season - 1, now)
    except NoSeasonOddsError:
        return []
    return [row.club for row in last_season.at(now).table()]
