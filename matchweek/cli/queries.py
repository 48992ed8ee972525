"""Commands that read matches, ratings and forecasts."""

from pathlib import Path
from typing import Annotated

import typer

from matchweek.cli.options import Format, FormatOption, LeaguesOption, OnOption, SeasonOption, home_of
from matchweek.cli.output import print_table, show
from matchweek.report.rows import Rows
from matchweek.tracker.runtime.logs import printable

app = typer.Typer()

RATING_COLUMNS = (
    "elo",
    "form_long",
    "form_short",
    "attack_form",
    "defence_form",
    "attack",
    "defence",
    "market_strength",
)
FORECAST_COLUMNS = ("p_home", "p_draw", "p_away", "level")


def _if_filled(rows: Rows, column: str) -> tuple[str, ...]:
    """A tuple of just this column if any row has a value in it, and otherwise an empty one."""
    return (column,) if any(record[column] for record in rows.records()) else ()


@app.command()
def matches(
    context: typer.Context,
    leagues: LeaguesOption = None,
    season: SeasonOption = None,
    club: Annotated[str | None, typer.Option(help="Only this club's matches.")] = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """List results and fixtures.

    Example: matchweek matches --club Arsenal --season 2025
    """
    from matchweek.tracker.query.queries import MATCH_COLUMNS, list_matches

    home = home_of(context)
    rows = list_matches(home, leagues or (), season, club)
    show(rows, form, home.settings.timezone, (*MATCH_COLUMNS, "status", "home_goals", "away_goals"))


@app.command()
def ratings(
    context: typer.Context, leagues: LeaguesOption = None, on: OnOption = None, form: FormatOption = Format.TABLE
) -> None:
    """List each league's clubs with their ratings.

    Example: matchweek ratings --league Bundesliga --on 2026-02-12
    """
    from matchweek.tracker.query.queries import list_ratings

    home = home_of(context)
    rows = list_ratings(home, leagues or (), on)
    show(rows, form, home.settings.timezone, ("league", "club", *RATING_COLUMNS, *_if_filled(rows, "squad")))


@app.command()
def history(
    context: typer.Context,
    clubs: Annotated[list[str], typer.Argument(metavar="CLUB...")],
    leagues: LeaguesOption = None,
    plot: Annotated[Path | None, typer.Option(metavar="FILE", help="Also draw Elo, as PNG, SVG or PDF.")] = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """List clubs' ratings after each of their matches.

    Example: matchweek history Arsenal Chelsea --plot elo.png
    """
    from matchweek.tracker.query.queries import list_history

    home = home_of(context)
    rows = list_history(home, clubs, leagues or ())
    if plot:
        from matchweek.report.plots import plot_history

        plot_history(rows, plot)
    show(
        rows, form, home.settings.timezone, ("club", "date", "opponent", "goals_for", "goals_against", *RATING_COLUMNS)
    )


@app.command()
def forecasts(
    context: typer.Context,
    leagues: LeaguesOption = None,
    days: Annotated[int, typer.Option(help="How many days ahead.")] = 7,
    form: FormatOption = Format.TABLE,
) -> None:
    """Forecast the coming fixtures.

    Example: matchweek forecasts --league "Serie A" --days 14
    """
    from matchweek.tracker.forecast.forecasts import list_forecasts

    home = home_of(context)
    columns = ("league", "date", "kickoff", "home", "away", *FORECAST_COLUMNS, "home_xg", "away_xg")
    rows = list_forecasts(home, leagues or (), days)
    show(rows, form, home.settings.timezone, (*columns, *_if_filled(rows, "unconfirmed")))


@app.command()
def predict(
    context: typer.Context,
    host: Annotated[str, typer.Argument(metavar="HOME")],
    visitor: Annotated[str, typer.Argument(metavar="AWAY")],
    leagues: LeaguesOption = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """Forecast any pairing of two clubs of one country.

    Example: matchweek predict Arsenal Chelsea
    """
    from matchweek.tracker.forecast import forecasts

    home = home_of(context)
    rows = forecasts.predict(home, host, visitor, leagues or ())
    if form is not Format.TABLE:
        show(rows, form, home.settings.timezone)
        return
    (forecast,) = rows.records()
    when = ("date", "kickoff") if forecast["date"] else ()
    goals = ("home_xg", "away_xg", "p_over_2_5", "p_both_score")
    print_table(
        rows,
        home.settings.timezone,
        (*when, "home", "away", *FORECAST_COLUMNS, *goals, *_if_filled(rows, "unconfirmed")),
    )
    print(f"\nLikeliest scores: {forecast['likeliest_scores']}\nWhy: {printable(str(forecast['reasons']))}")
    for note in rows.notes:
        print(printable(note))
