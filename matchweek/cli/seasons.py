"""Commands about a whole season: its table, its odds, and what each match is worth."""

from typing import Annotated

import typer

from matchweek.cli.options import Format, FormatOption, LeaguesOption, OnOption, SeasonOption, home_of
from matchweek.cli.output import show
from matchweek.errors import UsageError
from matchweek.football.dates import parse_season
from matchweek.report.rows import Rows

app = typer.Typer()


def _telling(rows: Rows, *columns: str) -> list[str]:
    """Those of `columns` that say something: not the league if there is one only, nor a band that it lacks."""
    values = {name: {row[rows.columns.index(name)] for row in rows.rows} for name in columns}
    return [name for name in columns if (len(values[name]) > 1 if name == "league" else any(values[name]))]


def _odds_columns(rows: Rows) -> list[str]:
    bands = ("p_title", "p_top4", "p_promotion", "p_promotion_playoff", "p_relegation_playoff", "p_relegation")
    points = ("played", "points", "points_mean", "points_p10", "points_p90")
    return [*_telling(rows, "league"), "club", *points, *_telling(rows, *bands)]


@app.command()
def table(
    context: typer.Context,
    leagues: LeaguesOption = None,
    season: SeasonOption = None,
    on: OnOption = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """Show the standings, with the league's tie-breaks and deductions."""
    from matchweek.tracker.seasons.standings import list_table

    home = home_of(context)
    rows = list_table(home, leagues or (), season, on)
    show(rows, form, home.settings.timezone, [*_telling(rows, "league"), *rows.columns[2:12], "band"])


@app.command()
def season(
    context: typer.Context,
    leagues: LeaguesOption = None,
    on: OnOption = None,
    positions: Annotated[bool, typer.Option("--positions", help="Show the chance of every final position.")] = False,
    form: FormatOption = Format.TABLE,
) -> None:
    """Simulate the rest of the season 10,000 times."""
    from matchweek.tracker.seasons.season_odds import CLUB_ODDS_COLUMNS, list_season

    home = home_of(context)
    rows = list_season(home, leagues or (), on)
    brief = ["club", *rows.columns[len(CLUB_ODDS_COLUMNS) :]] if positions else _odds_columns(rows)
    show(rows, form, home.settings.timezone, brief)


@app.command()
def race(
    context: typer.Context,
    leagues: LeaguesOption = None,
    season: SeasonOption = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """List the season odds stored for each week."""
    from matchweek.tracker.seasons.season_odds import list_race

    home = home_of(context)
    rows = list_race(home, leagues or (), season)
    show(rows, form, home.settings.timezone, ["week", "kind", *_odds_columns(rows)])


@app.command()
def stakes(context: typer.Context, leagues: LeaguesOption = None, form: FormatOption = Format.TABLE) -> None:
    """Show each club's season chances given a win, a draw and a loss in its coming match."""
    from matchweek.tracker.seasons.season_odds import list_stakes

    home = home_of(context)
    rows = list_stakes(home, leagues or ())
    show(rows, form, home.settings.timezone, ["date", *rows.columns[4:]])


@app.command("backtest-season")
def backtest_season(
    context: typer.Context,
    first: Annotated[int, typer.Option("--from", parser=parse_season, metavar="SEASON")],
    last: Annotated[int, typer.Option("--to", parser=parse_season, metavar="SEASON")],
    leagues: LeaguesOption = None,
    unforeseen: Annotated[
        float | None, typer.Option(min=0, max=1, help="Try another variance for what no rating foresees.")
    ] = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """Measure how often past seasons' final points fell in their 80% intervals."""
    from matchweek.predictor.simulation import UNFORESEEN
    from matchweek.tracker.evaluate.season_backtest import measure_coverage

    if first > last:
        raise UsageError("--from is after --to")
    home = home_of(context)
    rows = measure_coverage(home, leagues or (), first, last, UNFORESEEN if unforeseen is None else unforeseen)
    show(rows, form, home.settings.timezone)
