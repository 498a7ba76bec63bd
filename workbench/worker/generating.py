"""The generator's part in a probe: lifting seeds into families, writing single cases, and naming topics."""

from __future__ import annotations

import asyncio
import contextlib
import re
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import TypeVar

from workbench.cases.family import Family
from workbench.checks.attempt import DOUBTFUL_REFERENCE, unverified
from workbench.core.errors import Paused
from workbench.core.records import Case, Leaf, Result
from workbench.core.text import one_line
from workbench.findings import families
from workbench.generate import lifting, singles
from workbench.generate.generator import Generator, Rejected, text_of
from workbench.models.encoder import Encoder
from workbench.modes import clusters
from workbench.runs.job import Job, OutOfBudget
from workbench.search.data_source import DataSource
from workbench.search.written import Written
from workbench.session import jobs, wording
from workbench.store import generation, modes, notebook, results, settings

T = TypeVar("T")
_HOPELESS = 8  # useless offers in a row
_PROBES_A_LIFTING_CALL = 50  # lifting stops once it has made one generator call for this many probes of the budget
_PROBES_A_CALL = 25  # and single cases beside the families stop at this
_CALLS_A_SINGLE = 3
_FEW_UNLIFTABLE = 0.1
_TOPIC_SEEDS = 6
_MEDOIDS = 6
_UNBACKED = Rejected("unbacked", "Its answer has neither code nor a quote behind it.")
_SOLVED = "computed by two solvers that agree here, and that both give the known answer of the seed"
_TITLE = """These prompts belong together, and a model tends to fail on them:
{inside}
A failure, and the pass most like it:
{pair}

Say in at most eight words what the failing prompts have in common. Reply with {{"title": "..."}}"""


class Generating:
    def __init__(self, job: Job) -> None:
        self._job, self._store = job, job.store
        self._model = job.helper("generator")
        self._library = generation.Documents(job.store) or None
        self._turn = sum(len(generation.tried(job.store, kind)) for kind in ("family", "macro", "micro"))
        self._calls = self._accepted = self._useless_in_a_row = self._written = 0
        self._last_rejection = ""
        self._failures: list[Result] = []
        self._prompts: dict[str, list[str]] = {}
        self._medoids: dict[str, tuple[int, asyncio.Future[list[str]]]] = {}
        self._arms: list[Written] = []

    async def _attempt(self, kind: str, seed: str | None, make: Callable[[Generator], Awaitable[T]]) -> T | None:
        self._turn += 1
        generator = Generator(self._model, self._library, self._turn)
        try:
            made = await make(generator)
        except Rejected as rejection:
            self._record(kind, seed, rejection)
            return None
        finally:
            self._calls += generator.calls
        self._record(kind, seed, _UNBACKED if isinstance(made, singles.Single) and not made.is_backed else None)
        return made

    def _record(self, kind: str, seed: str | None, rejection: Rejected | None) -> None:
        generation.record(self._store, kind, seed, rejection.kind if rejection else None)
        self._accepted += not rejection
        self._useless_in_a_row = self._useless_in_a_row + 1 if rejection else 0
        self._last_rejection = one_line(str(rejection), 200) if rejection else ""
        if self._useless_in_a_row == 2 * _HOPELESS:
            self._job.clients.warn(
                f"The generator was set aside after {2 * _HOPELESS} useless offers in a row. "
                f"The last: {self._last_rejection}"
            )

    async def lift_seeds(self) -> None:
        """Lifts a few seeds of each data set, failures first. A topic's seeds have to be written first."""
        job, topic = self._job, self._job.spec.get("topic")
        job.phase("lifting seeds")
        with contextlib.suppress(OutOfBudget):
            if topic:
                await self._write_first(topic, lambda: len(self._known(topic)) < min(_TOPIC_SEEDS, job.total))
            allowed = self._calls + max(4, job.total // _PROBES_A_LIFTING_CALL)
            waiting = [] if job.run.used and lifted_in(job) else self._seeds()
            self._useless_in_a_row = 0
            while waiting and self._calls < allowed and self._useless_in_a_row < _HOPELESS:
                count = max(1, min(job.settings.concurrency, _HOPELESS, (allowed - self._calls) // 6))
                await job.each(waiting[:count], self._lift)
                del waiting[:count]
            # Seeds that resist lifting say little about the generator, so it gets a fresh chance at single cases.
            self._useless_in_a_row = 0
            await self._write_first(job.spec["data"][0], lambda: not self._accepted and not lifted_in(job))

    async def _write_first(self, source: str, is_needed: Callable[[], bool]) -> None:
        """Writes before the search starts, so that a useless generator is found out before the budget is spent."""
        while is_needed() or not (self._accepted or self._job.run.used):
            if self._useless_in_a_row >= _HOPELESS and not self._accepted:
                raise Paused(
                    f"The generator gave nothing usable in {_HOPELESS} attempts. The last: {self._last_rejection}",
                    "Resume with a stronger --generator or a higher --generator-max-tokens.",
                )
            if not self._is_hopeful:
                return
            is_doubted = self._useless_in_a_row > 1 and not self._accepted
            await self._job.each([source] * (_HOPELESS - self._useless_in_a_row if is_doubted else 1), self._ask_macro)

    async def _ask_macro(self, source: str) -> None:
        if case := await self._macro(source):
            await self._job.ask(case, "search", leaf=Leaf(f"{source.replace('/', ' ')}/written"))

    def _seeds(self) -> list[Case]:
        """One untried seed of each shape, failures first."""
        seeds, failed = [], set()
        for source in self._job.spec["data"]:
            seeds += [case for case in self._originals(source) if lifting.is_liftable(case)]
            failed |= {result.case.id for result in results.first_results(self._store, source) if result.failed}
        # A run that resumes with nothing lifted may have been given a better generator, so it tries again.
        tried = set() if self._job.run.used else set(generation.tried(self._store, "family"))
        lifted = {each.provenance.get("seed") for each in settings.families(self._store).values()}
        done = {lifting.shape(case.prompt) for case in seeds if case.id in lifted}
        ordered = sorted(jobs.shuffled(seeds, self._job.settings.seed), key=lambda case: case.id not in failed)
        by_shape: dict[str, Case] = {}
        for case in ordered:
            if case.id not in tried and (shape := lifting.shape(case.prompt)) not in done:
                by_shape.setdefault(shape, case)
        return list(by_shape.values())

    def _originals(self, source: str) -> list[Case]:
        return [case for case in results.cases(self._store, source) if not case.seed]

    async def _lift(self, seed: Case) -> None:
        name = f"{re.sub(r'[^a-zA-Z0-9]+', '_', seed.source).strip('_')[:24] or 'lifted'}_{seed.id[:6]}"
        tool_calls: list[str] = []

        async def make(generator: Generator) -> Family:
            generator.tool_calls = tool_calls
            return await lifting.lift(generator, seed, name)

        if family := await self._attempt("family", seed.id, make):
            provenance = {"seed": seed.id, "run": self._job.run.id, "answer": _SOLVED, "tool calls": tool_calls}
            families.add(self._store, [family], provenance)
            notebook.log(self._store, "family", f"Lifted case {seed.id[:8]} into the family {name}")
            await self._job.ask(seed, "search")

    @property
    def _is_hopeful(self) -> bool:
        return self._useless_in_a_row < 2 * _HOPELESS

    def _known(self, source: str) -> list[str]:
        if source not in self._prompts:
            self._prompts[source] = [case.prompt for case in results.cases(self._store, source)]
        return self._prompts[source]

    async def _explored(self, source: str) -> list[str]:
        """The medoids of the prompts so far. They are found again each time the prompts have grown by half."""
        prompts = self._known(source)
        if len(prompts) <= 2 * _MEDOIDS:
            return list(prompts)
        if source not in self._medoids or len(prompts) > 1.5 * self._medoids[source][0]:
            sample, encoder = prompts[:: len(prompts) // 300 + 1], Encoder(self._job.settings.encoder)
            # Loading the encoder on the event loop would make the calls in flight time out, and be bought twice.
            finding = asyncio.to_thread(lambda: [sample[i] for i in clusters.medoids(encoder.embed(sample), _MEDOIDS)])
            self._medoids[source] = len(prompts), asyncio.ensure_future(finding)
        return [*await self._medoids[source][1], *prompts[-2:]]

    async def _macro(self, source: str) -> Case | None:
        subject = self._job.spec.get("topic") or "the same general field as the examples"
        explored = await self._explored(source)
        passage = self._library.any_passage(self._turn) if self._library else None
        task = singles.macro_task(subject, explored, passage)
        return await self._single("macro", task, Case("", source=source, move="written"))

    async def _micro(self, source: str) -> Case | None:
        if not (own := [each for each in self._failures if each.case.source == source]):
            return None
        self._failures.remove(own[0])
        template = Case("", source=source, seed=own[0].case.group, move="generator's edit")
        return await self._single("micro", singles.micro_task(own[0]), template)

    async def write_like(self, example: Case) -> Case | None:
        if not self._is_hopeful:
            return None
        return await self._single(
            "macro", singles.alike_task(example.text), Case("", source=example.source, move="written")
        )

    async def _single(self, kind: str, task: str, template: Case) -> Case | None:
        known = self._known(template.source)

        async def make(generator: Generator) -> singles.Single:
            single = await singles.write_single(generator, task, template, known[-5000:])
            if single.case.prompt in known:
                raise Rejected("near-duplicate", "That question was written at the same time by another call.")
            known.append(single.case.prompt)
            return single

        if not (single := await self._attempt(kind, template.seed, make)):
            return None
        self._written += 1
        if not single.twin:
            return single.case
        with contextlib.suppress(OutOfBudget):
            return singles.twin_case(single, await self._job.ask(single.case, "aside"))
        return None

    def _most_singles(self, source: str) -> float:
        """A single case costs generator calls and a family's draw costs none, so they go where lifting cannot."""
        if not lifted_in(self._job):
            return self._job.total
        seeds = self._originals(source)
        unliftable = sum(not lifting.is_liftable(case) for case in seeds) / max(1, len(seeds))
        return self._job.total * unliftable / 2 if unliftable > _FEW_UNLIFTABLE else 0

    def join(self, data: DataSource, source: str) -> None:
        """Adds the written macro and micro leaves under a data set's node."""
        job, most = self._job, self._most_singles(source)
        self._failures += [r for r in results.first_results(self._store, source) if _is_editable(r)][:200]

        def wanted(ahead: int) -> bool:
            writing = sum(arm.under_way for arm in self._arms)
            is_cheap = self._calls + _CALLS_A_SINGLE * (writing + 1) <= job.total / _PROBES_A_CALL
            has_room = (is_cheap or self._written + writing < most) and ahead < job.left
            return has_room and self._is_hopeful and not job.clients.stopped

        def has_failure(ahead: int) -> bool:
            return wanted(ahead) and ahead < sum(each.case.source == source for each in self._failures)

        data.on_result = self._notice
        macro = data.branch.grow("written", "generated", "macro: written by the generator")
        micro = data.branch.grow("edited", "generated", "micro: edited by the generator")
        self._arms.append(Written(micro, partial(self._micro, source), has_failure, self._notice))
        self._arms.append(Written(macro, partial(self._macro, source), wanted, self._notice))

    def _notice(self, result: Result) -> None:
        """A failure of a seed or of a written case waits for the generator's edit."""
        if _is_editable(result):
            self._failures.append(result)

    def preparing(self) -> set[asyncio.Future[Case | None]]:
        if error := next((arm.error for arm in self._arms if arm.error), None):
            raise error
        return {task for arm in self._arms for task in arm.replenish()}

    async def finish(self) -> None:
        await asyncio.gather(*(arm.finish() for arm in self._arms))
        self._arms.clear()
        self._useless_in_a_row = 0  # one that ran out of new ideas may still write cases like given ones

    async def audit(self) -> None:
        """Two programs can share a mistake, so each failure of a computed single case is put to a third."""
        store = self._store
        doubt = "A third program gave another answer, so the reference may be wrong."

        async def review(result: Result) -> None:
            if await singles.is_disputed(Generator(self._model), result.case):
                verdict = unverified(DOUBTFUL_REFERENCE, doubt, result.checked.extracted)
                results.set_verdict(store, results.seq_of(store, result.case.id) or 0, verdict)

        asked = [result for source in self._job.spec["data"] for result in results.first_results(store, source)]
        await self._job.each([r for r in asked if r.checked.verdict == "fail" and "code" in r.case.provenance], review)

    async def name_topics(self, sources: Sequence[str]) -> None:
        store = self._store
        for mode in modes.every(store):
            is_topic = mode.source in sources and not mode.rule and mode.status == "confirmed"
            if is_topic and not settings.analysis(store, "subject", str(mode.id)):
                inside = "".join(f"- {one_line(r.case.prompt, 300)}\n" for r in results.get_all(store, mode.central))
                pair = "\n".join(f"- {wording.exchange(r, 300)}" for r in results.get_all(store, mode.pair))
                with contextlib.suppress(Rejected):
                    task = _TITLE.format(inside=inside, pair=pair)
                    title = await Generator(self._model).obtain(task, lambda offer: text_of(offer, "title"), tries=1)
                    settings.put_analysis(store, "subject", str(mode.id), one_line(title, 80))


def _is_editable(result: Result) -> bool:
    return result.failed and result.case.move in (None, "written")


def lifted_in(job: Job) -> list[str]:
    return [name for name, each in settings.families(job.store).items() if each.provenance.get("run") == job.run.id]
