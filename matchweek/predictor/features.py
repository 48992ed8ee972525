"""The network's inputs, made from the ratings before a match. Training, backtests and live forecasts all use these.

Every feature has a name, and a scale that brings it to a size the network learns well from. The scales are round
figures, not fitted. On the ten default divisions from 2000/01 to 2018/19 each scaled feature has a standard deviation
between 0.2 and 1.2, bar a few that are left at their natural size, in goals or as a share, and vary less.

In names, a `gap` is the home side's value minus the away side's, a `mean` is over the two sides, and `vs` is one
estimate minus another.
"""

import datetime as dt
from bisect import bisect_left
from collections.abc import Sequence
from enum import Enum, auto
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from matchweek.football.records import Match
from matchweek.predictor.forecast import Level
from matchweek.ratings import pool
from matchweek.ratings.arrays import price_table
from matchweek.ratings.elo import ELO_PER_GOAL
from matchweek.ratings.last_five import WINDOW
from matchweek.ratings.membership import Arrival
from matchweek.ratings.odds import implied_table
from matchweek.ratings.races import RACES, in_deviations, pressure
from matchweek.ratings.strengths.evidence import GOALS_AT_EVEN_OVER, GOALS_PER_LOG_ODDS, GOALS_PER_OVER_LOGIT, from_odds
from matchweek.ratings.strengths.system import trust_in_blend

Column = NDArray[np.floating[Any]]

# `shots_seen` and `odds_seen` fall from 1 as a club plays without that evidence, to this after some nine matches.
ENOUGH_SEEN = 0.01
EARLY_ROUNDS = 6.0  # over which the effect of the summer falls to 1/e
REST_DAYS = (2, 8)  # rest counts between these: clubs hardly ever get less, and more is no help
USUAL_LOG_REST = 2.0  # about the log of a week
USUAL_LOG_VARIANCE = -3.5  # of a rating: between the usual ones at the results level and the history level
LIMIT = 6.0  # on a scaled feature, so that one freak value cannot dominate a forecast


class Examples(NamedTuple):
    """Some matches, each with the ratings from just before it."""

    matches: Sequence[Match]
    prematch: NDArray[np.float32]  # a row of `inputs` for each
    inputs: tuple[str, ...] = pool.INPUTS  # or CUP_INPUTS, for matches across pools

    @property
    def are_international(self) -> bool:
        """Whether the inputs are the European scale's, and not one pool's."""
        return self.inputs != pool.INPUTS

    def column(self, name: str) -> Column:
        """One of the inputs for every match."""
        return self.prematch[:, self.inputs.index(name)]

    def count_before(self, day: dt.date) -> int:
        """How many of the matches, which must be in date order, are before a day."""
        return bisect_left(self.matches, day, key=lambda match: match.date)

    def where(self, wanted: NDArray[np.bool_]) -> "Examples":
        """The examples of a mask."""
        return self if wanted.all() else self.at_rows(np.flatnonzero(wanted))

    def at_rows(self, rows: NDArray[np.intp]) -> "Examples":
        """The examples with these indexes."""
        return Examples([self.matches[row] for row in rows.tolist()], self.prematch[rows], self.inputs)


class Topic(Enum):
    """What a feature is about, for explaining a forecast. Within a topic, positive favours the home side."""

    ODDS = auto()
    DISAGREEMENT = auto()
    STRENGTH = auto()
    VENUE = auto()
    GROUNDS = auto()
    RESULTS = auto()
    FORM = auto()
    SHOTS = auto()
    BACKING = auto()
    STAKES = auto()
    REST = auto()
    TIER = auto()
    STATURE = auto()
    SEASON = auto()
    TIE = auto()


class Prior(NamedTuple):
    """What one unit of a scaled feature adds to each of the network's three log odds, before any training."""

    lead: float = 0.0  # of a home win against an away win
    draw: float = 0.0
    over: float = 0.0  # of over 2.5 goals


class Feature(NamedTuple):
    """One input of the network, for each of some matches."""

    name: str
    raw: Column
    scale: float = 1.0
    topic: Topic | None = None  # None for what favours neither side
    prior: Prior = Prior()

    @property
    def values(self) -> Column:
        return self.scale * self.raw


# These turn goals back into log odds, undoing `evidence.from_odds`.
AS_MARGIN = Prior(lead=1 / GOALS_PER_LOG_ODDS)
AS_TOTAL = Prior(over=1 / GOALS_PER_OVER_LOGIT)


def usable_levels(examples: Examples, best: Level, implied: Column | None = None) -> NDArray[np.str_]:
    """For each match, the best level up to `best` that its data allows. `implied` is its odds' `implied_table`."""
    # No source has odds for the cups, and Europe's scale rests on whatever shots and odds any club has had.
    if examples.are_international:
        return np.full(len(examples.matches), Level.RESULTS.value if best is Level.RESULTS else Level.HISTORY.value)
    usable = np.full(len(examples.matches), Level.RESULTS.value)
    if best is not Level.RESULTS:
        seen = np.maximum(sides_of(examples, "shots_seen"), sides_of(examples, "odds_seen")).max(axis=0)
        usable = np.where(seen > ENOUGH_SEEN, Level.HISTORY.value, usable)
    if best is Level.MARKET:
        if implied is None:
            implied = implied_table(match.odds for match in examples.matches)
        usable = np.where(np.isfinite(implied[:, 0]), Level.MARKET.value, usable)
    return usable


def sides_of(examples: Examples, name: str) -> Column:
    """An input that both sides have, by [side, match]."""
    return np.array([examples.column(f"home_{name}"), examples.column(f"away_{name}")])


def gap(pair: Column) -> Column:
    """The home side's value less the away side's."""
    return np.asarray(pair[0] - pair[1])


def mean(pair: Column) -> Column:
    return np.asarray((pair[0] + pair[1]) / 2)


def _lead(examples: Examples, channel: str) -> Column:
    """The margin that a channel expects on neutral ground."""
    return examples.column(channel) - examples.column(f"{channel}_base")


def _stakes(examples: Examples) -> list[Feature]:
    """Features of what each side still has to play for, which matters more as the season runs out."""
    remaining = sides_of(examples, "remaining").astype(np.int64)
    cushions = np.stack([sides_of(examples, f"{race}_cushion") for race in RACES], axis=-1, dtype=np.float64)
    late, in_races, idle = pressure(cushions, remaining)
    in_race = dict(zip(RACES, np.moveaxis(in_races, -1, 0), strict=True))
    above = dict(zip(RACES, np.moveaxis(np.tanh(in_deviations(cushions, remaining)), -1, 0) * late, strict=True))
    return [
        Feature("lateness_mean", mean(late), 2),
        Feature("nothing_at_stake_mean", mean(idle), 4),
        Feature("drop_race_mean", mean(in_race["drop"]), 4),
        Feature("nothing_at_stake_both", idle[0] * idle[1], 4),
        Feature("above_drop_mean", mean(above["drop"]), 3),
        Feature("above_europe_gap", gap(above["europe"]), 2, Topic.RESULTS),
        Feature("lead_with_nothing_at_stake", mean(idle) * _lead(examples, "goal_margin"), 3),
        # Negative, so that as in every topic a positive value favours the home side.
        Feature("nothing_at_stake_gap", gap(idle), -5, Topic.STAKES),
        Feature("already_champions_gap", gap(idle * (above["title"] > 0)), -5, Topic.STAKES),
        Feature("already_down_gap", gap(idle * (above["drop"] < 0)), -5, Topic.STAKES),
        Feature("cup_load_gap", gap(sides_of(examples, "cup_load")), -3, Topic.REST),
        *(Feature(f"{race}_race_gap", gap(in_race[race]), 4, Topic.STAKES) for race in RACES),
    ]


def _calendar(examples: Examples) -> list[Feature]:
    """Features of rest, and of how new each side is to the season and the league."""
    early = np.exp(-sides_of(examples, "played") / EARLY_ROUNDS)
    arrival = sides_of(examples, "arrival")
    rest = np.log(np.clip(sides_of(examples, "rest"), *REST_DAYS))
    signs = {Arrival.PROMOTED: -1, Arrival.RELEGATED: 1, Arrival.NEWCOMER: -1}  # positive for coming from above
    moves = {kind.name.lower(): (arrival == kind).astype(np.float32) * sign for kind, sign in signs.items()}
    return [
        Feature("earliness_mean", mean(early), 2),
        Feature("log_rest_mean", mean(rest) - USUAL_LOG_REST, 2),
        Feature("log_rest_gap", gap(rest), 3, Topic.REST),
        *(Feature(f"{kind}_gap", gap(move), 1, Topic.TIER) for kind, move in moves.items()),
        *(Feature(f"just_{kind}_gap", gap(move * early), 2, Topic.TIER) for kind, move in moves.items()),
    ]


def _scores(examples: Examples) -> list[Feature]:
    """Features of past scores alone: both papers' form, Elo, and the filter's channel of goal margins."""

    def form(name: str, scale: float) -> Feature:
        return Feature(f"{name}_gap", gap(sides_of(examples, name)), scale, Topic.FORM)

    attack_over_defence = mean(sides_of(examples, "attack_form") - sides_of(examples, "defence_form"))
    elo_lead = gap(sides_of(examples, "elo")) / ELO_PER_GOAL
    goal_lead = _lead(examples, "goal_margin") - examples.column("goal_margin_motivation")
    return [
        *(form(name, 1) for name in ("form_long", "form_short", "attack_form", "defence_form")),
        Feature("attack_vs_defence_form_mean", attack_over_defence - 1),  # attack settles about 1 above defence
        form("results_5", 1 / WINDOW),
        form("scored_5", 1 / WINDOW),
        form("conceded_5", -1 / WINDOW),
        form("goal_margin_swing", 10),
        Feature("elo_vs_goal_lead", elo_lead - goal_lead, 4, Topic.RESULTS),
        Feature("goal_home_edge_mean", mean(sides_of(examples, "goal_margin_edge")), 10, Topic.GROUNDS),
    ]


def _rated(examples: Examples, level: Level, name: str) -> Column:
    """The ratings' estimate that a level starts from. `name` is an input's, without its first word."""
    if level is Level.RESULTS:
        return examples.column(f"goal_{name}")
    trust = trust_in_blend(sides_of(examples, "odds_seen").max(axis=0))
    return np.asarray(trust * examples.column(f"blend_{name}") + (1 - trust) * examples.column(f"play_{name}"))


def _ratings(examples: Examples, level: Level) -> list[Feature]:
    """Features of the Kalman filter's main channels: goals at the results level, and else the blend."""
    margin, advantage, total, usual_total = (
        _rated(examples, level, name) for name in ("margin", "margin_base", "total", "total_base")
    )
    motivation = _rated(examples, level, "margin_motivation")
    channel = "goal_margin" if level is Level.RESULTS else "blend_margin"
    rating, spread = sides_of(examples, channel), np.log(sides_of(examples, f"{channel}_variance"))
    stature = sides_of(examples, f"{channel}_stature")
    return [
        Feature("rated_lead", margin - advantage - motivation, 1, Topic.STRENGTH, AS_MARGIN),
        Feature("motivation", motivation, 1, Topic.STAKES, AS_MARGIN),
        Feature("home_advantage", advantage, 1, Topic.VENUE, AS_MARGIN),
        Feature("rated_total", total - GOALS_AT_EVEN_OVER, prior=AS_TOTAL),
        Feature("league_total", usual_total - GOALS_AT_EVEN_OVER, 2),
        Feature("signed_square_rating_gap", gap(rating * np.abs(rating)), 1, Topic.STRENGTH),
        Feature("rating_mean", mean(rating), 2),
        Feature("log_variance_mean", mean(spread) - USUAL_LOG_VARIANCE),
        Feature("log_variance_gap", gap(spread)),
        Feature("stature_vs_rating_gap", gap(stature - rating), 3, Topic.STATURE),
    ]


def _history(examples: Examples) -> list[Feature]:
    """Features of how each kind of evidence differs from the blend. They fade as that evidence goes missing."""
    shots, odds = sides_of(examples, "shots_seen").min(axis=0), sides_of(examples, "odds_seen").min(axis=0)
    advantage, total = _rated(examples, Level.HISTORY, "margin_base"), _rated(examples, Level.HISTORY, "total")
    blend = _rated(examples, Level.HISTORY, "margin") - advantage
    return [
        Feature("goal_vs_blend_lead", _lead(examples, "goal_margin") - blend, 4, Topic.RESULTS),
        Feature("play_vs_blend_lead", shots * (_lead(examples, "play_margin") - blend), 4, Topic.SHOTS),
        Feature("shot_vs_blend_lead", shots * (_lead(examples, "shot_margin") - blend), 4, Topic.SHOTS),
        Feature("blend_vs_market_lead", odds * (blend - _lead(examples, "market_margin")), 10, Topic.FORM),
        Feature("blend_margin_swing_gap", gap(sides_of(examples, "blend_margin_swing")), 10, Topic.FORM),
        Feature("goal_vs_blend_home_advantage", examples.column("goal_margin_base") - advantage, 10),
        Feature("blend_home_edge_mean", odds * mean(sides_of(examples, "blend_margin_edge")), 50, Topic.GROUNDS),
        Feature("market_move_lead", odds * _lead(examples, "market_move"), 30, Topic.BACKING),
        Feature("goal_vs_blend_total", examples.column("goal_total") - total, 4),
        Feature("play_vs_blend_total", shots * (examples.column("play_total") - total), 4),
        Feature("market_draw", odds * examples.column("market_draw"), 10, prior=Prior(draw=1 / 10)),
        Feature("shots_missing", 1 - shots),
        Feature("odds_missing", 1 - odds),
    ]


def _market(examples: Examples) -> list[Feature]:
    """Features of the match's own odds, and of how the ratings differ from them."""
    margin, total, draw = from_odds(price_table([match.odds for match in examples.matches]))
    rated_total = _rated(examples, Level.HISTORY, "total")
    total = np.where(np.isnan(total), rated_total, total)
    return [
        Feature("odds_margin", margin, 1, Topic.ODDS, AS_MARGIN),
        Feature("odds_draw", draw, prior=Prior(draw=1.0)),
        Feature("odds_total", total - GOALS_AT_EVEN_OVER, prior=AS_TOTAL),
        Feature("rated_vs_odds_margin", _rated(examples, Level.HISTORY, "margin") - margin, 5, Topic.DISAGREEMENT),
        Feature("rated_vs_odds_total", rated_total - total, 5),
        Feature("odds_draw_magnified", draw, 10),
    ]


def features(examples: Examples, level: Level) -> list[Feature]:
    """Every input of a level's network for league matches, in order. For `market`, every match must have odds."""
    if level is Level.RESULTS:
        own = _ratings(examples, level)
    elif level is Level.HISTORY:
        own = _ratings(examples, level) + _history(examples)
    else:
        own = _market(examples) + _history(examples)
    return own + _scores(examples) + _stakes(examples) + _calendar(examples)


def matrix(columns: Sequence[Feature]) -> NDArray[np.float32]:
    """The scaled features by [match, feature], clipped to the LIMIT."""
    by_feature = np.array([column.values for column in columns], np.float32)
    return np.ascontiguousarray(np.clip(by_feature, -LIMIT, LIMIT).T)
