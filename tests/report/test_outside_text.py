"""Text stays text in CSV and Markdown."""

import html

import numpy as np
import pytest
from markdown_it import MarkdownIt

from matchweek.report.messages.markdown import escaped
from matchweek.rows import Rows
from matchweek.tracker.query.array_rows import ArrayRows, floats_or_missing


@pytest.mark.parametrize("text", ["1:1", "10:0", "2-1", "2–1", "2011/12", "=1+1", "@home"])
def test_text_that_a_spreadsheet_would_misread_has_an_apostrophe_in_csv_alone(text):
    rows = Rows(("text", "goals"), [(text, -1), (None, 0.5)])
    assert rows.to_csv() == f"text,goals\n'{text},-1\n,0.5\n" and f'"{text}"' in rows.to_json()


@pytest.mark.parametrize("text", ["1860 Munich", "2025-08-15", "1:1 (12%)", "england-1"])
def test_other_text_is_written_as_it_is(text):
    assert Rows(("text",), [(text,)]).to_csv() == f"text\n{text}\n"


@pytest.mark.parametrize(
    "text",
    [
        *("1. FC Köln", "2) Two", "# One #", "- a", "+ a", "> a", "---", "*a* _b_ `c` ~~d~~", "a\\*", "a|b"),
        *("<script>alert(1)</script>", "![a](b)", "[a]: b", "&amp; &#42;", "<https://example.org>", "<1%"),
    ],
)
def test_text_stays_text_in_markdown(text):
    rendered = MarkdownIt().enable("strikethrough").render(escaped(text))
    assert rendered == f"<p>{html.escape(text, quote=False)}</p>\n"


def test_ordinary_text_is_not_escaped_in_markdown():
    for text in ("Brighton & Hove won 2–1 (aet) in 2025. They are <1%.", ">99%", "St. Pauli"):
        assert escaped(text) == text


def test_cells_that_are_equal_but_of_two_types_keep_their_own_forms_in_csv():
    assert Rows(("cell",), [(1,), (True,), (1.0,)]).to_csv() == "cell\n1\ntrue\n1.0\n"


def test_rows_that_are_held_as_arrays_give_the_same_csv_as_tuples():
    held = ArrayRows([np.array(["=1", None, "=1"], object), floats_or_missing(np.array([0.5, np.nan, 2.0]))])
    expected = "text,odds\n'=1,0.5\n,\n'=1,2.0\n"
    assert Rows(("text", "odds"), held).to_csv() == Rows(("text", "odds"), list(held)).to_csv() == expected
