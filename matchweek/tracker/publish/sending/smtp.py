"""Sending messages by SMTP, with a plain explanation of each failure."""

import base64
import smtplib
import socket
import ssl
from collections.abc import Callable
from contextlib import suppress
from email.headerregistry import Address
from email.message import EmailMessage
from typing import Self
from urllib.parse import quote

import certifi

from matchweek.errors import MatchweekError
from matchweek.settings.email import EmailSettings, mailbox
from matchweek.tracker.publish.sending.refusals import Refusal, SmtpStage, enhanced_status
from matchweek.tracker.runtime.logs import printable

PORTS = {"starttls": 587, "tls": 465, "none": 25}
CONNECT_SECONDS = 30  # short, since the wrong `security` for a port shows only as silence
# How long a server may take over a command, and over acknowledging a message (RFC 5321, 4.5.3.2).
COMMAND_SECONDS, ACKNOWLEDGEMENT_SECONDS = 300, 600
# Set by judgement: a server is left alone after so many failures in a row, or so many without any reply.
MOST_FAILURES, MOST_SILENCES = 20, 3
START_MESSAGE = 354  # the reply to DATA
END_OF_MESSAGE = b".\r\n"
LONGEST_CAUSE = 200  # characters
PASSWORD_LOGINS = {"PLAIN", "LOGIN", "CRAM-MD5"}
LOGIN_ADVICE = (
    "Check the username and password. Gmail needs an app password, not the account's own. Outlook.com and "
    "Microsoft 365 have ended logins by password, so send through another provider"
)


class SmtpSender:
    """Sends messages one by one, keeping a connection for as long as the server allows.

    Once the server has failed in a way that no other message could escape, `failure` says how, and no more is tried.
    """

    def __init__(self, settings: EmailSettings) -> None:
        self._settings = settings
        self._sender = mailbox(settings.sender)
        self._port = settings.port or PORTS[settings.security]
        self._server: smtplib.SMTP | None = None
        self._failures_in_a_row: list[Refusal] = []
        self.failure: Refusal | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        if error_type:  # a message may be half sent, and the server would take QUIT for more of it
            self._close()
        else:
            self._quit()

    def send(
        self,
        message: EmailMessage,
        recipient: Address,
        unsubscribe_link: str | None = None,
        on_sent: Callable[[], None] = lambda: None,
    ) -> Refusal | None:
        """Address the message to one reader and send it. Returns None if the server accepted it.

        `on_sent` is called when all has gone but the line that ends the message, which follows at once.
        """
        if self.failure:
            return self.failure
        message["From"], message["To"] = self._sender, recipient
        by_mail = f"<mailto:{quote(self._sender.addr_spec, safe='@')}?subject=unsubscribe>"
        message.set_raw("List-Unsubscribe", f"<{unsubscribe_link}>, {by_mail}" if unsubscribe_link else by_mail)
        if unsubscribe_link:
            message.set_raw("List-Unsubscribe-Post", "List-Unsubscribe=One-Click")
        content = message.as_bytes()

        is_reused = self._server is not None
        refusal = self._transfer(content, recipient.addr_spec, on_sent)
        # Servers limit the messages of one connection, and say so at any stage, with any code or by hanging up.
        if refusal and is_reused and not refusal.blames_mailbox and refusal.stage is not SmtpStage.ACKNOWLEDGEMENT:
            refusal = self._transfer(content, recipient.addr_spec, on_sent)
        self._count(refusal)
        return refusal

    def accepts_recipient(self, address: str) -> bool:
        """Whether the server would take mail for an address. No message is sent."""
        if self.failure and self.failure.stage is SmtpStage.SENDER:
            return False
        self._quit()  # so that no limit on one connection decides the answer
        try:
            server = self._start_message()
        except (OSError, MatchweekError) as error:
            self.failure = self._refusal(error, SmtpStage.SENDER)
            return False
        try:
            _expect_success(server.rcpt(mailbox(address).addr_spec))
        except (OSError, ValueError):
            return False
        return True

    def _start_message(self, size: int | None = None) -> smtplib.SMTP:
        """Connect if need be, and name the sender. Returns the connection."""
        server = self._server or self._connect()
        _set_timeout(server, COMMAND_SECONDS)
        options = [f"SIZE={size}"] if size and server.has_extn("size") else []
        _expect_success(server.mail(self._sender.addr_spec, options))
        return server

    def _transfer(self, content: bytes, address: str, on_sent: Callable[[], None]) -> Refusal | None:
        """Make one attempt at a message. After a refusal the connection is closed."""
        stage = SmtpStage.SENDER
        try:
            server = self._start_message(len(content))
            stage = SmtpStage.RECIPIENT
            _expect_success(server.rcpt(address))
            stage = SmtpStage.MESSAGE
            _send_content(server, content)
            on_sent()
            server.send(END_OF_MESSAGE)
        except (OSError, MatchweekError) as error:
            return self._refusal(error, stage)
        try:
            _set_timeout(server, ACKNOWLEDGEMENT_SECONDS)
            _expect_success(server.getreply())
        except OSError as error:
            return self._refusal(error, SmtpStage.MESSAGE if _refusal_code(error) else SmtpStage.ACKNOWLEDGEMENT)
        return None

    def _refusal(self, error: Exception, stage: SmtpStage) -> Refusal:
        """End the connection, and return the refusal that an error amounts to."""
        code = _refusal_code(error)
        if code:
            self._quit()
        else:
            self._close()
        return Refusal(self._explain(error, stage), stage, code, enhanced_status(_reply_text(error)))

    def _count(self, refusal: Refusal | None) -> None:
        """Keep count of the failures in a row, and set `failure` when there is no point in going on."""
        if refusal is None:
            self._failures_in_a_row.clear()
        elif not refusal.blames_mailbox:
            self._failures_in_a_row.append(refusal)
            silences = sum(failure.code is None for failure in self._failures_in_a_row)
            is_hopeless = len(self._failures_in_a_row) >= MOST_FAILURES or silences >= MOST_SILENCES
            if is_hopeless or refusal.stage is SmtpStage.SENDER:
                self.failure = refusal

    def _connect(self) -> smtplib.SMTP:
        """Connect with the settings' security, log in if there is a password, and return the connection."""
        settings = self._settings
        password = self._settings.secret()
        if settings.username and not password:
            raise MatchweekError("there is a username but no password: set password_file or MATCHWEEK_EMAIL__PASSWORD")
        if settings.security == "tls":
            self._server = smtplib.SMTP_SSL(settings.host, self._port, timeout=CONNECT_SECONDS, context=_tls_context())
        else:
            self._server = smtplib.SMTP(settings.host, self._port, timeout=CONNECT_SECONDS)
        assert self._server.sock
        # Otherwise the line that ends a message waits 40 ms for the acknowledgement of the rest.
        self._server.sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        if settings.security == "starttls":
            self._server.starttls(context=_tls_context())
        self._server.ehlo_or_helo_if_needed()
        if password:
            _log_in(self._server, settings.username or self._sender.addr_spec, password)
        return self._server

    def _quit(self) -> None:
        if self._server:
            with suppress(OSError):
                _set_timeout(self._server, CONNECT_SECONDS)
                self._server.quit()
        self._close()

    def _close(self) -> None:
        if self._server:
            self._server.close()
        self._server = None

    def _explain(self, error: Exception, stage: SmtpStage) -> str:
        """One line for the user that names the server and the cause of the error."""
        server = f"{self._settings.host}:{self._port}"
        if isinstance(error, smtplib.SMTPAuthenticationError):
            # The server's reply is left out, because it may quote the password.
            return f"{server}: the login was refused ({error.smtp_code}). {LOGIN_ADVICE}"
        if isinstance(error, smtplib.SMTPResponseException):
            cause = f"{error.smtp_code} {_reply_text(error)}"
        elif isinstance(error, ssl.SSLCertVerificationError):
            cause = f"its certificate is not trusted ({error.verify_message})"
        elif stage is SmtpStage.SENDER and isinstance(
            error, ssl.SSLError | TimeoutError | smtplib.SMTPServerDisconnected
        ):
            cause = f'{error} (is security = "{self._settings.security}" right for this port?)'
        else:
            cause = str(error)
        return printable(f"{server}: {cause}")[:LONGEST_CAUSE]


def _expect_success(reply: tuple[int, bytes]) -> None:
    code, text = reply
    if not 200 <= code < 300:
        raise smtplib.SMTPResponseException(code, text)


def _refusal_code(error: Exception) -> int | None:
    """The 4xx or 5xx code of the reply behind an error, or None if there was no such reply."""
    if isinstance(error, smtplib.SMTPResponseException) and 400 <= error.smtp_code < 600:
        return error.smtp_code
    return None


def _reply_text(error: Exception) -> str:
    reply = error.smtp_error if isinstance(error, smtplib.SMTPResponseException) else ""
    return reply.decode(errors="replace") if isinstance(reply, bytes) else reply


def _set_timeout(server: smtplib.SMTP, seconds: float) -> None:
    if server.sock:
        server.sock.settimeout(seconds)


def _send_content(server: smtplib.SMTP, content: bytes) -> None:
    """Send DATA and a message, up to the line that ends it.

    smtplib's own `data` waits for the answer too, and its errors do not tell whether the server has the message.
    """
    code, text = server.docmd("DATA")
    if code != START_MESSAGE:
        raise smtplib.SMTPResponseException(code, text)
    escaped = content.replace(b"\n.", b"\n..")
    server.send(escaped.removesuffix(b"\r\n") + b"\r\n")


def _tls_context() -> ssl.SSLContext:
    """A context that trusts the system's root certificates and certifi's. Without one, smtplib verifies nothing."""
    context = ssl.create_default_context()
    context.load_verify_locations(certifi.where())  # python.org's build for macOS comes with none
    return context


def _log_in(server: smtplib.SMTP, username: str, password: str) -> None:
    """Log in with a password, which need not be ASCII."""
    offered = set(server.esmtp_features.get("auth", "").upper().split())
    if offered and not offered & PASSWORD_LOGINS:
        raise smtplib.SMTPAuthenticationError(504, "")  # SMTP's code for a way of logging in that is not offered
    if (username + password).isascii():
        server.login(username, password)
        return
    # PLAIN takes UTF-8 (RFC 4616), which smtplib's own login cannot send.
    code, reply = server.docmd("AUTH PLAIN", base64.b64encode(f"\0{username}\0{password}".encode()).decode())
    if code != 235:
        raise smtplib.SMTPAuthenticationError(code, reply)
