"""Makes a weak node a mode, when the user asks."""

from dataclasses import replace

import numpy as np

from workbench.boxes import weak
from workbench.core.errors import WorkbenchError
from workbench.core.records import originals
from workbench.findings import trials
from workbench.findings.boxes import box_maps, storage
from workbench.findings.populations.data import DataPopulation
from workbench.modes.boundary import Boundary
from workbench.modes.describe import describe
from workbench.modes.mode import Mode
from workbench.modes.trial import Trial
from workbench.session.triage import Decision
from workbench.store import modes, notebook
from workbench.store.file import Store

_UNTESTED = "It is weak only with the held-out cases counted, so they cannot also test it."
_FLATTERED = "Held-out cases helped to choose it on the map, so a later test on them flatters it."


def promote(store: Store, node: box_maps.BoxNode) -> tuple[int, Decision]:
    """Makes the node a mode. The held-out cases test it, provided that the others alone show it to be weak."""
    if node.mode:
        raise WorkbenchError(f"It is mode {node.mode} already.")
    if not node.kind or not (tree := storage.tree(store, node.source)):
        raise WorkbenchError("Only a weak node can become a mode.", "Those are marked ●.")
    population = DataPopulation(store, node.source)
    boundary = Boundary(topic=frozenset(node.ids), subject=f"prompts with {node.title} ({node.kind})")
    members = set(population.members(boundary))
    for mode in modes.every(store):
        if mode.own and set(modes.case_ids(store, mode.id)) == members:
            raise WorkbenchError(f"It is mode {mode.id} already.")
    others = {result.case.id: result.failed for result in population.not_held_out if result.verified}
    stands = node.at in weak.significant(tree.nodes, box_maps.outcomes(store, tree.ids, others))
    mode = _described(population, Mode(node.source, None, boundary, share=len(node.ids) / len(tree.ids), own=True))
    with store.writing():
        mode = replace(mode, id=modes.save(store, mode), why=_UNTESTED)
        modes.set_cases(store, mode.id, "member", members)
        modes.set_subject(store, mode.id, boundary.subject)
        trials.save(store, population.held_out_trial(mode) if stands else Trial(mode))
        modes.annotate(store, mode.id, "note", "" if stands else _FLATTERED)
        summary = f"Made it mode {mode.id}, {trials.decide_all(store)[mode.id].status}"
        notebook.log(store, "decision", f"Promoted a {node.kind} to mode {mode.id}: {node.title}")

    def revert(store: Store) -> None:
        modes.save(store, replace(mode, own=False))
        modes.annotate(store, mode.id, "note", "")
        modes.drop_if_untouched(store, mode.id)
        modes.set_subject(store, mode.id, "")
        trials.decide_all(store)

    return mode.id, Decision(summary, revert)


def _described(population: DataPopulation, mode: Mode) -> Mode:
    """The mode with examples chosen by the centres of the boxes, which saves loading the encoder."""
    store, asked = population.store, [result.case for result in population.results]
    prompts = {case.id: case.prompt for case in originals(population.cases)}
    boxes = storage.boxes(store, [prompts.get(case.original, case.prompt) for case in asked])
    centres = boxes.centre - 0.5 if boxes else np.zeros((len(asked), 1))
    mode = describe(mode, population.results, mode.boundary.contains(asked), centres)
    return replace(mode, heading=population.phrasing.title(mode))
