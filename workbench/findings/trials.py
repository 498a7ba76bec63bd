"""Proposes modes after a probe's search, and plans the trials that the target will be asked."""

from collections.abc import Container, Mapping, Sequence
from random import Random

from workbench.core.records import Case
from workbench.findings import loading, saving
from workbench.modes import propose
from workbench.modes.candidates import Candidate
from workbench.modes.findings import Findings
from workbench.modes.populations.base import Population
from workbench.modes.testing import planning, sizing
from workbench.modes.testing.trial import Trial
from workbench.store.cases import results
from workbench.store.file import Store


def after_search(
    store: Store, searched: Sequence[Population], mapped: Mapping[str, Sequence[Candidate]], controls: Container[str]
) -> list[Candidate]:
    """Stores the modes that a search `mapped` or its results suggest, and gives them with those that await a trial.

    The cases in `controls` are to test them, and so are not looked at.
    """
    found: list[Candidate] = []

    def proposed(earlier: Findings) -> Findings:
        findings = earlier.copy()
        found.clear()
        for each in searched:
            seen = [result for result in each.searchable if result.case.id not in controls]
            found.extend(propose.in_prompts(each, findings, seen, mapped.get(each.source, ()), probing=True))
        return findings

    ranked = saving.revise(store, proposed).ranked()
    sources, taken = {each.source for each in searched}, {candidate.mode.id for candidate in found}
    waiting = [
        mode for mode in ranked if mode.source in sources and mode.status == "candidate" and mode.id not in taken
    ]
    return [*found, *(Candidate(mode) for mode in waiting if not mode.boundary.needs_reply)]


def plan(
    store: Store,
    candidates: Sequence[Candidate],
    calls: int,
    seed: str,
    early: Mapping[str, Sequence[Case]] = {},
    searched: Sequence[Population] = (),
) -> list[Trial]:
    """A trial for each candidate, all within the calls.

    After a search, `early` has each family's draws that are already being asked, and `searched` its populations.
    """
    counts = sizing.sizes(candidates, calls, {name: len(cases) for name, cases in early.items()})
    sized, loaded = list(zip((each.mode for each in candidates), counts, strict=True)), {e.source: e for e in searched}
    known, trials = results.known_ids(store) | {case.id for cases in early.values() for case in cases}, []
    for source in dict.fromkeys(mode.source for mode, _ in sized):
        own = [(mode, count) for mode, count in sized if mode.source == source]
        population = loaded.get(source) or loading.population(store, source)
        trials += planning.with_calls(population, own, known, Random(f"{seed} {source}"), early.get(source, ()))
    return trials
