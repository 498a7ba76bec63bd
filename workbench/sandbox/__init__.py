"""Runs untrusted Python in a subprocess with no files, no network, and limits on time and memory."""

from __future__ import annotations

import atexit
import datetime
from collections.abc import Mapping
from functools import cache
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pydantic_monty import Monty

SECONDS = 5.0
MEMORY = 256 * 2**20
SUBSET = (
    "It runs a subset of Python with math, datetime, re, decimal, statistics, itertools, collections, json and random. "
    "It has no files, network, fractions, heapq, string, calendar, operator, `yield` or `del`."
)
# A fixed clock and seed give the same code the same value on every run.
_NOW = datetime.datetime(2025, 1, 1)


class SandboxError(Exception):
    def __init__(self, kind: str, message: str) -> None:
        super().__init__(f"{kind}: {message}" if message else kind)
        self.kind = kind


@cache
def _pool() -> Monty:
    from pydantic_monty import Monty

    pool = Monty(max_processes=4, execution_clock="cpu", request_timeout=60).__enter__()
    atexit.register(pool.__exit__, None, None, None)
    return pool


def run(
    code: str, inputs: Mapping[str, Any] | None = None, seconds: float = SECONDS, printed: list[str] | None = None
) -> Any:
    """The value of the code's last expression. What it prints is added to `printed`."""
    from pydantic_monty import CollectString, MontyError

    output = CollectString(max_bytes=2**20)
    try:
        with _pool().checkout(
            limits={"max_feed_duration_secs": seconds, "max_memory": MEMORY},
            os_policy={"sleep": "zero", "datetime": _NOW, "random_start": {"seed": 0}},
        ) as session:
            return session.feed_run(code, inputs=dict(inputs or {}), print_callback=output)
    except MontyError as error:
        cause = error.exception()
        if isinstance(cause, TimeoutError):
            raise SandboxError("TimeoutError", f"the code ran for over {seconds:g} s") from None
        raise SandboxError(type(cause).__name__, str(cause)[:500]) from None
    finally:
        if printed is not None:
            printed.append(output.output)
