from ..script import Tool
from .base import Home, free_port
from .chat import NODE, ChatHarness

PROVIDER = "openai-compatible"


class Cline(ChatHarness):
    name = "cline"
    package = "cline"
    version = "3.0.76"
    runtime = NODE
    # By default it runs every tool unasked.
    arguments = ("--auto-approve", "false")
    approve_all = ("--auto-approve", "true")

    ready = "(?i)auto-approve"
    busy = "[⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏]"
    approval = "Cline needs permission"

    approve_keys = ("y",)
    deny_keys = ("n",)

    @property
    def programs(self) -> str:
        """The launcher that a global install gives; `.bin` has the program behind it."""
        return "node_modules/cline/bin"

    def use_model(self, home: Home, url: str) -> dict[str, str]:
        provider = {
            "settings": {"provider": PROVIDER, "apiKey": "dummy", "model": "mock", "baseUrl": url},
            "updatedAt": "2026-01-01T00:00:00.000Z",
            "tokenSource": "manual",
        }
        providers = {"version": 1, "lastUsedProvider": PROVIDER, "providers": {PROVIDER: provider}}
        home.write(".cline/data/settings/providers.json", providers)
        home.write(".cline/data/settings/global-settings.json", {"telemetryOptOut": True})
        return {
            # Its daemon's default port may be another trial's, or the user's own.
            "CLINE_HUB_PORT": str(free_port()),
            "CLINE_NO_AUTO_UPDATE": "1",
            "CLINE_TELEMETRY_DISABLED": "1",
            # This is the answer to a notice at the first start.
            "CLINE_DISABLE_CLINE_PASS_NOTICE": "1",
        }

    def shell(self, command: str) -> Tool:
        return Tool("run_commands", {"commands": [command]})
