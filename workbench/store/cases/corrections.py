"""Takes a changed file's corrections into the cases and replies that a session already holds."""

from workbench.core.records import Case, Reply, Verdict
from workbench.store.cases import results, rows
from workbench.store.file import Store, to_json


def parents(store: Store) -> set[str]:
    """The ids of the cases that others were made from."""
    return set(store.column("SELECT DISTINCT parent FROM cases WHERE parent IS NOT NULL"))


def set_reference(store: Store, old_id: str, case: Case) -> None:
    """Gives a stored case another reference, and so another id. It keeps its place, replies, labels and tags."""
    store.change(
        "UPDATE cases SET id = ?, reference = ?, checker = ? WHERE id = ?",
        [case.id, to_json(case.reference), case.check, old_id],
    )
    store.change("UPDATE cases SET leader = ? WHERE source = ? AND leader = ?", [case.id, case.source, old_id])
    store.change("UPDATE OR IGNORE citations SET ref = ? WHERE kind = 'case' AND ref = ?", [case.id, old_id])


def set_score(store: Store, seq: int, variant: str, repeat: int, reply: Reply, verdict: Verdict) -> None:
    """Gives a stored reply the file's corrected score, and the verdict that follows from it."""
    store.change(
        "UPDATE replies SET score = ?, logged = ? WHERE case_seq = ? AND variant = ? AND repeat = ?",
        [reply.score, rows.logged_json(reply), seq, variant, repeat],
    )
    results.set_verdict(store, seq, verdict, variant, repeat)
