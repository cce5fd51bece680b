from ..apis import GeminiContent
from ..script import Tool
from .base import CHOICE, Harness, Home

EVENTS = """SessionStart SessionEnd BeforeAgent AfterAgent BeforeModel AfterModel
    BeforeToolSelection BeforeTool AfterTool Notification PreCompress"""


class Gemini(Harness):
    name = "gemini"
    package = "@google/gemini-cli"
    version = "0.72.0"
    api = GeminiContent
    resume_arguments = ("--resume", "latest")
    lacks = ("background",)
    approve_all = ("--yolo",)

    ready = "Type your message"
    busy = "esc to cancel"
    approval = "Allow once"
    compacted = "(?i)compressed|not beneficial|nothing to compress|did not reduce"
    trust_dialog = "Do you trust"

    restart_seconds = 8
    exit_command = "/quit"
    compact_command = "/compress"

    def configure(self, home: Home) -> dict[str, str]:
        settings = {
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            "privacy": {"usageStatisticsEnabled": False},
            "telemetry": {"enabled": False},
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            # By default a side request to the model chooses the model for each prompt.
            "model": {"name": "gemini-2.5-flash"},
        }
        home.write(".gemini/settings.json", settings)
        if home.trusts_project:
            home.write(".gemini/trustedFolders.json", {str(home.project): "TRUST_FOLDER"})
        return {"GEMINI_API_KEY": "dummy", "GOOGLE_GEMINI_BASE_URL": home.model_url}

    def log_hooks(self, home: Home) -> None:
        for event in EVENTS.split():
            # A long name pushes "esc to cancel", which the scripted user waits for, out of view.
            hook = {"type": "command", "command": home.log_command(event), "name": "l"}
            home.add_hook(".gemini/settings.json", event, {"hooks": [hook]})

    def shell(self, command: str) -> Tool:
        return Tool("run_shell_command", {"command": command, "description": "Build the project"})

    def question(self) -> Tool:
        return Tool("ask_user", {"questions": [CHOICE | {"type": "choice"}]})

    def subagent(self, prompt: str, background: bool) -> Tool:
        return Tool("invoke_agent", {"agent_name": "generalist", "prompt": prompt})
