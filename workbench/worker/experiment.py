"""Runs an experiment. Its cases were fixed when it was planned, so running it again is how it resumes."""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from workbench.cases import draws
from workbench.cases.family import Prerequisite
from workbench.core.errors import WorkbenchError
from workbench.core.findings import Finding
from workbench.core.records import Case
from workbench.core.settings import ModelSettings
from workbench.experiments import intervention, knowledge, region, statements
from workbench.experiments.knowledge import Need
from workbench.generate.generator import Generator, Rejected
from workbench.session import families
from workbench.session.experiments import Experiment
from workbench.store import notebook, results, settings
from workbench.worker.job import Job, OutOfBudget


async def experiment(job: Job) -> str:
    job.phase("testing")
    try:
        finding = await _run(job, Experiment.load(job.spec["experiment"]))
    except OutOfBudget:
        finding = Finding(
            "inconclusive", "The budget was too small for even one comparison. About 80 calls are needed."
        )
    finding = replace(finding, summary=f"{finding.summary} {job.spec['caveat']}".strip())
    notebook.conclude(job.store, job.spec["hypothesis"], job.run.id, finding)
    return f"Hypothesis {job.spec['hypothesis']} is {finding.outcome}. {finding.summary}"


async def _run(job: Job, experiment: Experiment) -> Finding:
    planned = {case.id: case for case in results.planned(job.store, job.run.id)}
    inside, outside = ([planned[each] for each in job.spec[side]] for side in ("inside", "outside"))
    if experiment.kind == "region":
        answered = await job.each([*inside, *outside], lambda case: job.ask(case, "experiment"))
        return region.compare(answered[: len(inside)], answered[len(inside) :])
    if experiment.kind == "intervention":
        return await intervention.intervene(job.ask, ModelSettings.load(job.spec["variant"]), inside, outside)
    if experiment.kind == "knowledge":
        needs = await job.each(inside, partial(_needs, job, experiment.prerequisites))
        return await knowledge.examine_needs(job.ask, list(zip(inside, needs, strict=True)))
    return await _on_statements(job, experiment)


async def _needs(job: Job, typed: Sequence[str], case: Case) -> list[Need]:
    """The user's own come first, then the family's, then the generator's."""
    pairs = [(question.strip(), answer.strip()) for question, _, answer in (each.rpartition("=>") for each in typed)]
    family = families.current(job.store, case.family) if case.family else None
    if (
        family
        and (family.prerequisites or any("{" in question for question, _ in pairs))
        and all("{" in q for q, _ in pairs)
    ):
        own = [Prerequisite(name=q, prompt=q, answer=a, fact=f"{q} {{answer}}.") for q, a in pairs]
        family = family.model_copy(update={"prerequisites": own or family.prerequisites})
        try:
            made = draws.prerequisite_cases(type(family).model_validate(family.model_dump()), case.values)
        except ValueError as error:
            raise WorkbenchError(f"A prerequisite cannot be used: {error}", "Use the family's own names.") from None
        return [Need(each.name, *pair) for each, pair in zip(family.prerequisites, made, strict=True)]
    if pairs:
        return [
            Need(question, Case(question, answer, source=case.source), f"{question} {answer}.")
            for question, answer in pairs
        ]
    with contextlib.suppress(Rejected):
        return await knowledge.written_needs(Generator(job.helper("generator")), case)
    return []


async def _on_statements(job: Job, experiment: Experiment) -> Finding:
    from workbench.signs.internals import read_statements

    twins = [(true, false) for true, false in experiment.twins]
    frames = statements.FRAMES if experiment.template == "paraphrase" else ()
    sets = [
        twins,
        *([(statements.framed(a, frame), statements.framed(b, frame)) for a, b in twins] for frame in frames),
    ]
    # The five experiments share their readings, which are kept so that a pause loses none.
    held = settings.analysis(job.store, "statements") or {}
    wanted = [(each, statements.shared_start(pair)) for pairs in sets for pair in pairs for each in pair]
    missing = list(dict.fromkeys(each for each in wanted if "|".join(each) not in held))
    try:
        async for batch, read in job.in_batches(partial(read_statements, job.target.name), missing, size=20):
            held |= dict(zip(map("|".join, batch), read, strict=True))
    finally:
        settings.put_analysis(job.store, "statements", "", held)
    read_sets = [
        [tuple(held[f"{each}|{statements.shared_start(pair)}"] for each in pair) for pair in pairs] for pairs in sets
    ]
    return await asyncio.to_thread(statements.conclude, experiment.template, *read_sets)
