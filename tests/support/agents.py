"""Scripted agents of each kind for the toy task, and the files that an experiment needs."""

import json
from pathlib import Path

from tests.support import FIXED

LIST = {"action": "list"}
TEST = {"action": "run", "command": "python -m pytest -q"}


def write(content=FIXED, path="calc.py"):
    return {"action": "write", "path": path, "content": content}


def run(command):
    return {"action": "run", "command": command}


def function(*calls, answer="Done."):
    def agent(issue, repo):
        for call in calls:
            repo.call(call)
        return answer

    return agent


def program(*calls, then="print('Done.')"):
    """The text of a command arm's program. `then` may use `issue`, `results` and `call`."""
    return f"""\
import json, os, sys, urllib.request

def call(arguments):
    body, headers = json.dumps(arguments).encode(), {{"content-type": "application/json"}}
    with urllib.request.urlopen(urllib.request.Request(os.environ["REPO_TOOL_URL"], body, headers)) as reply:
        return json.load(reply)

issue = sys.stdin.read()
results = [call(arguments) for arguments in json.loads({json.dumps(calls)!r})]
{then}
"""


def save(files, folder=Path()):
    """Write text or bytes exactly as given."""
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data.encode() if isinstance(data, str) else data)


SAVED = {
    "bom": lambda text: "\ufeff" + text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "no last newline": lambda text: text.removesuffix("\n"),
    "blank lines at the end": lambda text: text + "\n\n",
    "notepad": lambda text: "\ufeff" + text.removesuffix("\n").replace("\n", "\r\n"),
}
"""What editors do to a text file."""
