"""Reading the report's contents from the database."""

import datetime as dt
import json
import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

from sqlmodel import Session

from matchweek.errors import MatchweekError, UsageError, WrongSettingError
from matchweek.football.competitions import Competition, leagues_among
from matchweek.football.freshness.leagues import Condition
from matchweek.language import N_, _, ngettext
from matchweek.predictor.evaluation.baselines import AVERAGE_ODDS
from matchweek.predictor.evaluation.scoring import Bin
from matchweek.predictor.forecast import Level
from matchweek.report.contents.issue import (
    AbsentCup,
    ForecasterScore,
    MissingLeague,
    ReportContents,
    TrackRecord,
)
from matchweek.report.site.languages import SiteLanguages
from matchweek.report.text.freshness_wording import warning
from matchweek.report.text.wording import full_date, listed, not_published, number, seasons_spanned, sentences
from matchweek.store import journal, matches
from matchweek.store.database import StorageError
from matchweek.tracker.evaluate.backtest_summary import SUMMARY_FILE
from matchweek.tracker.evaluate.record_by_season import whole_record
from matchweek.tracker.publish import club_directory
from matchweek.tracker.publish.extra_places import extra_places
from matchweek.tracker.publish.history.reader import add_history
from matchweek.tracker.publish.league_sections import SectionBuilder, join_entries
from matchweek.tracker.publish.owner import load_branding
from matchweek.tracker.publish.source_credits import source_credits
from matchweek.tracker.query import lookup
from matchweek.tracker.query.freshness import freshness
from matchweek.tracker.query.queries import members
from matchweek.tracker.runtime import second_core
from matchweek.tracker.runtime.home import Home

log = logging.getLogger(__name__)

# What the model saw at each level of input, in the track record page's words.
BACKTEST_INPUTS = {
    "results": N_("The model saw earlier scores only."),
    "history": N_("The model saw earlier scores, shots and odds, but not the match’s own odds."),
    "market": N_("The model saw the match’s own pre-match odds where there were any."),
}
# Changes are measured from the latest issue that is at least this old, so that they always cover a weekend.
SHORTEST_SPAN = dt.timedelta(days=4)


def reported_leagues(session: Session, home: Home) -> list[Competition]:
    """The leagues to report on: those with stored matches, and followed ones whose downloads have brought none."""
    asked = journal.leagues_asked_for(session)
    stored = leagues_among(lookup.followed_leagues(session, home))
    return list(dict.fromkeys([*stored, *(league for league in home.followed if league.id in asked)]))


def changes_since(home: Home, now: dt.datetime, *, looks_back: bool = False) -> dt.datetime:
    """The due time of the main issue that a report measures changes from. A look back measures from the latest."""
    return home.settings.report.latest_slot(now if looks_back else now - SHORTEST_SPAN, home.settings.timezone)


def find_favourite(session: Session, home: Home, name: str) -> int:
    """The id of the club with a name. The leagues shown are searched first, so a namesake abroad does not matter."""
    shown = reported_leagues(session, home)
    if home.uefa_cups:  # then a cup's club comes before an own league's
        shown = [league for league in shown if league.scale]
    leagues = [league.id for league in shown]
    return lookup.find_club(session, home.catalogue, name, leagues, or_elsewhere=bool(home.uefa_cups)).id


def find_favourites(session: Session, home: Home) -> tuple[dict[int, str], list[str]]:
    """The favourites' names from the settings, by club id, and an error message for each that matches no club."""
    found, unknown = {}, []
    for name in home.settings.report.favourites:
        try:
            found[find_favourite(session, home, name)] = name
        except UsageError as error:
            unknown.append(str(error))
    return found, unknown


def clubs_shown(session: Session, home: Home) -> set[int]:
    """The ids of the clubs that play in a followed league or cup this season."""
    shown: set[int] = set()
    for league in lookup.followed_with_cups(session, home):
        season = matches.season_on(session, league, league.day(home.now()))
        if season is not None:
            shown.update(members(lookup.season_matches(session, league, season, home.now())))
    return shown


def build_contents(
    session: Session, home: Home, now: dt.datetime, *, with_comparisons: bool = False, looks_back: bool = False
) -> tuple[ReportContents, list[str]]:
    """The report's contents, and an error message for each league that a failure kept out of it.

    The comparisons of every two clubs take a second, and only the site needs them. With them, the caller
    must hold the write lock.
    """
    zone, since = home.settings.timezone, changes_since(home, now, looks_back=looks_back)
    favourites, unknown = find_favourites(session, home)
    for cause in unknown:
        log.warning("A favourite is left out of the report: %s", cause)
    builder = SectionBuilder(session, home, now, since, favourites)
    sections, missing_leagues, absent_cups, failures = [], [], [], []
    for league in (*reported_leagues(session, home), *home.cups):
        try:
            state = freshness(session, home, league)
            if state.condition is Condition.NOT_PUBLISHED:
                absent_cups.append(AbsentCup(league, not_published(league, league.day(now))))
            elif state.season is None:
                missing_leagues.append(MissingLeague(league, warning(state, zone) or ""))
            else:
                sections.append(builder.section(state))
        except StorageError:
            raise
        except Exception as error:
            if not isinstance(error, MatchweekError):
                log.exception("%s could not be gathered", league.id)
            # The cause may name files or settings, which a public page should not.
            notice = _("It is left out because of a fault, which `matchweek status` explains.")
            missing_leagues.append(MissingLeague(league, notice))
            failures.append(f"{league.id}: {error}")
    join_entries(sections)
    sections.sort(key=lambda section: not any(club.favourite for club in section.clubs))
    contents = ReportContents(
        now.astimezone(zone), zone, home.live, since.astimezone(zone).date(), sections, missing_leagues, absent_cups
    )
    contents.looks_back = looks_back
    contents.ranking = builder.ratings.ranking({club.id: club.page for club in contents.clubs}, favourites)
    contents.directory = club_directory.directory(session, home, builder.ratings, contents.clubs)
    if with_comparisons:
        compare = partial(club_directory.comparisons, session, home, builder.ratings, contents)
        with second_core.started(home, compare) as comparisons:
            with _failing_alone("the pages about the past", failures):
                add_history(session, home, contents)
            with _failing_alone("comparisons of clubs", failures):
                contents.comparisons = comparisons()
    try:
        contents.extra_places = extra_places(session, home, sections, now)
    except WrongSettingError as error:
        failures.append(f"the extra Champions League places: {error}")
    contents.has_cup_data = any(cup.is_international for cup in lookup.stored_leagues(session, home.catalogue))
    for club in favourites.keys() - {club.id for club in contents.clubs}:
        log.warning("The favourite %s plays in none of the leagues and cups shown", favourites[club])
    if not contents.invented:
        contents.credits = source_credits(session, home)
    contents.url, contents.branding = home.settings.report.url, load_branding(home)
    contents.languages = SiteLanguages(home.language_codes)
    contents.record, contents.backtest = _live_record(session, home, now), _backtest(home)
    return contents, failures


@contextmanager
def _failing_alone(part: str, failures: list[str]) -> Iterator[None]:
    """Add an error in gathering a part of the site to `failures`, so that the rest is still rendered."""
    try:
        yield
    except StorageError:
        raise
    except Exception as error:
        log.exception("Gathering %s failed", part)
        failures.append(f"{part}: {error}")


def _scores(records: Iterable[Mapping[str, Any]]) -> list[ForecasterScore]:
    """Each forecaster's overall score, leaving out the rows for single leagues and seasons."""
    overall = (row for row in records if row["league"] is None and row["season"] is None)
    return [ForecasterScore(**{name: row[name] for name in ForecasterScore._fields}) for row in overall]


def _bins(records: Iterable[Mapping[str, Any]]) -> list[Bin]:
    return [Bin(row["p_forecast"], row["p_observed"], row["forecasts"]) for row in records]


def _live_record(session: Session, home: Home, now: dt.datetime) -> TrackRecord | None:
    """The track record of forecasts published before kick-off, or None until one has a result."""
    record = whole_record(session, home.catalogue, now)
    if record is None:
        return None
    days, card = record
    scope = ngettext(
        "%(num)s match from %(first)s to %(last)s.",
        "%(num)s matches from %(first)s to %(last)s.",
        len(days),
        num=number(len(days)),
        first=full_date(days[0]),
        last=full_date(days[-1]),
    )
    return TrackRecord(
        scope,
        _scores(card.overall_scores().records()),
        _bins(card.calibration().records()),
        _bins(card.calibration(AVERAGE_ODDS).records()),
    )


def _backtest(home: Home) -> TrackRecord | None:
    """The track record in the backtest's summary file, or None if the file is missing or unreadable."""
    path = home.path / SUMMARY_FILE
    if not path.exists():
        return None
    try:
        summary = json.loads(path.read_bytes())
        leagues = [home.catalogue[league] for league in summary["leagues"]]
        scores = _scores(summary["scores"])
        inputs = BACKTEST_INPUTS[summary["level"]]
        scope = sentences(_backtest_scope(scores[0].matches, leagues, summary["seasons"]), _(inputs))
        bins = _bins(summary["calibration"]), _bins(summary["bookmakers_calibration"])
        return TrackRecord(scope, scores, *bins, without_odds=summary["level"] != Level.MARKET)
    except (OSError, ValueError, LookupError, TypeError):
        log.warning("%s cannot be read, so the site has no backtest; the next pass writes it anew", path)
        return None


def _backtest_scope(count: int, leagues: Sequence[Competition], seasons: Sequence[int]) -> str:
    """A sentence on which matches a backtest scored."""
    first, last = leagues[0].season_label(min(seasons)), leagues[0].season_label(max(seasons))
    return ngettext(
        "%(num)s match of %(seasons)s: %(competitions)s.",
        "%(num)s matches of %(seasons)s: %(competitions)s.",
        count,
        num=number(count),
        seasons=seasons_spanned(first, last),
        competitions=listed([league.name for league in leagues]),
    )
