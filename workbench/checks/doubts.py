"""The signs that a data set has been misread, in the verdicts that its reading gives."""

import re
from collections import Counter
from collections.abc import Callable, Sequence

from workbench.checks import attempt, logged, registry
from workbench.checks.extract.phrases import normal
from workbench.checks.judge import JUDGE
from workbench.core.records import Result, as_text

SAMPLED = 1_000
_FEWEST = 20  # replies; with fewer, any of these signs could be chance
_ALMOST_NONE, _MANY = 0.03, 0.25
_MANY_CHECKERS = 6
_LEAST_TELLING = 3  # characters; a letter or a digit may end a reply by chance
_ONLY_MARKUP = re.compile(r"(?:[\s\[\]{}()<>\"',*]|```\w*)+")


def of(results: Sequence[Result], has_tasks: bool = False) -> list[str]:
    """A sentence for each sign that the results show."""
    by_code = [each for each in results if _is_by_code(each)]
    signs: list[Callable[[Sequence[Result]], str]] = [
        _almost_nothing_passes,
        _answers_are_markup,
        _failures_end_rightly,
    ]
    signs += [] if has_tasks else [_many_checkers]
    found = [sign(by_code) for sign in signs] if len(by_code) >= _FEWEST else []
    return list(filter(None, [*found, _gap_from_the_file(results)]))


def _is_by_code(result: Result) -> bool:
    """Whether nothing but our own comparison with the reference gave its verdict."""
    checked, reply = result.checked, result.reply
    is_scored = reply.score is not None or bool(reply.logged and reply.logged.verdict)
    is_compared = result.case.reference is not None and checked.checker not in (registry.SCORE, JUDGE)
    return is_compared and not is_scored and checked.symptom not in (*logged.NO_REPLY, attempt.NO_REFERENCE)


def _almost_nothing_passes(results: Sequence[Result]) -> str:
    settled = [each for each in results if each.checked.symptom not in (attempt.UNSURE, attempt.BEYOND_CHECKER)]
    passes = sum(each.checked.verdict == "pass" for each in settled)
    if len(settled) < max(_FEWEST, len(results) / 2) or passes > _ALMOST_NONE * len(settled):
        return ""
    return f"Almost nothing passes: {passes:,} of {len(results):,} replies."


def _answers_are_markup(results: Sequence[Result]) -> str:
    worded = [each for each in results if any(map(str.isalnum, as_text(each.case.reference)))]
    odd = [each.checked.extracted for each in worded if _ONLY_MARKUP.fullmatch((each.checked.extracted or "")[:200])]
    if len(odd) < max(_FEWEST / 4, _MANY * sum(each.checked.verdict != "pass" for each in results)):
        return ""
    return f"The answer taken from {len(odd):,} replies is only a bracket or a fence, such as {odd[0]!r:.20}."


def _failures_end_rightly(results: Sequence[Result]) -> str:
    def ends_rightly(result: Result) -> bool:
        said, wanted = normal(result.reply.text[-1_000:]), normal(as_text(result.case.reference)[:1_000])
        is_other_answer = wanted != (extracted := normal(result.checked.extracted or "")) and extracted.endswith(wanted)
        return len(wanted) >= _LEAST_TELLING and f" {said}".endswith(f" {wanted}") and not is_other_answer

    # These read the whole reply, and have their reasons to fail one whose last words are right.
    failures = [
        each for each in results if each.checked.verdict == "fail" and each.checked.checker not in registry.WHOLE
    ]
    count = sum(ends_rightly(each) for each in failures if each.checked.checker != "exact")
    return (
        f"{count:,} of {len(failures):,} failing replies end with their reference."
        if count >= max(5, _MANY * len(failures))
        else ""
    )


def _many_checkers(results: Sequence[Result]) -> str:
    counts = Counter(each.checked.checker for each in results if not each.case.check)
    usual = [name for name, count in counts.most_common() if count >= max(2, _ALMOST_NONE * len(results))]
    if len(usual) < _MANY_CHECKERS or counts[usual[0]] > len(results) / 2:
        return ""
    return f"Its references take {len(usual)} different checkers ({', '.join(usual)}), and no column names their tasks."


def _gap_from_the_file(results: Sequence[Result]) -> str:
    """A grader that is only too strict is a finding. One that code contradicts widely is a sign of a misreading."""
    by_file: dict[bool, list[bool]] = {True: [], False: []}  # by whether the file passes them, which are disputed
    for each in results:
        if each.checked.verdict != "unverified" and (each.reply.score is not None or each.reply.logged):
            is_overruled = each.checked.disputed and each.checked.checker != registry.SCORE
            by_file[(each.checked.verdict == "pass") != is_overruled].append(each.checked.disputed)
    passes, failures = by_file[True], by_file[False]
    if sum(passes) >= max(_FEWEST / 2, _MANY * len(passes)):
        return f"Code fails {sum(passes):,} of the {len(passes):,} replies that the file passes."
    if sum(failures) >= max(_FEWEST / 2, 0.9 * len(failures)):
        return f"Code passes {sum(failures):,} of the {len(failures):,} replies that the file fails."
    return ""
