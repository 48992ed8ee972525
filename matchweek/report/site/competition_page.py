"""What a league's or a cup's page shows, worked out for its template from the phases that its season has."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from matchweek.football.competitions import CompetitionKind
from matchweek.football.season.bands import Band
from matchweek.football.season.races import top_group_band
from matchweek.language import N_, _, ngettext
from matchweek.report.contents.bracket import BracketRound, bracket
from matchweek.report.contents.clubs import Club
from matchweek.report.contents.issue import LeagueSection
from matchweek.report.contents.stories import why_no_fixtures
from matchweek.report.pictures import race_charts
from matchweek.report.pictures.chart import Chart
from matchweek.report.pictures.race_charts import PositionColumn
from matchweek.report.site.bracket_tree import BracketTree, tree_of
from matchweek.report.site.filters import season_name
from matchweek.report.text.wording import BAND_WORDS, tone

_INTRODUCTIONS = {
    CompetitionKind.LEAGUE: N_(
        "The table, and how it ends when the rest of the season is played out thousands of times."
    ),
    CompetitionKind.CUP: N_("The cup so far, and how it ends when the rest of it is played out thousands of times."),
}
_CALENDAR_LINKS = {
    CompetitionKind.LEAGUE: N_('<a href="%(url)s">Add the league to your calendar</a>'),
    CompetitionKind.CUP: N_('<a href="%(url)s">Add the cup to your calendar</a>'),
}
_CALENDAR_LINKS_WITH_FAVOURITES = {
    CompetitionKind.LEAGUE: N_(
        '<a href="%(url)s">Add the league to your calendar</a>, '
        'or <a href="%(favourites_url)s">only your clubs’ matches</a>'
    ),
    CompetitionKind.CUP: N_(
        '<a href="%(url)s">Add the cup to your calendar</a>, '
        'or <a href="%(favourites_url)s">only your clubs’ matches</a>'
    ),
}


class GroupTable(NamedTuple):
    name: str  # empty if the competition has one table
    clubs: Sequence[Club]  # from the top


class PositionsRow(NamedTuple):
    club: Club
    cells: Sequence[PositionColumn]


class RaceFigure(NamedTuple):
    chart: Chart
    caption: str
    title: str  # of the picture that a reader can save
    note: str  # likewise


def tables_of(section: LeagueSection) -> list[GroupTable]:
    """A competition's tables: one for each group, or one of all its clubs, or none, as in a knockout."""
    if not section.phases.has_table:
        return []
    if section.groups:
        return [GroupTable(name, clubs) for name, clubs in section.groups.items()]
    return [GroupTable("", section.clubs)]


def place_band(section: LeagueSection, club: Club) -> Band | None:
    """The band that colours a club's place. In a table that divides, the top group stands in for the top four."""
    row, split = club.standing, section.phases.split
    if row is None:
        return None
    if split and row.band in (None, Band.TOP4):
        top_group = top_group_band(split, len(section.clubs))
        if top_group in section.races:
            return top_group if row.position <= split.ends(len(section.clubs))[0] else None
    return row.band


def position_tones(section: LeagueSection, table: Sequence[Club]) -> list[str]:
    """The CSS class that colours each position of a table, from the top."""
    bands = [place_band(section, club) for club in table]
    return [tone(band) if band else "middling" for band in bands]


def _positions_rows(section: LeagueSection, table: Sequence[Club]) -> list[PositionsRow]:
    """Each club's chance of every position in its table, with the clubs in the order that is expected."""
    tones = position_tones(section, table)
    rows = []
    for club in table:
        if club.club_odds:
            rows.append(PositionsRow(club, race_charts.final_positions(club.club_odds.positions, tones)))
    return sorted(rows, key=lambda row: sum(cell.position * cell.chance for cell in row.cells))


class CompetitionPage:
    def __init__(self, section: LeagueSection) -> None:
        self._section, self._league, self._phases = section, section.league, section.phases
        self.tables = tables_of(section)
        self.calendar = f"calendars/{section.league.id}.ics"
        self.has_begun = any(club.standing and club.standing.played for club in section.clubs)
        self.shows_form = self.has_begun and not section.ties  # it would mix the table's matches with the knockout's
        self.shows_countries = section.league.is_international
        self.shows_attack_and_defence = not section.league.is_international  # which are rated within one pool
        self.forecasts_table = bool(section.table_bands) and not section.table_is_final
        self.may_have_extra_time = section.phases.knockout is not None or bool(section.ties)
        self.shows_deductions = any(club.standing and club.standing.deducted for club in section.clubs)
        split = section.phases.split
        self.dividing_positions = (
            split.ends(len(section.clubs))[:-1] if split and self.has_begun else []
        )  # each has a line under it

    @property
    def orders_by_forecast(self) -> bool:
        """Whether the table, which results have yet to order, shows the clubs as they are expected to finish."""
        return self.forecasts_table and not self.has_begun

    def in_order(self, clubs: Sequence[Club]) -> Sequence[Club]:
        """A table's clubs in the order of its rows."""
        if not self.orders_by_forecast:
            return clubs
        return sorted(clubs, key=lambda club: -club.club_odds.points_mean if club.club_odds else 0)

    def band_beside(self, club: Club) -> Band | None:
        return place_band(self._section, club)

    @property
    def introduction(self) -> str:
        section = self._section
        if section.no_odds_reason:
            return section.no_odds_reason
        if section.suspended or (section.finished and not section.warning):
            return why_no_fixtures(section)
        return _(_INTRODUCTIONS[self._league.kind])

    @property
    def table_title(self) -> str:
        """The title of the table's picture."""
        if self.forecasts_table:
            return _("%(season)s: the table and season odds", season=season_name(self._section))
        return _("%(season)s: the table", season=season_name(self._section))

    @property
    def who_goes_on(self) -> str:
        """A sentence on the places that lead to the knockout."""
        knockout = self._phases.knockout
        assert knockout
        bands = {club.standing.band for club in self._section.clubs if club.standing}
        if {Band.TOP8, Band.TOP24} <= bands:
            return _("The top eight go to the last 16, and the next sixteen to the play-offs.")
        if len(self.tables) == 1:
            return ngettext(
                "The top club goes to the knockout rounds.",
                "The top %(num)s go to the knockout rounds.",
                knockout.entrants,
            )
        from_each, left_over = divmod(knockout.entrants, len(self.tables))
        if left_over:
            return ""
        return ngettext(
            "The top club of each group goes to the knockout rounds.",
            "The top %(num)s of each group go to the knockout rounds.",
            from_each,
        )

    @property
    def table_notes(self) -> list[str]:
        notes = list(self._section.remarks)
        if self.dividing_positions:
            notes.append(_("The lines in the table mark the groups."))
        if self.orders_by_forecast:
            notes.append(_("No match has been played, so the clubs are in the order of their expected points."))
        if self.forecasts_table:
            notes.append(self._section.halving_note)
            notes.append(_("A dash means that the points rule it out."))
        if {Band.RELEGATED, Band.RELEGATION_PLAYOFF} <= set(self._section.table_bands):
            notes.append(_("The chance of relegation includes losing the play-off."))
        if {Band.PROMOTED, Band.PROMOTION_PLAYOFF} <= set(self._section.table_bands):
            notes.append(_("The chance of promotion includes winning the play-offs."))
        return [note for note in notes if note]

    @property
    def position_tables(self) -> list[tuple[str, list[PositionsRow]]]:
        return [(table.name, _positions_rows(self._section, table.clubs)) for table in self.tables]

    @cached_property
    def bracket(self) -> list[BracketRound]:
        return bracket(self._section) if self._phases.knockout else []

    @cached_property
    def tree(self) -> BracketTree | None:
        return tree_of(self.bracket)

    @property
    def shows_paths(self) -> bool:
        """Whether the bracket's paths still tell who can meet whom."""
        return self.tree is not None and self.tree.has_open_lines

    @property
    def has_bracket(self) -> bool:
        return self._phases.knockout is not None

    @property
    def leads_with_bracket(self) -> bool:
        return self.has_bracket and (self._section.table_is_final or not self.tables)

    @property
    def bracket_notes(self) -> list[str]:
        """Sentences on how to read the bracket."""
        section, knockout = self._section, self._phases.knockout
        assert knockout
        has_two_legs = any(knockout_round.legs == 2 for knockout_round in knockout.rounds)
        notes = []
        if not self.bracket:
            notes.append(_("No tie is listed yet."))
        if section.ties and has_two_legs:
            if section.finished:
                notes.append(_("Each leg’s goals, then the aggregate."))
            else:
                notes.append(_("Each leg’s goals, then the aggregate or the chance of going through."))
            notes.append(_("The side named first hosts the second leg."))
        elif section.ties and not section.finished:
            notes.append(_("Each match’s goals, or the chance of going through."))
        if knockout.paired_seeds and self.shows_paths:
            notes.append(
                _(
                    "A club’s place in the table sets its path, from A to D. "
                    "Each path has two ties, and lots decide which goes to which half."
                )
            )
        if section.opponents and not any(tie.next_round is None for tie in section.ties):
            notes.append(_("A club’s page has its likeliest opponents."))
        return notes

    @property
    def meaning_of_strength(self) -> str:
        if self._league.scale:
            return _("Goals a match better than an average side of the top five leagues")
        return _("Goals a match better than an average side of its league")

    @property
    def races_heading(self) -> str:
        if self._section.drawn_bands == [Band.TITLE]:
            return _("The title race")
        return _("How the races have gone")

    @cached_property
    def races(self) -> list[RaceFigure]:
        """The chart of each race that has enough to draw."""
        bands = self._section.drawn_bands
        figures = []
        for band in bands:
            chart = race_charts.league_race(self._section, band)
            if chart is None:
                continue
            words = BAND_WORDS[band]
            caption = _("The chance of winning it, week by week") if bands == [Band.TITLE] else words.heading
            title = _("%(season)s: the %(race)s", season=season_name(self._section), race=words.race)
            figures.append(RaceFigure(chart, caption, title, _("The %(chance)s, week by week.", chance=words.chance)))
        return figures

    @property
    def calendar_message(self) -> str:
        """The message that links to the calendars. It is HTML, so the template translates it and fills it in."""
        has_favourite = any(club.favourite for club in self._section.clubs)
        messages = _CALENDAR_LINKS_WITH_FAVOURITES if has_favourite else _CALENDAR_LINKS
        return messages[self._league.kind]
