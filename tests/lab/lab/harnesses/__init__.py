from .base import Harness, Home
from .claude import Claude
from .codex import Codex
from .copilot import Copilot
from .gemini import Gemini
from .opencode import OpenCode

__all__ = ["HARNESSES", "Harness", "Home"]

HARNESSES: dict[str, Harness] = {
    harness.name: harness for harness in (Claude(), Codex(), Gemini(), Copilot(), OpenCode())
}
