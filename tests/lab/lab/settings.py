"""Changes a harness's settings, as a user would before a launch."""

import json

from .script import Json
from .user import User

FILES = {
    "claude": ".claude/settings.json",
    "gemini": ".gemini/settings.json",
    "copilot": ".copilot/settings.json",
    "opencode": ".config/opencode/opencode.json",
}


def change_settings(user: User, changes: Json) -> None:
    if user.harness.family == "codex":
        # At the top, where a dotted key belongs to no table.
        lines = "".join(f"{key} = {json.dumps(value)}\n" for key, value in changes.items())
        config = user.home.path / ".codex/config.toml"
        config.write_text(lines + config.read_text())
        return
    user.home.change(FILES[user.harness.family], changes)
