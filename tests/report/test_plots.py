"""What the picture from `history --plot` shows."""

import datetime as dt
import math

import numpy as np
import pytest
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.image import imread

from matchweek.report.plots import COLOURS, plot_history
from matchweek.report.rows import Rows

AUTUMN, SPRING, YEARS_LATER = dt.date(2020, 10, 3), dt.date(2021, 3, 6), dt.date(2023, 8, 12)
HISTORY = Rows(
    ("club", "date", "elo"),
    [
        ("Alderby", AUTUMN, 1500.0),
        ("Alderby", SPRING, 1540.0),
        ("Alderby", YEARS_LATER, 1480.0),
        ("Kelsall", AUTUMN, 1400.0),
        ("Kelsall", SPRING, 1420.0),
    ],
)


def test_each_club_has_a_named_line_of_its_ratings_that_breaks_over_missing_seasons(tmp_path, monkeypatch):
    saved = []
    monkeypatch.setattr(Figure, "savefig", lambda figure, _: saved.append(figure))
    plot_history(HISTORY, tmp_path / "elo.png")
    (axes,) = saved[0].axes
    alderby, kelsall = axes.lines
    assert [label.get_text() for label in axes.get_legend().get_texts()] == ["Alderby", "Kelsall"]
    assert list(alderby.get_ydata()) == pytest.approx([1500, 1540, math.nan, 1480], nan_ok=True)
    assert list(kelsall.get_xdata()) == [AUTUMN, SPRING] and list(kelsall.get_ydata()) == [1400, 1420]


def test_the_saved_picture_has_one_colour_for_each_club(tmp_path):
    plot_history(HISTORY, tmp_path / "elo.png")
    pixels = imread(tmp_path / "elo.png")[..., :3]
    used = [bool(np.isclose(pixels, to_rgb(colour), atol=0.01).all(axis=-1).any()) for colour in COLOURS[:3]]
    assert used == [True, True, False]
