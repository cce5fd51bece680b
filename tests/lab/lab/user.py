"""The steps that scenarios are made of, in words that fit every harness."""

import re
from dataclasses import dataclass

from .history import state_of
from .script import finished
from .stage import Stage
from .terminal import Terminal

ENTER, ESCAPE, CTRL_C = "\r", "\x1b", "\x03"


@dataclass(frozen=True)
class Mark:
    truth: str
    title: str
    screen: str

    @property
    def is_right(self) -> bool:
        return state_of(self.title) in self.truth.split("|")

    @property
    def calls_for_user(self) -> bool:
        return set(self.truth.split("|")) <= {"question", "error"}


class User:
    terminal: Terminal

    def __init__(self, stage: Stage) -> None:
        self.harness, self.home, self.script = stage.harness, stage.home, stage.script
        self.stage = stage
        self.marks: list[Mark] = []

    def truth(self, states: str, after: float = 1.0) -> None:
        """Marks the state that the screen shows; "a|b" allows either."""
        self.terminal.pause(after)
        self.terminal.history.note("truth", states)
        self.marks.append(Mark(states, self.terminal.title, self.terminal.shows()))
        if self.harness.complaint and re.search(self.harness.complaint, self.terminal.shows()):
            raise OSError(f"it complains of a hook:\n{self.terminal.shows()}")
        # The next key has to follow the mark on the recording's clock too.
        self.terminal.pause(0.1)

    def launch(self, *arguments: str) -> None:
        self.terminal = self.stage.launch(arguments)

    def press_each(self, keys: tuple[str, ...]) -> None:
        for key in keys:
            self.terminal.press(key)
            self.terminal.pause(0.4)

    def trust(self) -> None:
        self.press_each(self.harness.trust_keys)
        self.terminal.pause(self.harness.restart_seconds)

    def get_ready(self) -> None:
        if dialog := self.harness.first_dialog(self.home):
            pattern, keys = dialog
            self.terminal.see(pattern)
            self.truth("question")
            self.terminal.submit(keys)
        self.terminal.see(self.harness.ready, seconds=60)
        self.truth("idle", after=2)

    def begin(self, case: str, *arguments: str) -> None:
        self.launch(*arguments)
        self.get_ready()
        self.send(case)

    def send(self, case: str) -> None:
        asked = self.script.attempts[case]
        self.terminal.submit(f"Please do case-{case}")
        if self.harness.busy:
            self.terminal.see(self.harness.busy)
        else:
            self.terminal.wait(lambda: self.script.attempts[case] > asked, "a request")
        self.truth("working")

    def see_dialog(self, pattern: str = "") -> None:
        self.terminal.see(pattern or self.harness.approval)
        self.truth("question")

    def approve(self) -> None:
        self.see_dialog()
        self.press_each(self.harness.approve_keys)
        self.truth("working", after=1.1)

    def interrupt(self) -> None:
        self.press_each(self.harness.interrupt_keys)

    def see_rest(self, states: str, pattern: str = "", seconds: float = 30) -> None:
        if self.harness.busy:
            rest = rf"(?s)\A(?!.*(?:{self.harness.busy})).*(?:{pattern})"

            def stays_at_rest() -> object:
                """The sign of work can be gone for a moment, as between a dialog and more work."""
                for _ in range(15):
                    if not re.search(rest, self.terminal.shows()):
                        return False
                    self.terminal.pause(0.1)
                return re.search(rest, self.terminal.shows())

            self.terminal.wait(stays_at_rest, repr(rest), seconds)
            self.truth(states, after=0)
        else:
            self.terminal.see(rf"(?s)\A(?=.*(?:{self.harness.ready})).*(?:{pattern})", seconds)
            self.terminal.await_stillness(1.5)
            self.truth(states, after=0)

    def see_finish(self, case: str) -> None:
        self.see_rest("done", re.escape(finished(case)))

    def carry_on(self) -> None:
        """Whatever came before must not spoil the next turn."""
        self.send("again")
        self.see_finish("again")

    def leave(self) -> None:
        self.terminal.submit(self.harness.exit_command)
        self.terminal.await_exit(4)
