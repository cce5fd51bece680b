"""Terminals that are small, or change their size."""

import re

from ..scenarios import Scenario, approve
from ..script import QUESTION, Call
from ..terminal import Size
from ..user import User


def resize(user: User) -> None:
    user.script.cases["build"] = lambda: [Call([user.harness.shell("sleep 7 && touch built.txt")])]
    user.begin("build")
    user.see_dialog()
    user.terminal.resize(Size(80, 26))
    user.truth("question", after=2)
    user.approve()
    user.terminal.resize(Size(120, 36))
    user.truth("working", after=2)
    user.see_finish("build")
    user.terminal.resize(Size(90, 30))
    user.truth("done", after=2)


def narrow(user: User) -> None:
    """One of several panes, side by side."""
    user.stage.size = Size(44, 28)
    # At this width the usual hints are cut or broken.
    if user.harness.family == "copilot":
        user.harness.ready = "Manual Approval"
    elif user.harness.name == "opencode":
        user.harness.busy = "[⬝■]{8}"
    elif user.harness.name == "opencode2":
        user.harness.ready, user.harness.busy = "Build · Model", "(?m:^ [⠁-⣿] )"
    approve(user)
    user.send("asks")
    user.see_rest("question", re.escape(QUESTION))


SCENARIOS = {
    "resize": Scenario(resize, ("claude", "codex", "gemini", "opencode")),
    "narrow": Scenario(narrow, ("claude", "copilot", "opencode")),
}
