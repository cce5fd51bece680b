"""The ways in which people start, use and lose an agent."""

import json
import re
import shutil
from collections.abc import Callable
from contextlib import suppress

import psutil

from ..harnesses import Harness
from ..history import state_of
from ..script import Say
from ..user import User
from .desk import Desk, converse, expect_state, reply_to
from .habits import HABITS

PROJECT = "proj-42"
SANDBOX = (
    *("bwrap", "--dev-bind", "/", "/", "--unshare-pid", "--proc", "/proc"),
    *("--die-with-parent", "--setenv", "JAILED", "1"),
)


def turn(desk: Desk) -> None:
    converse(desk.start("one"), "reply")
    desk.cut_power()
    expect_state(desk.resume("one", reply_to("reply")), "done")


def clear(desk: Desk) -> None:
    user = desk.start("one")
    converse(user, "reply")
    user.terminal.submit(desk.harness.clear_command)
    user.terminal.pause(2)
    if habits := HABITS.get(desk.harness.family):
        user.press_each(habits.clear_keys)
    user.terminal.pause(2)
    converse(user, "again")
    desk.cut_power()
    desk.resume("one", reply_to("again"), unshown="reply")


def twice(desk: Desk) -> None:
    converse(desk.start("one"), "reply")
    desk.cut_power()
    converse(desk.resume("one", reply_to("reply")), "again")
    desk.cut_power()
    desk.resume("one", reply_to("again"))


def pair(desk: Desk) -> None:
    first, second = desk.start("one"), desk.start("two")
    converse(second, "again")
    converse(first, "reply")
    desk.cut_power()
    desk.resume("one", reply_to("reply"), unshown="again")
    desk.resume("two", reply_to("again"), unshown="reply")


def account(desk: Desk) -> None:
    variable, files = HABITS[desk.harness.family].account
    second = desk.home.path / ".work"
    for old, new in files.items():
        if (desk.home.path / old).is_dir():
            shutil.copytree(desk.home.path / old, second / new)
        else:
            shutil.copy(desk.home.path / old, second / new)
    converse(desk.start_alias({variable: str(second)}), "reply")
    desk.cut_power()
    desk.resume(PROJECT, reply_to("reply"))


def sandbox(desk: Desk) -> None:
    converse(desk.start("one", *desk.harness.approve_all, launcher=SANDBOX), "reply")
    desk.cut_power()
    desk.resume("one", reply_to("reply"))
    for process in desk.processes():
        with suppress(psutil.NoSuchProcess):
            if process.environ().get("JAILED"):
                return
    raise LookupError("it came back outside its sandbox")


def gateway(desk: Desk) -> None:
    """Only the alias knows the model's address, so a reply shows that it came back with that."""
    url, variables = desk.home.model_url, desk.stage.variables
    names = [name for name, value in variables.items() if url in value and "URL" in name]
    own = {name: variables.pop(name) for name in names}
    arguments: tuple[str, ...] = ()
    if desk.harness.family == "codex":
        config = desk.home.path / ".codex/config.toml"
        settings = config.read_text()
        config.write_text(settings.replace(url, "http://127.0.0.1:9"))
        desk.home.write(".codex/gateway.config.toml", settings)
        arguments = ("-p", "gateway")
        # It counts a second warning with this flag, which the lab would take for one about a hook.
        desk.harness.complaint = ""
    elif desk.harness.family == "opencode":
        config = desk.home.path / ".config/opencode/opencode.json"
        own = {"OPENCODE_CONFIG": str(config.rename(desk.home.path / "gateway.json"))}
    elif desk.harness.family == "pi":
        arguments = (
            "--agent-dir",
            str((desk.home.path / ".pi/agent").rename(desk.home.path / "pi")),
        )
    converse(desk.start_alias(own, *arguments), "reply")
    desk.cut_power()
    converse(desk.resume(PROJECT, reply_to("reply")), "again")


def leave_earlier(desk: Desk) -> None:
    converse(desk.start("earlier"), "reply")
    desk.cut_power()
    desk.stage.shell("ray-wrap resume --forget")


def continued(desk: Desk) -> None:
    leave_earlier(desk)
    user = desk.start("one", *HABITS[desk.harness.family].continue_arguments)
    user.terminal.see(reply_to("reply"))
    user.terminal.pause(2)
    desk.cut_power()
    desk.resume("one", reply_to("reply"))


def picked(desk: Desk) -> None:
    leave_earlier(desk)
    user = desk.start("one")
    converse(user, "again")
    command, keys = HABITS[desk.harness.family].picker
    user.terminal.submit(command)
    user.terminal.pause(3)
    user.press_each(keys)
    user.terminal.see(reply_to("reply"))
    user.terminal.pause(3)
    desk.cut_power()
    desk.resume("one", reply_to("reply"), unshown="again")


def subagent(desk: Desk) -> None:
    user = desk.start("one", *desk.harness.approve_all)
    converse(user, "reply")
    user.send("detach")
    user.terminal.wait(lambda: desk.stage.script.attempts["errand"], "the subagent's request")
    user.terminal.pause(3)
    desk.cut_power()
    desk.resume("one", "case-detach")


def chinese(desk: Desk) -> None:
    user = desk.start("one")
    desk.stage.script.override = Say("已修复。")
    user.terminal.submit("修复测试")
    reply = " *".join("已修复")
    user.see_rest("done", reply)
    desk.cut_power()
    desk.resume("one", reply)


def midway(desk: Desk) -> None:
    user = desk.start("one")
    converse(user, "reply")
    user.send("long")
    user.terminal.pause(3)
    desk.cut_power()
    # Codex's new daemon takes the turn up again.
    expect_state(desk.resume("one", f"{reply_to('reply')}|more to come"), "error|working")


def narrowed(desk: Desk) -> None:
    keys, sign = HABITS[desk.harness.family].bypass or ("", "")
    user = desk.start("one", *desk.harness.approve_all)
    converse(user, "reply")
    user.terminal.press(keys)
    user.terminal.pause(2)
    desk.cut_power()
    if re.search(sign, desk.resume("one", reply_to("reply")).terminal.shows()):
        raise LookupError("it came back in the mode that its user had left")


def await_row(desk: Desk, user: User, state: str) -> None:
    def has_row() -> bool:
        rows = json.loads(desk.stage.shell("ray-wrap status --json"))
        return [row["state"] for row in rows if row["background"]] == [state]

    user.terminal.wait(has_row, f"a row that is {state} in the background", seconds=40)


def detached(desk: Desk) -> None:
    """Claude Code's `/bg` and Codex's `/quit` both leave the turn running."""
    user = desk.start("one")
    user.send("long")
    user.terminal.submit("/bg" if desk.harness.family == "claude" else "/quit")
    user.terminal.await_exit()
    await_row(desk, user, "working")
    await_row(desk, user, "done")
    expect_state(desk.resume("one", "more to come"), "done")


def closed(desk: Desk) -> None:
    """The terminal closes during a turn, whose dialog opens after that."""
    user, other = desk.start("one"), desk.open("cat")
    user.send("command")
    desk.windows.remove(user.terminal)
    user.terminal.close()
    await_row(desk, other, "question")
    expect_state(desk.resume("one", desk.harness.approval), "question")


def parked(desk: Desk) -> None:
    """Claude Code's left arrow moves the turn to a job, and shows the list of jobs."""
    user = desk.start("one")
    user.send("long")
    user.terminal.press("\x1b[D")
    user.terminal.see("moved to the background")
    for _ in range(100):
        expect_state(user, "working")
    user.terminal.wait(lambda: state_of(user.terminal.title) == "done", "its end", seconds=40)
    user.terminal.pause(3)
    desk.cut_power()
    # Its first try finds the job's process dead, and says to try again.
    desk.open("ray-wrap", "resume", "one").terminal.await_exit(20)
    desk.resume("one", "more to come")


FOR_ALL = (turn, clear, twice, pair)
FOR_MAIN = (account, sandbox, gateway, continued, picked, subagent, chinese, midway, narrowed)
IN_BACKGROUND = {"claude": (detached, parked), "codex": (detached, closed)}
WAYS: dict[str, Callable[[Desk], None]] = {
    way.__name__: way for way in (*FOR_ALL, *FOR_MAIN, detached, parked, closed)
}


def ways_of(harness: Harness) -> list[str]:
    habits = HABITS.get(harness.family)
    if habits is None:
        return [way.__name__ for way in FOR_ALL]
    lacks = {"subagent": not habits.has_subagents, "narrowed": not habits.bypass}
    ways = (*FOR_ALL, *FOR_MAIN, *IN_BACKGROUND.get(harness.name, ()))
    return [way.__name__ for way in ways if not lacks.get(way.__name__)]
