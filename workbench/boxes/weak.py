"""Finds the weak nodes of a tree, and tells a weak topic from a weak special case of a sound one."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from workbench.boxes.hierarchy import SMALLEST, Span
from workbench.core import stats
from workbench.core.settings import LEVEL
from workbench.core.stats import Rate

Outcomes = NDArray[np.float64]  # in the tree's order: 1 for a failure, 0 for a pass, and NaN for no verdict
Kind = Literal["weak topic", "weak special case"]


def rate(outcomes: Outcomes) -> Rate:
    return Rate(int(np.nansum(outcomes)), int(np.isfinite(outcomes).sum()))


def less(whole: Rate, part: Rate) -> Rate:
    return Rate(whole.count - part.count, whole.total - part.total)


def significant(spans: Sequence[Span], outcomes: Outcomes) -> dict[int, float]:
    """The p-value of each node that fails more than the rest, with false discoveries controlled over all nodes."""
    from scipy.stats import hypergeom

    whole, rates = rate(outcomes), [rate(outcomes[span.start : span.stop]) for span in spans]
    tested = [at for at, each in enumerate(rates) if SMALLEST <= each.total < whole.total]
    failed, totals = np.array([(rates[at].count, rates[at].total) for at in tested]).reshape(-1, 2).T
    p_values = hypergeom.sf(failed - 1, whole.total, whole.count, totals).tolist()
    cut = stats.cut_off(p_values)
    return {at: p for at, p in zip(tested, p_values, strict=True) if p <= cut}


def weak_nodes(spans: Sequence[Span], outcomes: Outcomes) -> dict[int, float]:
    """Each weakness once. A node that is weak only for the weak nodes in it gives way to them, or else absorbs them."""
    standing = significant(spans, outcomes)
    under: list[list[int]] = [[] for _ in spans]
    for at, span in reversed(list(enumerate(spans))):
        if at in standing:
            own = rate(outcomes[span.start : span.stop])
            inner = rate(np.concatenate([[], *(outcomes[spans[each].start : spans[each].stop] for each in under[at])]))
            is_even = stats.p_greater(inner, less(own, inner)) >= LEVEL
            if not under[at] or (is_even and standing[at] < min(standing[each] for each in under[at])):
                under[at] = [at]
        if span.parent is not None:
            under[span.parent] += under[at]
    return {at: standing[at] for at in sorted(under[0], key=standing.__getitem__)}


def kind(inside: Rate, general: Rate, outside: Rate) -> Kind:
    """A special case fails more than the more general prompts, and those are nearer the usual rate than its own."""
    is_sound = general.value < (inside.value + outside.value) / 2 and stats.p_greater(general, outside) >= LEVEL
    return "weak special case" if is_sound and stats.p_greater(inside, general) < LEVEL else "weak topic"
