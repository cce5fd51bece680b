"""Ends real harnesses as a power cut would, to see whether `ray-wrap resume` brings them back."""

import json
import os
import re
import shutil
import signal
from contextlib import suppress
from copy import copy
from pathlib import Path

from .harnesses import Harness
from .script import finished
from .stage import Options, Stage
from .terminal import Size, Terminal
from .user import User

WAYS = ("turn", "clear", "twice", "pair")


def descendants(pid: int) -> list[int]:
    found = [pid]
    for children in Path(f"/proc/{pid}/task").glob("*/children"):
        with suppress(OSError):
            found += [
                each for child in children.read_text().split() for each in descendants(int(child))
            ]
    return found


def cut_power(stage: Stage, windows: list[Terminal]) -> None:
    for pid in [pid for window in windows for pid in descendants(window.process.pid)]:
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)
    for window in windows:
        window.close()
    windows.clear()
    shutil.rmtree(stage.home.root / "ray-wrap")


class Desk:
    """One home, with any number of terminals."""

    def __init__(self, stage: Stage) -> None:
        self.stage = stage
        self.windows: list[Terminal] = []

    def open(self, *arguments: str) -> User:
        user = User(self.stage)
        command = ["ray-wrap", *arguments]
        user.terminal = Terminal(command, self.stage.variables, self.stage.home.project, Size())
        self.windows.append(user.terminal)
        return user

    def start(self, name: str) -> User:
        harness = self.stage.harness
        user = self.open("--name", name, "--", harness.command, *harness.arguments)
        user.get_ready()
        harness.review_dialog = None  # only a first start has one
        return user

    def resume(self, name: str, shown: str, unshown: str = "") -> User:
        entries = json.loads(self.stage.shell("ray-wrap resume --json"))
        if not any(entry["name"] == name and entry["session_id"] for entry in entries):
            raise LookupError(f"{name} has no session among {entries}")
        user = self.open("resume", name)
        user.terminal.see(re.escape(finished(shown)), seconds=60)
        user.terminal.pause(3)
        if unshown and finished(unshown) in user.terminal.shows():
            raise LookupError(f"it resumed another conversation:\n{user.terminal.shows()}")
        return user


def converse(user: User, case: str) -> None:
    user.send(case)
    user.see_finish(case)


def play(desk: Desk, way: str) -> None:
    first = desk.start("one")
    if way == "pair":
        second = desk.start("two")
        converse(second, "again")
    converse(first, "reply")
    if way == "clear":
        first.terminal.submit(first.harness.clear_command)
        first.terminal.pause(3)
        converse(first, "again")
    cut_power(desk.stage, desk.windows)
    if way == "clear":
        desk.resume("one", "again", unshown="reply")
        return
    first = desk.resume("one", "reply", unshown="again")
    if way == "pair":
        desk.resume("two", "again", unshown="reply")
    if way == "twice":
        converse(first, "again")
        cut_power(desk.stage, desk.windows)
        desk.resume("one", "again")


def attempt(harness: Harness, way: str) -> str:
    """Returns what went wrong, if anything."""
    desk = Desk(Stage(copy(harness), Options()))
    try:
        play(desk, way)
    except (TimeoutError, OSError, LookupError) as error:
        return str(error)
    finally:
        for window in desk.windows:
            window.close()
        desk.stage.close()
    return ""
