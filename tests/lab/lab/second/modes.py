"""Settings and flags that silence a source of evidence, or change how the screen is drawn."""

import re
import subprocess

from ..harnesses.base import free_port
from ..scenarios import OLD_VTE, STOPPED, Scenario, Steps
from ..script import QUESTION, Call, Json
from ..settings import change_settings
from ..user import User


def tour(user: User, *arguments: str) -> None:
    user.begin("command", *arguments)
    user.approve()
    user.see_finish("command")
    user.send("long")
    user.interrupt()
    user.see_rest(STOPPED)


def mode(settings: Json, *arguments: str, **traits: object) -> Steps:
    """`traits` replace those of the harness's patterns and keys that the mode changes."""

    def steps(user: User) -> None:
        change_settings(user, settings)
        for name, value in traits.items():
            setattr(user.harness, name, value)
        tour(user, *arguments)

    return steps


def own_hooks(user: User) -> None:
    """The user has a hook on every event. Gemini CLI names each in its status line as it runs."""
    user.harness.log_hooks(user.home)
    user.harness.complaint = ""  # a complaint may be of these hooks
    tour(user)
    if not user.home.hook_log.read_text():
        raise OSError("the user's own hooks never ran")


def default_mode(user: User) -> None:
    """The lab's other runs of Claude Code leave its auto mode, so that a dialog comes."""
    change_settings(user, {"permissions": {}})
    user.script.cases["look"] = lambda: [Call([user.harness.shell("sleep 3 && ls")])]
    user.begin("look")
    user.terminal.see("auto mode")
    user.truth("working", after=3)
    user.see_finish("look")
    user.send("asks")
    user.see_rest("question", re.escape(QUESTION))


def attach(user: User) -> None:
    """Plugins run in the server, where no wrapper hears them."""
    port = free_port()
    server = subprocess.Popen(
        [user.harness.command, "serve", "--hostname", "127.0.0.1", "--port", str(port)],
        env=user.stage.variables,
        cwd=user.home.project,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
    )
    user.stage.companions.enter_context(server)
    user.stage.companions.callback(server.kill)
    if not any(b"listening" in line for line in server.stdout or []):
        raise OSError("the server did not start")
    tour(user, "attach", f"http://127.0.0.1:{port}")


CLAUDE, CODEX, GEMINI = ("claude",), ("codex",), ("gemini",)
COPILOT, OPENCODE = ("copilot",), ("opencode",)

SCENARIOS = {
    "default-mode": Scenario(default_mode, CLAUDE),
    "own-hooks": Scenario(own_hooks, CLAUDE + CODEX + GEMINI + COPILOT + OPENCODE),
    # Full screen is its default.
    "main-screen": Scenario(mode({"tui": "default"}), CLAUDE),
    "reduced-motion-glyphs": Scenario(
        mode({"prefersReducedMotion": True}), CLAUDE, variables=OLD_VTE
    ),
    "flat-text": Scenario(
        mode({}, "--ax-screen-reader", ready="manual mode on", approve_keys=("1", "\r")), CLAUDE
    ),
    "inline": Scenario(mode({}, "--no-alt-screen"), CODEX),
    "still-untitled": Scenario(mode({"tui.animations": False, "tui.terminal_title": []}), CODEX),
    "static-title": Scenario(mode({"ui.dynamicWindowTitle": False}), GEMINI),
    "hidden-title": Scenario(mode({"ui.hideWindowTitle": True}), GEMINI),
    "alternate-buffer": Scenario(mode({"ui.useAlternateBuffer": True}), GEMINI),
    "screen-reader": Scenario(mode({}, "--screen-reader"), GEMINI + COPILOT),
    "untitled": Scenario(mode({"updateTerminalTitle": False, "terminalProgress": False}), COPILOT),
    "mini": Scenario(mode({}, "--mini", ready="ctrl.p cmd"), OPENCODE),
    "attach": Scenario(attach, OPENCODE),
}
