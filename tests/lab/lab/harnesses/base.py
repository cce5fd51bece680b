"""What the lab has to know about a harness."""

import json
import shlex
import socket
from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from ..apis import Api
from ..script import QUESTION, REFUSAL, Json, Tool

LOG_HOOK = Path(__file__).resolve().parent.parent / "log-hook"
# The scenarios that need no feature beyond a tool that asks first.
BASIC = ("reply", "asks", "approve", "deny", "interrupt", "api-error")
CHOICE: Json = {
    "question": QUESTION,
    "header": "Colour",
    "options": [{"label": "Red", "description": "Warm"}, {"label": "Blue", "description": "Cool"}],
}


@dataclass(frozen=True)
class Home:
    """A fresh home directory with a project in it."""

    root: Path
    model_url: str
    trusts_project: bool

    @property
    def path(self) -> Path:
        return self.root / "user"

    @property
    def project(self) -> Path:
        return self.path / "proj-42"

    @property
    def hook_log(self) -> Path:
        return self.root / "hooks.jsonl"

    @property
    def recording(self) -> Path:
        return self.root / "run.cast"

    def log_command(self, event: str) -> str:
        return shlex.join([str(LOG_HOOK), str(self.hook_log), event])

    def add_hook(self, name: str, event: str, entry: Json | None = None) -> None:
        """Adds a logging hook to a settings file, by default in the shape that most take."""
        entry = entry or {"hooks": [{"type": "command", "command": self.log_command(event)}]}
        earlier = self.read(name).get("hooks", {}).get(event, [])
        self.change(name, {f"hooks.{event}": [*earlier, entry]})

    def read(self, name: str) -> Json:
        file = self.path / name
        return dict(json.loads(file.read_text())) if file.exists() else {}

    def change(self, name: str, changes: Json) -> None:
        """Sets keys such as "ui.theme" in a JSON file."""
        settings = self.read(name)
        for key, value in changes.items():
            *tables, last = key.split(".")
            table = settings
            for part in tables:
                table = table.setdefault(part, {})
            table[last] = value
        self.write(name, settings)

    def write(self, name: str, content: str | Json) -> None:
        (self.path / name).parent.mkdir(parents=True, exist_ok=True)
        text = content if isinstance(content, str) else json.dumps(content, indent=2)
        (self.path / name).write_text(text)


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


class Harness(ABC):
    name: str
    package: str
    version: str
    registry: Literal["npm", "pypi", "conda-forge"] = "npm"
    # What it runs on, as conda-forge names it. If empty, it gets what is on PATH.
    runtime = ""
    # Other packages that it needs.
    companions: tuple[str, ...] = ()
    # Options for `npm install`.
    install_options: tuple[str, ...] = ()
    api: type[Api]
    arguments: tuple[str, ...] = ()
    resume_arguments: tuple[str, ...] = ("--continue",)
    # If not empty, the only scenarios that it is run through.
    only: tuple[str, ...] = ()
    # Scenarios that it has no feature for.
    lacks: tuple[str, ...] = ()
    # What has it run every tool unasked.
    approve_all: tuple[str, ...] = ()

    # Something tells ray-wrap the id of its session, so `resume` needs no choice.
    tells_session = True
    # It draws a reply as it comes, and not only at its end.
    shows_stream = True

    # Patterns on its screen.
    ready: str
    busy: str
    approval: str
    refusal = REFUSAL
    compacted = "(?i)compacted|compaction completed"
    trust_dialog = ""
    # What it shows if it cannot use ray-wrap's hooks.
    complaint = ""
    # A dialog at every first start, and the keys that answer it.
    review_dialog: tuple[str, str] | None = None

    trust_keys: tuple[str, ...] = ("\r",)
    approve_keys: tuple[str, ...] = ("\r",)
    deny_keys: tuple[str, ...] = ("\x1b",)
    interrupt_keys: tuple[str, ...] = ("\x1b",)
    # What puts the last prompt back into the input.
    recall_keys: tuple[str, ...] = ("\x1b[A",)
    queue_key = "\r"
    # How long it takes to start again once the folder is trusted.
    restart_seconds = 0.0
    exit_command = "/exit"
    clear_command = "/clear"
    compact_command = "/compact"

    @property
    def family(self) -> str:
        """ray-wrap's name for the harness, which its other modes and major versions share."""
        return self.name

    @property
    def command(self) -> str:
        return self.family

    @property
    def programs(self) -> str:
        """The directory of its command, within its install."""
        return "node_modules/.bin" if self.registry == "npm" else "bin"

    @abstractmethod
    def configure(self, home: Home) -> dict[str, str]:
        """Writes its settings, and returns its variables.

        Every harness is pointed at the mock, and has its updates and telemetry turned off. Any
        other setting hides a default, and has its reason beside it.
        """

    def first_dialog(self, home: Home) -> tuple[str, str] | None:
        """The dialog that the next start opens with, and the keys that answer it."""
        return self.review_dialog

    def log_hooks(self, home: Home) -> None:  # noqa: B027
        """Adds hooks of the user's own, which write every event to the home's log."""

    @abstractmethod
    def shell(self, command: str) -> Tool: ...

    @abstractmethod
    def question(self) -> Tool: ...

    @abstractmethod
    def subagent(self, prompt: str, background: bool) -> Tool: ...
