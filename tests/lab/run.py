#!/usr/bin/env python3
"""Runs real harnesses through scripted scenarios, against a mock model on the loopback address."""

import argparse
import sys
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from fnmatch import fnmatch
from pathlib import Path

from lab.harnesses import HARNESSES
from lab.install import install
from lab.scenarios import scenarios_of
from lab.stage import Options
from lab.trial import Outcome, Trial

FIXTURES = Path(__file__).resolve().parents[2] / "fixtures/harnesses"
EVERYTHING = ["*"]


def parse_arguments() -> argparse.Namespace:
    common = argparse.ArgumentParser(add_help=False)
    common.add_argument(
        "patterns", nargs="*", default=EVERYTHING, help="such as 'claude-*' or '*-deny'"
    )
    common.add_argument("--jobs", type=int, default=2, help="how many run at once")
    common.add_argument("--env", action="append", default=[], metavar="NAME=VALUE")
    common.add_argument("--screens", action="store_true", help="print the screen at each mark")
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("list", parents=[common], help="name the scenarios")
    scoring = commands.add_parser("score", parents=[common], help="check the title at each mark")
    scoring.add_argument("--wrap", default="ray-wrap --", help="what goes before the harness")
    scoring.add_argument("--setup", choices=["no", "yes", "both"], default="both")
    recording = commands.add_parser("record", parents=[common], help="record with no wrapper")
    recording.add_argument("--to", type=Path, default=FIXTURES, metavar="DIRECTORY")
    return parser.parse_args()


def run_all(trials: list[Trial], arguments: argparse.Namespace) -> Iterator[tuple[Trial, Outcome]]:
    for name in {trial.harness for trial in trials}:
        install(HARNESSES[name])
    with ProcessPoolExecutor(arguments.jobs) as pool:
        for trial, outcome in zip(trials, pool.map(Trial.run, trials), strict=True):
            for mark in outcome.marks if arguments.screens else []:
                print(f"--- {trial.name}: {mark.truth}, titled {mark.title!r}\n{mark.screen}")
            if outcome.failure:
                print(f"{trial.name} FAILED: {outcome.failure}")
            yield trial, outcome


def score(chosen: list[Trial], arguments: argparse.Namespace) -> bool:
    trials = []
    for setup in {"no": [False], "yes": [True], "both": [False, True]}[arguments.setup]:
        for trial in chosen:
            first = f"ray-wrap setup {trial.harness}" if setup else ""
            options = Options(arguments.wrap, first, trial.options.variables)
            trials.append(Trial(trial.harness, trial.scenario, options))
    totals: defaultdict[str, list[bool]] = defaultdict(list)
    finished = True
    for trial, outcome in run_all(trials, arguments):
        way = "with setup" if trial.options.first else "no setup"
        right = [mark.is_right for mark in outcome.marks]
        print(f"{trial.name}, {way}: {sum(right)}/{len(right)}")
        for number, mark in enumerate(outcome.marks, 1):
            if not mark.is_right:
                print(f"    mark {number} is {mark.truth}, but the title was {mark.title!r}")
        sys.stdout.flush()
        totals[f"{trial.harness}, {way}"] += right
        finished &= not outcome.failure
    print()
    for label, right in sorted(totals.items()):
        print(f"{label:24}{sum(right)}/{len(right)} right")
    return finished and all(all(right) for right in totals.values())


def record(trials: list[Trial], arguments: argparse.Namespace) -> bool:
    trials = [trial for trial in trials if trial.scenario not in HARNESSES[trial.harness].untold]
    if arguments.patterns == EVERYTHING:
        trials = [trial for trial in trials if (FIXTURES / f"{trial.name}.cast").exists()]
    finished = True
    for trial, outcome in run_all(trials, arguments):
        finished &= not outcome.failure
        if not outcome.failure:
            (arguments.to / f"{trial.name}.cast").write_text(outcome.recording)
            print(f"{trial.name} recorded", flush=True)
    return finished


def main() -> int:
    arguments = parse_arguments()
    options = Options(variables=dict(pair.split("=", 1) for pair in arguments.env))
    every = [Trial(name, s, options) for name, h in HARNESSES.items() for s in scenarios_of(h)]
    trials = [t for t in every if any(fnmatch(t.name, pattern) for pattern in arguments.patterns)]
    if not trials:
        sys.exit("no scenario matches; `run.py list` names them")
    if arguments.command == "list":
        print(*(trial.name for trial in trials), sep="\n")
        return 0
    return 0 if {"score": score, "record": record}[arguments.command](trials, arguments) else 1


if __name__ == "__main__":
    sys.exit(main())
