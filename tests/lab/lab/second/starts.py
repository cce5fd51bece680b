"""What can be on the screen before the first prompt."""

import re

from ..scenarios import STOPPED, Scenario, reply
from ..script import QUESTION, REFUSAL, finished
from ..settings import change_settings
from ..user import ENTER, User

CTRL_U = "\x15"


def resume_at(user: User, case: str, state: str, text: str) -> None:
    user.begin(case)
    user.see_rest(state, re.escape(text))
    user.leave()
    user.launch(*user.harness.resume_arguments)
    user.terminal.see(re.escape(text), seconds=60)
    user.truth("idle", after=3)
    user.truth("idle", after=3)
    user.carry_on()


def resume_error(user: User) -> None:
    resume_at(user, "invalid", "error", REFUSAL)


def resume_question(user: User) -> None:
    resume_at(user, "asks", "question", QUESTION)


def resume_picker(user: User) -> None:
    reply(user)
    user.leave()
    user.launch("--resume")
    user.see_dialog("(?i)resume session")
    user.truth("question", after=2)
    user.terminal.press(ENTER)
    user.get_ready()


def settings_warning(user: User) -> None:
    change_settings(user, {"hooks.NoSuchEvent": [{"hooks": []}]})
    user.launch()
    user.see_dialog("Settings Warning")
    user.truth("question", after=2)
    user.terminal.press(ENTER)
    user.get_ready()
    user.carry_on()


def type_ahead(user: User) -> None:
    """No letter here is a short cut for one of the choices."""
    user.launch()
    user.terminal.press("please add a test")
    user.see_dialog(user.harness.trust_dialog)
    user.truth("question", after=3)
    user.trust()
    user.terminal.pause(2)
    user.terminal.press(CTRL_U)
    user.get_ready()


def neighbour(user: User) -> None:
    """A second terminal in the same directory has a turn, which is no news for this one."""
    reply(user)
    other = User(user.stage)
    other.terminal = user.stage.open_terminal(["--", user.harness.command, *user.harness.arguments])
    user.stage.companions.callback(other.terminal.close)

    def until(pattern: str) -> None:
        def has_come() -> object:
            other.terminal.pause(0.1)
            return re.search(pattern, other.terminal.shows())

        user.terminal.wait(has_come, f"{pattern!r} in the other terminal", seconds=60)

    until(user.harness.ready)
    other.terminal.pause(2)
    other.terminal.submit("Please do case-command")
    until(user.harness.busy)
    user.truth(STOPPED)
    until(user.harness.approval)
    user.truth(STOPPED)
    other.press_each(user.harness.approve_keys)
    until(re.escape(finished("command")))
    user.truth(STOPPED)
    user.send("asks")
    user.see_rest("question", re.escape(QUESTION))


SCENARIOS = {
    # These two run every terminal's turns in one daemon.
    "neighbour": Scenario(neighbour, ("codex", "opencode")),
    "resume-error": Scenario(resume_error, ("claude", "opencode")),
    "resume-question": Scenario(resume_question, ("codex", "gemini", "copilot")),
    "resume-picker": Scenario(resume_picker, ("claude",)),
    "settings-warning": Scenario(settings_warning, ("claude",)),
    "type-ahead": Scenario(type_ahead, ("claude", "copilot"), trusts_project=False),
}
