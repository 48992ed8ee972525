"""Sending messages by SMTP, with a plain explanation of each failure."""

import base64
import smtplib
import ssl
from contextlib import suppress
from email.message import EmailMessage
from typing import NamedTuple, Self
from urllib.parse import quote

import certifi

from matchweek.errors import MatchweekError
from matchweek.settings import EmailSettings, mailbox
from matchweek.tracker.runtime.logs import printable

PORTS = {"starttls": 587, "tls": 465, "none": 25}
TIMEOUT_SECONDS = 30
LONGEST_CAUSE = 200  # characters
PASSWORD_LOGINS = {"PLAIN", "LOGIN", "CRAM-MD5"}
LOGIN_ADVICE = (
    "Check the username and password. Gmail needs an app password, not the account's own. Outlook.com and "
    "Microsoft 365 have ended logins by password, so send through another provider"
)


class Refusal(NamedTuple):
    """Why a message was not sent."""

    cause: str
    final: bool = False  # the address itself was rejected, so a retry is unlikely to help


class SmtpSender:
    """Sends many messages over one connection. If connecting fails, later sends fail without trying again."""

    def __init__(self, settings: EmailSettings) -> None:
        self._settings = settings
        self._port = settings.port or PORTS[settings.security]
        self._server: smtplib.SMTP | None = None
        self._connection_failure: Refusal | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._server:
            with suppress(OSError):
                self._server.quit()
        self._close()

    def send(self, message: EmailMessage, reader: str) -> Refusal | None:
        """Address the message to one reader and send it. Returns None if the server accepted it."""
        try:
            sender, recipient = mailbox(self._settings.sender), mailbox(reader)
        except ValueError as error:
            return Refusal(str(error), final=True)
        if self._connection_failure:
            return self._connection_failure
        try:
            server = self._server or self._connect()
        except (OSError, MatchweekError) as error:
            self._close()
            self._connection_failure = Refusal(self._explain(error))
            return self._connection_failure
        message["From"], message["To"] = sender, recipient
        message.set_raw("List-Unsubscribe", f"<mailto:{quote(sender.addr_spec, safe='@')}?subject=unsubscribe>")
        try:
            server.send_message(message, sender.addr_spec, [recipient.addr_spec])
        except smtplib.SMTPRecipientsRefused as error:
            ((code, reply),) = error.recipients.values()
            if server.sock is None:  # the server also closed the connection
                self._close()
            # 530 asks for a login or for encryption, which is no fault of the address.
            return Refusal(self._explain(smtplib.SMTPResponseException(code, reply)), code >= 500 and code != 530)
        except OSError as error:
            self._close()
            return Refusal(self._explain(error))
        return None

    def _connect(self) -> smtplib.SMTP:
        settings, password = self._settings, self._settings.secret()
        if settings.username and not password:
            raise MatchweekError("there is a username but no password: set password_file or MATCHWEEK_EMAIL__PASSWORD")
        if settings.security == "tls":
            self._server = smtplib.SMTP_SSL(settings.host, self._port, timeout=TIMEOUT_SECONDS, context=_tls_context())
        else:
            self._server = smtplib.SMTP(settings.host, self._port, timeout=TIMEOUT_SECONDS)
        if settings.security == "starttls":
            self._server.starttls(context=_tls_context())
        if password:
            _log_in(self._server, settings.username or mailbox(settings.sender).addr_spec, password)
        return self._server

    def _close(self) -> None:
        if self._server:
            self._server.close()
        self._server = None

    def _explain(self, error: Exception) -> str:
        """One line for the user that names the server and the cause of the error."""
        server = f"{self._settings.host}:{self._port}"
        if isinstance(error, smtplib.SMTPAuthenticationError):
            # The server's reply is left out, because it may quote the password.
            return f"{server}: the login was refused ({error.smtp_code}). {LOGIN_ADVICE}"
        if isinstance(error, smtplib.SMTPResponseException):
            reply = error.smtp_error
            cause = f"{error.smtp_code} {reply.decode(errors='replace') if isinstance(reply, bytes) else reply}"
        elif isinstance(error, ssl.SSLCertVerificationError):
            cause = f"its certificate is not trusted ({error.verify_message})"
        elif isinstance(error, ssl.SSLError | TimeoutError | smtplib.SMTPServerDisconnected):
            cause = f'{error} (is security = "{self._settings.security}" right for this port?)'
        else:
            cause = str(error)
        return printable(f"{server}: {cause}")[:LONGEST_CAUSE]


def _tls_context() -> ssl.SSLContext:
    """A context that trusts the system's root certificates and certifi's. Without one, smtplib verifies nothing."""
    context = ssl.create_default_context()
    context.load_verify_locations(certifi.where())  # python.org's build for macOS comes with none
    return context


def _log_in(server: smtplib.SMTP, username: str, password: str) -> None:
    server.ehlo_or_helo_if_needed()
    if (offered := set(server.esmtp_features.get("auth", "").upper().split())) and not offered & PASSWORD_LOGINS:
        raise smtplib.SMTPAuthenticationError(504, "")  # SMTP's code for a way of logging in that is not offered
    if (username + password).isascii():
        server.login(username, password)
        return
    # PLAIN takes UTF-8 (RFC 4616), which smtplib's own login cannot send.
    code, reply = server.docmd("AUTH PLAIN", base64.b64encode(f"\0{username}\0{password}".encode()).decode())
    if code != 235:
        raise smtplib.SMTPAuthenticationError(code, reply)
