"""Files that the user asks for. One appears whole or not at all, and never in the place of a session."""

import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from workbench.core.errors import WorkbenchError

_SQLITE = b"SQLite format 3\0"


def is_database(path: Path) -> bool:
    with path.open("rb") as existing:
        return existing.read(len(_SQLITE)) == _SQLITE


def checked(path: Path, suffixes: Collection[str]) -> str:
    """The suffix that picks the file's format."""
    if (suffix := path.suffix.lower()) not in suffixes:
        raise WorkbenchError(
            f"Cannot tell what to write from the name {path.name}.", f"End it in {', '.join(suffixes)}."
        )
    if not path.resolve().parent.is_dir() or path.is_dir():
        raise WorkbenchError(f"Cannot write {path}: it is a folder, or its folder does not exist.", "Check the path.")
    if path.is_file() and is_database(path):
        raise WorkbenchError(f"{path} is a session, and is never overwritten.", "Give another path.")
    return suffix


def beside(path: Path, part: str, suffixes: Collection[str]) -> Path:
    """The checked path of a second file, as `cases.test.jsonl` is beside `cases.jsonl`."""
    checked(other := path.with_suffix(f".{part}{path.suffix}"), suffixes)
    return other


@contextmanager
def draft_of(path: Path) -> Iterator[Path]:
    draft = path.with_name(f".{path.name}.new{os.getpid()}")
    try:
        yield draft
        draft.replace(path)
    except OSError as error:
        cause = f"Cannot write {path}: {error.strerror or error}."
        raise WorkbenchError(cause, "Nothing was changed. Check the free space and your permissions.") from None
    finally:
        for each in (draft, draft.with_name(f"{draft.name}-journal")):
            with suppress(OSError):
                each.unlink()
