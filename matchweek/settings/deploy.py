"""The `[deploy]` table."""

import re
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field, SecretStr

from matchweek.sections import Section


def _repository(secret: SecretStr) -> SecretStr:
    text = secret.get_secret_value().strip()
    if not text or not text.isprintable() or text.startswith("-"):
        raise ValueError('write a repository\'s address or path, such as "git@example.org:me/site.git"')
    return SecretStr(text)


def _branch(name: str) -> str:
    if not re.fullmatch(r"\w[\w-]*([./]\w[\w-]*)*", name) or name.endswith(".lock") or name.startswith("refs/"):
        raise ValueError('write a branch\'s name, such as "gh-pages"')
    return name


def _arguments(value: object) -> object:
    if not isinstance(value, list) or not value or not str(value[0]).strip() or any("\0" in str(arg) for arg in value):
        raise ValueError('no shell runs it, so list the program and each argument, as in ["rclone", "sync", "{site}"]')
    return value


class DeploySettings(Section):
    """Where the site goes after each rendering that changed it."""

    git: Annotated[SecretStr, AfterValidator(_repository)] | None = None  # the address may hold a token
    branch: Annotated[str, AfterValidator(_branch)] = "gh-pages"
    command: Annotated[list[str], BeforeValidator(_arguments)] | None = None
    timeout_seconds: int = Field(default=600, ge=1, le=3600)
    in_replays: bool = False
