"""What a source that is downloaded from says about itself, and what it is told about the home."""

import datetime as dt
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from matchweek.football.competitions import Catalogue, Competition
from matchweek.football.records import Source
from matchweek.football.season.rules import Regulations
from matchweek.settings.own_competitions import OwnCompetition
from matchweek.settings.sources import Sources, SourceSettings
from matchweek.sources.document import Document, Wanted


class Delivery(NamedTuple):
    """A file that has been downloaded."""

    source: str
    season: int | None  # None for a file that is never finished
    final: bool  # its season is past and complete


class Needs(NamedTuple):
    """What a home wants downloaded, and what it has already."""

    regulations: Regulations
    settings: Sources
    settings_file: Path  # for errors to name
    today: dt.date
    competitions: Sequence[Competition]  # whose results and fixtures are wanted
    followed: Sequence[Competition]  # the leagues among them that are reported on
    background: Sequence[Competition]  # further leagues, whose results only rate the cups' clubs; one source is enough
    seasons: Mapping[str, range]  # of each competition and background league, by its id
    delivered: Mapping[str | None, Sequence[Delivery]]  # from any source, by the competition's id
    own: Sequence[OwnCompetition] = ()  # the entries of the user's own leagues and cups

    @property
    def catalogue(self) -> Catalogue:
        return self.regulations.catalogue


class Attribution(NamedTuple):
    """The acknowledgement that readers see."""

    text: str  # a message of the catalogue
    url: str


class Provider(NamedTuple):
    """A source that is downloaded from. Its module defines one, and `registry.py` lists it."""

    source: Source
    # These three are None for the user's own files, which have their settings under their leagues.
    section: str | None  # its table's name under [sources] in the settings
    terms: str | None  # shown to the owner before the first download
    credit: Attribution | None
    wanted: Callable[[Needs], Iterable[Wanted]]  # lists its files, each with the function that reads it
    # Whether a past season's file may have anything that other sources have not delivered.
    adds_to_others: Callable[[Wanted, Needs], bool] = lambda file, needs: True
    # It counts as switched on only if it covers a competition that the home fetches.
    covers: Callable[[Competition], bool] = lambda competition: competition.has_source
    token: Callable[[Sources], str | None] | None = None  # reads it from the settings, if the source needs one
    hourly_limit: int | None = None  # the most requests that it allows in an hour
    is_open: bool = False  # whether its terms let anyone publish what is made from its data, for money too
    cup_credit: Attribution | None = None  # if UEFA's cups come from another address
    # These read an imported file, given its content, its name and any league that the user named. They return None if
    # it is not in the source's form.
    import_json: Callable[[object, str, Catalogue, Competition | None], Document | None] | None = None
    import_text: Callable[[str, str, Catalogue, Competition | None], Document | None] | None = None

    def settings_in(self, sources: Sources) -> SourceSettings:
        """Return its table of the settings."""
        assert self.section
        section: SourceSettings = getattr(sources, self.section)
        return section
