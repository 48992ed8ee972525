"""What the site's templates ask of a club, a fixture or a list of fixtures, so that they need no logic of their own."""

import datetime as dt
from collections.abc import Sequence
from typing import NamedTuple
from zoneinfo import ZoneInfo

from matchweek.football.records import Stage
from matchweek.football.season.bands import ROUTES, Band
from matchweek.language import N_, _, pgettext
from matchweek.report.contents.branding import PROGRAM
from matchweek.report.contents.clubs import Club, ClubFixture
from matchweek.report.contents.fixtures import Chances, Fixture
from matchweek.report.contents.issue import LeagueSection, ReportContents
from matchweek.report.pictures import svg
from matchweek.report.pictures.calibration import calibration_chart
from matchweek.report.pictures.colours import shade
from matchweek.report.pictures.race_charts import chance_figure
from matchweek.report.text.cup_wording import dashed, extra_time, penalties
from matchweek.report.text.table_wording import race_name
from matchweek.report.text.wording import (
    RELEGATION_BANDS,
    clock,
    day_month,
    decimal,
    full_date,
    ordinal,
    percent,
    percentage,
    sentences,
    shares,
    short_day,
)

LEAST_CHANGE = 0.5  # a smaller one rounds to nothing
MOST_FIGURES_ACROSS = 20  # of two digits each, on a screen 360 pixels wide
# By the kind of bar, what is said before its chances.
_BAR_MESSAGES = {"thin": N_("Bookmakers: %(chances)s"), "small": N_("Forecast: %(chances)s")}


class ChanceBar(NamedTuple):
    """The bar of a match's three chances."""

    description: str
    parts: list[tuple[int, bool]]  # each outcome's percentage, and whether the result has ruled it out


def chance_bar(fixture: Fixture, chances: Chances, kind: str) -> ChanceBar:
    """The bar for some chances in a match. One of the kind "small" stands beside the result, and marks it."""
    percentages = shares(chances)
    home, draw, away = map(percentage, percentages)
    description = _(
        "%(home)s %(home_chance)s, draw %(draw_chance)s, %(away)s %(away_chance)s",
        home=fixture.home.full_name,
        home_chance=home,
        draw_chance=draw,
        away=fixture.away.full_name,
        away_chance=away,
    )
    if kind in _BAR_MESSAGES:
        description = _(_BAR_MESSAGES[kind], chances=description)
    parts = [(share, kind == "small" and outcome != fixture.outcome) for outcome, share in enumerate(percentages)]
    return ChanceBar(description, parts)


def forecasters(fixture: Fixture) -> dict[str, list[int]]:
    """The percentages that each forecaster gives a match, by the forecaster's name."""
    views = {PROGRAM: fixture.chances, _("Without the odds"): fixture.without_odds, _("Bookmakers"): fixture.bookmakers}
    return {name: shares(chances) for name, chances in views.items() if chances}


def has_occasion(fixture: Fixture) -> bool:
    """Whether a match is anything but an ordinary league match, so that a club's list has to say what it is."""
    return fixture.league.is_cup or fixture.match.stage is Stage.PLAYOFF


def knockout_stage(fixture: Fixture) -> str:
    """A match's round in a knockout or a play-off, as a label. Empty for a match of the table."""
    if fixture.match.stage is not Stage.PLAYOFF:
        return ""
    return fixture.stage or _("Play-off")


def tie_in_words(fixture: Fixture) -> str:
    """How a match's tie stands. A league's play-off, which has no bracket, recalls its first leg and any extra time."""
    if fixture.tie or fixture.match.stage is not Stage.PLAYOFF:
        return fixture.tie_note
    parts = []
    if fixture.match.has_result and (extra_time(fixture.match) or penalties(fixture.match)):
        parts.append(f"{fixture.title}.")
    if fixture.match.details.leg == 2:
        for game in fixture.home.results:
            if game.opponent.id == fixture.away.id and game.fixture.match.details.leg == 1:
                parts.append(_("First leg: %(result)s.", result=game.fixture.title))
    return sentences(*parts)


def dated_result(game: ClubFixture) -> str:
    """A result with its day, as in "Sat 7 Feb: won 2–0 at Leeds"."""
    return _("%(day)s: %(result)s", day=short_day(game.fixture.day), result=game.description)


def any_priced(fixtures: Sequence[Fixture]) -> bool:
    return any(fixture.bookmakers for fixture in fixtures)


def any_forecast(fixtures: Sequence[Fixture]) -> bool:
    return any(fixture.forecast for fixture in fixtures)


def any_unconfirmed(fixtures: Sequence[Fixture]) -> bool:
    return any(fixture.unconfirmed for fixture in fixtures)


def all_unconfirmed(fixtures: Sequence[Fixture]) -> bool:
    return all(fixture.unconfirmed for fixture in fixtures)


def days_spanned(fixtures: Sequence[Fixture]) -> str:
    """The days of some fixtures that are in order, as in "Fri 6 Feb to Sun 8 Feb"."""
    first, last = fixtures[0].day, fixtures[-1].day
    if first == last:
        return short_day(first)
    return pgettext("days", "%(first)s to %(last)s", first=short_day(first), last=short_day(last))


def place_and_elo(club: Club) -> str:
    """A club's place in the table, once it has played, and its rating. Empty for a club from another competition."""
    if not club.ratings:
        return ""
    rating = _("Elo %(elo)s", elo=decimal(club.elo, 0))
    if club.standing and club.standing.played and not club.progress:  # a knockout has left the table behind
        return f"{ordinal(club.standing.position)} · {rating}"
    return rating


def earlier_chance(club: Club, band: Band, since: dt.date) -> str:
    """A club's chance in the issue of the day `since`, as in "41% on 6 Feb". Empty if it had none, or was settled."""
    if club.last_week_odds is None or band not in club.last_week_odds.chances:
        return ""
    if club.last_week_odds.chances[band] in (0, 1) and club.last_week_odds.chances[band] == club.chance(band):
        return ""
    return _("%(chance)s on %(day)s", chance=percent(club.last_week_odds.chances[band]), day=day_month(since))


def change_tone(change: float, unwanted: bool = False) -> str:
    """The CSS class for a change in a figure, which may be `unwanted`. Empty if the change is too small to show."""
    if abs(change) < LEAST_CHANGE:
        return ""
    has_risen = change > 0
    return "bad" if has_risen == unwanted else "good"


def is_crowded(positions: Sequence[object]) -> bool:
    """Whether a table has too many positions for a phone to show a figure in each."""
    return len(positions) > MOST_FIGURES_ACROSS


def deciding_band(band: Band) -> Band:
    """The band that tells whether a change in another is welcome.

    A play-off place can be reached from above or from below, so it goes by the chance of going up or down at all.
    """
    return next((outcome for outcome, (_automatic, playoff) in ROUTES.items() if playoff is band), band)


def is_unwanted(club: Club, band: Band) -> bool:
    """Whether a higher chance of a band is worse for a club, given the way that its fortunes have moved this week."""
    deciding = deciding_band(band)
    goes_against = club.chance_change(band) * club.chance_change(deciding) < 0
    return (band in RELEGATION_BANDS) != goes_against


def season_name(section: LeagueSection) -> str:
    """A competition with its season, as in "Premier League 2025/26"."""
    return f"{section.league.name} {section.season_label}"


def rendering_time(contents: ReportContents, archived: bool) -> str:
    """The sentence on when a page was made."""
    when = {"date": full_date(contents.now), "time": clock(contents.now)}
    if archived and contents.live:
        return _("Published %(date)s at %(time)s.", **when)
    if archived:
        return _("Published %(date)s at %(time)s, with the clock set for a replay.", **when)
    if contents.live:
        return _("Updated %(date)s at %(time)s.", **when)
    return _("Updated %(date)s at %(time)s, with the clock set for a replay.", **when)


def zone_name(zone: ZoneInfo) -> str:
    return zone.key.replace("_", " ")


def first_line(text: str) -> str:
    return text.partition("\n")[0]


SITE_FILTERS = (
    *(chance_bar, forecasters, has_occasion, knockout_stage, tie_in_words, dated_result),
    *(any_priced, any_forecast, any_unconfirmed, all_unconfirmed, days_spanned),
    *(place_and_elo, earlier_chance, change_tone, is_crowded, deciding_band, is_unwanted, race_name),
    *(dashed, season_name, rendering_time, zone_name, first_line),
    *(shade, chance_figure, calibration_chart, svg.path_data, svg.colour_class, svg.longest_label, svg.needs_key),
)
