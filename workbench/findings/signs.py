"""The signs that were measured on a session's failures, or on one mode's."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from workbench.modes.mode import Mode
from workbench.signs.catalogue import READINGS, Sign
from workbench.store import settings
from workbench.store.file import Store

USUAL_BUDGET = 600


@dataclass(frozen=True)
class Signs:
    signs: Sequence[Sign]
    pairs: Sequence[Sequence[str]]  # a failure and its matched pass
    drawings: Mapping[str, Mapping[str, Any]]  # by case

    @property
    def telling(self) -> list[Sign]:
        """The signs that separate, and do so better than length does, and not by definition."""
        control = max((abs(each.auroc - 0.5) for each in self.signs if each.is_control), default=0)
        beyond = [each for each in self.signs if each.separates and abs(each.auroc - 0.5) > control]
        return [each for each in beyond if not READINGS[each.name].circular]


def measured(store: Store, mode: int | None = None) -> Signs | None:
    stored = settings.analysis(store, "signs", str(mode or ""))
    return Signs([Sign.load(each) for each in stored["signs"]], stored["pairs"], stored["drawings"]) if stored else None


def pattern(store: Store, mode: Mode) -> str:
    """What its signs add to a mode's symptoms, to make it a failure pattern."""
    if not (found := measured(store, mode.id)):
        return ""
    telling = (
        f"{each.name} {'higher' if each.auroc > 0.5 else 'lower'} (AUROC {each.auroc:.2f})" for each in found.telling
    )
    return ", ".join(telling) or "none separates better than length"
