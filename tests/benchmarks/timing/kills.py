"""How many calls are lost when runs are killed.

Needs: the sentence encoder

It sends `kill -9` at random moments to every kind of run, and checks the file after each kill.
"""

import json
import tempfile
from pathlib import Path
from random import Random

from tests.benchmarks.harness import options, print_table, workbench
from tests.conftest import DIFFERENCE
from tests.server import Server, drops_minus, flawless
from tests.worker import crashing
from workbench.core.records import Case
from workbench.runs.ask import AskOne
from workbench.runs.boxes import MapBoxes
from workbench.runs.find_modes import FindModes
from workbench.runs.questions import Questions
from workbench.runs.recheck import Recheck
from workbench.runs.retest import Retest
from workbench.runs.select import Choosing, Select
from workbench.store import modes
from workbench.store.cases import results

_VOTES = 3  # a remedy's vote stores its calls together


def curable(call):
    if "yes-or-no questions" in call.prompt:
        return '{"questions": ["Is it long?"]}'
    return (flawless if "step by step" in call.system else drops_minus)(call)


def other_kinds(folder, server, kills, rng):
    """Gives a row for each kind of run that the app queues, or that makes no call."""
    session, data = folder / "data.db", folder / "data.jsonl"
    pairs = [(rng.randrange(10**6), rng.randrange(10**6)) for _ in range(4_000)]
    data.write_text("".join(json.dumps({"prompt": f"What is {a} - {b}?", "reference": a - b}) + "\n" for a, b in pairs))
    models = *server.flags(), "--concurrency", crashing.IN_FLIGHT
    workbench("baseline", session, *models, "--data", data, "--limit", 400)
    workbench("modes", session, *server.flags("g", "generator"), "--read", 50)
    plans = {
        "select": (lambda store: Select.plan(store, results.cases(store), Choosing(600, True, None, [])), None),
        "ask": (lambda store: AskOne.plan(store, Case(f"What is {rng.randrange(10**9)} + 0?", 0)), None),
        "questions": (lambda store: Questions.plan(store, 400), None),
        "modes": (lambda store: FindModes.plan(store, again=True), 1),
        "retest": (lambda store: Retest.plan(store, modes.every(store)[0], 200), 1),
        "recheck": (Recheck.plan, 0.3),
        "boxes": (MapBoxes.plan, 12),
    }
    for name, (plan, seconds) in plans.items():
        made, lost = crashing.crash_a_queued_run(session, server, plan, kills, rng, seconds)
        yield name, made, lost, 0 if seconds else made * crashing.IN_FLIGHT


def main():
    parser = options(__doc__)
    parser.add_argument("--kills", type=int, default=4, help="of each run, at most")
    args = parser.parse_args()
    server, rows, rng = Server(curable), [], Random(1)
    server.latency = 0.02
    with tempfile.TemporaryDirectory() as scratch:
        first, family = Path(scratch, "s.db"), Path(scratch, "difference.toml")
        family.write_text(DIFFERENCE)
        later = [["signs", "--mode", 1, "--budget", 300], ["remedy", "--mode", 1, "--budget", 300]]
        apart = [
            ["replay", first, "--budget", 300],
            ["assess", "--family", family, "--probes", 200],
            ["diagnose", "--family", family, "--budget", 600],
        ]
        for command in (*crashing.commands(family, 300), *later, *apart):
            session = first.with_stem(command[0]) if command in apart else first
            before = len(server.calls) - (crashing.require_sound(session) if session.exists() else 0)
            each = _VOTES if command[0] in ("remedy", "diagnose") else 1
            kills = crashing.crash_repeatedly(session, server, command, args.kills, rng, each)
            lost = len(server.calls) - crashing.require_sound(session) - before
            rows.append((command[0], kills, lost, kills * crashing.IN_FLIGHT))
        rows.append(("import", crashing.crash_an_import(first.with_stem("log"), 20_000, args.kills, rng), 0, 0))
        rows += other_kinds(Path(scratch), server, args.kills, rng)
    print_table(("Run", "Kills", "Calls lost", "Cases in flight, at most"), rows)


if __name__ == "__main__":
    main()
