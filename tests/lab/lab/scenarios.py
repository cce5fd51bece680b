"""What the scripted user does, and what the screen shows at each mark."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass, field

from .script import QUESTION, REFUSAL, Call, Reply, Say, Tool, finished
from .settings import change_settings
from .user import CTRL_C, ENTER, ESCAPE, User

STOPPED = "idle|done"
Steps = Callable[[User], None]


@dataclass(frozen=True)
class Scenario:
    steps: Steps
    # Empty for all.
    harnesses: tuple[str, ...] = ()
    trusts_project: bool = True
    variables: dict[str, str] = field(default_factory=dict)


def reply(user: User) -> None:
    user.begin("reply")
    user.see_finish("reply")


def approve(user: User) -> None:
    user.begin("command")
    user.approve()
    user.see_finish("command")


def deny(user: User) -> None:
    user.begin("command")
    user.see_dialog()
    user.truth("question", after=6)  # past Claude Code's reminder of the dialog
    user.press_each(user.harness.deny_keys)
    user.see_rest(STOPPED)


def interrupt(user: User) -> None:
    user.begin("long")
    if user.harness.shows_stream:
        user.terminal.see("There is more to come")
    user.truth("working")
    user.interrupt()
    user.see_rest(STOPPED)


def asks(user: User) -> None:
    user.begin("asks")
    user.see_rest("question", re.escape(QUESTION))
    user.carry_on()


def api_error(user: User) -> None:
    user.begin("invalid")
    user.see_rest("error", user.harness.refusal)
    user.carry_on()


def auth_error(user: User) -> None:
    user.begin("unauthorized")
    user.see_rest("error|question", f"401|API key|{REFUSAL}")


def late_error(user: User) -> None:
    user.begin("broken")
    user.approve()
    user.see_rest("error", REFUSAL)


def outage(user: User) -> None:
    user.begin("down")
    user.truth("working")
    user.see_rest("error", f"{REFUSAL}|high demand", seconds=150)
    user.carry_on()


def trust(user: User) -> None:
    user.launch()
    user.see_dialog(user.harness.trust_dialog)
    for key in ("\x1b[B", "\x1b[A"):  # moving through the choices answers nothing
        user.terminal.press(key)
        user.truth("question", after=0.5)
    user.trust()
    user.get_ready()
    user.carry_on()


def mcp_servers(user: User) -> None:
    """The second dialog has no status report."""
    user.home.write("proj-42/.mcp.json", {"mcpServers": dict.fromkeys("ab", {"command": "true"})})
    user.launch()
    user.see_dialog(user.harness.trust_dialog)
    user.trust()
    user.see_dialog("Enable selected")
    user.terminal.press(ESCAPE)
    user.get_ready()


def approvals(user: User) -> None:
    user.begin("commands")
    user.approve()
    user.approve()
    user.see_finish("commands")


def parallel(user: User) -> None:
    user.begin("parallel")
    user.see_dialog()
    user.terminal.press(ENTER)
    user.terminal.pause(1)
    user.see_dialog()
    user.truth("question", after=3)  # the first tool may end meanwhile
    user.approve()
    user.see_finish("parallel")


def interrupt_tool(user: User) -> None:
    user.begin("endless")
    user.approve()
    user.interrupt()
    user.see_rest(STOPPED)
    user.carry_on()


def ctrl_c(user: User) -> None:
    user.begin("long")
    user.terminal.see("There is more to come")
    user.terminal.press(CTRL_C)
    user.see_rest(STOPPED)
    user.carry_on()


def retry(user: User) -> None:
    user.begin("flaky")
    for _ in range(3):
        user.truth("working", after=1.5)
    user.see_rest("done", re.escape(finished("flaky")), seconds=60)


def begin_question(user: User) -> None:
    if user.harness.family == "codex":
        # By default it has the tool only in plan mode.
        change_settings(user, {"features.default_mode_request_user_input": True})
    user.begin("question")


def question(user: User) -> None:
    begin_question(user)
    user.see_dialog("Blue")
    user.terminal.press(ENTER)
    user.truth("working", after=1.5)
    user.see_finish("question")


def question_dismissed(user: User) -> None:
    begin_question(user)
    user.see_dialog("Blue")
    user.terminal.press(ESCAPE)
    user.terminal.pause(5)  # some tell the model and go on
    user.see_rest(STOPPED)


def plan(user: User) -> None:
    def replies() -> list[Reply]:
        path = re.findall(r"/[\w/.-]+/plans/[\w-]+\.md", json.dumps(user.script.requests[-1]))[0]
        write = Tool("Write", {"file_path": path, "content": "Tidy the parser."})
        return [Call([write]), Call([Tool("ExitPlanMode", {})])]

    user.script.cases["plan"] = replies
    user.begin("plan", "--permission-mode", "plan")
    user.see_dialog("(?i)exit plan mode|like to proceed")
    user.terminal.press(ENTER)
    user.truth("working", after=1.5)
    user.see_finish("plan")


def plan_review(user: User) -> None:
    review = Tool("exit_plan_mode", {"summary": "Tidy up.", "recommendedAction": "interactive"})
    user.script.cases["plan"] = lambda: [Call([review])]
    user.begin("plan", "--plan")
    user.see_dialog("Plan Ready for Review")
    user.terminal.press(ENTER)
    user.truth("working", after=1.5)
    user.see_finish("plan")


def feedback(user: User) -> None:
    """One digit opens a text field in the dialog, and another closes the dialog."""
    user.begin("commands")
    user.see_dialog()
    for keys in ("3", "not 1 bit"):
        user.terminal.press(keys)
        user.truth("question")
    user.terminal.press(ENTER)
    user.truth("working", after=1.5)
    user.see_dialog()
    user.terminal.press("1")
    user.truth("working", after=1.5)
    user.see_finish("commands")


def queued(user: User) -> None:
    user.begin("slow")
    user.terminal.submit("Please do case-again", user.harness.queue_key)
    user.truth("working")
    user.terminal.see(re.escape(finished("slow")))
    user.truth("working", after=1.5)
    user.see_finish("again")


def subagent(user: User) -> None:
    user.begin("delegate")
    user.approve()
    user.truth("working", after=5.5)  # the subagent has ended, and its parent goes on
    user.see_finish("delegate")


def background(user: User) -> None:
    user.begin("detach")
    user.terminal.see(re.escape(finished("detach")))
    user.truth("working", after=2)
    user.terminal.pause(11)
    user.see_rest(STOPPED)


def subagent_dialog(user: User) -> None:
    """The dialog comes after the parent's turn has ended."""
    user.begin("delegate")
    user.see_dialog()
    user.terminal.press(ENTER)
    user.see_rest("working", re.escape(finished("delegate")))  # the subagent goes on
    user.terminal.pause(7)
    user.carry_on()


def background_shell(user: User) -> None:
    """The reply is over, and the screen says that a shell still runs."""
    server = user.harness.shell("sleep 25 && touch served.txt")
    server.arguments["run_in_background"] = True
    user.script.cases["serve"] = lambda: [Call([server])]
    user.begin("serve")
    user.approve()
    user.see_rest("done", re.escape(finished("serve")))


def compact(user: User) -> None:
    reply(user)
    user.script.override = Say("<summary>The parser is tidy.</summary>", seconds=4)
    user.terminal.submit(user.harness.compact_command)
    user.truth("working", after=2)
    user.terminal.see(user.harness.compacted)
    user.see_rest(STOPPED)
    user.script.override = None
    user.carry_on()


def clear(user: User) -> None:
    user.begin("invalid")
    user.see_rest("error", REFUSAL)
    user.terminal.submit(user.harness.clear_command)
    user.terminal.see(rf"(?s)\A(?!.*{REFUSAL})")
    user.truth("idle", after=2)
    user.carry_on()


def resume(user: User) -> None:
    reply(user)
    user.leave()
    user.launch(*user.harness.resume_arguments)
    user.terminal.see(re.escape(finished("reply")))
    user.truth("idle", after=3)
    user.carry_on()


def reminder(user: User) -> None:
    reply(user)
    user.truth(STOPPED, after=63)


# Claude Code sends no status reports to this terminal, and Copilot no progress to that one.
OLD_VTE, UNKNOWN_TERMINAL = {"VTE_VERSION": "5200"}, {"TERM_PROGRAM": ""}

SCENARIOS = {
    "reply": Scenario(reply),
    "approve": Scenario(approve),
    "deny": Scenario(deny),
    "interrupt": Scenario(interrupt),
    "asks": Scenario(asks),
    "api-error": Scenario(api_error),
    "auth-error": Scenario(auth_error),
    "late-error": Scenario(late_error),
    "outage": Scenario(outage, ("claude", "codex", "copilot")),
    "trust": Scenario(trust, trusts_project=False),
    "approvals": Scenario(approvals),
    "parallel": Scenario(parallel),
    "interrupt-tool": Scenario(interrupt_tool),
    "ctrl-c": Scenario(ctrl_c),
    "retry": Scenario(retry),
    "question": Scenario(question),
    "question-dismissed": Scenario(question_dismissed),
    "plan": Scenario(plan, ("claude",)),
    "plan-review": Scenario(plan_review, ("copilot",)),
    "feedback": Scenario(feedback, ("copilot",)),
    "mcp-servers": Scenario(mcp_servers, ("claude",), trusts_project=False),
    "queued": Scenario(queued),
    "subagent": Scenario(subagent),
    "subagent-dialog": Scenario(subagent_dialog, ("codex",)),
    "background": Scenario(background),
    "background-shell": Scenario(background_shell, ("claude",)),
    "compact": Scenario(compact),
    "clear": Scenario(clear),
    "resume": Scenario(resume),
    "reminder": Scenario(reminder, ("claude",)),
    "approve-glyphs": Scenario(approve, ("claude",), variables=OLD_VTE),
    "interrupt-glyphs": Scenario(interrupt, ("claude",), variables=OLD_VTE),
    "background-glyphs": Scenario(background, ("claude",), variables=OLD_VTE),
    "trust-glyphs": Scenario(trust, ("claude",), trusts_project=False, variables=OLD_VTE),
    "queued-glyphs": Scenario(queued, ("claude",), variables=OLD_VTE),
    "compact-glyphs": Scenario(compact, ("claude",), variables=OLD_VTE),
    "outage-no-progress": Scenario(outage, ("copilot",), variables=UNKNOWN_TERMINAL),
    "interrupt-no-progress": Scenario(interrupt_tool, ("copilot",), variables=UNKNOWN_TERMINAL),
    "retry-no-progress": Scenario(retry, ("copilot",), variables=UNKNOWN_TERMINAL),
}
