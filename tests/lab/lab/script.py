"""What the mock model does, whichever API it is asked through."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, Protocol

Json = dict[str, Any]
# Long enough for the user to mark a turn as under way.
THINKING_SECONDS = 3.0
QUESTION = "Which colour do you prefer?"
# One word, so that no screen breaks it across lines.
REFUSAL = "MockRefusal"


@dataclass(frozen=True)
class Say:
    text: str
    seconds: float = THINKING_SECONDS


@dataclass(frozen=True)
class Tool:
    name: str
    arguments: Json
    namespace: str | None = None


@dataclass(frozen=True)
class Call:
    tools: list[Tool]
    preamble: str = ""


@dataclass(frozen=True)
class Fail:
    status: int
    seconds: float = THINKING_SECONDS


Reply = Say | Call | Fail


class Tools(Protocol):
    def shell(self, command: str) -> Tool: ...
    def question(self) -> Tool: ...
    def subagent(self, prompt: str, background: bool) -> Tool: ...


def finished(case: str) -> str:
    return f"All finished with {case}."


@dataclass
class Script:
    """A prompt that holds "case-NAME" gets that case's replies, one for each round of tools."""

    tools: Tools
    # While set, the answer to every request: for those that no prompt of ours brings about.
    override: Reply | None = None
    requests: list[Json] = field(default_factory=list)
    attempts: Counter[str] = field(default_factory=Counter)

    def __post_init__(self) -> None:
        def shell(*commands: str) -> Call:
            return Call([self.tools.shell(command) for command in commands])

        def delegate(case: str, background: bool) -> Call:
            return Call([self.tools.subagent(f"Please do case-{case}", background)])

        build, check = "sleep 3 && touch built.txt", "sleep 3 && touch checked.txt"
        self.cases: dict[str, Callable[[], list[Reply]]] = {
            "long": lambda: [Say("There is more to come.\n\n" * 20, seconds=20)],
            "slow": lambda: [Say(finished("slow"), seconds=7)],
            "asks": lambda: [Say(f"There are two ways.\n\n{QUESTION}")],
            "command": lambda: [shell(build)],
            "commands": lambda: [shell(build), shell(check)],
            "parallel": lambda: [shell(build, check)],
            "endless": lambda: [shell("sleep 25 && touch built.txt")],
            "question": lambda: [Call([self.tools.question()])],
            "invalid": lambda: [Fail(400)],
            "unauthorized": lambda: [Fail(401, seconds=2)],
            "broken": lambda: [Call(shell(build).tools, "I will build it."), Fail(400)],
            "down": lambda: [Fail(503, seconds=1)],
            "flaky": lambda: [Fail(503, seconds=2)] if self.attempts["flaky"] <= 2 else [],
            "delegate": lambda: [delegate("command", background=False)],
            "detach": lambda: [delegate("errand", background=True)],
            "errand": lambda: [Say("The errand is run.", seconds=12)],
        }

    def reply(self, conversation: Iterable[str | None]) -> Reply:
        """`conversation` has the user's texts, and `None` for each tool result."""
        case, results = "reply", 0
        for text in conversation:
            if text is None:
                results += 1
            elif names := re.findall(r"case-([a-z]+)", text):
                case, results = names[-1], 0
        self.attempts[case] += 1
        for reply in self.cases.get(case, list)():
            results -= len(reply.tools) if isinstance(reply, Call) else 1
            if results < 0:
                return reply
        return Say(finished(case))
