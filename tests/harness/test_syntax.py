"""Which functions a change touches."""

import pytest

from harness.syntax import MAX_SOURCE_BYTES, changed_functions, looks_like_test, parse_python
from harness.tree import File, Tree

SOURCE = """\
LIMIT = 1
def outer():
    def inner(): return 2
class Box:
    @property
    def size(self): return 3
    @size.setter
    def size(self, value): return 4
if LIMIT:
    pass
else:
    async def fallback(): return 5
"""


@pytest.mark.parametrize(
    ("old", "new", "changed"),
    [
        ("1", "10", ["<module>"]),
        ("2", "20", ["outer"]),
        ("3", "30", ["Box.size"]),
        ("4", "40", ["Box.size"]),
        ("5", "50", ["fallback"]),
        ("def outer", "def renamed", ["outer", "renamed"]),
        ("return 2", "return (2)  # the same", []),
        ("\n", "\r\n", []),
    ],
)
def test_a_change_is_laid_to_the_function_that_holds_it(old, new, changed):
    before, after = Tree.of({"m.py": SOURCE}), Tree.of({"m.py": SOURCE.replace(old, new)})
    assert changed_functions(before, after) == [f"m.py::{name}" for name in changed]


def test_a_file_that_is_not_python_counts_as_a_whole():
    assert changed_functions(Tree.of({"a.json": "1"}), Tree.of({"a.json": "2"})) == ["a.json::<module>"]


@pytest.mark.parametrize(
    "data",
    [b"def (", b"\0", b"\xff", b"(" * 9000, b"1" + b"+1" * 9000, b"#" * (MAX_SOURCE_BYTES + 1)],
    ids=["invalid", "NUL", "not text", "deep", "long chain", "large"],
)
def test_source_that_cannot_be_walked_is_none(data):
    assert parse_python(File(data)) is None


def test_tests_are_told_by_their_names():
    assert all(map(looks_like_test, ["tests/data.csv", "pkg/test_x.py", "x_test.py", "a/conftest.py"]))
    assert not any(map(looks_like_test, ["contest.py", "latest/x.py", "pkg/testing.py", "attest_x.py"]))
