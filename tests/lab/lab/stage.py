"""Puts a harness in a fresh home, with a clean environment and a mock model."""

import json
import os
import shlex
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
from .terminal import Terminal
from .window import Size, Window


@dataclass(frozen=True)
class Options:
    wrap: str = ""
    first: str = ""
    variables: dict[str, str] = field(default_factory=dict)


class Stage:
    def __init__(self, harness: Harness, options: Options, trusts_project: bool = True) -> None:
        self.harness, self.options, self.script = harness, options, Script(harness)
        self.terminal: Window | None = None
        self.size = Size()
        # What a scenario starts beside the harness.
        self.companions = ExitStack()
        self._command: list[str] = []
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

    def launch(self, arguments: tuple[str, ...]) -> Window:
        """Takes the place of an earlier launch, in the recording too."""
        if self.terminal:
            self.terminal.close()
        self.home.hook_log.write_text("")
        self._command = [self.harness.command, *arguments, *self.harness.arguments]
        wrap = shlex.split(self.options.wrap)
        # A recording should hold the status reports that a wrapper would have asked for.
        self.terminal = Window(wrap + self._command, self.variables, self.home.project, not wrap)
        self.terminal.set_size(self.size)
        return self.terminal

    def close(self) -> str:
        """Returns the last launch as asciicast."""
        try:
            if self.terminal is None:
                return ""
            self.terminal.close()
            return self._recording(self.terminal)
        finally:
            self.companions.close()
            self.harness.clean_up(self.home)
            self._server.shutdown()
            self._server.server_close()
            shutil.rmtree(self.home.root, ignore_errors=True)

    def _recording(self, terminal: Terminal) -> str:
        events = list(terminal.events)
        for line in self.home.hook_log.read_text().splitlines():
            at, event, payload = json.loads(line)
            # Gemini hands each hook the whole conversation.
            payload.get("llm_request", {}).pop("messages", None)
            marker = f"hook {event} {json.dumps(payload)}"
            events.append((round(at - terminal.start, 4), "m", marker))
        events.sort(key=lambda event: event[0])
        header = {"version": 2, "width": self.size.columns, "height": self.size.rows}
        release = f"{self.harness.package}@{self.harness.version}"
        names = {"command": shlex.join(self._command), "title": release}
        lines = [{**header, **names}, *events]
        text = "".join(json.dumps(line, ensure_ascii=False) + "\n" for line in lines)
        root = str(self.home.root)
        for real, shown in (
            (root, "/home"),
            (root.replace("/", "-").replace("_", "-"), "-home"),
            (str(LOG_HOOK.parent), "/opt/lab"),
            (str(CACHE), "/opt"),
            (self.home.root.name, "lab"),
        ):
            text = text.replace(real, shown)
        return text
