import json

from ..apis import OpenAiChat
from ..script import Tool
from .base import CHOICE, Harness, Home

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
    lacks = ("trust", "background", "ctrl-c")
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
            "permission": {"bash": "ask"},
            "autoupdate": False,
            "share": "disabled",
        }
        config = ".config/opencode"
        home.write(f"{config}/opencode.json", settings)
        command = json.dumps(home.log_command("EVENT"))
        home.write(f"{config}/plugins/log.js", PLUGIN.replace("COMMAND", command))
        # With any plugin, the start waits on an npm install here unless it looks done already.
        manifest = {"dependencies": {"@opencode-ai/plugin": "*"}}
        (home.path / config / "node_modules").mkdir()
        home.write(f"{config}/package.json", manifest)
        home.write(f"{config}/package-lock.json", {"packages": {"": manifest}})
        return {
            "OPENCODE_DISABLE_MODELS_FETCH": "1",
            "OPENCODE_DISABLE_AUTOUPDATE": "1",
            "OPENCODE_DISABLE_LSP_DOWNLOAD": "1",
            "TMPDIR": str(home.root),
        }

    def shell(self, command: str) -> Tool:
        return Tool("bash", {"command": command, "description": "Build the project"})

    def question(self) -> Tool:
        return Tool("question", {"questions": [CHOICE]})

    def subagent(self, prompt: str, background: bool) -> Tool:
        return Tool(
            "task", {"description": "Help out", "prompt": prompt, "subagent_type": "general"}
        )
