"""The mail server of a replay, which can be taken down or made slow."""

import asyncio
import email
import socket
from typing import NamedTuple

from aiosmtpd.controller import Controller

from tests.unattended.forking import MAIL_PATIENCE_SECONDS

SLOW, TOO_SLOW = 0.2 * MAIL_PATIENCE_SECONDS, 5 * MAIL_PATIENCE_SECONDS
# The seconds that each form of slowness takes to accept a recipient, and to acknowledge a message that it has kept.
DELAYS = {"late answers": (SLOW, SLOW), "no answer to a recipient": (TOO_SLOW, 0), "no acknowledgement": (0, TOO_SLOW)}


class Received(NamedTuple):
    reader: str
    message_id: str


class MailServer:
    def __init__(self, port=0):
        with socket.create_server(("127.0.0.1", port)) as probe:
            self.port = probe.getsockname()[1]
        self.received = []
        self.on_message = lambda: None  # called once a message is kept, before its sender is told so
        self.slowness = None  # a fault, in one of the forms in DELAYS
        self._controller = None

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.set_running(False)

    def set_running(self, running):
        if running and not self._controller:
            self._controller = Controller(
                self, "127.0.0.1", self.port, server_hostname="mail.example", ready_timeout=60
            )
            self._controller.start()
        elif self._controller and not running:
            self._controller.stop()
            self._controller = None

    async def handle_RCPT(self, server, session, envelope, address, options):
        if self.slowness:
            self.slowness.hits += 1
            await asyncio.sleep(DELAYS[self.slowness.how][0])
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        message_id = email.message_from_bytes(envelope.content)["Message-ID"].strip()
        self.received += [Received(reader, message_id) for reader in envelope.rcpt_tos]
        self.on_message()
        if self.slowness:
            await asyncio.sleep(DELAYS[self.slowness.how][1])
        return "250 OK"
