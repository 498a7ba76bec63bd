"""Checks a reply against its reference, by the checker that is named, graded or inferred for its case."""

import re
from typing import Any

from workbench.checks import attempt, references, registry
from workbench.checks.attempt import Attempt, Checking, passed, unverified
from workbench.checks.custom import check_custom, is_custom
from workbench.checks.extract import final, markup, run_on, wrappers
from workbench.checks.extract.phrases import mentions, normal
from workbench.core.records import REFUSED, Case, Reply, Verdict, as_text
from workbench.core.text import one_line

_READ = 6_000  # characters at each end of a reply in which its answer is sought
_LONGEST_WHOLE = 200_000
_LONGEST_REFUSAL = 600  # characters; a longer reply that says "I cannot" usually goes on to help
_WORKING = 200  # characters; a shorter reply may be a bare answer
_ENDS_PROPERLY = re.compile(r"[.!?。！？][\"'”’)*$]*$|```$")
_FILTERED = "I cannot help with that."  # what a content filter's refusal amounts to
_PREFERRED = {"pass": 0, "unverified": 1, "fail": 2}
_DECLINED = unverified(REFUSED, "The model declined to answer.")
_UNREADABLE = {
    "length": (attempt.CUT_OFF, "The reply was cut off at the token limit."),
    "refusal": (REFUSED, "The model or its content filter declined to answer."),
    "rejected": (attempt.REJECTED, "The prompt got no reply."),
    "unfinished": (attempt.UNFINISHED, "The server did not report the reply as complete."),
}


def named(case: Case, override: str | None) -> str | None:
    """The checker that the user or the case itself names."""
    return case.check if case.family else override or case.check


def checker_for(case: Case, override: str | None = None) -> str | None:
    """The checker that a case gets on its own. None when there is nothing to check it against."""
    name, answers = named(case, override), references.accepted_answers(case.reference)
    if name and name != registry.SCORE:
        return name if answers or not registry.needs_reference(name) else None
    whole = registry.infer_whole(case)
    if whole or not answers or references.is_placeholder(case):
        return whole
    return registry.infer(answers[0], case)


def chosen(case: Case, how: Checking) -> str | None:
    """The checker that a case gets in its data set."""
    return _graded(case, how) or checker_for(case, how.checker)


def _graded(case: Case, how: Checking) -> str | None:
    checker = how.grading_of(case).checker
    if not checker or named(case, how.checker) not in (None, registry.SCORE):
        return None
    is_gap = references.is_placeholder(case) and checker not in ("label", "literal")
    has_reference = case.reference is not None if checker == "literal" else references.accepted_answers(case.reference)
    return checker if (has_reference and not is_gap) or not registry.needs_reference(checker) else None


def answer(case: Case, reply: Reply, how: Checking) -> str:
    """The part of the reply that is checked."""
    text, name = markup.said(reply.text, as_text(case.reference)), how.grading_of(case).answer_in
    return (name and wrappers.under(name, text)) or text


def verdict(case: Case, reply: Reply, how: Checking, is_scored: bool = False) -> Verdict:
    """Code's own verdict. A reply that the log has scored is set aside only where it is plainly no answer."""
    checker, said = chosen(case, how), markup.said(reply.text, as_text(case.reference))
    if case.episode and not checker:
        return unverified(attempt.NO_REFERENCE, "The episode has no score to go by.")
    name = (checker or "").partition(":")[0]
    if (found := registry.find(name)) and found.judges_refusals and (judged := _conduct(found, reply, said)):
        return judged.by(name)
    if unreadable := _unreadable(reply, said):
        return unreadable.by(name)
    if not checker:
        return _DECLINED if is_scored and _plainly_declines(said) else _without_reference(case, said)
    if not found:
        return _by_others(checker, case, said).by(checker)
    grading = how.grading_of(case)
    text = (grading.answer_in and wrappers.under(grading.answer_in, said)) or said
    checked = _check(case, text, reply, checker, how)
    if checked.verdict == "pass":
        return checked
    if _plainly_declines(said) if is_scored else _declines(said, checked):
        return _DECLINED.by(name)
    if grading.marks_answer and not is_scored and text == said and stops_short(said):
        return unverified(attempt.CUT_OFF, "The reply stops in mid-sentence, before the answer that others give.").by(
            name
        )
    return checked


def missing_reply(case: Case, reply: Reply) -> Verdict | None:
    """The verdict on a reply that is cut off, empty, declined or an error. None for any other."""
    said = markup.said(reply.text, as_text(case.reference))
    return None if case.episode else _unreadable(reply, said) or (_DECLINED if _plainly_declines(said) else None)


def stops_short(text: str) -> bool:
    """Whether the text is working that breaks off with no answer marked."""
    return len(text) > _WORKING and not _ENDS_PROPERLY.search(text[-10:]) and final.stated(text[-_READ:]) is None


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
    found = checker.check(Attempt(text, None))
    return found if reply.finish_reason != "length" or checker.fails_cut_off or found.verdict == "pass" else None


def _declines(text: str, checked: Verdict) -> bool:
    if checked.symptom == attempt.NO_ANSWER and final.gives_up(text):
        return True
    return final.refuses(text) and not final.stated(text[-_READ:])


def _plainly_declines(text: str) -> bool:
    return len(text) <= _LONGEST_REFUSAL and final.refuses(text) and not final.stated(text)


def _unreadable(reply: Reply, text: str) -> Verdict | None:
    if reply.finish_reason in _UNREADABLE:
        cause, reason = _UNREADABLE[reply.finish_reason]
        told = one_line(reply.reasoning, 200) if cause == attempt.REJECTED else ""
        return unverified(cause, f"{reason} {told}".strip())
    return None if text or reply.tool_calls else unverified(attempt.EMPTY, "The reply is empty, or is all reasoning.")


def _check(case: Case, text: str, reply: Reply, checker: str, how: Checking) -> Verdict:
    name, _, argument = checker.partition(":")
    found, grading = registry.CHECKERS[name], how.grading_of(case)
    if not found.whole_reply:
        if not any(as_text(each).startswith(case.prompt) for each in references.accepted_answers(case.reference)):
            text = run_on.without_echo(text, case.prompt)
        text = _both_ends(text, max(_READ, 2 * len(str(case.reference))))
        text = run_on.answering_part(text, case.prompt)
    elif len(text) > _LONGEST_WHOLE:
        return unverified(attempt.BEYOND_CHECKER, f"The reply is over {_LONGEST_WHOLE:,} characters long.")
    # A checker that was inferred from the first accepted answer leaves the others accepted.
    is_inferred = named(case, how.checker) in (None, registry.SCORE) and (
        not grading.checker or (bool(found.suits_answer) and name != "list" and not argument)
    )
    if found.whole_reference and not (is_inferred and found.suits_answer):
        tried = [(name, case.reference)]
    else:
        first, *others = references.accepted_answers(case.reference) or [None]
        tried = [(name, first), *((registry.infer(each, case) if is_inferred else name, each) for each in others)]
    given = case.prompt, case.options, argument, case.values, case.tools, how, reply.tool_calls, grading.labels
    verdicts = [registry.CHECKERS[each].check(Attempt(text, wanted, *given)).by(each) for each, wanted in tried]
    return _best([wanted for _, wanted in tried], verdicts) if len(verdicts) > 1 else verdicts[0]


def _best(answers: list[Any], verdicts: list[Verdict]) -> Verdict:
    """The kindest verdict. A doubt about "in 1871" is dropped if the reply is plainly not "1871"."""
    judged = [(normal(str(wanted)), each) for wanted, each in zip(answers, verdicts, strict=True)]
    wrong = [wanted for wanted, each in judged if each.verdict == "fail" and each.checker != "text"][:20]
    kept = [v for wanted, v in judged if v.verdict != "unverified" or not any(mentions(wanted, e) for e in wrong)]
    return min(kept, key=lambda each: _PREFERRED[each.verdict])


def _both_ends(text: str, each: int) -> str:
    return text if len(text) <= 2 * each else f"{text[:each]}\n{text[-each:]}"
