"""The picture that `history --plot` draws."""

from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from matchweek.errors import UsageError
from matchweek.report.charts import LONGEST_BREAK
from matchweek.report.rows import Rows

FORMATS = (".png", ".svg", ".pdf")
# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")


def plot_history(history: Rows, target: Path) -> None:
    """Save a chart of Elo over time with a line for each club, in the format that the file's suffix names."""
    if target.suffix.lower() not in FORMATS:
        raise UsageError(f"a plot's file name must end in {', '.join(FORMATS)}")
    days: dict[Any, list[Any]] = {}
    elos: dict[Any, list[Any]] = {}
    for record in history.records():
        club_days, club_elos = days.setdefault(record["club"], []), elos.setdefault(record["club"], [])
        if club_days and record["date"] - club_days[-1] > LONGEST_BREAK:
            club_days.append(record["date"])
            club_elos.append(float("nan"))  # Matplotlib breaks the line here
        club_days.append(record["date"])
        club_elos.append(record["elo"])

    figure = Figure(figsize=(10, 5), dpi=130, layout="constrained")
    axes = figure.subplots()
    axes.set_prop_cycle(color=COLOURS)
    lines = [line for club in days for line in axes.plot(days[club], elos[club], linewidth=1.3)]
    for label in axes.legend(lines, list(days), frameon=False).get_texts():
        label.set_parse_math(False)  # dollar signs in a club's name are not TeX
    axes.set_title("Elo rating after each match", loc="left")
    axes.grid(axis="y", color="#dddddd")
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(target)
