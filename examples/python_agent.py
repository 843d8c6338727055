"""Evaluate a Python function as an agent, beside the control that changes nothing.

    python examples/python_agent.py [SET]

The agent has no model. It flips one operator at a time, and keeps the first change under which the
example in the issue holds: a baseline that a real agent should beat.
"""

import re
import shlex
import sys

from runner import Repo, evaluate

FLIPS = {" - ": " + ", " + ": " - ", " < ": " <= ", " > ": " >= "}


def flip_operators(issue: str, repo: Repo) -> str:
    example = re.search(r"`(assert [^`]+)`", issue)
    path = re.search(r"[\w/]+\.py", issue)
    repo.call(action="list")
    if not (example and path):
        return "The issue names no file and assertion.\nSTATUS: not fixed"
    check = f"from {path[0][:-3].replace('/', '.')} import *; {example[1]}"
    source = repo.call(action="run", command=f"cat {path[0]}").output.removesuffix("[exit code 0]")
    for found in re.finditer("|".join(map(re.escape, FLIPS)), source):
        flipped = source[: found.start()] + FLIPS[found[0]] + source[found.end() :]
        repo.call(action="write", path=path[0], content=flipped)
        if repo.call(action="run", command=f"python -c {shlex.quote(check)}").output.endswith(
            "[exit code 0]"
        ):
            return "STATUS: fixed"
    repo.call(action="write", path=path[0], content=source)
    return "STATUS: not fixed"


if __name__ == "__main__":
    result = evaluate("idle", agents={"flip": flip_operators}, taskset=(sys.argv[1:] or ["fix6-v1"])[0])
    for name, arm in result.arms.items():
        print(f"{name}: solved {arm.solved} of {arm.solved + arm.failed}, failures {arm.tags}")
