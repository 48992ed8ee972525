"""Charts of season odds: the clubs in one race or one club's races week by week, and a club's final position."""

import datetime as dt
from collections.abc import Mapping, Sequence
from itertools import count, groupby
from typing import NamedTuple

from matchweek.football.competitions import Competition
from matchweek.football.season.bands import Band
from matchweek.language import _
from matchweek.report.contents.clubs import SLIM_CHANCE, Club
from matchweek.report.contents.issue import LeagueSection
from matchweek.report.contents.races import CHART_LINES, charted, clubs_not_drawn, races_not_drawn
from matchweek.report.pictures.axes import chance_axis, date_axis
from matchweek.report.pictures.chart import Chart, Line, Span, Stretch, hovers_around, with_labels_placed
from matchweek.report.text.table_wording import race_name
from matchweek.report.text.wording import BAND_WORDS, ordinal, percent, short_day

# The colour that each race has on every club's chart, where no other line has taken it.
BAND_COLOURS = {
    Band.TITLE: 0,
    Band.TOP4: 2,
    Band.CHAMPIONS_LEAGUE: 2,
    Band.TOP5: 4,
    Band.TOP6: 5,
    Band.EUROPE: 5,
    Band.PROMOTED: 2,
    Band.PROMOTION: 5,
    Band.RELEGATED: 3,
    Band.PROMOTION_PLAYOFF: 4,
    Band.RELEGATION_PLAYOFF: 1,
    Band.RELEGATION: 3,
    Band.TOP8: 5,
    Band.TOP24: 0,
    Band.LAST_32: 5,
    Band.LAST_16: 4,
    Band.QUARTER_FINAL: 2,
    Band.SEMI_FINAL: 1,
    Band.FINAL: 3,
}
FEWEST_WEEKS = 2  # for a chart on the site


class WeeklyChances(NamedTuple):
    """The season odds as they stood in one week."""

    day: dt.date
    reconstructed: bool  # worked out later, from what was known on that day
    chances: Mapping[int, Mapping[Band, float]]  # by club id, without those that are not known

    def has(self, club: int, bands: Sequence[Band]) -> bool:
        """Whether a club's chances in these races are all known."""
        return all(band in self.chances.get(club, ()) for band in bands)


class Series(NamedTuple):
    """The data for one line."""

    label: str
    chances: list[float]  # week by week
    colour: int  # the one that it keeps from chart to chart, if that is free


def weeks_with_chances(
    weeks: Sequence[WeeklyChances], clubs: Sequence[int], bands: Sequence[Band]
) -> list[WeeklyChances]:
    """The weeks in which these clubs' chances in these races are all known."""
    return [week for week in weeks if all(week.has(club, bands) for club in clubs)]


def contenders_chart(weeks: Sequence[WeeklyChances], names: Mapping[int, str], band: Band) -> Chart:
    """A chart of one race's present and past contenders or, if it has none, of the first club.

    `names` has every club by id, in table order, and each of `weeks` must have all their chances.
    """
    clubs = list(names)
    histories = {club: _history(weeks, club, band) for club in clubs}
    drawn = charted(histories) or clubs[:1]
    series = [Series(names[club], histories[club], clubs.index(club)) for club in drawn]
    left_out = [(names[club], histories[club][-1]) for club in clubs if club not in drawn]
    description = _(
        "%(race)s chances, week by week. Latest: %(chances)s", race=BAND_WORDS[band].heading, chances=_latest(series)
    )
    return _weekly_chart(description, weeks, series, clubs_not_drawn(left_out))


def club_chances_chart(
    weeks: Sequence[WeeklyChances], club: int, name: str, bands: Sequence[Band], competition: Competition
) -> Chart:
    """A chart of a club's chance in each race that has been within its reach or, if none has, in the first.

    Each of `weeks` must have all those chances.
    """
    drawn = _within_reach(weeks, club, bands) or bands[:1]
    series = [
        Series(race_name(band, competition), _history(weeks, club, band), BAND_COLOURS.get(band, 0)) for band in drawn
    ]
    left_out = [race_name(band, competition) for band in bands if band not in drawn]
    description = _("The chances of %(club)s, week by week. Latest: %(chances)s", club=name, chances=_latest(series))
    return _weekly_chart(description, weeks, series, races_not_drawn(left_out))


def league_race(section: LeagueSection, band: Band) -> Chart | None:
    """The chart of a race for a competition's page, or None with too little to draw."""
    names = {club.id: club.full_name for club in section.clubs}
    weeks = _known_weeks(section, list(names), [band])
    if len(weeks) < FEWEST_WEEKS or not charted({club: _history(weeks, club, band) for club in names}):
        return None
    return contenders_chart(weeks, names, band)


def club_race(section: LeagueSection, club: Club) -> Chart | None:
    """The chart of a club's chances for its page, or None with too little to draw."""
    weeks = _known_weeks(section, [club.id], section.bands)
    if len(weeks) < FEWEST_WEEKS or not _within_reach(weeks, club.id, section.bands):
        return None
    return club_chances_chart(weeks, club.id, club.full_name, section.bands, section.league)


def _known_weeks(section: LeagueSection, clubs: Sequence[int], bands: Sequence[Band]) -> list[WeeklyChances]:
    weeks = []
    for week in section.weeks:
        chances = {club: week.club_odds[club].chances for club in clubs}
        weeks.append(WeeklyChances(week.day, week.reconstructed, chances))
    return weeks_with_chances(weeks, clubs, bands)


def _history(weeks: Sequence[WeeklyChances], club: int, band: Band) -> list[float]:
    return [week.chances[club][band] for week in weeks]


def _within_reach(weeks: Sequence[WeeklyChances], club: int, bands: Sequence[Band]) -> list[Band]:
    return [band for band in bands if max(_history(weeks, club, band)) >= SLIM_CHANCE]


def _ranked(series: Sequence[Series], week: int = -1) -> list[Series]:
    """The series from the highest chance down, in the week with that index."""
    return sorted(series, key=lambda line: -line.chances[week])


def _readings(series: Sequence[Series], week: int = -1) -> list[str]:
    """Each line's label and chance in the week with that index, the highest first."""
    return [f"{line.label} {percent(line.chances[week])}" for line in _ranked(series, week)]


def _latest(series: Sequence[Series]) -> str:
    return ", ".join(_readings(series))


def _weekly_chart(description: str, weeks: Sequence[WeeklyChances], series: Sequence[Series], left_out: str) -> Chart:
    """A chart of chances week by week, with each line labelled at its end and reconstructed weeks shaded."""
    series = _ranked(series)
    x_axis = date_axis(weeks[0].day, weeks[-1].day)
    y_axis = chance_axis(max(max(line.chances) for line in series))
    xs = [x_axis.at(week.day.toordinal()) for week in weeks]
    lines = []
    for line, colour in zip(series, _distinct_colours(series), strict=True):
        ys = [y_axis.at(chance) for chance in line.chances]
        lines.append(Line([Stretch(xs, ys)], colour, line.label, percent(line.chances[-1])))
    tooltips = ["\n".join([_week_name(week), *_readings(series, index)]) for index, week in enumerate(weeks)]
    hovers = hovers_around(xs, tooltips)
    shaded = _reconstructed_spans(weeks, hovers)
    return Chart(description, x_axis, y_axis, with_labels_placed(lines), hovers, shaded, left_out=left_out)


def _week_name(week: WeeklyChances) -> str:
    if week.reconstructed:
        return _("%(day)s (reconstructed)", day=short_day(week.day))
    return short_day(week.day)


def _distinct_colours(series: Sequence[Series]) -> list[int]:
    """A different colour for each line: the one that it asks for if that is free, or else the next that is."""
    given: list[int] = []
    for line in series:
        usual = [(line.colour + step) % CHART_LINES for step in range(CHART_LINES)]
        free = [colour for colour in usual if colour not in given]
        given.append(free[0] if free else len(given))
    return given


def _reconstructed_spans(weeks: Sequence[WeeklyChances], hovers: Sequence[Span]) -> list[Span]:
    """One span for each run of reconstructed weeks, given each week's own."""
    spans = []
    for reconstructed, run in groupby(range(len(weeks)), lambda index: weeks[index].reconstructed):
        if reconstructed:
            indexes = list(run)
            spans.append(Span.between(hovers[indexes[0]].start, hovers[indexes[-1]].end))
    return spans


class PositionColumn(NamedTuple):
    """One column of the chart of a club's final position."""

    position: int
    chance: float
    height: float  # as a percentage of the tallest
    tone: str
    text: str


def final_positions(chances: Sequence[float], tones: Sequence[str]) -> list[PositionColumn]:
    """The columns that show a club's chance of each final position, given the tone of each position."""
    tallest = max(chances)
    columns = []
    for position, chance, tone in zip(count(1), chances, tones):
        text = _("%(position)s: %(chance)s", position=ordinal(position), chance=percent(chance))
        columns.append(PositionColumn(position, chance, round(100 * chance / tallest, 1), tone, text))
    return columns


def chance_figure(chance: float) -> str:
    """A chance as a percentage without its sign, for a narrow cell. Empty if it rounds to nothing."""
    if round(100 * chance) == 0:
        return ""
    return percent(chance).replace("%", "").strip()
