"""The pictures that chat programs and social networks show for a shared link.

They are drawn with Pillow, because importing Matplotlib takes longer than drawing them all.
"""

import io
from collections import defaultdict
from collections.abc import Sequence
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from matchweek.decoding import without_emoji
from matchweek.language import _
from matchweek.report.contents.branding import TAGLINE
from matchweek.report.contents.issue import Issue, LeagueSection, ReportContents
from matchweek.report.contents.races import race
from matchweek.report.contents.stories import Stories
from matchweek.report.pictures.byline import without_scheme
from matchweek.report.pictures.colours import INK, LIGHT_PANEL, QUIET, WHITE
from matchweek.report.pictures.wrapping import wrapped
from matchweek.report.site.deferred import Deferred, SiteFile, deferred, made_later
from matchweek.report.text.wording import BAND_WORDS, full_date, listed, percent, percentage, shares

WIDTH, HEIGHT, MARGIN = 1200, 630, 60  # the size that the networks ask for
MASTHEAD_HEIGHT, ROOM = 110, WIDTH - 2 * MARGIN
GENERAL, FRONT = "cards/site.png", "cards/latest.png"
# Each card adds to the time of a render, so later leagues and older issues have the general one.
MOST_SECTIONS, MOST_ISSUES = 8, 2
# The fill and the text of a home win, a draw and an away win, as on the site.
BAR_COLOURS = (("#1f62b0", WHITE), ("#d5d6d8", INK), ("#f3a648", INK))
SMALLEST_TEXT = 20
MOST_CLUBS = 4  # that a card has room for
LEAST_LABELLED_SHARE = 5  # percent of a bar; a smaller part cannot hold its number
LEAST_NAMED_DRAW = 15  # likewise, for the word as well


@cache
def card_font(size: int, *, bold: bool) -> ImageFont.FreeTypeFont:
    """DejaVu Sans from Matplotlib's files. Pillow's own font lacks most accented letters."""
    package = find_spec("matplotlib")
    assert package and package.origin
    name = "DejaVuSans-Bold.ttf" if bold else "DejaVuSans.ttf"
    file = Path(package.origin).parent / "mpl-data/fonts/ttf" / name
    return ImageFont.truetype(file, size, layout_engine=ImageFont.Layout.BASIC)


def _shortened(text: str, font: ImageFont.FreeTypeFont, room: float) -> str:
    """The text or, if it is wider than `room`, as much of it as fits before an ellipsis."""
    while len(text) > 1 and font.getlength(text) > room:
        fitting_letters = int(len(text) * room / font.getlength(text))
        text = text[: min(len(text) - 2, fitting_letters)] + "…"
    return text


class LinkCard:
    """A card with the owner's masthead, to draw on."""

    def __init__(self, contents: ReportContents) -> None:
        branding = contents.branding
        title = branding.title
        if contents.invented:
            title = _("%(title)s demo (invented leagues)", title=title)
        self._image = Image.new("RGB", (WIDTH, HEIGHT), WHITE)
        self._draw = ImageDraw.Draw(self._image)
        self.box(0, 0, WIDTH, MASTHEAD_HEIGHT, branding.masthead)
        left = MARGIN
        if branding.logo:
            width, height = branding.logo.size_within(280, 70)
            logo = Image.open(io.BytesIO(branding.logo.png)).convert("RGB").resize((width, height))
            self._image.paste(logo, (left, (MASTHEAD_HEIGHT - height) // 2))
            left += width + 24
        self.line(title, left, MASTHEAD_HEIGHT / 2, 46, WIDTH - MARGIN - left, branding.on_masthead, bold=True)

    def box(self, left: float, top: float, width: float, height: float, colour: str) -> None:
        self._draw.rectangle((left, top, left + width, top + height), colour)

    def line(
        self, text: str, x: float, y: float, size: int, room: float, colour: str, *, bold: bool, anchor: str = "lm"
    ) -> None:
        """Write one line in `room` pixels, smaller than `size` if it needs to be, and cut short as a last resort."""
        text = without_emoji(text)
        full_width = card_font(size, bold=bold).getlength(text)
        if full_width > room:
            size = max(SMALLEST_TEXT, int(size * room / full_width))
        font = card_font(size, bold=bold)
        text = _shortened(text, font, room + size / 2)  # sizes are whole numbers, so a line may be a little over
        self._draw.text((x, y), text, colour, font, anchor)

    def paragraph(self, text: str, y: float, sizes: Sequence[int], most_lines: int, colour: str, *, bold: bool) -> None:
        """Write a text across the card, in the first of some sizes at which it fits its lines."""
        for size in sizes:
            lines = wrapped(text, ROOM, card_font(size, bold=bold).getlength)
            if len(lines) <= most_lines:
                break
        # Whatever does not fit goes on the last line, which `line` shrinks or cuts.
        lines[most_lines - 1 :] = [" ".join(lines[most_lines - 1 :])]
        for number, line in enumerate(lines):
            self.line(line, MARGIN, y + 1.25 * size * number, size, ROOM, colour, bold=bold)

    def heading(self, label: str, text: str, most_lines: int) -> None:
        """Write a small label, and a heading under it."""
        self.line(label, MARGIN, 165, 30, ROOM, QUIET, bold=False)
        self.paragraph(text, 235, (64, 54, 44), most_lines, INK, bold=True)

    def png(self) -> bytes:
        file = io.BytesIO()
        self._image.save(file, "PNG", compress_level=2)  # higher levels are slow, and save little
        return file.getvalue()


def _text_card(contents: ReportContents, label: str, headline: str, text: str) -> Deferred:
    @cache  # every older issue has a copy of the general card
    def draw() -> bytes:
        card = LinkCard(contents)
        card.heading(label, headline, 2)
        card.paragraph(text, 420, (36, 30), 4, QUIET, bold=False)
        return card.png()

    return deferred(draw, contents.branding, contents.invented, label, headline, text)


def _front_card(contents: ReportContents, stories: Stories) -> SiteFile:
    """A card with the headline, and the chances of the match of the week if there is one."""
    lead = stories.lead
    if not (lead and lead.chances):
        return _text_card(contents, full_date(contents.now), stories.headline, stories.opening)
    card, left = LinkCard(contents), float(MARGIN)
    card.heading(full_date(contents.now), stories.headline, 2)
    card.line(lead.home.full_name, MARGIN, 435, 36, ROOM / 2 - 20, INK, bold=True)
    card.line(lead.away.full_name, WIDTH - MARGIN, 435, 36, ROOM / 2 - 20, INK, bold=True, anchor="rm")
    home, draw, away = shares(lead.chances)
    labels = [percentage(home), percentage(draw), percentage(away)]
    if draw >= LEAST_NAMED_DRAW:
        labels[1] = _("Draw %(chance)s", chance=percentage(draw))
    for share, label, (fill, ink) in zip((home, draw, away), labels, BAR_COLOURS, strict=True):
        width = ROOM * share / 100
        card.box(left, 475, width, 90, fill)
        if share >= LEAST_LABELLED_SHARE:
            card.line(label, left + width / 2, 520, 40, width - 16, ink, bold=True, anchor="mm")
        left += width
    return card.png()


def _section_card(contents: ReportContents, section: LeagueSection) -> bytes:
    """A card with the likeliest clubs in a league's or a cup's first race."""
    card, band = LinkCard(contents), section.leading_races[0]
    label = _("%(race)s chances, %(date)s", race=BAND_WORDS[band].heading, date=full_date(contents.now))
    card.heading(label, f"{section.league.name} {section.season_label}", 1)
    summary = race(section, band, MOST_CLUBS)
    card.line(summary.left_out, MARGIN, 590, 28, ROOM, QUIET, bold=False)
    for number, club in enumerate(summary.clubs):
        y, chance = 320 + 68 * number, club.chance(band) or 0
        card.line(club.full_name, MARGIN, y, 36, 460, INK, bold=False)
        card.box(540, y - 22, 470, 44, LIGHT_PANEL)
        card.box(540, y - 22, 470 * chance, 44, contents.branding.on_light)
        card.line(percent(chance), WIDTH - MARGIN, y, 38, 120, INK, bold=True, anchor="rm")
    return card.png()


def _sections_with_cards(contents: ReportContents) -> dict[str, LeagueSection]:
    sections = [section for section in contents.sections[:MOST_SECTIONS] if section.leading_races]
    return {f"cards/{section.league.kind}-{section.league.id}.png": section for section in sections}


def issue_card(issue: Issue) -> str:
    """The path of an issue's card, which every later site has."""
    return f"cards/issue-{issue.week}.png"


def page_cards(contents: ReportContents) -> dict[str, str]:
    """The path of any page's card, by the page's path."""
    of_sections = {section.page: path for path, section in _sections_with_cards(contents).items()}
    return defaultdict(lambda: GENERAL, {"index.html": FRONT} | of_sections)


def card_files(contents: ReportContents, stories: Stories) -> dict[str, SiteFile]:
    """The pages' cards as PNGs, by path."""
    leagues = listed([section.league.name for section in contents.sections])
    files: dict[str, SiteFile] = {
        GENERAL: _text_card(contents, without_scheme(contents.url or ""), _(TAGLINE), leagues),
        FRONT: _front_card(contents, stories),
    }
    for path, section in _sections_with_cards(contents).items():
        files[path] = made_later(partial(_section_card, contents, section))
    return files


def latest_issues_cards(contents: ReportContents, issues: Sequence[Issue]) -> dict[str, Deferred]:
    """The cards of the issues that have their own, by path. `issues` is in order, latest first."""
    files = {}
    for issue in issues[:MOST_ISSUES]:
        day = full_date(issue.published_at.astimezone(contents.zone))
        files[issue_card(issue)] = _text_card(contents, day, issue.headline, issue.summary.partition("\n")[0])
    return files
