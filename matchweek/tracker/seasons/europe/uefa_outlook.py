"""The outlook of the UEFA cups, and the `coefficients` query."""

import datetime as dt
import hashlib
from collections.abc import Sequence

import numpy as np
from sqlmodel import Session

from matchweek.dependencies import SEASON_ODDS
from matchweek.errors import MatchweekError
from matchweek.football.season.rules import Regulations
from matchweek.football.season.rulings import LeagueSeason
from matchweek.football.uefa.coefficients import CHAMPIONS_LEAGUE, CUPS, POINTS_SINCE, finals_are_over
from matchweek.report.contents.coefficients import coefficient_rows
from matchweek.rows import Rows
from matchweek.simulation.cup_points import CupRuns, cup_runs
from matchweek.simulation.extra_places import CoefficientGap, CupEvidence, UefaOutlook, uefa_outlook
from matchweek.simulation.simulator import Simulator
from matchweek.simulation.table import RUNS, UNFORESEEN
from matchweek.store import overview
from matchweek.store.database import StorageError
from matchweek.store.derived import uefa_outlook as cache
from matchweek.store.derived.chance_cache import ChanceCache
from matchweek.store.remembering import remembered
from matchweek.tracker.forecast import models
from matchweek.tracker.query import lookup
from matchweek.tracker.runtime.home import Home
from matchweek.tracker.seasons.europe.uefa_evidence import UefaEvidence, gather, has_late_results
from matchweek.tracker.seasons.scorelines import scorelines_at
from matchweek.tracker.seasons.simulation_input import SimulationInput, preview_at
from matchweek.tracker.seasons.what_ifs.what_if import WhatIf


class UefaForecaster:
    """Works out the outlook at any moment, once for all the leagues that ask. The stored data must not change.

    With `what_if`, the cups' runs have its results.
    """

    def __init__(
        self, regulations: Regulations, now: dt.datetime, runs: int = RUNS, what_if: WhatIf | None = None
    ) -> None:
        self._regulations, self._now, self._runs, self._what_if = regulations, now, runs, what_if
        self._calendar = regulations.catalogue[CHAMPIONS_LEAGUE]
        self._outlooks: dict[tuple[int, dt.datetime], UefaOutlook] = {}
        self.digests_to_cache: dict[int, str] = {}  # by season, of the outlooks now that the cache lacked

    def outlook(self, session: Session, season: int, day: dt.date | None = None) -> UefaOutlook:
        """Return a season's outlook at the end of a day, by default now."""
        moment = lookup.end_of(self._calendar, day, self._now)
        if (season, moment) not in self._outlooks:
            evidence = gather(session, self._regulations, season, moment, self._now)
            may_be_cached = moment == self._now and self._what_if is None
            digest = self._digest(session, season, evidence) if may_be_cached else None
            cached = cache.latest(session, digest) if digest else None
            self._outlooks[season, moment] = cached or self._worked_out(session, season, evidence, moment)
            if digest and not cached:
                self.digests_to_cache[season] = digest
        return self._outlooks[season, moment]

    def _digest(self, session: Session, season: int, evidence: UefaEvidence) -> str:
        """Hash of all that the outlook now depends on."""
        now, model = self._now, models.serving(session, self._now)
        states = [cup_season.at(now) for cup_season in evidence.cup_seasons.values()]
        facts = (
            (season, self._runs, finals_are_over(self._calendar, season, self._calendar.day(now)), model and model.id),
            [has_late_results(cup_season, now) for cup_season in evidence.cup_seasons.values()],
            [(state.table(), state.matches, state.knockouts) for state in states],
            evidence._replace(cup_seasons={}),
            # The stored ratings can be ahead of a clock that has been set back, so its latest result counts too.
            (overview.ratings_stamp(session), overview.latest_result_time(session, now)),
            SEASON_ODDS.fingerprint(),
        )
        return hashlib.sha256(repr(facts).encode()).hexdigest()

    def _worked_out(self, session: Session, season: int, evidence: UefaEvidence, moment: dt.datetime) -> UefaOutlook:
        competitions = []
        for cup in evidence.competitions:
            cup_season = evidence.cup_seasons.get(cup.competition.id)
            competitions.append(self._simulated(session, cup, cup_season, moment) if cup_season else cup)
        outlook = uefa_outlook(
            season, competitions, evidence.country_of, evidence.league_places, evidence.confirmed, self._runs
        )
        return outlook._replace(overdue=finals_are_over(self._calendar, season, self._calendar.day(moment)))

    def _simulated(self, session: Session, cup: CupEvidence, season: LeagueSeason, moment: dt.datetime) -> CupEvidence:
        """A stored cup's evidence, with runs in place of the estimate if it is unfinished and can be simulated."""
        runs = None if season.at(moment).finished else self._play(session, season, moment)
        if runs is None:
            return cup
        gap = CoefficientGap.LATE if has_late_results(season, moment) else None
        return cup._replace(runs=runs, estimated_past=0.0, estimated=0.0, gap=gap)

    def _play(self, session: Session, season: LeagueSeason, moment: dt.datetime) -> CupRuns | None:
        """A cup's runs. None if its matches do not fit its format, or there is no model: `season` says which."""
        try:
            cup = SimulationInput.at(session, season, moment, self._now, preview_at(session, season, moment, self._now))
            if self._what_if:
                return self._runs_of(session, season, moment, self._what_if.applied_to(cup))
            if moment == self._now and self._runs == RUNS:
                return self._kept_runs(session, season, cup)
            return self._runs_of(session, season, moment, cup)
        except StorageError:
            raise
        except MatchweekError:
            return None

    def _runs_of(self, session: Session, season: LeagueSeason, moment: dt.datetime, cup: SimulationInput) -> CupRuns:
        simulator = Simulator(scorelines_at(session, season, moment, self._now), self._runs, UNFORESEEN)
        played = simulator.play(cup.tier)
        return cup_runs(cup.tier.state, played, simulator.ties_within(cup.tier), seed=CUPS.index(season.league.id))

    def _kept_runs(self, session: Session, season: LeagueSeason, cup: SimulationInput) -> CupRuns:
        """A cup's runs now. They are cached, since the outlook changes more often than they do."""
        kept = ChanceCache(session, f"runs-{season.league.id}")
        digest = cup.digest(models.serving(session, self._now, season.league))
        table = kept.get(digest, lambda: np.column_stack(self._runs_of(session, season, self._now, cup)))
        kept.save()
        return CupRuns(points=table[:, :-1].astype(float), winners=table[:, -1].astype(np.intp))


@remembered
def forecaster_of(session: Session, regulations: Regulations, now: dt.datetime) -> UefaForecaster:
    """Return the forecaster that a whole query or pass shares. A pass must have finished training."""
    return UefaForecaster(regulations, now)


def keep_latest_outlook(home: Home, season: int, now: dt.datetime) -> None:
    """Cache a season's outlook as it is now, unless it is cached."""
    with home.read() as session:
        forecaster = forecaster_of(session, home.regulations, now)
        outlook = forecaster.outlook(session, season)
    if season in forecaster.digests_to_cache:
        with home.transaction() as session:
            cache.keep_latest(session, forecaster.digests_to_cache[season], outlook)


def season_followed(home: Home) -> int | None:
    """Return today's season of UEFA's cups, if a home follows them or a league that sends clubs to them."""
    cup = home.catalogue[CHAMPIONS_LEAGUE]
    top_tiers = [league for league in home.followed if league.tier == 1 and league.scale and not league.invented]
    return cup.season_of(cup.day(home.now())) if home.uefa_cups or top_tiers else None


def season_shown(home: Home) -> int | None:
    """Return the season whose race for the extra places a home shows, if any."""
    season = season_followed(home)
    return season if season and season >= POINTS_SINCE else None


def list_coefficients(home: Home, leagues: Sequence[str] = (), on: dt.date | None = None) -> Rows:
    """Each country's coefficient of the season at the end of a day, by default now, and its chance of an extra place.

    `leagues` keeps only their countries. A cup stands for every country.
    """
    asked = [home.catalogue.find(name) for name in leagues]
    cup, now = home.catalogue[CHAMPIONS_LEAGUE], home.now()
    season = cup.season_of(min(on or dt.date.max, cup.day(now)))
    if season < POINTS_SINCE:
        raise MatchweekError(
            f"coefficients cover the seasons from {cup.season_label(POINTS_SINCE)}, when today's points began"
        )
    with lookup.reading(home) as session:
        outlook = forecaster_of(session, home.regulations, now).outlook(session, season, on)
    countries = (
        None if not asked or any(league.is_international for league in asked) else [league.pool for league in asked]
    )
    return coefficient_rows(outlook, home.catalogue, countries)
