"""The worked example of docs/analysis.md, run as it stands on the page."""

import re
from pathlib import Path

import pytest

from tests.invented import as_csv, history
from tests.test_tutorial import run_line
from tests.world import season_path

PAGE = (Path(__file__).parent.parent / "docs" / "analysis.md").read_text(encoding="utf-8")


@pytest.mark.slow
def test_the_example_goes_from_an_empty_folder_to_a_plot_and_a_scored_model(tmp_path, server, monkeypatch, capsys):
    for name, text in as_csv(history()).items():
        server.files[season_path(int(name[3:7]), name[:2])] = text
    for source in ("FOOTBALL_DATA_UK", "OPENFOOTBALL", "OPENLIGADB", "ENGSOCCERDATA", "WIKIPEDIA", "FOOTBALL_DATA_ORG"):
        monkeypatch.setenv(f"MATCHWEEK_SOURCES__{source}__URL", f"{server.url}/football-data-uk")
        monkeypatch.setenv(f"MATCHWEEK_SOURCES__{source}__PAUSE_SECONDS", "0")
        monkeypatch.setenv(f"MATCHWEEK_SOURCES__{source}__ENABLED", str(source == "FOOTBALL_DATA_UK"))
    monkeypatch.setenv("MATCHWEEK_NOW", "2023-09-21T12:00:00Z")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("MPLBACKEND", "agg")

    names = {}
    for language, block in re.findall(r"```(\w+)\n(.*?)```", PAGE, re.DOTALL):
        if language == "sh":
            for line in block.splitlines():
                run_line(line, monkeypatch)
        elif language == "toml":
            Path("matchweek.toml").write_text(block, encoding="utf-8")
        elif language == "python":
            exec(block, names)

    assert (tmp_path / "matchweek-analysis" / "elo.png").read_bytes().startswith(b"\x89PNG")
    assert len(names["axes"].lines) == 4
    scores = names["scores"].set_index("forecaster")
    assert set(scores["matches"]) == {len(names["recent"])} == {182 + 3 * 7}
    assert scores.loc["Yours", "rps"] < scores.loc["Base rates", "rps"]
    assert scores.loc["Base rates", "rps_your_gap"] < 0
    assert "Yours" in capsys.readouterr().out
