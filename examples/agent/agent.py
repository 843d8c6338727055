#!/usr/bin/env python3
"""A small agent for a command arm: a chat-completions model, given the tool over plain HTTP."""

import http.client
import json
import os
import signal
import sys
import time
import urllib.error
import urllib.request

PROVIDER_FAILED = 75
TRIES = 3
SYSTEM = "Fix the issue with the `repo` tool. Reproduce it, mend its cause, and run the tests."


def fetch(url, body=None, headers=None):
    request = urllib.request.Request(url, body, {"Content-Type": "application/json", **(headers or {})})
    with urllib.request.urlopen(request) as response:
        return json.load(response)


def ask(messages, tool):
    """The model's next message and its token counts. If the provider fails, the cell is void."""
    url = os.environ["REPO_MODEL_URL"] + "/chat/completions"
    tools = [{"type": "function", "function": tool}]
    body = json.dumps({"model": os.environ["REPO_MODEL"], "messages": messages, "tools": tools}).encode()
    key = os.environ.get("MODEL_API_KEY")
    for tried in range(TRIES):
        time.sleep(tried)
        try:
            reply = fetch(url, body, {"Authorization": f"Bearer {key}"} if key else None)
            return reply["choices"][0]["message"], reply.get("usage") or {}
        except urllib.error.HTTPError as error:
            failure = f"{error}: {error.read().decode(errors='replace')}"
            if error.code == 400 and "context" in failure:  # the agent's own result, not the provider's fault
                return None, {}
            if error.code < 500 and error.code != 429:
                break
        except (OSError, http.client.HTTPException, ValueError, LookupError) as error:
            failure = repr(error)
    print(failure, file=sys.stderr)
    sys.exit(PROVIDER_FAILED)


def work(report):
    tool_url = os.environ["REPO_TOOL_URL"]
    tool = fetch(tool_url)
    messages = [{"role": "system", "content": SYSTEM}, {"role": "user", "content": sys.stdin.read()}]
    while True:
        message, usage = ask(messages, tool)
        if message is None:
            report["stop"] = "context"
            return ""
        messages.append(message)
        report["usage"]["input"] += usage.get("prompt_tokens", 0)
        report["usage"]["output"] += usage.get("completion_tokens", 0)
        if text := message.get("content") or "":
            report["transcript"].append({"text": text})
        if not message.get("tool_calls"):
            return text
        for call in message["tool_calls"]:
            result = fetch(tool_url, call["function"]["arguments"].encode())
            if not result["ok"] and result["output"].startswith("Refused:"):
                return text
            messages.append({"role": "tool", "tool_call_id": call["id"], "content": result["output"]})


def main():
    report = {"usage": {"input": 0, "output": 0}, "transcript": []}
    try:
        print(work(report))
    finally:
        with open(os.environ["REPO_REPORT_FILE"], "w") as file:
            json.dump(report, file)


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # out of time, it still hands back its report
    main()
