"""The tool over MCP: the official SDK answers one streamable-HTTP request at a time, keeping no session."""

import asyncio
import logging
from collections.abc import Iterable
from typing import Any

import httpx
from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecuritySettings

from harness.agents.command.server import ToolServer
from harness.tool import NAME, SCHEMA

logging.getLogger("mcp").addHandler(logging.NullHandler())  # an agent's bad request is no news for the user

_HOSTS = ["127.0.0.1:*", "localhost:*"]
# The specification asks a server to check Origin, and by default the SDK does not.
_LOOPBACK = TransportSecuritySettings(allowed_hosts=_HOSTS, allowed_origins=[f"http://{h}" for h in _HOSTS])


def exchange(
    server: ToolServer, headers: Iterable[tuple[str, str]], body: bytes, message: object
) -> tuple[int, bytes]:
    """The status and body that answer a POST. `message` is its body, parsed."""
    counted = False

    async def list_tools(*_: object) -> types.ListToolsResult:
        tool = types.Tool(name=NAME, description=server.tool.description, input_schema=SCHEMA)
        return types.ListToolsResult(tools=[tool])

    async def call_tool(_: object, call: types.CallToolRequestParams) -> types.CallToolResult:
        nonlocal counted
        counted = True
        unknown = None if call.name == NAME else f"there is no tool {call.name[:100]!r}; use `{NAME}`"
        ok, output = server.call(call.arguments or {}, unknown)
        return types.CallToolResult(content=[types.TextContent(text=output)], is_error=not ok)

    async def post() -> httpx.Response:
        app: Server[Any] = Server(NAME, on_list_tools=list_tools, on_call_tool=call_tool)
        manager = StreamableHTTPSessionManager(
            app, json_response=True, stateless=True, security_settings=_LOOPBACK
        )
        raw = [(name.encode("latin-1"), value.encode("latin-1")) for name, value in headers]
        request = httpx.Request("POST", "http://127.0.0.1/", headers=raw, content=body)
        async with manager.run():
            response = await httpx.ASGITransport(manager.handle_request).handle_async_request(request)
            await response.aread()
            return response

    response = asyncio.run(post())
    if not counted and isinstance(message, dict) and message.get("method") == "tools/call":
        server.call(message.get("params"), "not a valid MCP call")
    return response.status_code, response.content
