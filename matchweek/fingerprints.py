"""Hashes of the package's own code and data, which tell whether something stored was made by today's version."""

import hashlib
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).parent

# Every query takes a fingerprint, and `ast` or `tokenize` would add a twentieth to its time. A test holds these
# patterns to what those two find in every file of the package.
_LONG_STRING = r'''"""(?:[^"\\]+|\\.|"(?!""))*+"""''' + r"""|'''(?:[^'\\]+|\\.|'(?!''))*+'''"""
_SHORT_STRING = r""""(?:[^"\\\n]+|\\.)*+"|'(?:[^'\\\n]+|\\.)*+'"""
_COMMENT = r"[ ]*\#[^\n]*"
_LINE_ENDS = rf"(?:(?:{_COMMENT}|[ ]*)\n)++"  # with any comments and blank lines
_DOCSTRING = rf"[ ]*r?(?:{_LONG_STRING}){_LINE_ENDS}"
_PIECE = re.compile(
    rf"""(?P<start>\A(?:{_LINE_ENDS})?(?:{_DOCSTRING})?)
       | (?P<block>:{_LINE_ENDS}{_DOCSTRING})
       | (?P<string>{_LONG_STRING}|{_SHORT_STRING})
       | (?P<end>{_LINE_ENDS})
       | (?P<code>[^"'\#:\n]*[^"'\#:\n ])""",
    re.VERBOSE | re.DOTALL,
)
_REPLACEMENTS: dict[str | None, str] = {"start": "", "block": ":\n", "end": "\n"}


def without_prose(source: str) -> str:
    """Python or TOML text without its comments, docstrings and blank lines."""
    return _PIECE.sub(lambda piece: _REPLACEMENTS.get(piece.lastgroup, piece[0]), source + "\n")


def _files(path: Path) -> Iterator[Path]:
    if not path.is_dir():
        yield path
        return
    for child in sorted(path.iterdir()):
        if child.name != "__pycache__" and not child.name.startswith("."):
            yield from _files(child)


@cache
def fingerprint_of(*paths: str, root: Path = PACKAGE) -> str:
    """A hash of files and whole folders, named from the package's root, such as "ratings" or "football/odds.py".

    It covers every file's name and content, in subfolders too, except the comments and docstrings of Python and TOML.
    """
    digest = hashlib.sha256()
    for file in (file for path in paths for file in _files(root / path)):
        is_source = file.suffix in (".py", ".toml")
        content = without_prose(file.read_text(encoding="utf-8")).encode() if is_source else file.read_bytes()
        digest.update(f"{file.relative_to(root).as_posix()} {len(content)}\n".encode() + content)
    return digest.hexdigest()[:16]
