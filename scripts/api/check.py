"""Run by scripts/check-api, with the path of the tapline binary."""

import asyncio
import base64
import re
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread
from typing import IO

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

TAPLINE = sys.argv[1]
# As long as a generated one: a shorter token is locked out by the wrong ones that schemathesis tries.
TOKEN = "for-this-check-only-0123456789abcdef"
BEARER = f"Bearer {TOKEN}"
CONFIG = f"[console]\nport = 0\n[api]\nenabled = true\nport = 0\ntoken = '{TOKEN}'\n"


@dataclass
class Daemon:
    data: str
    url: str
    keyboard: IO[str]
    terminal: IO[str]

    def approve(self) -> None:
        """As the owner, at the daemon's own terminal."""
        print(wait_for(self.terminal, r"/approve \w{6}"), file=self.keyboard, flush=True)


def wait_for(lines: IO[str], pattern: str) -> str:
    for line in lines:
        if found := re.search(pattern, line):
            return found[0]
    raise SystemExit(f"tapline ended before it printed {pattern}")


@contextmanager
def daemon(config: str = "") -> Iterator[Daemon]:
    with TemporaryDirectory() as data:
        Path(data, "channels.toml").write_text(CONFIG + config)
        pipe = subprocess.PIPE
        command = [TAPLINE, "run", "--data", data]
        with subprocess.Popen(
            command, cwd=data, stdin=pipe, stdout=pipe, stderr=subprocess.STDOUT, text=True
        ) as run:
            assert run.stdin and run.stdout
            try:
                url = wait_for(run.stdout, r"(?<=API: )\S+")
                yield Daemon(data, url, run.stdin, run.stdout)
            finally:
                run.kill()


def name(screen: str, label: str) -> str:
    found = re.search(rf"^(\d+-\d+) {label}", screen, re.MULTILINE)
    assert found, f"no {label} in:\n{screen}"
    return found[1]


async def text_mom(client: Client, owner: Daemon | None) -> None:
    async def call(tool: str, fails: bool = False, **args: str) -> str:
        result = await client.call_tool(tool, args, read_timeout_seconds=60)
        assert bool(result.is_error) == fails and result.content[0].type == "text", result
        return str(result.content[0].text)

    hints = {tool.name: tool.annotations for tool in (await client.list_tools()).tools}
    assert hints["tap"] and hints["tap"].destructive_hint
    assert hints["get_screen_info"] and hints["get_screen_info"].read_only_hint
    home = await call("get_screen_info")
    chats = await call("tap", element=name(home, "Messages"))
    assert "older read" in await call("tap", fails=True, element=name(home, "Clock"))
    await call("tap", element=name(chats, "Mom"))
    send = name(await call("input_text", text="On my way"), "Send")
    held = await call("tap", fails=True, element=send)
    if owner:
        owner.approve()
        approval = re.findall(r'"approval": "(\w+)"', held)[0]
        name(await call("tap", element=send, approval=approval), "On my way")
    else:
        assert "tapline run" in held, held
    picture = (await client.call_tool("take_screenshot")).content[1]
    assert picture.type == "image" and base64.b64decode(picture.data).startswith(b"\xff\xd8")


def stdio(data: str, *more: str) -> StdioServerParameters:
    return StdioServerParameters(command=TAPLINE, args=["mcp", "--data", data, *more], cwd=data)


async def check_mcp(mode: str) -> None:
    with daemon() as owner:
        async with (
            httpx2.AsyncClient(headers={"Authorization": BEARER}, timeout=60) as http,
            Client(streamable_http_client(f"{owner.url}/mcp", http_client=http), mode=mode) as client,
        ):
            await text_mom(client, owner)
    with daemon() as owner:
        async with Client(stdio(owner.data), mode=mode) as client:
            await text_mom(client, owner)
    with daemon() as owner, TemporaryDirectory() as data:
        async with Client(stdio(data, "--url", owner.url, "--token", TOKEN), mode=mode) as client:
            await text_mom(client, owner)
    with TemporaryDirectory() as data:
        async with Client(stdio(data), mode=mode) as client:
            await text_mom(client, None)
    print(f"MCP, {mode}: done over HTTP, and on stdio by folder, by address and alone", flush=True)


def check_openapi() -> None:
    # A question would hold the phone for five minutes, and `wait` for two: all else would be a 409.
    # With these rules a risky step ends at once, since only a real phone could approve it.
    risks = [
        "pay",
        "send",
        "call",
        "delete",
        "install",
        "permission",
        "security",
        "reveal",
        "web",
        "private_app",
        "flagged",
    ]
    tools = ["read_notifications", "reply_to_notification", "send_sms", "senses"]
    rules = f"[policy]\ndeny = ['*: wait']\non_phone = {risks}\n[tools]\n" + "".join(
        f"{t} = true\n" for t in tools
    )
    with daemon(rules) as served:
        Thread(target=served.terminal.read, daemon=True).start()
        # `?wait=` holds a request for as long as it says, which is no time-out.
        Path(served.data, "schemathesis.toml").write_text('[parameters]\n"query.wait" = 0\n')
        options = [
            "--checks",
            "all",
            "--max-examples",
            "5",
            "--seed",
            "1",
            "--generation-database",
            "none",
            "--no-color",
        ]
        command = [
            str(Path(sys.executable).with_name("schemathesis")),
            "run",
            f"{served.url}/openapi.json",
            *options,
        ]
        subprocess.run([*command, "--header", f"Authorization: {BEARER}"], cwd=served.data, check=True)


for lifecycle in ("legacy", "2026-07-28"):
    asyncio.run(check_mcp(lifecycle))
check_openapi()
