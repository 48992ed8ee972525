"""Gathering what a competition's pages say of the rest of its season."""

import datetime as dt
from collections.abc import Sequence

from sqlmodel import Session

from matchweek.football.season.rulings import LeagueSeason
from matchweek.football.season.tables import SeasonState
from matchweek.report.contents.rest_of_season.figures import RestOfSeason, RunIn
from matchweek.simulation.season_odds import SeasonOdds
from matchweek.tracker.runtime.home import Home
from matchweek.tracker.seasons.rest_of_season.luck import luck_of
from matchweek.tracker.seasons.rest_of_season.needs import shown_needs, shown_outlooks


def rest_of_season(
    session: Session,
    home: Home,
    season: LeagueSeason,
    state: SeasonState,
    odds: SeasonOdds | None,
    run_ins: Sequence[RunIn],
    now: dt.datetime,
) -> RestOfSeason:
    """Return a section's figures. Luck is given where all play all, since few other tables have enough matches."""
    if odds is None:
        return RestOfSeason(run_ins=run_ins)
    needs = shown_needs(session, season, state, odds, now)
    luck = luck_of(session, home, season, state, now) if state.rules.phases.is_round_robin else []
    return RestOfSeason(shown_outlooks(season, odds), needs, run_ins, luck)
