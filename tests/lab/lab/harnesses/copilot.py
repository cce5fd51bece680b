from ..apis import OpenAiChat
from ..script import QUESTION, Tool
from .base import Harness, Home

EVENTS = """sessionStart sessionEnd userPromptSubmitted agentStop errorOccurred notification
    permissionRequest preToolUse postToolUse postToolUseFailure subagentStart subagentStop
    preCompact"""


class Copilot(Harness):
    name = "copilot"
    package = "@github/copilot"
    version = "1.0.102"
    api = OpenAiChat
    approve_all = ("--allow-all",)

    ready = r"\? help|/ commands"
    busy = "Working|Cancelling|esc (to )?(cancel|interrupt)"
    approval = "Do you want to run this command"
    trust_dialog = "Do you trust"

    interrupt_keys = ("\x1b", "\x1b")

    def configure(self, home: Home) -> dict[str, str]:
        home.write(".copilot/settings.json", {"autoUpdate": False})
        trusted = [str(home.project)] if home.trusts_project else []
        home.write(".copilot/config.json", {"trustedFolders": trusted})
        return {
            # Otherwise it wants a GitHub login.
            "COPILOT_OFFLINE": "true",
            "COPILOT_AUTO_UPDATE": "false",
            "COPILOT_MODEL": "gpt-4.1",
            "COPILOT_PROVIDER_BASE_URL": f"{home.model_url}/v1",
            "COPILOT_PROVIDER_API_KEY": "dummy",
            # It sends OSC 9;4 only to terminals that it knows.
            "TERM_PROGRAM": "ghostty",
        }

    def log_hooks(self, home: Home) -> None:
        for event in EVENTS.split():
            hook = {"type": "command", "bash": home.log_command(event)}
            home.add_hook(".copilot/settings.json", event, hook)

    def shell(self, command: str) -> Tool:
        return Tool("bash", {"command": command, "description": "Build the project"})

    def question(self) -> Tool:
        schema = {"properties": {"colour": {"type": "string", "enum": ["Red", "Blue"]}}}
        return Tool("ask_user", {"message": QUESTION, "requestedSchema": schema})

    def subagent(self, prompt: str, background: bool) -> Tool:
        task = {"name": "aide", "description": "Help out", "agent_type": "general-purpose"}
        return Tool(
            "task", {**task, "prompt": prompt, "mode": "background" if background else "sync"}
        )
