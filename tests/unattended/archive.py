"""The sources' real files as they would have stood at an earlier moment, with nothing in them that came later."""

import csv
import datetime as dt
import json
import re
from collections import Counter
from typing import NamedTuple
from zoneinfo import ZoneInfo

from tests.unattended import postponements

UK = ZoneInfo("Europe/London")
DAY = dt.timedelta(days=1)
TUESDAY, WEDNESDAY, FRIDAY, SUNDAY = 1, 2, 4, 6
FIXTURES = "football-data-uk/fixtures.csv"
CUP = "champions-league"
# Matchweek also asks for the tier below, and for the top tiers of the cup's clubs, of which Spain's stands for all.
DIVISIONS = {"E0": "england-1", "E1": "england-2", "E2": "england-3", "SP1": "spain-1"}
SCHEDULES = {"en.1": "E0", "en.2": "E1"}
# England's schedules come out in mid-June, and the Champions League's at the end of August.
SCHEDULE_NOTICE, DRAW_NOTICE = 50 * DAY, 18 * DAY
# The Championship's play-off final, which completes next season's leagues, can be this long after the last round.
PLAYOFFS_END = 14 * DAY
PREMATCH_ODDS = re.compile(r"(B365|BW|IW|PS|WH|VC|Max|Avg|BbMx|BbAv)[HDA]|(B365|P|Max|Avg|BbMx|BbAv)[<>]2\.5|Bb1X2")


class Fixture(NamedTuple):
    """A match without a result, in its source's spelling."""

    league: str
    date: dt.date
    home: str
    away: str


def results_path(season, division):
    return f"football-data-uk/mmz4281/{season % 100:02}{(season + 1) % 100:02}/{division}.csv"


def schedule_path(season, code):
    return f"openfootball/{season}-{(season + 1) % 100:02}/{code}.json"


def cup_path(season, code="cl"):
    return f"openfootball-cups/{season}-{(season + 1) % 100:02}/{code}.txt"


def _last_update(now, weekdays, hour):
    """The latest day, of these weekdays, on which this hour in the UK has passed."""
    day = (now.astimezone(UK) - dt.timedelta(hours=hour)).date()
    return day - min((day.weekday() - each) % 7 for each in weekdays) * DAY


class Results:
    """A season's file of football-data.co.uk, which gains its results on Sunday and Wednesday nights."""

    def __init__(self, raw):
        self._header, *lines = raw.decode("latin-1").splitlines(keepends=True)
        names = ["Div", *self._header.strip().split(",")[1:]]
        self._lines, self.rows = [], []
        for line, cells in zip(lines, csv.reader(lines), strict=True):
            if cells and cells[0]:
                row = dict(zip(names, cells, strict=False))
                day, month, year = map(int, row["Date"].split("/"))
                self._lines.append(line)
                self.rows.append((dt.date(2000 + year % 100, month, day), row))

    def at(self, now):
        last = _last_update(now, (SUNDAY, WEDNESDAY), 23)
        lines = [line for line, (day, _) in zip(self._lines, self.rows, strict=True) if day <= last]
        return "".join([self._header, *lines]).encode("latin-1") if lines else None

    def fixtures(self, now):
        return []


class FixtureList:
    """fixtures.csv, made from the results' pre-match columns. It is renewed on Tuesday and Friday afternoons.

    When no match is coming the last list stays, as it does on the real site.
    """

    def __init__(self, results):
        self._lists = {}
        for day, row in (each for file in results for each in file.rows):
            issued = _last_update(dt.datetime.combine(day, dt.time(12), UK), (TUESDAY, FRIDAY), 0)
            self._lists.setdefault(issued, []).append((day, row))

    def _rows(self, now):
        last = _last_update(now, (TUESDAY, FRIDAY), 16)
        return self._lists.get(max((day for day in self._lists if day <= last), default=None), [])

    def at(self, now):
        rows = [row for _, row in self._rows(now)]
        found = dict.fromkeys(name for row in rows for name in row)
        names = ["Div", "Date", *["Time"] * ("Time" in found), "HomeTeam", "AwayTeam"]
        names += filter(PREMATCH_ODDS.fullmatch, found)
        lines = [names, *([row.get(name, "") for name in names] for row in rows)]
        return "".join(",".join(cells) + "\r\n" for cells in lines).encode("latin-1")

    def fixtures(self, now):
        return [Fixture(DIVISIONS[row["Div"]], day, row["HomeTeam"], row["AwayTeam"]) for day, row in self._rows(now)]


class Schedule:
    """A season's file of openfootball. A score appears a day after its match, a play-off once its clubs are known.

    Some of its dates are a year early, so the day on which a match was played is taken from `results`.
    """

    def __init__(self, raw, league, results, not_before=dt.date.min, postponement=None):
        self._postponement = postponement
        content = json.loads(raw)
        self._name, self._league, matches = content["name"], league, content["matches"]
        self._appears = max(min(day for day, _ in results.rows) - SCHEDULE_NOTICE, not_before)
        names = _same_clubs(matches, results)
        played = {(row["HomeTeam"], row["AwayTeam"]): day for day, row in results.rows}
        playoffs = [match for match in matches if re.search("final|play", match.get("round", ""), re.IGNORECASE)]
        self._matches = []  # each with the day after which it is listed, and the one after which it has a score
        for match in matches:
            day = dt.date.fromisoformat(match["date"])
            if match in playoffs:
                others = [dt.date.fromisoformat(each["date"]) for each in playoffs if each["round"] != match["round"]]
                self._matches.append((match, max(each for each in (*played.values(), *others) if each < day), day))
            else:
                real_day = played.get((names[match["team1"]], names[match["team2"]]), day)
                self._matches.append((match, dt.date.min, max(day, real_day)))

    def _listed(self, now):
        today = now.astimezone(UK).date()
        return [
            match if today > played else self._unplayed(match, played, today)
            for match, drawn, played in self._matches
            if today > drawn and today >= self._appears
        ]

    def _unplayed(self, match, played, today):
        listed = {key: match[key] for key in match if key not in ("score", "status")}
        if not self._postponement or played < postponements.STOP:
            return listed
        if today < postponements.NEW_LEAGUE_DATES:
            return self._postponement.before_new_dates(match, today)
        # Today's file has July's matches a year early. That of 6 July 2020 (commit 3cee6cf) had them right.
        return listed | {"date": str(played)}

    def at(self, now):
        matches = self._listed(now)
        return json.dumps({"name": self._name, "matches": matches}).encode() if matches else None

    def fixtures(self, now):
        return [
            Fixture(self._league, dt.date.fromisoformat(match["date"]), match["team1"], match["team2"])
            for match in self._listed(now)
            if "score" not in match and "status" not in match
        ]


def _same_clubs(matches, results):
    """football-data.co.uk's name for each of openfootball's: the one that most often has the same day and score."""
    by_result, votes = {}, {}
    for day, row in results.rows:
        by_result.setdefault((str(day), row["FTHG"], row["FTAG"]), []).append(row)
    for match in matches:
        score = match.get("score") or {}
        goals = score.get("ft", ()) if isinstance(score, dict) else score
        alike = by_result.get((match["date"], *map(str, goals)), ())
        for team, column in (("team1", "HomeTeam"), ("team2", "AwayTeam")):
            votes.setdefault(match[team], Counter()).update(row[column] for row in alike)
    return {name: max(count, key=count.get, default=None) for name, count in votes.items()}


class CupFile:
    """A cup's file of openfootball. A round's clubs are "N.N." until the round before is over, as in real ones."""

    _DAY = re.compile(r"\s+(\w{3}) (\w{3}/\d+)(?: \d{4})?\s*")
    _MATCH = re.compile(r"(\s+(?:\d\d\.\d\d)?\s+)(.+?)\s+v (.+? \([A-Z]{3}\)).*")

    def __init__(self, raw, season, league=CUP):
        self._league = league
        self._lines, self._days = [], {}  # the days of each round, with all groups and matchdays as one round
        stage = day = None
        for line in raw.decode().splitlines():
            if line.startswith("»"):
                stage = re.sub(r"(Group|Gruppe|League).*", "first phase", line).partition(", Matchday")[0]
            elif found := self._DAY.fullmatch(line):
                # Most days have no year, and in the August of 2020 only the weekday tells it.
                days = (dt.datetime.strptime(f"{found[2]}/{year} Z", "%b/%d/%Y %z") for year in (season, season + 1))
                day = next(each.date() for each in days if f"{each:%a}" == found[1])
            if match := self._MATCH.fullmatch(line):
                self._days.setdefault(stage, []).append(day)
            self._lines.append((line, match, stage, day))
        self.last_day = max(map(max, self._days.values()))
        self.appears = min(map(min, self._days.values())) - DRAW_NOTICE

    @staticmethod
    def _listed_day(day, today):
        """The day that the file gives today for the matches that were played on `day`."""
        return postponements.CUP_DAYS.get(day, day) if today < postponements.NEW_CUP_DATES else day

    def _drawn(self, today):
        """The rounds whose clubs are known."""
        rounds = self._days.values()
        return {
            stage
            for stage, days in self._days.items()
            if today >= self.appears and all(max(other) < today for other in rounds if min(other) < min(days))
        }

    def at(self, now):
        today = now.astimezone(UK).date()
        if not (drawn := self._drawn(today)):
            return None
        lines = []
        for line, match, stage, day in self._lines:
            if match and stage not in drawn:
                line = f"{match[1]}N.N. v N.N."
            elif match and day >= today:
                line = line[: match.end(3)]
            elif self._listed_day(day, today) != day and self._DAY.fullmatch(line):
                listed = self._listed_day(day, today)
                line = f"  {listed:%a %b}/{listed.day}"
            lines.append(line + "\n")
        return "".join(lines).encode()

    def fixtures(self, now):
        today = now.astimezone(UK).date()
        drawn = self._drawn(today)
        return [
            Fixture(self._league, self._listed_day(day, today), match[2], match[3])
            for _, match, stage, day in self._lines
            if match and stage in drawn and day >= today
        ]


class Archive:
    """The files of some seasons, by their path under `folder` and on the server."""

    postponed = (cup_path(postponements.SEASON), *(schedule_path(postponements.SEASON, code) for code in SCHEDULES))

    def __init__(self, folder, seasons):
        self.folder, self.files, self.seasons = folder, {}, {}
        self.last_day = last_round = dt.date.min
        for season in seasons:
            for division in DIVISIONS:
                self._add(season, results_path(season, division), Results)
            for code, division in SCHEDULES.items():
                known = DIVISIONS[division], self.files[results_path(season, division)], last_round + PLAYOFFS_END
                postponement = postponements.LEAGUES[code] if season == postponements.SEASON else None
                self._add(season, schedule_path(season, code), Schedule, *known, postponement)
            self._add(season, cup_path(season), CupFile, season)
            self._add(season, cup_path(season, "clq"), CupFile, season, "its qualifying rounds")
            last_round = max(self.match_days(season, "E0"))
            self.last_day = max(last_round + PLAYOFFS_END, self.files[cup_path(season)].last_day)
        self.files[FIXTURES] = FixtureList([file for file in self.files.values() if isinstance(file, Results)])

    def _add(self, season, path, kind, *arguments):
        if (self.folder / path).exists():
            self.files[path], self.seasons[path] = kind((self.folder / path).read_bytes(), *arguments), season

    def at(self, path, now):
        """A file's content at that moment, or None if it was not published."""
        return self.files[path].at(now) if path in self.files else None

    def match_days(self, season, division):
        """The day of each of a league season's results."""
        return [day for day, _ in self.files[results_path(season, division)].rows]
