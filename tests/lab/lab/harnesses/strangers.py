"""Agents for which ray-wrap has no rules and no fixtures, so that they stay a fair test.

None has a pattern for `busy`: the mock tells when it is at work.
"""

import json

from ..script import Tool
from .base import Home
from .chat import NODE, PYTHON, TALK, TURNS, ChatHarness, ToollessChat


class Stranger(ChatHarness):
    busy = ""
    approval = r"built\.txt"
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

    def use_model(self, home: Home, url: str) -> dict[str, str]:
        return {"OPENAI_BASE_URL": url, "OPENAI_API_KEY": "dummy", "GPTME_TIKTOKEN_TIMEOUT": "0"}

    def shell(self, command: str) -> Tool:
        return Tool("shell", {"command": command})


class Nanocoder(Stranger):
    name = "nanocoder"
    package = "@nanocollective/nanocoder"
    version = "1.30.0"
    runtime = NODE
    approve_all = ("--mode", "yolo")
    ready = "normal mode|yolo mode"
    review_dialog = ("Do you trust", "")
    interrupt_keys = ("\x1b",)

    def use_model(self, home: Home, url: str) -> dict[str, str]:
        providers = [{"name": "mock", "baseUrl": url, "apiKey": "dummy", "models": ["mock"]}]
        return {"NANOCODER_PROVIDERS": json.dumps(providers)}

    def shell(self, command: str) -> Tool:
        return Tool("execute_bash", {"command": command})


class OpenInterpreter(Stranger):
    name = "interpreter"
    package = "open-interpreter"
    version = "0.4.3"
    registry = "pypi"
    runtime = PYTHON
    companions = ("setuptools==80.9.0",)
    # An API error ends the program.
    lacks = ("api-error", "approve-all")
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

    def use_model(self, home: Home, url: str) -> dict[str, str]:
        endpoint = {"url": url, "api_key": "dummy"}
        model = {"type": "custom_openai", "name": "mock", "custom_endpoint": endpoint}
        home.write(".code_puppy/extra_models.json", {"mock": model | {"context_length": 200000}})
        settings = "puppy_name = Rex\nowner_name = User\nmodel = mock\n"
        home.write(".code_puppy/puppy.cfg", f"[puppy]\n{settings}")
        return {"CODE_PUPPY_SKIP_TUTORIAL": "1", "NO_VERSION_UPDATE": "1"}

    def shell(self, command: str) -> Tool:
        return Tool("agent_run_shell_command", {"command": command})


STRANGERS = (Gptme(), Nanocoder(), OpenInterpreter(), AiChat(), CodePuppy())
