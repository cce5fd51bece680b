import json

from ..script import Tool
from .base import Home
from .chat import ChatHarness


class Kilo(ChatHarness):
    name = "kilo"
    # @kilocode/cli, which only starts this program, was not to be had in the same version.
    package = "@kilocode/cli-linux-x64"
    version = "7.7.9"
    approve_all = ("--auto",)
    tells_session = False

    ready = "ctrl.p commands"
    busy = "esc interrupt"
    approval = "Permission required"

    # It asks what to do instead.
    deny_keys = ("\x1b", "\r")
    interrupt_keys = ("\x1b", "\x1b")

    @property
    def programs(self) -> str:
        return f"node_modules/{self.package}/bin"

    def use_model(self, home: Home, url: str) -> dict[str, str]:
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "name": "Mock",
            "models": {"mock": {"name": "Model"}},
            "options": {"baseURL": url, "apiKey": "dummy"},
        }
        settings = {
            "provider": {"mock": provider},
            "model": "mock/mock",
            # The scenarios need a dialog for every command.
            "permission": {"bash": "ask"},
        }
        return {
            "KILO_CONFIG_CONTENT": json.dumps(settings),
            "KILO_DISABLE_AUTOUPDATE": "1",
            # Both come from the internet.
            "KILO_DISABLE_MODELS_FETCH": "1",
            "KILO_DISABLE_DEFAULT_PLUGINS": "1",
            "KILO_TELEMETRY_LEVEL": "off",
        }

    def shell(self, command: str) -> Tool:
        return Tool("bash", {"command": command, "description": "Build the project"})
