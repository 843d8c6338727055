"""The presets, with stand-ins that print events in the shape that the real programs print."""

import json
import tomllib

import pytest

from harness.errors import InputError
from harness.events import Usage
from harness.models import ModelSpec, Price
from tests.harness.command.arms import build, program, run, write
from tests.support import toy

KEY = "made-up-key-0123456789"

STAND_IN = """
if "--bundled" in sys.argv:
    say({{"models": [{{"slug": "a", "apply_patch_tool_type": "freeform"}}]}})
    sys.exit()
log = Path.home() / ".codex/sessions/2027/rollout-thread.jsonl"
log.parent.mkdir(parents=True)
total = dict(input_tokens=170, cached_input_tokens=50, cache_write_input_tokens=20, output_tokens=10)
log.write_text(json.dumps(dict(payload=dict(type="token_count", info=dict(total_token_usage=total)))) + "\\n")
files = [*Path.home().glob(".codex/repo.*"), *(Path(word) for word in sys.argv[1:] if os.path.isfile(word))]
seen = {{"argv": sys.argv[1:], "stdin": sys.stdin.read(), "env": dict(os.environ), "folder": os.getcwd()}}
call(action="write", path="seen", content=json.dumps(seen | {{f.name: f.read_text() for f in files}}))
for event in {events}:
    say(event)
sys.exit({status})
"""


def said(text):
    message = {"model": "served", "content": [{"type": "text", "text": text}]}
    return {"type": "assistant", "message": message}


def result(**keys):
    tokens = {
        "inputTokens": 100,
        "cacheReadInputTokens": 50,
        "cacheCreationInputTokens": 20,
        "outputTokens": 10,
    }
    return {
        "type": "result",
        "is_error": bool(keys),
        "total_cost_usd": 0.5,
        "modelUsage": {"m": tokens},
    } | keys


def item(text):
    return {"type": "item.completed", "item": {"type": "agent_message", "text": text}}


def failed(text):
    return {"type": "turn.failed", "error": {"message": text}}


RETRY = {"type": "system", "subtype": "api_retry", "error": "overloaded", "error_status": 529, "attempt": 1}
THREAD = {"type": "thread.started", "thread_id": "thread"}


@pytest.fixture
def preset(base, monkeypatch):
    def make(name, events=(), status=0, flags=(), **model):
        provider = {"claude-code": "anthropic", "codex": "openai"}[name]
        monkeypatch.setenv(f"{provider.upper()}_API_KEY", KEY)
        program(base / "stand-in", STAND_IN.format(events=[THREAD, *events], status=status))
        spec = ModelSpec(name=f"{provider}/name", base_url="http://127.0.0.1:9/v1", **model)
        return build(base, ["./stand-in", *flags], preset=name, model=spec)

    return make


def seen(done):
    return json.loads(done.final(toy().repo)["seen"].data)


def test_claude_code_gets_its_model_its_prompts_and_no_tool_of_its_own(base, preset):
    write(base / "settings.json", "my settings")
    agent = preset(
        "claude-code", [said("One."), said("Two."), result()], flags=["--settings", "settings.json"]
    )
    done = run(agent, system="Be brief.")
    got = seen(done)
    flags = dict(zip(got["argv"], got["argv"][1:], strict=False))
    assert (flags["--tools"], flags["--model"], got["stdin"]) == ("", "name", toy().issue)
    assert "REPO_SECRET" not in str(got["argv"]) and base.name not in got["folder"]
    assert json.loads(got["mcp.json"])["mcpServers"]["repo"]["url"] == "[REPO_SECRET]/mcp"
    assert got["instructions.md"].endswith("Be brief.") and got["settings.json"] == "my settings"
    assert got["env"]["ANTHROPIC_API_KEY"] == "[REPO_MODEL_KEY]"
    assert got["env"]["ANTHROPIC_BASE_URL"] == "http://127.0.0.1:9"
    assert [reply.message.text for reply in done.replies] == ["One.", "Two."]
    assert (done.usage, done.cost) == (Usage(input=170, cached=50, cache_written=20, output=10), 0.5)


def test_codex_gets_its_model_its_prompts_and_no_shell(preset):
    system = 'Be "brief" \\ 🙂\n\x7f.'
    done = run(preset("codex", [item("One."), item("Two.")], price=Price(input=1e6, output=0)), system=system)
    got = seen(done)
    settings = tomllib.loads(got["repo.config.toml"])
    assert (settings["model"], settings["features"]["shell_tool"], got["stdin"]) == (
        "name",
        False,
        toy().issue,
    )
    assert settings["mcp_servers"]["repo"]["url"] == "[REPO_SECRET]/mcp" and "REPO_SECRET" not in str(
        got["argv"]
    )
    assert settings["model_providers"]["given"]["base_url"] == "http://127.0.0.1:9/v1"
    assert settings["developer_instructions"].endswith(system)
    assert json.loads(got["repo.models.json"])["models"][0]["apply_patch_tool_type"] is None
    assert [reply.message.text for reply in done.replies] == ["One.", "Two."]
    assert (done.usage, done.cost) == (Usage(input=170, cached=50, cache_written=20, output=10), 170)


@pytest.mark.parametrize(
    ("name", "events", "status", "expected"),
    [
        ("claude-code", [result(api_error_status=400, result="No credit")], 1, "void"),
        ("claude-code", [said("One."), RETRY], 1, "void"),
        ("claude-code", [RETRY, said("One."), result()], 0, "finished"),
        ("claude-code", [result(api_error_status=400, terminal_reason="prompt_too_long")], 1, "context"),
        ("claude-code", [result(stop_reason="refusal", terminal_reason="api_error")], 1, "refusal"),
        (
            "claude-code",
            [said("Cut") | {"error": "max_output_tokens"}, result(terminal_reason="api_error", result="Cut")],
            1,
            "error",
        ),
        ("claude-code", [said("API Error: 500")], 1, "error"),
        ("codex", [failed("Quota exceeded.")], 1, "void"),
        ("codex", [{"type": "error", "message": "Reconnecting... 1/5"}, item("One.")], 0, "finished"),
        ("codex", [failed("Codex ran out of room in the model's context window.")], 1, "context"),
        ("codex", [failed("This content was flagged.")], 1, "refusal"),
        ("codex", [item("Quota exceeded.")], 101, "error"),
    ],
)
def test_only_a_providers_failure_is_void(preset, name, events, status, expected):
    done = run(preset(name, events, status))
    assert ("void" if done.void else done.stop) == expected


@pytest.mark.parametrize(
    ("name", "model", "message"),
    [
        ("claude", None, "Did you mean `claude-code`"),
        ("Codex", None, "Export OPENAI_API_KEY"),
        ("claude-code", {"name": "anthropic/name"}, "Export ANTHROPIC_API_KEY"),
        ("claude-code", {"name": "openai/name"}, "cannot call openai/name"),
        ("codex", {"name": "deepseek/name"}, "cannot call deepseek/name"),
        ("codex", {"name": "openai/name", "params": {"seed": 1}}, "no model `params`"),
        ("codex", {"name": "openai/name", "base_url": "http://me:word@127.0.0.1:9"}, "no login"),
    ],
)
def test_a_preset_that_cannot_call_its_model_is_refused(base, name, model, message):
    write(base / "stand-in", "#!/bin/sh\n", 0o755)
    with pytest.raises(InputError, match=message):
        build(base, ["./stand-in"], preset=name, model=model and ModelSpec(**model)).check()
