"""What an HTTP protocol for models is."""

import json
import math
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
    joined: Callable[[Sequence[Body]], Body]  # the answer that a stream's events make; it raises if they break off
    streaming: Body  # what a request adds to be streamed


def with_calls(text: str, calls: Sequence[tuple[str, Any]]) -> str:
    """A reply's text: its tool calls if it makes any."""
    return json.dumps([{"name": n, "arguments": each} for n, each in calls], ensure_ascii=False) if calls else text


def finish_reason(written: object) -> str:
    if (reason := ending(written)) == "rejected":
        raise ValueError("a proxy reported the model's error as its reply")
    return reason


def billed(usage: Any) -> float | None:
    """What the server says that a call cost. With the user's own provider key, a router gives that charge apart."""
    match usage:
        case {
            "cost": int(own) | float(own),
            "cost_details": {"upstream_inference_cost": int(apart) | float(apart)},
        } if 0 <= own < math.inf and 0 < apart < math.inf and (usage.get("is_byok") or apart > own):
            return float(own + apart)
        case {"cost": int(own) | float(own)} if 0 <= own < math.inf:
            return float(own)
    return None


def last_of(events: Sequence[Body], name: str) -> Any:
    """What ends a stream. Without it the reply is not whole, however it reads."""
    if not (found := [each[name] for each in events if each.get(name)]):
        raise ValueError("the stream broke off")
    return found[-1]


def count(usage: Any, *path: str) -> int:
    """The count of tokens at this path of a usage object. A server may leave out any part of it."""
    for name in path:
        usage = usage.get(name) if isinstance(usage, dict) else None
    return max(0, int(usage or 0))
