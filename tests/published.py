"""Test helpers: a small league of awkwardly named clubs, and ways to read the site that is made from it."""

import datetime as dt
import html
import json
import re
from html.parser import HTMLParser
from urllib.parse import urlsplit

from matchweek.report.site.deferred import content_of
from matchweek.report.site.pages import site_files
from matchweek.tracker.publish import report_contents
from matchweek.tracker.runtime.home import Home
from tests import world
from tests.program import Program

SCRIPT, FORMULA, PATH, BROKEN = "<script>alert(1)</script>", "=1+1", "../x", "Line Break"
CLUBS = ("Alderby", SCRIPT, FORMULA, PATH, BROKEN, "Зенит", "Динамо", "Borussia Mönchengladbach & Söhne; \\ Amateure")
SEASONS = {year: world.season(year, CLUBS) for year in range(2021, 2025)}
FRIDAY = dt.date(2024, 10, 4)  # seven of the fourteen rounds are played
WEEK = dt.timedelta(weeks=1)
RULES = '[[rules]]\nleague = "england-1"\nclubs = 8\nrelegation = 2\n'


class Publisher(Program):
    """The program with a home that follows the small league on a local server."""

    def __init__(self, home, server):
        self.server, self.site = server, home / "site"
        super().__init__(home, server.url)

    def configure(self, tables="", **settings):
        super().configure(**{"first_season": 2021, **settings}, tables=RULES + tables)

    def move_to(self, day, time="17:00", seasons=SEASONS):
        """Set the clock (UTC) and serve the results known on that day. In summer the issue is due at 17:00."""
        world.publish(self.server, seasons, day)
        self.now = f"{day}T{time}Z"
        return self

    def go_live(self, day, monkeypatch):
        """Move to the evening of that day without `--now`, so that forecasts count as live."""
        self.move_to(day).now = None
        monkeypatch.setattr(Home, "now", lambda _: dt.datetime.combine(day, dt.time(19), dt.UTC))
        return self

    def run(self, status=0):
        return self("run", "--once", status=status)

    def text(self, name="index.html"):
        """The text that a reader sees on a page, with white space collapsed."""
        return visible_text((self.site / name).read_text(encoding="utf-8"))

    def contents(self):
        home = self.opened()
        with home.read() as session:
            report, _ = report_contents.build_contents(session, home, home.now())
        return report

    def lookup(self, name):
        """The data in one of the files that the site's script loads."""
        script = (self.site / "lookup" / f"{name}.js").read_text(encoding="utf-8")
        return json.loads(f"[{script.removeprefix('matchweek.receive(')[:-3]}]")[1]

    def loaded_files(self):
        """The paths of the files that the site's script can load, to which no page links."""
        named = (name for club in self.lookup("clubs") for name in (club["file"], f"club-{club['slug']}"))
        return {f"lookup/{name}.js" for name in ("checked", "clubs", "competitions", "summaries", *named)}

    def files(self):
        return contents(self.site)


def site_texts(contents, issues=(), emails=None):
    """The site's files by path, each made now. Those that are not pictures are text."""
    files = {name: content_of(file) for name, file in site_files(contents, issues, emails or {}).items()}
    return {name: content if name.endswith(".png") else content.decode() for name, content in files.items()}


def visible_text(page):
    """The text of some HTML, without styles and scripts and with white space collapsed."""
    page = re.sub(r"(?s)<(style|script)>.*?</\1>", "", page)
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", page)).split())


def contents(folder):
    """The bytes of every file under a folder, by relative path."""
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


class Page(HTMLParser):
    """The tags of an HTML page, each with its attributes."""

    def __init__(self, text):
        super().__init__()
        self.tags = []
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def values(self, *names):
        """Every value that the page gives to the named attributes."""
        return [attributes[name] for _, attributes in self.tags for name in names if name in attributes]


def crawl(site):
    """The files that a reader can reach from the front page. Fails on a cut-off page or a broken link."""
    pages, waiting = {}, [(site / "index.html", "")]
    while waiting:
        path, fragment = waiting.pop()
        assert path.is_file() and path.is_relative_to(site), f"broken link to {path}"
        if path not in pages:
            text = path.read_text(encoding="utf-8") if path.suffix == ".html" else ""
            pages[path] = Page(text)
            cards = [each["content"] for _, each in pages[path].tags if each.get("property") == "og:image"]
            if path.name == "feed.xml":  # its entries show pictures that no page has
                cards += re.findall(r'src="(assets/[^"]+)', html.unescape(path.read_text(encoding="utf-8")))
            assert path.suffix != ".html" or text.endswith("</html>")
            for link in map(urlsplit, (*pages[path].values("href", "src"), *cards)):
                if not link.scheme:
                    waiting.append(((path.parent / link.path).resolve() if link.path else path, link.fragment))
        assert not fragment or fragment in pages[path].values("id"), f"no #{fragment} in {path}"
    return {path.relative_to(site).as_posix() for path in pages}
