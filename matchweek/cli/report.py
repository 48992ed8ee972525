"""`report`: the site and the email, without waiting for a pass."""

from pathlib import Path
from typing import Annotated

import typer

from matchweek.cli.options import home_of
from matchweek.errors import MatchweekError, UsageError
from matchweek.tracker.runtime.logs import printable

app = typer.Typer()


@app.command()
def report(
    context: typer.Context,
    preview: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Only write the email to a file: .html, .txt or .eml.")
    ] = None,
    test: Annotated[bool, typer.Option("--test", help="Only send the email as a test, which is not recorded.")] = False,
    to: Annotated[
        list[str] | None, typer.Option(metavar="ADDRESS", help="Send the test here, not to the readers. Repeatable.")
    ] = None,
    send: Annotated[bool, typer.Option("--send", help="Also send this week's issue to readers who lack it.")] = False,
) -> None:
    """Render the site now from what is stored, or preview, test or send the email.

    Example: matchweek report --preview email.html
    """
    from matchweek.tracker.publish import mailing, publishing

    if to and not test:
        raise UsageError("--to goes with --test; the readers of each issue are in the settings")
    if bool(preview) + test + send > 1:
        raise UsageError("choose one of --preview, --test and --send")
    home = home_of(context)
    if preview:
        mailing.write_preview(home, preview)
        print(f"Wrote {preview}")
    elif test:
        errors = mailing.send_test(home, to or ())
        for address in (address for address, error in errors.items() if error is None):
            print(f"Sent a test to {printable(address)}")
        if failed := [f"{address}: {error}" for address, error in errors.items() if error]:
            raise MatchweekError(f"no test reached {'; '.join(failed)}")
    else:
        if send:
            mailing.sending_settings(home)
        publishing.publish_now(home)
        print(f"The report is at {home.site / 'index.html'}")
        if send:
            with home.write_lock():
                sent, rejected = mailing.send_issue(home, insist=True)
            if rejected:
                raise MatchweekError(f"{sent} sent, but not to {'; '.join(rejected)}")
            print(f"Sent this week's issue to {sent}." if sent else "Every reader has this week's issue already.")
