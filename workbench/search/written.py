"""Cases that the generator writes, as a leaf of the search tree. They are written while other leaves are asked."""

import asyncio
import math
from collections.abc import Awaitable, Callable

from workbench.core.records import Case, Result
from workbench.search.tree import Branch

_AHEAD = 4


class Written:
    """Keeps a few written cases ready, while they are `wanted`. `write` gives None when its offer is rejected."""

    def __init__(
        self,
        branch: Branch,
        write: Callable[[], Awaitable[Case | None]],
        wanted: Callable[[int], bool],
        on_result: Callable[[Result], None],
    ) -> None:
        branch.arm = self
        self._branch, self._write, self._wanted, self._on_result = branch, write, wanted, on_result
        self._ready: list[Case] = []
        self._writing: set[asyncio.Future[Case | None]] = set()
        self.error: BaseException | None = None

    @property
    def under_way(self) -> int:
        return len(self._writing)

    def replenish(self) -> set[asyncio.Future[Case | None]]:
        """Starts more writing if there is call for it, and gives what is under way."""
        while not self.error and (ahead := len(self._ready) + len(self._writing)) < _AHEAD and self._wanted(ahead):
            task = asyncio.ensure_future(self._write())
            task.add_done_callback(self._arrive)
            self._writing.add(task)
        return set(self._writing)

    def _arrive(self, task: asyncio.Future[Case | None]) -> None:
        self._writing.discard(task)
        if task.cancelled():
            return
        self.error = self.error or task.exception()
        if not task.exception() and (case := task.result()):
            self._ready.append(case)

    async def finish(self) -> None:
        await asyncio.gather(*self._writing, return_exceptions=True)

    def promise(self) -> float | None:
        visits, failures = self._branch.visits, self._branch.failures
        return (1 + 2 * (failures + 1) / (visits + 2)) / math.sqrt(visits + 10) if self._ready else None

    def propose(self) -> Case | None:
        case = self._ready.pop(0)
        self.replenish()
        return case

    def observe(self, result: Result) -> None:
        self._on_result(result)
