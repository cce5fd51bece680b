"""Puts a harness in a fresh home, with a clean environment and a mock model."""

import json
import os
import shutil
import subprocess
import tempfile
import threading
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from .apis import Server
from .harnesses import Harness, Home
from .harnesses.base import LOG_HOOK
from .install import CACHE, install
from .script import Script
from .terminal import Size, Terminal


@dataclass(frozen=True)
class Options:
    first: str = ""
    variables: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Remains:
    """Of the last launch."""

    recording: str = ""
    # Every hook that the harness ran, whether or not ray-wrap asks for it.
    hooks: str = ""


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
        self.home = Home(Path(tempfile.mkdtemp(prefix="lab")), url, trusts_project)
        self.home.project.mkdir(parents=True)
        proxies = {"HTTP_PROXY": url, "HTTPS_PROXY": url, "NO_PROXY": "127.0.0.1,localhost"}
        self.variables = {
            "HOME": str(self.home.path),
            "PWD": str(self.home.project),
            "PATH": os.pathsep.join([*map(str, install(harness)), os.environ["PATH"]]),
            "XDG_RUNTIME_DIR": str(self.home.root),
            "TERM": "xterm-256color",
            "LANG": "C.UTF-8",
            "SHELL": "/bin/bash",
            **proxies,
            **{name.lower(): value for name, value in proxies.items()},
            **harness.configure(self.home),
            **options.variables,
        }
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
        command = ["ray-wrap", "--record", str(self.home.recording), "--", self.harness.command]
        command += [*arguments, *self.harness.arguments]
        self.terminal = Terminal(command, self.variables, self.home.project, self.size)
        return self.terminal

    def close(self) -> Remains:
        try:
            if self.terminal is None:
                return Remains()
            self.terminal.close()
            recording, hooks = self._recording(self.terminal), self.home.hook_log.read_text()
            return Remains(self._without_paths(recording), hooks)
        finally:
            self.companions.close()
            self.harness.clean_up(self.home)
            self._server.shutdown()
            self._server.server_close()
            shutil.rmtree(self.home.root, ignore_errors=True)

    def _recording(self, terminal: Terminal) -> str:
        """The wrapper's own, with the marks."""
        header, *events = map(json.loads, self.home.recording.read_text().split("\n")[:-1])
        header["title"] = f"{self.harness.package}@{self.harness.version}"
        events += [(at, "m", f"truth {states}") for at, states in terminal.history.marks()]
        events.sort(key=lambda event: event[0])
        return "".join(json.dumps(line, ensure_ascii=False) + "\n" for line in [header, *events])

    def _without_paths(self, text: str) -> str:
        root = str(self.home.root)
        for real, shown in (
            (root, "/home"),
            (root.replace("/", "-").replace("_", "-"), "-home"),
            (str(LOG_HOOK.parent), "/opt/lab"),
            (str(CACHE), "/opt"),
            (os.path.realpath(shutil.which("ray-wrap") or "/ray-wrap"), "/opt/bin/ray-wrap"),
            (self.home.root.name, "lab"),
        ):
            text = text.replace(real, shown)
        return text
