from ..apis import TOPIC, OpenAiChat
from ..script import Reply, Say, Tool
from .base import Home
from .chat import PYTHON, ChatHarness


class HermesChat(OpenAiChat):
    def send_reply(self, reply: Reply) -> None:
        if isinstance(reply, Say) and reply.text == TOPIC:
            # It asks for the session's name without streaming.
            message = {"role": "assistant", "content": reply.text}
            self.send_json({"choices": [{"index": 0, "message": message, "finish_reason": "stop"}]})
        else:
            super().send_reply(reply)


class Hermes(ChatHarness):
    name = "hermes"
    package = "hermes-agent"
    version = "0.19.0"
    registry = "pypi"
    runtime = PYTHON
    api = HermesChat
    approve_all = ("--yolo",)
    tells_session = False

    ready = "(?m)^❯"
    busy = "[⚕⚠] ❯"
    approval = "⚠ ❯"

    deny_keys = ("4",)
    interrupt_keys = ("\x03",)

    def use_model(self, home: Home, url: str) -> dict[str, str]:
        model = {"provider": "custom", "default": "mock", "base_url": url, "api_key": "dummy"}
        settings = {
            "model": {**model, "context_length": 200000},
            # By default a side request to the model approves commands, and no dialog comes.
            "approvals": {"mode": "manual"},
            # Both download programs.
            "security": {"tirith_enabled": False, "allow_lazy_installs": False},
        }
        home.write(".hermes/config.yaml", settings)
        return {}

    def shell(self, command: str) -> Tool:
        # It asks only about a command that looks dangerous.
        return Tool("terminal", {"command": f"rm -rf build && {command}"})
