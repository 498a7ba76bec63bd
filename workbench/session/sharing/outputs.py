"""Files that the user asks for. One appears whole or not at all, never in the place of a session or its source."""

import os
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from workbench.core.errors import WorkbenchError
from workbench.core.machine import permissions
from workbench.store.disk import sources
from workbench.store.file import Store

_SQLITE = b"SQLite format 3\0"


def is_database(path: Path) -> bool:
    with path.open("rb") as existing:
        return existing.read(len(_SQLITE)) == _SQLITE


def checked(path: Path, suffixes: Collection[str], *stores: Store) -> str:
    """The suffix that picks the file's format."""
    if (suffix := path.suffix.lower()) not in suffixes:
        raise WorkbenchError(
            f"Cannot tell what to write from the name {path.name}.", f"End it in {', '.join(suffixes)}."
        )
    if not path.resolve().parent.is_dir() or path.is_dir():
        raise WorkbenchError(f"Cannot write {path}: it is a folder, or its folder does not exist.", "Check the path.")
    if path.is_file() and is_database(path):
        raise WorkbenchError(f"{path} is a session, and is never overwritten.", "Give another path.")
    _require_no_source(path, stores)
    return suffix


def _require_no_source(path: Path, stores: Sequence[Store]) -> None:
    if path.exists() and (session := sources.session_made_from(path, stores)):
        raise WorkbenchError(f"{session} was made from {path}, so that is never overwritten.", "Give another path.")


def beside(path: Path, part: str, suffixes: Collection[str], *stores: Store) -> Path:
    """The checked path of a second file, as `cases.test.jsonl` is beside `cases.jsonl`."""
    checked(other := path.with_suffix(f".{part}{path.suffix}"), suffixes, *stores)
    return other


@contextmanager
def draft_of(path: Path, *stores: Store, inputs: Sequence[Path] = ()) -> Iterator[Path]:
    """An empty file that takes the path once it is whole. It is as private as the sessions and inputs that it shows."""
    _require_no_source(path, stores)
    if any(path.exists() and path.samefile(each) for each in inputs):
        raise WorkbenchError(f"{path} is this command's input, and is never overwritten.", "Give another path.")
    draft = path.with_name(f".{path.name}.new{os.getpid()}")
    try:
        draft.unlink(missing_ok=True)
        permissions.create(draft, [path, *inputs, *(each.path for each in stores)])
        yield draft
        draft.replace(path)
    except OSError as error:
        cause = f"Cannot write {path}: {error.strerror or error}."
        raise WorkbenchError(cause, "Nothing was changed. Check the free space and your permissions.") from None
    finally:
        for each in (draft, draft.with_name(f"{draft.name}-journal")):
            with suppress(OSError):
                each.unlink()
