"""How algorithms ask models, without knowing about retries, budgets or storage."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

from workbench.core.messages import Message
from workbench.core.records import Case, Leaf, Origin, Reply, Result
from workbench.core.settings import ModelSettings

T = TypeVar("T")
R = TypeVar("R")


@dataclass(frozen=True)
class Request:
    messages: tuple[Message, ...]
    tools: tuple[Mapping[str, Any], ...] = ()
    logprobs: bool = False
    repeat: int = 0


class Model(Protocol):
    async def complete(self, request: Request) -> Reply: ...


class Ask(Protocol):
    """Gives the checked reply to a case. A reply that the session already holds is never bought again."""

    async def __call__(
        self,
        case: Case,
        origin: Origin,
        *,
        leaf: Leaf | None = None,
        variant: ModelSettings | None = None,
        repeat: int = 0,
        logprobs: bool = False,
    ) -> Result: ...


async def each(items: Iterable[T], work: Callable[[T], Awaitable[R]], lanes: int = 256) -> list[R]:
    """Does the work on every item, several at a time, and keeps their order.

    After an error no new work starts, but what is in flight is finished first: it has been paid for.
    """
    waiting = enumerate(items)
    done: dict[int, R] = {}
    errors: list[Exception] = []

    async def lane() -> None:
        for index, item in waiting:
            try:
                done[index] = await work(item)
            except Exception as error:  # noqa: BLE001 - raised below, once the other lanes have finished
                errors.append(error)
            if errors:
                return

    await asyncio.gather(*(lane() for _ in range(lanes)))
    if errors:
        raise errors[0]
    return [done[index] for index in range(len(done))]
