"""The handle on an open session, for code that must not know how a session is stored."""

from __future__ import annotations

from pathlib import Path
from typing import Self

from workbench.core.errors import WorkbenchError
from workbench.core.settings import ModelSettings, Role, RunSettings
from workbench.store import notebook, settings
from workbench.store.disk import locks
from workbench.store.file import Store


class OpenSession:
    """One connection to a session. With no store it is false, and stands for the start screen's lack of one."""

    def __init__(self, store: Store | None = None) -> None:
        self._store, self.opened_at = store, notebook.now()

    @classmethod
    def open(cls, path: Path, read_only: bool = False) -> Self:
        return cls(Store.open(path, read_only))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __bool__(self) -> bool:
        return self._store is not None

    @property
    def store(self) -> Store:
        """What the lower layers take. It is for `app/`, and no face uses it."""
        if not self._store:
            raise WorkbenchError("No session is open.", "Choose one with Enter, or start one with n.")
        return self._store

    @property
    def path(self) -> Path:
        return self.store.path

    @property
    def read_only(self) -> bool:
        return self.store.read_only

    @property
    def writes(self) -> int:
        """A count that grows whenever this connection writes. It costs no query."""
        return self._store.connection.total_changes if self._store else 0

    def has_worker(self) -> bool:
        return locks.has_worker(self.path)

    def revision(self) -> object:
        """A value that differs once anyone has changed the session, or its worker has come or gone."""
        return self._store and (self._store.revision, self.has_worker())

    def model(self, role: Role = "target") -> ModelSettings | None:
        return settings.model(self.store, role)

    def run_settings(self) -> RunSettings:
        return settings.running(self.store)

    def twin(self) -> OpenSession:
        """Another connection to the same session, for another thread."""
        return OpenSession(self._store and self._store.twin())

    def close(self) -> None:
        """Closes the connection, unless it is to a copy in memory, which its twins share."""
        if self._store and not self._store.in_memory:
            self._store.close()


def checked_path(path: Path) -> Path:
    """The path, once it is known to hold a session."""
    Store.open(path, read_only=True).close()
    return path
