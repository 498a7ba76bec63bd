"""Plans the measuring of signs, and reads what was measured."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from workbench.core.errors import WorkbenchError
from workbench.core.investigation import Mode
from workbench.runs import control
from workbench.signs.catalogue import READINGS, Sign
from workbench.signs.matching import matched
from workbench.store import modes, results, settings
from workbench.store.file import Store

USUAL_BUDGET = 600
_MOST_PAIRS = 50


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


def measure(store: Store, budget: int, mode: Mode | None = None) -> int:
    everything = list(results.first_results(store, mode.source if mode else None))
    members = set(modes.case_ids(store, mode.id)) if mode else None
    failures = [each for each in everything if each.failed and (members is None or each.case.id in members)]
    pairs = matched(
        failures, [each for each in everything if each.verdict == "pass"], _MOST_PAIRS, settings.running(store).seed
    )
    if not pairs:
        raise WorkbenchError(
            "Signs compare failures with passes like them, and there are no such pairs.",
            "Take a baseline or probe first.",
        )
    spec = {"subject": str(mode.id) if mode else "", "pairs": [[each.case.id for each in pair] for pair in pairs]}
    return control.submit(store, "signs", spec, budget)


def measured(store: Store, mode: int | None = None) -> Signs | None:
    kept = settings.analysis(store, "signs", str(mode or ""))
    return Signs([Sign.load(each) for each in kept["signs"]], kept["pairs"], kept["drawings"]) if kept else None


def pattern(store: Store, mode: Mode) -> str:
    """What its signs add to a mode's symptoms, to make it a failure pattern."""
    if not (found := measured(store, mode.id)):
        return ""
    telling = (
        f"{each.name} {'higher' if each.auroc > 0.5 else 'lower'} (AUROC {each.auroc:.2f})" for each in found.telling
    )
    return ", ".join(telling) or "none separates better than length"
