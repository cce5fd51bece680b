from ..script import Json
from .base import Home
from .chat import NODE, TURNS, ChatHarness


def models(url: str) -> Json:
    provider = {"baseUrl": url, "api": "openai-completions", "apiKey": "dummy"}
    return {"providers": {"mock": provider | {"models": [{"id": "mock"}]}}}


class Pi(ChatHarness):
    name = "pi"
    package = "@earendil-works/pi-coding-agent"
    version = "1.11.0"
    runtime = NODE
    arguments = ("--provider", "mock", "--model", "mock")
    # It runs every tool unasked.
    only = (*TURNS, "trust")

    ready = r"%/.*mock"
    busy = "Working"
    trust_dialog = "Trust project folder"

    exit_command = "/quit"
    clear_command = "/new"

    def use_model(self, home: Home, url: str) -> dict[str, str]:
        home.write(".pi/agent/models.json", models(url))
        if not home.trusts_project:
            # It asks only about a folder with settings of its own.
            home.write("proj-42/.pi/settings.json", {})
        return {"PI_OFFLINE": "1", "PI_SKIP_VERSION_CHECK": "1", "PI_TELEMETRY": "0"}
