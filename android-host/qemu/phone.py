"""Plays the Java host: an unlocked phone that shows one app."""

import struct
from dataclasses import dataclass, field
from typing import Any

WIDTH, HEIGHT = 1080, 2400
# The flags of `crates/android/src/phone/tree.rs`.
CLICKABLE, CHECKABLE, CHECKED = 1 << 0, 1 << 4, 1 << 5

Reply = tuple[Any, bytes]


@dataclass
class View:
    kind: str
    text: str
    bounds: tuple[int, int, int, int]
    flags: int = 0

    def pack(self, depth: int) -> bytes:
        texts = [text.encode() for text in (f"android.widget.{self.kind}", "", self.text, "", "", "")]
        fixed = struct.pack(">3H4i", depth, self.flags, 0, *self.bounds)
        return fixed + b"".join(struct.pack(">I", len(text)) + text for text in texts)


@dataclass
class Phone:
    """A request `op` is answered by the method `on_op`. Others, such as notifications, get null."""

    views: list[View] = field(default_factory=list)
    # Width, height and RGBA.
    picture: tuple[int, int, bytes] = (108, 240, b"\xff" * 108 * 240 * 4)
    taps: list[tuple[int, int]] = field(default_factory=list)
    # What the app's WebView was told to load.
    console_url: str = ""

    def answer(self, op: str, args: Any) -> Reply:
        handler = getattr(self, f"on_{op}", None)
        reply: Reply = handler(args) if handler else (None, b"")
        return reply

    def on_facts(self, _: Any) -> Reply:
        on = dict.fromkeys(["accessibility", "screen_on", "notifications"], True)
        off = dict.fromkeys(["keyguard", "pin", "in_call", "playing"], False)
        return {**on, **off, "idle_ms": 3_600_000, "locale": "en-US"}, b""

    def on_size(self, _: Any) -> Reply:
        return {"width": WIDTH, "height": HEIGHT}, b""

    def on_grants(self, _: Any) -> Reply:
        return {"accessibility": True}, b""

    def on_apps(self, _: Any) -> Reply:
        return [{"label": "Lamp", "package": "com.example.lamp"}], b""

    def on_console(self, args: Any) -> Reply:
        self.console_url = args["url"]
        return None, b""

    def on_global(self, _: Any) -> Reply:
        return True, b""

    def on_hide_button(self, _: Any) -> Reply:
        return False, b""

    def on_tree(self, args: Any) -> Reply:
        root = View("FrameLayout", "", (0, 0, WIDTH, HEIGHT))
        window = {"package": "com.example.lamp", "type": 1, "focused": True, "bounds": root.bounds}
        windows = [{**window, "nodes": 1 + len(self.views)}]
        nodes = root.pack(0) + b"".join(view.pack(1) for view in self.views)
        return {"size": self.on_size(args)[0], "windows": windows, "truncated": False}, nodes

    def on_screenshot(self, _: Any) -> Reply:
        width, height, rgba = self.picture
        return {"width": width, "height": height}, rgba

    def on_gesture(self, args: Any) -> Reply:
        start = args["strokes"][0]["from"]
        self.taps.append((start["x"], start["y"]))
        for view in self.views:
            left, top, right, bottom = view.bounds
            if view.flags & CHECKABLE and left <= start["x"] < right and top <= start["y"] < bottom:
                view.flags ^= CHECKED
        return None, b""
