"""A single question, which the user made by editing a case. It does not wait behind other runs."""

from dataclasses import replace

from workbench.core.provenance import GIVEN_BY_THE_USER
from workbench.core.records import Case, as_text
from workbench.runs.baseline import AskingAll
from workbench.store.file import Store


class AskOne(AskingAll):
    name = "ask"
    origin = "experiment"

    @classmethod
    def plan(cls, store: Store, case: Case) -> int:
        return cls.queue(store, [case])


def edited(original: Case, prompt: str, reference: str) -> Case:
    """The case as the user rewrote it. No longer a draw or a row of the data, it goes in a source of its own."""
    is_same = reference == as_text(original.reference)
    return replace(
        original,
        prompt=prompt,
        reference=original.reference if is_same else reference or None,
        check=original.check if is_same else None,
        source="edited",
        family=None,
        values={},
        parent=original.id,
        move="edited",
        leader=None,
        provenance=GIVEN_BY_THE_USER,
    )
