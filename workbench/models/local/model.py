"""A model that runs on this machine, behind the same interface as a hosted one."""

import asyncio
import itertools
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING

from workbench.core.asking import Request
from workbench.core.errors import WorkbenchError
from workbench.core.records import Reply
from workbench.core.settings import ModelSettings
from workbench.models.local.loading import Loaded, is_out_of_memory, load, prompt_ids

if TYPE_CHECKING:
    from workbench.models.local.engine import Engine

__all__ = ["Loaded", "LocalModel", "load", "prompt_ids"]

# One step already uses every core, and variants share their weights, so all local models take turns on one thread.
_THREAD = ThreadPoolExecutor(1, thread_name_prefix="local-model")


class LocalModel:
    """Batches the calls that are in flight. The model is loaded by the first of them, off the event loop."""

    def __init__(self, settings: ModelSettings, seed: int = 0) -> None:
        self._settings = settings
        self._seed = seed
        self._numbers = itertools.count()
        self._calls: dict[int, tuple[Request, asyncio.Future[Reply]]] = {}
        self._driver: asyncio.Task[None] | None = None
        self._engine: Engine | None = None

    async def complete(self, request: Request) -> Reply:
        number = next(self._numbers)
        reply: asyncio.Future[Reply] = asyncio.get_running_loop().create_future()
        self._calls[number] = (request, reply)
        if self._driver is None or self._driver.done():
            self._driver = asyncio.create_task(self._drive())
        try:
            return await reply
        finally:
            del self._calls[number]

    async def close(self) -> None:
        """Fails the calls in flight, and frees their cache once the current step has ended."""
        self._fail(WorkbenchError(f"{self._settings.name} was closed before it replied."))
        if self._driver and not self._driver.done():
            await self._driver
        self._engine = None

    async def _drive(self) -> None:
        loop = asyncio.get_running_loop()
        while requests := {number: request for number, (request, reply) in self._calls.items() if not reply.done()}:
            try:
                replies = await loop.run_in_executor(_THREAD, self._step, requests)
            except Exception as error:  # noqa: BLE001 - raised in every caller
                self._engine = None
                self._fail(self._explained(error))
                continue
            for number, (_, reply) in self._calls.items():
                if number in replies and not reply.done():
                    reply.set_result(replies[number])
            # A caller that asks again at once then joins the very next step.
            await asyncio.sleep(0)

    def _step(self, requests: Mapping[int, Request]) -> dict[int, Reply]:
        from workbench.models.local.engine import Engine

        self._engine = self._engine or Engine(self._settings, self._seed)
        return self._engine.step(requests)

    def _fail(self, error: Exception) -> None:
        for _, reply in self._calls.values():
            if not reply.done():
                reply.set_exception(error)

    def _explained(self, error: Exception) -> WorkbenchError:
        if isinstance(error, WorkbenchError):
            return error
        name = self._settings.name
        explained = (
            WorkbenchError(f"{name} ran out of memory.", "Lower --concurrency or --max-tokens, or use a smaller model.")
            if is_out_of_memory(error)
            else WorkbenchError(f"{name} failed while generating: {error!r}.", "Try serving it, and give --base-url.")
        )
        explained.__cause__ = error
        return explained
