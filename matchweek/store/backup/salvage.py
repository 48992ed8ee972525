"""Copying what a backup lacks into it from another database file: what was published, and what the user entered.

Ids differ between files, as each gives out its own after a backup. So a club is found by its spellings, a match
by its season and pairing, and a model by its weights. The source may be damaged, so it is read a part at a time.
"""

import datetime as dt
import sqlite3
from collections import Counter
from collections.abc import Callable, Iterable
from enum import Enum, auto
from pathlib import Path
from typing import NamedTuple

from matchweek.football.claims.resolving import carry_ids
from matchweek.football.records import Match, Stage
from matchweek.store.backup.copying import Copier, Row, SourceError, opened, rows_of
from matchweek.store.backup.packing import FORECAST_KEY
from matchweek.store.backup.readers import ReaderCopier
from matchweek.store.backup.user_entries import EntryCopier
from matchweek.store.database import LIVE, Database
from matchweek.store.rows import marks


class Entries(Enum):
    """Which of the user's entries to take from a file."""

    NONE = auto()
    MISSING = auto()  # those about anything on which the target has none
    ALL = auto()  # the file is the later one, so its entries replace the target's where they differ


class Salvaged(NamedTuple):
    """What was copied from one file."""

    counts: dict[str, int]  # by the kind of record, in the singular
    unreadable: list[str]  # the parts that the source could not give
    undone: Counter[str]  # the target's entries that the source had undone or replaced, by kind


def salvage(source: Path, target: Path, entries: Entries) -> Salvaged:
    """Copy to `target` what `source` has and it lacks. A replay adds nothing to a live home."""
    salvaged = Salvaged({}, [], Counter())
    with opened(source) as theirs, opened(target) as ours:

        def attempt(part: str, copy: Callable[[], int], counted_as: str | None = None) -> None:
            """Copy one part in a transaction of its own, and add the outcome to `salvaged`."""
            ours.execute("BEGIN IMMEDIATE")
            try:
                count = copy()
            except SourceError:
                ours.execute("ROLLBACK")
                salvaged.unreadable.append(part)
                return
            ours.execute("COMMIT")
            if counted_as and count:
                salvaged.counts[counted_as] = count

        published = _PublishedCopier(theirs, ours)
        if published.is_replay_into_live():
            return salvaged
        attempt("notes", published.live_note)
        attempt("season odds", published.season_odds)
        attempt("forecasts", published.forecasts, "forecast")
        attempt("issues", published.issues, "issue")
        attempt("deliveries", published.deliveries, "sent email")
        attempt("deductions", published.deductions, "deduction")
        attempt("readers", ReaderCopier(theirs, ours, source_is_later=entries is Entries.ALL).readers, "reader")
        if entries is not Entries.NONE:
            _copy_entries(theirs, Database(target), entries, salvaged)
    return salvaged


def _copy_entries(source: sqlite3.Connection, target: Database, entries: Entries, salvaged: Salvaged) -> None:
    """Copy each kind of the user's entries whole or not at all, and add the outcome to `salvaged`."""
    parts = {"import": EntryCopier.imports, "correction": EntryCopier.corrections, "decision": EntryCopier.decisions}
    for kind, copy in parts.items():
        try:
            with target.transaction() as session:
                copier = EntryCopier(source, session, source_is_later=entries is Entries.ALL)
                count = copy(copier)
        except SourceError:
            salvaged.unreadable.append(f"{kind}s")
            continue
        if count:
            salvaged.counts[kind] = count
        salvaged.undone.update(+copier.undone)


def _as_match(row: Row, home: int, away: int) -> Match:
    day = dt.date.fromisoformat(row["date"])
    return Match(row["id"], row["league"], row["season"], day, home, away, stage=Stage(row["stage"]))


class _PublishedCopier(Copier):
    """Copies forecasts, season odds, issues, deliveries and the deductions taken from published tables."""

    def is_replay_into_live(self) -> bool:
        sql = "SELECT * FROM note WHERE name = ?"
        try:
            return not any(self._read(sql, LIVE)) and any(rows_of(self._target, sql, LIVE))
        except SourceError:
            return False

    def live_note(self) -> int:
        return self._insert_all("note", self._read("SELECT * FROM note WHERE name = ?", LIVE))

    def forecasts(self) -> int:
        """Copy the forecasts that the target lacks, with their models and matches. Returns the number marked `best`."""
        held = set(self._target.execute(f"SELECT {FORECAST_KEY} FROM forecast"))
        rows = self._read("SELECT * FROM forecast ORDER BY id")
        new = [row for row in rows if (row["made_at"], row["inputs"], row["level"]) not in held]
        model_ids = sorted({row["model_id"] for row in new})
        models = {model_id: self._model(model_id) for model_id in model_ids}
        matches = self._matches({row["match_id"] for row in new})
        for row in new:
            ids = {"id": None, "match_id": matches[row["match_id"]], "model_id": models[row["model_id"]]}
            self._insert("forecast", row | ids)
        return sum(row["best"] for row in new)

    def season_odds(self) -> int:
        """Copy the weeks that were published at the time. They take the place of any worked out afterwards."""
        weeks = "SELECT DISTINCT league, season, week FROM season_outlook WHERE kind != 'reconstructed'"
        of_week = "FROM season_outlook WHERE league = ? AND season = ? AND week = ?"
        new = {tuple(row.values()) for row in self._read(weeks)} - set(self._target.execute(weeks))
        clubs: dict[tuple[int, str, int], int] = {}
        for week in sorted(new):
            self._target.execute(f"DELETE {of_week}", week)
            for row in self._read(f"SELECT * {of_week}", *week):
                key = (row["club_id"], row["league"], row["season"])
                if key not in clubs:
                    clubs[key] = self._club(*key)
                self._insert("season_outlook", row | {"club_id": clubs[key]})
        return len(new)

    def issues(self) -> int:
        held = {week for (week,) in self._target.execute("SELECT week FROM issue")}
        return self._insert_all("issue", [row for row in self._read("SELECT * FROM issue") if row["week"] not in held])

    def deductions(self) -> int:
        if not any(self._read("SELECT name FROM sqlite_master WHERE name = 'taken_deduction'")):
            return 0  # the source is of an older format
        sql = "SELECT * FROM taken_deduction"
        held = list(rows_of(self._target, sql))
        return self._insert_all("taken_deduction", [row for row in self._read(sql) if row not in held])

    def deliveries(self) -> int:
        """Copy each delivery that got further than in the target. Returns how many of them were sent."""

        def progress(row: Row) -> tuple[bool, int]:
            return row["sent_at"] is not None, row["attempts"]

        held = {(row["week"], row["reader"]): progress(row) for row in rows_of(self._target, "SELECT * FROM delivery")}
        rows = self._read("SELECT * FROM delivery")
        new = [row for row in rows if progress(row) > held.get((row["week"], row["reader"]), (False, 0))]
        for row in new:
            self._insert("delivery", row)
        return sum(row["sent_at"] is not None for row in new)

    def _insert_all(self, table: str, rows: Iterable[Row]) -> int:
        """Store these rows in the target, and return how many they are."""
        count = 0
        for row in rows:
            self._insert(table, row)
            count += 1
        return count

    def _model(self, model_id: int) -> int:
        """The target's id for a model of the source, which is copied if it is missing."""
        model = self._one("model", model_id)
        sql = "SELECT id FROM model WHERE created_at = ? AND weights = ?"
        same = next(rows_of(self._target, sql, model["created_at"], model["weights"]), None)
        return int(same["id"]) if same else self._insert("model", model | {"id": None})

    def _matches(self, match_ids: set[int]) -> dict[int, int]:
        """The target's id for each of these matches of the source.

        One that the target lacks is added as withdrawn. It keeps that id when a source lists it again.
        """
        wanted = {match_id: self._one("league_match", match_id) for match_id in match_ids}
        current_ids = {match_id: row["replaced_by"] or match_id for match_id, row in wanted.items()}
        of_season = "SELECT * FROM league_match WHERE league = ? AND season = ? AND replaced_by IS NULL"
        merged = dict(self._target.execute("SELECT id, coalesce(merged_into, id) FROM club"))
        ids = {}
        needed = set(current_ids.values())
        for season in sorted({(row["league"], row["season"]) for row in wanted.values()}):
            # The whole season is paired off, so that a second meeting of two clubs is not taken for their first.
            theirs = [row for row in self._read(of_season, *season) if row["id"] in needed or not row["withdrawn"]]
            sides = sorted({row[side] for row in theirs for side in ("home_id", "away_id")})
            clubs = {club: self._club(club, *season) for club in sides}
            ours = [
                _as_match(row, merged[row["home_id"]], merged[row["away_id"]])
                for row in rows_of(self._target, of_season, *season)
            ]
            listed = [_as_match(row | {"id": 0}, clubs[row["home_id"]], clubs[row["away_id"]]) for row in theirs]
            for row, match in zip(theirs, carry_ids(ours, listed), strict=True):
                if row["id"] in needed:
                    added = row | {"id": None, "home_id": match.home, "away_id": match.away, "withdrawn": True}
                    ids[row["id"]] = match.id or self._insert("league_match", added)
        if needed - ids.keys():
            raise SourceError
        return {match_id: ids[current_ids[match_id]] for match_id in match_ids}

    def _club(self, club_id: int, league: str, season: int) -> int:
        """The target's id for a club of the source, which is copied if it is missing.

        It is found by its spellings. Of several, one that played in this season is preferred.
        """
        club = self._one("club", club_id)
        if club["merged_into"]:
            club = self._one("club", club["merged_into"])
        spellings = list(self._read("SELECT * FROM spelling WHERE club_id = ?", club["id"]))
        keys = [row["key"] for row in spellings]
        sql = f"""SELECT id FROM club WHERE country = ? AND merged_into IS NULL
                  AND (name = ? OR id IN (SELECT club_id FROM spelling WHERE key IN ({marks(keys)})))
                  ORDER BY EXISTS (SELECT 1 FROM league_match WHERE league = ? AND season = ?
                                   AND club.id IN (home_id, away_id)) DESC, name = ? DESC"""
        values = (club["country"], club["name"], *keys, league, season, club["name"])
        same = next(rows_of(self._target, sql, *values), None)
        if same:
            return int(same["id"])
        added = self._insert("club", club | {"id": None})
        for row in spellings:
            self._insert("spelling", row | {"club_id": added})
        return added
