from ..apis import TOPIC
from ..script import Call, Json, Reply, Tool
from .base import Home
from .chat import APPROVALS, NODE, TURNS, ChatHarness, ChatWithAsides

CONFIG = """\
[models]
default = "mock"

[model.mock]
model = "mock"
name = "Mock"
base_url = "{url}"
api_key = "dummy"
"""


class GrokChat(ChatWithAsides):
    asides = ("ultra-short dashboard line",)

    def side_reply(self, request: Json) -> Reply | None:
        if "session_title" in str(request.get("tool_choice")):
            return Call([Tool("session_title", {"session_title": TOPIC})])
        return super().side_reply(request)


class Grok(ChatHarness):
    name = "grok"
    package = "@xai-official/grok"
    version = "1.0.41"
    runtime = NODE
    api = GrokChat
    only = (*TURNS, *APPROVALS, "trust")
    approve_all = ("--always-approve",)

    ready = "Mock"
    busy = r"\[stop\]"
    recall_keys = ("\x1b[A", "\r")
    approval = "No, reject"
    trust_dialog = "Do you trust"

    # The first choice allows everything from then on.
    approve_keys = ("2",)
    deny_keys = ("3", "\r")
    interrupt_keys = ("\x03",)

    def use_model(self, home: Home, url: str) -> dict[str, str]:
        home.write(".grok/config.toml", CONFIG.format(url=url))
        if not home.trusts_project:
            # It asks only about a folder with settings of its own.
            home.write("proj-42/.mcp.json", {"mcpServers": {"tool": {"command": "true"}}})
        return {"GROK_TELEMETRY_ENABLED": "0", "GROK_DISABLE_AUTOUPDATER": "1"}

    def shell(self, command: str) -> Tool:
        # It runs `sleep` and `touch` unasked.
        asked = f"{command} && python3 -c pass"
        return Tool("run_terminal_command", {"command": asked, "description": "Build the project"})
