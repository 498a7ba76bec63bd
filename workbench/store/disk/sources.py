"""The files that a session was made from. It is as private as they are, and no command overwrites one."""

import contextlib
import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from workbench.core.errors import WorkbenchError
from workbench.core.machine import home, permissions
from workbench.store import kept
from workbench.store.disk import connections
from workbench.store.file import Store

_MOST = 2_000  # files that this machine remembers


def add(store: Store, files: Iterable[Path]) -> None:
    """Records the files, and makes the session as private as they are. Call it before storing anything of theirs."""
    session = store.path.resolve()
    if not (added := [path for each in files if (path := each.resolve()) != session]):
        return
    try:
        for each in (session, *connections.companions(session, "wal", "shm")):
            with contextlib.suppress(FileNotFoundError):
                permissions.restrict(each, added)
    except OSError:
        cause = f"{store.path} can be read by people who cannot read its input, and only its owner can change that."
        raise WorkbenchError(cause, "Use a session of your own.") from None
    known = [*kept.INPUT_FILES.get(store), *(os.path.relpath(each, session.parent) for each in added)]
    kept.INPUT_FILES.put(store, list(dict.fromkeys(known)))
    remembered = home.read("sources", {}) | {str(each): str(session) for each in added}
    home.write("sources", dict(list(remembered.items())[-_MOST:]))


def session_made_from(path: Path, stores: Sequence[Store] = ()) -> Path | None:
    """One of these sessions, or any other on this machine, that the file went into."""
    for store in stores:
        if _was_made_from(store, path):
            return store.path
    for source, session in home.read("sources", {}).items():
        with contextlib.suppress(OSError, ValueError, WorkbenchError):
            if path.samefile(source):
                with Store.open(Path(str(session)), read_only=True) as other:
                    return other.path if _was_made_from(other, path) else None
    return None


def _was_made_from(store: Store, path: Path) -> bool:
    listed = (store.path.resolve().parent / each for each in kept.INPUT_FILES.get(store))
    return any(os.path.exists(each) and path.samefile(each) for each in listed)  # noqa: PTH110 - it never raises
