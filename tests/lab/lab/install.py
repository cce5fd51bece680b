"""Installs a harness into the lab's cache."""

import os
import subprocess
from pathlib import Path

from .harnesses import Harness

CACHE = Path(os.environ.get("LAB_CACHE", Path.home() / ".cache/ray-wrap-lab"))


def install(harness: Harness) -> list[Path]:
    """Returns the directories that it needs on PATH."""
    prefix = CACHE / f"{harness.name}-{harness.version}"
    if not (prefix / "node_modules/.bin").exists():
        release = f"{harness.package}@{harness.version}"
        subprocess.run(["npm", "install", "--silent", "--prefix", prefix, release], check=True)
    return [prefix / "node_modules/.bin"]
