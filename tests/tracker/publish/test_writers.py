"""What a writer takes from the report: its branding, Markdown, pictures, cards, downloads and feed."""

import csv
import email
import email.policy
import io
import re
import shutil
from urllib.parse import unquote
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt
from PIL import Image

from matchweek.predictor.evaluation.baselines import AVERAGE_ODDS
from matchweek.predictor.evaluation.scoring import Bin
from matchweek.report.contents.branding import Branding
from matchweek.report.contents.issue import TrackRecord
from matchweek.report.messages.chat import chat_lines
from matchweek.report.messages.email import build_email
from matchweek.report.pictures.sheet import Sheet
from matchweek.report.site import columns
from matchweek.report.text.wording import percent
from tests.published import CLUBS, FRIDAY, SCRIPT, SEASONS, WEEK, Page, Publisher, crawl, site_texts, visible_text
from tests.report.test_branding import noise
from tests.server import Server
from tests.tracker.publish.cup_world import CUP, home_between_legs

ATOM = {"": "http://www.w3.org/2005/Atom"}
TITLE, URL, COLOUR = "The <b>Friday</b> & Co", "https://example.org/mw", (0x7A, 0x1F, 0x3D)
BRANDING = f"""[report]
title = "{TITLE}"
introduction = "Hello <i>all</i>.\\n\\nSecond."
logo = "logo.png"
colour = "#7a1f3d"
url = "{URL}"
"""
ISSUE = f"issues/{FRIDAY + WEEK}.html"


@pytest.fixture(scope="module")
def branded(published, tmp_path_factory):
    """A home that has brought out a third issue under its owner's name."""
    home = shutil.copytree(published.home, tmp_path_factory.mktemp("branded") / "home")
    Image.new("RGB", (80, 40), "lime").save(home / "logo.png")
    with Server() as server:
        program = Publisher(home, server).move_to(FRIDAY + WEEK)
        program.configure(BRANDING)
        program.refresh()
        program.sql("UPDATE club SET full_name = 'Alderby Wanderers' WHERE name = 'Alderby'")
        program.run()
    return program


@pytest.fixture
def drawn(monkeypatch):
    """The texts of each picture that is saved, by its file's name."""
    found = {}

    def save(sheet, target):
        found[target.name] = [text.get_text() for text in sheet.figure.axes[0].texts]
        target.touch()

    monkeypatch.setattr(Sheet, "save", save)
    return found


def table(program, path):
    return list(csv.DictReader(io.StringIO((program.site / path).read_text(encoding="utf-8"))))


def tags(program, page):
    return Page((program.site / page).read_text(encoding="utf-8"))


def test_the_owners_branding_is_on_the_site_and_in_the_feed(branded):
    assert all(TITLE in branded.text(page) for page in ("index.html", "record.html", ISSUE))
    assert "Hello <i>all</i>. Second." in branded.text()
    (styles,) = (text.decode() for name, text in branded.files().items() if re.fullmatch(r"assets/site-.*\.css", name))
    assert "background: #7a1f3d; color: #ffffff" in styles and "url(data:image/png;base64," in styles
    assert f"X-WR-CALNAME:{TITLE}: all matches" in branded.files()["fixtures.ics"].decode()
    feed = ElementTree.parse(branded.site / "feed.xml")
    assert [feed.findtext(name, None, ATOM) for name in ("title", "subtitle")] == [TITLE, "Hello <i>all</i>. Second."]
    logo = Image.open(branded.site / feed.findtext("logo", None, ATOM).removeprefix(f"{URL}/"))
    assert logo.convert("RGB").getpixel((5, 5)) == (0, 255, 0)


def test_the_email_carries_the_branding_and_its_preview_shows_the_logo(branded, tmp_path):
    for name in ("mail.eml", "mail.html"):
        branded("report", "--preview", tmp_path / name)
    message = email.message_from_bytes((tmp_path / "mail.eml").read_bytes(), policy=email.policy.default)
    logo, chart = (part for part in message.walk() if part.get_content_type() == "image/png")
    html = message.get_body(["html"]).get_content()
    assert (
        message["Subject"].startswith(f"{TITLE}, ") and "Hello <i>all</i>." in message.get_body(["plain"]).get_content()
    )
    assert Page(html).values("src") == [f"cid:{picture['Content-ID'][1:-1]}" for picture in (logo, chart)]
    assert "#7a1f3d" in html and "Hello &lt;i&gt;all" in html
    assert Page((tmp_path / "mail.html").read_text(encoding="utf-8")).values("src")[0].startswith("data:image/png;")


def test_the_longest_introduction_leaves_the_email_under_90_kb(published):
    contents = published.contents()
    contents.branding = Branding(introduction=("😀" * 4000,))
    assert len(build_email(contents).as_bytes()) < 90_000


def test_a_changed_or_broken_logo_renders_the_site_again_and_leaves_the_issues_alone(branded, tmp_path, server):
    program = Publisher(shutil.copytree(branded.home, tmp_path / "home"), server).move_to(FRIDAY + WEEK)
    program.configure(BRANDING)
    program.run()
    before = program.files()
    assert b"url(data:image/png;base64," in before[ISSUE] and "Rendered" not in program.run().err
    noise(80, 40).save(program.home / "logo.png")
    assert "Rendered" in program.run().err and program.files()["feed.xml"] != before["feed.xml"]
    (program.home / "logo.png").write_text("not a picture")
    said, cause = program.run().err, "logo.png is left out: it is not a PNG, JPEG, GIF or WebP image"
    assert "Rendered" in said and cause in said and cause in " ".join(program("status").out.split())
    assert program.files()[ISSUE] == before[ISSUE] and ISSUE in crawl(program.site)


def test_every_page_has_preview_tags_and_a_card(branded):
    cards = {}
    for page in (
        name for name in branded.files() if name.endswith(".html") and (name == ISSUE or "issues" not in name)
    ):
        found = {each["property"]: each["content"] for _, each in tags(branded, page).tags if "property" in each}
        assert found["og:url"] == f"{URL}/{page}" and found["og:site_name"] == TITLE and found["og:description"]
        assert branded.text(page).startswith(" ".join(found["og:title"].split()))
        cards[page] = found["og:image"].removeprefix(f"{URL}/").partition("?")[0]
    pictures = [Image.open(branded.site / cards[page]) for page in ("index.html", "leagues/england-1.html", ISSUE)]
    pictures.append(Image.open(branded.site / cards["record.html"]))
    assert len({picture.tobytes() for picture in pictures}) == 4
    assert {(each.size, each.getpixel((5, 5)), each.getpixel((80, 55))) for each in pictures} == {
        ((1200, 630), COLOUR, (0, 255, 0))
    }


def test_each_entry_of_the_feed_is_the_whole_email_of_its_own_week_with_its_pictures_on_the_site(branded):
    entries = ElementTree.parse(branded.site / "feed.xml").findall("entry", ATOM)
    for entry, first in zip(entries, (32, 28, 24), strict=True):
        assert entry.find("content", ATOM).get("type") == "html"
        html = entry.findtext("content", None, ATOM)
        page, text = Page(html), visible_text(html).replace(" Wanderers", "").replace(" ★", "")
        assert all(f"{game.home} v {game.away}" in text for game in SEASONS[2024][first : first + 4])
        assert "Forecasts as of" in text and "stop these emails" not in text
        assert {tag for tag, _ in page.tags}.isdisjoint({"html", "body", "style", "script", "svg"})
        assert all(address.startswith(f"{URL}/") for address in page.values("href", "src"))
        pictures = [branded.site / address.removeprefix(f"{URL}/") for address in page.values("src")]
        assert pictures and all(Image.open(picture).format == "PNG" for picture in pictures)


def test_the_markdown_has_the_forecasts_as_text_and_its_pictures_beside_it(branded, tmp_path, drawn):
    (folder := tmp_path / "out").mkdir()
    branded("report", "--preview", folder / "my_issue (1).md")
    html = MarkdownIt().render((folder / "my_issue (1).md").read_text(encoding="utf-8"))
    page = Page(html)
    assert {unquote(name) for name in page.values("src")} == {path.name for path in folder.glob("*.png")}
    assert {"my_issue (1)-england-1-table.png", "my_issue (1)-england-1-title.png"} <= drawn.keys()
    assert not {"script", "b", "i"} & {tag for tag, _ in page.tags} and "&lt;script&gt;" in html
    chances = re.findall(r"Home (\d+)%, draw \d+%, away \d+%", html)
    forecasts = [100 * row["p_home"] for row in branded.rows("forecasts")]
    assert sorted(map(int, chances)) == pytest.approx(sorted(forecasts), abs=1)
    assert "there is no folder" in branded("report", "--preview", tmp_path / "none" / "a.md", status=2).err


def test_chat_and_the_reasons_have_full_names(branded):
    contents = branded.contents()
    (fixture,) = (each for each in contents.week_fixtures if "Alderby" in each.title)
    fixture.home.favourite = True
    (forecast,) = branded.rows("predict", fixture.home.name, fixture.away.name)
    for text in (" ".join(chat_lines(contents, "")), " ".join(fixture.reasons), forecast["reasons"]):
        assert text.count("Alderby") == text.count("Alderby Wanderers") > 0


def test_the_plots_have_full_names_the_commands_figures_a_date_and_a_credit(branded, tmp_path, drawn):
    branded("season", "--plot", tmp_path / "odds.png")
    branded("season", "--positions", "--plot", tmp_path / "places.png")
    branded("race", "--plot", tmp_path / "race.png", "--band", "Relegation")
    branded("race", "--plot", tmp_path / "club.png", "--club", "Alderby")
    branded("history", "Alderby", SCRIPT, "--plot", tmp_path / "elo.png")
    for name, texts in drawn.items():
        words = " ".join(texts)
        assert "As of Friday 11 October 2024." in words and "football-data.co.uk" in words and TITLE in texts
        assert name == "race.png" or "Alderby Wanderers" in words
    odds = branded.rows("season")
    title = drawn["odds.png"].index("Title") + 1
    assert drawn["odds.png"][title : title + len(odds)] == [
        percent(r["p_title"]) if r["p_title"] else "–" for r in odds
    ]
    likeliest = max(row["p_relegation"] for row in odds)
    assert any(text.startswith(f"{percent(likeliest)}  ") for text in drawn["race.png"])
    assert f"{branded.rows('history', 'Alderby')[-1]['elo']:.0f}  Alderby Wanderers" in drawn["elo.png"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("race", "--plot", "a.png", "--band", "cup"), "has no race 'cup'. Its races are title"),
        (("race", "--band", "title"), "go with --plot"),
        (("season", "--plot", "a.txt"), "must end in .png, .svg, .pdf"),
    ],
)
def test_a_plot_that_cannot_be_drawn_says_why(published, arguments, cause):
    assert cause in published(*arguments, status=2).err


def test_a_what_ifs_picture_names_the_results_that_it_supposes(published, tmp_path, drawn):
    game = next(game for game in SEASONS[2024][28:] if game.home.isalpha() and game.away.isalpha())
    published("season", "--if", f"{game.home} 0-5 {game.away}", "--plot", tmp_path / "a.png")
    words = " ".join(drawn["a.png"])
    assert "What if? " in words and f"If {game.away} beat {game.home} 5-0 (" in words and "% → " in words


def test_a_cup_has_pictures_too(tmp_path_factory, tmp_path, drawn):
    program = home_between_legs(tmp_path_factory.getbasetemp())
    program("season", "--league", CUP, "--plot", tmp_path / "odds.png")
    program("race", "--league", CUP, "--plot", tmp_path / "race.png", "--band", "last 16")
    assert "Title" in drawn["odds.png"] and "Points" not in drawn["odds.png"]
    assert "the race for the last 16" in " ".join(drawn["race.png"])


def test_a_clubs_page_links_to_its_ratings_match_by_match(published):
    links = tags(published, "clubs/england-alderby.html").values("href")
    (path,) = (link.removeprefix("../") for link in links if link.endswith(".ratings.csv"))
    downloaded, printed = table(published, path), published.rows("history", "Alderby")
    for ours, theirs in zip(downloaded, printed, strict=True):
        names = ("date", "venue", "goals_for", "goals_against")
        assert [ours[name] for name in names] == [str(theirs[name]) for name in names]
        assert ours["opponent"].removeprefix("'").split() == theirs["opponent"].split()
        assert float(ours["elo"]) == pytest.approx(theirs["elo"], abs=0.006)
    assert len(downloaded) > 40


def test_a_leagues_page_links_to_the_seasons_results(published):
    assert "../data/england-1.matches.csv" in tags(published, "leagues/england-1.html").values("href")
    rows = table(published, "data/england-1.matches.csv")
    scores = [(int(row["home_goals"]), int(row["away_goals"])) for row in rows if row["status"] == "played"]
    assert sorted(scores) == sorted((game.home_goals, game.away_goals) for game in SEASONS[2024][:28])
    assert len(rows) == len(CLUBS) * (len(CLUBS) - 1)


def test_the_likeliest_score_is_text_to_a_spreadsheet_and_has_columns_of_numbers(published):
    rows = table(published, "data/forecasts.csv")
    assert (
        [row["likeliest_score"] for row in rows]
        == [f"'{row['likeliest_home_goals']}:{row['likeliest_away_goals']}" for row in rows]
        != []
    )


def test_the_calibration_points_are_those_of_the_charts(published):
    contents = published.contents()
    contents.record = TrackRecord("", [], [Bin(0.2, 0.25, 40)], [Bin(0.3, 0.28, 50)])
    assert site_texts(contents)["data/calibration.csv"].splitlines() == [
        "kind,forecaster,p_forecast,p_observed,forecasts",
        "live,Matchweek,0.2,0.25,40",
        f"live,{AVERAGE_ODDS},0.3,0.28,50",
    ]


def test_the_guide_explains_every_column_of_every_download_and_no_other(tmp_path_factory):
    program = home_between_legs(tmp_path_factory.getbasetemp())
    guide = (program.site / "data.html").read_text(encoding="utf-8")
    explained = [re.findall("<code>(.*?)</code></dt><dd>[^<]", part) for part in guide.split("<section")[1:]]
    headers = [path.read_text(encoding="utf-8").partition("\n")[0].split(",") for path in program.site.rglob("*.csv")]
    assert [header for header in headers if header not in explained] == []
    assert {column for header in headers for column in header} == set(columns.MEANINGS)
