"""The inputs of the networks for cup matches, named and scaled as in `features.py`.

A few thousand matches teach a network little, so the fixed first forecast matters more here than in the leagues.
Of the two clubs they see only the gap in strength, so that on neutral ground the higher in the ranking is favoured.
"""

import numpy as np

from matchweek.predictor.features import AS_MARGIN, AS_TOTAL, Examples, Feature, Prior, Topic, gap, mean, sides_of
from matchweek.predictor.forecast import Level
from matchweek.ratings.elo import ELO_PER_GOAL
from matchweek.ratings.europe.learning import EASING_OFF
from matchweek.ratings.strengths.evidence import GOALS_AT_EVEN_OVER
from matchweek.ratings.strengths.system import SIGNED_INPUTS

# Round figures from the cups of 2012/13 to 2018/19 and from 2024/25.
CUP_TOTAL = 2.6  # goals in an even match
TOTAL_PER_SQUARED_LEAD = 0.2  # a mismatch has more
TOTAL_KEPT = 0.9  # how much of a club's liking for goals in its league it brings to the cups
FEWER_DRAWS = -0.2  # in log odds, than in a league at the same margin
# In goals. Each is two thirds of a regression's estimate that was at least twice its standard error.
PER_GOAL_OF_TIE_LEAD = -0.08  # a side that leads from the first leg needs no more
LEAD_LOST_IN_LESSER_CUPS = 0.15  # as a share, since strong sides save their best players for their leagues
USUAL_LOG_VARIANCE = -2.6  # of a strength
LARGEST_TIE_LEAD = 3  # beyond it a tie is as good as over, whatever the margin


def _worth(goals: float) -> Prior:
    """The prior of a feature of which one unit adds so much to the home side's margin."""
    return Prior(lead=AS_MARGIN.lead * goals)


def cup_features(examples: Examples, level: Level) -> list[Feature]:
    """Every input of a level's cup network, in order."""
    if level is Level.RESULTS:
        lead = gap(sides_of(examples, "elo")) / ELO_PER_GOAL
        advantage, from_history = examples.column("goal_margin_base"), []
    else:
        lead = gap(sides_of(examples, "strength"))
        advantage = examples.column("blend_margin_base")
        from_history = [
            Feature("league_totals", TOTAL_KEPT * sides_of(examples, "total").sum(axis=0), prior=AS_TOTAL),
            Feature("log_variance_mean", mean(np.log(sides_of(examples, "strength_variance"))) - USUAL_LOG_VARIANCE, 2),
        ]
    unrated, first_leg = sides_of(examples, "unrated"), sides_of(examples, "first_leg_goals")
    tie_lead = np.clip(np.nan_to_num(gap(first_leg)), -LARGEST_TIE_LEAD, LARGEST_TIE_LEAD)
    total = CUP_TOTAL + TOTAL_PER_SQUARED_LEAD * (lead + advantage) ** 2
    return [
        Feature("rated_lead", lead, 1, Topic.STRENGTH, AS_MARGIN),
        Feature("home_advantage", advantage, 1, Topic.VENUE, AS_MARGIN),
        Feature("easing_off_gap", gap(sides_of(examples, "safe")), -EASING_OFF, Topic.STAKES, AS_MARGIN),
        Feature("rated_total", total - GOALS_AT_EVEN_OVER, prior=AS_TOTAL),
        Feature("cup_draws", np.ones(len(lead)), prior=Prior(draw=FEWER_DRAWS)),
        Feature(
            "lead_in_lesser_cup",
            lead * examples.column("lesser_cup"),
            1,
            Topic.STRENGTH,
            _worth(-LEAD_LOST_IN_LESSER_CUPS),
        ),
        Feature("lead_of_unrated", lead * mean(unrated), 2, Topic.STRENGTH),
        Feature("out_of_season_gap", gap(sides_of(examples, "out_of_season")), -2, Topic.SEASON),
        Feature("knockout", examples.column("knockout")),
        Feature("first_leg_lead", tie_lead, 1, Topic.TIE, _worth(PER_GOAL_OF_TIE_LEAD)),
        *from_history,
    ]


def mirrored(examples: Examples) -> Examples:
    """Return examples of matches on neutral ground as they would be with the other club named first."""
    other_side = {"home": "away", "away": "home"}
    columns = []
    for name in examples.inputs:
        side, separator, rest = name.partition("_")
        column = examples.column(other_side.get(side, side) + separator + rest)
        columns.append(-column if name in SIGNED_INPUTS else column)
    matches = [match._replace(odds=match.odds.switched()) for match in examples.matches]
    return examples._replace(matches=matches, prematch=np.column_stack(columns))
