"""Tools other than a short command."""

import re

from ..scenarios import OLD_VTE, Scenario
from ..script import Call, Tool, finished
from ..settings import change_settings
from ..user import User

TEXT = "".join(f"limit_{number} = {number}\n" for number in range(60))
EDIT_DIALOG = "Do you want to|Would you like to make|Allow once"


def tall_diff(user: User) -> None:
    """The diff is taller than the screen."""
    path = str(user.home.project / "limits.py")
    added = "".join(f"+{line}" for line in TEXT.splitlines(keepends=True))
    patch = f"*** Begin Patch\n*** Add File: limits.py\n{added}*** End Patch"
    tool = {
        "claude": Tool("Write", {"file_path": path, "content": TEXT}),
        "codex": Tool("exec_command", {"cmd": f"apply_patch <<'EOF'\n{patch}\nEOF"}),
        "gemini": Tool("write_file", {"file_path": path, "content": TEXT}),
        "copilot": Tool("create", {"path": path, "file_text": TEXT}),
        # Version 1 takes the first name for the path, and version 2 the second.
        "opencode": Tool("write", {"filePath": path, "path": path, "content": TEXT}),
    }[user.harness.family]
    # These two would edit without asking.
    asking = {"codex": {"sandbox_mode": "read-only"}, "opencode": {"permission.edit": "ask"}}
    if user.harness.family in asking:
        change_settings(user, asking[user.harness.family])
    user.script.cases["edit"] = lambda: [Call([tool])]
    user.harness.approval = EDIT_DIALOG
    user.begin("edit")
    user.approve()
    user.see_finish("edit")


def dev_server(user: User) -> None:
    # The time-out ends it even if the harness does not.
    server = user.harness.shell("timeout 60 python3 -um http.server 0 --bind 127.0.0.1")
    server.arguments["run_in_background"] = True
    user.script.cases["serve"] = lambda: [Call([server])]
    user.begin("serve")
    user.approve()
    user.see_rest("done", re.escape(finished("serve")))
    user.truth("done", after=4)
    user.carry_on()


SCENARIOS = {
    "tall-diff": Scenario(tall_diff, ("claude", "codex", "gemini", "copilot", "opencode")),
    "dev-server": Scenario(dev_server, ("claude",)),
    "dev-server-glyphs": Scenario(dev_server, ("claude",), variables=OLD_VTE),
}
