"""The spreadsheets that the user's own leagues and cups name: a file, or the address of a published sheet."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from urllib.parse import parse_qs, urlencode, urlsplit

from matchweek.errors import UnreadableError, UsageError
from matchweek.football.records import Source
from matchweek.settings.own_competitions import OwnCompetition
from matchweek.sources.document import Document, Wanted, text_of
from matchweek.sources.providers.interface import Needs, Provider
from matchweek.sources.tables import match_table, workbook
from matchweek.sources.tables.columns import parse_columns
from matchweek.sources.tables.dates import DateOrder
from matchweek.sources.tables.headers import NoTableError
from matchweek.sources.tables.match_table import ReadOptions

SOURCE = Source.SPREADSHEET
# The pages of a Google sheet that people copy from their browser, each with the one that gives its CSV.
_GOOGLE_PAGE = re.compile(r"(/spreadsheets/d/[\w/-]+)/(edit|view|pubhtml)/?")
_CSV_PAGES = {"edit": ("export", "format"), "view": ("export", "format"), "pubhtml": ("pub", "output")}


def _wanted(needs: Needs) -> Iterator[Wanted]:
    """Yield each competition's sheet. A league's also supplies those of its cups that name none."""
    unsupplied = [entry.id for entry in needs.own if not entry.sheet]
    for entry in needs.own:
        if not entry.sheet:
            continue
        place = entry.sheet.get_secret_value()
        address = csv_address(place) if "://" in place else needs.settings_file.parent / Path(place).expanduser()
        name = address.name if isinstance(address, Path) else f"the sheet of {entry.id}"
        supplied = [entry.id, *(cup for cup in unsupplied if needs.catalogue[cup].league == entry.id)]
        read = partial(_read, name, _options(needs, entry), supplied)
        rules = needs.regulations.rules(entry.id, needs.catalogue[entry.id].season_of(needs.today))
        settings = repr((needs.own, rules))
        yield Wanted(SOURCE, entry.id, read, needs.catalogue[entry.id], address=address, read_with=settings)


def csv_address(url: str) -> str:
    """Return the address to download. For the page of a Google sheet, it is that of the same tab's CSV."""
    parts = urlsplit(url)
    page = _GOOGLE_PAGE.fullmatch(parts.path)
    if not page:
        return url
    csv_page, parameter = _CSV_PAGES[page[2]]
    stated = parse_qs(parts.query) | parse_qs(parts.fragment)
    query = {name: stated[name] for name in ("gid", "single", "resourcekey") if name in stated} | {parameter: ["csv"]}
    return parts._replace(path=f"{page[1]}/{csv_page}", query=urlencode(query, doseq=True), fragment="").geturl()


def _options(needs: Needs, entry: OwnCompetition) -> ReadOptions:
    try:
        columns = parse_columns(entry.sheet_columns)
    except UsageError as error:
        raise UsageError(f"{needs.settings_file}: sheet_columns of {entry.id}: {error}") from None
    return ReadOptions(
        needs.catalogue,
        needs.today,
        needs.catalogue[entry.id],
        order=DateOrder(entry.sheet_dates) if entry.sheet_dates else None,
        columns=columns,
        zone=entry.sheet_timezone,
        encoding=entry.sheet_encoding,
    )


def _read(name: str, options: ReadOptions, supplied: Collection[str], raw: bytes) -> Document:
    """Return the matches that a text file or a workbook has of the `supplied` competitions."""
    assert options.league
    if workbook.is_workbook(raw):
        tables = _tabs(raw, name, options)
    else:
        tables = [match_table.read(text_of(raw, options.league.code_page, options.encoding), name, options)]
    document = _joined(name, tables, supplied)
    if not any(listing.league == options.league.id for listing in document.claims):
        raise UnreadableError(f"it lists no match of {options.league.id}")
    return document.checked(options.catalogue)


def _tabs(raw: bytes, name: str, options: ReadOptions) -> list[Document]:
    """Return the matches on each tab of a workbook. A tab with the name of an own competition is that one's."""
    assert options.league
    texts = workbook.sheets(raw)
    owners = {}
    for tab in texts:
        named = options.catalogue.named(tab)
        if named and named.scale is None:
            owners[tab] = named
    # A cup that has a tab of its own shares its league's workbook, so the other tabs are not the cup's.
    shares_workbook = options.league.league and options.league in owners.values()
    documents, causes = [], []
    for tab, text in texts.items():
        owner = owners.get(tab, options.league)
        if owner.pool != options.league.pool or (shares_workbook and tab not in owners):
            continue
        try:
            documents.append(match_table.read(text, f"{name}/{tab.replace('/', '-')}", replace(options, league=owner)))
        except NoTableError as error:
            causes.append(f"{tab}: {error}")
        except UnreadableError as error:
            raise UnreadableError(f"{tab}: {error}") from None
    if causes and not documents:
        raise UnreadableError(causes[0])
    return documents


def _joined(name: str, tables: Sequence[Document], supplied: Collection[str]) -> Document:
    """Return one document of several tables' claims, as this source's whatever layout they have."""
    document = Document(name)
    for table in tables:
        document.problems += table.problems
        document.whole &= table.whole
        document.has_two_readings |= table.has_two_readings
        document.places += table.places
        for listing, claims in table.claims.items():
            if listing.league in supplied:
                document.claims.setdefault(listing._replace(source=SOURCE, rolling=False), []).extend(claims)
    return document


PROVIDER = Provider(SOURCE, section=None, terms=None, credit=None, wanted=_wanted)
