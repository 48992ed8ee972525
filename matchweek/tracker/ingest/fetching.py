"""The first step of a pass: download what may have changed."""

import datetime as dt
import hashlib
import logging
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from matchweek.errors import NotPublishedError, UnreachableError, UnreadableError
from matchweek.football.records import Source, Status
from matchweek.settings import SourceSettings
from matchweek.sources.document import Document, Wanted
from matchweek.sources.http import Answer, Downloader, Validators
from matchweek.store import journal
from matchweek.store.journal import DownloadRow
from matchweek.tracker.ingest.intake import take_in
from matchweek.tracker.runtime.clock import ClockCheck, WrongClockError
from matchweek.tracker.runtime.home import Home
from matchweek.tracker.runtime.progress import with_progress
from matchweek.tracker.runtime.providers import PROVIDERS, DownloadRows, Provider, files_wanted, is_old, switched_on

log = logging.getLogger(__name__)

# An old season that is missing or short may yet appear, but is not worth asking for on every pass.
RECHECK_OLD_SEASONS = dt.timedelta(days=30)
FAILURES_IN_A_ROW = 3
# A failed pass is tried again after 15 and 45 minutes, and each time asks for the current files.
PASSES_IN_AN_HOUR = 3

Download = Callable[[str, Validators], Answer]
StandIn = Callable[[str], bytes]  # gives a file's content by its path, in place of a download


@dataclass
class FetchResult:
    """The outcome of fetching one source's files."""

    outcomes: Counter[str] = field(default_factory=Counter)
    changed: int = 0
    set_aside: int = 0
    # These three are about current files only: it is no failure if a past season's file has to wait.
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

    def fetch_from(provider: Provider) -> None:
        with home.read() as session:
            known = journal.downloads(session)
        if not stand_ins and not any(source == provider.source for source, _ in known):
            log.info(
                "Terms of %s: %s. To switch it off, set enabled = false under [sources.%s] in %s",
                *(provider.source, provider.terms, provider.section, home.settings_file),
            )
        if due := _files_due(home, provider, known):
            download = (
                _stand_in_download(stand_ins[provider.source]) if stand_ins else _downloader(home, provider, clock)
            )
            results[provider.source] = _fetch_files(home, provider, download, due, known)

    for provider in [each for each in PROVIDERS if each.source in stand_ins] if stand_ins else switched_on(home):
        try:
            fetch_from(provider)
        except WrongClockError as error:
            disagreeing[provider] = error
    for provider, disagreement in disagreeing.items():
        if not clock.confirmed:
            raise disagreement
        fetch_from(provider)  # another source confirmed our clock, so this source's clock is the wrong one
    return results


def _stand_in_download(stand_in: StandIn) -> Download:
    return lambda path, _: Answer(stand_in(path))


def _downloader(home: Home, provider: Provider, clock: ClockCheck) -> Downloader:
    settings: SourceSettings = getattr(home.settings.sources, provider.section)
    token = home.settings.sources.football_data_org.secret() if provider.source is Source.FOOTBALL_DATA_ORG else None
    return Downloader(settings.url, settings.pause_seconds, token, clock.compare)


def backlog(home: Home, provider: Provider, known: DownloadRows) -> list[Wanted]:
    """The past seasons' files that are due, newest first."""
    now = home.now()
    old = [file for file in files_wanted(home, provider, known) if is_old(file, now)]
    # "Not published" from a source that has never delivered anything says nothing about the file.
    if not any(row.succeeded_at for row in known.values() if row.source == provider.source):
        return old
    return [file for file in old if _is_due(file, known.get((file.source, file.path)), now)]


def _files_due(home: Home, provider: Provider, known: DownloadRows) -> list[Wanted]:
    """The current files, and as much of the backlog as the source's limit leaves room for."""
    now = home.now()
    files = files_wanted(home, provider, known)
    current, old = [file for file in files if not is_old(file, now)], backlog(home, provider, known)
    if provider.hourly_limit is None:
        return current + old
    current_paths = {file.path for file in current}
    # A replay's clock may stand still, so there the limit holds for each pass.
    spent = home.live * sum(
        row.source == provider.source
        and row.path not in current_paths
        and abs(now - row.checked_at) < dt.timedelta(hours=1)
        for row in known.values()
    )
    return current + old[: max(0, provider.hourly_limit - PASSES_IN_AN_HOUR * len(current) - spent)]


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
    home: Home, provider: Provider, download: Download, due: Sequence[Wanted], known: DownloadRows
) -> FetchResult:
    source, fetched = provider.source, FetchResult()
    failures = 0
    for file in with_progress(due, f"Fetching {source}"):
        before = known.get((file.source, file.path))
        row = _fetch_file(home, provider, file, before, download, fetched)
        fetched.outcomes[row.outcome] += 1
        if row.outcome == "refused":
            log.warning("%s %s was not used: %s", source, file.path, row.error)
        if not is_old(file, home.now()):
            fetched.delivered |= row.outcome == "ok"
            fetched.refused |= row.outcome == "refused"
            if row.outcome != "refused" and has_failed(row):
                fetched.outage = row.error
            elif row.outcome == "missing" and (before is None or before.outcome != "missing"):
                log.info("%s %s: %s", source, file.path, row.error)
        failures = failures + 1 if row.outcome == "unreachable" else 0
        if failures == FAILURES_IN_A_ROW:
            log.info("%s is left until the next pass: %s", source, row.error)
            break
    if fetched.outage:
        log.warning("%s: %s", source, fetched.outage)
    if fetched.outcomes["ok"]:
        aside = f"; {fetched.set_aside} entries set aside, see `matchweek status --all`" if fetched.set_aside else ""
        log.info("%s: %d files fetched, %d with news%s", source, fetched.outcomes["ok"], fetched.changed, aside)
    return fetched


def _fetch_file(
    home: Home, provider: Provider, file: Wanted, known: DownloadRow | None, download: Download, fetched: FetchResult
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
        body, validators = download(file.path, _validators(row, now) if may_skip else Validators())
        if body is not None:
            digest = hashlib.sha256(body).hexdigest()
            if not may_skip or digest != row.digest:
                document = _read(home, file, body, row)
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
            fetched.changed += bool(take_in(session, home, document))
            fetched.set_aside += len(document.problems)
            journal.replace_problems(session, f"{file.source} {file.path}", league, file.season, document.problems)
            if document.read_again:
                row.digest, row.etag, row.last_modified, row.final = None, None, None, False
        journal.save_download(session, row)
    return row


def _scope(home: Home, provider: Provider, file: Wanted) -> str:
    """Hash of the settings under which a file is read. If they change, even an unchanged file is read again."""
    url = getattr(home.settings.sources, provider.section).url
    facts = (url, home.settings.first_season, [] if file.league else [each.id for each in home.fetched])
    return hashlib.sha256(repr(facts).encode()).hexdigest()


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
    last_day = max((claim.date for claims in document.claims.values() for claim in claims), default=None)
    leagues = {league.id for league in home.fetched}
    document.claims = {
        listing: claims
        for listing, claims in document.claims.items()
        if listing.league in leagues and listing.season >= home.settings.first_season
    }
    if file.league and not document.claims:
        raise UnreadableError("it lists no match")
    row.last_day, row.final = last_day, is_old(file, home.now()) and _is_full(home, document)
    return document


def _is_full(home: Home, document: Document) -> bool:
    """Whether the file's main season is complete, so that it need not be downloaded again."""
    listing = max(document.claims, key=lambda each: len(document.claims[each]))
    claims = document.claims[listing]
    rules = home.regulations.rules(listing.league, listing.season)
    settled = sum(claim.has_result or claim.status is Status.CANCELLED for claim in claims)
    clubs = min(rules.clubs, len({name for claim in claims for name in (claim.home, claim.away)}))
    return rules.curtailed or rules.is_played_out(clubs, settled, closed=True)
