from ..apis import OpenAiResponses
from ..script import Tool
from ..versions import is_old
from .base import BASIC, CHOICE, Harness, Home

EVENTS = """SessionStart SessionEnd UserPromptSubmit PreToolUse PermissionRequest PostToolUse Stop
    Interrupt SubagentStart SubagentStop PreCompact PostCompact"""
CONFIG = """\
model = "mock"
model_provider = "mock"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
# Both fetch catalogues from the internet.
features.apps = false
features.plugins = false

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
    resume_arguments = ("resume", "--last")
    # Its subagents run apart from the turn, and its screen does not show them at work.
    lacks = ("subagent", "background")
    approve_all = ("--yolo",)

    # The input is drawn before the daemon is up, and Enter does nothing until the footer is.
    ready = "mock default"
    busy = "esc to interrupt"
    approval = r"Would you like to run the following command\?"
    trust_dialog = "(?i)trust this folder|trust the contents"
    # One warning is about the mock model, which it does not know.
    complaint = "⚠ [2-9] warnings"

    queue_key = "\t"
    exit_command = "/quit"

    def configure(self, home: Home) -> dict[str, str]:
        if is_old(self.name, self.version):
            self.interrupt_keys = ("\x03",)  # Esc does nothing while a reply streams
        config = CONFIG.format(url=home.model_url)
        if home.trusts_project:
            config += f'[projects."{home.project}"]\ntrust_level = "trusted"\n'
        home.write(".codex/config.toml", config)
        return {"MOCK_API_KEY": "dummy"}

    def log_hooks(self, home: Home) -> None:
        for event in EVENTS.split():
            home.add_hook(".codex/hooks.json", event)

    def first_dialog(self, home: Home) -> tuple[str, str] | None:
        """New hooks need the user's review."""
        has_hooks = (home.path / ".codex/hooks.json").exists()
        is_reviewed = "trusted_hash" in (home.path / ".codex/config.toml").read_text()
        return ("Trust all and continue", "2") if has_hooks and not is_reviewed else None

    def shell(self, command: str) -> Tool:
        escalation = {"sandbox_permissions": "require_escalated", "justification": "Build it"}
        escalation = {} if "--yolo" in self.arguments else escalation
        return Tool("exec_command", {"cmd": command, "yield_time_ms": 30000, **escalation})

    def question(self) -> Tool:
        return Tool("request_user_input", {"questions": [CHOICE | {"id": "colour"}]})

    def subagent(self, prompt: str, background: bool) -> Tool:
        return Tool("spawn_agent", {"message": prompt}, namespace="multi_agent_v1")


class CodexWithoutDaemon(Codex):
    """Any `-c` on its command line has the same effect."""

    name = "codex-no-daemon"
    family = "codex"
    arguments = ("--no-daemon",)
    only = BASIC
