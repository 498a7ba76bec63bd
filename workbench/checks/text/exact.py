"""Checks an exact string, or a regular expression."""

import re
from difflib import SequenceMatcher

import regex

from workbench.checks.attempt import BEYOND_CHECKER, UNSURE, Attempt, failed, mismatch, passed, unverified
from workbench.checks.extract import final
from workbench.checks.extract.phrases import mentions, normal
from workbench.core.errors import WorkbenchError
from workbench.core.records import Verdict
from workbench.core.text import one_line


def check_exact(attempt: Attempt) -> Verdict:
    def key(text: str) -> str:
        cased = text if attempt.argument == "case" else text.casefold()
        return " ".join(cased.split()) if any(map(str.isalnum, reference)) else "".join(cased.split())

    reference, answer = str(attempt.reference).strip(), final.short_answer(attempt.text)
    quoted = re.findall(r'"([^"\n]+?)\.?"|\*\*([^*\n]+)\*\*|`([^`\n]+)`', answer)
    offered = [text for groups in quoted if (text := "".join(groups)) not in attempt.prompt]
    after_cue = re.split(r"\bis:?\s|:\s", answer)[-1]
    for reading in (attempt.text, answer, *offered[-1:], after_cue):
        if key(reference) in (key(reading), key(final.undecorated(reading))):
            return passed(reference)
    if any(map(str.isalnum, reference)) and mentions(normal(attempt.text), normal(reference)) and not attempt.argument:
        return unverified(UNSURE, "The reply holds the reference, but not plainly as its answer.", one_line(answer))
    answer = offered[-1] if offered else final.undecorated(after_cue)
    near = SequenceMatcher(None, key(answer)[:300], key(reference)[:300]).ratio() >= 0.8
    return mismatch(answer, reference, "near miss" if near else "wrong text")


def validate_pattern(argument: str) -> None:
    try:
        regex.compile(argument)
    except regex.error as error:
        raise WorkbenchError(f"The pattern {argument!r} is not valid: {error}.", "Correct it.") from None


def check_regex(attempt: Attempt) -> Verdict:
    try:
        found = regex.search(attempt.argument or str(attempt.reference), attempt.text, timeout=1)
    except (TimeoutError, regex.error) as error:
        return unverified(BEYOND_CHECKER, f"The pattern could not be matched: {error}.")
    if found:
        return passed(found[0], "The reply matches the pattern.")
    return failed(None, "pattern not matched", "Nothing in the reply matches the pattern.")
