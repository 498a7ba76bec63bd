"""Lifts a data set's cases into families, and takes back the failures of one that comes under suspicion."""

import contextlib
import re
from collections.abc import Container, Iterable, Sequence
from dataclasses import replace
from functools import partial

from workbench.checks.attempt import SUSPECT_FAMILY, unverified
from workbench.core.investigation import Stage
from workbench.core.provenance import Lifting
from workbench.core.records import Case, Result
from workbench.families.family import Family
from workbench.findings import families
from workbench.generate import lifting
from workbench.generate.generator import Generator
from workbench.runs.engine.job import Job, OutOfBudget
from workbench.runs.probe.offers import HOPELESS
from workbench.runs.probe.writing import Writer
from workbench.search.family_source import FamilySource
from workbench.store import generation, notebook, settings
from workbench.store.cases import results

_PROBES_A_CALL = 50  # lifting stops once it has made one generator call for this many probes of the budget
_TOPIC_CASES = 6
_SOLVED = "computed by two solvers that agree here, and that both give the known answer of the seed"
_WATCHED = 40  # the draws of a lifted family over which it may come under suspicion
_SUSPECT_AFTER, _SUSPECT_SHARE = 10, 0.8


def lifted_in(job: Job) -> list[str]:
    """The names of the families that this run has lifted."""
    return [
        name for name, each in settings.families(job.store).items() if each.lifting and each.lifting.run == job.run.id
    ]


def originals(job: Job, source: str) -> list[Case]:
    return [case for case in results.cases(job.store, source) if not case.parent]


async def lift_cases(writer: Writer, sources: Sequence[str]) -> None:
    """Lifts a few parents of each data set, failures first. A topic's parents have to be written first."""
    job, offers = writer.job, writer.offers
    job.phase("lifting seeds", Stage.START)
    with contextlib.suppress(OutOfBudget):
        if topic := writer.topic:
            await writer.write_first(topic, lambda: len(writer.prompts(topic)) < min(_TOPIC_CASES, job.total))
        allowed = offers.calls + max(4, job.total // _PROBES_A_CALL)
        waiting = [] if job.run.used and lifted_in(job) else _parents(job, sources)
        offers.useless_in_a_row = 0
        while waiting and offers.calls < allowed and offers.useless_in_a_row < HOPELESS:
            count = max(1, min(job.settings.concurrency, HOPELESS, (allowed - offers.calls) // 6))
            await job.each(waiting[:count], partial(_lift, writer))
            del waiting[:count]
        # Parents that resist lifting say little about the generator, so it gets a fresh chance at single cases.
        offers.useless_in_a_row = 0
        await writer.write_first(sources[0], lambda: not offers.accepted and not lifted_in(job))


def _parents(job: Job, sources: Sequence[str]) -> list[Case]:
    """One untried parent of each shape, failures first."""
    store = job.store
    parents = [case for source in sources for case in originals(job, source) if lifting.is_liftable(case)]
    failed = {result.case.id for source in sources for result in results.first_results(store, source) if result.failed}
    # A run that resumes with nothing lifted may have been given a better generator, so it tries again.
    tried = set() if job.run.used else set(generation.tried(store, "family"))
    lifted = {each.lifting.parent for each in settings.families(store).values() if each.lifting}
    done = {lifting.shape(case.prompt) for case in parents if case.id in lifted}
    by_shape: dict[str, Case] = {}
    for case in sorted(job.shuffled(parents), key=lambda case: case.id not in failed):
        if case.id not in tried and (shape := lifting.shape(case.prompt)) not in done:
            by_shape.setdefault(shape, case)
    return list(by_shape.values())


async def _lift(writer: Writer, parent: Case) -> None:
    job, tool_calls = writer.job, list[str]()
    name = f"{re.sub(r'[^a-zA-Z0-9]+', '_', parent.source).strip('_')[:24] or 'lifted'}_{parent.id[:6]}"

    async def make(generator: Generator) -> Family:
        generator.tool_calls = tool_calls
        return await lifting.lift(generator, parent, name)

    if family := await writer.offers.attempt("family", parent.id, make):
        families.add(job.store, [family], Lifting(parent.id, job.run.id, _SOLVED, tool_calls))
        notebook.log(job.store, "family", f"Lifted case {parent.id[:8]} into the family {name}")
        await job.ask(parent, "search")


def watch(job: Job, searched: Iterable[FamilySource]) -> None:
    """Has each lifted family closed if it fails almost everywhere though its parent passed, as it is likely wrong."""
    for source in searched:
        if made := settings.lifting(job.store, source.family.name):
            source.on_draw = partial(_weigh_draw, job, source, made, [])


def _weigh_draw(job: Job, lifted: FamilySource, made: Lifting, drawn: list[Result], result: Result) -> None:
    drawn.append(result)
    if len(drawn) >= _WATCHED or lifted.branch.closed:
        return
    store, name, failed = job.store, lifted.family.name, [each.failed for each in drawn if each.verified]
    parent = results.get(store, made.parent)
    if (
        parent
        and parent.verdict == "pass"
        and len(failed) >= _SUSPECT_AFTER
        and sum(failed) >= _SUSPECT_SHARE * len(failed)
    ):
        settings.set_lifting(store, name, replace(made, suspect=True))
        warning = f"The family {name} is suspect: it fails almost everywhere, though its seed passed."
        notebook.log(store, "warning", warning)
        lifted.close("suspect")


def withdraw_suspects(job: Job, searched: Container[str]) -> None:
    """Makes every failure of a suspect family unverified."""
    reason = "Its family fails almost everywhere, though the seed passed, so the family itself may be wrong."
    suspects = [name for name, each in settings.families(job.store).items() if each.is_suspect and name in searched]
    for name in suspects:
        with job.store.writing():
            for result in results.first_results(job.store, name):
                if result.checked.verdict == "fail":
                    job.overrule(result.case, unverified(SUSPECT_FAMILY, reason, result.checked.extracted))
