"""The Agent seam."""

from collections.abc import Sequence
from typing import Protocol

from harness.events import Message, Stop
from harness.tool import Tool


class Agent(Protocol):
    def run(self, opening: Sequence[Message], tool: Tool) -> Stop:
        """Work on the task, which is the last of the opening messages, and say why the work ended.

        Raise InfrastructureError to make the attempt void. One agent serves many attempts at once.
        """
