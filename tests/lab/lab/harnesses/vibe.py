from .base import Home
from .chat import APPROVALS, PYTHON, TURNS, ChatHarness

CONFIG = """\
active_model = "mock"
enable_telemetry = false
enable_update_checks = false
enable_auto_update = false

[[providers]]
name = "mock"
api_base = "{url}"
api_key_env_var = "MOCK_API_KEY"
api_style = "openai"
backend = "generic"

[[models]]
name = "mock"
provider = "mock"
alias = "mock"
"""


class Vibe(ChatHarness):
    name = "vibe"
    package = "mistral-vibe"
    version = "3.0.2"
    registry = "pypi"
    runtime = PYTHON
    only = (*TURNS, *APPROVALS, "trust")
    approve_all = ("--auto-approve",)

    ready = "tokens"
    busy = "to interrupt"
    approval = "Allow once"
    trust_dialog = "Trust this folder"

    def use_model(self, home: Home, url: str) -> dict[str, str]:
        home.write(".vibe/config.toml", CONFIG.format(url=url))
        if not home.trusts_project:
            # It asks only about a folder with instructions or settings of its own.
            home.write("proj-42/AGENTS.md", "Keep the parser tidy.\n")
        return {"MOCK_API_KEY": "dummy"}
