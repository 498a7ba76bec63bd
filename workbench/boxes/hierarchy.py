"""A tree of prompts: the two groups whose joining box is smallest merge first. Verdicts play no part in it."""

from collections.abc import Iterator, Sequence

import numpy as np

from workbench.boxes.geometry import Boxes, Floats, Places
from workbench.boxes.tree import Span

Merge = tuple[int, int, float]  # two groups and the cost of joining them; merge k of n prompts makes group n + k
SMALLEST = 6  # cases in a node
FEWEST = 24  # cases for a hierarchy
_DISTINCT = 0.65  # a node is at most this share of its parent, so that no weakness is tested many times over
_BLOCK = 800  # the most groups that are compared with each other at once
# The joining box of two large groups is nearly the whole cube, which would leave the top of the tree to chance.
# So this share of the more general group's own log-volume is added, and general groups join last.
_GENERALITY = 0.1
_GENERAL = 24
_SHORTLIST = 64


def merges(boxes: Boxes) -> list[Merge]:
    """Exact up to `_BLOCK` prompts. More are split into blocks of like ones, which shrink until they fit in one."""
    made: list[Merge] = []
    names, lower, upper = np.arange(len(boxes)), boxes.lower.copy(), boxes.upper.copy()
    sums = np.stack([boxes.log_volume, np.ones(len(boxes))], axis=1).astype(np.float32)
    while len(names) > 1:
        kept = []
        for block in _blocks(np.hstack([lower, 1 - upper]), np.arange(len(names))):
            low, high, held, alive = lower[block], upper[block], sums[block], np.ones(len(block), dtype=bool)
            for first, second, cost in _join(low, high, held, 1 if len(block) == len(names) else len(block) // 3 + 1):
                made.append((int(names[block[first]]), int(names[block[second]]), cost))
                names[block[first]], alive[second] = len(boxes) + len(made) - 1, False
            lower[block], upper[block], sums[block] = low, high, held
            kept += block[alive].tolist()
        names, lower, upper, sums = names[kept], lower[kept], upper[kept], sums[kept]
    return made


def _blocks(walls: Floats, rows: Places) -> Iterator[Places]:
    if len(rows) <= _BLOCK:
        yield rows
        return
    points = walls[rows] / (np.linalg.norm(walls[rows], axis=1, keepdims=True) + 1e-9)
    points -= points.mean(axis=0)
    along = points @ points[0]
    for _ in range(8):
        along = points @ (along @ points)
        along /= np.abs(along).max() + 1e-9
    middle = np.clip((along < 0).sum(), len(rows) // 8, len(rows) - len(rows) // 8)
    for half in np.split(rows[np.argsort(along, kind="stable")], [middle]):
        yield from _blocks(walls, half)


def _join(lower: Floats, upper: Floats, sums: Floats, left: int) -> Iterator[Merge]:
    """Merges until `left` groups remain. The first of each pair takes the joining box.

    `sums` holds each group's total log-volume and its number of prompts.
    """

    def joining(at: int, others: Places) -> Floats:
        sides = np.maximum(upper[others], upper[at]) - np.minimum(lower[others], lower[at])
        usual = sums[:, 0] / sums[:, 1]
        return np.asarray(np.log(sides).sum(axis=1) + _GENERALITY * np.maximum(usual[others], usual[at]))

    alive = np.arange(len(lower))
    costs = np.full((len(alive), len(alive)), np.inf, dtype=np.float32)
    for at in range(len(alive)):
        costs[at, :at] = costs[:at, at] = joining(at, alive[:at])
    while len(alive) > left:
        first, second = divmod(int(costs.argmin()), len(costs))
        yield first, second, float(costs[first, second])
        lower[first], upper[first] = np.minimum(lower[first], lower[second]), np.maximum(upper[first], upper[second])
        sums[first] += sums[second]
        alive = alive[alive != second]
        costs[first, alive] = costs[alive, first] = joining(first, alive)
        costs[second] = costs[:, second] = costs[first, first] = np.inf


def _standing_out(made: Sequence[Merge], sizes: Sequence[int]) -> set[int]:
    """Of groups that hold much the same prompts, the one that costs most to enlarge."""
    count = len(made) + 1
    above = {child: group for group, merge in enumerate(made, count) for child in merge[:2]}
    below = {group: max(merge[:2], key=sizes.__getitem__) for group, merge in enumerate(made, count)}
    groups = [group for group in above if sizes[group] >= SMALLEST]
    groups.sort(key=lambda group: made[group - count][2] - made[above[group] - count][2])
    chosen, covered = set[int](), set[int]()
    for group in (len(sizes) - 1, *groups):
        if group not in covered:
            chosen.add(group)
            for step in (above, below):
                near = step.get(group)
                while near is not None and _DISTINCT < sizes[near] / sizes[group] < 1 / _DISTINCT:
                    covered.add(near)
                    near = step.get(near)
    return chosen - {len(sizes) - 1}


def tree(made: Sequence[Merge]) -> tuple[list[int], list[Span]]:
    """An order of the prompts in which every node is a stretch, and the nodes, the root first."""
    count = len(made) + 1
    sizes = [1] * count
    for first, second, _ in made:
        sizes.append(sizes[first] + sizes[second])
    nodes = _standing_out(made, sizes)
    order, spans, waiting = list[int](), [Span(None, 0, count)], [(len(sizes) - 1, 0)]
    while waiting:
        group, parent = waiting.pop()
        if group in nodes:
            spans.append(Span(parent, len(order), len(order) + sizes[group]))
            parent = len(spans) - 1
        if group < count:
            order.append(group)
        else:
            waiting += [(each, parent) for each in sorted(made[group - count][:2], key=sizes.__getitem__)]
    return order, spans


def typical(ordered: Boxes, spans: Sequence[Span]) -> Boxes:
    """For each node, the box of its average prompt. The prompts are in the tree's order."""
    return Boxes(np.array([ordered.pushes[span.start : span.stop].mean(axis=0) for span in spans]))


def more_general(ordered: Boxes, spans: Sequence[Span]) -> list[list[int]]:
    """For each node, prompts outside it that ask less, and mostly ask what it does."""
    usual, found = typical(ordered, spans), []
    roots = np.sqrt(ordered.pushes) / np.maximum(-ordered.log_volume, 1e-6)[:, None].astype(np.float32) ** 0.5
    for start in range(0, len(spans), 256):
        for at, likeness in enumerate(np.sqrt(usual.pushes[start : start + 256]) @ roots.T, start):
            likeness[ordered.log_volume <= usual.log_volume[at]] = likeness[spans[at].start : spans[at].stop] = -1
            near = np.argpartition(-likeness, min(_SHORTLIST, len(likeness) - 1))[:_SHORTLIST]
            near = near[likeness[near] > 0]
            general = Boxes(np.vstack([ordered.pushes[near], usual.pushes[at]])).neighbours(len(near), _GENERAL)[0]
            found.append([int(near[place]) for place, _ in general])
    return found
