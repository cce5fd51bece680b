"""One harness through one scenario."""

from dataclasses import dataclass, replace

from .harnesses import HARNESSES
from .scenarios import SCENARIOS
from .stage import Options, Stage
from .user import Mark, User


@dataclass(frozen=True)
class Outcome:
    marks: list[Mark]
    recording: str
    # Why the scenario did not reach its end.
    failure: str


@dataclass(frozen=True)
class Trial:
    harness: str
    scenario: str
    options: Options

    @property
    def name(self) -> str:
        return f"{self.harness}-{self.scenario}"

    def run(self) -> Outcome:
        harness, scenario = HARNESSES[self.harness], SCENARIOS[self.scenario]
        options = replace(self.options, variables=scenario.variables | self.options.variables)
        stage = Stage(harness, options, scenario.trusts_project)
        user, failure = User(stage), ""
        try:
            scenario.steps(user)
            user.leave()
        except (TimeoutError, OSError) as error:
            failure = str(error)
        finally:
            recording = stage.close()
        return Outcome(user.marks, recording, failure)
