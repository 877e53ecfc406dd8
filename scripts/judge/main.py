"""Measures a model through Tapline. Start it with scripts/judge-model."""

import argparse
import shutil
import tempfile
from pathlib import Path

import miniwob_tasks
import routines
from task import Tapline


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/judge-model", description=__doc__)
    parser.add_argument("suite", choices=["routines", "miniwob"])
    parser.add_argument("--config", type=Path, required=True, help="a channels.toml with your [model]")
    parser.add_argument("--tapline", default="tapline", help="the binary, if it is not installed")
    parser.add_argument("--jobs", type=int, default=4, help="tasks at a time")
    parser.add_argument("--seed", type=int, default=1, help="for MiniWoB++'s pages")
    parser.add_argument("--only", nargs="+", default=[], metavar="TASK", help="of MiniWoB++")
    args = parser.parse_args()
    binary = shutil.which(args.tapline)
    if not binary:
        parser.error(f"{args.tapline} is not a program. Install Tapline, or name it with --tapline.")
    if not args.config.is_file():
        parser.error(f"{args.config} is not a file")
    tapline = Tapline(Path(binary).absolute(), args.config)
    work = Path(tempfile.mkdtemp(prefix="tapline-judge-"))
    print(f"Each task's history stays in {work}", flush=True)
    if args.suite == "routines":
        routines.judge(tapline, work, args.jobs)
    else:
        miniwob_tasks.judge(tapline, work, args.jobs, args.seed, args.only)


if __name__ == "__main__":
    main()
