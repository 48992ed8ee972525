"""A fingerprint changes with code and data, and not with the prose about them."""

import ast
import io
import tokenize
import tomllib

import pytest

from matchweek.fingerprints import PACKAGE, fingerprint_of, without_prose

CODE = 'def gain(margin):\n    sql = """a\n\n# b"""\n    return 16 * margin, "#1", sql\n'
FILES = {"elo.py": CODE, "cups/__init__.py": "", "data/k.toml": 'k = 16\nname = "#1"\n', "data/clubs.csv": "# a\n"}


@pytest.fixture
def fingerprint(tmp_path_factory):
    def of(changes):
        root = tmp_path_factory.mktemp("package")
        for name, text in (FILES | changes).items():
            (root / "ratings" / name).parent.mkdir(parents=True, exist_ok=True)
            (root / "ratings" / name).write_text(text)
        return fingerprint_of("ratings", root=root)

    return of


@pytest.mark.parametrize(
    "changes",
    [
        {"elo.py": f'# It\'s new.\n"""Elo."""\n\n{CODE}\n# The end'},
        {"elo.py": CODE.replace("):\n", '):  # why\n    """The "gain".\n\n    More.\n    """\n\n    # how\n')},
        {"data/k.toml": '# Fitted.\nk = 16  # points\n\nname = "#1"\n'},
        {"__pycache__/elo.cpython-311.pyc": "compiled", ".elo.py.swp": "an editor's"},
    ],
)
def test_prose_and_caches_change_nothing(fingerprint, changes):
    assert fingerprint(changes) == fingerprint({})


@pytest.mark.parametrize(
    "changes",
    [
        {"elo.py": CODE.replace("16", "17")},
        {"elo.py": CODE.replace("#1", "#2")},
        {"elo.py": CODE.replace("# b", "# c")},
        {"elo.py": CODE.replace("\n\n", "\n")},
        {"elo.py": CODE.replace("    return", "return")},
        {"cups/__init__.py": "K = 1\n"},
        {"cups/empty.py": ""},
        {"data/k.toml": 'k = 16\nname = "#2"\n'},
        {"data/clubs.csv": "# b\n"},
    ],
)
def test_any_change_to_code_or_data_counts(fingerprint, changes):
    assert fingerprint(changes) != fingerprint({})


def tokens(source, skipped_lines=()):
    layout = (tokenize.NL, tokenize.NEWLINE, tokenize.INDENT, tokenize.DEDENT, tokenize.ENDMARKER)
    found = tokenize.generate_tokens(io.StringIO(source).readline)
    return [each for each in found if each.type not in layout and each.start[0] not in skipped_lines]


@pytest.mark.slow
def test_exactly_the_prose_that_python_finds_is_dropped_from_every_file_of_the_package():
    for file in PACKAGE.rglob("*.py"):
        source = file.read_text(encoding="utf-8")
        documented = (ast.Module, ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef)
        nodes = [node for node in ast.walk(ast.parse(source)) if isinstance(node, documented)]
        docstrings = {node.body[0].lineno for node in nodes if ast.get_docstring(node)}
        code = [(each.string, each.start[1]) for each in tokens(source, docstrings) if each.type != tokenize.COMMENT]
        assert [(each.string, each.start[1]) for each in tokens(without_prose(source))] == code, file
    for file in PACKAGE.rglob("*.toml"):
        source = file.read_text(encoding="utf-8")
        assert tomllib.loads(without_prose(source)) == tomllib.loads(source), file
