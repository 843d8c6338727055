"""Importing rows in HumanEvalFix's format. The rows are this project's own."""

import json

import pytest

from harness.errors import InputError
from harness.tree import Tree
from sealer.formats.humanevalfix import import_humanevalfix
from sealer.grading.grade import grade
from sealer.source import load_set
from sealer.validate import sandbox_for, validate


def checks(*lines):
    return "def check(clip):\n" + "".join(f"    {line}\n" for line in lines) + "\ncheck(clip)"


ROW = {
    "task_id": "Python/7",
    "entry_point": "clip",
    "prompt": '\n\ndef clip(x):\n    """x, but at most 9\u2028(é)."""\n',
    "canonical_solution": "    return x if x < 9 else 9\n",
    "buggy_solution": "    return x\n",
    "example_test": checks("assert clip(1) == 1"),
    "test": checks("assert clip(2) == 2", "assert abs(clip(50) - 9) < 0.1"),
    "bug_type": "missing logic",
    "failure_symptoms": "incorrect output",
    "unknown": 1,
}


@pytest.fixture
def run(tmp_path):
    def imported(*rows, out="out", text=None):
        file = tmp_path / "rows.jsonl"
        file.write_bytes(text or "".join(json.dumps(row) + "\n" for row in rows).encode())
        return import_humanevalfix(file, tmp_path / out)

    return imported


def test_a_row_becomes_a_valid_task_with_a_generated_wrong_fix(run, tmp_path):
    run(ROW)
    taskset = load_set(tmp_path / "out")
    source, spec = taskset.source("python-7"), sandbox_for(taskset.settings)
    assert (source.settings.family, source.settings.source) == ("missing-logic", "HumanEvalFix Python/7")
    assert (sorted(source.repo), source.named("wrong")) == (
        ["solution.py", "tests/test_examples.py"],
        ["wrong-generated-1"],
    )
    report = validate(spec, source)
    assert (report.problems, report.warnings) == ((), ())
    cheat = Tree.of({"solution.py": "clip = lambda x: x\nabs = lambda x: 0\n"})
    assert grade(spec, source, report.rubric, source.repo.changed(cheat)).verdict.status == "failed"


@pytest.mark.parametrize(
    "example", ["", None, ROW["test"], checks("assert clip(1) == 5"), "    return 9\n" + ROW["example_test"]]
)
def test_examples_that_are_absent_wrong_or_the_hidden_test_itself_are_left_out(run, tmp_path, example):
    assert run(ROW | {"example_test": example})[0].status == "imported"
    assert list(load_set(tmp_path / "out").sources[0].repo) == ["solution.py"]


@pytest.mark.slow
def test_a_bug_that_hangs_and_a_test_that_uses_chance_import(run):
    chance = checks("assert random.random() == random.Random(0).random()", "assert clip(50) == 9")
    hangs = {"buggy_solution": "    while True:\n        pass\n", "test": chance}
    assert run(ROW | hangs)[0].status == "imported"


def test_a_row_with_no_bug_is_skipped_and_the_rest_are_imported(run):
    tasks = run(ROW | {"task_id": "Python/1", "buggy_solution": "    return min(x, 9)\n"}, ROW)
    assert [(task.status, task.reason) for task in tasks] == [
        ("skipped", "the broken repo passes the hidden tests"),
        ("imported", ""),
    ]


def test_a_file_as_windows_saves_it_gives_the_same_task(run, tmp_path):
    run(ROW)
    run(out="saved", text=f"\ufeff\r\n{json.dumps(ROW, ensure_ascii=False)}\r\n\r\n".encode())
    assert load_set(tmp_path / "saved").sources[0].digest == load_set(tmp_path / "out").sources[0].digest


@pytest.mark.parametrize(
    ("second", "cause"),
    [
        ("{", "not a JSON object"),
        ("[]", "not a JSON object"),
        ('{"task_id": "Python/8"}', "`entry_point` is missing"),
        (json.dumps(ROW | {"task_id": "../x"}), "`task_id`"),
        (json.dumps(ROW | {"test": "other"}), "a second, different Python/7"),
    ],
)
def test_a_bad_line_is_named_before_anything_is_written(run, tmp_path, second, cause):
    with pytest.raises(InputError, match=f"rows.jsonl, line 2: {cause}"):
        run(text=f"{json.dumps(ROW)}\n{second}".encode())
    assert not (tmp_path / "out").exists()


def test_a_folder_that_holds_something_else_is_not_overwritten(run, tmp_path):
    Tree.of({"task.toml": 'family = "mine"\n'}).write(tmp_path / "out/python-7")
    assert "holds another task" in run(ROW)[0].reason
    assert list(Tree.read(tmp_path / "out")) == ["python-7/task.toml"]
