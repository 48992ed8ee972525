"""Charts of Elo ratings: a club's over the years and in this season, and several clubs' together."""

import datetime as dt
from bisect import bisect_left
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from matchweek.language import _, pgettext
from matchweek.ratings.arrays import Floats, Ints
from matchweek.report.contents.clubs import Club
from matchweek.report.contents.elo_points import EloPoint, EloPoints
from matchweek.report.pictures.axes import LONGEST_BREAK, Axis, date_axis, elo_axis
from matchweek.report.pictures.chart import Chart, Dot, Line, Span, Stretch, hovers_around, with_labels_placed
from matchweek.report.site.directory import elo_steps
from matchweek.report.text.wording import listed, month_and_year, short_day, signed

SETTLING_MATCHES = 30  # the usual rule for Elo: a rating is provisional for about this many
FEWEST_FOR_EXTREMES = 10  # settled matches; of fewer, the highest and the lowest say nothing
TOP_TIER = 1
RESULT_DOT_RADIUS = 3.5


class RatingSeries(NamedTuple):
    """A club's Elo on some days, oldest first."""

    name: str
    days: Sequence[dt.date]
    elos: Sequence[float]


class EloHistory(NamedTuple):
    """The chart of a club's Elo over the years, and what its page says of it."""

    chart: Chart
    first_year: int
    steps: str  # every point, as `elo_steps` with commas, for the script to read out
    current: str  # today's ordinal and the rating now, if that has moved since the last match
    breaks: list[str]  # each time without a stored match, as in "May 2004 to August 2007"
    extremes: tuple[EloPoint, EloPoint] | None  # the highest and the lowest, unless it has had too few matches


def _unbroken_ranges(days: Ints) -> list[slice]:
    """The parts of a list of days, given as ordinals, that have no gap longer than LONGEST_BREAK."""
    after_gaps = np.flatnonzero(np.diff(days) > LONGEST_BREAK.days) + 1
    return [slice(start, end) for start, end in pairwise([0, *after_gaps.tolist(), len(days)])]


def _stretches(days: Ints, elos: Sequence[float] | Floats, x_axis: Axis, y_axis: Axis) -> list[Stretch]:
    """The parts of a rating's line, which breaks where seasons are missing."""
    xs, ys = x_axis.at_many(days), y_axis.at_many(elos)
    return [Stretch(xs[part], ys[part]) for part in _unbroken_ranges(days)]


def ratings_chart(clubs: Sequence[RatingSeries]) -> Chart:
    """A chart with a labelled line for each club."""
    x_axis = date_axis(min(club.days[0] for club in clubs), max(club.days[-1] for club in clubs))
    y_axis = elo_axis(min(min(club.elos) for club in clubs), max(max(club.elos) for club in clubs))
    lines = []
    for colour, club in enumerate(clubs):
        days = np.array([day.toordinal() for day in club.days])
        lines.append(Line(_stretches(days, club.elos, x_axis, y_axis), colour, club.name, str(round(club.elos[-1]))))
    description = _("Elo rating: %(clubs)s", clubs=listed([club.name for club in clubs]))
    return Chart(description, x_axis, y_axis, with_labels_placed(lines))


def elo_history(club: Club, today: dt.date) -> EloHistory | None:
    """A club's Elo after every stored match, and today. Seasons in a lower tier than its own are shaded."""
    history = club.history
    if len(history) < 2:
        return None
    days, elos = history.days, history.elos
    steps = ",".join(map(str, elo_steps(days, elos)))
    spells = _unbroken_ranges(days)
    current = ""
    # Its country's other clubs and the summer move a rating between matches.
    if today > history[-1].day and round(club.elo) != round(history[-1].elo):
        days, elos = np.append(days, today.toordinal()), np.append(elos, club.elo)
        current = f"{today.toordinal()},{round(club.elo)}"

    x_axis = date_axis(history[0].day, dt.date.fromordinal(days[-1]))
    y_axis = elo_axis(elos.min(), elos.max())
    stretches = _stretches(days, elos, x_axis, y_axis)
    hovers, shaded = [], []
    for first, last in _seasons(history):
        span = _season_span(first, last, x_axis, stretches)
        hovers.append(span)
        if first.league.tier > max(club.league.tier, TOP_TIER):
            shaded.append(span)
    gaps = [Span.between(before.xs[-1], after.xs[0]) for before, after in pairwise(stretches)]
    first_year = history[0].day.year
    description = _("The Elo rating of %(club)s after each match since %(year)s", club=club.full_name, year=first_year)
    chart = Chart(description, x_axis, y_axis, [Line(stretches, 0)], hovers, shaded, gaps=gaps)
    return EloHistory(chart, first_year, steps, current, _breaks_in_words(history, spells), _extremes(history, spells))


def _seasons(history: EloPoints) -> list[tuple[EloPoint, EloPoint]]:
    """Each season's first and last point. A cup match goes with the league match before it, if there was one lately."""
    in_league = history.are_in_leagues
    last_league_day = np.maximum.accumulate(np.where(in_league, history.days, 0))
    could_start = np.flatnonzero(in_league | (history.days - last_league_day > LONGEST_BREAK.days))
    differs = (np.diff(history.seasons[could_start]) != 0) | np.diff(in_league[could_start])
    starts = [0, *could_start[1:][differs].tolist()]
    return [(history[start], history[end - 1]) for start, end in pairwise([*starts, len(history)])]


def _season_span(first: EloPoint, last: EloPoint, x_axis: Axis, stretches: Sequence[Stretch]) -> Span:
    """A season's part of the chart, with its tooltip. It reaches to the next point, unless the line breaks first."""
    start, end = x_axis.at(first.day.toordinal()), x_axis.at(last.day.toordinal())
    for stretch in stretches:
        following = bisect_left(stretch.xs, end + 0.01)  # coordinates have two decimals
        if 0 < following < len(stretch.xs):
            end = stretch.xs[following]
            break
    name = f"{first.league.season_label(first.season)}, {first.league.name}"
    change = _(
        "From %(first)s after its first match to %(last)s after its last", first=round(first.elo), last=round(last.elo)
    )
    return Span.between(start, end, f"{name}\n{change}")


def _breaks_in_words(history: EloPoints, spells: Sequence[slice]) -> list[str]:
    breaks = []
    for spell in spells[1:]:
        before, after = month_and_year(history[spell.start - 1].day), month_and_year(history[spell.start].day)
        breaks.append(pgettext("months", "%(first)s to %(last)s", first=before, last=after))
    return breaks


def _extremes(history: EloPoints, spells: Sequence[slice]) -> tuple[EloPoint, EloPoint] | None:
    """The highest and the lowest rating, without each spell's first matches, where a rating starts from a guess."""
    settled = np.concatenate([np.arange(spell.start + SETTLING_MATCHES, spell.stop) for spell in spells])
    if len(settled) < FEWEST_FOR_EXTREMES:
        return None
    elos = history.elos[settled]
    return history[settled[elos.argmax()]], history[settled[elos.argmin()]]


def elo_season(club: Club) -> Chart | None:
    """A chart of a club's Elo after each match of this season, with a dot coloured by the result."""
    games = {game.fixture.match.id: game for game in club.all_results}
    points = club.history.of_matches(list(games))
    if len(points) < 2:
        return None
    elos = [point.elo for point in points]
    x_axis, y_axis = date_axis(points[0].day, points[-1].day), elo_axis(min(elos), max(elos))
    dots, tooltips = [], []
    for point in points:
        game = games[point.match]
        dots.append(Dot(x_axis.at(point.day.toordinal()), y_axis.at(point.elo), RESULT_DOT_RADIUS, game.result_letter))
        result = _("%(day)s: %(result)s", day=short_day(game.fixture.day), result=game.description)
        rating = _("Elo %(elo)s (%(change)s)", elo=round(point.elo), change=signed(game.elo_gain or 0))
        tooltips.append(f"{result}\n{rating}")
    stretch = Stretch([dot.x for dot in dots], [dot.y for dot in dots])
    description = _("The Elo rating of %(club)s after each match of the season", club=club.full_name)
    return Chart(description, x_axis, y_axis, [Line([stretch], None)], hovers_around(stretch.xs, tooltips), dots=dots)
