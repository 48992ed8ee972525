"""A pass that cannot even record its failure makes `status` and `/health` fail, and a read-only view does not."""

import datetime as dt
import json
import os
import shutil
import sys

import pytest
from filelock import FileLock

from matchweek.server.replies import health_reply
from matchweek.store.database import StorageError
from matchweek.tracker.health import storage
from matchweek.tracker.runtime.read_only import ReadOnlyHome
from tests.program import skip_steps_after_rating
from tests.published import FRIDAY

LAST_PASS = dt.datetime.combine(FRIDAY, dt.time(17), dt.UTC)  # the next is due four hours later


def hours(count):
    return dt.timedelta(hours=count)


def server_faults(program, now=LAST_PASS):
    """The subjects of the faults that `/health` gives."""
    reply = health_reply(ReadOnlyHome(program.home, now))
    faults = [check["subject"] for check in json.loads(reply.body)["checks"] if check["state"] == "FAULT"]
    assert reply.status == (503 if faults else 200)
    return faults


@pytest.fixture
def read_only_view(monkeypatch):
    """This process may write nothing, as far as it can tell by asking."""
    monkeypatch.setattr(os, "access", lambda _, mode: mode != os.W_OK)


def test_a_pass_that_cannot_record_its_start_is_a_fault_until_one_can(publisher, monkeypatch):
    def fail(*_):
        raise StorageError("cannot write")

    skip_steps_after_rating(monkeypatch)
    with monkeypatch.context() as patch:
        patch.setattr("matchweek.store.journal.start_pass", fail)
        publisher.run(status=1)
    assert "18:00, failed before it could write" in publisher("status", status=1).out
    assert server_faults(publisher) == ["last pass"]
    publisher.run()
    assert server_faults(publisher) == []


def test_a_full_disk_is_a_fault_even_if_the_database_cannot_be_read(publisher, monkeypatch):
    disk = shutil.disk_usage(publisher.home)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: disk._replace(free=4096))
    assert server_faults(publisher) == ["disk"]

    def fail(*_):
        raise StorageError("disk I/O error")

    monkeypatch.setattr("matchweek.store.database.Database.revision", fail)
    assert f"the disk that holds {publisher.home} is full" in publisher("status", status=1).out


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has this table")
@pytest.mark.parametrize(("file_system", "faults"), [("rw", []), ("ro", ["disk"])])
def test_a_read_only_mount_is_a_fault_only_if_its_file_system_is_too(
    publisher, monkeypatch, tmp_path, file_system, faults
):
    device = publisher.home.stat().st_dev
    mount = f"36 35 {os.major(device)}:{os.minor(device)} /home /data ro shared:1"
    (tmp_path / "mounts").write_text(f"{mount} - ext4 /dev/sda1 {file_system},errors=remount-ro\n")
    monkeypatch.setattr(storage, "MOUNT_TABLE", tmp_path / "mounts")
    assert server_faults(publisher) == faults


def test_status_needs_the_right_to_write_and_the_server_does_not(publisher, read_only_view):
    assert f"{publisher.home} cannot be written" in publisher("status", status=1).out
    assert server_faults(publisher) == []


def test_a_write_protected_home_is_a_fault_as_soon_as_a_pass_is_due(publisher):
    (publisher.home / "matchweek.db").chmod(0o444)
    assert server_faults(publisher, LAST_PASS + hours(3.9)) == []
    assert server_faults(publisher, LAST_PASS + hours(4)) == ["next pass"]


def test_a_daemon_that_starts_no_pass_is_a_fault(publisher):
    assert server_faults(publisher, LAST_PASS + hours(5)) == []
    with FileLock(publisher.opened().daemon_lock):
        assert server_faults(publisher, LAST_PASS + hours(4.25)) == []
        assert server_faults(publisher, LAST_PASS + hours(4.5)) == ["next pass"]
        with publisher.opened().exclusive():
            assert server_faults(publisher, LAST_PASS + hours(4.5)) == []


def test_through_a_read_only_view_a_pass_from_cron_is_late_only_after_the_usual_wait(publisher, read_only_view):
    publisher.sql("UPDATE pass SET started_at = '2024-10-04 05:00:00.000000' WHERE id < (SELECT max(id) FROM pass)")
    assert server_faults(publisher, LAST_PASS + hours(12)) == []
    assert server_faults(publisher, LAST_PASS + hours(13)) == ["next pass"]
