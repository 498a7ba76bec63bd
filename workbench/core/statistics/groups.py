"""Rates over cases that come in groups. The outcomes say how alike a group's cases are, and so what they are worth."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import replace

from workbench.core.statistics.stats import Rate, Tally

Shapes = Mapping[tuple[int, int], int]  # how many groups there are with so many hits among so many cases
_PRIOR = 0.5  # until the outcomes show otherwise, a group's cases are alike: this is worth two pairs that agree


def shapes_of(outcomes: Iterable[tuple[Hashable, bool]]) -> Shapes:
    """The shapes of the groups, from each case's group and whether it is a hit."""
    hits, sizes = Counter[Hashable](), Counter[Hashable]()
    for group, is_hit in outcomes:
        hits[group] += is_hit
        sizes[group] += 1
    return Counter((hits[group], size) for group, size in sizes.items())


def _plain(shapes: Shapes) -> Rate:
    return Rate(*(sum(shape[at] * count for shape, count in shapes.items()) for at in (0, 1)))


def likeness(*samples: Shapes) -> float:
    """The correlation between two cases of one group, from 0 to 1. Each sample is taken about its own rate."""
    together = apart = _PRIOR
    for shapes in samples:
        rate = _plain(shapes)
        variance = rate.value * (1 - rate.value)
        for (hits, size), count in shapes.items():
            if 1 < size < rate.total:
                # A group pulls the rate toward its own, which would hide part of its distance from it.
                spread = (hits - size * rate.value) ** 2 / (1 - size / rate.total)
                together += count * (spread - hits * (1 - rate.value) ** 2 - (size - hits) * rate.value**2)
                apart += count * size * (size - 1) * variance
    return min(1.0, max(0.0, together / apart))


def design_effect(size: float, alike: float) -> float:
    """How many cases tell as much as one independent case, if the usual case's group has this size (Kish)."""
    return 1 + (size - 1) * alike


def rates(*samples: Shapes) -> list[Rate]:
    """The rate in each sample. Its groups are taken to be at least as alike as those of all the samples."""
    overall, found = likeness(*samples), []
    for shapes in samples:
        rate, groups = _plain(shapes), sum(shapes.values())
        if groups < rate.total:
            size = sum(size**2 * count for (_, size), count in shapes.items()) / rate.total
            rate = replace(rate, groups=groups, effect=design_effect(size, max(overall, likeness(shapes))))
        found.append(rate)
    return found


def allowing_for(tally: Tally, shared: Shapes) -> Tally:
    """The tally with its groups. `shared` counts passes, and may leave out the cases that stand alone."""
    grouped, shapes = _plain(shared), Counter(shared)
    shapes[1, 1] += tally.passed - grouped.count
    shapes[0, 1] += tally.total - tally.passed - (grouped.total - grouped.count)
    (rate,) = rates(shapes)
    return replace(tally, groups=rate.groups, effect=rate.effect)


def tally(verdicts: Iterable[tuple[Hashable, str]]) -> Tally:
    """The tally of cases that are each given by their group and verdict."""
    listed = list(verdicts)
    shapes = shapes_of((group, verdict == "pass") for group, verdict in listed)
    return allowing_for(Tally.of(verdict for _, verdict in listed), shapes)


def too_few(have: int, need: int, where: str = "") -> str:
    more = f"{need - have:,} more {'is' if need - have == 1 else 'are'} needed"
    return f"too few independent cases{where and f' {where}'}: it has {have:,}, and at least {more}"
