"""A render costs what has changed, and still gives the site that one from nothing would."""

import datetime as dt
import random
import re
import shutil

import pytest

from matchweek.report.site import folder
from matchweek.store.derived import model_cache
from matchweek.tracker.evaluate import record_by_season
from matchweek.tracker.evaluate.record import track_record
from matchweek.tracker.publish import report_contents, site_version
from tests import world
from tests.published import CLUBS, FRIDAY, SEASONS, WEEK, Publisher, visible_text

DAY = dt.timedelta(days=1)
CHECKED = "lookup/checked.js"
STEPS = 10


def clean_copy(publisher, target):
    """The same home at the same clock, without its site and all that is kept to render it."""
    shutil.copytree(publisher.home, target, ignore=shutil.ignore_patterns("site", model_cache.FOLDER))
    copy = Publisher(target, publisher.server)
    shutil.copy(publisher.home / "matchweek.toml", target)
    copy.now = publisher.now
    return copy


def public_files(publisher):
    return {name: content for name, content in publisher.files().items() if name != folder.CONTENTS}


def differing(first, second):
    return {name for name in first.keys() | second.keys() if first.get(name) != second.get(name)}


def deduction(points, day):
    return f'[[deductions]]\nleague = "england-1"\nseason = 2024\nclub = "Alderby"\npoints = {points}\ndate = {day}\n'


class Changes:
    """What can happen to a home between two passes. Each method is one thing, with its details drawn at random."""

    def __init__(self, publisher, seed):
        self._publisher, self._chance = publisher, random.Random(seed)
        self._day, self._seasons = FRIDAY, {year: list(games) for year, games in SEASONS.items()}
        self._report, self._rulings = {}, ""

    def make_one(self):
        change = self._chance.choice([name for name in vars(Changes) if not name.startswith(("_", "make"))])
        getattr(self, change)()
        report = "".join(f"{name} = {value}\n" for name, value in self._report.items())
        self._publisher.configure(f"{self._rulings}[report]\n{report}")
        self._publisher.move_to(self._day, seasons=self._seasons).refresh()
        return change

    def next_day(self):
        self._day += DAY

    def some_days(self):
        self._day += self._chance.randint(2, 9) * DAY

    def some_months(self):
        self._day += self._chance.randint(6, 25) * WEEK
        self._seasons.setdefault(2025, world.season(2025, [*CLUBS[:-1], "Newby"]))

    def corrected_score(self):
        self._change_game(self._chance.choice(list(self._seasons)), home_goals=self._chance.randint(5, 9))

    def moved_match(self):
        self._change_game(2024, date=self._day + self._chance.randint(1, 20) * DAY)

    def deduction_from_tomorrow(self):
        self._rulings = deduction(self._chance.randint(1, 30), self._day + DAY)

    def other_favourite(self):
        self._report["favourites"] = self._chance.choice(('["Alderby"]', '["Зенит"]', "[]"))

    def other_branding(self):
        self._report["title"] = f'"Paper {self._chance.randint(1, 99)}"'
        self._report["colour"] = f'"#{self._chance.randrange(16**6):06x}"'

    def other_languages(self):
        self._report["language"], further = self._chance.choice((('"en"', '["de"]'), ('"fr"', "[]"), ('"en"', "[]")))
        self._report["other_languages"] = further

    def lost_files(self):
        for name in self._chance.sample(sorted(public_files(self._publisher)), 5):
            (self._publisher.site / name).unlink()

    def damaged_cache(self):
        files = sorted(path for path in (self._publisher.home / model_cache.FOLDER).rglob("*") if path.is_file())
        for file in self._chance.sample(files, 6):
            file.write_bytes(file.read_bytes()[: self._chance.randint(0, 200)])
        self._day += WEEK

    def _change_game(self, year, **values):
        games = self._seasons[year]
        number = self._chance.randrange(len(games))
        games[number] = games[number]._replace(**values)


@pytest.mark.parametrize("seed", [1, 2, *(pytest.param(seed, marks=pytest.mark.long) for seed in range(3, 21))])
def test_after_any_changes_the_site_is_byte_for_byte_that_of_a_clean_render(publisher, tmp_path, seed):
    changes, made = Changes(publisher, seed), []
    for step in range(STEPS):
        made.append(changes.make_one())
        publisher("run", "--once", status=None)  # a season that runs out of results is a fault, and still has a site
        clean = clean_copy(publisher, tmp_path / str(step))
        clean("run", "--once", status=None)
        assert not differing(public_files(publisher), public_files(clean)), f"after {made}"


def test_a_new_day_without_news_changes_only_the_note_that_the_site_is_still_right(publisher, monkeypatch):
    publisher.move_to(FRIDAY + 5 * DAY).run()
    before = public_files(publisher)
    monkeypatch.delattr(report_contents, "build_contents")
    publisher.move_to(FRIDAY + 6 * DAY, "05:00").run()
    assert differing(before, public_files(publisher)) == {CHECKED}
    version = re.search(r'data-version="(\d+)"', (publisher.site / "index.html").read_text(encoding="utf-8"))[1]
    assert publisher.lookup("checked") == {"version": version, "at": "2024-10-09T23:00:00+00:00"}


def test_a_ruling_that_takes_effect_on_a_day_without_a_match_is_news(publisher):
    ruling = (
        f'[[deductions]]\nleague = "england-1"\nseason = 2024\nclub = "Alderby"\npoints = 4\ndate = {FRIDAY + 6 * DAY}'
    )
    publisher.configure(ruling)
    publisher.move_to(FRIDAY + 5 * DAY).run()
    assert "4 points" not in publisher.text("leagues/england-1.html")
    publisher.move_to(FRIDAY + 6 * DAY, "05:00").run()
    assert "4 points" in publisher.text("leagues/england-1.html")


def test_a_site_that_was_left_alone_says_what_one_rendered_today_would_but_for_the_date(publisher, tmp_path):
    """Over the end of a season and a summer, every page's text is compared with that of a render as of that day."""

    def texts(program):
        pages = {name: page.decode() for name, page in program.files().items() if name.endswith(".html")}
        # A chart and the days as No. 1 end on the site's own day.
        return {
            name: re.sub(r"\w+day \d+ \w+ \d{4}( at [\d:]+)?", "", visible_text(re.sub("(?s)<svg.*</svg>", "", page)))
            for name, page in pages.items()
            if not name.startswith("history")
        }

    days_without_news = 0
    for first_day in (dt.date(2024, 11, 14), dt.date(2025, 6, 26)):
        for day in (first_day + number * DAY for number in range(10)):
            if "Rendered" in publisher.move_to(day, "05:00")("run", "--once", status=None).err:
                continue
            days_without_news += 1
            fresh = clean_copy(publisher, tmp_path / str(day))
            fresh.sql("DELETE FROM note WHERE name = ?", site_version.NOTE)
            fresh("run", "--once", status=None)
            assert fresh.lookup("checked") != publisher.lookup("checked")
            assert texts(fresh) == texts(publisher), day
    assert days_without_news >= 6


def test_new_results_do_not_make_the_past_or_the_archive_again(publisher, monkeypatch):
    made, content_of = [], folder.content_of
    publisher.move_to(FRIDAY + DAY).run()  # which reads the files of this copy of the home for the first time
    monkeypatch.setattr(folder, "content_of", lambda file: made.append(content_of(file)) or made[-1])
    publisher.move_to(FRIDAY + 2 * DAY).run()
    remade = {name for name, content in publisher.files().items() if content in made}
    assert {"index.html", "clubs/england-alderby.html", "data/england-alderby.ratings.csv"} <= remade
    assert not {name for name in remade if name.startswith(("issues/", "lookup/club-", "history/20", "cards/issue"))}


def test_a_previews_pictures_are_drawn_again_only_when_the_figures_have_changed(publisher, tmp_path, monkeypatch):
    def pictures(name):
        publisher("report", "--preview", tmp_path / f"{name}.md")
        return {file.name.removeprefix(name): file.read_bytes() for file in tmp_path.glob(f"{name}-*.png")}

    first = pictures("first")
    with monkeypatch.context() as patch:
        patch.delattr("matchweek.report.pictures.sheet.Sheet.save")
        assert len(first) > 1 and pictures("again") == first
    publisher.configure(deduction(9, FRIDAY))
    assert pictures("docked")["-england-1-table.png"] != first["-england-1-table.png"]


def test_the_sites_record_has_the_scores_of_the_command_and_follows_a_corrected_result(publisher, monkeypatch):
    def scores():
        (on_site,) = [score for score in publisher.contents().record.scores if score.forecaster == "Matchweek"]

        overall = track_record(publisher.opened()).overall_scores().records()[0]
        assert (on_site.matches, on_site.rps) == (overall["matches"], pytest.approx(overall["rps"], abs=1e-12))
        return on_site.matches, on_site.rps

    for weeks in (1, 2):
        publisher.go_live(FRIDAY + weeks * WEEK, monkeypatch).run()
    first = scores()
    with monkeypatch.context() as patch:
        patch.delattr(record_by_season, "scored_among")
        assert scores() == first

    games = [
        game._replace(home_goals=0, away_goals=9) if game.date == FRIDAY + 8 * DAY else game for game in SEASONS[2024]
    ]
    world.publish(publisher.server, SEASONS | {2024: games}, FRIDAY + 2 * WEEK)
    publisher.refresh()
    corrected = scores()
    assert corrected[0] == first[0] == 4 and corrected[1] != first[1]


def test_a_fault_in_one_table_does_not_keep_the_site_from_being_rendered(publisher, monkeypatch):
    for module in ("site_version", "league_sections"):
        monkeypatch.setattr(f"matchweek.tracker.publish.{module}.ending_at", lambda *_: 1 / 0)
    assert "england-1: division by zero" in publisher.run(status=1).err
    assert "left out because of a fault" in publisher.text()
