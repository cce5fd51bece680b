from .aider import Aider
from .base import Harness, Home
from .claude import Claude
from .cline import Cline
from .codex import Codex, CodexWithoutDaemon
from .copilot import Copilot
from .crush import Crush
from .gemini import Gemini
from .grok import Grok
from .hermes import Hermes
from .kilo import Kilo
from .kimi import Kimi
from .mastracode import MastraCode
from .omp import OhMyPi
from .opencode import OpenCode, OpenCode2
from .pi import Pi
from .qwen import Qwen
from .strangers import STRANGERS
from .vibe import Vibe

__all__ = ["HARNESSES", "MAIN", "OTHERS", "Harness", "Home"]

# The main six, with OpenCode in both of its major versions.
MAIN = (Claude(), Codex(), Gemini(), Copilot(), OpenCode(), OpenCode2(), Pi())
OTHERS = (Qwen(), Grok(), Kimi(), Cline(), Kilo(), Crush(), Aider(), Hermes(), Vibe(), MastraCode())

HARNESSES: dict[str, Harness] = {
    each.name: each for each in (*MAIN, CodexWithoutDaemon(), *OTHERS, OhMyPi(), *STRANGERS)
}
