"""Kills runs at random moments. The tests do it a few times, and a benchmark many."""

import contextlib
import sqlite3
import subprocess
import sys
import time
from collections import Counter
from types import SimpleNamespace

from tests.server import drops_minus

IN_FLIGHT = 4


def commands(family, size):
    return [
        ["baseline", "--family", family, "--limit", size],
        ["probe", "--budget", size],
        ["hypothesis", "Negatives fail", "--in", "difference", "--rule", "a < b", "--budget", size],
    ]


def start(session, server, command):
    arguments = [command[0], session, *command[1:], *server.flags(), "--concurrency", IN_FLIGHT]
    return subprocess.Popen(
        [sys.executable, "-m", "workbench", *map(str, arguments)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )


def require_sound(session):
    """Gives the number of replies that the file holds."""
    with contextlib.closing(sqlite3.connect(session)) as file:
        assert file.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        assert not file.execute("PRAGMA foreign_key_check").fetchall()
        counts = {
            file.execute(f"SELECT count(*) FROM {rows}").fetchone()[0]
            for rows in ("replies", "verdicts", "results", "cases WHERE verdict IS NOT NULL")
        }
    assert len(counts) == 1
    return counts.pop()


def crash_repeatedly(session, server, command, kills, rng):
    """Kills the command, and then each resumption of it, and lets the last one finish. Gives the kills that it made.

    Every other kill comes straight after the first call, and the rest after more calls and a wait.
    """
    made = 0
    for at in range(kills):
        lost = len(server.calls) - require_sound(session) if session.exists() else 0
        wanted = len(server.calls) + (1 if at % 2 else rng.randint(1, 2 * command[-1] // kills))
        with start(session, server, ["resume"] if at else command) as process:
            while len(server.calls) < wanted and process.poll() is None:
                time.sleep(0.001)
            time.sleep(rng.random() * 0.03)
            made += process.poll() is None
            process.kill()
        time.sleep(0.05)
        assert len(server.calls) - require_sound(session) - lost <= IN_FLIGHT
    assert start(session, server, ["resume"]).wait() == 0
    calls = len(server.calls)
    assert start(session, server, ["resume"]).wait() == 0 and len(server.calls) == calls
    return made


def repeated(server):
    return sum(count - 1 for count in Counter(call.prompt for call in server.calls).values())


def wrong_replies(session):
    with contextlib.closing(sqlite3.connect(session)) as file:
        rows = file.execute("SELECT prompt, response FROM results").fetchall()
    return [row for row in rows if row[1] != drops_minus(SimpleNamespace(prompt=row[0]))]
