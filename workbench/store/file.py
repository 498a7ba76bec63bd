"""Opens, creates and writes a session file."""

from __future__ import annotations

import contextlib
import fcntl
import json
import os
import re
import sqlite3
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any, Self, TypeVar

from workbench.core.errors import Paused, WorkbenchError
from workbench.core.machine import permissions
from workbench.core.text import storable
from workbench.store import migrations
from workbench.store.disk import connections, locks, soundness

T = TypeVar("T")
Parameters = Sequence[Any] | Mapping[str, Any]
NETWORK_NOTE = (
    "This session may be on a network file system, so it uses a slower journal. Open it from one machine at a time, "
    "or keep it on a local disk."
)

_encode = json.JSONEncoder(ensure_ascii=False, default=str).encode


def to_json(value: Any) -> str:
    return storable(_encode(value))


def _storable_row(row: Iterable[Any]) -> list[Any]:
    return [storable(each) if isinstance(each, str) and not each.isascii() else each for each in row]


def explain(error: sqlite3.Error | OSError, path: Path) -> WorkbenchError:
    name = getattr(error, "sqlite_errorname", "") or ""
    if name.startswith(("SQLITE_FULL", "SQLITE_IOERR")) or getattr(error, "errno", 0) in (28, 122):
        return Paused(
            f"Cannot write to {path}: the disk is full or failing ({error}).",
            "What was stored is safe. Free some space, then run `workbench resume`.",
        )
    if name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")) or re.search("no such|not decode|integrity", str(error)):
        return WorkbenchError(
            f"{path} is damaged: {error}.",
            f"Keep a copy of it, then salvage it with `sqlite3 {path} .recover | sqlite3 saved.db`.",
        )
    if name.startswith("SQLITE_BUSY"):
        return WorkbenchError(f"{path} is locked by another program.", "Close that program and try again.")
    return WorkbenchError(f"Cannot use {path}: {error}.", "Check that you may write to it and to its folder.")


def _set_up(connection: sqlite3.Connection) -> None:
    connection.row_factory = sqlite3.Row
    for setting in ("trusted_schema = OFF", "foreign_keys = ON", "synchronous = NORMAL", "cache_size = -16000"):
        connection.execute(f"PRAGMA {setting}")


class Store:
    """One connection to a session. Opening it changes nothing in the file.

    A session of an older format is read through a migrated copy in memory, until a write migrates the file itself.
    """

    def __init__(self, path: Path, connection: sqlite3.Connection, read_only: bool, in_memory: bool = False) -> None:
        self.path, self.connection, self.read_only, self.in_memory = path, connection, read_only, in_memory
        self._lock: int | None = None
        self._in_use = threading.Lock()  # to close a connection under another thread's query ends the process
        self._older_file: sqlite3.Connection | None = None
        self._stamp: connections.Stamp | None = None  # set while it reads the file with no lock
        self._reconnections = 0
        _set_up(connection)

    @classmethod
    def open(cls, path: Path, read_only: bool = False) -> Store:
        if not path.is_file():
            raise WorkbenchError(f"There is no session at {path}.", "Check the path, or start one with `baseline`.")
        foreign = WorkbenchError(f"{path} is not a workbench session.", "Give a session's .db file, or a new path.")
        writable = connections.may_write(path)
        try:
            made, stamp = (connections.connect(path, "mode=rw"), None) if writable else connections.for_reading(path)
            store = cls(path, made, read_only or not writable)
            store._stamp = stamp
            version = migrations.version(store.connection)
        except sqlite3.Error as error:
            raise (
                foreign if getattr(error, "sqlite_errorname", "") == "SQLITE_NOTADB" else explain(error, path)
            ) from None
        if store.value("PRAGMA application_id") != migrations.APPLICATION_ID:
            store.close()
            raise foreign
        if version > len(migrations.STEPS):
            store.close()
            raise WorkbenchError(f"{path} was written by a newer release (format {version}).", "Upgrade workbench.")
        if version < len(migrations.STEPS):
            copy = store.in_memory_copy().connection
            store._older_file, store.connection, store._stamp = store.connection, copy, None
            store._migrate(store.connection)
        return store

    @property
    def awaits_migration(self) -> bool:
        """Whether it is read through a migrated copy, so that the first write would change the file's format."""
        return self._older_file is not None

    def _migrate(self, connection: sqlite3.Connection) -> None:
        try:
            migrations.migrate(connection, self.path)
        except sqlite3.Error as error:
            raise explain(error, self.path) from None

    def _follow_migration(self) -> None:
        """Drops the copy in memory once the file has the current format, whoever migrated it."""
        if self._older_file and migrations.version(self._older_file) == len(migrations.STEPS):
            self.connection, self._older_file = self._older_file, None

    @classmethod
    def create(cls, path: Path, sources: Sequence[Path] = ()) -> Store:
        """Makes a session as private as its sources. It is built under another name, so no crash leaves half of one."""
        if not path.resolve().parent.is_dir():
            raise WorkbenchError(f"The folder {path.parent} does not exist.", "Create it, or check the path.")
        draft = locks.sidecar(path, f"new{os.getpid()}")
        try:
            draft.unlink(missing_ok=True)
            permissions.create(draft, [*sources, path])
            with contextlib.closing(connections.connect(draft, "mode=rw")) as connection:
                connection.execute("PRAGMA synchronous = OFF")
                migrations.migrate(connection, path)
                if not locks.on_network(path):
                    connection.execute("PRAGMA journal_mode = WAL")
            with locks.on_folder(path):
                if not path.exists() or not path.stat().st_size:
                    for stale in ("-wal", "-shm"):
                        path.with_name(path.name + stale).unlink(missing_ok=True)
                    draft.replace(path)
        except (sqlite3.Error, OSError) as error:
            raise explain(error, path) from None
        finally:
            draft.unlink(missing_ok=True)
        return cls.open(path)

    def in_memory_copy(self) -> Store:
        memory = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
        self.guarded(lambda: self.connection.backup(memory))
        return Store(self.path, memory, read_only=False, in_memory=True)

    def scratch(self) -> Store:
        """A copy in memory, for computing results without changing the file. This store is closed."""
        with self:
            return self.in_memory_copy()

    def twin(self) -> Store:
        """Another connection to the same session, for another thread."""
        return self if self.in_memory else Store.open(self.path, self.read_only)

    def rows(self, sql: str, parameters: Parameters = ()) -> list[sqlite3.Row]:
        """All the rows of a query. A half-read cursor would block checkpoints."""
        return self.guarded(lambda: self.connection.execute(sql, parameters).fetchall())

    def records(self, sql: str, parameters: Parameters = ()) -> list[dict[str, Any]]:
        """The rows of a query as dicts, in which a column of a wide row is found more quickly."""
        rows = self.rows(sql, parameters)
        names = rows[0].keys() if rows else []
        return [dict(zip(names, row, strict=True)) for row in rows]

    def guarded(self, run: Callable[[], T]) -> T:
        """Uses the connection while no other thread does, and turns SQLite's errors into ours."""
        try:
            with self._in_use:
                self._follow_migration()
                return self._while_unchanged(run) if self._stamp else run()
        except sqlite3.DatabaseError as error:
            if isinstance(error, sqlite3.IntegrityError | sqlite3.ProgrammingError):
                raise
            raise explain(error, self.path) from None

    def _while_unchanged(self, run: Callable[[], T]) -> T:
        """Runs a query that takes no lock. If the owner has written meanwhile, it connects and runs it again."""
        while self._stamp:
            try:
                found = run()
                if connections.stamp(self.path) == self._stamp:
                    return found
            except sqlite3.DatabaseError:
                if connections.stamp(self.path) == self._stamp:
                    raise
            self.connection.close()
            self.connection, self._stamp = connections.for_reading(self.path)
            self._reconnections += 1
            _set_up(self.connection)
        return run()

    def value(self, sql: str, parameters: Parameters = ()) -> Any:
        rows = self.rows(sql, parameters)
        return rows[0][0] if rows else None

    def column(self, sql: str, parameters: Parameters = ()) -> list[Any]:
        return [row[0] for row in self.rows(sql, parameters)]

    def change(self, sql: str, parameters: Parameters = ()) -> list[sqlite3.Row]:
        if not isinstance(parameters, Mapping):
            parameters = _storable_row(parameters)
        if self.connection.in_transaction:
            return self.rows(sql, parameters)
        with self.writing():
            return self.rows(sql, parameters)

    def change_all(self, sql: str, rows: Sequence[Iterable[Any]]) -> None:
        if rows:
            with self.writing():
                self.guarded(lambda: self.connection.executemany(sql, map(_storable_row, rows)))

    def writing(self) -> AbstractContextManager[None]:
        """One transaction. Writers take turns on a lock, as old SQLite can corrupt a commit beside a checkpoint."""
        return contextlib.nullcontext() if self.connection.in_transaction else self._transaction()

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        with self._turn():
            self.rows("BEGIN IMMEDIATE")
            try:
                yield
                self.rows("COMMIT")
            finally:
                if self.connection.in_transaction:
                    self.connection.rollback()

    @contextmanager
    def _turn(self) -> Iterator[None]:
        if self.read_only:
            raise WorkbenchError(
                f"{self.path} is read-only.", f"Work on a copy: workbench export {self.path} -o copy.db"
            )
        if self.in_memory:
            yield
            return
        first = self._lock is None
        try:
            if first:
                soundness.require(self._older_file or self.connection, self.path)
            self._lock = self._lock or locks.open_lock(self.path, "write")
        except (OSError, sqlite3.Error) as error:
            raise explain(error, self.path) from None
        fcntl.flock(self._lock, fcntl.LOCK_EX)
        try:
            if self._older_file:
                self._migrate(self._older_file)
                self._follow_migration()
            if first and locks.on_network(self.path):
                # A session that was moved here still has its WAL. Only a lone connection can switch it off.
                with contextlib.suppress(sqlite3.OperationalError):
                    self.connection.execute("PRAGMA journal_mode = DELETE").fetchall()
            yield
        finally:
            fcntl.flock(self._lock, fcntl.LOCK_UN)

    @property
    def revision(self) -> tuple[int, int]:
        """A value that differs whenever anyone has changed the session."""
        return self.value("PRAGMA data_version"), self.connection.total_changes + self._reconnections

    def settle(self) -> None:
        """Moves the log into the file, so that a plain copy of the file is whole."""
        with self._turn():
            self.rows("PRAGMA wal_checkpoint(PASSIVE)")

    def copy_to(self, path: Path) -> None:
        """A fault of the new file is an OSError, so that it is not put down to the session."""
        try:
            (self.in_memory_copy() if self._stamp else self).connection.execute("VACUUM INTO ?", [str(path)])
        except sqlite3.Error as error:
            if error.sqlite_errorname.startswith(("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_CANTOPEN")):
                raise OSError(str(error)) from None
            raise explain(error, self.path) from None

    def close(self) -> None:
        if self._lock is not None:
            fcntl.flock(self._lock, fcntl.LOCK_EX)
        with self._in_use:
            for connection in filter(None, (self.connection, self._older_file)):
                connection.close()
        if self._lock is not None:
            os.close(self._lock)
            self._lock = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
