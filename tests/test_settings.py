import datetime as dt
import re
from zoneinfo import ZoneInfo

import pytest

from matchweek.errors import UsageError
from matchweek.football.dates import parse_season
from matchweek.settings import load_settings
from matchweek.settings.report import ReportSettings
from tests.shipped import CATALOGUE


@pytest.fixture
def load(tmp_path):
    def load(text, encoding="utf-8"):
        (tmp_path / "matchweek.toml").write_bytes(text.encode(encoding))
        return load_settings(tmp_path / "matchweek.toml")

    return load


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("legues = []", r"legues: unknown setting \(did you mean leagues\?\)"),
        ("[sources.openfootball]\nenable = false", r"did you mean sources.openfootball.enabled"),
        ("[report]\nfirst_season = 2010", r"report.first_season: unknown setting \(did you mean first_season"),
        ("_env_file = 'x'", "_env_file: unknown setting"),
        ("first_season = 'soon'", "first_season: .*integer"),
        ("timezone = 'Europe/Atlantis'", "timezone: invalid timezone"),
        ("[report]\nweekday = 'someday'", "report.weekday: .*'friday'"),
        ("[report]\ntime = 18", "report.time: write a time of day"),
        ("[sources.openfootball]\nurl = 'file:///etc'", "sources.openfootball.url"),
        ("leagues = [", "matchweek.toml: "),
        ("leagues = " + "[" * 5000, "nested too deeply"),
        ("#" * 1_000_001, "larger than 1,000,000 bytes"),
    ],
    ids=lambda value: value[:30],
)
def test_a_wrong_setting_is_an_error_that_names_it(load, text, message):
    with pytest.raises(UsageError, match=message):
        load(text)


def test_an_error_does_not_repeat_a_secret(load):
    with pytest.raises(UsageError) as error:
        load("[email]\npasword = 'hunter2'")
    assert "email.pasword" in str(error.value) and "hunter2" not in str(error.value)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_file_from_any_editor_reads_the_same(load, encoding):
    text = 'leagues = "Süper Lig"\r\n[report]\r\nweekday = "Monday"\r\ntime = "8:30"\r\nfavourites = ["Köln"]\r\n'
    settings = load(text, encoding)
    assert settings.leagues == ["Süper Lig"]
    assert settings.report == ReportSettings(weekday="monday", time=dt.time(8, 30), favourites=["Köln"])


def test_the_environment_wins_and_secrets_come_from_it_or_a_file(load, monkeypatch, tmp_path):
    (tmp_path / "token").write_text("from-a-file\n")
    text = f"first_season = 2010\n[sources.football_data_org]\ntoken_file = '{tmp_path / 'token'}'"
    assert load(text).sources.football_data_org.secret() == "from-a-file"
    monkeypatch.setenv("MATCHWEEK_FIRST_SEASON", "2015")
    monkeypatch.setenv("MATCHWEEK_SOURCES__FOOTBALL_DATA_ORG__TOKEN", "from-the-environment")
    assert (load(text).first_season, load(text).sources.football_data_org.secret()) == (2015, "from-the-environment")


def test_init_writes_a_file_whose_every_line_is_valid_and_replaces_none(matchweek, load):
    assert "exists already" in matchweek("init", status=1).err
    (matchweek.home / "matchweek.toml").unlink()
    matchweek("init")
    text = (matchweek.home / "matchweek.toml").read_text(encoding="utf-8")
    defaults = load("")
    assert load(text) == defaults
    uncommented = load(re.sub(r"(?m)^# (?=\[|\w+ = )", "", text))
    assert (uncommented.leagues, uncommented.sources.openfootball) == (defaults.leagues, defaults.sources.openfootball)
    assert uncommented.email and uncommented.deductions


@pytest.mark.parametrize(
    ("now", "latest", "following"),
    [
        ("2026-03-29T00:00Z", "2026-03-22T01:30Z", "2026-03-29T01:30Z"),  # 02:30 does not exist that night
        ("2026-10-25T01:45Z", "2026-10-25T00:30Z", "2026-11-01T01:30Z"),  # and that night it comes twice
    ],
)
def test_each_week_has_one_issue_across_clock_changes(now, latest, following):
    report, zone = ReportSettings(weekday="sunday", time="02:30"), ZoneInfo("Europe/Berlin")
    now, latest, following = map(dt.datetime.fromisoformat, (now, latest, following))
    assert (report.latest_slot(now, zone), report.next_slot(now, zone)) == (latest, following)


@pytest.mark.parametrize("name", ["england-1", "E0", "pl", "premier league", "en.1"])
def test_a_league_by_any_name(name):
    assert CATALOGUE.find(name).id == "england-1"


def test_a_season_in_any_form():
    assert {parse_season(text) for text in ("1999", "1999-00", "1999/00", "1999/2000")} == {1999}
    with pytest.raises(UsageError):
        parse_season("2025/27")
