"""The releases other than the pinned ones that the lab is known to run."""

import re

OLD_VERSIONS = {
    "claude": "2.1.200",
    "codex": "0.150.0",
    "gemini": "0.51.0",
    "copilot": "1.0.65",
    "opencode": "1.17.11",
}


def is_old(name: str, version: str) -> bool:
    """A version between the old one and the pinned one is taken to be like the pinned one."""
    return name in OLD_VERSIONS and numbers(version) <= numbers(OLD_VERSIONS[name])


def numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)]
