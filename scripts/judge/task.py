"""Runs one order through `tapline do`, as an owner who allows whatever is asked."""

import json
import os
import pty
import subprocess
import time
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any


@dataclass
class Result:
    done: bool
    answer: str
    calls: int
    opinions: int
    # The acting model's calls, and the opinions that began only after one of them had ended.
    waited_for: int
    approvals: int


@dataclass
class Tapline:
    binary: Path
    config: Path

    def do(self, order: str, data: Path, phone: str, settings: dict[str, str]) -> Result:
        command = [str(self.binary), "do", order, "--config", str(self.config), "--data", str(data)]
        environment = os.environ | settings | {"TAPLINE_GATEWAY__ANSWER_MINUTES": "1"}
        keyboard, terminal = pty.openpty()
        approvals = 0
        with subprocess.Popen(
            [*command, "--phone", phone],
            env=environment,
            stdin=terminal,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        ) as process:
            assert process.stderr and process.stdout
            said = ""
            for line in process.stderr:
                said += line
                if "[y/N]" in line:
                    approvals += 1
                    answer_later(keyboard, "y")
                elif "“continue”" in line or "“继续”" in line:
                    answer_later(keyboard, "no")
            answer = process.stdout.read().strip()
        os.close(keyboard)
        os.close(terminal)
        if process.returncode not in (0, 1):
            raise SystemExit(said)
        return summarise(process.returncode == 0, answer, approvals, last_timeline(data))


def answer_later(keyboard: int, answer: str) -> None:
    """Tapline discards what was typed before its question was out."""
    time.sleep(0.3)
    os.write(keyboard, f"{answer}\n".encode())


def last_timeline(data: Path) -> list[dict[str, Any]]:
    file = data / "history/events.jsonl"
    entries = [json.loads(line) for line in file.read_bytes().splitlines()] if file.exists() else []
    return [entry for entry in entries if entry["task"] == entries[-1]["task"]]


def summarise(done: bool, answer: str, approvals: int, timeline: list[dict[str, Any]]) -> Result:
    def spans(kind: str) -> list[tuple[float, float]]:
        ends = [(e["event"], datetime.fromisoformat(e["at"]).timestamp()) for e in timeline]
        return [(end - event["ms"] / 1000, end) for event, end in ends if event["event"] == kind]

    calls, opinions = spans("decided"), spans("opinion")
    # One that runs ahead begins just before the call that it runs beside.
    ahead = [began for began, _ in opinions if any(start - 0.5 < began < end for start, end in calls)]
    waited_for = len(calls) + len(opinions) - len(ahead)
    return Result(done, answer, len(calls), len(opinions), waited_for, approvals)
