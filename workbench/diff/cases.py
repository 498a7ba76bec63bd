"""The cases that two sides share, with the verdict on each side."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from workbench.core.pairing import Paired
from workbench.diff.sides import Side

MOVES = {("pass", "fail"): "regressed", ("pass", "unverified"): "lost", ("fail", "pass"): "fixed"}


@dataclass(frozen=True)
class Shared:
    a: Side
    b: Side
    verdicts: dict[str, tuple[str, str]]
    unlike: set[str]  # the cases that were checked in different ways, whose verdicts cannot be compared

    @classmethod
    def of(cls, a: Side, b: Side) -> Shared:
        verdicts, unlike, after = {}, set(), b.outcomes
        for case_id, first in a.outcomes.items():
            if not (second := after.get(case_id)):
                continue
            ways = a.checking(first), b.checking(second)
            if ways[0] != ways[1] and (first.checked_by != second.checked_by or ":" in "".join(ways)):
                unlike.add(case_id)
            elif (first.overridden or second.overridden) and _same_reply(a, b, case_id):
                # A person has labelled this very reply, and the label holds for it on both sides.
                verdicts[case_id] = (first.verdict,) * 2 if first.overridden else (second.verdict,) * 2
            else:
                verdicts[case_id] = first.verdict, second.verdict
        return cls(a, b, verdicts, unlike)

    def moved(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {name: [] for name in MOVES.values()}
        for case_id, pair in self.verdicts.items():
            if pair in MOVES:
                found[MOVES[pair]].append(case_id)
        return found

    def is_baseline(self, case_id: str) -> bool:
        return self.a.outcomes[case_id].origin == self.b.outcomes[case_id].origin == "baseline"

    def paired(self, case_ids: Iterable[str]) -> Paired:
        """The pairs of verdicts on these cases. A group counts once, by the way that most of its cases moved."""
        groups: dict[str, list[tuple[str, str]]] = defaultdict(list)
        for case_id in case_ids:
            if case_id in self.verdicts:
                groups[self.a.outcomes[case_id].group].append(self.verdicts[case_id])
        return Paired.of(pairs[0] if len(pairs) == 1 else _on_balance(pairs) for pairs in groups.values())


def _same_reply(a: Side, b: Side, case_id: str) -> bool:
    return a.result(case_id).reply.text == b.result(case_id).reply.text


def _on_balance(pairs: list[tuple[str, str]]) -> tuple[str, str]:
    counts = Counter(pairs)
    lead, pair = max((counts[pair] - counts[pair[::-1]], pair) for pair in counts)
    return pair if lead > 0 else (pairs[0][0], pairs[0][0])
