"""MiniWoB++ on a stand-in phone, with each page's own reward as the judge."""

import http.client
import json
import os
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from task import Result, Tapline

HERE = Path(__file__).parent
SOLVED = 0.9
# These send, delete, post or like, so one approval in each is not needless.
RISKY = ("email-inbox", "social-media")


def post(port: int, path: str, body: object) -> Any:
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=120)
    connection.request("POST", path, json.dumps(body))
    return json.loads(connection.getresponse().read())


def play(tapline: Tapline, task: str, seed: int, data: Path) -> tuple[float, Result]:
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    with subprocess.Popen([sys.executable, HERE / "miniwob_phone.py", str(port)]) as phone:
        try:
            while True:
                try:
                    order = post(port, "/reset", {"task": task, "seed": seed})
                    break
                except ConnectionRefusedError:
                    if phone.poll() is not None:
                        raise SystemExit("The stand-in phone did not start. Is Chromium installed?") from None
                    time.sleep(0.3)
            settings = {"WOB_PORT": str(port), "PATH": f"{HERE / 'bin'}:{os.environ['PATH']}"}
            result = tapline.do(f"In the Miniwob app: {order}", data, "adb", settings)
            return post(port, "/reward", None) or 0, result
        finally:
            phone.terminate()


def judge(tapline: Tapline, work: Path, jobs: int, seed: int, only: list[str]) -> None:
    tasks = only or (HERE / "miniwob-tasks.txt").read_text().split()

    def one(task: str) -> tuple[bool, Result]:
        reward, result = play(tapline, task, seed, work / task)
        print(
            f"{task}\treward {reward:.2f}\t{'Done' if result.done else 'Not done'}",
            f"{result.waited_for} waited for\t{result.approvals} approvals",
            sep="\t",
            flush=True,
        )
        return reward >= SOLVED, result

    with ThreadPoolExecutor(jobs) as pool:
        outcomes = list(pool.map(one, tasks))
    results = [result for _, result in outcomes]
    needless = [max(0, r.approvals - task.startswith(RISKY)) for task, r in zip(tasks, results, strict=True)]
    print(
        f"solved {sum(solved for solved, _ in outcomes)} of {len(tasks)};",
        f"false Done {sum(result.done and not solved for solved, result in outcomes)};",
        f"calls a task {sum(result.calls + result.opinions for result in results) / len(tasks):.2f},",
        f"waited for {sum(result.waited_for for result in results) / len(tasks):.2f};",
        f"approvals {sum(result.approvals for result in results)},",
        f"needless {sum(needless)}",
    )
