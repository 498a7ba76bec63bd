"""A recheck: check the stored replies again. The target is not called, and no judgement is bought twice."""

from dataclasses import replace

from workbench.checks.attempt import WITHDRAWN
from workbench.checks.judge import JUDGE, is_for_judge
from workbench.core.records import Result
from workbench.core.text import counted
from workbench.runs.job import Job
from workbench.runs.kind import RunKind
from workbench.store import results, settings


class Recheck(RunKind):
    name = "recheck"
    judge_only: bool = False  # the checkers have just had their turn

    async def run(self, job: Job) -> str:
        store, judged = job.store, settings.model(job.store, "judge") is not None

        async def changes(stored: tuple[int, str, int, Result]) -> bool:
            seq, variant, repeat, result = stored
            if job.clients.stopped:
                raise job.clients.stopped
            if result.checked.symptom in WITHDRAWN:
                return False
            verdict = result.checked if self.judge_only else await job.check(result.case, result.reply)
            if result.checked.checker == JUDGE and not judged and is_for_judge(verdict, job.settings.rubric):
                return False
            verdict = await job.finish_check(replace(result, checked=verdict))
            if verdict != result.checked:
                results.set_verdict(store, seq, verdict, variant, repeat)
            return verdict.verdict != result.checked.verdict

        job.phase("checking")
        changed = await job.each(results.every_reply(store), changes)
        return f"Checked {counted(len(changed), 'reply', 'replies')}; {counted(sum(changed), 'verdict')} changed."
