"""Plans the runs that ask a chosen few of many cases: `baseline --select` and `assess`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from workbench.assess import pool
from workbench.cases.scores import read_scores
from workbench.core.records import Case, digest
from workbench.findings import families
from workbench.runs import control
from workbench.session.jobs import Inputs
from workbench.store import outcomes, results, settings
from workbench.store.file import Store

SAMPLES = 5
DOMAINS = pool.DOMAINS
_ID_COLUMNS = ("id", "key", "question_id", "unique_id", "idx", "index")
_MOST_DIMENSIONS = 16
Scores = dict[str, float]  # one earlier model's, by case id


@dataclass(frozen=True)
class Choosing:
    probes: int
    adaptive: bool = False
    precision: float | None = None  # stop once the interval is no wider than this on each side
    history: Sequence[Scores] = field(default_factory=list)


def read_history(paths: Sequence[Path], cases: Sequence[Case]) -> tuple[list[Scores], list[str]]:
    """Earlier sessions and score tables, with warnings. A table names prompts by the data's ids, or by ours."""
    names = {str(case.values[name]): case.id for name in _ID_COLUMNS[::-1] for case in cases if name in case.values}
    names |= {case.id: case.id for case in cases}
    history, warnings = [], []
    for path in paths:
        if path.suffix == ".db":
            with Store.open(path, read_only=True) as store:
                verdicts = outcomes.verdicts(store, [case.id for case in cases])
            models = [{name: float(v == "pass") for name, v in verdicts.items() if v != "unverified"}]
        else:
            models = [{names[name]: score for name, score in each.items()} for each in read_scores(path, names)]
        models = [each for each in models if each]
        if not models:
            warnings.append(f"{path} has none of these cases, so it is not used.")
        elif (held := sum(map(len, models)) / len(models) / len(cases)) < 1:
            warnings.append(
                f"{path} lacks {1 - held:.1%} of the scores for these cases, and is used where it has them."
            )
        history += models
    return history, warnings


def dimension_column(cases: Sequence[Case]) -> str | None:
    """The first metadata column that sorts the cases into a few named groups."""
    for name in dict.fromkeys(name for case in cases[:200] for name in case.values):
        groups = Counter(case.values.get(name) if isinstance(case.values.get(name), str) else None for case in cases)
        if None not in groups and 1 < len(groups) <= min(_MOST_DIMENSIONS, len(cases) / 3):
            return name
    return None


def select(store: Store, cases: Sequence[Case], choosing: Choosing) -> int:
    return _submit(store, "select", cases, choosing, {}, calls_each=1)


def assess(store: Store, inputs: Inputs, choosing: Choosing, domains: Sequence[str] = ()) -> int:
    """With no inputs, takes the built-in pool. Each family or data set that is named is a dimension, or has several."""
    built_in = pool.dimensions(domains) if domains or not inputs else {}
    drawn = built_in | {family.name: [family] for family in inputs.families}
    cases, seed = list(inputs.cases), settings.running(store).seed
    spec = {
        "column": dimension_column(cases),
        "dimensions": {family.name: name for name, listed in drawn.items() for family in listed},
    }
    for listed in drawn.values():
        families.add(store, listed)
        cases += pool.cases(listed, choosing.probes, seed)
    # Beside its samples, a probe may need a twin, and a reply that was stored without logprobs is asked again.
    return _submit(store, "assess", cases, choosing, spec, calls_each=SAMPLES + 2)


def _submit(
    store: Store, kind: str, cases: Sequence[Case], choosing: Choosing, more: dict[str, Any], calls_each: int
) -> int:
    spec = asdict(choosing) | {"history": digest(choosing.history), "cases": digest([case.id for case in cases])}
    with store.writing():
        run = control.submit(store, kind, spec | more, calls_each * min(choosing.probes, len(cases)))
        results.plan(store, run, cases, "pool")
        settings.put_analysis(store, "history", spec["history"], choosing.history)
    return run
