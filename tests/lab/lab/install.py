"""Installs a harness into the lab's cache, with the Node or Python that it needs."""

import fcntl
import json
import os
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

from .harnesses import Harness
from .versions import numbers

CACHE = Path(os.environ.get("LAB_CACHE", Path.home() / ".cache/ray-wrap-lab")).absolute()
CONDA = ["--override-channels", "--channel=conda-forge", f"--root-prefix={CACHE}/micromamba"]
# The user's own settings, which a scratch home would hide: they may name a mirror or a proxy.
SETTINGS = {
    "NPM_CONFIG_USERCONFIG": ".npmrc",
    "PIP_CONFIG_FILE": ".config/pip/pip.conf",
    "CONDARC": ".condarc",
}


def install(harness: Harness) -> list[Path]:
    """Returns the directories that it needs on PATH."""
    runtime = [install_runtime(harness.runtime)] if harness.runtime else []
    prefix = CACHE / f"{harness.family}-{harness.version}"

    def build() -> None:
        match harness.registry:
            case "npm":
                releases = [f"{harness.package}@{harness.version}", *harness.companions]
                options = ["--silent", *harness.install_options, "--prefix", str(prefix)]
                run(["npm", "install", *options, *releases], runtime)
            case "pypi":
                release = f"{harness.package}=={harness.version}"
                run(["python3", "-m", "venv", prefix], runtime)
                run(
                    [prefix / "bin/pip", "install", "--quiet", release, *harness.companions],
                    runtime,
                )
            case "conda-forge":
                create_environment(prefix, f"{harness.package}={harness.version}")

    return [ensure(prefix, harness.programs, build), *runtime]


def newest_release(harness: Harness) -> tuple[str, str]:
    """Returns its version, and the makers' words if they have deprecated the package."""
    match harness.registry:
        case "npm":
            release = json.loads(run(["npm", "view", "--json", f"{harness.package}@latest"], []))
            return release["version"], release.get("deprecated", "")
        case "pypi":
            # A release can need a later Python than the lab's own.
            runtime = [install_runtime(harness.runtime)] if harness.runtime else []
            search = ["python3", "-m", "pip", "index", "versions", "--json", harness.package]
            return json.loads(run(search, runtime))["latest"], ""
        case "conda-forge":
            found = json.loads(run(["micromamba", "search", "--json", *CONDA, harness.package], []))
            return max((each["version"] for each in found["result"]["pkgs"]), key=numbers), ""


def install_runtime(release: str) -> Path:
    prefix = CACHE / release.replace("=", "-")
    return ensure(prefix, "bin", lambda: create_environment(prefix, release))


def create_environment(prefix: Path, release: str) -> None:
    run(["micromamba", "create", "--quiet", "--yes", *CONDA, "--prefix", prefix, release], [])


def ensure(prefix: Path, programs: str, build: Callable[[], None]) -> Path:
    """Builds in place, as scripts hold their own path, so a file beside it marks the build."""
    CACHE.mkdir(parents=True, exist_ok=True)
    unfinished = Path(f"{prefix}.unfinished")
    with open(f"{prefix}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if unfinished.exists() or not (prefix / programs).exists():
            unfinished.touch()
            shutil.rmtree(prefix, ignore_errors=True)
            build()
            # npm passes over a platform's package that it could not get.
            if not (prefix / programs).exists():
                raise FileNotFoundError(f"the install left no {prefix / programs}")
            unfinished.unlink()
    return prefix / programs


def run(command: Sequence[str | Path], runtime: list[Path]) -> str:
    """Runs in a scratch home, as some packages write to the home as they install."""
    files = {name: Path.home() / file for name, file in SETTINGS.items()}
    variables = {name: str(file) for name, file in files.items() if file.exists()}
    variables |= {name: value for name, value in os.environ.items() if not name.startswith("XDG_")}
    variables["PATH"] = os.pathsep.join([*map(str, runtime), os.environ["PATH"]])
    with tempfile.TemporaryDirectory(prefix="lab") as home:
        return subprocess.check_output(command, text=True, env=variables | {"HOME": home}, cwd=home)
