"""How a program reaches the tool, over MCP and plain HTTP."""

import json
import socket
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from harness.models import ModelSpec, Price
from harness.tool import SCHEMA
from sealer.grading.grade import grade
from sealer.source import load_set
from sealer.validate import sandbox_for, validate
from tests.harness.command.arms import arm, build, run, write
from tests.support import FIXED, ROOT, toy
from tests.support.model_server import ModelServer, Raw, Say, steps
from tests.support.processes import running

MCP_CLIENT = """
import asyncio, json, os, sys
from mcp import Client

async def main():
    async with Client(os.environ["REPO_MCP_URL"], mode=sys.argv[2]) as client:
        [tool] = (await client.list_tools()).tools
        fix = json.load(open(sys.argv[1]))
        calls = [{"action": "write", "path": path, "content": text} for path, text in fix.items()]
        calls.append({"action": "run", "command": "python -m pytest -q"})
        calls += [{"action": "list"}] * (40 - len(calls))
        calls.append({"action": "run", "command": "rm -r ./*"})
        results = [await client.call_tool(tool.name, call) for call in calls]
    print(json.dumps([tool.input_schema, [r.is_error for r in results], results[-1].content[0].text]))

asyncio.run(main())
"""


@pytest.mark.slow
@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_the_official_mcp_client_solves_a_shipped_task_and_its_41st_call_is_refused(base, mode):
    taskset = load_set(ROOT / "tasksets/fix6-v1")
    source = taskset.sources[0]
    write(base / "client.py", MCP_CLIENT)
    write(base / "fix.json", json.dumps({p: f.data.decode() for p, f in source.fixes["reference"].items()}))

    done = run(build(base, [sys.executable, "client.py", "fix.json", mode]), source.task)

    assert done.void is None
    schema, errors, last = json.loads(done.answer)
    assert (schema, errors) == (SCHEMA, [False] * 40 + [True])
    assert last.startswith("Refused")
    assert (done.stop, len(done.calls)) == ("calls", 40)
    spec = sandbox_for(taskset.settings)
    rubric = validate(spec, source).rubric
    assert grade(spec, source, rubric, done.final(source.repo)).verdict.status == "solved"
    assert grade(spec, source, rubric, source.repo).verdict.status == "failed"


def test_parallel_calls_over_both_transports_cannot_exceed_the_budget(base):
    code = """
        from concurrent.futures import ThreadPoolExecutor
        def one(n):
            arguments = {"action": "write", "path": f"made/{n}", "content": ""}
            if n % 2:
                return call(**arguments)["ok"]
            message = {"jsonrpc": "2.0", "id": n, "method": "tools/call"}
            body = json.dumps(message | {"params": {"name": "repo", "arguments": arguments}}).encode()
            headers = {"Content-Type": "application/json", "Accept": "application/json"}
            return not post(body, os.environ["REPO_MCP_URL"], **headers)["result"]["isError"]
        say(sum(ThreadPoolExecutor(100).map(one, range(100))))
    """
    done = run(arm(base, code))
    assert (done.answer, done.stop, len(done.calls)) == ("40", "calls", 40)
    assert len(done.final(toy().repo).under("made")) == 40


def test_malformed_calls_count_and_leave_the_tool_working(base):
    code = r"""
        bodies = [b"", b"{", b"\xff", b"[]", b"[" * 100_000, b'{"action": "fly"}', b" " * (5 << 20)]
        say([[post(body) for body in bodies], call(action="list")["ok"]])
    """
    done = run(arm(base, code))
    results, works = json.loads(done.answer)
    assert [result["ok"] for result in results] == [False] * 7
    assert "at most 4 MB" in results[-1]["output"]
    assert works
    assert [call.ok for call in done.calls] == [False] * 7 + [True]


def test_malformed_mcp_calls_count_and_other_mcp_requests_do_not(base, capfd):
    code = """
        def mcp(method, params):
            body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).encode()
            headers = {"Content-Type": "application/json", "Accept": "application/json"}
            post(body, os.environ["REPO_MCP_URL"], **headers)
        mcp("tools/list", {}), mcp("ping", {}), mcp("resources/list", {})
        mcp("tools/call", {"name": "shell", "arguments": {"action": "list"}})
        mcp("tools/call", {"name": "repo", "arguments": "list"})
        mcp("tools/call", {"name": "repo"})
        post(b"{", os.environ["REPO_MCP_URL"])
    """
    done = run(arm(base, code))
    assert [call.ok for call in done.calls] == [False] * 4
    assert "no tool 'shell'" in done.calls[0].output
    assert capfd.readouterr().err == ""


def test_mcp_refusals_are_the_ones_that_its_specification_names(base):
    code = """
        def send(method, body=None, **headers):
            headers |= {"Content-Type": "application/json", "Accept": "application/json"}
            request = urllib.request.Request(os.environ["REPO_MCP_URL"], body, headers, method=method)
            try:
                return urllib.request.urlopen(request)
            except urllib.error.HTTPError as error:
                return error
        ping = b'{"jsonrpc": "2.0", "id": 1, "method": "ping"}'
        say([
            [[reply.status, reply.headers["Allow"]] for reply in (send("GET"), send("DELETE"))],
            [send("POST", ping, Origin=at).status for at in ("http://localhost:1", "http://site.example")],
            json.load(send("POST", b"{"))["error"]["code"],
        ])
    """
    assert json.loads(run(arm(base, code)).answer) == [[[405, "POST"]] * 2, [200, 403], -32700]


def test_a_chunked_body_and_a_byte_order_mark_are_read(base):
    code = r"""
        bodies = [iter([b'{"action":', b'"list"}']), b'\xef\xbb\xbf{"action": "list"}']
        say([post(body)["ok"] for body in bodies])
    """
    assert run(arm(base, code)).answer == "[true, true]"


def test_a_wrong_address_reaches_nothing_and_costs_nothing(base):
    code = """
        root, token, _ = os.environ["REPO_TOOL_URL"].rsplit("/", 2)
        say([post(b'{"action": "list"}', f"{root}/{path}") for path in ("tool", "mcp", f"{token[:-1]}/tool")])
    """
    done = run(arm(base, code))
    assert (done.answer, done.calls) == ("[404, 404, 404]", [])


def listeners(port):
    """The inodes of the sockets that listen there. A freed port may be another test's at once."""
    rows = [line.split() for line in Path("/proc/net/tcp").read_text().splitlines()]
    return {row[9] for row in rows if (row[1], row[3]) == (f"0100007F:{port:04X}", "0A")}


def test_the_address_is_in_no_command_line_and_dies_with_the_attempt(base):
    with socket.create_server(("127.0.0.1", 0)) as listener, ThreadPoolExecutor() as pool:
        listener.settimeout(120)
        code = f"""
            line = socket.create_connection({listener.getsockname()})
            line.sendall(os.environ["REPO_TOOL_URL"].encode())
            line.recv(1)
        """
        future = pool.submit(run, arm(base, code))
        with listener.accept()[0] as line:
            url = urlsplit(line.recv(1000).decode())
            assert url.hostname == "127.0.0.1"
            assert running(str(base / "agent.py"))
            assert not running(url.path.split("/")[1])
            served = listeners(url.port)
        assert future.result().stop == "finished"
    assert served and not served & listeners(url.port)


def test_attempts_at_once_keep_to_their_own_trees(base):
    agent = arm(base, """call(action="write", path="mine", content=sys.stdin.read())""")
    tasks = [toy(f"task{n}").task for n in range(8)]
    with ThreadPoolExecutor(8) as pool:
        attempts = list(pool.map(lambda task: run(agent, task), tasks))
    for task, done in zip(tasks, attempts, strict=True):
        assert (len(done.calls), done.final(task.repo)["mine"].data.decode()) == (1, task.issue)


def example(server, **keys):
    model = ModelSpec(name="openai/scripted", base_url=server.url, price=Price(input=1000, output=10_000))
    return build(ROOT / "examples/agent", model=model, **keys)


def test_the_example_agent_relays_its_models_calls(base, monkeypatch):
    monkeypatch.setenv("MODEL_API_KEY", "made-up-key")
    script = steps(Say("Mending.", [{"action": "write", "path": "calc.py", "content": FIXED}]))
    with ModelServer(script) as server:
        done = run(example(server, env=["MODEL_API_KEY"]))
    first, second = server.requests
    assert (first.model, first.issue) == ("scripted", toy().issue)
    assert first.headers["authorization"] == "Bearer made-up-key"
    assert first.body["tools"][0]["function"]["parameters"] == SCHEMA
    assert second.results == ["Wrote calc.py."]
    assert done.final(toy().repo) == toy().fixed()
    assert [reply.message.text for reply in done.replies] == ["Mending.", "Done."]
    assert (done.stop, done.usage.input, done.cost) == ("finished", 200, pytest.approx(0.4))


@pytest.mark.parametrize(
    ("failure", "stop", "void"),
    [(Raw(402, "no credit"), "error", True), (Raw(400, "context_length_exceeded"), "context", False)],
)
def test_the_example_agent_tells_its_providers_failure_from_its_own(base, failure, stop, void):
    with ModelServer(steps(Say(calls=[{"action": "list"}]), failure)) as server:
        done = run(example(server))
    assert (done.stop, bool(done.void), done.usage.input) == (stop, void, 100)
