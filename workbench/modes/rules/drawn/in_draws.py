"""From a family's results to candidate modes: cluster the failures, then fit a rule around each cluster."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from workbench.core.records import Result
from workbench.modes.boundary import Boundary
from workbench.modes.candidates import Candidate
from workbench.modes.mode import Claim, Description, Mode, hit
from workbench.modes.rules.drawn.fit import Fitted, Observed, fails_everywhere, fit_rules
from workbench.modes.rules.drawn.grid import Codes, Grid, Mask, within
from workbench.modes.topics import clusters

_MOST_OBSERVED = 6_000
_DENSE_STARTS = 48
_LONELY = 0.3  # a failure with fewer among its ten nearest cases is not worth a fit


def as_candidate(template: Claim, fitted: Fitted, grid: Grid, pool: Codes) -> Candidate:
    share = float(within(fitted.bounds, pool).mean())
    mode = Mode(replace(template, boundary=grid.boundary(fitted.bounds)), description=Description(share=share))
    return Candidate(mode, fitted.inside_rate, fitted.outside_rate)


def find_rules(
    template: Claim,
    results: Sequence[Result],
    grid: Grid,
    pool: Codes,
    known: Sequence[tuple[Boundary, Mask]],
    seed: int,
) -> list[Candidate]:
    """Rules for one source's results, apart from the `known` ones, which come with the pool rows that they cover."""
    results = [result for result in results if hit(result, template.counts) is not None]
    results = results[:: len(results) // _MOST_OBSERVED + 1]
    covered = np.zeros(pool.shape[1], dtype=bool)
    for boundary, rows in known:
        covered |= rows
        explained = boundary.contains([result.case for result in results])
        results = [result for result, inside in zip(results, explained, strict=True) if not inside]
    seen = Observed(
        grid.encode([result.case.values for result in results]),
        np.array([hit(result, template.counts) for result in results], dtype=bool),
        np.array([result.is_uniform for result in results], dtype=bool),
    )
    if seen.failed.sum() < 3:
        return []
    fitted = fit_rules(grid, seen, pool, _starts(grid, seen, results), covered, np.random.default_rng(seed))
    if everywhere := fails_everywhere(seen, fitted):
        fitted = [everywhere]
    return [as_candidate(template, each, grid, pool) for each in fitted]


def _starts(grid: Grid, seen: Observed, results: Sequence[Result]) -> list[int]:
    """The centre of each cluster of failures, and the failures with fewest passes about them, most promising first."""
    points, failures = clusters.coordinates(grid, seen.codes), np.flatnonzero(seen.failed)
    groups = clusters.cluster(
        clusters.with_symptoms(points[failures], [results[at].symptom for at in failures.tolist()])
    )
    centres = [int(failures[group[0]]) for group in groups]

    @cache
    def density(at: int) -> float:
        nearest = np.argsort(np.abs(points - points[at]).sum(axis=1))[:10]
        return float(seen.failed[nearest].mean())

    others = sorted(map(int, failures[:: len(failures) // 200 + 1]), key=density, reverse=True)
    ranked = sorted(centres[:40], key=density, reverse=True) + others[:_DENSE_STARTS]
    return [at for at in ranked if density(at) >= _LONELY]
