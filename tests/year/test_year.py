"""A year on the real files: each day's issue suits its day, and a figure has one value wherever it is shown.

The commands' rows are the yardstick. Each check counts what it compared, so that a change of markup cannot empty it.
"""

import csv
import re
from collections import Counter

import pytest

from matchweek.football.season.bands import Band
from matchweek.report.text.table_wording import race_name
from matchweek.report.text.wording import BAND_WORDS, ordinal, percent, shares, signed
from tests.published import crawl, visible_text
from tests.server import Server
from tests.shipped import CATALOGUE
from tests.year.walk import DAYS, Day, table_rows, text, walk, with_class

pytestmark = pytest.mark.long

OUTCOMES = ("home", "draw", "away")
QUERIES_OF_CLUB = ("table", "season", "ratings")
NOT_KNOWN = "?"
IN_PLACE_OF_CHANCES = {"–": "0%", "Not known": NOT_KNOWN}
COUNTS = {"#": "position", "P": "played", "W": "won", "D": "drawn", "L": "lost", "Pts": "points"}


@pytest.fixture(scope="module")
def days(real_data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("year")
    with Server(real_data / "web") as server:
        walk(folder, server.url)
    return {day: Day(folder / day) for day in DAYS}


def chance_under(heading, odds):
    """The chance in a row of `season` that a heading names, as readers should see it. None if it names none."""
    competition = CATALOGUE[odds["league"]]
    bands = [band for band in Band if heading in (BAND_WORDS[band].heading, race_name(band, competition))]
    bands.sort(key=lambda band: band is not Band.RELEGATED)  # where there is a play-off, "Relegation" counts it
    chances = [odds[f"p_{band}"] for band in bands if odds.get(f"p_{band}") is not None]
    if Band.RELEGATED in bands and odds["p_relegated"] is None and odds["p_relegation_playoff"] == 1:
        return NOT_KNOWN
    return percent(chances[0]) if chances else None


def forecasts_by_clubs(day):
    return {
        (day.full_names[row["home"]], day.full_names[row["away"]]): shares([row[f"p_{end}"] for end in OUTCOMES])
        for row in day.rows["forecasts"]
    }


def competition_named(day, name):
    return next(competition for competition in day.competitions if CATALOGUE[competition].name == name)


def test_each_day_has_the_issue_that_suits_it(days):
    for date, headline in DAYS.items():
        day = days[date]
        assert (day.folder / "status.txt").read_text(encoding="utf-8").endswith("Healthy.\n"), date
        if headline is None:
            assert day.email is None and len(day.front_pages) == 1, date
        else:
            shown = text(day.front_pages[1].find(".//h1"))
            assert headline in shown and day.email["Subject"].endswith(shown), (date, shown)
            assert shown in text(day.page(day.site / "archive.html"))


@pytest.mark.parametrize("date", ["2024-07-12", "2025-07-04"])
def test_no_link_is_broken_in_summer_when_clubs_change_leagues(days, date):
    assert "archive.html" in crawl(days[date].site)


def test_no_page_shows_a_raw_value_or_a_broken_sentence(days):
    broken = re.compile(
        r"\b(None(?! of)|nan|inf)\b|%\(|\{\{|[a-z]\.\.|\?\.|\b0th\b|(?<![\d.])1 (matches|points|results|clubs)\b"
    )
    for date, day in days.items():
        texts = {path.name: visible_text(path.read_text(encoding="utf-8")) for path in day.site.rglob("*.html")}
        texts["email"] = day.email_part("plain") if day.email else ""
        for name, shown in texts.items():
            found = broken.search(shown)
            assert not found, (date, name, shown[max(found.start() - 60, 0) : found.end() + 30])


def test_a_competitions_tables_agree_with_the_commands(days):
    compared = Counter()
    for date, day in days.items():
        for competition, page in day.competitions.items():
            table, odds, ratings = (day.by_club(query, competition) for query in QUERIES_OF_CLUB)
            # The points in these two are not the table's.
            others = [*with_class(page, "run-in"), *with_class(page, "luck")]
            for shown in (inner for inner in with_class(page, "standings") if inner not in others):
                for row in table_rows(shown):
                    if "Club" in row:
                        club = text(row["Club"])
                        cells = {heading: text(cell) for heading, cell in row.items()}
                        expected = expected_cells(cells, table[club], odds.get(club), ratings[club])
                        for heading, value in expected.items():
                            actual = IN_PLACE_OF_CHANCES.get(cells[heading], cells[heading])
                            assert actual.startswith(value), (date, competition, club, heading, actual)
                        compared.update(expected.keys())
    assert min(compared[heading] for heading in ("Pts", "GD", "Elo", "Final points", "Title", "Relegation")) > 300


def expected_cells(cells, standing, odds, ratings):
    """How each of a club's cells that a command also gives should start, by its heading."""
    expected = {heading: str(standing[column]) for heading, column in COUNTS.items() if "Pts" in cells}
    if cells.get("#") == "–":  # before the first match, no club has a position
        assert standing["played"] == 0
        del expected["#"]
    expected |= {"GD": signed(standing["goals_for"] - standing["goals_against"]), "Elo": f"{ratings['elo']:.0f}"}
    if odds:
        expected |= {heading: chance_under(heading, odds) for heading in cells if chance_under(heading, odds)}
        expected["Final points"] = f"{odds['points_mean']:.0f}"
    return {heading: value for heading, value in expected.items() if heading in cells}


def test_the_downloads_agree_with_the_commands(days):
    compared = Counter()
    for date, day in days.items():
        for competition in day.competitions:
            for name, queries, keys in (
                ("tables", ("ratings", "season", "table"), ("club",)),
                ("forecasts", ("forecasts",), ("home", "away")),
            ):
                answers = {}
                for query in queries:
                    for row in day.rows[query]:
                        if row["league"] == competition:
                            answers.setdefault(tuple(row[key] for key in keys), {}).update(row)
                path = day.site / f"data/{competition}.{name}.csv"
                lines = path.read_text(encoding="utf-8-sig").splitlines() if path.exists() else []
                for row in csv.DictReader(lines):
                    for column, value in answers[tuple(row[key] for key in keys)].items():
                        if row.get(column) and type(value) in (int, float):
                            last_place = 10 ** -len(row[column].partition(".")[2])
                            assert abs(float(row[column]) - value) <= max(last_place * 0.51, 1e-9), (
                                date,
                                path.name,
                                column,
                                row,
                            )
                            compared[name] += 1
    assert compared["tables"] > 10_000 and compared["forecasts"] > 1000


def test_a_clubs_page_agrees_with_the_commands(days):
    compared = Counter()
    for date, day in days.items():
        for page in day.club_pages:
            club, header = text(page.find(".//h1")), with_class(page, "club-lead")[0]
            own = re.search(r"([\w-]+)\.html", with_class(header, "label")[0].find("a").get("href"))[1]
            parts = {section.get("id"): section for section in page.iter("section")}
            parts = {competition: parts[competition] for competition in day.competitions if competition in parts}
            for competition, part in (*parts.items(), (own, header)):
                standing, odds, ratings = (day.by_club(query, competition).get(club) for query in QUERIES_OF_CLUB)
                for figures in with_class(part, "figures"):
                    for figure in figures:
                        label, value = text(figure.find("dt")), figure.find("dd/b")
                        expected = {"Position": ordinal(standing["position"]), "Elo": f"{ratings['elo']:.0f}"}
                        expected["Strength"] = signed(ratings["strength"], 2)
                        if odds:
                            expected["Final points"] = f"{odds['points_mean']:.0f}"
                            expected.setdefault(label, chance_under(label, odds))
                        if expected.get(label):
                            assert text(value) == expected[label], (date, club, competition, label)
                            compared[label] += 1
    labels = ("Position", "Elo", "Strength", "Final points", "Relegation", "Champions League title")
    assert min(compared[label] for label in labels) > 50


def test_the_races_on_the_front_page_and_in_the_email_agree_with_the_commands(days):
    compared = Counter()
    for date, day in days.items():
        for page in day.front_pages:
            for races in with_class(page, "races"):
                for competition in races:
                    odds = day.by_club("season", competition_named(day, text(competition.find("h3"))))
                    for race in competition.findall("div"):
                        for item in race.iter("li"):
                            expected = chance_under(text(race.find("p")), odds[text(item.find("span"))])
                            assert text(item.find("b")) == expected, (date, text(item))
                            compared["page"] += 1
        for competition in day.competitions if day.email else ():
            heading = f"\n{CATALOGUE[competition].name.upper()}\n\n"
            paragraph = " ".join(day.email_part("plain").partition(heading)[2].partition("\n\n")[0].split())
            odds = day.by_club("season", competition)
            for race, clubs in re.findall(r"(?:^|\. )([A-Z][\w ,-]+): (.*?%)(?=\.)", paragraph):
                for club, chance in re.findall(r"(?:^|, )(.+?) ([<>]?\d+%)", clubs):
                    assert chance == chance_under(race, odds[club]), (date, competition, race, club)
                    compared["email"] += 1
    assert compared["page"] > 500 and compared["email"] > 200


def test_a_match_has_the_same_chances_everywhere(days):
    compared = Counter()
    for date, day in days.items():
        forecasts = forecasts_by_clubs(day)
        pages = {"front": day.front_pages, "competition": day.competitions.values(), "club": day.club_pages}
        for kind, of_kind in pages.items():
            for page in of_kind:
                for bar in with_class(page, "bar"):
                    found = re.fullmatch(r"(.+) (\d+)%, draw (\d+)%, (.+) (\d+)%", bar.get("aria-label"))
                    said = [int(found[place]) for place in (2, 3, 5)]
                    assert [int(text(part)) for part in bar] == said and sum(said) == 100
                    if (found[1], found[4]) in forecasts:  # the bookmakers' bars and the results' have a prefix
                        assert said == forecasts[found[1], found[4]], (date, kind, found[0])
                        compared[kind] += 1
        lines = (
            re.findall(r"  (\S[^\n]*?) v ([^\n]+): (\d+) / (\d+) / (\d+)", day.email_part("plain")) if day.email else []
        )
        for home, away, *said in lines:
            pairing = home.rpartition("  ")[2], away
            if pairing in forecasts:  # a favourite's next match may be beyond the week
                assert [*map(int, said)] == forecasts[pairing], (date, pairing)
                compared["email"] += 1
    assert min(compared[kind] for kind in ("front", "competition", "club", "email")) > 100


def test_two_clubs_pages_give_their_later_match_the_same_chances(days):
    compared = 0
    for date, day in days.items():
        listed = {}
        for page in day.club_pages:
            for table in with_class(page, "remaining"):
                for row in table_rows(table):
                    if "Date" in row and "Lose" in row:
                        pairing = text(page.find(".//h1")), text(row["Opponent"].find("a")), text(row["Date"])
                        listed[pairing] = [text(row[outcome]) for outcome in ("Win", "Draw", "Lose")]
        for (club, opponent, when), chances in listed.items():
            assert chances == listed[opponent, club, when][::-1], (date, club, opponent, when)
            compared += 1
    assert compared > 5000


def test_no_reason_contradicts_the_figures_above_it(days):
    compared = Counter()
    for day in days.values():
        for competition, page in day.competitions.items():
            for match in with_class(page, "fixture"):
                sides = {text(side.find("b")): side for side in with_class(match, "side")}
                reasons = [text(item) for item in match.iter("li")]
                for reason in reasons:
                    club, other = sorted(sides, key=lambda name: (reason + "".join(sides)).index(name))
                    compared[check_reason(reason, sides[club], sides[other])] += 1
                    points = re.search(r"(\d+) points? from their last 5 league matches, against (\w+)", reason)
                    if points and not CATALOGUE[competition].is_cup:
                        shown = [form_points(sides[name]) for name in (club, other)]
                        assert [int(points[1]), int(points[2].replace("none", "0"))] == shown, (day.date, reason)
                        compared["points"] += 1
    assert compared["elo"] and compared["form"] and compared["points"]


def form_points(side):
    letters = text(with_class(side, "form")[0])
    return 3 * letters.count("W") + letters.count("D")


def check_reason(reason, club, other):
    """Assert that a reason fits the Elo and the form that are shown for its two sides, and return what it is about."""
    our_elo, their_elo = (int(re.search(r"Elo (\d+)", text(side))[1]) for side in (club, other))
    ours, theirs = (text(with_class(side, "form")[0]) for side in (club, other))
    gap = re.search(r"(\d+) Elo points? (above|below)", reason)
    if gap:
        assert our_elo - their_elo == int(gap[1]) * (1 if gap[2] == "above" else -1), reason
    if "rated the stronger side" in reason:
        assert our_elo >= their_elo, reason
        return "elo"
    runs = {"have won their": (ours, "W"), "unbeaten in": (ours, "WD"), "have lost their": (theirs, "L")}
    runs["have not won any"] = theirs, "DL"
    for words, (form, letters) in runs.items():
        length = re.search(rf"{words}.* last (\d+) league", reason)
        assert not length or set(form[-int(length[1]) :]) <= set(letters), (reason, form)
    if "in form" in reason or "Form favours" in reason:
        assert 3 * ours.count("W") + ours.count("D") >= 3 * theirs.count("W") + theirs.count("D"), reason
        return "form"
    return "other"


def piece(day, competition):
    """The cells of the table in a competition's preview, season so far or review, by club."""
    table = day.front_pages[-1].find(f".//section[@id='{competition}-season']//table")
    return {text(row["Club"]): {heading: text(cell) for heading, cell in row.items()} for row in table_rows(table)}


@pytest.mark.parametrize(("league", "opening"), [("england-1", "2024-08-16"), ("england-2", "2024-08-09")])
def test_a_break_and_a_review_quote_what_the_preview_said(days, league, opening):
    august, november, may = (days[date] for date in (opening, "2024-11-15", "2025-05-30"))
    preview, so_far, review = (piece(day, league) for day in (august, november, may))
    assert preview.keys() == so_far.keys() == review.keys() == may.by_club("table", league).keys()
    for club, forecast in preview.items():
        expected = f"{august.by_club('season', league)[club]['points_mean']:.0f}"
        assert (
            forecast["Final points"] == so_far[club]["Before the season"] == review[club]["Forecast points"] == expected
        )
        assert review[club]["Forecast place"] == ordinal(int(forecast[""]))
        assert so_far[club]["Final points"] == f"{november.by_club('season', league)[club]['points_mean']:.0f}"
        assert review[club]["Points"] == str(may.by_club("table", league)[club]["points"])


def test_a_breaks_luck_and_run_in_are_those_of_the_leagues_page(days):
    day = days["2025-03-21"]
    said = text(day.front_pages[1].find(".//section[@id='england-1-season']"))
    luck, run_in = (
        table_rows(day.competitions["england-1"].find(f".//section[@id='{part}']//table"))
        for part in ("luck", "run-in")
    )
    for row in (luck[0], luck[-1]):
        club, points, expected = (text(row[heading]) for heading in ("Club", "Pts", "Expected"))
        assert (
            f"{club} have won {points} points on the pitch, where their matches’ forecasts expected {expected}." in said
        )
    easiest, hardest = text(run_in[0]["Club"]), text(run_in[-1]["Club"])
    assert f"{easiest} have the easiest matches left, and {hardest} the hardest." in said


def test_a_look_back_measures_from_the_main_issue(days):
    friday, monday = days["2025-04-25"], days["2025-04-28"]
    moves = re.findall(r"\n(.+), relegation chance: from (\S+) to (\S+)\n", monday.email_part("plain"))
    before, after = (day.by_club("season", "england-2") for day in (friday, monday))
    assert "Derby County" in [club for club, *_ in moves]
    for club, *chances in moves:
        assert chances == [chance_under("Relegation", before[club]), chance_under("Relegation", after[club])]


def test_a_move_names_the_cup_result_that_caused_it(days):
    said = text(days["2025-05-23"].front_pages[1])
    assert "Tottenham Hotspur lost 0–2 at Aston Villa and won 1–0 v Manchester United in the Europa League" in said
