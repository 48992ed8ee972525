"""The run-in as a grid of clubs and rounds."""

import datetime as dt
import re
from bisect import bisect
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from matchweek.language import _
from matchweek.report.contents.clubs import Club
from matchweek.report.contents.issue import LeagueSection
from matchweek.report.contents.rest_of_season.figures import MatchLeft, RunIn
from matchweek.report.text.wording import percent, percentage, shares

# The difficulties at which a cell's colour changes, set by judgement, and the style sheet's classes between them.
_STEPS = (0.3, 0.38, 0.46, 0.54, 0.62, 0.7)
_SHADES = ("good s4", "good s3", "good s2", "middling s1", "bad s2", "bad s3", "bad s4")
MOST_UNDATED = 2  # matches of one club that the last column has room for


class GridMatch(NamedTuple):
    match: MatchLeft
    opponent: Club
    code: str  # the opponent's

    @property
    def shade(self) -> str:
        return _SHADES[bisect(_STEPS, self.match.difficulty)]

    @property
    def in_words(self) -> str:
        match = self.match
        in_fixtures_order = match.chances if match.at_home else match.chances[::-1]
        home_win, _draw, away_win = shares(in_fixtures_order)  # so that it is rounded as everywhere else
        figures = {
            "opponent": self.opponent.full_name,
            "win": percentage(home_win if match.at_home else away_win),
            "clean_sheet": percent(match.clean_sheet),
        }
        if match.at_home:
            return _("At home to %(opponent)s: win %(win)s, clean sheet %(clean_sheet)s", **figures)
        return _("Away to %(opponent)s: win %(win)s, clean sheet %(clean_sheet)s", **figures)


class GridRow(NamedTuple):
    club: Club
    run_in: RunIn
    cells: list[list[GridMatch]]  # by column; a club can have no match in a round, or several


class Grid(NamedTuple):
    days: list[dt.date | None]  # each round's first; None for the matches without a date
    rows: list[GridRow]
    not_shown: bool  # there are more matches without a date than a column can hold


def run_in_grid(section: LeagueSection) -> Grid:
    """Return a competition's grid, with the easiest run-in first."""
    clubs, run_ins = {club.id: club for club in section.clubs}, section.rest.run_ins
    first_days: dict[int, dt.date] = {}
    for run_in in run_ins:
        for match in run_in.matches:
            if match.round and match.day:
                first_days[match.round] = min(match.day, first_days.get(match.round, dt.date.max))
    rounds: list[int | None] = [*sorted(first_days)]
    most_undated = max((sum(match.round is None for match in run_in.matches) for run_in in run_ins), default=0)
    if 0 < most_undated <= MOST_UNDATED:
        rounds.append(None)
    codes, rows = _codes(section.clubs), []
    for run_in in run_ins:
        cells: dict[int | None, list[GridMatch]] = {number: [] for number in rounds}
        for match in run_in.matches:
            if match.round in cells:
                cells[match.round].append(GridMatch(match, clubs[match.opponent], codes[match.opponent]))
        rows.append(GridRow(clubs[run_in.club], run_in, list(cells.values())))
    return Grid([first_days[number] if number else None for number in rounds], rows, most_undated > MOST_UNDATED)


def _codes(clubs: Sequence[Club]) -> dict[int, str]:
    """Return a few letters for each club, by its id: the best of its short forms that is no other club's."""
    codes: dict[int, str] = {}
    for forms in zip(*(_short_forms(club.full_name) for club in clubs), strict=True):
        wanted = {club.id: form.upper() for club, form in zip(clubs, forms, strict=True) if club.id not in codes}
        counts = Counter([*codes.values(), *wanted.values()])
        codes |= {club: form for club, form in wanted.items() if form and counts[form] == 1}
    return {club.id: codes.get(club.id, club.full_name) for club in clubs}


def _short_forms(name: str) -> list[str]:
    """Return a name's short forms, the best first, as in QPR, ARS, MCI, SHU and GENK. One that it lacks is empty."""
    words = re.findall(r"\w+", re.sub("['’]", "", name))
    joined = "".join(words)
    initials = "".join(word[0] for word in words) if len(words) == 3 else ""
    of_first_and_last = [joined[0] + words[-1][:2], joined[:2] + words[-1][0]] if len(words) > 1 else ["", ""]
    return [initials, joined[:3], *of_first_and_last, joined[:4], joined[:5]]
