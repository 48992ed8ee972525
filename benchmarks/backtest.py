"""Times `matchweek backtest` beside penaltyblog's Dixon-Coles, refitted weekly, on the same matches.

    pip install '.[bench]'
    python benchmarks/backtest.py --home HOME --from 2019 --to 2024

HOME must hold the leagues, from four seasons before the first. Matchweek is timed as a whole process, start-up and
training included; Dixon-Coles only while it fits and predicts. Each gets one core. Exits 1 if Matchweek takes
more than a tenth of the time.
"""

import argparse
import io
import os
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")
if sys.platform == "linux":  # where Matchweek would use a second core
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])

import numpy as np
import pandas as pd
from penaltyblog.models import DixonColesGoalModel

MOST_SHARE = 0.1
DECAY_A_DAY = 0.0018
WINDOW = pd.Timedelta(days=4 * 365)


def dixon_coles(played: pd.DataFrame, wanted: pd.DataFrame) -> pd.DataFrame:
    """The chances of a home and an away win, for each wanted match whose clubs the model has seen."""
    chances = {}
    for (league, week), fixtures in wanted.groupby(["league", wanted.date.dt.to_period("W")]):
        monday = week.start_time
        past = played[(played.league == league) & played.date.between(monday - WINDOW, monday, inclusive="left")]
        model = DixonColesGoalModel(
            *(past[column].to_numpy(copy=True) for column in ("home_goals", "away_goals", "home", "away")),
            weights=np.exp(-DECAY_A_DAY * (monday - past.date).dt.days.to_numpy()),
        )
        model.fit()
        known = {*past.home, *past.away}
        for match in fixtures.itertuples():
            if {match.home, match.away} <= known:
                try:
                    chances[match.Index] = model.predict(match.home, match.away).home_draw_away[::2]
                except ValueError:  # a fit whose low-score correction gives a negative probability
                    continue
    return pd.DataFrame.from_dict(chances, orient="index", columns=["p_home", "p_away"])


def rps(chances: pd.DataFrame, matches: pd.DataFrame) -> float:
    margin = matches.home_goals - matches.away_goals
    return (((chances.p_home - (margin > 0)) ** 2 + (chances.p_away - (margin < 0)) ** 2) / 2).mean()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--home", required=True)
    parser.add_argument("--from", dest="first", default="2019")
    parser.add_argument("--to", dest="last", default="2024")
    parser.add_argument("--inputs", default="market", help="the slowest level by default")
    parser.add_argument("--program", type=shlex.split, default=[sys.executable, "-m", "matchweek"], help="if elsewhere")
    options = parser.parse_args()

    def matchweek(*arguments: str | Path) -> str:
        command = [*options.program, "--home", options.home, *arguments]
        return subprocess.run(command, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout

    played = pd.read_csv(io.StringIO(matchweek("matches", "--format", "csv")), parse_dates=["date"], low_memory=False)
    played = played[played.status == "played"].astype({"home_goals": int, "away_goals": int})
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder) / "forecasts.csv"
        start = time.perf_counter()
        matchweek(
            "backtest", "--from", options.first, "--to", options.last, "--inputs", options.inputs, "--output", output
        )
        ours = time.perf_counter() - start
        wanted = pd.read_csv(output, parse_dates=["date"])

    start = time.perf_counter()
    chances = dixon_coles(played, wanted)
    theirs = time.perf_counter() - start

    shared = wanted.loc[chances.index]
    print(f"{len(wanted):,} matches; RPS on the {len(shared):,} that both forecast")
    print(f"Matchweek ({options.inputs})".ljust(22), f"{ours:6.1f} s  {rps(shared, shared):.5f}")
    print("Dixon-Coles, weekly".ljust(22), f"{theirs:6.1f} s  {rps(chances, shared):.5f}")
    print(f"Matchweek takes {ours / theirs:.1%} of the time; the target is at most {MOST_SHARE:.0%}")
    return ours > MOST_SHARE * theirs


if __name__ == "__main__":
    sys.exit(main())
