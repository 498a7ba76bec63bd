"""Checks and stores replies as they come back. Those that come in one turn of the event loop share a commit."""

import asyncio
from collections.abc import Callable
from typing import NamedTuple

from workbench.checks.attempt import Checking, unverified
from workbench.checks.verdict import decide_at_once
from workbench.core.records import Case, Reply, Verdict
from workbench.store.file import Store

UNCHECKED = unverified("not checked yet", "The run stopped before this reply was checked.")


class _Arrival(NamedTuple):
    case: Case
    reply: Reply
    write: Callable[[Verdict], None]
    kept: asyncio.Future[Verdict]


class Arrivals:
    """The replies that have come back and are not yet committed."""

    def __init__(self, store: Store, checking: Checking) -> None:
        self._store, self._checking = store, checking
        self._waiting: list[_Arrival] = []

    async def keep(self, case: Case, reply: Reply, write: Callable[[Verdict], None]) -> Verdict:
        """The verdict with which the reply has been committed. A slow check is left until the reply is safe."""
        loop = asyncio.get_running_loop()
        if not self._waiting:
            loop.call_soon(self.commit)
        self._waiting.append(arrival := _Arrival(case, reply, write, loop.create_future()))
        return await arrival.kept

    def commit(self) -> None:
        """Stores those that wait. It comes before every call, so that a crash loses no more than can be in flight."""
        waiting, self._waiting = self._waiting, []
        if not waiting:
            return
        try:
            verdicts = [decide_at_once(each.case, each.reply, self._checking) or UNCHECKED for each in waiting]
            with self._store.writing():
                for each, verdict in zip(waiting, verdicts, strict=True):
                    each.write(verdict)
        except Exception as error:  # noqa: BLE001 - raised to each of those that wait
            for each in (each for each in waiting if not each.kept.cancelled()):
                each.kept.set_exception(error)
        else:
            for each, verdict in zip(waiting, verdicts, strict=True):
                if not each.kept.cancelled():
                    each.kept.set_result(verdict)
