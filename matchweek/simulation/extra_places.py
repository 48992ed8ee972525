"""The race for UEFA's two extra Champions League places, from the three cups and their qualifying rounds.

What is stored is counted, and a cup's remaining matches are simulated. Whatever is neither is drawn around each
country's usual points.
"""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from enum import StrEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from matchweek.football.competitions import EUROPE, Competition
from matchweek.football.uefa.coefficients import CHAMPIONS_LEAGUE, usual_seasons
from matchweek.football.uefa.outcomes import EXTRA_PLACES, EXTRA_PLACES_SINCE
from matchweek.simulation.cup_points import CupRuns
from matchweek.simulation.finishes import off_certainty
from matchweek.simulation.table import Floats

# The variance of a country's points from season to season, over their mean. It was 7 and 1 in the seasons of
# `uefa.toml`. These add the error of a mean of so few seasons.
CUP_DISPERSION, QUALIFYING_DISPERSION = 9.0, 1.5
# A country's chance of winning a cup that is not simulated goes with this power of its usual points there. Set by
# judgement: it gives the five strongest countries five Europa Leagues in six. They won all of 2014/15 to 2024/25.
WINNING_POWER = 3
# In place of a cup winner's id: a club of another country, and one of this country that cannot be named.
FOREIGN_CLUB, UNKNOWN_CLUB = 0, -1


class CoefficientGap(StrEnum):
    """Why some of a competition's points are not counted from results."""

    NOT_DRAWN = "not drawn"
    MISSING = "missing"  # so they are estimated
    LATE = "late"  # listed matches lack their results, and are simulated


class CupEvidence(NamedTuple):
    """What is known of one season of a cup, or of its qualifying rounds."""

    competition: Competition
    points: Mapping[int, float]  # so far, by club, in the order of the clubs in `runs`
    estimated_past: float = 0.0  # the share of its usual points that has been given out, but is not stored
    estimated: float = 0.0  # that, and the share to come which is not simulated
    runs: CupRuns | None = None
    most_left: Mapping[int, float] | None = None  # by club, the most that the simulated matches can add
    contenders: list[int] | None = None  # the clubs that can still win the cup, if they are known
    gap: CoefficientGap | None = None


class CountryCoefficient(NamedTuple):
    """A country's place in the race. Its chance is exactly 0 or 1 only once that is settled."""

    country: str
    clubs: int  # that it entered
    points: float  # so far
    coefficient: float
    p_extra_place: float
    points_estimated: float  # the part of `points` that stands in for missing results
    coefficient_mean: float  # at the end of the season


class CountryOutcome(NamedTuple):
    """One way in which the cups can end for a country."""

    share: float  # of the runs
    extra_place: bool
    winners: Sequence[int]  # of each cup: a club's id, FOREIGN_CLUB or UNKNOWN_CLUB


class UefaOutlook(NamedTuple):
    """How a season of the UEFA cups stands, and how it can end. Cups are named by id."""

    season: int
    countries: list[CountryCoefficient]  # by their coefficient so far
    outcomes: dict[str, list[CountryOutcome]]  # by country
    entrants: dict[str, list[int]]  # by cup or its qualifying rounds, the clubs known to be in it
    contenders: dict[str, list[int] | None]  # by cup, as in `CupEvidence`
    gaps: dict[str, CoefficientGap]  # by cup or its qualifying rounds
    overdue: bool = False  # the finals have been played, whether or not their results are stored

    def p_extra_place(self, country: str) -> float | None:
        """A country's chance of an extra place. None if the season is over and its outcome is not known."""
        chance = next((row.p_extra_place for row in self.countries if row.country == country), 0.0)
        return None if self.overdue and 0 < chance < 1 else chance


def uefa_outlook(
    season: int,
    evidence: Sequence[CupEvidence],
    country_of: Mapping[int, str],
    league_places: Mapping[str, int],
    confirmed: Collection[str],
    runs: int,
) -> UefaOutlook:
    """Return how the race stands and how it can end.

    `league_places` has each country's own Champions League places in this season's cup, where they are recorded.
    `confirmed` are the countries that are known to have an extra place.
    """
    places = EXTRA_PLACES if season >= EXTRA_PLACES_SINCE else 0
    entered = _clubs_entered(evidence, country_of, league_places, confirmed)
    countries, random = sorted(entered), np.random.default_rng(0)
    clubs = np.array([entered[country] for country in countries])
    counted, estimated_so_far, most_left = np.zeros((3, len(countries)))
    simulated, estimated = np.zeros((2, runs, len(countries)))
    to_estimate = {dispersion: np.zeros(len(countries)) for dispersion in (CUP_DISPERSION, QUALIFYING_DISPERSION)}
    for cup in evidence:
        countries_of_clubs = np.array([country_of[club] for club in cup.points], np.str_)
        is_from = (countries_of_clubs[:, None] == np.array(countries)).astype(float)  # [club, country]
        so_far = np.array(list(cup.points.values())) @ is_from
        counted += so_far
        if cup.runs and cup.most_left is not None:
            simulated += cup.runs.points @ is_from - so_far
            most_left += np.array([cup.most_left.get(club, 0) for club in cup.points]) @ is_from
        if cup.estimated:
            usual = _usual_points(cup.competition, countries)
            dispersion = QUALIFYING_DISPERSION if cup.competition.qualifies_for else CUP_DISPERSION
            estimated_so_far += usual * cup.estimated_past
            to_estimate[dispersion] += usual * cup.estimated
    # Gamma variables of one scale add up to another, so the cups need one draw between them.
    for dispersion, mean_points in to_estimate.items():
        estimated += random.gamma(mean_points / dispersion, dispersion, estimated.shape)

    final = (counted + simulated + estimated) / clubs
    head_start = np.array([np.inf if country in confirmed else 0 for country in countries])
    lowest = (counted + estimated.min(axis=0)) / clubs + head_start
    highest = (counted + most_left + estimated.max(axis=0)) / clubs + head_start
    # UEFA separates level countries by earlier seasons' coefficients, which are not known, so lots do here.
    order = np.lexsort((random.random(final.shape), -(final + head_start)))
    has_place = order.argsort(axis=1) < places

    rows = []
    for number, country in enumerate(countries):
        if (lowest > highest[number]).sum() >= places:
            chance = 0.0
        elif (highest >= lowest[number]).sum() <= places:  # the country itself is among these
            chance = 1.0
        else:
            chance = off_certainty(float(has_place[:, number].mean()))
        stand_in = round(float(estimated_so_far[number]), 1)
        points, mean = float(counted[number]) + stand_in, float(final[:, number].mean())
        rows.append(
            CountryCoefficient(country, entered[country], points, points / entered[country], chance, stand_in, mean)
        )
    rows.sort(key=lambda row: (-row.coefficient, -row.coefficient_mean))

    cups = [cup for cup in evidence if not cup.competition.qualifies_for]
    winners = [_winners(cup, countries, country_of, runs, random) for cup in cups]
    outcomes = {}
    for number, country in enumerate(countries):
        own_winners = [np.where(winners_country == number, club, FOREIGN_CLUB) for club, winners_country in winners]
        outcomes[country] = _outcomes(has_place[:, number], own_winners)
    entrants = {cup.competition.id: list(cup.points) for cup in evidence}
    contenders = {cup.competition.id: cup.contenders for cup in cups}
    gaps = {cup.competition.id: cup.gap for cup in evidence if cup.gap}
    return UefaOutlook(season, rows, outcomes, entrants, contenders, gaps)


def _clubs_entered(
    evidence: Sequence[CupEvidence],
    country_of: Mapping[int, str],
    league_places: Mapping[str, int],
    confirmed: Collection[str],
) -> dict[str, int]:
    """Return how many clubs each country entered.

    Where some matches are missing that is at least its usual number, and one more for each Champions League club
    beyond its league's places, which came in by an extra place or as a holder.
    """
    seen = {club for cup in evidence for club in cup.points}
    entered = Counter(country_of[club] for club in seen)
    if any(cup.estimated for cup in evidence):
        in_champions_league: Counter[str] = Counter()
        for cup in evidence:
            if cup.competition.id == CHAMPIONS_LEAGUE:
                in_champions_league.update(country_of[club] for club in cup.points)
        for country, usual in usual_seasons().items():
            additional = in_champions_league[country] - league_places.get(country, usual.clubs)
            entered[country] = max(entered[country], usual.clubs + max(0, additional))
    for country in confirmed:
        entered[country] = max(entered[country], 1)
    del entered[EUROPE]  # clubs whose country is not known
    return entered


def _usual_points(competition: Competition, countries: Sequence[str]) -> Floats:
    usual = usual_seasons()
    return np.array([usual[country].points(competition) if country in usual else 0 for country in countries], float)


def _winners(
    cup: CupEvidence, countries: Sequence[str], country_of: Mapping[int, str], runs: int, random: np.random.Generator
) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Return, by run, the id of a cup's winner and the index of its country, or -1 if that is not listed."""
    if cup.contenders is None:
        weights = _usual_points(cup.competition, countries) ** WINNING_POWER
        return np.full(runs, UNKNOWN_CLUB), random.choice(len(countries), runs, p=weights / weights.sum())
    if cup.runs and len(cup.contenders) > 1:
        clubs = cup.runs.winners
    else:
        clubs = random.choice(cup.contenders or [FOREIGN_CLUB], runs)
    distinct, index = np.unique(clubs, return_inverse=True)
    numbers = {country: number for number, country in enumerate(countries)}
    return clubs, np.array([numbers.get(country_of.get(club, ""), -1) for club in distinct.tolist()])[index]


def _outcomes(has_place: NDArray[np.bool_], winners: Sequence[NDArray[np.intp]]) -> list[CountryOutcome]:
    """Return a country's different outcomes, given by run whether it has an extra place and who wins each cup."""
    # Each outcome is counted as one number, whose digits are its winners' places among those of their cup.
    outcomes = has_place.astype(np.intp)
    for clubs in winners:
        possible = np.union1d(clubs[clubs != FOREIGN_CLUB], [FOREIGN_CLUB])
        outcomes = outcomes * len(possible) + np.searchsorted(possible, clubs)
    counts = np.bincount(outcomes)
    run_with = np.empty(len(counts), np.intp)
    run_with[outcomes] = np.arange(len(outcomes))
    return [
        CountryOutcome(int(count) / len(outcomes), bool(has_place[run]), [int(clubs[run]) for clubs in winners])
        for count, run in zip(counts[counts > 0], run_with[counts > 0], strict=True)
    ]
