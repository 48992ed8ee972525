"""What the pictures for print show."""

import datetime as dt
import re

import pytest
from PIL import Image

from matchweek.report.contents.branding import Branding
from matchweek.report.contents.issue import Credit
from matchweek.report.pictures.axes import MOST_TICKS, date_axis
from matchweek.report.pictures.byline import Byline
from matchweek.report.pictures.colours import LEAST_CONTRAST, LINE_PALETTE, TONES, contrast
from matchweek.report.pictures.drawing import draw_chart
from matchweek.report.pictures.elo_charts import RatingSeries, ratings_chart
from matchweek.report.pictures.tables import TableCell, draw_table
from matchweek.report.pictures.wrapping import wrapped
from matchweek.report.rendering import environment

AUTUMN, SPRING, YEARS_LATER = dt.date(2020, 10, 3), dt.date(2021, 3, 6), dt.date(2023, 8, 12)
BYLINE = Byline(Branding("The Post", colour="#7a1f3d"), YEARS_LATER, [Credit("Results from Ann", "")], "https://a.org")
RATINGS = [
    RatingSeries("Alderby", [AUTUMN, SPRING, YEARS_LATER], [1500, 1540, 1480]),
    RatingSeries(r"$\Kelsall$", [AUTUMN, SPRING], [1400, 1420]),
]


def texts(sheet):
    return sheet.figure.axes[0].texts


def assert_nothing_is_cut_or_overlaps(sheet):
    boxes = [text.get_window_extent() for text in texts(sheet) if text.get_text()]
    assert all(box.x0 >= 0 and box.x1 <= sheet.figure.bbox.x1 and box.y0 >= 0 for box in boxes)
    assert [box.count_overlaps(boxes) for box in boxes] == [1] * len(boxes)


def test_each_club_has_a_named_line_of_its_ratings_that_breaks_over_missing_seasons():
    sheet = draw_chart(BYLINE, "Elo", "", ratings_chart(RATINGS))
    drawn = []
    for line in sheet.figure.axes[1].lines:
        drawn.append([round(1550 - 1.5 * height) for height in line.get_ydata()])  # the axis runs from 1550 to 1400
    assert drawn == [[1400, 1420], [1500, 1540], [1480]]
    words = " ".join(text.get_text() for text in texts(sheet))
    for part in ("1480  Alderby", r"1420  $\Kelsall$", "As of Saturday 12 August 2023."):
        assert part in words
    assert "The Post, a.org. Ratings and forecasts by Matchweek. Results from Ann." in words


def test_the_saved_picture_has_the_owners_colour_and_one_for_each_club(tmp_path):
    draw_chart(BYLINE, "Elo", "", ratings_chart(RATINGS)).save(tmp_path / "elo.png")
    image = Image.open(tmp_path / "elo.png").convert("RGB")
    used = {"#" + bytes(colour).hex() for count, colour in image.getcolors(10**6) if count > 500}
    assert image.width == 2000 and "#7a1f3d" in used
    assert [colour in used for colour in LINE_PALETTE[:3]] == [True, True, False]


def test_letters_that_the_font_lacks_get_one_warning(tmp_path, caplog):
    draw_chart(BYLINE, "浦和", "", ratings_chart(RATINGS)).save(tmp_path / "elo.png")
    assert ["letters that its font lacks" in message for message in caplog.messages] == [True]


@pytest.mark.parametrize("clubs", [6, 30])
@pytest.mark.parametrize("days", [[AUTUMN], [AUTUMN, SPRING]])
def test_long_names_and_level_lines_are_neither_cut_nor_overlapped(days, clubs):
    lines = [
        RatingSeries(f"Borussia Mönchengladbach Amateure {number}", days, [0.0] * len(days)) for number in range(clubs)
    ]
    byline = BYLINE._replace(branding=Branding("W" * 80))
    assert_nothing_is_cut_or_overlaps(draw_chart(byline, "A long title " * 9, "A note. " * 30, ratings_chart(lines)))


def test_a_wide_table_widens_its_sheet_and_every_shade_can_be_read():
    chances = (0, 0.001, 0.01, 0.06, 0.2, 0.3, 0.6, 0.9)
    cells = [TableCell.of_chance(chance, tone) for tone in TONES for chance in chances]
    sheet = draw_table(BYLINE, "Odds", "", ["Club", *["Rel. play-off"] * len(cells)], [[TableCell("Alderby"), *cells]])
    assert [cell.text for cell in cells[:3]] == ["–", "<1%", "1%"]
    assert_nothing_is_cut_or_overlaps(sheet)
    written = [text for text in texts(sheet) if text.get_text().endswith(("%", "–"))]
    assert (
        min(contrast(text.get_color(), cell.fill) for text, cell in zip(written, cells, strict=True)) >= LEAST_CONTRAST
    )


def test_an_axis_of_any_number_of_years_names_at_least_two():
    last = dt.date(2026, 2, 12)
    for year in range(1888, 2024):
        assert 2 <= len(date_axis(dt.date(year, 9, 1), last).ticks) <= MOST_TICKS, year


def test_a_page_and_a_picture_draw_a_chart_with_the_same_ticks():
    chart = ratings_chart(RATINGS)
    plot = draw_chart(BYLINE, "Elo", "", chart).figure.axes[1]
    svg = environment().get_template("site/parts/charts.html").module.svg(chart)
    for name, axis, labels in (
        ("x", plot.xaxis, ["2021", "2022", "2023"]),
        ("y", plot.yaxis, ["1400", "1450", "1500", "1550"]),
    ):
        on_page = re.findall(rf'<text class="{name}"[^>]* {name}="([-\d.]+)%"[^>]*>(\d+)<', svg)
        in_picture = [(tick.get_loc(), tick.label1.get_text()) for tick in axis.get_major_ticks()]
        assert [(float(place), label) for place, label in on_page] == in_picture
        assert [label for _, label in in_picture] == labels


def test_text_is_wrapped_between_words_and_within_one_only_if_it_is_too_wide():
    assert wrapped("to be at abcdefghijkl or so", 5, len) == ["to be", "at", "abcde", "fghij", "kl or", "so"]
    assert wrapped(" ", 5, len) == []
