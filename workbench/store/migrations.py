"""The session format, as numbered SQL files. A released file is never edited: a change is a new one."""

import sqlite3
from pathlib import Path

APPLICATION_ID = 0x57424E43  # "WBNC"
STEPS = sorted(Path(__file__).parent.glob("[0-9][0-9][0-9]_*.sql"))


def version(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


def migrate(connection: sqlite3.Connection) -> None:
    """Takes the steps that the session lacks, all of them or none."""
    steps = "\n".join(path.read_text() for path in STEPS[version(connection) :])
    stamp = f"PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {len(STEPS)};"
    with connection:
        connection.executescript(f"BEGIN IMMEDIATE;\n{steps}\n{stamp}")
