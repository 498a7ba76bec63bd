"""The session format, as numbered SQL files. A released file is never edited: a change is a new one."""

from __future__ import annotations

import sqlite3
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sqlite_utils import Database

APPLICATION_ID = 0x57424E43  # "WBNC"
STEPS = sorted(Path(__file__).parent.glob("[0-9][0-9][0-9]_*.sql"))


def version(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


def migrate(connection: sqlite3.Connection) -> None:
    from sqlite_utils import Database, Migrations

    migrations = Migrations("workbench")
    for number, path in enumerate(STEPS, start=1):
        migrations(name=path.stem)(_step(number, path))
    migrations.apply(Database(connection, execute_plugins=False))


def _step(number: int, path: Path) -> Callable[[Database], None]:
    def apply(db: Database) -> None:
        statement = ""
        for line in path.read_text().splitlines(keepends=True):
            statement += line
            if sqlite3.complete_statement(statement):
                db.conn.execute(statement)
                statement = ""
        db.conn.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        db.conn.execute(f"PRAGMA user_version = {number}")

    return apply
