"""How long the demo takes, and whether its modes hold on further cases.

Needs: SmolLM2-360M-Instruct

It checks each confirmed mode on 30 new draws, in a session of their own. Download the model before timing.
"""

import contextlib
import json
import sqlite3
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.benchmarks.harness import options, print_table, workbench, workbench_json
from workbench.cli.demo import TARGET


def has_failure(session):
    with (
        contextlib.suppress(sqlite3.Error),
        contextlib.closing(sqlite3.connect(f"file:{session}?mode=ro", uri=True)) as file,
    ):
        return file.execute("SELECT 1 FROM cases WHERE verdict = 'fail'").fetchone()
    return False


def measure(session):
    """Runs the demo, and prints its times and its modes."""
    started = time.perf_counter()
    command = [sys.executable, "-m", "workbench", "demo", session, "--headless"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as demo:
        while not has_failure(session) and demo.poll() is None:
            time.sleep(0.5)
        first = time.perf_counter() - started
    print(f"The first failure came after {first:.0f} s, and the end after {time.perf_counter() - started:.0f} s.\n")
    confirmed = [mode for mode in workbench_json("modes", session) if mode["status"] == "confirmed"]
    with tempfile.TemporaryDirectory() as scratch:
        files = [Path(scratch, f"{mode['id']}.jsonl") for mode in confirmed]
        for mode, file in zip(confirmed, files, strict=True):
            workbench("export", session, "-o", file, "--mode", mode["id"], "--draws", 30)
        flags = [each for name, value in TARGET.items() for each in (f"--{name.replace('_', '-')}", value)]
        workbench("baseline", Path(scratch, "s.db"), *flags, *(each for file in files for each in ("--data", file)))
        verdicts = {case["prompt"]: case["verdict"] for case in workbench_json("cases", Path(scratch, "s.db"))}
        further = [[verdicts[json.loads(line)["prompt"]] for line in file.read_text().splitlines()] for file in files]
    rows = [
        (
            mode["title"],
            *(f"{mode[side]['failed']} of {mode[side]['total']}" for side in ("inside", "outside")),
            f"{each.count('fail')} of {len(each)}",
        )
        for mode, each in zip(confirmed, further, strict=True)
    ]
    print_table(("Mode", "Failed inside", "Failed outside", "Failed in the further check"), rows)


def main():
    parser = options(__doc__)
    parser.add_argument("session", type=Path, nargs="?", help="a new file in which to keep the demo's session")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        measure(args.session or Path(scratch, "demo.db"))


if __name__ == "__main__":
    main()
