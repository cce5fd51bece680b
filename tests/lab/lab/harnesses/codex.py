import json

from ..apis import OpenAiResponses
from ..script import Tool
from ..versions import is_old
from .base import CHOICE, Harness, Home

EVENTS = """SessionStart SessionEnd UserPromptSubmit PreToolUse PermissionRequest PostToolUse Stop
    Interrupt SubagentStart SubagentStop PreCompact PostCompact"""
CONFIG = """\
model = "mock"
model_provider = "mock"
approval_policy = "on-request"
check_for_update_on_startup = false
notify = {notify}
analytics.enabled = false
feedback.enabled = false
tui.show_tooltips = false
features = {{ apps = false, plugins = false, default_mode_request_user_input = true }}

[model_providers.mock]
name = "Mock"
base_url = "{url}/v1"
wire_api = "responses"
env_key = "MOCK_API_KEY"
"""


class Codex(Harness):
    name = "codex"
    package = "@openai/codex"
    version = "0.177.3"
    api = OpenAiResponses
    arguments: tuple[str, ...] = ("--no-daemon",)
    resume_arguments = ("resume", "--last")
    # Its subagents run apart from the turn, and its screen does not show them at work.
    lacks = ("subagent", "background")
    approve_all = ("--yolo",)

    ready = "for shortcuts"
    busy = "esc to interrupt"
    approval = r"Would you like to run the following command\?"
    trust_dialog = "(?i)trust this folder|trust the contents"
    review_dialog = ("Trust all and continue", "2")

    queue_key = "\t"
    exit_command = "/quit"

    def configure(self, home: Home) -> dict[str, str]:
        if is_old(self.name, self.version):
            self.arguments = ()  # it has no daemon
            self.ready = "mock default"
            self.interrupt_keys = ("\x03",)  # Esc does nothing while a reply streams
        # The notify program gets its payload as an argument, not on standard input.
        notify = json.dumps(["sh", "-c", f'printf %s "$0" | {home.log_command("notify")}'])
        config = CONFIG.format(notify=notify, url=home.model_url)
        if home.trusts_project:
            config += f'[projects."{home.project}"]\ntrust_level = "trusted"\n'
        home.write(".codex/config.toml", config)
        home.write(".codex/hooks.json", {"hooks": home.command_hooks(EVENTS)})
        return {"MOCK_API_KEY": "dummy"}

    def shell(self, command: str) -> Tool:
        escalation = {"sandbox_permissions": "require_escalated", "justification": "Build it"}
        escalation = {} if "--yolo" in self.arguments else escalation
        return Tool("exec_command", {"cmd": command, "yield_time_ms": 30000, **escalation})

    def question(self) -> Tool:
        return Tool("request_user_input", {"questions": [CHOICE | {"id": "colour"}]})

    def subagent(self, prompt: str, background: bool) -> Tool:
        return Tool("spawn_agent", {"message": prompt}, namespace="multi_agent_v1")
