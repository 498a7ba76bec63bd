"""Chooses one grading for a data set, or for each task in it, from all its references and replies."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from statistics import fmean, median

from workbench.checks import by_code, registry
from workbench.checks.attempt import Checking
from workbench.checks.choices import labels
from workbench.checks.code import values
from workbench.checks.extract import final, markup, run_on, wrappers
from workbench.checks.grading import ROW_BY_ROW, Grading
from workbench.checks.text import records, structured
from workbench.checks.verdict import decide
from workbench.core.records import Case, Reply, as_text
from workbench.core.statistics.sampling import evenly

Row = tuple[Case, Reply | None]

_SAMPLED, _TRIED = 400, 60  # rows that are looked at, and those on which a grading is tried
_FEWEST = 8  # rows; fewer say too little about their data set
_NEARLY_ALL = 0.9
_MOST_TASKS, _MOST_LABELS, _LONGEST_LABEL = 60, 1_000, 8  # the last in words
_MOSTLY_SEEN_AGAIN = 0.6  # the share of rows whose reference another row has too, in a closed set
# These read a reference of an unusual form as well as the usual one, so the majority's checker serves the rest.
_FOR_THE_REST_TOO = "list", "sql", "code", "json", "tool", "format", "choices"
_ASKS_FOR_CASE = re.compile(
    r"\b(?:upper|lower|title|camel|snake|swap)[ -]?case|capitali[sz]|\bcapitals\b|all caps", re.I
)
_NAMES_AN_ANSWER = re.compile(r"answer|final|label|result|prediction|choice|class|category|verdict")
_FEWEST_DISPUTES, _MOST_DISPUTED = 5, 0.03


def choose(
    rows: Sequence[Row], given: Grading | None = None, earlier: Grading = ROW_BY_ROW, is_mapped_surely: bool = True
) -> Grading:
    """The grading that fits the rows, unless the user has `given` one. An `earlier` one is kept if it fits them.

    Unless the columns are sure to be the right ones, code never overrules a file whose passes it often fails.
    """
    has_replies = any(reply and (reply.text or reply.tool_calls) for _, reply in rows)
    checked = [row for row in rows if row[0].reference is not None and not (row[0].check or row[0].family)]
    if given:
        grading = _completed(given, checked)
    else:
        grading = earlier if _fits(earlier, checked) else _by_task(checked) or _of_one_task(checked)
    grading = _for_all_tasks(grading, has_replies=has_replies or earlier.has_replies, overrules=True)
    return (
        grading
        if is_mapped_surely or not _often_disputes(grading, checked)
        else _for_all_tasks(grading, overrules=False)
    )


def _completed(given: Grading, rows: Sequence[Row]) -> Grading:
    """The user's grading. The checker `label` implies its labels, and labels imply that checker."""
    if given.checker == "label" and not given.labels:
        given = replace(given, labels=tuple(sorted({as_text(case.reference) for case, _ in rows})))
    texts = [markup.said(reply.text) for _, reply in evenly(rows, _SAMPLED) if reply and reply.text]
    return replace(
        given, checker=given.checker or ("label" if given.labels else None), marks_answer=_marks_answer(texts, given)
    )


def _for_all_tasks(grading: Grading, **changes: bool) -> Grading:
    tasks = {name: _for_all_tasks(each, **changes) for name, each in grading.tasks.items()}
    return Grading(**{**vars(grading), **changes, "tasks": tasks})


def _fits(grading: Grading, rows: Sequence[Row]) -> bool:
    """Whether later rows are like those that a grading was chosen for."""
    sample = [case for case, _ in evenly(rows, _SAMPLED)]
    if grading.tasks:
        return all(as_text(case.values.get(grading.task or "")) in grading.tasks for case in sample)
    if grading.labels:
        known = set(map(labels.key, grading.labels))
        return all(labels.key(as_text(case.reference)) in known for case, _ in rows)
    return len(rows) < _FEWEST and grading.checker == "literal"


def _by_task(rows: Sequence[Row]) -> Grading | None:
    """A grading for each value of the column that best sorts the references by their form, if any sorts them."""
    sample = [case for case, _ in evenly(rows, 2 * _SAMPLED)]
    columns = [name for name, value in sample[0].values.items() if isinstance(value, str)] if sample else []
    columns = [
        name
        for name in columns[:_MOST_TASKS]
        if 1 < _count_values(sample, name) <= min(_MOST_TASKS, len(sample) / _FEWEST)
    ]
    forms = [by_code.checker_for(case) for case in sample] if columns else []

    def alike(column: str | None) -> int:
        """How many cases have the commonest form among those that share their value."""
        counts: dict[str, Counter[str | None]] = defaultdict(Counter)
        for case, form in zip(sample, forms, strict=True):
            counts[as_text(case.values.get(column or ""))][form] += 1
        return sum(max(each.values()) for each in counts.values())

    best = max(columns, key=alike, default=None)
    if not best or alike(best) < _NEARLY_ALL * len(sample) or alike(best) == alike(None):
        return None
    tasks = defaultdict(list)
    for row in rows:
        tasks[as_text(row[0].values.get(best))].append(row)
    gradings = {name: _of_one_task(each) for name, each in tasks.items()}
    return Grading(task=best, tasks=gradings) if len({each.checker for each in gradings.values()}) > 1 else None


def _count_values(cases: Sequence[Case], column: str) -> int:
    return len({as_text(case.values.get(column)) for case in cases})


def _of_one_task(rows: Sequence[Row]) -> Grading:
    if len(rows) < _FEWEST:
        return ROW_BY_ROW
    sample = evenly(rows, _SAMPLED)
    said = [(case, text) for case, reply in sample if reply and (text := markup.said(reply.text))]
    answer_in = _answer_in(said, plain := _by_references(rows, sample))
    answers = [(case, (answer_in and wrappers.under(answer_in, text)) or text) for case, text in said]
    grading = _by_answers(plain, [case for case, _ in sample], answers)
    return replace(grading, answer_in=answer_in, marks_answer=_marks_answer([text for _, text in said], grading))


def _by_references(rows: Sequence[Row], sample: Sequence[Row]) -> Grading:
    cases = [case for case, _ in sample]
    if values.are_values([case.reference for case in cases]):
        return Grading("literal")
    if _is_about_case(cases):
        return Grading("exact:case")
    forms = Counter(by_code.checker_for(case) for case in cases)
    (commonest, count), *_ = forms.most_common()
    if (forms["text"] or len(forms) > 1) and forms["choice"] + forms["number"] < len(cases) / 2:
        closed = _closed_set([case.reference for case, _ in rows])
        if closed and not any(case.options for case in cases):
            return Grading("label", labels=closed)
    is_shared = count == len(cases) or (commonest in _FOR_THE_REST_TOO and count >= _NEARLY_ALL * len(cases))
    has_lists = commonest == "list" and any(isinstance(case.reference, list) for case in cases)
    return Grading(commonest if is_shared and commonest != "text" and not has_lists else None)


def _closed_set(references: Sequence[object]) -> tuple[str, ...]:
    """The labels, if the references are a few short texts that recur."""
    if not all(isinstance(each, str | int) for each in references):
        return ()
    written = Counter(map(str, references))
    spelt = {labels.key(each): each for each, _ in reversed(written.most_common(2 * _MOST_LABELS))}
    counts = Counter[str]()
    for each, count in written.most_common(2 * _MOST_LABELS):
        counts[labels.key(each)] += count
    seen_again = sum(count for count in counts.values() if count > 1) / len(references)
    are_short = all(len(each.split()) <= _LONGEST_LABEL for each in counts)
    is_few = 1 < len(counts) <= min(_MOST_LABELS, len(references) * _MOSTLY_SEEN_AGAIN)
    return tuple(sorted(spelt.values())) if is_few and are_short and seen_again >= _MOSTLY_SEEN_AGAIN else ()


def _is_about_case(cases: Sequence[Case]) -> bool:
    """Whether the task is to change the case of a text in the prompt."""

    def recases(case: Case) -> bool:
        letters, asked = (re.sub(r"[\W_]", "", each).lower() for each in (str(case.reference), case.prompt[-2_000:]))
        return bool(_ASKS_FOR_CASE.search(case.prompt)) and letters in asked and str(case.reference) not in case.prompt

    return fmean(map(recases, cases)) > 0.5


def _by_answers(grading: Grading, cases: Sequence[Case], answers: Sequence[tuple[Case, str]]) -> Grading:
    """The grading once the replies have had their say. They must answer in the references' own form."""
    texts = [text for _, text in answers]
    if grading.labels and not _are_offered(grading.labels, cases):
        keys = set(map(labels.key, grading.labels))
        is_used = texts and fmean(len(labels.labels_given(text[-4_000:], keys)) == 1 for text in texts) >= 0.6
        return grading if is_used or (not texts and len(cases) >= 5 * len(keys)) else ROW_BY_ROW
    if not texts:
        return grading
    if grading.checker == "json" and fmean(bool(structured.json_values(text)) for text in texts) < 0.5:
        return Grading("record") if fmean(records.record_in(text) is not None for text in texts) > 0.5 else grading
    if not grading.checker and _are_lists([case.reference for case in cases], texts):
        return Grading("list")
    return grading


def _are_offered(names: Sequence[str], cases: Sequence[Case]) -> bool:
    """Whether the prompts list most of the labels."""
    prompts = [labels.key(" ".join(each.text for each in case.messages)) for case in evenly(cases, _FEWEST)]
    return fmean(f" {labels.key(name)} " in f" {prompt} " for name in names for prompt in prompts) > 0.5


def _are_lists(references: Sequence[object], texts: Sequence[str]) -> bool:
    """Whether both sides give lists, so that a reference's items are one answer, and not several accepted ones."""
    listed = [value for text in texts if isinstance(value := values.parsed(text), list)]
    are_listed = all(isinstance(each, list) for each in references) and len(listed) >= _NEARLY_ALL * len(texts)
    return are_listed and any(len(each) > 1 for each in listed)


def _answer_in(said: Sequence[tuple[Case, str]], grading: Grading) -> str | None:
    """The name under which most replies give their answer, if that passes as often as the whole reply does."""
    found = registry.find(grading.checker or "")
    if found and found.whole_reply and found.name not in ("sql", "code", "literal"):
        return None
    tried = evenly(said, _TRIED)
    counts = Counter(name for _, text in tried for name in sorted(wrappers.names_in(text)))
    how = Checking(gradings={case.source: grading for case, _ in tried})

    def passes(rows: Iterable[tuple[Case, str | None]]) -> int:
        return sum(by_code.verdict(case, Reply(text), how).verdict == "pass" for case, text in rows if text)

    usual = [
        name for name, count in counts.most_common(8) if count >= len(tried) / 2 and not run_on.labels_a_question(name)
    ]
    for name in sorted(usual, key=lambda name: median(len(wrappers.under(name, text) or text) for _, text in tried)):
        having = [(case, text) for case, text in tried if wrappers.under(name, text)]
        own, whole = passes((case, wrappers.under(name, text)) for case, text in having), passes(having)
        # Reasoning mentions the reference more often than an answer equals it, so a telling name may pass fewer.
        if own and own >= (0.7 if _NAMES_AN_ANSWER.search(name) else 1) * whole:
            return name
    return None


def _marks_answer(texts: Sequence[str], grading: Grading) -> bool:
    """Whether nearly all replies either mark an answer or break off, and those that break off are the longer."""
    if (found := registry.find(grading.checker or "")) and found.whole_reply:
        return False
    broken = [len(text) for text in texts if by_code.stops_short(text)]
    marked = [len(text) for text in texts if final.stated(text[-6_000:]) is not None] if broken else []
    is_usual = len(marked) >= max(_FEWEST, _NEARLY_ALL * (len(texts) - len(broken)))
    return is_usual and median(broken) > median(marked)


def _often_disputes(grading: Grading, rows: Sequence[Row]) -> bool:
    """Whether code is sure of so many failures among the file's passes that it more likely misreads the task."""
    scored = [
        (case, reply) for case, reply in evenly(rows, _SAMPLED) if reply and (reply.logged or reply.score is not None)
    ]
    how = Checking(gradings={case.source: grading for case, _ in scored})
    verdicts = [decide(case, reply, how) for case, reply in scored]
    failed = sum(each.disputed and each.verdict == "fail" for each in verdicts)
    passes = failed + sum(each.verdict == "pass" and not each.disputed for each in verdicts)
    return failed >= _FEWEST_DISPUTES and failed > _MOST_DISPUTED * passes
