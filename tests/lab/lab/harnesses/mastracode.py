from .base import Home
from .chat import NODE, TURNS, ChatHarness


class MastraCode(ChatHarness):
    name = "mastracode"
    package = "mastracode"
    version = "0.32.1"
    runtime = NODE
    only = TURNS

    ready = r"mock"
    busy = "Working"

    def use_model(self, home: Home, url: str) -> dict[str, str]:
        modes = dict.fromkeys(("build", "plan", "fast"), "mock/mock")
        settings = {
            "onboarding": {"completedAt": "2026-01-01T00:00:00Z", "version": 99, "quietModePreferenceSelected": True},
            "customProviders": [{"name": "mock", "url": url, "apiKey": "dummy", "models": ["mock"]}],
            "models": {"modeDefaults": modes},
        }
        home.write(".local/share/mastracode/settings.json", settings)
        return {"MASTRA_TELEMETRY_DISABLED": "1"}
