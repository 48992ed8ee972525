"""The track record: forecasts that were really published before kick-off, against what happened."""

import datetime as dt
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from sqlmodel import Session

from matchweek.football.competitions import Catalogue, Competition, leagues_among
from matchweek.football.records import Match, Status
from matchweek.predictor.evaluation.baselines import rivals_of_kinds
from matchweek.predictor.evaluation.scoring import Floats
from matchweek.predictor.features import Examples
from matchweek.rows import Rows
from matchweek.store import clubs, matches
from matchweek.store.derived import ratings
from matchweek.store.record.scored_forecasts import ScoredForecast, first_live_time, last_in_time
from matchweek.tracker.derive.european_scale import played_examples
from matchweek.tracker.evaluate.scorecard import Scorecard
from matchweek.tracker.query import lookup
from matchweek.tracker.query.queries import ID_COLUMNS, MATCH_COLUMNS, id_cells, match_cells
from matchweek.tracker.runtime.home import Home

WITHOUT_ODDS = "Matchweek without odds"
NOTHING_YET = "No published forecast has had its result yet. `matchweek backtest` scores past seasons."
COLUMNS = (
    *MATCH_COLUMNS,
    "home_goals",
    "away_goals",
    "p_home",
    "p_draw",
    "p_away",
    "p_over_2_5",
    "level",
    "made_at",
    "model",
    *ID_COLUMNS,
)


class Scored(NamedTuple):
    """A played match, and the published forecast that is scored against its result."""

    match: Match
    published: ScoredForecast


def scored_forecasts(session: Session, leagues: Sequence[Competition], now: dt.datetime) -> list[Scored]:
    """Each played match's last live forecast before its deadline, in date order."""
    first_time = first_live_time(session)
    if first_time is None:
        return []
    listed = matches.between(session, [league.id for league in leagues], first_time.date() - dt.timedelta(days=1))
    return scored_among(session, leagues, listed, now)


def scored_among(
    session: Session, leagues: Sequence[Competition], listed: Sequence[Match], now: dt.datetime
) -> list[Scored]:
    """The `scored_forecasts` of some matches of these leagues, in the same order."""
    by_id = {league.id: league for league in leagues}
    played, deadlines = [], {}
    for match in listed:
        league = by_id[match.league]
        if match.status is Status.PLAYED and league.result_known_at(match) <= now:
            played.append(match)
            deadlines[match.id] = league.forecast_deadline(match)
    published = last_in_time(session, deadlines)
    return [Scored(match, published[match.id]) for match in played if match.id in published]


def list_scored(home: Home, leagues: Sequence[str] = ()) -> Rows:
    """A row for each played match with the forecast that is scored against it."""
    with lookup.reading(home) as session:
        names = clubs.names(session)
        scored = scored_forecasts(session, lookup.stored_leagues(session, home.catalogue, leagues), home.now())
    rows = [
        (
            *match_cells(match, names),
            *match.score,
            *published.chances,
            published.level.value,
            published.made_at,
            published.model_id,
            *id_cells(match),
        )
        for match, published in scored
    ]
    return Rows(COLUMNS, rows, [] if rows else [NOTHING_YET])


def track_record(home: Home, leagues: Sequence[str] = ()) -> Scorecard | None:
    """The scorecard of the published forecasts, or None if none has a result yet."""
    now = home.now()
    with lookup.reading(home) as session:
        chosen = lookup.stored_leagues(session, home.catalogue, leagues)
        scored = {entry.match.id: entry for entry in scored_forecasts(session, chosen, now)}
        if not scored:
            return None
        played_sets = played_by_kind(session, home, [home.catalogue[entry.match.league] for entry in scored.values()])
    kinds = []
    for played in played_sets:
        is_scored = np.array([match.id in scored for match in played.matches], bool)
        kinds.append((played, played.where(is_scored)))
    rated = [match for _, wanted in kinds for match in wanted.matches]
    if not rated:  # a pass is rating them now
        return None
    return _scorecard(home.catalogue, [scored[match.id] for match in rated], rivals_of_kinds(kinds))


def played_by_kind(
    session: Session, home: Home, competitions: Sequence[Competition], first_season: int | None = None
) -> list[Examples]:
    """The played matches that are scored alongside these: of Europe's leagues, of its cups, and of each other pool."""
    now = home.now()
    on_the_scale = [competition for competition in competitions if competition.scale]
    apart = {competition.pool: competition for competition in competitions if not competition.scale}
    found = []
    if leagues_among(on_the_scale):
        found.append(ratings.examples(session, now, first_season=first_season))
    if any(competition.is_international for competition in on_the_scale):
        found.append(played_examples(session, home.regulations, now, now, first_season))
    return found + [ratings.examples(session, now, competition) for competition in apart.values()]


def _scorecard(catalogue: Catalogue, scored: Sequence[Scored], others: Mapping[str, Floats]) -> Scorecard:
    """The scorecard of these forecasts, beside their versions without odds and the `others`' probabilities."""
    chances = np.array([published.chances for _, published in scored])
    without_odds = np.array([published.without_odds for _, published in scored])
    return Scorecard(catalogue, [match for match, _ in scored], chances, {WITHOUT_ODDS: without_odds, **others})
