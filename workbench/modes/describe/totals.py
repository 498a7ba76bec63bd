"""Counts a population's summary."""

from collections import Counter

from workbench.checks.choices import labels, yesno
from workbench.core.records import Result, as_text
from workbench.core.text import one_line
from workbench.modes import features
from workbench.modes.mode import MISS, Confusion, hit
from workbench.modes.populations.base import Population
from workbench.modes.summary import NO_LABEL, Labels, Retrieval, Summary


def summary(population: Population) -> Summary:
    blame, faults = Counter[str](), population.faults.count()
    for fault, count in faults.items():
        blame[fault.blame] += count
    matrix = _labels(population)
    confusions = () if matrix else population.confusions(population.results)
    rules: dict[str, str] = {rule: fault.blame for rule, fault in population.faults.rules.items() if faults[fault]}
    return Summary(dict(blame.most_common()), _retrieval(population), matrix, confusions, rules)


def _judged(population: Population) -> list[Result]:
    """The cases that nobody picked for being hard, and whose replies are right or not."""
    return [each for each in population.results if each.origin == "baseline" and hit(each, MISS) is not None]


def _retrieval(population: Population) -> Retrieval | None:
    if not (relation := population.faults.retrieval):
        return None
    judged = _judged(population)
    counts = Counter(zip(features.column(relation, judged), (each.verdict == "pass" for each in judged), strict=True))
    found, missed = (counts[side, True] + counts[side, False] for side in (True, False))
    return Retrieval(found, counts[True, True], missed, counts[False, True]) if found else None


def _labels(population: Population) -> Labels | None:
    """The confusion matrix, if the references are a closed set: labels, yes and no, or options that never change."""
    grading, options, judged = population.evidence.grading, population.phrasing.options, _judged(population)
    if not (grading.labels or options or grading.checker == "yesno") or not any(each.has_reply for each in judged):
        return None
    known = {labels.key(each): each for each in (*grading.labels, *options.values())}
    known |= {labels.key(letter): text for letter, text in options.items()}

    def label(value: object) -> str:
        text = as_text(value)
        if grading.checker == "yesno":
            return {True: "yes", False: "no", None: NO_LABEL}[yesno.as_truth(text)]
        given = labels.labels_given(text, known.keys())
        return one_line(known[given[0]], 60) if len(given) == 1 else NO_LABEL

    counts = Counter[tuple[str, str]]()
    for result, right, got in zip(
        judged, *(features.column(e, judged) for e in ("answer", "reply_answer")), strict=True
    ):
        if (expected := label(right)) != NO_LABEL:
            given = expected if result.verdict == "pass" else label(result.reply.text if got is None else got)
            counts[expected, given if result.verified else NO_LABEL] += 1
    return Labels([Confusion(*pair, count) for pair, count in counts.most_common()]) if counts else None
