"""Spends a budget on the tree, many calls at a time, keeping back what confirmation will need."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Collection
from typing import Protocol

from workbench.core.asking import Ask
from workbench.core.records import Result
from workbench.modes import confirm
from workbench.search.tree import Branch, Tree

_A_NEW_REGION = 20  # a failure found with fewer calls left than this could not be followed up


class Source(Protocol):
    def owed(self) -> tuple[int, int]:
        """The modes that will need confirming, and the calls that open regions still need."""


class Budget(Protocol):
    @property
    def total(self) -> int: ...

    @property
    def left(self) -> int: ...


async def search(
    tree: Tree,
    sources: Collection[Source],
    ask: Ask,
    budget: Budget,
    lanes: int,
    kept_back: float = 0.0,
    preparing: Callable[[], asyncio.Future[None] | None] = lambda: None,
) -> None:
    """`kept_back` is the least share of the budget to leave for confirmation.

    `preparing` gives any work under way that will add to the tree, which is worth waiting for.
    """
    flying: dict[asyncio.Future[Result], Branch] = {}
    arrived: asyncio.Queue[asyncio.Future[Result]] = asyncio.Queue()
    errors: list[BaseException] = []

    def launch() -> bool:
        owed = [source.owed() for source in sources]
        confirming = confirm.reserve(budget.total, sum(modes for modes, _ in owed), sum(m > 0 for m, _ in owed))
        spare = budget.total - started - spent_before - max(confirming, round(kept_back * budget.total))
        mapping = sum(calls for _, calls in owed)
        exploring = spare > min(mapping + _A_NEW_REGION, budget.total // 4)
        while spare > 0:
            leaf = tree.select(lambda leaf: exploring or leaf.kind != "macro") or (
                None if flying and mapping else tree.select(lambda _: True)
            )
            if not leaf or not leaf.arm:
                break
            if case := leaf.arm.propose():
                leaf.depart()
                task = asyncio.ensure_future(ask(case, "search", node=leaf.key))
                task.add_done_callback(arrived.put_nowait)
                flying[task] = leaf
                return True
        return False

    spent_before, started = budget.total - budget.left, 0
    while True:
        while not errors and len(flying) < lanes and launch():
            started += 1
            await asyncio.sleep(0)
        if not flying:
            if errors or budget.left <= 0 or not (pending := preparing()):
                break
            await pending
            continue
        task = await arrived.get()
        leaf = flying.pop(task)
        if error := task.exception():
            errors.append(error)
            leaf.back_up(None)
        elif leaf.arm and (result := task.result()):
            leaf.back_up(result)
            leaf.arm.observe(result)
    if errors:
        raise errors[0]
