"""The generator's part in a probe: lifting seeds into families, writing single cases, and naming topics."""

from __future__ import annotations

import asyncio
import contextlib
import re
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import TypeVar

from workbench.cases.family import Family
from workbench.checks.attempt import unverified
from workbench.core.errors import Paused
from workbench.core.records import Case, Result
from workbench.core.text import one_line
from workbench.generate import lifting, singles
from workbench.generate.generator import Generator, Rejected, text_of
from workbench.modes import clusters
from workbench.search.tree import Branch
from workbench.search.written import Written
from workbench.session import families, jobs, wording
from workbench.session.embedding import embed
from workbench.store import generation, modes, notebook, results, settings
from workbench.worker.job import Job, OutOfBudget

T = TypeVar("T")
_HOPELESS = 8  # rejections in a row
_PROBES_A_CALL = 40  # lifting stops once it has made one generator call for this many probes of the budget
_SHARE_BESIDE_FAMILIES = 0.1  # a single case costs two generator calls, where a family's draw costs none
_TOPIC_SEEDS = 6
_MEDOIDS = 6
_SUSPECT_AFTER, _SUSPECT_SHARE = 10, 0.8
_TITLE = """These prompts belong together, and a model tends to fail on them:
{inside}
It passed this similar one: {outside}

Say in at most eight words what the prompts have in common. Reply with {{"title": "..."}}"""


class Generating:
    def __init__(self, job: Job) -> None:
        self._job, self._store = job, job.store
        self._model = job.helper("generator")
        self._library = generation.Documents(job.store) or None
        self._turn = sum(len(generation.tried(job.store, kind)) for kind in ("family", "macro", "micro"))
        self._calls = self._accepted = self._rejected_in_a_row = self._written = 0
        self._failures: list[Result] = []
        self._prompts: dict[str, list[str]] = {}
        self._medoids: dict[str, tuple[int, list[str]]] = {}
        self._arms: list[Written] = []

    async def _attempt(self, kind: str, seed: str | None, make: Callable[[Generator], Awaitable[T]]) -> T | None:
        self._turn += 1
        generator = Generator(self._model, self._library, self._turn)
        try:
            made = await make(generator)
        except Rejected as rejection:
            generation.record(self._store, kind, seed, rejection.kind)
            self._rejected_in_a_row += 1
            if self._rejected_in_a_row >= _HOPELESS and not self._accepted:
                raise Paused(
                    f"The generator gave nothing usable in {self._rejected_in_a_row} attempts. The last: {one_line(str(rejection), 200)}",
                    "Resume with a stronger --generator or a higher --generator-max-tokens.",
                ) from None
            return None
        finally:
            self._calls += generator.calls
        generation.record(self._store, kind, seed, None)
        self._accepted, self._rejected_in_a_row = self._accepted + 1, 0
        return made

    async def lift_seeds(self) -> None:
        """Lifts a few seeds of each data set, failures first. A topic's seeds have to be written first."""
        job, store = self._job, self._store
        job.phase("lifting seeds")
        with contextlib.suppress(OutOfBudget):
            for source in job.spec["data"]:
                while (
                    job.spec.get("topic") == source
                    and len(self._known(source)) < min(_TOPIC_SEEDS, job.total)
                    and self._is_hopeful
                ):
                    if case := await self._macro(source):
                        await job.ask(case, "search", node=f"{source.replace('/', ' ')}/written")
            self._calls, allowed = 0, max(4, job.total // _PROBES_A_CALL)
            seeds, tried = self._seeds(), set(generation.tried(store, "family"))
            waiting = [seed for seed in seeds if seed.id not in tried]
            while waiting and self._calls < allowed and (not job.run.used or not lifted_in(job)):
                count = max(1, min(job.settings.concurrency, (allowed - self._calls) // 5))
                await job.each(waiting[:count], self._lift)
                del waiting[:count]

    def _seeds(self) -> list[Case]:
        seeds, failed = [], set()
        for source in self._job.spec["data"]:
            seeds += [
                case for case in results.cases(self._store, source) if not case.seed and lifting.is_liftable(case)
            ]
            failed |= {result.case.id for result in results.first_results(self._store, source) if result.failed}
        return sorted(jobs.shuffled(seeds, self._job.settings.seed), key=lambda case: case.id not in failed)

    async def _lift(self, seed: Case) -> None:
        name = f"{re.sub(r'[^a-zA-Z0-9]+', '_', seed.source).strip('_')[:24] or 'lifted'}_{seed.id[:6]}"
        tool_calls: list[str] = []

        async def make(generator: Generator) -> Family:
            generator.tool_calls = tool_calls
            return await lifting.lift(generator, seed, name)

        if family := await self._attempt("family", seed.id, make):
            families.add(self._store, [family], {"seed": seed.id, "run": self._job.run.id, "tool calls": tool_calls})
            notebook.log(self._store, "family", f"Lifted case {seed.id[:8]} into the family {name}")
            await self._job.ask(seed, "search")

    @property
    def _is_hopeful(self) -> bool:
        return self._rejected_in_a_row < 2 * _HOPELESS

    def _known(self, source: str) -> list[str]:
        if source not in self._prompts:
            self._prompts[source] = [case.prompt for case in results.cases(self._store, source)]
        return self._prompts[source]

    def _explored(self, source: str) -> list[str]:
        """The medoids of the prompts so far. They are found again each time the prompts have grown by a fifth."""
        prompts = self._known(source)
        if len(prompts) <= 2 * _MEDOIDS:
            return list(prompts)
        if len(prompts) > 1.2 * self._medoids.get(source, (0, []))[0]:
            sample = prompts[:: len(prompts) // 500 + 1]
            self._medoids[source] = (
                len(prompts),
                [sample[at] for at in clusters.medoids(embed(self._store, sample), _MEDOIDS)],
            )
        return [*self._medoids[source][1], *prompts[-2:]]

    async def _macro(self, source: str) -> Case | None:
        subject = self._job.spec.get("topic") or "the same general field as the examples"
        passage = self._library.any_passage(self._turn) if self._library else None
        task = singles.macro_task(subject, self._explored(source), passage)
        return await self._single("macro", task, Case("", source=source, move="written"))

    async def _micro(self, source: str) -> Case | None:
        if not (own := [each for each in self._failures if each.case.source == source]):
            return None
        self._failures.remove(own[0])
        template = Case("", source=source, seed=own[0].case.cluster, move="generator's edit")
        return await self._single("micro", singles.micro_task(own[0]), template)

    async def _single(self, kind: str, task: str, template: Case) -> Case | None:
        known = self._known(template.source)
        single = await self._attempt(
            kind, template.seed, lambda g: singles.write_single(g, task, template, known[-5000:])
        )
        if not single or single.case.prompt in known:
            return None
        known.append(single.case.prompt)
        self._written += 1
        if not single.twin:
            return single.case
        with contextlib.suppress(OutOfBudget):
            return singles.twin_case(single, await self._job.ask(single.case, "aside"))
        return None

    def join(self, branch: Branch, source: str) -> None:
        """Adds the written macro and micro leaves under a data set's node."""
        job = self._job
        most = job.total * (_SHARE_BESIDE_FAMILIES if lifted_in(job) else 1)
        self._failures += [r for r in results.first_results(self._store, source) if r.failed and not r.case.move][:200]

        def wanted(ahead: int) -> bool:
            return self._is_hopeful and self._written + ahead < most and ahead < job.left and not job.clients.stopped

        def on_result(result: Result) -> None:
            self._failures += [result] if result.failed and result.case.move == "written" else []

        def has_failure(ahead: int) -> bool:
            return wanted(ahead) and ahead < sum(each.case.source == source for each in self._failures)

        macro = branch.grow("written", "generated", "macro: written by the generator")
        micro = branch.grow("edited", "generated", "micro: edited by the generator")
        self._arms.append(Written(macro, partial(self._macro, source), wanted, on_result))
        self._arms.append(Written(micro, partial(self._micro, source), has_failure, on_result))

    def preparing(self) -> set[asyncio.Future[Case | None]]:
        if error := next((arm.error for arm in self._arms if arm.error), None):
            raise error
        return {task for arm in self._arms for task in arm.replenish()}

    async def finish(self) -> None:
        await asyncio.gather(*(arm.finish() for arm in self._arms))

    async def name_topics(self, sources: Sequence[str]) -> None:
        store = self._store
        for mode in modes.every(store):
            if mode.source in sources and not mode.rule and not settings.analysis(store, "subject", str(mode.id)):
                inside = "".join(f"\n- {one_line(r.case.prompt, 300)}" for r in results.get_all(store, mode.central))
                outside = "".join(wording.exchange(result) for result in results.get_all(store, mode.pair[1:]))
                with contextlib.suppress(Rejected):
                    task = _TITLE.format(inside=inside, outside=outside)
                    title = await Generator(self._model).obtain(task, lambda offer: text_of(offer, "title"), tries=1)
                    settings.put_analysis(store, "subject", str(mode.id), one_line(title, 80))


def lifted_in(job: Job) -> list[str]:
    return [name for name, each in settings.families(job.store).items() if each.provenance.get("run") == job.run.id]


def suspect_if_due(job: Job, name: str, drawn: Sequence[Result]) -> bool:
    """A lifted family that fails almost everywhere, though its seed passed, is more likely wrong than the target."""
    store, provenance = job.store, settings.families(job.store)[name].provenance
    verified = [result for result in drawn if result.verified]
    seed = results.get(store, provenance.get("seed", ""))
    if not seed or seed.verdict != "pass" or len(verified) < _SUSPECT_AFTER:
        return False
    if sum(result.failed for result in verified) < _SUSPECT_SHARE * len(verified):
        return False
    settings.set_provenance(store, name, {**provenance, "suspect": True})
    notebook.log(store, "warning", f"The family {name} is suspect: it fails almost everywhere, though its seed passed.")
    return True


def withdraw_failures(job: Job, name: str) -> None:
    reason = "Its family fails almost everywhere, though the seed passed, so the family itself may be wrong."
    with job.store.writing():
        for result in results.first_results(job.store, name):
            if result.checked.verdict == "fail":
                verdict = unverified("suspect family", reason, result.checked.extracted)
                results.set_verdict(job.store, results.seq_of(job.store, result.case.id) or 0, verdict)
