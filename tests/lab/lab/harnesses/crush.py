from ..script import Tool
from .base import Home
from .chat import ChatHarness


class Crush(ChatHarness):
    name = "crush"
    package = "crush"
    version = "0.46.1"
    registry = "conda-forge"
    approve_all = ("--yolo",)
    tells_session = False

    ready = "ctrl.p commands"
    # The input's placeholder, as an error hides the hint to cancel for some seconds.
    busy = "> (?:Working|Processing|Thinking|[BP]rrr)|esc cancel"
    approval = "Permission Required"

    interrupt_keys = ("\x1b", "\x1b")
    # The second one answers its question.
    exit_command = "\x03\x03"

    def use_model(self, home: Home, url: str) -> dict[str, str]:
        model = {"id": "mock", "name": "Mock", "context_window": 200000, "default_max_tokens": 4096}
        provider = {"type": "openai-compat", "base_url": url, "api_key": "dummy", "models": [model]}
        settings = {
            "providers": {"mock": provider},
            "models": dict.fromkeys(("large", "small"), {"provider": "mock", "model": "mock"}),
            "options": {"disable_metrics": True, "disable_provider_auto_update": True},
        }
        home.write(".config/crush/crush.json", settings)
        return {}

    def shell(self, command: str) -> Tool:
        return Tool("bash", {"command": command, "description": "Build the project"})
