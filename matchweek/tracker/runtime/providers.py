"""Which sources are switched on, and which of their files a home needs."""

import datetime as dt
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from matchweek.football.competitions import Catalogue, Competition
from matchweek.football.records import Source
from matchweek.sources import football_data_org, football_data_uk, openfootball
from matchweek.sources.document import Wanted
from matchweek.store.journal import DownloadRow
from matchweek.tracker.runtime.home import Home

# This long after a season's end, its files get no more corrections.
CORRECTION_PERIOD = dt.timedelta(days=30)

DownloadRows = Mapping[tuple[str, str], DownloadRow]  # by source and path


class Provider(NamedTuple):
    """A source that is downloaded from, with the function that lists its files."""

    source: Source
    section: str  # its table's name under [sources] in the settings
    terms: str
    wanted: Callable[[Catalogue, Sequence[Competition], dict[str, range], dt.date], Iterator[Wanted]]
    hourly_limit: int | None = None  # the most requests that it allows in an hour


PROVIDERS = (
    Provider(Source.FOOTBALL_DATA_UK, "football_data_uk", football_data_uk.TERMS, football_data_uk.wanted),
    Provider(Source.OPENFOOTBALL, "openfootball", openfootball.TERMS, openfootball.wanted, openfootball.HOURLY_LIMIT),
    Provider(Source.FOOTBALL_DATA_ORG, "football_data_org", football_data_org.TERMS, football_data_org.wanted),
)


def switched_on(home: Home) -> list[Provider]:
    """The sources to download from: those that are enabled, and have a token if they need one."""
    if all(league.invented for league in home.followed):  # the demo's home stays offline
        return []
    sources = home.settings.sources
    return [
        provider
        for provider in PROVIDERS
        if getattr(sources, provider.section).enabled
        and (provider.source is not Source.FOOTBALL_DATA_ORG or sources.football_data_org.secret())
    ]


def files_wanted(home: Home, provider: Provider, known: DownloadRows) -> list[Wanted]:
    """The files that a home needs from a source. The newest are first, in case the download is interrupted."""
    today = home.today()
    seasons = {league.id: range(home.settings.first_season, league.season_of(today) + 1) for league in home.fetched}
    files = sorted(
        provider.wanted(home.catalogue, home.fetched, seasons, today), key=lambda file: -(file.season or 9999)
    )
    if provider.source is Source.OPENFOOTBALL:
        uk_downloads: dict[str | None, list[DownloadRow]] = {}
        for row in known.values():
            if row.source == Source.FOOTBALL_DATA_UK:
                uk_downloads.setdefault(row.league, []).append(row)
        return [file for file in files if not is_old(file, home.now()) or _adds_something(home, file, uk_downloads)]
    return files


def is_old(file: Wanted, now: dt.datetime) -> bool:
    """Whether a file is of a past season, which no longer changes."""
    return bool(
        file.league and file.season and file.league.day(now) > file.league.last_day(file.season) + CORRECTION_PERIOD
    )


def _adds_something(home: Home, file: Wanted, uk_downloads: Mapping[str | None, Sequence[DownloadRow]]) -> bool:
    """Whether openfootball's file of a past season may have anything that football-data.co.uk has not delivered."""
    league, season = file.league, file.season
    assert league and season
    rules = home.regulations.rules(league.id, season)
    awards = season in openfootball.SEASONS_WITH_AWARDS.get(league.openfootball or "", ())
    if awards or rules.curtailed or (league in home.followed and rules.promotion_playoff > 1):
        return True  # only openfootball has play-offs, and says which matches were awarded or cancelled
    return not any(
        row.succeeded_at and season >= league.since if league.extra else row.final and row.season == season
        for row in uk_downloads.get(league.id, ())
    )
