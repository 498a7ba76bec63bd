"""Doubts a lifted family, and takes back its failures."""

from __future__ import annotations

from collections.abc import Sequence

from workbench.checks.attempt import SUSPECT_FAMILY, unverified
from workbench.core.records import Result
from workbench.runs.job import Job
from workbench.store import notebook, results, settings

_SUSPECT_AFTER, _SUSPECT_SHARE = 10, 0.8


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
                verdict = unverified(SUSPECT_FAMILY, reason, result.checked.extracted)
                results.set_verdict(job.store, results.seq_of(job.store, result.case.id) or 0, verdict)
