"""Forecasts scored beside their rivals, as the tables that `backtest` and `record` share."""

import math
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from matchweek.football.competitions import Catalogue
from matchweek.football.records import Match
from matchweek.predictor import scoring
from matchweek.predictor.baselines import AVERAGE_ODDS, BASE_RATES, BET365, CLOSING_ODDS, ELO
from matchweek.predictor.betting import flat_stakes
from matchweek.predictor.scoring import OUTCOMES, Floats
from matchweek.ratings.odds import implied_table
from matchweek.report.rows import Cell, Rows

OURS = "Matchweek"
MEASURES = ("matches", "rps", "log_loss", "brier", "accuracy")
SCORE_COLUMNS = ("league", "season", "forecaster", *MEASURES, "rps_gap", "rps_gap_margin")
GAP_NOTE = "A gap is Matchweek's score minus the other's on the same matches, and its margin that of a 95% interval."
_OF_THE_ODDS = {"odds": "forecaster", "rps_odds": "rps", "rps_gap": "rps_gap", "rps_gap_margin": "rps_gap_margin"}

Chosen = NDArray[np.bool_]


def _finite(margin: float) -> float | None:
    return margin if math.isfinite(margin) else None


class Scorecard:
    def __init__(
        self, catalogue: Catalogue, matches: Sequence[Match], chances: Floats, rivals: Mapping[str, Floats]
    ) -> None:
        """`chances` has home, draw, away and over 2.5 for each played match. A rival has NaN where it is silent."""
        self._catalogue, self._matches = catalogue, matches
        self._happened = scoring.outcomes(matches)
        self._ours, self._over = chances[:, :3], chances[:, 3]
        self._forecasters = {OURS: self._ours, **rivals}
        self._leagues = np.array([match.league for match in matches])
        self._seasons = np.array([match.season for match in matches])

    def _scores(self, league: str | None, season: int | None, chosen: Chosen) -> Iterator[tuple[Cell, ...]]:
        for name, probabilities in self._forecasters.items():
            rows = chosen & np.isfinite(probabilities[:, 0])
            if not rows.any():
                continue
            given, happened = probabilities[rows], self._happened[rows]
            rps = scoring.rps(given, happened)
            gap = scoring.paired_interval(scoring.rps(self._ours[rows], happened), rps)
            yield (
                *(league, season, name, len(happened), float(rps.mean())),
                *(float(score(given, happened).mean()) for score in (scoring.log_loss, scoring.brier)),
                scoring.accuracy(given, happened),
                *((None, None) if name == OURS else (gap.mean, _finite(gap.margin))),
            )

    def scores(self) -> Rows:
        """Every forecaster over all matches, each league, each season and each league season. Empty means all."""
        everything = np.ones(len(self._matches), bool)
        leagues: dict[str | None, Chosen] = {None: everything}
        leagues |= {league: self._leagues == league for league in self._catalogue if league in self._leagues}
        seasons: dict[int | None, Chosen] = {None: everything}
        seasons |= {season: self._seasons == season for season in np.unique(self._seasons).tolist()}
        rows = [
            row
            for league, of_league in leagues.items()
            for season, of_season in seasons.items()
            for row in self._scores(league, season, of_league & of_season)
        ]
        return Rows(SCORE_COLUMNS, rows)

    def confusion(self) -> Rows:
        """What happened against what was likeliest, beside each outcome's mean probability and its rate."""
        counts = scoring.confusion(self._ours, self._happened)
        rows = [
            (name, *counts[outcome].tolist(), float(self._ours[:, outcome].mean()), float(rate))
            for outcome, (name, rate) in enumerate(zip(OUTCOMES, counts.sum(axis=1) / counts.sum(), strict=True))
        ]
        return Rows(("outcome", *(f"picked_{name}" for name in OUTCOMES), "p_forecast", "p_observed"), rows)

    def calibration(self, forecaster: str = OURS) -> Rows:
        given = self._forecasters[forecaster]
        known = np.isfinite(given[:, 0])
        return Rows(("p_forecast", "p_observed", "forecasts"), scoring.calibration(given[known], self._happened[known]))

    def over_under(self) -> Rows:
        """Over 2.5 goals, beside the market's prices. The Brier score is that of the one probability."""
        under = np.array([sum(match.score) <= 2 for match in self._matches], np.int64)
        ours = (self._over - 1 + under) ** 2
        rows: list[tuple[Cell, ...]] = []
        for name, over in {
            OURS: self._over,
            AVERAGE_ODDS: implied_table(match.odds for match in self._matches)[:, 3],
            CLOSING_ODDS: implied_table(match.closing for match in self._matches)[:, 3],
        }.items():
            if (known := np.isfinite(over)).any():
                brier = (over - 1 + under)[known] ** 2
                log_loss = scoring.log_loss(np.column_stack([over, 1 - over])[known], under[known])
                gap = scoring.paired_interval(ours[known], brier)
                means = (float(values.mean()) for values in (over[known], 1 - under[known], log_loss, brier))
                rows.append(
                    (name, len(brier), *means, *((None, None) if name == OURS else (gap.mean, _finite(gap.margin))))
                )
        columns = (
            "forecaster",
            "matches",
            "p_forecast",
            "p_observed",
            "log_loss",
            "brier",
            "brier_gap",
            "brier_gap_margin",
        )
        return Rows(columns, rows)

    def betting(self, edge: float) -> Rows:
        columns = ("bets", "return", "return_low", "return_high", "closing_line_value", "closing_line_value_margin")
        if (betting := flat_stakes(self._matches, self._ours, edge)) is None:
            return Rows(columns, [], [f"No Bet365 price offered an expected return above {edge:.1%}."])
        value = betting.closing_line_value
        return Rows(columns, [(*betting[:4], *((value.mean, _finite(value.margin)) if value else (None, None)))])

    def tables(self) -> dict[str, Rows]:
        """Everything but the betting, laid out for a reader, by heading."""
        scores = self.scores()
        overall = [row[2:] for row in scores.rows if row[:2] == (None, None)]
        return {
            "All matches": Rows(SCORE_COLUMNS[2:], overall, [GAP_NOTE]),
            "By league": _side_by_side(scores, "league", without="season"),
            "By season": _side_by_side(scores, "season", without="league"),
            "Confusion matrix": self.confusion(),
            "Calibration": self.calibration(),
            "Over 2.5 goals": self.over_under(),
        }


def _side_by_side(scores: Rows, key: str, without: str) -> Rows:
    """A line for each league or season, with our gap to the bookmakers: Bet365, or else whichever odds there are."""
    groups: dict[Cell, dict[Cell, dict[str, Cell]]] = {}
    for record in scores.records():
        if record[key] is not None and record[without] is None:
            groups.setdefault(record[key], {})[record["forecaster"]] = record
    rows = []
    for label, group in groups.items():
        odds = next((group[name] for name in (BET365, AVERAGE_ODDS, CLOSING_ODDS) if name in group), {})
        ours = (group[OURS][measure] for measure in MEASURES)
        rows.append((label, *ours, group[BASE_RATES]["rps"], group[ELO]["rps"], *map(odds.get, _OF_THE_ODDS.values())))
    return Rows((key, *MEASURES, "rps_base", "rps_elo", *_OF_THE_ODDS), rows)
