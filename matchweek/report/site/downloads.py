"""The files in the site's `data` folder, and which page links to which."""

from functools import partial
from typing import NamedTuple

from matchweek.language import _
from matchweek.report.contents import coefficients
from matchweek.report.contents.clubs import Club
from matchweek.report.contents.issue import LeagueSection, ReportContents
from matchweek.report.site import exports
from matchweek.report.site.columns import meanings
from matchweek.report.site.deferred import Deferred, SiteFile, deferred, made_later
from matchweek.rows import Rows

# The tables behind a page.
PAGE_TABLES = {
    "index.html": ("forecasts", "stakes", "results"),
    "ranking.html": ("ranking",),
    coefficients.PAGE: ("coefficients",),
    "record.html": ("record", "calibration"),
}
# A competition's page links to a file of its own rows for each of these in which it has any.
COMPETITION_TABLES = ("tables", "cup-tables", "positions", "races", "cup-races", "matches", "cup-matches", "forecasts")


class DataLink(NamedTuple):
    path: str
    description: str


class GuideEntry(NamedTuple):
    """One table's part of the guide to the columns."""

    description: str
    paths: list[str]
    columns: dict[str, str]  # the meaning of each, in order


class Downloads:
    """The site's tables, with `links` holding each page's links by its path."""

    def __init__(self, contents: ReportContents) -> None:
        self.tables = exports.tables(contents)
        self._clubs = contents.clubs
        self._table_files: dict[str, SiteFile] = {}
        for name, rows in self.tables.items():
            self._table_files[f"data/{name}.csv"] = made_later(rows.to_csv)
            self._table_files[f"data/{name}.json"] = made_later(rows.to_json)
        self.links: dict[str, list[DataLink]] = {}
        for page, names in PAGE_TABLES.items():
            if all(name in self.tables for name in names):
                self.links[page] = [DataLink(f"data/{name}.csv", self.tables[name].notes[0]) for name in names]
        self.links |= {club.country.page: self.links["ranking.html"] for club in contents.ranking if club.country}
        for section in contents.sections:
            self._add_section(section)
        for club in contents.clubs:
            self._add_club(club)

    def files(self) -> dict[str, SiteFile]:
        """Each file, by path."""
        # Each further language links to the same files, so the clubs' histories are hashed only here.
        return self._table_files | {_ratings_path(club): _ratings_file(club) for club in self._clubs}

    def _add_section(self, section: LeagueSection) -> None:
        self.links[section.page] = []
        for name in COMPETITION_TABLES:
            if name not in self.tables:
                continue
            table = self.tables[name]
            league_column = table.columns.index("league")
            own_rows = [row for row in table.rows if row[league_column] == section.league.id]
            if own_rows:
                path = _own_file(section.league.id, name.removeprefix("cup-"))
                self._table_files[path] = made_later(Rows(table.columns, own_rows).to_csv)
                self.links[section.page].append(DataLink(path, table.notes[0]))

    def _add_club(self, club: Club) -> None:
        assert club.page
        links = []
        for entry in club.entries:
            league = entry.league
            races = _("%(competition)s: odds week by week", competition=league.name)
            matches = _("%(competition)s: matches", competition=league.name)
            links += [
                DataLink(_own_file(league.id, "races"), races),
                DataLink(_own_file(league.id, "matches"), matches),
            ]
        ratings = DataLink(_ratings_path(club), _("Elo rating after every match"))
        self.links[club.page] = [ratings, *(link for link in links if link.path in self._table_files)]

    @property
    def guide(self) -> dict[str, GuideEntry]:
        """The guide to every table's columns, by the table's name."""
        entries = {}
        for name, rows in self.tables.items():
            paths = [f"data/{name}.csv", f"data/{name}.json"]
            entries[name] = GuideEntry(rows.notes[0], paths, meanings(name, rows.columns))
        description = _("A club’s Elo rating after every match")
        entries["ratings"] = GuideEntry(description, [], meanings("ratings", exports.CLUB_RATINGS))
        return entries


def _ratings_path(club: Club) -> str:
    assert club.slug
    return _own_file(club.slug, "ratings")


def _ratings_file(club: Club) -> Deferred:
    return deferred(partial(exports.club_ratings, club.name, club.history), club.name, club.history.stamp)


def _own_file(owner: str, table: str) -> str:
    """The path of one competition's or club's part of a table. No id or slug has a dot, so no two paths are alike."""
    return f"data/{owner}.{table}.csv"
