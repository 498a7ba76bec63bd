"""Plans, stores and decides the trials of a session's modes."""

from collections.abc import Mapping, Sequence
from random import Random

from workbench.core.records import Case
from workbench.findings import populations
from workbench.modes import sizing
from workbench.modes.candidates import Candidate
from workbench.modes.mode import Mode
from workbench.modes.space import Space
from workbench.modes.trial import Trial, decide
from workbench.store import modes, notebook, readings, results
from workbench.store.file import Store


def plan(
    store: Store,
    candidates: Sequence[Candidate],
    calls: int,
    seed: str,
    early: Mapping[str, Sequence[Case]] = {},
    spaces: Mapping[str, Space] = {},
) -> list[Trial]:
    """A trial for each candidate, all within the calls.

    After a search, `early` has each family's draws that are already being asked, and `spaces` its spare ones.
    """
    counts = sizing.sizes(candidates, calls, {name: len(cases) for name, cases in early.items()})
    sized = list(zip((each.mode for each in candidates), counts, strict=True))
    known, trials = results.known_ids(store) | {case.id for cases in early.values() for case in cases}, []
    for source in dict.fromkeys(mode.source for mode, _ in sized):
        own = [(mode, count) for mode, count in sized if mode.source == source]
        trials += populations.load(store, source, spaces.get(source)).trials(
            own, known, Random(f"{seed} {source}"), early.get(source, ())
        )
    return trials


def save(store: Store, trial: Trial) -> None:
    """Stores the mode with its trial, which replaces any earlier one."""
    with store.writing():
        modes.save(store, trial.mode)
        modes.set_cases(store, trial.mode.id, "inside", (case.id for case in trial.inside))
        modes.set_cases(store, trial.mode.id, "outside", (case.id for case in trial.outside))


def decide_all(store: Store) -> dict[int, Mode]:
    """Confirms or rejects every mode afresh, as false discoveries are controlled over all of them together."""
    before = modes.every(store, merged=True)
    after = decide(before, readings.in_doubt(store))
    with store.writing():
        for old, new in zip(before, after, strict=True):
            if new != old:
                modes.save(store, new)
            if new.status != old.status:
                notebook.log(store, "mode", f"Mode {new.id} is {new.status}: {new.title}")
    return {mode.id: mode for mode in after}
