"""The pictures that `history`, `race` and `season` draw with `--plot`, and that go beside the issue in Markdown."""

import datetime as dt
import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

from matchweek.errors import MatchweekError, UsageError
from matchweek.football.season.bands import Band
from matchweek.language import ENGLISH, _, ngettext, pgettext, writing_in
from matchweek.report.pictures import race_charts
from matchweek.report.pictures.byline import Byline
from matchweek.report.pictures.chart import Chart
from matchweek.report.pictures.drawing import draw_chart
from matchweek.report.pictures.elo_charts import RatingSeries, ratings_chart
from matchweek.report.pictures.race_charts import WeeklyChances
from matchweek.report.pictures.sheet import Sheet
from matchweek.report.pictures.tables import draw_table
from matchweek.report.text.wording import BAND_WORDS, listed, short_date, translated_club
from matchweek.rows import Rows
from matchweek.store.record.odds_history import WeekKind
from matchweek.tracker.publish import odds_tables
from matchweek.tracker.publish.odds_tables import OddsTable, Record
from matchweek.tracker.publish.owner import in_owners_language, load_branding
from matchweek.tracker.publish.source_credits import source_credits
from matchweek.tracker.query import lookup
from matchweek.tracker.runtime.home import Home
from matchweek.tracker.runtime.logs import printable
from matchweek.tracker.seasons.season_odds import WITHOUT_WHAT_IF, list_race, list_season, races_of
from matchweek.tracker.seasons.standings import chosen_seasons

FORMATS = (".png", ".svg", ".pdf")
CLUBS_IN_TITLE = 4


def _check_name(target: Path) -> None:
    if target.suffix.lower() not in FORMATS:
        raise UsageError(f"a plot's file name must end in {', '.join(FORMATS)}")


def _byline(home: Home, leagues: set[str], day: dt.date | None = None) -> Byline:
    """The byline for a picture of some leagues as they stood on a day, by default today."""
    invented = any(home.catalogue[league].invented for league in leagues)
    with lookup.reading(home) as session:
        credits = [] if invented else source_credits(session, home)
    day = min(day or dt.date.max, home.today())
    return Byline(load_branding(home), day, credits, home.settings.report.url, invented)


def _period(days: Sequence[dt.date]) -> str:
    """The time that some days span, as in "15 Aug 2025 to 12 Feb 2026"."""
    first, last = min(days), max(days)
    if first == last:
        return short_date(first)
    return pgettext("days", "%(first)s to %(last)s", first=short_date(first), last=short_date(last))


def _race_key(text: str) -> str:
    """A race's name without case, punctuation or a column's "p_", as it is compared with what the user typed."""
    return re.sub("[^a-z0-9]", "", text.lower().removeprefix("p_"))


class SeasonPictures:
    """Draws the season odds of one league or cup: the season with a number, or else the one under way on a day."""

    def __init__(
        self, home: Home, leagues: Sequence[str], season: int | None = None, on: dt.date | None = None
    ) -> None:
        with lookup.reading(home) as session:
            seasons, _notes = chosen_seasons(session, home, leagues, season, on)
        if len(seasons) > 1:
            raise UsageError(f"a plot shows one league or cup; choose it, as in --league {seasons[0].league.id}")
        self._home = home
        self._season = seasons[0]
        self.league, self.races = self._season.league, races_of(self._season)
        self._name = f"{self.league.name} {self.league.season_label(self._season.season)}"

    def find_race(self, text: str | None) -> Band:
        """The race with a heading or a column's name, such as "top four" or "p_top4". By default, the main one."""
        if text is None:
            return Band.TITLE if odds_tables.has_rounds(self.races) else self.races[0]
        recorded = self._season.at(self._home.now()).bands(len(self._season.clubs))
        for band in (*self.races, *recorded):
            with writing_in(ENGLISH):
                in_english = BAND_WORDS[band].heading
            if _race_key(text) in map(_race_key, (band, in_english, BAND_WORDS[band].heading)):
                return band
        raise UsageError(f"{self.league.name} has no race {text!r}. Its races are {listed(self.races, ENGLISH)}")

    def weeks(self) -> list[Record]:
        """Every club's odds in each stored week, oldest first, and today's while the season is under way."""
        home, league = self._home, self.league
        weeks: list[Record] = [*list_race(home, [league.id], self._season.season).records()]
        rules = self._season.rules
        has_ties = rules.promotion_playoff or rules.relegation_playoff or rules.deciders  # after the last stored week
        if has_ties or not self._season.at(home.now()).finished:
            current = list_season(home, [league.id]).records()
            latest = [club for club in current if club["season"] == self._season.season]
            if latest:
                weeks = [week for week in weeks if week["week"] < home.today()]
                weeks += [club | {"week": home.today(), "kind": None} for club in latest]
        if not weeks:
            raise MatchweekError(f"there is nothing to plot: no odds of {self._name} are stored")
        return weeks

    def race(self, byline: Byline, weeks: Sequence[Record], band: Band) -> Sheet:
        """A chart of one race's present and past contenders."""
        names = _names_in_latest_week(weeks)
        known = self._known_weeks(weeks, list(names), [band])
        chart = race_charts.contenders_chart(known, names, band)
        words = BAND_WORDS[band]
        title = _("%(season)s: the %(race)s", season=self._name, race=words.race)
        period = _period([week.day for week in known])
        note = _("The %(chance)s week by week, %(period)s.", chance=words.chance, period=period)
        return _draw_weeks(byline, title, note, chart)

    def club_race(self, byline: Byline, weeks: Sequence[Record], name: str, bands: Sequence[Band]) -> Sheet:
        """A chart of one club's chances in some races."""
        with lookup.reading(self._home) as session:
            club = lookup.find_club(session, self._home.catalogue, name, [self.league.id])
        names = _names_in_latest_week(weeks)
        if club.id not in names:
            raise UsageError(f"{club.name} is not in {self._name}")
        known = self._known_weeks(weeks, [club.id], bands)
        chart = race_charts.club_chances_chart(known, club.id, names[club.id], bands, self.league)
        title = _("%(club)s: %(season)s", club=names[club.id], season=self._name)
        note = _("The club’s chances week by week, %(period)s.", period=_period([week.day for week in known]))
        return _draw_weeks(byline, title, note, chart)

    def _known_weeks(self, rows: Sequence[Record], clubs: Sequence[int], bands: Sequence[Band]) -> list[WeeklyChances]:
        """The weeks in which these clubs' chances in these races are all known. Raises if there is no such week."""
        weeks = []
        for (day, kind), rows_of_week in groupby(rows, lambda row: (row["week"], row["kind"])):
            chances = {row["club_id"]: _known_chances(row, bands) for row in rows_of_week}
            weeks.append(WeeklyChances(day, kind == WeekKind.RECONSTRUCTED, chances))
        known = race_charts.weeks_with_chances(weeks, clubs, bands)
        if not known:
            raise MatchweekError(f"there is nothing to plot: no week of {self._name} has that chance")
        return known

    def odds_table(self, byline: Byline, odds: Sequence[Record], note: str = "") -> Sheet:
        """A table of each club's points and chances."""
        title = _("%(season)s: season odds", season=self._name)
        return _draw_odds(byline, title, note, odds, odds_tables.races_table(odds, self.races))

    def positions_table(self, byline: Byline, odds: Sequence[Record], note: str = "") -> Sheet:
        """A table of each club's chance of every final position."""
        if self._season.rules.phases.regular is None:
            raise UsageError(f"{self.league.name} has no table, so it has no positions to plot")
        title = _("%(season)s: where each club will finish", season=self._name)
        return _draw_odds(byline, title, note, odds, odds_tables.positions_table(odds))


def _names_in_latest_week(rows: Sequence[Record]) -> dict[int, str]:
    """Each club's full name by its id."""
    latest = rows[-1]["week"]
    return {row["club_id"]: printable(translated_club(row["club"].full_name)) for row in rows if row["week"] == latest}


def _known_chances(row: Record, bands: Sequence[Band]) -> dict[Band, float]:
    return {band: row[f"p_{band}"] for band in bands if row[f"p_{band}"] is not None}


def _draw_weeks(byline: Byline, title: str, note: str, chart: Chart) -> Sheet:
    notes = [note, chart.left_out]
    if chart.shaded:
        notes.append(_("Shaded weeks were worked out later, from what was known then."))
    return draw_chart(byline, title, " ".join(notes), chart)


def _draw_odds(byline: Byline, title: str, note: str, odds: Sequence[Record], table: OddsTable) -> Sheet:
    is_what_if = any(column.endswith(WITHOUT_WHAT_IF) for column in odds[0])
    if is_what_if:
        title = _("What if? %(title)s", title=title)
    return draw_table(byline, title, " ".join([note, *table.notes]), table.headings, table.rows)


@in_owners_language
def plot_race(
    home: Home, target: Path, leagues: Sequence[str], season: int | None, band: str | None, club: str | None
) -> None:
    """Save a chart of one race week by week or, given a club, of its chances in that race or in all."""
    _check_name(target)
    pictures = SeasonPictures(home, leagues, season)
    race = pictures.find_race(band)
    weeks = pictures.weeks()
    byline = _byline(home, {pictures.league.id})
    if club is None:
        pictures.race(byline, weeks, race).save(target)
    else:
        pictures.club_race(byline, weeks, club, [race] if band else pictures.races).save(target)


@in_owners_language
def plot_season(home: Home, target: Path, odds: Rows, on: dt.date | None, *, positions: bool) -> None:
    """Save the rows of `season` as a table of races or of final positions. Their notes, as of a what-if, go with it."""
    _check_name(target)
    records = odds.records()
    if not records:
        raise MatchweekError(f"there is nothing to plot. {' '.join(odds.notes)}")
    leagues = list(dict.fromkeys(str(record["league"]) for record in records))
    pictures = SeasonPictures(home, leagues, on=on)
    note = printable(" ".join(odds.notes))
    draw = pictures.positions_table if positions else pictures.odds_table
    draw(_byline(home, {pictures.league.id}, on), records, note).save(target)


@in_owners_language
def plot_history(home: Home, target: Path, history: Rows) -> None:
    """Save the rows of `history` as a chart of Elo over time, with a line for each club."""
    _check_name(target)
    records: list[Record] = [*history.records()]
    if not records:
        raise MatchweekError(f"there is nothing to plot. {' '.join(history.notes) or 'No match is rated.'}")
    chart = ratings_chart(_rating_series(records))
    title = chart.description
    if len(chart.lines) > CLUBS_IN_TITLE:
        title = ngettext("Elo rating: %(num)s club", "Elo rating: %(num)s clubs", len(chart.lines))
    notes = [_("After each match, %(period)s.", period=_period([record["date"] for record in records]))]
    if any(len(line.stretches) > 1 for line in chart.lines):
        notes.append(_("A gap is time spent outside the competitions covered."))
    byline = _byline(home, {record["league"] for record in records})
    draw_chart(byline, title, " ".join(notes), chart, mark_points=True).save(target)


def _rating_series(records: Sequence[Record]) -> list[RatingSeries]:
    by_club: dict[int, list[Record]] = defaultdict(list)
    for record in records:
        by_club[record["club_id"]].append(record)
    series = []
    for matches in by_club.values():
        days = [match["date"] for match in matches]
        elos = [match["elo"] for match in matches]
        series.append(RatingSeries(printable(translated_club(matches[0]["club"].full_name)), days, elos))
    return series
