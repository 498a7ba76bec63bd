"""Takes in recorded replies, and checks them."""

from collections import Counter

from workbench.cases.data import DataSet
from workbench.checks.verdict import decide
from workbench.core.errors import WorkbenchError
from workbench.core.records import Case, Reply
from workbench.core.text import counted
from workbench.store import notebook, results, settings
from workbench.store.file import Store

_BATCH = 500
_UNNAMED = "recorded replies"


def require_replies(data: DataSet) -> None:
    if all(reply is None for _, reply in data.rows):
        raise WorkbenchError(
            f"{data.name} has no responses or scores to import.",
            "Name their column with --response-column or --score-column, or ask a model with `baseline --data`.",
        )


def import_replies(store: Store, data: DataSet, name: str | None = None) -> int:
    """Stores the replies that are new, and gives their number. A case's further replies become its repeats."""
    stored = [
        (each.case, each.reply) for _, variant, _, each in results.every_reply(store) if variant == results.TARGET
    ]
    _claim(store, name or data.model, has_replies=bool(stored))
    run = settings.running(store)
    fresh = _new_rows(data, stored)
    repeats = Counter(case.id for case, _ in stored)
    for start in range(0, len(fresh), _BATCH):
        batch = fresh[start : start + _BATCH]
        # Checking can be slow, so it is done before the write lock is taken.
        verdicts = [decide(case, reply, run.checker, run.pass_score) for case, reply in batch]
        with store.writing():
            for (case, reply), verdict in zip(batch, verdicts, strict=True):
                seq = results.add_case(store, case, "baseline")
                results.add_reply(store, seq, reply, verdict, None, repeat=repeats[case.id])
                repeats[case.id] += 1
    notebook.log(store, "import", f"Imported {counted(len(fresh), 'reply', 'replies')} from {data.name}")
    return len(fresh)


def _claim(store: Store, name: str | None, has_replies: bool) -> None:
    """Records whose replies these are. A second model is refused, or the pass rate would mean nothing."""
    recorded, target = settings.get(store, "recorded"), settings.model(store, "target")
    holder = recorded or (target.model if target else _UNNAMED)
    if name and has_replies and holder not in (_UNNAMED, name):
        raise WorkbenchError(
            f"{store.path} holds replies from {holder}, not {name}.",
            f"Import into a new session, or give --name {holder} if they are the same model.",
        )
    settings.put(store, "recorded", name or holder)


def _new_rows(data: DataSet, stored: list[tuple[Case, Reply]]) -> list[tuple[Case, Reply]]:
    """The rows that are new. Each stored reply excuses one equal row, so a file that has grown adds only its growth."""
    unmatched = Counter((case.id, reply.text, reply.score) for case, reply in stored)
    fresh = []
    for case, given in data.rows:
        reply = given or Reply("")
        if unmatched[case.id, reply.text, reply.score]:
            unmatched[case.id, reply.text, reply.score] -= 1
        else:
            fresh.append((case, reply))
    return fresh
