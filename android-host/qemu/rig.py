"""The library in an arm64 JVM under qemu, with a fake phone behind it and fake servers in front.

`scripts/test-apk` prepares the folder that TAPLINE_QEMU names.
"""

import base64
import contextlib
import json
import os
import queue
import subprocess
import tempfile
import threading
import time
import unittest
from collections.abc import Callable
from pathlib import Path

from phone import Phone
from servers import Servers

PREPARED = Path(os.environ["TAPLINE_QEMU"])
LIBRARY = PREPARED / "libtapline_android.so"
PATIENCE_S = 180


class JavaError(Exception):
    """A native call threw, or the process ended."""


class App:
    """One life of the app's process."""

    def __init__(self, folder: Path, phone: Phone, library: Path) -> None:
        self.folder = folder
        self.phone = phone
        self.outcomes: queue.Queue[tuple[str, bytes]] = queue.Queue()
        self.writing = threading.Lock()
        system = PREPARED / "system"
        qemu = ["qemu-aarch64", "-L", str(system), "-E", f"LD_LIBRARY_PATH={PREPARED}"]
        java = [str(next(system.glob("usr/lib/jvm/*/bin/java"))), "-Xint", "-XX:+UseSerialGC", "-Xmx128m"]
        names = {"TAPLINE_LIBRARY": str(library), "TAPLINE_CLOCK_FAULT": str(folder / "clock-fault")}
        with (folder / "log").open("ab") as log:
            self.process = subprocess.Popen(
                [*qemu, *java, "-cp", str(PREPARED), "dev.tapline.Relay"],
                env={"PATH": os.environ["PATH"], **names},
                cwd=folder,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
            )
        self.reader = threading.Thread(target=self.serve)
        self.reader.start()

    def start(self) -> None:
        setup = {
            "data": str(self.folder / "data"),
            "storage": str(self.folder / "storage"),
            "failure_file": str(self.folder / "last-failure"),
            "key": base64.b64encode(bytes(range(32))).decode(),
            "package": "dev.tapline",
            "sdk": 36,
            "android": "16",
            "maker": "qemu",
            "model": "aarch64",
            "locale": "en-US",
            "touch": True,
            "tv": False,
        }
        self.call("start", json.dumps(setup).encode())

    def stop(self) -> None:
        self.call("stop", b"")

    def report(self, event: str, **body: object) -> None:
        self.write("push", json.dumps({"event": event, "body": body}).encode() + b"\n")

    def kill(self) -> None:
        self.process.kill()
        self.reader.join()
        with contextlib.suppress(OSError, ValueError):
            self.process.communicate()

    def call(self, method: str, argument: bytes) -> None:
        self.write(method, argument)
        outcome, detail = self.outcomes.get(timeout=PATIENCE_S)
        if outcome in ("threw", "ended"):
            raise JavaError(f"{outcome}: {detail.decode()}")

    def write(self, method: str, argument: bytes) -> None:
        assert self.process.stdin
        with self.writing, contextlib.suppress(BrokenPipeError):
            self.process.stdin.write(b"%s %s\n" % (method.encode(), base64.b64encode(argument)))
            self.process.stdin.flush()

    def serve(self) -> None:
        assert self.process.stdout
        try:
            for line in self.process.stdout:
                word, _, encoded = line.decode().partition(" ")
                if word == "request":
                    self.answer(base64.b64decode(encoded))
                else:
                    self.outcomes.put((word, base64.b64decode(encoded)))
        finally:
            self.outcomes.put(("ended", (self.folder / "log").read_bytes()))

    def answer(self, frame: bytes) -> None:
        request = json.loads(frame)
        if "op" in request:
            body, attachment = self.phone.answer(request["op"], request["args"])
            self.write("push", json.dumps({"id": request["id"], "body": body}).encode() + b"\n" + attachment)


class Case(unittest.TestCase):
    """A test has `self.phone` and `self.servers`, and calls `self.launch().start()`."""

    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.phone = Phone()
        self.servers = Servers(os.environ["TAPLINE_FAKES"], self.folder)
        self.addCleanup(self.servers.close)
        (self.folder / "data").mkdir()
        (self.folder / "data/channels.toml").write_text(self.servers.config)

    def launch(self, library: Path = LIBRARY) -> App:
        app = App(self.folder, self.phone, library)
        self.addCleanup(app.kill)
        return app

    def until(self, what: str, condition: Callable[[], bool]) -> None:
        deadline = time.monotonic() + PATIENCE_S
        while not condition():
            if time.monotonic() > deadline:
                log = (self.folder / "log").read_text()
                self.fail(f"never happened: {what}\nchat:\n{self.servers.chat()}\nlog:\n{log}")
            time.sleep(0.2)

    def until_owner_reads(self, text: str) -> None:
        self.until(f"the owner reads {text!r}", lambda: text in self.servers.chat())
