"""Forecasting past seasons from stored ratings, without touching the serving model or the record."""

import datetime as dt
import logging
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from operator import itemgetter
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from sqlmodel import Session

from matchweek.errors import MatchweekError, UsageError
from matchweek.football.competitions import Competition
from matchweek.football.dates import YEARS
from matchweek.football.records import Match, Status
from matchweek.predictor.evaluation.baselines import rivals_of_kinds
from matchweek.predictor.evaluation.scoring import Floats
from matchweek.predictor.features import Examples, usable_levels
from matchweek.predictor.forecast import Level
from matchweek.rows import Cell, Rows
from matchweek.sources.tables.forecast_table import LeftOut
from matchweek.store import clubs, matches
from matchweek.store.derived import ratings
from matchweek.store.derived.file_cache import FileCache
from matchweek.tracker.evaluate.against import MatchedForecast, UserForecasts, find_matches, left_out_notes
from matchweek.tracker.evaluate.record import WITHOUT_ODDS, played_by_kind
from matchweek.tracker.evaluate.scorecard import YOURS, Scorecard
from matchweek.tracker.forecast import models
from matchweek.tracker.forecast.forecasts import examples_for
from matchweek.tracker.query import lookup
from matchweek.tracker.query.queries import ID_COLUMNS, MATCH_COLUMNS, ODDS_COLUMNS, id_cells, match_cells, odds_cells
from matchweek.tracker.runtime.home import Home
from matchweek.tracker.runtime.progress import working

if TYPE_CHECKING:
    from matchweek.predictor.evaluation.walk_forward import WalkForwardResult
    from matchweek.predictor.model import Model

log = logging.getLogger(__name__)

DEFAULT_SEASONS = 5
_CHANCE_COLUMNS = ("p_home", "p_draw", "p_away", "p_over_2_5")
COLUMNS = (*MATCH_COLUMNS, "status", "home_goals", "away_goals", *_CHANCE_COLUMNS, "level", *ID_COLUMNS, *ODDS_COLUMNS)
YOUR_COLUMNS = ("your_home", "your_draw", "your_away")

KEPT_MODELS = "backtest-models"  # the name of their cache


class Backtest(NamedTuple):
    """Forecasts of past seasons, and their scores."""

    level: Level
    forecasts: Rows  # awarded matches too, though the scorecard leaves them out
    scorecard: Scorecard
    notes: list[str]
    left_out: list[LeftOut]  # of the forecasts that it was run against


def seasons_to_forecast(
    session: Session, leagues: Sequence[Competition], now: dt.datetime, first: int | None, last: int | None
) -> range:
    """The seasons to forecast: by default five, ending with the latest that is stored."""
    if last is None:
        latest = (matches.season_on(session, league, league.day(now)) for league in leagues)
        last = max(filter(None, (first, *latest)), default=now.year)
    return range(last - DEFAULT_SEASONS + 1 if first is None else first, last + 1)


def _with_awarded(session: Session, home: Home, wanted: Examples, now: dt.datetime) -> Examples:
    """The examples, and the awarded matches of their seasons, which had forecasts like any other fixture.

    Awarded matches are not rated, so their inputs are not stored and are worked out here.
    """
    parts = [wanted]
    for league, season in sorted({(match.league, match.season) for match in wanted.matches}):
        for match in matches.of_season(session, league, season):
            is_awarded = match.status is Status.AWARDED and match.has_result
            if is_awarded and home.catalogue[league].result_known_at(match) <= now:
                parts.append(examples_for(session, home.regulations, [match], now))
    matches_of_all = [match for part in parts for match in part.matches]
    return Examples(matches_of_all, np.concatenate([part.prematch for part in parts]), wanted.inputs)


def backtest(
    home: Home,
    leagues: Sequence[str] = (),
    first: int | None = None,
    last: int | None = None,
    level: Level = Level.MARKET,
    against: UserForecasts | None = None,
    kept: FileCache | None = None,
    *,
    also_without_odds: bool = False,
) -> Backtest:
    """Forecast the matches of some leagues or cups from season `first` to `last`. Models learn from shipped ones.

    With `against`, only the matches that it forecasts too are listed and scored, and its leagues and seasons are the
    default. `kept` saves training any model again while the matches before its season stay the same.
    `also_without_odds` scores the forecasts that do not see their match's odds as a rival, as the live record does.
    """
    if first is not None and last is not None and first > last:
        raise UsageError(f"--from {first} is after --to {last}")
    now = home.now()
    with lookup.reading(home) as session:
        chosen = lookup.followed_leagues(session, home, leagues)
        seasons: Sequence[int] = seasons_to_forecast(session, chosen, now, first, last)
        matched, left_out = find_matches(session, home, against.table) if against else ([], [])
        if against:
            asked = range(first or YEARS.start, last + 1 if last else YEARS.stop)
            reason = "its match is outside the leagues and seasons asked for"
            matched = _keep(matched, lambda match: match.season in asked, reason, left_out)
            matched = _keep(
                matched, lambda match: not leagues or home.catalogue[match.league] in chosen, reason, left_out
            )
            _refuse_if_none(matched, left_out, against)
            their_leagues = sorted({entry.match.league for entry in matched})
            chosen = [home.catalogue[league] for league in their_leagues]
            seasons = sorted({entry.match.season for entry in matched})
        ids = {league.id for league in chosen}
        kinds = []
        for played in played_by_kind(session, home, chosen, seasons[0]):
            rows = np.array([match.season in seasons and match.league in ids for match in played.matches], bool)
            if rows.any():
                kinds.append((played, _with_awarded(session, home, played.where(rows), now)))
        names = clubs.names(session)
        shipped = None if all(league.scale for league in chosen) else ratings.examples(session, now)
    if not kinds:
        raise MatchweekError(f"no result is stored for those leagues from {seasons[0]} to {seasons[-1]}")

    log.info("Forecasting %s matches", f"{sum(len(wanted.matches) for _, wanted in kinds):,}")
    theirs = {entry.match.id: entry.forecast.chances for entry in matched}
    lines = []
    failures = []
    scored = []
    scored_chances = []
    without_odds = []
    for played, every in kinds:
        learnt_from, fallback = played, None
        if shipped is not None and not home.catalogue[every.matches[0].league].scale:
            # No model learns from these matches, and there may be no others to learn from.
            learnt_from, fallback = shipped, models.load(models.untrained(now))
        levels = [level, Level.HISTORY] if also_without_odds else [level]
        walks = _walk(home, learnt_from, every, levels, fallback, kept)
        chances, failed = walks[0]
        forecast = np.isfinite(chances[:, 0]) & [not against or match.id in theirs for match in every.matches]
        wanted = every.where(forecast)
        chances = chances[forecast]
        failures += failed
        lines += _lines(wanted, chances, level, names, theirs)
        on_the_pitch = np.array([match.status is Status.PLAYED for match in wanted.matches], bool)
        scored.append((played, wanted.where(on_the_pitch)))
        scored_chances.append(chances[on_the_pitch])
        if also_without_odds:
            without_odds.append(walks[1].chances[forecast][on_the_pitch, :3])
    if not lines:
        raise MatchweekError(f"no season could be forecast. {' '.join(failures[-1:])}")
    lines.sort(key=itemgetter(COLUMNS.index("date")))
    remarks = [_levels_note(lines), *failures]
    scored_matches = [match for _, wanted in scored for match in wanted.matches]
    others = rivals_of_kinds(scored)
    # Where no match had odds, the two rows would be the same.
    if without_odds and any(line[COLUMNS.index("level")] == Level.MARKET for line in lines):
        others = {WITHOUT_ODDS: np.concatenate(without_odds), **others}
    if against:
        both = {match.id for match in scored_matches}
        _keep(matched, lambda match: match.id in both, "Matchweek has no forecast of its match", left_out)
        others = {YOURS: np.array([theirs[match.id] for match in scored_matches]), **others}
        remarks += [f"Scored {len(both):,} of your {len(both) + len(left_out):,} forecasts."]
        remarks += left_out_notes(left_out, against.place)
    scorecard = Scorecard(home.catalogue, scored_matches, np.concatenate(scored_chances), others)
    columns = (*COLUMNS, *YOUR_COLUMNS) if against else COLUMNS
    return Backtest(level, Rows(columns, lines), scorecard, remarks, left_out)


def _lines(
    wanted: Examples, chances: Floats, level: Level, names: dict[int, str], theirs: Mapping[int, Sequence[float]]
) -> list[tuple[Cell, ...]]:
    """A line of COLUMNS for each match, followed by the user's chances if `theirs` has any for it."""
    levels = usable_levels(wanted, level).tolist()
    lines: list[tuple[Cell, ...]] = []
    for match, match_chances, level_used in zip(wanted.matches, chances.tolist(), levels, strict=True):
        result = (*match_cells(match, names), match.status.value, *match.score)
        ids_and_odds = (*id_cells(match), *odds_cells(match))
        lines.append((*result, *match_chances, level_used, *ids_and_odds, *theirs.get(match.id, ())))
    return lines


def _levels_note(lines: Sequence[Sequence[Cell]]) -> str:
    """The sentence that counts the forecasts at each input level, highest first."""
    used = Counter(line[COLUMNS.index("level")] for line in lines)
    counts = ", ".join(f"{used[level]:,} at {level}" for level in reversed(Level) if used[level])
    return f"Forecasts by input level: {counts}."


def _walk(
    home: Home,
    played: Examples,
    wanted: Examples,
    levels: Sequence[Level],
    fallback: "Model | None",
    kept: FileCache | None,
) -> list["WalkForwardResult"]:
    """`walk_forward` at each level, with models that learn from `played`, taken from `kept` where it has them."""
    from matchweek.predictor.evaluation.walk_forward import walk_forward
    from matchweek.predictor.training import TrainingData
    from matchweek.tracker.evaluate.past_models import past_models

    training_data, train = TrainingData(played), partial(past_models, home, kept)
    with working("Training and forecasting past seasons"):
        return [walk_forward(training_data, wanted, level, fallback, train) for level in levels]


def _keep(
    matched: Sequence[MatchedForecast], is_kept: Callable[[Match], bool], reason: str, left_out: list[LeftOut]
) -> list[MatchedForecast]:
    """The forecasts whose match passes a test. The others are added to `left_out`."""
    left_out += [
        LeftOut(forecast.line, reason, f"{match.league} {match.season}")
        for match, forecast in matched
        if not is_kept(match)
    ]
    return [entry for entry in matched if is_kept(entry.match)]


def _refuse_if_none(matched: Sequence[MatchedForecast], left_out: Sequence[LeftOut], against: UserForecasts) -> None:
    if not matched:
        raise MatchweekError(
            f"none of your forecasts can be scored. {' '.join(left_out_notes(left_out, against.place))}"
        )
