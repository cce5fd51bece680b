#!/usr/bin/env python3
"""Runs real harnesses through scripted scenarios, against a mock model on the loopback address."""

import argparse
import shlex
import subprocess
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor, as_completed
from dataclasses import replace
from fnmatch import fnmatch
from pathlib import Path

from lab.harnesses import HARNESSES
from lab.harnesses.base import BASIC
from lab.install import install
from lab.resuming import WAYS, attempt
from lab.sets import SETS, scenarios_of
from lab.stage import Options, Stage
from lab.trial import Outcome, Trial
from lab.user import Mark
from lab.versions import OLD_VERSIONS

FIXTURES = Path(__file__).resolve().parents[2] / "fixtures/harnesses"
EVERYTHING = ["*"]
# `ray-wrap setup` has nothing to install for the others.
WITH_SETUP = ("claude", "codex", "gemini", "copilot", "opencode")


def parse_release(text: str) -> tuple[str, str]:
    name, _, version = text.partition("=")
    if name not in HARNESSES or not version:
        raise argparse.ArgumentTypeError(f"expected NAME=VERSION, with one of {list(HARNESSES)}")
    return name, version


def parse_arguments() -> argparse.Namespace:
    common = argparse.ArgumentParser(add_help=False)
    common.add_argument(
        "patterns", nargs="*", default=EVERYTHING, help="such as 'claude-*' or '*-deny'"
    )
    common.add_argument("--set", choices=SETS, help="only this set of scenarios")
    common.add_argument(
        "--version",
        action="append",
        default=[],
        type=parse_release,
        metavar="NAME=VERSION",
        help="run this release, and no pinned one",
    )
    common.add_argument("--old", action="store_true", help="run the old releases, and no pinned")
    common.add_argument("--jobs", type=int, default=2, help="how many run at once")
    common.add_argument("--env", action="append", default=[], metavar="NAME=VALUE")
    common.add_argument("--screens", action="store_true", help="print the screen at each mark")
    common.add_argument("--log-hooks", action="store_true", help="log every hook, for --keep")
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("list", parents=[common], help="name the scenarios")
    scoring = commands.add_parser("score", parents=[common], help="check the title at each mark")

    scoring.add_argument("--setup", choices=["no", "yes", "both"], default="both")
    scoring.add_argument(
        "--keep", type=Path, metavar="DIRECTORY", help="save each run's recording, hooks and misses"
    )
    commands.add_parser("record", parents=[common], help="make fixtures")
    commands.add_parser("resume", parents=[common], help="kill each harness, and resume it")
    shell = commands.add_parser("shell", help="open a shell in a fresh home, to try one by hand")
    shell.add_argument("harness", choices=HARNESSES)
    shell.add_argument("words", nargs=argparse.REMAINDER, help="a command to run in its place")
    return parser.parse_args()


def choose(arguments: argparse.Namespace) -> list[Trial]:
    variables = dict(pair.split("=", 1) for pair in arguments.env)
    options = Options(logs_hooks=arguments.log_hooks, variables=variables)

    def trials_of(name: str, version: str) -> list[Trial]:
        return [Trial(name, each, options, version) for each in scenarios_of(HARNESSES[name])]

    def is_wanted(trial: Trial) -> bool:
        names = (trial.name, f"{trial.harness}-{trial.scenario}")
        matches = any(fnmatch(name, pattern) for name in names for pattern in arguments.patterns)
        return matches and (not arguments.set or trial.scenario in SETS[arguments.set])

    pinned = [] if arguments.old else [(name, "") for name in HARNESSES]
    trials = [trial for release in arguments.version or pinned for trial in trials_of(*release)]
    for release in OLD_VERSIONS.items() if arguments.old else []:
        trials += [trial for trial in trials_of(*release) if trial.scenario in BASIC]
    return list({trial.name: trial for trial in trials if is_wanted(trial)}.values())


def describe(trial: Trial, number: int, mark: Mark) -> str:
    return f"--- {trial.name}, mark {number}: {mark.truth}, titled {mark.title!r}\n{mark.screen}\n"


def run_all(trials: list[Trial], arguments: argparse.Namespace) -> Iterator[tuple[Trial, Outcome]]:
    """Yields each trial as it ends."""
    for trial in {trial.release: trial for trial in trials}.values():
        install(trial.make_harness())
    pool = ProcessPoolExecutor(arguments.jobs)
    try:
        running = {pool.submit(trial.run): trial for trial in trials}
        for future in as_completed(running):
            trial, outcome = running[future], future.result()
            for number, mark in enumerate(outcome.marks if arguments.screens else [], 1):
                print(describe(trial, number, mark), end="")
            if outcome.failure:
                print(f"{trial.name} FAILED: {outcome.failure}")
            yield trial, outcome
            sys.stdout.flush()
    finally:
        # After Ctrl-C, those that have not begun must not.
        pool.shutdown(cancel_futures=True)


def keep(trial: Trial, outcome: Outcome, directory: Path) -> None:
    marks = enumerate(outcome.marks, 1)
    misses = "".join(describe(trial, number, mark) for number, mark in marks if not mark.is_right)
    directory.mkdir(parents=True, exist_ok=True)
    for suffix, text in (
        ("txt", misses + outcome.failure),
        ("cast", outcome.remains.recording),
        ("hooks", outcome.remains.hooks),
    ):
        file = directory / f"{trial.name}{'-setup' if trial.options.first else ''}.{suffix}"
        if text:
            file.write_text(text)
        else:
            file.unlink(missing_ok=True)  # an earlier run's would mislead


def after_setup(trial: Trial) -> Trial:
    first = f"ray-wrap setup {trial.family}" if trial.family in WITH_SETUP else ""
    return replace(trial, options=replace(trial.options, first=first))


def score(chosen: list[Trial], arguments: argparse.Namespace) -> bool:
    trials = [trial for trial in chosen if arguments.setup != "yes"]
    if arguments.setup != "no":
        trials += [after_setup(trial) for trial in chosen if trial.family in WITH_SETUP]
    if not trials:
        sys.exit("none of these harnesses has a set-up")
    false_states: Counter[str] = Counter()
    totals: defaultdict[str, list[bool]] = defaultdict(list)
    finished = True
    for trial, outcome in run_all(trials, arguments):
        way = "with setup" if trial.options.first else "no setup"
        right = [mark.is_right for mark in outcome.marks]
        print(f"{trial.name}, {way}: {sum(right)}/{len(right)}")
        for number, mark in enumerate(outcome.marks, 1):
            if not mark.is_right:
                print(f"    mark {number} is {mark.truth}, but the title was {mark.title!r}")
        for state in outcome.false_states:
            print(f"    false: {state}")
        if arguments.keep:
            keep(trial, outcome, arguments.keep)
        totals[f"{trial.release}, {way}"] += right
        false_states[f"{trial.release}, {way}"] += len(outcome.false_states)
        finished &= not outcome.failure
    print()
    for label, right in sorted(totals.items()):
        print(f"{label:32}{sum(right)}/{len(right)} right, {false_states[label]} false states")
    return finished and all(map(all, totals.values())) and not false_states.total()


def record(trials: list[Trial], arguments: argparse.Namespace) -> bool:
    if arguments.patterns == EVERYTHING:
        trials = [trial for trial in trials if (FIXTURES / f"{trial.name}.cast").exists()]
    finished = True
    for trial, outcome in run_all([after_setup(trial) for trial in trials], arguments):
        finished &= not outcome.failure
        if not outcome.failure:
            (FIXTURES / f"{trial.name}.cast").write_text(outcome.remains.recording)
            print(f"{trial.name} recorded")
    return finished


def resume(arguments: argparse.Namespace) -> bool:
    chosen = [
        (name, way)
        for name in HARNESSES
        for way in WAYS
        if any(fnmatch(f"{name}-{way}", pattern) for pattern in arguments.patterns)
    ]
    for name in {name for name, _ in chosen}:
        install(HARNESSES[name])
    failures = 0
    with ProcessPoolExecutor(arguments.jobs) as pool:
        running = {
            pool.submit(attempt, HARNESSES[name], way): f"{name}-{way}" for name, way in chosen
        }
        for future in as_completed(running):
            failures += bool(failure := future.result())
            print(running[future], f"FAILED: {failure}" if failure else "came back", flush=True)
    print(f"{len(chosen) - failures}/{len(chosen)} came back")
    return bool(chosen) and not failures


def open_shell(arguments: argparse.Namespace) -> int:
    stage = Stage(HARNESSES[arguments.harness], Options())
    try:
        command = shlex.join([stage.harness.command, *stage.harness.arguments])
        cases = ", ".join(stage.script.cases)
        print(f"Run `{command}`. A prompt with case-NAME picks a reply: {cases}.", file=sys.stderr)
        words = arguments.words or ["bash", "--norc"]
        return subprocess.call(words, env=stage.variables, cwd=stage.home.project)
    finally:
        stage.close()


def main() -> int:
    arguments = parse_arguments()
    if arguments.command == "shell":
        return open_shell(arguments)
    if arguments.command == "resume":
        return 0 if resume(arguments) else 1
    trials = choose(arguments)
    if not trials:
        sys.exit("no scenario matches; `run.py list` names them")
    if arguments.command == "list":
        print(*(trial.name for trial in trials), sep="\n")
        return 0
    return 0 if {"score": score, "record": record}[arguments.command](trials, arguments) else 1


if __name__ == "__main__":
    sys.exit(main())
