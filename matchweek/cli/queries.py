"""Commands that read matches, ratings and forecasts."""

from pathlib import Path
from typing import Annotated

import typer

from matchweek.cli.options import Format, FormatOption, LeaguesOption, OnOption, SeasonOption, home_of
from matchweek.cli.output import print_table, show
from matchweek.report.rows import Rows
from matchweek.tracker.runtime.logs import printable

app = typer.Typer()

RATINGS = ("elo", "form_long", "form_short", "attack_form", "defence_form", "attack", "defence", "market_strength")
CHANCES = ("p_home", "p_draw", "p_away", "level")


def _used(rows: Rows, column: str) -> tuple[str, ...]:
    """The column, if any row has something in it."""
    return (column,) if any(record[column] for record in rows.records()) else ()


@app.command()
def matches(
    context: typer.Context,
    leagues: LeaguesOption = None,
    season: SeasonOption = None,
    club: Annotated[str | None, typer.Option(help="Only this club's matches.")] = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """List results and fixtures."""
    from matchweek.tracker.query.queries import list_matches

    home = home_of(context)
    rows = list_matches(home, leagues or (), season, club)
    show(rows, form, home.settings.timezone, rows.columns[:9])


@app.command()
def ratings(
    context: typer.Context, leagues: LeaguesOption = None, on: OnOption = None, form: FormatOption = Format.TABLE
) -> None:
    """List each league's clubs with their ratings."""
    from matchweek.tracker.query.queries import list_ratings

    home = home_of(context)
    rows = list_ratings(home, leagues or (), on)
    show(rows, form, home.settings.timezone, ("league", "club", *RATINGS, *_used(rows, "squad")))


@app.command()
def history(
    context: typer.Context,
    clubs: Annotated[list[str], typer.Argument(metavar="CLUB...")],
    leagues: LeaguesOption = None,
    plot: Annotated[Path | None, typer.Option(metavar="FILE", help="Also draw Elo, as PNG, SVG or PDF.")] = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """List clubs' ratings after each of their matches."""
    from matchweek.tracker.query.queries import list_history

    home = home_of(context)
    rows = list_history(home, clubs, leagues or ())
    if plot:
        from matchweek.report.plots import plot_history

        plot_history(rows, plot)
    show(rows, form, home.settings.timezone, ("club", "date", "opponent", "goals_for", "goals_against", *RATINGS))


@app.command()
def forecasts(
    context: typer.Context,
    leagues: LeaguesOption = None,
    days: Annotated[int, typer.Option(help="How far ahead.")] = 7,
    form: FormatOption = Format.TABLE,
) -> None:
    """Forecast the coming fixtures."""
    from matchweek.tracker.forecast.forecasts import list_forecasts

    home = home_of(context)
    brief = ("league", "date", "kickoff", "home", "away", *CHANCES, "home_xg", "away_xg")
    rows = list_forecasts(home, leagues or (), days)
    show(rows, form, home.settings.timezone, (*brief, *_used(rows, "unconfirmed")))


@app.command()
def predict(
    context: typer.Context,
    host: Annotated[str, typer.Argument(metavar="HOME")],
    visitor: Annotated[str, typer.Argument(metavar="AWAY")],
    leagues: LeaguesOption = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """Forecast any pairing of two clubs of one country."""
    from matchweek.tracker.forecast import forecasts

    home = home_of(context)
    rows = forecasts.predict(home, host, visitor, leagues or ())
    if form is not Format.TABLE:
        show(rows, form, home.settings.timezone)
        return
    (said,) = rows.records()
    when = ("date", "kickoff") if said["date"] else ()
    goals = ("home_xg", "away_xg", "p_over_2_5", "p_both_score")
    print_table(rows, home.settings.timezone, (*when, "home", "away", *CHANCES, *goals, *_used(rows, "unconfirmed")))
    print(f"\nLikeliest scores: {said['likeliest_scores']}\nWhy: {printable(str(said['reasons']))}")
    for note in rows.notes:
        print(printable(note))
