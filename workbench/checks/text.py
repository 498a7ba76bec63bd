"""Checks free text."""

import re

from workbench.checks import closed, final
from workbench.checks.attempt import UNSURE, Attempt, mismatch, passed, unverified
from workbench.checks.numerals import all_values, sole_value
from workbench.checks.phrases import mentions, normal, trigram_share
from workbench.core.records import Verdict
from workbench.core.text import one_line

_UNRELATED = 0.1  # a reply with less than this share of the reference's trigrams is about something else
_LONGEST_NAME = 6  # words; a longer reference is a statement, which has paraphrases with nothing in common
_ASKS_WHO = re.compile(r"\bwho\b", re.IGNORECASE)
_ASKS_WHERE = re.compile(r"^where\b", re.IGNORECASE)
_DENIED = r"\b(?:not|never|isnt|wasnt|arent|nor|neither|rather than|instead of|unlike)(?: \w+)? "


def check_text(attempt: Attempt) -> Verdict:
    """Passes a reply that affirms the reference, fails one that has nothing to do with it, and otherwise abstains."""
    written = str(attempt.reference)
    if verdict := closed.check_among(attempt):
        return verdict
    span = final.stated(attempt.text) or attempt.text
    answer = one_line(final.undecorated(span), 200)
    if _same_number(answer, written) or _affirms(normal(span), normal(written), normal(attempt.prompt)):
        return passed(written, "The reply gives the reference.")
    if final.pleads_ignorance(attempt.text):
        return unverified(UNSURE, "The reply says that it does not know.", answer)
    if _has_paraphrases(written, span, attempt.prompt) or _related(attempt.text, written, attempt.prompt):
        return unverified(UNSURE, "The reply differs from the reference, but may mean the same.", answer)
    return mismatch(answer, written, "different answer")


def _same_number(answer: str, written: str) -> bool:
    value = sole_value(written)
    return value is not None and value == sole_value(answer)


def _affirms(said: str, reference: str, asked: str) -> bool:
    if said.replace(" ", "") == reference.replace(" ", ""):
        return bool(reference)
    phrase = re.escape(reference.removesuffix("s") if len(reference) > 4 else reference) + r"(?:e?s)?"
    if not reference or not re.search(rf"(?<!\S){phrase}(?!\S)", said):
        return False
    echoes_question = mentions(asked, reference) and said.count(reference) < 2 and len(said) > 3 * len(reference)
    denied = rf"{_DENIED}{phrase}\b|\b{phrase} (?:is|was) (?:not|wrong)\b"
    hedged = rf"(?:^|\b(?:either|be|maybe) ){phrase} or | or {phrase}$|\beither (?:\w+ ){{1,3}}or {phrase}\b"
    return not echoes_question and not re.search(f"{denied}|{hedged}", said)


def _has_paraphrases(written: str, answer: str, prompt: str) -> bool:
    """Whether a right answer could have nothing in common with the reference."""
    if not 0 < len(normal(written).split()) <= _LONGEST_NAME:
        return True
    if _in_latin_script(written) != _in_latin_script(answer):
        return True
    # Prose can describe a thing in other words, or name a place that lies inside or around the reference.
    described = written[:1].islower() and not _ASKS_WHO.search(prompt)
    return len(answer.split()) > _LONGEST_NAME and (described or bool(_ASKS_WHERE.search(prompt)))


def _in_latin_script(text: str) -> bool:
    return bool(re.search("[a-z0-9]", normal(text)))


def _related(text: str, written: str, prompt: str) -> bool:
    said, reference, asked = normal(text), normal(written), normal(prompt)
    if _abbreviates(text, written) or (written.isupper() and reference in _initials(said)):
        return True
    if all_values(written) & all_values(text) or (reference[0].isdigit() and not all_values(text)):
        return True
    # Words that the question supplies say nothing about the answer.
    new = [word for word in reference.split() if not mentions(asked, word)]
    return not new or trigram_share(said, " ".join(new)) >= _UNRELATED or _share_a_root(said, reference)


def _abbreviates(text: str, written: str) -> bool:
    """As "in the US" does United States, and CO2 carbon dioxide."""
    said, initials = normal(text), _initials(normal(written))
    is_symbol = text.isupper() and " " not in said and said[:1] == initials[:1]
    return len(initials) > 1 and (is_symbol or mentions(said, initials))


def _initials(phrase: str) -> str:
    return "".join(word[0] for word in phrase.split() if word not in ("of", "and"))


def _share_a_root(said: str, reference: str) -> bool:
    """As France and French do."""
    return " " not in reference and any(word[:2] == reference[:2] for word in said.split()[:2])
