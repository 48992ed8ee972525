"""The first step of a pass: download what may have changed."""

import datetime as dt
import hashlib
import logging
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from pathlib import Path

from sqlmodel import Session

from matchweek.errors import MatchweekError, NotPublishedError, UnreachableError, UnreadableError
from matchweek.football.claims.revising import names_in
from matchweek.football.competitions import Competition
from matchweek.football.records import Problem, Round, Source, Status
from matchweek.sources.document import Document, Wanted
from matchweek.sources.files import bytes_of
from matchweek.sources.http import Answer, Downloader, Validators
from matchweek.sources.providers.interface import Provider
from matchweek.sources.providers.registry import PROVIDERS
from matchweek.store import journal, notes
from matchweek.store.journal import DownloadRow
from matchweek.tracker.ingest import own_sheets
from matchweek.tracker.ingest.intake import refuse_another_cup, take_in
from matchweek.tracker.runtime.clock import ClockCheck, WrongClockError
from matchweek.tracker.runtime.home import Home
from matchweek.tracker.runtime.progress import with_progress
from matchweek.tracker.runtime.providers import (
    DownloadRows,
    files_wanted,
    is_old,
    is_secondary,
    switched_on,
)

log = logging.getLogger(__name__)

# An old season that is missing or short may yet appear, but is not worth asking for on every pass.
RECHECK_OLD_SEASONS = dt.timedelta(days=30)
FAILURES_IN_A_ROW = 3

StandIn = Callable[[str], bytes]  # gives a file's content by its path, in place of a download


@dataclass
class FetchResult:
    """The outcome of fetching one source's files."""

    outcomes: Counter[str] = field(default_factory=Counter)
    changed: int = 0
    set_aside: list[Problem] = field(default_factory=list)
    # These three are about current files that are not secondary: it is no failure if any other has to wait.
    delivered: bool = False
    refused: bool = False
    outage: str | None = None  # why a file could not be downloaded


def fetch(
    home: Home, stand_ins: Mapping[Source, StandIn] | None = None, clock: ClockCheck | None = None
) -> dict[Source, FetchResult]:
    """Fetch over HTTP from each source that is switched on, or else only from the stand-ins.

    Raises WrongClockError, with no download stored, if the sources' answers show that the clock is wrong.
    """
    clock = clock or ClockCheck(home)
    results, disagreeing = {}, {}
    with home.read() as session:
        known = journal.downloads(session)

    def fetch_from(provider: Provider) -> None:
        due = _files_due(home, provider, known)
        if not due:
            return
        if provider.terms and not stand_ins and not any(source == provider.source for source, _ in known):
            log.info(
                "Terms of %s: %s. To switch it off, set enabled = false under [sources.%s] in %s",
                *(provider.source, provider.terms, provider.section, home.settings_file),
            )
        client = _Client(home, provider, clock, stand_ins[provider.source] if stand_ins else None)
        results[provider.source] = _fetch_files(home, provider, client, due, known)

    providers = [provider for provider in PROVIDERS if provider.source in stand_ins] if stand_ins else switched_on(home)
    for provider in providers:
        try:
            fetch_from(provider)
        except WrongClockError as error:
            disagreeing[provider] = error
    for provider, disagreement in disagreeing.items():
        if not clock.confirmed:
            raise disagreement
        fetch_from(provider)  # another source confirmed our clock, so this source's clock is the wrong one
    return results


def fetch_sheet(home: Home, competition: Competition, *, force: bool = False) -> FetchResult:
    """Read one competition's own sheet as a pass would, changed or not. `force` takes a copy that does not fit."""
    provider, file = _sheet_of(home, competition)
    with home.read() as session:
        known = journal.downloads(session).get((file.source, file.path))
    if known:
        known.digest = None
    fetched = FetchResult()
    row = _fetch_file(home, provider, file, known, _Client(home, provider, ClockCheck(home), None), fetched, force)
    fetched.outage = row.error
    return fetched


def sheet_content(home: Home, competition: Competition) -> bytes:
    """Return what a competition's own sheet holds now, and store nothing."""
    provider, file = _sheet_of(home, competition)
    answer, _ = _Client(home, provider, ClockCheck(home), None).download(file, Validators())
    return answer.body or b""


def _sheet_of(home: Home, competition: Competition) -> tuple[Provider, Wanted]:
    provider = next(provider for provider in PROVIDERS if provider.source is Source.SPREADSHEET)
    return provider, next(file for file in files_wanted(home, provider, {}) if file.league is competition)


class _Client:
    """Makes one pass's requests to one source, and counts them against its hourly limit."""

    def __init__(self, home: Home, provider: Provider, clock: ClockCheck, stand_in: StandIn | None) -> None:
        self._home, self._provider, self._clock, self._stand_in = home, provider, clock, stand_in
        self._downloaders: dict[str, Downloader] = {}
        self._searched: dict[str, bytes | MatchweekError] = {}
        # A replay's clock may stand still, so there the limit holds for each pass.
        self._note = f"requests to {provider.source}" if provider.hourly_limit and home.live else None
        earlier = []
        if self._note:
            with home.read() as session:
                earlier = notes.json_note(session, self._note).get("times", [])
        self._requests = [dt.datetime.fromisoformat(text) for text in earlier]

    @property
    def is_spent(self) -> bool:
        """Whether the source's limit allows no more requests for now."""
        limit = self._provider.hourly_limit
        return limit is not None and len(self._last_hour()) >= limit

    def _last_hour(self) -> list[dt.datetime]:
        now = self._home.now()
        return [sent for sent in self._requests if abs(now - sent) < dt.timedelta(hours=1)]

    def save_requests(self, session: Session) -> None:
        if self._note:
            notes.set_json_note(session, self._note, {"times": [sent.isoformat() for sent in self._last_hour()]})

    def download(self, file: Wanted, validators: Validators) -> tuple[Answer, list[Problem]]:
        """The answer for a file, and what was passed over if it had to be searched for."""
        if self._stand_in:
            return Answer(self._stand_in(file.path)), []
        if file.address:
            return self._own_file(file.address, validators), []
        if file.find:
            body, passed_over = file.find(partial(self._get_once, self._downloader(file)))
            return Answer(body), passed_over
        return self._downloader(file)(file.path, validators), []

    def _own_file(self, address: Path | str, validators: Validators) -> Answer:
        """The answer for a file of the user's. Unlike a source's, it is never just "not published yet"."""
        if isinstance(address, Path):
            if not address.is_file():
                raise UnreachableError(f"there is no file {address}")
            return Answer(bytes_of(address))
        try:
            return Downloader(address, 0, None, self._clock.compare, is_one_file=True)("", validators)
        except NotPublishedError as error:
            raise UnreachableError(f"its address is {error}") from None

    def _get_once(self, downloader: Downloader, path: str) -> bytes:
        """The content of a path. Searches share an index, so its answer or error is kept for the pass."""
        if path not in self._searched:
            try:
                self._searched[path] = downloader(path, Validators()).body or b""
            except (NotPublishedError, UnreachableError, UnreadableError) as error:
                self._searched[path] = error
        answer = self._searched[path]
        if isinstance(answer, MatchweekError):
            raise answer
        return answer

    def _downloader(self, file: Wanted) -> Downloader:
        url, sources = _url(self._home, self._provider, file), self._home.settings.sources
        if url not in self._downloaders:
            settings = self._provider.settings_in(sources)
            token = self._provider.token(sources) if self._provider.token else None
            self._downloaders[url] = Downloader(url, settings.pause_seconds, token, self._clock.compare, self._count)
        return self._downloaders[url]

    def _count(self) -> None:
        self._requests.append(self._home.now())


def _url(home: Home, provider: Provider, file: Wanted) -> str:
    return str(file.address or getattr(provider.settings_in(home.settings.sources), file.url_setting))


def backlog(home: Home, provider: Provider, known: DownloadRows) -> list[Wanted]:
    """The past seasons' files that are due, newest first."""
    now = home.now()
    # "Not published" from a source that has never delivered a file of that kind says nothing about the file.
    delivers = {
        is_secondary(home, home.catalogue.get(row.league or ""))
        for row in known.values()
        if row.source == provider.source and row.succeeded_at
    }

    def is_due(file: Wanted) -> bool:
        row = known.get((file.source, file.path))
        if file.archive and row and row.final and row.scope != _scope(home, provider, file):
            return True
        return is_secondary(home, file.league) not in delivers or _is_due(file, row, now)

    return [file for file in files_wanted(home, provider, known) if is_old(file, now) and is_due(file)]


def _files_due(home: Home, provider: Provider, known: DownloadRows) -> list[Wanted]:
    """The current files and then the backlog, each with the home's own leagues first."""
    now = home.now()
    current = [file for file in files_wanted(home, provider, known) if not is_old(file, now)]
    if provider.hourly_limit:  # the limit may have cut the last pass short, so those that have waited longest lead
        asked = {path: row.checked_at.timestamp() for (source, path), row in known.items() if source == provider.source}
        current.sort(key=lambda file: asked.get(file.path, 0))

    def order(file: Wanted) -> tuple[bool, bool, bool]:
        is_past = is_old(file, now)
        # This season's qualifiers are the past files that are least likely to be published yet.
        is_recent = file.league is not None and file.season == file.league.season_of(home.today())
        return is_past, is_secondary(home, file.league), is_past and is_recent

    return sorted([*current, *backlog(home, provider, known)], key=order)


def _is_due(file: Wanted, row: DownloadRow | None, now: dt.datetime) -> bool:
    """Whether to ask for a past season's file."""
    if row is None or not is_old(file, row.checked_at) or row.checked_at > now:
        return True
    interrupted = row.outcome == "unreachable" or (row.outcome != "ok" and row.succeeded_at is not None)
    return not row.final and (interrupted or now - row.checked_at >= RECHECK_OLD_SEASONS)


def has_failed(row: DownloadRow) -> bool:
    """Whether the latest attempt went wrong. A file that is missing is "not published yet" only if it never was."""
    return row.outcome in ("unreachable", "refused") or (row.outcome == "missing" and row.succeeded_at is not None)


def _fetch_files(
    home: Home, provider: Provider, client: _Client, due: Sequence[Wanted], known: dict[tuple[str, str], DownloadRow]
) -> FetchResult:
    """Download a source's files in turn, and put each attempt in `known`."""
    source, fetched = provider.source, FetchResult()
    failures: Counter[tuple[str, bool]] = Counter()  # in a row, by address and by whether the files are secondary
    for file in with_progress(due, f"Fetching {source}"):
        if client.is_spent:
            log.info("%s allows no more requests this hour, so its other files are left until later", source)
            break
        secondary = is_secondary(home, file.league)
        kind = file.url_setting, secondary
        if FAILURES_IN_A_ROW in (failures[kind], failures[file.url_setting, False]):
            continue
        before = known.get((file.source, file.path))
        row = known[file.source, file.path] = _fetch_file(home, provider, file, before, client, fetched)
        fetched.outcomes[row.outcome] += 1
        if file.address:  # each is kept in a place of its own, and nothing can stand in for it
            fetched.delivered |= row.outcome == "ok"
            if row.error:
                fetched.outage = f"the sheet of {file.path} was not used: {row.error}"
            continue
        if row.outcome == "refused":
            log.warning("%s %s was not used: %s", source, file.path, row.error)
        if not secondary and not is_old(file, home.now()):
            fetched.delivered |= row.outcome == "ok"
            # A cup's search finds only placeholders until the draw has been made.
            fetched.refused |= row.outcome == "refused" and file.league not in home.cups
            if row.outcome != "refused" and has_failed(row):
                fetched.outage = row.error
            elif row.outcome == "missing" and (before is None or before.outcome != "missing"):
                log.info("%s %s: %s", source, file.path, row.error)
        failures[kind] = failures[kind] + 1 if row.outcome == "unreachable" else 0
        if failures[kind] == FAILURES_IN_A_ROW:
            log.info("%s is left until the next pass: %s", f"Part of {source}" if secondary else source, row.error)
    if fetched.outage:
        log.warning("%s: %s", source, fetched.outage)
    if fetched.outcomes["ok"]:
        count = len(fetched.set_aside)
        aside = f"; {count} entries set aside, see `matchweek status --all`" if count else ""
        log.info("%s: %d files fetched, %d with news%s", source, fetched.outcomes["ok"], fetched.changed, aside)
    return fetched


def _fetch_file(
    home: Home,
    provider: Provider,
    file: Wanted,
    known: DownloadRow | None,
    client: _Client,
    fetched: FetchResult,
    force: bool = False,
) -> DownloadRow:
    """Download one file, store its claims if it has changed, and record and return the attempt."""
    now = home.now()
    league = file.league.id if file.league else None
    row = DownloadRow(
        source=file.source, path=file.path, league=league, season=file.season, checked_at=now, outcome="ok"
    )
    if known:
        row.sqlmodel_update(known.model_dump(exclude={"checked_at", "outcome", "error", "final"}))
    scope = _scope(home, provider, file)
    # A past season is read in any case, to see whether it is complete.
    may_skip = row.digest is not None and row.scope == scope and not is_old(file, now)
    document = None
    try:
        (body, validators), passed_over = client.download(file, _validators(row, now) if may_skip else Validators())
        if body is not None:
            digest = hashlib.sha256(body + "".join(map(str, passed_over)).encode()).hexdigest()
            if not may_skip or digest != row.digest:
                document = (
                    own_sheets.read(home, file, body, force=force) if file.address else _read(home, file, body, row)
                )
                document.problems += passed_over
            row.digest, row.scope = digest, scope
            row.etag, row.last_modified = validators
        row.succeeded_at = now
    except NotPublishedError as error:
        row.outcome, row.error = "missing", f"no longer there: {error}" if row.succeeded_at else str(error)
    except UnreachableError as error:
        row.outcome, row.error = "unreachable", str(error)
    except UnreadableError as error:
        row.outcome, row.error = "refused", str(error)

    with home.transaction() as session:
        if document is not None:
            take = own_sheets.take_in if file.address else take_in
            fetched.changed += bool(take(session, home, document))
            fetched.set_aside += document.problems
            journal.replace_problems(session, f"{file.source} {file.path}", league, file.season, document.problems)
            if document.read_again:
                row.digest, row.etag, row.last_modified, row.final = None, None, None, False
        journal.save_download(session, row)
        client.save_requests(session)
    return row


def _scope(home: Home, provider: Provider, file: Wanted) -> str:
    """Hash of the settings under which a file is read. If they change, even an unchanged file is read again."""
    first_season = home.first_season(file.league) if file.league else home.settings.first_season
    leagues = [] if file.league else [league.id for league in _kept(home, file)]
    facts = repr(file.archive or (_url(home, provider, file), first_season, leagues)) + file.read_with
    return hashlib.sha256(facts.encode()).hexdigest()


def _kept(home: Home, file: Wanted) -> list[Competition]:
    """The competitions whose matches are taken from a file. A fixture list is read for the home's own leagues."""
    return [competition for competition in home.fetched if file.league or not is_secondary(home, competition)]


def _validators(row: DownloadRow, now: dt.datetime) -> Validators:
    """The ETag and date for a conditional request.

    A server answers "not modified" to a date also when the file was replaced by one with an earlier time stamp,
    so each day's first request goes without the date.
    """
    same_day = row.succeeded_at is not None and row.succeeded_at.date() == now.date()
    return Validators(row.etag, row.last_modified if same_day else None)


def _read(home: Home, file: Wanted, body: bytes, row: DownloadRow) -> Document:
    """Parse a file, keeping the leagues and seasons in the settings. Sets `last_day` and `final` in `row`."""
    document = file.read(body)
    last_day = max((claim.date for claim in chain.from_iterable(document.claims.values())), default=None)
    first_seasons = {competition.id: home.first_season(competition) for competition in _kept(home, file)}
    if not file.archive:
        document.claims = {
            listing: claims
            for listing, claims in document.claims.items()
            if listing.league in first_seasons and listing.season >= first_seasons[listing.league]
        }
    if file.league and not document.claims:
        raise UnreadableError("it lists no match")
    refuse_another_cup(home, document, row.succeeded_at)
    row.last_day, row.final = last_day, is_old(file, home.now()) and (bool(file.archive) or _is_full(home, document))
    return document


def _is_full(home: Home, document: Document) -> bool:
    """Whether the file's main season is complete, so that it need not be downloaded again."""
    main = max(document.claims, key=lambda listing: len(document.claims[listing]))
    claims, competition = document.claims[main], home.catalogue[main.league]
    if competition.is_international:
        last_round = Round.QUALIFYING_PLAYOFF if competition.qualifies_for else Round.FINAL
        is_settled = all(claim.has_result or claim.status is Status.CANCELLED for claim in claims)
        return document.whole and is_settled and any(claim.details.round is last_round for claim in claims)
    rules = home.regulations.rules(main.league, main.season)
    settled = sum(claim.has_result or claim.status is Status.CANCELLED for claim in claims)
    clubs = min(rules.clubs, len(names_in(claims)))
    return rules.curtailed or rules.is_played_out(clubs, settled, closed=True)
