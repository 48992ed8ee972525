"""Files that are made only as the site is written, and if possible only when what they show has changed."""

import hashlib
from collections.abc import Callable
from contextvars import copy_context
from functools import partial
from typing import NamedTuple

from matchweek.language import current_language


class Deferred(NamedTuple):
    """A file that need not be made if the site has it, made from the same inputs by the same code."""

    inputs: str | None  # a hash, or None for a file that is made every time
    make: Callable[[], str | bytes]


SiteFile = str | bytes | Deferred


def deferred(make: Callable[[], str | bytes], *inputs: object) -> Deferred:
    """Return a file that `make` will give, in the language being written.

    `inputs` must have all else that it depends on, as bytes or as values whose `repr` shows them in full.
    """
    language = current_language()
    digest = hashlib.sha256(f"{language.code} {language.digest}".encode())
    for value in inputs:
        written = value if isinstance(value, bytes) else repr(value).encode()
        digest.update(b"%d:" % len(written))
        digest.update(written)
    return made_later(make)._replace(inputs=digest.hexdigest())


def made_later(make: Callable[[], str | bytes]) -> Deferred:
    """Return a file that `make` will give whenever the site is written, in the language being written now."""
    return Deferred(None, partial(copy_context().run, make))


def content_of(file: SiteFile) -> bytes:
    """Return a file's bytes, making it if it is deferred."""
    content = file.make() if isinstance(file, Deferred) else file
    return content.encode() if isinstance(content, str) else content
