"""One harness through one scenario."""

from copy import copy
from dataclasses import dataclass, replace

from .harnesses import HARNESSES, Harness
from .sets import SCENARIOS
from .stage import Options, Remains, Stage
from .user import Mark, User

# `ray-wrap setup` has nothing to install for the others.
WITH_SETUP = ("claude", "codex", "gemini", "copilot", "opencode")


@dataclass(frozen=True)
class Outcome:
    marks: list[Mark]
    false_states: list[str]
    remains: Remains
    # Why the scenario did not reach its end.
    failure: str

    def faults(self) -> list[str]:
        wrong = [
            f"mark {number} is {mark.truth}, but the title was {mark.title!r}"
            for number, mark in enumerate(self.marks, 1)
            if not mark.is_right
        ]
        false = [f"false: {state}" for state in self.false_states]
        return wrong + false + ([f"FAILED: {self.failure}"] if self.failure else [])


@dataclass(frozen=True)
class Trial:
    harness: str
    scenario: str
    options: Options
    # Empty for the pinned one.
    version: str = ""

    @property
    def family(self) -> str:
        return HARNESSES[self.harness].family

    @property
    def release(self) -> str:
        is_pinned = self.version in ("", HARNESSES[self.harness].version)
        return self.harness if is_pinned else f"{self.harness}-{self.version}"

    @property
    def name(self) -> str:
        return f"{self.release}-{self.scenario}"

    @property
    def has_setup(self) -> bool:
        return self.family in WITH_SETUP

    @property
    def way(self) -> str:
        return "with setup" if self.options.first else "no setup"

    def after_setup(self) -> "Trial":
        first = f"ray-wrap setup {self.family}" if self.has_setup else ""
        return replace(self, options=replace(self.options, first=first))

    def make_harness(self) -> Harness:
        """A copy, so that neither the version nor a scenario's changes reach the next trial."""
        harness = copy(HARNESSES[self.harness])
        harness.version = self.version or harness.version
        return harness

    def run(self) -> Outcome:
        harness, scenario = self.make_harness(), SCENARIOS[self.scenario]
        options = replace(self.options, variables=scenario.variables | self.options.variables)
        stage = Stage(harness, options, scenario.trusts_project)
        user, failure = User(stage), ""
        try:
            scenario.steps(user)
            user.leave()
        except (TimeoutError, OSError) as error:
            failure = str(error)
        finally:
            remains = stage.close()
        false_states = stage.terminal.history.false_states() if stage.terminal else []
        return Outcome(user.marks, false_states, remains, failure)
