"""A recheck: check the stored replies again. The target is not called, and no judgement is bought twice."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from workbench.checks.attempt import WITHDRAWN
from workbench.checks.judge import JUDGE, is_for_judge
from workbench.core.records import Result, Verdict
from workbench.core.text import counted, one_line
from workbench.findings import readings
from workbench.runs.engine import checking
from workbench.runs.engine.job import Job
from workbench.runs.engine.kind import RunKind
from workbench.store import rewriting, settings
from workbench.store.cases import results
from workbench.store.cases.results import StoredReply
from workbench.store.file import Store


class Recheck(RunKind):
    name = "recheck"
    judge_only: bool = False  # the checkers have just had their turn

    @classmethod
    def plan(cls, store: Store, **spec: bool) -> int:
        rewriting.require_unredacted(store)
        if not spec.get("judge_only"):
            readings.grade_the_ungraded(store)
        return cls(**spec).submit(store)

    async def run(self, job: Job) -> str:
        store, judged = job.store, settings.model(job.store, "judge") is not None

        async def settled(checked: tuple[StoredReply, Verdict]) -> tuple[Result, Verdict]:
            (seq, variant, repeat, result), verdict = checked
            if job.clients.stopped:
                raise job.clients.stopped
            if result.checked.symptom in WITHDRAWN:
                return result, result.checked
            if result.checked.checker == JUDGE and not judged and is_for_judge(verdict, job.settings.rubric):
                return result, result.checked
            verdict = await job.finish_check(replace(result, checked=verdict))
            if verdict != result.checked:
                results.set_verdict(store, seq, verdict, variant, repeat)
            return result, verdict

        job.phase("checking")
        stored = results.every_reply(store)
        verdicts = [result.checked for *_, result in stored] if self.judge_only else await _checked(job, stored)
        summary = _summary(await job.each(zip(stored, verdicts, strict=True), settled))
        readings.check(store)
        return summary


async def _checked(job: Job, stored: Sequence[StoredReply]) -> list[Verdict]:
    found: list[Verdict] = []
    async for _, verdicts in checking.in_batches(job, [(result.case, result.reply) for *_, result in stored]):
        found += verdicts
        job.phase(f"checking, {len(found):,} of {len(stored):,}")
    return found


def _summary(checked: Sequence[tuple[Result, Verdict]]) -> str:
    """How many verdicts went from each kind to each other, with an example of every such change."""
    changed = [(old, new) for old, new in checked if new.verdict != old.checked.verdict]
    moves = Counter((old.checked.verdict, new.verdict) for old, new in changed)
    examples = {(old.checked.verdict, new.verdict): (old.case.id, new.reason) for old, new in reversed(changed)}
    lines = [f"Checked {counted(len(checked), 'reply', 'replies')}; {counted(len(changed), 'verdict')} changed."]
    for (was, now), count in moves.most_common():
        case_id, reason = examples[was, now]
        lines.append(f"{count:,} from {was} to {now}, such as {case_id}: {one_line(reason, 100)}")
    if labelled := sum(old.label is not None for old, _ in changed):
        lines.append(f"Your labels still decide {labelled:,} of these.")
    return "\n".join(lines)
