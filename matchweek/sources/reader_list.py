"""A list of readers, as a sign-up form or a newsletter service exports it, or as someone types it."""

import re
from collections import Counter
from collections.abc import Sequence
from email.headerregistry import Address
from functools import cache
from typing import NamedTuple

from matchweek.errors import UnreadableError
from matchweek.settings.email import mailbox
from matchweek.sources.document import MAX_NAME_LENGTH, BadRowError, quoted, tidy_name
from matchweek.sources.tables.headers import NoTableError
from matchweek.sources.tables.spreadsheet import BLANKS, DELIMITERS, Header, Row, rows_after
from matchweek.sources.words import Phrases, key_of, words_of

MAX_ADDRESS_LENGTH = 254  # RFC 5321, 4.5.3.1
MAX_CLUBS = 10  # set by judgement: with more, the email has little room for anything else
TOP_ROWS = 100  # which are searched for the first address

_EMAIL, _CLUBS, _LANGUAGE = Phrases("readers.email"), Phrases("readers.clubs"), Phrases("readers.language")
_NAME, _FIRST_NAME = Phrases("readers.name"), Phrases("readers.first_name")
_LAST_NAME, _STATUS = Phrases("readers.last_name"), Phrases("readers.status")
_LEFT, _UNCONFIRMED = Phrases("readers.left"), Phrases("readers.unconfirmed")


class ListedReader(NamedTuple):
    """One row of a list. A detail is None if the list has no column for it."""

    line: int
    email: str
    name: str | None = None
    clubs: list[str] | None = None
    language: str | None = None  # as it was typed
    has_left: bool = False


class ReaderList(NamedTuple):
    readers: list[ListedReader]
    skipped: dict[int, str]  # the cause, by line
    unread_titles: list[str]


class _Columns(NamedTuple):
    """The places of the columns that are read."""

    email: int
    name: Sequence[int] = ()  # one, or those of a first and a last name
    clubs: Sequence[int] = ()
    language: Sequence[int] = ()
    status: Sequence[int] = ()
    left: Sequence[int] = ()  # such as "Unsubscribed", with a yes or a date


def address_in(text: str) -> Address:
    """The address in a cell or an argument, with the name if it has one. Raises BadRowError if mail cannot go to it."""
    cleaned = re.sub("(?i)^mailto:", "", tidy_name(text).strip("'\";, ")).removesuffix(".")
    try:
        address = mailbox(cleaned) if len(cleaned) <= MAX_NAME_LENGTH + MAX_ADDRESS_LENGTH else None
    except ValueError:
        address = None
    if address is None or "." not in address.domain.strip(".") or len(address.addr_spec) > MAX_ADDRESS_LENGTH:
        raise BadRowError(f"{quoted(text.strip())} is not an email address")
    return address


def checked_name(text: str) -> str:
    name = tidy_name(text)
    if len(name) > MAX_NAME_LENGTH:
        raise BadRowError(f"the name is longer than the limit of {MAX_NAME_LENGTH} characters")
    return name


def clubs_in(texts: Sequence[str]) -> list[str]:
    """The different clubs in some cells or arguments. Forms join a question's ticked boxes with commas."""
    names = (tidy_name(name) for text in texts for name in re.split(r"[;,|\n]", text))
    clubs = list(dict.fromkeys(name for name in names if name.lower() not in BLANKS))
    if len(clubs) > MAX_CLUBS:
        raise BadRowError(f"it names {len(clubs)} clubs, and a reader can follow {MAX_CLUBS}")
    if any(len(club) > MAX_NAME_LENGTH for club in clubs):
        raise BadRowError(f"a club's name is longer than the limit of {MAX_NAME_LENGTH} characters")
    return clubs


def read_readers(text: str) -> ReaderList:
    """The readers in a table, or in a plain list of addresses. Raises NoTableError if it has no address."""
    text = re.sub(r"(?i)\Asep=.", "", text)
    delimiter = max(DELIMITERS, key=lambda delimiter: _rows_with_addresses(text, delimiter))
    rows = list(rows_after(text, 0, delimiter, Header(), lambda _: False))
    first = next((place for place, row in enumerate(rows[:TOP_ROWS]) if _address_places(row)), None)
    if first is None:
        raise NoTableError(f"there is no email address in its first {TOP_ROWS} rows")
    address_counts = Counter(place for row in rows[:TOP_ROWS] for place in _address_places(row))
    above = [row for row in rows[:first] if row.cells]
    if not above:
        return _plain_list(rows)
    # Lines of title may stand above the header, and rows without an address below it.
    header = max(above, key=lambda row: sum(bool(_kind_of(title)) for title in row.cells or ()))
    titles = [tidy_name(title) for title in header.cells or ()]
    if sum(map(bool, titles)) == 1 and titles[0]:
        return _plain_list([row for row in rows if row.line > header.line])
    columns = _columns(titles, address_counts)
    listed = ReaderList([], {}, _unread(titles, columns))
    for row in rows:
        if row.line > header.line and row.cells != header.cells:
            try:
                listed.readers.append(_reader(row, columns, len(titles)))
            except BadRowError as error:
                listed.skipped[row.line] = str(error)
    return listed


def _rows_with_addresses(text: str, delimiter: str) -> int:
    """How many of the first rows have a cell that is an address, when they are split at a delimiter."""
    rows = zip(range(TOP_ROWS), rows_after(text, 0, delimiter, Header(), lambda _: False), strict=False)
    return sum(bool(_address_places(row)) for _, row in rows)


def _address_places(row: Row) -> list[int]:
    return [place for place, cell in enumerate(row.cells or ()) if "@" in cell and _is_address(cell)]


def _is_address(cell: str) -> bool:
    try:
        address_in(cell)
    except BadRowError:
        return False
    return True


def _plain_list(rows: Sequence[Row]) -> ReaderList:
    """The readers in rows without a header, which can hold nothing but addresses."""
    listed = ReaderList([], {}, [])
    for row in rows:
        if row.cells is None:
            listed.skipped[row.line] = "a quotation mark is not closed"
            continue
        cells = [cell for cell in row.cells if cell.strip()]
        if len(cells) > 1 and not all("@" in cell for cell in cells):
            raise UnreadableError("no line names its columns. Start it with one such as email,name,clubs,language")
        for cell in cells:
            try:
                address = address_in(cell)
                listed.readers.append(
                    ListedReader(row.line, address.addr_spec, checked_name(address.display_name) or None)
                )
            except BadRowError as error:
                listed.skipped[row.line] = str(error)
    return listed


def _key(title: str) -> str:
    """A title or a status as it is searched for words. Those of a database, such as "firstName", are split."""
    return key_of(re.sub("(?<=[a-z])(?=[A-Z])", " ", title))


def _kind_of(title: str) -> Phrases | None:
    """What a column holds. A form's title is often a whole question, as in "What is your club's name?"."""
    key = _key(title)
    if _STATUS.is_all_of(key):
        return _STATUS
    if _LEFT.is_all_of(key):
        return _LEFT
    kinds = (_LANGUAGE, _CLUBS, _EMAIL, _FIRST_NAME, _LAST_NAME, _NAME)
    return next((kind for kind in kinds if kind.search(key)), None)


def _columns(titles: Sequence[str], address_counts: Counter[int]) -> _Columns:
    """The columns under these titles. That of the addresses is known by its cells, and among several by its title."""

    def titled(kind: Phrases) -> list[int]:
        """The places of one kind of column, those whose title says nothing else first."""
        places = [
            place for place, title in enumerate(titles) if _kind_of(title) is kind and place not in address_counts
        ]
        return sorted(places, key=lambda place: not kind.is_all_of(_key(titles[place])))

    def likelihood(place: int) -> tuple[bool, bool, int]:
        key = _key(titles[place]) if place < len(titles) else ""
        return _EMAIL.is_all_of(key), bool(_EMAIL.search(key)), address_counts[place]

    first_name, last_name, name = titled(_FIRST_NAME)[:1], titled(_LAST_NAME)[:1], titled(_NAME)[:1]
    # Beside a first name or a last one, "Name", "Nom" and "Nombre" mean the other.
    parts = [*(first_name or name), *(last_name or (name if first_name else []))]
    email = max(address_counts, key=likelihood)
    return _Columns(email, parts, titled(_CLUBS), titled(_LANGUAGE)[:1], titled(_STATUS), titled(_LEFT))


def _unread(titles: Sequence[str], columns: _Columns) -> list[str]:
    read = {columns.email, *columns.name, *columns.clubs, *columns.language, *columns.status, *columns.left}
    return [title for place, title in enumerate(titles) if title and place not in read]


def _reader(row: Row, columns: _Columns, width: int) -> ListedReader:
    """The reader in a row. Raises BadRowError if there is none who should get the email or be taken off it."""
    if row.cells is None:
        raise BadRowError("a quotation mark is not closed")
    cells = row.cells

    def at(places: Sequence[int]) -> list[str]:
        """The cells that are not blank, without the apostrophe that keeps a spreadsheet from running one."""
        texts = (re.sub("^'(?=[-=+@])", "", cells[place].strip()) for place in places if place < len(cells))
        return [text for text in texts if text.lower() not in BLANKS]

    if not at([columns.email]):
        raise BadRowError("it has no email address")
    address = address_in(at([columns.email])[0])
    statuses = [_key(status) for status in at(columns.status)]
    is_marked_left = any(_key(cell) not in _words_for_no() for cell in at(columns.left))
    if is_marked_left or any(_LEFT.is_all_of(status) for status in statuses):
        return ListedReader(row.line, address.addr_spec, has_left=True)
    if any(_UNCONFIRMED.is_all_of(status) for status in statuses):
        raise BadRowError("the sign-up has not been confirmed")
    if at(range(width, len(cells))):
        raise BadRowError("it has more cells than there are columns; put a cell with several clubs in quotation marks")
    name = checked_name(" ".join(at(columns.name)) or address.display_name)
    return ListedReader(
        row.line,
        address.addr_spec,
        name if name or columns.name else None,
        clubs_in(at(columns.clubs)) if columns.clubs else None,
        tidy_name("".join(at(columns.language))) if columns.language else None,
    )


@cache
def _words_for_no() -> set[str]:
    return {"0", *map(key_of, words_of("readers.no"))}
