"""Deadlines, cancellation and shared connections."""

import itertools
import json
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness.models import Price, transport
from tests.support import FIXED, ROOT, toy
from tests.support.model_server import ModelServer, Raw, Say, render, steps
from tests.support.processes import until

FIX = Say(calls=[{"action": "write", "path": "calc.py", "content": FIXED}])
LIST = Say(calls=[{"action": "list"}])
SHORT = {"seconds": 1}


def trickle(pieces):
    for piece in pieces:
        yield piece
        time.sleep(0.05)


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(transport, "MIN_PATIENCE", 0)


@pytest.mark.parametrize(
    ("name", "filler"), [("deepseek/m", "\n"), ("openrouter/m", "  \n"), ("anthropic/m", ": keep-alive\n\n")]
)
def test_keep_alive_bytes_for_ever_are_void(run, impatient, name, filler):
    done, requests = run(
        lambda _: Raw(200, trickle(itertools.repeat(filler))), name=name, budget={"seconds": 0.3}
    )
    assert ("no answer began" in done.void, done.fatal, len(requests)) == (True, False, 1)


def test_a_server_that_stays_silent_is_void(run_at, impatient):
    with ModelServer(lambda _: server.closing.wait() and Say()) as server:
        assert "no answer began" in run_at(server.url, budget={"seconds": 0.2}).void


def test_content_for_ever_is_the_agents_time_and_keeps_the_fix(run, wire):
    endless = Raw(200, trickle(itertools.chain(["\n", '{"text": "'], itertools.repeat("and "))))
    done, _ = run(steps(FIX, endless), wire=wire, budget=SHORT)
    assert (done.stop, done.void) == ("time", None)
    assert done.seconds >= 1
    assert done.final(toy().repo)["calc.py"].data == FIXED.encode()


def test_content_for_ever_is_the_agents_time_when_only_a_close_would_end_it(run_at):
    with socket.create_server(("127.0.0.1", 0)) as listener, ThreadPoolExecutor(1) as pool:
        future = pool.submit(run_at, f"http://127.0.0.1:{listener.getsockname()[1]}", budget=SHORT)
        with listener.accept()[0] as connection:
            connection.sendall(b'HTTP/1.0 200 OK\r\n\r\n{"choices": ')
            assert (future.result().stop, future.result().void) == ("time", None)


@pytest.mark.parametrize("late", [FIX, Say("Done.")])
def test_a_model_that_thinks_past_the_budget_is_out_of_time_and_still_paid_for(run, late):
    done, _ = run(lambda _: time.sleep(0.6) or late, budget={"seconds": 0.3}, price=Price(input=1, output=0))
    assert (done.stop, done.void, done.calls) == ("time", None, [])
    assert done.cost == pytest.approx(0.0001)


def padded(request):
    return Raw(200, trickle([*"\n" * 30, json.dumps(render(Say("Hi."), request))]))


def test_time_in_a_queue_is_not_the_agents(run):
    done, _ = run(padded, name="deepseek/m", budget=SHORT)
    assert done.stop == "finished"
    assert done.replies[0].waited > 1


@pytest.mark.parametrize(
    ("timings", "stop"),
    [
        ({"prompt_ms": 2.5, "predicted_ms": 7.5}, "finished"),
        ({"prompt_ms": 600, "predicted_ms": 500}, "time"),
        ({"prompt_ms": -5, "predicted_ms": 1}, "time"),
        ({"prompt_ms": None}, "time"),
        (None, "time"),
    ],
)
def test_a_wait_for_a_slot_of_llama_cpp_is_not_the_agents(run, timings, stop):
    def late(request):
        time.sleep(1.2)
        return Raw(200, render(Say("Hi."), request) | {"timings": timings})

    done, _ = run(late, budget=SHORT)
    assert (done.stop, done.void) == (stop, None)


@pytest.mark.parametrize(("server_name", "queues"), [("llama.cpp", True), ("nginx", False)])
def test_without_timings_only_llama_cpp_is_taken_to_answer_in_turn(run_at, server_name, queues):
    slot, together = threading.Lock(), threading.Barrier(8, timeout=120)

    def in_turn(request):
        together.wait()
        with slot:
            time.sleep(0.25)
        return Raw(200, render(Say("Hi."), request), {"server": server_name})

    with ModelServer(in_turn) as server, ThreadPoolExecutor(8) as pool:
        done = list(pool.map(lambda _: run_at(server.url, wire="messages"), range(8)))
    last = max(done, key=lambda attempt: attempt.seconds + attempt.waited)
    assert (last.waited > last.seconds) == queues


def test_openrouters_padding_is_the_model_at_work(run):
    done, _ = run(padded, name="openrouter/m", budget=SHORT)
    assert (done.stop, done.void) == ("time", None)


def test_an_oversized_answer_is_void(run, monkeypatch):
    monkeypatch.setattr(transport, "MAX_BODY_BYTES", 2**20)
    done, requests = run(lambda _: Raw(200, itertools.repeat(b"x" * 2**16, 40)))
    assert ("over 1 MB" in done.void, len(requests)) == (True, 1)


@pytest.mark.parametrize("stage", ["thinking", "trickling", "backing off"])
def test_stopping_the_run_ends_a_request_at_any_stage(run_at, stage):
    cancel = threading.Event()

    def script(_):
        threading.Timer(0.1, cancel.set).start()
        if stage == "thinking":
            server.closing.wait()
        return (
            Raw(200, trickle(itertools.repeat("x")))
            if stage == "trickling"
            else Raw(429, "", {"retry-after": 800})
        )

    before = set(threading.enumerate())
    with ModelServer(script) as server:
        assert run_at(server.url, cancel=cancel).void == "The run was stopped during this attempt."
        until(lambda: not [t for t in set(threading.enumerate()) - before if t.name.endswith("(work)")], 30)
    assert len(server.requests) == 1


def test_attempts_share_a_connection_but_no_cookie(run_at):
    with ModelServer(lambda r: Raw(200, render(steps(LIST)(r), r), {"set-cookie": "a=b"})) as server:
        run_at(server.url), run_at(server.url)
    assert [(r.connection, r.headers.get("cookie")) for r in server.requests] == [(1, None)] * 4


def test_a_connection_that_broke_is_replaced(run_at, brisk):
    def broken():
        yield "{"
        raise ConnectionError

    answers = iter([LIST, Raw(200, broken()), Say("Hi.")])
    with ModelServer(lambda _: next(answers)) as server:
        assert run_at(server.url).answer == "Hi."
    assert [request.connection for request in server.requests] == [1, 1, 2]


def test_two_hundred_attempts_are_in_flight_at_once(run_at):
    together = threading.Barrier(200, timeout=120)

    def script(request):
        together.wait()
        return steps(LIST)(request)

    with ModelServer(script) as server, ThreadPoolExecutor(200) as pool:
        assert {done.stop for done in pool.map(run_at, [server.url] * 200)} == {"finished"}
    assert len({request.connection for request in server.requests}) == 200


def test_the_environments_proxy_serves_remote_hosts_only(run_at, monkeypatch):
    with ModelServer(steps(Say("proxy"))) as proxy, ModelServer(steps(Say("direct"))) as local:
        monkeypatch.setenv("http_proxy", f"127.0.0.1:{proxy.port}")
        monkeypatch.setenv("no_proxy", "elsewhere.invalid")
        assert run_at(f"http://model.invalid:{proxy.port}").answer == "proxy"
        assert run_at(local.url).answer == "direct"


def test_importing_the_agent_does_not_import_httpx():
    code = "import sys, harness.agents.loop; print({'httpx', 'tenacity'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, text=True) == "set()\n"
