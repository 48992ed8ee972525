"""Commands for imported squads."""

import datetime as dt
from typing import Annotated

import typer

from matchweek.cli.options import Format, FormatOption, LeagueOption, LeaguesOption, home_of
from matchweek.cli.output import show
from matchweek.football.dates import parse_day
from matchweek.tracker.runtime.logs import printable

app = typer.Typer()
squads_app = typer.Typer()
app.add_typer(squads_app, name="squads")

SquadArgument = Annotated[str, typer.Argument(help="The club's name in the file of players.")]


@squads_app.callback(invoke_without_command=True)
def squads(
    context: typer.Context,
    leagues: LeaguesOption = None,
    unlinked: Annotated[bool, typer.Option("--unlinked", help="Only squads that are linked to no club.")] = False,
    form: FormatOption = Format.TABLE,
) -> None:
    """List the imported squads with the clubs they are linked to, or link, unlink or remove them.

    Example: matchweek squads --unlinked
    """
    if context.invoked_subcommand is None:
        from matchweek.tracker.ingest.squad_lists import list_squads

        home = home_of(context)
        show(list_squads(home, leagues or (), unlinked=unlinked), form, home.settings.timezone)


@squads_app.command()
def link(
    context: typer.Context,
    name: SquadArgument,
    club: Annotated[str, typer.Argument(help="Any spelling of the stored club.")],
    league: LeagueOption = None,
) -> None:
    """Link a name in the player files to a stored club.

    Example: matchweek squads link "Spurs" Tottenham
    """
    from matchweek.tracker.ingest.squad_lists import choose

    print(printable(choose(home_of(context), name, club, league)))


@squads_app.command()
def unlink(context: typer.Context, name: SquadArgument) -> None:
    """Keep a name in the player files from being linked to any club.

    Example: matchweek squads unlink "Arsenal de Sarandí"
    """
    from matchweek.tracker.ingest.squad_lists import choose

    print(printable(choose(home_of(context), name, None)))


@squads_app.command()
def remove(context: typer.Context, date: Annotated[dt.date, typer.Argument(parser=parse_day, metavar="DATE")]) -> None:
    """Delete all the squads of one date.

    Example: matchweek squads remove 2026-02-03
    """
    from matchweek.tracker.ingest import squad_lists

    print(squad_lists.remove(home_of(context), date))
