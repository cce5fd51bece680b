"""What each of the main harnesses calls the things that its users do."""

from dataclasses import dataclass

from ..user import ENTER

DOWN = "\x1b[B"


@dataclass(frozen=True)
class Habits:
    # The variable that gives it another account, and the files of the first, each with its place
    # in the directory of the second.
    account: tuple[str, dict[str, str]]
    continue_arguments: tuple[str, ...] = ("-c",)
    # The command that opens its picker, and the keys that choose the other of two conversations.
    picker: tuple[str, tuple[str, ...]] = ("/resume", (DOWN, ENTER))
    # The keys that answer what its command for a new conversation asks.
    clear_keys: tuple[str, ...] = ()
    # The keys that leave the mode in which it never asks, and what shows that mode.
    bypass: tuple[str, str] | None = None
    has_subagents: bool = True


HABITS = {
    "claude": Habits(
        ("CLAUDE_CONFIG_DIR", {".claude": ".", ".claude.json": ".claude.json"}),
        picker=("/resume", (ENTER,)),
        bypass=("\x1b[Z", "bypass permissions on"),
    ),
    "codex": Habits(("CODEX_HOME", {".codex": "."}), ("resume", "--last"), clear_keys=(ENTER,)),
    "gemini": Habits(
        ("GEMINI_CLI_HOME", {".gemini": ".gemini"}),
        ("-r", "latest"),
        bypass=("\x19", "YOLO"),
    ),
    "copilot": Habits(("COPILOT_HOME", {".copilot": "."}), ("--continue",)),
    "opencode": Habits(("XDG_DATA_HOME", {}), picker=("/sessions", (DOWN, ENTER))),
    "pi": Habits(("PI_CODING_AGENT_DIR", {".pi/agent": "."}), has_subagents=False),
}
