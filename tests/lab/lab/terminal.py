"""A stand-in terminal: runs a program on a PTY, draws its screen and notes each title."""

import fcntl
import os
import pty
import re
import select
import signal
import struct
import subprocess
import termios
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import pyte

from .history import History, state_of

TITLE = re.compile(rb"\x1b\][02];([^\x07\x1b]*)(?:\x07|\x1b\\)")
QUERY = re.compile(rb"\x1b\[0?c|\x1b\[6n")
# Sequences that pyte would print as text or trip over.
UNDRAWN = re.compile(
    rb"\x1b[\]P_][^\x07\x1b]*(?:\x07|\x1b\\)|\x1b\[[<>=][\d;?]*[a-zA-Z]|\x1b\[\?[\d;]*(?:\$p|[umn])"
)
# pyte drops the rest of a run of text at a variation selector.
SELECTOR = re.compile(rb"\xef\xb8[\x80-\x8f]")
UNFINISHED = re.compile(rb"\x1b(?:\[[0-?]*[ -/]*|[\]P_][^\x07\x1b]*\x1b?)?\Z")


class Size(NamedTuple):
    columns: int = 110
    rows: int = 32


def log_in(slave: int) -> None:
    os.login_tty(slave)
    # A lab that runs in the background has these ignored, which a program would inherit.
    for number in (signal.SIGHUP, signal.SIGINT, signal.SIGQUIT):
        signal.signal(number, signal.SIG_DFL)


class Terminal:
    def __init__(
        self, command: list[str], variables: dict[str, str], directory: Path, size: Size
    ) -> None:
        self.master, slave = pty.openpty()
        self._screen = pyte.Screen(*size)
        self.resize(size)
        self.process = subprocess.Popen(
            command, env=variables, cwd=directory, preexec_fn=lambda: log_in(slave)
        )
        os.close(slave)
        self.history = History()
        self.title = ""
        self._text, self._held = "", b""
        self._stream = pyte.ByteStream(self._screen)

    def resize(self, size: Size) -> None:
        """The kernel tells the program. Like xterm, this cuts long lines and reflows nothing."""
        self._screen.resize(size.rows, size.columns)
        packed = struct.pack("4H", size.rows, size.columns, 0, 0)
        fcntl.ioctl(self.master, termios.TIOCSWINSZ, packed)

    def press(self, keys: str) -> None:
        self.history.note("key")
        os.write(self.master, keys.encode())

    def submit(self, text: str, key: str = "\r") -> None:
        self.press(text)
        self.pause(0.5)  # or Enter is taken for part of a paste
        self.press(key)

    def pause(self, seconds: float) -> None:
        end = time.monotonic() + seconds
        while time.monotonic() < end:
            self._pump()

    def shows(self) -> str:
        if self._screen.dirty:
            self._text = "\n".join(line.rstrip() for line in self._screen.display)
            self._screen.dirty.clear()
        return self._text

    def see(self, pattern: str, seconds: float = 30) -> None:
        self.wait(lambda: re.search(pattern, self.shows()), repr(pattern), seconds)

    def wait(self, has_come: Callable[[], object], what: str, seconds: float = 30) -> None:
        end = time.monotonic() + seconds
        while not has_come():
            if time.monotonic() > end:
                raise TimeoutError(f"{what} never came:\n{self.shows()}")
            self.pause(0.1)

    def await_stillness(self, seconds: float) -> None:
        last = (self.shows(), time.monotonic())

        def is_still() -> bool:
            nonlocal last
            last = last if self.shows() == last[0] else (self.shows(), time.monotonic())
            return time.monotonic() > last[1] + seconds

        self.wait(is_still, "a still screen")

    def await_exit(self, seconds: float = 10) -> None:
        end = time.monotonic() + seconds
        while self.process.poll() is None and time.monotonic() < end:
            self._pump()
        self.history.has_exited = self.process.poll() is not None

    def close(self) -> None:
        os.close(self.master)
        try:
            self.process.wait(3)
        except subprocess.TimeoutExpired:
            os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()

    def _pump(self) -> None:
        if not select.select([self.master], [], [], 0.02)[0]:
            return
        try:
            data = os.read(self.master, 1 << 16)
        except OSError:
            data = b""  # Linux tells of the end by an error, and macOS by no bytes
        if not data:
            time.sleep(0.02)
            return
        data = self._held + data
        unfinished = UNFINISHED.search(data)
        cut = unfinished.start() if unfinished else len(data)
        data, self._held = data[:cut], data[cut:]
        self._stream.feed(SELECTOR.sub(b"", UNDRAWN.sub(b"", data)))
        for title in TITLE.findall(data):
            self.title = title.decode(errors="replace")
            self.history.note("state", state_of(self.title))
        for query in QUERY.findall(data):
            self._answer(query)

    def _answer(self, query: bytes) -> None:
        cursor = self._screen.cursor
        answer = "?62;22c" if query.endswith(b"c") else f"{cursor.y + 1};{cursor.x + 1}R"
        os.write(self.master, f"\x1b[{answer}".encode())
