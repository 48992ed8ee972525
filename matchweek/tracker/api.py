"""The Python API: each query as a pandas frame, with the columns that its command prints as CSV."""

import datetime as dt
import os
import warnings
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from matchweek.errors import UnreadableError, UsageError
from matchweek.football.clubs.label import ClubLabel
from matchweek.football.dates import parse_day, parse_instant, parse_season
from matchweek.football.records import Stats
from matchweek.predictor.forecast import Level
from matchweek.predictor.tipping import DEFAULT_GAME, Scoring, parse_scoring
from matchweek.rows import Rows
from matchweek.sources.tables.forecast_table import read_forecasts
from matchweek.sources.tables.user_tables import read_file
from matchweek.store.derived.file_cache import FileCache
from matchweek.tracker.evaluate import feature_table, record
from matchweek.tracker.evaluate.against import UserForecasts, left_out_notes
from matchweek.tracker.evaluate.backtest import KEPT_MODELS, Backtest, backtest
from matchweek.tracker.evaluate.tips_backtest import score_tips
from matchweek.tracker.forecast import forecasts, pairings
from matchweek.tracker.forecast.forecasts import WEEK
from matchweek.tracker.forecast.tips import list_tips
from matchweek.tracker.ingest import identity
from matchweek.tracker.publish.sending.readership import list_readers
from matchweek.tracker.query import name_matching, queries, rating_queries, record_queries
from matchweek.tracker.query.array_rows import ArrayRows
from matchweek.tracker.runtime.home import Home
from matchweek.tracker.seasons import season_odds, standings, tie_forecasts
from matchweek.tracker.seasons.europe import uefa_outlook
from matchweek.tracker.seasons.rest_of_season import clinch, luck, run_in

Names = str | Iterable[str]
Leagues = Names | None
Day = dt.date | str | None
Season = int | str | None
Seasons = Season | Iterable[int | str]
Points = str | Iterable[float]
OwnForecasts = pd.DataFrame | str | os.PathLike[str] | None

_DAYS = ("date", "first_day", "last_day", "week", "earliest_date", "likeliest_date")
_INSTANTS = ("kickoff", "made_at")
# Whole numbers that can be missing, which pandas would otherwise turn into floats.
_COUNTS: tuple[str, ...] = ("home_goals", "away_goals", "model", "leg", "points_needed", "top_places")
_COUNTS += ("home_extra_time", "away_extra_time", "home_penalties", "away_penalties")
_COUNTS += tuple(name for name in Stats._fields if not name.endswith("_xg"))
# Numbers of which a whole column can be missing, which pandas would then not take for numbers.
_FLOAT_PREFIXES = ("p_", "market_", "bookmakers_", "odds_", "bet365_", "closing_", "rps")
_FLOAT_SUFFIXES = ("_through", "_xg", "_first_leg_goals")


class Matchweek:
    """Queries on a home, which also work while its daemon runs. Wrong input raises `MatchweekError`."""

    def __init__(self, home: str | os.PathLike[str] | None = None, *, now: dt.datetime | str | None = None) -> None:
        now = now or os.environ.get("MATCHWEEK_NOW")
        self._home = Home(home, parse_instant(str(now)) if now else None)
        with self._home.read() as session:  # so a wrong path is reported now, and not at the first query
            self._backtest_models = FileCache(session, KEPT_MODELS)

    def matches(self, league: Leagues = None, season: Seasons = None, club: str | None = None) -> pd.DataFrame:
        """Results and fixtures, with their shots and odds."""
        club = None if club is None else _text(club, "club")
        return _frame(queries.list_matches(self._home, _leagues(league), _seasons(season), club))

    def ratings(self, league: Leagues = None, on: Day = None) -> pd.DataFrame:
        """The ratings of each league's clubs at the end of a day, by default today."""
        return _frame(rating_queries.list_ratings(self._home, _leagues(league), _day(on)))

    def ranking(self, league: Leagues = None, on: Day = None, country: Leagues = None) -> pd.DataFrame:
        """Europe's clubs at the end of a day, by default today, strongest first."""
        return _frame(rating_queries.list_ranking(self._home, _leagues(league), _day(on), _leagues(country, "country")))

    def history(self, *clubs: Names, league: Leagues = None, first: Day = None, last: Day = None) -> pd.DataFrame:
        """Clubs' ratings after each of their matches from day `first` to `last`. With no club named, every club's."""
        names = [name for argument in clubs for name in _texts(argument, "club")]
        if clubs and not names:
            raise UsageError("the list of clubs is empty")
        return _frame(rating_queries.list_history(self._home, names, _leagues(league), _day(first), _day(last)))

    def records(
        self,
        kind: str,
        league: Leagues = None,
        club: Names | None = None,
        first: Day | int = None,
        last: Day | int = None,
        top: int | None = None,
        run: Names | None = None,
    ) -> pd.DataFrame:
        """The `peaks`, `number-one`, `upsets`, `runs` or `countries`, between two years, seasons or days."""
        span = [str(_day(end) if isinstance(end, dt.date) else end or "") for end in (first, last)]
        leagues, clubs, runs = _leagues(league), _leagues(club, "club"), _leagues(run, "run")
        return _frame(record_queries.list_records(self._home, kind, leagues, clubs, span[0], span[1], top, runs))

    def forecasts(self, league: Leagues = None, days: int | None = None, club: str | None = None) -> pd.DataFrame:
        """The coming fixtures' forecasts, by default for a week or, for one `club`, for all that it has left."""
        club = None if club is None else _text(club, "club")
        rows = forecasts.list_forecasts(self._home, _leagues(league), days, club)
        return _frame(tie_forecasts.with_tie_chances(self._home, rows))

    def tips(self, league: Leagues = None, scoring: Points = DEFAULT_GAME, days: int = WEEK) -> pd.DataFrame:
        """The best score to enter for each coming fixture. `scoring` is a game's name, or points such as (4, 3, 2)."""
        return _frame(list_tips(self._home, _scoring(scoring), _leagues(league), days))

    def tips_backtest(
        self, league: Leagues = None, scoring: Points = DEFAULT_GAME, first: Season = None, last: Season = None
    ) -> pd.DataFrame:
        """The points a match that those tips, and the likeliest scores, would have earned in past seasons."""
        rules = _scoring(scoring)
        scores = score_tips(self._backtest(league, first, last, Level.MARKET, None), rules)
        return _frame(scores).astype({"season": "Int64"})

    def predict(
        self, home: str, away: str, league: Leagues = None, *, neutral: bool = False, on: Day = None
    ) -> pd.DataFrame:
        """A forecast, in one row, for any two clubs, at the first one's ground or on a neutral one.

        With `on` it uses nothing from after that day.
        """
        host, visitor = _text(home, "club"), _text(away, "club")
        return _frame(pairings.predict(self._home, host, visitor, _leagues(league), neutral=neutral, on=_day(on)))

    def table(
        self, league: Leagues = None, season: Season = None, on: Day = None, phase: str = "final"
    ) -> pd.DataFrame:
        """Standings, with tie-breaks and deductions. The `regular` phase is the one before a league's groups."""
        return _frame(standings.list_table(self._home, _leagues(league), _season(season), _day(on), phase))

    def season(self, league: Leagues = None, on: Day = None, *, what_if: Names | None = None) -> pd.DataFrame:
        """Each club's expected points and chances at the end of the season, from simulations.

        `what_if` supposes results, such as "Brentford beat Arsenal". Columns ending in `_now` are then without them.
        """
        results = [what_if] if isinstance(what_if, str) else list(() if what_if is None else what_if)
        return _frame(season_odds.list_season(self._home, _leagues(league), _day(on), what_if=results))

    def race(self, league: Leagues = None, season: Season = None) -> pd.DataFrame:
        """The season odds stored for each week."""
        return _frame(season_odds.list_race(self._home, _leagues(league), _season(season)))

    def stakes(self, league: Leagues = None, *, races: bool = False) -> pd.DataFrame:
        """Each club's season odds after a win, a draw and a loss, for the coming week's fixtures.

        The odds are those of the table's bands or, with `races`, of the league's races.
        """
        return _frame(season_odds.list_stakes(self._home, _leagues(league), only_races=races))

    def clinch(self, league: Leagues = None, on: Day = None) -> pd.DataFrame:
        """Whether each race is certain, impossible or open for each club, and the points and days that settle it."""
        return _frame(clinch.list_clinch(self._home, _leagues(league), _day(on)))

    def targets(self, league: Leagues = None, on: Day = None) -> pd.DataFrame:
        """The chance that each final total is enough in each open race."""
        return _frame(clinch.list_targets(self._home, _leagues(league), _day(on)))

    def run_in(self, league: Leagues = None, *, matches: bool = False) -> pd.DataFrame:
        """What each club has left and how hard it is, in one row or, with `matches`, in a row for each match."""
        return _frame(run_in.list_run_in(self._home, _leagues(league), by_match=matches))

    def luck(self, league: Leagues = None, season: Season = None) -> pd.DataFrame:
        """Each club's points against those that were expected before each match."""
        return _frame(luck.list_luck(self._home, _leagues(league), _season(season)))

    def coefficients(self, league: Leagues = None, on: Day = None) -> pd.DataFrame:
        """Each country's UEFA coefficient of the season, and its chance of an extra Champions League place."""
        return _frame(uefa_outlook.list_coefficients(self._home, _leagues(league), _day(on)))

    def record(self, league: Leagues = None) -> pd.DataFrame:
        """Each played match's last forecast published before kick-off."""
        return _frame(record.list_scored(self._home, _leagues(league)))

    def clubs(self, league: Leagues = None) -> pd.DataFrame:
        """The clubs and their spellings."""
        return _frame(identity.list_clubs(self._home, _leagues(league)))

    def readers(self) -> pd.DataFrame:
        """Everyone who gets the email, with their clubs and language."""
        return _frame(list_readers(self._home))

    def resolve(self, names: Names, league: Leagues = None, country: Names | None = None) -> pd.DataFrame:
        """The club for each of someone else's names, or its candidates where that is not sure.

        `country` is one for all the names, or one for each. The rows are in the names' order, with a Series' index.
        """
        countries: str | list[str] = ""
        if isinstance(country, str):
            countries = country
        elif country is not None:
            countries = _cells(country, "country")
        frame = _frame(name_matching.list_resolved(self._home, _cells(names, "names"), _leagues(league), countries))
        return frame.set_axis(names.index) if isinstance(names, pd.Series) else frame

    def add_spelling(self, club: str, spelling: Names, league: str | None = None) -> str:
        """Give a club one further spelling or several, for good. This writes to the home, and returns what it did."""
        return identity.add_spellings(self._home, _text(club, "club"), _texts(spelling, "spelling"), league)

    def remove_spelling(self, spelling: str, league: str | None = None) -> str:
        """Take back a spelling that was added. This writes to the home, and returns what it did."""
        return identity.remove_spelling(self._home, _text(spelling, "spelling"), league)

    def features(self, league: Leagues = None, season: Seasons = None, days: int = 0) -> pd.DataFrame:
        """What was known before each played match and each fixture of the next `days`, beside its result.

        `attrs["features"]` lists the columns to fit a model on.
        """
        frame = _frame(feature_table.list_features(self._home, _leagues(league), _seasons(season), days))
        frame.attrs["features"] = list(frame.columns[len(feature_table.LEADING_COLUMNS) :])
        return frame

    def backtest(
        self,
        league: Leagues = None,
        first: Season = None,
        last: Season = None,
        inputs: str = "market",
        against: OwnForecasts = None,
    ) -> pd.DataFrame:
        """Each match's forecast by a model from before its season, with its result and odds.

        With a frame or file to run `against`, only its matches, with its probabilities as `your_home` and so on.
        """
        result = self._backtest(league, first, last, inputs, against)
        return _frame(result.forecasts._replace(notes=result.notes))

    def backtest_scores(
        self,
        league: Leagues = None,
        first: Season = None,
        last: Season = None,
        inputs: str = "market",
        against: OwnForecasts = None,
        by: Names = (),
    ) -> pd.DataFrame:
        """The scores of that backtest and its rivals, a row for each forecaster. `by` is "league", "season" or both."""
        keys = ("league", "season")
        groups = _texts(by, "by")
        if not set(groups) <= set(keys):
            raise UsageError('`by` must be "league", "season" or a list of both')
        result = self._backtest(league, first, last, inputs, against)
        scores = result.scorecard.scores()
        columns = [name for name in scores.columns if name in groups or name not in keys]
        rows = []
        for score in scores.records():
            divided_by = {key for key in keys if score[key] is not None}
            if divided_by == set(groups):
                rows.append([score[name] for name in columns])
        return _frame(Rows(columns, rows, result.notes))

    def _backtest(self, league: Leagues, first: Season, last: Season, inputs: str, against: OwnForecasts) -> Backtest:
        if inputs not in list(Level):
            raise UsageError(f"`inputs` must be one of {', '.join(Level)}")
        theirs = _against(against)
        seasons = (_season(first), _season(last))
        result = backtest(self._home, _leagues(league), *seasons, Level(inputs), theirs, self._backtest_models)
        if theirs and result.left_out:
            warnings.warn(" ".join(left_out_notes(result.left_out, theirs.place)), stacklevel=3)
        return result


def _text(value: object, role: str) -> str:
    if not isinstance(value, str):
        raise UsageError(f"a {role} is given by its name, not as {type(value).__name__}")
    return value


def _listed(values: object, role: str) -> list[object]:
    """One value, or those of a list, an array or a column."""
    if isinstance(values, pd.DataFrame):
        raise UsageError(f"give one column as the {role}, not a whole frame")
    return list(values) if isinstance(values, Iterable) and not isinstance(values, str) else [values]


def _texts(values: object, role: str) -> list[str]:
    return [_text(value, role) for value in _listed(values, role)]


def _cells(values: object, role: str) -> list[str]:
    """A column's values as text, which is empty where one is missing."""
    return [str(cell) for cell in pd.Series(_listed(values, role), dtype=object).fillna("")]


def _leagues(league: Leagues, role: str = "league") -> list[str]:
    return [] if league is None else _texts(league, role)


def _season(season: object) -> int | None:
    return None if season is None else parse_season(str(season))


def _seasons(seasons: Seasons) -> list[int]:
    if seasons is None:
        return []
    listed = _listed(seasons, "season")
    if not listed:
        raise UsageError("the list of seasons is empty")
    return [parse_season(str(season)) for season in listed]


def _scoring(scoring: Points) -> Scoring:
    return parse_scoring(",".join(map(str, _listed(scoring, "scoring"))))


def _day(day: Day) -> dt.date | None:
    if day is None:
        return None
    return parse_day(day.isoformat()[:10] if isinstance(day, dt.date) else str(day))


def _against(own: OwnForecasts) -> UserForecasts | None:
    """The user's forecasts. A frame is read as its CSV would be, so that it passes the same checks as a file."""
    if own is None:
        return None
    if isinstance(own, str | os.PathLike):
        return UserForecasts(read_file(Path(own).expanduser(), read_forecasts))
    if not isinstance(own, pd.DataFrame):
        raise UsageError(f"`against` takes a frame or a file's path, not {type(own).__name__}")
    # With its line breaks taken out, each row is one line, which leads back to its label.
    text = own.replace(r"[\r\n]", " ", regex=True).to_csv(index=any(own.index.names))
    try:
        return UserForecasts(read_forecasts(text), lambda line: f"row {own.index[line - 2]}")
    except UnreadableError as error:
        raise UsageError(f"the frame cannot be scored: {error}") from None


def _untyped_frame(rows: Rows) -> pd.DataFrame:
    if not (isinstance(rows.rows, ArrayRows) and rows.rows):
        return pd.DataFrame(list(rows.rows), columns=list(rows.columns))
    return pd.DataFrame(dict(zip(rows.columns, rows.rows.arrays, strict=True)), copy=False).infer_objects()


def _frame(rows: Rows) -> pd.DataFrame:
    """The rows with a type for each column. An empty frame comes with a warning that says why it is."""
    frame = _untyped_frame(rows)
    for column in rows.columns:
        if column in _DAYS or column in _INSTANTS:
            frame[column] = pd.to_datetime(frame[column], utc=column in _INSTANTS)
        elif column in _COUNTS or (column.endswith(("_id", "rank")) and frame[column].hasnans):
            frame[column] = frame[column].astype("Int64")
        elif column.startswith(_FLOAT_PREFIXES) or column.endswith(_FLOAT_SUFFIXES):
            frame[column] = frame[column].astype(float)
        elif rows.rows and isinstance(frame[column].iloc[0], ClubLabel):
            frame[column] = frame[column].map(str, na_action="ignore")
    frame.attrs["notes"] = list(rows.notes)
    if frame.empty:
        warnings.warn(" ".join(rows.notes) or "Nothing is stored for this query.", stacklevel=3)
    return frame
