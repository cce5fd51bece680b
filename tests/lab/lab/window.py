"""A terminal whose size the user can change."""

import fcntl
import struct
import termios
from typing import NamedTuple

from .terminal import COLUMNS, ROWS, Terminal


class Size(NamedTuple):
    columns: int = COLUMNS
    rows: int = ROWS


class Window(Terminal):
    def set_size(self, size: Size) -> None:
        """The kernel tells the program. Like xterm, this cuts long lines and reflows nothing."""
        self._screen.resize(size.rows, size.columns)
        packed = struct.pack("4H", size.rows, size.columns, 0, 0)
        fcntl.ioctl(self.master, termios.TIOCSWINSZ, packed)

    def resize(self, size: Size) -> None:
        self.note("r", f"{size.columns}x{size.rows}")
        self.set_size(size)
