#!/usr/bin/env python3
"""Runs real harnesses through scripted scenarios, against a mock model on the loopback address."""

import argparse
import shlex
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor, as_completed
from fnmatch import fnmatch
from pathlib import Path

from lab import recipes
from lab.harnesses import HARNESSES, MAIN, OTHERS, Harness
from lab.harnesses.base import BASIC
from lab.install import install
from lab.newest import check_newest
from lab.resuming import NO_ID, attempt, ways_of
from lab.scoring import Runner, print_totals
from lab.sets import SETS, scenarios_of
from lab.stage import Options, Stage
from lab.trial import Trial
from lab.versions import OLD_VERSIONS

FIXTURES = Path(__file__).resolve().parents[2] / "fixtures/harnesses"
EVERYTHING = ["*"]


def parse_harness(name: str) -> Harness:
    if name not in HARNESSES:
        raise argparse.ArgumentTypeError(f"expected one of {list(HARNESSES)}")
    return HARNESSES[name]


def parse_release(text: str) -> tuple[str, str]:
    name, _, version = text.partition("=")
    if name not in HARNESSES or not version:
        raise argparse.ArgumentTypeError(f"expected NAME=VERSION, with one of {list(HARNESSES)}")
    return name, version


def parse_arguments() -> argparse.Namespace:
    running = argparse.ArgumentParser(add_help=False)
    running.add_argument("--jobs", type=int, default=2, help="how many run at once")
    running.add_argument("--screens", action="store_true", help="print the screen at each mark")
    running.add_argument(
        "--keep", type=Path, metavar="DIRECTORY", help="save each run's recording and misses"
    )
    common = argparse.ArgumentParser(add_help=False, parents=[running])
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
    common.add_argument("--env", action="append", default=[], metavar="NAME=VALUE")
    common.add_argument("--log-hooks", action="store_true", help="log every hook, for --keep")
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("list", parents=[common], help="name the scenarios")
    scoring = commands.add_parser("score", parents=[common], help="check the title at each mark")
    scoring.add_argument("--setup", choices=["no", "yes", "both"], default="both")
    commands.add_parser("record", parents=[common], help="make fixtures")
    commands.add_parser("resume", parents=[common], help="kill each harness, and resume it")
    following = commands.add_parser("recipes", help="run the manual's recipes at an approval")
    following.add_argument("harnesses", nargs="*", type=parse_harness, metavar="NAME")
    trying = commands.add_parser("newest", parents=[running], help="try the newest releases")
    trying.add_argument("harnesses", nargs="*", type=parse_harness, metavar="NAME")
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


def make_runner(arguments: argparse.Namespace) -> Runner:
    return Runner(arguments.jobs, arguments.screens, arguments.keep)


def score(chosen: list[Trial], arguments: argparse.Namespace) -> bool:
    trials = [trial for trial in chosen if arguments.setup != "yes"]
    trials += [it.after_setup() for it in chosen if it.has_setup and arguments.setup != "no"]
    if not trials:
        sys.exit("none of these harnesses has a set-up")
    results = list(make_runner(arguments).run(trials))
    print_totals(results)
    return not any(outcome.faults() for _, outcome in results)


def record(trials: list[Trial], arguments: argparse.Namespace) -> bool:
    if arguments.patterns == EVERYTHING:
        trials = [trial for trial in trials if (FIXTURES / f"{trial.name}.cast").exists()]
    results = []
    for trial, outcome in make_runner(arguments).run([trial.after_setup() for trial in trials]):
        results.append((trial, outcome))
        if not outcome.failure:
            (FIXTURES / f"{trial.name}.cast").write_text(outcome.remains.recording)
    print_totals(results)
    return not any(outcome.failure for _, outcome in results)


def newest(arguments: argparse.Namespace) -> bool:
    harnesses = arguments.harnesses or [*MAIN, *OTHERS]
    checkups = [check_newest(harness, make_runner(arguments)) for harness in harnesses]
    print("", *checkups, sep="\n")
    return not any(checkup.faults for checkup in checkups)


def resume(arguments: argparse.Namespace) -> bool:
    chosen = [
        (name, way)
        for name in HARNESSES
        for way in ways_of(HARNESSES[name])
        if any(fnmatch(f"{name}-{way}", pattern) for pattern in arguments.patterns)
    ]
    for name in {name for name, _ in chosen}:
        install(HARNESSES[name])
    failures = []
    with ProcessPoolExecutor(arguments.jobs) as pool:
        running = {
            pool.submit(attempt, HARNESSES[name], way): f"{name}-{way}" for name, way in chosen
        }
        for future in as_completed(running):
            failures += [failure] if (failure := future.result()) else []
            print(running[future], f"FAILED: {failure}" if failure else "came back", flush=True)
    print(
        f"{len(chosen) - len(failures)}/{len(chosen)} came back; {failures.count(NO_ID)} had no id"
    )
    return bool(chosen) and set(failures) <= {NO_ID}


def follow_recipes(arguments: argparse.Namespace) -> bool:
    failures = 0
    for harness in arguments.harnesses or [HARNESSES[name] for name in recipes.PROMPT_FLAGS]:
        failures += bool(failure := recipes.attempt(harness))
        print(harness.name, f"FAILED: {failure}" if failure else "held", flush=True)
    return not failures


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
    if arguments.command == "newest":
        return 0 if newest(arguments) else 1
    if arguments.command == "recipes":
        return 0 if follow_recipes(arguments) else 1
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
