"""How many calls are lost when runs are killed.

It sends `kill -9` at random moments to each command that calls the target, and to an import, and checks the file after
each kill.
"""

import tempfile
from pathlib import Path
from random import Random

from tests.benchmarks.harness import options, print_table
from tests.conftest import DIFFERENCE
from tests.server import Server, drops_minus, flawless
from tests.worker import crashing

_VOTES = 3  # a remedy's vote stores its calls together


def curable(call):
    return (flawless if "step by step" in call.system else drops_minus)(call)


def main():
    parser = options(__doc__)
    parser.add_argument("--kills", type=int, default=6, help="of each command, at most")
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
    print_table(("Command", "Kills", "Calls lost", "Cases in flight, at most"), rows)


if __name__ == "__main__":
    main()
