"""Finds a list of rules: the sharp ones first, each among the cases that the others leave."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from workbench.core.statistics import groups
from workbench.modes.boundary import Boundary
from workbench.modes.rules.beam import Beam, Conjunction
from workbench.modes.rules.drawn.grid import Mask
from workbench.modes.rules.matrix import Held, Indices, Matrix

_MOST_RULES = 10
_SHARP = 0.3  # faint rules overlap without having one cause
_ONE_CAUSE = 0.5  # a rule with this share of its cases inside another is a fragment of the same cause


@dataclass(frozen=True)
class Verdicts:
    """What is known of each case of a search."""

    failed: Mask
    groups: Indices
    strata: Indices  # a rule is judged against the cases of like strata
    explained: Mask  # by modes that are known already


@dataclass(frozen=True)
class Aim:
    """What kind of rule is sought."""

    sharpness: Sequence[float] = (0.5, 0.0)  # of each pass. A vague rule, found first, would hide the sharp ones in it.
    depth: int = 3
    least_worth: float = 1.0


USUAL = Aim()


def find(held: Iterable[Held], seen: Verdicts, aim: Aim) -> list[tuple[Boundary, Mask]]:
    """The boundaries that are worth their conditions, each with the cases inside it."""
    matrix = Matrix(held, seen.failed, seen.strata)
    shapes = groups.shapes_of(zip(seen.groups.tolist(), seen.failed.tolist(), strict=True))
    alike = groups.likeness(shapes) if any(size > 1 for _, size in shapes) else 0.0
    whole = Beam(matrix, matrix.pack(~seen.explained), seen.groups, alike, aim.sharpness[-1], aim.depth)

    def without(rules: Iterable[Conjunction]) -> Beam:
        left = whole.left.copy()
        for rule in rules:
            left &= ~matrix.where(rule)
        return replace(whole, left=left)

    def refitted(rules: list[Conjunction], sharpness: float) -> list[Conjunction]:
        for rule in list(rules):
            rules.remove(rule)
            search = replace(without(rules), sharpness=sharpness)
            if search.worth(rule := search.polished(rule)) >= aim.least_worth:
                rules.append(rule)
        return rules

    rules: list[Conjunction] = []
    for sharpness in aim.sharpness if matrix.conditions else ():
        while len(rules) < _MOST_RULES:
            search = replace(without(rules), sharpness=sharpness)
            if not (rule := search.best()) or search.worth(rule) < aim.least_worth:
                break
            rules.append(rule)
        rules = refitted(rules, sharpness)
    return _joined([(_boundary(matrix, rule), matrix.unpack(matrix.where(rule))) for rule in rules], seen.failed)


def _boundary(matrix: Matrix, rule: Conjunction) -> Boundary:
    conditions = sorted((matrix.conditions[at] for at in rule), key=lambda each: (each.cost, each.expression))
    topic = next((each.topic for each in conditions if each.topic is not None), None)
    return Boundary(" and ".join(each.expression for each in conditions if each.expression), topic)


def _joined(found: Sequence[tuple[Boundary, Mask]], failed: Mask) -> list[tuple[Boundary, Mask]]:
    """The boundaries, with each fragment joined to the rule that it mostly lies in, if the two fail about as often."""
    kept: list[tuple[Boundary, Mask]] = []
    for boundary, rows in sorted(found, key=lambda each: -each[1].sum()):
        for at, (other, wider) in enumerate(kept):
            gaps = [
                failed[each].mean() - failed[~(rows | wider)].sum() / max(1, np.sum(~(rows | wider)))
                for each in (rows, wider)
            ]
            is_alike = min(gaps) > max(_SHARP, 0.7 * max(gaps))
            if is_alike and wider[rows].mean() >= _ONE_CAUSE and not (boundary.is_topic or other.is_topic):
                kept[at] = Boundary.union([other, boundary]), wider | rows
                break
        else:
            kept.append((boundary, rows))
    return kept
