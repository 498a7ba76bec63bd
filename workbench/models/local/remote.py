"""A local model that runs in a Dask pool."""

import asyncio
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from workbench.core.asking import Request
from workbench.core.records import Reply
from workbench.core.settings import ModelSettings
from workbench.models import dask_pool

_BATCH = 16
_GATHERING = 0.05  # seconds for which a call waits for others to share its batch
_ONE_AT_A_TIME = threading.Lock()  # a worker may have several threads, but one batch already uses all its cores


def generate(settings: ModelSettings, seed: int, requests: Sequence[Request]) -> list[Reply]:
    """Runs on a worker, which keeps the weights loaded between batches."""
    from workbench.models.local.engine import Engine

    replies: dict[int, Reply] = {}
    with _ONE_AT_A_TIME:
        engine = Engine(settings, seed)
        while left := {number: request for number, request in enumerate(requests) if number not in replies}:
            replies |= engine.step(left)
    return [replies[number] for number in range(len(requests))]


class ClusterModel:
    def __init__(self, settings: ModelSettings, seed: int, address: str) -> None:
        self._send = partial(dask_pool.in_batches, address, partial(generate, settings, seed), size=_BATCH)
        self._threads = ThreadPoolExecutor(256, thread_name_prefix="dask")
        self._waiting: list[Request] = []
        self._batches: list[asyncio.Task[list[Reply]]] = []  # the last one answers those that are waiting

    async def complete(self, request: Request) -> Reply:
        if (place := len(self._waiting) % _BATCH) == 0:
            self._waiting = []
            self._batches = [each for each in self._batches if not each.done()]
            self._batches.append(asyncio.create_task(self._answer(self._waiting)))
        self._waiting.append(request)
        return (await asyncio.shield(self._batches[-1]))[place]

    async def _answer(self, batch: list[Request]) -> list[Reply]:
        await asyncio.sleep(_GATHERING)
        if batch is self._waiting:
            self._waiting = []
        return await asyncio.get_running_loop().run_in_executor(self._threads, next, self._send(batch))

    async def close(self) -> None:
        await asyncio.gather(*self._batches, return_exceptions=True)
        self._threads.shutdown()
