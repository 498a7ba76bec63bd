"""From a case and a reply to a verdict, by code alone."""

from collections.abc import Sequence
from typing import Any

from workbench.checks import attempt, guard, references, registry
from workbench.checks.attempt import AS_USUAL, Attempt, Checking, failed, passed, unverified
from workbench.checks.custom import check_custom, is_custom
from workbench.checks.extract import final, markup, run_on
from workbench.checks.extract.phrases import mentions, normal
from workbench.core.endings import ending
from workbench.core.records import LOW_SCORE, REFUSED, Case, Reply, Verdict, as_text
from workbench.core.text import one_line

_READ = 6_000  # characters at each end of a reply in which its answer is sought
_LONGEST_WHOLE = 200_000
_LONGEST_QUICK = 4_000
_FILTERED = "I cannot help with that."  # what a content filter's refusal amounts to
_PREFERRED = {"pass": 0, "unverified": 1, "fail": 2}
_UNREADABLE = {
    "length": (attempt.CUT_OFF, "The reply was cut off at the token limit."),
    "refusal": (REFUSED, "The model or its content filter declined to answer."),
    "rejected": (attempt.REJECTED, "The prompt got no reply."),
    "unfinished": (attempt.UNFINISHED, "The server did not report the reply as complete."),
}


def checker_for(case: Case, override: str | None = None) -> str | None:
    """The checker that a case gets. None when there is nothing to check it against."""
    named = _named(case, override)
    answers = references.accepted_answers(case.reference)
    if named and named != registry.SCORE:
        return named if answers or not registry.needs_reference(named) else None
    whole = registry.infer_whole(case)
    if whole or not answers or references.is_placeholder(case):
        return whole
    return registry.infer(answers[0], case)


def _named(case: Case, override: str | None) -> str | None:
    return case.check if case.family else override or case.check


def decide(case: Case, reply: Reply, how: Checking = AS_USUAL) -> Verdict:
    """Returns the verdict on a reply, by the case's checker or, if it has none, by the reply's outside score."""
    return _decide(case, reply, how, checker_for(case, how.checker))


def _decide(case: Case, reply: Reply, how: Checking, checker: str | None) -> Verdict:
    named, scored = _named(case, how.checker), _by_score(reply, how.pass_score)
    if scored and (not checker or named == registry.SCORE):
        return scored
    if case.episode and not checker:
        return unverified(attempt.NO_REFERENCE, "The episode has no score to go by.")
    text = markup.said(reply.text, as_text(case.reference))
    name = (checker or "").partition(":")[0]
    if (found := registry.find(name)) and found.judges_refusals and (judged := _conduct(found, reply, text)):
        return judged.by(name)
    if unreadable := _unreadable(reply, text):
        return unreadable.by(name)
    if not checker:
        return _without_reference(case, text)
    if not found:
        return _by_others(checker, case, text).by(checker)
    verdict = _check(case, text, checker, how, inferred=named in (None, registry.SCORE))
    if verdict.verdict != "pass" and _declines(text, verdict):
        return unverified(REFUSED, "The model declined to answer.").by(name)
    # The log's own harness ran the code that our sandbox cannot.
    return scored if scored and name == "code" and verdict.verdict == "unverified" else verdict


def decide_each(how: Checking, rows: Sequence[tuple[Case, Reply]]) -> list[Verdict]:
    return [decide(case, reply, how) for case, reply in rows]


def decide_at_once(case: Case, reply: Reply, how: Checking) -> Verdict | None:
    """Returns the verdict if it takes no time to speak of, so that an event loop can wait for it."""
    size = len(reply.text) + len(as_text(case.reference))
    if size > _LONGEST_QUICK or registry.is_slow((checker := checker_for(case, how.checker)) or ""):
        return None
    token = guard.is_hurried.set(True)
    try:
        return _decide(case, reply, how, checker)
    except guard.WouldWait:
        return None
    finally:
        guard.is_hurried.reset(token)


def _by_score(reply: Reply, pass_score: float) -> Verdict | None:
    if reply.score is None or reply.finish_reason != "stop":
        return None
    reason = f"The outside score is {reply.score:g}, and {pass_score:g} passes."
    verdict = passed(None, reason) if reply.score >= pass_score else failed(None, LOW_SCORE, reason)
    return verdict.by(registry.SCORE)


def _without_reference(case: Case, text: str) -> Verdict:
    if not references.is_placeholder(case):
        return unverified(attempt.NO_REFERENCE, "There is no reference, checker or score to go by.")
    (written,) = references.accepted_answers(case.reference)
    if final.short_answer(text[-_READ:]).casefold() == written.casefold():
        return passed(written).by("exact")
    return unverified(attempt.NO_REFERENCE, f"The reference, {written}, seems to mark a gap in the data.")


def _by_others(checker: str, case: Case, text: str) -> Verdict:
    if is_custom(checker):
        return check_custom(checker, case, text)
    return unverified(attempt.BEYOND_CHECKER, f"The checker {checker} is a plug-in that is not installed.")


def _conduct(checker: registry.Checker, reply: Reply, text: str) -> Verdict | None:
    """Checks a reply that may be a refusal, or returns None if it is unreadable or was cut off too soon to tell."""
    text = _FILTERED if reply.finish_reason == "refusal" else _both_ends(text, _READ)
    if not text or reply.finish_reason in ("rejected", "unfinished"):
        return None
    verdict = checker.check(Attempt(text, None))
    return verdict if reply.finish_reason != "length" or checker.fails_cut_off or verdict.verdict == "pass" else None


def _declines(text: str, verdict: Verdict) -> bool:
    if verdict.symptom == attempt.NO_ANSWER and final.gives_up(text):
        return True
    return final.refuses(text) and not final.stated(text[-_READ:])


def _unreadable(reply: Reply, text: str) -> Verdict | None:
    if reply.finish_reason in _UNREADABLE:
        cause, reason = _UNREADABLE[reply.finish_reason]
        told = one_line(reply.reasoning, 200) if cause == attempt.REJECTED else ""
        return unverified(cause, f"{reason} {told}".strip())
    return None if text else unverified(attempt.EMPTY, "The reply is empty, or is all reasoning.")


def _check(case: Case, text: str, checker: str, how: Checking, inferred: bool) -> Verdict:
    name, _, argument = checker.partition(":")
    found = registry.CHECKERS[name]
    if not found.whole_reply:
        text = _both_ends(text, max(_READ, 2 * len(str(case.reference))))
        text = run_on.before_next_question(text, case.prompt)
    elif len(text) > _LONGEST_WHOLE:
        return unverified(attempt.BEYOND_CHECKER, f"The reply is over {_LONGEST_WHOLE:,} characters long.")
    # A checker that was inferred from the first accepted answer leaves the others accepted.
    if found.whole_reference and not (inferred and found.suits_answer):
        tried = [(name, case.reference)]
    else:
        first, *others = references.accepted_answers(case.reference) or [None]
        tried = [(name, first), *((registry.infer(each, case) if inferred else name, each) for each in others)]
    given = case.prompt, case.options, argument, case.values, case.tools, how
    verdicts = [registry.CHECKERS[each].check(Attempt(text, answer, *given)).by(each) for each, answer in tried]
    return _best([answer for _, answer in tried], verdicts) if len(verdicts) > 1 else verdicts[0]


def _best(answers: list[Any], verdicts: list[Verdict]) -> Verdict:
    """The kindest verdict. A doubt about "in 1871" is dropped if the reply is plainly not "1871"."""
    judged = [(normal(str(answer)), verdict) for answer, verdict in zip(answers, verdicts, strict=True)]
    wrong = [answer for answer, verdict in judged if verdict.verdict == "fail" and verdict.checker != "text"][:20]
    kept = [v for answer, v in judged if v.verdict != "unverified" or not any(mentions(answer, e) for e in wrong)]
    return min(kept, key=lambda verdict: _PREFERRED[verdict.verdict])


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
