"""Paths with dots into nested rows, such as `result.choices.0.text`."""

import difflib
from collections.abc import Iterator, Sequence
from typing import Any

from workbench.core.errors import WorkbenchError
from workbench.core.text import canonical
from workbench.logs.values import cells

_DEEPEST = 5
_WIDEST = 40  # keys; an object with more is a table of data, and not a record with fields


def value_at(row: Any, path: str) -> Any:
    """What the row holds at the path, or None. A key may itself hold dots, and a cell may hold JSON."""
    if isinstance(row, dict) and (path in row or "." not in path):
        return row.get(path)
    steps = path.split(".")
    if isinstance(row, list):
        inner = row[int(steps[0])] if steps[0].isdecimal() and int(steps[0]) < len(row) else None
        return value_at(_opened(inner), ".".join(steps[1:])) if steps[1:] else inner
    for count in range(len(steps) - 1, 0, -1) if isinstance(row, dict) else ():
        if (key := ".".join(steps[:count])) in row:
            return value_at(_opened(row[key]), ".".join(steps[count:]))
    return None


def _opened(value: Any) -> Any:
    return cells.structure(value.strip()) if isinstance(value, str) else value


def within(value: Any, path: str, depth: int = 1) -> Iterator[str]:
    """The paths inside a value that lies at this path: its keys, and those of a list's only object."""
    if depth >= _DEEPEST:
        return
    if isinstance(value, list) and len(value) == 1 and isinstance(value[0], dict):
        yield from within(value[0], f"{path}.0", depth + 1)
    elif isinstance(value, dict) and len(value) <= _WIDEST:
        for key, inner in value.items():
            yield f"{path}.{key}"
            yield from within(inner, f"{path}.{key}", depth + 1)


def overlap(first: str, second: str) -> bool:
    return holds(first, second) or holds(second, first)


def holds(outer: str, inner: str) -> bool:
    """Whether one path is the other, or leads to it."""
    return inner == outer or inner.startswith(f"{outer}.")


def find(name: str, known: Sequence[str], rows: Sequence[Any], where: object) -> str:
    """The path that the user means by a name, whatever its case and spacing."""
    if name in known:
        return name
    if alike := next((each for each in known if canonical(each) == canonical(name)), None):
        return alike
    if any(value_at(row, name) is not None for row in rows):
        return name
    raise missing(name, known, where)


def missing(name: str, known: Sequence[str], where: object) -> WorkbenchError:
    ends = [each for each in known if canonical(each).endswith(canonical(name))]
    near = list(dict.fromkeys([*ends[:3], *difflib.get_close_matches(name, known[:2_000], n=3)]))
    guess = f"Did you mean {' or '.join(near)}? " if near else ""
    return WorkbenchError(f"{where} has no column {name!r}.", f"{guess}Its columns are {', '.join(known[:50])}.")
