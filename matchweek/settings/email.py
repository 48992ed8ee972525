"""The `[email]` table, and the form of an address."""

import re
from email.headerregistry import Address
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, HttpUrl, SecretStr, model_validator

from matchweek.sections import Names, Section
from matchweek.settings.values import Url, in_lower_case, secret_in


def mailbox(text: str) -> Address:
    """Parse one email address, written as `fan@example.org` or `A Fan <fan@example.org>`."""
    form = r"(?:([^<>]*)<)?([A-Za-z0-9.!#$%&'*+/=?^_`{|}~-]+)@([\w.-]+)(?(1)>)"
    found = re.fullmatch(form, text.strip()) if text.isprintable() else None
    if not found:
        raise ValueError("it is not one email address")
    return Address((found[1] or "").strip(' "'), found[2], found[3].encode("idna").decode())


def _one_address(text: str) -> str:
    mailbox(text)
    return text


def _server_address(url: str) -> str:
    """The public address of `serve`, in ASCII. Mail programs unsubscribe in one click only by HTTPS (RFC 8058)."""
    parts = HttpUrl(url)
    if parts.query is not None or parts.fragment is not None or parts.username:
        raise ValueError('write the address of `serve` alone, as in "https://football.example.org"')
    if parts.scheme != "https" and parts.host not in ("localhost", "127.0.0.1", "[::1]"):
        raise ValueError("it must start with https://")
    return str(parts).rstrip("/")


class EmailSettings(Section):
    host: str
    port: int | None = Field(default=None, ge=1, le=65535)
    security: Annotated[Literal["starttls", "tls", "none"], BeforeValidator(in_lower_case)] = "starttls"
    sender: str
    owner: Annotated[str, AfterValidator(_one_address)] | None = None
    to: Names = Field(default=[])
    unsubscribe_url: Annotated[Url, AfterValidator(_server_address)] | None = None
    username: str | None = None
    password: SecretStr | None = None
    password_file: Path | None = None
    in_replays: bool = False

    def secret(self) -> str | None:
        return secret_in(self.password, self.password_file)

    @model_validator(mode="after")
    def _can_send_safely(self) -> Self:
        try:
            mailbox(self.sender)
        except ValueError:
            raise ValueError("sender is not one email address") from None
        if not re.fullmatch(r"[\w-]{1,63}(\.[\w-]{1,63})*\.?|[\da-fA-F]*(:[\da-fA-F.]*){2,}", self.host):
            raise ValueError("host takes a name or an address alone, without a scheme or a port")
        local = re.fullmatch(r"localhost|127(\.\d+){3}|::1", self.host)
        if self.security == "none" and (self.password or self.password_file) and not local:
            raise ValueError('security = "none" would send the password unencrypted; use "starttls" or "tls"')
        return self
