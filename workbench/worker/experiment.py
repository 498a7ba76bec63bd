"""Runs an experiment. Its cases were fixed when it was planned, so running it again is how it resumes."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from workbench.core.investigation import Finding
from workbench.core.records import Case, digest
from workbench.core.settings import ModelSettings
from workbench.experiments import intervention, knowledge, region, statements
from workbench.experiments.knowledge import Need
from workbench.findings import families
from workbench.findings.scope import Scope
from workbench.generate.generator import Generator, Rejected
from workbench.runs.job import Job, OutOfBudget
from workbench.session.experiments import USUAL_BUDGET, Experiment
from workbench.store import notebook, results, settings

_STATEMENTS_AT_ONCE = 100


async def experiment(job: Job) -> str:
    job.phase("testing")
    try:
        finding = await _run(job, Experiment.load(job.spec["experiment"]))
    except OutOfBudget:
        summary = f"The budget was too small for even one comparison. About {USUAL_BUDGET} calls are needed."
        finding = Finding("inconclusive", summary)
    finding = replace(finding, summary=f"{finding.summary} {job.spec['caveat']}".strip())
    notebook.conclude(job.store, job.spec["hypothesis"], job.run.id, finding)
    return f"Hypothesis {job.spec['hypothesis']} is {finding.outcome}. {finding.summary}"


async def _run(job: Job, experiment: Experiment) -> Finding:
    planned = {case.id: case for case in results.planned(job.store, job.run.id)}
    inside, outside = ([planned[each] for each in job.spec[side]] for side in ("inside", "outside"))
    counts = Scope.load(experiment.scope).counts
    if experiment.kind == "region":
        answered = await job.each([*inside, *outside], lambda case: job.ask(case, "experiment"))
        return region.compare(answered[: len(inside)], answered[len(inside) :], counts)
    if experiment.kind == "intervention":
        return await intervention.intervene(job.ask, ModelSettings.load(job.spec["variant"]), inside, outside, counts)
    if experiment.kind == "knowledge":
        needs = await job.each(inside, partial(_needs, job, experiment.prerequisites))
        return await knowledge.examine_needs(job.ask, list(zip(inside, needs, strict=True)))
    return await _on_statements(job, experiment)


async def _needs(job: Job, typed: Sequence[str], case: Case) -> list[Need]:
    """The generator is asked only when neither the user nor the family gives any."""
    family = families.current(job.store, case.family) if case.family else None
    try:
        return knowledge.known_needs(case, family, typed) or await knowledge.written_needs(
            Generator(job.helper("generator")), case
        )
    except Rejected:
        return []


async def _on_statements(job: Job, experiment: Experiment) -> Finding:
    from workbench.signs.statements import continue_statements, read_statements

    job.phase("reading statements")
    read = continue_statements if experiment.template == "cascade" else read_statements
    wanted = [statements.to_read(experiment.template, (true, false)) for true, false in experiment.twins]
    # The experiments share their readings, which are kept so that a pause loses none.
    subject = f"{job.target.model} {read.__name__}"
    held = settings.analysis(job.store, "statements", subject) or {}
    unread = {each for pair in wanted for each in pair if digest(each) not in held}
    missing, had = sorted(unread, key=lambda each: (len(each[0]), each)), len(held)
    async for batch, readings in job.in_batches(partial(read, job.target.name), missing, _STATEMENTS_AT_ONCE):
        held |= dict(zip(map(digest, batch), readings, strict=True))
        settings.put_analysis(job.store, "statements", subject, held)
        job.phase(f"reading statements ({(len(held) - had) / len(missing):.0%})")
    measured = [[held[digest(each)] for each in pair] for pair in wanted]
    return await asyncio.to_thread(statements.conclude, experiment.template, measured)
