"""Outside text is inert in Markdown and CSV, and a displayed diff is a true one."""

import re

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from harness import patches
from harness.console import plain
from harness.tree import File, Tree
from runner.report.diffs import MAX_CHARACTERS, display_diff, edit_diff
from runner.report.exports import spreadsheet_text
from runner.report.markdown import escape

PIECES = [
    *"\\`*_[]()<>|&~$#@!\n\r\t\x1b a1",
    "**",
    "&lt;",
    "<b>",
    "](x)",
    "http://x.y",
    "www.x.y",
    "@me",
    "```",
]


@given(st.lists(st.sampled_from(PIECES)).map("".join))
@example("a_b _c_ <img src=x> a\\|b")
def test_markdown_renders_any_text_as_itself_in_a_table(text):
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    tokens = parser.parse(f"| a | b |\n|---|---|\n| {escape(text)} | end |\n")
    *_, cell, end = [token for token in tokens if token.type == "inline"]
    assert end.content == "end"
    assert {child.type for child in cell.children} <= {"text"}
    shown = "".join(child.content for child in cell.children)
    assert shown.replace("\u200b", "") == " ".join(plain(text).split())
    assert not re.search(r"@[a-z]|#\d", shown)


def test_markdown_makes_no_link_of_an_address_and_leaves_a_version_alone():
    assert escape("https://a.b www.a.b fix6-v1@1") == r"https\://a.b www\.a.b fix6-v1@1"


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@SUM(A1)", " =1", "\t=1", "\n=1", "＝1"])
def test_a_formula_becomes_text(text):
    assert spreadsheet_text(text) == f"'{text}"


LINES = st.lists(
    st.sampled_from(["a\n", "b\n", "c\n", "d\n", "\n", "é\n", "e"]), min_size=1, max_size=40
).map("".join)


@given(LINES, LINES, st.integers(0, 9), st.integers(0, 9))
def test_a_displayed_diff_turns_the_old_file_into_the_new(old, new, before, after):
    head, tail = (
        "".join(f"{word} {n}\n" for n in range(count)) for word, count in (("h", before), ("t", after))
    )
    first, second = (Tree.of({"f.py": head + text + tail}) for text in (old, new))
    assert patches.apply(first, display_diff(first, second).encode()) == second


def test_a_diff_numbers_its_lines_from_the_top_of_the_file():
    lines = [f"{number}\n" for number in range(1, 10_001)]
    old, new = (Tree.of({"f": "".join(text)}) for text in (lines, [*lines[:4999], "x\n", *lines[5000:]]))
    assert display_diff(old, new).splitlines()[2:7] == [
        "@@ -4997,7 +4997,7 @@",
        " 4997",
        " 4998",
        " 4999",
        "-5000",
    ]


def test_an_edit_shows_only_the_lines_that_it_changes():
    assert edit_diff("a\nb\nc", "a\nB\nc") == " a\n-b\n+B\n c\n"
    middle = "".join(f"{number}\n" for number in range(7))
    assert edit_diff(f"@@\n{middle}y", f"x\n{middle}z") == "-@@\n+x\n 0\n 1\n 2\n@@\n 4\n 5\n 6\n-y\n+z\n"


def test_a_diff_names_what_it_cannot_show():
    old = Tree.of({"run.sh": "x\n"})
    new = old.changed(
        {"run.sh": File(b"x\n", "exec"), "a.bin": File(b"\0\1"), "z": File(b"line\n" * 100_000)}
    )
    shown = display_diff(old, new)
    assert "Mode: file -> exec" in shown and "Binary: 0 -> 2 bytes" in shown
    assert "Cut short" in shown and len(shown) < MAX_CHARACTERS + 200
