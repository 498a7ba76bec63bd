"""The generator's second look at a probe's results: it audits failures, and names topics."""

import contextlib
from collections.abc import Sequence

from workbench.checks.attempt import DOUBTFUL_REFERENCE, unverified
from workbench.core.records import Result
from workbench.core.text import one_line
from workbench.generate import singles
from workbench.generate.generator import Generator, Rejected, text_of
from workbench.runs.engine.job import Job
from workbench.session import wording
from workbench.store import modes
from workbench.store.cases import results

_DOUBT = "A third program gave another answer, so the reference may be wrong."
_TITLE = """These prompts belong together, and a model tends to fail on them:
{inside}
A failure, and the pass most like it:
{pair}

Say in at most eight words what the failing prompts have in common. Reply with {{"title": "..."}}"""


async def audit(job: Job, sources: Sequence[str]) -> None:
    """Puts each failure of a computed single case to a third program, since two can share a mistake."""

    async def review(result: Result) -> None:
        if await singles.is_disputed(Generator(job.helper("generator")), result.case):
            job.overrule(result.case, unverified(DOUBTFUL_REFERENCE, _DOUBT, result.checked.extracted))

    asked = [result for source in sources for result in results.first_results(job.store, source)]
    await job.each([r for r in asked if r.checked.verdict == "fail" and r.case.provenance.code is not None], review)


async def name_topics(job: Job, sources: Sequence[str]) -> None:
    """Gives each confirmed topic a subject, if it has none."""
    store = job.store
    for mode in modes.every(store):
        if mode.source in sources and mode.is_confirmed and mode.boundary.is_topic and not mode.boundary.subject:
            inside = "".join(
                f"- {one_line(r.case.prompt, 300)}\n" for r in results.get_all(store, mode.description.central)
            )
            pair = "\n".join(f"- {wording.exchange(r, 300)}" for r in results.get_all(store, mode.description.pair))
            task, generator = _TITLE.format(inside=inside, pair=pair), Generator(job.helper("generator"))
            with contextlib.suppress(Rejected):
                title = await generator.obtain(task, lambda offer: text_of(offer, "title"), tries=1)
                modes.set_subject(store, mode.id, one_line(title, 80))
