"""The score tables that `backtest` and `record` share. `predictor/evaluation/summaries.py` does the arithmetic.

The RPS is the ranked probability score, of which less is better. A gap is one forecaster's score minus another's on the
same matches.
"""

import math
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from matchweek.football.competitions import Catalogue
from matchweek.football.records import Match
from matchweek.predictor.evaluation import scoring, summaries
from matchweek.predictor.evaluation.baselines import AVERAGE_ODDS, BASE_RATES, BET365, CLOSING_ODDS, ELO
from matchweek.predictor.evaluation.betting import flat_stakes
from matchweek.predictor.evaluation.scoring import OUTCOMES, Floats, Interval
from matchweek.ratings.odds import implied_table
from matchweek.rows import Cell, Rows

OURS, YOURS = "Matchweek", "Yours"
MEASURES = ("matches", "rps", "log_loss", "brier", "accuracy")
OVERALL_COLUMNS = ("forecaster", *MEASURES, "rps_gap", "rps_gap_margin")
SCORE_COLUMNS = ("league", "season", *OVERALL_COLUMNS)
GAP_NOTE = "A gap is Matchweek's score minus the other's on the same matches, and its margin that of a 95% interval."
YOUR_GAP_COLUMNS = ("rps_your_gap", "rps_your_gap_margin")
YOUR_GAP_NOTE = "Your gap is your score minus the other's, so below zero you did better."
OVER_UNDER_COLUMNS = (
    "forecaster",
    "matches",
    "p_forecast",
    "p_observed",
    "log_loss",
    "brier",
    "brier_gap",
    "brier_gap_margin",
)
# The bookmakers' columns in the tables by league and by season, each with the score column that fills it.
_ODDS_COLUMNS = {"odds": "forecaster", "rps_odds": "rps", "rps_gap": "rps_gap", "rps_gap_margin": "rps_gap_margin"}

Mask = NDArray[np.bool_]


def _interval_cells(interval: Interval | None) -> tuple[Cell, Cell]:
    """An interval's mean and margin. The margin of a single value is infinite, and is left empty."""
    if interval is None:
        return None, None
    return interval.mean, interval.margin if math.isfinite(interval.margin) else None


class Scorecard:
    """Matchweek's forecasts of some played matches, scored beside those of other forecasters."""

    def __init__(
        self, catalogue: Catalogue, matches: Sequence[Match], chances: Floats, rivals: Mapping[str, Floats]
    ) -> None:
        """`chances` has home, draw, away and over 2.5 for each match. `rivals` have NaN for no forecast.

        If a rival is YOURS, the scores also have its gap to each of the others.
        """
        self._catalogue = catalogue
        self._matches = matches
        self._happened = scoring.outcomes(matches)
        self._ours = chances[:, :3]
        self._over = chances[:, 3]
        self._forecasters = {OURS: self._ours, **rivals}
        self._yours = rivals.get(YOURS)
        self._leagues = np.array([match.league for match in matches])
        self._seasons = np.array([match.season for match in matches])

    def _scores(self, league: str | None, season: int | None, chosen: Mask) -> Iterator[tuple[Cell, ...]]:
        rows = np.flatnonzero(chosen)
        ours, happened = self._ours[rows], self._happened[rows]
        for name, probabilities in self._forecasters.items():
            scores = summaries.score_results(probabilities[rows], ours, happened)
            if scores:
                gap = _interval_cells(None if name == OURS else scores.rps_gap)
                measures = (getattr(scores, measure) for measure in MEASURES)
                yield (league, season, name, *measures, *gap, *self._your_gap(name, chosen))

    def _your_gap(self, name: str, chosen: Mask) -> tuple[Cell, ...]:
        """The cells of YOUR_GAP_COLUMNS against one forecaster, if the user's forecasts are scored."""
        if self._yours is None:
            return ()
        scores = summaries.score_results(self._forecasters[name][chosen], self._yours[chosen], self._happened[chosen])
        return _interval_cells(scores.rps_gap if scores and name != YOURS else None)

    def scores(self) -> Rows:
        """Each forecaster's scores overall and by league, season and both. An empty league or season means all."""
        everything = np.ones(len(self._matches), bool)
        leagues: dict[str | None, Mask] = {None: everything}
        leagues |= {league: self._leagues == league for league in self._catalogue if league in self._leagues}
        seasons: dict[int | None, Mask] = {None: everything}
        seasons |= {season: self._seasons == season for season in np.unique(self._seasons).tolist()}
        rows: list[tuple[Cell, ...]] = []
        for league, of_league in leagues.items():
            for season, of_season in seasons.items():
                rows += self._scores(league, season, of_league & of_season)
        return Rows(self._score_columns, rows)

    def overall_scores(self) -> Rows:
        """The rows of `scores` that are over all leagues and seasons."""
        return Rows(self._score_columns, list(self._scores(None, None, np.ones(len(self._matches), bool))))

    @property
    def _score_columns(self) -> tuple[str, ...]:
        return (*SCORE_COLUMNS, *(() if self._yours is None else YOUR_GAP_COLUMNS))

    def confusion(self) -> Rows:
        """The confusion matrix of outcomes against likeliest outcomes, with each one's mean probability and rate."""
        rows: list[tuple[Cell, ...]] = [
            (summary.outcome, *summary.picked, summary.p_forecast, summary.p_observed)
            for summary in summaries.summarise_outcomes(self._ours, self._happened)
        ]
        return Rows(("outcome", *(f"picked_{name}" for name in OUTCOMES), "p_forecast", "p_observed"), rows)

    def calibration(self, forecaster: str = OURS) -> Rows:
        """How often outcomes happened, in bins of the probability that a forecaster gave them."""
        given = self._forecasters[forecaster]
        known = np.isfinite(given[:, 0])
        return Rows(("p_forecast", "p_observed", "forecasts"), scoring.calibration(given[known], self._happened[known]))

    def over_under(self) -> Rows:
        """The scores for over 2.5 goals, beside the bookmakers'."""
        rows: list[tuple[Cell, ...]] = []
        chances_of_over = {
            OURS: self._over,
            AVERAGE_ODDS: implied_table(match.odds for match in self._matches)[:, 3],
            CLOSING_ODDS: implied_table(match.closing for match in self._matches)[:, 3],
        }
        for name, over in chances_of_over.items():
            scores = summaries.score_over_under(over, self._over, self._matches)
            if scores:
                gap = _interval_cells(None if name == OURS else scores.brier_gap)
                rows.append(
                    (name, scores.matches, scores.p_forecast, scores.p_observed, scores.log_loss, scores.brier, *gap)
                )
        return Rows(OVER_UNDER_COLUMNS, rows)

    def betting(self, edge: float) -> Rows:
        """The return from staking one unit on each match where the expected return was above `edge`."""
        columns = ("bets", "return", "return_low", "return_high", "closing_line_value", "closing_line_value_margin")
        betting = flat_stakes(self._matches, self._ours, edge)
        if betting is None:
            return Rows(columns, [], [f"No Bet365 price offered an expected return above {edge:.1%}."])
        value = _interval_cells(betting.closing_line_value)
        return Rows(columns, [(betting.bets, betting.mean_return, betting.low, betting.high, *value)])

    def tables(self) -> dict[str, Rows]:
        """Every table except the betting, by its heading."""
        scores = self.scores()
        columns = [column for column in scores.columns if column not in ("league", "season")]
        overall = []
        for record in scores.records():
            if record["league"] is None and record["season"] is None:
                overall.append(tuple(record[column] for column in columns))
        return {
            "All matches": Rows(columns, overall, [GAP_NOTE] if self._yours is None else [GAP_NOTE, YOUR_GAP_NOTE]),
            "By league": _side_by_side(scores, "league", without="season"),
            "By season": _side_by_side(scores, "season", without="league"),
            "Confusion matrix": self.confusion(),
            "Calibration": self.calibration(),
            "Over 2.5 goals": self.over_under(),
        }


def _side_by_side(scores: Rows, key: str, without: str) -> Rows:
    """A row for each league or season, with the gap to Bet365 or, failing that, to whichever odds there are."""
    groups: dict[Cell, dict[Cell, dict[str, Cell]]] = {}
    for record in scores.records():
        if record[key] is not None and record[without] is None:
            groups.setdefault(record[key], {})[record["forecaster"]] = record
    rivals = {"rps_base": BASE_RATES, "rps_elo": ELO}
    if YOUR_GAP_COLUMNS[0] in scores.columns:
        rivals["rps_yours"] = YOURS
    rows = []
    for label, group in groups.items():
        odds = next((group[name] for name in (BET365, AVERAGE_ODDS, CLOSING_ODDS) if name in group), {})
        ours = (group[OURS][measure] for measure in MEASURES)
        rivals_rps = (group[name]["rps"] for name in rivals.values())
        rows.append((label, *ours, *rivals_rps, *map(odds.get, _ODDS_COLUMNS.values())))
    return Rows((key, *MEASURES, *rivals, *_ODDS_COLUMNS), rows)
