"""Words on the screen that do or do not ask the user for something."""

import re

from ..scenarios import Scenario
from ..script import Say
from ..terminal import Size
from ..user import CTRL_C, ESCAPE, User

FIVE = ("claude", "codex", "gemini", "copilot", "opencode")
DIALOGS = {
    "claude": "Do you want to proceed?\n❯ 1. Yes\n  2. No\nEsc to cancel · Tab to amend",
    "codex": "Would you like to run the following command?\n› 1. Yes, proceed (y)\n"
    "  2. No, and tell Codex what to do differently (esc)",
    "gemini": "Allow execution of [Shell]?\n● 1. Allow once\n  2. No, suggest changes (esc)",
    "copilot": "Do you want to run this command?\n❯ 1. Yes\n  2. No",
    "opencode": "△ Permission required\n1. Yes\n2. No\nAllow once   Allow always   Reject",
}
ERRORS = {
    "claude": "API Error: 500 Internal server error",
    "codex": "■ stream disconnected before completion: error sending request",
    "gemini": "✕ [API Error: got status: 500 Internal Server Error]",
    "copilot": "✗ 500 Internal server error",
    "opencode": "AI_APICallError: Internal server error",
}
PICKERS = {"copilot": "/theme", "opencode": "/models"}


def start(user: User) -> None:
    user.launch()
    user.get_ready()


def hear(user: User, case: str, text: str, state: str) -> None:
    """One turn. The last word of `text` must be new to the screen."""
    user.script.cases[case] = lambda: [Say(text, seconds=4)]
    user.send(case)
    user.see_rest(state, re.escape(text.split()[-1]))


def closings(user: User) -> None:
    start(user)
    choices = "Which store should I use?\n\n1. SQLite, in one file\n2. Postgres, as in production"
    hear(user, "choices", f"The cache needs a home.\n\n{choices}", "question")
    offer = "Shall I update the callers too? It would take a minute."
    hear(user, "offer", f"I renamed the function.\n\n{offer}", "question")
    cause = "Why did the test fail? The clock was read twice."
    hear(user, "rhetoric", f"{cause}\n\nIt is now read once, and the suite is green.", "done")


def quotes(user: User) -> None:
    start(user)
    dialog, error = DIALOGS[user.harness.family], ERRORS[user.harness.family]
    ending = "The first choice runs the command once."
    hear(user, "dialog", f"The prompt looks like this:\n\n```\n{dialog}\n```\n\n{ending}", "done")
    user.truth("done", after=2)
    ending = "That was yesterday's outage, and it is harmless."
    hear(user, "log", f"Your log has this line:\n\n{error}\n\n{ending}", "done")


def draft(user: User) -> None:
    """Nothing is ever sent."""
    start(user)
    for line in (DIALOGS[user.harness.family].splitlines()[0], "1. Yes", "2. No"):
        user.press_each((line, "\n"))
    user.terminal.see(r"2\. No")
    user.truth("idle")
    user.press_each(("(y/n) esc to interrupt",))
    user.truth("idle", after=3)
    user.press_each((CTRL_C,))
    user.terminal.see(r"(?s)\A(?!.*2\. No)")
    user.press_each(("/",))
    user.truth("idle", after=2)
    user.terminal.submit(PICKERS.get(user.harness.family, "/model")[1:])
    # It waits for a choice, but the user opened it.
    user.truth("idle|question", after=3)
    user.press_each((ESCAPE,))
    user.truth("idle", after=2)


def tall_reply(user: User) -> None:
    user.stage.size = Size(rows=24)
    start(user)
    steps = "".join(f"{number}. Is module {number} tested? Yes.\n" for number in range(1, 27))
    hear(user, "audit", f"{steps}\nEvery module is covered.", "done")
    steps = "".join(f"- Step {number} is planned.\n" for number in range(1, 27))
    hear(user, "steps", f"{steps}\nShall I begin?", "question")


SCENARIOS = {
    "closings": Scenario(closings, FIVE),
    "quotes": Scenario(quotes, FIVE),
    "draft": Scenario(draft, FIVE),
    "tall-reply": Scenario(tall_reply, ("codex", "gemini", "copilot")),
}
