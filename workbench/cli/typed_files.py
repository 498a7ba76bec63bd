"""Finds the files that a typed command reads."""

import contextlib
from collections.abc import Sequence
from itertools import islice, pairwise
from pathlib import Path

_OUTPUTS = "-o", "--output", "--save-mapping"
_MOST = 2_000  # of a folder's files


def named_in(words: Sequence[str]) -> list[Path]:
    """The files that a command reads, going by its arguments."""
    found: list[Path] = []
    for before, word in pairwise(["", *words]):
        flag, _, value = word.partition("=") if word.startswith("--") else (before, "", word)
        for name in () if flag in _OUTPUTS else {value, value.partition("@")[2]} - {""}:
            with contextlib.suppress(OSError, ValueError, RuntimeError):
                path = Path(name).expanduser()
                inside = islice(path.rglob("*"), _MOST) if flag == "--knowledge" and path.is_dir() else ()
                found += [path] if path.is_file() else [each for each in inside if each.is_file()]
    return found
