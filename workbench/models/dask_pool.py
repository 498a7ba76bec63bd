"""Runs batches of heavy work: here, or in a pool of Dask workers that the user has started."""

import logging
import operator
import pickle
import threading
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, partial
from typing import Any, TypeVar

from workbench.core.errors import Paused, WorkbenchError

T = TypeVar("T")
R = TypeVar("R")
_CONNECT_SECONDS = 10
_WORKERLESS_SECONDS = 60
_CONNECTING = threading.Lock()


@contextmanager
def _explained(address: str) -> Iterator[None]:
    from concurrent.futures import CancelledError

    from distributed import KilledWorker

    try:
        yield
    except (OSError, CancelledError, KilledWorker, ValueError, ImportError) as error:
        _client.cache_clear()
        raise Paused(
            f"The Dask cluster at {address} failed: {type(error).__name__}: {error}",
            "Check that it is up and that its workers have workbench installed, then run `workbench resume`.",
        ) from None


@cache
def _client(address: str) -> Any:
    from distributed import Client

    logging.getLogger("distributed").setLevel(logging.ERROR)
    return Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)


def require_dask() -> None:
    try:
        import distributed  # noqa: F401
    except ImportError:
        raise WorkbenchError("--cluster needs Dask.", "Install it: pip install 'dask[distributed]'") from None


def batches_of(items: Sequence[T], size: int) -> list[Sequence[T]]:
    return [items[start : start + size] for start in range(0, len(items), size)]


def in_batches(address: str | None, work: Callable[[Sequence[T]], R], items: Sequence[T], size: int) -> Iterator[R]:
    """The results of each batch, in order. Dask gives a dead worker's batches to the others."""
    batches = batches_of(items, size)
    if not address:
        yield from map(work, batches)
        return
    require_dask()
    with _explained(address):
        with _CONNECTING:
            client = _client(address)
        for future in [_submit(client, work, batch) for batch in batches]:
            while not _finishes(future):
                client.wait_for_workers(1, timeout=_WORKERLESS_SECONDS)
            yield future.result()


def _submit(client: Any, work: Callable[[Sequence[T]], R], batch: Sequence[T]) -> Any:
    """The scheduler sees only bytes and the standard library, so only the workers need workbench."""
    import cloudpickle
    from dask.utils import funcname

    task = client.submit(pickle.loads, cloudpickle.dumps(partial(work, batch)), pure=False)
    return client.submit(operator.call, task, key=f"{funcname(work)}-{uuid.uuid4().hex}")


def _finishes(future: Any) -> bool:
    try:
        future.exception(timeout=5)
    except TimeoutError:
        return False
    return True
