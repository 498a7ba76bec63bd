"""Finds the weak nodes of a tree, and tells a weak topic from a weak special case of a sound one."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from workbench.boxes.hierarchy import SMALLEST
from workbench.boxes.tree import Span
from workbench.core.settings import LEVEL
from workbench.core.statistics import stats
from workbench.core.statistics.groups import design_effect, likeness, shapes_of
from workbench.core.statistics.stats import Rate

Weakness = Literal["weak topic", "weak special case"]


class Outcomes:
    """The verdicts in a tree's order: 1 for a failure, 0 for a pass, and NaN for none. Cases may share groups."""

    def __init__(self, failed: NDArray[np.float64], groups: Sequence[str] = ()) -> None:
        self.failed, self.known = failed, np.isfinite(failed)
        self._groups = np.unique(groups, return_inverse=True)[1] if len(groups) else np.arange(len(failed))
        pairs = zip(self._groups[self.known].tolist(), (failed[self.known] > 0).tolist(), strict=True)
        self._alike = likeness(shapes_of(pairs))

    def rate(self, *spans: Span, places: Sequence[int] = ()) -> Rate:
        """The failure rate of the cases in these spans and places."""
        rows = np.concatenate([np.array(places, dtype=int), *(np.arange(span.start, span.stop) for span in spans)])
        rows = rows[self.known[rows]]
        sizes, rate = (
            np.unique(self._groups[rows], return_counts=True)[1],
            Rate(int(self.failed[rows].sum()), len(rows)),
        )
        if len(sizes) == len(rows):
            return rate
        return replace(rate, groups=len(sizes), effect=design_effect(float(sizes @ sizes) / len(rows), self._alike))

    @property
    def whole(self) -> Rate:
        return self.rate(Span(None, 0, len(self.failed)))


def less(whole: Rate, part: Rate) -> Rate:
    total = whole.total - part.total
    return Rate(whole.count - part.count, total, effect=min(whole.effect, max(1, total)))


def significant(spans: Sequence[Span], outcomes: Outcomes) -> dict[int, float]:
    """The p-value of each node that fails more than the rest, with false discoveries controlled over all nodes."""
    whole, rates = outcomes.whole, map(outcomes.rate, spans)
    tested = {at: rate for at, rate in enumerate(rates) if rate.group_count >= SMALLEST and rate.total < whole.total}
    p_values = {at: stats.p_greater(rate, less(whole, rate)) for at, rate in tested.items()}
    cut = stats.cut_off(list(p_values.values()))
    return {at: p for at, p in p_values.items() if p <= cut}


def weak_nodes(spans: Sequence[Span], outcomes: Outcomes) -> dict[int, float]:
    """Each weakness once. A node that is weak only for the weak nodes in it gives way to them, or else absorbs them."""
    standing = significant(spans, outcomes)
    under: list[list[int]] = [[] for _ in spans]
    for at, span in reversed(list(enumerate(spans))):
        if at in standing:
            own, inner = outcomes.rate(span), outcomes.rate(*(spans[each] for each in under[at]))
            is_even = stats.p_greater(inner, less(own, inner)) >= LEVEL
            if not under[at] or (is_even and standing[at] < min(standing[each] for each in under[at])):
                under[at] = [at]
        if span.parent is not None:
            under[span.parent] += under[at]
    return {at: standing[at] for at in sorted(under[0], key=standing.__getitem__)}


def kind(inside: Rate, general: Rate, outside: Rate) -> Weakness:
    """A special case fails more than the more general prompts, and those are nearer the usual rate than its own."""
    is_sound = general.value < (inside.value + outside.value) / 2 and stats.p_greater(general, outside) >= LEVEL
    return "weak special case" if is_sound and stats.p_greater(inside, general) < LEVEL else "weak topic"
