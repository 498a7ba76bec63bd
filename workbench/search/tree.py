"""The search tree. One UCB rule shares the budget at every level, and the reward is new knowledge, not failures."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Protocol

from workbench.core.investigation import Node, NodeKind, Steer
from workbench.core.records import Case, Result

EXPLORATION = 0.05


class Arm(Protocol):
    """A leaf's way of making cases."""

    def promise(self) -> float | None:
        """How much its next call is expected to teach, from 0 to 1. None when it has nothing to ask now."""

    def propose(self) -> Case | None: ...

    def observe(self, result: Result) -> None: ...


@dataclass(eq=False)
class Branch:
    key: str
    kind: NodeKind
    label: str
    arm: Arm | None = None
    parent: Branch | None = None
    children: list[Branch] = field(default_factory=list)
    state: str = ""
    anchor: str | None = None
    closed: bool = False
    visits: int = 0
    failures: int = 0
    in_flight: int = 0

    def grow(self, name: str, kind: NodeKind, label: str = "", arm: Arm | None = None) -> Branch:
        child = Branch(f"{self.key}/{name}".lstrip("/"), kind, label or name, arm, self)
        self.children.append(child)
        return child

    def path(self) -> Iterator[Branch]:
        branch: Branch | None = self
        while branch:
            yield branch
            branch = branch.parent

    def walk(self) -> Iterator[Branch]:
        for child in self.children:
            yield child
            yield from child.walk()

    def depart(self) -> None:
        for branch in self.path():
            branch.in_flight += 1

    def back_up(self, result: Result | None) -> None:
        for branch in self.path():
            branch.in_flight -= 1
            branch.visits += result is not None
            branch.failures += result is not None and result.failed

    def score(self, promise: float) -> float:
        """The UCB score. Calls in flight count as visits, so that concurrent selections spread out."""
        around = self.parent.visits + self.parent.in_flight if self.parent else 0
        return promise + EXPLORATION * math.sqrt(math.log(around + 2) / (self.visits + self.in_flight + 0.1))


class Tree:
    def __init__(self) -> None:
        self.root = Branch("", "root", "")
        self._steers: Mapping[str, Steer] = {}
        self._focus: tuple[str, ...] = ()

    def steer(self, steers: Mapping[str, Steer]) -> None:
        self._steers = steers
        self._focus = tuple(f"{key}/" for key, steer in steers.items() if steer == "focus")

    def select(self, allowed: Callable[[Branch], bool]) -> Branch | None:
        """The leaf to expand. A focus holds for as long as anything under it has something to ask."""
        if self._focus:
            focused = self._descend(self.root, lambda leaf: f"{leaf.key}/".startswith(self._focus) and allowed(leaf))
            if focused or any(b.in_flight and f"{b.key}/".startswith(self._focus) for b in self.root.walk()):
                return focused and focused[1]
        chosen = self._descend(self.root, allowed)
        return chosen and chosen[1]

    def _descend(self, branch: Branch, allowed: Callable[[Branch], bool]) -> tuple[float, Branch] | None:
        """The promise of the leaf that UCB reaches from here, which is also this branch's promise, and that leaf."""
        if branch.closed or self._steers.get(branch.key) == "pruned":
            return None
        if branch.arm:
            promise = branch.arm.promise() if allowed(branch) else None
            return None if promise is None else (promise, branch)
        reached = [
            (child.score(found[0]), found) for child in branch.children if (found := self._descend(child, allowed))
        ]
        return max(reached, key=lambda each: each[0])[1] if reached else None

    def restore(self, nodes: Mapping[str, Node]) -> None:
        for branch in self.root.walk():
            if node := nodes.get(branch.key):
                branch.visits, branch.failures = node.visits, node.failures
        self.root.visits = sum(child.visits for child in self.root.children)

    def snapshot(self) -> list[Node]:
        nodes = []
        for branch in self.root.walk():
            found = self._descend(branch, lambda _: True)
            score = round(branch.score(found[0]), 3) if found else None
            nodes.append(
                Node(branch.key, branch.kind, branch.label, branch.state, branch.anchor, score, branch.in_flight)
            )
        return nodes
