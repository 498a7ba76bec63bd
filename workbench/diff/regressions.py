"""Groups the regressions that no mode explains. A group is found on one part of the cases, and tested on the rest."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from random import Random

from workbench.core.errors import WorkbenchError
from workbench.core.records import Result
from workbench.diff.cases import Shared
from workbench.diff.regions import Boundary, Ground
from workbench.findings.population import DataSurvey, FamilySurvey
from workbench.modes import lexical, subjects, topics

_FEWEST = 10  # regressions; half are held out, and fewer than five could never be significant
_SAMPLED = 1_500  # of the cases that changed, and as many again of those that still pass
_ON_A_SAMPLE = "Its rates are those of a sample that is rich in changed cases."


class _QuickSurvey(DataSurvey):
    """A release gate should not wait for an encoder."""

    def vectors(self, prompts: Sequence[str]) -> topics.Vectors:
        return lexical.vectors(prompts)


def groups(shared: Shared, ground: Ground, explained: Collection[str]) -> Iterator[Boundary]:
    by_source: dict[str, list[str]] = defaultdict(list)
    for case_id in shared.verdicts:
        if case_id not in explained:
            by_source[shared.b.outcomes[case_id].source].append(case_id)
    for source, case_ids in by_source.items():
        if sum(shared.verdicts[each] == ("pass", "fail") for each in case_ids) >= _FEWEST:
            try:
                yield from _in_source(shared, ground, source, case_ids)
            except WorkbenchError as error:
                shared.b.warnings.append(f"The regressions in {source} could not be grouped. {error.cause}")


def _sample(shared: Shared, case_ids: Sequence[str]) -> list[str]:
    if len(case_ids) <= 2 * _SAMPLED:
        return list(case_ids)
    changed = [each for each in case_ids if len(set(shared.verdicts[each])) > 1]
    passing = [each for each in case_ids if shared.verdicts[each] == ("pass", "pass")]
    return [each for part in (changed, passing) for each in Random(0).sample(part, min(len(part), _SAMPLED))]


def _is_held(cluster: str) -> bool:
    return int(cluster, 16) % 2 == 0


def _in_source(shared: Shared, ground: Ground, source: str, case_ids: Sequence[str]) -> Iterator[Boundary]:
    after = shared.b
    sample = [after.result(each) for each in _sample(shared, case_ids)]
    area = (FamilySurvey if sample[0].case.family else _QuickSurvey)(after.store, source)
    area.results = sample
    if isinstance(area, DataSurvey):
        area.cases = [result.case for result in sample]
    # With the cases that passed on neither side left out, every failure here is a regression.
    seen = [r for r in sample if "pass" in shared.verdicts[r.case.id] and not _is_held(r.case.group)]
    comparable = frozenset(case_ids)
    for candidate, rows in area.find(seen, [], "fail"):
        mode, note = candidate.mode, ""
        if mode.rule:
            inside, place = ground.where(source, mode.rule) & comparable, f"{source} where {mode.rule}"
        else:
            inside = frozenset(result.case.id for result, held in zip(sample, rows, strict=True) if held)
            place = subjects.subject([result.case.prompt for result in sample], rows)
            note = _ON_A_SAMPLE * (len(sample) < len(case_ids))
        place = f"{source} everywhere" if mode.rule == "True" else place
        fair = frozenset(each for each in inside if _is_held(after.outcomes[each].group))
        yield Boundary(replace(mode, heading=_title(place, sample, inside)), inside, fair, note=note)


def _title(place: str, sample: Sequence[Result], inside: Collection[str]) -> str:
    symptoms = Counter(result.symptom for result in sample if result.failed and result.case.id in inside)
    return "".join([place, *(f": {name}" for name, _ in symptoms.most_common(1) if name != "low score")])
