from .aider import Aider
from .base import Harness, Home
from .claude import Claude
from .cline import Cline
from .codex import Codex
from .copilot import Copilot
from .crush import Crush
from .gemini import Gemini
from .grok import Grok
from .hermes import Hermes
from .kilo import Kilo
from .kimi import Kimi
from .omp import OhMyPi
from .opencode import OpenCode
from .pi import Pi
from .qwen import Qwen
from .strangers import STRANGERS
from .vibe import Vibe

__all__ = ["HARNESSES", "Harness", "Home"]

WITH_HOOKS = (Claude(), Codex(), Gemini(), Copilot(), OpenCode())
BASIC = (Qwen(), Grok(), Kimi(), Cline(), Kilo(), Crush(), Aider(), Hermes(), Pi(), Vibe())

HARNESSES: dict[str, Harness] = {
    each.name: each for each in (*WITH_HOOKS, *BASIC, OhMyPi(), *STRANGERS)
}
