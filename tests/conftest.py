import os
import shutil
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.loopback import refuse_other_hosts
from tests.program import Program
from tests.published import BROKEN, FRIDAY, WEEK, Publisher
from tests.server import Server

settings.register_profile("matchweek", deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))
settings.load_profile("matchweek")
sys.addaudithook(refuse_other_hosts)

SLOW_FIXTURES = {"real_data", "browser"}
# Most tests in these run whole passes or imports, and together they take four times as long as all the rest.
SLOW_FOLDERS = {"daemon", "tracker"}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Mark the slow tests, and group the tests for the workers.

    A file's tests stay in one worker, as do all that use the mirror's first pass, so that no fixture is made twice.
    """
    on_mirror = {item.path for item in items if "top_five" in item.fixturenames}
    for item in items:
        item.add_marker(pytest.mark.xdist_group("mirror" if item.path in on_mirror else item.path.stem))
        folder = item.path.relative_to(Path(__file__).parent).parts[0]
        if SLOW_FIXTURES.intersection(item.fixturenames) or folder in SLOW_FOLDERS:
            item.add_marker(pytest.mark.slow)


@pytest.fixture(scope="session", autouse=True)
def _isolated(tmp_path_factory):
    """No test sees the developer's own home or settings."""
    data = os.environ.get("MATCHWEEK_TEST_DATA")
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("MATCHWEEK_")]:
            patch.delenv(name)
        patch.setenv("MATCHWEEK_HOME", str(tmp_path_factory.mktemp("default-home")))
        patch.setenv("NO_PROXY", "127.0.0.1,localhost")
        patch.setattr(
            "socket.getfqdn", lambda name="": "matchweek.example"
        )  # smtplib would look up this machine's name
        yield data


@pytest.fixture(scope="session")
def real_data(_isolated):
    """The folder of real source files, which may not be redistributed."""
    if not _isolated:
        pytest.skip("MATCHWEEK_TEST_DATA is not set")
    return Path(_isolated)


@pytest.fixture
def server():
    with Server() as running:
        yield running


@pytest.fixture
def matchweek(tmp_path, server):
    """The program, in an empty home whose sources are `server`."""
    return Program(tmp_path / "home", server.url)


@pytest.fixture(scope="session")
def published(tmp_path_factory):
    """A home that has brought out two issues. Tests that change it take `publisher`."""
    with Server() as server:
        program = Publisher(tmp_path_factory.mktemp("published") / "home", server)
        program.configure('[report]\nfavourites = ["=1+1"]')
        program.move_to(FRIDAY - WEEK).run()
        program.move_to(FRIDAY).refresh()
        # The readers remove line breaks, but the report must not depend on that.
        program.sql("UPDATE club SET name = ? WHERE name = ?", BROKEN.replace(" ", "\r\n"), BROKEN)
        program.run()
    return program


@pytest.fixture
def publisher(tmp_path, server, published):
    shutil.copytree(published.home, tmp_path / "home")
    return Publisher(tmp_path / "home", server).move_to(FRIDAY)
