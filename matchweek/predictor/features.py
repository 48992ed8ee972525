"""From the ratings before a match to the network's inputs. Training, backtests and live forecasts all come here."""

import datetime as dt
from bisect import bisect_left
from collections.abc import Sequence
from enum import Enum, auto
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from matchweek.fingerprints import fingerprint_of
from matchweek.football.records import Match
from matchweek.predictor.forecast import Level
from matchweek.ratings import pool
from matchweek.ratings.arrays import price_table
from matchweek.ratings.evidence import GOALS_AT_EVEN_OVER, GOALS_PER_LOG_ODDS, GOALS_PER_OVER_LOGIT, from_odds
from matchweek.ratings.membership import Arrival
from matchweek.ratings.odds import implied, implied_table
from matchweek.ratings.stakes import RACES

__all__ = ["Examples", "Feature", "Topic", "features", "fingerprint", "implied", "levels", "matrix", "usable_levels"]

Column = NDArray[np.floating[Any]]

ENOUGH_SEEN = 0.01  # the weight left on a club's last shots or odds some nine matches later
STALE_ODDS = 0.1  # and some five matches later
EARLY_ROUNDS = 6.0  # over which the effect of the summer falls to 1/e
LATE_ROUNDS = 7.0  # likewise for what is at stake, counting back from the last round
POINTS_SD = 1.9  # of the gap to a rival over one round, a little widened because the rival can change
LIMIT = 6.0  # features are scaled to about 1, and one freak value must not carry a forecast off


class Examples(NamedTuple):
    matches: Sequence[Match]
    prematch: NDArray[np.float32]  # a row of `pool.INPUTS` for each

    def column(self, name: str) -> Column:
        return self.prematch[:, pool.INPUTS.index(name)]

    def count_before(self, day: dt.date) -> int:
        """Of matches that are in date order."""
        return bisect_left(self.matches, day, key=lambda match: match.date)

    def where(self, wanted: NDArray[np.bool_]) -> "Examples":
        rows = np.flatnonzero(wanted)
        return Examples([self.matches[row] for row in rows.tolist()], self.prematch[rows])


class Topic(Enum):
    """What a feature is about, for explaining a forecast. Within a topic, positive speaks for the home side."""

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


class Feature(NamedTuple):
    values: Column
    topic: Topic | None = None  # None for what favours neither side
    # What one unit adds before any training, to the log odds of home against away, of a draw, and of over 2.5.
    prior: tuple[float, float, float] = (0.0, 0.0, 0.0)


_MARGIN = (1 / GOALS_PER_LOG_ODDS, 0.0, 0.0)
_DRAW = (0.0, 1.0, 0.0)
_TOTAL = (0.0, 0.0, 1 / GOALS_PER_OVER_LOGIT)


def fingerprint() -> str:
    """A hash of the code of the ratings and the predictor. A model stored under another is out of date."""
    return pool.fingerprint() + fingerprint_of("predictor")


def usable_levels(examples: Examples, best: Level) -> NDArray[np.str_]:
    """For each match, the best level up to `best` that its data allows."""
    usable = np.full(len(examples.matches), Level.RESULTS.value)
    if best is not Level.RESULTS:
        seen = np.maximum(_sides(examples, "shots_seen"), _sides(examples, "odds_seen")).max(axis=0)
        usable = np.where(seen > ENOUGH_SEEN, Level.HISTORY.value, usable)
    if best is Level.MARKET:
        priced = np.isfinite(implied_table(match.odds for match in examples.matches)[:, 0])
        usable = np.where(priced, Level.MARKET.value, usable)
    return usable


def levels(match: Match, prematch_row: NDArray[np.float32]) -> tuple[Level, ...]:
    """The levels to publish for a match, best last."""
    without_odds = Level(usable_levels(Examples([match], prematch_row[None]), Level.HISTORY)[0])
    return (without_odds, Level.MARKET) if implied(match.odds) else (without_odds,)


def _sides(examples: Examples, name: str) -> Column:
    return np.array([examples.column(f"home_{name}"), examples.column(f"away_{name}")])


def _gap(pair: Column) -> Column:
    return np.asarray(pair[0] - pair[1])


def _mean(pair: Column) -> Column:
    return np.asarray((pair[0] + pair[1]) / 2)


def _lead(examples: Examples, channel: str) -> Column:
    """The margin that a channel expects on neutral ground."""
    return examples.column(channel) - examples.column(f"{channel}_base")


def _stakes(examples: Examples) -> list[Feature]:
    """What each side still has to play for, which tells more as the season runs out."""
    remaining = _sides(examples, "remaining")
    late = np.exp(-(remaining - 1) / LATE_ROUNDS)
    cushions = np.array([_sides(examples, f"{race}_cushion") for race in RACES])
    safety = cushions / (POINTS_SD * np.sqrt(remaining))
    races = np.exp(-0.5 * safety**2)  # 1 on a line, 0 out of its reach
    above = dict(zip(RACES, np.tanh(safety) * late, strict=True))
    idle = (1 - races.max(axis=0)) * late
    champions, doomed = idle * (cushions[0] > 0), idle * (cushions[-1] < 0)
    return [
        Feature(2 * _mean(late)),
        Feature(4 * _mean(idle)),
        Feature(4 * _mean(races[-1] * late)),
        Feature(4 * idle[0] * idle[1]),
        Feature(3 * _mean(above["drop"])),
        Feature(2 * _gap(above["europe"]), Topic.RESULTS),
        Feature(3 * _mean(idle) * _lead(examples, "goal_margin")),
        *(Feature(-5 * _gap(pair), Topic.STAKES) for pair in (idle, champions, doomed)),
        *(Feature(4 * _gap(race * late), Topic.STAKES) for race in races),
    ]


def _calendar(examples: Examples) -> list[Feature]:
    """Rest, and how new each side is to the season and the league."""
    early = np.exp(-_sides(examples, "played") / EARLY_ROUNDS)
    arrival = _sides(examples, "arrival")
    rest = np.log(np.clip(_sides(examples, "rest"), 2, 8))
    moves = [
        (arrival == kind).astype(np.float32) * sign
        for kind, sign in ((Arrival.PROMOTED, -1), (Arrival.RELEGATED, 1), (Arrival.NEWCOMER, -1))
    ]
    return [
        Feature(2 * _mean(early)),
        Feature(2 * (_mean(rest) - 2)),
        Feature(3 * _gap(rest), Topic.REST),
        *(Feature(_gap(move), Topic.TIER) for move in moves),
        *(Feature(2 * _gap(move * early), Topic.TIER) for move in moves),
    ]


def _scores(examples: Examples) -> list[Feature]:
    """Elo and both papers' form."""
    last_five = [
        sign * (examples.column(f"home_{what}_5") - examples.column(f"away_{what}_5")) / 5
        for what, sign in (("results", 1), ("scored", 1), ("conceded", -1))
    ]
    attack, defence = _sides(examples, "attack_form"), _sides(examples, "defence_form")
    return [
        Feature(_gap(_sides(examples, "form_long")), Topic.FORM),
        Feature(_gap(_sides(examples, "form_short")), Topic.FORM),
        Feature(_gap(attack), Topic.FORM),
        Feature(_gap(defence), Topic.FORM),
        Feature(_mean(attack - defence) - 1),
        *(Feature(values, Topic.FORM) for values in last_five),
        Feature(10 * _gap(_sides(examples, "goal_margin_swing")), Topic.FORM),
        Feature(_gap(_sides(examples, "elo")) / 50 - 4 * _lead(examples, "goal_margin"), Topic.RESULTS),
        Feature(10 * _mean(_sides(examples, "goal_margin_edge")), Topic.GROUNDS),
    ]


def _rated(examples: Examples, level: Level, name: str) -> Column:
    """The "margin", "total" or a "_base" of either that a forecast starts from."""
    if level is Level.RESULTS:
        return examples.column(f"goal_{name}")
    # The blend is tuned to follow odds, and is too jumpy on goals and shots alone once they have long been missing.
    trust = np.minimum(_sides(examples, "odds_seen").max(axis=0) / STALE_ODDS, 1)
    return np.asarray(trust * examples.column(f"blend_{name}") + (1 - trust) * examples.column(f"play_{name}"))


def _ratings(examples: Examples, level: Level) -> list[Feature]:
    margin, advantage, total, usual_total = (
        _rated(examples, level, name) for name in ("margin", "margin_base", "total", "total_base")
    )
    channel = "goal_margin" if level is Level.RESULTS else "blend_margin"
    rating, spread = _sides(examples, channel), np.log(_sides(examples, f"{channel}_variance"))
    return [
        Feature(margin - advantage, Topic.STRENGTH, _MARGIN),
        Feature(advantage, Topic.VENUE, _MARGIN),
        Feature(total - GOALS_AT_EVEN_OVER, None, _TOTAL),
        Feature(2 * (usual_total - GOALS_AT_EVEN_OVER)),
        Feature(_gap(rating * np.abs(rating)), Topic.STRENGTH),
        Feature(2 * _mean(rating)),
        Feature(_mean(spread) + 3.5),
        Feature(_gap(spread)),
        Feature(3 * _gap(_sides(examples, f"{channel}_stature") - rating), Topic.STATURE),
    ]


def _history(examples: Examples) -> list[Feature]:
    """Where each kind of evidence departs from the blend, fading to nothing as that evidence goes missing."""
    shots, odds = _sides(examples, "shots_seen").min(axis=0), _sides(examples, "odds_seen").min(axis=0)
    advantage, total = _rated(examples, Level.HISTORY, "margin_base"), _rated(examples, Level.HISTORY, "total")
    blend = _rated(examples, Level.HISTORY, "margin") - advantage
    return [
        Feature(4 * (_lead(examples, "goal_margin") - blend), Topic.RESULTS),
        Feature(4 * shots * (_lead(examples, "play_margin") - blend), Topic.SHOTS),
        Feature(4 * shots * (_lead(examples, "shot_margin") - blend), Topic.SHOTS),
        Feature(10 * odds * (blend - _lead(examples, "market_margin")), Topic.FORM),
        Feature(10 * _gap(_sides(examples, "blend_margin_swing")), Topic.FORM),
        Feature(10 * (examples.column("goal_margin_base") - advantage)),
        Feature(50 * odds * _mean(_sides(examples, "blend_margin_edge")), Topic.GROUNDS),
        Feature(30 * odds * _lead(examples, "market_move"), Topic.BACKING),
        Feature(4 * (examples.column("goal_total") - total)),
        Feature(4 * shots * (examples.column("play_total") - total)),
        Feature(10 * odds * examples.column("market_draw"), None, (0.0, 0.1, 0.0)),
        Feature(1 - shots),
        Feature(1 - odds),
    ]


def _market(examples: Examples) -> list[Feature]:
    """The match's own odds, and where the ratings depart from them."""
    margin, total, draw = from_odds(price_table([match.odds for match in examples.matches]))
    rated_total = _rated(examples, Level.HISTORY, "total")
    total = np.where(np.isnan(total), rated_total, total)
    return [
        Feature(margin, Topic.ODDS, _MARGIN),
        Feature(draw, None, _DRAW),
        Feature(total - GOALS_AT_EVEN_OVER, None, _TOTAL),
        Feature(5 * (_rated(examples, Level.HISTORY, "margin") - margin), Topic.DISAGREEMENT),
        Feature(5 * (rated_total - total)),
        Feature(10 * draw),
    ]


def features(examples: Examples, level: Level) -> list[Feature]:
    """Everything that the network of a level sees. For `market`, every match must have odds."""
    if level is Level.RESULTS:
        own = _ratings(examples, level)
    elif level is Level.HISTORY:
        own = _ratings(examples, level) + _history(examples)
    else:
        own = _market(examples) + _history(examples)
    return own + _scores(examples) + _stakes(examples) + _calendar(examples)


def matrix(columns: Sequence[Feature]) -> NDArray[np.float32]:
    return np.clip(np.stack([column.values for column in columns], axis=1, dtype=np.float32), -LIMIT, LIMIT)
