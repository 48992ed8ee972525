"""Packing the input of a league's simulation for `what_if_seasons.js`, which plays it in a browser."""

import base64
import json
import zlib
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from matchweek.football.records import Stage
from matchweek.football.season.bands import ROUTES, Band
from matchweek.football.season.knockouts import KnockoutRound
from matchweek.football.season.playoffs import decider, deciding_positions
from matchweek.football.season.tables import SeasonState
from matchweek.simulation.european_places import EuropeanPlaces
from matchweek.simulation.knockout import KNOCKOUT_SEED
from matchweek.simulation.season_odds import SeasonOdds
from matchweek.simulation.simulator import Boundary, Simulator, Tier
from matchweek.simulation.table import GAP_STEP, GAP_STEPS, QUANTILES
from matchweek.simulation.tie_chances import TIE_GAP_STEP, TIE_GAP_STEPS, DrawnTie, TieChances, how_decided

# Chances are sent as whole numbers out of this: a thousand times finer than the simulation's quantiles.
CERTAIN = 1_000_000
TIE_CERTAIN = 10_000  # the same for a tie, of which a run has only a few

Fields = dict[str, Any]


def can_be_packed(state: SeasonState) -> bool:
    """Whether the browser can play a season's format: one table, which may divide, and play-offs with other tiers."""
    return state.knockout is None and state.rules.phases.drawn_groups is None


def pack(simulator: Simulator, tier: Tier, boundaries: Sequence[Boundary], odds: SeasonOdds) -> str:
    """Return all that a league's odds are made from, as JSON that is deflated and in base 64."""
    tiers = {other.level: other for boundary in boundaries for other in boundary.tiers} | {tier.level: tier}
    fields = {
        "runs": simulator.runs,
        "certain": CERTAIN,
        "gapStep": GAP_STEP,
        "gapSteps": GAP_STEPS,
        "quantiles": QUANTILES,
        "ties": {"seed": KNOCKOUT_SEED, "certain": TIE_CERTAIN, "gapStep": TIE_GAP_STEP, "gapSteps": TIE_GAP_STEPS},
        "tiers": {level: _tier(simulator, packed) for level, packed in tiers.items()},
        "level": tier.level,
        "boundaries": {
            Band.RELEGATED if boundary.upper is tier else Band.PROMOTED: _boundary(simulator, boundary)
            for boundary in boundaries
        },
        "bands": _bands(tier),
        "settled": _settled(tier, odds),
        "europe": {band: _europe(places, simulator.runs) for band, places in (tier.europe or {}).items()},
    }
    return base64.b64encode(zlib.compress(json.dumps(fields, separators=(",", ":")).encode(), 1)).decode()


def _whole(chances: NDArray[Any], certain: int = CERTAIN) -> Any:
    return np.rint(chances * certain).astype(int).tolist()


def _bands(tier: Tier) -> Fields:
    """For each band, the places that are in it and those that lead to it through a play-off."""
    places = {band: list(within) for band, within in tier.state.bands(len(tier.state.clubs)).items()}
    routes = {band: (band, None) for band in places} | ROUTES
    return {
        band: {"sure": places.get(sure, []), "playoff": places.get(playoff, []) if playoff else []}
        for band, (sure, playoff) in routes.items()
    }


def _settled(tier: Tier, odds: SeasonOdds) -> list[Fields]:
    """The places that clubs are known to finish between, now or after some results. A browser has no solver.

    A result is a match's id, with the signs that its home side's margin may have.
    """
    clubs, hosts = list(tier.state.clubs), {match.match: match.home for match in tier.remaining}
    settled: list[Fields] = []
    for club_odds in odds.club_odds:
        possible = np.flatnonzero(club_odds.positions).tolist()
        settled.append({"club": clubs.index(club_odds.club), "best": possible[0], "worst": possible[-1], "after": []})
    for outlook in odds.outlooks:
        for condition in outlook.conditions:
            best, worst = (0, condition.line - 1) if condition.is_success else (condition.line, len(clubs) - 1)
            after = []
            for match, club, kind in condition.results:
                after.append((match, [sign if hosts[match] == club else -sign for sign in kind.signs]))
            settled.append({"club": clubs.index(condition.club), "best": best, "worst": worst, "after": after})
    return settled


def _europe(europe: EuropeanPlaces, runs: int) -> Fields:
    scenarios = zip(europe.runs_of_scenarios(runs).tolist(), europe.scenarios, strict=True)
    return {
        "places": europe.places,
        "scenarios": [(count, scenario.extra_place, scenario.holders) for count, scenario in scenarios if count],
        "extraPlaceChance": europe.p_extra_place,
        "holders": europe.holders,
        "contenders": europe.contenders,
        "cups": europe.cups,
    }


def _tier(simulator: Simulator, tier: Tier) -> Fields:
    state, rules, count = tier.state, tier.state.rules, len(tier.state.clubs)
    number, table = {club: number for number, club in enumerate(state.clubs)}, state.table()
    groups, split, positions = state.groups(), rules.phases.split, deciding_positions(state)
    grids = simulator.scorelines(tier.fixtures) if tier.remaining else np.empty((0, 0, 0))
    return {
        "seed": tier.seed,
        "clubs": list(state.clubs),
        "order": [number[row.club] for row in table],
        "points": [row.points for row in sorted(table, key=lambda row: number[row.club])],
        "deducted": [state.deducted.get(club, 0) for club in state.clubs],
        "deductedInGroups": [state.deducted_in_groups.get(club, 0) for club in state.clubs],
        "played": [
            (number[m.home], number[m.away], int(m.stage is Stage.SPLIT), *m.score, *map(int, m.forfeited))
            for m in state.played
        ],
        "remaining": [(number[m.home], number[m.away], m.group_leg, m.match) for m in tier.remaining],
        "gridSize": grids.shape[1],
        "scorelines": _whole(grids.reshape(len(grids), grids.shape[1] ** 2)),
        "spread": simulator.spread(tier).tolist() if tier.remaining else [],
        "winPoints": rules.win_points,
        "drawPoints": rules.draw_points,
        "forfeitPoints": rules.forfeit_points,
        "legs": rules.legs,
        "tiebreaks": rules.tiebreaks,
        "pairTiebreaks": rules.pair_tiebreaks,
        "earlyTiebreaks": rules.early_tiebreaks,
        "groups": None if groups is None else groups[0].tolist(),
        "split": split
        and {
            "ends": split.ends(count),
            "legs": split.legs_by_group,
            "rounds": split.rounds(count),
            # What one point becomes in each group shows both the share that is kept and how it is rounded.
            "onePoint": [list(map(float, split.carried(np.array(1), group))) for group in range(len(split.sizes))],
            "regularPointsBreakTies": split.regular_points_break_ties,
        },
        "deciders": positions,
        "deciding": _rounds(simulator.ties_within(tier), [*map(decider, positions)]) if positions else None,
    }


def _boundary(simulator: Simulator, boundary: Boundary) -> Fields:
    playoff, known, forecasts = boundary.playoff, boundary.known_results, simulator.ties_at(boundary)
    round_names = [rules.name for rules in playoff.knockout.rounds]
    seeds = boundary.seeds_now
    begun = []
    for tie in known.ties:
        better_seed = next(club for club in seeds if club in tie.clubs)
        by_gap = DrawnTie(tie, forecasts, better_seed == tie.host).host_wins()
        host, visitor = map(forecasts.number, tie.clubs)
        chances = _whole(by_gap, TIE_CERTAIN)
        begun.append({"round": round_names.index(tie.round), "host": host, "visitor": visitor, "chances": chances})
    return {
        "clubs": boundary.clubs,
        "entrants": [
            {"level": entrant.tier.level, "place": entrant.place}
            if entrant.tier
            else {"gap": entrant.stand_in_strength}
            for entrant in boundary.entrants
        ],
        **_rounds(forecasts, playoff.knockout.rounds),
        "cancellingLead": playoff.cancelling_lead if playoff.places == 1 else 0,
        "begun": begun,
        "winners": [forecasts.number(club) for club in known.winners],
        "losers": [forecasts.number(club) for club in known.losers],
    }


def _rounds(forecasts: TieChances, rounds: Sequence[KnockoutRound]) -> Fields:
    """Return some rounds, each with the number of the table that has its ties' chances, and those tables."""
    kinds = list(dict.fromkeys(map(how_decided, rounds)))
    return {
        "rounds": [{"ties": rules.ties, "table": kinds.index(how_decided(rules))} for rules in rounds],
        "tables": [_whole(forecasts.table(kind), TIE_CERTAIN) for kind in kinds],
    }
