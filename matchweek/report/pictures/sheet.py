"""The frame of a picture for print or pasting: the masthead and title above it, and the date and credit."""

import io
import logging
import warnings
from functools import lru_cache
from pathlib import Path
from typing import Any

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, get_font
from matplotlib.image import imread
from matplotlib.patches import Rectangle
from matplotlib.textpath import text_to_path

from matchweek.decoding import without_emoji
from matchweek.report.pictures.byline import Byline
from matchweek.report.pictures.colours import INK, QUIET, RULE, WHITE
from matchweek.report.pictures.wrapping import wrapped

log = logging.getLogger(__name__)

# Lengths are in points, of which 72 make an inch.
WIDTH, MARGIN, MASTHEAD_HEIGHT, LINE_HEIGHT = 576, 24, 38, 1.3
FONT = "DejaVu Sans"  # which comes with Matplotlib
DOTS_PER_INCH = 250  # 2,000 pixels across, which prints 17 cm wide at 300 dpi
PNG_OPTIONS = {"compress_level": 3}  # higher levels are slow, and save little
TITLE_SIZE, NOTE_SIZE, CREDIT_SIZE = 17, 10, 7


@lru_cache(maxsize=4096)  # every picture wraps the same credit
def text_width(text: str, size: float, *, bold: bool = False) -> float:
    """The width of one line of text, in points."""
    font = FontProperties(family=FONT, size=size, weight="bold" if bold else "normal")
    with warnings.catch_warnings(action="ignore"):  # `Sheet.save` reports missing letters
        return float(text_to_path.get_text_width_height_descent(without_emoji(text), font, ismath=False)[0])


class WrappedText:
    """A text in the frame, broken into lines that fit `room`."""

    def __init__(self, text: str, size: float, room: float, *, bold: bool = False) -> None:
        self.size, self.bold = size, bold
        self.lines = wrapped(text, room, lambda line: text_width(line, size, bold=bold))
        self.height = LINE_HEIGHT * size * len(self.lines)


class Sheet:
    """A picture with its frame drawn and `height` points left free, from `top` down. The origin is at the top left."""

    def __init__(self, byline: Byline, title: str, note: str, height: float, width: float = WIDTH) -> None:
        room = width - 2 * MARGIN
        heading = WrappedText(title, TITLE_SIZE, room, bold=True)
        notes = WrappedText(f"{note} {byline.dateline}", NOTE_SIZE, room)
        credit = WrappedText(byline.credit, CREDIT_SIZE, room)
        heading_top = MASTHEAD_HEIGHT + 18
        notes_top = heading_top + heading.height + 2
        self.top = notes_top + notes.height + 12
        rule_top = self.top + height + 12
        credit_top = rule_top + 8

        self.width, self._height, self._title = width, credit_top + credit.height + 14, title
        self.figure = Figure(figsize=(width / 72, self._height / 72), dpi=DOTS_PER_INCH, facecolor=WHITE)
        self._page = self.axes(0, 0, width, self._height)
        self._page.set(xlim=(0, width), ylim=(self._height, 0))
        self._page.set_axis_off()

        self._masthead(byline)
        self._paragraph(heading, heading_top, INK)
        self._paragraph(notes, notes_top, QUIET)
        self.box(MARGIN, rule_top, room, 0.6, RULE)
        self._paragraph(credit, credit_top, QUIET)

    def _paragraph(self, paragraph: WrappedText, top: float, colour: str) -> None:
        weight = "bold" if paragraph.bold else "normal"
        for number, line in enumerate(paragraph.lines):
            middle = top + LINE_HEIGHT * paragraph.size * (number + 0.5)
            self.write(line, MARGIN, middle, paragraph.size, colour, weight=weight)

    def _masthead(self, byline: Byline) -> None:
        branding, left = byline.branding, MARGIN
        self.box(0, 0, self.width, MASTHEAD_HEIGHT, branding.masthead)
        if branding.logo:
            width, height = branding.logo.size_within(104, 26)
            place = self.axes(left, (MASTHEAD_HEIGHT - height) / 2, width, height)
            place.imshow(imread(io.BytesIO(branding.logo.png)), aspect="auto")
            place.set_axis_off()
            left += width + 9
        room = 0.9 * (self.width - MARGIN - left)  # small letters are rounded to whole pixels, and come out wider
        size = 15 * min(1, room / (text_width(branding.title, 15, bold=True) or 1))
        self.write(branding.title, left, MASTHEAD_HEIGHT / 2, size, weight="bold", color=branding.on_masthead)

    def axes(self, left: float, top: float, width: float, height: float) -> Axes:
        """New axes that fill a rectangle."""
        bottom = self._height - top - height
        return self.figure.add_axes(
            (left / self.width, bottom / self._height, width / self.width, height / self._height)
        )

    def box(self, left: float, top: float, width: float, height: float, colour: str) -> None:
        self._page.add_artist(Rectangle((left, top), width, height, facecolor=colour, linewidth=0))

    def write(self, text: str, x: float, y: float, size: float, color: str = INK, **style: Any) -> None:
        """Write one line with its middle at height `y`. `style` holds Matplotlib's text properties."""
        # Dollar signs in a name are not TeX.
        self._page.text(x, y + 0.36 * size, without_emoji(text), size=size, parse_math=False, color=color, **style)

    def save(self, target: Path) -> None:
        """Save the picture in the format that the file's suffix names."""
        # The user's matplotlibrc must not crop or scale it.
        settings = rc_context({"savefig.bbox": None, "savefig.dpi": "figure"})
        options: dict[str, Any] = {"pil_kwargs": PNG_OPTIONS} if target.suffix.lower() == ".png" else {}
        with settings, warnings.catch_warnings(action="ignore"):  # Matplotlib warns of each missing letter
            self.figure.savefig(target, metadata={"Title": self._title}, **options)
        if self._has_missing_letters():
            log.warning("%s has boxes for letters that its font lacks; the site's buttons use your own fonts", target)

    def _has_missing_letters(self) -> bool:
        for text in self._page.texts:
            font = get_font(findfont(text.get_fontproperties()))
            if not all(font.get_char_index(ord(letter)) for letter in text.get_text()):
                return True
        return False
