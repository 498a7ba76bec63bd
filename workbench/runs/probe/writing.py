"""Has the generator write single cases: new ones, edits of failures, and ones like an example."""

import asyncio
import contextlib
from collections.abc import Callable

from workbench.core.errors import Paused
from workbench.core.records import Case, Leaf, Result
from workbench.generate import singles
from workbench.generate.generator import Generator, Rejected
from workbench.models.embeddings.encoder import Encoder
from workbench.modes.topics import clusters
from workbench.runs.engine.job import Job, OutOfBudget
from workbench.runs.probe.offers import HOPELESS, Offers
from workbench.store.cases import results

_MEDOIDS = 6


class Writer:
    def __init__(self, job: Job, topic: str | None) -> None:
        self.job, self.topic, self.offers = job, topic, Offers(job)
        self.written = 0
        self._prompts: dict[str, list[str]] = {}
        self._medoids: dict[str, tuple[int, asyncio.Future[list[str]]]] = {}

    def prompts(self, source: str) -> list[str]:
        """The prompts that a data set has, with those written since."""
        if source not in self._prompts:
            self._prompts[source] = [case.prompt for case in results.cases(self.job.store, source)]
        return self._prompts[source]

    async def write_new(self, source: str) -> Case | None:
        """A case unlike those that the data set has."""
        subject, library = self.topic or "the same general field as the examples", self.offers.library
        explored = await self._explored(source)
        task = singles.macro_task(subject, explored, library.any_passage(self.offers.turn) if library else None)
        return await self._write("macro", task, Case("", source=source, move="written"))

    async def write_edit(self, failure: Result) -> Case | None:
        case = failure.case
        if case.has_images:
            return None  # the generator writes text, which would ask about a picture that is not there
        template = Case("", source=case.source, parent=case.original, leader=case.leader, move="generator's edit")
        return await self._write("micro", singles.micro_task(failure), template)

    async def write_like(self, example: Case) -> Case | None:
        task, template = singles.alike_task(example.text), Case("", source=example.source, move="written")
        return await self._write("macro", task, template) if self.offers.are_hopeful else None

    async def write_first(self, source: str, is_needed: Callable[[], bool]) -> None:
        """Writes and asks cases before the search, so that a useless generator is found out before it is paid for."""
        offers = self.offers

        async def ask_new(_: int) -> None:
            if case := await self.write_new(source):
                await self.job.ask(case, "search", leaf=Leaf(f"{source.replace('/', ' ')}/written"))

        while is_needed() or not (offers.accepted or self.job.run.used):
            if offers.useless_in_a_row >= HOPELESS and not offers.accepted:
                raise Paused(
                    f"The generator gave nothing usable in {HOPELESS} attempts. The last: {offers.last_rejection}",
                    "Resume with a stronger --generator or a higher --generator-max-tokens.",
                )
            if not offers.are_hopeful:
                return
            is_doubted = offers.useless_in_a_row > 1 and not offers.accepted
            await self.job.each(range(HOPELESS - offers.useless_in_a_row if is_doubted else 1), ask_new)

    async def _explored(self, source: str) -> list[str]:
        """The medoids of the prompts so far. They are found again each time the prompts have grown by half."""
        prompts = self.prompts(source)
        if len(prompts) <= 2 * _MEDOIDS:
            return list(prompts)
        if source not in self._medoids or len(prompts) > 1.5 * self._medoids[source][0]:
            sample, encoder = prompts[:: len(prompts) // 300 + 1], Encoder(self.job.settings.encoder)
            # Loading the encoder on the event loop would make the calls in flight time out, and be bought twice.
            finding = asyncio.to_thread(lambda: [sample[i] for i in clusters.medoids(encoder.embed(sample), _MEDOIDS)])
            self._medoids[source] = len(prompts), asyncio.ensure_future(finding)
        return [*await self._medoids[source][1], *prompts[-2:]]

    async def _write(self, kind: str, task: str, template: Case) -> Case | None:
        known = self.prompts(template.source)

        async def make(generator: Generator) -> singles.Single:
            single = await singles.write_single(generator, task, template, known[-5000:])
            if single.case.prompt in known:
                raise Rejected("near-duplicate", "That question was written at the same time by another call.")
            known.append(single.case.prompt)
            return single

        if not (single := await self.offers.attempt(kind, template.parent, make)):
            return None
        self.written += 1
        if not single.twin:
            return single.case
        with contextlib.suppress(OutOfBudget):
            return singles.twin_case(single, await self.job.ask(single.case, "aside"))
        return None
