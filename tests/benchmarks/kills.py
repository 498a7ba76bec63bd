"""How many calls are bought twice when runs are killed.

It sends `kill -9` to a baseline, a probe and an experiment at random moments, and checks the file after each.
"""

import tempfile
from pathlib import Path
from random import Random

from tests.benchmarks.harness import options, print_table
from tests.conftest import DIFFERENCE
from tests.server import Server
from tests.worker import crashing


def main():
    parser = options(__doc__)
    parser.add_argument("--kills", type=int, default=18, help="of each command, at most")
    args = parser.parse_args()
    server, rows = Server(), []
    server.latency = 0.01
    with tempfile.TemporaryDirectory() as scratch:
        session, family = Path(scratch, "s.db"), Path(scratch, "difference.toml")
        family.write_text(DIFFERENCE)
        for command in crashing.commands(family, 1_000):
            before = crashing.repeated(server)
            kills = crashing.crash_repeatedly(session, server, command, args.kills, Random(1))
            rows.append((command[0], kills, crashing.repeated(server) - before, kills * crashing.IN_FLIGHT))
        assert not crashing.wrong_replies(session)
    print_table(("Command", "Kills", "Calls repeated", "Calls in flight, at most"), rows)


if __name__ == "__main__":
    main()
