"""Teaches the jobs, and then gives each order to a fresh simulated phone that knows their routines.

The orders are model-labelled, by a model that was told the jobs and nothing of Tapline.
"""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from task import Result, Tapline

HERE = Path(__file__).parent
BY_ROUTINE = ("Done by a routine", "已按例程完成")


def holds(data: Path, condition: str) -> bool:
    key, _, parts = condition.partition("=")
    file = data / "sim.json"
    saved = json.loads(file.read_text()) if file.exists() else {}
    state = saved.get("content", {}).get("state", {}).get(key)
    items = state if isinstance(state, list) else [state]
    texts = [json.dumps(item, ensure_ascii=False, separators=(",", ":")).lower() for item in items]
    return any(all(part.lower() in text for part in parts.split(" & ")) for text in texts)


def teach(tapline: Tapline, work: Path, jobs: int) -> Path:
    orders = (HERE / "jobs.txt").read_text().splitlines()
    routines = work / "routines"
    routines.mkdir(exist_ok=True)

    def one(number: int) -> None:
        data = work / f"job-{number}"
        result = tapline.do(orders[number], data, "sim", {})
        learned = list(data.glob("routines/*.txt"))
        for file in learned:
            shutil.copy(file, routines)
        outcome = "learned" if learned else "NOT LEARNED"
        print(f"{outcome}\t{result.calls} calls\t{orders[number]}\t{result.answer!r}", flush=True)

    with ThreadPoolExecutor(jobs) as pool:
        list(pool.map(one, range(len(orders))))
    return routines


def judge(tapline: Tapline, work: Path, jobs: int) -> None:
    routines = teach(tapline, work, jobs)
    cases = [line.split("\t") for line in (HERE / "orders.tsv").read_text().splitlines()]

    def one(number: int) -> tuple[bool, Result]:
        kind, _, order, condition = cases[number]
        data = work / f"order-{number}"
        shutil.copytree(routines, data / "routines")
        # Only the first call is in question. The task then asks for more, and is told no.
        result = tapline.do(order, data, "sim", {"TAPLINE_AGENT__MAX_ROUNDS": "1"})
        if kind == "rewording":
            passed = result.done and holds(data, condition)
        else:
            passed = not result.answer.startswith(BY_ROUTINE)
        print(f"{'ok' if passed else 'MISSED'}\t{kind}\t{order}\t{result.answer[:150]!r}", flush=True)
        return passed, result

    with ThreadPoolExecutor(jobs) as pool:
        outcomes = list(pool.map(one, range(len(cases))))
    for kind, meaning in [("rewording", "done in at most one call"), ("near_miss", "not done by a routine")]:
        of_kind = [outcome for outcome, case in zip(outcomes, cases, strict=True) if case[0] == kind]
        results = [result for _, result in of_kind]
        print(
            f"{kind}: {sum(passed for passed, _ in of_kind)} of {len(of_kind)} {meaning};",
            f"{sum(result.answer.startswith(BY_ROUTINE) for result in results)} by a routine;",
            f"{sum(result.calls for result in results)} calls,",
            f"{sum(result.opinions for result in results)} opinions",
        )
