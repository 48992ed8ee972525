"""Ten real seasons with no human step, under faults. README.md here has the method.

Each condition is also put to a record that was spoilt on purpose, to show that it can fail.
"""

import os
import signal
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest

from tests.unattended import conditions, disk, postponements, running
from tests.unattended.clean_import import contents, import_cleanly
from tests.unattended.faults import WEEK, Kind
from tests.unattended.mail import Received
from tests.unattended.replay import DEPLOYED, Choices
from tests.unattended.saving import FolderError
from tests.unattended.summary import summary, timing_table
from tests.unattended.timing import time_in_turn

pytestmark = pytest.mark.long

# Not MATCHWEEK_..., which would be taken for settings.
FIRST, _, LAST = os.environ.get("UNATTENDED_SEASONS", "2015-2024").partition("-")
SEASONS = range(int(FIRST), int(LAST or FIRST) + 1)
CHOICES = Choices(SEASONS, int(os.environ.get("UNATTENDED_SEED", "1")), bool(os.environ.get("UNATTENDED_QUICK")))
FOLDER = os.environ.get("UNATTENDED_FOLDER")
MOST_WEEKS = int(os.environ["UNATTENDED_WEEKS"]) if os.environ.get("UNATTENDED_WEEKS") else None
MOST_SLOWING = 1.2


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return Path(FOLDER).absolute() if FOLDER else tmp_path_factory.mktemp("unattended")


@pytest.fixture(scope="module")
def replay(folder, real_data, tmp_path_factory):
    """The replay as it was last saved. It is a copy, so judging it changes nothing, even if it is still running."""
    try:
        if MOST_WEEKS != 0:
            running.run(folder, real_data / "web", CHOICES, MOST_WEEKS)
        saved = running.load(folder, tmp_path_factory.mktemp("judged"), real_data / "web", CHOICES)
    except FolderError as error:
        raise pytest.fail.Exception(str(error), pytrace=False) from None
    assert saved.passes, f"{folder} has no saved week"
    return saved


@pytest.fixture(scope="module")
def finished(replay):
    if not replay.is_finished:
        pytest.skip("the replay has weeks left")
    return replay


@pytest.fixture(scope="module")
def program(replay):
    return replay.configure(replay.home, now=replay.passes[-1].at.isoformat())


@pytest.fixture(scope="module")
def homes(finished, program, tmp_path_factory):
    """The contents of the replay's home, and of the clean import's."""
    clean = import_cleanly(finished, tmp_path_factory.mktemp("clean"))
    return [contents(each, range(finished.first_season, SEASONS.stop)) for each in (program, clean)]


@pytest.fixture(scope="module")
def timings(folder, replay, tmp_path_factory):
    return time_in_turn(folder, replay, tmp_path_factory.mktemp("timed")) if replay.is_finished else None


def with_record(replay, **changes):
    return replace(replay, record=replace(replay.record, **changes))


def with_passes(replay, change):
    return with_record(replay, passes=[replace(seen, **change(seen)) for seen in replay.passes])


@pytest.mark.parametrize(
    "condition",
    [
        conditions.missing_forecasts,
        conditions.changed_forecasts,
        conditions.wrong_deliveries,
        conditions.false_heartbeats,
        conditions.mishandled_postponements,
        conditions.mishandled_cup_stalls,
        conditions.wrong_deployments,
        conditions.losses_in_restores,
        conditions.failed_commands,
        conditions.crashes,
    ],
)
def test_the_weeks_so_far_have_no(replay, condition):
    breaches = condition(replay)
    assert not breaches, "\n".join(breaches)


def test_the_heartbeat_was_sent_in_nearly_all_weeks_without_a_fault(replay):
    """Or a Matchweek that never sent one would have no false heartbeats."""
    alarms = conditions.false_alarms(replay)
    assert len(alarms) < 0.05 * len(replay.weeks_run), "".join(map(str, alarms))


def test_the_database_is_sound(replay):
    assert replay.sql("PRAGMA integrity_check") == [("ok",)] and not replay.sql("PRAGMA foreign_key_check")


def test_the_summary_has_the_live_record_beside_the_bookmakers(folder, replay, program, timings, capsys):
    text = summary(replay, program, timings)
    (folder / "summary.md").write_text(text, encoding="utf-8")
    with capsys.disabled():
        print(f"\n{text}\nThis summary, passes.log and the home are in {folder}")
    if replay.is_finished:
        assert "| england-1 | Matchweek |" in text and "| england-1 | Average odds |" in text


def test_it_ends_healthy_tidy_and_deployed(finished):
    assert finished.passes[-1].heartbeat
    assert not conditions.litter(finished)
    assert not disk.differing_files(finished.home / "site", finished.files / DEPLOYED, shallow=False)


def test_every_kind_of_fault_was_met_and_the_kills_came_in_the_middle_of_writes(finished):
    kinds = set(Kind) if postponements.SEASON in SEASONS else set(Kind) - {Kind.POSTPONEMENTS}
    assert {fault.kind for fault in finished.faults if fault.hits} == kinds
    assert any(seen.forecasts for seen in finished.passes if not seen.upgraded)
    killed = Counter(bool(seen.cut_off) for seen in finished.passes if seen.status == -signal.SIGKILL)
    assert killed[True] >= 4 * len(SEASONS) and killed[True] > 3 * killed[False]


@pytest.mark.parametrize("part", ["clubs", "matches", "ratings", "tables"])
def test_it_ends_as_a_clean_import_does(homes, part):
    replayed, clean = (home[part] for home in homes)
    assert not conditions.differences(replayed, clean)
    assert len(conditions.differences([*replayed[1:], replayed[-1]], clean)) == 2


def test_the_last_years_weekly_pass_is_at_most_a_fifth_slower_than_the_first_years(finished, timings):
    for seen in (*timings.first_year, *timings.last_year):
        assert "Rendered" in seen.output and " failed" not in seen.output, str(seen)
    assert timings.ratio <= MOST_SLOWING, timing_table(timings)


def test_late_forecasts_would_be_noticed(finished):
    due = len(conditions.forecasts_due(finished))
    assert due > 600 * len(SEASONS)  # of about 1,050 a season
    all_at_the_end = {"forecasts": [row for seen in finished.passes for row in seen.forecasts], "listed": set()}
    late = with_passes(finished, lambda seen: all_at_the_end if seen is finished.passes[-1] else {"forecasts": []})
    assert len(conditions.missing_forecasts(late)) == due


def test_changed_forecasts_would_be_noticed(finished):
    def rounded(seen):
        return {"forecasts": [(*row[:-1], round(row[-1], 2)) for row in seen.forecasts]}

    assert conditions.changed_forecasts(with_passes(finished, rounded))


@pytest.mark.parametrize(
    "change",
    [
        lambda seen: {"emails": seen.emails[1:]},
        lambda seen: {"emails": seen.emails * 2},
        lambda seen: {"at": seen.at + WEEK},
        lambda seen: {"emails": [mail for mail in seen.emails if not mail.reader.startswith("returning")]},
        lambda seen: {"emails": [*seen.emails, *(Received("left@example.org", id_) for _, id_ in seen.emails[:1])]},
    ],
    ids=["lost", "twice", "late", "none to a reader who joined", "to one who has left"],
)
def test_wrong_deliveries_would_be_noticed(finished, change):
    assert conditions.wrong_deliveries(with_passes(finished, change))


def test_a_heartbeat_while_the_data_was_stale_would_be_noticed(finished):
    breaches = conditions.false_heartbeats(with_passes(finished, lambda seen: {"heartbeat": True}))
    assert any("the cup lacked" in breach for breach in breaches)


@pytest.mark.skipif(postponements.SEASON not in SEASONS, reason="the seasons leave out the spring of 2020")
def test_forecasts_for_the_original_dates_of_spring_2020_would_be_noticed(finished):
    def a_quarter_early(seen):
        later = [other for other in finished.passes if seen.at + 12 * WEEK <= other.at < seen.at + 13 * WEEK]
        is_before_restart = seen.at.date() < postponements.NEW_LEAGUE_DATES
        return {"forecasts": [row for other in later for row in other.forecasts if is_before_restart]}

    breaches = conditions.mishandled_postponements(with_passes(finished, a_quarter_early))
    assert any("with play stopped" in breach for breach in breaches)
    assert sum("since its postponement" in breach for breach in breaches) > 50  # of 200 matches


def test_a_cup_stall_that_is_unreported_or_never_made_up_would_be_noticed(finished):
    unreported = with_passes(finished, lambda seen: {"output": ""})
    never_made_up = with_passes(finished, lambda seen: {"cup_fixtures": [seen.at.date() - WEEK]})
    assert len(conditions.mishandled_cup_stalls(unreported)) == len(SEASONS)
    assert len(conditions.mishandled_cup_stalls(never_made_up)) == len(SEASONS)


def test_a_failed_deployment_that_is_never_made_up_would_be_noticed(finished):
    assert conditions.wrong_deployments(with_passes(finished, lambda seen: {"faults": []}))


def test_a_loss_in_a_restore_would_be_noticed(finished):
    restore = finished.record.restores[0]
    assert all(restore.before[table][0] for table in ("forecast", "issue", "delivery", "model", "season_outlook"))
    lossy = restore._replace(after=restore.after | {"delivery": restore.after["issue"]})
    whole = restore._replace(backup_bytes=restore.database_bytes)
    assert len(conditions.losses_in_restores(with_record(finished, restores=[lossy, whole]))) == 2
