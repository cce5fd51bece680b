"""Agents that ray-wrap reads by their behaviour, with no definition of their screens.

None has a pattern for `busy`: the mock tells when it is at work.
"""

import json

from ..apis import OpenAiChat
from ..script import Tool
from .base import Home
from .chat import NODE, PYTHON, TALK, TURNS, ChatHarness, ToollessChat


class Stranger(ChatHarness):
    busy = ""
    approval = r"built\.txt"
    tells_session = False
    shows_stream = False
    interrupt_keys: tuple[str, ...] = ("\x03",)


class Gptme(Stranger):
    name = package = "gptme"
    version = "0.35.1"
    registry = "pypi"
    runtime = PYTHON
    arguments = ("--model", "local/mock", "--tool-format", "tool", "--name", "lab")
    approve_all = ("--no-confirm",)
    ready = r"User:[a-z ]*\s*\Z"
    deny_keys = ("n", "\r")
    shell_tool = "shell"

    def use_model(self, home: Home, url: str) -> dict[str, str]:
        return {"OPENAI_BASE_URL": url, "OPENAI_API_KEY": "dummy", "GPTME_TIKTOKEN_TIMEOUT": "0"}


class Nanocoder(Stranger):
    name = "nanocoder"
    package = "@nanocollective/nanocoder"
    version = "1.30.0"
    runtime = NODE
    approve_all = ("--mode", "yolo")
    ready = "normal mode|yolo mode"
    review_dialog = ("Do you trust", "")
    interrupt_keys = ("\x1b",)
    shell_tool = "execute_bash"

    def use_model(self, home: Home, url: str) -> dict[str, str]:
        providers = [{"name": "mock", "baseUrl": url, "apiKey": "dummy", "models": ["mock"]}]
        return {"NANOCODER_PROVIDERS": json.dumps(providers)}


class OpenInterpreter(Stranger):
    name = "interpreter"
    package = "open-interpreter"
    version = "0.4.3"
    registry = "pypi"
    runtime = PYTHON
    companions = ("setuptools==80.9.0",)
    # Ctrl-C and an API error end the program.
    only = ("reply", "asks", "pace", "approve", "deny")
    ready = r"(?m:^>)[a-z ]*\s*\Z"
    approve_keys = ("y", "\r")
    deny_keys = ("n", "\r")
    exit_command = "\x04"

    def use_model(self, home: Home, url: str) -> dict[str, str]:
        self.arguments = ("--model", "openai/mock", "--api_base", url, "--api_key", "dummy")
        self.arguments += ("--llm_supports_functions", "--disable_telemetry", "--offline")
        self.arguments += ("--context_window", "100000", "--max_tokens", "1000")
        return {"LITELLM_LOCAL_MODEL_COST_MAP": "True"}

    def shell(self, command: str) -> Tool:
        return Tool("execute", {"language": "shell", "code": command})


class AiChat(Stranger):
    name = package = "aichat"
    version = "0.30.0"
    registry = "conda-forge"
    api = ToollessChat
    only = TALK
    ready = r"(?m:^>)[a-z ]*\s*\Z"
    exit_command = ".exit"

    def use_model(self, home: Home, url: str) -> dict[str, str]:
        client = {"type": "openai-compatible", "name": "mock", "api_base": url}
        settings = {"model": "mock:mock", "clients": [client | {"models": [{"name": "mock"}]}]}
        home.write(".config/aichat/config.yaml", settings)
        return {}


class CodePuppy(Stranger):
    name = package = "code-puppy"
    version = "0.0.946"
    registry = "pypi"
    runtime = PYTHON
    arguments = ("--interactive",)
    # It runs every tool unasked.
    only = TURNS
    ready = ">>>"
    shell_tool = "agent_run_shell_command"

    def use_model(self, home: Home, url: str) -> dict[str, str]:
        endpoint = {"url": url, "api_key": "dummy"}
        model = {"type": "custom_openai", "name": "mock", "custom_endpoint": endpoint}
        home.write(".code_puppy/extra_models.json", {"mock": model | {"context_length": 200000}})
        settings = "puppy_name = Rex\nowner_name = User\nmodel = mock\n"
        home.write(".code_puppy/puppy.cfg", f"[puppy]\n{settings}")
        return {"CODE_PUPPY_SKIP_TUTORIAL": "1", "NO_VERSION_UPDATE": "1"}


class ListsModels(OpenAiChat):
    def do_GET(self) -> None:
        if self.path.startswith("/") and self.path.endswith("/v1/models"):
            self.send_json({"object": "list", "data": [{"id": "mock", "object": "model"}]})
        else:
            super().do_GET()


class Letta(Stranger):
    name = "letta"
    package = "@letta-ai/letta-code"
    version = "0.34.98"
    runtime = NODE
    api = ListsModels
    arguments: tuple[str, ...] = ("--backend", "local", "--new-agent", "--model", "lmstudio/mock")
    arguments += ("--permission-mode", "standard")
    approve_all = ("--yolo",)
    ready = "mock"
    interrupt_keys = ("\x1b",)

    def use_model(self, home: Home, url: str) -> dict[str, str]:
        home.write("proj-42/build", 'sleep "$1"\n')
        quiet = {"LETTA_CODE_TELEM": "0", "DISABLE_AUTOUPDATER": "1"}
        return {"LMSTUDIO_BASE_URL": url, "LETTA_SKIP_KEYCHAIN_CHECK": "1", **quiet}

    def shell(self, command: str) -> Tool:
        # It takes a bare `sleep` for a mistake, so the mock runs a build that lasts as long.
        return Tool("Bash", {"command": command.replace("sleep", "sh build"), "description": ""})


class DeepAgents(Stranger):
    name = package = "deepagents-code"
    version = "0.1.88"
    registry = "pypi"
    runtime = PYTHON
    arguments = ("--model", "mock:mock")
    # Its mode for that begins with a dialog.
    lacks = ("approve-all",)
    ready = "mock"
    refusal = "InvalidRequestError"
    interrupt_keys = ("\x1b",)
    exit_command = "/quit"
    shell_tool = "execute"

    def use_model(self, home: Home, url: str) -> dict[str, str]:
        provider = 'class_path = "langchain_openai:ChatOpenAI"\nmodels = ["mock"]\n'
        home.write(".deepagents/config.toml", f"[models.providers.mock]\n{provider}")
        settings = {"NO_UPDATE_CHECK": "1", "OFFLINE": "1", "ONBOARDING": "0"}
        own = {f"DEEPAGENTS_CODE_{name}": value for name, value in settings.items()}
        return {"OPENAI_BASE_URL": url, "OPENAI_API_KEY": "dummy", **own}


class KimiCli(Stranger):
    """Kimi Code's forerunner, which shares no code with it."""

    name = package = "kimi-cli"
    version = "1.44.0"
    registry = "pypi"
    runtime = PYTHON
    approve_all = ("--yolo",)
    ready = "mock"
    shell_tool = "Shell"

    def use_model(self, home: Home, url: str) -> dict[str, str]:
        provider = {"type": "openai_legacy", "base_url": url, "api_key": "dummy"}
        model = {"provider": "mock", "model": "mock", "max_context_size": 200000}
        settings = {"default_model": "mock", "providers": {"mock": provider}}
        home.write(".kimi/config.json", settings | {"models": {"mock": model}})
        return {"KIMI_CLI_NO_AUTO_UPDATE": "1", "KIMI_DISABLE_TELEMETRY": "1"}


class TunaCode(Stranger):
    name = "tunacode"
    package = "tunacode-cli"
    version = "0.2.3"
    registry = "pypi"
    runtime = PYTHON
    # It runs every tool unasked.
    only = TURNS
    ready = "gpt-4"
    interrupt_keys = ("\x1b",)

    def use_model(self, home: Home, url: str) -> dict[str, str]:
        variables = {"OPENAI_API_KEY": "dummy", "OPENAI_BASE_URL": url}
        home.write(".config/tunacode.json", {"default_model": "openai:gpt-4.1", "env": variables})
        return variables


class FastAgent(Stranger):
    name = "fast-agent"
    package = "fast-agent-mcp"
    version = "0.10.48"
    registry = "pypi"
    runtime = PYTHON
    arguments = ("go", "--model", "generic.mock", "--shell")
    only = TURNS
    ready = "mock"

    def use_model(self, home: Home, url: str) -> dict[str, str]:
        return {"GENERIC_BASE_URL": url, "GENERIC_API_KEY": "dummy"}


class ShellGpt(Stranger):
    name = "sgpt"
    package = "shell-gpt"
    version = "1.5.1"
    registry = "pypi"
    runtime = PYTHON
    companions = ("click==8.3.1",)
    api = ToollessChat
    arguments = ("--repl", "temp")
    # Ctrl-C and an API error end the program.
    only = ("reply", "asks", "pace")
    ready = r">>>\s*\Z"
    exit_command = "exit()"

    def use_model(self, home: Home, url: str) -> dict[str, str]:
        return {"API_BASE_URL": url, "OPENAI_API_KEY": "dummy", "DEFAULT_MODEL": "mock"}


class VibeKit(Stranger):
    """Its command is `grok`, like that of another agent, so it is started by its script."""

    name = "vibe-kit"
    package = "@vibe-kit/grok-cli"
    version = "0.0.34"
    runtime = NODE
    command = "index.js"
    programs = f"node_modules/{package}/dist"
    # Only a key turns its dialogs off.
    lacks = ("approve-all",)
    ready = "mock"
    interrupt_keys = ("\x1b",)

    def use_model(self, home: Home, url: str) -> dict[str, str]:
        return {"GROK_BASE_URL": url, "GROK_API_KEY": "dummy", "GROK_MODEL": "mock"}


STRANGERS = (
    Gptme(),
    Nanocoder(),
    OpenInterpreter(),
    AiChat(),
    CodePuppy(),
    Letta(),
    DeepAgents(),
    KimiCli(),
    TunaCode(),
    FastAgent(),
    ShellGpt(),
    VibeKit(),
)
