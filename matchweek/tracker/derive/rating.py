"""Bringing all that derives from the claims up to date: clubs, matches, the leagues' ratings and Europe's scale."""

import datetime as dt
import json
import logging
from typing import Any

from matchweek.football.competitions import EUROPE
from matchweek.football.own_leagues import rulebook_of
from matchweek.football.records import Problem, SeasonClaims
from matchweek.ratings.membership import RULES_READ
from matchweek.store import clubs, notes
from matchweek.store.derived import ratings
from matchweek.tracker.derive import rankings
from matchweek.tracker.derive.european_scale import rate_europe
from matchweek.tracker.derive.league_ratings import rate_leagues, stored_pools
from matchweek.tracker.runtime.home import Home

log = logging.getLogger(__name__)

RULES_NOTE = "rated with these rules of the user's"


def prepare(home: Home) -> None:
    """Empty the ratings tables if the rating code has changed, and mark a pool's as wrong if its rules have.

    Queries need the tables, so long work does this first.
    """
    rules = _own_rules(home)
    with home.transaction() as session:
        if not ratings.is_current(session):
            ratings.reset(session)
        rated_with = json.loads(notes.note(session, RULES_NOTE) or "{}")
        if rated_with == rules:
            return
        for pool in rules.keys() | rated_with.keys():
            if rules.get(pool) != rated_with.get(pool):
                ratings.mark_dirty(session, pool, dt.date.min)
        notes.set_note(session, RULES_NOTE, json.dumps(rules))


def _own_rules(home: Home) -> dict[str, list[dict[str, Any]]]:
    """By pool, what the user's settings say of the rules that ratings read."""
    by_pool: dict[str, list[dict[str, Any]]] = {}
    for change in rulebook_of(home.settings).rules:
        values = change.model_dump(mode="json", include=RULES_READ, exclude_defaults=True)
        if values:
            seasons = change.model_dump(include={"league", "since", "until"})
            by_pool.setdefault(home.catalogue.find(change.league).pool, []).append(seasons | values)
    return by_pool


def catch_up(home: Home, in_memory: dict[tuple[str, int], SeasonClaims] | None = None) -> list[Problem]:
    """Bring clubs, matches, ratings and rankings in line with the claims. Returns what was set aside.

    `in_memory` is as for `reconcile`.
    """
    problems = link(home, in_memory)
    now = home.now()
    rate(home, now)
    rankings.store(home, rankings.work_out(home, now))
    return problems


def link(home: Home, in_memory: dict[tuple[str, int], SeasonClaims] | None = None) -> list[Problem]:
    """Do the first part of `catch_up`, which gives the clubs and matches."""
    from matchweek.tracker.derive.reconciling import reconcile

    prepare(home)
    return reconcile(home, in_memory)


def rate(home: Home, now: dt.datetime) -> None:
    """Do the second part of `catch_up`, which gives the leagues' ratings and Europe's scale."""
    rated = rate_leagues(home, now)
    with home.transaction() as session:
        rate_europe(session, home.regulations, now)
    if rated:
        log.info("Rated %s matches", f"{rated:,}")


def catch_up_if_behind(home: Home) -> None:
    """`catch_up`, if the ratings are missing or a season has claims that its matches lack, as after a restore."""
    with home.database.read() as session:
        is_behind = not ratings.is_current(session) or bool(clubs.seasons(session, home.catalogue, dirty_only=True))
    if is_behind:
        with home.write_lock():
            catch_up(home)


def rebuild(home: Home) -> int:
    """Derive everything from the claims again. Returns the number of matches rated."""
    with home.write_lock():
        prepare(home)
        with home.transaction() as session:
            clubs.mark_dirty(session, home.catalogue)
            for pool in (*stored_pools(session, home.catalogue), EUROPE):
                ratings.mark_dirty(session, pool, dt.date.min)
        catch_up(home)
        with home.read() as session:
            return ratings.count_all(session)
