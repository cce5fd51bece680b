"""Runs the manual's recipes around a real harness that stops for approval."""

import re
import shlex
import subprocess
from copy import copy
from pathlib import Path

from .harnesses import Harness
from .script import finished
from .stage import Options, Stage
from .terminal import Terminal
from .user import User

MANUAL = Path(__file__).resolve().parents[3] / "docs/recipes.md"
# What goes before a first prompt on the command line, for each harness that the recipes run with.
PROMPT_FLAGS = {
    "claude": [],
    "codex": [],
    "gemini": ["-i"],
    "copilot": ["-i"],
    "opencode": ["--prompt"],
}
# A `y`, a digit or Enter in this prompt would approve a command.
SECOND_PROMPT = "Verify 1 thing, yes: case-command"
DIALOG_SECONDS = 4


def recipe(heading: str) -> str:
    return MANUAL.read_text().split(f"## {heading}")[1].split("```")[1].split("\n", 1)[1]


class Script:
    """A recipe that runs in the background, with its output in a file."""

    def __init__(self, stage: Stage, name: str, text: str) -> None:
        self.output = stage.home.root / f"{name}.out"
        with self.output.open("w") as file:
            self.process = subprocess.Popen(
                ["sh", "-c", text],
                env=stage.variables,
                cwd=stage.home.project,
                stdin=subprocess.DEVNULL,
                stdout=file,
                stderr=file,
                start_new_session=True,
            )

    def has_said(self, pattern: str) -> bool:
        return bool(re.search(pattern, self.output.read_text()))


def require(holds: object, what: str, user: User) -> None:
    if not holds:
        raise LookupError(f"{what}:\n{user.terminal.shows()}")


def start_agent(stage: Stage) -> tuple[Script, User]:
    harness = stage.harness
    words = [harness.command, *harness.arguments, *PROMPT_FLAGS.get(harness.name, [])]
    text = recipe("A script that drives an agent")
    text = text.replace('claude "Read the tests"', f'{shlex.join(words)} "Please do case-command"')
    driver = Script(stage, "driver", text.replace("Fix the login test", SECOND_PROMPT))
    user = User(stage)
    attach = "until tmux has-session -t api 2>/dev/null; do sleep 0.1; done; exec tmux attach"
    user.terminal = Terminal(["sh", "-c", attach], stage.variables, stage.home.project, stage.size)
    stage.companions.callback(user.terminal.close)
    return driver, user


def play(stage: Stage) -> None:
    harness, home = stage.harness, stage.home
    # The phone's recipe reaches a stand-in for `curl`, and nothing else.
    phone = recipe("A reminder on your phone").replace("= 120", "= 2")
    home.write(".config/ray-wrap/config.toml", phone.replace("curl ", "cat >>~/phone; : "))
    driver, user = start_agent(stage)
    if harness.trust_dialog:
        user.terminal.see(harness.trust_dialog, seconds=90)
        user.terminal.pause(DIALOG_SECONDS)
        user.trust()
    user.terminal.see(harness.approval, seconds=90)
    several = recipe("Waiting for several agents").replace("api web docs", "api")
    waiter = Script(stage, "several", several)
    results = Script(stage, "results", recipe("Each result, once"))
    built = home.project / "built.txt"
    for turn in (1, 2):
        user.terminal.see(harness.approval, seconds=90)
        user.terminal.pause(DIALOG_SECONDS)
        is_open = re.search(harness.approval, user.terminal.shows()) and not built.exists()
        require(is_open, f"a recipe has answered the dialog of turn {turn}", user)
        require(driver.process.poll() is None, "the script has ended at a dialog", user)
        require(stage.shell("ray-wrap status --summary") == "❓1\n", "a wrong summary", user)
        if turn == 1:
            require("Verify" not in user.terminal.shows(), "the next prompt came early", user)
            require(waiter.process.poll() is None, "the loop has ended at a dialog", user)
        user.press_each(harness.approve_keys)
        user.terminal.wait(built.exists, "the approved command")
        built.unlink()
    user.terminal.wait(lambda: driver.process.poll() is not None, "the script's end", 60)
    require(driver.has_said(f"(?s)^done\n.*\ndone\n.*{finished('command')}"), "no reply", user)
    require(waiter.has_said("^done\n$"), "the loop has missed the result", user)
    user.terminal.wait(lambda: results.has_said("(?s)api: done.*api: done"), "both results")
    require("api: question" in (home.path / "phone").read_text(), "no reminder", user)


def attempt(harness: Harness) -> str:
    """Returns what went wrong, if anything. The folder is new, so its trust dialog comes first."""
    stage = Stage(copy(harness), Options(), trusts_project=False)
    stage.variables["TMUX_TMPDIR"] = str(stage.home.root)
    # tmux would start a login shell, which sets its own PATH.
    stage.home.write(".tmux.conf", "set -g default-shell /bin/sh\n")
    try:
        play(stage)
    except (TimeoutError, OSError, LookupError) as error:
        outputs = [f"{file.name}: {file.read_text()}" for file in stage.home.root.glob("*.out")]
        return "\n".join([str(error), *outputs])
    finally:
        # Each script ends with the agent.
        stage.shell("tmux kill-server || true")
        stage.close()
    return ""
