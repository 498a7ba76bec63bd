"""The signs that were measured on a session's failures, or on one mode's."""

from workbench.modes.mode import Mode
from workbench.signs.catalogue import Signs
from workbench.store import kept
from workbench.store.file import Store

USUAL_BUDGET = 600


def measured(store: Store, mode: int | None = None) -> Signs | None:
    return kept.SIGNS.get(store, str(mode or ""))


def pattern(store: Store, mode: Mode) -> str:
    """What its signs add to a mode's symptoms, to make it a failure pattern."""
    if not (found := measured(store, mode.id)):
        return ""
    telling = (
        f"{each.name} {'higher' if each.auroc > 0.5 else 'lower'} (AUROC {each.auroc:.2f})" for each in found.telling
    )
    return ", ".join(telling) or "none separates better than length"
