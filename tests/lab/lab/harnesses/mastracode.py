from .base import Home
from .chat import NODE, ChatHarness


class MastraCode(ChatHarness):
    name = package = "mastracode"
    version = "0.32.1"
    runtime = NODE
    # A script of one of its dependencies downloads from outside the registry.
    install_options = ("--ignore-scripts",)
    # It has no flag for the mode that approves every tool.
    lacks = ("approve-all",)
    tells_session = False

    ready = "│ ›"
    busy = ""
    approval = "(?i)approv"
    shell_tool = "execute_command"

    approve_keys = ("y",)
    deny_keys = ("n",)
    interrupt_keys = ("\x03",)

    def use_model(self, home: Home, url: str) -> dict[str, str]:
        settings = {
            "customProviders": [
                {"name": "mock", "url": url, "apiKey": "dummy", "models": ["mock"]}
            ],
            "models": {"modeDefaults": dict.fromkeys(("build", "plan", "fast"), "mock/mock")},
            # By default it runs every tool unasked.
            "preferences": {"yolo": False},
            # These are the answers to the questions of a first start.
            "onboarding": {
                "skippedAt": "2026-01-01T00:00:00.000Z",
                "version": 1,
                "quietModePreferenceSelected": True,
            },
        }
        home.write(".mastracode/settings.json", settings)
        return {
            "MASTRA_APP_DATA_DIR": str(home.path / ".mastracode"),
            "MASTRA_OFFLINE": "1",
            "MASTRA_TELEMETRY_DISABLED": "1",
            "MASTRACODE_DISABLE_UPDATE_CHECK": "1",
        }
