"""Describes modes from their population as it now stands."""

from collections.abc import Container, Iterable, Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from workbench.core.records import REFUSED
from workbench.modes.describe.examples import with_examples
from workbench.modes.findings import Findings
from workbench.modes.mode import Mode
from workbench.modes.populations.base import Population
from workbench.modes.testing import planning
from workbench.modes.topics import clusters, subjects


def described(population: Population, mode: Mode, trial: Container[str] = ()) -> Mode:
    """The mode with its title, error, blame, symptoms and examples.

    Its error is tested on the cases of its `trial`, or on the held-out ones if that trial has them all.
    """
    inside = population.contains(mode.boundary, population.results)
    mode = with_examples(mode, population.results, inside, population.points)
    held, errors = list(compress(population.results, inside)), population.errors
    if mode.test.basis.is_every_row:
        trial = {case.id for case in population.held_out}
    seen, new = ([each for each in held if (each.case.id in trial) == is_new] for is_new in (False, True))
    error = errors.tested(errors.fit(seen), new) if mode.counts != REFUSED and new else None
    mode = mode.with_description(
        error=error, confusions=population.confusions(held), fault=population.faults.fault_of(inside)
    )
    return mode.with_description(heading=population.title(_with_subject(population, mode, inside)))


def _with_subject(population: Population, mode: Mode, inside: Sequence[bool]) -> Mode:
    """The mode with words for its topic, if it has a topic that nobody has named."""
    if not mode.boundary.is_topic or mode.boundary.subject:
        return mode
    prompts, rows = [result.case.own_text for result in population.results], np.array(inside, dtype=bool)
    central = prompts[np.flatnonzero(rows)[clusters.by_centrality(population.points[rows])[0]]] if rows.any() else ""
    return mode.with_claim(boundary=replace(mode.boundary, subject=subjects.subject(prompts, rows, central)))


def describe_all(population: Population, findings: Findings, modes: Iterable[Mode]) -> None:
    """Describes these modes of the findings, and lists the cases inside each."""
    for mode in modes:
        # A replay brings a mode of replies without its trial, as only the new target's replies can make one.
        if mode.boundary.needs_reply and not findings.trial_of(mode).inside:
            share = population.share_of(mode.boundary)
            findings.put_trial(
                planning.on_recorded(population, mode.with_description(share=share)), population.answered
            )
        findings.put(described(population, findings.modes[mode.id], findings.trial_of(mode).inside))
        findings.members[mode.id] = population.members(mode.boundary)
