"""Takes in recorded replies, and checks them."""

from __future__ import annotations

from collections import Counter

from workbench.cases.data import DataSet
from workbench.checks.verdict import decide
from workbench.core.errors import WorkbenchError
from workbench.core.records import Reply
from workbench.store import notebook, results, settings
from workbench.store.file import Store

_BATCH = 500


def require_replies(data: DataSet) -> None:
    if all(reply is None for _, reply in data.rows):
        raise WorkbenchError(
            f"{data.name} has no responses or scores to import.",
            "Name their column with --response-column or --score-column, or ask a model with `baseline --data`.",
        )


def import_replies(store: Store, data: DataSet, name: str | None = None) -> int:
    """The number of new replies. A case's further replies become its repeats; those already held are skipped."""
    name, recorded = name or data.model, settings.get(store, "recorded")
    if name and recorded not in (None, "recorded replies", name):
        raise WorkbenchError(f"{store.path} holds replies from {recorded}, not {name}.", "Import into a new session.")
    run, added = settings.running(store), 0
    held: dict[str, Counter[tuple[str, float | None]]] = {}
    repeats: Counter[str] = Counter()
    for _, variant, _, result in results.every_reply(store):
        if variant == results.TARGET:
            held.setdefault(result.case.id, Counter())[result.reply.text, result.reply.score] += 1
            repeats[result.case.id] += 1
    for start in range(0, len(data.rows), _BATCH):
        fresh = []
        for case, given in data.rows[start : start + _BATCH]:
            reply = given or Reply("")
            if case.id in held and held[case.id][reply.text, reply.score]:
                held[case.id][reply.text, reply.score] -= 1
            else:
                fresh.append((case, reply, decide(case, reply, run.checker, run.pass_score)))
        with store.writing():
            for case, reply, verdict in fresh:
                results.add_reply(
                    store, results.add_case(store, case, "baseline"), reply, verdict, None, repeat=repeats[case.id]
                )
                repeats[case.id] += 1
        added += len(fresh)
    settings.put(store, "recorded", name or recorded or "recorded replies")
    notebook.log(store, "import", f"Imported {added:,} replies from {data.name}")
    return added
