"""One home with any number of terminals, whose power can be cut."""

import json
import re
import shlex
import shutil
from contextlib import suppress

import psutil

from ..script import Json, finished
from ..stage import Stage
from ..terminal import Size, Terminal
from ..user import User


class NoIdError(Exception):
    """The entry has no id, which is a miss and no fault."""


class Desk:
    def __init__(self, stage: Stage) -> None:
        self.stage, self.harness, self.home = stage, stage.harness, stage.home
        self.windows: list[Terminal] = []

    def open(self, *command: str) -> User:
        user = User(self.stage)
        user.terminal = Terminal(list(command), self.stage.variables, self.home.project, Size())
        self.windows.append(user.terminal)
        return user

    def start(self, name: str, *arguments: str, launcher: tuple[str, ...] = ()) -> User:
        command = [*launcher, self.harness.command, *arguments, *self.harness.arguments]
        user = self.open("ray-wrap", "--name", name, "--", *command)
        user.get_ready()
        return user

    def start_alias(self, variables: dict[str, str], *arguments: str) -> User:
        """Types an alias in a shell that has `init`. The agent gets the project's name."""
        settings = [f"{name}={shlex.quote(value)}" for name, value in variables.items()]
        command = shlex.join([self.harness.command, *arguments, *self.harness.arguments])
        alias = shlex.quote(" ".join([*settings, command]))
        self.home.write(".bashrc", f'alias work={alias}\neval "$(ray-wrap init bash)"\n')
        user = self.open("bash", "-i")
        user.terminal.see(r"[$#] *\n")
        user.terminal.submit("work")
        user.get_ready()
        return user

    def processes(self) -> list[psutil.Process]:
        leaders = [psutil.Process(window.process.pid) for window in self.windows]
        return [each for leader in leaders for each in (leader, *leader.children(recursive=True))]

    def cut_power(self) -> None:
        processes = {*self.processes(), *self.stage.processes()}
        # Stopped first, so that none sees another go.
        for end in (psutil.Process.suspend, psutil.Process.kill):
            for process in processes:
                with suppress(psutil.NoSuchProcess):
                    end(process)
        self.close_terminals()
        shutil.rmtree(self.home.root / "ray-wrap")

    def close_terminals(self) -> None:
        while self.windows:
            self.windows.pop().close()

    def entry(self, name: str) -> Json:
        entries: list[Json] = json.loads(self.stage.shell("ray-wrap resume --json"))
        named = [entry for entry in entries if entry["name"] == name]
        if len(named) != 1:
            raise LookupError(f"{name} is not listed once among {entries}")
        if named[0]["missing"]:
            raise LookupError(f"it would ask: {named[0]['missing']}")
        return named[0]

    def resume(self, name: str, shown: str, unshown: str = "") -> User:
        """`shown` is a pattern for words of its conversation, and `unshown` a case of another."""
        has_id = self.entry(name)["session_id"]
        user = self.open("ray-wrap", "resume", name)
        user.terminal.wait(lambda: user.terminal.title, "the wrapper", seconds=60)
        # With no id in the entry, it may still be found by its title.
        if not has_id and "--session" not in psutil.Process(user.terminal.process.pid).cmdline():
            raise NoIdError
        user.terminal.see(shown, seconds=60)
        user.terminal.pause(3)
        if unshown and finished(unshown) in user.terminal.shows():
            raise LookupError(f"it resumed another conversation:\n{user.terminal.shows()}")
        return user


def reply_to(case: str) -> str:
    return re.escape(finished(case))


def converse(user: User, case: str) -> None:
    user.send(case)
    user.see_finish(case)


def expect_state(user: User, state: str) -> None:
    user.truth(state, after=0)
    if not user.marks[-1].is_right:
        raise LookupError(f"the title is {user.terminal.title!r}, and it was left {state}")
