"""Changes a harness's settings, as a user would before a launch."""

import json

from ..script import Json
from ..user import User

FILES = {
    "claude": ".claude/settings.json",
    "gemini": ".gemini/settings.json",
    "copilot": ".copilot/settings.json",
    "opencode": ".config/opencode/opencode.json",
}


def change_settings(user: User, changes: Json) -> None:
    if user.harness.name == "codex":
        # At the top, where a dotted key belongs to no table.
        lines = "".join(f"{key} = {json.dumps(value)}\n" for key, value in changes.items())
        config = user.home.path / ".codex/config.toml"
        config.write_text(lines + config.read_text())
        return
    name = FILES[user.harness.name]
    settings = json.loads((user.home.path / name).read_text())
    for key, value in changes.items():
        *tables, last = key.split(".")
        table = settings
        for part in tables:
            table = table.setdefault(part, {})
        table[last] = value
    user.home.write(name, settings)


def log_no_chunks(user: User) -> None:
    """Gemini runs this hook, and draws it, for each line of a reply: most of a recording's size."""
    if user.harness.name == "gemini":
        settings = json.loads((user.home.path / FILES["gemini"]).read_text())
        (logger,) = user.home.command_hooks("AfterModel", name="l")["AfterModel"]
        settings["hooks"]["AfterModel"].remove(logger)
        user.home.write(FILES["gemini"], settings)
