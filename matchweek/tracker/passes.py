"""The pass: one round of fetching, rating, forecasting and publishing.

Every step can safely be repeated. If one fails the later ones still run, unless the database or the clock is at fault.
"""

import datetime as dt
import logging
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from typing import NamedTuple

from matchweek.errors import MatchweekError, UsageError
from matchweek.football.freshness.leagues import Condition, Freshness
from matchweek.football.records import Source
from matchweek.report.text.freshness_wording import warning
from matchweek.sources.http import ping
from matchweek.store import clubs, journal, notes
from matchweek.store.database import LIVE, StorageError
from matchweek.tracker.derive import rankings, rating
from matchweek.tracker.evaluate import backtest_summary
from matchweek.tracker.forecast import forecasts, models
from matchweek.tracker.ingest import fetching
from matchweek.tracker.publish import publishing
from matchweek.tracker.publish.approval.telling import draft_and_tell
from matchweek.tracker.publish.deploying.deployments import deploy_site
from matchweek.tracker.publish.sending import chat, mailing
from matchweek.tracker.query.freshness import freshness, note_suspensions
from matchweek.tracker.runtime import backups, clock, second_core
from matchweek.tracker.runtime.clock import ClockCheck, WrongClockError
from matchweek.tracker.runtime.home import Home
from matchweek.tracker.runtime.progress import working
from matchweek.tracker.runtime.providers import switched_on
from matchweek.tracker.seasons import published_tables, weekly_odds

log = logging.getLogger(__name__)

MANY_SEASONS = 100  # more than any week changes, with every league and cup followed


class PassStep(NamedTuple):
    """A part of a pass that can fail alone."""

    name: str
    run: Callable[..., object]  # takes the home, and the result of any `work_out`
    # What only reads, and needs none of the steps before it in its stage. A second core does it while those run.
    work_out: Callable[[Home], object] | None = None


_TRAINING = PassStep("training", models.retrain_if_due)
_DEPLOYING = PassStep("deploying", deploy_site)
_BACKUP = PassStep("the backup", backups.back_up_if_due)

# The stages that follow fetching, rating and judging the data's freshness, in order. The first ends with the ranking.
FORECASTING_STEPS: tuple[PassStep, ...] = (
    PassStep("reading the published tables", published_tables.read_published_tables),
    _TRAINING,
    PassStep("forecasting", forecasts.publish),
)
# These see one moment, so the site shows the odds that were stored, and their inputs are worked out once.
REPORTING_STEPS: tuple[PassStep, ...] = (
    PassStep("simulating", weekly_odds.update_season_odds),
    PassStep("the backtest", backtest_summary.store, backtest_summary.work_out),
    PassStep("rendering", publishing.publish_site),
)
SENDING_STEPS: tuple[PassStep, ...] = (
    _DEPLOYING,  # before the email, which links to the issue's page
    PassStep("the email", mailing.send_issue),
    PassStep("chat", chat.post_issue),
    PassStep("the draft", draft_and_tell),
    _BACKUP,
)


class PassResult(NamedTuple):
    failures: list[str]  # steps that failed, and leagues and cups whose stale data is a fault
    outages: list[str]  # sources that were down while another one worked


def run_pass(home: Home, stand_ins: Mapping[Source, fetching.StandIn] | None = None) -> PassResult:
    """Run one pass, and send the heartbeat if no step failed and no league's or cup's data is a fault."""
    with ExitStack() as stack:
        with _marking_failure(home):
            stack.enter_context(home.write_lock())
            stack.enter_context(home.database.kept_open())
            rating.prepare(home)
            with home.transaction() as session:
                entry = journal.start_pass(session, home.now())
        steps = _Steps(home, stand_ins)
        try:
            steps.run()
        finally:
            home.judged = {}
        # Stale data is not recorded as the pass's failure: an early retry would not mend it, and an import may.
        with home.transaction() as session:
            journal.finish_pass(session, entry, home.now(), [*steps.failures, *steps.outages])
    outcome = PassResult([*steps.failures, *_report_stale(home, steps.states)], steps.outages)
    if home.settings.heartbeat_url and home.live and not outcome.failures:
        try:
            ping(home.settings.heartbeat_url)
        except MatchweekError as error:
            log.warning("No heartbeat was sent: %s", error)
    return outcome


@contextmanager
def _marking_failure(home: Home) -> Iterator[None]:
    """Leave the home's `failure_mark` if a pass fails before it is on record, and else remove an earlier one."""
    try:
        yield
    except UsageError:  # the command was refused, and no pass began
        raise
    except Exception:
        with suppress(OSError):  # in a read-only home, `status` goes by other signs
            home.failure_mark.touch()
            os.utime(home.failure_mark, (home.now().timestamp(), home.now().timestamp()))
        raise
    home.failure_mark.unlink(missing_ok=True)


def _report_stale(home: Home, states: Sequence[Freshness]) -> list[str]:
    """Log each league and cup whose data is stale, and return a line for each that is a fault."""
    faults = []
    for state in states:
        line = f"{state.league.id}: {warning(state, home.settings.timezone)}"
        if state.is_fault:
            log.error("The data is out of date for %s", line)
            faults.append(line)
        elif state.stale:
            log.warning("As acknowledged, the data is out of date for %s", line)
    return faults


class _Steps:
    """Runs the steps of one pass, and collects what they find."""

    def __init__(self, home: Home, stand_ins: Mapping[Source, fetching.StandIn] | None) -> None:
        self._home = home
        self._stand_ins = stand_ins
        self._clock = ClockCheck(home)
        self.failures: list[str] = []
        self.outages: list[str] = []
        self.states: list[Freshness] = []

    def run(self) -> None:
        if not self._attempt(PassStep("fetching", self._fetch)):
            return
        if self._home.live:
            with self._home.transaction() as session:
                notes.set_note(session, LIVE, "yes")
        if not _has_data(self._home):
            return
        rated_at = self._home.now()
        if not self._attempt(PassStep("rating", partial(_rate, now=rated_at))):
            return
        with self._home.database.sharing_memory():
            if self._attempt(PassStep("judging the data", self._judge)):
                self._forecast_and_publish(rated_at)

    def _forecast_and_publish(self, rated_at: dt.datetime) -> None:
        stages = FORECASTING_STEPS, REPORTING_STEPS, SENDING_STEPS
        forecasting, reporting, sending = self._undated_steps() if self._is_clock_in_doubt() else stages
        ranking = PassStep("ranking", rankings.store, partial(rankings.work_out, now=rated_at))
        if not self._attempt(*forecasting, ranking):
            return
        with self._home.holding_clock():
            if not self._attempt(*reporting):
                return
        self._attempt(*sending)

    def _is_clock_in_doubt(self) -> bool:
        """Whether the clock may have jumped ahead: all the data looks old, and no source has confirmed the date."""
        if self._clock.confirmed:
            return False
        stored = [state for state in self.states if state.season is not None]
        # A cup often has no match for weeks, so its data says something about the date only if there is no league.
        evidence = [state for state in stored if not state.league.is_cup] or stored
        return all(state.condition in (Condition.STALE, Condition.NOT_PUBLISHED) for state in evidence)

    def _attempt(self, *steps: PassStep) -> bool:
        """Run steps in turn. False if the database or the clock has failed, so that no later step may run."""
        with ExitStack() as helpers:
            jobs = [helpers.enter_context(_begun(self._home, step)) for step in steps]
            return all(self._attempt_one(step.name, job) for step, job in zip(steps, jobs, strict=True))

    def _attempt_one(self, name: str, job: Callable[[], object]) -> bool:
        """Run a step, and note its failure. Returns the same as `_attempt`."""
        try:
            with working(name.capitalize()):
                job()
        except (MatchweekError, OSError) as error:
            log.error("%s failed: %s", name.capitalize(), error)
            self.failures.append(f"{name}: {error}")
            return not isinstance(error, StorageError | WrongClockError)
        except Exception as error:
            log.exception("%s failed", name.capitalize())
            self.failures.append(f"{name}: {type(error).__name__}; the log has the traceback")
        return True

    def _undated_steps(self) -> tuple[Sequence[PassStep], ...]:
        """Each stage's steps while the clock is in doubt. They record no forecast or issue, and send nothing."""
        rendering = PassStep("rendering", partial(publishing.publish_site, with_issue=False))
        if any(provider.section for provider in switched_on(self._home)):  # the rest can wait for a source to answer
            return [], [rendering], [_DEPLOYING]
        return [_TRAINING], [rendering], [_DEPLOYING, _BACKUP]

    def _fetch(self, home: Home) -> None:
        """Check the clock and download. Raises if there is no data, or if sources failed and none delivered."""
        clock.refuse_if_behind(home)
        if not home.followed and not home.cups:
            log.warning("Nothing is followed: `leagues` and `cups` are empty, and there are no [[own_leagues]]")
            return
        fetched = fetching.fetch(home, self._stand_ins, self._clock)
        if home.live and self._clock.confirmed:
            clock.forget_future(home)
        outages = [f"{source}: {download.outage}" for source, download in fetched.items() if download.outage]
        # In summer every current file may be "not published yet", which is no failure.
        had_failures = outages or any(download.refused for download in fetched.values())
        if not _has_data(home) or (had_failures and not any(download.delivered for download in fetched.values())):
            needs_sources = home.settings.leagues or home.uefa_cups
            cause_without_downloads = "every source is switched off" if needs_sources else "no match is stored"
            cause = "; ".join(outages) or ("no source has a usable file" if fetched else cause_without_downloads)
            if set(fetched) == {Source.SPREADSHEET}:
                raise MatchweekError(cause)
            raise MatchweekError(
                f"{cause}. Without a network, `matchweek import` reads files that you already have, and "
                "`matchweek demo` runs on invented leagues"
            )
        self.outages = outages

    def _judge(self, home: Home) -> None:
        """Judge each followed league's and cup's freshness, and record which are suspended."""
        with home.read() as session:
            self.states = [freshness(session, home, league) for league in (*home.followed, *home.cups)]
        with home.transaction() as session:
            note_suspensions(session, self.states, home.now())
        # No later step changes a match or a download, so they can all use this judgement.
        home.judged = {state.league.id: state for state in self.states}


@contextmanager
def _begun(home: Home, step: PassStep) -> Iterator[Callable[[], object]]:
    """Start any `work_out` of a step on the second core, and yield a function that completes the step."""
    if step.work_out is None:
        yield partial(step.run, home)
        return
    with second_core.started(home, partial(step.work_out, home)) as worked_out:
        yield lambda: step.run(home, worked_out())


def _rate(home: Home, now: dt.datetime) -> None:
    """Bring matches and ratings up to date. After much history has come, a second core prepares the site."""
    with home.read() as session:
        changed_seasons = len(clubs.seasons(session, home.catalogue, dirty_only=True))
    rating.link(home)
    if changed_seasons < MANY_SEASONS:
        rating.rate(home, now)
        return
    with second_core.started(home, partial(publishing.fill_caches, home, now), otherwise=lambda: None) as wait:
        rating.rate(home, now)
        wait()


def _has_data(home: Home) -> bool:
    with home.read() as session:
        return bool(clubs.seasons(session, home.catalogue))
