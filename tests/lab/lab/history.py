"""What happened in a terminal, and the states in it that nothing bears out."""

import math
import time
from dataclasses import dataclass, field
from itertools import groupby
from typing import Literal

SYMBOLS = {"● ": "working", "❓ ": "question", "✓ ": "done", "! ": "error"}
Kind = Literal["key", "state", "truth"]


def state_of(title: str) -> str:
    return next((state for symbol, state in SYMBOLS.items() if title.startswith(symbol)), "idle")


@dataclass
class History:
    start: float = field(default_factory=time.monotonic)
    events: list[tuple[float, Kind, str]] = field(default_factory=list)
    has_exited: bool = False

    def note(self, kind: Kind, text: str = "") -> None:
        self.events.append((round(time.monotonic() - self.start, 4), kind, text))

    def marks(self, first_key: float) -> list[tuple[float, str]]:
        """Returns the marks by a recording's clock, on which the first key came at `first_key`.

        That clock starts with the wrapper, which on a busy machine is well after this one.
        """
        lag = max(0.0, self.first_key - first_key) if math.isfinite(self.first_key) else 0.0
        return [(round(at - lag, 4), text) for at, kind, text in self.events if kind == "truth"]

    @property
    def first_key(self) -> float:
        return next((at for at, kind, _ in self.events if kind == "key"), math.inf)

    def false_states(self) -> list[str]:
        """The states that came and went with no mark to bear them out.

        A key may end any state, and may begin work. A start needs no mark either.
        """
        found = []
        changes = [(at, text) for at, kind, text in self.events if kind == "state"]
        runs = [next(run)[0] for _, run in groupby(changes, key=lambda change: change[1])]
        last_change = runs[-1] if runs and self.has_exited else None
        shown, since, is_borne_out, has_key = "", 0.0, True, False
        for at, kind, text in self.events:
            has_key |= kind == "key"
            is_borne_out |= kind == "key" or (kind == "truth" and shown in text.split("|"))
            if kind == "state" and text != shown:
                # A harness may go idle as it quits, and its exit then shows as done.
                is_exit = (shown, text) == ("idle", "done") and at == last_change
                if not (is_borne_out or is_exit):
                    found.append(f"{shown} from {since:.2f} to {at:.2f} s, before {text}")
                is_start = not shown or (text == "idle" and at < self.first_key)
                is_borne_out = is_start or (has_key and text == "working")
                shown, since, has_key = text, at, False
        return found
