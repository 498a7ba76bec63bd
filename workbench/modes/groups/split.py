"""Holds some groups of cases out of finding modes, so that they can test them."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from workbench.core.records import Case

_GROUPS_WANTED = 600


@dataclass(frozen=True)
class Split:
    """A group's hash decides its side, so a case and its variants stay together, in every session."""

    share: float
    backwards: bool = False  # the hash is read from its end, which gives a split independent of the others

    @classmethod
    def of(cls, cases: Iterable[Case]) -> Split:
        """The split for these cases. A larger set holds out a smaller share, so no case ever moves into the test."""
        groups = len({case.group for case in cases})
        return cls(min(0.5, max(0.25, _GROUPS_WANTED / max(1, groups))))

    def holds_out(self, group: str) -> bool:
        bits = f"{int(group, 16):064b}"
        return int((bits[::-1] if self.backwards else bits)[:32], 2) < self.share * 2**32
