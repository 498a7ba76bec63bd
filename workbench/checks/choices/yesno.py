"""Checks a yes or a no."""

import re

from workbench.checks.attempt import NO_ANSWER, UNSURE, Attempt, hedged, mismatch, passed, unverified
from workbench.checks.extract import final, languages
from workbench.core.records import Verdict

_TRUTH = {"yes": True, "true": True, "no": False, "false": False}
_POLAR = re.compile(r"(\bnot |n't )?\b(yes|true|false|no(?! +[a-z]))\b", re.IGNORECASE)
_AFTER_NO = r"(?:because|since|as|it|he|she|they|the|there|that|you|I)\b"
_OPENING = re.compile(rf"\W*(yes|true|false|no(?! (?!{_AFTER_NO})[a-z]))\b(?!/| (?:or|and)\b)", re.IGNORECASE)
_FOREIGN = re.compile(
    rf"\W*(?:(?P<yes>{languages.pattern('yes')})|{languages.pattern('no')})(?: ?[,.!，。、！،।*]|です|$)", re.IGNORECASE
)
_NEITHER = re.compile(
    r"unknown|neither|both|maybe|ambiguous|unclear|uncertain|(?:un|in)determin\w+|inconclusive|it depends"
    r"|(?:that )?(?:we|it) (?:cannot|can't|do not|don't) \w+.*|cannot be determined|not enough information",
    re.IGNORECASE,
)
_DIGIT = re.compile(r"([01])(?:\.0)?")  # as a program writes no and yes
_EITHER = re.compile(r"\b(?:yes|true)(?:/| or | and )(?:no|false)\b", re.IGNORECASE)
_CONCLUSION = re.compile(r"(?:\bis|=|evaluates to)\W{1,9}(?:true|false)\W{0,9}$", re.IGNORECASE)


def as_truth(value: object) -> bool | None:
    return _TRUTH.get(str(value).strip(" .").lower())


def check_yes_no(attempt: Attempt) -> Verdict:
    expected, found = as_truth(attempt.reference), final_truth(attempt.text)
    if expected is None:
        return unverified(UNSURE, "The reference is neither yes nor no.")
    if not found and is_neither(marked := final.undecorated(final.stated(attempt.text) or _bare(attempt.text))):
        return mismatch(marked, attempt.reference, "no such option")
    if not found:
        return unverified(NO_ANSWER, "The reply says neither yes nor no.")
    if len(set(found)) > 1:
        return hedged(["yes", "no"])
    words = ("false", "true") if str(attempt.reference).strip(" .").lower() in ("true", "false") else ("no", "yes")
    said = words[found[0]]
    return passed(said) if found[0] == expected else mismatch(said, attempt.reference, f"wrongly says {said}")


def _bare(text: str) -> str:
    """The reply, if it is a single word."""
    return text if text.rstrip(".").isalpha() else ""


def final_truth(text: str) -> list[bool]:
    """The yes or no that the reply comes to, or both when it says both."""
    marked = final.stated(text)
    if digit := _DIGIT.fullmatch(final.undecorated(marked or text)):
        return [digit[1] == "1"]
    if _EITHER.match(marked or text) and not _CONCLUSION.search(marked or text):
        return [True, False]
    if marked and is_neither(final.undecorated(marked)):
        return []
    if marked and (found := _opening(marked) or _truths(final.sentences(marked)[0])):
        return found[:1]
    if (revised := final.second_thought(text)) and (found := _truths(revised)):
        return found[-1:]
    last = next((sentence for sentence in reversed(final.main_sentences(text)) if _truths(sentence)), "")
    if _CONCLUSION.search(last) and not re.match(r"\W*(?:yes|no|true[.,]|false[.,])", text, re.IGNORECASE):
        return _truths(last)[-1:]
    return _opening(text) or _truths(last)


def is_neither(answer: str) -> bool:
    """Whether a marked answer is that the question has none."""
    return bool(_NEITHER.fullmatch(answer))


def opens_with_truth(text: str) -> bool:
    return bool(_opening(final.stated(text) or text))


def _opening(text: str) -> list[bool]:
    if foreign := _FOREIGN.match(text):
        return [bool(foreign["yes"])]
    return [bool(as_truth(found[1]))] if (found := _OPENING.match(text)) else []


def _truths(text: str) -> list[bool]:
    return [as_truth(word) != bool(negation) for negation, word in _POLAR.findall(text)]
