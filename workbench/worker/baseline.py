"""Asks a run's planned cases, or checks stored replies again."""

from __future__ import annotations

from dataclasses import replace

from workbench.checks.attempt import WITHDRAWN
from workbench.checks.judge import JUDGE, is_for_judge
from workbench.core.records import Case, Origin, Result
from workbench.core.stats import Tally
from workbench.core.text import counted
from workbench.runs.job import Job
from workbench.store import results, settings


async def baseline(job: Job) -> str:
    cases = results.planned(job.store, job.run.id)
    origin: Origin = "baseline" if job.run.kind == "baseline" else "experiment"

    async def ask(turn: tuple[int, Case]) -> str:
        return (await job.ask(turn[1], origin, repeat=turn[0])).verdict

    job.phase("asking")
    verdicts = await job.each(((repeat, case) for repeat in range(job.spec.get("repeats", 1)) for case in cases), ask)
    return f"{counted(len(cases), 'case')}, {Tally.of(verdicts[: len(cases)])}."


async def recheck(job: Job) -> str:
    """Never calls the target. A judgement that was paid for is used again."""
    store, judged = job.store, settings.model(job.store, "judge") is not None

    async def again(stored: tuple[int, str, int, Result]) -> bool:
        seq, variant, repeat, result = stored
        if job.clients.stopped:
            raise job.clients.stopped
        if result.checked.symptom in WITHDRAWN:
            return False
        verdict = result.checked if job.spec.get("judge_only") else await job.check(result.case, result.reply)
        if result.checked.checker == JUDGE and not judged and is_for_judge(verdict, job.settings.rubric):
            return False
        verdict = await job.finish_check(replace(result, checked=verdict))
        if verdict != result.checked:
            results.set_verdict(store, seq, verdict, variant, repeat)
        return verdict.verdict != result.checked.verdict

    job.phase("checking")
    changed = await job.each(results.every_reply(store), again)
    return f"Checked {counted(len(changed), 'reply', 'replies')}; {counted(sum(changed), 'verdict')} changed."
