"""The odds of a finished season: what is settled is certain, and what is not known has no chance at all."""

from collections.abc import Mapping

from matchweek.football.season.bands import ROUTES
from matchweek.football.season.endings import Ending
from matchweek.rows import Rows
from matchweek.simulation.season_odds import ClubOdds, SeasonOdds


def with_outcomes(odds: SeasonOdds, ending: Ending) -> SeasonOdds:
    """The odds, with 0 or 1 for going up or down wherever the ending settles that."""
    club_odds = []
    for simulated in odds.club_odds:
        outcomes = ending.outcomes(simulated.club)
        settled = {band: float(outcome) for band, outcome in outcomes.items() if band in ROUTES and outcome is not None}
        club_odds.append(simulated._replace(chances=simulated.chances | settled))
    return odds._replace(club_odds=club_odds)


def known_chances(club_odds: ClubOdds, ending: Ending) -> ClubOdds:
    """A club's odds without the bands whose outcome is not known."""
    unknown = ending.unknown_bands(club_odds.club)
    return club_odds._replace(chances={band: p for band, p in club_odds.chances.items() if band not in unknown})


def without_unknown(odds: Rows, endings: Mapping[str, Ending], what_if_suffix: str) -> Rows:
    """The rows of `season`, with an empty cell for each chance of something that is over but not known.

    `endings` is by league.
    """
    rows = []
    for record in odds.records():
        ending, club = endings[str(record["league"])], record["club_id"]
        assert isinstance(club, int)
        unknown = [f"p_{band}" for band in ending.unknown_bands(club)]
        unknown += [f"p_{place + 1}" for place in ending.unknown_places(club)]
        rows.append([None if name.removesuffix(what_if_suffix) in unknown else cell for name, cell in record.items()])
    return Rows(odds.columns, rows, odds.notes)
