"""The scenarios, in sets that can be scored apart: rules fitted to one are tested by the next."""

from collections.abc import Collection

from . import scenarios, second, third
from .harnesses import Harness
from .harnesses.base import BASIC

SCENARIOS = scenarios.SCENARIOS | second.SCENARIOS | third.SCENARIOS
SETS: dict[str, Collection[str]] = {
    "basic": BASIC,
    "first": scenarios.SCENARIOS,
    "second": second.SCENARIOS,
    "third": third.SCENARIOS,
}


def scenarios_of(harness: Harness) -> list[str]:
    return [
        name
        for name, scenario in SCENARIOS.items()
        if harness.family in (scenario.harnesses or [harness.family])
        and name in (harness.only or [name])
        and name not in harness.lacks
    ]
