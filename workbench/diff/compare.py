"""The whole comparison, and the gate that `--check` keeps."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from workbench.core import stats
from workbench.core.pairing import Paired
from workbench.core.profile import Dimension
from workbench.core.settings import LEVEL
from workbench.core.text import counted
from workbench.diff import mode_changes, overlays, regressions
from workbench.diff.cases import Shared
from workbench.diff.mode_changes import ModeChange
from workbench.diff.sides import Side
from workbench.store import notebook, profiles

# The totals and the modes each get half of the level, so that the gate as a whole keeps it.
_HALF = LEVEL / 2


@dataclass(frozen=True)
class Diff:
    a: Side
    b: Side
    settings: Sequence[tuple[str, Any, Any]]
    groups: dict[str, Paired]  # `baseline` and `searched`
    moved: dict[str, list[str]]  # the ids of the cases that are `regressed`, `lost` to unverified, or `fixed`
    shared: int
    modes: Sequence[ModeChange]
    notebook: Sequence[str]
    regressions: Sequence[str]  # the significant ones, each as a sentence
    warnings: Sequence[str]
    profiles: Sequence[tuple[Dimension, Dimension]]  # each dimension that both sides have

    @property
    def is_empty(self) -> bool:
        compared = any(each.verified or each.lost for each in self.groups.values())
        return not compared and not any(each.is_testable for each in self.modes)

    @property
    def outcome(self) -> str:
        if self.is_empty:
            return "There is nothing to compare."
        if not self.regressions:
            return "No significant regression."
        return f"{counted(len(self.regressions), 'significant regression')}."

    def as_json(self) -> dict[str, Any]:
        def group(paired: Paired) -> dict[str, Any]:
            return asdict(paired) | {"change": asdict(paired.change), "p_value": paired.p_value}

        return {
            **{name: len(ids) for name, ids in self.moved.items()},
            "shared": self.shared,
            "modes": [each.as_json() for each in self.modes],
            **{name: group(paired) for name, paired in self.groups.items()},
            "settings": {name: [before, after] for name, before, after in self.settings},
            "cases": self.moved,
            "profile": {pair[0].name: [each.as_json() for each in pair] for pair in self.profiles},
            **{name: list(getattr(self, name)) for name in ("notebook", "regressions", "warnings")},
        }


def compare(a: Side, b: Side) -> Diff:
    shared = Shared.of(a, b)
    baseline = {each for each in shared.verdicts if shared.is_baseline(each)}
    groups = {"baseline": shared.paired(baseline), "searched": shared.paired(shared.verdicts.keys() - baseline)}
    both = overlays.BothSides(shared)
    known = overlays.matched(both)
    explained = frozenset().union(*(each.inside for each in known))
    tried = [*known, *regressions.new_modes(shared, both, explained), *overlays.whole_sources(shared)]
    changes = mode_changes.decided([mode_changes.measured(shared, each) for each in tried], shared, both, _HALF)
    worse = [
        f"{each.title}: {each.change}; {each.rates}. {each.note}".strip()
        for each in changes
        if each.significant and each.change in ("new", "worse")
    ]
    return Diff(
        a,
        b,
        [(name, a.settings.get(name), b.settings.get(name)) for name in _differing(a, b)],
        groups,
        shared.moved(),
        len(shared.verdicts),
        changes,
        list(_notebook(a, b)),
        [*_overall(groups, shared.paired(shared.verdicts)), *worse],
        list(dict.fromkeys([*a.warnings, *b.warnings, *_warnings(shared)])),
        _profiles(a, b),
    )


def _profiles(a: Side, b: Side) -> list[tuple[Dimension, Dimension]]:
    before, after = (
        {each.name: each for each in (found.overall, *found.dimensions)} if found else {}
        for found in (profiles.read(a.store), profiles.read(b.store))
    )
    return [] if a.run else [(before[name], after[name]) for name in before if name in after]


def _differing(a: Side, b: Side) -> list[str]:
    def of(side: Side, name: str) -> Any:
        value = side.settings.get(name)
        return None if value in ((), {}) else value

    return [name for name in a.settings | b.settings if of(a, name) != of(b, name)]


def _overall(groups: dict[str, Paired], everything: Paired) -> list[str]:
    tests = [
        (each.p_worse, f"The pass rate on {name} cases fell: {each.change.as_change}, p = {each.p_value:.2g}.")
        for name, each in groups.items()
    ]
    lost = f"{everything.lost:,} passes became unverified and {everything.regained:,} the reverse"
    tests.append((everything.p_lost, f"{lost}, p = {min(1, 2 * everything.p_lost):.2g}."))
    cut = stats.cut_off([p for p, _ in tests if p < 1], _HALF)
    return [sentence for p, sentence in tests if p <= cut]


def _warnings(shared: Shared) -> Iterator[str]:
    a, b, common = shared.a, shared.b, len(shared.verdicts) + len(shared.unlike)
    if not common:
        yield f"{a.name} and {b.name} have no cases in common. `replay` puts one session's cases to another target."
    elif common < len(a.outcomes) and not a.run:
        yield f"{len(a.outcomes) - common:,} of the {len(a.outcomes):,} cases in {a.name} are not in {b.name}."
    if shared.unlike:
        yield (
            f"{counted(len(shared.unlike), 'shared case')} had different checkers on the two sides, and cannot be "
            "compared. `recheck --checker` gives a session the other's checker."
        )
    if a.settings["judge"] != b.settings["judge"]:
        yield "The two sides have different judges, which may account for some of the change."


def _notebook(a: Side, b: Side) -> Iterator[str]:
    before, after = ({each.claim: each for each in notebook.hypotheses(side.store)} for side in (a, b))
    for claim in before | after:
        if claim not in before or claim not in after:
            side, notes = (a, before) if claim in before else (b, after)
            yield f"Only in {side.name}, where it is {notes[claim].outcome}: {claim}"
        elif before[claim].outcome != after[claim].outcome:
            yield f"Was {before[claim].outcome}, now {after[claim].outcome}: {claim}"
        elif before[claim].notes != after[claim].notes:
            yield f"Its notes changed: {claim}"
