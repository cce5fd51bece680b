"""The scenarios, in sets that can be scored apart: rules fitted to one are tested by the next."""

from . import scenarios, second, third
from .harnesses import Harness

SETS = {"first": scenarios.SCENARIOS, "second": second.SCENARIOS, "third": third.SCENARIOS}
SCENARIOS = {name: scenario for each in SETS.values() for name, scenario in each.items()}


def scenarios_of(harness: Harness) -> list[str]:
    return [
        name
        for name, scenario in SCENARIOS.items()
        if harness.family in (scenario.harnesses or [harness.family])
        and name in (harness.only or [name])
        and name not in harness.lacks
    ]
