"""Gathering what a season's simulation needs: its state, that of the tiers it plays off with, and model inputs."""

import datetime as dt
import hashlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np
from sqlmodel import Session

from matchweek.dependencies import SEASON_ODDS
from matchweek.errors import NoSeasonOddsError
from matchweek.football.freshness.cups import judge_cup
from matchweek.football.records import NO_DETAILS, Match, MatchDetails, Round, Stage
from matchweek.football.season.bands import Band
from matchweek.football.season.endings import Ending
from matchweek.football.season.rulings import LeagueSeason
from matchweek.football.season.tables import SeasonState
from matchweek.language import _
from matchweek.predictor.features import Examples
from matchweek.ratings.pool import Pool
from matchweek.simulation.assumed_results import AssumedResult
from matchweek.simulation.clinching.days import listed_days
from matchweek.simulation.european_places import EuropeanPlaces
from matchweek.simulation.packing import can_be_packed, pack
from matchweek.simulation.season_odds import SeasonOdds
from matchweek.simulation.simulator import Boundary, Simulator, Tier, every_pairing
from matchweek.simulation.table import RUNS, UNFORESEEN, Floats
from matchweek.simulation.tie_chances import no_such_match
from matchweek.store.tables import ModelRow
from matchweek.tracker.derive.european_scale import coming_examples
from matchweek.tracker.derive.league_ratings import ONE_DAY, pool_before
from matchweek.tracker.seasons.final_odds import with_outcomes
from matchweek.tracker.seasons.standings import ending_at, stored_playoff

# Simulated matches are dated this long after the latest result: both sides are rested, and no clock is involved.
SIMULATED_REST = dt.timedelta(days=8)
ROUNDS_WITH_STAKES = 4  # stakes are worked out for this many coming rounds of a round robin
LISTED_ROUNDS_WITH_STAKES = 2  # and of any other format, whose rounds are further apart

# Gives the model's inputs for matches that are yet to be played. One without an id has no date either.
Preview = Callable[[Sequence[Match]], Examples]


def preview_in_pool(season: LeagueSeason, pool: Pool) -> Preview:
    """Return a preview from one pool's ratings, in which every match is as if it were the next."""
    day = (pool.last_day or season.every_match[0].date) + SIMULATED_REST

    def preview(matches: Sequence[Match]) -> Examples:
        fixtures = [match._replace(date=day) for match in matches]
        return Examples(fixtures, pool.preview(fixtures))

    return preview


def _preview_across_pools(session: Session, season: LeagueSeason, moment: dt.datetime, now: dt.datetime) -> Preview:
    """Return a preview on the European scale, in which every match is as if it were played tomorrow.

    A listed leg keeps its own date, so that its tie has the same chance as in its forecast. That is not so in a look
    back, which must not know the ratings of a later day.
    """
    today, results = season.league.day(moment), season.at(moment).results_so_far

    def dated(match: Match) -> Match:
        return match if match.id and moment == now and match.date >= today else match._replace(date=today + ONE_DAY)

    return lambda matches: coming_examples(session, season.regulations, [*map(dated, matches)], results, now)


def preview_at(session: Session, season: LeagueSeason, moment: dt.datetime, now: dt.datetime) -> Preview:
    """Return the preview of a season's matches, from the ratings as they stood at a moment."""
    league = season.league
    if league.is_international:
        return _preview_across_pools(session, season, moment, now)
    pool = pool_before(session, season.regulations, league.pool, league.day(moment) + ONE_DAY, moment)
    return preview_in_pool(season, pool)


class SimulationInput(NamedTuple):
    """A season of a league or a cup, and any play-offs at the upper and lower end of its table."""

    tier: Tier
    boundaries: Sequence[Boundary] = ()
    ending: Ending | None = None

    @classmethod
    def at(
        cls, session: Session, season: LeagueSeason, moment: dt.datetime, now: dt.datetime, preview: Preview
    ) -> "SimulationInput":
        """Return the input at a moment. Raises NoSeasonOddsError if the season cannot be simulated."""
        # A gap that has since been filled or left behind does not keep a past week from having odds.
        if season.league.is_international and _is_stale(season, now) and _is_stale(season, moment):
            message = _("The %(cup)s has no odds while its results are out of date.", cup=season.league.name)
            raise NoSeasonOddsError(message)
        ending = ending_at(session, season, moment, now)
        tier = tier_at(season, moment, preview)._replace(state=ending.state)
        found = [_boundary(session, season, tier, step, moment, now, preview) for step in (-1, 1)]
        return cls(tier, [boundary for boundary in found if boundary], ending)

    @property
    def next_matches(self) -> list[int]:
        """The ids of the coming matches whose stakes are worked out."""
        state = self.tier.state
        latest = max((match.date for match in state.played), default=dt.date.min)
        coming = [match.id for match in state.matches if not match.has_result and match.date >= latest]
        legs = [match.id for match in state.knockouts if not match.has_result]
        rounds = ROUNDS_WITH_STAKES if state.rules.phases.is_round_robin else LISTED_ROUNDS_WITH_STAKES
        return coming[: rounds * len(state.clubs) // 2] + legs

    def with_europe(self, europe: Mapping[Band, EuropeanPlaces]) -> "SimulationInput":
        """Return this input, with the league's ways into the bands to which the UEFA cups also lead."""
        if not europe:
            return self
        tier = self.tier._replace(europe=europe)
        boundaries = [
            boundary._replace(upper=tier) if boundary.upper is self.tier else boundary for boundary in self.boundaries
        ]
        return self._replace(tier=tier, boundaries=boundaries)

    def assuming(
        self,
        in_tables: Mapping[str, Mapping[int, AssumedResult]],
        in_playoffs: Sequence[AssumedResult],
        in_knockout: Sequence[AssumedResult] = (),
    ) -> "SimulationInput":
        """Return this input with assumed results. Those `in_tables` are by league and index in its remaining matches.

        Raises UsageError for a play-off result of a club of this league whose opponent is in none of its play-offs.
        """
        tiers = {level: tier._replace(assumed=in_tables.get(tier.state.league)) for level, tier in self._tiers.items()}
        tiers[self.tier.level] = tiers[self.tier.level]._replace(assumed_in_ties=in_knockout)
        boundaries = [
            boundary._replace(
                upper=boundary.upper and tiers[boundary.upper.level],
                lower=boundary.lower and tiers[boundary.lower.level],
                assumed=[result for result in in_playoffs if boundary.may_have(result)],
            )
            for boundary in self.boundaries
        ]
        for result in in_playoffs if boundaries else ():
            is_ours = not {result.club, result.opponent}.isdisjoint(self.tier.state.clubs)
            if is_ours and not any(result in boundary.assumed for boundary in boundaries):
                raise no_such_match(result)
        return self._replace(tier=tiers[self.tier.level], boundaries=boundaries)

    @property
    def _tiers(self) -> dict[int, Tier]:
        """This season and those that it plays off with, by level."""
        others = {tier.level: tier for boundary in self.boundaries for tier in boundary.tiers}
        return others | {self.tier.level: self.tier}

    def simulate(
        self,
        scorelines: Callable[[Examples], Floats],
        runs: int = RUNS,
        unforeseen: float = UNFORESEEN,
        *,
        stakes: bool = False,
    ) -> SeasonOdds:
        """Return the season odds. `scorelines` gives a model's score probabilities, and is called only if needed.

        With `stakes` they also have what the report needs for coming matches: stakes, outlooks and the packed input.
        """
        simulator = Simulator(scorelines, runs, unforeseen)
        coming = self.next_matches if stakes else ()
        odds = simulator.season_odds(self.tier, self.boundaries, coming, with_outlooks=stakes)
        if coming and self.tier.remaining and all(can_be_packed(tier.state) for tier in self._tiers.values()):
            return odds._replace(packed_input=pack(simulator, self.tier, self.boundaries, odds))
        return with_outcomes(odds, self.ending) if self.ending else odds

    def digest(self, model: ModelRow | None) -> str:
        """Return a hash of all that the season odds depend on, which is used to skip simulating again."""
        playoffs = [(boundary.playoff, boundary.matches) for boundary in self.boundaries]
        moves = self.ending and self.ending.moves
        facts = (self.next_matches, playoffs, moves, self.tier.europe, model and model.id, SEASON_ODDS.fingerprint())
        digest = hashlib.sha256(repr(facts).encode())
        for tier in self._tiers.values():
            state = tier.state
            scores = [(match.home, match.away, match.score) for match in state.played]
            verdicts = state.order, state.relegated, state.reprieved
            own = (state.rules, state.table(), verdicts, tier.remaining, scores, state.knockouts, listed_days(state))
            digest.update(repr(own).encode() + tier.fixtures.prematch.tobytes() + tier.pairings.prematch.tobytes())
        return digest.hexdigest()


def tier_at(season: LeagueSeason, moment: dt.datetime, preview: Preview) -> Tier:
    """Return a season at a moment, with its model inputs. Raises NoSeasonOddsError if it cannot be simulated."""
    state = season.at(moment)
    reason = _why_no_odds(season, state)
    if reason:
        raise NoSeasonOddsError(reason)
    remaining = state.remaining()
    in_table = MatchDetails(state.rules.phases.table_round)
    fixtures = _pairings(season, [(match.home, match.away) for match in remaining], Stage.REGULAR, in_table)
    examples = preview([*fixtures, *_possible_legs(season, state)])
    is_in_table = np.arange(len(examples.matches)) < len(fixtures)
    return Tier(season.league.tier, state, remaining, examples.where(is_in_table), examples.where(~is_in_table))


def _why_no_odds(season: LeagueSeason, state: SeasonState) -> str | None:
    """Return a sentence on why a season cannot be simulated, or None if it can."""
    league, phases = season.league, state.rules.phases
    if phases.is_unknown:
        return _(
            "%(league)s has no season odds, because the source does not say which conference, zone or play-off a match "
            "belongs to. Its ratings and match forecasts are complete.",
            league=league.name,
        )
    if phases.halves:
        return _(
            "%(league)s has no season odds: its season is two tournaments, whose play-offs are not simulated. Its "
            "ratings and match forecasts are complete.",
            league=league.name,
        )
    if not phases.are_known:
        return _(
            "%(league)s has no season odds: the format of its groups in %(season)s is not verified. Its ratings and "
            "match forecasts are complete.",
            league=league.name,
            season=league.season_label(season.season),
        )
    if not state.complete_list:
        return _what_is_missing(league.name, state)
    if phases.knockout and phases.knockout.guests:
        return _("%(league)s has no odds: clubs from another competition join its knockout.", league=league.name)
    if phases.knockout and phases.knockout.entrants > len(state.clubs):
        return _(
            "%(league)s has no odds: its knockout is for %(wanted)s clubs, and it has %(clubs)s.",
            league=league.name,
            wanted=phases.knockout.entrants,
            clubs=len(state.clubs),
        )
    if state.ties and state.remaining():
        return _("%(league)s has no odds: results from before its knockout are missing.", league=league.name)
    return None


def _what_is_missing(name: str, state: SeasonState) -> str:
    """Return a sentence on what keeps a season's list of clubs or matches from being complete."""
    rules, phases = state.rules, state.rules.phases
    if phases.is_round_robin:
        return _(
            "%(league)s has no season odds yet: only %(known)s of its %(clubs)s clubs are known.",
            league=name,
            known=len(state.clubs),
            clubs=rules.clubs,
        )
    if not state.has_table:
        return _("%(league)s has no odds yet: the listed ties do not show which clubs are in it.", league=name)
    if not phases.matches_per_club:
        return _(
            "%(league)s has no season odds: no fixture is listed, and no rule says how many matches are left.",
            league=name,
        )
    return _(
        "%(league)s has no odds yet: the sources list %(listed)s of the %(matches)s matches of its table.",
        league=name,
        listed=len(state.matches),
        matches=phases.matches_per_club * rules.clubs // 2,
    )


def _is_stale(season: LeagueSeason, moment: dt.datetime) -> bool:
    """Whether results that were due by a moment are missing, so that a club with a chance may already be out."""
    known = [season.league.as_of(match, moment) for match in season.every_match]
    return judge_cup(season.league, season.season, known, moment).stale


def _possible_legs(season: LeagueSeason, state: SeasonState) -> list[Match]:
    """Return the listed legs that are left in a season's knockout, and every other match that a tie could have."""
    rules, knockout = state.rules, state.knockout
    has_playoffs = rules.deciders or rules.promotion_playoff or rules.relegation_playoff
    if not (knockout or has_playoffs):
        return []
    contenders = state.clubs if has_playoffs else state.contenders()
    legs = [match.unplayed() for match in state.knockouts if not match.has_result]
    if knockout and any(knockout_round.neutral for knockout_round in knockout.rounds):
        legs += _pairings(season, every_pairing(contenders), Stage.PLAYOFF, MatchDetails(Round.FINAL, neutral=True))
    details = MatchDetails(knockout.rounds[0].name) if knockout else NO_DETAILS
    return legs + _pairings(season, every_pairing(contenders), Stage.PLAYOFF, details)


def _pairings(
    season: LeagueSeason, pairs: Iterable[tuple[int, int]], stage: Stage, details: MatchDetails
) -> list[Match]:
    """Return a match, without an id or a date, for each of some hosts and visitors."""
    league, number = season.league.id, season.season
    return [
        Match(0, league, number, dt.date.min, host, visitor, stage=stage, details=details) for host, visitor in pairs
    ]


def _boundary(
    session: Session,
    season: LeagueSeason,
    tier: Tier,
    step: int,
    moment: dt.datetime,
    now: dt.datetime,
    preview: Preview,
) -> Boundary | None:
    """Return the play-off that a league's clubs have for the tier above (`step` -1) or against the one below (1)."""
    stored = stored_playoff(session, season, step, moment, now)
    if stored is None:
        return None
    other, across, clubs = None, [], set(season.clubs)
    if stored.other_tier:
        with suppress(NoSeasonOddsError):  # a stand-in then plays for that tier
            other = tier_at(stored.other_tier, moment, preview)
            top, bottom = (season, stored.other_tier)[::step]
            across = _pairings(top, every_pairing(top.clubs, bottom.clubs), Stage.PLAYOFF, NO_DETAILS)
            clubs.update(stored.other_tier.clubs)
    legs = [match.unplayed() for match in stored.matches if not match.has_result and {match.home, match.away} <= clubs]
    upper, lower = (tier, other)[::step]
    return Boundary(stored.playoff, upper, lower, preview([*across, *legs]), stored.matches)
