"""The worker's protocol, and its refusals."""

import io
import itertools
import json
import re
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.guest.folder import MAX_BYTES, MAX_FILES, MAX_PATH_BYTES, path_problem
from harness.records import digest
from harness.tree import File
from sealer.vault import protocol
from sealer.vault.local import LocalVault
from sealer.vault.worker import MAX_MESSAGE_BYTES, MAX_MESSAGE_PARTS, Worker
from tests.support import BIN, FIXED, ROOT
from tests.support.sealed_host import MARKER, grading, marked, opening, sealed_vault, sealing

MB = 1 << 20
VALID = [
    request.model_dump(mode="json")
    for request in (
        protocol.ListSets(),
        protocol.FetchTask(set="toy", task="add"),
        protocol.Preregister(id="P", plan=digest(1)),
        protocol.FindPlan(plan=digest(1)),
        protocol.FetchHistory(run="run"),
        opening(),
        grading(FIXED),
    )
]
words = st.text(max_size=8) | st.sampled_from(["toy", "add", "seal", "../blobs", "hidden", "file:", "\ud800"])
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | words,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(words, inner, max_size=3),
    max_leaves=6,
)
requests = values | st.sampled_from(VALID).flatmap(
    lambda valid: st.dictionaries(st.sampled_from([*valid, "other"]), values, max_size=2).map(valid.__or__)
)


def message(request, id=1):
    return json.dumps({"id": id, "request": request}).encode()


def grade_of(changes):
    return message(VALID[-1] | {"changes": changes})


def served(vault, *lines, owner=False):
    replies = io.BytesIO()
    Worker(vault, replies, owner).serve(io.BytesIO(b"\n".join(lines)))
    assert MARKER.encode() not in replies.getvalue()
    return [json.loads(line) for line in replies.getvalue().splitlines()[1:]]


@pytest.fixture(scope="module")
def shared(tmp_path_factory, default_kind):
    vault = LocalVault(sealed_vault(tmp_path_factory.mktemp("shared") / "vault"))
    vault.ask(opening())
    return vault


@given(st.lists(requests, max_size=8))
def test_every_request_gets_one_reply_under_its_id_and_none_is_a_fault(shared, batch):
    replies = served(shared, *map(message, batch, itertools.count()))
    assert sorted(reply["id"] for reply in replies) == list(range(len(batch)))
    assert all("answer" in reply or reply["kind"] == "InputError" for reply in replies)
    assert len(shared.store.seals()) == 1


@given(st.sampled_from(VALID), st.integers(0, 300), st.integers(0, 300), st.binary(max_size=20))
def test_a_garbled_line_does_not_disturb_the_next(shared, request, start, length, noise):
    line = message(request)
    garbled = (line[:start] + noise + line[start + length :]).replace(b"\n", b" ")
    replies = served(shared, garbled, message(VALID[0], 77777))
    assert len(replies) == 2
    assert all("answer" in reply or reply["kind"] == "InputError" for reply in replies)
    assert [len(reply["answer"]["sets"]) for reply in replies if reply["id"] == 77777] == [1]


@given(
    st.dictionaries(
        st.text(min_size=1).filter(lambda path: not path_problem(path)),
        st.none() | st.builds(File, st.binary(), st.sampled_from(["file", "exec", "link"])),
    )
)
def test_any_changes_cross_the_wire_as_one_line_and_unchanged(changes):
    request = grading(FIXED, changes=changes)
    line = request.model_dump_json()
    assert "\n" not in line
    assert protocol.Grade.model_validate(json.loads(line)) == request


def test_the_largest_tree_with_the_worst_names_fits_into_a_message():
    def size(changes):
        return len(grading(FIXED, changes=changes).model_dump_json()) - len(
            grading(FIXED, changes={}).model_dump_json()
        )

    def name(letter):
        return "/".join([letter * 204] * 5)

    assert len(name("a")) == MAX_PATH_BYTES
    names = size({name("\x01"): File(b"1"), name("a"): None}) + 1
    assert MAX_FILES * names + MAX_BYTES * 4 // 3 + MB < MAX_MESSAGE_BYTES
    assert MAX_FILES * 5 + 100 < MAX_MESSAGE_PARTS


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b"\xff\xfe\0", "not JSON"),
        (b"[" * 10_000, "not JSON"),
        (b'"' + b'\\"' * 300_000, "not JSON"),
        (b"[]", "whole number"),
        (b'{"id": true}', "whole number"),
        (b'{"id": 1e3}', "whole number"),
        (message({"ask": "show", "run": "run"}), "may ask only for"),
        (message(sealing(marked()).model_dump(mode="json")), "owner's own login"),
        (message(VALID[1] | {"task": "../ledger.jsonl"}), "is not a name"),
        (message(VALID[1] | {"set": "../blobs"}), "is not a folder with a taskset.toml"),
        (message(VALID[1] | {"hidden": True}), "unknown key `hidden`"),
        (grade_of({"../x": "file:"}), "not a relative path"),
        (grade_of({"/x": None}), "not a relative path"),
        (grade_of({"a/../../x": "file:"}), "not a relative path"),
        (grade_of({"a\0": "file:"}), "not a relative path"),
        (grade_of({".GIT/config": "file:"}), "version control"),
        (grade_of({"a" * 5000: "file:"}), "too long"),
        (grade_of({"x": File(b"/tmp", "link").encode()}), "leads out"),
        (grade_of({"x": "fifo:"}), "a file is"),
        (grade_of({"x": "file:?"}), "base64"),
        (grade_of({str(n): "file:" for n in range(MAX_FILES + 1)}), "limit of 20,000 files"),
        (grade_of({str(n): None for n in range(MAX_FILES + 1)}), "limit of 20,000 files"),
        (grade_of({str(n): "file:" for n in range(10 * MAX_FILES)}), "limit of 200,000 parts"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_message_is_refused_with_its_cause(shared, line, cause):
    before = shared.store.ledger.path.read_bytes()
    replies = served(shared, line, message(VALID[0], 2))
    refusal, answer = sorted(replies, key=lambda reply: reply["id"] == 2)
    assert cause in refusal["error"]
    assert refusal["id"] == (1 if line.startswith(b'{"id": 1,') else None)
    assert "answer" in answer
    assert shared.store.ledger.path.read_bytes() == before


@contextmanager
def worker(folder):
    command = [BIN / "sealer", "serve", "--vault", folder]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        yield process
    assert process.returncode == 0


GRADE = message({key: value for key, value in VALID[-1].items() if key != "changes"})[:-2] + b',"changes":{'


@pytest.mark.slow
@pytest.mark.parametrize(
    ("start", "filler", "megabytes", "end", "times", "cause"),
    [
        (GRADE, b"A", 1024, b"", 1, "larger than the limit of 224 MB"),
        (GRADE + b'"x":"file:', b"A", 88, b'"}}}', 4, "limit of 64 MB"),
        (GRADE + b'"x":[', b"[],[", 100, b"", 1, "parts"),
        (GRADE + b'"', b"\\\\", 60, b"", 1, "not JSON"),
        (GRADE + b'"', b"/", 60, b'":null}}}', 1, "not a relative path"),
        (GRADE + b'},"', b"kk", 60, b'":1}}', 1, "unknown key"),
    ],
    ids=["endless", "many large", "many parts", "escapes", "long path", "long key"],
)
def test_huge_messages_are_refused_in_bounded_memory(folder, start, filler, megabytes, end, times, cause):
    chunk = filler * (MB // len(filler))
    with worker(folder) as process:
        for _ in range(times):
            process.stdin.writelines([start, *[chunk] * megabytes, end, b"\n"])
        process.stdin.write(message(VALID[0], 2) + b"\n")
        process.stdin.flush()
        *refusals, answer = sorted(
            (json.loads(process.stdout.readline()) for _ in range(times + 1)), key=lambda reply: reply["id"]
        )
        peak = re.search(r"VmHWM:\s*(\d+) kB", Path(f"/proc/{process.pid}/status").read_text())
    assert all(cause in refusal["error"] for refusal in refusals)
    assert "answer" in answer
    assert int(peak[1]) < 512 << 10


@pytest.mark.slow
def test_an_endless_message_is_refused_before_it_ends(folder):
    with worker(folder) as process:
        process.stdin.writelines([b"A" * MB] * (MAX_MESSAGE_BYTES // MB + 1))
        process.stdin.flush()
        assert "larger than the limit" in json.loads(process.stdout.readline())["error"]


def test_whatever_else_the_worker_prints_goes_to_its_log(folder):
    script = (
        "import os, sys\nfrom sealer.vault import local_vault, worker\n"
        f"worker.serve(local_vault(sys.argv[1]))\nprint('{MARKER}')\nos.system('echo {MARKER} >&2')"
    )
    done = subprocess.run([sys.executable, "-c", script, folder], input=b"", capture_output=True, cwd=ROOT)
    assert (json.loads(done.stdout)["protocol"], done.stderr) == (protocol.PROTOCOL, b"")
    assert (folder / "vault.log").read_text().split() == [MARKER, MARKER]
