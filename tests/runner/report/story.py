"""One preregistered run with a little of everything, by a scripted model that writes hostile text."""

import functools
import os
from pathlib import Path

from tests.support import TEMPTING, cli, toy, write_set
from tests.support.model_server import ModelServer, Say, Use, steps

MARKUP = '</script><!--<script><img src=x onerror="document.title=`owned`"> [bold]**x**[/bold] \x1b[2J\u202e'
KEY = "sk-story-0123456789abcdef"
HIDDEN_MARK = "test_negative"

CONFIG = """
taskset = "set"
repeats = 2

[model]
name = "openai/scripted"
base_url = "{url}"
key_env = "STORY_KEY"
price = {{ input = 1, output = 5 }}

[budget]
calls = 5

[arms.card]
extends = "seat"
cards = [{{ trigger = "alpha|beta", file = "evidence.md" }}]
context = "context.json"

[arms.voter]
extends = "bare"
vote = 2
repeats = 1

[prereg]
id = "PREREG-1"
hypothesis = '''{hypothesis}'''
prediction = "The card solves two tasks more."
treatment = "card"
also = ["voter"]
control = "seat"
predicted = {{ card = 0.9, seat = 0.5 }}
"""
CONTEXT = """[
 {"role": "user", "content": "Look around."},
 {"role": "assistant", "content": "", "tool_calls": [
  {"id": "call_0_0", "function": {"name": "repo", "arguments": "{\\"action\\": \\"list\\"}"}}]},
 {"role": "tool", "tool_call_id": "call_0_0", "content": "old.py"},
 {"role": "assistant", "content": "I have looked."}
]"""


def script(request):
    """With the card it fixes alpha and beta. Without, it fixes gamma, and runs out of calls on beta."""
    carded, planted = "<note>" in request.issue, "Look around." in str(request.history)
    right = carded or ("gamma" in request.issue and not planted)
    edit = {"action": "edit", "path": "calc.py", "old": "return a - b", "new": "return a + b"}
    says = [
        Say(MARKUP, [{"action": "read", "path": "calc.py"}, Use("{not json")]),
        Say(
            "It subtracts.", [edit if right else {"action": "write", "path": "calc.py", "content": TEMPTING}]
        ),
        Say(
            calls=[{"action": "run", "command": "printf '<b>\\033[31m' | tee '<i>.txt'; python -m pytest -q"}]
        ),
        Say("Status: fixed", [{"action": "list"}] * 2 * ("beta" in request.issue and not carded)),
    ]
    return steps(*[None] * 2 * planted, *says)(request)


def environment(root):
    """A vault of its own, and the suite's cache."""
    if not (home := root / "home").exists():
        home.mkdir()
        (home / "cache").symlink_to(Path(os.environ["FIXSEAL_HOME"], "cache"))
    return {"FIXSEAL_HOME": str(home), "STORY_KEY": KEY}


@functools.cache
def told(base):
    """The run, whose plan was amended before it started. It is made once for all the suites of a process."""
    (root := base / "story").mkdir()
    families = {"alpha": "diagnosis", "beta": "=1+1", "gamma": "diagnosis"}
    write_set(root / "set", *(toy(id, family=family) for id, family in families.items()))
    (root / "evidence.md").write_text("Reproduce the bug first.")
    (root / "context.json").write_text(CONTEXT)
    where = {"cwd": root, "env": environment(root)}
    with ModelServer(script) as server:
        for hypothesis in ("A card helps.", "A card <u>helps</u> | @octocat [a](http://127.0.0.1/)"):
            (root / "runner.toml").write_text(CONFIG.format(url=server.url, hypothesis=hypothesis))
            cli("runner", "prereg", "lock", **where)
        cli("runner", "eval", "--out", "runs/story", **where)
    return root / "runs/story"
