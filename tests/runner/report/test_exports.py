"""What other programs read: CSV, predictions and trajectories; and where a report may be written."""

import csv
import json
import shutil
import subprocess
import tracemalloc

import pytest

from harness.errors import InputError
from harness.tree import Tree
from runner.report import output
from runner.report.atif import write_trajectories
from runner.report.exports import cells_csv, write_predictions
from runner.report.page import write_page
from runner.results.summarize import summarize
from runner.store import RunFolder
from tests.runner.report.large import enlarge
from tests.runner.report.story import MARKUP


def test_csv_has_a_row_for_each_cell_and_leaves_the_unknown_empty(copy):
    shutil.rmtree(copy / "cells/seat/alpha/2")
    rows = {
        (r["arm"], r["task"], r["repeat"]): r for r in csv.DictReader(cells_csv(summarize(RunFolder(copy))))
    }
    assert len(rows) == 15
    done, missing = rows["card", "beta", "1"], rows["seat", "alpha", "2"]
    assert [done[key] for key in ("status", "family", "calls", "input_tokens", "cards")] == [
        "solved",
        "'=1+1",
        "4",
        "400",
        "evidence",
    ]
    assert [missing[key] for key in ("status", "calls", "cost", "input_tokens")] == ["void", "", "", ""]
    assert rows["voter", "beta", "1"]["marks"] == "vote of 2"


def test_git_applies_each_prediction_and_gets_the_graded_tree(story, result, tmp_path):
    folder = RunFolder(story)
    write_predictions(folder, result, tmp_path / "out")
    assert {path.stem for path in (tmp_path / "out").iterdir()} == {
        "card-1",
        "card-2",
        "seat-1",
        "seat-2",
        "voter-1",
    }
    for cell in result.cells:
        rows = map(json.loads, (tmp_path / f"out/{cell.arm}-{cell.repeat}.jsonl").read_text().splitlines())
        [row] = [row for row in rows if row["instance_id"] == cell.task]
        assert row["model_name_or_path"] == cell.arm
        folder.task(cell.task).repo.write(work := tmp_path / str(cell.cell))
        subprocess.run(["git", "apply"], input=row["model_patch"].encode(), cwd=work, check=True)
        assert Tree.read(work).digest == folder.cell(cell.cell).attempt.tree


def test_a_void_is_not_exported_as_an_empty_patch(copy, tmp_path):
    shutil.rmtree(copy / "cells/seat/alpha/1")
    write_predictions(RunFolder(copy), summarize(RunFolder(copy)), tmp_path / "out")
    rows = map(json.loads, (tmp_path / "out/seat-1.jsonl").read_text().splitlines())
    assert [row["instance_id"] for row in rows] == ["beta", "gamma"]


def test_trajectories_keep_the_rules_of_atif(story, result, tmp_path):
    write_trajectories(RunFolder(story), result, tmp_path)
    found = {
        str(path.relative_to(tmp_path)): json.loads(path.read_text()) for path in tmp_path.rglob("*.json")
    }
    assert len(found) == 15 + 3
    for trajectory in found.values():
        steps = trajectory["steps"]
        assert [step["step_id"] for step in steps] == list(range(1, len(steps) + 1))
        calls = [call for step in steps for call in step.get("tool_calls", ())]
        assert len({call["tool_call_id"] for call in calls}) == len(calls)
        assert all(isinstance(call["arguments"], dict) for call in calls)
        for step in steps:
            answered = {r["source_call_id"] for r in step.get("observation", {}).get("results", ())}
            assert answered <= {call["tool_call_id"] for call in step.get("tool_calls", ())}
        assert trajectory["final_metrics"]["total_prompt_tokens"] == 400
    steps = found["seat/beta/1.json"]["steps"]
    assert [step["source"] for step in steps] == ["system", "user", *["agent"] * 4]
    assert steps[2]["message"] == MARKUP
    assert "return a - b" in steps[2]["observation"]["results"][0]["content"]
    assert (len(steps[-1]["tool_calls"]), len(steps[-1]["observation"]["results"])) == (2, 1)
    assert found["voter/gamma/1.json"]["extra"]["verdict"]["status"] == "solved"
    assert found["voter/gamma/1-other-1.json"]["extra"]["verdict"] is None


@pytest.mark.parametrize("name", ["run.json", "cells/seat/beta/1/attempt-1.json", "notes/1.json", "link"])
def test_a_report_never_lands_on_a_record(copy, name):
    (copy / "link").symlink_to("run.json")
    with pytest.raises(InputError, match="among the records"):
        output.write(copy / name, ["x"])
    assert summarize(RunFolder(copy)).complete


def test_a_report_that_fails_midway_leaves_the_old_one(tmp_path):
    (path := tmp_path / "report.html").write_text("old")
    with pytest.raises(ZeroDivisionError):
        output.write(path, (str(1 / number) for number in (1, 0)))
    assert [(found.name, found.read_text()) for found in tmp_path.iterdir()] == [("report.html", "old")]


@pytest.mark.slow
def test_memory_does_not_grow_with_the_transcripts(story, tmp_path):
    peaks = []
    for tasks in (10, 10, 60):  # the first loads the templates
        folder = enlarge(story, tmp_path / f"run-{len(peaks)}", tasks, calls=1, size=40_000)
        result = summarize(folder)
        tracemalloc.start()
        write_page(folder, result, tmp_path / "page.html")
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert (tmp_path / "page.html").stat().st_size > 300 * 40_000
    assert peaks[2] - peaks[1] < 250 * 40_000 / 2
