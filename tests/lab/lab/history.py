"""What happened in a terminal, and the states in it that nothing bears out."""

import math
import time
from dataclasses import dataclass, field
from typing import Literal

SYMBOLS = {"● ": "working", "❓ ": "question", "✓ ": "done", "! ": "error"}
Kind = Literal["key", "state", "truth"]


def state_of(title: str) -> str:
    return next((state for symbol, state in SYMBOLS.items() if title.startswith(symbol)), "idle")


@dataclass
class History:
    start: float = field(default_factory=time.monotonic)
    events: list[tuple[float, Kind, str]] = field(default_factory=list)

    def note(self, kind: Kind, text: str = "") -> None:
        self.events.append((round(time.monotonic() - self.start, 4), kind, text))

    def marks(self) -> list[tuple[float, str]]:
        return [(at, text) for at, kind, text in self.events if kind == "truth"]

    def false_states(self) -> list[str]:
        """The states that came and went with no mark to bear them out.

        A key may end any state, and may begin work. A start needs no mark either.
        """
        found = []
        first_key = next((at for at, kind, _ in self.events if kind == "key"), math.inf)
        shown, since, is_borne_out, has_key = "", 0.0, True, False
        for at, kind, text in self.events:
            has_key |= kind == "key"
            is_borne_out |= kind == "key" or (kind == "truth" and shown in text.split("|"))
            if kind == "state" and text != shown:
                if not is_borne_out:
                    found.append(f"{shown} from {since:.2f} to {at:.2f} s, before {text}")
                is_start = not shown or (text == "idle" and at < first_key)
                is_borne_out = is_start or (has_key and text == "working")
                shown, since, has_key = text, at, False
        return found
