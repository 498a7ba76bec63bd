"""A person's labels and tags on cases."""

from workbench.core.records import Label
from workbench.core.statistics.stats import Rate
from workbench.store import tables
from workbench.store.cases import results
from workbench.store.file import Store


def set_label(store: Store, seq: int, label: Label | None) -> Label | None:
    """Sets or clears a label, and gives the one that it replaces."""
    with store.writing():
        before = store.value("SELECT label FROM labels WHERE case_seq = ?", [seq])
        tables.delete(store, "labels", case_seq=seq)
        if label:
            tables.insert(store, "labels", {"case_seq": seq, "label": label})
        results.put_in_force(store, seq)
    return Label(before) if before else None


def set_tag(store: Store, seq: int, tag: str, present: bool) -> bool:
    """Adds or removes a tag, and gives whether it was present."""
    with store.writing():
        before = tag in tags(store, seq)
        if present:
            tables.insert_new(store, "tags", {"tag": tag, "case_seq": seq})
        else:
            tables.delete(store, "tags", tag=tag, case_seq=seq)
    return before


def tags(store: Store, seq: int) -> list[str]:
    return store.column("SELECT tag FROM tags WHERE case_seq = ? ORDER BY tag", [seq])


def all_tags(store: Store) -> dict[str, list[str]]:
    """The tags of each case that has any, by its id."""
    found: dict[str, list[str]] = {}
    for case_id, tag in store.rows("SELECT c.id, t.tag FROM tags t JOIN cases c ON c.seq = t.case_seq ORDER BY 2"):
        found.setdefault(case_id, []).append(tag)
    return found


def reviewed(store: Store) -> set[int]:
    return set(store.column("SELECT case_seq FROM labels"))


def judge_agreement(store: Store) -> Rate:
    """How often the user's labels agree with the judge's verdicts."""
    return Rate.of(
        store.column(
            """SELECT (l.label = 'confirmed') = (v.verdict = 'fail') FROM labels l
               CROSS JOIN replies r ON r.case_seq = l.case_seq AND r.variant = '' AND r.repeat = 0
               CROSS JOIN verdicts v ON v.reply = r.id WHERE v.checker = 'judge' AND v.verdict != 'unverified'"""
        )
    )
