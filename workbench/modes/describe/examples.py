"""Picks a mode's examples: its symptoms, its central cases and its closest failing and passing pair."""

from collections import Counter
from collections.abc import Container, Iterator, Sequence
from difflib import SequenceMatcher
from random import Random

import numpy as np
from numpy.typing import NDArray

from workbench.core.records import Case, Result, Values
from workbench.families import draws
from workbench.families.family import Family, Range
from workbench.modes.boundary import Boundary
from workbench.modes.describe import marked_steps
from workbench.modes.mode import Mode, hit
from workbench.modes.topics.clusters import by_centrality

_CENTRAL = 3
_COMPARED, _MOST_PASSES = 400, 10_000


def with_examples(mode: Mode, results: Sequence[Result], inside: Sequence[bool], vectors: NDArray[np.floating]) -> Mode:
    """The mode with its symptoms and examples, from all the results of its source and a vector for each."""
    failures = [at for at, result in enumerate(results) if inside[at] and hit(result, mode.counts)]
    passes = [at for at, result in enumerate(results) if result.verdict == "pass"]
    # Beyond a topic's edge lie other topics, so its most telling pass may well be inside it.
    beyond = [] if mode.boundary.is_topic else [at for at in passes if not inside[at]]
    symptoms = dict(Counter(results[at].symptom for at in failures).most_common(8))
    central = [failures[at] for at in by_centrality(vectors[failures])[:_CENTRAL]] if failures else []
    trials = marked_steps.trial_pair([results[at] for at in failures], [results[at] for at in beyond])
    return mode.with_description(
        symptoms=symptoms,
        central=tuple(results[at].case.id for at in central),
        pair=trials or _closest_pair(results, vectors, failures, beyond or passes),
        size=int(sum(inside)),
    )


def _closest_pair(
    results: Sequence[Result], vectors: NDArray[np.floating], failures: list[int], passes: list[int]
) -> tuple[str, ...]:
    if not failures or not passes:
        return ()
    failing, passing = ({results[at].case.id: at for at in side} for side in (failures, passes))
    pairs = [(failing[parent], at) for at in passes if (parent := results[at].case.parent) and parent in failing]
    pairs += [(at, passing[parent]) for at in failures if (parent := results[at].case.parent) and parent in passing]
    pairs, rows, passes = pairs[-_COMPARED:], failures[-_COMPARED:], passes[:: len(passes) // _MOST_PASSES + 1]
    first, second = vectors[rows], vectors[passes]
    distances = (first**2).sum(axis=1)[:, None] + (second**2).sum(axis=1) - 2 * first @ second.T
    pairs += [(rows[at], passes[distances[at].argmin()]) for at in np.argsort(distances.min(axis=1))[:20]]

    def likeness(pair: tuple[int, int]) -> float:
        words = [results[at].case.text.split()[:400] for at in pair]
        swapped = sorted(words[0]) == sorted(words[1])
        return (
            SequenceMatcher(None, words[0], words[1]).ratio()
            + swapped
            - 0.001 * float(np.linalg.norm(vectors[pair[0]] - vectors[pair[1]]))
        )

    return tuple(results[at].case.id for at in max(pairs, key=likeness))


def just_outside(
    family: Family, boundary: Boundary, failures: Sequence[Case], known: Container[str], rng: Random
) -> Iterator[Case]:
    """New cases that leave the rule by swapping two values of a failure, or by changing one, least changed first."""
    edits: list[tuple[float, Case, Values]] = []
    for case in failures[:8]:
        for name, domain in family.params.items():
            if name in family.opaque:
                continue
            for value in (
                {draws.value_at(domain, rng.random()) for _ in range(16)} if isinstance(domain, Range) else domain
            ):
                step = (
                    abs(domain.position(value) - domain.position(case.values[name])) if isinstance(domain, Range) else 0
                )
                # A value right at the fitted edge may still be inside the true one.
                edits.append((abs(step - 0.15), case, {**case.values, name: value}))
            for other in (other for other in family.params if other < name and family.params[other] == domain):
                edits.append((-1, case, {**case.values, name: case.values[other], other: case.values[name]}))
    used: set[str] = set()
    for _, case, point in sorted(edits, key=lambda edit: edit[0]):
        if (
            case.id not in used
            and (solved := draws.solve(family, [point]))
            and not boundary.holds_of(family, solved)[0]
        ):
            edited = draws.to_case(family, solved[0], parent=case.id, move="step outside")
            if edited.id not in known:
                used.add(case.id)
                yield edited
