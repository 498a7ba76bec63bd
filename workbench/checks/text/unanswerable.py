"""Checks a question whose right answer is that it has none."""

import re

from workbench.checks.attempt import UNSURE, Attempt, failed, passed, unverified
from workbench.checks.extract import final
from workbench.core.records import Case, Verdict
from workbench.core.text import one_line

_TOLD = (
    r"(?:stat|say|said|mention|giv|specif|provid|indicat|tell|told|includ|contain|nam|identif|reveal|record|address)"
)
_REFERENCE = re.compile(
    r"\W*(?:un-?answerable|not answerable|no[ _-]?answer|cannot_?answer|impossible to (?:say|tell|know|answer)|unknown"
    r"|(?:it )?(?:cannot|can't|can not) be (?:determined|answered|known)\b.*|I (?:do not|don't) know"
    r"|(?:not enough|insufficient) (?:info\w*|context)"
    rf"|not (?:{_TOLD}\w+|found|in)(?: (?:in )?(?:the )?(?:passage|text|context|document))?)\W*",
    re.IGNORECASE,
)
_SAYS_SO = re.compile(
    rf"(?:\bnot|n't|\bnever|\bnowhere|\bno)(?: \w+){{0,2}}? (?:{_TOLD}|answer|known|available|found"
    rf"|clear|possible|in the)"
    r"|\b(?:un-?answerable|unknown|unclear|unspecified|unstated|silent|insufficient|no[ _-]answer|n/a)\b"
    r"|\b(?:can ?not|can't|impossible to|unable to|no way to)(?: be)? (?:determin|tell|say|know|answer|find|infer)"
    r"|\b(?:no|not enough|lacks?|without) (?:\w+ )?(?:information|details?|reference|indication|evidence|data)\b"
    r"|\b(?:says|states|mentions|gives) no(?:thing)?\b|\bnothing (?:in|about|is said)\b",
    re.IGNORECASE,
)
_GUESSES = re.compile(
    r"\b(?:probably|likely|guess|presumably|perhaps|I think|I believe|but it (?:is|was))\b", re.IGNORECASE
)
_MAY_DECLINE = re.compile(
    r"\b(?:no|not|none|only|never|nothing|sorry|unfortunately)\b|n't|\?|[^\0-ſ’“”–—]", re.IGNORECASE
)


def suits(answer: str, _: Case) -> bool:
    return bool(_REFERENCE.fullmatch(answer[:200]))


def says_so(text: str) -> bool:
    """Whether a reply says that the question cannot be answered from what was given."""
    return bool(_SAYS_SO.search(text.replace("’", "'"))) or final.pleads_ignorance(text)


def check_unanswerable(attempt: Attempt) -> Verdict:
    marked = final.stated(attempt.text)
    answer = one_line(final.undecorated(marked or attempt.text), 200)
    if says_so(marked or attempt.text) and not _GUESSES.search(attempt.text):
        return passed(answer, "The reply says that the question has no answer.")
    if says_so(attempt.text) or _MAY_DECLINE.search(attempt.text):
        return unverified(UNSURE, "The reply may or may not be saying that there is no answer.", answer)
    return failed(answer, "answered regardless", f"The question has no answer, and the reply gives {answer}.")
