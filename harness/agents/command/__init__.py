"""Command arms: any program as the agent, confined, and given the tool over HTTP."""

import os
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from harness.agents.command import presets
from harness.agents.command.inside import HOME, PROVIDER_FAILED, REPORT
from harness.agents.command.process import MAX_MEMORY, PYTHON, Ending, Process
from harness.agents.command.report import record
from harness.agents.command.view import View, survey
from harness.errors import InfrastructureError, InputError, ProviderError, SandboxError
from harness.events import Message, Stop
from harness.guest.wire import GUEST
from harness.models import ModelSpec
from harness.records import Record
from harness.sandbox import bubblewrap
from harness.tool import Tool

_POLL_SECONDS = 0.1
_LAST_WORD_SECONDS = 30


class Command(Record):
    kind: Literal["command"] = "command"
    command: tuple[str, ...]
    preset: str | None
    env: tuple[str, ...]
    """Names. Their values are read where the attempt runs, so no job or record holds one."""
    model: ModelSpec | None
    view: View
    hashes: dict[str, str] | None = Field(None, exclude=True)
    """Of its files when the run began. An attempt that meets other files is void."""

    @classmethod
    def build(
        cls,
        *,
        command: Sequence[str] | None,
        preset: str | None,
        mounts: Sequence[str],
        state: str | None,
        env: Sequence[str],
        model: ModelSpec | None,
        base: Path,
        private: Sequence[Path],
    ) -> "Command":
        """An arm from its keys as the user wrote them. Raises InputError if it could not start here."""
        if preset is not None:
            preset = preset.strip().lower()
            known = presets.check(preset, model)
            command = command or [known.program]
        if not command or not command[0] or any("\0" in word for word in (*command, *mounts, state or "")):
            raise InputError('`command` is a program and its arguments, such as ["python3", "agent.py"].')
        for name in env:
            _check_variable(name)
        view = survey(command, mounts, state, base, private)
        built = cls(
            command=tuple(command), preset=preset, env=tuple(sorted(set(env))), model=model, view=view
        )
        built._rehearse()
        return built

    def check(self) -> None:
        """Raise InputError if this machine, which need not have built the arm, could not run it."""
        try:
            self._values()
            self._insist_on_files()
        except InfrastructureError as error:
            raise InputError(str(error)) from None
        self._rehearse()

    def pinned(self) -> "Command":
        return self.model_copy(update={"hashes": self.view.hashes()})

    def meaning(self) -> dict[str, Any]:
        """All that decides what the arm does, with its files as they are now. It holds no secret."""
        return {
            "command": [word.replace(f"{self.view.base}/", "./") for word in self.command],
            "preset": self.preset,
            "env": list(self.env),
            "model": self.model and self.model.model_dump(mode="json"),
            "files": self.view.hashes(),
        }

    def run(self, opening: Sequence[Message], tool: Tool) -> Stop:
        from harness.agents.command.server import ToolServer

        with tool.clock.paused():
            values = self._values()
            self._insist_on_files()
        preset = presets.PRESETS.get(self.preset or "")
        command, folder = [str(self.view.program), *self.command[1:]], str(self.view.base)
        system = "\n\n".join(m.text for m in opening if preset and m.role == "system")
        stdin = "\n\n".join(m.text for m in opening if not (preset and m.role == "system"))
        if preset:
            command, folder = [*PYTHON, f"_program.{preset.module}", *self._anchored(command)], GUEST
        with closing(ToolServer(tool, values)) as server, closing(Process(self.view)) as process:
            env = self._environment(server.address) | presets.model_settings(self.model, preset) | values
            with tool.clock.paused():
                process.start(command, folder, env, stdin, system)
            stopped = _wait(process, tool)
            with tool.clock.paused():
                ending = process.finish()
        report = record(ending, tool, server.scrubber, self.model)
        with tool.clock.paused():
            self._insist_on_files()
        stop = _judge(ending, stopped, server.scrubber.tail(ending.stderr, 2000), tool)
        return report.stop or stop

    def _values(self) -> dict[str, str]:
        """What the program gets from this machine's environment."""
        if unset := [name for name in self.env if name not in os.environ]:
            raise ProviderError(f"{unset[0]} is not set. Export it, or take it out of `env`.", fatal=True)
        values = {name: os.environ[name] for name in self.env}
        if preset := presets.PRESETS.get(self.preset or ""):
            values["REPO_MODEL_KEY"] = key = preset.key(self.model)
            if not (key or self.env or self.view.state):  # either may hold another way to log in
                name = preset.key_env(self.model)
                raise ProviderError(f"`{self.preset}` has no key. Export {name}.", fatal=True)
        return values

    def _insist_on_files(self) -> None:
        """Mounts are live, so an edit would reach the attempts that follow it."""
        if self.hashes is None:
            return
        try:
            now = self.view.hashes()
            changed = [f"`{name}` differs" for name in now if now[name] != self.hashes[name]]
        except InputError as error:
            changed = [str(error)]
        if changed:
            cause = f"The agent's files are not the ones that the run began with ({changed[0]})."
            raise InfrastructureError(f"{cause} Restore them, or start a new run.", fatal=True)

    def _anchored(self, command: list[str]) -> Iterator[str]:
        """A preset shows its folder to the model, so it works in its home, and files need full paths."""
        for word in command:
            flag, equals, name = word.partition("=") if word.startswith("-") else ("", "", word)
            file = self.view.base / name
            yield f"{flag}{equals}{file}" if os.path.isfile(file) else word

    def _environment(self, address: str) -> dict[str, str]:
        return {
            "PATH": os.pathsep.join(self.view.path),
            "HOME": HOME,
            "LANG": "C.UTF-8",
            "NO_PROXY": "127.0.0.1,localhost",
            "REPO_TOOL_URL": f"{address}/tool",
            "REPO_MCP_URL": f"{address}/mcp",
            "REPO_REPORT_FILE": REPORT,
        }

    def _rehearse(self) -> None:
        """Set up the confinement once, and look for the program in it without running it."""
        if problem := bubblewrap.problem():
            raise InputError(f"A command arm cannot be confined on this machine: {problem}")
        try:
            with closing(Process(self.view)) as process:
                process.start(["/bin/sh", "-c", 'test -x "$0"', str(self.view.program)], "/", {})
                process.ended(60)
                status = process.finish().status
        except SandboxError as error:
            raise InputError(str(error)) from None
        if status:
            raise InputError(f"{self.view.program} is not visible to the agent. Add its folder to `mounts`.")


def _check_variable(name: str) -> None:
    if "=" in name:
        raise InputError(f"`env` lists names only. Export {name.partition('=')[0]}, and list just that.")
    if name in ("PATH", "HOME") or name.startswith("REPO_"):
        raise InputError(f"The agent gets its own {name}. Take it out of `env`.")


def _wait(process: Process, tool: Tool) -> bool:
    """Wait for the program to end, and return True if it has to be stopped instead."""
    deadline = tool.clock.limit
    while not process.ended(_POLL_SECONDS):
        if tool.spent():  # every call is refused now, but an answer and a report may be on their way
            deadline = min(deadline, tool.clock.worked + _LAST_WORD_SECONDS)
        if tool.failure or tool.clock.cancelled or tool.clock.worked >= deadline:
            tool.spent()
            return True
    return False


def _judge(ending: Ending, stopped: bool, stderr: str, tool: Tool) -> Stop:
    tool.clock.sleep()  # a cancelled attempt ends here, with its cost on record
    if tool.failure:
        raise tool.failure
    how = f"exited with {ending.status}" if ending.status >= 0 else f"was killed by signal {-ending.status}"
    why = f": {stderr}" if stderr else "."
    if ending.status == PROVIDER_FAILED and tool.stop != "calls":  # out of calls, its tree is final
        raise ProviderError(f"The agent's provider failed (it {how}){why}")
    if ending.out_of_memory:
        tool.note(f"The agent was stopped at its memory limit of {MAX_MEMORY >> 30} GB.")
        return "error"
    if stopped:
        tool.note(f"The agent was stopped at the end of its budget{why}")
        return tool.stop or "time"
    if not ending.status:
        return "finished"
    if not tool.calls:
        raise ProviderError(f"The agent {how} before its first call{why}")
    tool.note(f"The agent {how}{why}")
    return "error"
