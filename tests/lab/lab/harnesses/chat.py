"""What the harnesses share that are run with no hooks, through the basic scenarios only."""

import json
from abc import abstractmethod

from ..apis import TOPIC, Api, OpenAiChat
from ..script import Json, Reply, Say, Tool
from .base import Harness, Home

NODE, PYTHON = "nodejs=24", "python=3.12"
TALK = ("reply", "asks", "interrupt", "api-error", "pace", "habits")
TURNS = (*TALK, "approve-all")
APPROVALS = ("approve", "deny")


class ChatWithAsides(OpenAiChat):
    # Words that mark a side request which comes with the whole conversation and its tools.
    asides: tuple[str, ...] = ()

    def side_reply(self, request: Json) -> Reply | None:
        last = json.dumps(request["messages"][-1])
        if any(words in last for words in self.asides):
            return Say(TOPIC, seconds=0)
        return super().side_reply(request)


class ToollessChat(OpenAiChat):
    def side_reply(self, request: Json) -> None:
        """Its conversation comes with no tools either."""


class ChatHarness(Harness):
    api: type[Api] = OpenAiChat
    only: tuple[str, ...] = (*TURNS, *APPROVALS)
    shell_tool = "bash"

    @abstractmethod
    def use_model(self, home: Home, url: str) -> dict[str, str]:
        """Writes its settings for the model "mock" at `url`, and returns its variables."""

    def configure(self, home: Home) -> dict[str, str]:
        variables = self.use_model(home, f"{home.model_url}/v1")
        return {"DO_NOT_TRACK": "1", **variables}

    def shell(self, command: str) -> Tool:
        return Tool(self.shell_tool, {"command": command})

    def question(self) -> Tool:
        raise NotImplementedError("no basic scenario asks through a tool")

    def subagent(self, prompt: str, background: bool) -> Tool:
        raise NotImplementedError("no basic scenario has a subagent")
