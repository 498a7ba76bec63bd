"""How far a long computation has come, for whoever is waiting. With nobody listening, these do nothing."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from time import monotonic
from typing import TypeVar

T = TypeVar("T")


@dataclass(eq=False)
class Task:
    what: str
    total: float
    done: float = 0
    started: float = field(default_factory=monotonic)
    due: float = 0  # when it should end, at the pace of its last step
    news: list[str] = field(default_factory=list)  # results that are worth showing before the end

    def advance(self, step: float = 1) -> None:
        self.done += step
        self.due = self.started + (monotonic() - self.started) * self.total / self.done

    def __str__(self) -> str:
        share, left = f", {self.done / self.total:.0%}" if self.total else "", self.due - monotonic()
        timing = f"about {left:.0f} s left" if left >= 1 else f"{monotonic() - self.started:.0f} s so far"
        return f"{self.what}{share}, {timing}"


under_way: list[Task] = []  # the outermost first


@contextmanager
def task(what: str, total: float = 0) -> Iterator[Task]:
    under_way.append(made := Task(what, total))
    try:
        yield made
    finally:
        under_way.remove(made)


def over(items: Collection[T], what: str) -> Iterator[T]:
    with task(what, len(items)) as made:
        for item in items:
            yield item
            made.advance()
