"""Seeks modes among the regressions that no known mode explains, on half of the cases. The rest test them."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from random import Random

from workbench.core.errors import WorkbenchError
from workbench.diff.cases import Shared
from workbench.diff.overlays import BothSides, Overlay
from workbench.findings.populations.data import DataPopulation
from workbench.findings.populations.family import FamilyPopulation
from workbench.modes import lexical, subjects
from workbench.modes.describe import heading
from workbench.modes.split import Split

_SPLIT = Split(0.5, backwards=True)
_FEWEST = 10  # regressions; half are held out, and fewer than five could never be significant
_SAMPLED = 1_500  # of the cases that changed, and as many again of those that still pass
_ON_A_SAMPLE = "Its rates are those of a sample that is rich in changed cases."


def new_modes(shared: Shared, both: BothSides, explained: Collection[str]) -> Iterator[Overlay]:
    by_source: dict[str, list[str]] = defaultdict(list)
    for case_id in shared.verdicts:
        if case_id not in explained:
            by_source[shared.b.outcomes[case_id].source].append(case_id)
    for source, case_ids in by_source.items():
        if sum(shared.verdicts[each] == ("pass", "fail") for each in case_ids) >= _FEWEST:
            try:
                yield from _in_source(shared, both, source, case_ids)
            except WorkbenchError as error:
                shared.b.warnings.append(f"The regressions in {source} could not be grouped. {error.cause}")


def _sample(shared: Shared, case_ids: Sequence[str]) -> list[str]:
    if len(case_ids) <= 2 * _SAMPLED:
        return list(case_ids)
    changed = [each for each in case_ids if len(set(shared.verdicts[each])) > 1]
    passing = [each for each in case_ids if shared.verdicts[each] == ("pass", "pass")]
    return [each for part in (changed, passing) for each in Random(0).sample(part, min(len(part), _SAMPLED))]


def _in_source(shared: Shared, both: BothSides, source: str, case_ids: Sequence[str]) -> Iterator[Overlay]:
    after = shared.b
    sample = [after.result(each) for each in _sample(shared, case_ids)]
    # A release gate should not wait for an encoder.
    population = (
        FamilyPopulation(after.store, source, sample)
        if sample[0].case.family
        else DataPopulation(after.store, source, sample, lexical.vectors)
    )
    # With the cases that passed on neither side left out, every failure here is a regression.
    seen = [r for r in sample if "pass" in shared.verdicts[r.case.id] and not _SPLIT.holds_out(r.case.group)]
    for candidate, rows in population.candidates(seen, [], "fail"):
        mode, note = candidate.mode, ""
        if mode.boundary.is_topic:
            subject = subjects.subject([result.case.prompt for result in sample], rows)
            mode = replace(mode, boundary=replace(mode.boundary, subject=subject))
            inside = frozenset(population.members(mode.boundary))
            note = _ON_A_SAMPLE if len(sample) < len(case_ids) else ""
        else:
            inside = both.inside(mode) & frozenset(case_ids)
        fair = frozenset(each for each in inside if _SPLIT.holds_out(after.outcomes[each].group))
        symptoms = Counter(result.symptom for result in sample if result.failed and result.case.id in inside)
        yield Overlay(replace(mode, heading=heading(mode, dict(symptoms.most_common(1)))), inside, fair, note=note)
