"""Checks free text."""

from __future__ import annotations

import re

from workbench.checks import closed, final
from workbench.checks.attempt import UNSURE, Attempt, mismatch, passed, unverified
from workbench.checks.numerals import all_values, sole_value
from workbench.checks.phrases import mentions, normal, trigram_share
from workbench.core.records import Verdict
from workbench.core.text import one_line

_UNRELATED = 0.1  # a reply with less than this share of the reference's trigrams is about something else
_LONGEST_NAME = 6  # words; a longer reference is a statement, which has paraphrases with nothing in common
_DENIED = r"\b(?:not|never|isnt|wasnt|arent|nor|neither|rather than|instead of|unlike)(?: \w+)? "


def check_text(attempt: Attempt) -> Verdict:
    """Passes a reply that affirms the reference, fails one that has nothing to do with it, and otherwise abstains."""
    reference, said, asked = normal(str(attempt.reference)), normal(attempt.text), normal(attempt.prompt)
    marked = final.stated(attempt.text)
    answer = one_line(final.undecorated(marked or attempt.text), 200)
    if (others := closed.rivals(attempt.prompt, reference)) and (
        verdict := closed.check_among(attempt.text, reference, others)
    ):
        return verdict
    if (value := sole_value(answer)) is not None and value == sole_value(str(attempt.reference)):
        return passed(answer)
    if _affirms(normal(marked) if marked else said, reference, asked):
        return passed(str(attempt.reference), "The reply gives the reference.")
    if final.pleads_ignorance(attempt.text):
        return unverified(UNSURE, "The reply says that it does not know.", answer)
    if _unrelated(attempt.text, said, str(attempt.reference), reference, asked):
        return mismatch(answer, attempt.reference, "different answer")
    return unverified(UNSURE, "The reply differs from the reference, but may mean the same.", answer)


def _affirms(said: str, reference: str, asked: str) -> bool:
    if said.replace(" ", "") == reference.replace(" ", ""):
        return bool(reference)
    phrase = re.escape(reference.removesuffix("s") if len(reference) > 4 else reference) + r"(?:e?s)?"
    if not reference or not re.search(rf"(?<!\S){phrase}(?!\S)", said):
        return False
    if mentions(asked, reference) and said.count(reference) < 2 and len(said) > 3 * len(reference):
        return False
    return not re.search(
        rf"{_DENIED}{phrase}\b|\b{phrase} (?:is|was) (?:not|wrong)\b|^{phrase} or | or {phrase}$", said
    )


def _unrelated(text: str, said: str, written: str, reference: str, asked: str) -> bool:
    words = reference.split()
    if not words or len(words) > _LONGEST_NAME or (text.isascii() != written.isascii() and not said.isascii()):
        return False
    initials = "".join(word[0] for word in words if word not in ("of", "and"))
    spelled = "".join(word[0] for word in said.split() if word not in ("of", "and"))
    if (len(initials) > 1 and mentions(said, initials)) or (written.isupper() and reference in spelled):
        return False
    if all_values(written) & all_values(text):
        return False
    # Words that the question supplies say nothing about the answer.
    new = " ".join(word for word in words if not mentions(asked, word))
    return bool(new) and trigram_share(said, new) < _UNRELATED
