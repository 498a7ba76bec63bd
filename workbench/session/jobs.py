"""Plans the runs that ask the target: baselines, probes and single questions."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random
from typing import Any

from workbench.cases import draws, family_files
from workbench.cases.data import DataSet, Reading, read_data
from workbench.cases.family import Family
from workbench.checks.verdict import checker_for
from workbench.core.errors import WorkbenchError
from workbench.core.records import Case, Origin, as_text, digest
from workbench.core.text import counted
from workbench.findings import families
from workbench.models import prices
from workbench.runs import control
from workbench.store import results, runs, settings, totals
from workbench.store.file import Store

_DRAWS_EACH = 25


@dataclass(frozen=True)
class Inputs:
    """The files and families that the user named, read and checked."""

    data: Sequence[DataSet] = ()
    families: Sequence[Family] = ()

    @classmethod
    def read(cls, data: Sequence[Path], family_names: Sequence[str], reading: Reading | None = None) -> Inputs:
        return cls([read_data(path, reading) for path in data], families.checked(family_names))

    def __bool__(self) -> bool:
        return bool(self.data or self.families)

    @property
    def cases(self) -> list[Case]:
        return list({case.id: case for each in self.data for case in each.cases}.values())

    def warnings(self, checker: str | None, rubric: str | None) -> list[str]:
        """What the user should know before paying. A file with nothing to check its replies by is refused."""
        found = []
        for each in self.data:
            cases = each.cases
            blank = (
                0
                if rubric
                else sum(case.reference in (None, "", []) and not checker_for(case, checker) for case in cases)
            )
            if blank == len(cases):
                raise WorkbenchError(
                    f"{each.name} has no references, so no reply could be checked.",
                    "Name their column with --reference-column, or give --checker, or --rubric with --judge.",
                )
            found += [f"{counted(blank, 'case')} in {each.name} with no reference will be unverified."] * bool(blank)
            if repeated := len(each.rows) - len(cases):
                found.append(f"{counted(repeated, 'repeated row')} in {each.name} will be asked only once.")
        return found


def plan_run(store: Store, kind: str, cases: Sequence[Case], spec: dict[str, Any], origin: Origin = "baseline") -> int:
    """A run that asks these cases, whose budget is the replies that the session lacks."""
    with store.writing():
        run = control.submit(store, kind, spec | {"cases": digest([case.id for case in cases])})
        results.plan(store, run, cases, origin)
        runs.update(
            store, run, budget=runs.get(store, run).used + results.unanswered(store, run, spec.get("repeats", 1))
        )
    return run


def baseline(store: Store, inputs: Inputs, limit: int | None = None, repeats: int = 1) -> int:
    """With no inputs, takes the session's own families and data, or else the built-in families."""
    cases, named = inputs.cases, list(inputs.families)
    if not inputs:
        cases = [case for name in results.data_sets(store) for case in results.cases(store, name) if not case.seed]
        named = list(families.declared(store).values()) or ([] if cases else list(family_files.built_in()))
    cases = cases[:limit]
    count = _DRAWS_EACH * len(named) if limit is None else limit - len(cases)
    cases += draws.draw_evenly(named, count, settings.running(store).seed)
    families.add(store, named)
    return plan_run(store, "baseline", cases, {"repeats": repeats})


def probe(
    store: Store,
    inputs: Inputs,
    budget: int,
    strategy: str = "mcts",
    topic: str | None = None,
    generate: bool = True,
    specific_first: bool = False,
) -> int:
    """Searches what is named, or else the session's families and cases, or else the built-in families."""
    named, data = list(inputs.families), [topic] if topic else []
    if not inputs and not topic:
        named, data = list(families.declared(store).values()), results.data_sets(store)
        named = named or ([] if data else list(family_files.built_in()))
    families.add(store, named)
    with store.writing():
        for case in inputs.cases:
            results.add_case(store, case, "pool")
        # A file that the session already holds under another name is searched under that name.
        data += [held.source for each in inputs.data if (held := results.case(store, each.cases[-1].id))]
        spec = {
            "families": [family.name for family in named],
            "data": list(dict.fromkeys(data)),
            "topic": topic,
            "strategy": strategy,
            "specific_first": specific_first,
            "generate": bool(generate and data and settings.model(store, "generator")),
            "budget": budget,
        }
        return control.submit(store, "probe", spec, budget)


def probe_source(store: Store, source: str, budget: int, **options: Any) -> int:
    """Searches one family or data set of the session."""
    kind = "families" if source in settings.families(store) else "data"
    spec = {"families": [], "data": [], "strategy": "mcts", "budget": budget, kind: [source]}
    return control.submit(store, "probe", spec | options, budget)


def edited(original: Case, prompt: str, reference: str) -> Case:
    """It is no longer a draw from its family or a row of its data set, so it goes in a source of its own."""
    kept = reference == as_text(original.reference)
    return replace(
        original,
        prompt=prompt,
        reference=original.reference if kept else reference or None,
        check=original.check if kept else None,
        source="edited",
        family=None,
        values={},
        seed=original.id,
        move="edited",
        provenance={"answer": "given by the user"},
    )


def ask(store: Store, case: Case) -> int:
    return plan_run(store, "ask", [case], {}, "experiment")


def shuffled(cases: Sequence[Case], seed: int) -> list[Case]:
    return Random(seed).sample(list(cases), len(cases))


def cost_of(store: Store, calls: int, prompt_tokens: int = 100) -> str:
    """A sentence on what this many calls to the target would cost, by its calls so far."""
    target, used = settings.model(store), totals.usage(store)["target"]
    each = (used.input_tokens / used.calls, used.output_tokens / used.calls) if used.calls else (prompt_tokens, 200)
    return prices.estimate(target, calls, *each)
