"""The what-ifs on a league's page, in headless Chromium, against those of the command."""

import base64
import datetime as dt
import json
import random
import zlib
from dataclasses import replace

import numpy as np
import pytest
from playwright.sync_api import expect
from pytest import approx

from matchweek.football.clubs.names import name_key
from matchweek.football.records import Match, MatchDetails, Remark, Stage, Status
from matchweek.football.season.bands import Band
from matchweek.football.season.playoffs import playoff_between
from matchweek.report.contents.clubs import ClubFixture
from matchweek.report.contents.what_if import WhatIfSection
from matchweek.report.rendering import asset
from matchweek.report.site import folder
from matchweek.report.site.pages import site_files
from matchweek.simulation.assumed_results import AssumedResult
from matchweek.simulation.european_places import EuropeanPlaces, Scenario
from matchweek.simulation.simulator import Boundary, every_pairing
from matchweek.sources.invented import round_robin
from matchweek.tracker.seasons.simulation_input import SimulationInput
from tests.predictor.test_playoffs import DAY, examples, tier, tier_of
from tests.predictor.test_simulation import poisson
from tests.published import FRIDAY, SEASONS

PAGE = "leagues/england-1.html"
ROUND = [game for game in SEASONS[2024] if game.date == FRIDAY + dt.timedelta(days=1)]
RUNS = 1000


@pytest.fixture
def visit(tab, published):
    """A function that opens the league's page from the disk. The test fails if a script does."""
    faults = []

    def opened(address=None, width=1200, **options):
        page = tab(width, {"pageerror": lambda error: faults.append(error)}, **options)
        page.goto(address or (published.site / PAGE).as_uri())
        return page

    yield opened
    assert faults == []


def button(page, game, result):
    return page.get_by_role("group", name=f"{game.home} v {game.away}", exact=True).locator(f"[value={result}]")


def chances(page):
    """What the section shows once it has settled, by club's name key and column of `season`."""
    page.wait_for_selector("#what-if table[aria-busy=false]")
    read = "cells => cells.map(c => [c.parentNode.cells[0].textContent, c.dataset.band, +c.dataset.chance])"
    return {
        (name_key(club), f"p_{band}"): chance for club, band, chance in page.locator("#what-if td").evaluate_all(read)
    }


def test_a_round_set_by_keyboard_gives_the_commands_chances_and_a_link_to_them(visit, published):
    page, texts = visit(), []
    assert page.evaluate("[typeof matchweekInput, typeof matchweekSeasons]") == ["undefined"] * 2
    today = page.locator("#what-if table").inner_text()
    for game, (result, verb) in zip(
        ROUND, [("away", "lose to"), ("draw", "draw"), *[("home", "beat")] * 2], strict=True
    ):
        button(page, game, result).press("Space")
        texts += ["--if", f"{game.home} {verb} {game.away}"]
    rows = {name_key(row["club"]): row for row in published.rows("season", *texts)}
    shown = chances(page)
    assert shown == approx({(club, column): rows[club][column] for club, column in shown}, abs=0.003)
    assert any(abs(chance - rows[club][f"{column}_now"]) > 0.05 for (club, column), chance in shown.items())
    assert "→" in page.locator("#what-if .moves").inner_text()
    picked, other = (button(page, ROUND[0], result) for result in ("away", "home"))
    colour = "each => getComputedStyle(each).backgroundColor"
    assert picked.evaluate(colour) != other.evaluate(colour)

    page.get_by_role("button", name="Copy link").press("Enter")
    shared = visit(page.locator("#what-if .address input").input_value())
    assert chances(shared) == shown and shared.locator("#what-if .dropped").is_hidden()

    button(page, ROUND[0], "away").press("Enter")
    assert chances(page) != shown and page.url.count("if=") == 3
    page.get_by_role("button", name="Clear all").press("Enter")
    chances(page)
    assert page.locator("#what-if table").inner_text() == today and "if=" not in page.url


def test_a_link_from_another_round_says_what_it_leaves_out(visit):
    page = visit()
    for game in ROUND[:2]:
        button(page, game, "home").click()
    page.goto(page.url.replace("if=2024_", "if=2023_", 1))
    expect(page.get_by_role("alert").filter(has_text="One result in this link is left out")).to_be_visible()
    assert page.locator("#what-if [aria-pressed=true]").count() == 1


def test_a_links_name_for_a_match_survives_a_new_date_and_tells_two_meetings_apart(published):
    first = published.contents().week_fixtures[0]
    key = WhatIfSection.key(first)
    first.match = first.match._replace(date=first.match.date + dt.timedelta(days=2))
    again = replace(first)
    first.home.fixtures.append(ClubFixture(again, at_home=True))
    assert WhatIfSection.key(first) == key != WhatIfSection.key(again)


def test_while_it_works_it_says_so(visit):
    said = button(visit(), ROUND[0], "home").evaluate(
        "button => { button.click(); return document.querySelector('#what-if .moves').textContent; }"
    )
    assert said == "Playing out the season…"


@pytest.mark.parametrize(
    ("playoff", "outcome", "change", "colours"),
    [
        (Band.PROMOTION_PLAYOFF, Band.PROMOTED, 0.2, ["better", "better"]),  # up into the automatic places
        (Band.PROMOTION_PLAYOFF, Band.PROMOTED, -0.2, ["worse", "worse"]),
        (Band.RELEGATION_PLAYOFF, Band.RELEGATED, 0.2, ["worse", "worse"]),  # down out of the play-off
        (Band.RELEGATION_PLAYOFF, Band.RELEGATED, 0, ["shifted", ""]),
    ],
)
def test_a_play_off_place_is_coloured_by_the_chance_of_going_up_or_down(
    visit, published, tmp_path, playoff, outcome, change, colours
):
    contents = published.contents()
    (section,) = contents.sections
    section.races, section.weeks = [outcome, playoff], []
    for club in section.clubs:
        club.club_odds = club.club_odds._replace(chances={outcome: 0.5, playoff: 0.5})
    folder.write(tmp_path, site_files(contents, [], {}), None)
    (seasons,) = tmp_path.glob("assets/what-if-seasons-*")
    after = {club.id: {outcome: 0.5 + change, playoff: 0.3} for club in section.clubs}
    seasons.write_text(f"window.matchweekSeasons = () => () => ({json.dumps(after)});")
    page = visit((tmp_path / PAGE).as_uri())
    button(page, ROUND[0], "home").click()
    chances(page)
    assert [page.locator(f"[data-band={band}]").first.get_attribute("class") for band in (playoff, outcome)] == colours


def test_a_page_whose_data_has_been_replaced_asks_to_be_reloaded(visit, publisher):
    page = visit((publisher.site / PAGE).as_uri())
    next(publisher.site.glob("assets/what-if-england-1-*")).unlink()
    button(page, ROUND[0], "home").click()
    expect(page.locator("#what-if .moves")).to_contain_text("reload the page")


def test_without_javascript_there_are_no_dead_buttons(visit):
    page = visit(java_script_enabled=False)
    assert page.locator("#what-if").is_hidden() and page.get_by_role("table").first.is_visible()


@pytest.mark.parametrize(("scheme", "width"), [pytest.param("light", 1200, marks=pytest.mark.long), ("dark", 390)])
def test_it_fits_the_screen_and_axe_finds_nothing(visit, scheme, width):
    axe = pytest.importorskip("axe_playwright_python.sync_playwright")
    page = visit(width=width, color_scheme=scheme)
    button(page, ROUND[0], "away").click()
    chances(page)
    page.get_by_role("button", name="Copy link").click()
    page.evaluate(axe.Axe().axe_script)
    assert page.evaluate("axe.run('#what-if', {preload: false}).then(all => all.violations)") == []
    assert page.evaluate("document.documentElement.scrollWidth") <= width


def near_its_end(league, rounds_left, **rules):
    """A tier with so many rounds of its regular phase to play. Few goals leave many clubs level."""
    state, goals = tier(league, finished=False).state, random.Random(league)
    state = replace(state, rules=replace(state.rules, **rules), deducted={state.clubs[2]: 2})
    rounds = ([*round_robin(list(state.clubs))] * 2)[: state.rules.regular_rounds(len(state.clubs))]
    matches = []
    for number, pairs in enumerate(rounds):
        for pair in pairs:
            match = Match(len(matches) + 1, league, 2024, DAY + dt.timedelta(number), *pair)
            score = {"status": Status.PLAYED, "home_goals": goals.randrange(2), "away_goals": goals.randrange(2)}
            matches.append(match._replace(**score) if number < len(rounds) - rounds_left else match)
    return tier_of(replace(state, matches=matches))


def with_playoff(upper, lower, own, played=()):
    playoff = playoff_between(upper and upper.state.rules, lower and lower.state.rules)
    across = examples(every_pairing(upper.state.clubs, lower.state.clubs) if upper and lower else ())
    return SimulationInput((upper, lower)[own], [Boundary(playoff, upper, lower, across, played)])


def after_the_split(league):
    state = near_its_end(league, 0).state
    left = [
        Match(900 + n, league, 2024, DAY.replace(2026), *m[:2], stage=Stage.SPLIT)
        for n, m in enumerate(state.remaining())
    ]
    played = [match._replace(status=Status.PLAYED, home_goals=1, away_goals=0) for match in left[::2]]
    return tier_of(replace(state, matches=[*state.matches, *played, *left[1::2]]))


def with_forfeits():
    """A season with its own points, walkovers without goals, double forfeits and a score too high to forecast."""
    state = near_its_end("spain-1", 2, win_points=4, draw_points=2, forfeit_points=-1).state
    matches = [state.matches[0]._replace(away_goals=17), *state.matches[1:]]
    remarks = [Remark.HOME_WALKOVER, Remark.AWAY_WALKOVER, Remark.DOUBLE_FORFEIT] * 30
    for number, remark in enumerate(remarks, start=1):
        awarded = {"status": Status.AWARDED, "home_goals": 0, "away_goals": 0, "details": MatchDetails(remark=remark)}
        matches[number] = matches[number]._replace(**awarded)
    return tier_of(replace(state, matches=matches))


def with_cups(p_extra_place, holders, contenders, *scenarios):
    europe = EuropeanPlaces(4, [Scenario(*each) for each in scenarios], p_extra_place, holders, contenders, cups=2)
    return SimulationInput(near_its_end("spain-1", 1)).with_europe({Band.CHAMPIONS_LEAGUE: europe})


BEGUN = [Match(0, "france-2", 2024, DAY, 204, 205, Status.PLAYED, 0, 1, stage=Stage.PLAYOFF)]
CASES = {
    "head-to-head": lambda: SimulationInput(near_its_end("spain-1", 1)),
    "cups still open": lambda: with_cups(0.7, [], [2, 9], (0.3, False, [9]), (0.3, True, []), (0.4, True, [2, 9])),
    "an extra place and a holder": lambda: with_cups(1, [9], [9], (1, True, [9])),
    "deciding matches": lambda: SimulationInput(near_its_end("italy-1", 2)),
    "unusual tie-breaks": lambda: SimulationInput(
        near_its_end("england-1", 1, tiebreaks=("away_wins", "opponents_points", "h2h_away_goals"), win_points=2)
    ),
    "forfeits and other points": lambda: SimulationInput(with_forfeits()),
    "before a halving": lambda: SimulationInput(near_its_end("belgium-1", 1)),
    "after a halving": lambda: SimulationInput(after_the_split("austria-1")),
    "promotion play-offs": lambda: with_playoff(None, near_its_end("england-2", 1), 1),
    "a lead that cancels a play-off": lambda: with_playoff(near_its_end("italy-2", 2), None, 0),
    "a stand-in": lambda: with_playoff(near_its_end("germany-1", 3), None, 0),
    "two tiers and a split": lambda: with_playoff(near_its_end("scotland-1", 1), near_its_end("scotland-2", 3), 1),
    "a play-off under way": lambda: with_playoff(near_its_end("france-1", 1), tier("france-2"), 0, BEGUN),
}


@pytest.mark.parametrize("case", CASES)
def test_the_browser_plays_the_same_seasons(visit, case):
    def scorelines(fixtures):
        return np.array([poisson(1 + match.away % 3 / 4, 0.7 + match.home % 2 / 3) for match in fixtures.matches])

    before, page, results = CASES[case](), visit("about:blank"), random.Random(case)
    today = before.simulate(scorelines, RUNS, 0.1, stakes=True)
    packed = zlib.decompress(base64.b64decode(today.packed_input))
    state = before.tier.state
    signs = {match: results.choice((1, 0, -1)) for match in before.next_matches[: len(state.clubs) // 2]}
    assumed = {
        i: AssumedResult(*m[:2], signs[m.match]) for i, m in enumerate(before.tier.remaining) if m.match in signs
    }
    odds = before.assuming({state.league: assumed}, ()).simulate(scorelines, RUNS, 0.1).club_odds
    page.add_script_tag(content=asset("site/scripts/what_if_seasons.js"))

    def in_browser(picks):
        return page.evaluate(
            "([input, signs, bands]) => matchweekSeasons(JSON.parse(input))(new Map(signs), bands)",
            [packed.decode(), [*map(list, picks.items())], [*map(str, odds[0].chances)]],
        )

    def settled(chances):
        return {str(band) for band, chance in chances.items() if chance in (0, 1)}

    shown, without_picks = in_browser(signs), in_browser({})
    for club_odds in odds:
        theirs = shown[str(club_odds.club)]
        assert theirs == approx(club_odds.chances, abs=3 / RUNS)
        assert settled(theirs) <= settled(club_odds.chances), "it has no solver, so it may leave more open"
    for club_odds in today.club_odds:
        assert settled(without_picks[str(club_odds.club)]) == settled(club_odds.chances)
