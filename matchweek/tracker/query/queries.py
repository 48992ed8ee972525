"""Matches, as rows for the commands and the Python API."""

from collections.abc import Mapping, Sequence

import numpy as np

from matchweek.football.records import Match, Prices, Stage, Stats
from matchweek.ratings.arrays import Floats
from matchweek.rows import ALL_ROWS, Cell, Rows
from matchweek.store import clubs, match_lists
from matchweek.store.match_lists import MatchList
from matchweek.tracker.query import lookup
from matchweek.tracker.query.array_rows import ArrayRows, Column, counts_or_missing, floats_or_missing, looked_up
from matchweek.tracker.runtime.home import Home

MATCH_COLUMNS = ("league", "season", "date", "kickoff", "home", "away")
ID_COLUMNS = ("match_id", "home_id", "away_id")
DETAIL_COLUMNS = ("round", "leg", "neutral", "home_extra_time", "away_extra_time", "home_penalties", "away_penalties")
ODDS_COLUMNS = tuple(f"{whose}_{price}" for whose in ("odds", "bet365", "closing") for price in Prices._fields)
_STORED_AS = {"match_id": "id", "home": "home_id", "away": "away_id", "group": "group_name"}
_MATCH_DECIMALS = {"home_xg", "away_xg", *ODDS_COLUMNS}
_MATCH_COUNTS = {"home_goals", "away_goals", *DETAIL_COLUMNS, *Stats._fields} - {"round", "neutral", *_MATCH_DECIMALS}


def match_cells(match: Match, names: dict[int, str]) -> tuple[Cell, ...]:
    """A match's values for MATCH_COLUMNS."""
    return match.league, match.season, match.date, match.kickoff, names[match.home], names[match.away]


def id_cells(match: Match) -> tuple[Cell, ...]:
    """A match's values for ID_COLUMNS. A pairing that no source lists has no id."""
    return match.id or None, match.home, match.away


def odds_cells(match: Match) -> tuple[Cell, ...]:
    """A match's values for ODDS_COLUMNS."""
    return *match.odds, *match.bet365, *match.closing


def number_cells(values: Floats) -> list[list[Cell]]:
    """The rows of an array, with None in place of NaN."""
    rows: list[list[Cell]] = np.where(np.isnan(values), np.array(None), values).tolist()
    return rows


def members(season: Sequence[Match]) -> list[int]:
    """The ids of a season's clubs, without those that appear only in a play-off."""
    return sorted({club for match in season if match.stage is not Stage.PLAYOFF for club in (match.home, match.away)})


def list_matches(
    home: Home,
    leagues: Sequence[str] = (),
    season: int | Sequence[int] | None = None,
    club: str | None = None,
    page: slice = ALL_ROWS,
) -> Rows:
    """The results and fixtures of one season, several, or all, with their shots and odds. Only `page` is read."""
    seasons = sorted({season} if isinstance(season, int) else set(season or ()))
    now = home.now()
    with lookup.reading(home) as session:
        chosen = lookup.stored_leagues(session, home.catalogue, leagues)
        names = clubs.names(session)
        if club is None:
            listed = MatchList(session, [league.id for league in chosen], seasons, None)
        else:
            named = lookup.find_club(session, home.catalogue, club, leagues)
            open_to_club = [league.id for league in chosen if league.is_international or league.pool == named.pool]
            listed = MatchList(session, open_to_club, seasons, named.id)
        stored = match_lists.columns_known_at(session, listed.ids(page, now), now)
    whose = f" of {club}" if club else ""
    if leagues:
        whose += f" in {', '.join(league.id for league in chosen)}"
    absent = sorted(set(seasons) - listed.seasons)
    notes = [f"No match{whose} is stored for {', '.join(map(str, absent))}."] if absent else []
    facts = (*MATCH_COLUMNS, "status", "home_goals", "away_goals", "stage", "match_id", *DETAIL_COLUMNS)
    columns = (*facts, "home_id", "away_id", *Stats._fields, *ODDS_COLUMNS, "group", "venue")
    if not listed.total and not notes:
        notes = [f"No match{whose} is stored."]
    return Rows(columns, ArrayRows([_match_column(name, stored, names) for name in columns]), notes, listed.total)


def _match_column(name: str, stored: Mapping[str, Column], names: dict[int, str]) -> Column:
    """One column of `list_matches`, from the stored ones."""
    cells = stored[_STORED_AS.get(name, name)]
    if name in ("home", "away"):
        return looked_up(cells, names.__getitem__)
    if name in _MATCH_DECIMALS:
        return floats_or_missing(cells)
    if name in _MATCH_COUNTS:
        return counts_or_missing(cells.astype(np.float64))
    return cells
