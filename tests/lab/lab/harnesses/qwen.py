from ..script import Tool
from .base import Home
from .chat import APPROVALS, NODE, TURNS, ChatHarness, ChatWithAsides


class QwenChat(ChatWithAsides):
    asides = ("SUGGESTION MODE",)


class Qwen(ChatHarness):
    name = "qwen"
    package = "@qwen-code/qwen-code"
    version = "0.24.4"
    runtime = NODE
    api = QwenChat
    only = (*TURNS, *APPROVALS, "trust")
    approve_all = ("--yolo",)

    ready = "Type your message"
    busy = "esc to cancel"
    approval = "(?i)allow once"
    trust_dialog = "Do you trust"

    # Ctrl-U first, as it puts an interrupted prompt back in the input.
    exit_command = "\x15/quit"

    def use_model(self, home: Home, url: str) -> dict[str, str]:
        settings = {
            "security": {
                "auth": {"selectedType": "openai"},
                # The trust dialog is off by default.
                "folderTrust": {"enabled": not home.trusts_project},
            },
            "privacy": {"usageStatisticsEnabled": False},
            "general": {"enableAutoUpdate": False},
            # Its default mode approves tools by a side request, and shows no dialog.
            # Its own ripgrep is installed as not executable, which brings a warning.
            "tools": {"approvalMode": "default", "useRipgrep": False},
            # Each frame of the spinner draws the banner again, which would be most of a recording.
            "ui": {"hideBanner": True, "hideTips": True},
        }
        home.write(".qwen/settings.json", settings)
        return {"OPENAI_BASE_URL": url, "OPENAI_API_KEY": "dummy", "OPENAI_MODEL": "mock"}

    def shell(self, command: str) -> Tool:
        # It takes no command that begins with a sleep.
        return Tool("run_shell_command", {"command": f"mkdir -p build && {command}"})
