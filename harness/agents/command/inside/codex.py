"""The preset `codex`: run `codex exec` with no way to the code but `repo`."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

from . import HOME
from .relay import Event, Relay, instructions

_FOLDER = Path(HOME, ".codex")
_FEATURES_OFF = (
    *("shell_tool", "view_image", "apps", "plugins", "goals", "sleep_tool"),
    *("image_generation", "browser_use", "computer_use", "tool_suggest", "unbounded_connection_retries"),
)
_STOPS = {  # its events carry a message, and no code
    "context": r"context window",
    "refusal": r"flagged|for safety reasons|content_filter",
}


class Codex(Relay):
    thread = ""

    def follow(self, event: Event) -> None:
        match event:
            case {"type": "thread.started", "thread_id": thread}:
                self.thread = thread
            case {"type": "item.completed", "item": {"type": "agent_message", "text": text}}:
                self.failure = None
                self.transcript.append(text)
            case {"type": "item.started"} | {"type": "turn.completed"}:
                self.failure = None
            case {"type": "error", "message": text}:
                self.failure = text
            case {"type": "turn.failed", "error": {"message": text}}:
                self.failure = text
                for stop, words in _STOPS.items():
                    if re.search(words, text):
                        self.report["stop"] = stop

    def count(self) -> None:
        """From its session's log: its events give tokens only for a turn that went well."""
        for log in _FOLDER.glob(f"sessions/**/*{self.thread}.jsonl") if self.thread else ():
            for line in log.read_bytes().split(b"\n")[:-1]:
                match json.loads(line):
                    case {"payload": {"type": "token_count", "info": {"total_token_usage": usage}}}:
                        if not usage["input_tokens"]:  # an overflow of the context resets the count
                            continue
                        self.report["usage"] = {
                            "input": usage["input_tokens"],
                            "cached": usage["cached_input_tokens"],
                            "cache_written": usage.get("cache_write_input_tokens", 0),
                            "output": usage["output_tokens"],
                        }
                    case {"type": "turn_context", "payload": {"model": model}}:
                        self.report["model"] = model


def _catalog(program: str) -> str:
    """Its own list of models, less the tools that come with a model and that no setting switches off."""
    command = [program, "debug", "models", "--bundled"]
    catalog = json.loads(subprocess.check_output(command, cwd=HOME, stdin=subprocess.DEVNULL))
    for model in catalog["models"]:
        model |= {"apply_patch_tool_type": None, "experimental_supported_tools": []}
    (path := _FOLDER / "repo.models.json").write_text(json.dumps(catalog))
    return str(path)


def _settings(program: str) -> dict[str, Any]:
    settings = {
        "developer_instructions": instructions(),
        "model_catalog_json": _catalog(program),
        "approval_policy": "never",
        "sandbox_mode": "read-only",
        "web_search": "disabled",
        "agents.enabled": False,
        "analytics.enabled": False,
        "tools.experimental_request_user_input.enabled": False,
        **{f"features.{name}": False for name in _FEATURES_OFF},
        "mcp_servers.repo.url": os.environ["REPO_MCP_URL"],
        "mcp_servers.repo.required": True,
        "mcp_servers.repo.omit_tools_from": ["deferred"],  # or the model would have to search for it
        "mcp_servers.repo.default_tools_approval_mode": "approve",
        "mcp_servers.repo.startup_timeout_sec": 120,
        "mcp_servers.repo.tool_timeout_sec": 86_400,
    }
    if model := os.environ.get("REPO_MODEL"):
        settings["model"] = model
    if url := os.environ.get("REPO_MODEL_URL"):
        provider = {"name": "given", "base_url": url, "wire_api": "responses", "env_key": "REPO_MODEL_KEY"}
        settings["model_provider"] = "given"
        settings |= {f"model_providers.given.{name}": value for name, value in provider.items()}
    return settings


def main() -> None:
    _FOLDER.mkdir(exist_ok=True)
    # A profile is laid over the state's own config.toml, and keeps the address off the command line.
    lines = [
        f"{name} = {json.dumps(value, ensure_ascii=False)}\n"
        for name, value in _settings(sys.argv[1]).items()
    ]
    (_FOLDER / "repo.config.toml").write_text("".join(lines).replace("\x7f", r"\u007f"))
    env = {"CODEX_EXEC_SERVER_URL": "none"}  # it has no machine of its own to work on
    if key := os.environ.get("REPO_MODEL_KEY"):
        env["CODEX_API_KEY"] = key
    command = [
        sys.argv[1],
        "exec",
        *sys.argv[2:],
        "--json",
        "--skip-git-repo-check",
        "--profile",
        "repo",
        "-",
    ]
    relay = Codex()
    relay.run(command, env, relay.follow)
    relay.count()
    relay.end()


if __name__ == "__main__":
    main()
