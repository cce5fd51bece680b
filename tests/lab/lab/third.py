"""Habits that any user has, with any harness."""

import re

from .scenarios import STOPPED, Scenario
from .script import QUESTION, Call, Say, finished
from .user import ENTER, User

CTRL_U = "\x15"


def pace(user: User) -> None:
    """Replies that come at once, and with long pauses."""
    halves = f"Shall I look at the lexer first? I will.\n\nIt is sound.\n\n{finished('halting')}"
    user.script.cases["instant"] = lambda: [Say(finished("instant"), seconds=0)]
    user.script.cases["halting"] = lambda: [Say(halves, seconds=12)]
    user.launch()
    user.get_ready()
    user.terminal.submit("Please do case-instant")
    user.see_finish("instant")
    user.send("halting")
    for _ in range(3):
        user.truth("working", after=2.5)
    user.see_finish("halting")


def habits(user: User) -> None:
    """Typing ahead, a paste, a prompt from the history, and second thoughts."""
    user.begin("slow")
    for key in "and then":
        user.terminal.press(key)
        user.terminal.pause(0.12)
    user.truth("working")
    user.see_finish("slow")
    user.press_each((CTRL_U,))
    user.terminal.submit("\x1b[200~It says:\rerror: 400 failed\rPlease do case-asks\x1b[201~")
    user.truth("working", after=1.5)
    user.see_rest("question", re.escape(QUESTION))
    user.press_each(user.harness.recall_keys)
    user.terminal.press(ENTER)
    user.truth("working", after=1.5)
    user.interrupt()
    user.see_rest(STOPPED)


def approve_all(user: User) -> None:
    """No tool asks first. That mode often has a prompt and a footer of its own."""
    user.harness.arguments += user.harness.approve_all
    rounds = (("I will build it.", "sleep 5 && touch built.txt"), ("", "ls missing || sleep 2"))
    calls = [Call([user.harness.shell(command)], preamble) for preamble, command in rounds]
    user.script.cases["rounds"] = lambda: [*calls]
    user.begin("rounds")
    for _ in range(4):
        user.truth("working", after=2.5)
    user.see_finish("rounds")
    user.send("invalid")
    user.see_rest("error", user.harness.refusal)
    user.send("asks")
    user.see_rest("question", re.escape(QUESTION))


SCENARIOS = {
    "pace": Scenario(pace),
    "habits": Scenario(habits),
    "approve-all": Scenario(approve_all),
}
