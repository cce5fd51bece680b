import json

from ..apis import OpenAiChat
from ..script import Tool
from .base import CHOICE, Harness, Home, free_port

CONFIG = ".config/opencode"
# Prompts and replies have hooks of their own, logged in the shape that ray-wrap's plugin sends.
PLUGIN = r"""import { execSync } from "node:child_process"

const log = (name, payload) =>
  execSync(COMMAND.replace("EVENT", name), { input: JSON.stringify(payload) })

export const Log = async () => ({
  event: async ({ event }) => {
    if (/^(session|permission|question)\./.test(event.type)) log(event.type, event)
  },
  "chat.message": async ({ sessionID }, { parts }) => {
    log("chat.message", { sessionID, prompt: parts[0]?.text })
  },
  "experimental.text.complete": async ({ sessionID }, { text }) => {
    log("text.complete", { sessionID, text })
  },
})
"""


class OpenCode(Harness):
    name = "opencode"
    package = "opencode-ai"
    version = "1.19.5"
    api = OpenAiChat
    # Ctrl-C ends it.
    lacks: tuple[str, ...] = ("trust", "background", "ctrl-c")
    approve_all = ("--auto",)

    ready = "ctrl.p commands"
    busy = "esc interrupt"
    approval = "Permission required"
    compacted = "parser is tidy"

    interrupt_keys = ("\x1b", "\x1b")
    clear_command = "/new"

    def configure(self, home: Home) -> dict[str, str]:
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "name": "Mock",
            "models": {"model": {"name": "Model"}},
            "options": {"baseURL": f"{home.model_url}/v1", "apiKey": "dummy"},
        }
        settings = {
            "provider": {"mock": provider},
            "enabled_providers": ["mock"],
            "model": "mock/model",
            # By default it runs every command unasked.
            "permission": {"bash": "ask"},
            "autoupdate": False,
            "share": "disabled",
        }
        home.write(f"{CONFIG}/opencode.json", settings)
        # With a plugin of `setup`'s, the start waits for an npm install unless this looks done.
        manifest = {"dependencies": {"@opencode-ai/plugin": "*"}}
        (home.path / CONFIG / "node_modules").mkdir()
        home.write(f"{CONFIG}/package.json", manifest)
        home.write(f"{CONFIG}/package-lock.json", {"packages": {"": manifest}})
        return {
            "OPENCODE_DISABLE_AUTOUPDATE": "1",
            # Both come from the internet.
            "OPENCODE_DISABLE_MODELS_FETCH": "1",
            "OPENCODE_DISABLE_LSP_DOWNLOAD": "1",
        }

    def log_hooks(self, home: Home) -> None:
        command = json.dumps(home.log_command("EVENT"))
        home.write(f"{CONFIG}/plugins/log.js", PLUGIN.replace("COMMAND", command))

    def shell(self, command: str) -> Tool:
        return Tool("bash", {"command": command, "description": "Build the project"})

    def question(self) -> Tool:
        return Tool("question", {"questions": [CHOICE]})

    def subagent(self, prompt: str, background: bool) -> Tool:
        return Tool(
            "task", {"description": "Help out", "prompt": prompt, "subagent_type": "general"}
        )


class OpenCode2(OpenCode):
    name = "opencode2"
    family = "opencode"
    package = "@opencode/cli"
    version = "2.2.5"
    # The last three are for version 1's flags and plugins.
    lacks = ("trust", "ctrl-c", "mini", "attach", "own-hooks")

    # The input is drawn before its service is up, and Enter does nothing until the model is named.
    ready = "Model Mock"
    complaint = "(?i)plugins? failed"

    def configure(self, home: Home) -> dict[str, str]:
        variables = super().configure(home)
        # The default port of its service may be another trial's, or the user's own.
        home.write(f"{CONFIG}/service.json", {"port": free_port()})
        return variables

    def log_hooks(self, home: Home) -> None:
        """ray-wrap uses no hook of this version."""

    def shell(self, command: str) -> Tool:
        return Tool("shell", {"command": command, "description": "Build the project"})

    def subagent(self, prompt: str, background: bool) -> Tool:
        task = {"description": "Help out", "prompt": prompt, "agent": "general"}
        return Tool("subagent", task | {"background": background})
