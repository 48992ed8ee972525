"""The preview of a season that has yet to start."""

from matchweek.football.season.bands import Band
from matchweek.language import N_, _, ngettext
from matchweek.report.contents.fixtures import Fixture
from matchweek.report.contents.issue import LeagueSection
from matchweek.report.contents.races import main_race, race
from matchweek.report.contents.stakes import season_weight
from matchweek.report.contents.time_of_year.story import (
    CUP_CONTENDERS,
    KeyPoint,
    SeasonStory,
    StoryTable,
    StoryTableRow,
    TimeOfYear,
    expected_order,
    expected_points,
    is_one_table,
    told_races,
)
from matchweek.report.text.wording import BAND_WORDS, RELEGATION_BANDS, listed, long_day, ordinal, percent, sentences

# Of a title's weight, by judgement: more than any match of a season's first weeks has.
SHARE_OF_TITLE = 0.3
_HEADLINES = {
    Band.TITLE: N_("%(competition)s preview: %(club)s start as favourites"),
    Band.PROMOTED: N_("%(competition)s preview: %(club)s start as promotion favourites"),
}


def preview(section: LeagueSection) -> SeasonStory | None:
    """A competition's preview. None once its first match has kicked off, or if it has no season odds."""
    band = main_race(section)
    if band is None or section.results or not (section.fixtures and section.fixtures[0].upcoming):
        return None
    opener, summary = section.fixtures[0], race(section, band)
    if not summary.clubs:
        return None
    start = _(
        "The %(season)s season starts on %(day)s.", season=section.season_label, day=opener.marked(long_day(opener.day))
    )
    chances = _("In the %(race)s we make it %(chances)s", race=BAND_WORDS[band].race, chances=summary.in_words)
    points = [_opening_match(opener)]
    table = _contenders(section)
    if is_one_table(section):
        table = _expected_table(section)
        points += [*_newcomers(section, table), *_relegation(section)]
    name = section.league.name
    return SeasonStory(
        section,
        TimeOfYear.BEFORE_SEASON,
        title=_("%(competition)s preview", competition=name),
        headline=_(_HEADLINES[band], competition=name, club=summary.clubs[0].full_name),
        summary=sentences(start, chances),
        points=points,
        table=table,
        is_news=bool(section.week_fixtures),
        weight=SHARE_OF_TITLE * season_weight(section.league),
    )


def _opening_match(opener: Fixture) -> KeyPoint:
    text = f"{opener.title}."
    if opener.chances:
        text = _("%(match)s: %(chances)s.", match=opener.title, chances=opener.chances_in_words)
    return KeyPoint(_("First up"), text)


def _newcomers(section: LeagueSection, table: StoryTable) -> list[KeyPoint]:
    """The clubs that were not in the league last season, with where they are expected to finish."""
    newcomers = [row for row in table.rows if not row.club.history.has_season(section.league, section.season - 1)]
    if not newcomers or 2 * len(newcomers) > len(table.rows):  # then last season is not stored
        return []
    places = [f"{row.club.full_name} {ordinal(row.place)}" for row in newcomers]
    return [KeyPoint(_("New this season"), _("Our forecast has %(clubs)s.", clubs=listed(places)))]


def _relegation(section: LeagueSection) -> list[KeyPoint]:
    summaries = [race(section, band) for band in told_races(section) if band in RELEGATION_BANDS]
    return [KeyPoint(BAND_WORDS[summary.band].heading, summary.in_words) for summary in summaries if summary.clubs]


def _expected_table(section: LeagueSection) -> StoryTable:
    odds = {club: club.club_odds for club in section.clubs if club.club_odds}
    # A phone has room for the races at the two ends of the table.
    told = told_races(section)
    bands = [band for band in told if band in (told[0], told[-1])]
    rows = []
    for place, club in enumerate(expected_order(odds), start=1):
        chances = [percent(club.chance(band) or 0) for band in bands]
        rows.append(StoryTableRow(place, club, [expected_points(odds[club]), *chances]))
    columns = [_("Final points"), *(BAND_WORDS[band].heading for band in bands)]
    meaning = _("The order and the points are averages over the simulated seasons.")
    return StoryTable(columns, rows, sentences(meaning, section.halving_note))


def _contenders(section: LeagueSection) -> StoryTable | None:
    """The likeliest winners of a competition that a knockout decides, with their chances of the last rounds."""
    clubs, bands = section.still_in[:CUP_CONTENDERS], section.round_bands[-3:] or [Band.TITLE]
    if not clubs:
        return None
    rows = []
    for place, club in enumerate(clubs, start=1):
        rows.append(StoryTableRow(place, club, [percent(club.chance(band) or 0) for band in bands]))
    note = ngettext(
        "The likeliest winners, of %(num)s club.", "The likeliest winners, of %(num)s clubs.", len(section.clubs)
    )
    return StoryTable([BAND_WORDS[band].heading for band in bands], rows, note)
