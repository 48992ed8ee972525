"""The whole track record for the site, which reads again only the seasons that have changed."""

import datetime as dt
from functools import partial
from typing import NamedTuple

import numpy as np
from sqlmodel import Session

from matchweek.dependencies import BACKTEST
from matchweek.football.competitions import Catalogue, Competition
from matchweek.football.records import Match
from matchweek.predictor.evaluation.baselines import AVERAGE_ODDS, CLOSING_ODDS
from matchweek.ratings.odds import implied_table
from matchweek.store import matches, season_stamps
from matchweek.store.derived.file_cache import FileCache
from matchweek.store.overview import latest_result_time
from matchweek.store.record.scored_forecasts import counts_by_season
from matchweek.tracker.evaluate.record import WITHOUT_ODDS, scored_among
from matchweek.tracker.evaluate.scorecard import Scorecard

# What is kept of a scored match. Matchweek's chances have that of over 2.5 goals after the three outcomes'.
_ROW = np.dtype(
    [
        *(("day", "<i4"), ("goals", "<i4", 2), ("ours", "<f8", 4)),
        *((WITHOUT_ODDS, "<f8", 3), (AVERAGE_ODDS, "<f8", 3), (CLOSING_ODDS, "<f8", 3)),
    ]
)
_RIVALS = (WITHOUT_ODDS, AVERAGE_ODDS, CLOSING_ODDS)


class WholeRecord(NamedTuple):
    """The published forecasts that have a result, beside the bookmakers'."""

    days: list[dt.date]  # of the matches, in order
    scorecard: Scorecard  # for scores and calibration. Its matches have neither clubs nor odds


def whole_record(session: Session, catalogue: Catalogue, now: dt.datetime) -> WholeRecord | None:
    """Return the record of every competition, or None until a published forecast has had its result."""
    kept, stamps = FileCache(session, "track-record"), season_stamps.by_season(session)
    played, parts = [], []
    for (league_id, season), forecasts in sorted(counts_by_season(session).items()):
        league, stamp = catalogue.get(league_id), stamps.get((league_id, season))
        if league is None or stamp is None:
            continue
        is_under_way = stamp.last_day >= league.day(now)
        inputs = BACKTEST.fingerprint(), stamp, forecasts, is_under_way and latest_result_time(session, now)
        rows = np.frombuffer(kept.get(repr(inputs), partial(_scored_rows, session, league, season, now)), _ROW)
        for day, (home_goals, away_goals) in zip(rows["day"].tolist(), rows["goals"].tolist(), strict=True):
            date = dt.date.fromordinal(day)
            played.append(Match(0, league_id, season, date, 0, 0, home_goals=home_goals, away_goals=away_goals))
        parts.append(rows)
    kept.save()
    if not played:
        return None
    every = np.concatenate(parts)
    scorecard = Scorecard(catalogue, played, every["ours"], {name: every[name] for name in _RIVALS})
    return WholeRecord(sorted(match.date for match in played), scorecard)


def _scored_rows(session: Session, league: Competition, season: int, now: dt.datetime) -> bytes:
    scored = scored_among(session, [league], matches.of_season(session, league.id, season), now)
    rows = np.zeros(len(scored), _ROW)
    if scored:
        played = [match for match, _ in scored]
        rows["day"], rows["goals"] = [match.date.toordinal() for match in played], [match.score for match in played]
        rows["ours"] = [published.chances for _, published in scored]
        rows[WITHOUT_ODDS] = [published.without_odds for _, published in scored]
        rows[AVERAGE_ODDS] = implied_table(match.odds for match in played)[:, :3]
        rows[CLOSING_ODDS] = implied_table(match.closing for match in played)[:, :3]
    return rows.tobytes()
