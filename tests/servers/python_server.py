"""Serves echo, count and progress with the official Python SDK, on a free loopback port until its input ends."""

import os
import socket
import sys
import threading
from collections import Counter

import uvicorn
from mcp.server.mcpserver import Context, MCPServer

server = MCPServer("python", log_level="ERROR")
runs = Counter()


@server.tool()
async def echo(text: str) -> str:
    return text


@server.tool()
async def count(key: str = "") -> str:
    runs[key] += 1
    return str(runs[key])


@server.tool()
async def progress(steps: int, context: Context) -> str:
    for step in range(1, steps + 1):
        await context.report_progress(step, steps, f"step {step}")
    return "done"


def exit_when_input_ends():
    sys.stdin.read()
    os._exit(0)


threading.Thread(target=exit_when_input_ends, daemon=True).start()
listener = socket.create_server(("127.0.0.1", 0))
config = uvicorn.Config(server.streamable_http_app(), log_level="error")
print(f"port {listener.getsockname()[1]}", flush=True)
uvicorn.Server(config).run(sockets=[listener])
