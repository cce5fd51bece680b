"""What the lab has to know about a harness."""

import json
import shlex
from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from ..apis import Api
from ..script import QUESTION, REFUSAL, Json, Tool

LOG_HOOK = Path(__file__).resolve().parent.parent / "log-hook"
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

    def command_hooks(self, events: str, **fields: str) -> Json:
        """The user's own hooks, in the shape that most harnesses take."""
        return {
            event: [{"hooks": [{"type": "command", "command": self.log_command(event), **fields}]}]
            for event in events.split()
        }

    def write(self, name: str, content: str | Json) -> None:
        (self.path / name).parent.mkdir(parents=True, exist_ok=True)
        text = content if isinstance(content, str) else json.dumps(content, indent=2)
        (self.path / name).write_text(text)


class Harness(ABC):
    name: str
    package: str
    version: str
    registry: Literal["npm", "pypi", "conda-forge"] = "npm"
    # What it runs on, as conda-forge names it. If empty, it gets what is on PATH.
    runtime = ""
    # Other packages that it needs.
    companions: tuple[str, ...] = ()
    api: type[Api]
    arguments: tuple[str, ...] = ()
    resume_arguments: tuple[str, ...] = ("--continue",)
    # If not empty, the only scenarios that it is run through.
    only: tuple[str, ...] = ()
    # Scenarios that it has no feature for.
    lacks: tuple[str, ...] = ()
    # What has it run every tool unasked.
    approve_all: tuple[str, ...] = ()

    # It draws a reply as it comes, and not only at its end.
    shows_stream = True

    # Patterns on its screen.
    ready: str
    busy: str
    approval: str
    refusal = REFUSAL
    compacted = "(?i)compacted|compaction completed"
    trust_dialog = ""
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
    def command(self) -> str:
        return self.name

    @property
    def programs(self) -> str:
        """The directory of its command, within its install."""
        return "node_modules/.bin" if self.registry == "npm" else "bin"

    def clean_up(self, home: Home) -> None:  # noqa: B027
        """Ends whatever it has left running."""

    @abstractmethod
    def configure(self, home: Home) -> dict[str, str]:
        """Writes its settings, with a log of every hook, and returns its variables."""

    @abstractmethod
    def shell(self, command: str) -> Tool: ...

    @abstractmethod
    def question(self) -> Tool: ...

    @abstractmethod
    def subagent(self, prompt: str, background: bool) -> Tool: ...
