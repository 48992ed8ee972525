"""The kinds of block that an issue's sections are made of. `outline.py` says which blocks each section has.

Every form of the issue has one way to lay out each kind that it uses: a macro named after the `kind` in
`templates/site/parts/week_blocks.html` and `templates/email/blocks.html`, or a case in `messages/plain_text.py` and
`messages/markdown.py`.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import TYPE_CHECKING, NamedTuple

from matchweek.football.season.bands import Band
from matchweek.report.contents.changes import OddsMove, Upset
from matchweek.report.contents.clubs import Club
from matchweek.report.contents.fixtures import Fixture
from matchweek.report.contents.issue import AbsentCup, Credit, LeagueSection
from matchweek.report.contents.races import Race
from matchweek.report.contents.stories import Disagreement, Stories
from matchweek.report.contents.time_of_year.story import KeyPoint, StoryTable
from matchweek.report.contents.writing import Prose
from matchweek.report.pictures.chart import Chart

if TYPE_CHECKING:
    from matchweek.report.pictures.email_chart import EmailChart


class Block:
    @property
    def kind(self) -> str:
        return type(self).__name__

    @property
    def images(self) -> dict[str, bytes]:
        """The PNG files that the email must carry to show it, by Content-ID."""
        return {}


class IssueSection(NamedTuple):
    """A part of the issue. One without a heading simply follows what is before it."""

    blocks: Sequence[Block]
    heading: str = ""
    anchor: str = ""  # its id on the front page
    short_heading: str = ""  # for the front page's list of contents, if it is to be there


class Detail(IntEnum):
    """How fully the email shows one of its parts, to stay within its size."""

    FULL = 0
    SHORTER = 1  # without bars and tables
    BRIEF = 2  # without lists of matches


class EmailPart(NamedTuple):
    """A part of the email that each reader's edition places, shortens or leaves out as a whole."""

    forms: Sequence[Sequence[IssueSection]]  # by Detail; the last also stands for any briefer one
    competition: str | None = None  # it is shortened together with the other parts of this one
    clubs: frozenset[int] | None = None  # only the followers of any of these get it; with None, everyone does
    sorted_with: str = ""  # neighbours with one label are put in the order of the reader's competitions or clubs


@dataclass
class Subheading(Block):
    text: str


@dataclass
class Paragraph(Block):
    text: str


@dataclass
class Note(Block):
    """A paragraph that explains or qualifies the rest, in quieter type where there is any."""

    text: str


@dataclass
class Notice(Block):
    """A warning that readers must not miss."""

    title: str
    text: str


@dataclass
class LinkLine(Block):
    label: str
    address: str
    written_out: str  # the line for plain text, with the address in it


@dataclass
class Introduction(Block):
    """The owner's own words."""

    paragraphs: Sequence[str]


@dataclass
class OwnWords(Block):
    """What the writer says of a match or a competition."""

    prose: Prose


@dataclass
class Lead(Block):
    """The headline, the opening paragraph and the key points."""

    stories: Stories


@dataclass
class ChanceKey(Block):
    """The sentence that says what a match's three figures are, in whichever way they are shown."""


class ClubStanding(NamedTuple):
    """Where a club stands in one of its competitions."""

    club: Club
    summary: str
    bands: Sequence[Band]  # whose chances go with the summary


@dataclass
class FavouriteClub(Block):
    """A favourite's standing in each of its competitions, and its next matches."""

    club: Club
    standings: Sequence[ClubStanding]
    fixtures: Sequence[Fixture]


@dataclass
class BigMatches(Block):
    """Matches that have a forecast, each with what is at stake."""

    fixtures: Sequence[Fixture]


@dataclass
class SeasonPiece(Block):
    """A competition's preview, review or season so far."""

    summary: str  # empty if it is the issue's opening
    points: Sequence[KeyPoint]
    table: StoryTable | None


@dataclass
class Postponed(Block):
    fixtures: Sequence[Fixture]
    text: str


@dataclass
class Disagreements(Block):
    gaps: Sequence[Disagreement]


@dataclass
class WeekChanges(Block):
    moves: Sequence[OddsMove]
    upsets: Sequence[Upset]
    elo_moves: Sequence[Club] = ()  # only on the front page


@dataclass
class Races(Block):
    """The leading races of one competition."""

    races: Sequence[Race]


@dataclass
class Picture(Block):
    """A picture that lies beside the issue's file."""

    name: str
    description: str


@dataclass
class RaceChart(Block):
    """The chances in one race, week by week. The email carries its picture."""

    chart: Chart
    picture: "EmailChart"
    race: str  # the picture's alt text. It has no outside text, since inlining styles unescapes "<" in attributes

    @property
    def images(self) -> dict[str, bytes]:
        return {self.picture.content_id: self.picture.png}


@dataclass
class WeekFixtures(Block):
    """One competition's matches of the coming week, day by day."""

    fixtures: Sequence[Fixture]
    with_bars: bool = False


@dataclass
class NewResults(Block):
    """One competition's new results, with the chance that each was given."""

    fixtures: Sequence[Fixture]


@dataclass
class Credits(Block):
    credits: Sequence[Credit]


# The front page sets all competitions side by side in each of its sections, so it has these blocks of its own.


@dataclass
class AllRaces(Block):
    races: dict[LeagueSection, list[Race]]


@dataclass
class AllFixtures(Block):
    competitions: Sequence[LeagueSection]
    absent_cups: Sequence[AbsentCup]


@dataclass
class AllResults(Block):
    """The competitions that have new results, after a verdict on the forecasts if there were any."""

    competitions: Sequence[LeagueSection]
