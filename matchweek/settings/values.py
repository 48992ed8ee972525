"""Checks and kinds of value that several tables of the settings have."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, Field, HttpUrl, SecretStr

from matchweek.decoding import decode, without_controls
from matchweek.errors import UsageError


def in_lower_case(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


def _web_address(url: str) -> str:
    HttpUrl(url)
    return url.rstrip("/")


def one_line(text: str) -> str:
    if len(text.splitlines()) > 1:
        raise ValueError("it must be one line of text")
    shown = without_controls(" ".join(text.split())).strip()
    if not shown:
        raise ValueError("it must not be blank")
    return shown


def secret_in(value: SecretStr | None, file: Path | None) -> str | None:
    """The secret given directly, or else the content of its file. None if it is missing or blank."""
    if value is not None:
        return value.get_secret_value().strip() or None
    if file is None:
        return None
    try:
        return decode(file.expanduser().read_bytes()).strip() or None
    except OSError as error:
        raise UsageError(f"cannot read the secret in {file}: {error.strerror}") from None


Url = Annotated[str, AfterValidator(_web_address)]


def table_defaults() -> Any:
    """A table's default, which is to be empty. Unlike an instance of its class, it needs no validator of its own."""
    return Field(default={}, validate_default=True)
