"""The owner's title, introduction, logo and colour, as the site, the email, the feed and the pictures show them."""

import base64
import hashlib
import re
from typing import NamedTuple

from matchweek.language import N_, _
from matchweek.report.pictures.colours import DARKEST_LIGHT, INK, LIGHTEST_DARK, readable, text_on
from matchweek.settings.report import ReportSettings

PROGRAM = "Matchweek"
TAGLINE = N_("Football ratings and forecasts, once a week")


class Logo(NamedTuple):
    """The owner's logo as a small PNG with no transparency."""

    png: bytes
    width: int
    height: int

    @property
    def name(self) -> str:
        """A file name that changes with the picture, so that no cache keeps an old one."""
        return f"logo-{hashlib.sha256(self.png).hexdigest()[:10]}.png"

    @property
    def path(self) -> str:
        """Its path in the site."""
        return f"assets/{self.name}"

    @property
    def content_id(self) -> str:
        """The Content-ID of its part in the email, without the angle brackets."""
        return f"{self.name}@matchweek"

    @property
    def data_url(self) -> str:
        return "data:image/png;base64," + base64.b64encode(self.png).decode()

    def size_within(self, width: int, height: int) -> tuple[int, int]:
        """The largest size that keeps its shape and fits a box."""
        scale = min(width / self.width, height / self.height)
        return max(1, round(self.width * scale)), max(1, round(self.height * scale))


class Branding(NamedTuple):
    """What makes the report its owner's. The defaults give Matchweek's own look."""

    title: str = PROGRAM
    introduction: tuple[str, ...] = ()  # paragraphs of plain text, each on one line
    logo: Logo | None = None
    colour: str | None = None

    @classmethod
    def of(cls, settings: ReportSettings, logo: Logo | None = None) -> "Branding":
        """The branding in the settings. A blank line in the introduction starts a new paragraph."""
        # XML forbids these characters, so one of them would make the whole feed unreadable.
        text = re.sub("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\ufffe\uffff]", " ", settings.introduction)
        paragraphs = (" ".join(paragraph.split()) for paragraph in re.split(r"\n\s*\n", text))
        return cls(settings.title, tuple(filter(None, paragraphs)), logo, settings.colour)

    @property
    def summary(self) -> str:
        """The introduction on one line or, without one, a few words on what the report is."""
        return " ".join(self.introduction) or _(TAGLINE)

    @property
    def masthead(self) -> str:
        """The colour behind the title."""
        return self.colour or INK

    @property
    def on_masthead(self) -> str:
        """The colour of the title."""
        return text_on(self.masthead)

    @property
    def on_light(self) -> str:
        """The colour as text on a light page."""
        return readable(self.masthead, DARKEST_LIGHT)

    @property
    def on_dark(self) -> str:
        """The colour as text on a dark page."""
        return readable(self.masthead, LIGHTEST_DARK)

    @property
    def email_css(self) -> str:
        """The rules that follow the email's style sheet, to give it the colour."""
        if not self.colour:
            return ""
        masthead = f".masthead {{ background: {self.masthead}; color: {self.on_masthead}; }}"
        return f"{masthead} a {{ color: {self.on_light}; }} h2 {{ border-color: {self.on_light}; }}"
