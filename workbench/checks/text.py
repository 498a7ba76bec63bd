"""Checks answers in words: exact strings, lists, patterns and free text."""

from __future__ import annotations

import re
from collections import Counter
from difflib import SequenceMatcher

import regex

from workbench.checks import final
from workbench.checks.attempt import BEYOND_CHECKER, UNSURE, Attempt, failed, hedged, mismatch, passed, unverified
from workbench.checks.numerals import numerals, plain
from workbench.checks.phrases import mentions, normal, trigram_share
from workbench.core.records import Verdict
from workbench.core.text import one_line

_UNRELATED = 0.1  # a reply with less than this share of the reference's trigrams is about something else
_LONGEST_NAME = 6  # words; a longer reference is a statement, which has paraphrases with nothing in common
_DENIED = r"\b(?:not|never|isnt|wasnt|arent|nor|neither|rather than|instead of|unlike)(?: \w+)? "
_ITEM_BREAK = re.compile(r"\s*(?:[,;\n]|->|→|\band\b|\bthen\b)\s*")
_BULLET = re.compile(r"^\s*(?:[-*•]|\d+[.)])\s+(.+)", re.MULTILINE)


def short_answer(text: str) -> str:
    """The marked answer, or else the reply's last line."""
    return final.undecorated(final.stated(text) or text.rpartition("\n")[2])


def check_exact(attempt: Attempt) -> Verdict:
    def key(text: str) -> str:
        cased = text if attempt.argument == "case" else text.casefold()
        return " ".join(cased.split()) if any(map(str.isalnum, reference)) else "".join(cased.split())

    reference, answer = str(attempt.reference).strip(), short_answer(attempt.text)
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


def check_regex(attempt: Attempt) -> Verdict:
    try:
        found = regex.search(attempt.argument or str(attempt.reference), attempt.text, timeout=1)
    except (TimeoutError, regex.error) as error:
        return unverified(BEYOND_CHECKER, f"The pattern could not be matched: {error}.")
    if found:
        return passed(found[0], "The reply matches the pattern.")
    return failed(None, "pattern not matched", "Nothing in the reply matches the pattern.")


def list_items(text: str, spaced: bool) -> list[str]:
    parts = [normal(part) for part in _ITEM_BREAK.split(text)]
    items = [word for part in _ITEM_BREAK.split(text) for word in map(normal, part.split())] if spaced else parts
    return [item for item in items if item]


def check_list(attempt: Attempt) -> Verdict:
    reference = attempt.reference
    spaced = not isinstance(reference, list) and not re.search("[,;\n]", str(reference))
    expected = (
        [normal(str(x)) for x in reference] if isinstance(reference, list) else list_items(str(reference), spaced)
    )
    bullets = _BULLET.findall(attempt.text)
    marked = final.stated(attempt.text)
    span = "\n".join(bullets) if len(bullets) > 1 and (not marked or _BULLET.match(marked)) else None
    span = span or re.split(r"\b(?:is|are):?\s|:\s", short_answer(attempt.text))[-1]
    got, shown = list_items(span, spaced or all(" " not in item for item in expected)), one_line(span, 200)
    ordered = attempt.argument == "ordered" or (not attempt.argument and asks_for_order(attempt.prompt))
    if got == expected or (not ordered and Counter(got) == Counter(expected)):
        return passed(shown)
    if Counter(got) == Counter(expected):
        return mismatch(shown, reference, "wrong order")
    said, asked = normal(attempt.text), normal(attempt.prompt)
    strangers = [item for item in got if item not in expected and not mentions(asked, item) and not item.isdigit()]
    missing = [item for item in expected if not mentions(said, item) and trigram_share(said, item) < _UNRELATED]
    if strangers and not missing:
        return unverified(UNSURE, "The reply's items are worded differently from the reference's.", shown)
    return mismatch(shown, reference, "missing item" if Counter(expected) - Counter(got) else "extra item")


def asks_for_order(prompt: str) -> bool:
    return bool(re.search(r"\b(?:sort|order|rank|sequence|revers|alphabetical|arrange)", prompt, re.IGNORECASE))


def check_text(attempt: Attempt) -> Verdict:
    """Passes a reply that affirms the reference, fails one that has nothing to do with it, and otherwise abstains."""
    reference, said, asked = normal(str(attempt.reference)), normal(attempt.text), normal(attempt.prompt)
    marked = final.stated(attempt.text)
    answer = one_line(final.undecorated(marked or attempt.text), 200)
    if rivals := _rivals(attempt.prompt, reference):
        return _check_among(normal(marked or final.sentences(attempt.text)[-1]), reference, rivals, answer)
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


def _rivals(prompt: str, reference: str) -> list[str]:
    """The other answers that a prompt such as "Which is heavier, lead or tin?" offers."""
    offer = re.search(r"[:,]\s([^:?.]{1,120}\bor\b[^:?.]{1,60})[?.]", prompt[-400:])
    choices = [normal(part) for part in re.split(r",\s|\bor\b", offer[1])] if offer else []
    return [choice for choice in choices if choice and choice != reference] if reference in choices else []


def _check_among(said: str, reference: str, rivals: list[str], answer: str) -> Verdict:
    named = [choice for choice in (reference, *rivals) if mentions(said, choice)]
    if len(named) != 1 or re.search(r"\bnot\b|nt\b", said):
        return hedged(named) if len(named) > 1 else unverified(UNSURE, "The reply does not plainly pick one.", answer)
    return passed(named[0]) if named[0] == reference else mismatch(named[0], reference, "wrong option")


def _unrelated(text: str, said: str, written: str, reference: str, asked: str) -> bool:
    words = reference.split()
    if not words or len(words) > _LONGEST_NAME or (text.isascii() != written.isascii() and not said.isascii()):
        return False
    initials = "".join(word[0] for word in words if word not in ("of", "and"))
    spelled = "".join(word[0] for word in said.split() if word not in ("of", "and"))
    if (len(initials) > 1 and mentions(said, initials)) or (written.isupper() and reference in spelled):
        return False
    numbers = {numeral.value for numeral in numerals(plain(written))}
    if numbers & {numeral.value for numeral in numerals(plain(text))}:
        return False
    # Words that the question supplies say nothing about the answer.
    new = " ".join(word for word in words if not mentions(asked, word))
    return bool(new) and trigram_share(said, new) < _UNRELATED
