"""Puts a harness in a fresh home, with a clean environment and a mock model."""

import json
import math
import os
import re
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from pathlib import Path

import psutil

from .apis import Server
from .harnesses import Harness, Home
from .harnesses.base import LOG_HOOK
from .install import CACHE, install
from .script import Script
from .terminal import Size, Terminal


@dataclass(frozen=True)
class Options:
    # A command that runs in the home before the harness does.
    first: str = ""
    logs_hooks: bool = False
    variables: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Remains:
    """Of the last launch."""

    recording: str = ""
    # With `logs_hooks`, every hook that the harness ran, whether or not ray-wrap asks for it.
    hooks: str = ""


def find_wrapper() -> Path:
    found = shutil.which(os.environ.get("RAY_WRAP_BIN", "ray-wrap"))
    if not found:
        sys.exit("put ray-wrap on PATH, or name it in RAY_WRAP_BIN")
    return Path(found).resolve()


class Stage:
    def __init__(self, harness: Harness, options: Options, trusts_project: bool = True) -> None:
        self.harness, self.options, self.script = harness, options, Script(harness)
        self.terminal: Terminal | None = None
        self.size = Size()
        # What a scenario starts beside the harness.
        self.companions = ExitStack()
        self._server = Server(harness.api, self.script)
        threading.Thread(target=self._server.serve_forever, daemon=True).start()
        url = self._server.url
        # macOS's own scratch directory is too deep for a socket's path, and its /tmp is a link.
        root = Path(tempfile.mkdtemp(prefix="lab", dir="/tmp")).resolve()
        self.home = Home(root, url, trusts_project)
        self.home.project.mkdir(parents=True)
        (root / "bin").mkdir()
        (root / "bin/ray-wrap").symlink_to(find_wrapper())
        programs = [root / "bin", *install(harness)]
        proxies = {"HTTP_PROXY": url, "HTTPS_PROXY": url, "NO_PROXY": "127.0.0.1,localhost"}
        self.variables = {
            "HOME": str(self.home.path),
            "PWD": str(self.home.project),
            "PATH": os.pathsep.join([*map(str, programs), os.environ["PATH"]]),
            "XDG_RUNTIME_DIR": str(self.home.root),
            "TMPDIR": str(self.home.root),
            "TERM": "xterm-256color",
            "LANG": "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8",
            "SHELL": "/bin/bash",
            **proxies,
            **{name.lower(): value for name, value in proxies.items()},
            **harness.configure(self.home),
            **options.variables,
        }
        if options.logs_hooks:
            harness.log_hooks(self.home)
        self.shell("git init -qb main")
        self.shell(options.first)

    def shell(self, command: str) -> str:
        return subprocess.check_output(
            command,
            shell=True,
            text=True,
            env=self.variables,
            cwd=self.home.project,
            stdin=subprocess.DEVNULL,
        )

    def launch(self, arguments: tuple[str, ...]) -> Terminal:
        """Takes the place of an earlier launch, in the recording too."""
        if self.terminal:
            self.terminal.close()
        self.home.hook_log.write_text("")
        command = [self.harness.command, *arguments, *self.harness.arguments]
        self.terminal = self.open_terminal(["--record", str(self.home.recording), "--", *command])
        return self.terminal

    def open_terminal(self, arguments: list[str]) -> Terminal:
        """Runs ray-wrap with these arguments."""
        return Terminal(["ray-wrap", *arguments], self.variables, self.home.project, self.size)

    def close(self) -> Remains:
        try:
            if self.terminal is None:
                return Remains()
            self.terminal.close()
            recording, hooks = self._recording(self.terminal), self.home.hook_log.read_text()
            return Remains(self._without_paths(recording), hooks)
        finally:
            self.companions.close()
            self.end_processes()
            self._server.shutdown()
            self._server.server_close()
            shutil.rmtree(self.home.root, ignore_errors=True)

    def end_processes(self) -> None:
        for process in self.processes():
            with suppress(psutil.Error):
                process.kill()

    def processes(self) -> Iterator[psutil.Process]:
        """A daemon leaves the session, so it is known by its home, which is this stage's alone."""
        for process in psutil.process_iter():
            with suppress(psutil.Error, OSError):
                if process.environ().get("HOME") == str(self.home.path):
                    yield process

    def _recording(self, terminal: Terminal) -> str:
        """The wrapper's own, with the marks."""
        header, *events = map(json.loads, self.home.recording.read_text().split("\n")[:-1])
        header["title"] = f"{self.harness.package}@{self.harness.version}"
        keys = (at for at, code, text in events if code == "m" and text.startswith("key "))
        marks = terminal.history.marks(first_key=next(keys, math.inf))
        events += [(at, "m", f"truth {states}") for at, states in marks]
        events.sort(key=lambda event: event[0])
        return "".join(json.dumps(line, ensure_ascii=False) + "\n" for line in [header, *events])

    def _without_paths(self, text: str) -> str:
        root = str(self.home.root)
        for real, shown in (
            (root, "/home"),
            (root.replace("/", "-").replace("_", "-"), "-home"),
            (str(LOG_HOOK.parent), "/opt/lab"),
            (str(CACHE), "/opt"),
            (str(find_wrapper()), "/opt/bin/ray-wrap"),
            (self.home.root.name, "lab"),
        ):
            text = text.replace(real, shown)
        # A narrow column can cut the scratch directory's name short.
        return re.sub(r"/tmp/lab\w*", "/home", text)
