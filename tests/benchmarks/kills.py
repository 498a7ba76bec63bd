"""Kills a baseline, a probe and an experiment at many random moments, checking the file after each.

python -m tests.benchmarks.kills
"""

import tempfile
from pathlib import Path
from random import Random

from tests.benchmarks.harness import print_table
from tests.conftest import DIFFERENCE
from tests.server import Server
from tests.worker import crashing


def main():
    server, rows = Server(), []
    server.latency = 0.01
    with tempfile.TemporaryDirectory() as scratch:
        session, family = Path(scratch, "s.db"), Path(scratch, "difference.toml")
        family.write_text(DIFFERENCE)
        for command in crashing.commands(family, 1_000):
            before = crashing.repeated(server)
            kills = crashing.crash_repeatedly(session, server, command, 18, Random(1))
            rows.append((command[0], kills, crashing.repeated(server) - before, kills * crashing.IN_FLIGHT))
        assert not crashing.wrong_replies(session)
    print_table(("Command", "Kills", "Calls repeated", "Calls in flight, at most"), rows)


if __name__ == "__main__":
    main()
