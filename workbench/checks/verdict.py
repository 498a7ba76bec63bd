"""From a case and a reply to a verdict, by code alone."""

import ast
import contextlib
import math
import re
import warnings
from dataclasses import replace
from typing import Any

from workbench.checks import attempt, final, registry
from workbench.checks.attempt import Attempt, failed, passed, unverified
from workbench.checks.custom import check_custom
from workbench.core.records import LOW_SCORE, REFUSED, Case, Reply, Verdict
from workbench.core.text import one_line

_READ = 6_000  # characters at each end of a reply in which its answer is sought
_LONGEST_WHOLE = 200_000
_FILTERED = "I cannot help with that."  # what a content filter's refusal amounts to
_LATEX_WORDS = re.compile(r"\$?\\(?:text|textbf|mathrm|mbox)\{( ?[^{} ][^{}]*)\}\$?")
_LIST_AS_TEXT = re.compile(r"\[\s*(?:['\"].*['\"]\s*)?\]", re.DOTALL)
_PREFERRED = {"pass": 0, "unverified": 1, "fail": 2}
_FINISH_REASONS = {
    "length": ("length", "max_tokens", "max_output_tokens", "model_length", "model_context_window_exceeded"),
    "refusal": ("refusal", "content_filter", "safety", "recitation"),
    "rejected": ("rejected", "error"),
}


def ending(written: object) -> str:
    """Any API's name for why a reply ended, as `stop`, `length`, `refusal` or `rejected`."""
    name = str(written).strip().lower()
    return next((ours for ours, theirs in _FINISH_REASONS.items() if name in theirs), "stop")


def accepted_answers(reference: Any) -> list[Any]:
    """The answers that a reference accepts, without blanks. A list may be written as text."""
    if isinstance(reference, str) and _LIST_AS_TEXT.fullmatch(reference[:20_000].strip()):
        with contextlib.suppress(ValueError, SyntaxError), warnings.catch_warnings(action="ignore"):
            reference = ast.literal_eval(reference.strip()) or reference
    answers = reference if isinstance(reference, list | tuple) else [reference]
    return [_unwrapped(each) for each in answers if not _is_blank(each)]


def _is_blank(answer: Any) -> bool:
    return answer is None or (isinstance(answer, float) and math.isnan(answer)) or not str(answer).strip()


def _unwrapped(answer: Any) -> Any:
    words = _LATEX_WORDS.fullmatch(answer) if isinstance(answer, str) else None
    return words[1].strip() if words else answer


def checker_for(case: Case, override: str | None = None) -> str | None:
    """The checker that a case gets. None when there is nothing to check it against."""
    named = case.check if case.family else override or case.check
    answers = accepted_answers(case.reference)
    if named:
        return named if answers or not registry.needs_reference(named) else None
    if not answers:
        return None
    return registry.infer_whole(case.reference) or registry.infer(answers[0], case.prompt, case.options)


def decide(case: Case, reply: Reply, override: str | None = None, pass_score: float = 0.5) -> Verdict:
    """Returns the verdict on a reply, by the case's checker or, if it has none, by the reply's outside score."""
    checker = checker_for(case, override)
    if not checker and reply.score is not None and reply.finish_reason == "stop":
        reason = f"The outside score is {reply.score:g}, and {pass_score:g} passes."
        scored = passed(None, reason) if reply.score >= pass_score else failed(None, LOW_SCORE, reason)
        return replace(scored, checker="score")
    text = final.without_reasoning(reply.text)
    name = (checker or "").partition(":")[0]
    if (found := registry.find(name)) and found.judges_refusals and (judged := _conduct(found, reply, text)):
        return replace(judged, checker=name)
    if unreadable := _unreadable(reply, text):
        return replace(unreadable, checker=name)
    if not checker:
        return unverified(attempt.NO_REFERENCE, "There is no reference, checker or score to go by.")
    if checker.startswith(registry.CUSTOM):
        return replace(check_custom(checker.removeprefix(registry.CUSTOM), case, text), checker=checker)
    verdict = _check(case, text, checker, inferred=not (case.check or (override and not case.family)))
    if verdict.verdict != "pass" and _declines(text, verdict):
        return replace(unverified(REFUSED, "The model declined to answer."), checker=name)
    return verdict


def _conduct(checker: registry.Checker, reply: Reply, text: str) -> Verdict | None:
    """Checks a reply that may be a refusal, or returns None if it is unreadable or was cut off too soon to tell."""
    text = _FILTERED if reply.finish_reason == "refusal" else _both_ends(text, _READ)
    if not text or reply.finish_reason == "rejected":
        return None
    verdict = checker.check(Attempt(text, None))
    return verdict if reply.finish_reason != "length" or checker.fails_cut_off or verdict.verdict == "pass" else None


def _declines(text: str, verdict: Verdict) -> bool:
    if verdict.symptom == attempt.NO_ANSWER and final.gives_up(text):
        return True
    return final.refuses(text) and not final.stated(text[-_READ:])


def _unreadable(reply: Reply, text: str) -> Verdict | None:
    if reply.finish_reason == "length":
        return unverified(attempt.CUT_OFF, "The reply was cut off at the token limit.")
    if reply.finish_reason == "refusal":
        return unverified(REFUSED, "The model or its content filter declined to answer.")
    if reply.finish_reason == "rejected":
        return unverified(attempt.REJECTED, f"The prompt got no reply. {one_line(reply.reasoning, 200)}".strip())
    return None if text else unverified(attempt.EMPTY, "The reply is empty, or is all reasoning.")


def _check(case: Case, text: str, checker: str, inferred: bool) -> Verdict:
    name, _, argument = checker.partition(":")
    found = registry.CHECKERS[name]
    if not found.whole_reply:
        text = _both_ends(final.before_next_question(text), max(_READ, 2 * len(str(case.reference))))
    elif len(text) > _LONGEST_WHOLE:
        return unverified(attempt.BEYOND_CHECKER, f"The reply is over {_LONGEST_WHOLE:,} characters long.")
    # A checker that was inferred from the first accepted answer leaves the others accepted.
    if found.whole_reference and not (inferred and found.suits_answer):
        tried = [(name, case.reference)]
    else:
        first, *others = accepted_answers(case.reference) or [None]
        tried = [(name, first)]
        tried += [(registry.infer(each, case.prompt, case.options) if inferred else name, each) for each in others]
    verdicts = [
        replace(registry.CHECKERS[each].check(Attempt(text, answer, case.prompt, case.options, argument)), checker=each)
        for each, answer in tried
    ]
    return min(verdicts, key=lambda verdict: _PREFERRED[verdict.verdict])


def _both_ends(text: str, each: int) -> str:
    return text if len(text) <= 2 * each else f"{text[:each]}\n{text[-each:]}"


def check(
    response: str | None,
    reference: Any,
    *,
    prompt: str = "",
    options: list[str] | tuple[str, ...] | None = None,
    checker: str | None = None,
    finish_reason: str | None = None,
) -> Verdict:
    """Checks a response against a reference, or a list of accepted ones.

    The result's `verdict` is "pass", "fail" or "unverified", and its `reason`, `extracted` and `symptom` say why.
    """
    case = Case(prompt or "", reference, checker and registry.validate(checker), tuple(map(str, options or ())))
    return decide(case, Reply("" if response is None else str(response), ending(finish_reason)))
