"""Connects to a session's file, in the way that the user's rights allow."""

import os
import sqlite3
from pathlib import Path

Stamp = tuple[object, ...]


def connect(path: Path, query: str) -> sqlite3.Connection:
    uri = f"{path.resolve().as_uri()}?{query}"
    return sqlite3.connect(uri, uri=True, timeout=30, isolation_level=None, check_same_thread=False)


def may_write(path: Path) -> bool:
    return all(os.access(each, os.W_OK) and each.stat().st_mode & 0o222 for each in (path, path.resolve().parent))


def companions(path: Path, *kinds: str) -> list[Path]:
    """The files that SQLite keeps beside a session, such as its `wal`."""
    real = path.resolve()
    return [real.with_name(f"{real.name}-{kind}") for kind in kinds]


def for_reading(path: Path) -> tuple[sqlite3.Connection, Stamp | None]:
    """A connection that makes no file beside the session, which its owner could then not write.

    While nobody writes, that takes SQLite's `immutable`, which uses no lock and notices no change. It then comes with a
    stamp, and what it reads is true only for as long as the file has that stamp.
    """
    found = stamp(path)
    return (connect(path, "immutable=1"), found) if found else (connect(path, "mode=ro"), None)


def stamp(path: Path) -> Stamp | None:
    """What any write changes. None while a writer's log lies beside the file."""
    if any(each.exists() for each in companions(path, "wal", "journal")):
        return None
    found = path.stat()
    return found.st_ino, found.st_size, found.st_mtime_ns
