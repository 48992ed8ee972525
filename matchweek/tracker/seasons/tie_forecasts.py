"""Giving the rows of `forecasts` the chance of winning a tie, where only the season's simulation has it."""

from sqlmodel import Session

from matchweek.errors import NoSeasonOddsError
from matchweek.football.competitions import Competition
from matchweek.football.season.bands import band_of_round
from matchweek.rows import Cell, Rows
from matchweek.tracker.query import lookup
from matchweek.tracker.runtime.home import Home
from matchweek.tracker.seasons.season_odds import current_season_odds
from matchweek.tracker.seasons.standings import load_season
from matchweek.tracker.seasons.stored_odds import stored_odds


def with_tie_chances(home: Home, forecasts: Rows, *, only_stored: bool = False) -> Rows:
    """Return the forecasts, with the bracket's chance for each deciding match whose forecast has none of its own.

    A forecast on the European scale knows its first leg, and the bracket takes its chance from there. Any other
    forecast knows nothing of its tie. With `only_stored` no model is run.
    """
    records = forecasts.records()
    seasons = set()
    for record in records:
        league, season = home.catalogue[str(record["league"])], record["season"]
        assert isinstance(season, int)
        if not league.is_international and home.regulations.rules(league.id, season).phases.knockout:
            seasons.add((league, season))
    if not seasons:
        return forecasts
    chances: dict[Cell, float] = {}
    with lookup.reading(home) as session:
        for league, season in seasons:
            chances.update(_home_chances(session, home, league, season, only_stored))
    for record in records:
        if record["match_id"] in chances:
            record["p_home_through"] = chances[record["match_id"]]
            record["p_away_through"] = 1 - chances[record["match_id"]]
    return forecasts._replace(rows=[list(record.values()) for record in records])


def _home_chances(
    session: Session, home: Home, league: Competition, number: int, only_stored: bool
) -> list[tuple[int, float]]:
    """Return the id of each open tie's deciding match, with its home side's chance of winning the tie."""
    now = home.now()
    try:
        season = load_season(session, home, league, number)
        open_ties = [tie for tie in season.at(now).ties if tie.winner is None and len(tie.matches_left) == 1]
        if not open_ties:
            return []
        odds = stored_odds(session, season, now) if only_stored else current_season_odds(session, season, now)
    except NoSeasonOddsError:
        return []
    by_club = {club_odds.club: club_odds.chances for club_odds in odds.club_odds}
    chances = []
    for tie in open_ties:
        deciding, prize = tie.legs[-1], band_of_round(tie.next_round)
        if prize:
            chances.append((deciding.id, by_club[deciding.home][prize]))
    return chances
