"""Runs trials side by side, and says how each went."""

import sys
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor, as_completed
from dataclasses import dataclass
from pathlib import Path

from .install import install
from .trial import Outcome, Trial
from .user import Mark

Result = tuple[Trial, Outcome]


@dataclass(frozen=True)
class Runner:
    jobs: int
    prints_screens: bool = False
    # The directory for each run's recording, hooks and wrong marks.
    keep: Path | None = None

    def run(self, trials: list[Trial]) -> Iterator[Result]:
        """Yields each trial as it ends."""
        for trial in {trial.release: trial for trial in trials}.values():
            install(trial.make_harness())
        pool = ProcessPoolExecutor(self.jobs)
        try:
            running = {pool.submit(trial.run): trial for trial in trials}
            for future in as_completed(running):
                trial, outcome = running[future], future.result()
                self._print(trial, outcome)
                if self.keep:
                    save(trial, outcome, self.keep)
                yield trial, outcome
        finally:
            # After Ctrl-C, the trials that have not begun must not.
            pool.shutdown(cancel_futures=True)

    def _print(self, trial: Trial, outcome: Outcome) -> None:
        for number, mark in enumerate(outcome.marks if self.prints_screens else [], 1):
            print(describe(trial, number, mark), end="")
        print(f"{trial.name}, {trial.way}: {share(outcome.marks)}")
        for fault in outcome.faults():
            print(f"    {fault}")
        sys.stdout.flush()


def describe(trial: Trial, number: int, mark: Mark) -> str:
    return f"--- {trial.name}, mark {number}: {mark.truth}, titled {mark.title!r}\n{mark.screen}\n"


def share(marks: list[Mark]) -> str:
    return f"{sum(mark.is_right for mark in marks)}/{len(marks)}"


def save(trial: Trial, outcome: Outcome, directory: Path) -> None:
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


def print_totals(results: list[Result]) -> None:
    groups: defaultdict[str, list[Outcome]] = defaultdict(list)
    for trial, outcome in results:
        groups[f"{trial.release}, {trial.way}"].append(outcome)
    print()
    for label, outcomes in [*sorted(groups.items()), ("all", [each for _, each in results])]:
        marks = [mark for outcome in outcomes for mark in outcome.marks]
        calls = [mark for mark in marks if mark.calls_for_user]
        false_states = sum(len(outcome.false_states) for outcome in outcomes)
        unfinished = sum(bool(outcome.failure) for outcome in outcomes)
        print(
            f"{label:32}{share(marks)} right, {share(calls)} that call for the user,",
            f"{false_states} false states, {unfinished} unfinished",
        )
