"""The geometry of the charts, which a template draws as SVG.

Places are percentages of the plot, from its top left, so that a chart fits any width while its text keeps one size.
"""

import datetime as dt
import math
from bisect import bisect_left
from collections.abc import Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from matchweek.football.tables import Band
from matchweek.report.contents import Club, EloPoint, LeagueSection, RaceWeek, TrackRecord
from matchweek.report.wording import BAND_WORDS, counted, day_month, ordinal, percent, short_day, signed

RACE_LINES = 6  # as many as the palette tells apart
BAND_COLOURS = dict(zip(Band, (0, 2, 2, 4, 1, 3), strict=True))
CONTENDER = 0.03  # a club is in a race if its chance is or was this high
LABEL_GAP = 7.5  # a line of text, in a plot of the usual height
MOST_TICKS = 6  # what fits across a phone
# Longer than any summer, even 2020's: the club was in a division that is not stored.
ABSENCE = dt.timedelta(days=250)
# The least chance for each shade. They are close at the bottom, where most final positions lie.
SHADES = (0.005, 0.05, 0.12, 0.25, 0.5, 0.8)


class Tick(NamedTuple):
    at: float
    label: str


class Line(NamedTuple):
    path: str  # in a square of 1000
    colour: str
    label: str = ""
    value: str = ""
    label_at: float = 0.0


class Strip(NamedTuple):
    """An upright part of the plot, with what to say of it."""

    start: float
    width: float
    text: str


class Dot(NamedTuple):
    x: float
    y: float
    radius: float
    colour: str
    text: str


class Chart(NamedTuple):
    description: str
    lines: Sequence[Line]
    x_ticks: Sequence[Tick]
    y_ticks: Sequence[Tick]
    hovers: Sequence[Strip] = ()
    shaded: Sequence[Strip] = ()
    dots: Sequence[Dot] = ()


class Series(NamedTuple):
    label: str
    chances: list[float]  # week by week
    colour: int


class Scale(NamedTuple):
    first: float
    last: float

    def __call__(self, value: float) -> float:
        return round(100 * (value - self.first) / (self.last - self.first or 1), 2)


CHANCE = Scale(1, 0)
CHANCE_TICKS = [Tick(CHANCE(step / 4), f"{25 * step}%") for step in range(5)]


def shade(chance: float | None) -> int:
    return sum((chance or 0) >= least for least in SHADES)


def _path(xs: Sequence[float], ys: Sequence[float]) -> str:
    """In whole steps from point to point, which keeps 25 seasons to a few kilobytes."""
    points = [(round(10 * x), round(10 * y)) for x, y in zip(xs, ys, strict=True)]
    steps = " ".join(f"{x - last_x} {y - last_y}" for (last_x, last_y), (x, y) in pairwise(points))
    return f"M{points[0][0]} {points[0][1]}l{steps or '0 0'}".replace(" -", "-")


def _hovers(xs: Sequence[float], texts: Sequence[str]) -> list[Strip]:
    edges = [0.0, *((left + right) / 2 for left, right in pairwise(xs)), 100.0]
    return [Strip(round(a, 2), round(b - a, 2), text) for (a, b), text in zip(pairwise(edges), texts, strict=True)]


def _calendar(first: dt.date, last: dt.date) -> tuple[Scale, list[Tick]]:
    scale = Scale(first.toordinal(), last.toordinal())
    months = [dt.date(year, month, 1) for year in range(first.year, last.year + 1) for month in range(1, 13)]
    months = [day for day in months if first <= day <= last]
    if len(years := [day for day in months if day.month == 1]) > 2:
        step = next(step for step in (1, 2, 5, 10, 50) if len(years) <= step * MOST_TICKS)
        return scale, [Tick(scale(day.toordinal()), str(day.year)) for day in years if day.year % step == 0]
    if len(months) < 2:
        return scale, [Tick(0, day_month(first)), Tick(100, day_month(last))]
    shown = months[:: math.ceil(len(months) / MOST_TICKS)]
    return scale, [Tick(scale(day.toordinal()), f"{day:%b}") for day in shown]


def _apart(wanted: Sequence[float]) -> list[float]:
    """Heights for labels, in order from the top, moved just enough not to overlap or leave the plot."""
    places = list(wanted)
    for number in range(1, len(places)):
        places[number] = max(places[number], places[number - 1] + LABEL_GAP)
    return [round(min(place, 100 - LABEL_GAP * (len(places) - 1 - n)), 2) for n, place in enumerate(places)]


def _colours(wanted: Sequence[int]) -> list[int]:
    """Each line gets the colour that it asks for, if that is free, so that a club keeps its own from chart to chart."""
    given: list[int] = []
    for colour in wanted:
        given.append(next(free for step in range(RACE_LINES) if (free := (colour + step) % RACE_LINES) not in given))
    return given


def _race(description: str, weeks: Sequence[RaceWeek], series: Sequence[Series]) -> Chart:
    series = sorted(series, key=lambda each: -each.chances[-1])
    scale, x_ticks = _calendar(weeks[0].day, weeks[-1].day)
    xs = [scale(week.day.toordinal()) for week in weeks]
    heights = _apart([CHANCE(each.chances[-1]) for each in series])
    colours = _colours([each.colour for each in series])
    lines = [
        Line(_path(xs, [CHANCE(value) for value in values]), f"c{number}", label, percent(values[-1]), height)
        for (label, values, _), height, number in zip(series, heights, colours, strict=True)
    ]
    texts = [
        "\n".join(
            [short_day(week.day) + " (reconstructed)" * week.reconstructed]
            + [f"{label} {percent(values[n])}" for label, values, _ in sorted(series, key=lambda s: -s.chances[n])]
        )
        for n, week in enumerate(weeks)
    ]
    hovers = _hovers(xs, texts)
    runs = groupby(zip(weeks, hovers, strict=True), lambda each: each[0].reconstructed)
    shaded = [_joined([strip for _, strip in run], "Reconstructed") for reconstructed, run in runs if reconstructed]
    latest = ", ".join(f"{line.label} {line.value}" for line in lines)
    return Chart(f"{description}, week by week. Latest: {latest}", lines[::-1], x_ticks, CHANCE_TICKS, hovers, shaded)


def _joined(strips: Sequence[Strip], text: str) -> Strip:
    return Strip(strips[0].start, round(sum(strip.width for strip in strips), 2), text)


def _chances(weeks: Sequence[RaceWeek], club: Club, band: Band) -> list[float]:
    return [week.club_odds[club.id].chances.get(band, 0.0) for week in weeks]


def league_race(section: LeagueSection, band: Band) -> Chart | None:
    """The clubs most in a race now, and those that once were."""
    if len(section.weeks) < 2:
        return None
    series = [Series(club.name, _chances(section.weeks, club, band), n) for n, club in enumerate(section.clubs)]
    series = sorted(
        (each for each in series if max(each.chances) >= CONTENDER),
        key=lambda each: -2 * each.chances[-1] - max(each.chances),
    )
    return _race(f"{BAND_WORDS[band][0]} chances", section.weeks, series[:RACE_LINES]) if series else None


def club_race(section: LeagueSection, club: Club) -> Chart | None:
    if len(section.weeks) < 2:
        return None
    series = [
        Series(BAND_WORDS[band][0], _chances(section.weeks, club, band), BAND_COLOURS[band]) for band in section.bands
    ]
    series = [each for each in series if max(each.chances) >= SHADES[1]]
    return _race(f"The chances of {club.name}", section.weeks, series) if series else None


def _elo_scale(points: Sequence[EloPoint]) -> tuple[Scale, list[Tick]]:
    lowest, highest = min(point.elo for point in points), max(point.elo for point in points)
    step = next((step for step in (10, 20, 50, 100) if highest - lowest <= 5 * step), 200)
    bottom, top = math.floor(lowest / step) * step, (math.floor(highest / step) + 1) * step
    scale = Scale(top, bottom)
    return scale, [Tick(scale(elo), str(elo)) for elo in range(bottom, top + 1, step)]


def elo_history(club: Club) -> Chart | None:
    """Every rated match, with the seasons in a lower division than today's shaded."""
    if len(history := club.history) < 2:
        return None
    across, x_ticks = _calendar(history[0].day, history[-1].day)
    up, y_ticks = _elo_scale(history)
    xs, ys = [across(point.day.toordinal()) for point in history], [up(point.elo) for point in history]
    returns = [number for number, (one, two) in enumerate(pairwise(history), 1) if two.day - one.day > ABSENCE]
    path = "".join(_path(xs[start:end], ys[start:end]) for start, end in pairwise([0, *returns, len(history)]))
    hovers, shaded = [], []
    for season, group in groupby(history, lambda point: point.season):
        points = list(group)
        league, elos = points[0].league, [point.elo for point in points]
        start, end = (across(point.day.toordinal()) for point in (points[0], points[-1]))
        text = f"{league.season_label(season)}, {league.name}\n"
        text += f"Last {elos[-1]:.0f}\nHighest {max(elos):.0f}\nLowest {min(elos):.0f}"
        following = bisect_left(xs, end + 0.01)
        if following < len(xs) and following not in returns:
            end = xs[following]
        hovers.append(Strip(start, round(end - start, 2), text))
        if league.tier > club.league.tier:
            shaded.append(hovers[-1]._replace(text=""))
    description = f"The Elo rating of {club.name} after each match since {history[0].day.year}"
    return Chart(description, [Line(path, "c0")], x_ticks, y_ticks, hovers, shaded)


def elo_season(club: Club) -> Chart | None:
    games = {game.fixture.match.id: game for game in club.results}
    points = [point for point in club.history[-len(club.games) :] if point.match in games]
    if len(points) < 2:
        return None
    across, x_ticks = _calendar(points[0].day, points[-1].day)
    up, y_ticks = _elo_scale(points)
    xs, ys = [across(point.day.toordinal()) for point in points], [up(point.elo) for point in points]
    played = [games[point.match] for point in points]
    texts = [
        f"{short_day(game.fixture.day)}: {game.story}\nElo {point.elo:.0f} ({signed(game.elo_gain or 0)})"
        for point, game in zip(points, played, strict=True)
    ]
    dots = [Dot(x, y, 3.5, game.letter, "") for x, y, game in zip(xs, ys, played, strict=True)]
    description = f"The Elo rating of {club.name} after each match of the season"
    return Chart(description, [Line(_path(xs, ys), "faint")], x_ticks, y_ticks, _hovers(xs, texts), dots=dots)


class ChartColumn(NamedTuple):
    position: int
    chance: float
    height: float
    tone: str
    text: str


def finishes(section: LeagueSection, club: Club) -> list[ChartColumn]:
    """A club's chance of each final position."""
    if club.club_odds is None:
        return []
    tallest = max(club.club_odds.positions)
    return [
        ChartColumn(place, chance, round(100 * chance / tallest, 1), tone, f"{ordinal(place)}: {percent(chance)}")
        for place, (chance, tone) in enumerate(zip(club.club_odds.positions, section.tones, strict=True), 1)
    ]


def calibration(record: TrackRecord) -> Chart:
    """A dot's area follows the number of forecasts behind it."""
    across = Scale(0, 1)
    most = max((each.forecasts for each in record.calibration), default=1)
    dots = [
        Dot(
            *(across(each.forecast), CHANCE(each.observed), round(3 + 7 * math.sqrt(each.forecasts / most), 1), colour),
            f"{who}: given {each.forecast:.1%}, happened {each.observed:.1%}\n{counted(each.forecasts, 'outcome')}",
        )
        for who, colour, bins in (
            ("Matchweek", "ours", record.calibration),
            ("Bookmakers", "theirs", record.bookmakers_calibration),
        )
        for each in bins
    ]
    x_ticks = [Tick(100 - tick.at, tick.label) for tick in CHANCE_TICKS]
    description = "How often outcomes happened, against the chance that they were given"
    return Chart(description, [Line(_path((0, 100), (100, 0)), "faint")], x_ticks, CHANCE_TICKS, dots=dots)
