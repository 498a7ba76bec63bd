"""Masks private text in what leaves a session."""

import json
import re
import tomllib
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import tomli_w

from workbench.core.errors import WorkbenchError
from workbench.store import rewriting
from workbench.store.file import Store, to_json

MASK = "[redacted]"
Mask = Callable[[str], str]
_OURS = ("id", "check", "finish_reason", "verdict", "score")  # columns of an export that hold no private text
_ID = re.compile(r"[0-9a-f]{16}")


def mask_of(patterns: Sequence[str]) -> Mask | None:
    compiled = []
    for pattern in patterns:
        try:
            compiled.append(re.compile(pattern))
        except re.error as error:
            raise WorkbenchError(f"The pattern {pattern!r} is not valid: {error}.", "Correct it.") from None

    def mask(text: str) -> str:
        # Every pattern sees the original, so that one's mask can neither hide nor split another's match.
        parts, end = [], 0
        for start, stop in sorted(match.span() for each in compiled for match in each.finditer(text) if match[0]):
            parts += [text[end:start], MASK] if start >= end else []
            end = max(end, stop)
        return "".join([*parts, text[end:]])

    return mask if patterns else None


def _masked(value: Any, mask: Mask, numbers: bool) -> Any:
    """A JSON value with its strings masked. With `numbers`, a number whose digits match becomes masked text."""
    if isinstance(value, Mapping):
        return {name: _masked(each, mask, numbers) for name, each in value.items()}
    if isinstance(value, list | tuple):
        return [_masked(each, mask, numbers) for each in value]
    if isinstance(value, str):
        return value if not numbers and _ID.fullmatch(value) else mask(value)
    return hidden if numbers and type(value) in (int, float) and (hidden := mask(str(value))) != str(value) else value


def masked_row(row: Mapping[str, Any], mask: Mask) -> dict[str, Any]:
    masked = {name: value if name in _OURS else _masked(value, mask, True) for name, value in row.items()}
    if "reason" in row and any(masked[name] != row[name] for name in ("response", "reference")):
        masked["reason"] = MASK  # it quotes them in part, which a pattern may not recognise
    return masked


def masked_copy(store: Store, mask: Mask) -> Store:
    """A masked copy in memory. Cases keep their ids, so it can still be compared with other sessions."""
    copy = store.in_memory_copy()
    masks: dict[rewriting.Kind, Mask] = {
        "text": mask,
        "data": lambda text: to_json(_masked(json.loads(text), mask, True)),
        "json": lambda text: to_json(_masked(json.loads(text), mask, False)),
        "toml": lambda text: tomli_w.dumps(_masked(tomllib.loads(text), mask, False)),
    }
    rewriting.rewrite(copy, masks, MASK)
    return copy
