"""How quickly the app starts and answers keys, in a large session with a live probe.

It drives the app on a real 160x48 pseudo-terminal, against the stand-in. It runs on Linux only.
"""

import contextlib
import fcntl
import os
import pty
import select
import shutil
import struct
import subprocess
import sys
import tempfile
import termios
import time
from pathlib import Path
from statistics import median, quantiles

from tests.benchmarks.harness import existing, print_table, stand_in_options, workbench, workbench_json

EMPTY_APP = """
from textual.app import App
from textual.widgets import Static

class Empty(App):
    def compose(self):
        yield Static("ready")

Empty().run()
"""
# Every key here changes the screen. After one that did not, the status line's next update would be timed in its place.
KEYS = "3" + "j" * 30 + "cxcsu" * 4 + "Gkkkgjj" * 3 + "2" + "jjjjkkkk" * 3 + "41jjkk532" * 3


class Terminal:
    def __init__(self, *command):
        self.fd, other = pty.openpty()
        fcntl.ioctl(other, termios.TIOCSWINSZ, struct.pack("HHHH", 48, 160, 0, 0))
        self.started = time.perf_counter()
        environment = {**os.environ, "TERM": "xterm-256color"}
        self.process = subprocess.Popen(
            [sys.executable, *command], stdin=other, stdout=other, stderr=other, env=environment
        )
        os.close(other)

    def read(self, seconds):
        return os.read(self.fd, 2**20) if select.select([self.fd], [], [], max(0, seconds))[0] else b""

    def until(self, wanted):
        """Gives the seconds from the start until these bytes were drawn."""
        seen = b""
        while wanted not in seen:
            seen += self.read(1)
            assert time.perf_counter() - self.started < 120, seen[-2000:]
        return time.perf_counter() - self.started

    def output_over(self, seconds):
        end, count = time.perf_counter() + seconds, 0
        while (left := end - time.perf_counter()) > 0:
            count += len(self.read(left))
        return count

    def press(self, key):
        """Gives the seconds until the last byte of the frame that the key caused, or None if it changed nothing."""
        self.output_over(0.12)
        pressed, last = time.perf_counter(), None
        os.write(self.fd, key.encode())
        while self.read(0.005 if last else 0.5):
            last = time.perf_counter()
        return last and last - pressed

    @property
    def megabytes(self):
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.partition("VmHWM:")[2].split()[0]) / 1024

    def close(self):
        self.process.terminate()
        while self.process.poll() is None:
            with contextlib.suppress(OSError):
                self.read(0.05)
        os.close(self.fd)


def first_frame(wanted, *command):
    with contextlib.closing(Terminal(*command)) as terminal:
        return terminal.until(wanted)


def opening(session):
    return "-m", "workbench", "open", str(session)


def session_of(args, scratch, size):
    """Gives a copy of a baseline of this many cases, which is made unless `--keep` holds it."""
    made = (args.keep or scratch) / f"terminal-{size}.db"
    if not made.exists():
        with args.stand_in.serve(1) as quick:
            flags = ("--family", args.stand_in.families, "--limit", size, "--concurrency", 64)
            workbench("baseline", made, *quick.flags(), *flags)
    return shutil.copy(made, scratch / f"live-{size}.db")


def measure(args, scratch, server):
    """Gives the rows of the table."""
    sessions = [session_of(args, scratch, size) for size in (1_000, args.cases)]
    large = sessions[-1]
    with contextlib.closing(Terminal(*opening(large))) as terminal:
        terminal.until(b"right of")
        terminal.output_over(2)
        idle = terminal.output_over(5)
    workbench("probe", large, *server.flags(), "--budget", 50_000, "--concurrency", 16, "--detach")
    try:
        while workbench_json("status", large)["run"]["used"] < 200:
            time.sleep(2)
        # The first frame is the first one with results in it.
        starts = [("-c", EMPTY_APP), *map(opening, sessions)]
        rounds = [[first_frame(b"ready" if "-c" in each else b"right of", *each) for each in starts] for _ in range(21)]
        # The worker's load comes and goes, so each start is set against those of its own round.
        big, by_empty, by_small = map(median, zip(*((c, c / a, c / b) for a, b, c in rounds), strict=True))
        with contextlib.closing(Terminal(*opening(large))) as terminal:
            terminal.until(b"right of")
            terminal.press("2")
            terminal.output_over(2)
            searching = terminal.output_over(10) / 10
            delays = [each for key in KEYS if (each := terminal.press(key))]
            memory = terminal.megabytes
        assert workbench_json("status", large)["state"] == "running"
    finally:
        workbench("pause", large)
    return [
        ("First frame", f"{big:.2f} s"),
        ("against an empty Textual app", f"{by_empty:.2f} times"),
        ("against 1,000 cases", f"{by_small:.2f} times"),
        ("Key to frame, median", f"{median(delays) * 1000:.0f} ms"),
        ("Key to frame, 95th percentile", f"{quantiles(delays, n=20)[-1] * 1000:.0f} ms of {len(delays)} keys"),
        ("Peak memory", f"{memory:.0f} MB"),
        ("Output when idle", f"{idle} bytes in 5 s"),
        ("Output in the Search pane", f"{searching / 1000:.1f} KB a second"),
    ]


def main():
    parser = stand_in_options(__doc__)
    parser.add_argument("--cases", type=int, default=100_000, help="in the large session (default: 100000)")
    parser.add_argument("--keep", type=existing, help="a folder in which to leave the sessions, and to look for them")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, args.stand_in.serve(1, "--latency", 0.3) as server:
        os.environ["XDG_STATE_HOME"] = scratch
        print_table(("Measure", "Figure"), measure(args, Path(scratch), server))


if __name__ == "__main__":
    main()
