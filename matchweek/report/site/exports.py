"""The site's figures as tables to download. They leave out bookmakers' prices, which may not be redistributed."""

import datetime as dt
from collections.abc import Iterator, Sequence

import numpy as np

from matchweek.football.records import Status
from matchweek.football.season.bands import CUP_BANDS, LEAGUE_BANDS, TABLE_BANDS, Band
from matchweek.language import _
from matchweek.predictor.evaluation.baselines import AVERAGE_ODDS
from matchweek.report.contents.branding import PROGRAM
from matchweek.report.contents.clubs import Club
from matchweek.report.contents.elo_points import EloPoints
from matchweek.report.contents.fixtures import Chances, Fixture
from matchweek.report.contents.issue import ForecasterScore, LeagueSection, ReportContents, TrackRecord
from matchweek.report.contents.ranking import RankedClub
from matchweek.report.text.wording import shares
from matchweek.rows import Cell, Rows, csv_text

Row = tuple[Cell, ...]

# Groups of columns that several tables have.
_MATCH = ("league", "date", "kickoff", "home", "away")
_CHANCES = tuple(f"p_{outcome}" for outcome in Chances._fields)
_ROUND = ("round", "leg", "neutral")
_LATE_SCORES = ("home_extra_time", "away_extra_time", "home_penalties", "away_penalties")
_RESULT = ("home_goals", "away_goals", *_CHANCES, *_ROUND, *_LATE_SCORES)
_RECORD = ("played", "won", "drawn", "lost", "goals_for", "goals_against", "points")
_POINTS = ("points_mean", "points_p10", "points_p90")
_STRENGTH = ("strength", "strength_sd")
_RATINGS = ("elo", "attack", "defence", "form_long", "form_short", "attack_form", "defence_form")
# Races that are newer than the others, so that their columns go last.
_LATER_LEAGUE_BANDS = (Band.TOP6,)
_LATER_CUP_BANDS = (Band.LAST_32,)
CLUB_RATINGS = (
    *("club", "league", "season", "date", "venue", "opponent"),
    *("goals_for", "goals_against", "elo", "elo_gain"),
)
ELO_DIGITS = 2  # in the clubs' files, which hold over 100,000 rows between them
_UNKNOWN = (None, None, None)  # the empty cells of a group of three columns


def tables(contents: ReportContents) -> dict[str, Rows]:
    """The tables by file name, without extension. Each has one note, which describes it to readers."""
    leagues, cups = contents.leagues, contents.cups
    later_bands = _later_bands(leagues)
    found = {
        "forecasts": _forecasts(contents.week_fixtures),
        "stakes": _stakes(contents.sections),
        "results": _results(contents.new_results),
        "matches": _league_matches(leagues),
        "tables": _standings(leagues, _("Tables, ratings and season odds"), _RATINGS, LEAGUE_BANDS, later_bands),
        "positions": _positions(leagues),
        "races": _races(leagues, _("Season odds, week by week"), (*LEAGUE_BANDS, *later_bands)),
    }
    if cups or contents.absent_cups:
        description = _("Cup tables, and the chance of each round")
        found["cup-tables"] = _standings(cups, description, ["elo"], CUP_BANDS, _LATER_CUP_BANDS)
        found["cup-matches"] = _cup_matches(cups)
        found["cup-races"] = _races(cups, _("Cup odds, week by week"), (*CUP_BANDS, *_LATER_CUP_BANDS))
    if contents.extra_places:
        description = _("The race for the extra Champions League places")
        found["coefficients"] = contents.extra_places.rows._replace(notes=[description])
    records = {"live": contents.record, "backtest": contents.backtest}
    known_records = {kind: record for kind, record in records.items() if record}
    return found | {
        "ranking": _ranking(contents.ranking),
        "elo": _season_elos(leagues),
        "record": _scores(known_records),
        "calibration": _calibration(known_records),
    }


def _later_bands(leagues: Sequence[LeagueSection]) -> list[Band]:
    """The races whose columns go last: the newer ones, and the rounds of any play-offs for a title."""
    bands = list(_LATER_LEAGUE_BANDS)
    for section in leagues:
        bands += [band for band in section.bands if band not in (*LEAGUE_BANDS, *bands)]
    return bands


def _fixtures_in(sections: Sequence[LeagueSection]) -> Iterator[Fixture]:
    for section in sections:
        yield from section.fixtures


def _clubs_in(sections: Sequence[LeagueSection]) -> Iterator[tuple[LeagueSection, Club]]:
    for section in sections:
        for club in section.clubs:
            yield section, club


def _chance_columns(bands: Sequence[Band]) -> list[str]:
    return [f"p_{band}" for band in bands]


def _match_cells(fixture: Fixture) -> Row:
    return fixture.league.id, fixture.match.date, fixture.match.kickoff, fixture.home.name, fixture.away.name


def _round_cells(fixture: Fixture) -> Row:
    details = fixture.match.details
    return details.round.value if details.round else None, details.leg, details.neutral


def _late_score_cells(fixture: Fixture) -> Row:
    return tuple(getattr(fixture.match.details, column) for column in _LATE_SCORES)


def _result_cells(fixture: Fixture) -> Row:
    """A match's score after 90 minutes, its forecast, its round and any later scores."""
    match = fixture.match
    score = (None, None) if match.status is Status.FINAL_SCORE_ONLY else (match.home_goals, match.away_goals)
    return *score, *(fixture.chances or _UNKNOWN), *_round_cells(fixture), *_late_score_cells(fixture)


def _forecasts(fixtures: Sequence[Fixture]) -> Rows:
    columns = (
        *(*_MATCH, *_CHANCES, "home_xg", "away_xg", "likeliest_score"),
        *(f"no_odds_{outcome}" for outcome in Chances._fields),
        *(f"bookmakers_{outcome}" for outcome in Chances._fields),
        *("unconfirmed", *_ROUND, "p_home_through"),
        *("likeliest_home_goals", "likeliest_away_goals", "p_likeliest_score"),
    )
    return Rows(columns, [_forecast_row(fixture) for fixture in fixtures], [_("The coming week’s forecasts")])


def _forecast_row(fixture: Fixture) -> Row:
    goals: Row = _UNKNOWN
    likeliest: Row = _UNKNOWN
    bookmakers: Row = _UNKNOWN
    if fixture.forecast:
        home_goals, away_goals, chance = fixture.forecast.scores[0]
        goals = (fixture.forecast.home_xg, fixture.forecast.away_xg, f"{home_goals}:{away_goals}")
        likeliest = (home_goals, away_goals, chance)
    if fixture.bookmakers:
        bookmakers = tuple(share / 100 for share in shares(fixture.bookmakers))
    return (
        *(*_match_cells(fixture), *(fixture.chances or _UNKNOWN), *goals),
        *(fixture.without_odds or _UNKNOWN),
        *bookmakers,
        *(fixture.unconfirmed, *_round_cells(fixture), fixture.home_through),
        *likeliest,
    )


def _stakes(sections: Sequence[LeagueSection]) -> Rows:
    rows = []
    for section in sections:
        for fixture in section.week_fixtures:
            rows += _stake_rows(section, fixture)
    columns = (*_MATCH, "club", "band", "p_now", "if_win", "if_draw", "if_loss")
    return Rows(columns, rows, [_("What each of the coming week’s matches is worth")])


def _stake_rows(section: LeagueSection, fixture: Fixture) -> list[Row]:
    bands = (*TABLE_BANDS, *CUP_BANDS, *_LATER_CUP_BANDS)
    stakes = [stake for stake in section.stakes if stake.match == fixture.match.id and stake.band in bands]
    rows: list[Row] = []
    for club in (fixture.home, fixture.away):
        for stake in stakes:
            if stake.club == club.id:
                chances = (stake.chance, stake.if_win, stake.if_draw, stake.if_loss)
                rows.append((*_match_cells(fixture), club.name, stake.band.value, *chances))
    return rows


def _results(fixtures: Sequence[Fixture]) -> Rows:
    rows = [(*_match_cells(fixture), *_result_cells(fixture)) for fixture in fixtures]
    return Rows((*_MATCH, *_RESULT), rows, [_("Last week’s results beside their forecasts")])


def _league_matches(leagues: Sequence[LeagueSection]) -> Rows:
    rows = []
    for fixture in _fixtures_in(leagues):
        match = fixture.match
        result = (match.status.value, match.home_goals, match.away_goals, *(fixture.chances or _UNKNOWN))
        knockout = (*_round_cells(fixture), *_late_score_cells(fixture))
        rows.append((*_match_cells(fixture), match.season, *result, *knockout))
    columns = (*_MATCH, "season", "status", "home_goals", "away_goals", *_CHANCES, *_ROUND, *_LATE_SCORES)
    return Rows(columns, rows, [_("The season’s results and fixtures")])


def _cup_matches(cups: Sequence[LeagueSection]) -> Rows:
    rows = [(*_match_cells(fixture), *_result_cells(fixture), fixture.home_through) for fixture in _fixtures_in(cups)]
    description = _("Cup matches, with the chance of winning each open tie")
    return Rows((*_MATCH, *_RESULT, "p_home_through"), rows, [description])


def _standings(
    sections: Sequence[LeagueSection],
    description: str,
    ratings: Sequence[str],
    bands: Sequence[Band],
    later_bands: Sequence[Band],
) -> Rows:
    """Each club's place, ratings and chances. The columns of `later_bands` are newer, so they go last."""
    rows = []
    for section, club in _clubs_in(sections):
        standing = club.standing if section.phases.regular else None
        rows.append(
            (
                *(section.league.id, section.season, standing.position if standing else None, club.name),
                *(getattr(standing, column, None) for column in _RECORD),
                *map(club.ratings.get, ratings),
                *(getattr(club.club_odds, column, None) if standing else None for column in _POINTS),
                *map(club.chance, bands),
                *map(club.ratings.get, _STRENGTH),
                *map(club.chance, later_bands),
                _group_of(section, club),
            )
        )
    columns = (
        *("league", "season", "position", "club", *_RECORD, *ratings, *_POINTS),
        *(*_chance_columns(bands), *_STRENGTH, *_chance_columns(later_bands), "group"),
    )
    return Rows(columns, rows, [description])


def _group_of(section: LeagueSection, club: Club) -> str | None:
    return next((name for name, clubs in section.groups.items() if club in clubs), None)


def _positions(leagues: Sequence[LeagueSection]) -> Rows:
    rows = []
    for section, club in _clubs_in(leagues):
        if club.club_odds and not club.is_place_unknown:
            for position, chance in enumerate(club.club_odds.positions, 1):
                rows.append((section.league.id, club.name, position, chance))
    return Rows(("league", "club", "position", "p"), rows, [_("The chance of every final position")])


def _races(sections: Sequence[LeagueSection], description: str, bands: Sequence[Band]) -> Rows:
    rows = []
    for section, club in _clubs_in(sections):
        for week in section.weeks:
            chances = map(week.club_odds[club.id].chances.get, bands)
            rows.append((section.league.id, club.name, week.day, week.reconstructed, *chances))
    return Rows(("league", "club", "week", "reconstructed", *_chance_columns(bands)), rows, [description])


def _ranking(ranking: Sequence[RankedClub]) -> Rows:
    rows = []
    for club in ranking:
        country = club.country.id if club.country else None
        league = club.league.id if club.league else None
        rows.append((club.rank, club.name, club.full_name, country, league, club.elo, club.strength, club.strength_sd))
    columns = ("rank", "club", "full_name", "country", "league", "elo", *_STRENGTH)
    return Rows(columns, rows, [_("The ranking of Europe")])


def _season_elos(leagues: Sequence[LeagueSection]) -> Rows:
    rows = []
    for _section, club in _clubs_in(leagues):
        history = club.history
        in_leagues = np.flatnonzero(history.are_in_leagues)
        last_of_season = dict(zip(history.seasons[in_leagues].tolist(), in_leagues.tolist(), strict=True))
        for row in last_of_season.values():
            point = history[row]
            rows.append((club.name, point.league.id, point.season, point.elo))
    return Rows(("club", "league", "season", "elo"), rows, [_("Each club’s last Elo rating of every season")])


def _scores(records: dict[str, TrackRecord]) -> Rows:
    rows = []
    for kind, record in records.items():
        rows += [(kind, *score) for score in record.scores]
    return Rows(("kind", *ForecasterScore._fields), rows, [_("The track record")])


def _calibration(records: dict[str, TrackRecord]) -> Rows:
    rows = []
    for kind, record in records.items():
        rows += [(kind, PROGRAM, *point) for point in record.calibration]
        rows += [(kind, AVERAGE_ODDS, *point) for point in record.bookmakers_calibration]
    description = _("How often outcomes happened, against the chance that they were given")
    return Rows(("kind", "forecaster", "p_forecast", "p_observed", "forecasts"), rows, [description])


def club_ratings(name: str, history: EloPoints) -> str:
    """A club's Elo after each of its league and cup matches as CSV, oldest first."""
    league_ids = np.array([competition.id for competition in history.competitions], object)
    columns = [
        [name] * len(history),
        league_ids[history.league_numbers].tolist(),
        history.seasons.tolist(),
        list(map(dt.date.fromordinal, history.days.tolist())),
        history.venues.tolist(),
        history.opponents.tolist(),
        *history.goals.T.tolist(),
        history.elos.round(ELO_DIGITS).tolist(),
        history.gains.round(ELO_DIGITS).tolist(),
    ]
    return csv_text(CLUB_RATINGS, columns)
