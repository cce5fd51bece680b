import hashlib

from .base import Home
from .chat import APPROVALS, NODE, TURNS, ChatHarness

CONFIG = """\
default_model = "mock"
telemetry = false

[providers.mock]
type = "openai"
base_url = "{url}"
api_key = "dummy"

[models.mock]
provider = "mock"
model = "mock"
max_context_size = 200000
"""


class Kimi(ChatHarness):
    name = "kimi"
    package = "@moonshot-ai/kimi-code"
    version = "2.1.0"
    runtime = NODE
    only = (*TURNS, *APPROVALS, "trust")
    approve_all = ("--yolo",)

    ready = "context: "
    busy = "[🌑🌒🌓🌔🌕🌖🌗🌘⠀-⣿]"
    approval = "(?i)approve once"
    trust_dialog = "(?i)trust this folder"
    shell_tool = "Bash"

    def use_model(self, home: Home, url: str) -> dict[str, str]:
        home.write(".kimi-code/config.toml", CONFIG.format(url=url))
        if home.trusts_project:
            digest = hashlib.sha256(bytes(home.project)).hexdigest()[:12]
            record = {"root": str(home.project), "trustedAt": 0}
            home.write(f".kimi-code/workspace-trust/wd_{home.project.name}_{digest}", record)
        return {"KIMI_DISABLE_TELEMETRY": "1", "KIMI_CODE_NO_AUTO_UPDATE": "1"}
