"""What an HTTP protocol for models is."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from workbench.core.asking import Request
from workbench.core.endings import ending
from workbench.core.records import Reply
from workbench.core.settings import ModelSettings

Body = dict[str, Any]


@dataclass(frozen=True)
class Protocol:
    name: str
    path: str
    body: Callable[[ModelSettings, Request], Body]  # a value of None is not sent
    reply: Callable[[Body], Reply]


def with_calls(text: str, calls: Sequence[tuple[str, Any]]) -> str:
    """A reply's text: its tool calls if it makes any."""
    return json.dumps([{"name": n, "arguments": each} for n, each in calls], ensure_ascii=False) if calls else text


def finish_reason(written: object) -> str:
    if (reason := ending(written)) == "rejected":
        raise ValueError("a proxy reported the model's error as its reply")
    return reason


def count(usage: Any, *path: str) -> int:
    """The count of tokens at this path of a usage object. A server may leave out any part of it."""
    for name in path:
        usage = usage.get(name) if isinstance(usage, dict) else None
    return max(0, int(usage or 0))
