from ..script import Tool, finished
from .base import Home
from .chat import PYTHON, ChatHarness, ToollessChat


class FencedCommands(ToollessChat):
    """A command is a fenced block in the reply, and the model never hears how it went."""

    def call(self, tools: list[Tool], preamble: str) -> None:
        blocks = [f"```bash\n{tool.arguments['command']}\n```\n\n" for tool in tools]
        self.say(iter([f"{preamble}\n\n", *blocks, finished("command")]))


class Aider(ChatHarness):
    name = "aider"
    package = "aider-chat"
    version = "0.86.2"
    registry = "pypi"
    runtime = PYTHON
    api = FencedCommands
    tells_session = False
    # It runs no command unasked.
    lacks = ("approve-all",)

    # It prints line after line, so only the last one tells.
    ready = r"(?m:^diff>)\s*\Z"
    busy = r"(?m:^(?!diff>[ a-z]*\s*\Z))[^\n]*\S\s*\Z"
    approval = r"Run shell command\?.*\s*\Z"

    deny_keys = ("n", "\r")
    interrupt_keys = ("\x03",)

    def use_model(self, home: Home, url: str) -> dict[str, str]:
        settings = {
            "model": "openai/mock",
            # This is the format that it picks for the models that it knows.
            "edit-format": "diff",
            "check-update": False,
            "analytics-disable": True,
            # Each of these three is a question at the first start.
            "show-model-warnings": False,
            "show-release-notes": False,
            "gitignore": False,
        }
        home.write(".aider.conf.yml", settings)
        # Without these it starts with warnings, and tries to fetch a list of models.
        home.write(".gitconfig", "[user]\nname = User\nemail = user@example.com\n")
        model = {"litellm_provider": "openai", "mode": "chat", "max_input_tokens": 200000}
        home.write(".aider.model.metadata.json", {"openai/mock": model})
        return {
            "OPENAI_API_BASE": url,
            "OPENAI_API_KEY": "dummy",
            "LITELLM_LOCAL_MODEL_COST_MAP": "True",
        }
