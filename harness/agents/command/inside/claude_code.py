"""The preset `claude-code`: run `claude --print` with no tool but `repo`."""

import json
import os
import sys
from pathlib import Path

from . import FOLDER
from .relay import Event, Relay, instructions

_OUT_OF_CONTEXT = ("prompt_too_long", "blocking_limit", "rapid_refill_breaker")
_DAY_MS = 86_400_000


class ClaudeCode(Relay):
    def follow(self, event: Event) -> None:
        match event:
            case {"subtype": "init", "tools": tools} if "mcp__repo__repo" not in tools:
                print("Claude Code did not connect to the tool.", file=sys.stderr, flush=True)
                os._exit(1)  # before it spends anything on a task that it cannot see
            case {"subtype": "api_retry"}:
                self.failure = f"{event['error']} (status {event['error_status']}, try {event['attempt']})"
                if event["error"] == "authentication_failed" and event["attempt"] > 1:
                    self.interrupt()  # it would try a wrong key for minutes
            case {"type": "assistant", "message": message} if not event.get("error"):
                self.report.pop("stop", None)
                self.failure, self.report["model"] = None, message["model"]
                self.transcript += [block["text"] for block in message["content"] if block["type"] == "text"]
            case {"type": "assistant", "error": "max_output_tokens"}:  # the model's doing, not the provider's
                self.report["stop"] = "error"
            case {"type": "result"}:
                self._finish(event)

    def _finish(self, result: Event) -> None:
        models = list(result.get("modelUsage", {}).values())
        fresh, cached, written, output = (
            sum(model[f"{name}Tokens"] for model in models)
            for name in ("input", "cacheReadInput", "cacheCreationInput", "output")
        )
        self.report["usage"] = {
            "input": fresh + cached + written,
            "cached": cached,
            "cache_written": written,
            "output": output,
        }
        if all(model.get("costBasis") != "unknown" for model in models):  # or it is a guess
            self.report["cost"] = result["total_cost_usd"]
        said = result.get("result") or "; ".join(result.get("errors", ()))
        if result.get("terminal_reason") in _OUT_OF_CONTEXT:
            self.report["stop"] = "context"
        elif result.get("stop_reason") == "refusal":
            self.report["stop"] = "refusal"
        elif result.get("api_error_status") or result.get("terminal_reason") == "api_error":
            self.failure = said
        elif result["is_error"]:
            print(said, file=sys.stderr)


def main() -> None:
    servers, system = Path(FOLDER, "mcp.json"), Path(FOLDER, "instructions.md")
    repo = {"type": "http", "url": os.environ["REPO_MCP_URL"], "timeout": _DAY_MS, "alwaysLoad": True}
    servers.write_text(json.dumps({"mcpServers": {"repo": repo}}))
    system.write_text(instructions())
    command = [
        *sys.argv[1:],
        *("--print", "--output-format", "stream-json", "--verbose", "--no-session-persistence"),
        *("--tools", "", "--allowedTools", "mcp__repo__repo", "--permission-mode", "dontAsk"),
        *("--strict-mcp-config", "--mcp-config", str(servers), "--append-system-prompt-file", str(system)),
    ]
    env = {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1", "MCP_TIMEOUT": "120000"}
    if model := os.environ.get("REPO_MODEL"):
        command += ["--model", model]
    if url := os.environ.get("REPO_MODEL_URL"):
        env["ANTHROPIC_BASE_URL"] = url.removesuffix("/v1")
    if key := os.environ.get("REPO_MODEL_KEY"):
        env["ANTHROPIC_API_KEY"] = key
    relay = ClaudeCode()
    relay.run(command, env, relay.follow)
    relay.end()


if __name__ == "__main__":
    main()
