"""Write a small program, make it an arm, and run one attempt on the toy task."""

import textwrap

from harness.agents.command import Command
from harness.attempt import Job, attempt
from harness.events import Message
from harness.sandbox import SandboxSpec
from harness.tool import Budget
from tests.support import FIXED, toy

PRELUDE = f"""#!/usr/bin/env python3
import json, os, signal, socket, subprocess, sys, time, urllib.request
from pathlib import Path

def post(body, url=os.environ["REPO_TOOL_URL"], **headers):
    try:
        return json.load(urllib.request.urlopen(urllib.request.Request(url, body, headers)))
    except urllib.error.HTTPError as error:
        return error.code

def call(**arguments):
    return post(json.dumps(arguments).encode())

def fix():
    call(action="write", path="calc.py", content={FIXED!r})

def say(value):
    print(json.dumps(value))

report = Path(os.environ["REPO_REPORT_FILE"])
"""


def write(path, text="", mode=0o644):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    path.chmod(mode)
    return path


def program(path, code):
    return write(path, PRELUDE + textwrap.dedent(code), 0o700)


def build(base, command=("./agent.py",), **keys):
    unset = {"preset": None, "mounts": (), "state": None, "env": (), "model": None, "private": ()}
    return Command.build(command=command, base=base, **unset | keys)


def arm(base, code, **keys):
    program(base / "agent.py", code)
    return build(base, **keys)


def run(agent, task=None, system=None, cancel=None, **budget):
    task = task or toy().task
    opening = [Message(role="system", text=system)] if system else []
    opening.append(Message(role="user", text=task.issue))
    return attempt(Job(task, agent, tuple(opening), Budget(**budget), SandboxSpec(kind="bubblewrap")), cancel)
