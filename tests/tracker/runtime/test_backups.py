"""A lost database is noticed, and neither rotating nor restoring backups loses anything that was published."""

import datetime as dt
import shutil
import sqlite3
import stat
from contextlib import closing

import pytest

from matchweek.store import notes
from matchweek.store.backup import files
from matchweek.store.backup.packing import unpack
from matchweek.store.record import deliveries, issues
from matchweek.tracker.forecast import forecasts
from matchweek.tracker.runtime import backups, clock
from matchweek.tracker.runtime.home import LIVE, Home
from matchweek.tracker.seasons import weekly_odds
from tests import world
from tests.program import Program
from tests.published import contents
from tests.world import CLUBS, fixtures_csv, results_csv

OLD = world.season(2023, CLUBS[:12])
NEW = world.season(2024, [*CLUBS[:10], *CLUBS[12:14]])  # two clubs come up
WEEK = dt.timedelta(weeks=1)
FIRST, SECOND = OLD[-1].date - dt.timedelta(1), NEW[0].date - dt.timedelta(1)  # Fridays
RULES = '[[rules]]\nleague = "england-1"\nclubs = 12\n'
READER = "ann@example.org"


def set_clock(patch, day):
    patch.setattr(Home, "now", lambda _: dt.datetime.combine(day, dt.time(19), dt.UTC))


def publish(program):
    """What a live pass leaves behind on a Friday, without the seconds that its report takes."""
    program("train")
    home = program.opened()
    with home.write_lock():
        forecasts.publish(home)
        with home.transaction() as session:
            notes.set_note(session, LIVE, "yes")
            issues.add(session, issues.IssueEntry(home.today(), home.now(), "Headline", "Summary"), "page", b"email")
            deliveries.add_attempt(session, home.today(), READER, home.now(), None)
        backups.back_up_if_due(home)


def published(program):
    """All that was published, in a form that does not depend on ids."""
    said = """SELECT made_at, live, league, season, home, away, level, best, p_home, weights
              FROM forecasts JOIN model ON model.id = model_id ORDER BY made_at, home, level"""
    assert program.sql("PRAGMA foreign_key_check") == []
    return [program.sql(sql) for sql in (said, "SELECT * FROM issue ORDER BY 1", "SELECT * FROM delivery ORDER BY 1")]


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """A home that published, and was backed up, before one season's last round and before the next one's first."""
    program = Program(tmp_path_factory.mktemp("original") / "home", tables=RULES)
    with pytest.MonkeyPatch.context() as patch:
        set_clock(patch, FIRST)
        program.load(results_csv(OLD[:-6]))
        program.load(fixtures_csv(OLD[-6:]))
        publish(program)
        set_clock(patch, SECOND)
        program.load(results_csv(OLD))
        program.load(fixtures_csv(NEW[:6]))
        publish(program)
    assert program.sql("SELECT count(*) FROM forecast WHERE best AND live") == [(12,)]
    return program


@pytest.fixture
def program(original, tmp_path, monkeypatch):
    set_clock(monkeypatch, SECOND)
    return Program(shutil.copytree(original.home, tmp_path / "home"), tables=RULES)


def weekly(program, day):
    return program.home / "backups" / f"weekly-{day}.db"


def lose_database(program, how):
    file = program.home / "matchweek.db"
    file.unlink()
    if how == "empty":
        file.touch()
    elif how == "older":
        unpack(weekly(program, FIRST), file)
    elif how != "missing":
        other = Program(program.home.parent / "other")
        other.load(results_csv(world.season(2020, CLUBS[14:18]), "SP1"))
        shutil.copy(other.home / "matchweek.db", file)
    if how == "another, in a folder with only the backups":
        for seal in program.home.glob("matchweek.db.*"):
            seal.unlink()


@pytest.mark.parametrize("how", ["missing", "empty", "older", "another", "another, in a folder with only the backups"])
def test_a_lost_database_is_refused_until_the_named_backup_is_restored(program, original, how):
    lose_database(program, how)
    before = contents(program.home)
    for command in (("run", "--once"), ("run",), ("status",), ("ratings",), ("rebuild",), ("backup",)):
        assert f"restore backups/weekly-{SECOND}.db" in program(*command, status=1).err
    assert "has backups" in program.load(results_csv(OLD), status=1).err
    markers = (".lock", "last-pass-failed")
    assert {name: content for name, content in contents(program.home).items() if not name.endswith(markers)} == {
        name: content for name, content in before.items() if not name.endswith(markers)
    }
    program("restore", f"backups/weekly-{SECOND}.db")
    program("rebuild")
    assert published(program) == published(original)


def test_a_home_starts_afresh_once_its_backups_are_moved_away(program, tmp_path):
    lose_database(program, "missing")
    shutil.move(program.home / "backups", tmp_path / "elsewhere")
    program.load(results_csv(OLD))
    assert published(program) == [[], [], []]


def test_rotation_never_deletes_the_only_copy_of_a_forecast(program, tmp_path, monkeypatch):
    only_copy = weekly(program, SECOND).read_bytes()
    lose_database(program, "older")
    home = program.opened()
    home.record_file_state()  # as an earlier version, which noticed nothing, would have left it
    damaged = weekly(program, SECOND - WEEK)
    damaged.write_bytes(only_copy[:5000])
    for weeks in range(1, 7):
        set_clock(monkeypatch, SECOND + weeks * WEEK)
        with home.write_lock():
            backups.back_up_if_due(home)
    assert list(backups.weekly_backups(home)) == [SECOND + weeks * WEEK for weeks in range(3, 7)]
    kept = {file.name: file.read_bytes() for file in home.backups.glob("kept-*.db")}
    assert kept == {f"kept-{SECOND}.db": only_copy, f"kept-{SECOND - WEEK}.db": only_copy[:5000]}


def test_rotation_unpacks_a_backup_only_if_the_database_differs_in_one_of_its_forecasts(program, monkeypatch):
    backup, database = weekly(program, SECOND), program.opened().database
    with monkeypatch.context() as patch:
        patch.delattr(files, "unpack")
        assert files.is_covered(backup, by=database)
    for (trigger,) in program.sql("SELECT name FROM sqlite_master WHERE type = 'trigger'"):
        program.sql(f"DROP TRIGGER {trigger}")
    program.sql("UPDATE forecast SET inputs = 'other' WHERE id = (SELECT min(id) FROM forecast WHERE live)")
    assert not files.is_covered(backup, by=database)


def test_a_backup_that_a_wrong_clock_dated_ahead_is_the_first_to_go(program, monkeypatch):
    home = program.opened()
    for weeks in (1, 52, 2):
        set_clock(monkeypatch, SECOND + weeks * WEEK)
        backups.back_up_if_due(home)
    assert list(backups.weekly_backups(home)) == [FIRST, SECOND, SECOND + WEEK, SECOND + 2 * WEEK]


@pytest.mark.parametrize("lost", [False, True])
def test_restoring_an_older_backup_keeps_what_was_published_since(program, original, monkeypatch, lost):
    if lost:
        lose_database(program, "empty")
    else:
        weekly(program, SECOND).unlink()
    for _ in range(2):
        said = program("restore", weekly(program, FIRST).name).out
        assert f"Kept 6 forecasts, 1 issue, 1 sent email and 2 imports from {'weekly' if lost else 'replaced'}" in said
        assert published(program) == published(original)
        lost = False
    assert program.state() == original.state()

    set_clock(monkeypatch, SECOND + WEEK)
    program.load(results_csv(OLD))
    program.load(results_csv(NEW[:6]))
    scored = [(row["home"], row["away"], row["home_goals"]) for row in program.rows("record", "--matches")]
    assert sorted(scored) == sorted((game.home, game.away, game.home_goals) for game in (*OLD[-6:], *NEW[:6]))


def test_restoring_keeps_the_imports_corrections_and_decisions_made_since(program):
    first, second = OLD[:2]
    program("correct", first.home, first.away, "7-7", "--season", "2023")
    copy = program("backup").out.strip()
    program("correct", first.home, first.away, "8-8", "--season", "2023")
    program("correct", second.home, second.away, "9-0", "--season", "2023")
    program("clubs", "rename", "Alderby", "Alderby Town")
    program.load(results_csv(world.season(2020, CLUBS[14:18]), "SP1"))
    players = "".join(f"{FIRST},england-1,The Alders,Player {number},70\n" for number in range(11))
    program.load(f"date,league,club,player,overall\n{players}")
    program("squads", "link", "The Alders", "Alderby")
    before = program.state(), program.rows("squads"), program.rows("imports")
    for _ in range(2):
        said = program("restore", copy).out
        assert "Kept 2 imports, 2 corrections and 2 decisions from replaced-" in said
        assert (program.state(), program.rows("squads"), program.rows("imports")) == before
    program("imports", "undo", "5-6")
    assert program.rows("squads") == [] and {row["league"] for row in program.rows("matches")} == {"england-1"}


def test_an_older_database_in_the_homes_place_does_not_overrule_a_later_correction(program):
    first = OLD[0]
    program("correct", first.home, first.away, "8-8", "--season", "2023")
    copy = program("backup", program.home.parent / "copy.db").out.strip()
    lose_database(program, "older")
    program.opened().record_file_state()
    program("correct", first.home, first.away, "7-7", "--season", "2023")
    program("restore", copy)
    assert program.sql("SELECT home_goals FROM matches WHERE home_goals > 6") == [(8,)]


def test_a_delivery_that_only_another_backup_holds_is_kept(program):
    program.sql("INSERT INTO delivery SELECT week, 'bob@example.org', 1, sent_at, sent_at, NULL, 0 FROM delivery")
    before = published(program)
    program("backup")
    lose_database(program, "missing")
    assert "Kept 2 sent emails from matchweek-" in program("restore", weekly(program, SECOND)).out
    assert published(program) == before


def test_restoring_does_not_bring_back_an_issue_that_a_wrong_clock_published(program, original):
    home = program.opened()
    with home.write_lock():
        with home.transaction() as session:
            issues.add(session, issues.IssueEntry(SECOND + 52 * WEEK, home.now() + 52 * WEEK, "", ""), "page", b"email")
        clock.forget_future(home)
    lose_database(program, "missing")
    assert f"restore backups/weekly-{SECOND}.db" in program("status", status=1).err
    program("restore", weekly(program, SECOND))
    assert published(program) == published(original)


def test_forecasts_stay_with_their_matches_where_the_two_files_gave_out_other_ids(
    program, original, tmp_path, monkeypatch
):
    other = Program(tmp_path / "other")
    other("restore", weekly(program, FIRST))
    other.configure(tables=RULES)
    other.load(results_csv(world.season(2020, CLUBS[14:20]), "SP1"))
    other.load(fixtures_csv(NEW[:3]))
    other("train")
    ids = "SELECT match_id, home_id, away_id FROM matches WHERE season = 2024"
    assert set(other.sql(ids)).isdisjoint(program.sql(ids))
    program("restore", other("backup").out.strip())
    assert published(program) == published(original)
    set_clock(monkeypatch, SECOND + WEEK)
    program.load(results_csv(NEW[:6]))
    scored = [row["home"] for row in program.rows("record", "--matches")]
    assert sorted(scored) == sorted(game.home for game in (*OLD[-6:], *NEW[:6]))


def test_a_forecast_of_a_second_meeting_is_not_given_to_the_first(tmp_path, monkeypatch):
    halves = [world.season(2023, CLUBS[:10], seed) for seed in (0, 1)]
    season = [*halves[0], *(game._replace(date=game.date + 18 * WEEK) for game in halves[1])]
    program = Program(tmp_path / "home", leagues=["scotland-2"])
    set_clock(monkeypatch, season[120].date - dt.timedelta(1))
    program.load(results_csv(season[:120], "SC1"))
    copy = program("backup").out.strip()
    program.load(fixtures_csv(season[120:125], "SC1"), "--dates", "day-first")
    publish(program)
    program("restore", copy)
    assert program.sql("SELECT date, count(*) FROM forecasts WHERE best GROUP BY 1") == [(str(season[120].date), 5)]


def test_restoring_keeps_the_season_odds_that_were_published_since(program):
    program.load(fixtures_csv(NEW))
    home = program.opened()
    with home.write_lock():
        weekly_odds.update_season_odds(home)
    odds = """SELECT week, name, points_mean FROM season_outlook JOIN club ON club.id = club_id
              WHERE kind = 'live' ORDER BY 1, 2"""
    before = program.sql(odds)
    program("restore", weekly(program, FIRST))
    assert len(before) == 12 and program.sql(odds) == before


def test_restoring_takes_what_is_readable_from_a_damaged_database(program, original):
    weekly(program, SECOND).unlink()
    pages = program.sql(
        "SELECT rootpage, page_size FROM sqlite_master, pragma_page_size WHERE name IN ('claim', 'issue')"
    )
    with (program.home / "matchweek.db").open("r+b") as file:
        for page, size in pages:
            file.seek((page - 1) * size)
            file.write(b"\xff" * 200)
    said = program("restore", weekly(program, FIRST)).out
    assert "Kept 6 forecasts and 1 sent email" in said and "The issues, imports and corrections in replaced-" in said
    assert published(program)[::2] == published(original)[::2]


def test_a_replay_in_the_databases_place_adds_nothing_to_the_live_record(program, original):
    program.sql("DELETE FROM note WHERE name = ?", LIVE)
    program.sql("UPDATE delivery SET reader = 'replayed@example.org'")
    program("restore", weekly(program, SECOND))
    assert published(program) == published(original)


def test_a_backup_holds_the_settings_privately_and_restores_them_only_where_they_are_lost(program, tmp_path):
    program.configure(tables=RULES + "# hunter2\n")
    settings = (program.home / "matchweek.toml").read_bytes()
    program("backup", copy := tmp_path / "copy.db")
    assert {stat.S_IMODE(file.stat().st_mode) for file in (copy, weekly(program, FIRST))} == {0o600}

    moved = Program(tmp_path / "moved")
    (file := moved.home / "matchweek.toml").unlink()
    (abandoned := moved.home / ".restoring-killed").mkdir()
    shutil.copy(copy, abandoned)
    assert "Restored the settings" in moved("restore", copy).out
    assert file.read_bytes() == settings and stat.S_IMODE(file.stat().st_mode) == 0o600
    assert [name for name, content in contents(moved.home).items() if b"hunter2" in content] == [file.name]
    assert moved.sql("PRAGMA journal_mode") == [("wal",)]

    file.write_text("leagues = [")
    assert "Your settings are unchanged" in moved("restore", copy).out
    assert file.read_text() == "leagues = ["
    assert (moved.home / "backups" / "settings-from-backup.toml").read_bytes() == settings


def test_a_backup_without_settings_restores_and_an_unknown_name_lists_the_backups(program, original):
    with closing(sqlite3.connect(weekly(program, SECOND))) as backup:
        backup.execute("DROP TABLE settings_file")
    assert "settings" not in program("restore", weekly(program, SECOND)).out.replace(str(program.home), "")
    assert published(program) == published(original)
    assert f"has weekly-{SECOND}.db, weekly-{FIRST}.db" in program("restore", "weekly.db", status=2).err


def test_what_a_pass_killed_on_another_day_left_of_its_backup_is_removed(program):
    home = program.opened()
    by_hand = ".matchweek-2024-08-16-120000.db.partial"  # `matchweek backup` may be writing it now
    for name in (".weekly-2024-08-01.db.partial", ".weekly-2024-08-01.db.partial-journal", by_hand):
        (home.backups / name).write_bytes(b"half")
    with home.write_lock():
        backups.back_up_if_due(home)
    assert [file.name for file in home.backups.glob(".*")] == [by_hand]
