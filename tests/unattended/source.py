"""The loopback server of a replay: the archive's files as of the true time, spoilt by that moment's faults."""

import hashlib
import re

from tests.server import Server
from tests.unattended.archive import FIXTURES, CupFile, Results, cup_path, results_path, schedule_path
from tests.unattended.faults import WEEK, Kind, active

HEARTBEAT = "heartbeat"
ERROR_PAGE = b"<!DOCTYPE html><html><body><h1>Down for maintenance</h1></body></html>"
STANDSTILLS = (Kind.STANDSTILL, Kind.CUP_STALL)
FILE_FAULTS = (Kind.OUTAGE, *STANDSTILLS, Kind.TRUNCATED, Kind.WRONG_FILE, Kind.REVISED_SCORE)


class Source(Server):
    """Stands in for every source, and for the monitor that takes the heartbeat."""

    def __init__(self, archive, faults, delivered, port=0):
        self._port = port
        super().__init__()
        self._archive, self._faults = archive, faults
        self.now = None
        self.clock, self.fault = lambda: self.now, self._answer
        self.heartbeats = 0
        self.delivered = delivered  # when each path was last sent

    def server_bind(self):
        self.server_address = (self.server_address[0], self._port)
        super().server_bind()

    def _faults_of(self, path):
        found = [fault for fault in active(self._faults, self.now, *FILE_FAULTS) if fault.where in path]
        return sorted(found, key=lambda fault: FILE_FAULTS.index(fault.kind))

    def coming_fixtures(self):
        """The fixtures of the next seven days in the files that can be had, whole and up to date."""
        today = self.now.date()
        return {
            fixture
            for path, file in self._archive.files.items()
            if self._archive.seasons.get(path, today.year) >= today.year - 1
            and all(fault.kind is Kind.REVISED_SCORE for fault in self._faults_of(path))
            for fixture in file.fixtures(self.now)
            if today <= fixture.date <= today + WEEK
        }

    def _answer(self, handler):
        path = handler.path.lstrip("/")
        self.headers.clear()  # years of them would fill the memory
        if path == HEARTBEAT:
            self.heartbeats += 1
            return handler.respond(200)
        body = right = self._archive.at(path, self.now)
        if fault := next(iter(self._faults_of(path)), None):
            if fault.kind is Kind.OUTAGE:
                fault.hits += 1
                return _fail(handler, fault.how, right or ERROR_PAGE)
            body = right and self._spoilt(path, right, fault)
            fault.hits += body != right
        if body is None:
            return handler.respond(404)
        self.delivered[path] = self.now
        for fault in active(self._faults, self.now, Kind.POSTPONEMENTS):
            fault.hits += path in self._archive.postponed
        etag = f'"{hashlib.sha256(body).hexdigest()}"'
        unchanged = handler.headers["If-None-Match"] == etag
        return handler.respond(304 if unchanged else 200, b"" if unchanged else body, {"ETag": etag})

    def _spoilt(self, path, body, fault):
        if fault.kind in STANDSTILLS:
            return self._archive.at(path, fault.start - WEEK)
        if fault.kind is Kind.TRUNCATED:
            return body[: int(fault.share * len(body))]
        if fault.kind is Kind.REVISED_SCORE:
            # Only a recent score is wrong, since a season that is long over is not asked for again.
            old, new = (
                (self._archive.at(path, fault.start - back) or b"").splitlines() for back in (4 * WEEK, 0 * WEEK)
            )
            return _with_wrong_score(body, [line for line in new if line not in old], fault.share)
        if fault.how == "an old copy":
            return self._archive.at(path, self.now - 5 * WEEK)
        if fault.how in ("last season", "another competition"):
            return self._another_file(path, fault.how)
        return ERROR_PAGE if fault.how == "an error page" else b""

    def _another_file(self, path, how):
        archive = self._archive
        if path == FIXTURES:
            if how == "last season":
                return archive.at(path, self.now - 52 * WEEK)
            return archive.at(results_path((self.now - 30 * WEEK).year, "E0"), self.now)
        season, code = archive.seasons[path], path.rpartition("/")[2].rpartition(".")[0]
        path_of = results_path if isinstance(archive.files[path], Results) else schedule_path
        if how == "last season":
            return archive.at((cup_path if code == "cl" else path_of)(season - 1, code), self.now)
        if code != "cl":
            return archive.at(path_of(season, {"E0": "E1", "E1": "E2", "en.1": "en.2", "en.2": "en.1"}[code]), self.now)
        if not (other := archive.folder / cup_path(season, "el")).exists():
            return archive.at(schedule_path(season, "en.1"), self.now)
        # With its own title, the Europa League's file would be too easy to refuse.
        content = CupFile(other.read_bytes(), season).at(self.now)
        return content and content.replace(b"Europa League", b"Champions League")


def _fail(handler, how, body):
    if how == "cut off":
        handler.respond(200, body[: len(body) // 2], {"Content-Length": len(body)})
    elif how != "no answer":
        handler.respond(int(how.removeprefix("HTTP ")), ERROR_PAGE)


def _with_wrong_score(body, lines, share):
    """The file, with a home win of 7-0 in one of these lines."""
    scores = {rb",\d+,\d+,[HDA],\d+,\d+,[HDA],": b",7,0,H,0,0,D,", rb"(?<=  )\d+-\d+ \(\d+-\d+\)$": b"7-0 (0-0)"}
    changes = [(line, re.sub(score, wrong, line)) for line in lines for score, wrong in scores.items()]
    changes = [(line, changed) for line, changed in changes if changed != line]
    return body.replace(*changes[int(share * len(changes))]) if changes else body
