"""Boxes inside the unit cube, which stands for every possible reply. Volumes are kept as logarithms."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Places = NDArray[np.intp]
DEEPEST = 5.0  # the most that one side may shrink, in nats, so that its edges stay apart in single precision
SMOOTHING = 2e-4  # boxes that miss each other still have a tiny overlap, so that its logarithm is finite
_RELATED = 0.5
_EMPTY = 0.5  # a prompt that narrows less than this asks for nothing, and is nobody's neighbour
_APART = 0.5  # boxes whose log-volumes are closer than this are equally specific


def log_overlap(side: Floats) -> Floats:
    """The log of the softplus of each side, which is negative where two boxes do not meet."""
    scaled = np.maximum(side / SMOOTHING, -DEEPEST)
    return np.asarray(np.log(SMOOTHING * np.logaddexp(0, scaled)))


@dataclass(frozen=True, eq=False)
class Boxes:
    """One box for each prompt. Its centre is the topic, and its size is how much the prompt leaves open."""

    pushes: Floats  # for each prompt, how far its words push in the lower walls, and then the upper ones
    cut: tuple[int, ...] = ()  # the prompts that were too long to be read whole

    def __len__(self) -> int:
        return len(self.pushes)

    @cached_property
    def _depth(self) -> Floats:
        below, above = np.split(self.pushes, 2, axis=1)
        return np.asarray(below + above)

    @cached_property
    def size(self) -> Floats:
        return np.asarray(np.exp(-np.minimum(self._depth, DEEPEST)))

    @cached_property
    def lower(self) -> Floats:
        below = np.split(self.pushes, 2, axis=1)[0]
        return np.asarray((1 - self.size) * below / np.maximum(self._depth, 1e-9))

    @cached_property
    def upper(self) -> Floats:
        return self.lower + self.size

    @property
    def centre(self) -> Floats:
        return np.asarray(self.lower + self.size / 2)

    @cached_property
    def log_volume(self) -> NDArray[np.float64]:
        """Smaller is more specific. A prompt that asks for nothing has 0."""
        return np.asarray(-np.minimum(self._depth, DEEPEST).sum(axis=1, dtype=np.float64))

    def log_intersection(self, i: int, others: Places | slice = slice(None)) -> NDArray[np.float64]:
        side = np.minimum(self.upper[others], self.upper[i]) - np.maximum(self.lower[others], self.lower[i])
        return np.asarray(log_overlap(side).sum(axis=1, dtype=np.float64))

    def entails(self, i: int, j: int) -> float:
        """From 0 to 1, how far prompt `i` is a special case of prompt `j`: the share of its box that lies in j's."""
        return float(np.exp(min(0.0, self.log_intersection(i, np.array([j]))[0] - self.log_volume[i])))

    def neighbours(self, i: int, count: int = 20) -> tuple[list[tuple[int, float]], list[tuple[int, float]]]:
        """The more general prompts and the more specific ones, closest first, each with its degree of entailment."""
        both, own = self.log_intersection(i), self.log_volume[i]
        smaller = np.minimum(own, self.log_volume)
        larger = np.maximum(own, self.log_volume)
        # Of what the more general of the two asks, the share that the other asks too.
        shared = 1 - (smaller - both) / np.maximum(-larger, 1e-6)
        related = (shared >= _RELATED) & (larger < -_EMPTY) & (larger - smaller > _APART)
        ranked = [int(at) for at in np.argsort(-shared + 0.005 * (larger - smaller), kind="stable") if related[at]]
        degree = np.exp(np.minimum(0, both - smaller))
        general = [(at, float(degree[at])) for at in ranked if self.log_volume[at] > own]
        return general[:count], [(at, float(degree[at])) for at in ranked if self.log_volume[at] < own][:count]
