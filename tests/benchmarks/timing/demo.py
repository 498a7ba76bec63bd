"""How long the demo takes, and whether its modes and remedies hold on further cases.

Needs: SmolLM2-360M-Instruct

Each confirmed mode gets 50 new draws, asked in sessions of their own without a remedy and with each that works.
Download the model before timing.
"""

import contextlib
import sqlite3
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.benchmarks.harness import options, print_table, workbench, workbench_json
from workbench.session import setup
from workbench.store import remedies, settings
from workbench.store.file import Store


def has_failure(session):
    with (
        contextlib.suppress(sqlite3.Error),
        contextlib.closing(sqlite3.connect(f"file:{session}?mode=ro", uri=True)) as file,
    ):
        return file.execute("SELECT 1 FROM cases WHERE verdict = 'fail'").fetchone()
    return False


def time_demo(session):
    started = time.perf_counter()
    command = [sys.executable, "-m", "workbench", "demo", session, "--headless"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as demo:
        while not has_failure(session) and demo.poll() is None:
            time.sleep(0.5)
        first = time.perf_counter() - started
    print(f"The first failure came after {first:.0f} s, and the end after {time.perf_counter() - started:.0f} s.\n")


def failures(target, data):
    """How many of the cases are not passed, in a session of their own."""
    session = data.with_suffix(f".{target.key}.db")
    with setup.prepare(session, setup.Changes({"target": target.dump()})):
        pass
    workbench("baseline", session, "--data", data)
    verdicts = [case["verdict"] for case in workbench_json("cases", session)]
    return f"{len(verdicts) - verdicts.count('pass')} of {len(verdicts)}"


def check_further(session, scratch):
    with Store.open(session, read_only=True) as store:
        target = settings.model(store)
        every = {remedy.id: remedy for remedy in remedies.every(store)}
    rows = []
    for mode in workbench_json("modes", session):
        if mode["status"] == "confirmed":
            data = scratch / f"{mode['id']}.jsonl"
            workbench("export", session, "-o", data, "--mode", mode["id"], "--draws", 50)
            rates = (f"{mode[side]['failed']} of {mode[side]['total']}" for side in ("inside", "outside"))
            found = mode["title"], *rates, failures(target, data)
            tried = [each for each in every.values() if mode["id"] in each.modes]
            working = [each for each in tried if each.works]
            for remedy in working:  # all these cases are inside, so a route is its change
                varied = every[remedy.route_of or remedy.id].change.applied(target)
                rows.append((*found, remedy.change.words, remedy.outcome, failures(varied, data)))
            if not working:
                rows.append((*found, "none works" if tried else "not sought", "", ""))
    print_table(("Mode", "Inside", "Outside", "Further", "Remedy", "Outcome", "Further, with it"), rows)


def main():
    parser = options(__doc__)
    parser.add_argument("session", type=Path, nargs="?", help="where to keep the demo's session, or one to check")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        session = args.session or Path(scratch, "demo.db")
        if not session.exists():
            time_demo(session)
        check_further(session, Path(scratch))


if __name__ == "__main__":
    main()
