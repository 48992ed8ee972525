"""The questions of `init` on email."""

import re
from collections.abc import Mapping

import typer
from pydantic import ValidationError

from matchweek.cli.starting.asking import ask, say
from matchweek.errors import UsageError, validation_message
from matchweek.settings.email import EmailSettings, mailbox
from matchweek.tracker.publish.sending.smtp import PORTS, SmtpSender

# Valid values for the settings that have not been asked for yet, so that each answer can be checked on its own.
_STAND_INS = {"host": "localhost", "sender": "nobody@localhost", "to": []}
_PASSWORD_VARIABLE = "MATCHWEEK_EMAIL__PASSWORD"


def ask_for_email(table: dict[str, object]) -> str:
    """Fill in the `[email]` table, and return the password, which is empty if there is none.

    If the server refuses the answers, they can be given again, with the earlier ones as defaults.
    """
    password = ""
    while True:
        _ask_for_addresses(table)
        _ask_for_server(table)
        password = _ask_for_login(table, password)
        if not typer.confirm("Try the server now? No message is sent.", default=True):
            return password
        failure = _try_server(_settings(table, password))
        say(failure or "The server takes mail from you.", "  ")
        if not failure or not typer.confirm("Change the answers?", default=True):
            return password


def _ask_for_addresses(table: dict[str, object]) -> None:
    table["sender"] = ask("Send from", _address, str(table.get("sender", "")))
    earlier = table.get("to")
    default = ", ".join(earlier) if isinstance(earlier, list) else str(table["sender"])
    table["to"] = ask("Send to, with commas between", _addresses, default)


def _ask_for_server(table: dict[str, object]) -> None:
    def ask_for(name: str, question: str, default: object) -> object:
        return ask(question, lambda answer: getattr(_settings({name: answer}), name), str(default))

    earlier_port = table.get("port")
    table["host"] = ask_for("host", "Mail server, such as smtp.gmail.com", table.get("host", ""))
    table["port"] = ask_for("port", "Port", earlier_port or PORTS["starttls"])
    usual = "tls" if table["port"] == PORTS["tls"] else "starttls"
    default = table["security"] if table["port"] == earlier_port else usual
    table["security"] = ask_for("security", "Security: starttls, tls or none", default)


def _ask_for_login(table: dict[str, object], earlier_password: str) -> str:
    """Ask for the password and the username, and return the password."""
    table.pop("username", None)
    if not typer.confirm("Does the server need a login?", default=table["security"] != "none"):
        return ""
    try:
        _settings(table, "any password")
    except UsageError as error:
        say(f"{error}.", "  ")
        _ask_for_server(table)
        return _ask_for_login(table, earlier_password)
    table["username"] = ask("Username", str, mailbox(str(table["sender"])).addr_spec)
    if earlier_password:
        say("Leave the password empty to keep the one that you typed.")
    else:
        say("The password is not shown, and goes in a file that only you can read. Gmail needs an app password.")
        say(f"Leave it empty if you will set {_PASSWORD_VARIABLE}.")
    return ask("Password", str, hidden=True) or earlier_password


def _address(text: str) -> str:
    try:
        mailbox(text)
    except ValueError:
        raise UsageError(f"{text!r} is not an email address, such as me@example.org") from None
    return text


def _addresses(answer: str) -> list[str]:
    """The addresses in a list. A comma inside a quoted name, as in "Fan, A" <fan@example.org>, separates nothing."""
    items = [item.strip() for item in re.findall(r'(?:"[^"]*"|[^,;])+', answer)]
    return [_address(item) for item in list(dict.fromkeys(filter(None, items))) or [answer]]


def _settings(table: Mapping[str, object], password: str = "") -> EmailSettings:
    """The answers as the settings file's would be read. Raises UsageError with the cause if they cannot be."""
    try:
        return EmailSettings.model_validate({**_STAND_INS, **table, "password": password or None})
    except ValidationError as error:
        raise UsageError(validation_message(error.errors()[0])) from None


def _try_server(settings: EmailSettings) -> str | None:
    """Log in and name the first reader, with no message. Returns what went wrong, if anything did."""
    reader = settings.to[0]
    with SmtpSender(settings) as sender:
        if sender.accepts_recipient(reader):
            return None
        return sender.failure.cause if sender.failure else f"The server refuses mail for {reader}."
