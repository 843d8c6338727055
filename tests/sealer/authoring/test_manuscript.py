"""Reading a model's reply as a task, and telling a near-copy."""

import itertools
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.errors import InputError
from harness.tree import Tree
from sealer.authoring.likeness import NEAR_COPY, Outline
from sealer.authoring.manuscript import Manuscript
from sealer.source import SHIPPED, load_task
from tests.sealer.authoring.manuscripts import ADD, text_of


def read(*replies):
    manuscript = Manuscript()
    assert [manuscript.take(reply) for reply in replies] == [[]] * len(replies)
    return manuscript.source("diagnosis", "openai/writer")


@pytest.mark.parametrize(
    "reply",
    [
        text_of(ADD).replace("\n", "\r\n"),
        text_of({p: t if p.endswith(".md") else f"```python\n{t}```\n\n" for p, t in ADD.items()}),
        text_of(ADD).replace("=== FILE", "=== file:"),
        text_of(ADD).partition("=== END")[0],
    ],
    ids=["crlf", "fenced", "colon", "no end"],
)
def test_a_models_habits_give_the_same_task(reply):
    assert read(reply).digest == read(text_of(ADD)).digest


def test_a_later_reply_replaces_and_deletes_files():
    source = read(text_of(ADD), "=== DELETE fixes/wrong-abs ===\n=== FILE issue.md ===\nNew.")
    assert (source.issue, list(source.fixes)) == ("New.", ["reference"])


def test_the_file_that_was_cut_off_is_asked_for_again():
    manuscript = Manuscript()
    (problem,) = manuscript.take(text_of(ADD).partition("abs(b)")[0], cut_off=True)
    assert "from the start of fixes/wrong-abs/calc.py" in problem
    assert list(manuscript.source("x", "y").fixes) == ["reference"]


@pytest.mark.parametrize("line", ['ignore = ["tests"]', 'source = "x"', 'author = "x"', "timeout = 3600"])
def test_a_model_cannot_set_what_would_sway_the_validator(line):
    with pytest.raises(InputError, match="unknown key"):
        read(text_of(ADD | {"task.toml": f'id = "add"\n{line}\n'}))


PARTS = st.sampled_from(["repo", "hidden", "fixes", "reference", "..", ".", "", ".git", "a", "calc.py", "\0"])


@given(st.lists(st.lists(PARTS, min_size=1, max_size=4).map("/".join), max_size=4), st.text())
def test_any_reply_gives_a_task_with_safe_paths_or_a_finding(paths, text):
    manuscript = Manuscript()
    manuscript.take(text_of(ADD | dict.fromkeys(paths, text + "\n")))
    try:
        source = manuscript.source("diagnosis", "openai/writer")
    except InputError as error:
        assert "both a file and a folder" in str(error)
    else:
        for path in (*source.repo, *source.hidden, *source.fixed()):
            assert not {"..", "", ".git"} & set(path.split("/"))


def test_a_task_that_is_renamed_moved_and_reworded_is_a_near_copy():
    source = load_task(SHIPPED / "fix6-v1/invoice-totals")
    files = {
        path.replace("invoicing", "billing"): re.sub(rb"(?i)line|vat|discount", rb"\g<0>x", file.data)
        for path, file in source.fixed().items()
    }
    copy = Outline.of("Something else entirely.", Tree.of(files | {"more.py": "def f(x):\n    return x\n"}))
    assert copy.likeness(Outline.of(source.issue, source.repo)) >= NEAR_COPY


def test_no_shipped_task_is_a_near_copy_of_another():
    issues = list(SHIPPED.glob("*/*/issue.md"))
    outlines = [Outline.of(issue.read_text(), Tree.read(issue.parent / "repo")) for issue in issues]
    assert max(a.likeness(b) for a, b in itertools.combinations(outlines, 2)) < NEAR_COPY / 2
