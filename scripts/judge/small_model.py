"""Whether a small local model could choose routines: `small_model.py PORT [EVERY_NTH]`.

It only has to name the job, with no values, so this flatters it. PORT is llama-server's on loopback.
"""

import http.client
import json
import sys
from collections import Counter
from pathlib import Path

HERE = Path(__file__).parent
JOBS = (HERE / "jobs.txt").read_text().splitlines()
PROMPT = (
    "Which saved job does exactly what the order asks? Answer none for its opposite, another thing, "
    "a question, or an order with a condition or a later time. The jobs:\n" + "\n".join(JOBS)
)
EXAMPLES = [
    ("get the wireless going", "turn on Wi-Fi"),
    ("no more Wi-Fi", "none"),
    ("is location off?", "none"),
    ("给爸爸拨个电话", "call Dad"),
    ("明天再打开蓝牙", "none"),
]


def choose(port: int, order: str) -> str:
    messages = [{"role": "system", "content": PROMPT}]
    for asked, job in EXAMPLES:
        answer = json.dumps(job, ensure_ascii=False)
        messages += [{"role": "user", "content": asked}, {"role": "assistant", "content": answer}]
    messages.append({"role": "user", "content": order})
    body = {"messages": messages, "temperature": 0, "json_schema": {"enum": [*JOBS, "none"]}}
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=600)
    connection.request("POST", "/v1/chat/completions", json.dumps(body), {"Content-Type": "application/json"})
    return str(json.loads(json.load(connection.getresponse())["choices"][0]["message"]["content"]))


def main(port: int, every: int = 1) -> None:
    counts: Counter[tuple[str, str]] = Counter()
    for line in (HERE / "orders.tsv").read_text().splitlines()[::every]:
        kind, job, order, _ = line.split("\t")
        chosen = choose(port, order)
        is_right = kind == "rewording" and chosen == JOBS[int(job) - 1]
        outcome = "right" if is_right else "passed on" if chosen == "none" else "wrong"
        counts[kind, outcome] += 1
        print(outcome, order, chosen, sep="\t", flush=True)
    print(sorted(counts.items()))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
