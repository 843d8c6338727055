"""The ledger's chain: what it survives, and what it notices."""

import hashlib
import json
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.errors import MismatchError
from harness.records import digest
from sealer.vault.ledger import Ledger, chained


def add(ledger, run="run", cell="cell", task="task"):
    with ledger.current():
        return ledger.append("grading", task=digest(task), run=run, cell=cell)


def filled(folder, count=4):
    ledger = Ledger(Path(folder, "ledger.jsonl"))
    for number in range(count):
        add(ledger, cell=str(number))
    return ledger


def size(path):
    ledger = Ledger(path)
    with ledger.current():
        return len(ledger)


def test_each_hash_can_be_checked_as_the_manual_says(tmp_path):
    previous = "0" * 64
    for line in filled(tmp_path).path.read_bytes().splitlines():
        entry = json.loads(line)
        assert entry["previous"] == previous
        previous = hashlib.sha256(line.rpartition(b',"hash"')[0]).hexdigest()
        assert entry["hash"] == previous


@given(st.data())
def test_any_changed_byte_or_lost_end_is_noticed(data):
    with tempfile.TemporaryDirectory() as folder:
        path = filled(folder, 3).path
        text = path.read_bytes()
        at = data.draw(st.integers(0, len(text) - 1))
        other = data.draw(st.binary(max_size=2).filter(lambda new: not new.startswith(text[at : at + 1])))
        for damaged in (text[:at] + other + text[at + 1 :], text[:at]):
            path.write_bytes(damaged)
            with pytest.raises(MismatchError):
                size(path)


@pytest.mark.parametrize(("order", "line"), [("023", 2), ("123", 1), ("0213", 2), ("01123", 3), ("01233", 5)])
def test_a_dropped_moved_or_repeated_line_is_named(tmp_path, order, line):
    path = filled(tmp_path).path
    lines = path.read_bytes().splitlines(keepends=True)
    path.write_bytes(b"".join(lines[int(index)] for index in order))
    with pytest.raises(MismatchError, match=f"breaks at line {line},"):
        size(path)


def test_a_last_line_with_a_fresh_hash_is_noticed(tmp_path):
    path = filled(tmp_path).path
    *kept, last = path.read_bytes().splitlines(keepends=True)
    entry = json.loads(last) | {"cell": "other"}
    del entry["hash"]
    path.write_bytes(b"".join(kept) + chained(entry, entry["previous"].encode()))
    with pytest.raises(MismatchError, match="breaks at line 4"):
        size(path)


@pytest.mark.parametrize("kept", [0, 2])
def test_nothing_is_added_to_a_shortened_ledger_until_its_owner_accepts_the_loss(tmp_path, kept):
    running = filled(tmp_path)
    left = b"".join(running.path.read_bytes().splitlines(keepends=True)[:kept])
    running.path.write_bytes(left)
    for ledger in (running, Ledger(running.path)) * 2:
        with pytest.raises(MismatchError, match="it had 4 entries"):
            add(ledger)
    assert running.path.read_bytes() == left
    (tmp_path / "ledger.head").unlink()
    assert add(Ledger(running.path))["entry"] == kept + 1


def test_an_edit_under_a_running_process_is_not_served(tmp_path):
    ledger = filled(tmp_path)
    ledger.path.write_bytes(ledger.path.read_bytes().replace(b'"cell":"1"', b'"cell":"7"'))
    with pytest.raises(MismatchError, match="line 2"), ledger.current():
        ledger.gradings("run")


@pytest.mark.parametrize(("written", "entries"), [(1, 4), (100, 4), (-1, 4), (None, 5)])
def test_a_crash_in_the_middle_of_an_append_loses_no_earlier_entry(tmp_path, written, entries):
    path, head = filled(tmp_path).path, tmp_path / "ledger.head"
    text, old_head = path.read_bytes(), head.read_bytes()
    add(Ledger(path))
    path.write_bytes(text + path.read_bytes()[len(text) :][:written])
    head.write_bytes(old_head)

    assert add(Ledger(path))["entry"] == entries + 1 == size(path)
    assert path.read_bytes().startswith(text)


@given(
    st.lists(st.tuples(st.booleans(), st.sampled_from(["a", "ab", "é"]), st.text(max_size=1), st.booleans()))
)
def test_writers_that_take_turns_each_find_every_grading(steps):
    with tempfile.TemporaryDirectory() as folder:
        ledgers, written = [filled(folder, 0), filled(folder, 0)], []
        for who, run, cell, task in steps:
            written.append(add(ledgers[who], run, cell, task))
            with (other := ledgers[not who]).current():
                assert other.gradings(run) == [e for e in written if e["run"] == run]
                assert other.gradings(run, cell) == [
                    e for e in written if (e["run"], e["cell"]) == (run, cell)
                ]
                assert other.times_graded(digest(task)) == sum(e["task"] == digest(task) for e in written)
