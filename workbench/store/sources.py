"""The files that a session was made from. It is as private as they are, and no command overwrites one."""

import contextlib
import os
import shlex
from collections.abc import Iterable, Sequence
from itertools import islice, pairwise
from pathlib import Path

from workbench.core import home, permissions
from workbench.core.errors import WorkbenchError
from workbench.store import connections, runs, settings
from workbench.store.file import Store

_OUTPUTS = "-o", "--output", "--save-mapping"
_MOST = 2_000  # of a folder's files, and of those that this machine remembers


def named_in(words: Sequence[str], folder: Path = Path()) -> list[Path]:
    """The files that a command reads, going by its arguments."""
    found: list[Path] = []
    for before, word in pairwise(["", *words]):
        flag, _, value = word.partition("=") if word.startswith("--") else (before, "", word)
        for name in () if flag in _OUTPUTS else {value, value.partition("@")[2]} - {""}:
            with contextlib.suppress(OSError, ValueError, RuntimeError):
                path = folder / Path(name).expanduser()
                inside = islice(path.rglob("*"), _MOST) if flag == "--knowledge" and path.is_dir() else ()
                found += [path] if path.is_file() else [each for each in inside if each.is_file()]
    return found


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
    known = [*settings.get(store, "sources", []), *(os.path.relpath(each, session.parent) for each in added)]
    settings.put(store, "sources", list(dict.fromkeys(known)))
    remembered = home.read("sources", {}) | {str(each): str(session) for each in added}
    home.write("sources", dict(list(remembered.items())[-_MOST:]))


def _of(store: Store) -> list[Path]:
    """The session's sources. Formats 1 and 2 kept no list, so their imports and commands are read too."""
    folder = store.path.resolve().parent
    specs = [run.spec for run in runs.every(store) if run.kind == "import"]
    names = [*settings.get(store, "sources", []), *(spec.get(each) for spec in specs for each in ("file", "scores"))]
    typed: list[Path] = []
    for command in settings.get(store, "commands", []):
        with contextlib.suppress(ValueError):
            typed += [path for each in (folder, Path()) for path in named_in(shlex.split(command), each)]
    return [*(folder / each for each in names if each), *typed]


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
    return any(os.path.exists(each) and path.samefile(each) for each in _of(store))  # noqa: PTH110 - it never raises
