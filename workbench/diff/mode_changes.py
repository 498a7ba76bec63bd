"""What became of each mode: fixed, improved, unchanged, worse or new."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, Literal

from workbench.core import stats
from workbench.core.pairing import Paired
from workbench.core.stats import Rate
from workbench.diff.cases import Shared
from workbench.diff.overlays import BothSides, Overlay
from workbench.diff.sides import Side
from workbench.modes.mode import Counts, hit
from workbench.modes.trial import FEWEST

Change = Literal["fixed", "improved", "unchanged", "worse", "new"]
_VERDICT = {True: "fail", False: "pass"}
_ORDER = ("new", "worse", "fixed", "improved", "unchanged")
# How much of its excess over the rest a mode may keep and be fixed: if that could be chance, and if it is real.
_REMNANT, _TRACE = 1 / 3, 1 / 8
_STILL_THERE = 0.01  # the level at which a remnant counts as real
_NOISE = 0.1  # what a mode that covers its whole family is held against


@dataclass(frozen=True)
class ModeChange:
    overlay: Overlay
    before: Rate
    after: Rate
    paired: Paired  # on every shared case inside
    p_better: float
    p_worse: float
    change: Change = "unchanged"
    significant: bool = False
    note: str = ""

    @property
    def title(self) -> str:
        return self.overlay.mode.title

    @property
    def is_testable(self) -> bool:
        return min(self.before.total, self.after.total) >= FEWEST / 2

    @property
    def rates(self) -> str:
        verb = "fails" if self.overlay.mode.counts == "fail" else "refuses"
        return f"{verb} {self.before} of {self.before.total:,} before, {self.after} of {self.after.total:,} after"

    def as_json(self) -> dict[str, Any]:
        mode, sides = self.overlay.mode, {"before": self.before, "after": self.after}
        return {
            **{name: getattr(mode, name) for name in ("title", "family", "source")},
            "rule": mode.boundary.expression,
            **{name: getattr(self, name) for name in ("change", "significant", "p_better", "p_worse", "note")},
            **{name: r.as_failures() | asdict(r.estimate) for name, r in sides.items()},
            "ids": list(self.overlay.ids),
        }


def _hits(side: Side, case_ids: Iterable[str], counts: Counts) -> dict[str, bool]:
    """Whether each case is what the mode counts, for one case of each group."""
    known = {side.outcomes[each].group: each for each in sorted(case_ids) if each in side.outcomes}
    return {each: is_hit for each in known.values() if (is_hit := hit(side.outcomes[each], counts)) is not None}


def measured(shared: Shared, overlay: Overlay) -> ModeChange:
    """The rates before and after, each on cases that played no part in finding the mode.

    Where the side that did not find it answered too few of those, any of its cases inside will do.
    """
    counts, hits = overlay.mode.counts, []
    for side, found_here in zip((shared.a, shared.b), overlay.ids, strict=True):
        fair = _hits(side, overlay.fair - shared.unlike, counts)
        enough = len(fair) >= FEWEST or not any(overlay.ids) or (found_here and not side.run)
        hits.append(fair if enough else _hits(side, overlay.inside - shared.unlike, counts))
    before, after = (Rate.of(each.values()) for each in hits)
    both = hits[0].keys() & hits[1].keys()
    if len(both) >= 0.8 * max(before.total, after.total):
        paired = Paired.of((_VERDICT[hits[0][each]], _VERDICT[hits[1][each]]) for each in both)
        better, worse = paired.p_better, paired.p_worse
    else:
        better, worse = stats.p_greater(before, after), stats.p_greater(after, before)
    return ModeChange(overlay, before, after, shared.paired(overlay.inside), better, worse, note=overlay.note)


def decided(changes: Sequence[ModeChange], shared: Shared, both: BothSides, level: float) -> list[ModeChange]:
    """The changes, each with its name. One that is no confirmed mode on either side is listed only if it got worse."""
    tests = [(each.p_worse, each.paired.p_lost) for each in changes]
    cut = stats.cut_off([p for pair in tests for p in pair if p < 1], level)
    better = stats.cut_off([each.p_better for each in changes if each.overlay.ids[0]])
    covered = frozenset().union(*(each.overlay.inside for each in changes if any(each.overlay.ids)))
    found = []
    for each, (worse, lost) in zip(changes, tests, strict=True):
        in_a, in_b = each.overlay.ids
        if min(worse, lost) <= cut:
            note = each.note if worse <= cut else f"{each.paired.lost:,} passes inside became unverified."
            each = replace(each, change="worse" if in_a else "new", significant=True, note=note)
        elif in_a and each.p_better <= better:
            rest = both.cases(each.overlay.mode.source).keys() - covered - shared.unlike
            each = replace(each, change="fixed" if _is_gone(each, shared, rest) else "improved", significant=True)
        elif not each.is_testable:
            thin = shared.a if each.before.total < each.after.total else shared.b
            note = f"{thin.name} has too few verified cases here to tell."
            each = replace(each, change="unchanged" if in_a else "new", note=note)
        if in_a or in_b or each.significant:
            found.append(each)
    return sorted(_without_echoes(found), key=lambda each: _ORDER.index(each.change))


def _is_gone(change: ModeChange, shared: Shared, rest: Iterable[str]) -> bool:
    """Whether the target now does no worse inside than in the rest of the family or data set."""
    outside = Rate.of(_hits(shared.b, rest, change.overlay.mode.counts).values())
    remains = stats.p_greater(change.after, outside) if outside.total else stats.p_above(change.after, _NOISE)
    excess, before = (rate.value - outside.value for rate in (change.after, change.before))
    return excess <= (_REMNANT if remains > _STILL_THERE else _TRACE) * before


def _without_echoes(changes: Sequence[ModeChange]) -> list[ModeChange]:
    """The changes without any whole source whose regressions are mostly inside narrower boundaries."""
    narrow = [each for each in changes if each.significant and each.change in ("new", "worse")]

    def is_echo(whole: ModeChange) -> bool:
        mode = whole.overlay.mode
        others = [each for each in narrow if each is not whole and each.overlay.mode.source == mode.source]
        held = sum(each.paired.regressed + each.paired.lost for each in others)
        return whole.overlay.is_source and 2 * held >= whole.paired.regressed + whole.paired.lost

    return [each for each in changes if not is_echo(each)]
