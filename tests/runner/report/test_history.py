"""The history of a folder of runs, with its notes and baselines."""

import re
import shutil
from pathlib import Path

import pytest

import runner
from harness.errors import InputError
from runner.report import words
from runner.report.history import add_note, history
from runner.report.page import write_history
from runner.results.cache import remembered
from runner.store import RunFolder
from tests.runner.report.story import environment
from tests.support import FIXED, toy, write_set

pytestmark = pytest.mark.slow


def solving(*tasks):
    def agent(issue, repo):
        if "(down)" in issue:
            raise runner.ProviderError("the provider is down")
        repo.record(cost=0.5)
        repo.call(
            action="write", path="calc.py", content=FIXED if any(f"({t})" in issue for t in tasks) else ""
        )

    return agent


@pytest.fixture(scope="module")
def made(tmp_path_factory, default_kind):
    root = tmp_path_factory.mktemp("history")
    main = write_set(root / "main", toy("a"), toy("b"), name="main-v1", suite="main")
    fresh = write_set(root / "fresh", toy("c"), toy("down"), name="fresh-v1", suite="main")
    other = write_set(root / "other", toy("e"), name="other-v1")
    vault = f"{environment(root)['FIXSEAL_HOME']}/vault"
    for name, taskset, agents in [  # the names do not sort as the runs were made
        ("z-other", other, {"seat": solving("e")}),
        ("y-first", main, {"seat": solving("a"), "bare": solving("b")}),
        ("x-second", main, {"seat": solving("b")}),
        ("w-fresh", fresh, {"seat": solving("c")}),
    ]:
        runner.evaluate(agents=agents, taskset=taskset, vault=vault, out=root / "runs" / name, quiet=True)
    return root / "runs"


@pytest.fixture
def runs(made, tmp_path):
    return Path(shutil.copytree(made, tmp_path / "runs"))


def test_sets_of_one_suite_share_a_panel_and_an_incomplete_run_is_not_the_latest_score(runs):
    main, other = history(runs).suites
    assert (main.name, other.name) == ("main", "other-v1")
    assert [entry.folder.name for entry in main.entries] == ["y-first", "x-second", "w-fresh"]
    assert (main.latest.number, main.latest.rate, main.baseline) == (3, 0.5, None)
    first = main.entries[0]
    assert (first.before.arm, first.after.arm, first.regressed, first.cost) == (
        "bare",
        "seat",
        ("b",),
        "2.00",
    )


def test_a_later_run_on_the_same_terms_is_set_against_the_baseline(runs):
    add_note(RunFolder.open(runs / "y-first"), baseline=True)
    main, other = history(runs).suites
    _, second, fresh = main.entries
    assert (second.before.number, second.regressed) == (2, ("a",))
    assert fresh.before is None and other.baseline is None
    assert "The baseline is seat (unconfined) at 50.0% [9.5, 90.5], from run #2." in words.baseline(main)


def test_the_newest_mark_is_the_baseline_even_on_an_older_run(runs):
    add_note(RunFolder.open(runs / "x-second"), baseline=True)
    add_note(RunFolder.open(runs / "y-first"), baseline=True, arm="bare")
    baseline = history(runs).suites[0].baseline
    assert (baseline.number, baseline.arm) == (2, "bare")


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"text": " \n"}, "Give a lesson"),
        ({"text": "x" * 10_001}, "longer than the limit"),
        ({"baseline": True, "arm": "saet"}, "Did you mean `seat`"),
        ({"baseline": True}, "has void cells"),
        ({"text": "x", "arm": "seat"}, "Add --baseline"),
    ],
)
def test_a_bad_note_is_refused(runs, given, message):
    with pytest.raises(InputError, match=message):
        add_note(RunFolder.open(runs / "w-fresh"), **given)
    assert not RunFolder.open(runs / "w-fresh").notes()


def test_the_cache_hides_no_note_correction_or_damage(runs):
    assert history(runs) == history(runs)
    add_note(RunFolder.open(runs / "x-second"), "A lesson.")
    runner.regrade(runs / "w-fresh", drop=["down"], reason="it cannot run", quiet=True)
    verdict = runs / "z-other/cells/seat/e/1/verdict-1.json"
    verdict.write_text(verdict.read_text().replace('"solved"', '"failed"'))
    found = history(runs)
    [main] = found.suites
    assert [note.text for note in main.entries[1].notes] == ["A lesson."]
    assert main.entries[2].complete and main.entries[2].corrections[0].reason == "it cannot run"
    assert "z-other is left out" in found.problems[0] and "checksum" in found.problems[0]


def test_a_result_is_computed_once_and_an_export_beside_it_changes_nothing(runs, monkeypatch, tmp_path):
    monkeypatch.setenv("FIXSEAL_HOME", str(tmp_path / "home"))
    folder = RunFolder.open(runs / "y-first")
    computed = remembered(folder)
    [kept] = (tmp_path / "home/cache/results").iterdir()
    written = kept.stat().st_ino
    (folder.path / "cells.csv").write_text("run,arm\n")
    assert remembered(folder) == computed == runner.read(folder.path)
    assert kept.stat().st_ino == written


def test_the_page_draws_the_baseline_and_hollows_what_does_not_compare(runs):
    add_note(RunFolder.open(runs / "y-first"), "<b>Bold</b> claims.", baseline=True)
    runner.regrade(runs / "w-fresh", drop=["down"], reason="it cannot run", quiet=True)
    write_history(found := history(runs), runs / "history.html")
    page = (runs / "history.html").read_text()
    main, other = (part.partition("</svg>")[0] for part in page.split('<svg class="chart"')[1:])
    assert [main.count(f'class="{mark}"') for mark in ("dot", "hollow", "band", "baseline")] == [2, 2, 1, 1]
    assert [other.count(f'class="{mark}"') for mark in ("dot", "hollow", "band", "baseline")] == [1, 0, 0, 0]
    assert re.findall(r'class="arm"[^>]*>([^<]*)', other) == ["seat"]
    assert 'href="#run-2"' in page and 'id="run-2"' in page
    assert f"Corrected {found.suites[0].entries[2].corrections[0].time[:10]}" in page
    assert "do not compare" in page and 'href="./y-first/report.html"' in page
    for text in (page, (runs / "y-first/report.html").read_text()):
        assert "&lt;b&gt;Bold&lt;/b&gt; claims." in text


def test_a_folder_without_runs_is_an_error(runs):
    with pytest.raises(InputError, match="Name the folder above it"):
        history(runs / "y-first")
