"""10,000 seasons of a 20-club league from its first day, tie-breaks and summary included.

Usage: python -m benchmarks.simulation
"""

import timeit

import numpy as np

from matchweek.football.rules import Regulations
from matchweek.football.shipped import shipped_catalogue
from matchweek.football.tables import SeasonState
from matchweek.predictor.scorelines import scorelines
from matchweek.predictor.season_odds import summarise
from matchweek.predictor.simulation import simulate


def seconds(league):
    season_state = SeasonState(league, 2025, Regulations(shipped_catalogue()).rules(league, 2025), list(range(20)), [])
    ties = season_state.remaining()
    lead = np.array([(tie.away - tie.home) / 12 + 0.4 for tie in ties])
    home = 0.75 / (1 + np.exp(-lead))
    grids = scorelines(np.column_stack([home, np.full(len(ties), 0.25), 0.75 - home, np.full(len(ties), 0.52)]))

    def once():
        summarise(season_state, ties, simulate(season_state, ties, grids, np.full(20, 0.28)))

    return np.median(timeit.repeat(once, number=1, repeat=7))


if __name__ == "__main__":
    for league in ("england-1", "spain-1", "italy-1"):
        print(f"{league}: {seconds(league):.2f} s")
