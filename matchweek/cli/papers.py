"""`reproduce`: the two papers' experiments."""

import textwrap
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from matchweek.cli.options import LeaguesOption, home_of
from matchweek.errors import UsageError
from matchweek.football.dates import parse_season

if TYPE_CHECKING:
    from matchweek.papers.findings import Findings, FindingsSection
    from matchweek.tracker.runtime.home import Home

LINE_WIDTH = 100

app = typer.Typer()
reproduce = typer.Typer(no_args_is_help=True)
app.add_typer(reproduce, name="reproduce")

Paths = Annotated[list[Path] | None, typer.Argument(metavar="[PATH]...", help="Files to use instead of stored data.")]
Output = Annotated[Path | None, typer.Option(dir_okay=False, help="The HTML page to write. By default, in the home.")]
Seed = Annotated[int, typer.Option(min=0, max=2**31, help="For starting weights, batches and folds.")]
First = Annotated[
    int | None, typer.Option("--from", parser=parse_season, metavar="SEASON", help="The first test season.")
]
Last = Annotated[int | None, typer.Option("--to", parser=parse_season, metavar="SEASON", help="The last test season.")]


def _print_section(section: "FindingsSection") -> None:
    print(f"\n{section.title}\n{textwrap.fill(section.text, LINE_WIDTH)}\n")
    table = [list(section.columns), *section.texts()]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    for label, *texts in table:
        print(label.ljust(widths[0]), *map(str.rjust, texts, widths[1:]), sep="  ")


def _run(context: typer.Context, output: Path | None, experiment: Callable[["Home"], "Findings"]) -> None:
    """Run an experiment, print its tables and write the page with its plots."""
    from matchweek.papers.findings import MARGINS

    if output and not output.parent.is_dir():
        raise UsageError(f"cannot write {output}: there is no folder {output.parent}")
    home = home_of(context)
    findings = experiment(home)
    print(findings.title, textwrap.fill(f"{findings.text} {MARGINS}", LINE_WIDTH), sep="\n")
    for section in findings.sections:
        if section.rows:
            _print_section(section)

    from matchweek.papers.page import render

    page = output or home.path / "papers" / f"{context.info_name}.html"
    page.parent.mkdir(parents=True, exist_ok=True)
    page.write_text(render(findings), encoding="utf-8")
    print(f"\nThe page with the plots is {page}")


@reproduce.callback()
def reproduce_help() -> None:
    """Repeat the experiments of the two papers that Matchweek builds on.

    Example: matchweek reproduce smolka
    """


@reproduce.command()
def ahn(
    context: typer.Context,
    paths: Paths = None,
    epochs: Annotated[int, typer.Option(min=1, help="The paper used 10000. The learning rate is 0.01 / epochs.")] = 200,
    match_day: Annotated[
        bool, typer.Option("--match-day-line-ups", help="Use each match's own line-ups, as the paper did.")
    ] = False,
    seed: Seed = 0,
    output: Output = None,
) -> None:
    """Train Ahn et al.'s network on team and player features. Needs the Kaggle European Soccer Database.

    Example: matchweek reproduce ahn database.sqlite
    """
    from matchweek.papers import experiments

    _run(context, output, lambda home: experiments.ahn(home, paths or (), epochs, seed, match_day=match_day))


@reproduce.command()
def smolka(context: typer.Context, paths: Paths = None, seed: Seed = 0, output: Output = None) -> None:
    """Train Smolka's SVMs and neural net on form. Needs the Premier League of 1993/94 to 2015/16.

    Example: matchweek reproduce smolka --output smolka.html
    """
    from matchweek.papers import experiments

    _run(context, output, lambda home: experiments.smolka(home, paths or (), seed))


@reproduce.command()
def questions(
    context: typer.Context, first: First = None, last: Last = None, leagues: LeaguesOption = None, output: Output = None
) -> None:
    """Measure what the papers leave open: late matches, hybrid models and draws.

    Example: matchweek reproduce questions --from 2019 --to 2024
    """
    from matchweek.papers import experiments, seasons

    _run(context, output, lambda home: experiments.questions(home, seasons.SeasonRequest(leagues or (), first, last)))


@reproduce.command()
def players(
    context: typer.Context, first: First = None, last: Last = None, leagues: LeaguesOption = None, output: Output = None
) -> None:
    """Measure what player ratings add to the forecasts at each input level.

    Example: matchweek reproduce players --from 2019 --to 2022
    """
    from matchweek.papers import experiments, seasons

    _run(context, output, lambda home: experiments.players(home, seasons.SeasonRequest(leagues or (), first, last)))
