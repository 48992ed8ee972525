"""What the issue says of replays, of a cup that has no table, and of a league's play-offs."""

import datetime as dt

import pytest

from matchweek.football.records import Match, MatchDetails, Round
from matchweek.report.contents.clubs import Club
from matchweek.report.contents.fixtures import Fixture
from matchweek.report.contents.stories import club_summary
from matchweek.tracker.publish.report_contents import build_contents
from tests.program import Program
from tests.shipped import CATALOGUE
from tests.test_language import english_left
from tests.tracker.test_own_cups import CUP, LEAGUE, configure, import_rows, league_rows

RULES = '[[rules]]\nleague = "valley-cup"\nphases = [{ kind = "knockout", replays = 1 }]\n'
MATCHES = [
    "2026-01-10,SF,Ashford,Birch,1-1",
    "2026-01-17,SF,Birch,Ashford,2-2 (4-3 pens)",
    "2026-02-07,SF,Cedar,Denton,0-0",
    "2026-02-14,SF,Denton,Cedar,",
]


class CupOwner(Program):
    def contents(self):
        home = self.opened()
        with home.read() as session:
            return build_contents(session, home, home.now())[0]


@pytest.fixture(scope="module")
def valley(tmp_path_factory):
    program = CupOwner(tmp_path_factory.mktemp("valley") / "home", now="2026-02-12T19:30:00Z")
    configure(program, LEAGUE + CUP + RULES + '[report]\nfavourites = ["Ashford", "Cedar"]\n')
    import_rows(program, "valley", league_rows())
    import_rows(program, "valley-cup", MATCHES)
    program("run", "--once")
    return program


def test_a_replay_is_not_called_a_second_leg_and_only_it_settles_the_tie(valley):
    drawn, replayed, also_drawn, to_replay = valley.contents().cups[0].fixtures
    assert (drawn.tie_note, replayed.tie_note, also_drawn.tie_note) == ("", "Birch won 4–3 on penalties.", "")
    assert to_replay.tie_note.startswith("This is a replay: the last match ended 0–0.")


def test_a_club_in_a_cup_without_a_table_is_said_to_be_where_it_is(valley):
    summaries = {club.name: club_summary(club) for club in valley.contents().cups[0].clubs}
    assert summaries["Ashford"] == "Valley Cup: out in the semi-finals."
    assert summaries["Birch"] == "Valley Cup: in the final."


def test_an_own_cup_leaves_no_english_behind(valley):
    left = english_left(valley)
    assert not left, left


@pytest.mark.parametrize(
    ("competition", "facts", "occasion"),
    [
        ("england-2", MatchDetails(), "Championship"),
        ("england-2", MatchDetails(round=Round.SEMI_FINAL, leg=1), "Championship play-off semi-final, first leg"),
        ("england-2", MatchDetails(round=Round.FINAL, neutral=True), "Championship play-off final, neutral ground"),
        ("europa-league", MatchDetails(round=Round.FINAL, neutral=True), "Europa League final, neutral ground"),
    ],
)
def test_a_leagues_knockout_rounds_are_called_play_offs(competition, facts, occasion):
    match = Match(1, competition, 2024, dt.date(2025, 5, 24), 1, 2, details=facts)
    home, away = (Club(number, name, name, CATALOGUE[competition]) for number, name in ((1, "Leeds"), (2, "Hull")))
    assert Fixture(match, home, away, None, "").occasion == occasion
