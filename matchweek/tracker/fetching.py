"""The first step of a pass: download what may have changed."""

import datetime as dt
import hashlib
import logging
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from matchweek.errors import NotPublishedError, UnreachableError, UnreadableError
from matchweek.football.leagues import League
from matchweek.football.records import Source, Status
from matchweek.settings import SourceSettings
from matchweek.sources import football_data_org, football_data_uk, openfootball
from matchweek.sources.document import Document, Wanted
from matchweek.sources.http import Downloader
from matchweek.store import journal
from matchweek.store.journal import DownloadRow
from matchweek.tracker.home import Home
from matchweek.tracker.intake import take_in
from matchweek.tracker.progress import with_progress

log = logging.getLogger(__name__)

# Late corrections to a season have come in by then.
SETTLING = dt.timedelta(days=30)
# An old season that is missing or short may yet appear, but is not worth asking for on every pass.
RECHECK_OLD_SEASONS = dt.timedelta(days=30)
# Some seasons lack a match or two for good.
FULL_SEASON = 0.95
FAILURES_IN_A_ROW = 3

Download = Callable[[str], bytes]


class Provider(NamedTuple):
    source: Source
    section: str  # of the settings
    terms: str
    wanted: Callable[[Sequence[League], dict[str, range], dt.date], Iterator[Wanted]]


PROVIDERS = (
    Provider(Source.FOOTBALL_DATA_UK, "football_data_uk", football_data_uk.TERMS, football_data_uk.wanted),
    Provider(Source.OPENFOOTBALL, "openfootball", openfootball.TERMS, openfootball.wanted),
    Provider(Source.FOOTBALL_DATA_ORG, "football_data_org", football_data_org.TERMS, football_data_org.wanted),
)


@dataclass
class Fetched:
    """What became of one source's files."""

    outcomes: Counter[str] = field(default_factory=Counter)
    changed: int = 0
    set_aside: int = 0
    unreachable: str | None = None


def switched_on(home: Home) -> list[Provider]:
    if all(league.invented for league in home.followed):  # the demo's home stays offline
        return []
    sources = home.settings.sources
    return [
        provider
        for provider in PROVIDERS
        if getattr(sources, provider.section).enabled
        and (provider.source is not Source.FOOTBALL_DATA_ORG or sources.football_data_org.secret())
    ]


def files_wanted(home: Home, provider: Provider) -> list[Wanted]:
    """Newest first, so that an interrupted first download has what matters most."""
    today = home.today()
    seasons = {league.id: range(home.settings.first_season, league.season_of(today) + 1) for league in home.fetched}
    return sorted(provider.wanted(home.fetched, seasons, today), key=lambda file: -(file.season or 9999))


def fetch(home: Home, downloads: Mapping[Source, Download] | None = None) -> dict[Source, Fetched]:
    """Fetch over HTTP from each source that is switched on, or else only from the stand-ins in `downloads`."""
    with home.read() as session:
        known = journal.downloads(session)
    results = {}
    for provider in [each for each in PROVIDERS if each.source in downloads] if downloads else switched_on(home):
        if downloads is None and not any(source == provider.source for source, _ in known):
            log.info(
                "Terms of %s: %s. To switch it off, set enabled = false under [sources.%s] in %s",
                *(provider.source, provider.terms, provider.section, home.settings_file),
            )
        due = [(file, known.get((file.source, file.path))) for file in files_wanted(home, provider)]
        due = [(file, row) for file, row in due if _is_due(file, row, home.now())]
        if due:
            download = downloads[provider.source] if downloads else _downloader(home, provider)
            results[provider.source] = _fetch_from(home, provider.source, download, due)
    return results


def _downloader(home: Home, provider: Provider) -> Downloader:
    settings: SourceSettings = getattr(home.settings.sources, provider.section)
    token = home.settings.sources.football_data_org.secret() if provider.source is Source.FOOTBALL_DATA_ORG else None
    return Downloader(settings.url, settings.pause_seconds, token)


def is_old(file: Wanted, now: dt.datetime) -> bool:
    return bool(file.league and file.season and file.league.day(now) > file.league.last_day(file.season) + SETTLING)


def _is_due(file: Wanted, row: DownloadRow | None, now: dt.datetime) -> bool:
    if row is None or not is_old(file, row.checked_at):
        return True
    return not row.final and (row.outcome == "unreachable" or abs(now - row.checked_at) >= RECHECK_OLD_SEASONS)


def _fetch_from(
    home: Home, source: Source, download: Download, due: Sequence[tuple[Wanted, DownloadRow | None]]
) -> Fetched:
    fetched = Fetched()
    failures = 0
    for file, known in with_progress(due, f"Fetching {source}"):
        row = _fetch_file(home, file, known, download, fetched)
        fetched.outcomes[row.outcome] += 1
        if row.outcome == "unreachable":
            fetched.unreachable = row.error
        elif row.outcome == "refused":
            log.warning("%s %s was not used: %s", source, file.path, row.error)
        elif (
            row.outcome == "missing" and (known is None or known.outcome != "missing") and not is_old(file, home.now())
        ):
            log.info("%s %s: %s", source, file.path, row.error)
        failures = failures + 1 if row.outcome == "unreachable" else 0
        if failures == FAILURES_IN_A_ROW:
            break
    if fetched.unreachable:
        log.warning("%s: %s", source, fetched.unreachable)
    if fetched.outcomes["ok"]:
        aside = f"; {fetched.set_aside} entries set aside, see `matchweek status --all`" if fetched.set_aside else ""
        log.info("%s: %d files fetched, %d with news%s", source, fetched.outcomes["ok"], fetched.changed, aside)
    return fetched


def _fetch_file(
    home: Home, file: Wanted, known: DownloadRow | None, download: Download, fetched: Fetched
) -> DownloadRow:
    now = home.now()
    league = file.league.id if file.league else None
    row = DownloadRow(
        source=file.source, path=file.path, league=league, season=file.season, checked_at=now, outcome="ok"
    )
    if known:
        row.succeeded_at, row.digest = known.succeeded_at, known.digest
    document = None
    try:
        raw = download(file.path)
        # An unchanged file can have news for a league or season that has just been added to the settings.
        scope = [home.settings.first_season, *(() if file.league else (each.id for each in home.fetched))]
        digest = hashlib.sha256(raw + repr(scope).encode()).hexdigest()
        if digest != row.digest or is_old(file, now):
            document = _narrowed(home, file.read(raw))
            if file.league and not document.claims:
                raise UnreadableError("it lists no match")
            row.final = is_old(file, now) and _is_full(home, document)
        row.succeeded_at, row.digest = now, digest
    except NotPublishedError as error:
        row.outcome, row.error = "missing", str(error)
    except UnreachableError as error:
        row.outcome, row.error = "unreachable", str(error)
    except UnreadableError as error:
        row.outcome, row.error, document = "refused", str(error), None

    with home.write() as session:
        if document is not None:
            fetched.changed += bool(take_in(session, home, document))
            fetched.set_aside += len(document.problems)
            journal.replace_problems(session, f"{file.source} {file.path}", league, file.season, document.problems)
        journal.save_download(session, row)
    return row


def _narrowed(home: Home, document: Document) -> Document:
    leagues = {league.id for league in home.fetched}
    document.claims = {
        listing: claims
        for listing, claims in document.claims.items()
        if listing.league in leagues and listing.season >= home.settings.first_season
    }
    return document


def _is_full(home: Home, document: Document) -> bool:
    listing, claims = max(document.claims.items(), key=lambda item: len(item[1]))
    rules = home.regulations.rules(listing.league, listing.season)
    settled = sum(claim.has_result or claim.status is Status.CANCELLED for claim in claims)
    clubs = min(rules.clubs, len({name for claim in claims for name in (claim.home, claim.away)}))
    return rules.curtailed or settled >= FULL_SEASON * rules.regular_rounds(clubs) * clubs / 2
