"""Telling whether anything that the site shows has changed.

The site shows the moment of the last change, and says so. It therefore depends only on what is stored: a day without
news changes no page, and rendering it from nothing gives the same files.
"""

import datetime as dt
import hashlib
from collections.abc import Sequence
from typing import NamedTuple

from sqlmodel import Session

from matchweek.dependencies import SITE
from matchweek.football.competitions import Competition
from matchweek.store import clubs, matches, notes, overview, published, season_stamps
from matchweek.store.database import StorageError
from matchweek.store.derived import uefa_outlook
from matchweek.store.record.issues import IssueEntry
from matchweek.tracker.evaluate.backtest_summary import SUMMARY_FILE
from matchweek.tracker.forecast.forecasts import WEEK, coming_fixtures
from matchweek.tracker.publish.approval.approved import have_words_expired
from matchweek.tracker.publish.owner import logo_stamp, translations_stamp
from matchweek.tracker.publish.report_contents import changes_since, reported_leagues
from matchweek.tracker.publish.source_credits import source_credits
from matchweek.tracker.query import lookup
from matchweek.tracker.query.freshness import freshness, unconfirmed
from matchweek.tracker.query.table_checks import source_notes
from matchweek.tracker.runtime.home import Home
from matchweek.tracker.seasons.standings import ending_at, load_season

NOTE = "site version"


class SiteVersion(NamedTuple):
    """What a site is rendered from."""

    digest: str  # of all but the issues
    issues: str  # apart, since one is published from the very contents that the site then shows
    as_of: dt.datetime  # when either last changed

    @property
    def name(self) -> str:
        return f"{self.digest} {self.issues} {self.as_of.isoformat()}"


def current_version(session: Session, home: Home, entries: Sequence[IssueEntry], now: dt.datetime) -> SiteVersion:
    """Return the version that the site should have: the saved one, unless something has changed since."""
    version = SiteVersion(contents_digest(session, home, now), issues_stamp(entries, now), now)
    saved = saved_version(session)
    if saved and saved.as_of <= now and saved._replace(as_of=now) == version:
        return saved
    return version


def saved_version(session: Session) -> SiteVersion | None:
    """Return the version that was last rendered, if any was."""
    fields = notes.json_note(session, NOTE)
    if not fields:
        return None
    return SiteVersion(fields["digest"], fields["issues"], dt.datetime.fromisoformat(fields["as_of"]))


def save_version(session: Session, version: SiteVersion) -> None:
    notes.set_json_note(session, NOTE, version._asdict() | {"as_of": version.as_of.isoformat()})


def issues_stamp(entries: Sequence[IssueEntry], now: dt.datetime) -> str:
    """Return a value that changes when an issue is stored or removed, or the clock of a replay passes one."""
    return _hash([(entry.week, entry.published_at, entry.published_at <= now) for entry in entries])


def contents_digest(session: Session, home: Home, now: dt.datetime) -> str:
    """Return a hash of what the site shows. The clock is in it only through what it decides."""
    summary_file = home.path / SUMMARY_FILE
    of_the_home = [
        SITE.fingerprint(),
        home.settings.model_dump(exclude={"email", "sources", "heartbeat_url"}),
        home.live,
        logo_stamp(home),
        translations_stamp(home),
        summary_file.exists() and summary_file.read_bytes(),
    ]
    stored = [
        [league.id for league in reported_leagues(session, home)],
        overview.stamp(session),
        season_stamps.of_all(session),
        overview.ratings_stamp(session),
        overview.ranking_stamp(session),
        uefa_outlook.stamp(session),
        source_credits(session, home),
        clubs.details(session),
        published.taken_stamp(session),
        notes.note(session, notes.PLAYER_DATA),
    ]
    by_the_clock = [
        changes_since(home, now),
        overview.latest_result_time(session, now),
        [competition.season_of(competition.day(now)) for competition in home.catalogue.values()],
        have_words_expired(session, home),
    ]
    shown = [_of_competition(session, home, league, now) for league in lookup.followed_with_cups(session, home)]
    return _hash([of_the_home, stored, by_the_clock, shown])


def _of_competition(session: Session, home: Home, league: Competition, now: dt.datetime) -> list[object]:
    """Return what can change a league's or a cup's pages."""
    season = matches.season_on(session, league, league.day(now)) or 0
    return [
        league.id,
        overview.matches_stamp(session, league.id, season, now, now + dt.timedelta(days=WEEK)),
        [match.id for match in coming_fixtures(session, [league], now)],
        freshness(session, home, league)._replace(next_fixture=None),  # which only `status` gives
        sorted(unconfirmed(session, home, league, [season])),
        _of_table(session, home, league, season, now),
    ]


def _of_table(session: Session, home: Home, league: Competition, number: int, now: dt.datetime) -> object:
    """Return what a day can change of a table without a result, as when a ruling takes effect or a doubt has lasted."""
    try:
        season = load_season(session, home, league, number)
        ending = ending_at(session, season, now, now)
        state = ending.state
        return (
            (state.table(), state.finished, state.is_list_open, state.missing, state.title_revoked),
            (ending.moves, ending.open_ties, sorted(ending.from_marks)),
            source_notes(session, season, now, clubs.names(session, season.clubs)),
        )
    except StorageError:
        raise
    except Exception as error:  # gathering the contents reports it, and leaves out only this competition
        return str(error)


def _hash(inputs: object) -> str:
    return hashlib.sha256(repr(inputs).encode()).hexdigest()
