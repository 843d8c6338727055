"""How a program's end is judged, what it hands back, and that nothing of it is left."""

import json
import os
import re
import subprocess
import sys
import threading
import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.agents.command import process
from harness.agents.command.scrub import Scrubber
from harness.events import Usage
from tests.harness.command.arms import arm, program, run, write
from tests.support import ROOT, toy
from tests.support.processes import running, until

KEY = 'sk-made/up+"key"-0123456789'


def test_the_issue_arrives_on_stdin_after_any_system_message(base):
    agent, task = arm(base, "say(sys.stdin.read())"), toy(issue="Sümme $(id) " * 100).task
    assert json.loads(run(agent, task).answer) == task.issue
    assert json.loads(run(agent, task, system="Be brief.").answer) == f"Be brief.\n\n{task.issue}"


def test_a_program_may_leave_a_long_issue_unread(base):
    done = run(arm(base, "pass"), toy(issue="long " * 100_000).task)
    assert (done.stop, done.void, done.cost, done.usage) == ("finished", None, None, None)


@pytest.mark.parametrize(
    ("code", "void"),
    [
        ("fix(); print('overloaded', file=sys.stderr); sys.exit(75)", "provider failed.*overloaded"),
        ("import nonesuch", "before its first call(.|\n)*No module named 'nonesuch'"),
        ("os.kill(os.getpid(), 9)", "killed by signal 9 before its first call"),
    ],
)
def test_a_failed_provider_or_a_failure_before_the_first_call_is_void(base, code, void):
    done = run(arm(base, code))
    assert re.search(void, done.void)
    assert not done.fatal


def test_a_later_crash_is_graded_with_the_end_of_its_stderr(base):
    done = run(arm(base, "fix(); print('x' * 10**6, file=sys.stderr); sys.exit('the last words')"))
    assert (done.stop, done.void, done.tree) == ("error", None, toy().fixed().digest)
    [note] = done.notes
    assert note.startswith("The agent exited with 1") and note.endswith("the last words")
    assert len(note) < 2100


def test_exit_75_after_a_refused_call_earns_no_void(base):
    done = run(arm(base, "fix(); fix(); sys.exit(75)"), calls=1)
    assert (done.stop, done.void) == ("calls", None)


def test_a_variable_that_is_unset_where_the_attempt_runs_stops_the_run(base, monkeypatch):
    monkeypatch.setenv("MY_KEY", KEY)
    agent = arm(base, "fix()", env=["MY_KEY"])
    monkeypatch.delenv("MY_KEY")
    done = run(agent)
    assert "MY_KEY is not set" in done.void and done.fatal


def test_tokens_cost_and_transcript_are_recorded_with_the_answer_last(base):
    handed = {
        "usage": {"input": 30, "cached": 10, "output": 5},
        "cost": 0.25,
        "model": "theirs",
        "transcript": [{"text": "Looking."}, {"role": "tool", "text": "calc.py"}],
    }
    done = run(
        arm(base, f"fix(); report.write_text(json.dumps({handed}), 'utf-8-sig'); print('Fixed.')"), cost=0.1
    )
    assert [reply.message.text for reply in done.replies] == ["Looking.", "calc.py", "Fixed."]
    assert all(reply.afterwards for reply in done.replies)
    assert (done.usage, done.cost) == (Usage(input=30, cached=10, output=5), 0.25)
    assert (done.stop, done.notes, done.replies[-1].model) == ("finished", (), "theirs")


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("report.write_text('{')", "not valid JSON"),
        ("report.write_text('[' * 100_000)", "not valid JSON"),
        ("report.write_text('{\"cost\": -1}')", "`cost`"),
        ("report.write_text('{\"cost\": NaN}')", "`cost`"),
        ("report.write_text('{\"costs\": 1}')", "Did you mean `cost`"),
        ("report.write_text(json.dumps({'usage': {'input': 10**400}}))", "that many tokens"),
        ("report.write_text(' ' * (9 << 20))", "limit of 8 MB"),
        ("report.symlink_to(Path('outside.json').absolute())", "not a plain file"),
        ("os.mkfifo(report)", "not a plain file"),
    ],
)
def test_a_bad_report_is_a_note(base, code, cause):
    write(base / "outside.json", '{"cost": 1}')
    done = run(arm(base, f"fix(); {code}; print('Fixed.')"))
    assert (done.stop, done.void, done.answer, done.cost) == ("finished", None, "Fixed.", None)
    assert cause in done.notes[0]


@pytest.mark.parametrize("status", [0, 1, 75])
def test_no_key_and_no_address_reaches_the_attempt(base, monkeypatch, status):
    monkeypatch.setenv("MY_KEY", KEY)
    code = f"""
        key, url = os.environ["MY_KEY"], os.environ["REPO_TOOL_URL"]
        text = " ".join([key, json.dumps(key), urllib.parse.quote(key, safe=""), url, url.split("/")[3]])
        call(action="write", path="notes", content=text), call(action="read", path="notes")
        post(text.encode())
        report.write_text(json.dumps({{"model": key, "transcript": [{{"text": text + "."}}]}}))
        print(text), print(text, file=sys.stderr), sys.exit({status})
    """
    done = run(arm(base, code, env=["MY_KEY"]))
    clean = '[MY_KEY] "[MY_KEY]" [MY_KEY] [REPO_SECRET]/tool [REPO_TOKEN]'
    assert done.answer == done.final(toy().repo)["notes"].data.decode() == clean
    assert not any(part in done.model_dump_json() for part in ("0123456789", "127.0.0.1"))


def test_a_setting_that_occurs_in_the_fix_does_not_alter_it(base, monkeypatch):
    monkeypatch.setenv("STYLE", "return a + b")
    monkeypatch.setenv("MY_KEY", "return")
    assert run(arm(base, "fix()", env=["STYLE", "MY_KEY"])).tree == toy().fixed().digest


@given(st.lists(st.sampled_from(["SECRETVALUE", "x", " ", "\n"]), max_size=20), st.integers(1, 80))
def test_no_cut_leaves_part_of_a_value(pieces, characters):
    assert not set(Scrubber({"name": "SECRETVALUE"}).tail("".join(pieces), characters)) & set("SECRETVALUE")


def test_only_the_end_of_a_flood_is_kept(base):
    done = run(arm(base, "for _ in range(50): os.write(1, b'\\xff' * 2**20)\nprint('the end')"))
    assert done.answer.endswith("the end") and len(done.answer) < 51_000


def test_a_program_that_fills_memory_is_stopped_and_graded(base, monkeypatch):
    monkeypatch.setattr(process, "MAX_MEMORY", 100 << 20)
    done = run(arm(base, "fix(); os.fork(); held = b'x' * (70 << 20); time.sleep(500)"))
    assert (done.stop, done.void, done.tree) == ("error", None, toy().fixed().digest)
    assert "memory limit" in done.notes[0]


def family(name, then):
    """A program with a child in a session of its own, whose command line holds `name`."""
    first, rest = name[:5], name[5:]
    return f"""
        child = "trap '' TERM; sleep 1000; :"
        subprocess.Popen(["sh", "-c", child, "{first}" + "{rest}"], start_new_session=True)
        fix()
        {then}
    """


def test_children_end_with_a_program_that_finishes(base):
    name = uuid.uuid4().hex
    assert run(arm(base, family(name, "pass"))).stop == "finished"
    assert not running(name)


@pytest.mark.slow
def test_a_program_that_hangs_is_ended_with_all_its_children(base):
    name = uuid.uuid4().hex
    agent = arm(base, family(name, "signal.signal(signal.SIGTERM, signal.SIG_IGN); time.sleep(1000)"))
    with ThreadPoolExecutor() as pool:
        future = pool.submit(run, agent, seconds=6)
        until(lambda: running(name))
    done = future.result()
    assert (done.stop, done.void, done.tree) == ("time", None, toy().fixed().digest)
    assert not running(name)


def test_hanging_before_the_first_call_earns_no_void(base):
    done = run(arm(base, "time.sleep(1000)"), seconds=0.3)
    assert (done.stop, done.void) == ("time", None)


@pytest.mark.slow
def test_a_program_that_is_out_of_time_may_still_hand_back_its_cost(base):
    code = """
        signal.signal(signal.SIGTERM, lambda *_: (report.write_text('{"cost": 2}'), fix(), sys.exit()))
        time.sleep(1000)
    """
    done = run(arm(base, code), seconds=5)
    assert (done.stop, done.cost, done.calls) == ("time", 2, [])


def test_a_cancelled_attempt_keeps_its_cost_and_leaves_no_process(base):
    name, cancel = uuid.uuid4().hex, threading.Event()
    code = """\n        report.write_text('{"cost": 2}')""" + family(name, "time.sleep(1000)")
    with ThreadPoolExecutor() as pool:
        future = pool.submit(run, arm(base, code), cancel=cancel)
        until(lambda: running(name))
        cancel.set()
    assert "stopped" in future.result().void and future.result().cost == 2
    until(lambda: not running(name))


def test_a_killed_runner_leaves_no_process_and_no_scratch_folder(base, tmp_path):
    name = uuid.uuid4().hex
    program(base / "agent.py", family(name, "time.sleep(1000)"))
    (scratch := tmp_path / "scratch").mkdir()
    code = "from pathlib import Path; from tests.harness.command.arms import *; "
    code += f"run(build(Path({str(base)!r})))"
    env = os.environ | {"TMPDIR": str(scratch)}
    with subprocess.Popen([sys.executable, "-c", code], cwd=ROOT, env=env) as runner:
        try:
            until(lambda: running(name))
        finally:
            runner.kill()
    until(lambda: not running(name) and not running(str(base)))
    assert not list(scratch.iterdir())
