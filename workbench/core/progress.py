"""How far a long computation has come, for whoever is waiting. With nobody listening, these do nothing."""

from collections.abc import Iterable, Iterator, Sized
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
    news: list[str] = field(default_factory=list)  # results that are worth showing before the end

    def __str__(self) -> str:
        if not 0 < self.done < self.total:
            return f"{self.what}, {monotonic() - self.started:.0f} s so far"
        left = (monotonic() - self.started) * (self.total / self.done - 1)
        return f"{self.what}, {self.done / self.total:.0%}, about {max(1, left):.0f} s left"


under_way: list[Task] = []  # the outermost first


@contextmanager
def task(what: str, total: float = 0) -> Iterator[Task]:
    under_way.append(made := Task(what, total))
    try:
        yield made
    finally:
        under_way.remove(made)


def over(items: Iterable[T], what: str, total: int = 0) -> Iterator[T]:
    with task(what, len(items) if isinstance(items, Sized) else total) as made:
        for item in items:
            yield item
            made.done += 1
