"""The fake Telegram and model servers, with Telegram behind TLS."""

import asyncio
import contextlib
import json
import re
import ssl
import subprocess
import threading
from pathlib import Path
from typing import Any


class Servers:
    """Drives `crates/android/examples/fakes.rs`."""

    def __init__(self, program: str, folder: Path) -> None:
        self.process = subprocess.Popen([program], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        plain: str = self.send("look")["config"]
        address = re.search(r'api_url = "http://127.0.0.1:(\d+)', plain)
        assert address, plain
        certificate, key = make_certificate(folder)
        port = serve_tls(certificate, key, int(address[1]))
        # By name, so that the library resolves it and checks the certificate against it.
        self.config = plain.replace(address[0], f'api_url = "https://localhost:{port}')
        self.config += f'[network]\nca_file = "{certificate}"\n[console]\nport = 0\n'

    def owner_says(self, text: str) -> None:
        self.send({"say": text})

    def model_calls(self, tool: str, **arguments: Any) -> None:
        self.send({"reply": {"calls": [[tool, arguments]], "held": False}})

    def chat(self) -> str:
        return "\n".join(self.send("look")["chat"])

    def model_requests(self) -> list[str]:
        return list(self.send("look")["requests"])

    def send(self, command: Any) -> Any:
        assert self.process.stdin and self.process.stdout
        print(json.dumps(command), file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline())

    def close(self) -> None:
        self.process.kill()
        self.process.communicate()


def make_certificate(folder: Path) -> tuple[Path, Path]:
    certificate, key = folder / "certificate.pem", folder / "key.pem"
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2"
    names = "-subj /CN=localhost -addext subjectAltName=DNS:localhost -addext basicConstraints=CA:FALSE"
    files = ["-out", str(certificate), "-keyout", str(key)]
    subprocess.run(command.split() + names.split() + files, check=True, capture_output=True)
    return certificate, key


def serve_tls(certificate: Path, key: Path, plain_port: int) -> int:
    """Returns a port that takes TLS and passes the bytes on, for as long as this process lives."""

    async def copy(source: asyncio.StreamReader, target: asyncio.StreamWriter) -> None:
        with contextlib.suppress(OSError), contextlib.closing(target):
            while data := await source.read(1 << 16):
                target.write(data)

    async def forward(client: asyncio.StreamReader, to_client: asyncio.StreamWriter) -> None:
        with contextlib.suppress(OSError), contextlib.closing(to_client):
            server, to_server = await asyncio.open_connection("127.0.0.1", plain_port)
            await asyncio.gather(copy(client, to_server), copy(server, to_client))

    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    loop = asyncio.new_event_loop()
    server = loop.run_until_complete(asyncio.start_server(forward, "127.0.0.1", 0, ssl=context))
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return int(server.sockets[0].getsockname()[1])
