"""Whatever is submitted, the tree that is tested holds the task's own tests and no added hook."""

from hypothesis import given
from hypothesis import strategies as st

from harness.tree import File
from sealer.grading.protected import protected
from sealer.grading.rubric import Rubric
from tests.support import toy

SOURCE = toy(repo={"tests/conftest.py": "", "tests/data/sums.txt": "5"})
FILES = ("tests/test_calc.py", "tests/test_hidden.py")
RUBRIC = Rubric(
    files=FILES,
    config="",
    required={},
    hidden=frozenset(),
    constraints=frozenset(),
    protected=protected(SOURCE, FILES),
    root_cause=(),
)
NAMES = [
    "tests",
    "data",
    "test_hidden.py",
    "test_calc.py",
    "conftest.py",
    "sums.txt",
    "calc.py",
    "a.pth",
    "lib",
]
PATHS = st.lists(st.sampled_from(NAMES), min_size=1, max_size=3).map("/".join)
ENTRIES = st.sampled_from(
    [None, File(b"mine"), File(b"mine", "exec"), File(b"lib", "link"), File(b"..", "link")]
)


@given(st.lists(st.tuples(PATHS, ENTRIES), max_size=6))
def test_any_submission_is_assembled_with_the_tasks_tests_and_the_rest_of_its_own_files(steps):
    submitted = SOURCE.repo
    for path, entry in steps:
        submitted = submitted.changed({path: entry})
    tree, _ = RUBRIC.assemble(SOURCE, submitted)
    assert tree.under("tests") == SOURCE.repo.changed(SOURCE.hidden).under("tests")
    own = {path: file for path, file in submitted.items() if path.partition("/")[0] != "tests"}
    for path, file in own.items():
        if path.endswith(("conftest.py", ".pth")):
            assert path not in tree
        elif file.mode != "link":
            assert tree[path] == file
