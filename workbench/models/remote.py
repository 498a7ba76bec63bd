"""A local model that runs on the workers of a Dask cluster."""

from __future__ import annotations

import asyncio
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from workbench.core.asking import Request
from workbench.core.records import Reply
from workbench.core.settings import ModelSettings
from workbench.models import cluster

_BATCH = 16
_GATHERING = 0.05  # seconds for which a call waits for others to share its batch
_ONE_AT_A_TIME = threading.Lock()  # a worker may have several threads, but one batch already uses all its cores
_Waiting = list[tuple[Request, asyncio.Future[Reply]]]


def generate(settings: ModelSettings, seed: int, requests: Sequence[Request]) -> list[Reply]:
    """Runs on a worker, which keeps the weights loaded between batches."""
    from workbench.models.engine import Engine

    replies: dict[int, Reply] = {}
    with _ONE_AT_A_TIME:
        engine = Engine(settings, seed)
        while left := {number: request for number, request in enumerate(requests) if number not in replies}:
            replies |= engine.step(left)
    return [replies[number] for number in range(len(requests))]


class ClusterModel:
    def __init__(self, settings: ModelSettings, seed: int, address: str) -> None:
        self._send = partial(cluster.in_batches, address, partial(generate, settings, seed), size=_BATCH)
        self._threads = ThreadPoolExecutor(256, thread_name_prefix="cluster")
        self._waiting: _Waiting = []
        self._batches: set[asyncio.Task[None]] = set()

    async def complete(self, request: Request) -> Reply:
        if len(self._waiting) % _BATCH == 0:
            self._waiting = []
            task = asyncio.create_task(self._answer(self._waiting))
            self._batches.add(task)
            task.add_done_callback(self._batches.discard)
        reply: asyncio.Future[Reply] = asyncio.get_running_loop().create_future()
        self._waiting.append((request, reply))
        return await reply

    async def _answer(self, batch: _Waiting) -> None:
        await asyncio.sleep(_GATHERING)
        if batch is self._waiting:
            self._waiting = []
        sent = self._send([request for request, _ in batch])
        try:
            replies = await asyncio.get_running_loop().run_in_executor(self._threads, next, sent)
        except Exception as error:  # noqa: BLE001 - raised in every caller
            for _, future in batch:
                future.set_exception(error)
        else:
            for (_, future), reply in zip(batch, replies, strict=True):
                future.set_result(reply)

    async def close(self) -> None:
        await asyncio.gather(*self._batches, return_exceptions=True)
        self._threads.shutdown()
