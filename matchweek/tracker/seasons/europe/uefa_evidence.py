"""Gathering what is known of a season of the UEFA cups at a moment: stored results, and confirmed outcomes."""

import datetime as dt
from calendar import THURSDAY
from contextlib import suppress
from typing import NamedTuple

from sqlmodel import Session

from matchweek.errors import NoSeasonOddsError, UnknownClubError, UsageError, WrongSettingError
from matchweek.football.clubs.names import name_key
from matchweek.football.competitions import Competition
from matchweek.football.countries import countries
from matchweek.football.records import Status
from matchweek.football.season.rules import Regulations
from matchweek.football.season.rulings import LeagueSeason
from matchweek.football.uefa import coefficients
from matchweek.simulation.extra_places import CoefficientGap, CupEvidence
from matchweek.store import clubs
from matchweek.tracker.query import lookup
from matchweek.tracker.query.stored_seasons import stored_season

# A match is late once it has been without a result for this long.
RESULT_DUE = dt.timedelta(days=4)
# Qualifiers are played every week, so a longer silence means that some are missing.
QUALIFYING_PAUSE = dt.timedelta(days=10)


class UefaEvidence(NamedTuple):
    """A season of the cups, before anything is simulated."""

    competitions: list[CupEvidence]  # the cups in the order of CUPS, each followed by its qualifying rounds
    cup_seasons: dict[str, LeagueSeason]  # of the cups whose league phase is fully listed
    country_of: dict[int, str]  # for which each club earns its points
    league_places: dict[str, int]  # by country, its own places in this season's Champions League
    confirmed: list[str]  # the countries that are known to have an extra place


def gather(
    session: Session, regulations: Regulations, season: int, moment: dt.datetime, now: dt.datetime
) -> UefaEvidence:
    """Return what was known of a season at a moment."""
    catalogue = regulations.catalogue
    competitions, cup_seasons = [], {}
    for name in coefficients.CUPS:
        cup = catalogue[name]
        cup_season = _listed_season(session, regulations, cup, season, moment, now)
        if cup_season:
            cup_seasons[cup.id] = cup_season
            evidence = _counted(cup_season, moment)
        else:
            evidence = _estimated(cup, season, cup.day(moment))
        winner = regulations.uefa_outcomes.winner(cup.id, season, moment)
        if season < coefficients.HOLDERS_PLACE_SINCE[cup.id]:
            evidence = evidence._replace(contenders=[])
        elif winner:
            evidence = evidence._replace(contenders=_stored_club(session, regulations, winner))
        qualifying = next(rounds for rounds in catalogue.values() if rounds.qualifies_for == cup.id)
        competitions += [evidence, _qualifiers(session, qualifying, season, moment)]

    details = clubs.details(session)
    involved = {club for cup in competitions for club in (*cup.points, *(cup.contenders or ()))}
    country_of = {club: coefficients.plays_for(details[club].name, details[club].pool) for club in sorted(involved)}
    top_tiers = [league for league in catalogue.values() if league.tier == 1]
    places = {league.pool: regulations.rules(league.id, season - 1).champions_league for league in top_tiers}
    recorded = {country: count for country, count in places.items() if count}
    confirmed = regulations.uefa_outcomes.extra_places(season, moment)
    return UefaEvidence(competitions, cup_seasons, country_of, recorded, confirmed)


def _listed_season(
    session: Session, regulations: Regulations, cup: Competition, season: int, moment: dt.datetime, now: dt.datetime
) -> LeagueSeason | None:
    """Return a cup's season, if its league phase had been drawn by a moment and all its matches are listed."""
    if season >= coefficients.POINTS_SINCE and coefficients.are_drawn(season, cup.day(moment)):
        with suppress(NoSeasonOddsError):  # none is stored
            stored = stored_season(session, regulations, cup, season, now)
            if stored.at(moment).complete_list:
                return stored
    return None


def _counted(season: LeagueSeason, moment: dt.datetime) -> CupEvidence:
    """Return the evidence of a stored cup. Until it is simulated, what follows its last result is estimated."""
    cup, state = season.league, season.at(moment)
    points, still_in = coefficients.points_so_far(state), state.contenders()
    if state.finished:
        return CupEvidence(cup, points, contenders=still_in)
    latest = max((match.date for match in state.results_so_far), default=dt.date.min)
    evidence = _estimated(cup, season.season, cup.day(moment), counted_until=latest)
    return evidence._replace(points=points, most_left=coefficients.most_points_left(state), contenders=still_in)


def has_late_results(season: LeagueSeason, moment: dt.datetime) -> bool:
    """Whether any of a cup's listed matches should have had a result by a moment, and has none."""
    state, due = season.at(moment), season.league.day(moment) - RESULT_DUE
    return any(match.status is Status.SCHEDULED and match.date < due for match in (*state.matches, *state.knockouts))


def _qualifiers(session: Session, qualifying: Competition, season: int, moment: dt.datetime) -> CupEvidence:
    """Return the evidence of a cup's qualifying rounds. They are never simulated, so those to come are estimated."""
    today = qualifying.day(moment)
    played = [match for match in lookup.season_matches(session, qualifying, season, moment) if match.has_result]
    latest = max((match.date for match in played), default=dt.date.min)
    is_under_way = today - latest <= QUALIFYING_PAUSE
    evidence = _estimated(qualifying, season, today, max(latest, _last_thursday(today)) if is_under_way else latest)
    return evidence._replace(
        points=coefficients.qualifying_points(played), gap=CoefficientGap.MISSING if evidence.estimated_past else None
    )


def _estimated(
    competition: Competition, season: int, today: dt.date, counted_until: dt.date = dt.date.min
) -> CupEvidence:
    """Return the evidence of a competition whose points are estimated from the day after `counted_until`."""
    counted = coefficients.share_given_out(competition, season, counted_until)
    given_out = max(counted, coefficients.share_given_out(competition, season, _last_thursday(today)))
    gap = CoefficientGap.MISSING if coefficients.are_drawn(season, today) else CoefficientGap.NOT_DRAWN
    return CupEvidence(competition, {}, estimated_past=given_out - counted, estimated=1 - counted, gap=gap)


def _last_thursday(today: dt.date) -> dt.date:
    """Return the day on which UEFA's last week of matches ended. An estimate grows by whole weeks, as points do."""
    return today - dt.timedelta(days=(today.weekday() - THURSDAY - 1) % 7 + 1)


def _stored_club(session: Session, regulations: Regulations, name: str) -> list[int]:
    """Return the id of a cup's confirmed winner in a list, which is empty for a known club that is not stored."""
    try:
        return [lookup.find_club(session, regulations.catalogue, name, [coefficients.CHAMPIONS_LEAGUE]).id]
    except UsageError as error:
        spellings = (spelling for country in countries().values() for club in country.clubs for spelling in club)
        if isinstance(error, UnknownClubError) and name_key(name) in map(name_key, spellings):
            return []
        raise WrongSettingError(f"[[cup_winners]]: {error}") from None
