"""Calls a library on a reply in another process, which is killed if the reply makes it stall.

Run as a module, this is that process: it answers one JSON line with another.
"""

import atexit
import contextlib
import importlib
import json
import os
import select
import subprocess
import sys
import threading
from collections.abc import Callable
from contextvars import ContextVar
from functools import cache
from typing import Any

_SECONDS = 4.0
_START_SECONDS = 60.0
_MEMORY = 4 * 2**30
_lock = threading.Lock()
is_hurried = ContextVar("is_hurried", default=False)  # set while an event loop waits for the check


class GuardError(Exception):
    pass


class WouldWait(Exception):
    """A hurried check needs the other process, and must be done again off the event loop."""


@cache
def _process() -> subprocess.Popen[bytes]:
    process = subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        bufsize=0,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env={name: value for name, value in os.environ.items() if name.startswith("PYTHON")},
        start_new_session=True,
    )
    atexit.register(process.kill)
    return process


def call(function: Callable[..., Any], *arguments: Any, seconds: float | None = None) -> Any:
    if is_hurried.get():
        raise WouldWait
    with _lock:
        _exchange([function.__module__, "prepare", []], _START_SECONDS)
        return _exchange([function.__module__, function.__name__, arguments], seconds or _SECONDS)


def _exchange(message: list[Any], seconds: float) -> Any:
    process = _process()
    assert process.stdin and process.stdout
    with contextlib.suppress(BrokenPipeError):
        process.stdin.write(json.dumps(message).encode() + b"\n")
    line = process.stdout.readline() if select.select([process.stdout], [], [], seconds)[0] else b""
    if not line:
        process.kill()
        process.wait()
        _process.cache_clear()
        raise GuardError(f"it took over {seconds:g} s or too much memory")
    value, error = json.loads(line)
    if error:
        raise GuardError(error)
    return value


def _serve() -> None:
    import resource

    with contextlib.suppress(ValueError):
        resource.setrlimit(resource.RLIMIT_DATA, (_MEMORY, _MEMORY))
    answers, sys.stdout = sys.stdout, sys.stderr
    for line in sys.stdin:
        module, name, arguments = json.loads(line)
        try:
            answer = [getattr(importlib.import_module(module), name)(*arguments), None]
        except Exception as error:  # noqa: BLE001 - reported to the caller
            answer = [None, f"{type(error).__name__}: {error}"[:200]]
        print(json.dumps(answer), file=answers, flush=True)


if __name__ == "__main__":
    _serve()
