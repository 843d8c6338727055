"""What the presets share: run a program that prints JSON events, and hand back what they add up to."""

import json
import os
import signal
import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NoReturn

from . import HOME, PROVIDER_FAILED, REPORT, SYSTEM

Event = dict[str, Any]

_POINTER = "The repository is not on this machine's disk. Read, edit and run it with the `repo` tool."


def instructions() -> str:
    """Both programs expect the code in their working folder, so they are told where it is."""
    system = Path(SYSTEM).read_text() if os.path.exists(SYSTEM) else ""
    return f"{_POINTER}\n\n{system}".strip()


class Relay:
    def __init__(self) -> None:
        self.report: dict[str, Any] = {}
        self.transcript: list[str] = []
        self.failure: str | None = None
        """What the provider last did wrong, unless it has answered since."""
        self.status = 0

    def run(self, command: Sequence[str], env: dict[str, str], follow: Callable[[Event], None]) -> None:
        env = os.environ | env
        with subprocess.Popen(command, stdout=subprocess.PIPE, env=env, cwd=HOME, process_group=0) as program:
            # Interrupted, it still tells what it has spent.
            signal.signal(signal.SIGTERM, lambda *_: program.send_signal(signal.SIGINT))
            for line in program.stdout or ():
                try:
                    event = json.loads(line)
                except ValueError:
                    sys.stderr.buffer.write(line)
                else:
                    follow(event)
        self.status = program.returncode

    def interrupt(self) -> None:
        signal.raise_signal(signal.SIGTERM)

    def end(self) -> NoReturn:
        transcript = [{"text": text} for text in self.transcript]
        Path(REPORT).write_text(json.dumps(self.report | {"transcript": transcript}))
        print(*self.transcript[-1:])
        if "stop" in self.report:
            sys.exit(0)
        if self.failure:
            print(self.failure, file=sys.stderr)
            sys.exit(PROVIDER_FAILED)
        sys.exit(self.status if self.status >= 0 else 128 - self.status)
