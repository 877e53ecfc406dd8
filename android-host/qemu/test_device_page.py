"""What an owner meets first: the app's console, and its Device page."""

import json
import urllib.request
from typing import Any
from urllib.parse import urlsplit

from rig import Case


def fetch(url: str, session: str = "", body: bytes | None = None) -> bytes:
    headers = {"Content-Type": "application/json"}
    if session:
        headers["Authorization"] = f"Session {session}"
    without_proxy = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with without_proxy.open(urllib.request.Request(url, body, headers)) as response:
        return bytes(response.read())


class DevicePage(Case):
    def test_the_app_signs_in_and_a_failed_phone_test_gives_advice(self) -> None:
        app = self.launch()
        app.start()
        app.report("console_wanted", page="/#device")
        self.until("the app is given its console", lambda: bool(self.phone.console_url))
        link = urlsplit(self.phone.console_url)
        origin = f"http://{link.netloc}"
        self.assertIn(b"Test this phone", fetch(f"{origin}/pages/device.js"))
        session = json.loads(fetch(f"{origin}/api/signin?{link.query}", body=b"{}"))["session"]

        def device() -> Any:
            return json.loads(fetch(f"{origin}/api/device", session))

        # This phone never shows the test screen.
        fetch(f"{origin}/api/device/test", session, b"{}")
        self.until("the test has ended", lambda: bool(device()["checks"]))
        report = device()["report"]
        self.assertIn("(aarch64)", report)
        self.assertIn("ok    Protect keys", report)
        self.assertIn("FAIL  Read the screen: The test screen could not be read", report)
