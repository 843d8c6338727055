"""The built-in agent: ask the model, run its calls, and repeat."""

from collections.abc import Sequence
from typing import Literal

from harness.errors import ProviderError
from harness.events import Message, Stop
from harness.models import ContextOverflow, ModelSpec, OutOfTime, ToolSpec, connect
from harness.records import Record
from harness.tool import NAME, SCHEMA, Tool

_MAX_IDLE_TURNS = 3
# Several servers refuse a conversation that ends with the assistant's turn.
_GO_ON = Message(role="user", text="Your reply was cut off. Go on.")


class Loop(Record):
    kind: Literal["loop"] = "loop"
    model: ModelSpec

    def run(self, opening: Sequence[Message], tool: Tool) -> Stop:
        with tool.clock.paused():  # the first attempt of a process imports the HTTP client
            model = connect(self.model)
        tools = [ToolSpec(NAME, tool.description, SCHEMA)]
        messages, idle = list(opening), 0
        while not tool.spent():
            try:
                reply = model.reply(messages, tools, tool.clock)
            except OutOfTime:
                return "time"
            except ContextOverflow as error:
                if len(messages) == len(opening):
                    cause = f"The opening messages do not fit the context of {self.model.name}: {error}"
                    raise ProviderError(cause, fatal=True) from None
                return "context"
            tool.record(reply)
            if tool.budget.cost and reply.cost is None:
                tool.note("The server gave no usage for a reply, so the cost limit did not count it.")
            messages.append(reply.message)
            if stop := tool.spent():
                return stop
            if reply.end in ("refusal", "context"):
                return reply.end
            idle = 0 if reply.message.calls else idle + 1
            if idle and (reply.end == "done" or idle == _MAX_IDLE_TURNS):
                return "finished"
            if idle:
                messages.append(_GO_ON)
            for call in reply.message.calls:
                unknown = None if call.name == NAME else f"there is no tool {call.name!r}; use `{NAME}`"
                ok, output = tool.call(call.arguments, call.id, call.problem or unknown)
                messages.append(Message(role="tool", call_id=call.id, ok=ok, text=output))
        return tool.stop or "time"
