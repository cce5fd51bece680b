"""Tries a harness's newest release on the basic scenarios and a resume."""

import json
import subprocess
from copy import copy
from dataclasses import dataclass

from .harnesses import Harness
from .harnesses.base import BASIC
from .install import install, newest_release
from .resuming import attempt
from .scoring import Runner
from .sets import scenarios_of
from .stage import Options
from .trial import Trial


@dataclass(frozen=True)
class Checkup:
    # The harness and its release.
    subject: str
    faults: list[str]

    def __str__(self) -> str:
        # The screens that go with a fault were printed as it was found.
        lines = [f"\n    {fault.splitlines()[0]}" for fault in self.faults]
        return f"{self.subject}: {'BROKE' if self.faults else 'ok'}{''.join(lines)}"


def check_newest(pinned: Harness, runner: Runner) -> Checkup:
    harness, subject = copy(pinned), pinned.name
    try:
        harness.version, deprecation = newest_release(pinned)
        age = "pinned" if harness.version == pinned.version else f"pinned: {pinned.version}"
        subject = f"{harness.name} {harness.version} ({age})"
        install(harness)
    except (subprocess.CalledProcessError, OSError, json.JSONDecodeError) as error:
        return Checkup(subject, [f"install: {error}"])
    # A harness that moves to a new package usually says so here.
    faults = [f"{harness.package} is deprecated: {deprecation}"] if deprecation else []
    scenarios = [each for each in scenarios_of(harness) if each in BASIC]
    trials = [Trial(harness.name, each, Options(), harness.version) for each in scenarios]
    trials += [trial.after_setup() for trial in trials[:1] if trial.has_setup]
    for trial, outcome in runner.run(trials):
        faults += [f"{trial.scenario}, {trial.way}: {fault}" for fault in outcome.faults()]
    if harness.tells_session:
        failure = attempt(harness, "turn")
        print(f"{harness.name}-resume: {failure or 'came back'}", flush=True)
        faults += [f"resume: {failure}"] if failure else []
    return Checkup(subject, faults)
