"""A season played to its end: the table, any deciding tie, the knockout, and the play-offs with the tiers beside it."""

from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import permutations
from typing import NamedTuple

import numpy as np

from matchweek.football.records import Match
from matchweek.football.season.bands import Band
from matchweek.football.season.knockouts import Knockout
from matchweek.football.season.playoffs import Playoff, decider, deciding_positions, playoff_ties_of
from matchweek.football.season.ranking import Indices, positions
from matchweek.football.season.tables import RemainingMatch, SeasonState
from matchweek.predictor.features import Examples
from matchweek.simulation.assumed_results import AssumedMatch, AssumedResult
from matchweek.simulation.european_places import EuropeanPlaces
from matchweek.simulation.finishes import Mask
from matchweek.simulation.knockout import KnockoutEntrants, KnockoutPlayer, KnownResults, PlayedRound, does_not_fit
from matchweek.simulation.season_odds import SeasonOdds
from matchweek.simulation.summary import summarise
from matchweek.simulation.table import Floats, SimulatedSeasons, as_it_ended, simulate, strength_spread
from matchweek.simulation.tie_chances import STAND_IN, DrawnTie, TieChances

# In goals a match: how much weaker than a league's average club an opponent from an unknown tier below is, and how
# much stronger one from above. About half of the 0.85 between two tiers, since a play-off joins their near ends.
STAND_IN_GAP = 0.45


class Tier(NamedTuple):
    """One competition's season, with the matches left in its table and the model's inputs for all that it can have."""

    level: int  # from 1 at the top, and 0 for a cup
    state: SeasonState
    remaining: list[RemainingMatch]
    fixtures: Examples  # of `remaining`
    pairings: Examples  # of the listed legs of its knockout, and of a match of every two clubs that a tie could join
    assumed: Mapping[int, AssumedResult] | None = None  # by index in `remaining`
    europe: Mapping[Band, EuropeanPlaces] | None = None  # the bands to which the UEFA cups also lead
    assumed_in_ties: Sequence[AssumedResult] = ()  # of its knockout

    @property
    def seed(self) -> int:
        """The seed of its random numbers, so that two tiers' luck is unrelated."""
        return max(self.level - 1, 0)


class PlayoffPlace(NamedTuple):
    """The club that finishes in a place of a tier and so enters a play-off or, without a tier, a stand-in."""

    tier: Tier | None
    place: int  # from 0
    from_above: bool

    @property
    def stand_in_strength(self) -> float:
        return STAND_IN_GAP if self.from_above else -STAND_IN_GAP


class Boundary(NamedTuple):
    """The play-off between two tiers. A tier that takes no part, or whose table is not known, is None."""

    playoff: Playoff
    upper: Tier | None
    lower: Tier | None
    across: Examples  # a match of each club of one tier against each of the other, and the listed legs to come
    matches: Sequence[Match] = ()  # those of the play-off that a source lists
    assumed: Sequence[AssumedResult] = ()  # of the play-off

    @property
    def tiers(self) -> list[Tier]:
        return [tier for tier in (self.upper, self.lower) if tier]

    @property
    def clubs(self) -> list[int]:
        """Both tiers' clubs, in the order by which the play-off numbers them."""
        return [club for tier in self.tiers for club in tier.state.clubs]

    @property
    def entrants(self) -> list[PlayoffPlace]:
        """The play-off's seeds, the best first."""
        found: list[PlayoffPlace] = []
        for tier, band, wanted in (
            (self.upper, Band.RELEGATION_PLAYOFF, self.playoff.from_upper),
            (self.lower, Band.PROMOTION_PLAYOFF, self.playoff.from_lower),
        ):
            places = tier.state.bands(len(tier.state.clubs)).get(band, ())[:wanted] if tier else ()
            from_above = band is Band.RELEGATION_PLAYOFF
            found += [PlayoffPlace(tier, place, from_above) for place in places]
            found += [PlayoffPlace(None, 0, from_above)] * (wanted - len(places))
        return found

    @property
    def seeds_now(self) -> list[int | None]:
        """The play-off's clubs as the tables stand, the best seed first. A stand-in is None."""
        ranked = {tier.level: tier.state.ranked_clubs() for tier in self.tiers}
        return [ranked[tier.level][place] if tier else None for tier, place, _ in self.entrants]

    def may_have(self, result: AssumedResult) -> bool:
        """Whether a result is of two clubs that are in this play-off as the tables stand."""
        return {result.club, result.opponent} <= set(self.seeds_now)

    @property
    def known_results(self) -> KnownResults:
        ties = playoff_ties_of(self.playoff, self.seeds_now, self.matches) if self.matches else []
        if not self.upper:
            return KnownResults(ties, self.assumed)
        return KnownResults(ties, self.assumed, self.upper.state.reprieved, self.upper.state.relegated)


class PlayedSeason(NamedTuple):
    """A season as it is played in every run."""

    table: SimulatedSeasons
    rounds: list[PlayedRound]  # of its knockout


class Simulator:
    """Plays seasons out with one model. `scorelines` is called only if something is left to forecast."""

    def __init__(self, scorelines: Callable[[Examples], Floats], runs: int, unforeseen: float) -> None:
        self._model, self.runs, self._unforeseen = scorelines, runs, unforeseen
        self._tables: dict[int, SimulatedSeasons] = {}  # by level
        # These two are by the `id` of their examples, which holding those keeps unique.
        self._forecasts: dict[int, tuple[Examples, Floats]] = {}
        self._tie_chances: dict[tuple[int, ...], tuple[Sequence[Examples], TieChances]] = {}

    def scorelines(self, examples: Examples) -> Floats:
        """Return the model's scorelines for some matches, worked out once."""
        if id(examples) not in self._forecasts:
            self._forecasts[id(examples)] = examples, self._model(examples)
        return self._forecasts[id(examples)][1]

    def spread(self, tier: Tier) -> Floats:
        """Return the standard deviation of each club's strength. It is 0 once only a play-off is left."""
        inputs = [tier.fixtures, tier.pairings] if tier.state.knockout else [tier.fixtures]
        return strength_spread(tier.state, inputs, self._unforeseen)

    def season_odds(
        self,
        tier: Tier,
        boundaries: Sequence[Boundary] = (),
        stakes: Collection[int] = (),
        *,
        with_outlooks: bool = False,
    ) -> SeasonOdds:
        """Return a season's odds. `stakes` are the ids of the matches whose stakes are wanted."""
        through: dict[Band, Mask] = {}
        for boundary in boundaries:
            won = self._won(boundary, tier)
            through |= {Band.RELEGATED: ~won} if boundary.upper is tier else {Band.PROMOTED: won}
        table, rounds = self.play(tier)
        return summarise(
            tier.state,
            tier.remaining,
            table,
            stakes,
            through,
            tier.assumed,
            tier.europe,
            rounds,
            with_outlooks=with_outlooks,
        )

    def play(self, tier: Tier) -> PlayedSeason:
        """Play a season's table and its knockout. Raises NoSeasonOddsError if a listed tie does not fit the format."""
        state, table = tier.state, self._table(tier)
        if state.knockout is None:
            return PlayedSeason(table, [])
        seeds = table.places.argsort(axis=1)[:, : state.knockout.entrants]
        groups = state.drawn_groups()
        strength = np.take_along_axis(table.strength, seeds, axis=1).astype(float)
        entrants = KnockoutEntrants(seeds, strength, None if groups is None else groups[seeds])
        known = KnownResults(state.ties, tier.assumed_in_ties)
        rounds = KnockoutPlayer(state.knockout, entrants, self.ties_within(tier), known).play()
        in_every_run = [tie.drawn.tie for played in rounds for tie in played.known]
        for tie in state.ties:
            if tie not in in_every_run:
                raise does_not_fit(tie)
        return PlayedSeason(table, rounds)

    def _table(self, tier: Tier) -> SimulatedSeasons:
        if tier.level not in self._tables:
            state, spread, in_ties = tier.state, self.spread(tier), self._assumed_legs(tier)
            if tier.remaining:
                grids = self.scorelines(tier.fixtures)
                runs = simulate(state, tier.remaining, grids, spread, self.runs, tier.seed, tier.assumed)
            else:
                runs = as_it_ended(state, self.runs, spread, in_ties)
            self._tables[tier.level] = self._after_deciders(tier, runs)
        return self._tables[tier.level]

    def _assumed_legs(self, tier: Tier) -> list[AssumedMatch]:
        """Return the knockout's matches that have an assumed result, which says something of their clubs' strength."""
        legs = []
        for tie in tier.state.ties if tier.assumed_in_ties else ():
            forecasts = self.ties_within(tier)
            own = [result for result in tier.assumed_in_ties if {result.club, result.opponent} == set(tie.clubs)]
            for home, allowed in DrawnTie(tie, forecasts, assumed=own).allowed_scores().items():
                host, visitor = forecasts.number(home), forecasts.number(tie.opponent_of(home))
                legs.append(AssumedMatch(host, visitor, forecasts.scorelines_in(tie, home), allowed))
        return sorted(legs, key=lambda leg: (leg.host, leg.visitor))

    def _after_deciders(self, tier: Tier, runs: SimulatedSeasons) -> SimulatedSeasons:
        """Return the runs, with the places changed where the lower of two level clubs wins their deciding tie."""
        deciding = deciding_positions(tier.state)
        if not deciding:
            return runs
        order = runs.places.argsort()
        for position in deciding:
            pair = order[:, position - 1 : position + 1]
            points, strength = (np.take_along_axis(values, pair, axis=1) for values in (runs.points, runs.strength))
            are_level = points[:, 0] == points[:, 1]
            if are_level.any():
                tie, entrants = Knockout((decider(position),)), KnockoutEntrants(pair, strength.astype(float))
                (played,) = KnockoutPlayer(tie, entrants, self.ties_within(tier), KnownResults()).play()
                upset = are_level & (played.winners[:, 0] == pair[:, 1])
                pair[upset] = pair[upset, ::-1]
        return runs._replace(places=positions(order))

    def _won(self, boundary: Boundary, tier: Tier) -> Mask:
        """Return whether each club of one tier wins the play-off, by [run, club]."""
        playoff, forecasts = boundary.playoff, self.ties_at(boundary)
        by_seed = [self._finisher(entrant, forecasts) for entrant in boundary.entrants]
        clubs, strength, points = (np.column_stack(values) for values in zip(*by_seed, strict=True))
        player = KnockoutPlayer(playoff.knockout, KnockoutEntrants(clubs, strength), forecasts, boundary.known_results)
        winners = player.play()[-1].winners
        if playoff.cancelling_lead and playoff.places == 1:
            is_cancelled = points[:, 0] - points[:, 1] >= playoff.cancelling_lead
            winners = np.where(is_cancelled[:, None], clubs[:, :1], winners)
        numbers = [forecasts.number(club) for club in tier.state.clubs]
        return np.asarray((winners.T[:, :, None] == numbers).any(axis=0))

    def _finisher(self, entrant: PlayoffPlace, forecasts: TieChances) -> tuple[Indices, Floats, Floats]:
        """Return the number, the strength and the points of the club that takes a play-off place in each run."""
        if entrant.tier is None:
            return (
                np.full(self.runs, STAND_IN),
                np.full(self.runs, entrant.stand_in_strength),
                np.full(self.runs, np.nan),
            )
        runs = self._table(entrant.tier)
        every_run, club = np.arange(self.runs), (runs.places == entrant.place).argmax(axis=1)
        first_number = forecasts.number(entrant.tier.state.clubs[0])
        return club + first_number, runs.strength[every_run, club].astype(float), runs.points[every_run, club]

    def ties_within(self, tier: Tier) -> TieChances:
        """Return the chances for a season's knockout and its deciding ties."""
        return self._ties(tier.state.clubs, [tier.pairings])

    def ties_at(self, boundary: Boundary) -> TieChances:
        """Return the chances for a play-off."""
        return self._ties(boundary.clubs, [boundary.across, *(tier.pairings for tier in boundary.tiers)])

    def _ties(self, clubs: Sequence[int], inputs: Sequence[Examples]) -> TieChances:
        key = tuple(map(id, inputs))
        if key not in self._tie_chances:
            matches: list[Match] = []
            scorelines: list[Floats] = []
            for examples in inputs:
                if examples.matches:
                    matches += examples.matches
                    scorelines += list(self.scorelines(examples))
            self._tie_chances[key] = inputs, TieChances(clubs, matches, scorelines)
        return self._tie_chances[key][1]


def every_pairing(clubs: Sequence[int], others: Sequence[int] = ()) -> list[tuple[int, int]]:
    """Return host and visitor of every match among some clubs or, with `others`, of every match against those."""
    return [
        (host, visitor)
        for host, visitor in permutations([*clubs, *others], 2)
        if not others or (host in others) != (visitor in others)
    ]
