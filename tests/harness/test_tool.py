import json
import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness import editor
from harness.clock import Clock
from harness.errors import SandboxError
from harness.events import Attempt, Call, Change
from harness.sandbox import Limits, SandboxSpec, sandbox
from harness.task import Task
from harness.tool import Budget, Tool
from harness.tree import File, Tree
from tests.support import BROKEN, FIXED, edited, toy
from tests.support.processes import running, until


@pytest.fixture
def make(default_kind):
    with ExitStack() as stack:

        def tool(files=None, spec=None, **budget):
            limits = Budget(**budget)
            task = Task(id="t", family="f", issue="i", repo=edited(toy().repo, files or {}))
            made = Tool(task, limits, spec or SandboxSpec(kind=default_kind), Clock(limits.seconds))
            made.do = lambda action, **arguments: made.call({"action": action, **arguments})
            return stack.enter_context(closing(made))

        yield tool


def test_edits_reach_commands_and_what_commands_do_reaches_reads(make):
    tool = make()
    assert tool.do("list").output == "calc.py\ntests/test_calc.py"
    assert tool.do("edit", path="calc.py", old="a - b", new="a + b").ok
    assert (
        tool.do("run", command="python -c 'import calc; print(calc.add(2, 3))' | tee out").output
        == "5\n[exit code 0]"
    )
    assert tool.do("read", path="/repo/out").output == "5\n"
    assert [type(event) for event in tool.events] == [Call, Call, Change, Call, Change, Call]


def test_an_edit_of_the_same_size_in_the_same_second_takes_effect(make):
    tool = make({"tests/test_sum.py": "from calc import add\ndef test_sum(): assert add(2, 3) == 5\n"})
    assert tool.do("run", command="env -u PYTHONDONTWRITEBYTECODE pytest -q").output.endswith("[exit code 1]")
    tool.do("edit", path="calc.py", old="-", new="+")
    assert tool.do("run", command="env -u PYTHONDONTWRITEBYTECODE pytest -q").output.endswith("[exit code 0]")


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.rstrip().encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("latin-1"),
        lambda text: text.replace("\n", "\r\n", 1).encode(),
    ],
    ids=["crlf", "no last newline", "bom", "latin-1", "mixed ends"],
)
def test_edit_matches_what_read_showed_and_leaves_other_bytes_alone(make, saved):
    tool = make({"calc.py": saved("# café\n" + BROKEN)})
    shown = tool.do("read", path="calc.py").output
    assert shown.rstrip() == "# café\n" + BROKEN.rstrip()
    assert tool.do("edit", path="calc.py", old=BROKEN.rstrip(), new=FIXED.rstrip()).ok
    assert tool.do("edit", path="calc.py", old="# café", new="# thé").ok
    assert tool.tree["calc.py"].data == saved("# thé\n" + FIXED)


@given(
    st.lists(st.sampled_from(["a", "é", "\n", "\r\n", " "])), st.lists(st.sampled_from(["b", "\n", "\r\n"]))
)
def test_an_edit_changes_only_its_match(before, after):
    head, tail = "".join(before), "".join(after)
    tree = editor.edit(Tree.of({"f": f"{head}OLD{tail}"}), "f", "OLD", "NEW")
    assert tree["f"].data == f"{head}NEW{tail}".encode()


def test_writing_keeps_the_mode_and_the_declared_encoding(make):
    tool = make({"run.sh": File(b"old", "exec"), "link": File(b"run.sh", "link")})
    tool.do("write", path="link", content="new")
    tool.do("write", path="old.py", content="# coding: latin-1\nx = 'é'\n")
    assert tool.tree["run.sh"] == File(b"new", "exec")
    assert tool.tree["old.py"].data.endswith(b"'\xe9'\n")


def test_a_long_file_is_read_in_parts(make):
    lines = [f"line {number} {'x' * 90}\n" for number in range(1, 1001)]
    tool = make({"long": "".join(lines)})
    assert tool.do("read", path="long", offset=3, limit=2).output == lines[2] + lines[3]
    first, _, hint = tool.do("read", path="long").output.rpartition("\n[")
    rest = tool.do("read", path="long", offset=int(hint.rpartition("=")[2][:-1])).output
    assert first + rest == "".join(lines)


def test_a_large_repo_is_listed_by_folder(make):
    tool = make({f"data/{number}": "" for number in range(2000)})
    assert tool.do("list").output == "calc.py\ndata/ (2000 files)\ntests/ (1 files)"
    assert tool.do("list", path="data/").output.endswith("[... 1500 more]")


@pytest.mark.parametrize("action", ["list", "read", "write", "edit"])
def test_no_path_reaches_the_host(make, tmp_path, action):
    secret = tmp_path / "secret"
    secret.write_text("marker")
    tool = make()
    tool.do("run", command=f"ln -s {secret} out; ln -s {tmp_path} folder")
    for path in (
        str(secret),
        "../" * 9 + str(secret),
        f"/repo/../{secret}",
        "tests/../../x",
        "out",
        "folder/secret",
    ):
        assert "marker" not in tool.do(action, path=path, content="lost", old="marker", new="lost").output
    assert secret.read_text() == "marker"
    assert os.listdir(tmp_path) == ["secret"]
    assert any("out" in note and "leads out" in note for note in tool.notes)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("{not json", "not a JSON object"),
        ({}, "`action` is missing"),
        ({"action": "delete"}, "'list', 'read'"),
        ({"action": "read"}, "needs `path`"),
        ({"action": "read", "path": 5}, "`path`"),
        ({"action": "read", "path": "nope"}, "no such file"),
        ({"action": "read", "path": "tests"}, "is a folder"),
        ({"action": "read", "path": "calc.py", "offset": 99}, "only 2 lines"),
        ({"action": "write", "path": "calc.py/x", "content": ""}, "is a file"),
        ({"action": "write", "path": ".git/config", "content": ""}, "version control"),
        ({"action": "edit", "path": "calc.py", "old": "a", "new": ""}, "more than once"),
        ({"action": "edit", "path": "calc.py", "old": "zzz", "new": ""}, "not found"),
        ({"action": "run", "command": "a\0b"}, "NUL"),
        ({"action": "run", "command": "x" * 200_000}, "at most"),
    ],
)
def test_a_bad_call_counts_names_its_cause_and_locks_nothing(make, arguments, cause):
    tool = make()
    ok, output = tool.call(arguments)
    assert (ok, tool.calls) == (False, 1)
    assert cause in output
    assert tool.do("list").ok


anything = st.recursive(
    st.none()
    | st.integers()
    | st.floats()
    | st.text(st.characters(), max_size=5)
    | st.sampled_from(["calc.py", "a", "\ud800"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=2), inner, max_size=2),
    max_leaves=3,
)


@given(
    st.sampled_from(["list", "read", "write", "edit", 1]),
    st.dictionaries(st.sampled_from(["path", "offset", "limit", "content", "old", "new"]), anything),
)
def test_any_arguments_give_an_answer_and_a_record_that_can_be_saved(action, arguments):
    tool = Tool(toy().task, Budget(), SandboxSpec(kind="bubblewrap"), Clock(600))
    tool.call({"action": action, **arguments})
    saved = Attempt(events=tuple(tool.events), stop="finished", tree="").model_dump_json()
    assert json.loads(saved)["events"][0]["kind"] == "call"
    assert Attempt.model_validate_json(saved).final(toy().repo) == tool.tree


def test_parallel_calls_cannot_pass_the_budget(make):
    tool = make()
    with ThreadPoolExecutor(20) as pool:
        results = list(pool.map(lambda n: tool.do("write", path=f"f{n}", content=""), range(100)))
    assert (sum(result.ok for result in results), len(tool.tree), tool.stop) == (40, 42, "calls")


def test_a_command_ends_with_the_working_time_and_its_changes_are_kept(make):
    tool = make(seconds=2)
    with tool.clock.paused():
        assert "time limit" in tool.do("run", command="touch made; sleep 999").output
    assert not tool.do("list").ok
    assert (tool.stop, "made" in tool.tree) == ("time", True)


def test_a_task_with_a_src_layout_is_importable(default_kind):
    task = toy(repo={"src/pkg/__init__.py": "X = 7"}).task
    with closing(Tool(task, Budget(), SandboxSpec(kind=default_kind), Clock(600))) as tool:
        assert tool.call(
            {"action": "run", "command": "python -c 'import pkg; print(pkg.X)'"}
        ).output.startswith("7")


def test_an_agent_that_ends_its_sandbox_keeps_its_tree_and_goes_on(make, kind):
    tool = make(spec=SandboxSpec(kind=kind))
    tool.do("write", path="calc.py", content=FIXED)
    starve = "import resource as r; r.prlimit(1, r.RLIMIT_NOFILE, (0, 0))"
    assert "the shell was lost" in tool.do("run", command=f"rm calc.py; python -c '{starve}'").output
    assert tool.do("run", command="cat calc.py").output.startswith(FIXED)
    assert tool.failure is None


def test_an_oversized_tree_leaves_the_last_one_standing(make):
    tool = make()
    assert "too large" in tool.do("run", command="truncate -s 100M log").output
    tool.do("write", path="calc.py", content=FIXED)
    assert tool.do("run", command="cat calc.py").output.startswith(FIXED)
    assert (set(tool.tree), tool.failure) == ({"calc.py", "tests/test_calc.py"}, None)


def test_a_sandbox_that_is_killed_from_outside_voids_the_attempt_and_starts_again(make, bubblewrap):
    spec = SandboxSpec(kind=bubblewrap, limits=Limits(inodes=(tag := 10**7 + os.getpid())))
    tool = make(spec=spec)
    tool.do("run", command="true")
    for pid in running(f'"inodes": {tag}'):
        with suppress(ProcessLookupError):
            os.kill(pid, 9)
    until(lambda: not running(f'"inodes": {tag}'))
    with pytest.raises(SandboxError):
        tool.do("run", command="true")
    assert tool.failure
    with sandbox(spec).open() as box:
        assert box.run(Tree(), "echo again", 60).output == "again\n"
