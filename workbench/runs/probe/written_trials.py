"""Tests a data set's mode on newly written cases, when too few of its own were held out."""

from collections.abc import Container
from itertools import cycle, islice

from workbench.findings import loading
from workbench.modes.mode import Basis, Mode
from workbench.modes.testing.trial import FEWEST, Trial
from workbench.modes.topics.prompts import extended
from workbench.runs.probe.writing import Writer
from workbench.runs.stages import confirming
from workbench.store import modes
from workbench.store.cases import results
from workbench.store.file import Store

_A_SIDE = 16


def _is_short_of_cases(store: Store, mode: Mode) -> bool:
    fewest = min(len(modes.case_ids(store, mode.id, side)) for side in ("inside", "outside"))
    # A written case has no metadata and is no move's variant, so it can test only a boundary in its text.
    return mode.status == "candidate" and mode.boundary.is_in_text and fewest < FEWEST


async def plan(writer: Writer, sources: Container[str]) -> None:
    """Fixes such trials. The controls are written too, lest one set the generator's style against the data's."""
    job, store = writer.job, writer.job.store
    for mode in modes.every(store):
        count = min(_A_SIDE, (job.left - results.unanswered(store, job.run.id)) // 2)
        if count < FEWEST or mode.source not in sources or not _is_short_of_cases(store, mode):
            continue
        population = loading.population(store, mode.source)
        members = set(population.members(mode.boundary))
        parents = job.shuffled([case for case in population.cases if not case.parent])
        sides = ([case for case in parents if (case.id in members) == side] for side in (True, False))
        examples = [case for side in sides for case in islice(cycle(side), count)]
        if not (written := [case for case in await job.each(examples, writer.write_like) if case]):
            continue
        boundary = extended(mode.boundary, population.cases, written, population.evidence.embedder)
        trial = Trial.on(mode.with_claim(boundary=boundary), written, Basis.NEW_CASES)
        if min(len(trial.inside), len(trial.outside)) >= FEWEST / 2:
            with store.writing():
                confirming.save(job, [trial])
                modes.set_cases(store, mode.id, "member", [*members, *(case.id for case in trial.inside)])
