"""A stand-in terminal: runs a program on a PTY, draws its screen and logs asciicast events."""

import codecs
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
from pathlib import Path

import pyte

ROWS, COLUMNS = 32, 110
TITLE = re.compile(rb"\x1b\][02];([^\x07\x1b]*)(?:\x07|\x1b\\)")
QUERY = re.compile(rb"\x1b\[0?c|\x1b\[6n|\x1b\]7501;\?(?:\x07|\x1b\\)")
# Sequences that pyte would print as text or trip over.
UNDRAWN = re.compile(
    rb"\x1b[\]P_][^\x07\x1b]*(?:\x07|\x1b\\)|\x1b\[[<>=][\d;?]*[a-zA-Z]|\x1b\[\?[\d;]*(?:\$p|[umn])"
)
# pyte drops the rest of a run of text at a variation selector.
SELECTOR = re.compile(rb"\xef\xb8[\x80-\x8f]")
UNFINISHED = re.compile(rb"\x1b(?:\[[0-?]*[ -/]*|[\]P_][^\x07\x1b]*\x1b?)?\Z")

Event = tuple[float, str, str]


class Terminal:
    def __init__(
        self, command: list[str], variables: dict[str, str], directory: Path, answer_status: bool
    ) -> None:
        self.master, slave = pty.openpty()
        fcntl.ioctl(self.master, termios.TIOCSWINSZ, struct.pack("4H", ROWS, COLUMNS, 0, 0))
        self.process = subprocess.Popen(
            command, env=variables, cwd=directory, preexec_fn=lambda: os.login_tty(slave)
        )
        os.close(slave)
        self.start = time.time()
        self.events: list[Event] = []
        self.title = ""
        self._answer_status = answer_status
        self._held = b""
        self._screen = pyte.Screen(COLUMNS, ROWS)
        self._stream = pyte.ByteStream(self._screen)
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")

    def note(self, kind: str, text: str) -> None:
        self.events.append((round(time.time() - self.start, 4), kind, text))

    def press(self, keys: str) -> None:
        self.note("i", keys)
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
        return "\n".join(line.rstrip() for line in self._screen.display)

    def see(self, pattern: str, seconds: float = 30) -> None:
        end = time.monotonic() + seconds
        while not re.search(pattern, self.shows()):
            if time.monotonic() > end:
                raise TimeoutError(f"the screen never showed {pattern!r}:\n{self.shows()}")
            self.pause(0.1)

    def await_exit(self, seconds: float = 10) -> None:
        end = time.monotonic() + seconds
        while self.process.poll() is None and time.monotonic() < end:
            self._pump()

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
            time.sleep(0.02)
            return
        self.note("o", self._decoder.decode(data))
        data = self._held + data
        unfinished = UNFINISHED.search(data)
        cut = unfinished.start() if unfinished else len(data)
        data, self._held = data[:cut], data[cut:]
        self._stream.feed(SELECTOR.sub(b"", UNDRAWN.sub(b"", data)))
        for title in TITLE.findall(data):
            self.title = title.decode(errors="replace")
        for query in QUERY.findall(data):
            self._answer(query)

    def _answer(self, query: bytes) -> None:
        if query.endswith(b"c"):
            self.press("\x1b[?62;22c")
        elif query.endswith(b"n"):
            cursor = self._screen.cursor
            self.press(f"\x1b[{cursor.y + 1};{cursor.x + 1}R")
        elif self._answer_status:
            self.press("\x1b]7501;?\x1b\\")
