"""Kills runs at random moments. The tests do it a few times, and a benchmark many."""

import contextlib
import json
import sqlite3
import subprocess
import sys
import time
from collections import Counter
from types import SimpleNamespace

from tests.server import drops_minus
from workbench.store import runs
from workbench.store.file import Store

IN_FLIGHT = 4


def commands(family, size):
    return [
        ["baseline", "--family", family, "--limit", size],
        ["probe", "--budget", size],
        ["hypothesis", "Negatives fail", "--in", "difference", "--rule", "a < b", "--budget", size],
    ]


def start(session, server, command):
    """`replay` names its source before the session that it makes."""
    named = (
        [command[0], command[1], session, *command[2:]]
        if command[0] == "replay"
        else [command[0], session, *command[1:]]
    )
    arguments = [*named, *([*server.flags(), "--concurrency", IN_FLIGHT] if server else [])]
    return subprocess.Popen(
        [sys.executable, "-m", "workbench", *map(str, arguments)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )


def require_sound(session):
    """Gives the number of calls whose replies the file holds. An imported reply counts as one."""
    with contextlib.closing(sqlite3.connect(session)) as file:
        assert file.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        assert not file.execute("PRAGMA foreign_key_check").fetchall()
        first = "replies JOIN cases ON seq = case_seq WHERE variant = '' AND repeat = 0 AND origin != 'aside'"
        for alike in (("replies", "verdicts"), (first, "cases WHERE verdict IS NOT NULL")):
            assert len({file.execute(f"SELECT count(*) FROM {rows}").fetchone() for rows in alike}) == 1
        return int(file.execute("SELECT total(calls) FROM replies").fetchone()[0])


def crash_repeatedly(session, server, command, kills, rng, calls_a_case=1):
    """Kills the command, and then each resumption of it, and lets the last one finish. Gives the kills that it made.

    Every other kill comes straight after the first call, and the rest after more calls and a wait.
    """
    made = 0
    for at in range(kills):
        lost = len(server.calls) - (require_sound(session) if session.exists() else 0)
        wanted = len(server.calls) + (1 if at % 2 else rng.randint(1, command[-1] // kills))
        with start(session, server, ["resume"] if at else command) as process:
            while len(server.calls) < wanted and process.poll() is None:
                time.sleep(0.001)
            time.sleep(rng.random() * 0.03)
            made += process.poll() is None
            process.kill()
        time.sleep(0.05)
        assert len(server.calls) - require_sound(session) - lost <= IN_FLIGHT * calls_a_case
    lost = len(server.calls) - require_sound(session)
    assert start(session, server, ["resume"]).wait() == 0
    assert len(server.calls) - require_sound(session) == lost
    calls = len(server.calls)
    assert start(session, server, ["resume"]).wait() == 0 and len(server.calls) == calls
    return made


def crash_an_import(session, rows, kills, rng):
    """Kills the import of a log of this many rows while it stores them, and then each resumption of it."""
    log, made = session.with_suffix(".jsonl"), 0
    lines = ({"prompt": f"What is {n} - 1?", "reference": n - 1, "response": str(n - 1)} for n in range(rows))
    log.write_text("".join(json.dumps(line) + "\n" for line in lines))
    for at in range(kills):
        before = _stored(session)
        with start(session, None, ["resume"] if at else ["import", log]) as process:
            while _stored(session) == before and process.poll() is None:
                time.sleep(0.01)
            time.sleep(rng.random() * 0.1)
            made += process.poll() is None
            process.kill()
        assert require_sound(session) >= before
    assert start(session, None, ["resume"]).wait() == 0 and require_sound(session) == rows
    return made


def crash_a_queued_run(session, server, plan, kills, rng, seconds=None):
    """Kills the worker on the run that `plan` queues, which is queued again if it ends.

    A kill comes up to `seconds` after the run starts or, without them, just after its first call. Gives the kills that
    it made, and the calls that they lost.
    """

    def progress():
        return _count(session, "events") if seconds else len(server.calls)

    made, before = 0, len(server.calls) - _bought(session)
    for at in range(kills + 1):
        with Store.open(session) as store:
            if not runs.unfinished(store) and at < kills:
                plan(store)
        first, lost = progress(), len(server.calls) - _bought(session)
        with start(session, None, ["resume"]) as process:
            while progress() == first and process.poll() is None:
                time.sleep(0.005)
            if at < kills:
                time.sleep(rng.random() * (seconds or 0.03))
                made += process.poll() is None
                process.kill()
        time.sleep(0.05)
        require_sound(session)
        assert len(server.calls) - _bought(session) - lost <= (IN_FLIGHT if at < kills else 0)
    assert process.returncode == 0 and not _count(session, "runs WHERE state != 'done'")
    return made, len(server.calls) - _bought(session) - before


def _count(session, rows):
    with contextlib.closing(sqlite3.connect(session)) as file:
        return file.execute(f"SELECT count(*) FROM {rows}").fetchone()[0]


def _bought(session):
    return _count(session, "replies") + _count(session, "helper_calls")


def _stored(session):
    return _count(session, "replies") if session.exists() else 0


def repeated(server):
    return sum(count - 1 for count in Counter(call.prompt for call in server.calls).values())


def wrong_replies(session):
    with contextlib.closing(sqlite3.connect(session)) as file:
        rows = file.execute("SELECT prompt, response FROM results").fetchall()
    return [row for row in rows if row[1] != drops_minus(SimpleNamespace(prompt=row[0]))]
