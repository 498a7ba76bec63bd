"""Makes a weak node a mode, when the user asks."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from workbench.boxes import weak
from workbench.core.errors import WorkbenchError
from workbench.core.investigation import Mode
from workbench.findings.boxes import box_maps, storage
from workbench.findings.upkeep import store_trial
from workbench.modes import confirm, held_out
from workbench.modes.describe import describe
from workbench.session.triage import Decision
from workbench.store import modes, notebook, results, settings
from workbench.store.file import Store

_UNTESTED = "It is weak only with the held-out cases counted, so they cannot also test it."
_FLATTERED = "Held-out cases helped to choose it on the map, so a later test on them flatters it."


def promote(store: Store, node: box_maps.BoxNode) -> tuple[int, Decision]:
    """It is tested on the held-out cases, provided that the other cases alone show it to be weak."""
    if node.mode:
        raise WorkbenchError(f"It is mode {node.mode} already.")
    if not node.kind or not (tree := storage.tree(store, node.source)):
        raise WorkbenchError("Only a weak node can become a mode.", "Those are marked ●.")
    cases, seeds = results.cases(store, node.source), set(node.ids)
    members = {case.id for case in cases if case.id in seeds or case.group in seeds}
    for mode in modes.every(store):
        if mode.own and set(modes.case_ids(store, mode.id)) == members:
            raise WorkbenchError(f"It is mode {mode.id} already.")
    held, failed = list(filter(held_out.held_out(cases), cases)), box_maps.failures(store)
    others = {case: failed[case] for case in failed.keys() - {case.id for case in held}}
    stands = node.at in weak.significant(tree.nodes, box_maps.outcomes(tree.ids, others))
    subject = f"prompts with {node.title} ({node.kind})"
    mode = _described(
        store, Mode(node.source, None, None, share=len(seeds) / len(tree.ids), own=True), members, subject
    )
    with store.writing():
        mode = replace(mode, id=modes.save(store, mode), why=_UNTESTED)
        modes.set_cases(store, mode.id, "member", members)
        settings.put_analysis(store, "subject", str(mode.id), subject)
        store_trial(store, held_out.trial(mode, held, members, failed) if stands else confirm.Trial(mode))
        modes.annotate(store, mode.id, "note", "" if stands else _FLATTERED)
        summary = f"Made it mode {mode.id}, {_decided(store)[mode.id].status}"
        notebook.log(store, "decision", f"Promoted a {node.kind} to mode {mode.id}: {node.title}")

    def revert() -> None:
        # The connection that made the mode may have been a thread's, and have closed.
        with Store.open(store.path) as again, again.writing():
            modes.save(again, replace(mode, own=False))
            modes.annotate(again, mode.id, "note", "")
            modes.drop_if_untouched(again, mode.id)
            settings.put_analysis(again, "subject", str(mode.id), "")
            _decided(again)
            notebook.log(again, "decision", f"Undid: {summary}")

    return mode.id, Decision(summary, revert)


def _described(store: Store, mode: Mode, members: set[str], subject: str) -> Mode:
    seen = list(results.first_results(store, mode.source))
    prompts = {case.id: case.prompt for case in storage.seeds(store, mode.source)}
    boxes = storage.boxes(store, [prompts.get(result.case.group, result.case.prompt) for result in seen])
    centres = boxes.centre - 0.5 if boxes else np.zeros((len(seen), 1))
    return describe(mode, seen, [result.case.id in members for result in seen], centres, subject)


def _decided(store: Store) -> dict[int, Mode]:
    """False discoveries are controlled over all modes, so one more or less can change the others."""
    decided = confirm.decide(modes.every(store, merged=True))
    for mode in decided:
        modes.save(store, mode)
    return {mode.id: mode for mode in decided}
