"""The check that a session is whole, made before anything is written to it."""

import sqlite3
from contextlib import closing
from pathlib import Path

from workbench.store import migrations, tables

_MOST_FINDINGS = 10_000
_checked: set[tuple[int, int, int]] = set()  # files as they stood when they passed, as a command opens one many times


def _tables(connection: sqlite3.Connection) -> set[str]:
    """The session's own tables. sqlite-utils keeps one more, in the files that it has migrated."""
    return {name for name in tables.database(connection).table_names() if not name.startswith("_")}


def require(connection: sqlite3.Connection, path: Path) -> None:
    """Raises SQLite's own kind of error if a page is damaged or a table is missing."""
    stat = path.stat()
    if (state := (stat.st_ino, stat.st_size, stat.st_mtime_ns)) in _checked:
        return
    for (found,) in connection.execute(f"PRAGMA quick_check({_MOST_FINDINGS})").fetchall():
        # SQLite 3.40 sees a NULL in every row of a WITHOUT ROWID table whose key lists its columns in another order.
        if found != "ok" and not found.startswith("NULL value in"):
            raise sqlite3.DatabaseError(f"its integrity check says {found.splitlines()[-1]!r}")
    with closing(sqlite3.connect(":memory:")) as whole:
        migrations.migrate(whole, path, last=migrations.version(connection))
        if missing := _tables(whole) - _tables(connection):
            raise sqlite3.DatabaseError(f"no such table: {min(missing)}")
    _checked.add(state)
